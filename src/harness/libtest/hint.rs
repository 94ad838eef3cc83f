//! What follows from a failed session under cargo: whether its test fails, and how to accept it.

use crate::harness::check::{Checked, Written};
use crate::harness::corpus::{GoldenKind, Root};
use crate::harness::store::cargo_insta;

/// How a change can be accepted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hint {
    WritePending,
    Review,
    OutOfSight,
}

pub fn fails_the_test(root: &Root, checked: &Checked) -> bool {
    // cargo-insta will find the pending golden, and fail in the test's place.
    let is_left_to_cargo_insta =
        || cargo_insta::is_pass_forced() && Hint::after(root, checked) == Some(Hint::Review);
    checked.outcome.verdict().is_failure() && !is_left_to_cargo_insta()
}

impl Hint {
    pub fn after(root: &Root, failure: &Checked) -> Option<Self> {
        match failure.written {
            Written::Pending => {
                let file = root.join(Root::golden_file(&failure.name, GoldenKind::Pending));
                Some(if cargo_insta::finds_pending(&file) {
                    Self::Review
                } else {
                    Self::OutOfSight
                })
            }
            Written::Nothing if failure.outcome.is_change() => Some(Self::WritePending),
            _ => None,
        }
    }

    pub fn text(self) -> &'static str {
        match self {
            Self::WritePending => {
                "No pending golden was written. To review the changes, run: cargo insta test --review"
            }
            Self::Review => "To review the changes, run: cargo insta review",
            Self::OutOfSight => {
                "cargo-insta may not find these changes: it searches only the package's own folder, \
                 less links and hidden, ignored or `target` folders, and with INSTA_PENDING_DIR only \
                 there. To accept them as shown, run the same tests with INSTA_UPDATE=always"
            }
        }
    }
}
