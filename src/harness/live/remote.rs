//! The driver of a run whose steps come from a test, on another thread.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};

use crate::harness::render::{crash, hidden_in};
use crate::harness::screen::{Leftover, Size, Window};
use crate::harness::transcript::{
    Action, Doubt, Driver, Echo, Ending, KeyStep, Manner, Transcript, Unshowable, Warning,
};

pub struct Remote {
    steps: Receiver<KeyStep>,
    reports: Sender<Report>,
    step: KeyStep,
    last_window: Window,
    /// How much of the output has been searched for a crash.
    searched: usize,
}

/// How the run stands when the program waits, or has ended.
pub struct Report {
    pub window: Window,
    pub unshowable: Unshowable,
    pub warnings: BTreeSet<Warning>,
    pub doubt: Option<Doubt>,
    /// The message of a panic or a traceback.
    pub trace: Option<String>,
    /// The `file:line` of the included step that it has come to.
    pub included: Option<Arc<str>>,
    pub end: Option<End>,
}

pub struct End {
    pub ending: Ending,
    pub keys_left: usize,
    pub leftovers: Vec<Leftover>,
}

impl Remote {
    pub fn new(steps: Receiver<KeyStep>, reports: Sender<Report>) -> Self {
        let last_window = Window::blank(Size::USUAL);
        Self { steps, reports, step: KeyStep::default(), last_window, searched: 0 }
    }

    fn report(&mut self, run: &Transcript, window: Window, end: Option<End>) {
        let has_failed = end.as_ref().is_some_and(|end| end.ending != Ending::Exited(0));
        // A report may be known only once the rest of its line has come.
        let start =
            if end.is_some() { 0 } else { self.searched.saturating_sub(crash::LONGEST_SIGN) };
        let trace = crash::find_trace(&run.output[start..], has_failed);
        self.searched = run.output.len();
        // Nobody listens once the test has dropped its terminal.
        let _ = self.reports.send(Report {
            window,
            unshowable: run.unshowable.clone(),
            warnings: run.warnings.clone(),
            doubt: run.timing.as_ref().and_then(|timing| timing.doubt),
            trace: trace.map(|trace| hidden_in(&trace.message, &run.unshowable.values)),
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

    fn watch_last_window(&mut self, window: &Window) {
        self.last_window.clone_from(window);
    }

    fn finish(&mut self, run: &Transcript) -> usize {
        let leftovers = [&run.leftovers[..], &self.last_window.leftovers].concat();
        let end = End { ending: run.ending.clone(), keys_left: run.actions.keys_left, leftovers };
        self.report(run, self.last_window.clone(), Some(end));
        // The folders stay for as long as the test holds its terminal.
        while self.steps.recv().is_ok() {}
        0
    }
}
