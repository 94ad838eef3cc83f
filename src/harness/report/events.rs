//! The one stream of events that every reporter listens to.

use std::time::{Duration, Instant};

use crate::harness::check::{Checked, Subject, Verdict, Written};
use crate::harness::support::error::{Error, Result};

pub enum Event<'a> {
    /// The sessions are chosen. A set-up error can end a run before this.
    Started { sessions: usize, subject: Subject },
    /// Sessions come in name order, and then the orphans.
    Checked(&'a Checked),
    /// This is always the last event.
    Ended { totals: &'a Totals, error: Option<&'a Error> },
}

pub trait Reporter {
    /// An error means that the report could not be delivered.
    fn on(&mut self, event: &Event) -> Result<()>;
}

/// The figures of a run.
#[derive(Default)]
pub struct Totals {
    counts: [usize; Verdict::ALL.len()],
    /// Sessions left out by --fail-fast, an interruption or an error.
    pub not_run: usize,
    /// The different programs, in the words of a report.
    pub programs: Vec<String>,
    /// What `--ignore` overlooks.
    pub ignored: Vec<&'static str>,
    pub time: Duration,
    /// Whether no error or interruption cut the run short.
    pub is_complete: bool,
    /// The first golden that could not be written or removed.
    pub write_error: Option<Error>,
}

/// Counts what happens in a run, and tells each reporter of it.
pub struct Broadcast<'a> {
    reporters: Vec<Box<dyn Reporter + 'a>>,
    totals: Totals,
    began: Instant,
    /// The first report that could not be delivered.
    report_error: Option<Error>,
}

impl Totals {
    pub fn of(&self, verdict: Verdict) -> usize {
        self.counts[verdict as usize]
    }

    pub fn failures(&self) -> usize {
        let failing = Verdict::ALL.into_iter().filter(|verdict| verdict.is_failure());
        failing.map(|verdict| self.of(verdict)).sum()
    }

    pub fn is_pass(&self) -> bool {
        self.failures() + self.not_run == 0
    }
}

impl<'a> Broadcast<'a> {
    pub fn to(reporters: Vec<Box<dyn Reporter + 'a>>) -> Self {
        Self { reporters, totals: Totals::default(), began: Instant::now(), report_error: None }
    }

    pub fn start(&mut self, sessions: usize, programs: Vec<String>, subject: Subject) {
        self.totals.not_run = sessions;
        self.totals.programs = programs;
        self.totals.ignored = subject.leniency().words();
        self.send(&Event::Started { sessions, subject });
    }

    pub fn add(&mut self, checked: &Checked) {
        let verdict = checked.outcome.verdict();
        self.totals.counts[verdict as usize] += 1;
        if verdict != Verdict::Orphaned {
            self.totals.not_run -= 1;
        }
        if let Written::Failed(error) = &checked.written
            && self.totals.write_error.is_none()
        {
            self.totals.write_error = Some(error.clone());
        }
        self.send(&Event::Checked(checked));
    }

    /// Ends the run, which `result` may have cut short. A reporter that fails is an error of the
    /// run, of which the later ones are told.
    pub fn end(mut self, result: Result<()>) -> Result<Totals> {
        self.totals.time = self.began.elapsed();
        self.totals.is_complete = result.is_ok();
        let mut error = result.err().or(self.totals.write_error.clone()).or(self.report_error);
        for reporter in &mut self.reporters {
            let delivered =
                reporter.on(&Event::Ended { totals: &self.totals, error: error.as_ref() });
            error = error.or(delivered.err());
        }
        error.map_or(Ok(self.totals), Err)
    }

    fn send(&mut self, event: &Event) {
        for reporter in &mut self.reporters {
            if let Err(error) = reporter.on(event) {
                self.report_error.get_or_insert(error);
            }
        }
    }
}
