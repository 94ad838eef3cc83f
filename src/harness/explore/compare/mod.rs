//! Runs two programs on the same sessions, and keeps a short session for each way in which they differ.

mod changes;
mod classifier;
pub mod difference;
pub mod finding;
mod turns;

use std::collections::HashMap;

use crate::harness::check::leniency::Leniency;
use crate::harness::corpus::Session;
use crate::harness::corpus::config::Target;
use crate::harness::explore::confining::{self, Confining};
use crate::harness::explore::shrink::{Effort, shrink, shrink_steps};
use crate::harness::explore::trial::{Trial, stopping};
use crate::harness::explore::trials::TrialRunner;
use crate::harness::run::Job;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::interrupt;
use classifier::Classifier;
use difference::{Difference, Kind, Operation};
use finding::{Finding, Origin, Pair};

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
    /// One finding is kept for each kind and operation.
    kept: HashMap<(Kind, Operation), Finding>,
    slow_pairs: usize,
    pub differing_in_corpus: Vec<String>,
    pub corpus_compared: usize,
    pub generated_compared: usize,
    /// Generated sessions that broke both programs in the same way, which counts as agreeing.
    pub broken_alike: usize,
    /// A denial that has kept a written session from being shrunk.
    pub bar_to_shrinking: Option<Error>,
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
            bar_to_shrinking: None,
        }
    }

    /// Compares on the whole corpus, and then on generated sessions.
    pub fn search(&mut self, runner: &mut TrialRunner, generate: usize) -> Result<()> {
        while let Some(trials) = runner.corpus_round()? {
            let theirs = runner.run_whole_round(self.their_jobs(runner, &trials)?)?;
            for pair in trials.into_iter().zip(theirs).map(|(ours, theirs)| Pair::of(ours, theirs))
            {
                if runner.confining == Confining::All {
                    confining::check_other_program(&pair.ours, &pair.theirs)
                        .map_err(|error| error.at(&pair.session.source()))?;
                }
                self.corpus_compared += 1;
                let mut differences = self.differences_in(&pair);
                // A session of the corpus is meant to work, so one that breaks never agrees.
                if differences.is_empty() && pair.ours.failure().is_some() {
                    differences.push(Difference::of_break([&pair.ours, &pair.theirs]));
                }
                if !differences.is_empty() {
                    self.differing_in_corpus.push(pair.session.name.clone());
                }
                self.keep(&pair, &differences, &Origin::Corpus(pair.session.name.clone()));
                runner.progress.inc(1);
            }
        }
        while !self.gave_up(runner)
            && let Some(trials) = runner.generated_round(generate, !self.kept.is_empty())?
        {
            let theirs = runner
                .run_part_of_round(self.their_jobs(runner, &trials)?, !self.kept.is_empty())?;
            runner.generated -= trials.len() - theirs.len();
            for (ours, theirs) in trials.into_iter().zip(theirs) {
                runner.learn_from_hang(&ours, &theirs.run);
                let pair = Pair::of(ours, theirs);
                if pair.theirs.actions.typed().is_empty() {
                    confining::check_other_program(&pair.ours, &pair.theirs)?;
                }
                self.generated_compared += 1;
                let differences = self.differences_in(&pair);
                self.broken_alike +=
                    usize::from(differences.is_empty() && pair.ours.failure().is_some());
                self.keep(&pair, &differences, &Origin::Generated(self.generated_compared));
                runner.progress.inc(1);
            }
            runner.progress.set_message(format!("{} found", self.kept.len()));
        }
        Ok(())
    }

    /// Only differences count towards this, so a search that gives up has found some.
    pub fn gave_up(&self, runner: &TrialRunner) -> bool {
        self.slow_pairs >= runner.generator.most_slow()
    }

    /// The differences to report.
    pub fn conclude(&mut self, runner: &mut TrialRunner, shrinks: bool) -> Findings {
        let mut kept: Vec<Finding> = std::mem::take(&mut self.kept).into_values().collect();
        kept.sort_by_cached_key(Finding::precedence);
        let mut findings = Findings::default();
        let (total, mut shrunk) = (kept.len(), 0);
        for (index, mut finding) in kept.into_iter().enumerate() {
            let is_covered =
                |finding: &Finding| findings.reported.iter().any(|known| known.covers(finding));
            if finding.session.is_keys() && is_covered(&finding) {
                continue;
            }
            if findings.reported.len() == MOST_FINDINGS || shrunk == MOST_SHRUNK {
                findings.has_more = true;
                break;
            }
            shrunk += 1;
            if shrinks {
                runner
                    .progress
                    .set_message(format!("shrinking difference {}", findings.reported.len() + 1));
                let deadline = runner.budget.end_of_share(total - index);
                let ((), was_interrupted) =
                    interrupt::until(Some(deadline), || self.shrink(runner, &mut finding));
                runner.budget.note_cut_shrinking(was_interrupted);
            }
            if !self.is_confirmed(runner, &mut finding) {
                continue;
            }
            if findings.reported.iter().any(|known| known.is_cause_of(&finding)) {
                findings.has_followers = true;
            } else if !is_covered(&finding) {
                findings.reported.push(finding);
            }
        }
        findings.reported.sort_by_cached_key(Finding::precedence);
        findings
    }

    /// Invented keys run with a short timeout, in which a program that is only slow seems to hang.
    fn is_confirmed(&mut self, runner: &TrialRunner, finding: &mut Finding) -> bool {
        if !finding.session.is_keys() || finding.is_from_corpus() || !finding.has_timed_out {
            return true;
        }
        let session = runner.original_of(&finding.session);
        let (replay, _) = interrupt::until(runner.budget.end(), || {
            self.run_both(runner, &session, &finding.lines)
        });
        let Ok(pair) = replay else { return true };
        let Some(difference) = self.differences_in(&pair).pop() else { return false };
        let is_shrunk = finding.is_shrunk;
        *finding = pair.finding(&difference, Vec::new(), finding.origin.clone(), self.leniency);
        finding.is_shrunk = is_shrunk;
        true
    }

    fn differences_in(&mut self, pair: &Pair) -> Vec<Difference> {
        let mut differences = self.classifier.differences([&pair.ours, &pair.theirs]);
        for difference in differences.iter_mut().filter(|it| matches!(it.kind, Kind::Frames(_))) {
            difference.operation = pair.walk.trigger_of(difference.turn);
        }
        differences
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

    fn shrink(&mut self, runner: &TrialRunner, best: &mut Finding) {
        if best.is_a_whole_file() {
            return;
        }
        let mut session = best.session.clone();
        // It was found unconfined, so a run that is denied something says nothing of it.
        let is_newly_confined =
            runner.confining == Confining::Shrinking && !session.settings.is_confined;
        if is_newly_confined {
            session = confining::confined(&session);
        }
        if best.kind != Kind::EndOfInput {
            session = stopping(&session);
        }
        if best.has_timed_out {
            session = runner.generator.hurried(&session);
        }
        let effort = Effort::for_a_run_that(best.is_slow, !best.is_from_corpus());
        // That much is known to be enough, even if there is no time to try it.
        best.lines.truncate(best.turn);
        best.shown_lines.truncate(best.turn);
        let up_to_it = best.lines.clone();
        let mut is_confirmed = false;
        let mut holds = |lines: &[String]| {
            let Ok(pair) = self.run_both(runner, &session, lines) else { return false };
            if let Some(denial) = pair
                .ours
                .denial
                .as_ref()
                .or(pair.theirs.denial.as_ref())
                .filter(|_| is_newly_confined)
            {
                self.bar_to_shrinking.get_or_insert_with(|| denial.clone());
                return false;
            }
            let differences = self.differences_in(&pair);
            let mut same = differences.iter().find(|it| best.is_still(it));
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
        if !holds(&up_to_it) {
            return;
        }
        if session.is_keys() {
            shrink_steps(&up_to_it, effort, holds);
        } else {
            shrink(up_to_it, effort, holds);
        }
        best.is_shrunk = true;
    }

    fn run_both(&self, runner: &TrialRunner, session: &Session, lines: &[String]) -> Result<Pair> {
        let ours = runner.replaying(session, lines)?;
        let theirs = runner.replaying(&self.with_other_program(session), lines)?;
        let [ours, theirs] =
            runner.engine.run_all([ours, theirs])?.try_into().map_err(|_| Error::bug())?;
        Ok(Pair::of(ours, theirs))
    }

    /// Makes a job for the other program from the lines of each trial.
    fn their_jobs(&self, runner: &TrialRunner, trials: &[Trial]) -> Result<Vec<Job<Trial>>> {
        let job_for = |trial: &Trial| {
            runner.replaying(&self.with_other_program(&trial.session), &trial.lines)
        };
        trials.iter().map(job_for).collect()
    }

    fn with_other_program(&self, session: &Session) -> Session {
        session.with(|settings| settings.replace_target(self.other.clone()))
    }
}

fn kinds_before(difference: &Difference, all: &[Difference]) -> Vec<Kind> {
    let earlier = all.iter().filter(|other| other.turn < difference.turn);
    earlier.map(|other| other.kind.clone()).collect()
}
