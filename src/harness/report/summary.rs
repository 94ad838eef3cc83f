//! The report of a whole run, which stays readable however many sessions fail.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::time::Duration;

use super::failure;
use super::paint::Paint;
use crate::harness::error::Error;
use crate::harness::outcome::{Outcome, Verdict};
use crate::harness::visible::visible;
use crate::harness::warning::Warning;
use crate::harness::wording::{count, some_of};

/// A run of up to this many sessions gets a line for each.
const MOST_LISTED: usize = 100;
/// How many failures, or groups of like failures, are shown in full.
const MOST_IN_FULL: usize = 5;
/// How many groups are kept; those not shown in full get a line each.
const MOST_GROUPS: usize = 25;
const MOST_NAMES: usize = 12;

/// The figures of a run.
#[derive(Default)]
pub struct Totals {
    counts: [usize; Verdict::ALL.len()],
    /// Sessions left out by --fail-fast or an interruption.
    pub not_run: usize,
    pub programs: Vec<String>,
    pub time: Duration,
}

impl Totals {
    pub fn of(&self, verdict: Verdict) -> usize {
        self.counts[verdict as usize]
    }

    pub fn failures(&self) -> usize {
        Verdict::ALL
            .into_iter()
            .filter(|verdict| verdict.is_failure())
            .map(|verdict| self.of(verdict))
            .sum()
    }

    pub fn is_pass(&self) -> bool {
        self.failures() + self.not_run == 0
    }
}

/// Some names, and how many there were.
#[derive(Default)]
struct Names {
    first: Vec<String>,
    total: usize,
}

impl Names {
    fn add(&mut self, name: &str) {
        self.total += 1;
        if self.first.len() < MOST_NAMES {
            self.first.push(visible(name));
        }
    }

    fn list(&self) -> String {
        some_of(&self.first, self.total)
    }
}

/// Failures that are alike.
struct Group {
    /// The first of them, in full or in a line.
    report: String,
    others: Names,
}

pub struct Summary {
    pub totals: Totals,
    /// The first golden that could not be written or removed.
    pub write_error: Option<Error>,
    pub pending: usize,
    /// The file of the first session that is broken or flaky.
    pub first_unsound: Option<String>,
    paint: Paint,
    /// `None` when sessions get no line of their own.
    listing: Option<String>,
    first_reports: Vec<String>,
    groups: Vec<Group>,
    group_by_kind: HashMap<(Verdict, u64, Option<String>), usize>,
    ungrouped: usize,
    warned: BTreeMap<Warning, Names>,
}

impl Summary {
    pub fn new(sessions: usize, programs: Vec<String>, quiet: bool, paint: Paint) -> Self {
        Self {
            totals: Totals { not_run: sessions, programs, ..Totals::default() },
            write_error: None,
            pending: 0,
            first_unsound: None,
            paint,
            listing: (!quiet && sessions <= MOST_LISTED).then(String::new),
            first_reports: Vec::new(),
            groups: Vec::new(),
            group_by_kind: HashMap::new(),
            ungrouped: 0,
            warned: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, outcome: &Outcome) {
        self.totals.counts[outcome.verdict as usize] += 1;
        self.pending += usize::from(outcome.pending);
        if self.write_error.is_none() {
            self.write_error = outcome.write_error.as_deref().cloned();
        }
        for warning in &outcome.warnings {
            self.warned.entry(warning.clone()).or_default().add(&outcome.name);
        }
        if outcome.verdict != Verdict::Orphaned {
            self.totals.not_run -= 1;
            self.list(outcome);
        }
        if matches!(outcome.verdict, Verdict::Broken | Verdict::Flaky) {
            self.first_unsound.get_or_insert_with(|| format!("sessions/{}.in", outcome.name));
        }
        if outcome.verdict.is_failure() {
            if self.first_reports.len() < MOST_IN_FULL {
                self.first_reports.push(failure::report(outcome, self.paint));
            }
            self.group(outcome);
        }
    }

    fn list(&mut self, outcome: &Outcome) {
        let Some(listing) = &mut self.listing else { return };
        let verdict =
            self.paint.verdict(outcome.verdict, format_args!("{:>8}", outcome.verdict.word()));
        let reason = outcome.detail.as_ref().and_then(|detail| detail.cause.as_ref());
        let reason = reason
            .filter(|_| outcome.verdict == Verdict::Skipped)
            .map(|why| format!(" ({})", visible(why)));
        let _ =
            writeln!(listing, "{verdict} {}{}", visible(&outcome.name), reason.unwrap_or_default());
    }

    fn group(&mut self, outcome: &Outcome) {
        let Some(detail) = &outcome.detail else { return };
        let kind = match outcome.verdict {
            Verdict::Orphaned => (Verdict::Orphaned, 0, None),
            verdict => (verdict, detail.diff.signature, detail.cause.clone()),
        };
        if let Some(&group) = self.group_by_kind.get(&kind) {
            return self.groups[group].others.add(&outcome.name);
        }
        let report = match self.groups.len() {
            ..MOST_IN_FULL => failure::report(outcome, self.paint),
            MOST_GROUPS.. => return self.ungrouped += 1,
            _ => {
                let verdict = self.paint.verdict(outcome.verdict, outcome.verdict.word());
                let first_sentence =
                    failure::sentences(detail).into_iter().next().unwrap_or_default();
                format!(
                    "{verdict}: {}: {}\n",
                    failure::place(detail),
                    first_sentence.lines().next().unwrap_or_default()
                )
            }
        };
        self.group_by_kind.insert(kind, self.groups.len());
        self.groups.push(Group { report, others: Names::default() });
    }

    /// The whole report, up to the line of totals.
    pub fn render(&self) -> String {
        let mut blocks: Vec<String> =
            self.listing.iter().filter(|listing| !listing.is_empty()).cloned().collect();
        if self.totals.failures() <= MOST_IN_FULL {
            blocks.extend(self.first_reports.iter().cloned());
        } else {
            let mut groups =
                self.groups.iter().map(|Group { report, others }| match others.total {
                    0 => report.clone(),
                    more => {
                        format!("{report}  alike in {}: {}\n", count(more, "other"), others.list())
                    }
                });
            blocks.extend(groups.by_ref().take(MOST_IN_FULL));
            let mut rest: String = groups.collect();
            if self.ungrouped > 0 {
                let _ = writeln!(
                    rest,
                    "… and {}; name one to see it in full",
                    count(self.ungrouped, "other failure")
                );
            }
            blocks.extend(Some(rest).filter(|rest| !rest.is_empty()));
        }
        for (warning, names) in &self.warned {
            blocks.push(self.paint.warning(&format!("in {}, {warning}", names.list())));
        }
        blocks.push(self.totals_line());
        blocks.join("\n")
    }

    fn totals_line(&self) -> String {
        let totals = &self.totals;
        let verdicts = Verdict::ALL
            .into_iter()
            .filter(|&verdict| verdict == Verdict::Passed || totals.of(verdict) > 0);
        let mut parts: Vec<String> = verdicts
            .map(|verdict| {
                self.paint
                    .verdict(verdict, format_args!("{} {}", totals.of(verdict), verdict.word()))
            })
            .collect();
        if totals.not_run > 0 {
            parts.push(format!("{} not run", totals.not_run));
        }
        let programs: Vec<String> =
            totals.programs.iter().take(3).map(|program| visible(program)).collect();
        let programs = some_of(&programs, totals.programs.len());
        format!("{} ({programs}; {:.2} s)\n", parts.join(", "), totals.time.as_secs_f64())
    }
}
