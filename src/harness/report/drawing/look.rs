//! What a program has set for the whole terminal: its colours, and the shape of its cursor.

use std::collections::BTreeMap;

use serde::Serialize;

use super::pen::Colour;
use crate::harness::golden::{Event, Golden, Mark};
use crate::harness::screen::{Setting, palette};
use crate::harness::support::visible::excerpt;

const LONGEST_SETTING: usize = 30;

#[derive(Serialize, Clone, Default, PartialEq)]
pub struct Look {
    /// Colours are kept under the numbers of `Setting::Colour`.
    colours: BTreeMap<usize, String>,
    cursor: String,
}

impl Look {
    pub fn after<'a>(mut self, marks: impl IntoIterator<Item = &'a Mark>) -> Self {
        for mark in marks {
            match mark {
                Mark::Event(Event::Set(Setting::CursorShape, shape)) => {
                    self.cursor = excerpt(shape, LONGEST_SETTING)
                }
                Mark::Event(Event::Set(Setting::Colour(number), colour)) if colour.is_empty() => {
                    self.colours.remove(number);
                }
                Mark::Event(Event::Set(Setting::Colour(number), colour)) => {
                    self.colours.insert(*number, excerpt(colour, LONGEST_SETTING));
                }
                _ => {}
            }
        }
        self
    }

    /// A transcript is drawn in one look, so what a program resets on its way out is passed over.
    pub fn of_transcript(golden: &Golden) -> Self {
        let is_reset =
            |mark: &&Mark| matches!(mark, Mark::Event(Event::Set(_, value)) if value.is_empty());
        Self::default()
            .after(golden.marks().iter().map(|(_, mark)| mark).filter(|mark| !is_reset(mark)))
    }

    /// Gives what the program has set in the place of `colour`, if it has.
    pub fn in_place_of(&self, colour: Colour) -> Option<Colour> {
        palette::parse(self.colours.get(&colour.number?)?).map(Colour::of_levels)
    }

    /// This is `block`, `bar` or `underline`, or empty for the usual one.
    pub fn cursor_shape(&self) -> &str {
        self.cursor.rsplit(' ').next().unwrap_or_default()
    }

    pub fn are_usual(looks: &[Self; 2]) -> bool {
        looks.iter().all(|look| *look == Self::default())
    }
}
