//! Rebuilds every frame of a short golden, and writes it whole.

use std::borrow::Cow;
use std::collections::HashMap;
use std::iter::Peekable;
use std::sync::Arc;

use super::change::{Change, PLAIN};
use super::styles::read_items;
use crate::harness::golden::frame::{Frame, characters_in};
use crate::harness::golden::{CursorPlace, END, Golden, Mark, Note, WholeFrames};
use crate::harness::support::edition::Edition;
use crate::harness::transcript::MAX_GOLDEN;

/// How many rows and columns the marks of one golden may reach over, in all. A few bytes of an
/// edited one could otherwise take any time and memory.
const MOST_WORK: usize = MAX_GOLDEN;
/// What a row counts for in that, beside its columns.
const COST_OF_A_ROW: usize = 8;

/// A golden with its frames whole.
pub struct WrittenOut<'a> {
    pub golden: Cow<'a, Golden>,
    /// For each whole line, this has the index of the short golden's line that has it, if one does.
    /// It is `None` if the golden was whole already.
    pub origins: Option<Vec<Option<usize>>>,
}

struct Reader<'a, Lines: Iterator> {
    /// Each line comes with its index.
    lines: Peekable<Lines>,
    frame: Frame,
    /// The line on which the text of each row was last written.
    origins: Vec<Option<usize>>,
    names: HashMap<&'a str, Arc<str>>,
    work_left: usize,
}

impl Golden {
    /// Returns `None` unless its frames are short.
    pub(in crate::harness::golden) fn edition_in_first_line(&self) -> Option<Edition> {
        match Change::parse(self.text().lines().next()?)? {
            Change::Screen(_, edition) => Some(edition),
            _ => None,
        }
    }

    /// Returns `None` if it has short frames that cannot be read.
    pub fn written_out(&self) -> Option<WrittenOut<'_>> {
        if self.edition_in_first_line().is_some() {
            return WrittenOut::of(self.text());
        }
        Some(WrittenOut { golden: Cow::Borrowed(self), origins: None })
    }
}

impl WrittenOut<'_> {
    fn of(text: &str) -> Option<Self> {
        let mut lines = text.split_terminator('\n').enumerate().peekable();
        let Change::Screen(size, _) = Change::parse(lines.next()?.1)? else { return None };
        let (frame, origins, names) = Default::default();
        let mut reader = Reader { lines, frame, origins, names, work_left: MOST_WORK };
        let mut frames = WholeFrames::default();
        let mut whole = String::new();
        let mut origins = vec![Some(0)];
        Mark::Screen(size).add_to(&mut whole);
        loop {
            reader.read_frame()?;
            let start = whole.len();
            let is_whole = frames.add(&reader.frame, &mut whole);
            let rows = if is_whole { reader.frame.text_height() } else { 0 };
            let origin_of =
                |line: usize| reader.origins.get(line).copied().flatten().filter(|_| line < rows);
            origins.extend((0..whole[start..].matches('\n').count()).map(origin_of));
            reader.spend(whole.len() - start + reader.frame.rows.len())?;
            let Some((index, heading)) = reader.lines.next_if(|(_, line)| is_heading(line)) else {
                break;
            };
            whole.extend([heading, "\n"]);
            origins.push(Some(index));
        }
        for (index, line) in reader.lines {
            whole.extend([line, "\n"]);
            origins.push(Some(index));
        }
        Some(Self {
            golden: Cow::Owned(Golden::of_frames(whole, frames.into_frames())),
            origins: Some(origins),
        })
    }
}

impl<'a, Lines: Iterator<Item = (usize, &'a str)>> Reader<'a, Lines> {
    /// Reads up to the next heading, or the ending.
    fn read_frame(&mut self) -> Option<()> {
        let scrolled = self.frame.keep_window();
        self.origins.drain(..scrolled.min(self.origins.len()));
        if self.lines.peek().is_some_and(|(_, line)| is_row(line)) {
            self.clear();
        }
        while let Some((index, text)) = self.lines.next_if(|(_, line)| is_row(line)) {
            self.set_text(self.frame.rows.len(), text.into(), Some(index));
        }
        let is_of_frame =
            |line: &str| Mark::parse(line).is_none_or(|it| !it.is_heading() && !it.is_ending());
        while let Some((_, line)) = self.lines.next_if(|(_, line)| is_of_frame(line)) {
            match Change::parse(line) {
                Some(change) => self.apply(change)?,
                None if line == END => {}
                None => self.apply_mark(Mark::parse(line)?)?,
            }
        }
        self.frame.trim();
        Some(())
    }

    fn apply(&mut self, change: Change<'a>) -> Option<()> {
        match change {
            Change::Screen(..) => return None,
            Change::BlankScreen => self.clear(),
            Change::Move(found) => {
                let width = found.columns.as_ref().map_or(0, |columns| columns.end);
                let sources = found.from..found.from + found.rows.len();
                self.reach(found.rows.end, width.saturating_mul(found.rows.len()))?;
                self.spend(
                    sources.clone().map(|row| self.frame.text(row).len() + COST_OF_A_ROW).sum(),
                )?;
                found.apply_to(&mut self.frame);
                let origin_of =
                    |row: usize| self.origins.get(row).copied().flatten().filter(|_| width == 0);
                let moved: Vec<Option<usize>> = sources.map(origin_of).collect();
                self.origins.resize(self.origins.len().max(found.rows.end), None);
                self.origins.splice(found.rows, moved);
            }
            Change::Rows { rows, from_column, are_blank } => {
                self.reach(rows.end, (from_column + 1).saturating_mul(rows.len()))?;
                for row in rows {
                    let kept: String =
                        characters_in(self.frame.text(row), 0..from_column).collect();
                    if are_blank {
                        self.set_text(row, kept.trim_end_matches(' ').into(), None);
                    } else {
                        let (index, text) = self.lines.next_if(|(_, line)| is_row(line))?;
                        self.set_text(row, kept + text, Some(index));
                    }
                }
            }
            Change::Name { name, style } => _ = self.names.insert(name, style.into()),
            Change::Styles { rows, items } => {
                let restyling = read_items(items, self.frame.text(rows.start), &self.names)?;
                self.reach(rows.end, (restyling.size() + 1).saturating_mul(rows.len()))?;
                rows.for_each(|row| restyling.apply_to(&mut self.frame.row_mut(row).spans));
            }
            Change::CursorHidden => self.frame.cursor = None,
        }
        Some(())
    }

    fn apply_mark(&mut self, mark: Mark) -> Option<()> {
        match mark {
            Mark::NoChange => {}
            Mark::Event(event) => self.frame.events.push(event),
            Mark::Note(Note::Elsewhere(style)) => {
                self.frame.elsewhere = (style != PLAIN).then_some(style)
            }
            Mark::Note(Note::Cursor { row, place }) => {
                let column = match place {
                    CursorPlace::Column(column) => column - 1,
                    CursorPlace::After(before) => {
                        let text = self.frame.text(row);
                        text.len() - text.trim_ascii_start().len() + before.chars().count()
                    }
                };
                self.reach(row + 1, column)?;
                self.frame.cursor = Some((row, column));
            }
            _ => return None,
        }
        Some(())
    }

    fn clear(&mut self) {
        self.frame = Frame::default();
        self.origins.clear();
    }

    fn set_text(&mut self, row: usize, text: String, origin: Option<usize>) {
        self.frame.row_mut(row).text = text;
        self.origins.resize(self.origins.len().max(row + 1), None);
        self.origins[row] = origin;
    }

    /// Pays for a frame of this `height`, and for so many columns in it.
    fn reach(&mut self, height: usize, columns: usize) -> Option<()> {
        self.spend(height.saturating_sub(self.frame.rows.len()) * COST_OF_A_ROW)?;
        self.spend(columns)
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        self.work_left = self.work_left.checked_sub(work)?;
        Some(())
    }
}

/// A row can begin with an escaped byte, such as `⟦1b⟧`.
fn is_row(line: &str) -> bool {
    let Some(opened) = line.strip_prefix('⟦') else { return true };
    opened.get(2..).is_some_and(|rest| rest.starts_with('⟧'))
}

fn is_heading(line: &str) -> bool {
    matches!(Mark::parse(line), Some(Mark::Keys(_)))
}
