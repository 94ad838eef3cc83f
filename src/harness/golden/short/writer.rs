//! Writes each frame as its changes from the last, or whole where that reads better.

use std::fmt::Write;
use std::ops::Range;

use super::change::{Change, PLAIN};
use super::moves::Move;
use super::styles::{LONGEST_QUOTE, Names, Restyling};
use crate::harness::golden::frame::{Frame, characters_in};
use crate::harness::golden::{CursorPlace, Mark, Note};
use crate::harness::screen::Size;

/// A frame of no more rows and characters than these is small.
const SMALL_HEIGHT: usize = 4;
const SMALL_LENGTH: usize = 100;
/// A frame is whole too if no more rows than these could be left out, and none has a word.
const FEW_ROWS: usize = 5;
/// Among rows of text, fewer blank ones than this are written as empty lines.
const MANY_BLANKS: usize = 3;
const MOST_MOVES: usize = 3;
/// So many of the same blank or line part a title from what stands beside it.
const GAP: usize = 3;

pub struct ShortFrames {
    text: String,
    /// What is left of the last frame.
    window: Option<Frame>,
    names: Names,
}

/// How the text of one frame becomes that of the next.
#[derive(Default)]
struct Edits {
    moves: Vec<Move>,
    /// The row of the title, and the column from which it has changed.
    beside_title: Option<(usize, usize)>,
    runs: Vec<Range<usize>>,
}

impl ShortFrames {
    pub fn new(size: Size) -> Self {
        Self { text: Change::Screen(size).to_string(), window: None, names: Names::default() }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    pub fn add_heading(&mut self, heading: &Mark) {
        heading.add_to(&mut self.text);
    }

    pub fn add(&mut self, mut frame: Frame) {
        match self.window.take() {
            Some(old) if old == frame => Mark::NoChange.add_to(&mut self.text),
            Some(mut old) if !is_small(&frame) => match Edits::between(&mut old, &frame) {
                Some(edits) => {
                    let title = edits.beside_title.map(|(row, _)| row);
                    self.write_edits(edits, &frame);
                    self.write_notes(&old, &frame, title);
                }
                None => self.write_whole(&frame),
            },
            _ => self.write_whole(&frame),
        }
        frame.keep_window();
        self.window = Some(frame);
    }

    fn write_whole(&mut self, frame: &Frame) {
        match frame.text_height() {
            0 => self.write(Change::BlankScreen),
            height => self.write_text(frame, 0..height),
        }
        self.write_notes(&Frame::default(), frame, None);
    }

    fn write_edits(&mut self, edits: Edits, frame: &Frame) {
        edits.moves.into_iter().for_each(|found| self.write(Change::Move(found)));
        if let Some((row, from_column)) = edits.beside_title {
            let rest: String = frame.text(row).chars().skip(from_column).collect();
            self.write(Change::Rows {
                rows: row..row + 1,
                from_column,
                are_blank: rest.is_empty(),
            });
            self.text.extend((!rest.is_empty()).then_some(rest + "\n"));
        }
        for run in edits.runs {
            let has_text = |row: &usize| !frame.text(*row).is_empty();
            let (mut start, mut end) = (run.end, run.end);
            if let (Some(first), Some(last)) =
                (run.clone().find(has_text), run.clone().rfind(has_text))
            {
                start = if first - run.start < MANY_BLANKS { run.start } else { first };
                end = if run.end - (last + 1) < MANY_BLANKS { run.end } else { last + 1 };
            }
            for (rows, are_blank) in
                [(run.start..start, true), (start..end, false), (end..run.end, true)]
            {
                if !rows.is_empty() {
                    self.write(Change::Rows { rows: rows.clone(), from_column: 0, are_blank });
                }
                if !are_blank {
                    self.write_text(frame, rows);
                }
            }
        }
    }

    fn write_text(&mut self, frame: &Frame, rows: Range<usize>) {
        self.text.extend(rows.flat_map(|row| [frame.text(row), "\n"]));
    }

    /// Styles and the cursor keep their columns, whatever the text does, until a note says otherwise.
    /// The row of a `title` that was left out is not quoted either.
    fn write_notes(&mut self, old: &Frame, new: &Frame, title: Option<usize>) {
        let height = old.rows.len().max(new.rows.len());
        let restyled = (0..height).filter(|&row| old.spans(row) != new.spans(row));
        let restyled: Vec<(usize, Restyling)> =
            restyled.map(|row| (row, Restyling::between(old.spans(row), new.spans(row)))).collect();
        for (row, restyling) in &restyled {
            self.names.introduce(restyling, *row, &mut self.text);
        }
        for alike in restyled.chunk_by(|one, next| one.0 + 1 == next.0 && one.1 == next.1) {
            let (first, restyling) = &alike[0];
            let rows = *first..first + alike.len();
            let texts = rows.clone().map(|row| if title == Some(row) { "" } else { new.text(row) });
            let items = self.names.items_of(restyling, texts);
            self.write(Change::Styles { rows, items: &items });
        }
        if old.elsewhere != new.elsewhere {
            let style = new.elsewhere.clone().unwrap_or(PLAIN.into());
            Mark::Note(Note::Elsewhere(style)).add_to(&mut self.text);
        }
        match new.cursor {
            same if same == old.cursor => {}
            None => self.write(Change::CursorHidden),
            Some((row, column)) => {
                let line = new.line(row);
                let is_short = |place: &CursorPlace| matches!(place, CursorPlace::After(text) if text.chars().count() <= LONGEST_QUOTE);
                let place = line.cursor.map(|offset| line.place_of(offset)).filter(is_short);
                let place = place.unwrap_or(CursorPlace::Column(column + 1));
                Mark::Note(Note::Cursor { row, place }).add_to(&mut self.text);
            }
        }
        new.write_events(&mut self.text);
    }

    fn write(&mut self, change: Change) {
        let _ = write!(self.text, "{change}");
    }
}

impl Edits {
    /// `None` if `new` is best written whole. The moves are applied to `old`.
    fn between(old: &mut Frame, new: &Frame) -> Option<Self> {
        let mut edits = Self::default();
        while edits.moves.len() < MOST_MOVES
            && let Some(found) = Move::between(old, new)
        {
            found.apply_to(old);
            edits.moves.push(found);
        }
        let rows = 0..old.rows.len().max(new.rows.len());
        let title = rows.clone().find(|&row| has_a_word(new.text(row)));
        edits.beside_title =
            title.and_then(|row| Some((row, change_beside_title(old.text(row), new.text(row))?)));
        let is_changed = |row: &usize| {
            old.text(*row) != new.text(*row)
                && edits.beside_title.is_none_or(|(title, _)| title != *row)
        };
        let changed: Vec<usize> = rows.clone().filter(is_changed).collect();
        let has_text = |row: &usize| !new.text(*row).is_empty();
        let kept: Vec<usize> = rows.filter(|row| has_text(row) && !is_changed(row)).collect();
        let is_mostly_new = changed.iter().copied().filter(has_text).count() >= 2 * kept.len();
        if is_mostly_new {
            // It is in one piece, less a title or a footer that has stayed.
            let piece = *changed.first()?..changed.last()? + 1;
            edits.beside_title.take_if(|(row, _)| piece.contains(row));
            edits.runs.push(piece);
        } else {
            let is_joined = |row: &usize, next: &usize| {
                next - row <= MANY_BLANKS && !(row + 1..*next).any(|it| has_text(&it))
            };
            edits.runs =
                changed.chunk_by(is_joined).map(|run| run[0]..run[run.len() - 1] + 1).collect();
        }
        let is_left_out = |row: &&usize| !is_mostly_new || !edits.runs[0].contains(*row);
        let spares_words = kept.iter().filter(is_left_out).any(|&row| has_a_word(new.text(row)));
        (spares_words || (!is_mostly_new && kept.len() > FEW_ROWS)).then_some(edits)
    }
}

fn is_small(frame: &Frame) -> bool {
    let height = frame.text_height();
    height <= SMALL_HEIGHT
        && (0..height).map(|row| frame.text(row).chars().count()).sum::<usize>() <= SMALL_LENGTH
}

/// Single letters may be parts of a picture.
fn has_a_word(text: &str) -> bool {
    text.split(|it: char| !it.is_alphabetic()).any(|letters| letters.chars().nth(1).is_some())
}

/// The column after a gap, if a row has changed only from there on and has words before it.
/// A clock in a title bar then does not repeat the title in every frame.
fn change_beside_title(old: &str, new: &str) -> Option<usize> {
    if old == new || new.ends_with(' ') {
        return None;
    }
    let width = old.chars().count().max(new.chars().count());
    let pairs = characters_in(old, 0..width).zip(characters_in(new, 0..width));
    let same: Vec<char> = pairs.take_while(|(old, new)| old == new).map(|(same, _)| same).collect();
    let is_gap = |gap: &[char]| !gap[0].is_alphanumeric() && gap.iter().all(|it| *it == gap[0]);
    let gap = same.windows(GAP).rposition(is_gap)?;
    same[..gap].iter().any(|character| character.is_alphabetic()).then_some(gap + GAP)
}
