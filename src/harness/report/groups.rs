//! Gathers the failures of a run so that they stay readable however many there are.

use std::collections::HashMap;
use std::fmt::Write;

use super::paint::Paint;
use super::{Evidence, Explanation, failure};
use crate::harness::check::{Checked, Verdict};
use crate::harness::diff::Extent;
use crate::harness::support::visible::visible;
use crate::harness::support::wording::{count, some_of};

/// How many failures, or groups of like failures, are shown in full.
const MOST_IN_FULL: usize = 5;
/// How many groups are kept; those not shown in full get a line each.
const MOST_GROUPS: usize = 25;
const MOST_NAMES: usize = 12;

/// Some names, and how many there were.
#[derive(Default)]
pub struct Names {
    first: Vec<String>,
    total: usize,
}

#[derive(Default)]
pub struct Failures {
    total: usize,
    /// Shown instead of the groups if there are no more failures than these.
    first_reports: Vec<String>,
    groups: Vec<Group>,
    group_numbers: HashMap<Likeness, usize>,
    ungrouped: usize,
}

struct Group {
    /// Its first failure, in full or in a line.
    report: String,
    others: Names,
}

/// Equal for failures that are alike.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    verdict: Verdict,
    cause: Option<String>,
    diff_signature: Option<u64>,
}

impl Names {
    pub fn add(&mut self, name: &str) {
        self.total += 1;
        if self.first.len() < MOST_NAMES {
            self.first.push(visible(name));
        }
    }

    pub fn list(&self) -> String {
        some_of(&self.first, self.total)
    }
}

impl Failures {
    pub fn add(&mut self, checked: &Checked, paint: Paint) {
        let Some(explanation) = Explanation::of(checked) else { return };
        let verdict = checked.outcome.verdict();
        let in_full = || failure::report(checked, paint, Extent::Short);
        self.total += 1;
        if self.total <= MOST_IN_FULL {
            self.first_reports.push(in_full());
        }

        let likeness = Likeness::of(verdict, &explanation);
        if let Some(&number) = self.group_numbers.get(&likeness) {
            self.groups[number].others.add(&checked.name);
        } else if self.groups.len() < MOST_GROUPS {
            let report = if self.groups.len() < MOST_IN_FULL {
                in_full()
            } else {
                in_a_line(verdict, &explanation, paint)
            };
            self.group_numbers.insert(likeness, self.groups.len());
            self.groups.push(Group { report, others: Names::default() });
        } else {
            self.ungrouped += 1;
        }
    }

    /// The paragraphs of the report.
    pub fn blocks(&self) -> Vec<String> {
        if self.total <= MOST_IN_FULL {
            return self.first_reports.clone();
        }
        let (in_full, in_lines) = self.groups.split_at(self.groups.len().min(MOST_IN_FULL));
        let mut blocks: Vec<String> = in_full.iter().map(Group::text).collect();
        let mut rest: String = in_lines.iter().map(Group::text).collect();
        if self.ungrouped > 0 {
            let others = count(self.ungrouped, "other failure");
            let _ = writeln!(rest, "… and {others}; name one to see it in full");
        }
        if !rest.is_empty() {
            blocks.push(rest);
        }
        blocks
    }
}

impl Group {
    fn text(&self) -> String {
        match self.others.total {
            0 => self.report.clone(),
            more => {
                format!(
                    "{}  alike in {}: {}\n",
                    self.report,
                    count(more, "other"),
                    self.others.list()
                )
            }
        }
    }
}

impl Likeness {
    fn of(verdict: Verdict, explanation: &Explanation) -> Self {
        // An orphan's cause differs only in its name.
        let cause = if verdict == Verdict::Orphaned { None } else { explanation.cause.clone() };
        let diff_signature = match explanation.evidence {
            Evidence::Diff(_, diff) => Some(diff.signature),
            Evidence::None | Evidence::LastScreen(_) => None,
        };
        Self { verdict, cause, diff_signature }
    }
}

fn in_a_line(verdict: Verdict, explanation: &Explanation, paint: Paint) -> String {
    let sentences = explanation.sentences();
    let first_line = sentences.first().and_then(|sentence| sentence.lines().next());
    let verdict = paint.verdict(verdict, verdict.word());
    format!("{verdict}: {}: {}\n", explanation.place(), first_line.unwrap_or_default())
}
