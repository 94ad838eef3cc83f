//! Follows whether keys go into a field as text, or are commands.

use crate::harness::screen::{Code, Key, Window};
use crate::harness::support::hash_of;
use crate::harness::transcript::Stroke;

/// Once text has been taken, more of it tells nothing about the way into the field.
const BY_TYPING: u64 = 1;

#[derive(Default)]
pub struct FieldReader {
    /// Whether a field has taken text or a `/` has opened one, and no key has left it.
    pub is_open: bool,
    pub entrance: u64,
    /// The row of the field that is being edited.
    pub row: Option<usize>,
    /// Whether the last step has shown in that row.
    pub shows_typing: bool,
}

/// What a step has made of the window.
pub struct Change {
    /// This was the mode before it.
    pub mode: u64,
    pub has_changed: bool,
    pub is_another_screen: bool,
    pub has_gained_words: bool,
}

impl FieldReader {
    /// This comes first, since the shape of a window depends on it.
    pub fn find_row(&mut self, before: &[String], after: &Window, strokes: &[Stroke]) {
        let typed_into = row_typed_into(before, after, strokes);
        self.row = typed_into.or(self.row.filter(|_| strokes.iter().all(only_edits)));
        self.shows_typing = typed_into.is_some();
    }

    /// Tells whether the step was taken as text.
    pub fn read(&mut self, strokes: &[Stroke], change: &Change) -> bool {
        let typed = typed_by(strokes);
        // A sign that brings words with it has opened a prompt, as `:` does.
        let took_text = self.shows_typing
            && (typed.contains(char::is_alphanumeric) || !change.has_gained_words);
        let opens_search = change.is_another_screen && typed == "/";
        let leaves = |key: Key| [Code::Enter, Code::Esc, Code::Tab].contains(&key.code);
        let is_still_open = self.is_open
            && !strokes.iter().filter_map(Stroke::key).any(leaves)
            && (!change.has_gained_words
                || strokes.iter().all(|it| only_edits(it) || only_moves(it)));
        if let Some(last) =
            strokes.last().filter(|_| change.has_changed && !took_text && !is_still_open)
        {
            let was_typing = self.is_open || strokes.len() > 1;
            self.entrance = entrance_by(change.mode, was_typing, last.key());
        }
        if took_text {
            self.entrance = BY_TYPING;
        }
        self.is_open = took_text || opens_search || is_still_open;
        took_text
    }
}

/// A field often looks like the screen around it, and is then only known by the way into it.
pub fn entrance_by(mode: u64, was_in_a_field: bool, key: Option<Key>) -> u64 {
    hash_of((mode, was_in_a_field, key))
}

/// The characters that `strokes` would put into a field.
pub fn typed_by(strokes: &[Stroke]) -> String {
    let text_of = |stroke: &Stroke| match stroke {
        Stroke::Paste(text) => Some(text.to_string()),
        // Some fields take the letter of a key that was pressed with Ctrl.
        Stroke::Press(Key { code: Code::Char(letter), .. }) => Some(letter.to_string()),
        _ => None,
    };
    strokes.iter().filter_map(text_of).collect()
}

/// The row that shows the first character which `strokes` type, as a field would.
fn row_typed_into(before: &[String], after: &Window, strokes: &[Stroke]) -> Option<usize> {
    let all_typed = typed_by(strokes);
    let typed = all_typed.chars().find(|it| !it.is_whitespace())?;
    let is_typed = |shown: char| shown == typed || Window::is_mask(shown);
    let rest = |text: &str| {
        text.replace(|it: char| is_typed(it) || it == ' ' || all_typed.contains(it), "")
    };
    let row = before.iter().zip(&after.rows).position(|(old, new)| {
        let has_more = new.text.matches(is_typed).count() > old.matches(is_typed).count();
        // A hint goes when the first letter comes.
        let is_alone = new.text.contains(typed)
            && *old != new.text
            && !rest(&new.text).contains(char::is_alphanumeric);
        // A letter may also have come with a row that has scrolled here.
        is_alone || (has_more && (!typed.is_ascii() || rest(old) == rest(&new.text)))
    });
    row.filter(|_| strokes.iter().all(only_edits))
}

fn only_edits(stroke: &Stroke) -> bool {
    let edits = |key: Key| {
        matches!(
            key.code,
            Code::Char(_) | Code::Backspace | Code::Cursor('C'..='H') | Code::Numbered(3)
        )
    };
    stroke.key().is_some_and(edits) || matches!(stroke, Stroke::Paste(_))
}

pub fn only_moves(stroke: &Stroke) -> bool {
    match stroke {
        Stroke::Press(key) => matches!(
            key.code,
            Code::Cursor('A' | 'B' | 'H' | 'F')
                | Code::Numbered(5 | 6)
                | Code::Char('j' | 'k' | 'g' | 'G')
        ),
        Stroke::Mouse(gesture) => gesture.kind.is_wheel(),
        _ => false,
    }
}
