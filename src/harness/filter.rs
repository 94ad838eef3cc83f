//! Replaces the parts of a transcript that vary, keeping track of where each line was typed.

use regex::bytes::Regex;

use super::transcript::{Broken, MAX_SCREEN, Transcript};

#[derive(Clone)]
pub struct Filter {
    /// The pattern as the user wrote it.
    pub pattern: String,
    pub regex: Regex,
    pub replace: String,
}

impl Filter {
    pub fn apply(&self, transcript: &mut Transcript) {
        let Transcript { screen, typed, end_of_input, files, broken, .. } = transcript;
        let places = typed.iter_mut().map(|typed| &mut typed.screen_at).chain(end_of_input);
        let mut fits = self.replace_in(screen, places);
        for contents in files.iter_mut().filter_map(|(_, contents)| contents.as_mut()) {
            fits &= self.replace_in(contents, std::iter::empty());
        }
        if !fits {
            broken.get_or_insert(Broken::PrintsWithoutEnd);
        }
    }

    /// Moves the rising offsets in `places` along with the text. False if it outgrew the limit.
    fn replace_in<'a>(
        &self,
        text: &mut Vec<u8>,
        places: impl Iterator<Item = &'a mut usize>,
    ) -> bool {
        let mut places = places.peekable();
        let (mut result, mut copied, mut fits) = (Vec::with_capacity(text.len()), 0, true);
        for captures in self.regex.captures_iter(text) {
            let found = captures.get_match();
            // A place inside a match moves to the start of its replacement.
            while let Some(place) = places.next_if(|place| **place < found.end()) {
                *place = result.len() + (*place).min(found.start()) - copied;
            }
            result.extend_from_slice(&text[copied..found.start()]);
            captures.expand(self.replace.as_bytes(), &mut result);
            copied = found.end();
            if result.len() > MAX_SCREEN {
                fits = false;
                break;
            }
        }
        places.for_each(|place| *place = result.len() + *place - copied);
        result.extend_from_slice(&text[copied..]);
        *text = result;
        fits
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::harness::seeded_cases(300))]

        #[test]
        fn places_follow_the_text_around_them(pieces in prop::collection::vec("[a0-9\n]{0,6}", 1..6)) {
            let filter = Filter { pattern: String::new(), regex: Regex::new(r"(\d)\d*").unwrap(), replace: "<$1>".into() };
            let mut text = pieces.join("|").into_bytes();
            let expected = filter.regex.replace_all(&text, b"<$1>").into_owned();
            let bars = |text: &[u8]| memchr::memchr_iter(b'|', text).collect::<Vec<_>>();
            let mut places = bars(&text);
            prop_assert!(filter.replace_in(&mut text, places.iter_mut()));
            prop_assert_eq!(places, bars(&expected));
            prop_assert_eq!(text, expected);
        }
    }
}
