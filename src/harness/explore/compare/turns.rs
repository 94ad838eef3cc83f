//! A run's golden text in turns: what it shows before the first line, and after each.

use crate::harness::check::leniency::Leniency;
use crate::harness::check::{Mismatch, judge};
use crate::harness::diff::{Diff, Extent, Unit};
use crate::harness::golden::Golden;
use crate::harness::render::{FreshGolden, Rendering};
use crate::harness::support::text_file::line_after;
use crate::harness::transcript::{Ending, Form};

/// How many lines before a turn are shown with it.
const LINES_BEFORE: usize = 2;

pub struct Turns<'a> {
    run: &'a Rendering,
    fresh: FreshGolden,
}

impl<'a> Turns<'a> {
    pub fn of(run: &'a Rendering) -> Self {
        Self { run, fresh: FreshGolden::of(run) }
    }

    pub fn whole(&self) -> &str {
        self.fresh.golden.text()
    }

    pub fn count(&self) -> usize {
        self.fresh.typed_at.len() + 1
    }

    /// Whether the program ends in this turn, without asking again.
    pub fn ends_in(&self, turn: usize) -> bool {
        turn + 1 == self.count() && self.fresh.end_of_input.is_none()
    }

    pub fn has_met_end_of_input(&self) -> bool {
        self.fresh.end_of_input.is_some() && self.run.ending != Ending::Stopped
    }

    /// What the program shows in a turn, less the echo, up to where it next asks.
    pub fn response(&self, turn: usize) -> &str {
        let end = self.fresh.typed_at.get(turn).copied().unwrap_or(self.start_of_ending());
        let text = &self.whole()[self.start_of(turn)..end];
        let Some(index) = turn.checked_sub(1) else { return text };
        let echo = self.run.escaped(self.run.actions.text(index).as_bytes());
        text.strip_prefix(&echo).and_then(|rest| rest.strip_prefix('\n')).unwrap_or(text)
    }

    /// All that follows the last turn: any answer to the end of input, the status and the files.
    pub fn ending(&self) -> &str {
        &self.whole()[self.start_of_ending()..]
    }

    /// Whether an answer stands beside its prompt or below it is a matter of white space.
    pub fn equals(&self, other: &Self, leniency: Leniency) -> bool {
        leniency.are_equal(self.whole(), other.whole())
            || (leniency.space
                && self.run.form != Form::Frames
                && leniency.are_equal(&self.with_answers_below(), &other.with_answers_below()))
    }

    /// Tells after how many steps two runs of keys first differ, and gives the signature of that
    /// frame's diff.
    pub fn first_difference(&self, other: &Self, leniency: Leniency) -> (usize, u64) {
        let mismatch = judge::against_run(self.run, other.run, leniency);
        let line = mismatch.and_then(|mismatch| mismatch.spot.after).map_or(0, |step| step.number);
        let actions = &other.run.actions;
        let steps = (0..actions.typed().len())
            .take_while(|index| actions.line_number(*index) <= line)
            .count();
        let [old, new] = [self, other].map(|side| {
            let end = side.fresh.typed_at.get(steps).copied();
            Golden::new(&side.whole()[..end.unwrap_or(side.whole().len())])
        });
        (
            steps,
            Diff::between(&old, &leniency.reconcile(&old, &new).golden, 1, Unit::Frames)
                .signature(Extent::Short),
        )
    }

    fn with_answers_below(&self) -> String {
        let mut text = String::new();
        let mut copied = 0;
        for &at in self.fresh.typed_at.iter().chain(&self.fresh.end_of_input) {
            text.extend([&self.whole()[copied..at], "\n"]);
            copied = at;
        }
        text + &self.whole()[copied..]
    }

    /// How `other` differs in one turn alone, so that no earlier difference is shown again.
    pub fn mismatch_in(
        &self,
        other: &Self,
        turn: usize,
        with_ending: bool,
        leniency: Leniency,
    ) -> Mismatch {
        let before = &self.whole()[..self.start_of(turn)];
        let start = before.rmatch_indices('\n').nth(LINES_BEFORE).map_or(0, |(end, _)| end + 1);
        let [old, new] = [self, other].map(|side| {
            let mut end = side.fresh.typed_at.get(turn).copied();
            if !with_ending && side.fresh.end_of_input.is_some() {
                end = end.or(side.fresh.end_of_input);
            }
            let text = &side.whole()[side.start_of(turn)..end.unwrap_or(side.whole().len())];
            let line_end = if text.ends_with('\n') { "" } else { "\n" };
            Golden::new([&before[start..], text, line_end].concat())
        });
        let new = leniency.reconcile(&old, &new).golden;
        let first_line = line_after(&before.as_bytes()[..start]);
        let mut spot = judge::spot(self.run, turn, with_ending && self.has_met_end_of_input());
        spot.denial = other.run.denial.clone().map(Box::new).or(spot.denial);
        Mismatch { spot, diff: Diff::between(&old, &new, first_line, Unit::Lines), oddity: None }
    }

    fn start_of(&self, turn: usize) -> usize {
        turn.checked_sub(1).map_or(0, |index| self.fresh.typed_at[index])
    }

    fn start_of_ending(&self) -> usize {
        self.fresh.end_of_input.unwrap_or(self.fresh.end_of_screen)
    }
}
