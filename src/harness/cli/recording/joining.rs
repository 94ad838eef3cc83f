//! Joins the recorded steps that together have typed one text.
//!
//! As a key is pressed, a spinner or a late redraw can hide that it was text. The finished frames tell.

use crate::harness::screen::Key;
use crate::harness::transcript::Stroke;
use crate::harness::transcript::presses::is_editing;

/// A longer text would not stand in one row.
const MOST_STEPS: usize = 200;

/// `screens` has the text before the first step, and then that after each.
pub fn with_texts_joined(steps: &[Vec<Stroke>], screens: &[String]) -> Vec<Vec<Stroke>> {
    let mut joined = Vec::new();
    let mut first = 0;
    while first < steps.len() {
        let end = end_of_text(steps, screens, first).unwrap_or(first + 1);
        joined.push(steps[first..end].concat());
        first = end;
    }
    joined
}

/// Finds the step after the longest text that begins at `first` and has come to be shown, with its Enter.
fn end_of_text(steps: &[Vec<Stroke>], screens: &[String], first: usize) -> Option<usize> {
    let mut text = String::new();
    let mut end = None;
    for (index, step) in steps.iter().enumerate().skip(first).take(MOST_STEPS) {
        let mut keys: Vec<&Stroke> = step.iter().filter(|stroke| !stroke.is_wait()).collect();
        let is_sent = keys.pop_if(|last| last.key() == Some(Key::ENTER)).is_some();
        if !keys.iter().all(|key| is_editing(key)) || (keys.is_empty() && !is_sent) {
            break;
        }
        for key in keys {
            match key.key().and_then(Key::text) {
                Some(character) => text.push(character),
                None => _ = text.pop(),
            }
        }
        // One letter is on nearly any screen by chance.
        let word = Some(text.trim()).filter(|word| word.chars().nth(1).is_some());
        let count_in = |screen: &String| word.map_or(0, |word| screen.matches(word).count());
        let is_shown = screens.get(index + 1).map(count_in) > screens.get(first).map(count_in);
        if is_shown || (is_sent && end == Some(index)) {
            end = Some(index + 1);
        }
        if is_sent {
            break;
        }
    }
    end
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::corpus::keys_file::{MAX_STROKES, strokes_of};
    use crate::harness::transcript::KeyStep;

    #[test]
    fn only_the_steps_of_a_text_that_shows_are_joined() {
        for (steps, screens, joined) in [
            ("h|e|y|<Enter>|q", "|h|h|hey|sent|", "hey<Enter>|q"),
            ("i|o|k|<Esc>", "-|insert|o|ok|ok", "i|ok|<Esc>"),
            ("j|k|<Enter>", "1|2|1|chosen", "j|k|<Enter>"),
            ("o|k", "ok?|ok?|ok?", "o|k"),
            ("a|x|<BS>|b<Enter>|c|d", "|a|ax|a|got ab|c|cd", "ax<BS>b<Enter>|cd"),
        ] {
            let steps =
                Vec::from_iter(steps.split('|').map(|it| strokes_of(it, MAX_STROKES).unwrap()));
            let screens = Vec::from_iter(screens.split('|').map(String::from));
            let texts =
                with_texts_joined(&steps, &screens).into_iter().map(|it| KeyStep::of(1, it).text);
            assert_eq!(Vec::from_iter(texts).join("|"), joined);
        }
    }
}
