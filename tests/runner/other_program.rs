//! `check -- COMMAND`: another program held to the same goldens, and `--ignore`.

use crate::project::{MAZE, Project, Run, golden, run};

const OURS: &str = r#"printf 'Name: '; read name; echo "Hello, $name."; echo; echo Total: 12"#;

fn greeter() -> Project {
    Project::shell(OURS, "bob\n").in_edition_1().accepted()
}

#[test]
fn a_port_is_checked_with_each_sessions_settings() {
    let project = Project::maze(&["basic", "walls"]);
    project.run(&["check", "--", MAZE]).exits(0).says("2 passed");
    // No program need be configured, and one that this runner lacks does no harm.
    for config in ["", "program = 'unknown'", "bin = 'unknown'"] {
        project
            .write("sessions/session.toml", config)
            .run(&["walls", "--", MAZE])
            .exits(0)
            .says("1 passed");
    }
    project.configure("\n[session.walls]\nargs = ['--help']");
    project.run(&["--", MAZE]).exits(1).says("changed: walls").says("1 passed");
}

#[test]
fn nothing_under_snapshots_is_ever_touched() {
    let project = greeter().with_session("new", "x\n");
    project
        .write("snapshots/a.snap.new", golden("a", "waiting\n"))
        .write("snapshots/old.snap", golden("old", "x\n"));
    let before = project.contents_of("");
    for mode in ["auto", "always", "force", "unseen", "new"] {
        let different =
            project.run_with("INSTA_UPDATE", mode, &["check", "--", "echo", "no"]).exits(1);
        different.says("1 changed, 1 new").never_says("review").never_says("orphaned");
        project.run_with("INSTA_UPDATE", mode, &["check", "a", "--", "sh", "-c", OURS]).exits(0);
        assert_eq!(project.contents_of(""), before);
    }
}

#[test]
fn each_kind_is_overlooked_only_when_it_is_named() {
    let project = greeter();
    for (kind, port) in [
        (
            "space",
            r#"echo; printf 'Name :'; read name; echo " Hello,$name. "; printf 'Total:\t12'"#,
        ),
        ("case", r#"printf 'NAME: '; read name; echo "HELLO, BOB."; echo; echo TOTAL: 12"#),
        ("status", &format!("{OURS}; exit 3")),
    ] {
        let others = ["space", "case", "status"].map(|it| if it == kind { "" } else { it });
        let others =
            others.iter().filter(|it| !it.is_empty()).copied().collect::<Vec<_>>().join(",");
        for command in ["check", "compare"] {
            project.run(&[command, "--ignore", &others, "--", "sh", "-c", port]).exits(1);
            project
                .run(&[command, "--ignore", kind, "--", "sh", "-c", port])
                .exits(0)
                .says(&format!("ignoring {kind}"));
        }
    }
    project
        .run(&["check", "--ignore", "status", "--", "sh", "-c", &format!("{OURS}; kill $$")])
        .exits(1);
    project.run(&["check", "--ignore", "case"]).exits(2).says("<COMMAND>");
}

#[test]
fn the_diff_has_the_real_text_of_what_is_not_ignored() {
    let port = r#"printf 'NAME:  '; read name; echo "HELLO, $name."; echo 'TOTAL:  13'"#;
    let check = |format: &[&str]| {
        greeter()
            .run(&[format, &["--ignore", "space,case", "--", "sh", "-c", port]].concat())
            .exits(1)
    };
    let report = check(&[]).says(" 7 │-Total: 12\n").says("│+TOTAL:  13\n").never_says("+HELLO");
    report.says("after typing `bob`").says("ignoring space and case");
    let json: serde_json::Value =
        serde_json::from_str(&check(&["--format", "json"]).stdout).unwrap();
    assert_eq!(json["ignored"], serde_json::json!(["space", "case"]));
    check(&["--format", "junit"])
        .says(r#"<property name="ignored" value="space,case"/>"#)
        .says("+TOTAL:  13");
}

#[test]
fn names_after_two_dashes_are_still_filters_and_a_missing_program_never_passes() {
    let project = Project::shell("echo hi", "")
        .with_session("-dash", "")
        .with_session("no-such-port-test", "")
        .with_session("sh", "")
        .accepted();
    project.run(&["check", "--", "-dash"]).exits(0).says("1 passed");
    project.run(&["check", "--", "sessions/a.in", "sessions/sh.in"]).exits(0).says("2 passed");
    project.run(&["check", "--", "no-such-port"]).exits(2).says("cannot run `no-such-port`");
    project.run(&["check", "--", "sh"]).exits(2).says("a session and of a program");
}

#[test]
fn a_missing_or_empty_program_is_a_usage_error() {
    let project = greeter();
    let commands: [&[&str]; 6] = [
        &["check", "--"],
        &["--"],
        &["a", "--"],
        &["check", "--", ""],
        &["check", "--", "", "a"],
        &["compare", "--", " "],
    ];
    for command in commands {
        project.run(command).exits(2).says("no program follows `--`");
    }
    project.run(&["check", "--", "a", ""]).exits(2).says("cannot run `a`");
    project.write("a", "#!/bin/sh\necho other\n").set_mode("a", 0o755);
    project.run(&["check", "--", "./a"]).exits(1).says("+other");
}

fn run_in(project: &Project, folder: &str, command: &str) -> Run {
    let words = shlex::split(command).unwrap();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    run(project.command(&words).current_dir(project.path(folder)))
}

#[test]
fn the_command_means_what_it_would_in_the_folder_where_it_was_typed() {
    let project = Project::executable(&["sh", "game.sh"], "");
    project.write("game.sh", "echo original").write("port/start.sh", ". ./game.sh");
    project.write("game", "#!/bin/sh\necho original").set_mode("game", 0o755);
    let project = project.accepted();
    let commands = ["sh game.sh", "sh -c '. ./game.sh'", "sh start.sh"];
    for verb in ["check", "compare"] {
        for command in commands {
            run_in(&project, "port", &format!("{verb} -- {command}")).exits(1).says("game.sh");
        }
        run_in(&project, "port", &format!("{verb} -- ./game")).exits(2).says("cannot run");
    }
    project.write("port/game.sh", "echo port");
    for command in commands {
        run_in(&project, "port", &format!("check -- {command}")).exits(1).says("+port");
    }
    project.configure("env.PATH = '{root}:/usr/bin:/bin'");
    run_in(&project, "port", "check -- game").exits(2).says("not on your PATH");
}

#[test]
fn the_files_in_a_sessions_args_stay_those_of_the_root() {
    let project = Project::shell("cat $0; echo $2; echo saved >$1", "");
    project.configure("args = ['level.txt', 'save.txt', 'plain']").write("level.txt", "one\n");
    let project = project.accepted();
    std::fs::remove_file(project.path("save.txt")).unwrap();
    project.write("port/port.sh", "cat $1; echo $3; echo saved >$2").write("port/save.txt", "mine");
    run_in(&project, "port", "check -- sh port.sh").exits(0);
    assert_eq!(project.read("port/save.txt"), "mine");
}

#[test]
fn in_a_sandbox_only_the_code_comes_from_the_users_folder() {
    let project = Project::shell("echo new >todo.txt", "");
    project.configure("sandbox = true\nfiles = ['todo.txt']").write("todo.txt", "mine");
    project.write("port.sh", "#!/bin/sh\necho new >$1").set_mode("port.sh", 0o755);
    let project = project.accepted();
    for command in ["sh port.sh", "./port.sh", "env A=1 sh -e port.sh", "timeout 9 ./port.sh"] {
        for verb in ["check", "compare"] {
            let checked = run_in(&project, "", &format!("{verb} -- {command} todo.txt"));
            checked.exits(0).never_says("warning");
        }
    }
    let inline = run_in(&project, "", "check -- sh -c 'echo new >$0' todo.txt");
    inline.exits(0).says("`todo.txt` means the sandbox's file");
    assert_eq!(project.read("todo.txt"), "mine");

    project.write("port/game.py", "").write("sessions/a.files/game.sh", "echo new >todo.txt");
    run_in(&project, "port", "check -- sh game.sh").exits(1).says("port/game.sh");
    run_in(&project, "port", "check -- python3 -m game").exits(2).says("name the program's file");
}
