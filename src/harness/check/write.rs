//! What an outcome writes under `snapshots/`, by insta's conventions.

use super::Outcome;
use crate::harness::corpus::{GoldenKind, Root, Session};
use crate::harness::render::FreshGolden;
use crate::harness::store::ownership::claim_golden;
use crate::harness::store::{self, Stored, Update};
use crate::harness::support::error::Error;

pub enum Written {
    Nothing,
    Golden,
    Pending,
    /// No pending golden was left, since the golden is not ours to replace.
    Refused(Error),
    /// A file could not be written or removed, which fails the whole run.
    Failed(Error),
}

/// Stores the `fresh` text of a run that was judged against `stored`, if `update` says to.
pub fn store_run(
    root: &Root,
    session: &Session,
    update: Update,
    outcome: &Outcome,
    stored: &Stored,
    fresh: &FreshGolden,
) -> Written {
    let claim = || claim_golden(root, &session.name, GoldenKind::Accepted);
    let kind = match (outcome, update) {
        (Outcome::Passed, Update::Force)
            if !matches!(stored, Stored::AsSaved) && claim().is_ok() =>
        {
            GoldenKind::Accepted
        }
        (Outcome::New(_), Update::Unseen) => GoldenKind::Accepted,
        (Outcome::New(_) | Outcome::Changed(_), Update::Overwrite | Update::Force) => {
            GoldenKind::Accepted
        }
        (Outcome::New(_) | Outcome::Changed(_), Update::Pending | Update::Unseen) => {
            // A pending file would invite cargo-insta to replace a golden that is not ours.
            if let Err(refusal) = claim() {
                return Written::Refused(refusal);
            }
            GoldenKind::Pending
        }
        _ => return Written::Nothing,
    };
    match (store::save(root, session, kind, fresh.text()), kind) {
        (Ok(()), GoldenKind::Accepted) => Written::Golden,
        (Ok(()), GoldenKind::Pending) => Written::Pending,
        (Err(error), _) => Written::Failed(error),
    }
}
