//! Runs two programs on the same sessions, and keeps a short session for each way in which they differ.

mod classifier;
pub mod difference;
pub mod finding;
mod turns;

use std::collections::HashMap;

use indicatif::ProgressBar;

use crate::harness::check::leniency::Leniency;
use crate::harness::corpus::Session;
use crate::harness::corpus::config::Target;
use crate::harness::explore::shrink::{Effort, shrink};
use crate::harness::explore::trials::{MOST_SLOW, Trial, TrialRunner, stopping};
use crate::harness::run::{Engine, Job};
use crate::harness::support::error::{Error, Result};
use classifier::Classifier;
use difference::{Difference, Kind};
use finding::{Finding, Origin, Pair, script_of};

/// How many differences are reported.
pub const MOST_FINDINGS: usize = 10;
/// How many are shrunk, since some turn out to be the same.
const MOST_SHRUNK: usize = 3 * MOST_FINDINGS;
/// How many are kept during the search.
const MOST_KEPT: usize = 300;

pub struct Comparison {
    other: Target,
    leniency: Leniency,
    classifier: Classifier,
    /// By kind and operation.
    kept: HashMap<(Kind, String), Finding>,
    slow_pairs: usize,
    pub differing_in_corpus: Vec<String>,
    pub corpus_compared: usize,
    pub generated_compared: usize,
    /// Generated sessions that broke both programs in the same way, which counts as agreeing.
    pub broken_alike: usize,
}

#[derive(Default)]
pub struct Findings {
    /// The weightiest first.
    pub reported: Vec<Finding>,
    pub has_more: bool,
    /// Whether some were left out because they show only after a reported one.
    pub has_followers: bool,
}

impl Comparison {
    pub fn new(other: Target, leniency: Leniency) -> Self {
        Self {
            other,
            leniency,
            classifier: Classifier::new(leniency),
            kept: HashMap::new(),
            slow_pairs: 0,
            differing_in_corpus: Vec::new(),
            corpus_compared: 0,
            generated_compared: 0,
            broken_alike: 0,
        }
    }

    /// Compares on the whole corpus, and then on generated sessions.
    pub fn search(
        &mut self,
        runner: &mut TrialRunner,
        generate: usize,
        progress: &ProgressBar,
    ) -> Result<()> {
        while let Some(trials) = runner.corpus_round()? {
            for pair in self.pair_up(runner, trials, progress)? {
                self.corpus_compared += 1;
                let mut differences = self.classifier.differences([&pair.ours, &pair.theirs]);
                // A session of the corpus is meant to work, so one that breaks never agrees.
                if differences.is_empty() && pair.ours.broken().is_some() {
                    differences.push(Difference::of_break([&pair.ours, &pair.theirs]));
                }
                if !differences.is_empty() {
                    self.differing_in_corpus.push(pair.session.name.clone());
                }
                self.keep(&pair, &differences, &Origin::Corpus(pair.session.name.clone()));
            }
        }
        while !self.gave_up()
            && let Some(trials) = runner.generated_round(generate)?
        {
            for pair in self.pair_up(runner, trials, progress)? {
                self.generated_compared += 1;
                let differences = self.classifier.differences([&pair.ours, &pair.theirs]);
                self.broken_alike +=
                    usize::from(differences.is_empty() && pair.ours.broken().is_some());
                self.keep(&pair, &differences, &Origin::Generated(self.generated_compared));
            }
            progress.set_message(format!("{} found", self.kept.len()));
        }
        Ok(())
    }

    /// Only differences count towards this, so a search that gives up has found some.
    pub fn gave_up(&self) -> bool {
        self.slow_pairs >= MOST_SLOW
    }

    /// The differences to report. They are shrunk if there is an `engine` to do it with.
    pub fn conclude(&mut self, engine: Option<&Engine>, progress: &ProgressBar) -> Findings {
        let mut kept: Vec<Finding> = std::mem::take(&mut self.kept).into_values().collect();
        kept.sort_by_cached_key(Finding::precedence);
        let mut findings = Findings::default();
        for (index, mut finding) in kept.into_iter().enumerate() {
            if findings.reported.len() == MOST_FINDINGS || index == MOST_SHRUNK {
                findings.has_more = true;
                break;
            }
            if let Some(engine) = engine {
                progress
                    .set_message(format!("shrinking difference {}", findings.reported.len() + 1));
                self.shrink(engine, &mut finding);
            }
            if findings.reported.iter().any(|known| known.is_cause_of(&finding)) {
                findings.has_followers = true;
            } else if !findings.reported.iter().any(|known| known.covers(&finding)) {
                findings.reported.push(finding);
            }
        }
        findings.reported.sort_by_cached_key(Finding::precedence);
        findings
    }

    fn keep(&mut self, pair: &Pair, differences: &[Difference], origin: &Origin) {
        self.slow_pairs += usize::from(!differences.is_empty() && pair.is_slow());
        for difference in differences {
            let key = (difference.kind.clone(), difference.operation.clone());
            let earlier = kinds_before(difference, differences);
            let origin = match self.kept.get(&key) {
                // What a person wrote makes the better example.
                Some(best) if best.is_from_corpus() && matches!(origin, Origin::Generated(_)) => {
                    continue;
                }
                Some(best)
                    if (best.earlier.len(), best.turn) <= (earlier.len(), difference.turn) =>
                {
                    continue;
                }
                Some(best) if !best.is_from_corpus() => best.origin.clone(),
                _ => origin.clone(),
            };
            self.kept.insert(key, pair.finding(difference, earlier, origin, self.leniency));
            if self.kept.len() > MOST_KEPT {
                let least = self.kept.iter().max_by_key(|(_, finding)| finding.precedence());
                let least = least.map(|(key, _)| key.clone());
                self.kept.retain(|key, _| Some(key) != least.as_ref());
            }
        }
    }

    fn shrink(&mut self, engine: &Engine, best: &mut Finding) {
        // With a step left out, later keys could do anything, and a `<wait>` would only time out.
        if best.session.is_keys() {
            return;
        }
        let mut session = best.session.clone();
        if best.kind != Kind::EndOfInput {
            session = stopping(&session);
        }
        let effort = Effort { is_slow: best.is_slow, simplifies_actions: !best.is_from_corpus() };
        let up_to_it = best.lines[..best.turn.min(best.lines.len())].to_vec();
        let mut is_confirmed = false;
        let mut holds = |lines: &[String]| {
            let Ok(pair) = self.run_both(engine, &session, lines) else { return false };
            let differences = self.classifier.differences([&pair.ours, &pair.theirs]);
            let mut same =
                differences.iter().find(|it| it.kind == best.kind && best.allows(&it.operation));
            // What has been learned since it was found may have given it another kind.
            if !is_confirmed {
                same = same.or(differences.iter().find(|it| it.turn == best.turn));
            }
            let Some(same) = same else { return false };
            let earlier = kinds_before(same, &differences);
            if is_confirmed && earlier.iter().any(|kind| !best.earlier.contains(kind)) {
                return false;
            }
            is_confirmed = true;
            *best = pair.finding(same, earlier, best.origin.clone(), self.leniency);
            true
        };
        if holds(&up_to_it) {
            shrink(up_to_it, effort, holds);
            best.is_shrunk = true;
        }
    }

    fn run_both(&self, engine: &Engine, session: &Session, lines: &[String]) -> Result<Pair> {
        let sessions = [session.clone(), self.with_other_program(session)];
        let script = script_of(engine, session, lines)?;
        let runs = engine.run_all(sessions.map(|it| Job::driving(it, script.clone())))?;
        let [ours, theirs] = runs.try_into().map_err(|_| Error::bug())?;
        Ok(Pair { session: session.clone(), lines: lines.to_vec(), ours, theirs })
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
            let script = script_of(&runner.engine, &trial.session, &trial.lines)?;
            jobs.push(Job::driving(self.with_other_program(&trial.session), script));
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
        session.with(|settings| settings.replace_target(self.other.clone()))
    }
}

fn kinds_before(difference: &Difference, all: &[Difference]) -> Vec<Kind> {
    let earlier = all.iter().filter(|other| other.turn < difference.turn);
    earlier.map(|other| other.kind.clone()).collect()
}
