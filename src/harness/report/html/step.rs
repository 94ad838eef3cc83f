//! One step of a session, as the page's script reads it.

use serde::Serialize;

use super::cells::RowTable;
use crate::harness::check::Screens;
use crate::harness::check::leniency::Leniency;
use crate::harness::report::drawing::Look;
use crate::harness::support::span;

/// The keys of a step and a session's arguments are cut after so many characters.
pub const LONGEST_LABEL: usize = 2000;

/// The steps of a run while they are made.
pub struct Steps<'a> {
    pub screens: &'a Screens,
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

#[derive(Serialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Old,
    New,
}

impl PageStep {
    pub fn of(screens: &Screens, number: usize) -> Self {
        let time = screens.steps.get(number).and_then(|step| step.time);
        let time = time.map(|time| (time.as_millis(), span::written(time)));
        Self { number, time, ..Self::default() }
    }
}
