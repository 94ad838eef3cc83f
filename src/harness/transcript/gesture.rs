//! One use of the mouse, such as a click or a drag, and the places that it is aimed at.

use std::fmt::{self, Display};

use crate::harness::screen::input::{Button, Tracking};
use crate::harness::screen::{Modifiers, Point, Wishes};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::wording::quoted;

#[derive(Clone, Debug, PartialEq)]
pub struct Gesture {
    pub kind: GestureKind,
    pub modifiers: Modifiers,
    pub at: Place,
    /// Where a drag ends.
    pub to: Option<Place>,
    /// Whether it is one of the later times of `*N`, which stay where the first was.
    pub is_repeat: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GestureKind {
    /// With a button of the wheel, it is one notch.
    Click(Button),
    DoubleClick,
    Hover,
    Drag,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Cell(Point),
    /// The number tells which of several it is, counting from 1.
    Text(String, Option<usize>),
}

impl GestureKind {
    pub const NAMES: [(&str, Self); 10] = [
        ("click", Self::Click(Button::Left)),
        ("middle-click", Self::Click(Button::Middle)),
        ("right-click", Self::Click(Button::Right)),
        ("double-click", Self::DoubleClick),
        ("hover", Self::Hover),
        ("drag", Self::Drag),
        ("wheel-up", Self::Click(Button::WheelUp)),
        ("wheel-down", Self::Click(Button::WheelDown)),
        ("wheel-left", Self::Click(Button::WheelLeft)),
        ("wheel-right", Self::Click(Button::WheelRight)),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES.into_iter().find(|(_, kind)| *kind == self).map_or("", |(name, _)| name)
    }

    /// Fails if it would go nowhere.
    pub fn check_heard(self, wishes: &Wishes) -> Result<()> {
        let is_up_or_down = matches!(self, Self::Click(Button::WheelUp | Button::WheelDown));
        let cause = match wishes.tracking {
            None if is_up_or_down && wishes.wheel_as_arrows => return Ok(()),
            None => "has not turned mouse reporting on",
            Some(tracking) if self == Self::Hover && tracking < Tracking::AllMotion => {
                "has not asked for the mouse's movements (mode 1003)"
            }
            Some(Tracking::Presses) if self.is_wheel() || self == Self::Drag => {
                "has asked only for presses of the buttons (mode 9)"
            }
            Some(_) => return Ok(()),
        };
        Err(Error::new(
            format_args!("the program {cause}, so <{}> would go nowhere", self.name()),
            "turn the mouse on in the program or in its settings, or use keys here",
        ))
    }

    pub fn is_wheel(self) -> bool {
        matches!(self, Self::Click(button) if button.is_wheel())
    }
}

impl Gesture {
    pub fn new(kind: GestureKind, modifiers: Modifiers, at: Place) -> Self {
        Self { kind, modifiers, at, to: None, is_repeat: false }
    }

    /// Whether the window is searched for a text first.
    pub fn needs_the_window(&self) -> bool {
        let mut places = [&self.at].into_iter().chain(&self.to);
        !self.is_repeat && places.any(|place| matches!(place, Place::Text(..)))
    }
}

/// What stands between `<` and `>`.
impl Display for Gesture {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.modifiers, self.kind.name())?;
        [&self.at].into_iter().chain(&self.to).try_for_each(|place| match place {
            Place::Cell(point) => write!(out, " {point}"),
            Place::Text(text, None) => write!(out, " {}", quoted(text)),
            Place::Text(text, Some(number)) => write!(out, " {} {number}", quoted(text)),
        })
    }
}
