//! A whole session with its secrets hidden, for a report or a picture that shows more than a diff.

use std::ops::Range;
use std::time::Duration;

use super::judge;
use super::secrets::Secrets;
use crate::harness::corpus::keys_file;
use crate::harness::golden::{END, Golden, Line, Mark};
use crate::harness::render::{FreshGolden, Rendering};
use crate::harness::screen::{Point, Size};
use crate::harness::transcript::{Form, Logged, Moment, Stroke};

/// A report gets only the diff of a screen that is larger than this.
pub const LARGEST_KEPT_SCREEN: usize = 4 << 20;

pub struct Screens {
    pub form: Form,
    /// Any frames are whole here.
    pub new: Golden,
    /// The golden that it differs from, if it does.
    pub old: Option<Golden>,
    /// The start comes first, so each step stands at its number.
    pub steps: Vec<Step>,
    /// Whether the first frame is left out, as the session begins with included steps.
    pub begins_included: bool,
    /// The number of the step in which the run crashed or broke.
    pub failed_at: Option<usize>,
    pub is_broken: bool,
}

/// What is known of a typed line or a step of keys, beside the text of the golden.
pub struct Step {
    /// Where in the new golden it was typed.
    pub at: usize,
    /// This is the start of a typed line, unless that is a secret.
    pub line: Option<String>,
    /// A terminal shows this for the line.
    echo: String,
    /// The program's own time at the end of the step.
    pub time: Option<Duration>,
    /// The size of the window at the end of the step.
    pub size: Size,
    pub mouse: Vec<Point>,
}

impl Screens {
    pub fn of_run(run: &Rendering, old: Option<&Golden>) -> Self {
        let is_broken = run.broken().is_some();
        let FreshGolden { golden: mut new, typed_at, .. } = FreshGolden::of(run);
        // A broken run has not ended, and is not going to be a golden.
        if is_broken && let Some(open) = new.text().strip_suffix(&format!("{END}\n")) {
            new = new.retold(open);
        }
        let time_after = |steps: usize| run.actions.times.get(steps).copied();
        let mut size = first_size_of(&new);
        let mut steps = vec![Step { time: time_after(0), ..Step::at(0, size) }];
        for (index, (action, at)) in run.actions.typed().iter().zip(typed_at).enumerate() {
            size = size_after(size, action);
            let mut step =
                Step { time: time_after(index + 1), mouse: mouse_in(action), ..Step::at(at, size) };
            if run.form != Form::Frames {
                step.line = judge::typed_line(run, index + 1).and_then(|line| line.text);
                step.echo = run.escaped(run.actions.text(index).as_bytes());
            }
            steps.push(step);
        }
        let secrets = Secrets::of([run]);
        Self {
            form: run.form,
            new: secrets.hide_in(&new).into_owned(),
            old: old.map(|old| secrets.hide_in(old).into_owned()),
            steps,
            begins_included: run.actions.begins_included,
            failed_at: run.failure().map(|_| run.typed_until_failure()),
            is_broken,
        }
    }

    /// The goldens must have whole frames and no secret. One of lines does not say where they were
    /// typed, so it is a single step.
    pub fn of_goldens(form: Form, new: Golden, old: Option<Golden>) -> Self {
        let mut size = first_size_of(&new);
        let mut steps = vec![Step::at(0, size)];
        for heading in new.lines().filter(|line| line.keys().is_some()) {
            size = last_resize_in(heading).unwrap_or(size);
            steps.push(Step::at(heading.start, size));
        }
        Self { form, new, old, steps, begins_included: false, failed_at: None, is_broken: false }
    }

    pub fn last_number(&self) -> usize {
        self.steps.len() - 1
    }
}

impl Step {
    fn at(at: usize, size: Size) -> Self {
        Self { at, line: None, echo: String::new(), time: None, size, mouse: Vec::new() }
    }

    /// Finds the line in the row that begins at `row_start` of the golden. Colour codes or a redrawn
    /// prompt may have moved it from where it was typed.
    pub fn echo_in(&self, row: &str, row_start: usize) -> Option<Range<usize>> {
        let (at, echo) = (self.at.saturating_sub(row_start), self.echo.as_str());
        let is_in_place = row.get(at..).is_some_and(|rest| rest.starts_with(echo));
        let start = if is_in_place { at } else { row.trim_end().strip_suffix(echo)?.len() };
        Some(start..start + echo.len())
    }
}

fn first_size_of(golden: &Golden) -> Size {
    match golden.marks() {
        [(0, Mark::Screen(size)), ..] => *size,
        _ => Size::USUAL,
    }
}

fn size_after(size: Size, action: &Logged) -> Size {
    action.moments.iter().fold(size, |size, &(_, moment)| match moment {
        Moment::Resize(size) => size,
        _ => size,
    })
}

fn last_resize_in(heading: Line) -> Option<Size> {
    let strokes = keys_file::strokes_of(heading.keys()?, keys_file::MAX_STROKES).ok()?;
    strokes.into_iter().rev().find_map(|stroke| match stroke {
        Stroke::Resize(size) => Some(size),
        _ => None,
    })
}

/// The mouse of included steps whose frames are left out does not count.
fn mouse_in(action: &Logged) -> Vec<Point> {
    let mut shown = action.moments.rsplit(|(_, moment)| *moment == Moment::LeftOut);
    let cells = shown.next().unwrap_or_default().iter().filter_map(|(_, moment)| match moment {
        Moment::Mouse(cell) => Some(*cell),
        _ => None,
    });
    cells.collect()
}
