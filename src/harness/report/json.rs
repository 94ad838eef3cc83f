//! The JSON report. Its shape is a contract: a key may be added, but none may change or go.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use serde::Serialize;

use super::destination::Destination;
use super::events::{Event, Reporter, Totals};
use super::failure::Presentation;
use super::{Explanation, failure};
use crate::harness::check::{Checked, Verdict};
use crate::harness::diff::Extent;
use crate::harness::support::error::{Error, Result};
use crate::harness::transcript::Warning;

const VERSION: u32 = 1;

pub struct JsonReporter {
    destination: Destination,
    entries: Vec<Entry>,
}

#[derive(Serialize)]
struct JsonReport<'a> {
    version: u32,
    passed: bool,
    error: Option<String>,
    programs: &'a [String],
    ignored: &'a [&'a str],
    seconds: f64,
    counts: BTreeMap<&'static str, usize>,
    sessions: &'a [Entry],
}

#[derive(Serialize)]
struct Entry {
    name: String,
    verdict: &'static str,
    seconds: f64,
    timing_guessed: bool,
    warnings: Vec<String>,
    file: Option<String>,
    line: Option<Line>,
    message: Option<String>,
    diff: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Line {
    number: usize,
    text: Option<String>,
    prompt: String,
}

impl Line {
    pub(super) fn of(explanation: &Explanation) -> Option<Self> {
        let line = explanation.spot?.after.as_ref()?;
        Some(Self { number: line.number, text: line.text.clone(), prompt: line.prompt.clone() })
    }
}

impl JsonReporter {
    pub fn new(destination: Destination) -> Self {
        Self { destination, entries: Vec::new() }
    }
}

impl Reporter for JsonReporter {
    fn on(&mut self, event: &Event) -> Result<()> {
        match *event {
            Event::Started { .. } => {}
            Event::Checked(checked) => self.entries.push(entry(checked)),
            Event::Ended { totals, error } => {
                self.destination.deliver(|out| write(&self.entries, totals, error, out))?;
            }
        }
        Ok(())
    }
}

fn entry(checked: &Checked) -> Entry {
    let mut entry = Entry {
        name: checked.name.clone(),
        verdict: checked.outcome.verdict().word(),
        seconds: seconds(checked.time),
        timing_guessed: checked.warnings.iter().any(Warning::is_guess),
        warnings: checked.warnings.iter().map(Warning::to_string).collect(),
        file: None,
        line: None,
        message: None,
        diff: None,
    };
    if let Some(explanation) = Explanation::of(checked) {
        entry.line = Line::of(&explanation);
        entry.message = Some(explanation.sentences().join("\n"));
        entry.diff =
            failure::evidence(&explanation.evidence, &Presentation::for_machines(), Extent::Short);
        entry.file = Some(explanation.file);
    }
    entry
}

fn write(
    sessions: &[Entry],
    totals: &Totals,
    error: Option<&Error>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let verdicts = Verdict::ALL.into_iter().filter(|verdict| verdict.can_come_from_a_run());
    let counts = verdicts.map(|verdict| (verdict.word(), totals.of(verdict)));
    let report = JsonReport {
        version: VERSION,
        passed: totals.is_pass() && error.is_none(),
        error: error.map(Error::to_string),
        programs: &totals.programs,
        ignored: &totals.ignored,
        seconds: seconds(totals.time),
        counts: counts.chain([("not_run", totals.not_run)]).collect(),
        sessions,
    };
    serde_json::to_writer_pretty(&mut *out, &report)?;
    writeln!(out)
}

fn seconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e6
}
