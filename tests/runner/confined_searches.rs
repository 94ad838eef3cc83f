//! Invented input is confined, in `explore`, in `compare`, and in all shrinking.

use crate::project::{PLAIN_UNIX, Project};

/// Any line but `list` removes the notes.
const NOTES: &str = "while printf 'list or delete? '; read a; do case $a in list) echo milk;; *) rm $0/notes 2>/dev/null; echo Gone;; esac; done";

fn notes() -> Project {
    let project = Project::executable(&["sh", "-c", NOTES, "{root}/data"], "list\n").accepted();
    project.write("data/notes", "milk");
    project
}

#[test]
fn no_search_removes_the_notes_unless_it_is_unconfined() {
    let searches: [&[&str]; 3] = [
        &["explore", "--runs", "4"],
        &["explore", "--keys", "--runs", "8"],
        &["compare", "--generate", "4", "--", "sh", "-c", NOTES, "{root}/data"],
    ];
    for search in searches {
        let project = notes();
        project.run(search).says("did not let the program change data/notes");
        project
            .run_with(PLAIN_UNIX, "1", search)
            .exits(2)
            .says("must be confined")
            .says("--unconfined");
        assert!(project.has("data/notes"), "{search:?}");
        project
            .run(&[&search[..1], &["--unconfined"], &search[1..]].concat())
            .never_says("confinement");
        assert!(!project.has("data/notes"), "{search:?}");
    }
}

#[test]
fn what_is_saved_stays_confined_and_bars_no_later_search() {
    let project = notes();
    project.edit("sessions/session.toml", "2>/dev/null;", "2>/dev/null || kill -SEGV $$;");
    let report = project.run(&["explore", "--runs", "20", "--save", "found"]).exits(1);
    report.says(
        "it may be caused by the confinement, which did not let the program change data/notes",
    );
    assert!(project.read("sessions/found/session.toml").contains("confine = true"));
    project.run(&[]).exits(1).says("it may be caused by the confinement");
    project.run(&["explore", "--runs", "4"]).says("Tried");
    assert!(project.has("data/notes"));
}

#[test]
fn a_written_session_that_fails_confined_stops_the_search_with_its_remedy() {
    for (file, remedy, key) in [
        ("save", "`sandbox = true`", "sandbox = true"),
        ("target/debug/lock", "`writable = [\"target\"]`", "writable = ['target']"),
        ("$GOCACHE/ab/entry", "`writable = [\"cache\"]`", "writable = ['cache']"),
    ] {
        for edition in ["edition = 1", "edition = 3"] {
            let script = format!("touch {file} 2>/dev/null && echo Saved; read a");
            let project = Project::pressing(&["sh", "-c", &script], "").with_config(edition);
            project.write("target/debug/lock", "").write("cache/ab/entry", "");
            let cache = project.path("cache");
            let run = |args: &[&str]| project.run_with("GOCACHE", cache.to_str().unwrap(), args);
            run(&[]).exits(1);
            run(&["accept"]).exits(0);
            let explore = || run(&["explore", "--keys", "--runs", "1"]);
            explore()
                .exits(2)
                .says("sessions/a.keys: the session fails when it is confined")
                .says(remedy);
            project.configure(key);
            explore().says("Tried 1 session").never_says("confine");
        }
    }
}

#[test]
fn a_denial_that_changes_no_golden_stops_nothing() {
    let project = Project::pressing(&["sh", "-c", "touch log 2>/dev/null; read a"], "")
        .in_edition_1()
        .accepted();
    project.run(&["explore", "--keys", "--runs", "1"]).says("Tried 1 session");
}

#[test]
fn a_program_that_cannot_start_confined_is_told_why() {
    let starts = ["sh", "-c", "touch lock || exit 1; read a"];
    let project =
        Project::empty().with_config(&format!("command = {}", crate::project::toml_list(&starts)));
    project
        .run(&["explore", "--keys"])
        .exits(2)
        .says("the program cannot start when it is confined")
        .says("`sandbox = true`");
    let compared = Project::shell("read a", "x\n")
        .run(&[&["compare", "--generate=5", "--"], &starts[..]].concat());
    compared.exits(2).says("the other program fails when it is confined");
}

#[test]
fn a_written_session_is_shrunk_only_confined() {
    let script =
        "while read a; do case $a in dry) dry=1;; go) [ $dry ] || rm notes; echo $0;; esac; done";
    let project = Project::executable(&["sh", "-c", script, "ours"], "idle\ndry\ngo\n");
    let compared = project.write("notes", "").run(&["compare", "--", "sh", "-c", script, "theirs"]);
    compared.exits(1).says("Shrunk to 2 lines").says("shrinking is confined");
    assert!(project.has("notes"));
}

#[test]
fn a_function_in_memory_is_confined_too() {
    let project = Project::in_memory(&["ask", "touch:made"], "x\n").accepted();
    std::fs::remove_file(project.path("made")).unwrap();
    let explore = || project.run(&["explore", "--runs", "10"]);
    explore().exits(2).says("it may not change made").says("`writable = [\".\"]`");
    assert!(!project.has("made"));
    project.configure("writable = ['.']");
    explore().says("Tried 10 sessions");
    assert!(project.has("made"));
}
