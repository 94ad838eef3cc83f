//! The rendering of typed lines on a screen: its scrollback and window as one text, in which
//! nothing is lost that was visible while the program waited.

use std::mem;

use super::events::Events;
use super::page::{Anchor, Page, Wrapping};
use super::picture::Writer;
use super::screens::Screens;
use crate::harness::golden::{Event, Mark};
use crate::harness::screen::{Leftover, Row, Shot, Size, Span, Window, echo_of};
use crate::harness::transcript::{Actions, Broken, Ending, MAX_GOLDEN};

/// The text of a run of lines.
#[derive(Default)]
pub struct Scrollback {
    pub text: String,
    /// The lines, counting from 0, that do not show where they were typed. Edition 1 has none.
    pub unshown: Vec<usize>,
    /// At the end.
    pub leftovers: Vec<Leftover>,
    /// The actions so far have these places.
    places: Vec<usize>,
}

/// The text since the last redraw. Rows are counted from the start of the program.
struct Stretch<'a> {
    writer: Writer<'a>,
    first_row: usize,
    /// The top of the window when it began.
    first_top: usize,
    /// These rows have left the window.
    scrolled: Vec<Row>,
    /// The window was so at the last look.
    window: Window,
    typed_at: Vec<TypedAt>,
}

struct TypedAt {
    row: usize,
    offset: usize,
    is_marked: bool,
    /// What a terminal shows for the line, if the golden is to say when that is missing.
    echo: Option<Vec<u8>>,
    events: String,
}

impl Scrollback {
    /// The places of `actions` are moved from the output to the text.
    pub fn of(
        screens: &mut dyn Screens,
        writer: Writer,
        actions: &mut Actions,
        size: Size,
        ending: &Ending,
    ) -> Result<Self, Broken> {
        let (first_row, first_top, scrolled, typed_at) = Default::default();
        let window = Window::blank(size);
        let mut stretch = Stretch { writer, first_row, first_top, scrolled, window, typed_at };
        let mut all = Self::default();
        let mut events = Events::default();
        for (index, action) in actions.log().iter().enumerate() {
            stretch.look(screens.at(action.place)?, &mut all)?;
            let (row, offset) = stretch.place_of_typing();
            let is_line = index < actions.typed().len();
            let echo = (is_line && writer.edition.rules().marks_typed_lines)
                .then(|| echo_of(actions.text(index).as_bytes()));
            let is_marked = index == actions.typed().len();
            let mut typed_at = TypedAt { row, offset, is_marked, echo, events: String::new() };
            events.write_up_to(&stretch.window.extras, writer.filters, &mut typed_at.events)?;
            stretch.typed_at.push(typed_at);
            for &(before_enter, _) in &action.moments {
                stretch.look(screens.at(before_enter)?, &mut all)?;
            }
        }
        stretch.look(screens.at_end()?, &mut all)?;
        // A program that ends leaves the cursor in a row of its own, as a rule.
        stretch.write(usize::from(*ending != Ending::Stopped), &mut all)?;
        events.write_up_to(&stretch.window.extras, writer.filters, &mut all.text)?;
        all.leftovers = stretch.window.leftovers;
        actions.move_to(mem::take(&mut all.places));
        Ok(all)
    }
}

impl Stretch<'_> {
    /// Takes in what the screen shows now. If that is a redraw, it first writes out what stood there.
    fn look(&mut self, mut shot: Shot, all: &mut Scrollback) -> Result<(), Broken> {
        self.writer.trim(&mut shot);
        let Shot { scrolled, window } = shot;
        let now: Vec<&Row> = scrolled.iter().chain(&window.rows).take(window.rows.len()).collect();
        if let Some(row) = self.redrawn_from(&now) {
            self.window.cursor.is_visible = false;
            // The mark of the redraw shows where that line was typed.
            if let Some(last) = self.typed_at.last_mut() {
                last.echo = None;
            }
            self.write(0, all)?;
            Mark::Redrawn(self.marks_typed_lines().then_some(row + 1)).add_to(&mut all.text);
            self.first_top = self.window.top;
            self.first_row = self.first_top + row;
        }
        let written_before = self.first_row.saturating_sub(self.window.top);
        self.scrolled.extend(scrolled.into_iter().skip(written_before));
        self.window = window;
        Ok(())
    }

    fn marks_typed_lines(&self) -> bool {
        self.writer.edition.rules().marks_typed_lines
    }

    /// The row of the last look's window. `now` is what has become of those rows.
    fn redrawn_from(&self, now: &[&Row]) -> Option<usize> {
        let top = self.window.top;
        // Edition 1 takes what is added before the end of the prompt to have been there before.
        let first_open = if self.marks_typed_lines() { self.place_of_typing() } else { (0, 0) };
        let mut first_changed = None;
        let mut is_redrawn = false;
        for (index, (old, new)) in self.window.rows.iter().zip(now).enumerate() {
            let is_kept = is_part_of(old, new);
            if !is_kept || !is_part_of(new, old) {
                first_changed = first_changed.or(Some(index));
                // A row of an earlier stretch has been written, and cannot be added to.
                is_redrawn |= !is_kept || top + index < self.first_row;
                let added = new.text.get(old.text.len()..).unwrap_or_default();
                is_redrawn |= (top + index, new.text.len() - added.trim_start_matches(' ').len())
                    < first_open;
            }
        }
        if !is_redrawn {
            return None;
        }
        let line_above = now[..first_changed?].iter().rposition(|row| !row.wraps);
        Some(line_above.map_or(0, |row| row + 1))
    }

    /// The row and the offset of the cursor, unless something is shown or was typed after it.
    fn place_of_typing(&self) -> (usize, usize) {
        let Window { rows, cursor, top, .. } = &self.window;
        let end_of = |row: usize| (top + row, rows[row].text.len());
        let place = match rows.iter().rposition(|row| !row.is_blank()) {
            Some(last) if last > cursor.row => end_of(last),
            _ => (top + cursor.row, cursor.offset),
        };
        if !self.marks_typed_lines() {
            return place;
        }
        let last_typed = self.typed_at.last().map_or(place, |last| (last.row, last.offset));
        place.max(end_of(cursor.row)).max(last_typed)
    }

    /// `usual_blanks` are the rows that a full window has below its text, unless a mark says otherwise.
    fn write(&mut self, usual_blanks: usize, all: &mut Scrollback) -> Result<(), Broken> {
        let Window { rows: in_window, cursor, top, .. } = &self.window;
        let mut rows = mem::take(&mut self.scrolled);
        rows.extend(in_window.iter().skip(self.first_row.saturating_sub(*top)).cloned());
        let mut height = rows.iter().rposition(|row| !row.is_blank()).map_or(0, |last| last + 1);
        let mut page = Page::of(&rows, Wrapping::Joined);
        page.add_styles(rows);
        if cursor.is_visible
            && let Some(row) = (top + cursor.row).checked_sub(self.first_row)
        {
            page.cursor = Some(page.point(row, cursor.offset));
        }
        for TypedAt { row, offset, mut is_marked, echo, events } in self.typed_at.drain(..) {
            let (row, offset) = row.checked_sub(self.first_row).map_or((0, 0), |row| (row, offset));
            let point = page.point(row, offset);
            let echo = echo.as_deref().map(<[u8]>::trim_ascii_end);
            if echo.is_some_and(|echo| echo.is_empty() || !page.has_at(point, echo)) {
                is_marked = true;
                all.unshown.push(all.places.len() + page.anchors.len());
            }
            height = height.max(if is_marked { row + 1 } else { 0 });
            page.anchors.push(Anchor { point, is_marked, events });
        }
        page.filter(self.writer.filters)?;
        all.places.extend(self.writer.write(page, &mut all.text)?);

        let end = self.first_row + height;
        let usual_top = self.first_top.max((end + usual_blanks).saturating_sub(in_window.len()));
        if self.marks_typed_lines() && *top != usual_top {
            let blanks = (top + in_window.len()).saturating_sub(end);
            Mark::Event(Event::BlankBelow(blanks)).add_to(&mut all.text);
        }
        if all.text.len() > MAX_GOLDEN { Err(Broken::TooLarge) } else { Ok(()) }
    }
}

/// Whether `whole` is `part` with at most something added at its end.
fn is_part_of(part: &Row, whole: &Row) -> bool {
    let text = part.text.trim_end_matches(' ');
    if !whole.text.starts_with(text) {
        return false;
    }
    let shown = part.spans.last().map_or(0, |span| span.offsets.end).max(text.len());
    let within_part = |row: &Row| -> Vec<Span> {
        let spans = row.spans.iter().filter(|span| span.offsets.start < shown);
        let cut = |span: &Span| Span {
            offsets: span.offsets.start..span.offsets.end.min(shown),
            reaches_edge: false,
            ..span.clone()
        };
        spans.map(cut).collect()
    };
    within_part(part) == within_part(whole)
}
