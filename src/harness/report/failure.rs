//! The report of one failure: the typed line that led to it, then the diff.

use std::fmt::Write;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::paint::{BOLD, CYAN, DIM, GREEN, Paint, RED};
use super::{Evidence, Explanation, Viewpoint};
use crate::harness::check::{Checked, Verdict};
use crate::harness::diff::{self, Extent, Row, Sign};
use crate::harness::support::error::Error;
use crate::harness::support::visible::{visible, visible_lines};
use crate::harness::transcript::Form;

/// How much of the end of a broken run's screen is shown.
const LAST_LINES: usize = 20;
/// A run with a window shows this many, since the window should be seen whole.
const LAST_ROWS: usize = 100;

#[derive(Clone)]
pub struct Presentation {
    pub paint: Paint,
    pub viewpoint: Viewpoint,
}

/// Evidence as rows, with the lines that stand above them. All are safe to print.
pub struct Listed {
    pub caption: Vec<(Style, String)>,
    pub rows: Vec<Row>,
}

impl Listed {
    /// Returns `None` if there is nothing to show.
    pub fn of(evidence: &Evidence, extent: Extent) -> Option<Self> {
        let (caption, rows) = match evidence {
            Evidence::None | Evidence::DiffShownElsewhere => return None,
            Evidence::Diff(sides, diff) => {
                let [old, new] = [&sides.old, &sides.new].map(|side| visible(side));
                (
                    vec![(RED, format!("--- {old}")), (GREEN, format!("+++ {new}"))],
                    diff.rows(extent),
                )
            }
            Evidence::LastScreen(last) => {
                let most = if last.spot.form == Form::Frames { LAST_ROWS } else { LAST_LINES };
                let rows = diff::last_rows(&last.text, last.lines_before, most);
                let gap = if last.has_gap { ", less the middle of a flood" } else { "" };
                (vec![(Style::new(), format!("the screen so far{gap}:"))], rows)
            }
        };
        (!rows.is_empty()).then_some(Self { caption, rows })
    }
}

impl Presentation {
    pub fn for_machines() -> Self {
        Self { paint: Paint::Plain, viewpoint: Viewpoint::default() }
    }

    pub fn error(&self, error: &Error) -> String {
        self.paint.error(&self.viewpoint.error(error))
    }

    pub fn warning(&self, text: &str) -> String {
        self.paint.warning(&self.viewpoint.message(text))
    }

    /// A sentence of the runner's own, made safe to print.
    pub fn message(&self, text: &str) -> String {
        visible_lines(&self.viewpoint.message(text))
    }
}

/// The whole report of an outcome, ending in LF.
pub fn report(checked: &Checked, presentation: &Presentation, extent: Extent) -> String {
    let mut text = heading(checked.outcome.verdict(), &checked.name, presentation.paint);
    if let Some(explanation) = Explanation::of(checked) {
        text += &body(&explanation, presentation, extent);
    }
    text
}

pub fn heading(verdict: Verdict, name: &str, paint: Paint) -> String {
    format!("{}: {}\n", paint.verdict(verdict, verdict.word()), paint.text(BOLD, visible(name)))
}

/// A report without its heading.
pub fn body(explanation: &Explanation, presentation: &Presentation, extent: Extent) -> String {
    let paint = presentation.paint;
    let mut text =
        format!("  {} {}\n", paint.text(CYAN, "-->"), presentation.message(&explanation.place()));
    for sentence in explanation.sentences() {
        let _ =
            writeln!(text, "      {}", presentation.message(&sentence).replace('\n', "\n      "));
    }
    if let Some(evidence) = evidence(&explanation.evidence, presentation, extent) {
        text.push('\n');
        text += &evidence;
    }
    for remedy in &explanation.remedies() {
        let _ = writeln!(text, "  {}: {}", paint.text(CYAN, "help"), presentation.message(remedy));
    }
    text
}

/// The diff or the end of the screen, if there is anything to show.
pub fn evidence(
    evidence: &Evidence,
    presentation: &Presentation,
    extent: Extent,
) -> Option<String> {
    let paint = presentation.paint;
    let Listed { caption, rows } = Listed::of(evidence, extent)?;
    let line_of = |(style, words): (Style, String)| paint.text(style, presentation.message(&words));
    let mut text: String = caption.into_iter().map(|line| line_of(line) + "\n").collect();
    let last_number = rows.iter().filter_map(|row| row.number).max();
    let number_width = last_number.map_or(0, |number| number.to_string().len());
    for row in &rows {
        push_row(&mut text, row, number_width, paint);
    }
    Some(text)
}

/// Without colour, a line of carets points at the changed characters.
fn push_row(text: &mut String, row: &Row, number_width: usize, paint: Paint) {
    let (sign, style) = match row.sign {
        Sign::Note => {
            let _ = writeln!(text, "{}", paint.text(CYAN, &row.text));
            return;
        }
        Sign::Same => (' ', Style::new()),
        Sign::Removed => ('-', RED),
        Sign::Added => ('+', GREEN),
    };
    let number = row.number.map(|number| number.to_string()).unwrap_or_default();
    *text += &paint.text(DIM, format_args!(" {number:>number_width$} │"));
    *text += &paint.text(style, sign);
    let mut written = 0;
    for mark in &row.marks {
        *text += &paint.text(style, &row.text[written..mark.start]);
        *text += &paint.text(style.invert(), &row.text[mark.clone()]);
        written = mark.end;
    }
    let _ = writeln!(text, "{}", paint.text(style, &row.text[written..]));
    let is_partly_marked = row.marks.first().is_some_and(|mark| mark.len() < row.text.len());
    if paint == Paint::Plain && is_partly_marked {
        let _ = writeln!(text, " {:number_width$} │ {}", "", carets(row));
    }
}

fn carets(row: &Row) -> String {
    let mut carets = String::new();
    let mut written = 0;
    for mark in &row.marks {
        carets += &" ".repeat(row.text[written..mark.start].width());
        carets += &"^".repeat(row.text[mark.clone()].width());
        written = mark.end;
    }
    carets
}
