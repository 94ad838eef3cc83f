//! In edition 2, two runs that a person could tell apart never share a golden.

use std::collections::HashMap;

use proptest::prelude::*;

use super::painting::Painting;
use super::samples::ANY_OUTPUT;
use super::*;
use crate::harness::corpus::Script;
use crate::harness::golden::Golden;
use crate::harness::golden::note::statements_in;
use crate::harness::screen::Row;
use crate::harness::transcript::{Done, Echo, TranscriptBuilder};

const SIZE: Size = Size { columns: 6, rows: 5 };
/// So few that many runs are nearly alike. `^` stands for ESC.
const PIECES: [&str; 22] = [
    "a",
    "a",
    "b",
    " ",
    "\r\n",
    "\r\n",
    "\r\n\r\n\r\n\r\n",
    "^[H",
    "^[2;1H",
    "^[J",
    "^[A",
    "^[7m",
    "^[5m",
    "^[44m^[2J",
    "^[m",
    "^[?25l",
    "\x07",
    "^]2;t\x07",
    "^]8;;x\x07",
    "^]8;;y\x07",
    "^[?2004h",
    "^[5 q",
];

/// The run of a program that prints each of `parts`, and is typed at between them.
fn run_of(parts: &[String], form: Form) -> Rendering {
    let mut builder =
        TranscriptBuilder::new(Box::new(Script::of_text("")), Medium::Terminal, Some(SIZE));
    let mut actions = Actions::default();
    for (index, part) in parts.iter().enumerate() {
        if index > 0 {
            let what = if form == Form::Frames {
                Done::Step { line: index, is_secret: false }
            } else {
                Done::Line(Echo::Off)
            };
            actions.add(what, "x", builder.so_far().output.len());
        }
        builder.add_output(part.as_bytes()).unwrap();
    }
    builder.set_actions(actions, form);
    let mut settings = Settings::default();
    (settings.edition, settings.styles) = (Edition::Second, Some(true));
    Rendering::of(builder.finish(Ending::Exited(0)), &settings)
}

/// What a person sees each time that the program waits, and at its end.
fn seen(parts: &[String], form: Form) -> Vec<String> {
    let mut emulator = Emulator::new(SIZE, Edition::Second).unwrap();
    let mut rows = Vec::new();
    let mut seen = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        emulator.feed(part.as_bytes()).unwrap();
        rows.extend(emulator.take_scrolled());
        let window = emulator.window();
        // A session of lines has the window and the cursor only at its end, and all text before.
        let has_window = form == Form::Frames || index + 1 == parts.len();
        let look = |row: &Row| {
            format!(
                "{} {:?}|",
                row.text.trim_end(),
                &row.spans[..if has_window { row.spans.len() } else { 0 }]
            )
        };
        let all: String = rows.iter().chain(&window.rows).map(look).collect();
        seen.push(format!("{} {:?}", all.trim_end_matches(" []|"), window.extras));
        if has_window {
            seen.push(format!(
                "{} {:?}",
                window.top,
                Some(window.cursor).filter(|it| it.is_visible && form == Form::Frames)
            ));
        }
    }
    seen.push(format!("{:?}", emulator.window().leftovers));
    seen
}

proptest! {
    #![proptest_config(crate::harness::support::seeded_cases(80))]

    #[test]
    fn runs_that_look_different_have_different_goldens(
        pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 6..12),
        form in prop::sample::select(&[Form::Frames, Form::Scrollback][..]),
    ) {
        // Every way to leave one piece out, and to cut the rest into three turns.
        let mut by_golden = HashMap::new();
        for left_out in 0..=pieces.len() {
            let kept: Vec<_> = pieces.iter().enumerate().filter(|(at, _)| *at != left_out).map(|(_, it)| it.replace('^', "\x1b")).collect();
            for (first, second) in (0..=kept.len()).flat_map(|first| (first..=kept.len()).map(move |second| (first, second))) {
                let parts = [&kept[..first], &kept[first..second], &kept[second..]].map(|part| part.concat());
                let golden = run_of(&parts, form).golden_text();
                let (other, its_sight) = by_golden.entry(golden.clone()).or_insert_with(|| (parts.clone(), seen(&parts, form)));
                prop_assert_eq!(&seen(&parts, form), its_sight, "{:?} and {:?} share\n{}", parts, other, golden);
            }
        }
    }
}

proptest! {
    #![proptest_config(crate::harness::support::seeded_cases(500))]

    #[test]
    fn the_frames_of_any_output_are_rebuilt_from_its_golden(
        parts in prop::collection::vec(prop::collection::vec(ANY_OUTPUT, 0..30).prop_map(|pieces| pieces.concat()), 1..6),
    ) {
        let fresh = FreshGolden::of(&run_of(&parts, Form::Frames));
        let stored = Golden::new(fresh.text());
        prop_assert!(!fresh.text().trim_end_matches('\n').ends_with(char::is_whitespace) && !fresh.text().ends_with("\n\n"));
        let rebuilt = stored.written_out().unwrap().golden;
        prop_assert_eq!(rebuilt.text(), fresh.golden.text(), "{}", fresh.text());
    }

    #[test]
    fn a_frame_is_painted_and_told_of_as_its_notes_would_be(
        parts in prop::collection::vec(prop::collection::vec(ANY_OUTPUT, 0..30).prop_map(|pieces| pieces.concat()), 1..6),
        first_step in 0..5usize,
    ) {
        let whole = FreshGolden::of(&run_of(&parts, Form::Frames)).golden;
        let start = whole.step_starts().nth(first_step).unwrap_or(0);
        let golden = whole.part(start..whole.text().len());
        for picture in golden.pictures().filter(|picture| !picture.is_repeat()) {
            let frame = picture.frame.unwrap();
            let on_screen = picture.body.iter().filter(|line| line.mark.is_none() || line.note().is_some());
            let [typed, read] = [Painting::of_frame(frame), Painting::of(on_screen.copied(), Form::Frames)];
            prop_assert_eq!((typed.rows, typed.base), (read.rows, read.base), "{}", golden.text());
            let mut told = Vec::new();
            frame.describe(|note| told.extend(note.statements()));
            let notes = picture.body.iter().filter(|line| line.note().is_some());
            prop_assert!(told == Vec::from_iter(notes.flat_map(|line| statements_in(line.text))));
        }
    }
}
