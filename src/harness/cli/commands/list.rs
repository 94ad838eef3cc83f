//! `list`: print the names of the sessions.

use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::selection::Selection;
use crate::harness::corpus::discover::Listing;
use crate::harness::support::error::Result;
use crate::harness::support::visible::visible;

pub fn run(app: &App, selection: Selection) -> Result<Exit> {
    let root = app.root()?;
    let listing = Listing::of(&root)?;
    let names = selection.apply_by(app, &root, listing.names().collect(), |name| name)?;
    app.console.say(&names.into_iter().map(|name| visible(name) + "\n").collect::<String>());
    Ok(Exit::Success)
}
