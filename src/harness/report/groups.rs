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
pub struct Names {
    first: Vec<String>,
    most: usize,
    total: usize,
}

pub struct Failures {
    most_in_full: usize,
    most_groups: usize,
    most_names: usize,
    extent: Extent,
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

impl Default for Names {
    fn default() -> Self {
        Self::up_to(MOST_NAMES)
    }
}

impl Names {
    fn up_to(most: usize) -> Self {
        Self { first: Vec::new(), most, total: 0 }
    }

    pub fn add(&mut self, name: &str) {
        self.total += 1;
        if self.first.len() < self.most {
            self.first.push(visible(name));
        }
    }

    pub fn list(&self) -> String {
        some_of(&self.first, self.total)
    }

    /// Lists the first name, and as many more as fit in `room` bytes when they are `written`.
    pub fn list_in(&self, room: usize, written: fn(&str) -> String) -> String {
        let mut shown: Vec<String> = self.first.iter().map(|name| written(name)).collect();
        while shown.len() > 1 && shown.iter().map(String::len).sum::<usize>() > room {
            shown.pop();
        }
        some_of(&shown, self.total)
    }

    pub fn append(&mut self, more: &Self) {
        self.total += more.total;
        self.first.extend(more.first.iter().take(self.most - self.first.len()).cloned());
    }

    pub fn total(&self) -> usize {
        self.total
    }
}

impl Default for Failures {
    fn default() -> Self {
        Self {
            most_in_full: MOST_IN_FULL,
            most_groups: MOST_GROUPS,
            most_names: MOST_NAMES,
            extent: Extent::Short,
            total: 0,
            groups: Vec::new(),
            group_numbers: HashMap::new(),
            ungrouped: 0,
        }
    }
}

impl Failures {
    /// A reader of changed goldens is to see every kind of change, and every name.
    pub fn unabridged() -> Self {
        let [most_in_full, most_groups, most_names] = [usize::MAX; 3];
        Self { most_in_full, most_groups, most_names, extent: Extent::Screens, ..Self::default() }
    }

    pub fn add(&mut self, checked: &Checked, presentation: &Presentation) {
        let Some(explanation) = Explanation::of(checked) else { return };
        let verdict = checked.outcome.verdict();
        self.total += 1;
        let likeness = Likeness::of(verdict, &explanation, self.extent);
        if let Some(&number) = self.group_numbers.get(&likeness) {
            let group = &mut self.groups[number];
            group.others.add(&checked.name);
            let are_few = matches!(self.extent, Extent::Short) && self.total <= MOST_IN_FULL;
            if are_few && likeness.diff_signature.is_none() {
                group.unlike_screens.push(failure::report(checked, presentation, self.extent));
            }
        } else if self.groups.len() < self.most_groups {
            let report = if self.groups.len() < self.most_in_full {
                failure::report(checked, presentation, self.extent)
            } else {
                in_a_line(verdict, &explanation, presentation)
            };
            self.group_numbers.insert(likeness, self.groups.len());
            self.groups.push(Group {
                report,
                others: Names::up_to(self.most_names),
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
        let (in_full, in_lines) = self.groups.split_at(self.groups.len().min(self.most_in_full));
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
    pub fn of(verdict: Verdict, explanation: &Explanation, extent: Extent) -> Self {
        // An orphan's cause differs only in its name.
        let cause = if verdict == Verdict::Orphaned { None } else { explanation.cause.clone() };
        let diff_signature = match explanation.evidence {
            Evidence::Diff(_, diff) => Some(diff.signature(extent)),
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
