//! `prune`: remove the goldens that have no session.

use super::app::App;
use crate::harness::corpus::Corpus;
use crate::harness::error::Result;
use crate::harness::snapshot::store;
use crate::harness::visible::visible;
use crate::harness::wording::count;

#[derive(clap::Args)]
pub struct Args {
    /// List them, and remove nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(mut app: App, args: Args) -> Result<bool> {
    let orphans = Corpus::find(&mut app.config)?.orphans;
    app.console.say(
        &orphans.iter().map(|(name, kind)| visible(&kind.path(name)) + "\n").collect::<String>(),
    );
    if !args.dry_run {
        orphans.iter().try_for_each(|(name, kind)| store::remove(&app.root, name, *kind))?;
    }
    let verb = if args.dry_run { "Would remove" } else { "Removed" };
    app.console.say(&format!("{verb} {}.\n", count(orphans.len(), "orphaned golden")));
    Ok(true)
}
