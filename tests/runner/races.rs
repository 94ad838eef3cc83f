//! Moments at which Linux shows a program asleep although it is not. The fixture draws them out.

use crate::project::{FIXTURE, Project, is_installed};

const STEPS: usize = 10;

/// A command that performs `first`, and then `each` for every step.
fn acts(first: &str, each: &str) -> String {
    format!("exec '{}' {first} {}ask", *FIXTURE, format!("ask {each} ").repeat(STEPS))
}

/// Checks so many runs against frames that each add what `added` gives for the step's number.
fn assert_frames(project: Project, runs: &str, added: impl Fn(usize) -> String) {
    let mut rows = String::new();
    let mut frames = String::new();
    for (step, keys) in (1..).zip(project.read("sessions/a.keys").lines()) {
        rows += &added(step);
        frames += &format!("⟦keys {keys}⟧\n{rows}");
    }
    let golden = format!("---\nsource: sessions/a.keys\n---\n⟦screen 80x24⟧\n{frames}⟦stopped⟧\n");
    project.configure("styles = false\nenv.SHELL = '/bin/sh'");
    project.write("snapshots/a.snap", golden).run(&["--repeat", runs]).exits(0).never_says("guess");
}

fn pressing(command: &[&str]) -> Project {
    Project::pressing(command, &"a<Enter>\n".repeat(STEPS)).without_the_clock()
}

#[test]
fn a_thread_that_only_shows_the_state_of_sleep_is_at_work() {
    let acts = acts("start-children", "poll-children answer");
    assert_frames(pressing(&["sh", "-c", &acts]), "3", |_| "a\ngot a\n".into());
}

#[test]
fn an_inner_terminal_is_followed() {
    if is_installed("script") {
        let keys = "ab<Enter>\n".repeat(STEPS);
        let project =
            Project::pressing(&["script", "-qc", "cat", "/dev/null"], &keys).without_the_clock();
        assert_frames(project, "30", |_| "ab\nab\n".into());
    }
}

#[test]
fn input_of_an_inner_terminal_has_not_arrived_until_its_reader_is_woken() {
    if is_installed("script") {
        let acts = acts("wake-slowly start-children", "answer");
        assert_frames(pressing(&["script", "-qc", &acts, "/dev/null"]), "3", |_| {
            "a\ngot a\n".into()
        });
    }
}

#[test]
fn the_clock_stands_until_the_reader_is_woken() {
    let acts = acts("wake-slowly start-children tick", "clock");
    let with_time = |step| format!("a\nIt is {}000000000 now.\n", 946_684_800 + step);
    assert_frames(pressing(&["sh", "-c", &acts]).under_the_clock(), "3", with_time);
    if is_installed("script") {
        let project = pressing(&["script", "-qc", &acts, "/dev/null"]).under_the_clock();
        assert_frames(project, "3", with_time);
    }
}
