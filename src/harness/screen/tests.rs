//! The terminal as tables. Each window is what xterm 379 shows after the same output.

use alacritty_terminal::index::Line;
use alacritty_terminal::vte::ansi::Handler;
use anstyle::Effects;

use super::*;
use crate::harness::support::edition::Edition;

const FULL: &str = "abcdef\r\nghijkl\r\nmnopqr\r\nstuvwx";

/// In `output`, `^` stands for ESC.
fn after(output: &str) -> Emulator {
    let mut emulator = Emulator::new(Size { columns: 6, rows: 4 }, Edition::LATEST).unwrap();
    emulator.feed(output.replace("FULL", FULL).replace('^', "\x1b").as_bytes()).unwrap();
    emulator
}

fn rows_of(emulator: &Emulator) -> String {
    let rows = emulator.window().rows;
    rows.iter().map(|row| row.text.trim_end()).collect::<Vec<_>>().join("|")
}

#[test]
fn sequences_act_as_in_xterm() {
    #[rustfmt::skip]
    let table = [
        ("up to the margin", "^[2;3r^[3;1H^[9AX", "|X||"),
        ("down to the margin", "^[2;3r^[2;1H^[9BX", "||X|"),
        ("lines up and down", "^[2;3r^[3;3H^[9FX^[9EY", "|X|Y|"),
        ("outside the margins", "^[2;3r^[9AX^[4;1H^[9BY", "X|||Y"),
        ("origin mode", "^[2;4r^[?6h^[1;1H^[BX^[4GY^[AZ", "|    Z|X  Y|"),
        ("out of origin mode", "^[2;4r^[?6h^[2;2H^[?6lX", "X|||"),
        ("mode 47 and the saved cursor", "a^7^[3;3H^[?47hb^[?47lc^8d", "ad||   c|"),
        ("tput init", "FULL^[2;3r^[4h^[2;2H^[!p^[?3;4l^[4l^>X", "abcdef|gXijkl|mnopqr|stuvwx"),
        ("a soft reset", "^[2;3r^[?6h^(0^7^[!pq^8x^[9By", "x|q|| y"),
        ("wrapping between sides", "^[?69h^[2;4s^[1;2Habcde\rX", " abc| Xe||"),
        ("scrolling between sides", "FULL^[?69h^[2;4s^[4;2H\n", "ahijef|gnopkl|mtuvqr|s   wx"),
        ("and down", "FULL^[?69h^[2;4s^[1;2H^M", "a   ef|gbcdkl|mhijqr|snopwx"),
        ("lines between sides", "FULL^[?69h^[2;4s^[2;2H^[2M^[L", "abcdef|g   kl|mtuvqr|s   wx"),
        ("characters between sides", "FULL^[?69h^[2;4s^[1;2H^[P^[2;2H^[@", "acd ef|g hikl|mnopqr|stuvwx"),
        ("moving between sides", "^[?69h^[2;4s^[1;3H^[9CX^[9DY^[2;2H\tZ", " Y X|   Z||"),
        ("sides undone", "^[?69h^[2;4s^[?69labcde", "abcde|||"),
        ("no sides, so it saves", "a^[s^[3;1H^[ub", "ab|||"),
        ("inserting rows", "FULL^[2;3H^[LX", "abcdef|X|ghijkl|mnopqr"),
        ("deleting rows", "FULL^[2;3H^[MX", "abcdef|Xnopqr|stuvwx|"),
        ("rows outside the margins", "FULL^[3;4r^[1;3H^[LX", "abXdef|ghijkl|mnopqr|stuvwx"),
        ("edits at the edge", "abcdef^[@X\r\nabcdef^[PY\r\nabcdef^[XZ", "abcdeX|abcdeY|abcdeZ|"),
        ("repeats", "a^[2b\r\n^[2bb", "aaa|b||"),
        ("up from the edge", "\nabcdef^MX", "     X|abcdef||"),
        ("erasing a left half", "漢字x^[1G^[X", "  字x|||"),
        ("erasing a right half", "漢字x^[2G^[X", "  字x|||"),
        ("erasing from a half", "漢字x^[4G^[K\r\n漢字x^[3G^[1K", "漢|    x||"),
        ("deleting a half", "漢字x^[1G^[P", " 字x|||"),
        ("inserting in the middle", "漢字x^[2G^[@", "   字x|||"),
    ];
    for (case, output, rows) in table {
        assert_eq!(rows_of(&after(output)), rows, "{case}");
    }
}

#[test]
fn a_character_takes_the_width_that_it_is_given_whatever_alacritty_thinks() {
    for (before, character, width, rows) in [
        ("ab", 'é', 2, "abéXY|Z||"),
        ("abcde", 'é', 2, "abcde|éXYZ||"),
        ("abcde", '漢', 1, "abcde漢|XYZ||"),
        ("ab字", 'é', 0, "ab字éXY|Z||"),
    ] {
        let (replies, _) = std::sync::mpsc::channel();
        let mut terminal =
            terminal::Terminal::new(Size { columns: 6, rows: 4 }, Edition::Second, replies);
        before.chars().for_each(|it| terminal.input(it));
        terminal.write(character, width);
        "XYZ".chars().for_each(|it| terminal.input(it));
        let row = |line: i32| cells::row_of(&terminal.term.grid()[Line(line)][..]).text;
        assert_eq!((0..4).map(row).collect::<Vec<_>>().join("|"), rows);
    }
}

#[test]
fn styles_and_replies_are_those_of_xterm() {
    let window = after("^[1;21ma^[?25l^[!pb").window();
    let [span] = &window.rows[0].spans[..] else { panic!("{window:?}") };
    assert_eq!(span.style.get_effects(), Effects::BOLD | Effects::DOUBLE_UNDERLINE);
    assert!(span.offsets == (0..1) && window.cursor.is_visible);
    assert_eq!(after("^[2;4r^[?6h^[2;3H^[6n").take_replies(), b"\x1b[2;3R");
}

#[test]
fn a_query_gets_the_present_value() {
    for (output, reply) in [
        ("^]11;?\x07", "^]11;rgb:0000/0000/0000\x07"),
        ("^]11;#ffffff\x07^]11;?\x07", "^]11;rgb:ffff/ffff/ffff\x07"),
        ("^]10;Red^\\^]10;?^\\", "^]10;rgb:ffff/0000/0000^\\"),
        (
            "^]4;1;?;99;?;240;?\x07",
            "^]4;1;rgb:cdcd/0000/0000\x07^]4;99;rgb:8787/5f5f/ffff\x07^]4;240;rgb:5858/5858/5858\x07",
        ),
        ("^]4;1;rgb:12/34/56\x07^]4;1;?\x07", "^]4;1;rgb:1212/3434/5656\x07"),
        ("^]4;1;#123456\x07^]104\x07^]4;1;?\x07", "^]4;1;rgb:cdcd/0000/0000\x07"),
        ("^[?69$p^[?69h^[?69$p", "^[?69;2$y^[?69;1$y"),
        ("^[14t^[16t", "^[4;80;60t^[6;20;10t"),
    ] {
        assert_eq!(
            String::from_utf8(after(output).take_replies()).unwrap(),
            reply.replace('^', "\x1b")
        );
    }
}

#[test]
fn an_image_covers_its_cells_until_it_goes() {
    const SIXEL: &str = "^Pq\"1;1;25;30#1!25~^\\";
    const KITTY: &str = "^_Ga=T,i=7,s=20,v=40,m=1;AAAA^\\^_Gm=0;BBBB^\\";
    for (output, rows) in [
        ("aSIXEL\r\nb", "a▒▒▒| ▒▒▒|b|"),
        ("SIXELx", "▒▒▒|x▒▒||"),
        ("SIXEL^[2J", "|||"),
        ("^[4;5HSIXEL", "||    ▒▒|    ▒▒"),
        ("^Pq!15~-!3~-~-A^\\", "▒▒|||"),
        ("^]1337;File=width=50%;height=30px;inline=1:AAAA\x07x", "▒▒▒|▒▒▒x||"),
        ("^]1337;File=name=YQ==:AAAA\x07", "|||"),
        ("aKITTYb", "a▒▒| ▒▒b||"),
        ("KITTY\n\n\n", "▒▒|||"),
        ("KITTY^[H^[K", "▒▒|▒▒||"),
        ("KITTY^_Ga=d,d=i,i=8^\\", "▒▒|▒▒||"),
        ("KITTY^_Ga=d,d=i,i=7^\\", "|||"),
        ("KITTY^_Ga=d^\\^[4;1H^_Ga=p,i=7,c=3,r=1^\\", "|||▒▒▒"),
        ("KITTY^[2J", "|||"),
        ("^[?1049hKITTY^[?1049l^[?1049h", "|||"),
        ("^_Ga=T,U=1,i=7;AAAA^\\^[38;5;7m\u{10eeee}", "▒|||"),
    ] {
        assert_eq!(
            rows_of(&after(&output.replace("SIXEL", SIXEL).replace("KITTY", KITTY))),
            rows,
            "{output}"
        );
    }
}

#[test]
fn a_kitty_image_hides_the_one_below_it() {
    let [first, second] = ["AAAA", "BBBB"].map(|data| format!("^_Ga=T,C=1;{data}^\\"));
    assert_eq!(after(&(first + &second)).window(), after(&second).window());
}

#[test]
fn an_overline_and_a_link_begin_and_end_apart() {
    let window =
        after("^[38;5;53ma^[0;53mb^]8;;x\x07c^[55md^]8;;\x07e\r\n^#6^[Kf\r\n^#6^#5g").window();
    let tags = |row: usize| -> Vec<&str> {
        window.rows[row]
            .spans
            .iter()
            .map(|span| span.link.as_deref().map_or("", String::as_str))
            .collect()
    };
    assert_eq!(
        [0, 1, 2].map(tags),
        [&["", "overline\0", "overline\0x", "x"][..], &["double-width\0"], &[]]
    );
}

proptest::proptest! {
    #![proptest_config(crate::harness::support::seeded_cases(500))]

    #[test]
    fn any_image_gives_one_window_however_its_bytes_are_split(
        output in r#"(?x) ( \x1bPq ("1;1;[0-9]{1,3};[0-9]{1,2})? (![0-9]{0,12}|[\#$~A;-]){0,9} \x1b\\
            | \x1b_G (a=[Tptd],|[isvcrmUC]=[0-9]{0,2},|d=[ic],){0,5} ;AAAA \x1b\\
            | \x1b\]1337;File=inline=1;(width=[0-9]{0,12}(px|%)?;)?:A{0,40}\x07
            | \x1b\#[3-6] | \x1b\[(53|0)m | \x1b\[\?1049[hl] | [\n漢é] ){0,8}"#,
    ) {
        let (mut whole, mut split) = (after(""), after(""));
        whole.feed(output.as_bytes()).unwrap();
        output.bytes().for_each(|byte| split.feed(&[byte]).unwrap());
        proptest::prop_assert_eq!((whole.window(), whole.take_scrolled()), (split.window(), split.take_scrolled()));
    }
}

#[test]
fn a_narrower_window_keeps_its_first_row_while_there_is_room() {
    let mut emulator = after("abcdef\r\n> ");
    emulator.resize(Size { columns: 3, rows: 4 });
    assert_eq!(rows_of(&emulator), "abc|def|>|");
    emulator.resize(Size { columns: 6, rows: 4 });
    assert_eq!(rows_of(&emulator), "abcdef|>||");
    assert_eq!((emulator.window().cursor.row, emulator.take_scrolled().len()), (1, 0));
}

/// A terminal starts with these modes.
const USUAL: Modes = Modes {
    gathers_lines: true,
    echoes: true,
    spells_controls: true,
    echoes_end: false,
    signals_flush: true,
    any_key_resumes: false,
    cr_is_enter: true,
    controls: [
        Some((0x11, Control::ResumeOutput)),
        Some((0x13, Control::StopOutput)),
        Some((0x03, Control::Signal(SignalKey::Interrupt))),
        Some((0x04, Control::EndLine)),
        Some((0x15, Control::EndLine)),
        Some((0x7f, Control::Erase)),
        Some((0x16, Control::TakeNextLiterally)),
        None,
        None,
        None,
        None,
    ],
};

fn typed_at(typed: &str, modes: &Modes) -> TerminalModel {
    let mut model = TerminalModel::new(Some(after("")));
    model.note_typed(typed.as_bytes(), modes);
    model
}

#[test]
fn typed_bytes_are_followed_as_the_kernel_takes_them() {
    let raw = Modes { gathers_lines: false, echoes: false, ..USUAL };
    // What is typed; the bytes held back; whether output is stopped; the echo if ^C then signals.
    for (typed, modes, gathered, is_stopped, echo) in [
        ("a\tb\x1b[A", USUAL, 6, false, Some("^C")),
        ("ab\x7f\x7f\x7fc", USUAL, 1, false, Some("^C")),
        ("ab\rc", USUAL, 1, false, Some("^C")),
        ("ab\x15", USUAL, 0, false, Some("^C")),
        ("a\x13b", USUAL, 2, true, None),
        ("\x13\x11", USUAL, 0, false, Some("^C")),
        ("a\x13\x03", USUAL, 0, false, Some("^C")),
        ("\x16", USUAL, 0, false, None),
        ("\x16\x13\x16\r\x16\x16", USUAL, 3, false, Some("^C")),
        ("a\x13b", Modes { any_key_resumes: true, ..USUAL }, 2, false, Some("^C")),
        ("ab\x03", Modes { signals_flush: false, ..USUAL }, 2, false, Some("^C")),
        ("ab\r", Modes { cr_is_enter: false, ..USUAL }, 3, false, Some("^C")),
        ("", Modes { spells_controls: false, ..USUAL }, 0, false, Some("\x03")),
        ("ab\x16", raw, 0, false, Some("")),
    ] {
        let model = typed_at(typed, &modes);
        let signal = model.signal_for(b"\x03", &modes);
        assert_eq!(signal, echo.map(|echo| (SignalKey::Interrupt, echo.into())), "{typed:?}");
        let line = model.discipline;
        assert_eq!((line.gathered, line.is_output_stopped), (gathered, is_stopped), "{typed:?}");
    }
}

#[test]
fn an_echo_of_ctrl_d_is_left_out_only_where_the_system_gives_one() {
    let bsd = Modes { echoes_end: true, ..USUAL };
    for (typed, modes, output, kept) in [
        ("\x04", bsd, "^D\x08\x08bye", "bye"),
        ("\x04", bsd, "^Dbye", "bye"),
        ("\x04", Modes { spells_controls: false, ..bsd }, "\x04\x04bye", "\x04bye"),
        ("\x04", Modes { echoes: false, ..bsd }, "^Dbye", "^Dbye"),
        ("\x04", USUAL, "^Dbye", "^Dbye"),
        ("a", bsd, "^Dbye", "^Dbye"),
    ] {
        let mut model = typed_at(typed, &modes);
        assert_eq!(model.without_echo_of_end(output.as_bytes()), kept.as_bytes(), "{output:?}");
        assert_eq!(model.without_echo_of_end(b"^D"), b"^D", "only the next output has the echo");
    }
}

#[test]
fn the_window_the_keys_and_the_replies_follow_the_output() {
    let mut model = typed_at("", &USUAL);
    let up = Key::plain(Code::Cursor('A'));
    assert_eq!(up.bytes(&model.wishes()), b"\x1b[A");
    assert!(!model.window().unwrap().shows("a"));
    model.show(b"a\x1b[?1h\x1b[6n").unwrap();
    model.show(b"b\x1b[6n").unwrap();
    assert_eq!(up.bytes(&model.wishes()), b"\x1bOA");
    assert_eq!(model.replies, b"\x1b[1;2R\x1b[1;3R");
    assert!(model.window().unwrap().shows("ab"));
    model.resize(Size { columns: 6, rows: 2 });
    assert_eq!(model.window().unwrap().rows.len(), 2);
}

#[test]
fn shots_are_given_up_in_a_flood_and_never_handed_out_for_another_place() {
    let mut model = typed_at("", &USUAL);
    model.take_shot(7);
    assert!(model.shots.as_mut().unwrap().take(8).is_none());
    for _ in 0..100 {
        model.show(&[b'\n'; 4096]).unwrap();
    }
    assert!(model.shots.is_none());
    assert_eq!(model.window().unwrap().top, 409_600 - 3);
}
