//! The driver of a run whose steps come from a test, on another thread.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};

use crate::harness::render::crash::{self, Trace};
use crate::harness::screen::{Leftover, Scrolled, Size, Window};
use crate::harness::transcript::{
    Action, Doubt, Driver, Echo, Ending, KeyStep, Manner, Transcript, Unshowable, Warning,
};

pub struct Remote {
    steps: Receiver<KeyStep>,
    reports: Sender<Report>,
    step: KeyStep,
    last_window: Window,
    last_scrolled: Scrolled,
    /// How much of the output has been searched for a crash.
    searched: usize,
}

/// How the run stands when the program waits, or has ended.
pub struct Report {
    pub window: Window,
    pub unshowable: Unshowable,
    pub warnings: BTreeSet<Warning>,
    pub doubt: Option<Doubt>,
    pub trace: Option<Trace>,
    /// The `file:line` of the included step that it has come to.
    pub included: Option<Arc<str>>,
    pub end: Option<End>,
}

pub struct End {
    pub ending: Ending,
    pub keys_left: usize,
    pub leftovers: Vec<Leftover>,
    pub scrolled: Scrolled,
}

impl Remote {
    pub fn new(steps: Receiver<KeyStep>, reports: Sender<Report>) -> Self {
        let (last_window, last_scrolled) = (Window::blank(Size::USUAL), Scrolled::default());
        Self { steps, reports, step: KeyStep::default(), last_window, last_scrolled, searched: 0 }
    }

    fn report(&mut self, run: &Transcript, window: Window, end: Option<End>) {
        let ending = end.as_ref().map_or(&Ending::Stopped, |end| &end.ending);
        // A report may be known only once the rest of its line has come.
        let start =
            if end.is_some() { 0 } else { self.searched.saturating_sub(crash::LONGEST_SIGN) };
        let trace = Trace::in_run(&run.output, start, &run.actions, ending, &run.unshowable.values);
        self.searched = run.output.len();
        // Nobody listens once the test has dropped its terminal.
        let _ = self.reports.send(Report {
            window,
            unshowable: run.unshowable.clone(),
            warnings: run.warnings.clone(),
            doubt: run.timing.as_ref().and_then(|timing| timing.doubt),
            trace,
            included: run.actions.log().last().and_then(|step| step.included.clone()),
            end,
        });
    }
}

impl Driver for Remote {
    fn manner(&self) -> Manner {
        Manner::Steps
    }

    fn next_action(
        &mut self,
        so_far: &Transcript,
        window: Option<&Window>,
        _: Echo,
    ) -> Option<Action<'_>> {
        self.report(so_far, window?.clone(), None);
        self.step = self.steps.recv().ok()?;
        Some(Action::Step(&self.step))
    }

    fn watch_last_frame(&mut self, window: &Window, scrolled: &Scrolled) {
        (self.last_window, self.last_scrolled) = (window.clone(), scrolled.clone());
    }

    fn finish(&mut self, run: &Transcript) -> usize {
        let leftovers = [&run.leftovers[..], &self.last_window.leftovers].concat();
        let scrolled = std::mem::take(&mut self.last_scrolled);
        let end = End {
            ending: run.ending.clone(),
            keys_left: run.actions.keys_left,
            leftovers,
            scrolled,
        };
        self.report(run, self.last_window.clone(), Some(end));
        // The folders stay for as long as the test holds its terminal.
        while self.steps.recv().is_ok() {}
        0
    }
}
