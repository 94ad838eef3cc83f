//! `prune`: remove the goldens that have no session, and what killed runs have left.

use std::path::PathBuf;

use super::app::App;
use crate::harness::config::Config;
use crate::harness::corpus::{Corpus, StoredFile};
use crate::harness::error::Result;
use crate::harness::ownership;
use crate::harness::snapshot::store;
use crate::harness::visible::visible;
use crate::harness::wording::count;

#[derive(clap::Args)]
pub struct Args {
    /// List them, and remove nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(app: App, args: Args) -> Result<bool> {
    let orphans = Corpus::find(&mut Config::unread(app.root.clone()))?.orphans;
    let mut orphans: Vec<PathBuf> = orphans.iter().map(StoredFile::path).collect();
    let mut kept = Vec::new();
    if ownership::leaves_root(&app.root, "snapshots") {
        kept = std::mem::take(&mut orphans);
    }
    for path in &kept {
        app.console.warn(&format!(
            "{} has no session here, but lies outside the root, where another root may use it; \
             if none does, delete it yourself",
            path.display()
        ));
    }
    let drafts = ownership::abandoned_drafts(&app.root)?;
    for path in orphans.iter().chain(&drafts) {
        if !args.dry_run {
            store::remove_file(&app.root, path)?;
        }
        app.console.say(&(visible(&path.to_string_lossy()) + "\n"));
    }
    let verb = if args.dry_run { "Would remove" } else { "Removed" };
    let mut what = count(orphans.len(), "orphaned golden");
    if !drafts.is_empty() {
        what += &format!(" and {}", count(drafts.len(), "temporary file"));
    }
    app.console.say(&format!("{verb} {what}.\n"));
    Ok(kept.is_empty())
}
