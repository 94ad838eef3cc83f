//! Looks through a session of lines for what `forbid` names.

use std::ops::Range;

use memchr::memmem;
use regex_automata::Match;

use super::Rendering;
use crate::harness::corpus::config::Settings;
use crate::harness::transcript::{Broken, Form};

/// Tells how many lines had been typed when the first such text showed, and why that breaks the run.
pub fn first_in(run: &Rendering, settings: &Settings) -> Option<(usize, Broken)> {
    settings.forbid.iter().next()?;
    let marks = if run.form == Form::Exact { Vec::new() } else { marks_in(&run.text) };
    let is_the_programs = |found: &Match| {
        let next = marks.get(marks.partition_point(|mark| mark.end <= found.start()));
        next.is_none_or(|mark| found.end() <= mark.start)
    };
    let firsts = (settings.forbid.iter())
        .filter_map(|ban| Some((ban.pattern.find_iter(&run.text).find(is_the_programs)?, ban)));
    let (found, ban) = firsts.min_by_key(|(found, _)| found.end())?;
    let typed = run.actions.typed().partition_point(|line| line.place < found.end());
    Some((typed, ban.broken_by(run.escaped(&run.text[found.range()]))))
}

fn marks_in(text: &[u8]) -> Vec<Range<usize>> {
    let mark_at = |start: usize| Some(start..start + memmem::find(&text[start..], "⟧".as_bytes())?);
    memmem::find_iter(text, "⟦").map_while(mark_at).collect()
}
