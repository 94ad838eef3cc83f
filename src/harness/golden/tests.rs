//! The writer and the parser invert each other, and any text can be read.

use proptest::prelude::*;

use super::note::statements_in;
use super::*;
use crate::harness::screen::{Setting, Size};

const TEXT: &str = r#"[a漢"\\(), :⟧-]{1,6}"#;
const STYLE: &str = "(bold|red|on #00ff00|bright-blue on colour-99)";

fn any_item() -> impl Strategy<Value = Item> {
    let parts =
        (STYLE, prop::option::of(TEXT), 0..3usize, prop::option::of(1..99usize), any::<bool>());
    parts.prop_map(|(style, text, spaces, from_column, reaches_edge)| Item {
        style,
        reaches_edge: reaches_edge || (text.is_none() && spaces == 0),
        text: text.unwrap_or_default(),
        spaces,
        from_column,
    })
}

fn any_note() -> impl Strategy<Value = Note> {
    let place =
        prop_oneof![(1..99usize).prop_map(CursorPlace::Column), TEXT.prop_map(CursorPlace::After)];
    prop_oneof![
        (0..20_000usize, 1..3usize, prop::collection::vec(any_item(), 1..4)).prop_map(
            |(row, count, items)| Note::Styles {
                rows: row..row + count,
                items,
                unreadable: "".into()
            }
        ),
        STYLE.prop_map(Note::Elsewhere),
        (0..99usize, place).prop_map(|(row, place)| Note::Cursor { row, place }),
    ]
}

fn any_event() -> impl Strategy<Value = Event> {
    let settings =
        vec![Setting::Title, Setting::CursorShape, Setting::Colour(7), Setting::Colour(257)];
    prop_oneof![
        (prop::sample::select(settings), prop::option::of(TEXT))
            .prop_map(|(setting, value)| Event::Set(setting, value.unwrap_or_default())),
        (1..3usize, 0..4usize).prop_map(|(count, at)| [
            Event::Bell,
            Event::Flash,
            Event::Scrolled,
            Event::BlankBelow
        ][at](count)),
    ]
}

fn any_mark() -> impl Strategy<Value = Mark> {
    prop_oneof![
        prop::sample::select(vec![
            Mark::Redrawn(None),
            Mark::Redrawn(Some(3)),
            Mark::KeysNotRead(1),
            Mark::LeftBroken("raw mode".into()),
            Mark::NoChange,
            Mark::Stopped,
            Mark::NoSuchFile
        ]),
        (2..999u16, 2..999u16).prop_map(|(columns, rows)| Mark::Screen(Size { columns, rows })),
        TEXT.prop_map(|keys| Mark::keys(&keys)),
        any::<i32>().prop_map(Mark::Exit),
        (1..3usize).prop_map(Mark::NotRead),
        (TEXT, 0..3usize).prop_map(|(text, at)| [Mark::Signal, Mark::File, Mark::Binary][at](text)),
        any_event().prop_map(Mark::Event),
        any_note().prop_map(Mark::Note),
        any_note().prop_map(Mark::Note),
    ]
}

proptest! {
    #![proptest_config(crate::harness::support::seeded_cases(500))]

    #[test]
    fn what_is_written_is_read_back(lines in prop::collection::vec((prop::option::of(any_mark()), "(a|⟦1b⟧|⟦end⟧| ){0,3}"), 0..8)) {
        let written = |mark: Option<&Mark>, row: &str| mark.map_or(row.to_owned(), Mark::to_string) + "\n";
        let golden = Golden::new(lines.iter().map(|(mark, row)| written(mark.as_ref(), row)).collect::<String>());
        let marks: Vec<_> = golden.lines().map(|line| line.mark.cloned()).collect();
        prop_assert_eq!(marks, lines.into_iter().map(|(mark, _)| mark).collect::<Vec<_>>());

        let of_pictures = golden.pictures().flat_map(|it| it.heading.into_iter().chain(it.body).chain(it.ending));
        prop_assert_eq!(of_pictures.map(|line| written(line.mark, line.text)).collect::<String>(), golden.text());
    }

    #[test]
    fn a_filtered_note_is_still_a_note_and_loses_nothing(
        note in any_note(),
        pattern in prop::sample::select(&[r"\d+", r"\d\d", r"\d+ spaces", "a.*", "00ff00"][..]),
    ) {
        let line = Mark::Note(note.clone()).to_string();
        let filtered = regex::Regex::new(pattern).unwrap().replace_all(&line, "N");
        let mark = Mark::parse(&filtered).unwrap();
        prop_assert!(mark.is_note());
        prop_assert_eq!(mark.to_string(), &*filtered);
        if pattern != "a.*" {
            let said = if let Note::Styles { items, .. } = note { items.len() } else { 1 };
            prop_assert_eq!(statements_in(&filtered).len(), said);
        }
    }
}

#[test]
fn only_a_frame_has_an_ending_of_its_own() {
    let sizes = |text: &str| -> Vec<_> {
        let golden = Golden::new(text.replace('|', "\n"));
        golden
            .pictures()
            .map(|it| (it.is_frame(), it.is_repeat(), it.body.len(), it.ending.len()))
            .collect()
    };
    assert_eq!(
        sizes("⟦screen 9x9⟧|a|⟦elsewhere: red⟧|⟦keys q⟧|⟦no change⟧|⟦file f⟧|text|"),
        [(true, false, 2, 0), (true, true, 1, 2)]
    );
    assert_eq!(
        sizes("a|⟦redrawn⟧|⟦stopped⟧|⟦elsewhere: red⟧|"),
        [(false, false, 1, 0), (false, false, 2, 0)]
    );
}

#[test]
fn each_statement_names_its_text_or_its_blank() {
    let statements =
        statements_in(r#"⟦row 2: red "a", on blue (2 spaces), bold "b" (to the edge)⟧"#);
    let said = statements.into_iter().map(|it| format!("{}: {}", it.subject.unwrap(), it.look));
    assert_eq!(
        said.collect::<Vec<_>>(),
        [
            r#""a" in row 2: red"#,
            "the blank (2 spaces) in row 2: on blue",
            r#""b" (to the edge) in row 2: bold"#
        ]
    );
}
