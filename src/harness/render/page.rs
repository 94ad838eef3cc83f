//! Rows as one text, with their styles and the cursor as points in it that follow the filters.

use std::num::NonZeroU32;

use anstyle::Style;

use super::filters::Filters;
use crate::harness::screen::tag::Tag;
use crate::harness::screen::{Row, Span};
use crate::harness::support::error::Result;
use crate::harness::support::escape::push_escaped;

pub struct Page {
    /// Each line ends in LF, and has no spaces before it.
    pub text: Vec<u8>,
    /// Row by row, so that they take the memory which the rows give up.
    pub spans: Vec<Vec<PageSpan>>,
    /// Whether the spans cover all of it.
    pub is_painted: bool,
    pub cursor: Option<Point>,
    /// Where the window begins, if rows have scrolled away above it.
    pub window_start: Option<Point>,
    /// Where lines were typed, in order.
    pub anchors: Vec<Anchor>,
    row_starts: Vec<RowStart>,
    links: Vec<Vec<u8>>,
}

/// A place in the text, and then some blank columns past the end of its line. It is kept small,
/// since a colourful text has millions.
#[derive(Clone, Copy)]
pub struct Point {
    at: u32,
    blanks: u32,
}

impl Point {
    /// No text is near 4 GiB, since the emulator and the filters have their limits.
    fn new(at: usize, blanks: usize) -> Self {
        Self { at: at as u32, blanks: blanks as u32 }
    }

    pub fn at(self) -> usize {
        self.at as usize
    }

    pub fn blanks(self) -> usize {
        self.blanks as usize
    }
}

#[derive(Clone, Copy)]
pub struct PageSpan {
    pub start: Point,
    pub end: Point,
    pub style: Style,
    /// This is the link's place among those of the page, counting from 1.
    pub link: Option<NonZeroU32>,
    pub reaches_edge: bool,
}

pub struct Anchor {
    pub point: Point,
    /// Whether the golden gets a mark here, which needs its line and the blanks before it.
    pub is_marked: bool,
    /// Marks for what has happened since the anchor before, each a line.
    pub events: String,
}

struct RowStart {
    /// Where it would begin if no spaces had been taken off the end of its line.
    at: usize,
    line_end: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wrapping {
    Joined,
    Kept,
}

impl Page {
    pub fn of(rows: &[Row], wrapping: Wrapping) -> Self {
        let mut text = Vec::new();
        let mut row_starts: Vec<RowStart> = Vec::with_capacity(rows.len());
        for line in rows.split_inclusive(|row| wrapping == Wrapping::Kept || !row.wraps) {
            let first = row_starts.len();
            for row in line {
                row_starts.push(RowStart { at: text.len(), line_end: 0 });
                text.extend_from_slice(row.text.as_bytes());
            }
            while text.last() == Some(&b' ') {
                text.pop();
            }
            for start in &mut row_starts[first..] {
                start.line_end = text.len();
            }
            text.push(b'\n');
        }
        Self {
            text,
            spans: Vec::new(),
            is_painted: false,
            cursor: None,
            window_start: None,
            anchors: Vec::new(),
            row_starts,
            links: Vec::new(),
        }
    }

    /// `rows` are those that the page was made of.
    pub fn add_styles(&mut self, rows: Vec<Row>) {
        self.is_painted = rows.iter().all(|row| row.is_painted);
        for (index, row) in rows.into_iter().enumerate().filter(|(_, row)| !row.spans.is_empty()) {
            let spans = row.spans.into_iter().map(|span| PageSpan {
                start: self.point(index, span.offsets.start),
                end: self.point(index, span.offsets.end),
                style: span.style,
                link: span.link.and_then(|link| self.add_link(link.as_bytes())),
                reaches_edge: span.reaches_edge,
            });
            let spans = spans.collect();
            self.spans.push(spans);
        }
    }

    fn add_link(&mut self, address: &[u8]) -> Option<NonZeroU32> {
        if self.links.last().is_none_or(|last| last != address) {
            self.links.push(address.to_vec());
        }
        NonZeroU32::new(self.links.len() as u32)
    }

    pub fn link_of(&self, span: &PageSpan) -> Option<&[u8]> {
        Some(&self.links[span.link?.get() as usize - 1])
    }

    /// Whether `text` stands at `point`.
    pub fn has_at(&self, point: Point, text: &[u8]) -> bool {
        self.text[point.at()..].starts_with(text)
    }

    /// How many of its lines are above the window.
    pub fn lines_scrolled(&self) -> usize {
        let above = &self.text[..self.window_start.map_or(0, Point::at)];
        memchr::memchr_iter(b'\n', above).count()
    }

    pub fn point(&self, row: usize, offset: usize) -> Point {
        let Some(start) = self.row_starts.get(row) else {
            return Point::new(self.text.len(), 0);
        };
        let at = start.line_end.min(start.at + offset);
        Point::new(at, start.at + offset - at)
    }

    pub fn is_spared_by(&self, filters: &Filters) -> bool {
        filters.surely_spare(&self.text) && self.links.iter().all(|link| filters.surely_spare(link))
    }

    pub fn filter(&mut self, filters: &Filters) -> Result<()> {
        if self.is_spared_by(filters) {
            return Ok(());
        }
        let mut before: Vec<u32> = self.points().map(|point| point.at).collect();
        before.sort_unstable();
        before.dedup();
        before.shrink_to_fit();
        let places = before.iter().map(|&at| at as usize).collect();
        let after = filters.apply_to_screen(&mut self.text, places)?;
        for point in self.points() {
            *point = Point::new(after[before.partition_point(|&at| at < point.at)], point.blanks());
        }
        self.links.iter_mut().try_for_each(|link| {
            let mut address = link.split_off(Tag::start_of_address(link));
            filters.apply(&mut address, [])?;
            link.append(&mut address);
            Ok(())
        })
    }

    fn points(&mut self) -> impl Iterator<Item = &mut Point> {
        let of_spans =
            self.spans.iter_mut().flatten().flat_map(|span| [&mut span.start, &mut span.end]);
        let of_anchors = self.anchors.iter_mut().map(|anchor| &mut anchor.point);
        of_spans.chain(&mut self.cursor).chain(&mut self.window_start).chain(of_anchors)
    }

    /// Turns its lines into rows again, and gives the row and the offset of its cursor.
    pub fn to_rows(&self) -> (Vec<Row>, (usize, usize)) {
        let mut spans = self.spans.iter().flatten().peekable();
        let (mut rows, mut cursor, mut start) = (Vec::new(), (0, 0), 0);
        for line in self.text.strip_suffix(b"\n").unwrap_or(&self.text).split(|&byte| byte == b'\n')
        {
            let end = start + line.len();
            // A filter of bytes may have cut a character.
            let offset_of = |point: Point| {
                let before = &self.text[start..point.at().clamp(start, end)];
                let whole = before.utf8_chunks().map(|chunk| chunk.valid().len()).sum::<usize>();
                whole + if point.at() == end { point.blanks() } else { 0 }
            };
            let own = std::iter::from_fn(|| spans.next_if(|span| span.start.at() <= end));
            let own = own.map(|span| Span {
                offsets: offset_of(span.start)..offset_of(span.end),
                style: span.style,
                link: self
                    .link_of(span)
                    .map(|link| String::from_utf8_lossy(link).into_owned().into()),
                reaches_edge: span.reaches_edge,
            });
            if let Some(point) = self.cursor.filter(|point| (start..=end).contains(&point.at())) {
                cursor = (rows.len(), offset_of(point));
            }
            rows.push(Row {
                text: line.utf8_chunks().map(|chunk| chunk.valid()).collect(),
                spans: own.filter(|span| !span.offsets.is_empty()).collect(),
                ..Row::default()
            });
            start = end + 1;
        }
        (rows, cursor)
    }

    /// Adds its lines to `out`, less the empty ones at the end, and gives the places of its anchors.
    pub fn write_lines(&self, out: &mut String) -> Vec<usize> {
        let text_end = self.text.iter().rposition(|&byte| byte != b'\n').map(|last| last + 1);
        let marked = self.anchors.iter().filter(|anchor| anchor.is_marked);
        let end = text_end.max(marked.map(|anchor| anchor.point.at()).max());
        let mut places = Vec::with_capacity(self.anchors.len());
        let mut copied = 0;
        // An anchor below the last line stands after that line's LF.
        let lines =
            [&self.text[..end.unwrap_or(0)], if end.is_some() { b"\n" } else { b"" }].concat();
        let mut blanks_written = 0;
        for Anchor { point, is_marked, events } in &self.anchors {
            let at = point.at().clamp(copied, lines.len());
            let line_start = memchr::memrchr(b'\n', &lines[copied..at]).map(|lf| copied + lf + 1);
            // Events stand above the row of the prompt, unless something was typed in that row before.
            let above_prompt = line_start.or(places.is_empty().then_some(0));
            push_escaped(out, &lines[copied..above_prompt.unwrap_or(at)]);
            out.extend(
                events
                    .split_inclusive('\n')
                    .map(|line| if above_prompt.is_some() { line } else { line.trim_end() }),
            );
            push_escaped(out, &lines[above_prompt.unwrap_or(at)..at]);
            if std::mem::replace(&mut copied, at) < at {
                blanks_written = 0;
            }
            if *is_marked {
                out.push_str(&" ".repeat(point.blanks().saturating_sub(blanks_written)));
                blanks_written = blanks_written.max(point.blanks());
            }
            places.push(out.len());
        }
        push_escaped(out, &lines[copied..]);
        places
    }
}
