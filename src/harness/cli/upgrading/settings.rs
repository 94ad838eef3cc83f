//! Sets `edition` and `expect_crash` in as few files of settings as will do.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use toml_edit::InlineTable;

use super::{Prospect, Tried};
use crate::harness::corpus::config::Config;
use crate::harness::corpus::config::edit::Edited;
use crate::harness::corpus::{Root, Session, names};
use crate::harness::store::ownership::claim_input;
use crate::harness::support::edition::Edition;
use crate::harness::support::error::Result;

/// Each file that changes, with its text. Inner folders come first, so that one which stays has
/// its own key before the folder above it moves.
pub fn changed_settings(
    config: &mut Config,
    all: &[Tried],
    staying: &BTreeSet<&str>,
) -> Result<Vec<(String, String)>> {
    let mut folders: BTreeMap<&str, Vec<&Tried>> = BTreeMap::new();
    for tried in all {
        let (mut folder, _) = names::split_folder(&tried.session.name);
        folders.entry(folder).or_default().push(tried);
        while !folder.is_empty() {
            (folder, _) = names::split_folder(folder);
            folders.entry(folder).or_default();
        }
    }
    let mut editions: HashMap<&str, Edition> = HashMap::new();
    let mut changed = Vec::new();
    for (folder, sessions) in folders {
        let file = Root::config_file(folder);
        let mut edited = Edited::open(config.root(), &file)?;
        let before = edited.text();
        let settings = config.unchecked_settings_of(&names::in_folder(folder, ""))?;
        let inherited = editions.get(names::split_folder(folder).0).copied().unwrap_or_default();
        let present = edited.edition().unwrap_or(inherited);
        let stays = staying.contains(folder);
        let has_own_key =
            |it: &Session| it.settings.place_of("edition") != settings.place_of("edition");
        let wanted = match sessions.iter().find(|it| !has_own_key(&it.session)) {
            Some(first) if stays => first.session.settings.edition,
            None if stays || (sessions.is_empty() && !folder.is_empty()) => present,
            _ => Edition::LATEST,
        };
        editions.insert(folder, wanted);
        if wanted != present {
            edited.set(None, &edition_key(wanted))?;
        }
        for Tried { session, prospect, .. } in sessions {
            let own_name = Some(names::split_folder(&session.name).1);
            let edition = if stays { session.settings.edition } else { Edition::LATEST };
            if has_own_key(session) || edition != wanted {
                edited.set(own_name, &edition_key(edition))?;
            }
            if matches!(prospect, Some(Prospect::Moves(found)) if found.needs_expect_crash && !stays)
            {
                edited.set(own_name, &InlineTable::from_iter([("expect_crash", true)]))?;
            }
        }
        if edited.text() != before {
            claim_input(config.root(), &file)?;
            changed.push((file, edited.text()));
        }
    }
    changed.reverse();
    Ok(changed)
}

fn edition_key(edition: Edition) -> InlineTable {
    InlineTable::from_iter([("edition", edition as i64)])
}
