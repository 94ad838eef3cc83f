//! Divides a session of lines into a step for each line that was typed.

use std::ops::Range;

use super::cells::{Row, pair_rows};
use super::part::Part;
use super::step::{PageStep, Steps};
use crate::harness::check::judge;
use crate::harness::render::painting::Painting;

/// `typed_at` has the place of each typed line in the whole of the new golden.
pub fn add_steps(steps: &mut Steps, old: Option<&Part>, part: &Part, typed_at: &[usize]) {
    let (run, leniency) = (steps.run, steps.leniency);
    let old = old.map(|old| Painting::of(old.golden.lines(), run.form).rows);
    let new = Painting::of(part.golden.lines(), run.form);
    let typed_before = typed_at.partition_point(|&at| at < part.start);
    let places = typed_at[typed_before..].iter().map(|at| at - part.start);
    let mut typed = (typed_before + 1..).zip(places).peekable();
    let step_of = |number: usize| PageStep {
        typed: judge::typed_line(run, number).and_then(|line| line.text),
        ..PageStep::of(run, number)
    };
    let mut step = step_of(typed_before);
    for (in_old, in_new) in pair_rows(old.as_deref(), &new.rows, leniency) {
        let mut typed_part: Range<usize> = 0..0;
        if let Some(index) = in_new {
            let end = new.offsets.get(index + 1).copied().unwrap_or(new.end);
            while let Some((number, at)) = typed.next_if(|(_, at)| *at < end) {
                let finished = std::mem::replace(&mut step, step_of(number));
                // The first prompt may be all that came before.
                if !finished.rows.is_empty() || finished.number > typed_before {
                    steps.all.push(finished);
                }
                let echo = run.escaped(run.actions.text(number - 1).as_bytes());
                typed_part =
                    echo_in(&new.rows[index].text, at.saturating_sub(new.offsets[index]), &echo);
            }
        }
        let row = Row::at((in_old, in_new), old.as_deref(), &new.rows, typed_part, leniency);
        step.differs |= row.is_changed();
        step.rows.push(steps.table.number_of(row));
    }
    steps.all.push(step);
}

/// Colour codes or a redrawn prompt may have moved it from where it was typed.
fn echo_in(row: &str, at: usize, echo: &str) -> Range<usize> {
    let is_in_place = row.get(at..).is_some_and(|rest| rest.starts_with(echo));
    let start =
        if is_in_place { Some(at) } else { row.trim_end().strip_suffix(echo).map(str::len) };
    start.map_or(0..0, |start| start..start + echo.len())
}
