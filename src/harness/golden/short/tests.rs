//! What short frames look like, and that every frame is rebuilt from them.

use proptest::prelude::*;

use super::ShortFrames;
use crate::harness::golden::{Event, Frame, Golden, Mark, Span, StyledLine, WholeFrames};
use crate::harness::screen::Size;
use crate::harness::support::edition::Edition;

const SIZE: Size = Size { columns: 30, rows: 9 };
const STYLES: [&str; 4] = ["bold", "on blue", "colour-253 on colour-17", "link:http://a/1-2"];

/// Rows stand between `|`. One that begins with `>` is bold.
fn frame(rows: &str) -> Frame {
    let lines = rows.split('|').map(|row| {
        let span = Span { places: 0..row.len(), style: STYLES[0].into(), reaches_edge: false };
        StyledLine {
            text: row.as_bytes(),
            spans: row.starts_with('>').then_some(span).into_iter().collect(),
            cursor: None,
        }
    });
    Frame::of(lines, None, Vec::new())
}

/// The short text and the whole one.
fn written(frames: &[Frame]) -> (String, String) {
    let (mut short, mut repeats, mut whole) =
        (ShortFrames::new(SIZE, Edition::LATEST), WholeFrames::default(), String::new());
    Mark::Screen(SIZE).add_to(&mut whole);
    for (index, frame) in frames.iter().enumerate() {
        if index > 0 {
            short.add_heading(&Mark::keys("x"));
            Mark::keys("x").add_to(&mut whole);
        }
        short.add(frame.clone());
        repeats.add(frame, &mut whole);
    }
    (short.into_text(), whole)
}

#[test]
fn a_frame_has_what_changed_unless_it_is_small_or_mostly_new() {
    #[rustfmt::skip]
    let table = [
        ("Top|a|b|c|d", "Top|a|b|c|d", "⟦no change⟧"),
        ("Top|a|b|c|d", "Top|a|B|c|d", "⟦row 3⟧|B"),
        ("Top|a|b|c|d|e|f", "Top|a|||d|e", "⟦rows 3-4 blank⟧|⟦row 7 blank⟧"),
        ("Top|>a|b|c|d|e", "Top|a|>b|c|d|e", "⟦rows 2-3⟧|a|>b|⟦row 2: plain⟧|⟦row 3: bold \">b\"⟧"),
        ("Top|a|b", "Top|a|B", "Top|a|B"),
        ("Top|a|b|c|d", "", "⟦blank screen⟧"),
        ("--|a|b|c|d|--", "--|e|f|g|h|--", "--|e|f|g|h|--"),
        ("Top|a|b|c|d|x|y", "Top|e|f|c|h|i|j", "⟦rows 2-7⟧|e|f|c|h|i|j"),
        ("Top|a|b|c|d|end", "Top|b|c|d|e|end", "⟦rows 2-4 were rows 3-5⟧|⟦row 5⟧|e"),
        ("Top|a|b|c|d", "Top|new|a|b|c|d", "⟦rows 3-6 were rows 2-5⟧|⟦row 2⟧|new"),
        ("ww a|xx b|yy c|zz d|vv e", "ww b|xx c|yy d|zz e|vv f", "⟦rows 1-4 were rows 2-5 in columns 3-4⟧|⟦row 5⟧|vv f"),
        ("Top|a|b|c|d", "Top|a|b|c|d|a|b|c", "⟦rows 6-8⟧|a|b|c"),
        ("Top|a||b|c|d", "Top|A||B|c|d", "⟦rows 2-4⟧|A||B"),
        ("--|o @|.|.|--", "--|.|o @|.|--", "--|.|o @|.|--"),
        ("Title   12:09|a|b|c|d", "Title   12:10|a|b|c|d", "⟦row 1 from column 9⟧|12:10"),
        ("Title   Saved|a|b|c|d", "Title|a|b|c|d", "⟦row 1 from column 9 blank⟧"),
        ("count: 1|a|b|c|end", "count: 2|a|b|c|end", "⟦row 1⟧|count: 2"),
    ];
    let mut wrong = Vec::new();
    for (old, new, expected) in table {
        let (short, _) = written(&[frame(old), frame(new)]);
        let changes = short.split_once("⟦keys x⟧\n").unwrap().1.trim_end().replace('\n', "|");
        wrong.extend((changes != expected).then_some((new, changes)));
    }
    assert_eq!(wrong, []);
}

type AnyRow = (String, Vec<(usize, usize, usize)>, bool);

fn any_row() -> impl Strategy<Value = AnyRow> {
    let spans = prop::collection::vec(
        (0..4usize, prop_oneof![1..3usize, 1..30usize], 0..STYLES.len()),
        0..6,
    );
    (r#"(|a|b|c|Title|   |───|, |"|\\|漢|⟦row 1⟧|⟧|\t|1-2|x y){0,6}"#, spans, any::<bool>())
}

fn line_of((text, spans, reaches_edge): &AnyRow, cursor: Option<usize>) -> StyledLine<'_> {
    let mut end = 0;
    let mut spans: Vec<Span> = spans
        .iter()
        .map(|&(gap, length, style)| {
            end += gap + length;
            Span { places: end - length..end, style: STYLES[style].into(), reaches_edge: false }
        })
        .collect();
    if let Some(last) = spans.last_mut() {
        last.reaches_edge = *reaches_edge && end > text.len();
    }
    let inside = |place: usize| {
        (0..=place).rfind(|&at| at > text.len() || text.is_char_boundary(at)).unwrap()
    };
    spans
        .iter_mut()
        .for_each(|span| span.places = inside(span.places.start)..inside(span.places.end));
    StyledLine { text: text.as_bytes(), spans, cursor: cursor.map(inside) }
}

/// Each is made from the one before, as a program would.
fn any_frames() -> impl Strategy<Value = Vec<Frame>> {
    let edit = (0..8usize, 0..12usize, any_row());
    let step =
        (prop::collection::vec(edit, 0..3), prop::option::of((0..12usize, 0..40usize)), 0..8usize);
    (prop::collection::vec(any_row(), 0..12), prop::collection::vec(step, 1..8), any::<bool>())
        .prop_map(|(mut rows, steps, has_pane)| {
            let mut frames = Vec::new();
            for (edits, cursor, extra) in steps {
                for (kind, at, row) in edits {
                    match kind {
                        _ if at >= rows.len() => rows.push(row),
                        0 => rows.insert(at, row),
                        1 => drop(rows.remove(at)),
                        2 => rows[at].0 += &row.0,
                        3 => rows[at]
                            .1
                            .iter_mut()
                            .zip(row.1)
                            .take(1)
                            .for_each(|(span, other)| *span = (span.0 + span.1 - 1, 1, other.2)),
                        4 => rows.truncate(at),
                        5 => rows.rotate_left(1),
                        6 => drop(rows[at].1.pop()),
                        _ => rows[at] = row,
                    }
                }
                let mut shown = rows.clone();
                for (index, row) in shown.iter_mut().enumerate().filter(|_| has_pane) {
                    row.0 = format!("{:x} {}", index + 9, row.0);
                }
                let lines = shown.iter().enumerate().map(|(index, row)| {
                    line_of(row, cursor.filter(|it| it.0 == index).map(|it| it.1))
                });
                let events = [Event::Bell(1), Event::Scrolled(2)].get(extra).cloned();
                frames.push(Frame::of(
                    lines,
                    (extra == 2).then(|| STYLES[2].into()),
                    events.into_iter().collect(),
                ));
            }
            frames
        })
}

proptest! {
    #![proptest_config(crate::harness::support::seeded_cases(1500))]

    #[test]
    fn every_frame_is_rebuilt_exactly(frames in any_frames()) {
        let (short, whole) = written(&frames);
        let golden = Golden::new(&short);
        let rebuilt = golden.written_out().unwrap();
        prop_assert_eq!(rebuilt.golden.text(), &whole, "{}", short);
        let origins = rebuilt.origins.unwrap();
        prop_assert_eq!(origins.len(), whole.lines().count());
        for (line, origin) in whole.lines().zip(origins).skip(1) {
            prop_assert!(origin.is_none_or(|at| line.ends_with(short.lines().nth(at).unwrap())));
        }
    }

    #[test]
    fn no_edit_makes_the_reader_panic(frames in any_frames(), at: prop::sample::Index, number in "0|3|77|4000000000") {
        let (short, _) = written(&frames);
        let numbers: Vec<_> = regex::Regex::new("[0-9]+").unwrap().find_iter(&short).map(|it| it.range()).collect();
        let mut edited = short.clone();
        edited.replace_range(at.get(&numbers).clone(), &number);
        let golden = Golden::new(&edited);
        prop_assert!(golden.written_out().is_none_or(|it| it.golden.text().len() < 100_000));
    }
}
