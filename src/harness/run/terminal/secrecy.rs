//! Tells which keys are typed in secret, as a password is.

use std::ops::Range;

use super::waiting::ends_like_a_prompt;
use crate::harness::screen::{Code, Key, Row, Window};
use crate::harness::transcript::{Echo, Secret, Stroke};

/// One key that shows as a mask, or not at all, is more likely a command.
const SHORTEST: usize = 2;
/// So much of the end of a text is looked for on the screen, where a narrow field may cut it.
const LOOKED_FOR: usize = 6;
/// What a field for a secret is called, in its own row or just above it.
const LABELS: [&str; 2] = ["password", "passphrase"];
const ROWS_ABOVE: usize = 2;
/// In characters. No more of a paste is followed.
const LONGEST_PASTED: usize = 200;

#[derive(Default)]
pub struct Secrecy {
    text: Option<Text>,
    /// The text before that, until the next frame.
    ended: Option<Text>,
}

/// Characters that were typed one after another into a program that shows them itself, or not.
struct Text {
    places: Range<usize>,
    length: usize,
    end: String,
    is_labelled: bool,
    /// How many of them look like a mask themselves.
    masks: usize,
    masks_before: usize,
    /// The window before the last of them, and how many in a row found it so.
    window: Window,
    unshown: usize,
}

impl Secrecy {
    /// Takes in the `window` as it is before the `next` input, or else a frame. Gives the places
    /// of the keys that are now known to be secret. A place is any rising number, such as a step's.
    pub fn before_input(
        &mut self,
        next: Option<(&Stroke, Echo)>,
        place: usize,
        window: &Window,
    ) -> Option<(Range<usize>, Secret)> {
        let Some((stroke, echo)) = next else { return self.before_key(None, place, window) };
        let keys: Vec<Key> = match stroke {
            Stroke::Press(key) => vec![*key],
            Stroke::Paste(text) => {
                let first_line = text.lines().next().unwrap_or_default().chars();
                first_line.take(LONGEST_PASTED).map(|it| Key::plain(Code::Char(it))).collect()
            }
            // A click leaves a field, as Tab does.
            Stroke::Mouse(_) => vec![Key::plain(Code::Tab)],
            _ => Vec::new(),
        };
        keys.into_iter().filter_map(|key| self.before_key(Some((key, echo)), place, window)).last()
    }

    fn before_key(
        &mut self,
        next: Option<(Key, Echo)>,
        place: usize,
        window: &Window,
    ) -> Option<(Range<usize>, Secret)> {
        let key = next.map(|(key, _)| key);
        let found = self
            .text
            .as_ref()
            .and_then(|text| Some((text.places.clone(), text.secret(window, key)?)));
        match next.map(|(key, echo)| (key.text(), echo)) {
            None => {
                // A program that draws at its ticks may show the masks only now.
                let late =
                    self.ended.take().filter(|text| text.new_masks(window) == Some(text.length));
                return late.map(|text| (text.places, Secret::Certain)).or(found);
            }
            Some((Some(character), Echo::Program)) => {
                let text = self.text.get_or_insert_with(|| Text::new(place, window));
                text.add(character, place, window);
            }
            Some((Some(_), Echo::Off)) => return Some((place..place + 1, Secret::Certain)),
            Some(_) => self.ended = self.text.take().or(self.ended.take()),
        }
        found
    }

    /// Whether the `next` key ends a text that `window` shows neither as itself nor as masks.
    pub fn is_in_doubt(&self, next: Key, window: &Window) -> bool {
        let text = self.text.as_ref().filter(|_| ends_a_field(next));
        text.is_some_and(|text| {
            text.is_unseen(window) && text.new_masks(window) != Some(text.length)
        })
    }
}

fn ends_a_field(key: Key) -> bool {
    matches!(key.code, Code::Enter | Code::Tab)
}

impl Text {
    fn new(place: usize, window: &Window) -> Self {
        let near = &window.rows[window.cursor.row.saturating_sub(ROWS_ABOVE)..=window.cursor.row];
        let is_label =
            |row: &Row| LABELS.iter().any(|label| row.text.to_lowercase().contains(label));
        Self {
            is_labelled: near.iter().any(is_label),
            places: place..place,
            length: 0,
            end: String::new(),
            masks: 0,
            masks_before: window.masks(),
            window: window.clone(),
            unshown: 0,
        }
    }

    fn add(&mut self, character: char, place: usize, window: &Window) {
        // The first characters may be a command that brings the prompt up.
        if self.window != *window {
            self.window = window.clone();
            self.unshown = 0;
        }
        self.places.end = place + 1;
        self.length += 1;
        self.end.push(character);
        if self.length > LOOKED_FOR {
            self.end.remove(0);
        }
        self.unshown += 1;
        self.masks += usize::from(Window::is_mask(character));
    }

    /// How many have come since it began, if they can stand for its characters.
    fn new_masks(&self, window: &Window) -> Option<usize> {
        let count = window.masks().saturating_sub(self.masks_before);
        (SHORTEST.max(self.masks + 1)..=self.length).contains(&count).then_some(count)
    }

    fn is_unseen(&self, window: &Window) -> bool {
        self.length >= SHORTEST && !window.shows(&self.end)
    }

    fn secret(&self, window: &Window, next: Option<Key>) -> Option<Secret> {
        // Under the clock, a program may not get to draw its masks within a step.
        if next.is_some_and(ends_a_field) && self.is_labelled && self.is_unseen(window) {
            return Some(Secret::Certain);
        }
        if self.new_masks(window).is_some() {
            // Before other keys, it is chance how much has been drawn.
            let is_drawn = next.is_none_or(ends_a_field);
            return Some(if is_drawn { Secret::Certain } else { Secret::Suspected });
        }
        let is_unshown = next == Some(Key::ENTER)
            && self.unshown >= SHORTEST
            && *window == self.window
            && window.cursor.is_visible
            && ends_like_a_prompt(window.cursor_line().as_bytes());
        is_unshown.then_some(Secret::Suspected)
    }
}
