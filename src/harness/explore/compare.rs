//! Looks for a session on which two programs differ, and shrinks it.

use std::sync::Arc;

use indicatif::ProgressBar;

use super::shrink::{budget_for, shrink};
use super::trials::{Trial, TrialRunner};
use crate::harness::check::{Breakdown, Mismatch, judge};
use crate::harness::corpus::config::{Target, Words};
use crate::harness::corpus::{Script, Session, Typing};
use crate::harness::golden::GoldenText;
use crate::harness::render::Rendering;
use crate::harness::run::{Engine, Job};
use crate::harness::support::error::Result;

pub struct Comparison {
    command: Words,
    /// The first one found.
    pub difference: Option<Pair>,
    /// The sessions of the corpus that differ. With none, the difference is the last generated one.
    pub differing_in_corpus: Vec<String>,
    pub corpus_compared: usize,
    pub generated_compared: usize,
    /// Generated sessions that broke both programs in the same way, which counts as agreeing.
    pub broken_alike: usize,
}

/// The runs of both programs on the same lines.
pub struct Pair {
    pub session: Session,
    pub lines: Vec<String>,
    /// Of the configured program.
    ours: Rendering,
    theirs: Rendering,
}

/// What is wrong with a pair.
pub enum Discrepancy {
    TheirsBroke(Breakdown),
    OursBroke(Breakdown),
    Screens(Mismatch),
}

/// What must stay the same while a pair is shrunk.
#[derive(PartialEq)]
struct Character {
    ours_broke: bool,
    theirs_broke: bool,
    agrees: bool,
}

impl Comparison {
    pub fn new(command: Vec<String>) -> Self {
        Self {
            command: command.into(),
            difference: None,
            differing_in_corpus: Vec::new(),
            corpus_compared: 0,
            generated_compared: 0,
            broken_alike: 0,
        }
    }

    /// Compares on the whole corpus and then, until they differ, on generated sessions.
    pub fn search(
        &mut self,
        runner: &mut TrialRunner,
        generate: usize,
        progress: &ProgressBar,
    ) -> Result<()> {
        while let Some(trials) = runner.corpus_round()? {
            for pair in self.pair_up(runner, trials, progress)? {
                self.corpus_compared += 1;
                // A session of the corpus is meant to work, so one that breaks never agrees.
                if pair.ours.broken().is_some() || !pair.agrees() {
                    self.differing_in_corpus.push(pair.session.name.clone());
                    self.difference.get_or_insert(pair);
                }
            }
        }
        while self.difference.is_none()
            && let Some(trials) = runner.generated_round(generate)?
        {
            for pair in self.pair_up(runner, trials, progress)? {
                self.generated_compared += 1;
                if !pair.agrees() {
                    self.difference = Some(pair);
                    break;
                }
                if pair.ours.broken().is_some() {
                    self.broken_alike += 1;
                }
            }
        }
        Ok(())
    }

    pub fn shrink(&mut self, engine: &Engine, progress: &ProgressBar) {
        // With a step left out, later keys could do anything, and a `<wait>` would only time out.
        let Some(mut best) = self.difference.take_if(|pair| !pair.session.is_keys()) else {
            return;
        };
        let character = best.character();
        shrink(best.lines.clone(), budget_for(&[&best.ours, &best.theirs]), |lines| {
            progress.set_message(format!("shrinking a difference: {} lines", best.lines.len()));
            match self.run_both(engine, &best.session, lines) {
                Ok(pair) if pair.character() == character => {
                    best = pair;
                    true
                }
                _ => false,
            }
        });
        self.difference = Some(best);
    }

    fn run_both(&self, engine: &Engine, session: &Session, lines: &[String]) -> Result<Pair> {
        Ok(Pair {
            session: session.clone(),
            lines: lines.to_vec(),
            ours: engine.play(session, Script::of_lines(lines))?,
            theirs: engine.play(&self.with_other_program(session), Script::of_lines(lines))?,
        })
    }

    /// Runs the other program on the lines of each trial.
    fn pair_up(
        &self,
        runner: &mut TrialRunner,
        trials: Vec<Trial>,
        progress: &ProgressBar,
    ) -> Result<Vec<Pair>> {
        let mut jobs = Vec::new();
        for trial in &trials {
            let typing = typing_of(&trial.session, &trial.lines)?;
            jobs.push(Job::typing(self.with_other_program(&trial.session), typing));
        }
        let mut their_runs = Vec::new();
        runner.engine.run_each(jobs, |run| {
            their_runs.push(run);
            progress.inc(1);
        })?;
        let mut pairs = Vec::new();
        for (trial, theirs) in trials.into_iter().zip(their_runs) {
            runner.note_guess(&theirs);
            pairs.push(Pair {
                session: trial.session,
                lines: trial.lines,
                ours: trial.run,
                theirs,
            });
        }
        Ok(pairs)
    }

    fn with_other_program(&self, session: &Session) -> Session {
        let mut other = session.clone();
        Arc::make_mut(&mut other.settings).replace_target(Target::Command(self.command.clone()));
        other
    }
}

fn typing_of(session: &Session, lines: &[String]) -> Result<Typing> {
    session.typing_of(Script::of_lines(lines).text())
}

impl Pair {
    /// `None` if both ran to their end and showed the same.
    pub fn discrepancy(&self) -> Option<Discrepancy> {
        if let Some(breakdown) = judge::breakdown(&self.theirs) {
            return Some(Discrepancy::TheirsBroke(breakdown));
        }
        if let Some(breakdown) = judge::breakdown(&self.ours) {
            return Some(Discrepancy::OursBroke(breakdown));
        }
        judge::against_run(&self.ours, &self.theirs).map(Discrepancy::Screens)
    }

    /// Whether the configured program, run again, differs from itself.
    pub fn is_ours_flaky(&self, engine: &Engine) -> bool {
        let again =
            typing_of(&self.session, &self.lines).and_then(|it| engine.play(&self.session, it));
        again.is_ok_and(|again| judge::disagreement(&self.ours, &again, 2).is_some())
    }

    fn character(&self) -> Character {
        Character {
            ours_broke: self.ours.broken().is_some(),
            theirs_broke: self.theirs.broken().is_some(),
            agrees: self.agrees(),
        }
    }

    fn agrees(&self) -> bool {
        let Self { ours, theirs, .. } = self;
        if ours.broken().is_none() && theirs.broken().is_none() {
            return GoldenText::of(ours).text == GoldenText::of(theirs).text;
        }
        // Where a runaway is stopped is a matter of timing.
        let one_is_the_start_of_the_other =
            ours.text.starts_with(&theirs.text) || theirs.text.starts_with(&ours.text);
        ours.broken() == theirs.broken() && one_is_the_start_of_the_other
    }
}
