//! Sets `edition` and `expect_crash` in as few files of settings as will do.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use toml::{Table, Value};

use super::{Prospect, Tried};
use crate::harness::corpus::config::Config;
use crate::harness::corpus::config::edit::Edited;
use crate::harness::corpus::{Root, names};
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
        let wanted = match staying.contains(folder) {
            true if sessions.iter().all(|it| it.session.settings.edition.is_first()) => {
                Edition::First
            }
            true => settings.edition,
            false if sessions.is_empty() && !folder.is_empty() => present,
            false => Edition::Second,
        };
        editions.insert(folder, wanted);
        if wanted != present {
            edited.set(None, &edition_key(wanted))?;
        }
        for tried in sessions.into_iter().filter(|_| !staying.contains(folder)) {
            let Some(Prospect::Moves(found)) = &tried.prospect else { continue };
            let own_name = Some(names::split_folder(&tried.session.name).1);
            if tried.session.settings.place_of("edition") != settings.place_of("edition") {
                edited.set(own_name, &edition_key(Edition::Second))?;
            }
            if found.needs_expect_crash {
                edited.set(own_name, &Table::from_iter([("expect_crash".into(), true.into())]))?;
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

fn edition_key(edition: Edition) -> Table {
    Table::from_iter([("edition".into(), Value::Integer(edition as i64))])
}
