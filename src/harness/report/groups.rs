//! Gathers the failures and warnings of a run so that they stay readable however many there are.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use super::failure::Presentation;
use super::{Evidence, Explanation, failure};
use crate::harness::check::{Checked, Verdict};
use crate::harness::diff::Extent;
use crate::harness::support::visible::visible;
use crate::harness::support::wording::{count, some_of};
use crate::harness::transcript::Warning;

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
    groups: Vec<Group>,
    group_numbers: HashMap<Likeness, usize>,
    ungrouped: usize,
}

/// Each warning of a run, with the sessions that it is about.
#[derive(Default)]
pub struct Warnings(BTreeMap<Warning, Names>);

struct Group {
    /// This is the group's first failure, in full or in a line.
    report: String,
    others: Names,
    /// These reports are kept while there are few failures, as broken runs with one cause have
    /// different screens.
    unlike_screens: Vec<String>,
}

/// Equal for failures that are alike.
#[derive(PartialEq, Eq, Hash)]
pub struct Likeness {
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
    pub fn add(&mut self, checked: &Checked, presentation: &Presentation) {
        let Some(explanation) = Explanation::of(checked) else { return };
        let verdict = checked.outcome.verdict();
        self.total += 1;
        let likeness = Likeness::of(verdict, &explanation);
        if let Some(&number) = self.group_numbers.get(&likeness) {
            let group = &mut self.groups[number];
            group.others.add(&checked.name);
            if self.total <= MOST_IN_FULL && likeness.diff_signature.is_none() {
                group.unlike_screens.push(failure::report(checked, presentation, Extent::Short));
            }
        } else if self.groups.len() < MOST_GROUPS {
            let report = if self.groups.len() < MOST_IN_FULL {
                failure::report(checked, presentation, Extent::Short)
            } else {
                in_a_line(verdict, &explanation, presentation)
            };
            self.group_numbers.insert(likeness, self.groups.len());
            self.groups.push(Group {
                report,
                others: Names::default(),
                unlike_screens: Vec::new(),
            });
        } else {
            self.ungrouped += 1;
        }
    }

    pub fn total(&self) -> usize {
        self.total
    }

    /// The paragraphs of the report.
    pub fn blocks(&self) -> Vec<String> {
        let (in_full, in_lines) = self.groups.split_at(self.groups.len().min(MOST_IN_FULL));
        let mut blocks: Vec<String> = Vec::new();
        for group in in_full {
            if self.total <= MOST_IN_FULL && !group.unlike_screens.is_empty() {
                blocks.push(group.report.clone());
                blocks.extend(group.unlike_screens.iter().cloned());
            } else {
                blocks.push(group.text());
            }
        }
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

impl Warnings {
    pub fn add(&mut self, checked: &Checked) {
        for warning in &checked.warnings {
            self.0.entry(warning.clone()).or_default().add(&checked.name);
        }
    }

    pub fn blocks(&self, presentation: &Presentation) -> Vec<String> {
        let block = |(warning, names): (&Warning, &Names)| {
            presentation.paint.warning(&format!("in {}, {warning}", names.list()))
        };
        self.0.iter().map(block).collect()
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
    pub fn of(verdict: Verdict, explanation: &Explanation) -> Self {
        // An orphan's cause differs only in its name.
        let cause = if verdict == Verdict::Orphaned { None } else { explanation.cause.clone() };
        let diff_signature = match explanation.evidence {
            Evidence::Diff(_, diff) => Some(diff.signature),
            _ => None,
        };
        Self { verdict, cause, diff_signature }
    }
}

fn in_a_line(verdict: Verdict, explanation: &Explanation, presentation: &Presentation) -> String {
    let sentences = explanation.sentences();
    let first_line = sentences.first().and_then(|sentence| sentence.lines().next());
    let verdict = presentation.paint.verdict(verdict, verdict.word());
    let line = format!("{}: {}", explanation.place(), first_line.unwrap_or_default());
    format!("{verdict}: {}\n", presentation.message(&line))
}
