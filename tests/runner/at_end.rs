//! `at_end = "stop"`, and the crashes for which the report suggests it.

use crate::project::{Project, python};

const STOP: &str = "at_end = 'stop'";

#[test]
fn a_loop_that_crashes_at_the_end_of_input_is_stopped_at_its_prompt() {
    let Some(python) = python() else { return };
    let script = "while True: print(100 // int(input('n? ')))";
    let project = Project::executable(&[&python, "-c", script], "5\n").in_edition_1();
    project
        .run(&[])
        .exits(1)
        .says("crashed after the end of input: EOFError")
        .says(r#"`at_end = "stop"`"#);
    project.configure(STOP);
    assert_eq!(project.screen(), "n? 5\n20\nn? ⟦stopped⟧\n");
    project.configure("screen = '80x24'");
    assert_eq!(project.screen(), "n? 5\n20\nn? ⟦stopped⟧\n");
    project.accepted().run(&[]).exits(0).never_says("warning");
}

#[test]
fn memory_and_terminal_stop_alike() {
    for (acts, golden) in [
        (&["say:a? ", "ask", "say:b? ", "ask", "panic:late"][..], "a? 1\nb? ⟦stopped⟧\n"),
        (&["ask", "answer", "ask", "say:late"], "1\ngot 1\n⟦stopped⟧\n"),
        (&["ask", "say:a\n", "unflushed:unseen", "ask"], "1\na\n⟦stopped⟧\n"),
        (&["nag:> "], "> 1\n> ⟦stopped⟧\n"),
        (&["ask", "answer", "return:3"], "1\ngot 1\n⟦exit 3⟧\n"),
    ] {
        assert_eq!(Project::in_memory(acts, "1\n").with_config(STOP).screen(), golden);
        assert_eq!(Project::on_terminal(acts, "1\n").with_config(STOP).screen(), golden);
    }
}

#[test]
fn a_subfolder_can_go_back_to_the_end_of_input() {
    let project = Project::shell("read a; echo bye", "").without_the_clock().with_config(STOP);
    assert_eq!(project.screen(), "⟦stopped⟧\n");
    project.configure("[session.a]\nat_end = 'end-of-input'");
    assert_eq!(project.screen(), "⟦end of input⟧bye\n");
    project.edit("sessions/session.toml", "end-of-input", "eof");
    project.run(&[]).exits(2).says(r#"session.toml:4: `at_end` must be "stop" or "end-of-input""#);
}

#[test]
fn only_a_crash_brings_the_suggestion() {
    Project::shell("read a || { echo Bye.; exit 1; }", "").run(&[]).exits(1).never_says("at_end");
    Project::in_memory(&["say:? ", "ask", "panic:no line"], "").run(&[]).exits(1).says("at_end");
    Project::in_memory(&["say:? ", "ask", "panic:bad line"], "x\n")
        .run(&[])
        .exits(1)
        .never_says("at_end");
}

#[test]
fn a_recording_ends_where_the_person_stops_typing() {
    let project = Project::on_terminal(&["nag:> "], "").with_config(STOP);
    project.run_typing("1\n", &["record", "b"]).exits(0);
    assert!(project.read("snapshots/b.snap").ends_with("> 1\n> ⟦stopped⟧\n"));
}
