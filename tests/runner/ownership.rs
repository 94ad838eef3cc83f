//! A file is removed or overwritten only if it is ours, unused, and really under the root.

use std::fs;

use crate::project::{Project, golden};

const OF_INSTA: &str = "---\nsource: tests/api.rs\nexpression: answer\n---\n42\n";
const OF_JEST: &str = "// Jest Snapshot v1\n\nexports[`a 1`] = `b`;\n";

/// The session `a` passes.
fn passing() -> Project {
    Project::shell("read x; echo got $x", "one\n").accepted()
}

#[test]
fn other_tools_snapshots_are_no_orphans_and_stay() {
    let project = passing();
    project
        .write("snapshots/api__answer.snap", OF_INSTA)
        .write("snapshots/api__answer.snap.new", OF_INSTA)
        .write("snapshots/app.test.js.snap", OF_JEST)
        .write("snapshots/quoting.snap", format!("{OF_INSTA}source: sessions/b.in\n"))
        .write("snapshots/empty.snap", "");
    let before = project.contents_of("snapshots");
    project.run(&["prune"]).exits(0).says("Removed 0 ");
    assert!(project.contents_of("snapshots") == before);
    project.run(&[]).exits(0);
}

#[test]
fn another_tools_snapshot_under_a_sessions_name_is_never_replaced() {
    for file in ["snapshots/a.snap", "snapshots/a.snap.new"] {
        let project = Project::shell("echo hi", "");
        project.write(file, OF_INSTA);
        project.run(&[]).says(&format!("{file} does not name a session"));
        for mode in ["always", "force", "unseen"] {
            project.run_with("INSTA_UPDATE", mode, &[]);
        }
        project.run(&["accept"]);
        project.run_typing("r\n", &["review"]);
        project.run(&["record", "a", "--force"]);
        assert_eq!(project.read(file), OF_INSTA);
    }
}

#[test]
fn a_golden_that_is_in_use_through_a_link_stays() {
    let project = passing();
    project.write("sessions/v2/b.in", "two\n").write("sessions/latest/c.in", "two\n");
    project.write("snapshots/v2/b.snap", golden("v2/b", "two\ngot two\n"));
    project.write("snapshots/v2/c.snap", golden("latest/c", "two\ngot two\n"));
    project.link("snapshots/latest", "v2");
    project.write("sessions/d.in", "").write("snapshots/common.snap", golden("common", "?"));
    project.link("snapshots/between.snap", "common.snap").link("snapshots/d.snap", "between.snap");
    let before = project.contents_of("snapshots");
    project.run(&["prune"]).exits(0).says("Removed 0 ");
    assert!(project.contents_of("snapshots") == before);
}

#[test]
fn one_sessions_golden_is_not_overwritten_through_anothers_link() {
    let project = passing();
    let before = project.read("snapshots/a.snap");
    project.write("sessions/b.in", "two\n").link("snapshots/b.snap", "a.snap");
    project.run_with("INSTA_UPDATE", "always", &["b"]).exits(2).says("belongs to the session `a`");
    assert_eq!(project.read("snapshots/a.snap"), before);
}

#[test]
fn a_session_that_has_two_names_can_be_updated_under_either() {
    let project = passing();
    project.write("sessions/v2/b.in", "two\n").write("snapshots/v2/b.snap", golden("v2/b", "?"));
    project.link("sessions/latest", "v2").link("snapshots/latest", "v2");
    project.run_with("INSTA_UPDATE", "always", &["latest/"]).exits(0);
    project.run(&[]).exits(0).says("3 passed");
}

#[test]
fn nothing_behind_a_link_out_of_snapshots_is_removed_or_replaced() {
    let (project, outside) = (passing(), Project::empty());
    for file in ["gone.snap", "b.snap", "b.snap.new"] {
        outside.write(file, golden("shared/b", "two\ngot two\n"));
    }
    project.link("snapshots/shared", outside.path("")).write("sessions/shared/b.in", "two\n");
    let before = outside.contents_of("");
    project.run(&["prune"]).exits(0).says("Removed 0 ");
    project.run(&[]).exits(0);
    project.write("sessions/shared/b.in", "three\n");
    project.run_with("INSTA_UPDATE", "always", &[]).exits(2).says("outside snapshots/");
    assert!(outside.contents_of("") == before);
}

#[test]
fn a_snapshots_folder_outside_the_root_is_written_but_not_pruned() {
    let (project, outside) = (Project::shell("echo hi", ""), Project::empty());
    project.link("snapshots", outside.path(""));
    let project = project.accepted();
    outside.write("other.snap", golden("other", "Of another root.\n"));
    project.run(&["prune"]).exits(1).says("Removed 0 ").says("outside the root");
    assert!(outside.has("a.snap") && outside.has("other.snap"));
}

#[test]
#[cfg(target_os = "linux")]
fn an_orphan_whose_name_is_not_utf8_really_goes() {
    use std::os::unix::ffi::OsStrExt;
    let project = passing();
    let orphan = project.path("snapshots").join(std::ffi::OsStr::from_bytes(b"caf\xe9.snap"));
    fs::write(&orphan, golden("cafe", "hi\n")).unwrap();
    project.run(&["prune"]).exits(0).says("Removed 1 ");
    assert!(!orphan.exists());
}

#[test]
fn prune_removes_the_drafts_of_a_killed_run_but_not_of_a_live_one() {
    let project = passing();
    let abandoned = [
        "snapshots/.session-runner-Ab12Cd.tmp",
        "sessions/deep/.session-runner-Ab12Cd.tmp",
        "snapshots/.tmpAb12Cd.tmp",
    ];
    let kept = ["snapshots/.session-runner-InUse1.tmp", "snapshots/.tmpOthers.tmp"];
    project.write(abandoned[0], "").write(abandoned[1], "o").write(abandoned[2], golden("a", "o"));
    project.write(kept[0], "").write(kept[1], "Not ours.");
    let in_use = fs::File::open(project.path(kept[0])).unwrap();
    in_use.lock().unwrap();
    project.run(&["prune"]).exits(0).says("3 temporary files");
    assert_eq!(abandoned.map(|file| project.has(file)), [false; 3]);
    assert_eq!(kept.map(|file| project.has(file)), [true; 2]);
}

#[test]
fn a_report_never_takes_the_place_of_a_session_or_golden() {
    let project = passing();
    let before = project.write("login.steps", "x").contents_of("");
    for file in ["sessions/a.in", "login.steps", "snapshots/a.snap", "sessions/session.toml"] {
        project.run(&["--format", "json", "--out", file]).exits(2).says("--out");
    }
    assert!(project.contents_of("") == before);
}

#[test]
fn save_keeps_session_toml_valid_and_its_comments() {
    for tables in [
        "session = { a = { args = ['ask', 'answer'] } } # mine",
        "session.a.args = ['ask', 'answer'] # mine",
        "[session] # mine\na = { args = ['ask', 'answer'] }",
        "[session.a]\nargs = ['ask', 'answer']\n# mine",
    ] {
        let project = Project::in_memory(&[], "x\n");
        project.configure(tables).run(&["compare", "--save", "d", "--", "echo"]).exits(1);
        project.run(&["show", "d"]).exits(0).says("got ");
        assert!(project.read("sessions/session.toml").contains("# mine"), "{tables}");
    }
}

#[test]
fn save_overwrites_no_sandbox_files_and_no_settings_outside_the_root() {
    let project = Project::shell("echo hi", "");
    project.configure("[session.a]\nsandbox = true").write("sessions/a.files/seed", "of a");
    project.write("sessions/d.files/seed", "of d");
    project.run(&["compare", "--save", "d", "--", "echo"]).exits(2).says("d.files exists");
    assert_eq!(project.read("sessions/d.files/seed"), "of d");

    let outside = Project::empty();
    fs::rename(project.path("sessions/session.toml"), outside.path("shared.toml")).unwrap();
    project.link("sessions/session.toml", outside.path("shared.toml"));
    let before = project.contents_of("");
    project.run(&["compare", "--save", "e", "--", "echo"]).exits(2).says("link");
    assert!(project.contents_of("") == before);
}

#[test]
fn a_report_never_replaces_a_file_that_a_session_reaches_under_another_name() {
    let project = Project::shell("read x", "");
    let links =
        ["sessions/b.in", "snapshots/b.snap", "sessions/c/session.toml", "sessions/a.files/x"];
    for (number, link) in links.into_iter().enumerate() {
        let real = format!("real{number}.txt");
        project.write(&real, "# kept\n").link(link, project.path(&real));
        for out in [&real, link] {
            project.run(&["--format", "json", "--out", out]).exits(2).says("is no report");
            assert_eq!(project.read(&real), "# kept\n");
        }
    }
    project.write("sessions/report.json", "old");
    project.run(&["a.in", "--format", "json", "--out", "sessions/report.json"]).exits(1);
    assert!(project.read("sessions/report.json").contains("sessions/a.in"));
}
