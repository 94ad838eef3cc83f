//! One difference between two programs, with the session that shows it and what there is to see.

use super::difference::{Difference, Kind, Operation};
use super::turns::Turns;
use crate::harness::check::leniency::Leniency;
use crate::harness::check::{Breakdown, Mismatch, judge, secrets};
use crate::harness::corpus::Session;
use crate::harness::explore::keys::Walk;
use crate::harness::explore::trial::{Trial, is_slow, stopping};
use crate::harness::explore::trials::TrialRunner;
use crate::harness::render::Rendering;
use crate::harness::support::interrupt;
use crate::harness::transcript::Broken;

/// One difference, and the best session so far that shows it.
pub struct Finding {
    pub kind: Kind,
    operation: Operation,
    /// The session that `lines` run like.
    pub session: Session,
    pub lines: Vec<String>,
    /// These are the lines as a report may show them.
    pub shown_lines: Vec<String>,
    pub origin: Origin,
    pub discrepancy: Discrepancy,
    /// The other differences that its session shows earlier.
    pub earlier: Vec<Kind>,
    pub is_shrunk: bool,
    pub(super) turn: usize,
    pub(super) is_slow: bool,
    pub(super) has_timed_out: bool,
}

/// Where a difference was first seen.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Corpus(String),
    /// The number counts from 1.
    Generated(usize),
}

pub enum Discrepancy {
    TheirsBroke(Breakdown),
    OursBroke(Breakdown),
    Screens(Mismatch),
}

/// The runs of both programs on the same lines.
pub(super) struct Pair {
    pub session: Session,
    pub lines: Vec<String>,
    pub ours: Rendering,
    pub theirs: Rendering,
    /// Ours.
    pub walk: Walk,
}

impl Finding {
    /// Whether the configured program, run twice, differs from itself.
    pub fn is_ours_flaky(&self, runner: &TrialRunner) -> bool {
        let run = || self.run_like(&self.session, runner);
        let (Some(first), Some(again)) = (run(), run()) else { return false };
        first.failure().is_none() && judge::disagreement(&first, &again, 2).is_some()
    }

    fn run_like(&self, session: &Session, runner: &TrialRunner) -> Option<Rendering> {
        let (replay, _) =
            interrupt::until(runner.budget.end(), || runner.replay(session, &self.lines));
        replay.ok().map(|trial| trial.run)
    }

    /// The session to save it like: the corpus's own, unless the end of input would spoil its golden.
    pub fn base(&self, runner: &TrialRunner) -> Session {
        let usual = runner.original_of(&self.session);
        let is_spoiled = self.run_like(&usual, runner).is_some_and(|run| {
            run.actions.end_of_input().is_some()
                && (run.failure().is_some() || run.crash().is_some())
        });
        if is_spoiled && self.kind != Kind::EndOfInput { stopping(&usual) } else { usual }
    }

    /// With a step left out, later keys could do anything, so one of the corpus is not shrunk.
    pub fn is_a_whole_file(&self) -> bool {
        self.session.is_keys() && self.is_from_corpus()
    }

    pub(super) fn is_from_corpus(&self) -> bool {
        matches!(self.origin, Origin::Corpus(_))
    }

    /// The least is the first to report. Every field counts, so that the order is always the same.
    pub(super) fn precedence(&self) -> (u8, usize, Origin, usize, Kind, Operation) {
        (
            self.kind.rank(),
            self.earlier.len(),
            self.origin.clone(),
            self.turn,
            self.kind.clone(),
            self.operation.clone(),
        )
    }

    /// Whether `found` is still this one. While it is shrunk, an operation may lose signs, and must
    /// gain none. Frames may show other data, as long as the same keys bring them up.
    pub(super) fn is_still(&self, found: &Difference) -> bool {
        let has_same_operation = found.operation.is_subset(&self.operation);
        match (&self.kind, &found.kind) {
            (Kind::Frames(one), Kind::Frames(other)) => one == other || has_same_operation,
            (one, other) => one == other && has_same_operation,
        }
    }

    /// Whether `other` could not be shown without this, although this can be avoided: the corpus
    /// does not show it, or the two are the same wrong number carried on.
    pub(super) fn is_cause_of(&self, other: &Self) -> bool {
        let is_avoidable = !self.is_from_corpus() || self.kind == other.kind;
        self.kind.rank() == 0
            && is_avoidable
            && other.is_shrunk
            && other.earlier.contains(&self.kind)
    }

    /// Whether `other` shows nothing that this does not.
    pub(super) fn covers(&self, other: &Self) -> bool {
        let has_same_operation = self.operation.is_subset(&other.operation);
        match (&self.kind, &other.kind) {
            (Kind::Frames(one), Kind::Frames(same)) if one == same => true,
            (Kind::Frames(_), Kind::Frames(_)) => {
                !other.is_from_corpus() && !self.operation.is_empty() && has_same_operation
            }
            (one, same) => one == same && has_same_operation,
        }
    }
}

impl Pair {
    pub fn of(ours: Trial, theirs: Trial) -> Self {
        let Trial { session, lines, run, walk, .. } = ours;
        Self { session, lines, ours: run, theirs: theirs.run, walk }
    }

    pub fn finding(
        &self,
        difference: &Difference,
        earlier: Vec<Kind>,
        origin: Origin,
        leniency: Leniency,
    ) -> Finding {
        Finding {
            kind: difference.kind.clone(),
            operation: difference.operation.clone(),
            session: self.session.clone(),
            lines: self.lines.clone(),
            shown_lines: secrets::hide_lines(&self.lines, &[&self.ours, &self.theirs]),
            origin,
            discrepancy: self.discrepancy(difference, leniency),
            earlier,
            is_shrunk: false,
            turn: difference.turn,
            is_slow: self.is_slow(),
            has_timed_out: [&self.ours, &self.theirs]
                .iter()
                .any(|run| run.broken().is_some_and(Broken::is_timeout)),
        }
    }

    pub(super) fn is_slow(&self) -> bool {
        is_slow(&self.ours) || is_slow(&self.theirs)
    }

    fn discrepancy(&self, difference: &Difference, leniency: Leniency) -> Discrepancy {
        let Self { ours, theirs, .. } = self;
        let Difference { kind, turn, .. } = difference;
        let is_at_the_end =
            matches!(kind, Kind::EndOfInput | Kind::Status(_) | Kind::Terminal | Kind::Files);
        let has_broken = |side: usize| match kind {
            Kind::Broke(sides) => sides[side].is_some(),
            _ => is_at_the_end && [ours, theirs][side].broken().is_some(),
        };
        if let Some(breakdown) = judge::breakdown(theirs).filter(|_| has_broken(1)) {
            return Discrepancy::TheirsBroke(breakdown);
        }
        if let Some(breakdown) = judge::breakdown(ours).filter(|_| has_broken(0)) {
            return Discrepancy::OursBroke(breakdown);
        }
        if (*kind == Kind::Whole || self.session.is_keys())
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
