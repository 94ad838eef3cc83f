//! The report of a whole run for a person: sessions, failures, warnings, totals and what to do next.

use std::fmt::Write;

use super::Console;
use super::events::{Event, Reporter, Totals};
use super::groups::{Failures, Warnings};
use super::next_step::NextStep;
use crate::harness::check::{Checked, Outcome, Subject, Verdict};
use crate::harness::support::error::Result;
use crate::harness::support::interrupt;
use crate::harness::support::visible::visible;
use crate::harness::support::wording::some_of;

/// A run of up to this many sessions gets a line for each.
const MOST_LISTED: usize = 100;
/// In a larger run with failures, the reports of those stand for the lines.
const MOST_LISTED_WITH_FAILURES: usize = 5;
const MOST_PROGRAMS: usize = 3;

/// Whether each session gets a line of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Listing {
    Wanted,
    Unwanted,
}

pub struct TextReporter<'a> {
    console: &'a Console,
    listing: Listing,
    has_started: bool,
    subject: Subject,
    listed: Vec<(Verdict, String)>,
    failures: Failures,
    warnings: Warnings,
    next_step: Option<NextStep>,
}

impl Reporter for TextReporter<'_> {
    fn on(&mut self, event: &Event) -> Result<()> {
        match *event {
            Event::Started { sessions, subject } => {
                self.subject = subject;
                self.has_started = true;
                if sessions > MOST_LISTED {
                    self.listing = Listing::Unwanted;
                }
            }
            Event::Checked(checked) => self.add(checked),
            Event::Ended { totals, .. } => {
                // After a set-up error the verdicts would only bury it.
                let has_verdicts = totals.is_complete || interrupt::is_raised();
                if self.has_started && has_verdicts {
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
            has_started: false,
            subject: Subject::Own,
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
            && matches!(self.subject, Subject::Own)
        {
            let (purpose, command) = step.in_words(self.console);
            self.console.suggest(purpose, &command);
        }
    }

    fn totals_line(&self, totals: &Totals) -> String {
        let mut parts = Vec::new();
        for verdict in Verdict::ALL {
            let number = totals.of(verdict);
            if number > 0 || verdict == Verdict::Passed {
                parts.push(
                    self.console
                        .paint
                        .verdict(verdict, format_args!("{number} {}", verdict.word())),
                );
            }
        }
        if totals.not_run > 0 {
            parts.push(format!("{} not run", totals.not_run));
        }
        let programs: Vec<String> =
            totals.programs.iter().take(MOST_PROGRAMS).map(|program| visible(program)).collect();
        let programs = some_of(&programs, totals.programs.len());
        let ignoring = ignoring(&totals.ignored);
        format!("{}{ignoring} ({programs}; {:.2} s)\n", parts.join(", "), totals.time.as_secs_f64())
    }
}

/// The end of a summary that says what was overlooked, if anything was.
pub fn ignoring(ignored: &[&str]) -> String {
    match ignored {
        [] => String::new(),
        [only] => format!(", ignoring {only}"),
        [first @ .., last] => format!(", ignoring {} and {last}", first.join(", ")),
    }
}
