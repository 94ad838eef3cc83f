//! Divides a session into the steps that the page walks through: its typed lines, or its frames.

use std::ops::Range;

use serde::Serialize;

use super::cells::{Row, pair_rows};
use super::painting::{Screen, screens_of};
use crate::harness::check::leniency::Leniency;
use crate::harness::check::secrets::Secrets;
use crate::harness::check::{Screens, judge};
use crate::harness::diff::{self, Pairing};
use crate::harness::golden::{END, Golden, Line, Mark};
use crate::harness::render::{FreshGolden, Rendering};
use crate::harness::support::visible::excerpt;
use crate::harness::transcript::Form;

/// Of a longer golden, this much around the first difference is shown.
const MOST_BYTES: usize = 128 << 10;
/// The rows of a session once its repeated frames are filled in.
const MOST_ROWS: usize = 20_000;
const LONGEST_LABEL: usize = 100;

#[derive(Serialize)]
pub struct Walkthrough {
    /// The size of the first window, if the steps are frames.
    columns: Option<u16>,
    has_two_sides: bool,
    is_cut_short: bool,
    steps: Vec<PageStep>,
    lines_left_out: usize,
}

#[derive(Serialize, Default)]
struct PageStep {
    /// How many lines or steps have been typed.
    number: usize,
    /// The last of those; `None` at the start, and for a hidden line.
    typed: Option<String>,
    rows: Vec<Row>,
    /// The styles of all else in the old frame and the new.
    #[serde(skip_serializing_if = "Option::is_none")]
    bases: Option<[Option<String>; 2]>,
    /// Whether those differ, which no row shows.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_repainted: bool,
}

impl Walkthrough {
    pub fn of(screens: &Screens, leniency: Leniency) -> Self {
        let Screens { run, old } = screens;
        let is_broken = run.broken().is_some();
        let FreshGolden { golden: mut new, typed_at, .. } = FreshGolden::of(run);
        // A broken run has not ended, and is not going to be a golden.
        if is_broken && let Some(open) = new.text().strip_suffix(&format!("{END}\n")) {
            new = Golden::new(open);
        }
        let secrets = Secrets::of([run]);
        let old = &old.as_ref().map(|old| secrets.hide_in(old));
        let new = secrets.hide_in(&new);
        let focus = match old {
            Some(old) => diff::same_start(old.text(), new.text()),
            None if is_broken => new.text().len(),
            None => 0,
        };
        let start = start_of_part(&new, focus, run.form);
        let new_part = part_from(&new, start);
        let old_part = old.as_ref().map(|old| part_from(old, start));
        let new_screens = screens_of(&new_part, run.form);
        let old_screens = old_part.as_ref().map(|old| screens_of(old, run.form));
        let mut steps = if run.form == Form::Frames {
            let typed_before = new.step_starts().take_while(|&at| at < start).count();
            frames(old_screens.as_deref(), &new_screens, typed_before, leniency)
        } else {
            let typed_before = typed_at.partition_point(|&at| at < start);
            let typed_at = typed_at[typed_before..].iter().map(|at| at - start);
            let old = old_screens.as_ref().map(|screens| &screens[0]);
            lines(old, &new_screens[0], run, (typed_before + 1..).zip(typed_at), leniency)
        };
        let after = &new.text()[start + new_part.text().len()..];
        let mut lines_left_out = new.text()[..start].lines().count() + after.lines().count();
        // What differs at the very end of a part may only be an effect of the cut.
        if !after.is_empty()
            && old.is_some()
            && steps.len() > 1
            && steps[..steps.len() - 1].iter().any(PageStep::is_changed)
        {
            lines_left_out += steps.pop().map_or(0, |step| step.rows.len());
        }
        let mut rows = 0;
        steps.retain(|step| {
            rows += step.rows.len();
            lines_left_out +=
                if rows > MOST_ROWS && !step.is_changed() { step.rows.len() } else { 0 };
            rows <= MOST_ROWS || step.is_changed()
        });
        Self {
            columns: match new.marks() {
                [(0, Mark::Screen(size)), ..] => Some(size.columns),
                _ => None,
            },
            has_two_sides: old.is_some(),
            is_cut_short: is_broken,
            steps,
            lines_left_out,
        }
    }
}

impl PageStep {
    fn is_changed(&self) -> bool {
        self.is_repainted || self.rows.iter().any(Row::is_changed)
    }
}

/// The start of a line or a frame, some way before `focus`.
fn start_of_part(golden: &Golden, focus: usize, form: Form) -> usize {
    let latest = focus.saturating_sub(MOST_BYTES / 2);
    let start = match form {
        _ if golden.text().len() <= MOST_BYTES => None,
        Form::Frames => golden.step_starts().rfind(|&start| start < latest),
        _ => memchr::memrchr(b'\n', &golden.text().as_bytes()[..latest]).map(|lf| lf + 1),
    };
    start.unwrap_or(0)
}

fn part_from(golden: &Golden, start: usize) -> Golden {
    let rest = &golden.text()[start..];
    let end =
        (0..=rest.len().min(MOST_BYTES)).rfind(|&end| rest.is_char_boundary(end)).unwrap_or(0);
    let last_line_end = rest[..end].rfind('\n').filter(|_| end < rest.len());
    Golden::new(&rest[..last_line_end.map_or(end, |line_end| line_end + 1)])
}

/// `typed` gives the number of each typed line and its place in the text.
fn lines(
    old: Option<&Screen>,
    new: &Screen,
    run: &Rendering,
    typed: impl Iterator<Item = (usize, usize)>,
    leniency: Leniency,
) -> Vec<PageStep> {
    let pairs: Vec<Pairing> = match old {
        Some(old) => pair_rows(&old.rows, &new.rows, leniency),
        None => (0..new.rows.len()).map(|index| (None, Some(index))).collect(),
    };
    let mut typed = typed.peekable();
    let first_number = typed.peek().map_or(run.actions.typed().len(), |(number, _)| number - 1);
    let mut steps: Vec<PageStep> = Vec::new();
    let mut step = PageStep { number: first_number, ..PageStep::default() };
    for (in_old, in_new) in pairs {
        let mut typed_part: Range<usize> = 0..0;
        if let Some(index) = in_new {
            let end = new.offsets.get(index + 1).copied().unwrap_or(new.end);
            while let Some((number, at)) = typed.next_if(|(_, at)| *at < end) {
                let text = judge::typed_line(run, number).and_then(|line| line.text);
                steps.push(std::mem::replace(
                    &mut step,
                    PageStep { number, typed: text, ..PageStep::default() },
                ));
                let echo = run.escaped(run.actions.text(number - 1).as_bytes());
                typed_part =
                    echo_in(&new.rows[index].text, at.saturating_sub(new.offsets[index]), &echo);
            }
        }
        let new_row = in_new.map(|index| &new.rows[index]);
        step.rows.push(match (old, new_row) {
            (None, Some(row)) => Row::single(row, typed_part),
            _ => Row::of(
                old.zip(in_old).map(|(old, index)| &old.rows[index]),
                new_row,
                typed_part,
                leniency,
            ),
        });
    }
    steps.push(step);
    if steps[0].rows.is_empty() && steps.len() > 1 {
        steps.remove(0);
    }
    steps
}

/// Colour codes or a redrawn prompt may have moved it from where it was typed.
fn echo_in(row: &str, at: usize, echo: &str) -> Range<usize> {
    let is_in_place = row.get(at..).is_some_and(|rest| rest.starts_with(echo));
    let start =
        if is_in_place { Some(at) } else { row.trim_end().strip_suffix(echo).map(str::len) };
    start.map_or(0..0, |start| start..start + echo.len())
}

fn frames(
    old: Option<&[Screen]>,
    new: &[Screen],
    typed_before: usize,
    leniency: Leniency,
) -> Vec<PageStep> {
    let headings = [old.unwrap_or(new), new].map(|screens| {
        screens.iter().map(|it| it.heading.map_or("", |line| line.text)).collect::<Vec<&str>>()
    });
    let no_screen = Screen::default();
    let mut number = typed_before;
    let mut steps = Vec::new();
    for (in_old, in_new) in diff::pair_up(&headings[0], &headings[1]) {
        let new_screen = in_new.map_or(&no_screen, |index| &new[index]);
        let old_screen = old.zip(in_old).map_or(&no_screen, |(old, index)| &old[index]);
        let heading = if in_new.is_some() { new_screen.heading } else { old_screen.heading };
        let typed = heading.and_then(Line::keys);
        number += usize::from(typed.is_some());
        let mut rows: Vec<Row> = Vec::new();
        if old.is_none() {
            rows.extend(new_screen.rows.iter().map(|row| Row::single(row, 0..0)));
        } else {
            for (in_old, in_new) in pair_rows(&old_screen.rows, &new_screen.rows, leniency) {
                rows.push(Row::of(
                    in_old.map(|at| &old_screen.rows[at]),
                    in_new.map(|at| &new_screen.rows[at]),
                    0..0,
                    leniency,
                ));
            }
        }
        let bases = [old_screen.base, new_screen.base].map(|base| base.map(str::to_owned));
        steps.push(PageStep {
            number,
            typed: typed.map(|keys| excerpt(keys, LONGEST_LABEL)),
            rows,
            is_repainted: old.is_some() && bases[0] != bases[1],
            bases: Some(bases).filter(|bases| *bases != [None, None]),
        });
    }
    steps
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(1000))]

        #[test]
        fn every_line_is_drawn_and_a_changed_text_is_marked(old in Rendering::any_dialogue(), run in Rendering::any_dialogue()) {
            let [old, new] = [&old, &run].map(|run| run.golden_text());
            let page = Walkthrough::of(&Screens { run, old: Some(Golden::new(&old)) }, Leniency::default());
            let rows = page.steps.iter().flat_map(|step| &step.rows);
            prop_assert_eq!(rows.filter(|row| !matches!(row, Row::Pair { new: None, .. })).count(), new.lines().count());
            if old == new || !(old.clone() + &new).contains("⟦1b⟧") {
                prop_assert_eq!(page.steps.iter().any(PageStep::is_changed), old != new);
            }
        }
    }

    #[test]
    fn a_step_in_which_only_the_style_of_the_whole_screen_differs_is_changed() {
        let frame = |base: &str| format!("⟦screen 9x2⟧\nhi\n⟦elsewhere: white on {base}⟧\n");
        let [blue, red] = [frame("blue"), frame("red")].map(Golden::new);
        let [blue, red] = [&blue, &red].map(|text| screens_of(text, Form::Frames));
        assert!(frames(Some(&blue), &red, 0, Leniency::default())[0].is_changed());
        assert!(!frames(Some(&blue), &blue, 0, Leniency::default())[0].is_changed());
        assert!(!frames(None, &blue, 0, Leniency::default())[0].is_changed());
    }

    #[test]
    fn a_long_session_is_cut_around_its_difference_and_the_rest_is_counted() {
        let text = |middle: &str| format!("{0}{middle}\n{0}", "some line é\n".repeat(100_000));
        let screens =
            Screens { run: Rendering::showing(text("new")), old: Some(Golden::new(text("old"))) };
        let page = Walkthrough::of(&screens, Leniency::default());
        let rows = &page.steps[0].rows;
        assert_eq!(rows.iter().filter(|row| row.is_changed()).count(), 1);
        assert_eq!(rows.len() + page.lines_left_out, 200_001);
    }
}
