//! Runs two programs on the same sessions, and keeps a short session for each way in which they differ.

use std::collections::HashMap;
use std::sync::Arc;

use indicatif::ProgressBar;

use super::difference::{Classifier, Difference, Kind};
use super::shrink::{Effort, MOST_SLOW, is_slow, shrink};
use super::trials::{Trial, TrialRunner, stopping};
use super::turns::Turns;
use crate::harness::check::leniency::Leniency;
use crate::harness::check::{Breakdown, Mismatch, judge};
use crate::harness::corpus::config::Target;
use crate::harness::corpus::{Script, Session, Typing};
use crate::harness::render::Rendering;
use crate::harness::run::{Engine, Job};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::interrupt;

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

/// One difference, and the best session so far that shows it.
pub struct Finding {
    pub kind: Kind,
    operation: String,
    /// The session that `lines` run like.
    pub session: Session,
    pub lines: Vec<String>,
    pub origin: Origin,
    pub discrepancy: Discrepancy,
    /// The other differences that its session shows earlier.
    pub earlier: Vec<Kind>,
    pub is_shrunk: bool,
    turn: usize,
    is_slow: bool,
}

/// Where a difference was first seen.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Corpus(String),
    /// Counting from 1.
    Generated(usize),
}

pub enum Discrepancy {
    TheirsBroke(Breakdown),
    OursBroke(Breakdown),
    Screens(Mismatch),
}

#[derive(Default)]
pub struct Findings {
    /// The weightiest first.
    pub reported: Vec<Finding>,
    pub has_more: bool,
}

/// The runs of both programs on the same lines.
struct Pair {
    session: Session,
    lines: Vec<String>,
    ours: Rendering,
    theirs: Rendering,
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
            // It was kept before its cause was known for one, and is passed over now.
            let is_gone = engine.is_some()
                && !finding.is_shrunk
                && !finding.earlier.is_empty()
                && !findings.reported.is_empty()
                && !interrupt::is_raised();
            if !is_gone && !findings.reported.iter().any(|known| known.covers(&finding)) {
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
            self.kept.insert(key, self.finding(pair, difference, earlier, origin));
            if self.kept.len() > MOST_KEPT {
                let least = self.kept.iter().max_by_key(|(_, finding)| finding.precedence());
                let least = least.map(|(key, _)| key.clone());
                self.kept.retain(|key, _| Some(key) != least.as_ref());
            }
        }
    }

    fn finding(
        &self,
        pair: &Pair,
        difference: &Difference,
        earlier: Vec<Kind>,
        origin: Origin,
    ) -> Finding {
        Finding {
            kind: difference.kind.clone(),
            operation: difference.operation.clone(),
            session: pair.session.clone(),
            lines: pair.lines.clone(),
            origin,
            discrepancy: pair.discrepancy(difference, self.leniency),
            earlier,
            is_shrunk: false,
            turn: difference.turn,
            is_slow: pair.is_slow(),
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
        let effort = Effort { is_slow: best.is_slow, simplifies_lines: !best.is_from_corpus() };
        let up_to_it = best.lines[..best.turn.min(best.lines.len())].to_vec();
        let mut holds = |lines: &[String]| {
            let Ok(pair) = self.run_both(engine, &session, lines) else { return false };
            let differences = self.classifier.differences([&pair.ours, &pair.theirs]);
            let same = differences
                .iter()
                .find(|found| found.kind == best.kind && best.allows(&found.operation));
            let Some(same) = same else { return false };
            let earlier = kinds_before(same, &differences);
            if earlier.iter().any(|kind| !best.earlier.contains(kind)) {
                return false;
            }
            *best = self.finding(&pair, same, earlier, best.origin.clone());
            true
        };
        if holds(&up_to_it) {
            shrink(up_to_it, effort, holds);
            best.is_shrunk = true;
        }
    }

    fn run_both(&self, engine: &Engine, session: &Session, lines: &[String]) -> Result<Pair> {
        let sessions = [session.clone(), self.with_other_program(session)];
        let runs = engine.run_all(sessions.map(|it| Job::typing(it, Script::of_lines(lines))))?;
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
        Arc::make_mut(&mut other.settings).replace_target(self.other.clone());
        other
    }
}

fn typing_of(session: &Session, lines: &[String]) -> Result<Typing> {
    session.typing_of(Script::of_lines(lines).text())
}

fn kinds_before(difference: &Difference, all: &[Difference]) -> Vec<Kind> {
    let earlier =
        all.iter().filter(|other| other.turn < difference.turn && other.kind != difference.kind);
    earlier.map(|other| other.kind.clone()).collect()
}

impl Finding {
    /// Whether the configured program, run twice, differs from itself.
    pub fn is_ours_flaky(&self, engine: &Engine) -> bool {
        let run = || engine.play(&self.session, typing_of(&self.session, &self.lines)?);
        let (Ok(first), Ok(again)) = (run(), run()) else { return false };
        first.broken().is_none() && judge::disagreement(&first, &again, 2).is_some()
    }

    /// The session to save it like: the corpus's own, unless the end of input would spoil its golden.
    pub fn base(&self, runner: &TrialRunner) -> Session {
        let usual = runner.original_of(&self.session);
        let run =
            typing_of(&usual, &self.lines).and_then(|typing| runner.engine.play(&usual, typing));
        let is_spoiled = run.is_ok_and(|run| {
            run.actions.end_of_input().is_some()
                && (run.broken().is_some() || run.crash().is_some())
        });
        if is_spoiled && self.kind != Kind::EndOfInput { stopping(&usual) } else { usual }
    }

    fn is_from_corpus(&self) -> bool {
        matches!(self.origin, Origin::Corpus(_))
    }

    /// The least is the first to report. Every field counts, so that the order is always the same.
    fn precedence(&self) -> (u8, usize, Origin, usize, Kind, String) {
        (
            self.kind.rank(),
            self.earlier.len(),
            self.origin.clone(),
            self.turn,
            self.kind.clone(),
            self.operation.clone(),
        )
    }

    /// While it is shrunk, an operation may lose signs, and must gain none.
    fn allows(&self, operation: &str) -> bool {
        operation.chars().all(|sign| self.operation.contains(sign))
    }

    /// Whether `other` shows nothing that this does not.
    fn covers(&self, other: &Self) -> bool {
        self.kind == other.kind && other.allows(&self.operation)
    }
}

impl Pair {
    fn is_slow(&self) -> bool {
        is_slow(&self.ours) || is_slow(&self.theirs)
    }

    fn discrepancy(&self, difference: &Difference, leniency: Leniency) -> Discrepancy {
        let Self { ours, theirs, .. } = self;
        let Difference { kind, turn, .. } = difference;
        let is_at_the_end = matches!(kind, Kind::EndOfInput | Kind::Status(_) | Kind::Files);
        let has_broken = |side: usize| match kind {
            Kind::Broke(sides) => sides[side].is_some(),
            _ => is_at_the_end,
        };
        if let Some(breakdown) = judge::breakdown(theirs).filter(|_| has_broken(1)) {
            return Discrepancy::TheirsBroke(breakdown);
        }
        if let Some(breakdown) = judge::breakdown(ours).filter(|_| has_broken(0)) {
            return Discrepancy::OursBroke(breakdown);
        }
        if matches!(kind, Kind::Whole(_))
            && let Some(mismatch) = judge::against_run(ours, theirs, leniency)
        {
            return Discrepancy::Screens(mismatch);
        }
        Discrepancy::Screens(Turns::of(ours).mismatch_in(
            &Turns::of(theirs),
            *turn,
            is_at_the_end,
            leniency,
        ))
    }
}
