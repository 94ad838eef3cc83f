//! One step of a session, as the page's script reads it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::cells::RowTable;
use crate::harness::check::leniency::Leniency;
use crate::harness::golden::{Event, Golden, Mark};
use crate::harness::render::Rendering;
use crate::harness::screen::Setting;
use crate::harness::support::span;
use crate::harness::support::visible::excerpt;

/// The keys of a step and a session's arguments are cut after so many characters.
pub const LONGEST_LABEL: usize = 2000;
const LONGEST_SETTING: usize = 30;

/// The steps of a run while they are made.
pub struct Steps<'a> {
    pub run: &'a Rendering,
    pub leniency: Leniency,
    pub all: Vec<PageStep>,
    pub table: RowTable,
}

#[derive(Serialize, Default)]
pub struct PageStep {
    /// How many lines or steps the run has typed.
    pub number: usize,
    /// The last of those; `None` at the start, and for a hidden line.
    pub typed: Option<String>,
    /// Rows are given by their numbers in the session's table.
    pub rows: Vec<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub differs: bool,
    /// Whether the run crashed or broke here.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_failed: bool,
    /// The program's own at the end of the step, in milliseconds and in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<(u128, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<PageFrame>,
}

/// What a frame has beside its rows. The first of two values is the old side's.
#[derive(Serialize)]
pub struct PageFrame {
    /// Columns and rows.
    pub size: [u16; 2],
    /// How many rows are above the window.
    pub scrolled: [usize; 2],
    /// The side that alone has this step.
    pub only: Option<Side>,
    /// The styles of all that has no other.
    pub bases: [Option<String>; 2],
    pub titles: [String; 2],
    #[serde(skip_serializing_if = "Look::are_usual")]
    pub looks: [Look; 2],
    /// The column and row of each cell that the mouse acted on.
    pub mouse: Vec<[u16; 2]>,
    /// Rows that are not on the screen: events, and the end of the run.
    pub marks: Vec<usize>,
}

/// What a program has set for the whole terminal.
#[derive(Serialize, Clone, Default, PartialEq)]
pub struct Look {
    /// Colours are kept under the numbers of `Setting::Colour`.
    colours: BTreeMap<usize, String>,
    cursor: String,
}

#[derive(Serialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Old,
    New,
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

    pub fn are_usual(looks: &[Self; 2]) -> bool {
        looks.iter().all(|look| *look == Self::default())
    }
}

impl PageStep {
    pub fn of(run: &Rendering, number: usize) -> Self {
        let time = run.actions.times.get(number).map(|&it| (it.as_millis(), span::written(it)));
        Self { number, time, ..Self::default() }
    }
}
