//! `compare`: agreement, differences, and how soon planted faults are found.

use crate::project::{FIXTURE, MAZE, Project, checkout, run};

const FIFTEEN_COLUMNS: &str = "maze: 15 columns, then the move count";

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

/// Prints the table of docs/generated-sessions.md; `PLANTED_SEEDS` sets how many seeds are tried.
#[test]
fn planted_faults_are_found_and_shrunk() {
    let seeds: usize = std::env::var("PLANTED_SEEDS").map_or(1, |seeds| seeds.parse().unwrap());
    let faults = run(std::process::Command::new(&*FIXTURE).arg("planted")).stdout;
    assert!(faults.lines().count() >= 10);
    let mut missed = Vec::new();
    // One fault needs an unseen maze solved by chance. It is measured, but is a known limit.
    let is_in_reach = |fault: &str| !fault.ends_with("(out of reach)");
    for fault in faults.lines().filter(|fault| seeds > 1 || is_in_reach(fault)) {
        let project = project_for(fault);
        let search = |seed: usize| {
            let report = project
                .run(&[
                    "compare",
                    "--generate",
                    "500",
                    "--seed",
                    &seed.to_string(),
                    "--",
                    &FIXTURE,
                    "planted",
                    fault,
                ])
                .stdout;
            number_after(&report, "generated session ").zip(number_after(&report, "Shrunk to "))
        };
        let results: Vec<_> = (0..seeds).map(search).collect();
        let mut found: Vec<_> = results.iter().flatten().copied().collect();
        found.sort_unstable();
        let sessions = |found: Option<&(usize, usize)>| {
            found.map_or("over 500".into(), |found| found.0.to_string())
        };
        let (median, worst) = (sessions(found.get(seeds / 2)), sessions(found.get(seeds - 1)));
        let longest = found.iter().map(|found| found.1).max().unwrap_or(0);
        println!("| {fault} | {} | {median} | {worst} | {longest} |", found.len());
        if is_in_reach(fault) && results[0].is_none_or(|(_, lines)| lines > 8) {
            missed.push(fault);
        }
    }
    assert_eq!(missed, [""; 0]);
}

#[test]
fn a_seed_fixes_the_result_whatever_the_jobs_and_it_can_be_saved() {
    let compare = |project: &Project, jobs: &str| {
        project.run(&[
            "compare",
            "--generate",
            "500",
            "--seed",
            "7",
            "--jobs",
            jobs,
            "--save",
            "found",
            "--",
            &FIXTURE,
            "planted",
            FIFTEEN_COLUMNS,
        ])
    };
    let (one, other) = (project_for("maze"), project_for("maze"));
    assert_eq!(
        compare(&one, "1").exits(1).says("--> sessions/found.in:").stdout,
        compare(&other, "5").stdout
    );
    assert_eq!(one.read("sessions/found.in").lines().take(3).collect::<Vec<_>>(), ["1", "3", "15"]);
    compare(&one, "1").exits(2).says("exists already");
    one.run(&["compare", "--", &FIXTURE, "planted", FIFTEEN_COLUMNS])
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
