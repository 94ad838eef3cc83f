//! Shares the time of a search between searching and shrinking.

use std::time::{Duration, Instant};

use crate::harness::support::interrupt;

/// The parts of `--time` that the search may take once it has found something, and before.
const SEARCH_WITH_FINDINGS: f64 = 0.6;
const SEARCH_WITHOUT: f64 = 0.85;
/// The rest is for the last replays.
const UP_TO_SHRUNK: f64 = 0.93;
/// All shrinking takes at most so many times as long as the search, unless that is a mere moment.
const SHRINKING_TO_SEARCH: u32 = 4;
const LEAST_FOR_SHRINKING: Duration = Duration::from_secs(10);
/// Findings come weightiest first, so each gets at least half of the time that is left.
const MOST_SHARES: usize = 2;

pub struct Budget {
    started: Instant,
    total: Option<Duration>,
    /// Fixed when the first finding is shrunk.
    end_of_shrinking: Option<Instant>,
    pub has_cut_search: bool,
    pub has_cut_shrinking: bool,
}

impl Budget {
    pub fn starting_now(total: Option<Duration>) -> Self {
        Self {
            started: Instant::now(),
            total,
            end_of_shrinking: None,
            has_cut_search: false,
            has_cut_shrinking: false,
        }
    }

    pub fn end(&self) -> Option<Instant> {
        self.after(1.0)
    }

    pub fn is_over(&self) -> bool {
        self.end().is_some_and(|end| Instant::now() >= end)
    }

    pub fn end_of_search(&self, has_findings: bool) -> Option<Instant> {
        self.after(if has_findings { SEARCH_WITH_FINDINGS } else { SEARCH_WITHOUT })
    }

    /// When the shrinking of the first of so many findings must end.
    pub fn end_of_share(&mut self, findings_left: usize) -> Instant {
        let now = Instant::now();
        let by_search = now + LEAST_FOR_SHRINKING.max((now - self.started) * SHRINKING_TO_SEARCH);
        let at_latest = self.after(UP_TO_SHRUNK).map_or(by_search, |end| end.min(by_search));
        let end = *self.end_of_shrinking.get_or_insert(at_latest);
        now + end.saturating_duration_since(now) / findings_left.clamp(1, MOST_SHARES) as u32
    }

    pub fn note_cut_shrinking(&mut self, was_interrupted: bool) {
        self.has_cut_shrinking |= was_interrupted && !interrupt::is_by_the_user();
    }

    fn after(&self, part: f64) -> Option<Instant> {
        self.total.map(|total| self.started + total.mul_f64(part))
    }
}
