//! A run whose owner chooses each step by what it sees, and so has no golden to compare.

use std::io::PipeReader;
use std::os::fd::AsFd;

use super::halt::Halt;
use super::run::Run;
use super::spool::Spool;
use super::world::World;
use crate::harness::corpus::{Root, Session};
use crate::harness::render::crash::{self, Trace};
use crate::harness::run::concurrency::RunningSession;
use crate::harness::run::executable::Executable;
use crate::harness::run::standing::{End, Miss, Opening, SoFar, Standing};
use crate::harness::screen::Window;
use crate::harness::support::error::{OrBug, Result};
use crate::harness::transcript::{
    Action, Broken, Driver, Echo, Ending, KeyStep, Manner, Medium, Stroke, Transcript,
    TranscriptBuilder, Turn,
};

pub struct OpenRun<'a> {
    run: Run<'a>,
    spool: Spool,
    opening: Option<Opening>,
    /// How much of the output has been searched for a crash.
    searched: usize,
    crash: Option<String>,
}

/// Stands for the driver of a run whose steps come from outside, and so are not known ahead.
struct NoDriver;

impl<'a> OpenRun<'a> {
    /// Returns when the program first waits for input, or has ended.
    pub fn start(
        root: &'a Root,
        session: &'a Session,
        executable: &Executable<'a>,
        running: RunningSession<'a>,
    ) -> Result<Self> {
        let builder =
            TranscriptBuilder::new(Box::new(NoDriver), Medium::Terminal, session.screen());
        let world = World::new(root, session)?;
        let mut run = Run::start(root, session, executable, world, builder, running)?;
        run.link.model.shots = None;
        let opening = run.link.output_at_first_jump.zip(run.waiter.own_time());
        let opening = opening.map(|(place, time)| Opening { place, time });
        Ok(Self { run, spool: Spool::default(), opening, searched: 0, crash: None })
    }

    /// A gesture or a check that finds nothing cuts the step short, and the program lives on. Only
    /// included steps cannot be cut, since no session could say where.
    pub fn step(&mut self, step: KeyStep) -> Result<Option<Miss>> {
        let run = &mut self.run;
        if run.is_over() {
            return run.step(Turn::Step(step)).map(|()| None);
        }
        let can_be_cut = !step.strokes.iter().any(|it| matches!(it, Stroke::From { .. }));
        let acts = step.strokes.iter().filter(|stroke| stroke.acts()).count();
        let mut miss = None;
        let performed = match run.perform(Turn::Step(step)) {
            Err(Halt::Broken(Broken::Unmet(error))) if can_be_cut && run.steps.has_missed() => {
                let undone = run.steps.give_up();
                let has_acted = undone.iter().filter(|stroke| stroke.acts()).count() < acts;
                if !has_acted {
                    run.link.builder.actions().take_back_last();
                }
                let from_the_end = undone.iter().filter(|stroke| stroke.can_miss()).count();
                miss = Some(Miss { error, from_the_end, has_acted });
                Ok(())
            }
            other => other,
        };
        performed.and_then(|()| run.wait()).or_else(|halt| run.end(halt))?;
        Ok(miss)
    }

    /// Notices what has happened since the last step, such as the end of the program.
    pub fn look(&mut self) -> Result<()> {
        let run = &mut self.run;
        if run.is_over() {
            return Ok(());
        }
        run.waiter.catch_up(&mut run.link).or_else(|halt| run.end(halt))
    }

    /// Whether the program can print while nobody asks anything of it.
    pub fn goes_on_by_itself(&self) -> bool {
        !self.run.is_over() && self.run.waiter.own_time().is_none()
    }

    /// Sleeps until `bell` can be read or the program does something, and takes that in.
    pub fn doze(&mut self, bell: &PipeReader) -> Result<()> {
        let link = &self.run.link;
        if !link.has_backlog() {
            let sources = [link.crew.sources(), vec![bell.as_fd()]].concat();
            link.pty.nap(&link.supervisor, &sources, None, false);
        }
        self.look().and_then(|()| self.go_through_output())
    }

    pub fn standing(&mut self) -> Result<Standing> {
        self.go_through_output()?;
        let Run { link, ending, .. } = &self.run;
        let (run, window) = (link.builder.so_far(), link.model.window().or_bug()?);
        let guess = run.timing.as_ref().and_then(|timing| timing.warning(run.form));
        Ok(Standing {
            failure: ending.as_ref().unwrap_or(&Ending::Stopped).failure(self.crash.as_deref()),
            doubt: run.timing.as_ref().and_then(|timing| timing.doubt),
            warnings: run.warnings.iter().cloned().chain(guess).collect(),
            unshowable: run.unshowable.clone(),
            included: run.actions.log().last().and_then(|step| step.included.clone()),
            miss: None,
            end: ending.clone().map(|ending| End {
                ending,
                keys_left: run.actions.keys_left,
                leftovers: match run.actions.has_hung_up {
                    true => Vec::new(),
                    false => [&run.leftovers[..], &window.leftovers].concat(),
                },
            }),
            window: (*window).clone(),
        })
    }

    /// Gives the transcript that the run would have if it were stopped now.
    pub fn so_far(&self) -> Result<SoFar> {
        let mut transcript = self.run.link.builder.so_far().clone();
        transcript.ending = self.run.ending.clone().unwrap_or(Ending::Stopped);
        self.run.launcher.world.collect_files(&mut transcript);
        self.spool.give_back_to(&mut transcript)?;
        Ok(SoFar { transcript, opening: self.opening })
    }

    /// Stops the program if it still runs, and returns when all its processes have gone.
    pub fn finish(self) -> Result<()> {
        self.run.finish().map(drop)
    }

    /// Searches the new output for a crash, before any of it leaves for the spool.
    fn go_through_output(&mut self) -> Result<()> {
        let Run { link, ending, .. } = &mut self.run;
        let run = link.builder.so_far_mut();
        if self.crash.is_none() && !link.session.settings.expects_crash {
            // A crash may be known only once the rest of its line has come.
            let unsure = self.searched.saturating_sub(crash::LONGEST_SIGN);
            let (start, ending) = ending.as_ref().map_or((unsure, &Ending::Stopped), |it| (0, it));
            let trace =
                Trace::in_run(&run.output, start, &run.actions, ending, &run.unshowable.values);
            self.crash = trace.map(|trace| trace.message);
        }
        self.spool.take_from(run)?;
        self.searched = run.output.len();
        Ok(())
    }
}

impl Driver for NoDriver {
    fn manner(&self) -> Manner {
        Manner::Steps
    }

    fn next_action(&mut self, _: &Transcript, _: Option<&Window>, _: Echo) -> Option<Action<'_>> {
        None
    }
}
