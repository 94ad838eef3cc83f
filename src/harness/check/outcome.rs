//! What became of a session, as data. The words for it are the reporters'.

use std::sync::Arc;
use std::time::Duration;

use super::Restyle;
use crate::harness::diff::Diff;
use crate::harness::support::edition::Edition;
use crate::harness::support::error::Error;
use crate::harness::transcript::{Broken, Form, Timing};

pub enum Outcome {
    Passed,
    /// The golden was written because `INSTA_UPDATE` said so. This counts as a pass.
    Updated,
    Skipped {
        reason: String,
    },
    Changed(Box<Mismatch>),
    /// There is no golden. The diff adds every line.
    New(Box<Diff>),
    /// There is no golden, but the orphan of this name has the same screen.
    Renamed(String),
    Flaky(Box<Disagreement>),
    Broken(Box<Breakdown>),
    /// The session's file cannot be typed.
    UnusableSession(Error),
    UnusableGolden(Error),
    /// There is a golden, but no session.
    Orphaned,
    Revised(Box<Revised>),
}

/// How a golden differs from what it was in a git revision.
pub struct Revised {
    pub revision: Arc<str>,
    /// The session's name in the revision, if that was another.
    pub old_name: Option<String>,
    pub alteration: Alteration,
}

pub enum Alteration {
    Changed(Diff, Option<Oddity>),
    /// The text differs, but only in how the frames are stored or in keys that are hidden.
    Unseen {
        editions: [Option<Edition>; 2],
    },
    /// The diff adds every line.
    Added(Diff),
    Removed,
    OnlyName,
}

/// How a run differs from a golden or from another run.
pub struct Mismatch {
    pub spot: Spot,
    pub diff: Diff,
    pub oddity: Option<Oddity>,
}

/// A cause of a mismatch that its diff does not make plain.
pub enum Oddity {
    OnlyTrailingSpaces,
    OnlyStyles(Vec<Restyle>),
    /// The session was edited. The golden has these keys where it now has others, or has ended.
    OtherStep(String),
    ConflictMarkers {
        line: usize,
    },
    OtherEdition {
        of_golden: Edition,
        of_session: Edition,
    },
}

/// How a run ended that can never become a golden.
pub struct Breakdown {
    pub cause: Broken,
    pub last: LastScreen,
}

/// The end of a run's screen.
pub struct LastScreen {
    pub spot: Spot,
    /// The text is escaped.
    pub text: String,
    pub lines_before: usize,
    /// Whether there were more lines than that.
    pub has_gap: bool,
}

/// How a later run of a session differs from its first, which was not broken.
pub enum Disagreement {
    Differs { run: u32, mismatch: Mismatch, timing: Option<Box<Timing>> },
    Broke { run: u32, breakdown: Breakdown },
}

/// A moment in the dialogue.
pub struct Spot {
    pub form: Form,
    /// The last line typed before it, if any was.
    pub after: Option<LastLine>,
    pub input_had_ended: bool,
    /// The program's own, under the clock.
    pub time: Option<Duration>,
    /// Whether an executable has got nothing yet but its surroundings.
    pub is_at_start: bool,
    /// What the confinement did not let the program do in this run.
    pub denial: Option<Box<Error>>,
}

/// The texts are short and safe to print.
pub struct LastLine {
    /// The number counts the lines of the session's file.
    pub number: usize,
    /// This is `None` for a line typed with echo off, which stays out of logs.
    pub text: Option<String>,
    pub prompt: String,
    /// The `file:line` of the last included step that it came to.
    pub included: Option<String>,
}

/// The kinds of outcome that users are told of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Verdict {
    Passed,
    Updated,
    Skipped,
    Changed,
    New,
    Flaky,
    Broken,
    Orphaned,
    Removed,
    Renamed,
}

impl Outcome {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Passed => Verdict::Passed,
            Self::Updated => Verdict::Updated,
            Self::Skipped { .. } => Verdict::Skipped,
            Self::Changed(_) => Verdict::Changed,
            Self::New(_) | Self::Renamed(_) => Verdict::New,
            Self::Flaky(_) => Verdict::Flaky,
            Self::Broken(_) | Self::UnusableSession(_) | Self::UnusableGolden(_) => Verdict::Broken,
            Self::Orphaned => Verdict::Orphaned,
            Self::Revised(revised) => match revised.alteration {
                Alteration::Changed(..) | Alteration::Unseen { .. } => Verdict::Changed,
                Alteration::Added(_) => Verdict::New,
                Alteration::Removed => Verdict::Removed,
                Alteration::OnlyName => Verdict::Renamed,
            },
        }
    }

    /// Whether the run gave a sound screen that is not its golden, and so can be accepted.
    pub fn is_change(&self) -> bool {
        matches!(self, Self::Changed(_) | Self::New(_) | Self::Renamed(_))
    }
}

impl Verdict {
    pub const ALL: [Self; 10] = [
        Self::Passed,
        Self::Updated,
        Self::Skipped,
        Self::Changed,
        Self::New,
        Self::Flaky,
        Self::Broken,
        Self::Orphaned,
        Self::Removed,
        Self::Renamed,
    ];

    /// The others come only from a comparison with a git revision.
    pub fn can_come_from_a_run(self) -> bool {
        !matches!(self, Self::Removed | Self::Renamed)
    }

    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Passed | Self::Updated | Self::Skipped)
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Updated => "updated",
            Self::Skipped => "skipped",
            Self::Changed => "changed",
            Self::New => "new",
            Self::Flaky => "flaky",
            Self::Broken => "broken",
            Self::Orphaned => "orphaned",
            Self::Removed => "removed",
            Self::Renamed => "renamed",
        }
    }
}
