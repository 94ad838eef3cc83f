//! Tells which keys are typed in secret, as a password is.

use std::ops::Range;

use super::waiting::ends_like_a_prompt;
use crate::harness::screen::{Code, Key, Window};
use crate::harness::transcript::{Echo, Secret};

/// One key that shows as a mask, or not at all, is more likely a command.
const SHORTEST: usize = 2;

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
    /// The last two.
    end: String,
    /// How many of them look like a mask themselves.
    masks: usize,
    masks_before: usize,
    /// The window before the last of them, and how many in a row found it so.
    window: Window,
    unshown: usize,
}

impl Secrecy {
    /// Takes in the `window` as it is before the `next` key, or else a frame. Gives the places
    /// of the keys that are now known to be secret. A place is any rising number, such as a step's.
    pub fn before_key(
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

    /// Whether text has been typed that `window` shows neither as itself nor as masks.
    pub fn has_unseen_text(&self, window: &Window) -> bool {
        self.text.as_ref().is_some_and(|text| {
            text.length >= SHORTEST
                && !window.shows(&text.end)
                && text.new_masks(window) != Some(text.length)
        })
    }
}

impl Text {
    fn new(place: usize, window: &Window) -> Self {
        Self {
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
        self.end = self.end.pop().into_iter().chain([character]).collect();
        self.unshown += 1;
        self.masks += usize::from(Window::is_mask(character));
    }

    /// How many have come since it began, if they can stand for its characters.
    fn new_masks(&self, window: &Window) -> Option<usize> {
        let count = window.masks().saturating_sub(self.masks_before);
        (SHORTEST.max(self.masks + 1)..=self.length).contains(&count).then_some(count)
    }

    fn secret(&self, window: &Window, next: Option<Key>) -> Option<Secret> {
        if self.new_masks(window).is_some() {
            // Before other keys, it is chance how much has been drawn.
            let is_drawn = next.is_none_or(|key| matches!(key.code, Code::Enter | Code::Tab));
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
