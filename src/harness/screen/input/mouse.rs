//! One event of the mouse, and the bytes that xterm reports it with.

use std::fmt::{self, Display};

use super::{Encoding, Modifiers, Tracking, Wishes};

/// Added to each number, so that it is no control.
pub(super) const OFFSET: u16 = 32;
/// Added to the number of the button.
pub(super) const MOVED: u16 = 32;
pub(super) const NO_BUTTON: u16 = 3;
pub(super) const MODIFIER_SHIFT: u8 = 2;

/// A cell of the window, counting from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub column: u16,
    pub row: u16,
}

/// Each button has its number in a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Button {
    Left = 0,
    Middle = 1,
    Right = 2,
    WheelUp = 64,
    WheelDown = 65,
    WheelLeft = 66,
    WheelRight = 67,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Press(Button),
    Release(Button),
    /// The mouse moves with this button held.
    Move(Option<Button>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MouseEvent {
    pub motion: Motion,
    pub modifiers: Modifiers,
    pub at: Point,
}

impl Button {
    pub const ALL: [Self; 7] = [
        Self::Left,
        Self::Middle,
        Self::Right,
        Self::WheelUp,
        Self::WheelDown,
        Self::WheelLeft,
        Self::WheelRight,
    ];

    pub fn is_wheel(self) -> bool {
        !matches!(self, Self::Left | Self::Middle | Self::Right)
    }
}

impl Point {
    /// Whether a report in this encoding can name it.
    pub fn fits(self, encoding: Option<Encoding>) -> bool {
        encoding.is_some() || self.column.max(self.row) + OFFSET <= u8::MAX.into()
    }
}

impl Display for Point {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{},{}", self.column, self.row)
    }
}

impl MouseEvent {
    /// Gives no bytes if the program has not asked for such events.
    pub fn bytes(self, wishes: &Wishes) -> Vec<u8> {
        let is_sgr = wishes.encoding == Some(Encoding::Sgr);
        let (least, mut code) = match self.motion {
            Motion::Press(button) if !button.is_wheel() => (Tracking::Presses, button as u16),
            Motion::Press(wheel) => (Tracking::Buttons, wheel as u16),
            Motion::Release(button) if is_sgr => (Tracking::Buttons, button as u16),
            Motion::Release(_) => (Tracking::Buttons, NO_BUTTON),
            Motion::Move(Some(button)) => (Tracking::Drags, MOVED + button as u16),
            Motion::Move(None) => (Tracking::AllMotion, MOVED + NO_BUTTON),
        };
        if wishes.tracking < Some(least) {
            return Vec::new();
        }
        if wishes.tracking > Some(Tracking::Presses) {
            code += u16::from(self.modifiers.bits() << MODIFIER_SHIFT);
        }
        let Point { column, row } = self.at;
        let shifted = [code, column, row].map(|number| number + OFFSET);
        match wishes.encoding {
            Some(Encoding::Sgr) => {
                let last = if matches!(self.motion, Motion::Release(_)) { 'm' } else { 'M' };
                format!("\x1b[<{code};{column};{row}{last}").into()
            }
            Some(Encoding::Urxvt) => format!("\x1b[{};{column};{row}M", shifted[0]).into(),
            Some(Encoding::Utf8) => format!("\x1b[M{}", String::from_utf16_lossy(&shifted)).into(),
            None => [*b"\x1b[M", shifted.map(|number| number as u8)].concat(),
        }
    }
}
