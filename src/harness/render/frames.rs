//! The rendering of a session of keys: the window before the first step, and after each.

use super::filters::Filters;
use super::page::{Page, Wrapping};
use super::{Replay, Styles, picture};
use crate::harness::golden::Mark;
use crate::harness::screen::{Row, Window};
use crate::harness::support::error::Result;
use crate::harness::transcript::{Actions, Broken, MAX_GOLDEN, Moment};

/// Writes the frames to `out`. The places of `actions` become those of their headings.
pub fn write(replay: &mut Replay, actions: &mut Actions, out: &mut String) -> Result<(), Broken> {
    Mark::Screen(replay.size).add_to(out);
    let mut last_frame = None;
    let mut headings = Vec::new();
    for (index, step) in actions.typed().iter().enumerate() {
        replay.feed_to(step.place)?;
        add_frame(replay, &mut last_frame, out)?;
        headings.push(out.len());
        Mark::keys(actions.text(index)).add_to(out);
        for &(place, moment) in &step.moments {
            if let Moment::Resize(size) = moment {
                replay.feed_to(place)?;
                replay.emulator.resize(size);
            }
        }
    }
    actions.move_to(headings);
    replay.feed_to_end()?;
    // The report of a broken run shows the last frame, so that must not be left out.
    if replay.is_broken {
        last_frame = None;
    }
    add_frame(replay, &mut last_frame, out)
}

fn add_frame(
    replay: &mut Replay,
    last: &mut Option<String>,
    out: &mut String,
) -> Result<(), Broken> {
    let scrolled = replay.emulator.take_scrolled();
    let frame = text_of(scrolled, replay.emulator.window(), replay.styles, replay.filters)?;
    if last.as_ref() == Some(&frame) {
        Mark::NoChange.add_to(out);
    } else {
        out.push_str(&frame);
        *last = Some(frame);
    }
    if out.len() > MAX_GOLDEN { Err(Broken::TooLarge) } else { Ok(()) }
}

/// One frame, as a golden has it.
pub fn text_of(
    scrolled: Vec<Row>,
    window: Window,
    styles: Styles,
    filters: &Filters,
) -> Result<String> {
    let mut rows = scrolled;
    let cursor_row = rows.len() + window.cursor.row;
    rows.extend(window.rows);
    let mut page = Page::of(&rows, Wrapping::Kept);
    if styles == Styles::Noted {
        page.add_styles(rows);
        if window.cursor.is_visible {
            page.cursor = Some(page.point(cursor_row, window.cursor.offset));
        }
    }
    let mut text = String::new();
    picture::write(page, filters, &mut text)?;
    Ok(text)
}

#[cfg(all(test, feature = "screen"))]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::harness::corpus::config::Settings;
    use crate::harness::golden::Golden;
    use crate::harness::screen::Size;
    use crate::harness::screen::{Emulator, Scrollback};

    const PIECE: &str = r"(?x) \x1b\[\??[0-9]{0,4}(;[0-9]{1,3}){0,2}[@A-Za-z] | \x1b[78DEMc] | \x1b\(0
        | \x1b\[\?(1049|47|7|6|69|69)[hl] | \x1b\[[0-9];[0-9][rs] | \x1b\[!p
        | \x1b\[[34][1-3]m | [\r\n\t\x08] | [ab\ ⟦漢\u{301}]{1,9}";
    /// All look different on a letter.
    const LOOKS: [&str; 6] = ["0", "1", "7", "31", "41", "4;32"];

    fn frame_of(emulator: &mut Emulator) -> String {
        let settings = Settings::default();
        let filters = Filters::new(&settings);
        text_of(emulator.take_scrolled(), emulator.window(), Styles::Noted, &filters).unwrap()
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(500))]

        #[test]
        fn any_output_gives_a_clean_frame_however_it_is_split(
            steps in prop::collection::vec((prop::collection::vec(PIECE, 0..20), 2..12u16, 2..6u16), 1..4)
        ) {
            let new = || Emulator::new(Size { columns: 8, rows: 3 }, Scrollback::Kept).unwrap();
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
                let mut emulator = Emulator::new(Size { columns: 8, rows: 4 }, Scrollback::Kept).unwrap();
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
