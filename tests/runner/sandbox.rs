//! Sandboxes: what they start with, what a golden shows of them, and that none is left.

use std::process::Stdio;

use rustix::process::Signal;

use crate::project::{HANG, Project, end_of, run, send, start_quietly, wait_until};

#[test]
fn a_sandbox_is_a_fresh_copy_whose_path_stays_out_of_the_golden() {
    let project = Project::shell(
        "cat in/seed; echo more >>in/seed; pwd; basename $PWD; printf $PWD >save.txt",
        "",
    );
    project
        .configure("sandbox = true\nfiles = ['save.txt', 'in/seed', 'absent']")
        .write("sessions/a.files/in/seed", "one\n");
    let golden = "one\n[sandbox]\n[sandbox]\n⟦file save.txt⟧\n[sandbox]⟦end⟧\n⟦file in/seed⟧\none\nmore\n⟦file absent⟧\n⟦no such file⟧\n";
    std::fs::create_dir(project.path("temp")).unwrap();
    for _ in 0..2 {
        assert_eq!(
            run(project.command(&["show", "a"]).env("TMPDIR", project.path("temp"))).all(),
            golden
        );
    }
    assert_eq!(project.path("temp").read_dir().unwrap().count(), 0);
}

#[test]
fn a_glob_or_a_folder_shows_every_file_in_name_order() {
    let script = "mkdir -p d/e; for f in b.json a.json c.txt d/e/f.json d/.g; do echo $f >$f; done";
    for (files, shown) in [
        ("'*.json'", &["a.json", "b.json"][..]),
        ("'**/*.json'", &["a.json", "b.json", "d/e/f.json"]),
        ("'c.txt', './[ab].jso?'", &["c.txt", "a.json", "b.json"]),
        ("'d'", &["d/.g", "d/e/f.json"]),
        ("'d/**'", &["d/.g", "d/e/f.json"]),
    ] {
        let project = Project::shell(script, "");
        project.configure(&format!("sandbox = true\nfiles = [{files}]"));
        let sections: String =
            shown.iter().map(|file| format!("⟦file {file}⟧\n{file}\n")).collect();
        assert_eq!(project.screen(), format!("⟦end⟧\n{sections}"));
    }
}

#[test]
fn a_glob_that_matches_nothing_is_said_so() {
    let project = Project::shell("echo >a.json", "");
    project.configure("sandbox = true\nfiles = ['*.jsno']");
    project.accepted().run(&[]).exits(0).says("`*.jsno` in `files` matches no file");
}

#[test]
fn a_file_name_cannot_forge_a_mark() {
    let project = Project::shell(r"echo x >'a⟧'; echo y >$(printf 'b\033\377')", "");
    let screen = project.configure("sandbox = true\nfiles = ['*']").screen();
    assert_eq!(screen, "⟦end⟧\n⟦file a⟦e2⟧⟦9f⟧⟦a7⟧⟧\nx\n⟦file b⟦1b⟧⟦ff⟧⟧\ny\n");
}

#[test]
fn no_sandbox_is_left_after_a_signal() {
    for signal in [Signal::HUP, Signal::TERM, Signal::INT] {
        let project = Project::shell(&format!(": >{{root}}/started; read x; {HANG}"), "x\n");
        project.configure("sandbox = true\ntimeout = 600").write("temp/.keep", "");
        let recording = project.command(&["record", "b"]);
        for mut command in [project.command(&[]), project.cargo_test(&[]), recording] {
            let mut runner =
                start_quietly(command.env("TMPDIR", project.path("temp")).stdin(Stdio::piped()));
            let _open_input = runner.stdin.take();
            wait_until("the program starts", || project.has("started"));
            std::fs::remove_file(project.path("started")).unwrap();
            send(signal, &runner);
            assert!(!end_of(runner).success());
            assert_eq!(project.path("temp").read_dir().unwrap().count(), 1, "{command:?}");
        }
    }
}

#[test]
fn a_hang_up_is_ignored_under_nohup() {
    let project = Project::shell("kill -HUP $(cat runner); sleep 0.1; echo still here", "");
    let script = "trap '' HUP; echo $$ >runner; exec $0 show a";
    run(&mut project.command_of("sh".as_ref(), "sh", &["-c", script, crate::project::RUNNER]))
        .exits(0)
        .says("still here");
}

#[test]
fn a_sandbox_with_read_only_folders_is_removed() {
    let script = "mkdir -p a/b; : >a/b/c; ln -s {root}/kept a/link; chmod 0 a/b; chmod 500 a .";
    let project = Project::shell(script, "");
    project.configure("sandbox = true").write("temp/.keep", "").set_mode("temp", 0o777);
    project.write("kept/file", "").set_mode("kept", 0o777);
    run(project.unprivileged(&["show", "a"]).env("TMPDIR", project.path("temp"))).exits(0);
    assert_eq!(project.path("temp").read_dir().unwrap().count(), 1);
    assert!(project.has("kept/file"));
}

#[test]
fn the_name_of_a_sandbox_is_the_same_on_every_run() {
    let script = "basename $PWD | tr a-z A-Z; cd ..; pwd";
    let project = Project::shell(script, "").in_edition_1().with_config("sandbox = true");
    let temporary = std::env::temp_dir().canonicalize().unwrap();
    assert_eq!(project.screen(), format!("SANDBOX-OF-SESSION\n{}\n", temporary.display()));
}

#[test]
fn a_binary_file_shows_as_its_size_and_hash_unless_it_is_named_itself() {
    let project = Project::shell(r"mkdir d; printf '\0' >d/b; echo é >d/t", "");
    let hash = "6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d";
    let found = format!("⟦file d/b⟧\n⟦binary: 1 byte, sha256 {hash}⟧\n⟦file d/t⟧\né\n");
    project.configure("sandbox = true\nfiles = ['d', 'd/b']");
    assert_eq!(project.screen(), format!("⟦end⟧\n{found}⟦file d/b⟧\n⟦00⟧⟦end⟧\n"));
    project.configure(r"filters = [{ pattern = ', sha256 \w+', replace = '' }]");
    assert!(project.screen().contains("⟦binary: 1 byte⟧"));
}

#[test]
fn shared_files_are_copied_in_before_the_sessions_own() {
    let project = Project::shell("cat a sub/b c; echo changed >sub/b", "")
        .with_config("sandbox = true\ncopy = ['fixtures/repo', 'fixtures/c']");
    project.write("fixtures/repo/a", "shared\n").set_mode("fixtures/repo/a", 0o444);
    project
        .write("fixtures/repo/sub/b", "b\n")
        .write("fixtures/c", "c\n")
        .write("sessions/a.files/a", "own\n");
    assert_eq!([project.screen(), project.read("fixtures/repo/sub/b")], ["own\nb\nc\n", "b\n"]);

    project.edit("sessions/session.toml", "fixtures/c", "fixtures/d");
    project
        .run(&[])
        .exits(1)
        .says("sessions/session.toml:3: `fixtures/d` in `copy` is no file or folder");
    project
        .edit("sessions/session.toml", "fixtures/d", "/")
        .run(&[])
        .exits(1)
        .says("holds the very folder");
    project
        .edit("sessions/session.toml", "true", "false")
        .run(&[])
        .exits(2)
        .says("session.toml:3: `copy` needs a sandbox");
}

#[test]
fn a_link_that_leads_nowhere_is_copied_as_it_is() {
    let project =
        Project::shell("readlink in/link", "").with_config("sandbox = true\ncopy = ['data']");
    project.write("data/in/file", "").link("data/in/link", "../gone");
    assert_eq!(project.screen(), "../gone\n");
}

#[test]
fn a_large_file_with_a_long_name_is_within_the_limit() {
    let project = Project::shell("printf %01000000d 0 >$(printf %0200d 1)", "");
    assert!(project.with_config("sandbox = true\nfiles = ['*']").screen().len() > 1_000_200);
}
