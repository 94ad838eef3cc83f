//! `.in` sessions with `screen`: the golden is what a person saw.

use crate::project::{Project, run};

const SCREEN: &str = "screen = '80x24'";

#[test]
fn the_golden_is_what_a_person_saw_in_memory_and_on_a_terminal() {
    let long = "x".repeat(200);
    let say_long = format!("say:{long}\n");
    let many: String = (1..100).map(|number| format!("{number}\n")).collect();
    let say_many = format!("say:{many}");
    let table: [(&[&str], &str); 11] = [
        (&["say:10%\r100%\n", "ask"], "100%\nx\n"),
        (&["say:\x1b[32mok\x1b[m  \n", "ask"], "ok\nx\n"),
        (&[&say_long, "ask"], &format!("{long}\nx\n")),
        (&[&say_many, "ask"], &format!("{many}x\n")),
        (&["say:a\tb 漢e\u{301} ⟦\n", "ask"], "a       b 漢e\u{301} ⟦e2⟧⟦9f⟧⟦a6⟧\nx\n"),
        (&["say:one\n> ", "ask", "say:\x1b[2J\x1b[Htwo\n"], "one\n> x\n⟦redrawn⟧\ntwo\n"),
        (&["say:one\n> ", "ask", "say:\x1b[A\x1b[Kdone\n"], "one\n> x\n⟦redrawn⟧\ndone\n"),
        (&["say:a\n\x1b[?1049h\x1b[H> ", "ask", "say:\x1b[?1049lb\n"], "> x\n⟦redrawn⟧\na\nb\n"),
        (&["say:unseen\x1b[2J\x1b[H> ", "ask"], "> x\n"),
        (&["say:\x1b[?2026hheld back> ", "ask"], "held back> x\n"),
        (&["ask", "say:> ", "ask", "say:\n", "return:3"], "x\n> ⟦end of input⟧\n⟦exit 3⟧\n"),
    ];
    for (acts, golden) in table {
        for project in [
            Project::in_memory(acts, "x\n").in_edition_1(),
            Project::on_terminal(acts, "x\n").in_edition_1(),
        ] {
            assert_eq!(project.with_config(SCREEN).screen(), golden, "{acts:?}");
        }
    }
}

#[test]
fn a_plain_programs_golden_reads_as_it_does_without_a_screen() {
    let project = Project::maze(&["basic"]).with_config(SCREEN);
    project.run(&[]).exits(0).says("1 passed");
}

#[test]
fn the_terminal_is_a_persons_and_false_undoes_that() {
    let script = "stty size; echo $TERM ${NO_COLOR-unset} ${TMUX-unset}";
    let project = Project::shell(script, "").with_config("screen = '50x9'");
    let shown = || run(project.command(&["show", "a"]).env("TMUX", "outer")).stdout;
    assert_eq!(shown(), "9 50\nxterm-256color 1 unset\n");
    project.configure("styles = true");
    assert!(shown().starts_with("9 50\nxterm-256color unset unset\n"));
    project.configure("[session.a]\nscreen = false\nstyles = false");
    assert_eq!(shown(), "24 30000\ndumb 1 unset\n");
}

#[test]
fn control_keys_act_as_they_do_for_a_person() {
    let shown =
        |script, typed| Project::shell(script, typed).in_edition_1().with_config(SCREEN).screen();
    assert_eq!(shown("read a; echo got $a", "ab\x7fc\n"), "ac\ngot ac\n");
    assert_eq!(
        shown("cat; echo next; read b; echo got $b", "a\n\x04\nb\n"),
        "a\na\nnext\nb\ngot b\n"
    );
    assert_eq!(shown("exec cat", "\x03\nmore\n"), "^C\n⟦signal INT⟧\n⟦1 line not read⟧\n");
}

#[test]
fn a_query_is_answered() {
    let project =
        Project::on_terminal(&["raw", "say:\nab\x1b[6n", "key", "answer"], "").in_edition_1();
    assert!(project.with_config(SCREEN).screen().ends_with("abgot \\u{1b}[2;3R\n"));
}

#[test]
fn styles_are_noted_on_request() {
    let project = Project::in_memory(&["say:a \x1b[1;32mok\x1b[m\n"], "").with_config(SCREEN);
    assert_eq!(
        project.with_config("styles = true").screen(),
        "a ok\n⟦row 1: bold green \"ok\"⟧\n⟦cursor in row 2, column 1⟧\n"
    );
}

#[test]
fn a_new_golden_full_of_escape_codes_gets_advice() {
    let project = Project::in_memory(&["say:\x1b[1ma\x1b[m \x1b[1mb\x1b[m\n"], "");
    project.run(&[]).exits(1).says("set screen = \"80x24\"");
    project.configure(SCREEN).run(&[]).exits(1).never_says("escape codes");
}

#[test]
fn an_enter_that_answers_a_second_prompt_is_pointed_out() {
    let acts = ["raw", "say:Sure? ", "key", "say:\nReally? ", "key", "say:\n"];
    for config in ["", SCREEN] {
        let project = Project::on_terminal(&acts, "y\ny\n").with_config(config);
        project.run(&[]).exits(1).says("take line 1 as a single key").says(".keys file");
    }
    let lines = Project::on_terminal(&["say:Sure? ", "ask", "say:Really? ", "ask"], "y\ny\n");
    lines.with_config(SCREEN).run(&[]).exits(1).never_says("single key");
}

#[test]
fn a_bad_size_is_refused_with_its_line() {
    for size in ["'80'", "'1x24'", "'80x1001'", "'99999999999x2'", "true", "80"] {
        let project = Project::in_memory(&[], "").with_config(&format!("screen = {size}"));
        project.run(&[]).exits(2).says("sessions/session.toml:2").says("80x24");
    }
}

#[test]
fn scrollback_is_whole_up_to_its_limit() {
    let project = Project::shell("seq 100000", "").with_config(SCREEN);
    assert!(project.screen().lines().eq((1..=100_000).map(|number| number.to_string())));
    let endless = Project::in_memory(&["flood:\n"], "").with_config("screen = '2x2'");
    endless.run(&[]).exits(1).says("broken");
    let endless = Project::on_terminal(&["flood:\n"], "").with_config("screen = '2x2'");
    endless.run(&["--timeout", "100"]).exits(1).says("1,000,000 rows of scrollback");
}

#[test]
fn init_asks_for_a_screen() {
    let project = Project::empty();
    project.run(&["init", "--", "printf", "10%%\\r100%%\\n"]).exits(0);
    assert_eq!(project.write("sessions/a.in", "").screen(), "100%\n");
}

#[test]
fn init_leaves_a_command_of_several_lines_whole() {
    let project = Project::empty();
    project.run(&["init", "--", "printf", "one\ntwo\n"]).exits(0);
    assert_eq!(project.write("sessions/a.in", "").screen(), "one\ntwo\n");
}

#[test]
fn a_long_line_with_tabs_arrives_whole() {
    let line = format!("{}\t", "x".repeat(99)).repeat(60) + "\n";
    let project = Project::on_terminal(&["ask", "length"], &line);
    assert!(project.with_config(SCREEN).screen().ends_with("got 6000 bytes\n"));
}

#[test]
fn a_changed_colour_in_a_session_of_lines_is_blamed_on_the_line_before_it() {
    let script = r"for n in 1 2 3; do printf '\033[1m>\033[0m '; read a; printf '\033[32m%s\033[0m\n' $a$n; done";
    for edition in ["edition = 1", "edition = 2"] {
        for (change, blamed) in [
            ("s/32m%s/3'$((n == 2 ? 1 : 2))'m%s/", "after typing `b`"),
            ("s/1m>/'$((n == 3 ? 4 : 1))'m>/", "after typing `b`"),
            ("s/1m>/4m>/", "before anything is typed"),
            ("s/32m%s/31m%s/; s/done/done; echo bye/", "after typing `a`"),
        ] {
            let project = Project::executable(&["sh", "ask.sh"], "a\nb\nc\n");
            project.configure(&format!("screen = '20x9'\nstyles = true\n{edition}"));
            project.write("ask.sh", script);
            let project = project.accepted();
            let mut sed = project.command_of("sed".as_ref(), "sed", &["-i", change, "ask.sh"]);
            crate::project::run(&mut sed).exits(0);
            project.run(&[]).exits(1).says(&format!("the first difference comes {blamed}"));
        }
    }
}

#[test]
fn the_terminal_answers_with_the_background_that_is_set_and_a_text_colour_to_match() {
    let script =
        r"stty raw -echo; printf '\033]11;?\007\033]10;?\007'; head -c 48 | tr -dc '[:alnum:]/'";
    for (settings, answers) in [
        ("", "11rgb0000/0000/000010rgbffff/ffff/ffff"),
        ("background = 'light'", "11rgbffff/ffff/ffff10rgb0000/0000/0000"),
        ("background = '#002B36'\nedition = 1", "11rgb0000/2b2b/363610rgbffff/ffff/ffff"),
    ] {
        let project = Project::pressing(&["sh", "-c", script], "").with_config(settings);
        project.run(&["show", "a"]).exits(0).says(answers);
    }
}
