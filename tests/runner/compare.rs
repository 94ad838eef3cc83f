//! `compare`: agreement, differences, and how soon planted faults are found.

use crate::project::{FIXTURE, MAZE, Project, checkout};

const SEVEN_ROWS: &str = "maze: 7 rows, then the shortest way";

fn project_for(fault: &str) -> Project {
    if fault.starts_with("maze") {
        return Project::maze(&["basic", "bad-input"]);
    }
    let project = Project::in_memory(&[], "quit\n");
    for name in ["shopping", "mistakes"] {
        let typed =
            std::fs::read(checkout().join(format!("examples/todo/sessions/{name}.in"))).unwrap();
        project.write(&format!("sessions/{name}.in"), typed);
    }
    project.configure("program = 'todo'");
    project
}

fn number_after(text: &str, words: &str) -> Option<usize> {
    text.split_once(words)?.1.split(' ').next()?.parse().ok()
}

#[test]
fn a_program_agrees_with_itself() {
    let compared =
        Project::maze(&["basic", "after-quit"]).run(&["compare", "--generate", "40", "--", MAZE]);
    compared.exits(0).says("agree on 2 sessions of the corpus and 40 generated");
}

/// A sample. The benchmark `planted-faults` tries all of them, with several seeds.
#[test]
fn planted_faults_are_found_and_shrunk() {
    for fault in ["maze: 15 columns, then the move count", "todo: priority 3, then done"] {
        let args = ["compare", "--generate", "100", "--", &FIXTURE, "planted", fault];
        let report = project_for(fault).run(&args).exits(1).says("in generated session").stdout;
        assert!(number_after(&report, "Shrunk to ").unwrap() <= 8, "{report}");
    }
}

#[test]
fn a_seed_fixes_the_result_whatever_the_jobs_and_it_can_be_saved() {
    let compare = |project: &Project, jobs: &str| {
        project.run(&[
            "compare",
            "--generate",
            "60",
            "--seed",
            "7",
            "--jobs",
            jobs,
            "--save",
            "found",
            "--",
            &FIXTURE,
            "planted",
            SEVEN_ROWS,
        ])
    };
    let (one, other) = (project_for("maze"), project_for("maze"));
    assert_eq!(
        compare(&one, "1").exits(1).says("--> sessions/found.in:").stdout,
        compare(&other, "5").stdout
    );
    assert_eq!(one.read("sessions/found.in").lines().take(2).collect::<Vec<_>>(), ["1", "7"]);
    compare(&one, "1").exits(2).says("exists already");
    one.run(&["compare", "--", &FIXTURE, "planted", SEVEN_ROWS])
        .exits(1)
        .says("in 1 session of the corpus: found");
}

#[test]
fn a_status_or_a_break_is_a_difference() {
    let project = Project::in_memory(&["ask", "answer"], "x\n");
    project.run(&["compare", "--", &FIXTURE]).exits(0);
    project
        .run(&["compare", "--", "sh", "-c", "read x; echo got $x; exit 3"])
        .exits(1)
        .says("⟦exit 3⟧");
    project
        .run(&["compare", "--", "sh", "-c", "read x; echo got $x; kill $$"])
        .exits(1)
        .says("killed by signal");
    project.run(&["compare", "--", "./missing"]).exits(2).says("error: cannot run `./missing`");
    Project::on_terminal(&["kill"], "").run(&["compare", "--", &FIXTURE, "kill"]).exits(1);
}

#[test]
fn a_saved_session_keeps_the_settings_it_was_found_with() {
    let project = Project::in_memory(&[], "x\n");
    project.configure("[session.a]\nargs = ['ask', 'answer']");
    project
        .run(&["compare", "--save", "found", "--", "echo"])
        .exits(1)
        .says("with the settings of a");
    project.run(&["show", "found"]).exits(0).says("got ");
}
