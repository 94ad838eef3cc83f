//! The mouse, paste, focus and modern keys: what reaches the program, and what is refused.

use crate::project::{Project, assert_message};

/// A program that prints `setup` and then keeps each read in the file `got`. `^` is Esc and `[`.
fn listener(setup: &str, keys: &str) -> Project {
    let script = r#"stty raw -echo; printf %s "$0"; while dd bs=9999 count=1 status=none; do printf '|'; done >got"#;
    Project::pressing(&["sh", "-c", script, &setup.replace('^', "\x1b[")], keys)
}

fn reads_of(project: &Project) -> String {
    project.screen();
    let bytes = std::fs::read(project.path("got")).unwrap();
    bytes.escape_ascii().to_string().replace(r"\x1b[", "^")
}

#[test]
fn the_mouse_follows_the_tracking_mode_and_the_encoding() {
    let all = "<click 5,4><A-right-click 5,4><wheel-up 5,4><drag 5,4 117,4>";
    for (setup, keys, reads) in [
        ("^?9h", "<C-click 5,4>", "^M %$|"),
        ("^?1000h", all, r"^M %$|^M#%$|^M*%$|^M+%$|^M`%$|^M %$|^M#\x95$|"),
        ("^?1002;1005h", "<drag 5,4 117,4>", r"^M %$|^M@\xc2\x95$|^M#\xc2\x95$|"),
        ("^?1002h^?1015h", "<drag 5,4 117,4>", "^32;5;4M|^64;117;4M|^35;117;4M|"),
        (
            "^?1003;1015;1006h",
            all,
            "^<0;5;4M|^<0;5;4m|^<10;5;4M|^<10;5;4m|^<64;5;4M|^<0;5;4M|^<32;117;4M|^<0;117;4m|",
        ),
        (
            "^?1003;1006h",
            "<hover 1,2><C-wheel-down 5,5*2><middle-click 1,1>",
            "^<35;1;2M|^<81;5;5M|^<81;5;5M|^<1;1;1M|^<1;1;1m|",
        ),
        ("^?1000;1006h^?1015l", "<double-click 2,2>", "^<0;2;2M|^<0;2;2m|^<0;2;2M|^<0;2;2m|"),
        ("^?1049;1007;1h", "<wheel-down 1,1*2><wheel-up 1,1>", r"\x1bOB|\x1bOB|\x1bOA|"),
    ] {
        for settings in ["clock = false", "edition = 2\nclock = true\ntimeout = 300"] {
            let project =
                listener(setup, keys).with_config("screen = '120x5'").with_config(settings);
            assert_eq!(reads_of(&project), reads, "{setup} {keys} {settings}");
        }
    }
}

#[test]
fn a_click_goes_to_the_middle_of_its_text() {
    let keys = "<click \"Saved\">\n<click \"Save\" 2>\n<drag \"漢\" \"as\">";
    let project = listener("^?1000;1006hSave  Saved\r\n漢字 Save as", keys);
    assert_eq!(reads_of(&project), "^<0;9;1M|^<0;9;1m|^<0;8;2M|^<0;8;2m|^<0;2;2M|^<0;12;2m|");
}

#[test]
fn a_text_is_looked_for_once_the_keys_before_it_have_had_their_effect() {
    let script = r"stty raw -echo; printf '\033[?1000;1006h'; head -c1 >/dev/null; sleep 0.5; printf late; cat >got";
    let project =
        Project::pressing(&["sh", "-c", script], "x<wheel-up \"late\"*2>").under_the_clock();
    assert_eq!(reads_of(&project), "^<64;3;1M^<64;3;1M");
}

#[test]
fn a_gesture_that_would_go_nowhere_breaks_the_session() {
    let mut reports = String::new();
    for (setup, keys) in [
        ("Save", "<click \"Save\">"),
        ("^?1002h^?1000lSave", "<click 1,1>"),
        ("^?1049h", "<wheel-up 1,1>"),
        ("^?1007h", "<wheel-up 1,1>"),
        ("^?1002h", "<hover 1,1>"),
        ("^?9h", "<drag 1,1 2,2>"),
        ("^?1000hSave  Save as  Saved", "<click \"Save\">"),
        ("^?1000hSave", "<click \"Save\" 2>"),
        ("^?1000hSave", "<click \"Quit\">"),
        ("^?1000h", "<resize 20x3><click 21,1>"),
        ("^?1000h", "<click 224,1>"),
    ] {
        let project = listener(setup, keys).with_config("screen = '300x3'\nstyles = false");
        let report =
            project.run(&["--quiet"]).exits(1).says("broken: a").says("sessions/a.keys:1").stdout;
        reports += report.split("\n0 passed").next().unwrap();
        assert!(!project.has("snapshots/a.snap.new") && project.read("got").is_empty());
    }
    assert_message("gestures_that_go_nowhere", &reports);
}

#[test]
fn a_paste_is_one_read_and_bracketed_if_asked_for() {
    let keys = r#"<paste "one\ntwo\t<\"é\\n">"#;
    assert_eq!(reads_of(&listener("", keys)), r#"one\rtwo\t<\"\xc3\xa9\\n|"#);
    assert_eq!(reads_of(&listener("^?2004h", keys)), r#"^200~one\rtwo\t<\"\xc3\xa9\\n^201~|"#);
}

#[test]
fn a_long_paste_arrives_whole_and_a_line_that_would_be_cut_is_refused() {
    let text = "é123456789".repeat(3000);
    for settings in ["clock = false", "clock = true\ntimeout = 300"] {
        let project = listener("^?2004h", &format!("<paste \"{text}\">")).with_config(settings);
        project.screen();
        assert_eq!(project.read("got").replace('|', ""), format!("\x1b[200~{text}\x1b[201~"));
    }
    let lines = Project::pressing(&["cat"], r#"<paste "a\nb\n">"#).with_config("styles = false");
    assert!(lines.screen().ends_with("a\na\nb\nb\n⟦stopped⟧\n"));
    lines
        .write("sessions/a.keys", format!("<paste \"{text}\\n\">"))
        .run(&[])
        .exits(1)
        .says("4095 bytes");
}

#[test]
fn focus_is_sent_only_to_a_program_that_has_asked() {
    assert_eq!(reads_of(&listener("^?1004h", "<blur><focus>")), "^O|^I|");
    let deaf = listener("", "<blur>");
    deaf.run(&["show", "a"]).exits(0).says("has not turned focus reporting on");
    assert_eq!(deaf.read("got"), "");
}

#[test]
fn modern_keys_need_the_programs_wish_and_edition_2() {
    let keys = "<S-Enter><Esc><C-i>a";
    for (setup, reads) in [
        ("^>1u", "^13;2u|^27u|^105;5u|a|"),
        ("^>3u", "^13;2u|^13;2:3u|^27u|^27;1:3u|^105;5u|^105;5:3u|a|^97;1:3u|"),
        ("^>4;2m", r"^27;2;13~|\x1b|^27;5;105~|a|"),
    ] {
        assert_eq!(reads_of(&listener(setup, keys).in_edition_2()), reads);
        let released = listener(setup, keys).in_edition_1();
        released.run(&["show", "a"]).exits(0).says("gets <S-Enter> as <Enter>").says("`upgrade`");
        assert_eq!(released.read("got"), "\r|\x1b|\t|a|");
    }
    for ended in ["", "^>1u^<u", "^>1u^?1049h", "^>4;2m^>4m"] {
        let project = listener(ended, "<S-Enter><C-1><S-a><A-b>").in_edition_2();
        project
            .run(&["show", "a"])
            .says("<S-Enter> as <Enter>")
            .says("<C-1> as <1>")
            .never_says("gets <S-a>")
            .never_says("gets <A-b>");
        assert_eq!(project.read("got"), "\r|1|A|\x1bb|");
    }
}

#[test]
fn only_edition_2_answers_the_queries_for_modern_keys() {
    let setup = "^>5u^>4;2m^?1015h^?u^?4m^?1015$p^?1007$p";
    assert_eq!(reads_of(&listener(setup, "").in_edition_2()), "^?5u^>4;2m^?1015;1$y^?1007;2$y|");
    assert_eq!(reads_of(&listener(setup, "").in_edition_1()), "^?1015;0$y^?1007;1$y|");
}

#[test]
fn a_program_that_quits_on_a_press_has_read_that_key() {
    for (setup, keys) in [(r"\033[>3u", "q"), (r"\033[?1000h", "<click 1,1>")] {
        let script = format!(
            "stty raw -echo; printf '{setup}'; dd bs=99 count=1 status=none >/dev/null; sleep 0.1"
        );
        let shown = Project::pressing(&["sh", "-c", &script], keys)
            .in_edition_2()
            .run(&["show", "a"])
            .exits(0);
        shown.says("left broken").never_says("not read");
    }
}

#[test]
fn a_mistyped_action_gets_its_place_and_a_suggestion() {
    let project = listener("", "");
    let mut messages = String::new();
    for line in [
        "<clik \"Save\">",
        "<C-scroll-down 5,5>",
        "<rightclick 1,1>",
        "<pste \"hunter2\">",
        "<tap 1,1>",
        "<fcous>",
        "<click Save>",
        "<click 0,1>",
        "<drag 1,1>",
        "<click 1,1*0>",
        "<paste hunter2>",
        "<paste \"\x1b[201~\">",
        "<focus 1>",
        "<expect Saved>",
        "<env $PASSWORD>",
        "<include login>",
    ] {
        project.write("sessions/a.keys", format!("# a comment\n{line}\n"));
        messages +=
            &project.run(&["show", "a"]).says("sessions/a.keys:2: ").never_says("hunter2").stderr;
    }
    assert_message("action_mistakes", &messages);
}

#[test]
fn a_password_that_is_pasted_or_left_by_a_click_stays_out_of_the_golden() {
    let script = r"printf 'Password: \033[?1000h'; stty -echo; read a; echo; echo in; read a";
    let project = Project::pressing(&["sh", "-c", script], "<paste \"hunter2\"><Enter><click 1,1>")
        .in_edition_2();
    assert!(project.screen().contains("⟦keys <secret><Enter><click 1,1>⟧"));
}
