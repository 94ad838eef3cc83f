//! Finds the golden that a renamed session has left behind: an orphan with the very same screen.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::inventory::Inventory;
use super::{file, ownership};
use crate::harness::corpus::{GoldenKind, Root};
use crate::harness::support::error::Result;
use crate::harness::support::hash_of;

pub struct Moves {
    orphans: Vec<String>,
    /// The orphans by the hash of their text. They are read only once a session is new.
    by_text: OnceLock<HashMap<u64, Vec<String>>>,
}

impl Moves {
    pub fn among(inventory: &Inventory) -> Self {
        let orphans = inventory.orphaned_goldens().map(|file| file.name.clone()).collect();
        Self { orphans, by_text: OnceLock::new() }
    }

    /// The name of an orphan that is still there and holds `text`.
    pub fn orphan_with(&self, root: &Root, text: &str) -> Option<&str> {
        if self.orphans.is_empty() || ownership::leaves_root(root, Root::SNAPSHOTS) {
            return None;
        }
        let by_text = self.by_text.get_or_init(|| {
            let mut by_text: HashMap<u64, Vec<String>> = HashMap::new();
            for name in &self.orphans {
                if let Some(text) = text_of(root, name) {
                    by_text.entry(hash_of(text.as_str())).or_default().push(name.clone());
                }
            }
            by_text
        });
        let mut likely = by_text.get(&hash_of(text))?.iter().map(String::as_str);
        likely.find(|name| text_of(root, name).as_deref() == Some(text))
    }

    /// Removes the orphan that holds `text`, which has just been saved under another name.
    pub fn remove_orphan_with(&self, root: &Root, text: &str) -> Result<Option<String>> {
        let Some(name) = self.orphan_with(root, text) else { return Ok(None) };
        // Its session may have come back during a long review.
        if root.extension_of(name).is_some() {
            return Ok(None);
        }
        let file = Root::golden_file(name, GoldenKind::Accepted);
        file::remove_file(root, file.as_ref())?;
        Ok(Some(file))
    }
}

fn text_of(root: &Root, name: &str) -> Option<String> {
    Some(file::load(root, name, GoldenKind::Accepted).ok()??.golden.into_text())
}
