//! The calls that make a step. Rust's `Terminal` has a method for each, and the protocol an `op`.

use std::time::Duration;

use serde::Deserialize;

use crate::harness::corpus::keys_file::{self, MAX_STROKES};
use crate::harness::screen::input::Button;
use crate::harness::screen::{Code, Key, Modifiers, Point};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::span;
use crate::harness::transcript::{Expectation, Gesture, GestureKind, KeyStep, Place, Stroke};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Call {
    Press { keys: String },
    TypeText { text: String },
    Paste { text: String },
    Burst { keys: String },
    Click { text: String },
    ClickAt { column: u16, row: u16 },
    Wait { seconds: f64 },
    WaitFor { text: String },
    WaitForNot { text: String },
    WaitForMatch { pattern: String },
    WaitForNoMatch { pattern: String },
    ExpectMatch { pattern: String },
    ExpectNoMatch { pattern: String },
    Signal { name: String },
    SignalService { name: String, service: String },
    Run { command: String },
    Hangup {},
    Look {},
}

impl Call {
    pub const NAMES: [&str; 18] = [
        "press",
        "type_text",
        "paste",
        "burst",
        "click",
        "click_at",
        "wait",
        "wait_for",
        "wait_for_not",
        "wait_for_match",
        "wait_for_no_match",
        "expect_match",
        "expect_no_match",
        "signal",
        "signal_service",
        "run",
        "hangup",
        "look",
    ];

    /// Gives the step, with the line that a `.keys` file would have for it.
    pub fn into_step(self) -> Result<KeyStep> {
        let strokes = self.strokes()?;
        Ok(match self {
            // A file drops the spaces at the ends of a line, and a line that begins with `#`.
            Self::Press { keys } if keys.trim_ascii() == keys && !keys.starts_with('#') => {
                KeyStep { line: 0, text: keys, strokes }
            }
            _ => KeyStep::written_anew(strokes),
        })
    }

    fn strokes(&self) -> Result<Vec<Stroke>> {
        let stroke = match self {
            Self::Look {} => return Ok(Vec::new()),
            Self::Press { keys } => return keys_file::strokes_of(keys, MAX_STROKES),
            Self::TypeText { text } => return keys_that_type(text),
            Self::Paste { text } => Stroke::paste_of(&text.replace("\r\n", "\n"))?,
            Self::Burst { keys } => keys_file::burst_of(keys)?,
            Self::Click { text } => click_on(Place::Text(text.clone(), None)),
            &Self::ClickAt { column, row } => click_on(Place::Cell(Point { column, row })),
            Self::Wait { seconds } => Stroke::Wait(length_of(*seconds)?),
            Self::WaitFor { text } => Stroke::WaitFor(Expectation::of_text(text, true)?),
            Self::WaitForNot { text } => Stroke::WaitFor(Expectation::of_text(text, false)?),
            Self::WaitForMatch { pattern } => {
                Stroke::WaitFor(Expectation::of_pattern(pattern, true)?)
            }
            Self::WaitForNoMatch { pattern } => {
                Stroke::WaitFor(Expectation::of_pattern(pattern, false)?)
            }
            Self::ExpectMatch { pattern } => {
                Stroke::Expect(Expectation::of_pattern(pattern, true)?)
            }
            Self::ExpectNoMatch { pattern } => {
                Stroke::Expect(Expectation::of_pattern(pattern, false)?)
            }
            Self::Signal { name } => Stroke::Signal(keys_file::signal_named(name)?, None),
            Self::SignalService { name, service } => {
                Stroke::Signal(keys_file::signal_named(name)?, Some(service.as_str().into()))
            }
            Self::Run { command } => Stroke::Run(command.as_str().into()),
            Self::Hangup {} => Stroke::HangUp,
        };
        Ok(vec![stroke])
    }
}

/// A line break is Enter.
pub fn keys_that_type(text: &str) -> Result<Vec<Stroke>> {
    let key_of = |character: char| match Code::of_character(character) {
        Some(code) => Ok(Stroke::Press(Key::plain(code))),
        None => Err(Error::new(
            format_args!("no key types U+{:04X}", u32::from(character)),
            r#"press a key by its name, like `press("<C-c>")`"#,
        )),
    };
    text.replace("\r\n", "\r").replace('\n', "\r").chars().map(key_of).collect()
}

fn click_on(place: Place) -> Stroke {
    Stroke::Mouse(
        Gesture::new(GestureKind::Click(Button::Left), Modifiers::default(), place).into(),
    )
}

fn length_of(seconds: f64) -> Result<Duration> {
    let length = Duration::try_from_secs_f64(seconds).ok().filter(|it| *it <= span::LONGEST);
    length.ok_or_else(|| Error::new("a wait must be from 0 up to 100000 hours", "give such a time"))
}
