//! Which inputs a program has asked its terminal for, and in which form.

use super::CursorKeys;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wishes {
    pub cursor_keys: CursorKeys,
    /// The flags of kitty's keyboard protocol.
    pub kitty: u8,
    /// The level of xterm's modifyOtherKeys.
    pub other_keys: u8,
    pub tracking: Option<Tracking>,
    pub encoding: Option<Encoding>,
    /// Whether the wheel presses the arrows while the mouse is not tracked.
    pub wheel_as_arrows: bool,
    pub brackets_paste: bool,
    pub reports_focus: bool,
}

/// What is reported of the mouse, by the number of its mode. Each has all of those before it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Tracking {
    Presses = 9,
    Buttons = 1000,
    Drags = 1002,
    AllMotion = 1003,
}

/// Each encoding has the number of its mode. With none, each number of a report is one byte, as in
/// X10.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Utf8 = 1005,
    Sgr = 1006,
    Urxvt = 1015,
}

const FOCUS_EVENTS: u16 = 1004;
const ALTERNATE_SCROLL: u16 = 1007;
const BRACKETED_PASTE: u16 = 2004;

impl Wishes {
    /// Follows the private modes of the mouse, and passes over all others.
    pub fn set_mouse_mode(&mut self, mode: u16, is_on: bool) {
        if let Some(tracking) = Tracking::numbered(mode) {
            // As in xterm, to reset any of them ends whichever is on.
            self.tracking = is_on.then_some(tracking);
        } else if let Some(encoding) = Encoding::numbered(mode) {
            self.encoding =
                if is_on { Some(encoding) } else { self.encoding.filter(|on| *on != encoding) };
        } else if mode == ALTERNATE_SCROLL {
            self.wheel_as_arrows = is_on;
        }
    }

    /// What asks a terminal that has the `old` wishes for these, but for the arrows and the wheel.
    pub fn sequences_from(&self, old: &Self) -> String {
        let modes_of = |wishes: &Self| {
            [
                wishes.tracking.map(|tracking| tracking as u16),
                wishes.encoding.map(|encoding| encoding as u16),
                wishes.brackets_paste.then_some(BRACKETED_PASTE),
                wishes.reports_focus.then_some(FOCUS_EVENTS),
            ]
        };
        let mut sequences = String::new();
        for (old, new) in
            modes_of(old).into_iter().zip(modes_of(self)).filter(|(old, new)| old != new)
        {
            sequences.extend(old.map(|mode| format!("\x1b[?{mode}l")));
            sequences.extend(new.map(|mode| format!("\x1b[?{mode}h")));
        }
        if self.kitty != old.kitty {
            sequences.extend((old.kitty != 0).then_some("\x1b[<u"));
            sequences.extend((self.kitty != 0).then(|| format!("\x1b[>{}u", self.kitty)));
        }
        if self.other_keys != old.other_keys {
            sequences += &format!("\x1b[>4;{}m", self.other_keys);
        }
        sequences
    }

    /// Returns `None` unless it is a mode of the mouse.
    pub fn has_mouse_mode(&self, mode: u16) -> Option<bool> {
        match (Tracking::numbered(mode), Encoding::numbered(mode)) {
            (None, None) => (mode == ALTERNATE_SCROLL).then_some(self.wheel_as_arrows),
            (None, encoding) => Some(self.encoding == encoding),
            (tracking, _) => Some(self.tracking == tracking),
        }
    }
}

impl Tracking {
    fn numbered(mode: u16) -> Option<Self> {
        let all = [Self::Presses, Self::Buttons, Self::Drags, Self::AllMotion];
        all.into_iter().find(|it| *it as u16 == mode)
    }
}

impl Encoding {
    fn numbered(mode: u16) -> Option<Self> {
        [Self::Utf8, Self::Sgr, Self::Urxvt].into_iter().find(|it| *it as u16 == mode)
    }
}
