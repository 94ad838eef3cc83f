//! The emulator as a table. Each window is what xterm 379 shows after the same output.

use anstyle::Effects;

use super::{Emulator, Scrollback, Size};

const FULL: &str = "abcdef\r\nghijkl\r\nmnopqr\r\nstuvwx";

/// In `output`, `^` stands for ESC.
fn after(output: &str) -> Emulator {
    let mut emulator = Emulator::new(Size { columns: 6, rows: 4 }, Scrollback::Kept).unwrap();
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
fn styles_and_replies_are_those_of_xterm() {
    let window = after("^[1;21ma^[?25l^[!pb").window();
    let [span] = &window.rows[0].spans[..] else { panic!("{window:?}") };
    assert_eq!(span.style.get_effects(), Effects::BOLD | Effects::DOUBLE_UNDERLINE);
    assert!(span.offsets == (0..1) && window.cursor.is_visible);
    assert_eq!(after("^[2;4r^[?6h^[2;3H^[6n").take_replies(), b"\x1b[2;3R");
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
