//! The editions of the golden format. What a run gives in a released one never changes.

use unicode_width::UnicodeWidthStr;

use super::widths;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edition {
    #[default]
    First = 1,
    Second = 2,
}

impl Edition {
    pub const LATEST: Self = Self::Second;

    pub fn numbered(number: u64) -> Option<Self> {
        [Self::First, Self::Second].into_iter().find(|edition| edition.number() == number)
    }

    pub fn number(self) -> u64 {
        self as u64
    }

    pub fn is_first(self) -> bool {
        self == Self::First
    }

    /// In columns.
    pub fn width_of(self, text: &str) -> usize {
        if self.is_first() { text.width() } else { widths::of_text(text) }
    }
}
