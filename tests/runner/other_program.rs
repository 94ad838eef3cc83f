//! `check -- COMMAND`: another program held to the same goldens, and `--ignore`.

use crate::project::{MAZE, Project, golden};

const OURS: &str = r#"printf 'Name: '; read name; echo "Hello, $name."; echo; echo Total: 12"#;

fn greeter() -> Project {
    Project::shell(OURS, "bob\n").accepted()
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
