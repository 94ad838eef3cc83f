//! Looks for a session on which two programs differ, and shrinks it.

use std::sync::Arc;

use indicatif::ProgressBar;

use super::lab::{Lab, Trial, script_of};
use super::shrink::{budget_for, shrink};
use crate::harness::config::{Target, Words};
use crate::harness::diff::Limits;
use crate::harness::error::Result;
use crate::harness::job::Job;
use crate::harness::outcome::Detail;
use crate::harness::session::Session;
use crate::harness::snapshot::golden::Golden;
use crate::harness::snapshot::store::Stored;
use crate::harness::transcript::Transcript;
use crate::harness::warning::Warning;

pub struct Comparison {
    command: Words,
    /// The first one found.
    pub difference: Option<Difference>,
    pub origin: Origin,
    pub corpus_compared: usize,
    pub generated_compared: usize,
    /// Generated sessions that broke both programs in the same way, which counts as agreeing.
    pub broken_alike: usize,
}

pub enum Origin {
    /// All the sessions of the corpus that differ.
    Corpus(Vec<String>),
    /// The number of a generated session, from 1.
    Generated(usize),
}

pub struct Difference {
    pub session: Session,
    pub lines: Vec<String>,
    /// Of the configured program, and of the other.
    runs: [Transcript; 2],
}

impl Comparison {
    pub fn new(command: Vec<String>) -> Self {
        Self {
            command: command.into(),
            difference: None,
            origin: Origin::Corpus(Vec::new()),
            corpus_compared: 0,
            generated_compared: 0,
            broken_alike: 0,
        }
    }

    /// Compares on the whole corpus and then, until they differ, on generated sessions.
    pub fn search(&mut self, lab: &mut Lab, generate: usize, progress: &ProgressBar) -> Result<()> {
        while let Some(trials) = lab.corpus_round()? {
            for pair in self.pair_up(lab, trials, progress)? {
                self.corpus_compared += 1;
                // A session of the corpus is meant to work, so one that breaks never agrees.
                if let (Origin::Corpus(names), false) =
                    (&mut self.origin, pair.agrees() && !pair.broke()[0])
                {
                    names.push(pair.session.name.clone());
                    self.difference.get_or_insert(pair);
                }
            }
        }
        while self.difference.is_none()
            && let Some(trials) = lab.generated_round(generate)?
        {
            for pair in self.pair_up(lab, trials, progress)? {
                self.generated_compared += 1;
                if !pair.agrees() {
                    (self.origin, self.difference) =
                        (Origin::Generated(self.generated_compared), Some(pair));
                    break;
                }
                self.broken_alike += usize::from(pair.broke()[0]);
            }
        }
        Ok(())
    }

    pub fn shrink(&mut self, lab: &Lab, progress: &ProgressBar) {
        let Some(mut best) = self.difference.take() else { return };
        let (sessions, kind) =
            ([best.session.clone(), self.other(&best.session)], (best.broke(), best.agrees()));
        shrink(best.lines.clone(), budget_for(&best.runs.each_ref()), |lines| {
            progress.set_message(format!("shrinking a difference: {} lines", best.lines.len()));
            let [Ok(ours), Ok(theirs)] =
                sessions.each_ref().map(|session| lab.engine.play(session, script_of(lines)))
            else {
                return false;
            };
            let pair = Difference {
                session: best.session.clone(),
                lines: lines.to_vec(),
                runs: [ours, theirs],
            };
            ((pair.broke(), pair.agrees()) == kind).then(|| best = pair).is_some()
        });
        self.difference = Some(best);
    }

    /// Runs the other program on the lines of each trial.
    fn pair_up(
        &self,
        lab: &mut Lab,
        trials: Vec<Trial>,
        progress: &ProgressBar,
    ) -> Result<Vec<Difference>> {
        let job = |trial: &Trial| Job::typing(self.other(&trial.session), script_of(&trial.lines));
        let jobs: Vec<Job<Transcript>> = trials.iter().map(job).collect();
        let (mut trials, mut pairs) = (trials.into_iter(), Vec::new());
        lab.engine.run_each(jobs, |theirs| {
            progress.inc(1);
            if theirs.warnings.contains(&Warning::TimingGuessed) {
                lab.warnings.insert(Warning::TimingGuessed);
            }
            pairs.extend(trials.next().map(|Trial { session, lines, run, .. }| Difference {
                session,
                lines,
                runs: [run, theirs],
            }));
        })?;
        Ok(pairs)
    }

    fn other(&self, session: &Session) -> Session {
        let mut other = session.clone();
        Arc::make_mut(&mut other.settings).replace_target(Target::Command(self.command.clone()));
        other
    }
}

impl Difference {
    fn broke(&self) -> [bool; 2] {
        self.runs.each_ref().map(|run| run.broken.is_some())
    }

    fn agrees(&self) -> bool {
        let [ours, theirs] = &self.runs;
        match (&ours.broken, &theirs.broken) {
            (None, None) => Golden::of(ours).text == Golden::of(theirs).text,
            // Where a runaway is stopped is a matter of timing.
            (one, other) => {
                one == other
                    && ours.screen.iter().zip(&theirs.screen).all(|(one, other)| one == other)
            }
        }
    }

    /// The usual report, with the two programs as its `sides`.
    pub fn detail(&self, lab: &Lab, file: String, sides: [String; 2]) -> Detail {
        for (run, side) in self.runs.iter().zip(&sides).rev() {
            if let Some(mut error) = run.broken.as_ref().map(|broken| broken.explain()) {
                error.cause = format!("{side}: {}", error.cause);
                return Detail::of_ending(file, run, error);
            }
        }
        let [ours, theirs] = &self.runs;
        let old = Stored { text: Golden::of(ours).text, first_line: 1 };
        let mut detail =
            Detail::of_difference(file, sides, &old, theirs, &Golden::of(theirs), Limits::SHORT);
        let again = lab.engine.play(&self.session, script_of(&self.lines));
        if again.is_ok_and(|again| again.broken.is_some() || Golden::of(&again).text != old.text) {
            detail.remedy = Some("the configured program also differs from itself here; fix its seed or add `filters`".into());
        }
        detail
    }
}
