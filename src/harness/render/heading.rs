//! The heading of a step in a golden, which shows neither a secret nor all of a long paste.

use crate::harness::corpus::keys_file;
use crate::harness::golden::{Mark, SECRET};
use crate::harness::screen::{Code, Key};
use crate::harness::support::edition::Edition;
use crate::harness::support::sha256_of;
use crate::harness::support::wording::count;
use crate::harness::transcript::{Actions, Done, KeyStep, Stroke};

/// A paste of more characters than this, or a burst of more keys, is quoted in short.
const LONGEST_WHOLE: usize = 200;
const QUOTED_START: usize = 40;
const DIGITS_OF_HASH: usize = 12;

/// The heading of a step. One with a secret keeps only what types no text.
pub fn heading_without_secret(actions: &Actions, index: usize, edition: Edition) -> Mark {
    let written = actions.text(index);
    let strokes = || keys_file::strokes_of(written, keys_file::MAX_STROKES).unwrap_or_default();
    if matches!(actions.log()[index].what, Done::Step { is_secret: true, .. }) {
        return Mark::keys(&without_text(&strokes()));
    }
    let may_be_long = edition.rules().shortens_pastes && written.contains('"');
    Mark::keys(may_be_long.then(|| shortened(&strokes())).flatten().as_deref().unwrap_or(written))
}

fn without_text(strokes: &[Stroke]) -> String {
    let is_text = |key: Key| key.text().is_some() || key.code == Code::Backspace;
    let name_of = |stroke: &Stroke| match stroke {
        Stroke::Press(key) if is_text(*key) => Some(SECRET.into()),
        Stroke::Paste(_) | Stroke::Burst(_) => Some(SECRET.into()),
        Stroke::Wait(_) | Stroke::WaitFor(_) | Stroke::Expect(_) => None,
        _ => Some(format!("<{stroke}>")),
    };
    let mut names: Vec<String> = strokes.iter().filter_map(name_of).collect();
    names.dedup_by(|next, name| next == name && name == SECRET);
    names.concat()
}

/// Returns `None` if no stroke is long.
fn shortened(strokes: &[Stroke]) -> Option<String> {
    let shorts: Vec<Option<String>> = strokes.iter().map(in_short).collect();
    shorts.iter().any(Option::is_some).then_some(())?;
    let (mut text, mut plain) = (String::new(), Vec::new());
    for (stroke, short) in strokes.iter().zip(shorts) {
        match short {
            Some(short) => text += &(KeyStep::of(0, std::mem::take(&mut plain)).text + &short),
            None => plain.push(stroke.clone()),
        }
    }
    Some(text + &KeyStep::of(0, plain).text)
}

fn in_short(stroke: &Stroke) -> Option<String> {
    let (start, length, whole) = match stroke {
        Stroke::Paste(text) if text.chars().count() > LONGEST_WHOLE => {
            let start = Stroke::Paste(String::from_iter(text.chars().take(QUOTED_START)).into());
            (start, count(text.chars().count(), "character"), text.to_string())
        }
        Stroke::Burst(keys) if keys.len() > LONGEST_WHOLE => (
            Stroke::Burst(keys[..QUOTED_START].into()),
            count(keys.len(), "key"),
            stroke.to_string(),
        ),
        _ => return None,
    };
    Some(format!("<{start}… {length}, sha256 {}>", &sha256_of(whole.as_bytes())[..DIGITS_OF_HASH]))
}
