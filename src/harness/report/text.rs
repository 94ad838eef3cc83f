//! The report of a whole run for a person: sessions, failures, warnings, totals and what to do next.

use std::fmt::Write;

use super::Console;
use super::events::{Event, Reporter, Totals, ignoring};
use super::groups::{Failures, Warnings};
use super::next_step::NextStep;
use crate::harness::check::{Checked, Outcome, Subject, Verdict};
use crate::harness::support::error::Result;
use crate::harness::support::interrupt;
use crate::harness::support::visible::visible;

/// A run of up to this many sessions gets a line for each.
const MOST_LISTED: usize = 100;
/// In a larger run with failures, the reports of those stand for the lines.
const MOST_LISTED_WITH_FAILURES: usize = 5;

/// Whether each session gets a line of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Listing {
    Wanted,
    Unwanted,
}

pub struct TextReporter<'a> {
    console: &'a Console,
    listing: Listing,
    listed: Vec<(Verdict, String)>,
    failures: Failures,
    warnings: Warnings,
    next_step: Option<NextStep>,
}

impl Reporter for TextReporter<'_> {
    fn on(&mut self, event: &Event) -> Result<()> {
        match *event {
            Event::Started { sessions, subject } => {
                if let Subject::Goldens = subject {
                    self.failures = Failures::unabridged();
                }
                if sessions > MOST_LISTED {
                    self.listing = Listing::Unwanted;
                }
            }
            Event::Checked(checked) => self.add(checked),
            Event::Ended { totals, .. } => {
                // After a set-up error the verdicts would only bury it.
                let has_verdicts = totals.is_complete || interrupt::is_raised();
                if totals.has_started && has_verdicts {
                    self.print(totals);
                }
                return self.console.check_output();
            }
        }
        Ok(())
    }
}

impl<'a> TextReporter<'a> {
    pub fn new(console: &'a Console, listing: Listing) -> Self {
        Self {
            console,
            listing,
            listed: Vec::new(),
            failures: Failures::default(),
            warnings: Warnings::default(),
            next_step: None,
        }
    }

    fn add(&mut self, checked: &Checked) {
        let verdict = checked.outcome.verdict();
        self.warnings.add(checked);
        if self.listing == Listing::Wanted && verdict != Verdict::Orphaned {
            self.list(checked);
        }
        if verdict.is_failure() {
            self.failures.add(checked, &self.console.presentation());
            self.next_step =
                self.next_step.take().into_iter().chain(NextStep::after(checked)).min();
        }
    }

    fn list(&mut self, checked: &Checked) {
        let verdict = checked.outcome.verdict();
        let word = self.console.paint.verdict(verdict, format_args!("{:>8}", verdict.word()));
        let mut line = format!("{word} {}", visible(&checked.name));
        if let Outcome::Skipped { reason } = &checked.outcome {
            let _ = write!(line, " ({})", visible(reason));
        }
        self.listed.push((verdict, line + "\n"));
    }

    fn print(&self, totals: &Totals) {
        let mut blocks = Vec::new();
        let would_bury = totals.failures() > 0 && self.listed.len() > MOST_LISTED_WITH_FAILURES;
        let is_shown = |verdict: Verdict| !would_bury || verdict == Verdict::Skipped;
        let lines = self.listed.iter().filter(|(verdict, _)| is_shown(*verdict));
        let listed: String = lines.map(|(_, line)| line.as_str()).collect();
        if !listed.is_empty() {
            blocks.push(listed);
        }
        blocks.extend(self.failures.blocks());
        blocks.extend(self.warnings.blocks(&self.console.presentation()));
        blocks.push(self.totals_line(totals));
        self.console.say(&blocks.join("\n"));
        if let Some(step) = &self.next_step
            && totals.write_error.is_none()
            && matches!(totals.subject, Subject::Own)
        {
            let (purpose, command) = step.in_words(self.console);
            self.console.suggest(purpose, &command);
        }
    }

    fn totals_line(&self, totals: &Totals) -> String {
        let has_run = !matches!(totals.subject, Subject::Goldens);
        let mut parts = Vec::new();
        for verdict in Verdict::ALL {
            let number = totals.of(verdict);
            if number > 0 || (has_run && verdict == Verdict::Passed) {
                parts.push(
                    self.console
                        .paint
                        .verdict(verdict, format_args!("{number} {}", verdict.word())),
                );
            }
        }
        let others = totals.other_counts().into_iter().filter(|(_, number)| *number > 0);
        parts.extend(others.map(|(word, number)| format!("{number} {word}")));
        if parts.is_empty() {
            parts.push("nothing to compare".into());
        }
        let (ignoring, programs) = (ignoring(&totals.ignored), totals.programs_in_words());
        let time = has_run.then(|| format!("; {:.2} s", totals.time.as_secs_f64()));
        format!("{}{ignoring} ({programs}{})\n", parts.join(", "), time.unwrap_or_default())
    }
}
