//! Progress on stderr: a bar on a terminal, and elsewhere a line now and then for a long search.

use std::io::Write;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::events::{Event, Reporter};
use crate::harness::support::error::Result;
use crate::harness::support::wording::count;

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

/// It ends when it is dropped.
pub struct SearchProgress {
    pub bar: ProgressBar,
    _until: Sender<()>,
}

impl SearchProgress {
    /// `time` is the search's budget.
    pub fn start(steps: Option<usize>, doing: &'static str, time: Option<Duration>) -> Self {
        const BETWEEN_LINES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(60)];
        let bar = progress_bar(steps.unwrap_or(0), doing);
        if let (None, Ok(style)) =
            (steps, ProgressStyle::with_template("{prefix} {pos} {elapsed} {msg}"))
        {
            bar.set_style(style);
        }
        let [least, most] = BETWEEN_LINES;
        let between = time.map_or(most, |time| (time / 5).clamp(least, most));
        let (sender, receiver) = mpsc::channel();
        let shown = bar.clone();
        let say_lines = move || {
            while receiver.recv_timeout(between) == Err(RecvTimeoutError::Timeout) {
                let done = count(shown.position() as usize, "session");
                let seconds = shown.elapsed().as_secs();
                let line = format!("{doing}: {done} in {seconds} s, {}", shown.message());
                let _ = writeln!(std::io::stderr(), "{}", line.trim_end_matches([',', ' ']));
            }
        };
        if bar.is_hidden() {
            let _ = std::thread::Builder::new().spawn(say_lines);
        }
        Self { bar, _until: sender }
    }
}

impl Drop for SearchProgress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// The bar is gone when it is dropped.
fn progress_bar(steps: usize, doing: &'static str) -> ProgressBar {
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
