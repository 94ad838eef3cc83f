//! Reading a report and acting on it: what stands out, which paths open, and which commands work.

use crate::project::{Project, checkout, golden, run};

fn greeter(sessions: usize) -> Project {
    let project = Project::shell(
        "read name; echo \"Hello, $name.\"; cat \"$name.txt\" 2>/dev/null; true",
        "a\n",
    )
    .in_edition_1();
    for number in 1..sessions {
        project.write(&format!("sessions/s{number}.in"), format!("s{number}\n"));
    }
    project.accepted()
}

#[test]
fn a_failure_is_not_buried_under_passes() {
    let project = greeter(12);
    project.run(&[]).exits(0).says("passed s11");
    let report = project.write("s3.txt", "new\n").run(&[]).exits(1).says("11 passed, 1 changed");
    assert!(report.stdout.starts_with("changed: s3\n"), "{}", report.stdout);
}

#[test]
fn one_changed_message_is_shown_once() {
    let project = greeter(4);
    project.edit("sessions/session.toml", "; true", "; echo Bye.");
    let report = project.run(&[]).exits(1).says("alike in 3 others: s1, s2, s3");
    assert_eq!(report.stdout.matches("+Bye.").count(), 1);
    let tests = run(&mut project.cargo_test(&[])).exits(101).says("4 failed");
    assert_eq!(tests.stdout.matches("+Bye.").count(), 1);
    assert_eq!(tests.stdout.matches("is like the one shown for").count(), 3);
}

#[test]
fn paths_open_from_where_the_command_was_typed() {
    let project = greeter(1);
    project.write("a.txt", "sessions/a.in\n").write("src/deep/.keep", "");
    let from =
        |folder: &str, args: &[&str]| run(project.command(args).current_dir(project.path(folder)));
    from("src/deep", &[])
        .says("--> ../../sessions/a.in:1")
        .says("--- ../../snapshots/a.snap")
        .says("+sessions/a.in");
    from("src", &["--format", "json"]).says(r#""file": "sessions/a.in""#).never_says("../");
    project.write("sessions/b.in", b"\xff\xfd");
    from("src", &["b"]).says("\n      ../sessions/b.in").says("show ../sessions/b.in");
    project.configure("oops = 1");
    from("src", &[]).says("error: ../sessions/session.toml:3");
}

#[test]
fn under_cargo_paths_open_from_the_workspace() {
    let project = Project::empty();
    project.write("Cargo.toml", "").write("game/Cargo.toml", "").write("game/sessions/a.in", "");
    project.write("game/sessions/session.toml", "args = ['say:hi']");
    let typed_in =
        |folder| run(project.cargo_test(&[]).current_dir(project.path("game")).env("PWD", folder));
    typed_in(project.path("")).says("--> game/sessions/a.in");
    typed_in("/".into()).says("--> sessions/a.in");
}

#[test]
fn under_cargo_run_a_hint_is_a_cargo_command() {
    let project = Project::shell("echo new", "");
    let root = project.path("");
    let hint = |file: &str, folder: &str| {
        let mut command =
            project.command_of(file.as_ref(), file, &["--root", root.to_str().unwrap()]);
        run(command.env("CARGO_MANIFEST_DIR", checkout()).current_dir(checkout().join(folder)))
    };
    let profile = if cfg!(debug_assertions) { "" } else { "--release " };
    hint(crate::project::RUNNER, "").says(&format!("run: cargo run {profile}-- --root "));
    let example = crate::project::built_example("todo-cli");
    hint(&example, "benches")
        .says("run: cargo run --manifest-path ../Cargo.toml --example todo-cli ");
    project.run(&[]).says("run: session-runner review");
}

#[test]
fn the_golden_of_a_renamed_session_is_moved() {
    for (command, typed) in [("accept", ""), ("review", "a\n")] {
        let project = greeter(2);
        project.write("snapshots/gone.snap", golden("gone", "other\n"));
        std::fs::rename(project.path("sessions/a.in"), project.path("sessions/b.in")).unwrap();
        let report = project.run(&[]).exits(1).says("its screen equals snapshots/a.snap");
        report.says("run: session-runner accept sessions/b.in").never_says("+Hello");
        project.run_typing(typed, &[command]).exits(0).says("snapshots/a.snap");
        assert_eq!(project.read("snapshots/b.snap"), golden("b", "a\nHello, a.\n"));
        assert!(!project.has("snapshots/a.snap") && project.has("snapshots/gone.snap"));
    }
}

#[test]
fn a_copied_session_takes_no_golden_away() {
    let project = greeter(1).with_session("b", "a\n");
    project.run(&[]).exits(1).never_says("renamed");
    project.run(&["accept"]).exits(0);
    project.run(&[]).exits(0).says("2 passed");
}
