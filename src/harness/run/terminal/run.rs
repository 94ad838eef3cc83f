//! One run of an executable, which its owner starts, steps and finishes.

use super::blame::with_true_cause;
use super::halt::Halt;
use super::launch::Launcher;
use super::link::Link;
use super::person::Person;
use super::remains::{Remains, hear_out_survivors};
use super::steps::StepPlayer;
use super::waiter::Waiter;
use super::world::World;
use super::{aim, checks, keyboard, lines, send};
use crate::harness::corpus::{Root, Session};
use crate::harness::run::bounds;
use crate::harness::run::concurrency::RunningSession;
use crate::harness::run::executable::Executable;
use crate::harness::screen::Modes;
use crate::harness::support::error::{OrBug, Result};
use crate::harness::transcript::{
    AtEnd, Ending, Manner, Stroke, Transcript, TranscriptBuilder, Turn, Warning,
};

/// Between two calls, the program is waiting for input or has ended. Under the clock a run is bound
/// to the thread that has started it. Dropping a run kills its processes and removes its folders.
pub struct Run<'a> {
    /// It comes first, as the supervisor cannot end before a tracer has let the processes go.
    pub(super) waiter: Box<dyn Waiter>,
    pub(super) link: Link<'a>,
    pub(super) launcher: Launcher<'a>,
    root: &'a Root,
    manner: Manner,
    pub(super) steps: StepPlayer,
    person: Person,
    /// The terminal had these modes when the program began to wait.
    modes: Option<Modes>,
    pub(super) ending: Option<Ending>,
}

impl<'a> Run<'a> {
    /// Returns when the program first waits for input, or has ended.
    pub fn start(
        root: &'a Root,
        session: &'a Session,
        executable: &Executable<'a>,
        world: World<'a>,
        builder: TranscriptBuilder,
        running: RunningSession<'a>,
    ) -> Result<Self> {
        let (settings, manner) = (&session.settings, builder.driver.manner());
        let mut launcher = Launcher::new(root, settings, world, executable.folder)?;
        let (waiter, mut link) = launcher.prepare(session, executable, builder, running)?;
        let clock = if settings.clock.is_some() { "under" } else { "without" };
        link.trace.add(format_args!("start: {clock} the clock"));
        if matches!(manner, Manner::Presses { .. }) {
            link.model.shots = None;
        }
        let (steps, person, modes, ending) = Default::default();
        let mut run = Self { waiter, link, launcher, root, manner, steps, person, modes, ending };
        let started = run.launcher.start(&mut run.link, &mut *run.waiter, executable);
        started.and_then(|()| run.wait()).or_else(|halt| run.end(halt))?;
        Ok(run)
    }

    pub fn is_over(&self) -> bool {
        self.ending.is_some()
    }

    /// Asks the transcript's driver what to do next.
    pub fn ask_driver(&mut self) -> Turn {
        let Some(modes) = self.modes else { return Turn::EndOfInput };
        self.link.builder.ask_driver(self.link.model.window().as_deref(), modes.echo())
    }

    /// Returns when the program waits again, or has ended. What breaks the run shows in its ending,
    /// so an error is either the runner's, or of a step that comes after the end.
    pub fn step(&mut self, turn: Turn) -> Result<()> {
        match turn {
            Turn::Step(step) if self.is_over() => {
                checks::late_step(&self.link, &*self.waiter, &step).map_err(|it| it.explain())
            }
            _ if self.is_over() => Ok(()),
            _ => self.perform(turn).and_then(|()| self.wait()).or_else(|halt| self.end(halt)),
        }
    }

    /// Stops the program if it still runs, and returns when all its processes have gone.
    pub fn finish(mut self) -> Result<Transcript> {
        if !self.is_over() {
            self.keep_moment();
            self.end(Halt::Stopped)?;
        }
        self.keep_moment();
        let Self { waiter, link, launcher, root, person, ending, .. } = self;
        let Launcher { world, folder, confinement, .. } = launcher;
        let Link { session, crew, supervisor, pty, model, mut builder, .. } = link;
        let remains = Remains { waiter, crew, supervisor, pty };
        let (settings, ending) = (&session.settings, ending.or_bug()?);
        builder.set_shots(model.shots);
        person.finish(&mut builder, &ending, settings.at_end);
        let mut transcript = builder.finish(ending);
        if let Some(confinement) = &confinement {
            let working = (!settings.sandbox).then_some(folder);
            transcript.denial = bounds::explain(&confinement.take_denials(), root, working);
        }
        let stops_program =
            transcript.ending == Ending::Stopped && settings.edition.rules().stops_gently;
        if stops_program || (!remains.crew.is_empty() && transcript.ending.broken().is_none()) {
            // What is written on the way out is no part of the golden.
            world.collect_files(&mut transcript);
            remains.end_gently();
        } else {
            remains.kill();
            world.collect_files(&mut transcript);
        }
        world.end();
        Ok(transcript)
    }

    pub(super) fn wait(&mut self) -> Result<(), Halt> {
        let (link, waiter) = (&mut self.link, &mut *self.waiter);
        match self.manner {
            Manner::Lines => lines::wait_for_prompt(link, waiter)?,
            Manner::Steps => {
                self.steps.wait_for_frame(link, waiter)?;
                checks::nothing_forbidden(link)?;
            }
            Manner::Presses { .. } => waiter.wait_for_person(link, &mut self.person)?,
        }
        self.modes = Some(link.pty.modes()?);
        Ok(())
    }

    pub(super) fn perform(&mut self, turn: Turn) -> Result<(), Halt> {
        let modes = self.modes.or_bug()?;
        self.link.builder.log(turn.action(), modes.echo())?;
        if !matches!(&turn, Turn::Step(step) if step.is_check()) {
            self.keep_moment();
        }
        let (link, waiter) = (&mut self.link, &mut *self.waiter);
        let typed = link.builder.so_far().actions.typed().len();
        match turn {
            Turn::Line(line) => {
                link.trace.add(format_args!("step: line {typed}"));
                lines::type_line(link, waiter, line, modes)
            }
            Turn::Step(step) => {
                link.trace.add(format_args!("step: line {}", step.line));
                self.steps.perform(link, waiter, &mut self.launcher, &step)
            }
            Turn::Press(stroke) => self.press(&stroke, modes),
            Turn::EndOfInput => match (self.manner, link.session.settings.at_end) {
                (Manner::Lines, AtEnd::EndOfInput) => keyboard::type_end(link, waiter),
                _ => Err(Halt::Stopped),
            },
        }
    }

    /// Sends one stroke of a person's.
    fn press(&mut self, stroke: &Stroke, modes: Modes) -> Result<(), Halt> {
        let Self { link, waiter, person, .. } = self;
        let aimed = match stroke {
            Stroke::Mouse(gesture) => {
                aim::of_a_person(gesture, &link.model, link.session.settings.edition)
            }
            _ => Ok(Default::default()),
        };
        let (aim, by_text) = match aimed {
            Ok(aimed) => aimed,
            Err(error) => {
                link.builder.warn(Warning::NotRecorded(error.cause));
                return Ok(());
            }
        };
        person.note_press(link, stroke, by_text, modes, waiter.last_window());
        let sent = send::input(link, &mut **waiter, stroke, aim);
        person.pressed_at = waiter.own_time().unwrap_or_default();
        sent
    }

    /// Keeps the screen for the golden, and the program's own time for the reports.
    fn keep_moment(&mut self) {
        self.link.take_shot();
        self.waiter.own_time().into_iter().for_each(|time| self.link.builder.note_time(time));
    }

    /// Works out the run's ending.
    pub(super) fn end(&mut self, halt: Halt) -> Result<()> {
        self.steps.note_end(&mut self.link, &*self.waiter, &halt);
        let ending = match halt {
            Halt::Ended(status) => self.ending_by_itself(self.link.ending_of(status)),
            Halt::Stopped if self.link.builder.so_far().actions.has_hung_up => {
                let checked = self.steps.check_what_is_to_come(&mut self.link, &*self.waiter);
                Err(checked.map_or_else(Halt::Broken, |()| Halt::Stopped))
            }
            other => Err(other),
        };
        let (ending, result) = match ending {
            Ok(ending) => (ending, Ok(())),
            Err(Halt::Ended(status)) => (self.link.ending_of(status), Ok(())),
            Err(Halt::Stopped) => {
                self.waiter.note_stop(&mut self.link);
                (Ending::Stopped, Ok(()))
            }
            Err(Halt::Broken(broken)) => {
                (Ending::Broken(with_true_cause(&mut self.link, &mut *self.waiter, broken)), Ok(()))
            }
            Err(Halt::Failed(error)) => (Ending::Broken(error.clone().into()), Err(error)),
        };
        self.link.trace.add(format_args!("end: {}", ending.kind_in_words()));
        self.ending = Some(ending);
        result
    }

    fn ending_by_itself(&mut self, ending: Ending) -> Result<Ending, Halt> {
        let Self { link, waiter, steps, person, .. } = self;
        waiter.own_time().into_iter().for_each(|time| person.note_end(time));
        hear_out_survivors(link, &mut **waiter)?;
        // A crash says more than a check that it has cut short.
        if ending.broken().is_none() {
            if self.manner == Manner::Steps {
                checks::nothing_forbidden(link)?;
            }
            steps.check_what_is_to_come(link, &**waiter)?;
        }
        if link.rules().sees_leftovers {
            let keys = steps.keys_left() + usize::from(link.is_last_key_unread()?);
            let has_terminal = !link.builder.so_far().actions.has_hung_up;
            let leftovers = if has_terminal { link.pty.leftovers()? } else { Vec::new() };
            link.builder.note_what_was_left(leftovers, keys);
        }
        Ok(ending)
    }
}
