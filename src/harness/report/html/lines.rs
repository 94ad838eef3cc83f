//! Divides a session of lines into a step for each line that was typed.

use std::ops::Range;

use super::cells::{Row, pair_rows};
use super::part::Part;
use super::step::{PageStep, Steps};
use crate::harness::render::painting::Painting;

pub fn add_steps(steps: &mut Steps, old: Option<&Part>, part: &Part) {
    let Steps { screens, leniency, .. } = *steps;
    let old = old.map(|old| Painting::of(old.golden.lines(), screens.form).rows);
    let new = Painting::of(part.golden.lines(), screens.form);
    let typed_before = screens.steps[1..].partition_point(|step| step.at < part.start);
    let mut typed = screens.steps.iter().enumerate().skip(typed_before + 1).peekable();
    let step_of = |number: usize| PageStep {
        typed: screens.steps[number].line.clone(),
        ..PageStep::of(screens, number)
    };
    let mut step = step_of(typed_before);
    for (in_old, in_new) in pair_rows(old.as_deref(), &new.rows, leniency) {
        let mut typed_part: Range<usize> = 0..0;
        if let Some(index) = in_new {
            let end = new.offsets.get(index + 1).copied().unwrap_or(new.end);
            while let Some((number, line)) = typed.next_if(|(_, it)| it.at < part.start + end) {
                let finished = std::mem::replace(&mut step, step_of(number));
                // The first prompt may be all that came before.
                if !finished.rows.is_empty() || finished.number > typed_before {
                    steps.all.push(finished);
                }
                let echo = line.echo_in(&new.rows[index].text, part.start + new.offsets[index]);
                typed_part = echo.unwrap_or_default();
            }
        }
        let row = Row::at((in_old, in_new), old.as_deref(), &new.rows, typed_part, leniency);
        step.differs |= row.is_changed();
        step.rows.push(steps.table.number_of(row));
    }
    steps.all.push(step);
}
