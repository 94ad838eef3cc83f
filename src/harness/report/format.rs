//! The formats of the reports that `--format` offers.

use super::Console;
use super::destination::Destination;
use super::events::{Event, Reporter, Totals};
use super::html::HtmlReporter;
use super::json::JsonReporter;
use super::junit::JunitReporter;
use super::markdown::MarkdownReporter;
use crate::harness::support::error::{Error, Result};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Json,
    Junit,
    Html,
    Markdown,
}

impl Format {
    /// A reporter that writes to `destination`. A file says from now on that the run has
    /// not finished, so that no earlier pass is left there if this run is killed.
    pub fn open<'a>(
        self,
        destination: Destination,
        console: &'a Console,
    ) -> Result<Box<dyn Reporter + 'a>> {
        if destination.can_be_rewritten() {
            let unfinished = Error::new("the run did not finish", "look in its log for the cause");
            let event = Event::Ended { totals: &Totals::default(), error: Some(&unfinished) };
            self.reporter(destination.clone(), console).on(&event)?;
        }
        Ok(self.reporter(destination, console))
    }

    fn reporter(self, destination: Destination, console: &Console) -> Box<dyn Reporter + '_> {
        match self {
            Self::Json => Box::new(JsonReporter::new(destination)),
            Self::Html => Box::new(HtmlReporter::new(destination, console)),
            Self::Markdown => Box::new(MarkdownReporter::new(destination)),
            Self::Junit => Box::new(JunitReporter::new(destination)),
        }
    }
}
