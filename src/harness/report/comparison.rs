//! The report of `compare`, for a person and as JSON.

use std::fmt::Write;

use serde::Serialize;

use super::destination::Destination;
use super::events::ignoring;
use super::failure::{self, Presentation};
use super::groups::Names;
use super::json::Line;
use super::paint::{BOLD, RED};
use super::{Explanation, Sides, found};
use crate::harness::diff::Extent;
use crate::harness::explore::compare::MOST_FINDINGS;
use crate::harness::explore::compare::difference::Kind;
use crate::harness::explore::compare::finding::{Discrepancy, Finding, Origin};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::visible::visible;
use crate::harness::support::wording::count;

const VERSION: u32 = 1;

/// All that a comparison has to tell. An error leaves the rest as far as it got.
#[derive(Default)]
pub struct Compared {
    /// The configured programs, in the words of a report.
    pub ours: Vec<String>,
    pub theirs: String,
    pub ignored: Vec<&'static str>,
    pub seed: u64,
    pub corpus_sessions: usize,
    pub generated_sessions: usize,
    pub differing_in_corpus: Vec<String>,
    pub entries: Vec<Entry>,
    pub has_more: bool,
    pub has_followers: bool,
}

pub struct Entry {
    pub finding: Finding,
    pub is_ours_flaky: bool,
    /// The session file that it has been saved as.
    pub saved_as: Option<String>,
}

#[derive(Serialize)]
struct ComparisonReport<'a> {
    version: u32,
    passed: bool,
    error: Option<String>,
    programs: &'a [String],
    other: &'a str,
    ignored: &'a [&'a str],
    seed: u64,
    corpus_sessions: usize,
    generated_sessions: usize,
    differences: Vec<JsonEntry<'a>>,
    has_more: bool,
}

#[derive(Serialize)]
struct JsonEntry<'a> {
    summary: &'static str,
    session: &'a str,
    generated: Option<usize>,
    lines: &'a [String],
    saved: Option<&'a str>,
    line: Option<Line>,
    message: String,
    diff: Option<String>,
}

impl Compared {
    pub fn text(&self, presentation: &Presentation) -> String {
        let sessions = format!(
            "{} of the corpus and {} generated{}",
            count(self.corpus_sessions, "session"),
            self.generated_sessions,
            ignoring(&self.ignored)
        );
        if self.entries.is_empty() {
            return visible(&format!(
                "{} and {} agree on {sessions}.",
                self.ours.join(", "),
                self.theirs
            )) + "\n";
        }
        let mut text = String::new();
        for (index, entry) in self.entries.iter().enumerate() {
            text += &self.entry_text(index, entry, presentation);
        }
        let at_least = if self.has_more { "at least " } else { "" };
        let heading = presentation.paint.text(RED.bold(), "The programs differ");
        let ways = count(self.entries.len(), "way");
        let _ = writeln!(text, "{heading} in {at_least}{ways}, on {sessions}.");
        if !self.differing_in_corpus.is_empty() {
            let mut names = Names::default();
            for name in &self.differing_in_corpus {
                names.add(name);
            }
            let differing = count(self.differing_in_corpus.len(), "session");
            let _ = writeln!(text, "They differ in {differing} of the corpus: {}", names.list());
        }
        if self.has_followers {
            text += "Others show only after one of these, and are left out.\n";
        }
        if self.has_more {
            let _ =
                writeln!(text, "At most {MOST_FINDINGS} are shown; mend these and compare again.");
        }
        text
    }

    pub fn print_json(&self, error: Option<&Error>) -> Result<()> {
        let report = ComparisonReport {
            version: VERSION,
            passed: self.entries.is_empty() && error.is_none(),
            error: error.map(Error::to_string),
            programs: &self.ours,
            other: &self.theirs,
            ignored: &self.ignored,
            seed: self.seed,
            corpus_sessions: self.corpus_sessions,
            generated_sessions: self.generated_sessions,
            differences: self.entries.iter().map(|entry| self.json_entry(entry)).collect(),
            has_more: self.has_more || self.has_followers,
        };
        Destination::Stdout.deliver(|out| {
            serde_json::to_writer_pretty(&mut *out, &report)?;
            writeln!(out)
        })
    }

    fn json_entry<'a>(&self, entry: &'a Entry) -> JsonEntry<'a> {
        let explanation = self.explain(entry);
        JsonEntry {
            summary: summary_of(&entry.finding.kind),
            session: &entry.finding.session.name,
            generated: match entry.finding.origin {
                Origin::Corpus(_) => None,
                Origin::Generated(number) => Some(number),
            },
            lines: &entry.finding.shown_lines,
            saved: entry.saved_as.as_deref(),
            line: Line::of(&explanation),
            message: explanation.sentences().join("\n"),
            diff: failure::evidence(
                &explanation.evidence,
                &Presentation::for_machines(),
                Extent::Short,
            ),
        }
    }

    fn entry_text(&self, index: usize, entry: &Entry, presentation: &Presentation) -> String {
        let Finding { kind, origin, shown_lines: lines, session, .. } = &entry.finding;
        let number = presentation.paint.text(RED.bold(), format_args!("difference {}", index + 1));
        let mut text = format!("{number}: {}\n", presentation.paint.text(BOLD, summary_of(kind)));
        text += &match origin {
            Origin::Corpus(name) => format!("Found in the session {}.", visible(name)),
            Origin::Generated(number) => {
                format!("Found in generated session {number} of seed {}.", self.seed)
            }
        };
        if entry.finding.is_a_whole_file() || lines.is_empty() {
            text.push('\n');
        } else {
            let length = count(lines.len(), if session.is_keys() { "step" } else { "line" });
            let verb = if entry.finding.is_shrunk { "Shrunk to" } else { "It has" };
            let _ = write!(text, " {verb} {length}:\n{}", found::numbered(lines));
        }
        // A rewording changes no state, so nothing follows from it.
        let is_cause = |other: &Entry| {
            !std::ptr::eq(other, entry)
                && other.finding.kind.rank() == 0
                && entry.finding.earlier.contains(&other.finding.kind)
        };
        if let Some(cause) = self.entries.iter().position(is_cause) {
            let _ = writeln!(
                text,
                "Difference {} comes earlier in these lines, and may be the cause.",
                cause + 1
            );
        }
        text + &failure::body(&self.explain(entry), presentation, Extent::Short) + "\n"
    }

    /// The usual explanation of a failure, with the two programs as its sides.
    fn explain<'a>(&self, entry: &'a Entry) -> Explanation<'a> {
        let Finding { kind, session, discrepancy, .. } = &entry.finding;
        let file = match &entry.saved_as {
            _ if entry.finding.is_a_whole_file() => session.source(),
            Some(file) => file.clone(),
            None if entry.finding.lines.is_empty() => "any session".to_owned(),
            None => found::UNSAVED.to_owned(),
        };
        let ours = session.settings.describe_target();
        let (breakdown, program) = match discrepancy {
            Discrepancy::TheirsBroke(breakdown) => (breakdown, &self.theirs),
            Discrepancy::OursBroke(breakdown) => (breakdown, &ours),
            Discrepancy::Screens(mismatch) => {
                let sides = Sides { old: ours, new: self.theirs.clone() };
                let remedy =
                    if entry.is_ours_flaky { Some(REMEDY_FOR_FLAKY) } else { remedy_for(kind) };
                return Explanation {
                    remedy: remedy.map(str::to_owned),
                    is_partial: true,
                    ..Explanation::of_mismatch(file, sides, mismatch)
                };
            }
        };
        Explanation::of_last_screen(file, &breakdown.last, breakdown.cause.explain().at(program))
    }
}

const REMEDY_FOR_FLAKY: &str = "the configured program also differs from itself here; fix its seed, as `clock = true` \
     does for an executable, or add `filters`";

fn summary_of(kind: &Kind) -> &'static str {
    match kind {
        Kind::Broke(_) => "a run breaks",
        Kind::Crashed([Some(_), None]) => "only the configured program crashes",
        Kind::Crashed([None, _]) => "only the other program crashes",
        Kind::Crashed(_) => "the programs crash with different messages",
        Kind::Path { .. } => "the programs go different ways",
        Kind::Numbers(_) => "a number differs",
        Kind::Status(_) => "the exit status differs",
        Kind::Terminal => "the terminal is left in different states",
        Kind::Files => "the files differ",
        Kind::Frames(_) | Kind::Whole => "the screens differ",
        Kind::Wording(_) => "the text differs",
        Kind::CrashReport => "both crash with the same message, in different reports",
        Kind::Case => "upper and lower case differ, here and perhaps in other lines",
        Kind::Punctuation => "the punctuation differs, here and perhaps in other lines",
        Kind::Space => "white space differs, here and perhaps in other lines",
        Kind::EndOfInput => "the end of input is handled differently",
    }
}

fn remedy_for(kind: &Kind) -> Option<&'static str> {
    match kind {
        Kind::Case => Some("to overlook this, add --ignore case"),
        Kind::Punctuation => Some("to overlook this, add --ignore punctuation"),
        Kind::Space => Some("to overlook this, add --ignore space"),
        Kind::Status(_) => Some("to overlook this, add --ignore status"),
        Kind::EndOfInput => {
            Some(r#"to leave the end of input untried, set `at_end = "stop"` in session.toml"#)
        }
        _ => None,
    }
}
