//! The command line: choosing sessions, the root, help and hints.

use crate::project::{Project, golden, run};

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
        let own_help = project.run(&[command, "--help"]).exits(0);
        let (_, example) = own_help.stdout.split_once("Example:").unwrap();
        assert!(example.contains(&format!("session-runner {command}")), "{command}");
        assert_eq!(
            own_help.stdout.contains("Invented input is confined"),
            ["compare", "explore"].contains(&command)
        );
        assert!(help.contains(&format!("\n  {command} ")), "{command}");
        assert!(bash.contains(&format!("runner,{command})")), "{command}");
        assert!(zsh.contains(&format!("'{command}:")), "{command}");
        assert!(fish.contains(&format!("-a \"{command}\"")), "{command}");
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
fn list_and_prune_need_no_program() {
    for config in ["", "program = 'built-into-another-runner'"] {
        let project = Project::empty().with_session("a", "");
        project.configure(config).write("snapshots/gone.snap", golden("gone", ""));
        assert_eq!(project.run(&["list"]).exits(0).stdout, "a\n");
        project.run(&["prune"]).exits(0).says("Removed 1 ");
    }
}
