//! The fresh home and temporary folder of each run, and what becomes of them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Child;

use rustix::process::Signal;

use crate::project::{Project, RUNNER, end_of, golden, run, send, start_quietly, wait_until};

#[test]
fn each_run_has_its_own_and_they_are_removed() {
    let script = "ls -A ~ $TMPDIR; echo ${#HOME} ${#TMPDIR}; touch ~/.key $TMPDIR/draft; echo ~ $TMPDIR >>seen";
    for edition in 1..=3 {
        let project = Project::shell(script, "").with_config(&format!("edition = {edition}"));
        let long =
            project.write("a/long/temporary/folder/kept", "").path("a/long/temporary/folder");
        for temporary in [Path::new("/tmp"), &long] {
            let shown =
                run(project.command(&["show", "a"]).env("TMPDIR", temporary).env("HOME", &long));
            assert_eq!(shown.stdout, "[home]:\n\n[tmp]:\n39 38\n");
        }
        assert_eq!(project.contents_of("a").len(), 1);
        let seen = project.read("seen");
        assert_eq!(
            seen.split_whitespace().filter(|it| !Path::new(it).parent().unwrap().exists()).count(),
            4
        );
    }
}

#[test]
fn whatever_a_run_does_to_them_the_next_has_them_new_at_another_path() {
    for harm in [
        "true",
        "touch ~/a",
        "mkdir $TMPDIR/a",
        "touch ~/../a",
        "chmod 777 ~",
        "rmdir ~",
        "touch -d 1998-01-01 ~",
    ] {
        let look = "find ~/.. -mindepth 1 -newermt 1999-01-01 -printf '%m %d\\n'";
        let project = Project::shell(&format!("{look}; echo ~ >>seen; {harm}"), "");
        project
            .write("snapshots/a.snap", golden("a", "700 1\n700 1\n"))
            .run(&["--repeat", "3"])
            .exits(0);
        let seen = project.read("seen");
        assert_eq!(seen.lines().collect::<BTreeSet<_>>().len(), 3, "{harm}");
        assert!(seen.lines().all(|home| !Path::new(home).parent().unwrap().exists()), "{harm}");
    }
}

#[test]
fn their_paths_are_hidden_in_frames_titles_and_files() {
    let script = r"echo at ~/a $TMPDIR; printf '\033]2;%s\007' ~; echo ~ $TMPDIR >paths";
    let project = Project::pressing(&["sh", "-c", script], "");
    project.configure("screen = '30x6'\nstyles = false\nsandbox = true\nfiles = ['paths']");
    let shown = project.screen();
    assert!(shown.contains("⟦title \"[home]\"⟧") && shown.ends_with("\n[home] [tmp]\n"), "{shown}");
    assert!(shown.replace('\n', "").contains("at [home]/a [tmp]"), "{shown}");
    project.accepted().run(&["--repeat", "5"]).exits(0);
}

#[test]
fn a_home_starts_as_a_copy_and_has_a_placeholder() {
    let script = r#"home=mine; printf '%s> ' {home}; read a; echo more >>~/.rc; cat "$RC"; echo ~/x ${home} {{home}}"#;
    let project =
        Project::shell(script, "x\n").with_config("home = 'fixture'\nenv.RC = '{home}/.rc'");
    project.configure("prompt = '^{home}> '\nfilters = [{ pattern = '{home}/', replace = '~/' }]");
    project.write("fixture/.rc", "given\n");
    assert_eq!(project.screen(), "[home]> x\ngiven\nmore\n~/x mine {home}\n");
    assert_eq!(project.read("fixture/.rc"), "given\n");
    project.edit("sessions/session.toml", "'fixture'", "'fixture/.rc'");
    project.run(&[]).exits(1).says("session.toml:2: `fixture/.rc` in `home` is a file");
    project.edit("sessions/session.toml", "'fixture/.rc'", "'nowhere'");
    project.run(&[]).exits(1).says("session.toml:2: `nowhere` in `home` is no file or folder");
    project.configure("[session.a]\nhome = false").run(&["show", "a"]).exits(0).never_says("given");
}

#[test]
fn modes_are_the_same_under_any_umask() {
    let project =
        Project::shell("touch new; stat -c '%a %n' .. . * in/* ~/.rc ~ | sed 's, /.*, home,'", "");
    project.configure("sandbox = true\nhome = 'home'");
    for (file, mode) in [
        ("sessions/a.files/in/plain", 0o400),
        ("sessions/a.files/tool", 0o770),
        ("home/.rc", 0o666),
    ] {
        project.write(file, "").set_mode(file, mode);
    }
    for umask in ["002", "077"] {
        let script = format!("umask {umask}; exec \"$0\" show a");
        let shown = run(&mut project.command_of("sh".as_ref(), "sh", &["-c", &script, RUNNER]));
        let modes = "755 ..\n755 .\n755 in\n644 new\n755 tool\n644 in/plain\n644 home\n755 home\n";
        assert_eq!(shown.stdout, modes);
    }
}

/// A runner that hangs in its session, and the two folders above that session's own.
fn hanging(project: &Project, file: &str) -> (Child, Vec<PathBuf>) {
    let runner = start_quietly(project.command(&["a"]).env("FILE", project.path(file)));
    wait_until("the program has started", || {
        project.has(file) && project.read(file).ends_with('\n')
    });
    let paths = project.read(file);
    (runner, paths.split_whitespace().map(|it| Path::new(it).parent().unwrap().into()).collect())
}

#[test]
fn a_later_runner_removes_the_folders_of_a_killed_one_and_no_others() {
    let script =
        "ln -s {root}/precious ~/link; mkdir -m 0 ~/shut; echo ~ $PWD >$FILE; exec sleep 999";
    let project = Project::shell(script, "")
        .without_the_clock()
        .with_config("sandbox = true\ntimeout = 999\npass_env = ['FILE']");
    project.write("precious/file", "kept");
    let [(killed, abandoned), (live, in_use)] =
        ["killed", "live"].map(|file| hanging(&project, file));
    // In the place of one folder there is now a link.
    std::fs::remove_dir_all(&abandoned[1]).unwrap();
    std::os::unix::fs::symlink(project.path("precious"), &abandoned[1]).unwrap();
    send(Signal::KILL, &killed);
    end_of(killed);

    wait_until("it is removed", || {
        Project::shell("true", "").without_the_clock().screen();
        !abandoned[0].exists()
    });
    std::fs::remove_file(&abandoned[1]).unwrap();
    assert_eq!(project.read("precious/file"), "kept");
    assert!(in_use.iter().all(|folder| folder.is_dir()));
    send(Signal::TERM, &live);
    end_of(live);
    assert!(!in_use.iter().any(|folder| folder.exists()));
}
