//! A session as the steps that the page walks through, and what it says of those that it leaves out.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::cells::RowTable;
use super::part::{Cut, End, Part};
use super::step::{PageStep, Steps};
use super::{frames, lines};
use crate::harness::check::Screens;
use crate::harness::check::leniency::Leniency;
use crate::harness::diff;
use crate::harness::golden::Golden;
use crate::harness::report::drawing::{Css, Look, Pen};
use crate::harness::support::wording::count;
use crate::harness::transcript::Form;

#[derive(Serialize)]
pub struct Walkthrough {
    has_two_sides: bool,
    is_cut_short: bool,
    has_screen: bool,
    /// A session of lines has one look for the old side, and one for the new.
    #[serde(skip_serializing_if = "Look::are_usual")]
    looks: [Look; 2],
    /// The number of the run's last step, even if that is left out.
    last_number: usize,
    steps: Vec<PageStep>,
    rows: RowTable,
    /// Each style that has colours comes with them.
    colours: BTreeMap<String, Css>,
    /// A sentence, if anything is.
    left_out: Option<String>,
}

impl Walkthrough {
    /// A longer golden shows `size` bytes around its failure or first difference.
    pub fn of(screens: &Screens, leniency: Leniency, size: usize) -> Self {
        let Screens { form, new, old, failed_at, .. } = screens;
        let focus = match (failed_at, old) {
            (Some(number), _) => screens
                .steps
                .get(number + 1)
                .map_or(usize::MAX, |next| next.at.saturating_sub(1))
                .min(new.text().len()),
            (None, Some(old)) => diff::same_start(old.text(), new.text()),
            (None, None) => 0,
        };
        let mut looks: [Look; 2] = Default::default();
        if *form != Form::Frames {
            looks = [old.as_ref().unwrap_or(new), new].map(Look::of_transcript);
        }
        let cut = Cut { focus, size, form: *form };
        let start = cut.start_in(new);
        let new_part = cut.part_of(new, start);
        let old_part = old.as_ref().map(|old| cut.part_of(old, start));
        let is_line_cut =
            old_part.iter().chain([&new_part]).any(|part| part.end == End::BetweenLines);
        let last_number = screens.last_number();
        let mut steps = Steps { screens, leniency, all: Vec::new(), table: RowTable::default() };
        let left_out = if *form == Form::Frames {
            frames::add_steps(&mut steps, old_part.as_ref(), &new_part);
            frames_left_out(&steps.all, start, last_number, is_line_cut)
        } else {
            lines::add_steps(&mut steps, old_part.as_ref(), &new_part);
            lines_left_out(&mut steps.all, new, &new_part, is_line_cut)
        };
        if let Some(step) = steps.all.iter_mut().rfind(|step| Some(step.number) <= *failed_at) {
            step.has_failed = true;
        }
        Self {
            has_screen: *form != Form::Exact,
            looks,
            has_two_sides: old_part.is_some(),
            is_cut_short: screens.is_broken,
            last_number,
            colours: colours_of(&steps),
            steps: steps.all,
            rows: steps.table,
            left_out: left_out.map(|words| format!("This session is long, so the page {words}.")),
        }
    }
}

fn colours_of(steps: &Steps) -> BTreeMap<String, Css> {
    let frames = steps.all.iter().filter_map(|step| step.frame.as_ref());
    let bases = frames.flat_map(|frame| frame.bases.iter().flatten());
    let styles: BTreeSet<&String> = steps.table.styles().chain(bases).collect();
    let with_css = styles.into_iter().map(|words| (words.clone(), Pen::of(words).css()));
    with_css.filter(|(_, css)| !css.is_empty()).collect()
}

fn frames_left_out(
    steps: &[PageStep],
    start: usize,
    last_number: usize,
    is_line_cut: bool,
) -> Option<String> {
    let (first, last) = (steps.first()?.number, steps.last()?.number);
    let in_part = if is_line_cut { ", and only the top of the last" } else { "" };
    let is_whole = start == 0 && last == last_number && !is_line_cut;
    (!is_whole).then(|| format!("has steps {first} to {last} of {last_number}{in_part}"))
}

fn lines_left_out(
    steps: &mut Vec<PageStep>,
    whole: &Golden,
    part: &Part,
    is_line_cut: bool,
) -> Option<String> {
    let (before, rest) = whole.text().split_at(part.start);
    let mut lines = before.lines().count() + rest[part.golden.text().len()..].lines().count();
    // What differs at the very end of a part may only be an effect of the cut.
    if is_line_cut && steps.iter().rev().skip(1).any(|step| step.differs) {
        lines += steps.pop().map_or(0, |step| step.rows.len());
    }
    (lines > 0).then(|| format!("leaves out {} of it", count(lines, "line")))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::cells::Row;
    use super::*;
    use crate::harness::render::Rendering;
    use crate::harness::transcript::Done;

    fn page_of(run: Rendering, old: &str, size: usize) -> Walkthrough {
        Walkthrough::of(&Screens::of_run(&run, Some(&Golden::new(old))), Leniency::default(), size)
    }

    fn rows_of(page: &Walkthrough) -> Vec<&Row> {
        let table = page.rows.in_order();
        page.steps.iter().flat_map(|step| &step.rows).map(|&number| table[number]).collect()
    }

    /// A run of keys with these frames, of which the first is the start.
    fn run_of(frames: &[String]) -> Rendering {
        let mut run = Rendering::showing("⟦screen 9x9⟧\n");
        run.form = Form::Frames;
        run.text.extend(frames[0].bytes());
        for (line, frame) in frames.iter().enumerate().skip(1) {
            run.actions.add(Done::Step { line, is_secret: false }, "j", run.text.len());
            run.text.extend(format!("⟦keys j⟧\n{frame}").bytes());
        }
        run
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(1000))]

        #[test]
        fn every_line_is_drawn_and_a_changed_text_is_marked(old in Rendering::any_dialogue(), run in Rendering::any_dialogue()) {
            let [old, new] = [&old, &run].map(|run| run.golden_text());
            let page = page_of(run, &old, 1 << 20);
            let drawn = rows_of(&page).into_iter().filter(|row| !matches!(row, Row::Pair { new: None, .. }));
            prop_assert_eq!(drawn.count(), new.lines().count());
            if old == new || !(old.clone() + &new).contains("⟦1b⟧") {
                prop_assert_eq!(page.steps.iter().any(|step| step.differs), old != new);
            }
        }

        #[test]
        fn frames_are_cut_whole_around_their_difference_and_the_cut_is_told(
            heights in prop::collection::vec(1..6usize, 2..60),
            changed: prop::sample::Index,
            size in 150..600usize,
        ) {
            let mut frames: Vec<String> = heights.iter().map(|&height| "rów\n".repeat(height)).collect();
            let old = run_of(&frames).golden_text();
            let changed = changed.index(frames.len());
            frames[changed] = frames[changed].replacen("rów", "other", 1);
            let page = page_of(run_of(&frames), &old, size);
            for step in &page.steps {
                prop_assert_eq!((step.rows.len(), step.differs), (heights[step.number], step.number == changed));
            }
            prop_assert!(page.steps.iter().any(|step| step.differs));
            prop_assert_eq!(page.left_out.is_some(), page.steps.len() < frames.len());
        }
    }

    #[test]
    fn a_step_in_which_only_the_title_or_the_style_of_the_whole_screen_differs_is_changed() {
        for mark in ["⟦elsewhere: white on blue⟧", "⟦title \"blue\"⟧"] {
            let run = || run_of(&[format!("hi\n{mark}\n")]);
            let same = run().golden_text();
            assert!(!page_of(run(), &same, 1000).steps[0].differs);
            assert!(page_of(run(), &same.replace("blue", "red"), 1000).steps[0].differs);
        }
    }

    #[test]
    fn a_long_session_is_cut_around_its_difference_and_the_rest_is_counted() {
        let text = |middle: &str| format!("{0}{middle}\n{0}", "some line é\n".repeat(100_000));
        let page = page_of(Rendering::showing(text("new")), &text("old"), 128 << 10);
        let rows = rows_of(&page);
        assert_eq!(rows.iter().filter(|row| row.is_changed()).count(), 1);
        let told = format!("leaves out {} of it.", count(200_001 - rows.len(), "line"));
        assert!(page.left_out.unwrap().ends_with(&told));
    }
}
