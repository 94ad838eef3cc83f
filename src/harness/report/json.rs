//! The JSON report. Its shape is a contract: a key may be added, but none may change or go.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::failure;
use super::paint::Paint;
use super::summary::Totals;
use crate::harness::error::Error;
use crate::harness::outcome::{Outcome, Verdict};
use crate::harness::warning::Warning;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    passed: bool,
    error: Option<String>,
    programs: &'a [String],
    seconds: f64,
    counts: BTreeMap<&'static str, usize>,
    sessions: &'a [Entry],
}

#[derive(Serialize)]
pub struct Entry {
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
struct Line {
    number: usize,
    text: Option<String>,
    prompt: String,
}

pub fn entry(outcome: &Outcome) -> Entry {
    let detail = outcome.detail.as_deref();
    let line = detail.and_then(|detail| detail.spot.as_ref()?.after.as_ref());
    Entry {
        name: outcome.name.clone(),
        verdict: outcome.verdict.word(),
        seconds: outcome.time.as_micros() as f64 / 1e6,
        timing_guessed: outcome.warnings.contains(&Warning::TimingGuessed),
        warnings: outcome.warnings.iter().map(Warning::to_string).collect(),
        file: detail.map(|detail| detail.file.clone()),
        line: line.map(|line| Line {
            number: line.number,
            text: line.text.clone(),
            prompt: line.prompt.clone(),
        }),
        message: detail.map(|detail| failure::sentences(detail).join("\n")),
        diff: detail
            .filter(|detail| !detail.diff.rows.is_empty())
            .map(|detail| failure::diff(detail, Paint::PLAIN)),
    }
}

pub fn write(
    sessions: &[Entry],
    totals: &Totals,
    error: Option<&Error>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let counts = Verdict::ALL.map(|verdict| (verdict.word(), totals.of(verdict)));
    let report = Report {
        version: VERSION,
        passed: totals.is_pass() && error.is_none(),
        error: error.map(Error::to_string),
        programs: &totals.programs,
        seconds: totals.time.as_micros() as f64 / 1e6,
        counts: counts.into_iter().chain([("not_run", totals.not_run)]).collect(),
        sessions,
    };
    serde_json::to_writer_pretty(&mut *out, &report)?;
    writeln!(out)
}
