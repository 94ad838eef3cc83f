//! Session files as people save them, and folders that cannot be used.

use std::os::unix::fs::symlink;

use crate::project::{Project, run};

#[test]
fn any_usual_way_of_saving_gives_the_clean_screen() {
    let clean = Project::maze(&["spaces-and-case"]).read("sessions/spaces-and-case.in");
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).encode_utf16().flat_map(unit).collect()
    };
    let forms: [Vec<u8>; 8] = [
        format!("\u{feff}{clean}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        clean.trim_end().into(),
        format!("{clean}\n\n").into(),
        clean.replace('\n', "\r").into(),
        clean.replace('\n', "\r\r\n").into(),
        clean.replace('\n', "\r\n").trim_end_matches('\n').into(),
    ];
    for form in forms {
        Project::maze(&["spaces-and-case"])
            .write("sessions/spaces-and-case.in", form)
            .run(&[])
            .exits(0);
    }
}

#[test]
fn an_upper_case_extension_works_but_not_beside_its_twin() {
    let project = Project::maze(&["basic"]);
    std::fs::rename(project.path("sessions/basic.in"), project.path("sessions/basic.IN")).unwrap();
    project.run(&[]).exits(0).says("1 passed");
    if !project.has("sessions/basic.in") {
        project.write("sessions/basic.in", "").run(&[]).exits(2).says("would share one golden");
    }
}

#[test]
fn a_file_under_a_nearly_right_name_is_not_ignored() {
    for (name, meant) in [("new.in.txt", "new.in"), ("deep/sessions.toml", "session.toml")] {
        Project::maze(&["basic"])
            .write(&format!("sessions/{name}"), "")
            .run(&[])
            .exits(2)
            .says(&format!("rename it to {meant}\n"));
    }
    Project::maze(&["basic"]).write("sessions/notes.txt", "").run(&[]).exits(0);
}

#[test]
fn a_file_that_cannot_be_decoded_is_named_with_line_and_cause() {
    for (bytes, message) in [
        (&b"2\ncaf\xe9\n"[..], "sessions/odd.in:2: the text is not valid UTF-8"),
        (b"\xff\xfe2\0\n\0\0\xd8", "sessions/odd.in:2: the text is not valid UTF-16LE"),
        (b"\xfe\xff\x002\0", "sessions/odd.in:1: the text is not valid UTF-16BE"),
        (b"\0\0\xfe\xff\0\0\x002", "sessions/odd.in:1: the text is not valid UTF-8"),
    ] {
        Project::maze(&["basic"])
            .write("sessions/odd.in", bytes)
            .run(&[])
            .exits(1)
            .says(message)
            .says("as UTF-8")
            .says("passed basic");
    }
}

#[test]
fn a_session_may_have_16_mib_and_no_more() {
    let project = Project::in_memory(&["say:hi\n"], &"x".repeat(16 << 20));
    assert_eq!(project.screen(), "hi\n⟦1 line not read⟧\n");
    project
        .write("sessions/a.in", "x".repeat((16 << 20) + 1))
        .run(&[])
        .exits(1)
        .says("over the limit of 16 MiB");
}

#[test]
fn hidden_files_and_sandbox_files_are_no_sessions() {
    let project = Project::maze(&["basic"]);
    project
        .write("sessions/._basic.in", b"\xff")
        .write("sessions/basic.files/x.in", "")
        .write("sessions/.git/y.in", "");
    symlink("nowhere", project.path("sessions/.#basic.in")).unwrap();
    assert_eq!(project.run(&["list"]).exits(0).stdout, "basic\n");
}

#[test]
fn a_link_loop_a_dead_link_and_a_pipe_are_errors() {
    for (link, target, message) in [
        ("sessions/loop", ".", "sessions/loop is a symlink loop"),
        ("sessions/x.in", "gone", "cannot read sessions/x.in"),
    ] {
        let project = Project::maze(&["basic"]);
        symlink(target, project.path(link)).unwrap();
        project.run(&[]).exits(2).says(message);
    }
    let project = Project::maze(&["basic"]);
    run(std::process::Command::new("mkfifo").arg(project.path("sessions/pipe.in"))).exits(0);
    project.run(&[]).exits(2).says("sessions/pipe.in is not a regular file");
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_cargo_insta_could_not_list_is_refused() {
    use std::os::unix::ffi::OsStrExt;
    let project = Project::maze(&["basic"]);
    std::fs::write(project.path("sessions").join(std::ffi::OsStr::from_bytes(b"caf\xe9.in")), "")
        .unwrap();
    project
        .write("sessions/two\nlines.in", "")
        .run(&[])
        .exits(1)
        .says("2 broken")
        .says("rename the file");
}

#[test]
fn unreadable_files_are_clear_errors() {
    for (path, status) in [
        ("sessions/basic.in", 1),
        ("snapshots/basic.snap", 1),
        ("sessions/session.toml", 2),
        ("snapshots", 2),
    ] {
        let project = Project::maze(&["basic"]);
        run(&mut project.set_mode(path, 0).unprivileged(&[]))
            .exits(status)
            .says(&format!("cannot read {path}"))
            .says("permissions");
        project.set_mode(path, 0o755);
    }
}

#[test]
fn read_only_snapshots_matter_only_when_something_must_be_written() {
    let project = Project::maze(&["basic"]);
    let typed = project.read("sessions/basic.in");
    run(&mut project.set_mode("snapshots", 0o555).unprivileged(&[])).exits(0);
    project.write("sessions/basic.in", "6\n");
    run(&mut project.unprivileged(&[]))
        .exits(2)
        .says("cannot write snapshots/basic.snap.new")
        .says("│-choice> 2");
    run(project.unprivileged(&[]).env("INSTA_UPDATE", "always")).exits(2).says("1 changed");

    project
        .set_mode("snapshots", 0o755)
        .write("snapshots/basic.snap.new", "")
        .set_mode("snapshots", 0o555);
    run(&mut project.write("sessions/basic.in", typed).unprivileged(&[]))
        .exits(2)
        .says("cannot remove snapshots/basic.snap.new");
    project.set_mode("snapshots", 0o755);
}
