//! Tells which keys are typed in secret, as a password is, by how the program answers them.
//!
//! An *entry* is the text that is typed into one field, with the keys that edit it.

use std::collections::BTreeSet;

use anstyle::Effects;

use super::prompt::ends_like_a_prompt;
use crate::harness::screen::{Code, Key, Leftover, Row, Window};
use crate::harness::transcript::{Echo, Stroke};

/// One key that shows as a mask, or not at all, is more likely a command.
const SHORTEST: usize = 2;
/// So many keys that nothing answers are a secret if Enter sends them at a prompt.
const SHORTEST_UNSHOWN: usize = 3;
/// So many keys are a word, and no command, unless they repeat one letter or move about.
const SHORTEST_WORD: usize = 4;
const MOVING_KEYS: [&str; 2] = ["hjkl", "wasd"];
/// So much of the end of a text is looked for on the screen, where a narrow field may cut it.
const LOOKED_FOR: usize = 6;
/// A field that has had no time to draw is known by such a word, in its own row or just above it.
const LABELS: [&str; 2] = ["password", "passphrase"];
const ROWS_ABOVE: usize = 2;
/// No more characters of a paste are followed than these.
const LONGEST_PASTED: usize = 200;

#[derive(Default)]
pub struct Secrecy {
    entry: Option<Entry>,
    /// The entry before that, until the next frame.
    ended: Option<Entry>,
}

/// The window at one moment.
#[derive(Clone, Copy)]
pub struct LastWindow<'a> {
    pub window: &'a Window,
    /// Whether the program has had the time to draw all that it is going to.
    pub is_drawn: bool,
}

struct Entry {
    /// The place of each of its characters. A place is any rising number, such as a step's.
    places: Vec<usize>,
    /// So many of those places have been given out as secret.
    hidden: usize,
    all: Letters,
    /// These are its last characters, as a field would show them.
    end: String,
    /// Whether the next character need not stand behind those.
    has_moved: bool,
    edits: usize,
    is_labelled: bool,
    /// How many of its characters look like a mask themselves.
    masks: usize,
    masks_before: usize,
    line_before: String,
    /// The window before the last character, and those in a row that found it so.
    window: Window,
    unshown: Letters,
}

#[derive(Default)]
struct Letters {
    count: usize,
    kinds: BTreeSet<char>,
}

impl Secrecy {
    /// Takes in the window as it is before the `next` input, or else a frame. Gives the places
    /// of the keys that are now known to be secret.
    pub fn before_input(
        &mut self,
        next: Option<(&Stroke, Echo)>,
        place: usize,
        sight: LastWindow,
    ) -> Vec<usize> {
        let Some((stroke, echo)) = next else { return self.at_frame(sight) };
        keys_of(stroke)
            .into_iter()
            .flat_map(|key| self.before_key(key, echo, place, sight))
            .collect()
    }

    /// Whether the `next` stroke ends or edits a text that `window` shows neither as itself nor as masks.
    pub fn is_in_doubt(&self, next: &Stroke, window: &Window) -> bool {
        self.entry.as_ref().is_some_and(|entry| {
            keys_of(next).first().is_some_and(|key| entry.is_judged_before(*key))
                && entry.hidden == 0
                && entry.is_unseen(window)
                && entry.new_masks(window) != Some(entry.all.count)
        })
    }

    /// Whether a text has been begun and not yet ended.
    pub fn is_in_a_field(&self) -> bool {
        self.entry.is_some()
    }

    fn at_frame(&mut self, sight: LastWindow) -> Vec<usize> {
        // A program that draws at its ticks may show the masks only now.
        let late = self.ended.take().filter(|it| it.new_masks(sight.window) == Some(it.all.count));
        let found = self.entry.as_mut().map(|entry| entry.judge(sight, None));
        late.map(|it| it.places).into_iter().chain(found).flatten().collect()
    }

    fn before_key(&mut self, key: Key, echo: Echo, place: usize, sight: LastWindow) -> Vec<usize> {
        let LastWindow { window, .. } = sight;
        match (key.text(), echo, &mut self.entry) {
            (Some(_), Echo::Off, _) => vec![place],
            (Some(character), Echo::Program, entry) => {
                entry.get_or_insert_with(|| Entry::new(window)).add(character, place, window);
                Vec::new()
            }
            (_, _, None) => Vec::new(),
            (_, _, Some(entry)) => {
                let found = if entry.is_judged_before(key) {
                    entry.judge(sight, Some(key))
                } else {
                    Vec::new()
                };
                if edits_a_field(key) && !entry.is_shown(window) {
                    entry.edit(key);
                } else {
                    self.ended = self.entry.take();
                }
                found
            }
        }
    }
}

/// Whether strokes that were never sent have a word for a field that has not been seen.
pub fn may_hold_one<'a>(unsent: impl Iterator<Item = &'a Stroke>, is_in_a_field: bool) -> bool {
    // No heading spells out the keys that an `<include>` or an `<env>` stands for.
    let spelled = unsent.take_while(|it| !matches!(it, Stroke::From { .. } | Stroke::Env(_)));
    let keys: Vec<Key> = spelled.flat_map(keys_of).collect();
    keys.split(|key| ends_a_field(*key)).skip(is_in_a_field.into()).any(|keys| {
        let mut letters = Letters::default();
        keys.iter().filter_map(|key| key.text()).for_each(|character| letters.add(character));
        letters.are_a_word()
    })
}

fn keys_of(stroke: &Stroke) -> Vec<Key> {
    match stroke {
        Stroke::Paste(text) => {
            let first_line = text.lines().next().unwrap_or_default().chars();
            first_line.take(LONGEST_PASTED).map(|it| Key::plain(Code::Char(it))).collect()
        }
        // A click leaves a field, as Tab does.
        Stroke::Mouse(_) => vec![Key::plain(Code::Tab)],
        _ => stroke.keys().to_vec(),
    }
}

fn ends_a_field(key: Key) -> bool {
    matches!(key.code, Code::Enter | Code::Tab)
}

/// Backspace, Delete, the keys that move along a line, and readline's keys for the same.
fn edits_a_field(key: Key) -> bool {
    match key.code {
        Code::Backspace | Code::Cursor('C' | 'D' | 'H' | 'F') | Code::Numbered(3) => true,
        Code::Char(letter) if key.modifiers.ctrl => "abefhktuwy".contains(letter),
        Code::Char(letter) => key.modifiers.alt && "bdf".contains(letter),
        _ => false,
    }
}

impl Letters {
    fn add(&mut self, character: char) {
        self.count += 1;
        self.kinds.insert(character);
    }

    fn are_a_word(&self) -> bool {
        let only_move = |keys: &&str| self.kinds.iter().all(|kind| keys.contains(*kind));
        self.count >= SHORTEST_WORD && self.kinds.len() > 1 && !MOVING_KEYS.iter().any(only_move)
    }
}

impl Entry {
    fn new(window: &Window) -> Self {
        let near = &window.rows[window.cursor.row.saturating_sub(ROWS_ABOVE)..=window.cursor.row];
        let is_label =
            |row: &Row| LABELS.iter().any(|label| row.text.to_lowercase().contains(label));
        Self {
            places: Vec::new(),
            hidden: 0,
            all: Letters::default(),
            end: String::new(),
            has_moved: false,
            edits: 0,
            is_labelled: near.iter().any(is_label),
            masks: 0,
            masks_before: window.masks(),
            line_before: window.cursor_line(),
            window: window.clone(),
            unshown: Letters::default(),
        }
    }

    fn add(&mut self, character: char, place: usize, window: &Window) {
        // The first characters may be a command that brings the prompt up.
        if !self.finds_unchanged(window) {
            self.window = window.clone();
            self.unshown = Letters::default();
        }
        if std::mem::take(&mut self.has_moved) {
            self.end.clear();
        }
        if self.end.chars().count() == LOOKED_FOR {
            self.end.remove(0);
        }
        self.end.push(character);
        self.places.push(place);
        self.all.add(character);
        self.unshown.add(character);
        self.masks += usize::from(Window::is_mask(character));
    }

    fn edit(&mut self, key: Key) {
        self.edits += 1;
        match key == Key::plain(Code::Backspace) {
            true => _ = self.end.pop(),
            false => self.has_moved = true,
        }
    }

    /// Where a hidden cursor is does not show.
    fn finds_unchanged(&self, window: &Window) -> bool {
        let shown_cursor = |window: &Window| Some(window.cursor).filter(|it| it.is_visible);
        window.rows == self.window.rows && shown_cursor(window) == shown_cursor(&self.window)
    }

    /// Before any other key, it is chance how much has been drawn, as that is not waited for.
    fn is_judged_before(&self, key: Key) -> bool {
        ends_a_field(key) || (key.text().is_none() && (self.hidden > 0 || self.all.are_a_word()))
    }

    /// How many have come since it began, if they can stand for its characters.
    fn new_masks(&self, window: &Window) -> Option<usize> {
        let count = window.masks().saturating_sub(self.masks_before);
        (SHORTEST.max(self.masks + 1)..=self.all.count).contains(&count).then_some(count)
    }

    fn is_shown(&self, window: &Window) -> bool {
        self.hidden == 0 && self.all.count >= SHORTEST && window.shows(&self.end)
    }

    fn is_unseen(&self, window: &Window) -> bool {
        self.all.count >= SHORTEST && !window.shows(&self.end)
    }

    /// Gives the places that are now known to be secret. `next` is `None` at a frame.
    fn judge(
        &mut self,
        LastWindow { window, is_drawn }: LastWindow,
        next: Option<Key>,
    ) -> Vec<usize> {
        let is_sent = next.is_some_and(ends_a_field);
        let start = if self.hidden > 0
            || self.new_masks(window).is_some()
            || self.has_masks_of_its_own(window)
            || (is_sent && self.is_labelled && self.is_unseen(window))
        {
            self.hidden
        } else if is_drawn && self.is_unanswered(window, next) {
            // The character before those may have done no more than clear a hint from the field.
            self.places.len().saturating_sub(self.unshown.count + 1)
        } else {
            return Vec::new();
        };
        self.hidden = self.places.len();
        self.places[start..].to_vec()
    }

    /// Whether the cursor's line has gained one sign, such as `#`, for each character.
    fn has_masks_of_its_own(&self, window: &Window) -> bool {
        let line = window.cursor_line();
        let gained = line.strip_prefix(&self.line_before).unwrap_or_default();
        let sign = gained.chars().next().filter(|sign| !sign.is_whitespace());
        let is_one_sign = sign.is_some_and(|sign| gained.chars().all(|it| it == sign));
        // An edit may have taken some away.
        let lengths = SHORTEST_WORD.max(self.all.count.saturating_sub(self.edits))..=self.all.count;
        is_one_sign
            && lengths.contains(&gained.chars().count())
            && self.all.are_a_word()
            && self.is_unseen(window)
    }

    /// Whether its last characters have changed nothing, in a place where text can be typed.
    fn is_unanswered(&self, window: &Window, next: Option<Key>) -> bool {
        if !self.finds_unchanged(window) {
            return false;
        }
        let cursor = window.cursor;
        let after = window.rows[cursor.row].text.get(cursor.offset..).unwrap_or_default();
        // An editor that takes commands keeps its cursor on its text.
        let is_in_a_gap = after.chars().take(2).all(|it| it == ' ');
        let is_at_a_prompt =
            cursor.is_visible && is_in_a_gap && ends_like_a_prompt(window.cursor_line().as_bytes());
        if is_at_a_prompt {
            let is_sent = next == Some(Key::ENTER) && self.unshown.count >= SHORTEST_UNSHOWN;
            return is_sent || self.unshown.are_a_word();
        }
        let is_taken_for_text = next.is_some_and(|key| ends_a_field(key) || edits_a_field(key));
        let may_be_a_field = match cursor.is_visible {
            true => is_in_a_gap,
            // A message box of a full-screen program ignores keys too, but has no cursor of its own.
            false => {
                !window.leftovers.contains(&Leftover::AlternateScreen) || has_drawn_cursor(window)
            }
        };
        is_taken_for_text && may_be_a_field && self.unshown.are_a_word()
    }
}

/// Whether a single blank cell is in reverse video.
fn has_drawn_cursor(window: &Window) -> bool {
    window.rows.iter().any(|row| {
        let reversed =
            row.spans.iter().filter(|span| span.style.get_effects().contains(Effects::INVERT));
        reversed.into_iter().any(|span| row.part(span.offsets.clone()) == " ")
    })
}
