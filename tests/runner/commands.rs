//! The command line: choosing sessions, the root, `init`, `record` from a pipe, help.

use crate::project::{Project, Run, run};

const COMMANDS: [&str; 11] = [
    "check",
    "show",
    "list",
    "review",
    "accept",
    "prune",
    "init",
    "record",
    "compare",
    "explore",
    "completions",
];

fn record(project: &Project, args: &[&str], typed: &str) -> Run {
    project.run_typing(typed, &[&["record"], args].concat())
}

#[test]
fn a_filter_is_part_of_a_name_or_a_path() {
    let project = Project::maze(&[]);
    for name in ["a", "ab", "x/a", "x/b", "xy/c", "list"] {
        project.write(&format!("sessions/{name}.in"), "");
    }
    let absolute = project.path("sessions/x/b.in").display().to_string();
    for (filter, names) in [
        ("a", "a ab x/a"),
        ("x/", "x/a x/b"),
        ("a.in", "a"),
        ("sessions/a.in", "a"),
        ("./sessions/x", "x/a x/b"),
        ("sessions/x/../xy/", "xy/c"),
        ("snapshots/x/a.snap.new", "x/a"),
        ("sessions", "a ab list x/a x/b xy/c"),
        (&absolute, "x/b"),
    ] {
        assert_eq!(
            project.run(&["list", filter]).exits(0).stdout.trim().replace('\n', " "),
            names,
            "{filter}"
        );
    }
    assert_eq!(
        run(project.command(&["list", "a.in"]).current_dir(project.path("sessions/x"))).stdout,
        "x/a\n"
    );
    project.run(&["check", "list"]).says("1 new");
    project.run(&["show", "x/"]).exits(2).says("matches 2 sessions");
}

#[test]
fn the_root_is_the_nearest_upward_or_the_one_given() {
    let (project, elsewhere) = (Project::maze(&["basic"]), Project::empty());
    run(project.command(&[]).current_dir(project.path("snapshots"))).exits(0);
    let root = project.path("").display().to_string();
    for args in [["--root", &root, "list"], ["list", "--root", &root]] {
        assert_eq!(elsewhere.run(&args).stdout, "basic\n");
    }
    elsewhere.run(&["--root", &root, "basic"]).exits(0);
    project.run(&["--root", "snapshots"]).exits(2).says("no sessions/ folder");
}

#[test]
fn every_command_has_help_with_an_example_and_completions() {
    let project = Project::empty();
    let [help, bash, zsh, fish] = [
        &["--help"][..],
        &["completions", "bash"],
        &["completions", "zsh"],
        &["completions", "fish"],
    ]
    .map(|args| project.run(args).exits(0).stdout);
    for command in COMMANDS {
        let own_help = project
            .run(&[command, "--help"])
            .exits(0)
            .says("Example:")
            .says(&format!("session-runner {command}"));
        assert_eq!(
            own_help.stdout.contains("can do harm"),
            ["compare", "explore"].contains(&command)
        );
        assert!([&help, &bash, &zsh, &fish].iter().all(|text| text.contains(command)));
    }
    for usage in [
        &["--frob"][..],
        &["--jobs", "0"],
        &["--timeout", "nan"],
        &["--repeat", "0"],
        &["--out", "x"],
        &["show"],
    ] {
        project.run(usage).exits(2).says("error:").never_says("panicked");
    }
}

#[test]
fn fail_fast_starts_nothing_after_a_failure() {
    let project = Project::maze(&["bad-input", "basic", "walls"]);
    project.write("sessions/basic.in", "6\n").write("sessions/walls.in", "6\n");
    project.run(&["--fail-fast", "--jobs", "1"]).exits(1).says("1 passed, 1 changed, 1 not run");
    assert!(!project.has("snapshots/walls.snap.new"));
}

#[test]
fn init_and_record_make_a_passing_session_from_nothing() {
    let project = Project::empty();
    project
        .write("greet.sh", "printf 'Name: '; read name; echo hi $name")
        .write("snapshots/.gitignore", "mine");
    project.run(&["init", "--", "sh", "greet.sh"]).exits(0).says("kept snapshots/.gitignore");
    record(&project, &["sub/first"], "bob\r\n").exits(0).says("Name: bob\nhi bob\n");
    assert_eq!(project.read("sessions/sub/first.in"), "bob\n");
    project.run(&[]).exits(0).says("1 passed");

    let config = project.read("sessions/session.toml");
    project.run(&["init", "--", "other"]).exits(2).says("exists already");
    assert_eq!(
        [project.read("sessions/session.toml"), project.read("snapshots/.gitignore")],
        [config, "mine".into()]
    );
}

#[test]
fn record_overwrites_only_with_force_and_stays_under_sessions() {
    let project = Project::maze(&["basic"]);
    record(&project, &["basic"], "6\n").exits(2).says("--force");
    for name in ["../out", "/abs", ".hidden", "a.files/b", ""] {
        record(&project, &[name], "6\n").exits(2).says("cannot be a name");
    }
    record(&project, &["basic", "--force"], "5\n").exits(0);
    assert_eq!(project.read("sessions/basic.in"), "5\n");
    project.run(&[]).exits(0);
}

#[test]
fn record_keeps_the_lines_of_a_run_that_cannot_be_a_golden() {
    let project = Project::in_memory(&["ask", "clock"], "");
    let report = record(&project, &["timed"], "go\n").exits(1).says("--- the recording").stdout;
    assert!(project.read("sessions/timed.in") == "go\n" && !project.has("snapshots/timed.snap"));
    project.configure(report.lines().find(|line| line.trim().starts_with("filters = ")).unwrap());
    record(&project, &["timed", "--force"], "go\n").exits(0);

    project.configure("[session.crash]\nargs = ['ask', 'panic']");
    record(&project, &["crash"], "go\n").exits(1).says("panicked");
    assert!(project.read("sessions/crash.in") == "go\n" && !project.has("snapshots/crash.snap"));
}
