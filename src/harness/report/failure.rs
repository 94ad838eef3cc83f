//! The report of one failure: the typed line that led to it, then the diff.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::paint::{BOLD, CYAN, DIM, GREEN, Paint, RED};
use crate::harness::diff::{Row, Sign};
use crate::harness::outcome::{Detail, Outcome, Spot};
use crate::harness::visible::{visible, visible_lines};

/// The whole report of an outcome, ending in LF.
pub fn report(outcome: &Outcome, paint: Paint) -> String {
    let verdict = paint.verdict(outcome.verdict, outcome.verdict.word());
    let body = outcome.detail.as_ref().map(|detail| body(detail, paint));
    format!("{verdict}: {}\n{}", paint.text(BOLD, visible(&outcome.name)), body.unwrap_or_default())
}

/// A report without its heading.
pub fn body(detail: &Detail, paint: Paint) -> String {
    let mut text = format!("  {} {}\n", paint.text(CYAN, "-->"), place(detail));
    for sentence in sentences(detail) {
        let _ = writeln!(text, "      {}", sentence.replace('\n', "\n      "));
    }
    if !detail.diff.rows.is_empty() {
        text = text + "\n" + &diff(detail, paint);
    }
    if let Some(remedy) = &detail.remedy {
        let _ = writeln!(text, "  {}: {}", paint.text(CYAN, "help"), visible_lines(remedy));
    }
    text
}

/// The file, with the line where there is one.
pub fn place(detail: &Detail) -> String {
    match detail.spot.as_ref().and_then(|spot| spot.after.as_ref()) {
        Some(line) => format!("{}:{}", visible(&detail.file), line.number),
        None => visible(&detail.file),
    }
}

/// What happened and where in the dialogue, safe to print.
pub fn sentences(detail: &Detail) -> Vec<String> {
    let subject =
        if detail.sides.is_some() { "the first difference comes" } else { "this happened" };
    let when = detail.spot.as_ref().map(|spot| format!("{subject} {}", when(spot)));
    detail.cause.as_deref().map(visible_lines).into_iter().chain(when).collect()
}

fn when(spot: &Spot) -> String {
    let typing = spot.after.as_ref().map(|line| {
        let typed = match line.text.as_deref() {
            None => "a hidden line".to_owned(),
            Some("") => "an empty line".to_owned(),
            Some(text) => format!("`{text}`"),
        };
        let at_prompt =
            if line.prompt.is_empty() { String::new() } else { format!(" at `{}`", line.prompt) };
        format!("after typing {typed}{at_prompt}")
    });
    match (spot.input_had_ended, typing) {
        (true, Some(typing)) => format!("at the end of input, {typing}"),
        (true, None) => "at the end of input, with nothing typed".into(),
        (false, Some(typing)) => typing,
        (false, None) => "before anything is typed".into(),
    }
}

/// The diff, or the end of the screen. Without colour, carets point at the changed characters.
pub fn diff(detail: &Detail, paint: Paint) -> String {
    let rows = &detail.diff.rows;
    let mut text = match &detail.sides {
        Some([old, new]) => {
            let (old, new) = (format!("--- {}", visible(old)), format!("+++ {}", visible(new)));
            format!("{}\n{}\n", paint.text(RED, old), paint.text(GREEN, new))
        }
        None => "the screen so far:\n".to_owned(),
    };
    let width =
        rows.iter().filter_map(|row| row.number).max().map_or(0, |last| last.to_string().len());
    for row in rows {
        let (sign, style) = match row.sign {
            Sign::Note => {
                let _ = writeln!(text, "{}", paint.text(CYAN, &row.text));
                continue;
            }
            Sign::Same => (' ', anstyle::Style::new()),
            Sign::Removed => ('-', RED),
            Sign::Added => ('+', GREEN),
        };
        let number = row.number.map(|number| number.to_string()).unwrap_or_default();
        text += &paint.text(DIM, format_args!(" {number:>width$} │"));
        text += &paint.text(style, sign);
        let mut written = 0;
        for mark in &row.marks {
            text += &paint.text(style, &row.text[written..mark.start]);
            text += &paint.text(style.invert(), &row.text[mark.clone()]);
            written = mark.end;
        }
        let _ = writeln!(text, "{}", paint.text(style, &row.text[written..]));
        let is_partly_marked = row.marks.first().is_some_and(|mark| mark.len() < row.text.len());
        if !paint.colour && is_partly_marked {
            let _ = writeln!(text, " {:width$} │ {}", "", carets(row));
        }
    }
    text
}

fn carets(row: &Row) -> String {
    let (mut carets, mut written) = (String::new(), 0);
    for mark in &row.marks {
        carets += &" ".repeat(row.text[written..mark.start].width());
        carets += &"^".repeat(row.text[mark.clone()].width());
        written = mark.end;
    }
    carets
}
