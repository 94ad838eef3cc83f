//! The one stream of events that every reporter listens to.

use std::time::{Duration, Instant};

use crate::harness::check::{Checked, Subject, Verdict, Written};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::visible::excerpt;
use crate::harness::support::wording::{count, some_of};

const MOST_PROGRAMS: usize = 3;
const LONGEST_PROGRAM: usize = 300;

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
    /// Whether the sessions were chosen. A set-up error can come before that.
    pub has_started: bool,
    pub subject: Subject,
    /// Goldens that are as they were in a git revision.
    unchanged: usize,
    /// Sessions left out by --fail-fast, an interruption or an error.
    pub not_run: usize,
    /// The different programs, or else the revision, in the words of a report.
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

    pub fn headline(&self, error: Option<&Error>) -> String {
        match (error, self.subject, self.failures()) {
            (Some(_), ..) => "The run did not finish".into(),
            (_, Subject::Goldens, 0) => "No golden differs".into(),
            (_, Subject::Goldens, 1) => "1 golden differs".into(),
            (_, Subject::Goldens, many) => format!("{many} goldens differ"),
            (.., 0) => "All sessions pass".into(),
            (.., failures) => count(failures, "failure"),
        }
    }

    /// Each count that is not 0 comes with its word, those of failures first.
    pub fn counts(&self) -> Vec<(&'static str, usize)> {
        let mut verdicts = Verdict::ALL;
        verdicts.sort_by_key(|verdict| !verdict.is_failure());
        let counts = verdicts.into_iter().map(|verdict| (verdict.word(), self.of(verdict)));
        counts.chain(self.other_counts()).filter(|(_, number)| *number > 0).collect()
    }

    /// These count the sessions that have no verdict.
    pub fn other_counts(&self) -> [(&'static str, usize); 2] {
        [("unchanged", self.unchanged), ("not run", self.not_run)]
    }

    /// Names the first programs. Safe to print.
    pub fn programs_in_words(&self) -> String {
        let first = self.programs.iter().take(MOST_PROGRAMS).map(|it| excerpt(it, LONGEST_PROGRAM));
        some_of(&first.collect::<Vec<String>>(), self.programs.len())
    }

    /// Tells what was compared, and how. Safe to print.
    pub fn about(&self) -> String {
        self.programs_in_words() + &ignoring(&self.ignored)
    }
}

impl<'a> Broadcast<'a> {
    pub fn to(reporters: Vec<Box<dyn Reporter + 'a>>) -> Self {
        Self { reporters, totals: Totals::default(), began: Instant::now(), report_error: None }
    }

    pub fn start(&mut self, sessions: usize, programs: Vec<String>, subject: Subject) {
        self.totals.has_started = true;
        self.totals.subject = subject;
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

    /// Counts a golden that is as it was, of which there is nothing to report.
    pub fn pass_over_one(&mut self) {
        self.totals.unchanged += 1;
        self.totals.not_run -= 1;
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

/// The end of a summary that says what was overlooked, if anything was.
pub fn ignoring(ignored: &[&str]) -> String {
    match ignored {
        [] => String::new(),
        [only] => format!(", ignoring {only}"),
        [first @ .., last] => format!(", ignoring {} and {last}", first.join(", ")),
    }
}
