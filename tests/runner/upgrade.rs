//! `upgrade`: what it moves, what it leaves, and that it can be killed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rustix::process::Signal;

use crate::project::{Project, assert_message, end_of, send, start_quietly, wait_until};

fn stored(project: &Project) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = ["sessions", "snapshots"].into_iter().flat_map(|top| project.contents_of(top));
    let files = files.filter(|(path, _)| path.extension().is_none_or(|it| it != "tmp"));
    files
        .map(|(path, bytes)| (path.strip_prefix(project.path("")).unwrap().into(), bytes))
        .collect()
}

/// Sessions that run their own names as scripts.
fn scripts(all: &[(&str, &str)], settings: &str) -> Project {
    let project = Project::empty();
    project.configure(&format!(
        "# Mine.\ncommand = ['bash', '-c', 'read -r line; eval \"$line\"']  # a shell\nedition = 1\n{settings}"
    ));
    for (name, script) in all {
        project.write(
            &format!("sessions/{name}.keys"),
            format!("{}<Enter>", script.replace('<', "<lt>")),
        );
    }
    project
}

#[test]
fn all_releases_keep_passing() {
    for (folder, passed) in
        [("root", "52 passed"), ("screens/root", "35 passed"), ("clock/root", "28 passed")]
    {
        let project = Project::released(folder);
        assert_message(
            &format!("upgrade_of_{}", folder.replace('/', "_")),
            &project.run(&["upgrade"]).exits(0).all(),
        );
        project.run(&[]).exits(0).says(passed);
        let upgraded = stored(&project);
        project.run(&["upgrade"]).exits(0).never_says("updated");
        assert!(stored(&project) == upgraded);
    }
}

#[test]
fn it_keeps_comments_and_tells_what_the_new_goldens_show() {
    let all = [
        ("raw", "stty raw"),
        ("title", r"printf '\e]2;hi\a'"),
        ("v1.2", r"printf 'Trace%s (most recent %s last):\n  x\nOops\n' back call; exit 1"),
    ];
    let project = scripts(&all, "[session.raw]\nedition = 1  # for now\n# The end.").accepted();
    project.write(
        "sessions/session.toml",
        project.read("sessions/session.toml").replace('\n', "\r\n"),
    );
    let said = project.run(&["upgrade"]).exits(0).all();
    let settings = project.read("sessions/session.toml");
    assert_eq!(settings.matches("\r\n").count(), settings.lines().count());
    assert_message("upgrade", &(said + &settings.replace('\r', "")));
    project.run(&[]).exits(0);
}

#[test]
fn nothing_changes_unless_every_session_passes() {
    let project = scripts(&[("a", "echo 1"), ("b", "cat word")], "");
    project.write("word", "one");
    let project = project.accepted();
    let before = stored(&project);
    project
        .write("word", "two")
        .run(&["upgrade"])
        .exits(1)
        .says("changed: b")
        .says("Nothing was changed");
    assert!(stored(&project) == before);

    // A golden of edition 2 is never made anew for a run that only edition 1 would pass.
    let project = Project::shell("sh script", "").in_edition_2();
    project.write("script", "true");
    let project = project.accepted();
    project.write("script", "stty -echo").run(&["upgrade"]).exits(1).says("no echo");
}

#[test]
fn a_folder_that_cannot_move_stays_and_is_named() {
    let all = ["a", "notes/b", "notes/inner/c", "digits/d", "skips/e", "skips/f"]
        .map(|name| (name, "echo"));
    let project = scripts(&[&all[..], &[("varies/g", r"printf '\e]2;%s\a' $$")]].concat(), "");
    project
        .write(
            "sessions/notes/session.toml",
            "[session.b]\nfilters = [{ pattern = '⟦cursor.*\\n', replace = '' }]",
        )
        .write("sessions/digits/session.toml", r"filters = [{ pattern = '\d+', replace = 'N' }]")
        .write("sessions/skips/session.toml", "[session.e]\nskip = 'not here'");
    let project = project.accepted();
    project.run(&["upgrade"]).exits(0)
        .says("sessions/notes/ stays at edition 1: `notes/b` has a filter on notes, at sessions/notes/session.toml:2")
        .says("sessions/skips/ stays at edition 1: `skips/e` is skipped here")
        .says("sessions/varies/ stays at edition 1: `varies/g` differs from run to run");
    project.run(&[]).exits(0).says("6 passed");
    let moved = || {
        all.map(|(name, _)| {
            name != "skips/e"
                && project.read(&format!("snapshots/{name}.snap")).contains("edition 3")
        })
    };
    assert_eq!(moved(), [true, false, true, true, false, false]);

    project
        .edit("sessions/notes/session.toml", "⟦cursor", "unmatched")
        .run_with("INSTA_UPDATE", "always", &[])
        .exits(0);
    project.run(&["upgrade"]).exits(0);
    assert!(moved()[1]);
    project.run(&[]).exits(0);
}

#[test]
fn it_finishes_from_any_mixture_of_old_and_new_files() {
    let all = [("a", "echo 1"), ("in/b", "echo 2"), ("skips/c", "echo 3"), ("skips/d", "echo 4")];
    let project = scripts(&all, "");
    project.write("sessions/skips/session.toml", "[session.c]\nskip = 'no'");
    let project = project.accepted();
    let before = stored(&project);
    project.run(&["upgrade"]).exits(0);
    let after = stored(&project);
    let order = [
        "snapshots/a.snap",
        "snapshots/in/b.snap",
        "sessions/skips/session.toml",
        "sessions/session.toml",
    ];
    assert_eq!(before.iter().filter(|(path, old)| after[*path] != **old).count(), order.len());
    for written in 0..1 << order.len() {
        for (index, file) in order.iter().enumerate() {
            project.write(file, &[&before, &after][written >> index & 1][&PathBuf::from(file)]);
        }
        // Its own key comes before that of the folder above.
        if written >> 2 != 0b10 {
            project.run(&["upgrade"]).exits(0);
            assert!(stored(&project) == after, "{written:04b}");
        }
    }
}

#[test]
fn it_survives_a_kill_among_its_writes() {
    let project = Project::in_memory(&["ask"], "").in_edition_1().with_config("screen = '20x4'");
    (0..300).for_each(|number| _ = project.write(&format!("sessions/{number:03}.in"), "\n"));
    let project = project.accepted();
    let first = project.read("snapshots/000.snap");
    let runner = start_quietly(&mut project.command(&["upgrade"]));
    wait_until("it writes", || project.read("snapshots/000.snap") != first);
    send(Signal::KILL, &runner);
    end_of(runner);
    project.run(&["upgrade"]).exits(0);
    project.run(&[]).exits(0).says("301 passed");
    assert!(project.read("snapshots/299.snap").contains("⟦typed⟧"));
}
