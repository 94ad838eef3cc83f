//! The report as GitHub's Markdown, for the summary of a job or a comment on a pull request.
//!
//! All that a user or a program wrote stands in code, where it makes no markup, link or mention.

use std::fmt::Write;

use indexmap::IndexMap;

use super::Explanation;
use super::destination::Destination;
use super::events::{Event, Reporter, Totals};
use super::failure::{Listed, Presentation};
use super::groups::{Likeness, Names, Warnings};
use crate::harness::check::{Checked, Verdict};
use crate::harness::diff::{Extent, Sign};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::visible::{excerpt, visible_lines};
use crate::harness::support::wording::count;

/// A comment may have 65,536 characters, and a summary 1 MiB. This leaves room for a few words more.
const MOST_BYTES: usize = 60_000;
/// Each of these keeps to so many bytes: an error, the warnings, and the names of what is left out.
const MOST_BYTES_OF_A_NOTICE: usize = 4000;
/// A report is not cut shorter than this to make room for others.
const LEAST_SHARE: usize = 4000;
/// The reports of a verdict are kept until they could fill the page several times, or are so many.
const MOST_KEPT_BYTES: usize = 20 * MOST_BYTES;
const MOST_KEPT: usize = 1000;
const LONGEST_NAME: usize = 150;
const LONGEST_LINE: usize = 1200;
/// What needs a reader most comes first, and so is left out last.
const ORDER: [Verdict; 7] = {
    use Verdict::*;
    [Broken, Flaky, Changed, New, Removed, Renamed, Orphaned]
};

pub struct MarkdownReporter {
    destination: Destination,
    /// There is one for each verdict of `ORDER`.
    sections: [Section; ORDER.len()],
    warnings: Warnings,
}

#[derive(Default)]
struct Section {
    groups: IndexMap<Likeness, Group>,
    kept_bytes: usize,
    /// These came when no more reports were kept.
    unkept: Names,
}

/// Sessions that are alike, with the report of the first.
struct Group {
    name: String,
    others: Names,
    report: Block,
}

/// Lines of code. Only as many are kept as could ever be shown.
#[derive(Default)]
struct Block {
    lines: Vec<String>,
    bytes: usize,
    total_lines: usize,
}

impl MarkdownReporter {
    pub fn new(destination: Destination) -> Self {
        Self { destination, sections: Default::default(), warnings: Warnings::default() }
    }

    fn text(&self, totals: &Totals, error: Option<&Error>) -> String {
        let counts = totals.counts().into_iter().map(|(word, number)| format!("{number} {word}"));
        let summary: Vec<String> = counts.collect();
        let mut text = format!("## {}\n\n", totals.headline(error));
        if totals.has_started {
            let _ = writeln!(text, "{} ({})", summary.join(", "), code(&totals.about()));
        }
        let error = error.map(|error| visible_lines(&error.to_string()));
        let warnings = self.warnings.blocks(&Presentation::for_machines()).concat();
        for notice in error.into_iter().chain([warnings]).filter(|it| !it.is_empty()) {
            let mut block = Block::default();
            notice.lines().for_each(|line| block.add("", line));
            text += &block.text("text", MOST_BYTES_OF_A_NOTICE);
        }
        self.add_reports(&mut text);
        text
    }

    /// Each report may take its share of the room that is left.
    fn add_reports(&self, text: &mut String) {
        let mut groups_left: usize = self.sections.iter().map(|it| it.groups.len()).sum();
        let mut left_out: Vec<(&str, Names)> = Vec::new();
        for (verdict, section) in ORDER.iter().zip(&self.sections) {
            let mut names = Names::default();
            for group in section.groups.values() {
                let room = (MOST_BYTES - MOST_BYTES_OF_A_NOTICE).saturating_sub(text.len());
                let report = group.text(*verdict, (room / groups_left).max(LEAST_SHARE));
                groups_left -= 1;
                if report.len() <= room {
                    *text += &report;
                } else {
                    names.add(&group.name);
                    names.append(&group.others);
                }
            }
            names.append(&section.unkept);
            left_out.extend((names.total() > 0).then_some((verdict.word(), names)));
        }
        if !left_out.is_empty() {
            *text += "\n### Left out\n\nThere is no room here for the reports of these. \
                To see one, name its session in the command.\n\n";
        }
        let room = MOST_BYTES_OF_A_NOTICE * 3 / 4 / left_out.len().max(1);
        for (word, names) in left_out {
            let _ = writeln!(text, "- {} {word}: {}", names.total(), names.list_in(room, code));
        }
    }
}

impl Reporter for MarkdownReporter {
    fn on(&mut self, event: &Event) -> Result<()> {
        match *event {
            Event::Started { .. } => {}
            Event::Checked(checked) => {
                self.warnings.add(checked);
                if let Some(place) = ORDER.iter().position(|it| *it == checked.outcome.verdict()) {
                    self.sections[place].add(checked);
                }
            }
            Event::Ended { totals, error } => {
                let text = self.text(totals, error);
                self.destination.deliver(|out| out.write_all(text.as_bytes()))?;
            }
        }
        Ok(())
    }
}

impl Section {
    fn add(&mut self, checked: &Checked) {
        let Some(explanation) = Explanation::of(checked) else { return };
        let likeness = Likeness::of(checked.outcome.verdict(), &explanation, Extent::Screens);
        if let Some(group) = self.groups.get_mut(&likeness) {
            group.others.add(&checked.name);
        } else if self.kept_bytes < MOST_KEPT_BYTES && self.groups.len() < MOST_KEPT {
            let report = Block::of_report(&explanation);
            self.kept_bytes += report.bytes;
            let group = Group { name: checked.name.clone(), others: Names::default(), report };
            self.groups.insert(likeness, group);
        } else {
            self.unkept.add(&checked.name);
        }
    }
}

impl Group {
    fn text(&self, verdict: Verdict, room: usize) -> String {
        let mut text = format!("\n### {}: {}\n", verdict.word(), code(&self.name));
        if self.others.total() > 0 {
            let others = count(self.others.total(), "other");
            let _ = writeln!(text, "\nAlike in {others}: {}", self.others.list_in(room / 4, code));
        }
        let room = room.saturating_sub(text.len());
        text + &self.report.text("diff", room)
    }
}

impl Block {
    /// The sign of each row stands first, where GitHub looks for it to colour the row.
    fn of_report(explanation: &Explanation) -> Self {
        let mut block = Self::default();
        let remedies = explanation.remedies().into_iter().map(|remedy| format!("help: {remedy}"));
        for words in
            [explanation.place()].into_iter().chain(explanation.sentences()).chain(remedies)
        {
            words.split('\n').for_each(|line| block.add("# ", line));
        }
        if let Some(Listed { caption, rows }) = Listed::of(&explanation.evidence, Extent::Screens) {
            caption.iter().for_each(|(_, line)| block.add("", line));
            for row in rows {
                let sign = match row.sign {
                    Sign::Note if row.text.starts_with('@') => "",
                    Sign::Note => "# ",
                    Sign::Same => " ",
                    Sign::Removed => "-",
                    Sign::Added => "+",
                };
                block.add(sign, &row.text);
            }
        }
        block
    }

    fn add(&mut self, sign: &str, line: &str) {
        self.total_lines += 1;
        if self.bytes < MOST_BYTES {
            let line = [sign, &excerpt(line, LONGEST_LINE)].concat();
            self.bytes += line.len() + 1;
            self.lines.push(line);
        }
    }

    /// Gives as many lines as fit in `room` bytes, and a count of the others.
    fn text(&self, language: &str, room: usize) -> String {
        const FOR_THE_LAST_WORDS: usize = 100;
        let mut body = String::new();
        let mut fence_length = 3;
        let mut left_out = self.total_lines;
        for line in &self.lines {
            let needed = fence_length.max(longest_run_of_backticks(line) + 1);
            if body.len() + line.len() + 2 * needed + FOR_THE_LAST_WORDS > room {
                break;
            }
            body.extend([line, "\n"]);
            fence_length = needed;
            left_out -= 1;
        }
        let fence = "`".repeat(fence_length);
        let mut text = format!("\n{fence}{language}\n{body}{fence}\n");
        if left_out > 0 {
            let _ = writeln!(text, "\nThere is no room here for {}.", count(left_out, "more line"));
        }
        text
    }
}

/// Markdown takes one space off each end, which keeps a backtick there apart from the fence.
fn code(text: &str) -> String {
    let text = excerpt(text, LONGEST_NAME);
    match longest_run_of_backticks(&text) {
        0 => format!("`{text}`"),
        length => format!("{0} {text} {0}", "`".repeat(length + 1)),
    }
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|it: char| it != '`').map(str::len).max().unwrap_or(0)
}
