//! The kinds of step that can be invented, and the strokes of each.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use fastrand::Rng;

use super::shape::words_in;
use super::stance::rows_moved_by;
use crate::harness::corpus::keys_file::{self, MAX_STROKES};
use crate::harness::os::Signal;
use crate::harness::screen::input::Button;
use crate::harness::screen::{Code, Key, Modifiers, Point, Size, Window};
use crate::harness::transcript::{Gesture, GestureKind, Place, Stroke};

/// What is typed into a field. The first is no command, so it can tell whether there is one.
pub const TYPINGS: [&str; 20] = [
    "é",
    "zq",
    "<BS*12>",
    "zq<Enter>",
    "漢字漢",
    "<漢*50>",
    "<é*90>",
    "<z*130>",
    "😀e\u{301}",
    "z é 漢<Enter>",
    "0",
    "-1",
    "<9*20>",
    "<Space>",
    r#"%s'"\([*"#,
    "é<BS>",
    "漢é<Left><BS>",
    "é漢<Left>z",
    "<Home><Del>",
    "<Left*12><BS>",
];
/// This typing is no word of any screen.
pub const NONSENSE: Move = Move::Typing(1);
/// This is the typing that empties a short field.
pub const RUBBING_OUT: Move = Move::Typing(2);
pub const PASTES: [&str; 4] = ["zq", "zq\nzz\n", "é\t漢😀", "\n"];
/// These keys arrive in one read, as from a quick hand, a slow line or a paste without brackets.
pub const BURSTS: [&str; 4] =
    ["zq<Enter>", "zq<Enter>zq<Enter>", "<Enter><Enter>", "<Down><Down><Enter>"];
/// A longer typing mostly goes as a burst, since each key costs a program a whole redraw.
const LONGEST_TYPED: usize = 16;
/// In every encoding, the mouse reaches this far.
const FARTHEST_CELL: u16 = 223;

/// These mostly quit, and a start is dear. So they are first tried at the end of a walk.
const LEAVING: &str = "qQ<C-c><C-d><C-q><C-x><F10>";

static LEAVING_KEYS: LazyLock<Vec<Stroke>> =
    LazyLock::new(|| keys_file::strokes_of(LEAVING, MAX_STROKES).unwrap_or_default());

/// It is the unit by which the generator learns. Most leave their details to chance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Move {
    Key(Key),
    /// One key, several times.
    Many(Key),
    /// The last round trip once more, or the last repeats twice over.
    Again,
    /// These four go by their places in `TYPINGS`, `PASTES`, `BURSTS` and the steps of the corpus.
    Typing(usize),
    Paste(usize),
    Burst(usize),
    Written(usize),
    /// The start of a word of the screen, as for a filter.
    ShownWord,
    Resize(Resize),
    Mouse(GestureKind, Aim),
    Focus,
    Wait,
    /// One key, twice in one read.
    Double(Key),
    HangUp,
    Terminate,
    /// The service at this place among the session's dies.
    Kill(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resize {
    Smallest,
    Narrow,
    Low,
    Small,
    Large,
    Usual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aim {
    Text,
    Edge,
    Anywhere,
}

/// What there is to make a step of at one moment.
pub struct Situation<'a> {
    pub window: &'a Window,
    pub size: Size,
    pub usual_size: Size,
    pub worth_repeating: Option<Vec<Stroke>>,
    pub written: &'a [Vec<Stroke>],
    pub services: &'a [Arc<str>],
    pub may_burst: bool,
}

impl Move {
    /// Gives the key that it ends with, where that may be a command.
    pub fn last_key(self) -> Option<Key> {
        let ends_in_enter = |keys: &str| keys.ends_with("<Enter>").then_some(Key::ENTER);
        match self {
            Self::Key(key) | Self::Many(key) | Self::Double(key) => Some(key),
            Self::Typing(index) => ends_in_enter(TYPINGS[index]),
            Self::Burst(index) => ends_in_enter(BURSTS[index]),
            _ => None,
        }
    }

    /// Whether the screen after it shows if text is taken there.
    pub fn tells_a_field(self) -> bool {
        matches!(self, Self::Typing(0) | NONSENSE | Self::ShownWord)
            || matches!(self, Self::Key(key) if key.text().is_some())
    }

    /// One key does as well as its repeats, and gives a shorter session. A program waits after Esc
    /// only to see whether more of a sequence comes.
    pub fn may_start_work(self) -> bool {
        !self.is_esc()
            && !matches!(self, Self::Many(_) | Self::Double(_) | Self::Again | Self::Wait)
    }

    pub fn is_esc(self) -> bool {
        self.last_key().is_some_and(|key| key.code == Code::Esc)
    }

    /// Gives no strokes if the move cannot be made now.
    pub fn strokes(self, now: &Situation, rng: &mut Rng) -> Vec<Stroke> {
        match self {
            Self::Key(key) => vec![Stroke::Press(key)],
            Self::Many(key) => {
                let times = if rows_moved_by(key).is_some() { [3, 12, 12] } else { [2, 2, 3] };
                vec![Stroke::Press(key); one_of(times, rng)]
            }
            Self::Again => now.worth_repeating.clone().unwrap_or_default(),
            Self::Typing(index) => {
                let keys = keys_file::strokes_of(TYPINGS[index], MAX_STROKES).unwrap_or_default();
                match now.may_burst && keys.len() > LONGEST_TYPED && rng.u8(..8) > 0 {
                    true => vec![Stroke::Burst(keys.iter().filter_map(Stroke::key).collect())],
                    false => keys,
                }
            }
            Self::Burst(index) => keys_file::burst_of(BURSTS[index]).into_iter().collect(),
            Self::Double(key) => vec![Stroke::Burst([key; 2].into())],
            Self::HangUp => vec![Stroke::HangUp],
            Self::Terminate => signal("TERM", None),
            Self::Kill(index) => signal("KILL", Some(Arc::clone(&now.services[index]))),
            Self::Paste(index) => {
                vec![Stroke::Paste(PASTES[index].repeat(one_of([1, 1, 40], rng)).into())]
            }
            Self::Written(index) => now.written[index].clone(),
            Self::ShownWord => {
                let words: Vec<String> =
                    now.window.rows.iter().flat_map(|row| words_in(&row.text)).collect();
                // A word that many rows have is seldom what a filter goes by.
                let is_rare = |word: &&String| words.iter().filter(|it| it == word).count() == 1;
                let rare: Vec<&String> = words.iter().filter(is_rare).collect();
                let word = rng.choice(rare).or(words.first()).cloned().unwrap_or_default();
                let letters = word.chars().take(one_of([1, 2, 3, 20], rng));
                letters.map(|letter| Stroke::Press(Key::plain(Code::Char(letter)))).collect()
            }
            Self::Resize(how) => vec![Stroke::Resize(how.size(now.usual_size, rng))],
            Self::Mouse(kind, aim) => {
                let mut gesture = Gesture::new(kind, Modifiers::default(), aim.place(now, rng));
                if kind == GestureKind::Drag {
                    gesture.to =
                        Some(one_of([Aim::Text, Aim::Edge, Aim::Anywhere], rng).place(now, rng));
                }
                let times = if kind.is_wheel() { one_of([1, 3, 30], rng) } else { 1 };
                vec![Stroke::Mouse(gesture.into()); times]
            }
            Self::Focus => vec![Stroke::Focus(rng.bool())],
            Self::Wait => {
                vec![Stroke::Wait(Duration::from_secs(one_of([2, 5, 5, 5, 5, 5, 70], rng)))]
            }
        }
    }
}

impl Resize {
    pub const ODD: [Self; 5] = [Self::Smallest, Self::Narrow, Self::Low, Self::Small, Self::Large];

    fn size(self, usual: Size, rng: &mut Rng) -> Size {
        let (columns, rows) = match self {
            Self::Smallest => (2, 2),
            Self::Narrow => (rng.u16(2..=20), usual.rows),
            Self::Low => (usual.columns, rng.u16(2..=6)),
            Self::Small => (rng.u16(2..=usual.columns), rng.u16(2..=usual.rows)),
            Self::Large => (rng.u16(130..=260), rng.u16(25..=50)),
            Self::Usual => (usual.columns, usual.rows),
        };
        Size { columns, rows }
    }
}

impl Aim {
    /// Each gesture comes with how much it deserves to be tried.
    pub const GESTURES: [(GestureKind, Self, f64); 9] = [
        (GestureKind::Click(Button::Left), Self::Text, 8.0),
        (GestureKind::Click(Button::Left), Self::Edge, 2.0),
        (GestureKind::Click(Button::Left), Self::Anywhere, 3.0),
        (GestureKind::Click(Button::Right), Self::Text, 1.0),
        (GestureKind::Click(Button::WheelUp), Self::Text, 1.5),
        (GestureKind::Click(Button::WheelDown), Self::Text, 1.5),
        (GestureKind::DoubleClick, Self::Text, 1.5),
        (GestureKind::Drag, Self::Text, 1.5),
        (GestureKind::Hover, Self::Anywhere, 1.0),
    ];

    fn place(self, now: &Situation, rng: &mut Rng) -> Place {
        let Size { columns, rows } = now.size;
        let (mut column, mut row) = (rng.u16(1..=columns), rng.u16(1..=rows));
        match self {
            Self::Text => {
                let cells = now.window.rows.iter().zip(1..=rows).flat_map(|(text, row)| {
                    let characters = text.text.chars().zip(1..=columns);
                    characters
                        .filter(|(it, _)| it.is_alphanumeric())
                        .map(move |(_, column)| (column, row))
                });
                (column, row) =
                    rng.choice(cells.collect::<Vec<(u16, u16)>>()).unwrap_or((column, row));
            }
            Self::Edge => {
                (column, row) = (one_of([1, column, columns], rng), one_of([1, row, rows], rng));
            }
            Self::Anywhere => {}
        }
        Place::Cell(Point { column: column.min(FARTHEST_CELL), row: row.min(FARTHEST_CELL) })
    }
}

pub fn is_leaving(key: Key) -> bool {
    LEAVING_KEYS.contains(&Stroke::Press(key))
}

fn signal(name: &str, service: Option<Arc<str>>) -> Vec<Stroke> {
    Signal::named(name).map(|signal| Stroke::Signal(signal, service)).into_iter().collect()
}

fn one_of<T: Copy, const N: usize>(all: [T; N], rng: &mut Rng) -> T {
    all[rng.usize(..N)]
}
