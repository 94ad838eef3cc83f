//! The rendering of a session of keys: the window before the first step, and after each.

use super::page::{Page, Wrapping};
use super::picture::Writer;
use super::screens::Screens;
use crate::harness::golden::Mark;
use crate::harness::screen::Shot;
use crate::harness::support::error::Result;
use crate::harness::transcript::{Actions, Broken, MAX_GOLDEN, Moment};

/// Writes the frames to `out`. The places of `actions` become those of their headings.
pub fn write(
    screens: &mut dyn Screens,
    writer: Writer,
    actions: &mut Actions,
    is_broken: bool,
    out: &mut String,
) -> Result<(), Broken> {
    let mut last_frame = None;
    let mut headings = Vec::new();
    for (index, step) in actions.typed().iter().enumerate() {
        add_frame(text_of(screens.at(step.place)?, writer)?, &mut last_frame, out)?;
        headings.push(out.len());
        Mark::keys(actions.text(index)).add_to(out);
        for &(place, moment) in &step.moments {
            if let Moment::Resize(size) = moment {
                screens.resize_at(place, size)?;
            }
        }
    }
    actions.move_to(headings);
    // The report of a broken run shows the last frame, so that must not be left out.
    if is_broken {
        last_frame = None;
    }
    add_frame(text_of(screens.at_end()?, writer)?, &mut last_frame, out)
}

fn add_frame(frame: String, last: &mut Option<String>, out: &mut String) -> Result<(), Broken> {
    if last.as_ref() == Some(&frame) {
        Mark::NoChange.add_to(out);
    } else {
        out.push_str(&frame);
        *last = Some(frame);
    }
    if out.len() > MAX_GOLDEN { Err(Broken::TooLarge) } else { Ok(()) }
}

/// One frame, as a golden has it.
pub fn text_of(Shot { scrolled, window }: Shot, writer: Writer) -> Result<String> {
    let mut rows = scrolled;
    let cursor_row = rows.len() + window.cursor.row;
    rows.extend(window.rows);
    let mut page = Page::of(&rows, Wrapping::Kept);
    if writer.has_styles {
        page.add_styles(rows);
        if window.cursor.is_visible {
            page.cursor = Some(page.point(cursor_row, window.cursor.offset));
        }
    }
    let mut text = String::new();
    writer.write(page, &mut text)?;
    Ok(text)
}

#[cfg(all(test, feature = "screen"))]
pub mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::harness::corpus::config::Settings;
    use crate::harness::golden::Golden;
    use crate::harness::render::filters::Filters;
    use crate::harness::render::samples::ANY_OUTPUT;
    use crate::harness::screen::Emulator;
    use crate::harness::screen::Size;

    /// All look different on a letter.
    const LOOKS: [&str; 6] = ["0", "1", "7", "31", "41", "4;32"];

    /// The frame of what an emulator shows, with its styles and no filters.
    pub fn frame_of(emulator: &mut Emulator) -> String {
        let shot = Shot { scrolled: emulator.take_scrolled(), window: emulator.window() };
        let settings = Settings::default();
        text_of(shot, Writer { has_styles: true, filters: &Filters::new(&settings) }).unwrap()
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(500))]

        #[test]
        fn any_output_gives_a_clean_frame_however_it_is_split(
            steps in prop::collection::vec((prop::collection::vec(ANY_OUTPUT, 0..20), 2..12u16, 2..6u16), 1..4)
        ) {
            let new = || Emulator::new(Size { columns: 8, rows: 3 }).unwrap();
            let (mut whole, mut split) = (new(), new());
            for (pieces, columns, rows) in steps {
                let output = pieces.concat();
                whole.feed(output.as_bytes()).unwrap();
                output.bytes().for_each(|byte| split.feed(&[byte]).unwrap());
                let frame = frame_of(&mut whole);
                prop_assert_eq!(&frame, &frame_of(&mut split));
                prop_assert!(frame.lines().all(|line| !line.ends_with(' ') && !line.contains(char::is_control)));
                let golden = Golden::new(frame);
                for (line, mark) in golden.lines().filter_map(|line| Some((line.text, line.mark?))) {
                    prop_assert!(matches!(mark, Mark::Note(_)));
                    prop_assert_eq!(line, mark.to_string());
                }
                whole.resize(Size { columns, rows });
                split.resize(Size { columns, rows });
            }
        }

        #[test]
        fn restyling_one_letter_changes_the_frame(
            mut cells in prop::collection::vec(("[ab ]", 0..LOOKS.len()), 1..24),
            at: prop::sample::Index,
            shift in 1..LOOKS.len(),
        ) {
            let frame = |cells: &[(String, usize)]| {
                let mut emulator = Emulator::new(Size { columns: 8, rows: 4 }).unwrap();
                for (text, look) in cells {
                    emulator.feed(format!("\x1b[0;{}m{text}", LOOKS[*look]).as_bytes()).unwrap();
                }
                frame_of(&mut emulator)
            };
            let at = at.index(cells.len());
            cells[at].0 = "a".into();
            let before = frame(&cells);
            cells[at].1 = (cells[at].1 + shift) % LOOKS.len();
            prop_assert_ne!(before, frame(&cells));
        }
    }
}
