//! Programs in memory: they see a terminal, and whatever they do breaks only their own session.

use crate::project::{Project, assert_message, run};

#[test]
fn an_unflushed_prompt_shows_after_the_answer() {
    assert_eq!(
        Project::in_memory(&["say:Name: ", "ask", "answer"], "bob\n").screen(),
        "Name: bob\ngot bob\n"
    );
    assert_eq!(
        Project::in_memory(&["unflushed:Name: ", "ask", "answer"], "bob\n").screen(),
        "bob\nName: got bob\n"
    );
    assert_eq!(
        Project::in_memory(&["unflushed:one\ntwo", "warn:!"], "").screen(),
        "one\n!two⟦end⟧\n"
    );
}

#[test]
fn the_ending_is_part_of_the_golden() {
    let screen = Project::in_memory(&["ask", "say:ok\n", "return:3"], "one\n\ntwo\n\n\n").screen();
    assert_eq!(screen, "one\nok\n⟦exit 3⟧\n⟦2 lines not read⟧\n");
    assert_eq!(
        Project::in_memory(&["say:> ", "ask", "ask", "say:bye\n"], "").screen(),
        "> ⟦end of input⟧bye\n"
    );
}

#[test]
fn root_is_expanded_in_arguments() {
    let project = Project::in_memory(&["say:{root}\n"], "");
    assert_eq!(
        project.screen().trim_end(),
        project.path("").canonicalize().unwrap().to_str().unwrap()
    );
    assert_eq!(
        project.configure("filters = [{ pattern = '{root}', replace = '[root]' }]").screen(),
        "[root]\n"
    );
}

#[test]
fn exit_codes_and_errors_are_statuses() {
    for (program, screen) in
        [("seven", "⟦end⟧\n⟦exit 7⟧\n"), ("failing", "Error: \"no disk\"\n⟦exit 1⟧\n")]
    {
        assert_eq!(
            Project::in_memory(&[], "")
                .configure(&format!("program = '{program}'"))
                .run(&["show", "a"])
                .exits(0)
                .stdout,
            screen
        );
    }
}

/// Three sessions, of which the first two do `act`, on one worker.
fn beside_a_sound_session(act: &str, timeout: &str) -> crate::project::Run {
    let project = Project::in_memory(&["say:Go? ", "ask", "if:yes", "say:going\n", act], "yes\n");
    project.write("sessions/b.in", "yes\n").write("sessions/c.in", "no\n");
    project
        .configure(&format!("[session.a]\ntimeout = {timeout}\n[session.b]\ntimeout = {timeout}"));
    project.write("snapshots/c.snap", "---\nsource: sessions/c.in\n---\nGo? no\n");
    project.run(&["--jobs", "1"]).exits(1).says("1 passed, 2 broken").says("sessions/a.in:1")
}

#[test]
fn a_panic_breaks_only_its_session() {
    let checked = beside_a_sound_session("panic:no \x1b way", "60")
        .says("panicked at tests/fixture/acts.rs")
        .says("no ⟦1b⟧ way");
    assert_eq!(checked.says("│ going").stderr, "");
}

#[test]
fn a_hang_breaks_only_its_session() {
    assert_message("timeout", &beside_a_sound_session("spin", "0.5").steady());
    beside_a_sound_session("sleep:600000", "0.5").says("timed out");
}

#[test]
fn printing_or_asking_without_end_is_stopped() {
    assert!(
        beside_a_sound_session("flood:0123456789\n", "60").says("limit of 64 MiB").stdout.len()
            < 4000
    );
    assert!(
        beside_a_sound_session("flood:0123456789", "60").says("limit of 64 MiB").stdout.len()
            < 4000
    );
    beside_a_sound_session("nag:Sure? ", "60").says("kept asking after the end of input");
}

#[test]
fn the_timeout_is_for_each_wait() {
    let acts: Vec<&str> = ["sleep:300", "ask"].repeat(8);
    Project::in_memory(&acts, &"x\n".repeat(8)).run(&["show", "a", "--timeout", "2"]).exits(0);
}

#[test]
fn a_program_that_wakes_after_its_timeout_writes_nothing() {
    let project = Project::in_memory(&["sleep:1000"], "");
    project
        .write("sessions/b.in", "")
        .configure("[session.a]\ntimeout = 0.1\n[session.b]\nargs = ['sleep:1500']");
    project.run(&["--jobs", "2"]).exits(1).says("broken a").says("new b");
    assert!(!project.has("snapshots/a.snap.new"));
}

#[test]
fn process_exit_is_never_a_pass() {
    let project = Project::in_memory(&["exit:0"], "");
    project.run(&[]).exits(1).says("called process::exit").says("broken: a");
    run(&mut project.cargo_test(&[])).exits(1).says("called process::exit");
}

#[test]
fn repeat_finds_a_session_that_disagrees_with_itself() {
    let project = Project::in_memory(&["ask", "clock"], "go\n");
    project
        .run_with("INSTA_UPDATE", "always", &["--repeat", "3"])
        .exits(1)
        .says("1 flaky")
        .says("--- run 1\n+++ run 2")
        .says("hide what varies with `filters`");
    assert!(!project.has("snapshots"));
    Project::in_memory(&["only-first-run"], "")
        .run(&["--repeat", "2"])
        .exits(1)
        .says("1 flaky")
        .says("in run 2 the program panicked");
    Project::in_memory(&["panic"], "").run(&["--repeat", "2"]).exits(1).says("1 broken");
    Project::maze(&["basic"]).run(&["--repeat", "20"]).exits(0);
}
