//! A progress bar on stderr, drawn only on a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::events::{Event, Reporter};
use crate::harness::support::error::Result;

#[derive(Default)]
pub struct ProgressReporter(Option<ProgressBar>);

impl Reporter for ProgressReporter {
    fn on(&mut self, event: &Event) -> Result<()> {
        match (event, &self.0) {
            (Event::Started { sessions, .. }, _) => {
                let bar = progress_bar(*sessions, "checking");
                self.0 = if bar.is_hidden() { None } else { Some(bar) };
            }
            (Event::Checked(_), Some(bar)) => bar.inc(1),
            (Event::Checked(_), None) => {}
            (Event::Ended { .. }, _) => self.0 = None,
        }
        Ok(())
    }
}

/// The bar is gone when it is dropped.
pub fn progress_bar(steps: usize, doing: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {pos}/{len} [{bar:30}] {elapsed} {msg}");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
    let bar = ProgressBar::new(steps as u64)
        .with_style(style)
        .with_prefix(doing)
        .with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}
