//! The command that a report suggests after a failure.

use super::Console;
use crate::harness::check::{Checked, Outcome, Verdict, Written};

/// What the user can do about a failure. The first kind here that applies is suggested.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum NextStep {
    Review,
    Move { source: String },
    WritePending,
    Show { name: String, source: String },
    Prune,
}

impl NextStep {
    pub fn after(failure: &Checked) -> Option<Self> {
        match (failure.outcome.verdict(), &failure.written) {
            (_, Written::Pending) if matches!(failure.outcome, Outcome::Renamed(_)) => {
                Some(Self::Move { source: failure.source() })
            }
            (_, Written::Pending) => Some(Self::Review),
            (Verdict::Changed | Verdict::New, Written::Nothing) => Some(Self::WritePending),
            (Verdict::Broken | Verdict::Flaky, _) => {
                Some(Self::Show { name: failure.name.clone(), source: failure.source() })
            }
            (Verdict::Orphaned, _) => Some(Self::Prune),
            _ => None,
        }
    }

    /// Gives its purpose, and the command for it.
    pub fn in_words(&self, console: &Console) -> (&'static str, String) {
        match self {
            Self::Review => ("review the changes", console.command(&["review"])),
            Self::Move { source } => {
                ("move the golden", console.command(&["accept", &console.path(source)]))
            }
            Self::WritePending => (
                "write pending goldens for review",
                format!("INSTA_UPDATE=new {}", console.command(&[])),
            ),
            Self::Show { source, .. } => {
                ("see a session's whole screen", console.command(&["show", &console.path(source)]))
            }
            Self::Prune => ("remove the orphaned goldens", console.command(&["prune"])),
        }
    }
}
