//! The rendering of a session of keys: the window before the first step, and after each.

use super::events::Events;
use super::heading::heading_without_secret;
use super::picture::Writer;
use super::screens::Screens;
use super::styled;
use crate::harness::golden::{Event, Frame, Mark, ShortFrames, WholeFrames};
use crate::harness::screen::{Leftover, Shot, Size};
use crate::harness::support::error::Result;
use crate::harness::transcript::{Actions, Broken, MAX_GOLDEN, Moment};

/// The texts of a run's frames.
pub struct Frames {
    pub whole: String,
    /// These are the frames as later editions store them.
    pub short: Option<ShortFrames>,
    /// The last frame had these left on.
    pub leftovers: Vec<Leftover>,
    /// Edition 1 has none of these values, as its filters act on the words of its notes.
    pub values: WholeFrames,
    /// The text of the last frame, in edition 1.
    last: Option<String>,
    events: Events,
}

impl Frames {
    /// The places of `actions` become those of their headings in the whole text.
    pub fn of(
        screens: &mut dyn Screens,
        writer: Writer,
        actions: &mut Actions,
        size: Size,
        is_broken: bool,
    ) -> Result<Self, Broken> {
        let short =
            writer.edition.rules().has_short_frames.then(|| ShortFrames::new(size, writer.edition));
        let (whole, leftovers, values, last, events) = Default::default();
        let mut frames = Self { whole, short, leftovers, values, last, events };
        Mark::Screen(size).add_to(&mut frames.whole);
        let mut headings = Vec::new();
        for (index, step) in actions.typed().iter().enumerate() {
            let shot = screens.at(step.place)?;
            if index > 0 || !actions.begins_included {
                frames.add(shot, writer)?;
            } else {
                // A reader of the golden cannot tell a frame that is left out from an empty one.
                frames.values.add(&Frame::default(), &mut frames.whole);
            }
            headings.push(frames.whole.len());
            let heading = match writer.edition.rules().hides_secrets || is_broken {
                true => heading_without_secret(actions, index, writer.edition),
                false => Mark::keys(actions.text(index)),
            };
            heading.add_to(&mut frames.whole);
            if let Some(short) = &mut frames.short {
                short.add_heading(&heading);
            }
            for &(place, moment) in &step.moments {
                match moment {
                    Moment::Resize(size) => screens.resize_at(place, size)?,
                    Moment::LeftOut => frames.events.pass_over(&screens.at(place)?.window.extras),
                    Moment::BeforeEnter | Moment::Mouse(_) => {}
                }
            }
        }
        actions.move_to(headings);
        // The report of a broken run shows the last frame, so that must not be left out.
        if is_broken {
            frames.values.write_next_whole();
            frames.last = None;
        }
        frames.add(screens.at_end()?, writer)?;
        Ok(frames)
    }

    fn add(&mut self, mut shot: Shot, writer: Writer) -> Result<(), Broken> {
        self.leftovers = std::mem::take(&mut shot.window.leftovers);
        let mut events = self.events.up_to(&shot.window.extras, writer.filters)?;
        let page = writer.page_of(shot)?;
        if let Some(short) = &mut self.short {
            let scrolled = page.lines_scrolled();
            events.extend((scrolled > 0).then_some(Event::Scrolled(scrolled)));
            let (lines, elsewhere) = styled::lines_of(&page, writer.edition);
            let frame = Frame::of(lines, elsewhere, events);
            // A flood has millions of spans.
            drop(page);
            self.values.add(&frame, &mut self.whole);
            short.add(frame);
        } else {
            let mut text = String::new();
            writer.write(page, &mut text)?;
            match self.last.take_if(|last| *last == text) {
                Some(_) => Mark::NoChange.add_to(&mut self.whole),
                None => self.whole += &text,
            }
            self.last = Some(text);
        }
        if self.whole.len() > MAX_GOLDEN { Err(Broken::TooLarge) } else { Ok(()) }
    }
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
    use crate::harness::support::edition::Edition;

    /// All look different on a letter.
    const LOOKS: [&str; 6] = ["0", "1", "7", "31", "41", "4;32"];

    /// The frame of what an emulator shows, with its styles and no filters.
    pub fn frame_of(emulator: &mut Emulator) -> String {
        let shot = Shot { scrolled: emulator.take_scrolled(), window: emulator.window() };
        let settings = Settings::default();
        let writer =
            Writer { edition: Edition::First, has_styles: true, filters: &Filters::new(&settings) };
        let mut text = String::new();
        writer.write(writer.page_of(shot).unwrap(), &mut text).unwrap();
        text
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(500))]

        #[test]
        fn any_output_gives_a_clean_frame_however_it_is_split(
            steps in prop::collection::vec((prop::collection::vec(ANY_OUTPUT, 0..20), 2..12u16, 2..6u16), 1..4)
        ) {
            let new = || Emulator::new(Size { columns: 8, rows: 3 }, Edition::First).unwrap();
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
                let mut emulator = Emulator::new(Size { columns: 8, rows: 4 }, Edition::First).unwrap();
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
