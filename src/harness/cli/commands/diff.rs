//! `diff`: show how the goldens differ from those of a git revision.

use std::path::PathBuf;
use std::sync::Arc;

use crate::harness::check::{Checked, Outcome, Subject, revised};
use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::selection::Selection;
use crate::harness::report::events::{Broadcast, Reporter};
use crate::harness::report::{Destination, Format, Listing, TextReporter};
use crate::harness::store::history::History;
use crate::harness::support::error::Result;
use crate::harness::support::interrupt;
use crate::harness::support::wording::count;

#[derive(clap::Args)]
pub struct Args {
    /// A commit, a branch or a tag
    #[arg(value_name = "REV", default_value = "HEAD")]
    revision: String,
    #[command(flatten)]
    selection: Selection,
    /// Write the report in this format to stdout, in the place of the text
    #[arg(long, value_enum)]
    format: Option<ReviewFormat>,
    /// Write the --format report to this file, and print the text
    #[arg(long, value_name = "FILE", requires = "format")]
    out: Option<PathBuf>,
}

/// The formats that are for people. The others tell of tests that have run.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ReviewFormat {
    Html,
    Markdown,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let mut reporters: Vec<Box<dyn Reporter>> = Vec::new();
    if args.format.is_none() || args.out.is_some() {
        reporters.push(Box::new(TextReporter::new(app.console, Listing::Unwanted)));
    }
    if let Some(format) = args.format {
        let format = match format {
            ReviewFormat::Html => Format::Html,
            ReviewFormat::Markdown => Format::Markdown,
        };
        let destination = Destination::new(args.out.as_deref(), app.root().ok().as_ref())?;
        reporters.push(format.open(destination, app.console)?);
    }
    let mut broadcast = Broadcast::to(reporters);
    let result = compare(app, &args, &mut broadcast);
    Ok(Exit::success_if(broadcast.end(result)?.is_pass()))
}

fn compare(app: &App, args: &Args, broadcast: &mut Broadcast) -> Result<()> {
    let root = app.root()?;
    let mut history = History::since(&root, &args.revision)?;
    let names = args.selection.apply_by(app, &root, history.names(), String::as_str)?;
    if history.pending > 0 {
        let pending = count(history.pending, "pending golden");
        let review = app.console.command(&["review"]);
        app.console
            .warn(&format!("{pending} left out, as only accepted ones count; run: {review}"));
    }
    let about = format!("{} against {}", count(names.len(), "golden"), args.revision);
    broadcast.start(names.len(), vec![about], Subject::Goldens);
    let revision = Arc::from(args.revision.as_str());
    let keeps_screens = args.format == Some(ReviewFormat::Html);
    for name in &names {
        interrupt::check()?;
        match history.versions_of(name) {
            Ok(None) => broadcast.pass_over_one(),
            Ok(Some(versions)) => {
                broadcast.add(&revised::checked(name, versions, &revision, keeps_screens));
            }
            Err(error) => broadcast.add(&Checked::of_golden(name, Outcome::UnusableGolden(error))),
        }
    }
    Ok(())
}
