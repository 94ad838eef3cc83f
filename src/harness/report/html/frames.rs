//! Sets the frames of a golden beside those of a run, a step for each.

use super::cells::{Row, pair_rows};
use super::part::{End, Part};
use super::step::{LONGEST_LABEL, PageFrame, PageStep, Side, Steps};
use crate::harness::diff;
use crate::harness::render::painted::PaintedRow;
use crate::harness::render::painting::Painting;
use crate::harness::report::drawing::{Look, Window, title_in, windows_of};
use crate::harness::screen::{Point, Size};
use crate::harness::support::visible::excerpt;
use crate::harness::transcript::Form;

/// Repeats take no room in a golden, so their rows have a limit of their own.
const MOST_ROWS: usize = 500_000;

pub fn add_steps(steps: &mut Steps, old: Option<&Part>, new: &Part) {
    let screens = steps.screens;
    let whole = &screens.new;
    let marks_before = || whole.marks().iter().take_while(|(at, _)| *at < new.start);
    let title = marks_before().filter_map(|(_, mark)| title_in(mark)).last().unwrap_or_default();
    let look = Look::default().after(marks_before().map(|(_, mark)| mark));
    let old_frames = old.map(|old| Vec::from_iter(windows_of(&old.golden, title, look.clone())));
    let new_frames: Vec<Window> = windows_of(&new.golden, title, look).collect();
    let [old_headings, new_headings] =
        [old_frames.as_ref().unwrap_or(&new_frames), &new_frames].map(|frames| headings_of(frames));
    let mut pairs = diff::pair_up(&old_headings, &new_headings);
    // Where a side was cut, it only seems to lack the last steps of the other.
    let [is_old_cut, is_new_cut] =
        [old, Some(new)].map(|part| part.is_some_and(|part| part.end != End::WithTheGolden));
    while pairs
        .pop_if(|(old, new)| (is_old_cut && old.is_none()) || (is_new_cut && new.is_none()))
        .is_some()
    {}

    let mut number = whole.step_starts().take_while(|&at| at < new.start).count();
    let mut rows = 0;
    for (in_old, in_new) in pairs {
        let old = old_frames.as_ref().map(|frames| in_old.map(|at| &frames[at]));
        let new = in_new.map(|at| &new_frames[at]);
        let is_step_of_new = new.is_some_and(|new| new.keys().is_some());
        number += usize::from(is_step_of_new);
        let known = &screens.steps[number.min(screens.last_number())];
        let mouse = if is_step_of_new { &known.mouse[..] } else { &[] };
        let step = step_of(steps, number, old, new, known.size, mouse);
        rows += step.rows.len();
        if number > 0 || step.differs || !screens.begins_included {
            steps.all.push(step);
        }
        if rows > MOST_ROWS {
            return;
        }
    }
    if !is_old_cut && !is_new_cut {
        add_endings(
            steps,
            old_frames.as_deref().map(ending_of).as_deref(),
            &ending_of(&new_frames),
        );
    }
}

/// Two endings stand side by side, unless they differ and each side has another last step.
fn add_endings(steps: &mut Steps, old: Option<&[PaintedRow]>, new: &[PaintedRow]) {
    let [old_last, new_last] = [Side::New, Side::Old].map(|other| {
        steps
            .all
            .iter()
            .rposition(|step| step.frame.as_ref().is_some_and(|it| it.only != Some(other)))
    });
    let endings = match old.filter(|old| *old != new && old_last != new_last) {
        Some(old) => vec![(old_last, Some(old), &[][..]), (new_last, Some(&[][..]), new)],
        None => vec![(old_last.max(new_last), old, new)],
    };
    for (index, old, new) in endings {
        let (marks, differs) = rows_of(steps, old, new);
        if let Some(step) = index.map(|index| &mut steps.all[index])
            && let Some(frame) = &mut step.frame
        {
            frame.marks.extend(marks);
            step.differs |= differs;
        }
    }
}

/// `old` is `None` if there is no old side at all, and `Some(None)` if that lacks this step.
fn step_of(
    steps: &mut Steps,
    number: usize,
    old: Option<Option<&Window>>,
    new: Option<&Window>,
    size: Size,
    mouse: &[Point],
) -> PageStep {
    let only = match (old, new) {
        (Some(None), _) => Some(Side::New),
        (_, None) => Some(Side::Old),
        _ => None,
    };
    let no_frame = Window::default();
    let (old, new) = (old.map(|old| old.unwrap_or(&no_frame)), new.unwrap_or(&no_frame));
    // Other keys in the same place, or another size of the window.
    let has_other_heading = only.is_none() && old.is_some_and(|old| old.heading() != new.heading());
    let marks_of = |frame: &Window| {
        let heading = frame.heading.filter(|_| has_other_heading);
        Painting::of(heading.into_iter().chain(frame.events.iter().copied()), Form::Frames).rows
    };
    let (rows, rows_differ) =
        rows_of(steps, old.map(|old| &old.painting.rows[..]), &new.painting.rows);
    let (marks, marks_differ) = rows_of(steps, old.map(marks_of).as_deref(), &marks_of(new));
    let sides = [old.unwrap_or(new), new];
    let frame = PageFrame {
        size: [size.columns, size.rows],
        scrolled: sides.map(|side| side.scrolled(size)),
        looks: sides.map(|side| side.look.clone()),
        only,
        bases: sides.map(|side| side.painting.base.map(str::to_owned)),
        titles: sides.map(|side| excerpt(side.title, LONGEST_LABEL)),
        mouse: mouse.iter().map(|cell| [cell.column, cell.row]).collect(),
        marks,
    };
    let frames_differ = frame.bases[0] != frame.bases[1] || frame.titles[0] != frame.titles[1];
    let step = PageStep::of(steps.screens, number);
    PageStep {
        typed: new.keys().or(sides[0].keys()).map(|keys| excerpt(keys, LONGEST_LABEL)),
        rows,
        differs: only.is_some() || rows_differ || marks_differ || frames_differ,
        time: step.time.filter(|_| only != Some(Side::Old)),
        frame: Some(frame),
        ..step
    }
}

/// Gives the numbers of the rows, and whether any differs.
fn rows_of(
    steps: &mut Steps,
    old: Option<&[PaintedRow]>,
    new: &[PaintedRow],
) -> (Vec<usize>, bool) {
    let mut numbers = Vec::new();
    let mut differs = false;
    for pair in pair_rows(old, new, steps.leniency) {
        let row = Row::at(pair, old, new, 0..0, steps.leniency);
        differs |= row.is_changed();
        numbers.push(steps.table.number_of(row));
    }
    (numbers, differs)
}

fn headings_of<'a>(frames: &[Window<'a>]) -> Vec<&'a str> {
    frames.iter().map(Window::heading).collect()
}

fn ending_of(frames: &[Window]) -> Vec<PaintedRow> {
    Painting::of(frames.iter().flat_map(|frame| frame.ending.iter().copied()), Form::Frames).rows
}
