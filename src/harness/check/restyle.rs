//! Finds out whether two screens first differ in their styles alone, and how.

use std::sync::LazyLock;

use regex::Regex;

use crate::harness::render::frames::{HEADING, NO_CHANGE};
use crate::harness::render::notes::ELSEWHERE;
use crate::harness::render::scrollback::REDRAWN;

const MOST_CHANGES: usize = 4;

/// One thing that a note says of one run only, or of the two in different ways.
#[derive(Clone)]
pub struct Restyle {
    /// As the note has it, such as `"red" in row 2`; `None` for the cursor.
    pub subject: Option<String>,
    pub old: Option<String>,
    pub new: Option<String>,
}

/// One frame, or the text between two redraws.
#[derive(Clone, Default, PartialEq)]
struct Picture<'a> {
    rows: Vec<&'a str>,
    notes: Vec<&'a str>,
}

/// What differs in the first pictures of two goldens that differ, if their text is the same.
pub fn first_restyling(old: &str, new: &str) -> Option<Vec<Restyle>> {
    let (old, new) = pictures_of(old).zip(pictures_of(new)).find(|(old, new)| old != new)?;
    if old.0 != new.0 || old.1.rows != new.1.rows {
        return None;
    }
    let old = statements_of(&old.1.notes);
    let new = statements_of(&new.1.notes);
    let said_of = |statements: &[Statement], subject: &Option<String>| {
        statements.iter().find(|it| it.subject == *subject).map(|it| it.look.clone())
    };
    let only_old = old.iter().filter(|statement| !new.contains(statement));
    let only_new = new.iter().filter(|statement| !old.contains(statement));
    let mut changes: Vec<Restyle> = Vec::new();
    for Statement { subject, .. } in only_old.take(MOST_CHANGES).chain(only_new.take(MOST_CHANGES))
    {
        let change = Restyle {
            subject: subject.clone(),
            old: said_of(&old, subject),
            new: said_of(&new, subject),
        };
        if change.old != change.new && !changes.iter().any(|known| known.subject == *subject) {
            changes.push(change);
        }
    }
    Some(changes)
}

/// Each with the line that introduces it.
fn pictures_of(golden: &str) -> impl Iterator<Item = (&str, Picture<'_>)> {
    let is_heading = |line: &&str| line.starts_with(HEADING) || *line == REDRAWN;
    let mut lines = golden.lines().peekable();
    let mut last = Picture::default();
    std::iter::from_fn(move || {
        lines.peek()?;
        let heading = lines.next_if(is_heading).unwrap_or_default();
        let mut picture = Picture::default();
        while let Some(line) = lines.next_if(|line| !is_heading(line)) {
            if line == NO_CHANGE {
                picture = last.clone();
            } else if ["⟦row", ELSEWHERE, "⟦cursor"].iter().any(|start| line.starts_with(start))
            {
                picture.notes.push(line);
            } else if !line.starts_with("⟦screen ") {
                picture.rows.push(line);
            }
        }
        last = picture.clone();
        Some((heading, picture))
    })
}

#[derive(PartialEq)]
struct Statement {
    subject: Option<String>,
    look: String,
}

fn statements_of(notes: &[&str]) -> Vec<Statement> {
    /// This bounds the time that comparing two lists takes.
    const MOST_STATEMENTS: usize = 5000;
    static ITEM: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"([^",(]+?) ((?:"(?:\\.|[^"\\])*")?(?: ?\([^)]*\))?)(?:, |$)"#).ok()
    });
    let mut statements = Vec::new();
    for note in notes.iter().map(|note| note.trim_start_matches('⟦').trim_end_matches('⟧')) {
        if let Some(place) = note.strip_prefix("cursor ") {
            statements.push(Statement { subject: None, look: place.to_owned() });
        } else if let Some(look) = note.strip_prefix(ELSEWHERE.trim_start_matches('⟦')) {
            let subject = Some("the rest of the screen".to_owned());
            statements.push(Statement { subject, look: look.to_owned() });
        } else if let Some((rows, items)) = note.split_once(": ") {
            for item in ITEM.iter().flat_map(|item| item.captures_iter(items)) {
                let blank = if item[2].starts_with('(') { "the blank " } else { "" };
                let subject = Some(format!("{blank}{} in {rows}", &item[2]));
                statements.push(Statement { subject, look: item[1].to_owned() });
            }
        }
    }
    statements.truncate(MOST_STATEMENTS);
    statements
}
