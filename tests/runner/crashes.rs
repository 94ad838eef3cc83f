//! A crash that the program survives and erases has one verdict, in every command.

use crate::project::Project;

const CRASH: &str =
    r"printf 'Traceback (most recent call last):\n  File \042a.py\042, line 1\nKeyError: 1\n'";

/// Crashes after the line `b` if `condition` holds, and shows nothing of it.
fn app(condition: &str) -> String {
    format!(
        r#"while printf '\033[2J\033[Ha or b? '; read line; do [ "$line" = b ] && {condition} && {CRASH}; done; true"#
    )
}

fn projects(script: &str) -> [Project; 2] {
    let lines =
        Project::shell(script, "a\nb\na\n").with_config("screen = '80x24'\nat_end = 'stop'");
    [lines, Project::pressing(&["sh", "-c", script], "a<Enter>\nb<Enter>\na<Enter>")]
}

#[test]
fn it_breaks_its_session_at_its_own_step() {
    for project in projects(&app("true")) {
        project.run(&[]).exits(1).says("KeyError: 1").says(":2");
        project.run(&["show", "a"]).exits(1).says("KeyError: 1");
    }
}

#[test]
fn a_port_with_one_neither_passes_nor_agrees() {
    let (sound, crashing) = (app("false"), app("true"));
    for project in projects(&sound).map(Project::accepted) {
        for command in ["check", "compare"] {
            project.run(&[command, "--", "sh", "-c", &sound]).exits(0);
            project.run(&[command, "--", "sh", "-c", &crashing]).exits(1).says("KeyError: 1");
        }
    }
    for project in projects(&crashing) {
        for other in [&sound, &crashing] {
            project.run(&["compare", "--", "sh", "-c", other]).exits(1).says("KeyError: 1");
        }
    }
}

#[test]
fn one_in_a_single_run_of_many_fails_the_session() {
    for run in [1, 3] {
        for project in
            projects(&format!("echo >>runs; {}", app(&format!("[ $(wc -l <runs) = {run} ]"))))
        {
            project
                .run_with("INSTA_UPDATE", "always", &["--repeat", "4"])
                .exits(1)
                .says("KeyError: 1");
            assert!(!project.has("snapshots/a.snap"));
        }
    }
}

#[test]
fn a_search_of_lines_finds_one() {
    let project = Project::shell(&app("true").replace("a or b?", "Pick (a/b):"), "a\n");
    project.configure("screen = '80x24'\nat_end = 'stop'");
    project.run(&["explore", "--runs", "8"]).exits(1).says("KeyError: 1");
}
