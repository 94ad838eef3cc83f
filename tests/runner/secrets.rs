//! What is typed in secret stays out of every report.

use crate::project::{Project, Run, run};

const PASSWORD: &str = "hunter2";
const ECHO_OFF: &str = "stty -echo; read p; stty echo";
const MASKED: &str = "stty -echo -icanon; while [ -n \"$(head -c1)\" ]; do printf '*'; done";
const UNSHOWN: &str = "stty -echo -icanon; while [ -n \"$(head -c1)\" ]; do :; done";

fn login(asking: &str, keys: &str) -> Project {
    let project = Project::pressing(&["sh", "login.sh"], keys).in_edition_1();
    project
        .write("login.sh", format!("printf 'Name: '; read n; printf 'Word: '; {asking}; echo in"));
    project
}

fn reports(project: &Project) -> [Run; 6] {
    [
        project.run(&[]),
        project.run(&["--format", "json"]),
        project.run(&["--format", "junit"]),
        project.run(&["--format", "html"]),
        run(&mut project.cargo_test(&[])),
        project.run_typing("s\n", &["review"]),
    ]
}

#[track_caller]
fn assert_hidden(project: &Project) {
    for report in reports(project) {
        report.never_says(PASSWORD);
    }
    project.run(&["--format", "html"]).exits(1).says("(hidden");
}

#[test]
fn no_report_shows_a_password_however_it_was_asked_for() {
    for (asking, keys) in [
        (ECHO_OFF, "bob<Enter>\nhunter2<Enter>"),
        (ECHO_OFF, "bob<Enter>hunter2<Enter>"),
        (MASKED, "bob<Enter>\nhunter2\n<Enter>"),
        (UNSHOWN, "bob<Enter>\nhunter2\n<Enter>"),
        (&format!("stty -icanon -echo; head -c1; {UNSHOWN}"), "bob<Enter>\nl\nhunter2<Enter>"),
    ] {
        let project = login(asking, keys);
        assert_hidden(&project);
        let project = project.accepted();
        assert!(project.screen().contains(PASSWORD));
        project.edit("login.sh", "Name", "Who");
        assert_hidden(&project);
    }
}

#[test]
fn nor_does_that_of_a_run_which_breaks_or_ends_early_or_types_another() {
    let project = login(ECHO_OFF, "bob<Enter>\nhunter2<Enter>").accepted();
    let script = project.read("login.sh");
    assert_hidden(project.write("login.sh", format!("{script}; kill -9 $$")));
    assert_hidden(project.write("login.sh", "echo gone"));
    project.write("login.sh", &script).edit("sessions/a.keys", PASSWORD, "swordfish");
    assert_hidden(&project);
    project.run(&[]).never_says("swordfish").says("(hidden, line 2)");
    project.write("login.sh", format!("{script} $$"));
    project.run(&["--repeat", "2"]).says("flaky").never_says("swordfish");
}

#[test]
fn nor_do_compare_and_explore() {
    let project = login(ECHO_OFF, "bob<Enter>\nhunter2<Enter>");
    project.write("port.sh", project.read("login.sh").replace("echo in", "echo ${#p}"));
    let compare = |format: &[&str]| {
        let report =
            project.run(&[&["compare", "--no-shrink"], format, &["--", "sh", "port.sh"]].concat());
        report.exits(1).never_says(PASSWORD).says("hidden");
    };
    for _ in ["keys", "lines"] {
        compare(&[]);
        compare(&["--format", "json"]);
        let _ = std::fs::remove_file(project.path("sessions/a.keys"));
        project.write("sessions/a.in", "bob\nhunter2\n");
    }
    project.edit(
        "login.sh",
        "echo in",
        r#"[ "$p" = hunter2 ] || exit 0; printf 'Size: '; read c; [ "$c" ] || echo Say what"#,
    );
    project.write("sessions/a.in", "bob\nhunter2\nx\n").configure("at_end = 'stop'");
    project.run(&["explore", "--runs", "200"]).says("Say what").never_says(PASSWORD);
}

#[test]
fn keys_that_a_menu_does_not_show_are_no_secret() {
    let project = Project::with_keys(&["menu"], "xyz<Enter>\n");
    project.run(&[]).exits(1).says("⟦keys xyz<Enter>⟧");
}
