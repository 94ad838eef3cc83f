//! `diff`: the goldens beside those of a git revision.

use std::fs;

use crate::project::{Project, assert_message, golden, is_installed, run};

/// A menu of four rows in a border, whose selection moves with each key.
const MENU: &str = r#"n=0; stty -echo -icanon; printf '\033[?25l'
while printf '\033[H'; do
  for row in 0 1 2 3; do
    [ $row = $n ] && look=7 || look=0
    printf '\033[34m|\033[0;%sm item %s of the long menu \033[0;34m|\033[m\n' $look $row
  done
  printf 'Total: 5'; head -c1 >/dev/null; n=$((n + 1))
done"#;

fn git(project: &Project, args: &[&str]) {
    let mut git =
        project.command_of("git".as_ref(), "git", &["-c", "user.name=a", "-c", "user.email=a@b"]);
    run(git.args(args).env("GIT_CONFIG_GLOBAL", "/dev/null")).exits(0);
}

/// Returns `None` if there is no git.
fn committed(project: Project) -> Option<Project> {
    is_installed("git").then_some(())?;
    for args in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "first"]] {
        git(&project, args);
    }
    Some(project)
}

fn menu() -> Option<Project> {
    let project = Project::pressing(&["sh", "menu.sh"], "j\nj\n");
    project.write("menu.sh", MENU).write("sessions/b.keys", "j\n");
    committed(project.accepted())
}

/// The program does not exist, so nothing can have run.
fn with_goldens(goldens: &[(&str, &str)]) -> Option<Project> {
    let project = Project::empty().running(&["no-such-program"]);
    for (name, text) in goldens {
        project.write(&format!("sessions/{name}.in"), format!("{name}\n"));
        project.write(&format!("snapshots/{name}.snap"), golden(name, text));
    }
    committed(project)
}

#[test]
fn a_change_is_told_once_in_its_whole_frame_with_its_count() {
    let Some(project) = menu() else { return };
    assert_eq!(project.run(&["diff"]).exits(0).all(), "2 unchanged (2 goldens against HEAD)\n");
    project.edit("menu.sh", "34m", "31m").edit("menu.sh", "Total", "Sum");
    project.run(&[]).exits(1);
    project.run(&["diff"]).exits(0).says("2 pending goldens left out");
    project.run(&["accept"]).exits(0);
    assert_message("diff-of-frames", &project.run(&["diff"]).exits(1).all());
    project.run(&["diff", "HEAD", "b"]).exits(1).says("changed: b").never_says("changed: a");
    git(&project, &["commit", "-qam", "second"]);
    project.run(&["diff"]).exits(0);
    project.run(&["diff", "HEAD~"]).exits(1).says("snapshots/a.snap at HEAD~");
}

#[test]
fn a_later_frame_is_rebuilt_and_shown_whole() {
    let Some(project) = menu() else { return };
    project.edit("menu.sh", "printf 'Total: 5'", "printf 'Total: %s' $((5 + n / 2))");
    let project = project.accepted();
    assert!(project.read("snapshots/a.snap").matches("long menu |").count() < 12);
    let shown = project.run(&["diff"]).exits(1).says("+Total: 6").says("1 unchanged").stdout;
    assert_eq!(shown.matches("long menu |").count(), 4, "{shown}");
}

#[test]
fn new_removed_and_renamed_sessions_are_named() {
    let goldens = [("gone", "1\n"), ("moved", "2\n"), ("edited", "3\n"), ("same", "4\n")];
    let Some(project) = with_goldens(&goldens) else { return };
    for name in ["gone", "moved", "edited"] {
        fs::remove_file(project.path(&format!("snapshots/{name}.snap"))).unwrap();
    }
    project.write("snapshots/deep/moved.snap", golden("deep/moved", "2\n"));
    project
        .write("sessions/other.in", "edited\n")
        .write("snapshots/other.snap", golden("other", "33\n"));
    project.write("snapshots/fresh.snap", golden("fresh", "5\n"));
    project.write("snapshots/foreign.snap", "---\nsource: src/lib.rs\n---\n6\n");
    project.write("snapshots/same.snap", golden("same", "4\n").replace('\n', "\r\n"));
    assert_message("diff-of-names", &project.run(&["diff"]).exits(1).all());

    fs::remove_dir_all(project.path("snapshots")).unwrap();
    project.run(&["diff"]).exits(1).says("4 removed").says("alike in 3 others: gone, moved, same");
}

#[test]
fn changes_are_alike_only_if_the_same_words_and_numbers_change() {
    let hunks = |word: &str| format!("{word} 1\n{0}{word} 2\n{0}{word} 3\n", "same\n".repeat(2));
    let goldens =
        [("a", &*hunks("Hello")), ("b", "Hello bob\n"), ("c", "cost 5\n"), ("d", "cost 7\n")];
    let Some(project) = with_goldens(&goldens) else { return };
    for (name, text) in
        [("a", &*hunks("Hi")), ("b", "Hi bob\n"), ("c", "cost 6\n"), ("d", "cost 0\n")]
    {
        project.write(&format!("snapshots/{name}.snap"), golden(name, text));
    }
    let shown = project.run(&["diff"]).exits(1).says("+cost 6").says("+cost 0");
    shown.says("… the same in 2 more places\n  alike in 1 other: b").never_says("Hello 2");
}

#[test]
fn every_kind_of_change_is_shown_however_many_there_are() {
    let names: Vec<String> = (0..40).map(|number| format!("s{number}")).collect();
    let goldens: Vec<(&str, &str)> = names.iter().map(|name| (name.as_str(), "old\n")).collect();
    let Some(project) = with_goldens(&goldens) else { return };
    for name in &names {
        project.write(&format!("snapshots/{name}.snap"), golden(name, &format!("new {name}\n")));
    }
    assert_eq!(project.run(&["diff"]).exits(1).stdout.matches("│+new s").count(), 40);
}

#[test]
fn a_root_below_the_top_a_link_and_a_hook_change_nothing() {
    let project = Project::empty();
    project.write("app/sessions/a.in", "").write("goldens/a.snap", golden("a", "old\n"));
    project.write("shared.snap", golden("b", "before\n"));
    project.link("app/snapshots", "../goldens").link("goldens/b.snap", "../shared.snap");
    let Some(project) = committed(project) else { return };
    let diff =
        || run(project.command(&["--root", "app", "diff"]).env("GIT_DIR", project.path(".git")));
    diff().exits(0).says("2 unchanged");
    project.edit("goldens/a.snap", "old", "new").edit("shared.snap", "before", "after");
    diff().exits(1).says("-old").says("-before").says("2 changed");
}

#[test]
fn a_password_in_a_golden_of_edition_1_is_not_shown() {
    let text =
        |keys: &str, row: &str| format!("⟦screen 80x24⟧\nPassword:\n⟦keys {keys}<Enter>⟧\n{row}\n");
    let Some(project) = with_goldens(&[("a", &text("hunter2", "in"))]) else { return };
    for (new, told) in [(text("hunter2", "out"), "+out"), (text("hunter3", "in"), "hidden keys")] {
        project.write("snapshots/a.snap", golden("a", &new));
        project.run(&["diff"]).exits(1).says(told).never_says("hunter");
        for format in ["html", "markdown"] {
            project.run(&["diff", "--format", format]).exits(1).never_says("hunter");
        }
    }
}

#[test]
fn what_cannot_be_compared_is_an_error_or_a_difference_and_never_a_pass() {
    let Some(project) = with_goldens(&[("a", "1\n")]) else { return };
    for revision in ["nothing", "HEAD..HEAD", "--output=x"] {
        project.run(&["diff", "--", revision]).exits(2).says("git knows no revision");
    }
    project.run(&["diff", "HEAD", "b"]).exits(2).says("no session matches `b`");
    project.run(&["diff", "nothing", "--format=markdown"]).exits(2).says("did not finish");
    project.run_with("PATH", "/nowhere", &["diff"]).exits(2).says("install git");
    project.write("snapshots/a.snap", format!("\u{feff}{}", golden("a", "1\n")));
    project.run(&["diff"]).exits(1).says("snapshots/a.snap:1: the golden begins with a BOM");
    git(&project, &["commit", "-qam", "second"]);
    project.write("snapshots/a.snap", golden("a", "1\n"));
    project.run(&["diff"]).exits(1).says("at HEAD, snapshots/a.snap:1:");
    fs::remove_dir_all(project.path(".git")).unwrap();
    let mut outside = project.command(&["diff"]);
    run(outside.env("GIT_CEILING_DIRECTORIES", std::env::temp_dir()))
        .exits(2)
        .says("in a git repository");
}
