//! Finds out whether two screens first differ in their styles alone, and how.

use crate::harness::golden::note::{Statement, statements_in};
use crate::harness::golden::{Frame, Golden, Line, Mark};
use crate::harness::render::painting::Painting;
use crate::harness::transcript::Form;

const MOST_CHANGES: usize = 4;
/// This bounds the time that comparing two lists takes.
const MOST_STATEMENTS: usize = 5000;

/// One thing that a note says of one run only, or of the two in different ways.
#[derive(Clone)]
pub struct Restyle {
    /// The subject is worded as in the note, such as `"red" in row 2`. The cursor has none.
    pub subject: Option<String>,
    pub old: Option<String>,
    pub new: Option<String>,
}

/// A picture with its text and its notes apart, and written out if it is a repeat.
#[derive(Clone, Default)]
struct Layers<'a> {
    /// The size of the window is left out, as it shows in the rows if it matters.
    heading: Option<&'a str>,
    rows: Vec<&'a str>,
    notes: Vec<&'a str>,
    frame: Option<&'a Frame>,
}

impl Layers<'_> {
    fn has_text_of(&self, other: &Self) -> bool {
        self.heading == other.heading && self.rows == other.rows
    }

    fn statements(self) -> Vec<Statement> {
        let Some(frame) = self.frame else {
            return self.notes.into_iter().flat_map(statements_in).take(MOST_STATEMENTS).collect();
        };
        let mut all = Vec::new();
        frame.describe(|note| {
            if all.len() < MOST_STATEMENTS {
                all.extend(note.statements().into_iter().take(MOST_STATEMENTS - all.len()));
            }
        });
        all
    }
}

/// What differs in the first pictures of two goldens that differ, if their text is the same.
pub fn first_restyling(old: &Golden, new: &Golden) -> Option<Vec<Restyle>> {
    let mut pairs = layers_of(old).zip(layers_of(new));
    let (old, new) = pairs.find(|(old, new)| !old.has_text_of(new) || old.notes != new.notes)?;
    if !old.has_text_of(&new) {
        return None;
    }
    let [old, new] = [old, new].map(Layers::statements);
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

/// In a session of lines, notes stand far below their rows. This is the place in `new` of the first
/// character with another style, if the passage in which the texts first differ has one before that.
pub fn first_restyled_place(old: &Golden, new: &Golden, first_difference: usize) -> Option<usize> {
    let redraws = new.marks().iter().filter(|(_, mark)| mark.is_heading());
    let start = redraws.map(|(at, _)| *at).rfind(|&at| at < first_difference).unwrap_or(0);
    let has_notes = |golden: &Golden| golden.marks().iter().any(|(_, mark)| mark.is_note());
    if !has_notes(old) && !has_notes(new) {
        return None;
    }
    let [old, new] = [old, new].map(|golden| {
        let lines = golden.lines().skip_while(|line| line.start < start);
        let passage = lines.take_while(|line| line.start == start || !line.is(Mark::is_heading));
        Painting::of(passage, Form::Scrollback)
    });
    let mut rows = old.rows.iter().zip(&new.rows).zip(&new.offsets);
    let ((old, new), offset) =
        rows.find(|((old, new), _)| old.spans != new.spans || old.to_the_edge != new.to_the_edge)?;
    let text = new.text.trim_end();
    let restyled = (0..text.len()).find(|&at| old.style_at(at) != new.style_at(at));
    Some(offset + restyled.unwrap_or(text.len())).filter(|&place| place < first_difference)
}

fn layers_of(golden: &Golden) -> impl Iterator<Item = Layers<'_>> {
    let mut layers = Layers::default();
    golden.pictures().map(move |picture| {
        let is_size = |line: &Line| matches!(line.mark, Some(Mark::Screen(_)));
        layers.heading = picture.heading.filter(|line| !is_size(line)).map(|line| line.text);
        if !picture.is_repeat() {
            let texts = |are_notes: bool| {
                let lines = picture.body.iter().filter(|line| line.is(Mark::is_note) == are_notes);
                lines.map(|line| line.text).collect()
            };
            (layers.rows, layers.notes, layers.frame) = (texts(false), texts(true), picture.frame);
        }
        layers.rows.extend(picture.ending.iter().map(|line| line.text));
        layers.clone()
    })
}
