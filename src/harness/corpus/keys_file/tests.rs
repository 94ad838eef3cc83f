//! What lines of a `.keys` file are read as, and what their keys send.

use proptest::prelude::*;

use super::*;
use crate::harness::screen::input::CursorKeys;
use crate::harness::screen::input::key::NAMES;
use crate::harness::screen::{Modifiers, Size, Wishes};
use crate::harness::transcript::Expectation;

fn sent(line: &str, wishes: Wishes) -> String {
    let bytes = strokes_of(line, 100).unwrap().into_iter().flat_map(|stroke| match stroke {
        Stroke::Press(key) => [key.bytes(&wishes), key.bytes_of_release(&wishes)].concat(),
        other => panic!("{other:?}"),
    });
    String::from_utf8(bytes.collect()).unwrap()
}

#[test]
fn keys_send_what_xterm_sends() {
    for (line, bytes) in [
        ("a é><lt><HASH><gt>", "a é><#>"),
        ("<Enter><cr><Tab><S-Tab><Esc><Space><BS>", "\r\r\t\x1b[Z\x1b \x7f"),
        ("<Up><down><Right><Left><Home><End>", "\x1b[A\x1b[B\x1b[C\x1b[D\x1b[H\x1b[F"),
        ("<Insert><Del><PageUp><PageDown>", "\x1b[2~\x1b[3~\x1b[5~\x1b[6~"),
        ("<F1><F4><F5><F6><F10><F11><F12>", "\x1bOP\x1bOS\x1b[15~\x1b[17~\x1b[21~\x1b[23~\x1b[24~"),
        ("<C-c><c-C><C-Space><C-\\><C-BS>", "\x03\x03\0\x1c\x08"),
        ("<A-x><A-X><S-a><C-A-b><A-Enter><A-*><A-->", "\x1bx\x1bXA\x1b\x02\x1b\r\x1b*\x1b-"),
        ("<S-Up><A-Left><C-Right><C-S-F1><C-Del>", "\x1b[1;2A\x1b[1;3D\x1b[1;5C\x1b[1;6P\x1b[3;5~"),
        ("<BS*3><x*2><**2>", "\x7f\x7f\x7fxx**"),
    ] {
        assert_eq!(sent(line, Wishes::default()), bytes, "{line}");
    }
    assert_eq!(
        sent(
            "<Up><End><C-Up>",
            Wishes { cursor_keys: CursorKeys::Application, ..Wishes::default() }
        ),
        "\x1bOA\x1bOF\x1b[1;5A"
    );
}

#[test]
fn a_wait_may_hold_quotes_and_brackets() {
    let strokes = strokes_of(r#"<WAIT "<a> \"b\" \\ \d" ><resize 9x8>"#, 9).unwrap();
    let size = Size { columns: 9, rows: 8 };
    assert_eq!(
        strokes,
        [
            Stroke::WaitFor(Expectation::of_text(r#"<a> "b" \ \d"#, true).unwrap()),
            Stroke::Resize(size)
        ]
    );
}

proptest! {
    #![proptest_config(crate::harness::support::seeded_cases(1000))]

    #[test]
    fn recorded_keys_read_back(
        keys in prop::collection::vec((prop_oneof![
            prop::sample::select(NAMES.map(|(_, code)| code).to_vec()),
            prop::sample::select(&['a', '*', '-', '#', ' ', '<', 'é', '"', '1', '\u{a0}'][..]).prop_map(Code::Char),
        ], 0..16u8, 1..3usize), 1..6)
    ) {
        let keys = keys.into_iter().flat_map(|(code, held, times)| {
            vec![Key { code, modifiers: Modifiers { ctrl: held & 9 == 9, alt: held & 10 == 10, shift: held & 12 == 12 } }; times]
        });
        let step = KeyStep::of(1, keys.map(Stroke::Press).collect());
        prop_assert_eq!(&*parse(&step.text, "a.keys").unwrap(), [step]);
    }

    #[test]
    fn any_line_is_read_or_refused_with_its_place(line in r#"(<|>|\*|-|C|wait|ms|resize|click|drag|paste|env|expect|,|é| |"|\\|2|x|Up){0,8}"#) {
        match parse(&format!("\n{line}"), "a.keys") {
            Ok(steps) => prop_assert!(steps.iter().all(|step| step.line == 2 && !step.strokes.is_empty())),
            Err(error) => prop_assert!(error.cause.starts_with("a.keys:2: ")),
        }
    }
}

#[test]
fn keys_send_what_kitty_and_xterm_send_once_they_are_asked_for() {
    for (kitty, other_keys, line, bytes) in [
        (
            1,
            0,
            "aA!<Enter><Tab><BS><Esc><S-Tab><C-c><C-C><A-X><C-1><C-Space>",
            "aA!\r\t\x7f^27u^9;2u^99;5u^99;5u^120;4u^49;5u^32;5u",
        ),
        (1, 2, "<Up><F1><F3><C-F3><Del><C-Home><S-Enter>", "^A^P^13~^13;5~^3~^1;5H^13;2u"),
        (3, 0, "é<Enter><Up><C-Enter>", "é^233;1:3u\r^A^1;1:3A^13;5u^13;5:3u"),
        (5, 0, "A<C-S-a>", "A^97:65;6u"),
        (8, 0, "aÉ<Enter>", "^97u^233;2u^13u"),
        (
            31,
            0,
            "aA<C-a><BS>",
            "^97;;97u^97;1:3u^97:65;2;65u^97:65;2:3u^97;5u^97;5:3u^127u^127;1:3u",
        ),
        (
            0,
            1,
            "<C-a><C-1><A-a><S-Enter><C-Tab><S-Tab><C-BS>",
            "\x01^27;5;49~\x1ba^27;2;13~^27;5;9~^Z\x08",
        ),
        (
            0,
            2,
            "A<S-a><C-a><C-S-a><A-Esc><S-Space><S-Tab><C-S-Tab><C-BS><A-BS><C-Up>",
            "A^27;2;65~^27;5;97~^27;6;65~^27;3;27~^27;2;32~^Z^27;6;9~\x08^27;3;127~^1;5A",
        ),
    ] {
        let cursor_keys = CursorKeys::Application;
        let wishes = Wishes { kitty, other_keys, cursor_keys, ..Wishes::default() };
        assert_eq!(sent(line, wishes).replace("\x1b[", "^"), bytes, "{line}");
    }
}

#[test]
fn with_the_kitty_protocol_no_key_is_mistaken_for_another() {
    let wishes = Wishes { kitty: 1, ..Wishes::default() };
    for code in NAMES.map(|(_, code)| code).into_iter().chain("aI[@1é".chars().map(Code::Char)) {
        // With Shift alone, a character is text.
        for bits in (0..8).filter(|bits| *bits != 1 || !matches!(code, Code::Char(_))) {
            assert_eq!(
                Key { code, modifiers: Modifiers::of_bits(bits) }.mistaken_for(&wishes),
                None,
                "{code:?} {bits}"
            );
        }
    }
}

proptest! {
    #![proptest_config(crate::harness::support::seeded_cases(500))]

    #[test]
    fn a_verb_that_is_read_is_written_so_that_it_reads_back(
        line in r#"<(burst|wait|wait not|expect|expect not) ("(a|<lt>|<Up>|\\n|\\"|\\\\| |>){1,5}"|/(a|/|\\/>|>|\\d|"){1,5}/)>"#
    ) {
        if let Ok(strokes) = strokes_of(&line, 100) {
            prop_assert_eq!(strokes_of(&KeyStep::of(1, strokes.clone()).text, 100).unwrap(), strokes);
        }
    }
}
