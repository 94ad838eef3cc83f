//! The kinds of difference between two runs, by which those that are one and the same are known.

use std::collections::BTreeSet;

use crate::harness::render::Rendering;
use crate::harness::transcript::Broken;

/// Equal for differences that are taken to be the same.
/// The numbers are those of messages in a catalog.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    /// At least one of the two runs broke.
    Broke([Option<Broken>; 2]),
    /// Only one run crashed, or the two crashed with different messages.
    Crashed([Option<usize>; 2]),
    /// One went on to another question than the other, or ended.
    Path {
        next: [Option<usize>; 2],
        first_change: [Option<usize>; 2],
    },
    Numbers(Place),
    Status([Option<i32>; 2]),
    /// What is left on in it.
    Terminal,
    Files,
    /// The first frames of keys that differ, by the signature of their diff.
    Frames(u64),
    /// Whatever else keeps two runs of lines from being equal.
    Whole,
    /// The number stands for the words that one has in the place of the other's, wherever that
    /// happens.
    Wording(u64),
    /// Both crashed alike, and their runtimes said so in different ways.
    CrashReport,
    Case,
    Punctuation,
    Space,
    EndOfInput,
}

/// Which lines differ. One without words is known only by the prompt that it answers.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub messages: [Option<usize>; 2],
    pub prompt: Option<usize>,
}

pub type Operation = BTreeSet<String>;

pub struct Difference {
    pub kind: Kind,
    /// Tells apart the wrong numbers of one message: `/` for the typed line `7 / 2`. For keys, it has
    /// the kinds of stroke in the last step.
    pub operation: Operation,
    /// How many lines had been typed.
    pub turn: usize,
}

impl Kind {
    /// A wrong result comes before a rewording, and that before what an option can overlook.
    pub fn rank(&self) -> u8 {
        match self {
            Self::Wording(_) | Self::CrashReport => 1,
            Self::Case | Self::Punctuation | Self::Space => 2,
            Self::EndOfInput => 3,
            _ => 0,
        }
    }
}

impl Difference {
    pub fn of_break(runs: [&Rendering; 2]) -> Self {
        let failed = runs.iter().filter(|run| run.failure().is_some());
        let turn = failed.map(|run| run.typed_until_failure()).max().unwrap_or(0);
        Self {
            turn,
            ..Self::of_whole(Kind::Broke(runs.map(|run| Some(run.failure()?.kind()))), runs)
        }
    }

    pub fn of_whole(kind: Kind, [ours, theirs]: [&Rendering; 2]) -> Self {
        let turn = ours.actions.typed().len().max(theirs.actions.typed().len());
        Self { kind, operation: Operation::new(), turn }
    }
}
