//! `.keys` sessions: how they are read and typed, and the frames that they give.

use crate::project::{Project, assert_message};

const PLAIN: &str = "styles = false";

#[test]
fn each_step_gives_a_frame_with_its_notes() {
    let project =
        Project::with_keys(&["menu"], "# the third\n<Down*2>\n\n  x  \n<enter>\n").in_edition_1();
    assert_message("frames_of_a_menu", &project.screen());
}

#[test]
fn a_file_as_people_save_it_gives_the_same_frames() {
    let project = Project::with_keys(&["menu"], "<Down>\n<Enter>\n").in_edition_1();
    let clean = project.screen();
    for saved in ["\u{feff}<Down>\r\n<Enter>\r\n", "<Down> \n\t<Enter>", "<Down>\r<Enter>\r"] {
        assert_eq!(project.write("sessions/a.keys", saved).screen(), clean, "{saved:?}");
    }
}

#[test]
fn keys_come_one_at_a_time_and_follow_the_cursor_key_mode() {
    let acts = ["raw", "key", "answer", "key", "answer", "say:\x1b[?1h", "key", "answer"];
    assert_eq!(
        Project::with_keys(&acts, "a<Up><Up>").in_edition_1().with_config(PLAIN).screen(),
        "⟦screen 80x24⟧\n⟦keys a<Up><Up>⟧\ngot a\ngot \\u{1b}[A\ngot \\u{1b}OA\n"
    );
}

#[test]
fn a_session_ends_stopped_by_a_signal_or_with_steps_left() {
    let ending = |acts: &[&str], keys| {
        Project::with_keys(acts, keys).in_edition_1().with_config(PLAIN).screen()
    };
    assert!(ending(&["menu"], "<Down>").ends_with("⟦no change⟧\n⟦stopped⟧\n"));
    assert!(ending(&["ask"], "<C-c>").ends_with("^C\n⟦signal INT⟧\n"));
    assert!(ending(&["sleep:600000"], "<C-c>").ends_with("^C\n⟦signal INT⟧\n"));
    assert!(
        ending(&["menu", "return:3"], "<Enter>\na\nb").ends_with("⟦exit 3⟧\n⟦2 lines not read⟧\n")
    );
    Project::with_keys(&["ask", "kill"], "<Enter>")
        .in_edition_1()
        .run(&[])
        .exits(1)
        .says("killed by signal 9");
    let raises_it_itself =
        Project::pressing(&["sh", "-c", "read a; kill -INT $$"], "<Enter>").in_edition_1();
    raises_it_itself.run(&[]).exits(1).says("killed by signal 2");
}

#[test]
fn a_resize_reaches_the_program_and_rows_that_scroll_away_are_kept() {
    let script = "read a; stty size; seq 4; read a";
    let project = Project::pressing(&["sh", "-c", script], "<resize 20x3><Enter>").in_edition_1();
    assert_eq!(
        project.with_config(PLAIN).screen(),
        "⟦screen 80x24⟧\n⟦keys <resize 20x3><Enter>⟧\n\n3 20\n1\n2\n3\n4\n⟦stopped⟧\n"
    );
}

#[test]
fn filters_apply_to_frames_and_their_notes() {
    let project =
        Project::with_keys(&["say:\x1b[31m", "clock", "say:\x1b[m> ", "ask"], "").in_edition_1();
    assert_eq!(
        project.with_config(r"filters = [{ pattern = '\d{9,}', replace = '[time]' }]").screen(),
        "⟦screen 80x24⟧\nIt is [time] now.\n>\n⟦row 1: red \"It is [time] now.\"⟧\n\
         ⟦cursor in row 2, after \"> \"⟧\n⟦stopped⟧\n"
    );
}

#[test]
fn a_program_cannot_print_a_mark() {
    let shown =
        Project::with_keys(&["say:⟦stopped⟧\n"], "").in_edition_1().with_config(PLAIN).screen();
    assert_eq!(shown, "⟦screen 80x24⟧\n⟦e2⟧⟦9f⟧⟦a6⟧stopped⟧\n");
}

#[test]
fn mistakes_name_the_line_and_the_remedy() {
    let project = Project::with_keys(&["menu"], "").in_edition_1();
    let too_many = "<x*10000>".repeat(101);
    let mut messages = String::new();
    for line in [
        "<Dwon>",
        "<Ctrl+c>",
        "<zzz>",
        "a < b",
        "<b>",
        "<Down*0>",
        "<Down*10001>",
        "<C-1>",
        "<resize 80>",
        "<resize 5000x24>",
        "<wait Saved>",
        "\x1b[A",
        &too_many,
    ] {
        project.write("sessions/a.keys", format!("# a comment\n{line}\n"));
        messages += &project.run(&["show", "a"]).says("sessions/a.keys:2: ").stderr;
    }
    assert_message("keys_mistakes", &messages);
}

#[test]
fn keys_need_an_executable_and_a_name_of_their_own() {
    let project = Project::maze(&["basic"]);
    project
        .write("sessions/a.keys", "x")
        .run(&["a.keys"])
        .says("sessions/a.keys")
        .says("`command`");
    let project = Project::with_keys(&["menu"], "x").with_session("a", "x");
    project.run(&[]).exits(2).says("sessions/a.keys").says("sessions/a.in");
}

#[test]
fn flow_control_and_literal_keys_act_as_on_a_real_terminal() {
    let frames = |script, keys| {
        Project::pressing(&["sh", "-c", script], keys).in_edition_1().with_config(PLAIN).screen()
    };
    assert_eq!(
        frames("exec cat", "<C-s>\nab<Enter>\ncd<Enter>\n<C-q>")
            .split_once("⟦keys <C-q>⟧")
            .unwrap()
            .0,
        "⟦screen 80x24⟧\n⟦keys <C-s>⟧\n⟦no change⟧\n⟦keys ab<Enter>⟧\n⟦no change⟧\n\
         ⟦keys cd<Enter>⟧\n⟦no change⟧\n"
    );
    assert!(
        frames("exec cat", "<C-s>\nab<Enter>\n<C-q>")
            .ends_with("⟦keys <C-q>⟧\nab\nab\n⟦stopped⟧\n")
    );
    assert!(frames("head -1 | od -An -tx1", "<C-v><C-c><Enter>").ends_with("^C\n 03 0a\n"));
    assert!(frames("stty intr ^X; exec cat", "<C-c><C-x>").ends_with("^C^X\n⟦signal INT⟧\n"));
}

#[test]
fn a_line_that_the_terminal_would_cut_is_refused_whatever_is_in_it() {
    let project = Project::with_keys(&["ask", "length"], "<x*3000><Tab><x*1095><Enter>");
    project.run(&["show", "a"]).exits(1).says("takes no more than 4095 bytes");
}
