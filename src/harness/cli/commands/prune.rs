//! `prune`: remove the goldens that have no session, and what killed runs have left.

use std::path::PathBuf;

use crate::harness::cli::app::{App, Exit};
use crate::harness::corpus::Root;
use crate::harness::store::inventory::{Inventory, StoredFile};
use crate::harness::store::{self, ownership};
use crate::harness::support::error::Result;
use crate::harness::support::visible::visible;
use crate::harness::support::wording::count;

#[derive(clap::Args)]
pub struct Args {
    /// List them, and remove nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let root = app.root()?;
    let (_, inventory) = Inventory::with_listing(&root)?;
    let mut orphans: Vec<PathBuf> = inventory.orphans.iter().map(StoredFile::path).collect();
    let mut kept = Vec::new();
    if ownership::leaves_root(&root, Root::SNAPSHOTS) {
        kept = std::mem::take(&mut orphans);
    }
    for path in &kept {
        app.console.warn(&format!(
            "{} has no session here, but lies outside the root, where another root may use it; \
             if none does, delete it yourself",
            path.display()
        ));
    }
    let drafts = ownership::abandoned_drafts(&root)?;
    for path in orphans.iter().chain(&drafts) {
        if !args.dry_run {
            store::remove_file(&root, path)?;
        }
        app.console.say(&(visible(&app.console.path(&path.to_string_lossy())) + "\n"));
    }
    let verb = if args.dry_run { "Would remove" } else { "Removed" };
    let mut what = count(orphans.len(), "orphaned golden");
    if !drafts.is_empty() {
        what += &format!(" and {}", count(drafts.len(), "temporary file"));
    }
    app.console.say(&format!("{verb} {what}.\n"));
    Ok(Exit::success_if(kept.is_empty()))
}
