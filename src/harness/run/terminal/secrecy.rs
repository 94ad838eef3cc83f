//! Tells which keys are typed in secret, as a password is.

use std::ops::Range;

use super::waiting::ends_like_a_prompt;
use crate::harness::screen::{Key, Window};
use crate::harness::transcript::Echo;

/// One key that shows as a mask, or not at all, is more likely a command.
const SHORTEST: usize = 2;

#[derive(Default)]
pub struct Secrecy {
    text: Option<Text>,
}

/// Characters that were typed one after another into a program that shows them itself, or not.
struct Text {
    first_place: usize,
    last_place: usize,
    length: usize,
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
    ) -> Range<usize> {
        let key = next.map(|(key, _)| key);
        let mut secret = 0..0;
        if let Some(text) = self.text.as_ref().filter(|text| text.is_secret(window, key)) {
            secret = text.first_place..text.last_place + 1;
        }
        match next.map(|(key, echo)| (key.text(), echo)) {
            None => {}
            Some((Some(character), Echo::Program)) => {
                let text = self.text.get_or_insert_with(|| Text::new(place, window));
                text.add(character, place, window);
            }
            Some((Some(_), Echo::Off)) => secret = place..place + 1,
            Some(_) => self.text = None,
        }
        secret
    }
}

impl Text {
    fn new(place: usize, window: &Window) -> Self {
        Self {
            first_place: place,
            last_place: place,
            length: 0,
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
        self.last_place = place;
        self.length += 1;
        self.unshown += 1;
        self.masks += usize::from(Window::is_mask(character));
    }

    fn is_secret(&self, window: &Window, next: Option<Key>) -> bool {
        let new_masks = window.masks().saturating_sub(self.masks_before);
        let is_masked =
            new_masks >= SHORTEST && (self.masks + 1..=self.length).contains(&new_masks);
        let is_unshown = next == Some(Key::ENTER)
            && self.unshown >= SHORTEST
            && *window == self.window
            && window.cursor.is_visible
            && ends_like_a_prompt(window.cursor_line().as_bytes());
        is_masked || is_unshown
    }
}
