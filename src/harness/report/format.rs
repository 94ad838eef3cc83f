//! The formats of the reports for machines.

use std::path::Path;

use super::destination::Destination;
use super::events::{Event, Reporter, Totals};
use super::json::JsonReporter;
use super::junit::JunitReporter;
use crate::harness::support::error::{Error, Result};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Json,
    Junit,
}

impl Format {
    /// A reporter that writes to `file`, or else to stdout. The file says from now on that the run
    /// has not finished, so that no earlier pass is left there if this run is killed.
    pub fn open(self, file: Option<&Path>) -> Result<Box<dyn Reporter>> {
        let destination = Destination::new(file)?;
        if destination.can_be_rewritten() {
            let unfinished = Error::new("the run did not finish", "look in its log for the cause");
            let event = Event::Ended { totals: &Totals::default(), error: Some(&unfinished) };
            self.reporter(destination.clone()).on(&event)?;
        }
        Ok(self.reporter(destination))
    }

    fn reporter(self, destination: Destination) -> Box<dyn Reporter> {
        match self {
            Self::Json => Box::new(JsonReporter::new(destination)),
            Self::Junit => Box::new(JunitReporter::new(destination)),
        }
    }
}
