//! What a program does to a terminal beside filling its cells. Edition 1 sees none of it.

use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extras {
    /// These settings are not as a terminal starts.
    pub settings: BTreeMap<Setting, Arc<[u8]>>,
    /// The bell has rung so often since the program started.
    pub bells: usize,
    pub flashes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setting {
    Title,
    Clipboard,
    /// What the middle button pastes.
    Selection,
    CursorShape,
    /// After the 256 of the palette come those of the text, the background and the cursor.
    Colour(usize),
}

/// A state in which the shell should not get the terminal back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leftover {
    RawMode,
    NoEcho,
    AlternateScreen,
    HiddenCursor,
    Colour,
    Margins,
    NoWrapping,
    Mouse,
    Paste,
    Focus,
    KittyKeys,
    ModifyOtherKeys,
}

impl Setting {
    /// Whether its value is the program's own text.
    pub fn is_text(self) -> bool {
        matches!(self, Self::Title | Self::Clipboard | Self::Selection)
    }
}

impl Leftover {
    pub fn list(leftovers: &[Self]) -> String {
        leftovers.iter().map(|leftover| leftover.in_words()).collect::<Vec<&str>>().join(", ")
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::RawMode => "raw mode",
            Self::NoEcho => "no echo",
            Self::AlternateScreen => "alternate screen",
            Self::HiddenCursor => "hidden cursor",
            Self::Colour => "colour or style set",
            Self::Margins => "scroll margins",
            Self::NoWrapping => "no line wrap",
            Self::Mouse => "mouse reporting",
            Self::Paste => "bracketed paste",
            Self::Focus => "focus reporting",
            Self::KittyKeys => "kitty keyboard",
            Self::ModifyOtherKeys => "modifyOtherKeys",
        }
    }
}
