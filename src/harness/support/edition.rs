//! The editions of the golden format, and the one table of the rules that each chooses. What a run
//! gives in a released edition never changes.

use std::fmt::{self, Display};
use std::time::Duration;

use unicode_width::UnicodeWidthStr;

use super::widths;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Edition {
    #[default]
    First = 1,
    Second = 2,
    Third = 3,
}

pub struct Rules {
    /// After the first frame, a golden has only what has changed.
    pub has_short_frames: bool,
    /// The widths of characters are those of our own table.
    pub pins_widths: bool,
    /// A golden has the title, links, blinking, the bell and the like.
    pub sees_extras: bool,
    /// A golden has the modes that a program has left on, and the keys that it has left unread.
    pub sees_leftovers: bool,
    /// A panic or a traceback breaks a session.
    pub sees_crashes: bool,
    /// A golden of lines marks those that do not show, and says where a redraw begins.
    pub marks_typed_lines: bool,
    /// The colours of `elsewhere` are those of the largest area, and not of the most text.
    pub counts_painted_blanks: bool,
    /// A golden leaves out the keys of a password.
    pub hides_secrets: bool,
    /// Filters see the program's text alone.
    pub spares_notes: bool,
    /// The terminal knows kitty's protocol and modifyOtherKeys.
    pub has_modern_keys: bool,
    pub reports_mouse_modes: bool,
    /// A sandbox's path has one length, and is hidden even where it is boxed or cut.
    pub fixes_sandbox_path: bool,
    /// A program that is stopped gets SIGTERM first.
    pub stops_gently: bool,
    /// `COLORTERM` is set in a session with styles.
    pub has_true_colour: bool,
    /// Under the clock, a field gets a moment to draw a text that it has not shown yet.
    pub lets_fields_draw: bool,
    /// A word that the program ended before is taken for a secret.
    pub hides_unsent_words: bool,
    /// A golden has images, overlines, large rows, bytes that are not UTF-8 and executable files.
    pub sees_rare_things: bool,
    /// The terminal gives its present colours and its size in pixels when it is asked.
    pub answers_in_full: bool,
    /// Repeats, edits at the last column and edits of whole rows act as in xterm.
    pub edits_as_xterm: bool,
    /// A heading quotes a long paste or burst by its start, its length and a hash.
    pub shortens_pastes: bool,
    /// Under the clock, two readings of one thread differ.
    pub advances_readings: bool,
    /// Under the clock, some races between threads always end alike: those for a random device, for
    /// Go's `math/rand`, and at the start of Python.
    pub settles_races: bool,
    /// This is the default of the setting.
    pub key_gap: Duration,
}

const FIRST: Rules = Rules {
    has_short_frames: false,
    pins_widths: false,
    sees_extras: false,
    sees_leftovers: false,
    sees_crashes: false,
    marks_typed_lines: false,
    counts_painted_blanks: false,
    hides_secrets: false,
    spares_notes: false,
    has_modern_keys: false,
    reports_mouse_modes: false,
    fixes_sandbox_path: false,
    stops_gently: false,
    has_true_colour: false,
    lets_fields_draw: false,
    hides_unsent_words: false,
    sees_rare_things: false,
    answers_in_full: false,
    edits_as_xterm: false,
    shortens_pastes: false,
    advances_readings: false,
    settles_races: false,
    key_gap: Duration::ZERO,
};
const SECOND: Rules = Rules {
    has_short_frames: true,
    pins_widths: true,
    sees_extras: true,
    sees_leftovers: true,
    sees_crashes: true,
    marks_typed_lines: true,
    counts_painted_blanks: true,
    hides_secrets: true,
    spares_notes: true,
    has_modern_keys: true,
    reports_mouse_modes: true,
    fixes_sandbox_path: true,
    stops_gently: true,
    ..FIRST
};
const THIRD: Rules = Rules {
    has_true_colour: true,
    lets_fields_draw: true,
    hides_unsent_words: true,
    sees_rare_things: true,
    answers_in_full: true,
    edits_as_xterm: true,
    shortens_pastes: true,
    advances_readings: true,
    settles_races: true,
    key_gap: Duration::from_millis(50),
    ..SECOND
};

impl Edition {
    pub const LATEST: Self = Self::Third;

    pub fn numbered(number: u64) -> Option<Self> {
        [Self::First, Self::Second, Self::Third].into_iter().find(|it| it.number() == number)
    }

    pub fn number(self) -> u64 {
        self as u64
    }

    pub fn rules(self) -> &'static Rules {
        match self {
            Self::First => &FIRST,
            Self::Second => &SECOND,
            Self::Third => &THIRD,
        }
    }

    /// The width is in columns.
    pub fn width_of(self, text: &str) -> usize {
        if self.rules().pins_widths { widths::of_text(text) } else { text.width() }
    }
}

impl Display for Edition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "edition {}", self.number())
    }
}
