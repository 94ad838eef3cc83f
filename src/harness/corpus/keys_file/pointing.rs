//! Reads the actions of the mouse, such as `<click "Save" 2>` and `<C-wheel-down 5,5*3>`.

use std::sync::Arc;

use super::syntax::{after_word, split_modifiers, split_quoted, times_of};
use crate::harness::screen::Point;
use crate::harness::support::error::{Error, Result};
use crate::harness::transcript::{Gesture, GestureKind, Place, Stroke};

/// `text` follows a `<`. Gives a stroke for each time, and what follows the `>`. It returns `None` if
/// it names no action of the mouse.
pub fn read(text: &str) -> Result<Option<(Vec<Stroke>, &str)>> {
    let (modifiers, named) = split_modifiers(text);
    let mut kinds = GestureKind::NAMES.into_iter();
    let Some((kind, rest)) = kinds.find_map(|(name, kind)| Some((kind, after_word(named, name)?)))
    else {
        return Ok(None);
    };
    let (at, mut rest) = split_place(rest).ok_or_else(|| mistake(kind))?;
    let mut gesture = Gesture::new(kind, modifiers, at);
    if kind == GestureKind::Drag {
        let to;
        (to, rest) = split_place(rest).ok_or_else(|| mistake(kind))?;
        gesture.to = Some(to);
    }
    let (end, rest) = rest.split_once('>').ok_or_else(|| mistake(kind))?;
    let count = end.strip_prefix('*').map(str::trim);
    if count.is_none() && !end.is_empty() {
        return Err(mistake(kind));
    }
    let times = times_of(count, &format!("{gesture}{end}"))?;
    let mut strokes =
        vec![Stroke::Mouse(Arc::new(Gesture { is_repeat: true, ..gesture.clone() })); times];
    strokes[0] = Stroke::Mouse(gesture.into());
    Ok(Some((strokes, rest)))
}

pub fn example_of(kind: GestureKind) -> String {
    let to = if kind == GestureKind::Drag { " 40,3" } else { "" };
    format!(r#"<{} "Save"{to}>"#, kind.name())
}

fn split_place(text: &str) -> Option<(Place, &str)> {
    if let Some((point, rest)) = split_point(text) {
        return Some((Place::Cell(point), rest));
    }
    let (label, rest) = split_quoted(text)?;
    Some(match split_number(rest).filter(|_| split_point(rest).is_none()) {
        Some((number, rest)) => (Place::Text(label, Some(number.into())), rest),
        None => (Place::Text(label, None), rest),
    })
}

fn split_point(text: &str) -> Option<(Point, &str)> {
    let (column, rest) = split_number(text)?;
    let (row, rest) = split_number(rest.strip_prefix(',')?.trim_start())?;
    Some((Point { column, row }, rest))
}

/// One from 1 up, and what follows it and any spaces.
fn split_number(text: &str) -> Option<(u16, &str)> {
    let rest = text.trim_start_matches(|it: char| it.is_ascii_digit());
    let number = text[..text.len() - rest.len()].parse().ok().filter(|number| *number > 0)?;
    Some((number, rest.trim_start()))
}

fn mistake(kind: GestureKind) -> Error {
    let places = if kind == GestureKind::Drag { "two places" } else { "a place" };
    Error::new(
        format_args!("`{}` needs {places}, and then `>`", kind.name()),
        format_args!(
            "write it like {}. A place is a text in straight double quotes, or a column and a \
             row that count from 1, like 12,3",
            example_of(kind)
        ),
    )
}
