//! Sets the frames of a golden beside those of a run, a step for each.

use std::rc::Rc;

use super::cells::{Row, pair_rows};
use super::part::{End, Part};
use super::step::{LONGEST_LABEL, Look, PageFrame, PageStep, Side, Steps};
use crate::harness::diff;
use crate::harness::golden::{Event, Golden, Line, Mark};
use crate::harness::render::painted::PaintedRow;
use crate::harness::render::painting::Painting;
use crate::harness::screen::{Setting, Size};
use crate::harness::support::visible::excerpt;
use crate::harness::transcript::{Form, Logged, Moment};

/// Repeats take no room in a golden, so their rows have a limit of their own.
const MOST_ROWS: usize = 500_000;

#[derive(Default)]
struct Picture<'a> {
    heading: Option<Line<'a>>,
    window: Rc<Painting<'a>>,
    title: &'a str,
    look: Look,
    events: Vec<Line<'a>>,
    /// What follows the last frame.
    ending: Vec<Line<'a>>,
}

/// `whole` is the run's golden, of which `new` is a part.
pub fn add_steps(steps: &mut Steps, old: Option<&Part>, new: &Part, whole: &Golden) {
    let marks_before = || whole.marks().iter().take_while(|(at, _)| *at < new.start);
    let title = marks_before().filter_map(|(_, mark)| title_in(mark)).last().unwrap_or_default();
    let look = Look::default().after(marks_before().map(|(_, mark)| mark));
    let old_frames = old.map(|old| frames_of(&old.golden, title, look.clone()));
    let new_frames = frames_of(&new.golden, title, look);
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

    let log = steps.run.actions.typed();
    let mut number = whole.step_starts().take_while(|&at| at < new.start).count();
    let first_size = match whole.marks() {
        [(0, Mark::Screen(size)), ..] => *size,
        _ => Size::USUAL,
    };
    let mut size = log.iter().take(number).fold(first_size, size_after);
    let mut rows = 0;
    for (in_old, in_new) in pairs {
        let old = old_frames.as_ref().map(|frames| in_old.map(|at| &frames[at]));
        let new = in_new.map(|at| &new_frames[at]);
        let mut action = None;
        if new.is_some_and(|new| new.keys().is_some()) {
            action = log.get(number);
            size = action.map_or(size, |action| size_after(size, action));
            number += 1;
        }
        let step = step_of(steps, number, old, new, size, action);
        rows += step.rows.len();
        if number > 0 || step.differs || !steps.run.actions.begins_included {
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
    old: Option<Option<&Picture>>,
    new: Option<&Picture>,
    size: Size,
    action: Option<&Logged>,
) -> PageStep {
    let only = match (old, new) {
        (Some(None), _) => Some(Side::New),
        (_, None) => Some(Side::Old),
        _ => None,
    };
    let no_frame = Picture::default();
    let (old, new) = (old.map(|old| old.unwrap_or(&no_frame)), new.unwrap_or(&no_frame));
    // Other keys in the same place, or another size of the window.
    let has_other_heading = only.is_none() && old.is_some_and(|old| old.heading() != new.heading());
    let marks_of = |frame: &Picture| {
        let heading = frame.heading.filter(|_| has_other_heading);
        Painting::of(heading.into_iter().chain(frame.events.iter().copied()), Form::Frames).rows
    };
    let (rows, rows_differ) = rows_of(steps, old.map(|old| &old.window.rows[..]), &new.window.rows);
    let (marks, marks_differ) = rows_of(steps, old.map(marks_of).as_deref(), &marks_of(new));
    let sides = [old.unwrap_or(new), new];
    let frame = PageFrame {
        size: [size.columns, size.rows],
        scrolled: sides.map(|side| {
            side.scrolled().unwrap_or(side.window.rows.len().saturating_sub(size.rows.into()))
        }),
        looks: sides.map(|side| side.look.clone()),
        only,
        bases: sides.map(|side| side.window.base.map(str::to_owned)),
        titles: sides.map(|side| excerpt(side.title, LONGEST_LABEL)),
        mouse: action.map(mouse_in).unwrap_or_default(),
        marks,
    };
    let frames_differ = frame.bases[0] != frame.bases[1] || frame.titles[0] != frame.titles[1];
    let step = PageStep::of(steps.run, number);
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

/// `title` and `look` are those before the first.
fn frames_of<'a>(golden: &'a Golden, mut title: &'a str, mut look: Look) -> Vec<Picture<'a>> {
    let mut frames: Vec<Picture> = Vec::new();
    for picture in golden.pictures() {
        let repeated = frames.last().filter(|_| picture.is_repeat());
        let (on_screen, mut events): (Vec<Line>, Vec<Line>) =
            picture.body.into_iter().partition(|line| line.mark.is_none() || line.note().is_some());
        title = events.iter().find_map(|line| title_in(line.mark?)).unwrap_or(title);
        look = look.after(events.iter().filter_map(|line| line.mark));
        events.retain(|line| repeated.is_none() && line.mark.and_then(title_in).is_none());
        let window = match (repeated, picture.frame) {
            (Some(last), _) => Rc::clone(&last.window),
            (None, Some(frame)) => Rc::new(Painting::of_frame(frame)),
            (None, None) => Rc::new(Painting::of(on_screen, Form::Frames)),
        };
        frames.push(Picture {
            heading: picture.heading,
            window,
            title,
            look: look.clone(),
            events,
            ending: picture.ending,
        });
    }
    frames
}

impl<'a> Picture<'a> {
    fn heading(&self) -> &'a str {
        self.heading.map_or("", |line| line.text)
    }

    fn keys(&self) -> Option<&'a str> {
        self.heading?.keys()
    }

    /// Edition 1 does not say.
    fn scrolled(&self) -> Option<usize> {
        self.events.iter().find_map(|line| match line.mark {
            Some(Mark::Event(Event::Scrolled(rows))) => Some(*rows),
            _ => None,
        })
    }
}

fn headings_of<'a>(frames: &[Picture<'a>]) -> Vec<&'a str> {
    frames.iter().map(Picture::heading).collect()
}

fn ending_of(frames: &[Picture]) -> Vec<PaintedRow> {
    Painting::of(frames.iter().flat_map(|frame| frame.ending.iter().copied()), Form::Frames).rows
}

fn title_in(mark: &Mark) -> Option<&str> {
    match mark {
        Mark::Event(Event::Set(Setting::Title, title)) => Some(title),
        _ => None,
    }
}

fn size_after(size: Size, action: &Logged) -> Size {
    action.moments.iter().fold(size, |size, &(_, moment)| match moment {
        Moment::Resize(size) => size,
        _ => size,
    })
}

/// The mouse of included steps whose frames are left out does not count.
fn mouse_in(action: &Logged) -> Vec<[u16; 2]> {
    let mut shown = action.moments.rsplit(|(_, moment)| *moment == Moment::LeftOut);
    let cells = shown.next().unwrap_or_default().iter().filter_map(|(_, moment)| match moment {
        Moment::Mouse(cell) => Some([cell.column, cell.row]),
        _ => None,
    });
    cells.collect()
}
