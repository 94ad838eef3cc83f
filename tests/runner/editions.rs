//! Which edition a session gets, and what edition 3 adds.

use crate::project::Project;

const COLOURS: &str = "echo ${COLORTERM-none}";

fn edition_of(project: &Project, name: &str) -> String {
    let shown = project.run(&["show", name]).exits(0).stdout;
    shown.lines().next().unwrap().replace("⟦screen 80x24", "")
}

#[test]
fn only_edition_3_tells_of_true_colour_and_only_with_styles() {
    for (settings, told) in [
        ("edition = 3", "truecolor"),
        ("edition = 3\nstyles = false", "none"),
        ("edition = 2\npass_env = ['*']", "none"),
        ("edition = 1", "none"),
    ] {
        let project = Project::pressing(&["sh", "-c", COLOURS], "").with_config(settings);
        let shown = project.run_with("COLORTERM", "24bit", &["show", "a"]).stdout;
        assert_eq!(shown.lines().nth(1), Some(told), "{settings}");
    }
}

#[test]
fn a_root_without_a_key_or_a_golden_gets_the_latest_and_its_goldens_keep_it() {
    let project = Project::pressing(&["true"], "").accepted();
    assert!(project.read("snapshots/a.snap").contains("\ndescription: edition 3\n---\n"));
    project.write("snapshots/a.snap", project.read("snapshots/a.snap").replace('\n', "\r\n"));
    project.run(&[]).exits(0);
    assert_eq!(edition_of(project.write("sessions/b.keys", ""), "b"), ", edition 3⟧");

    project.edit("snapshots/a.snap", "description: edition 3", "description: edition 9");
    project.run(&[]).exits(2).says("snapshots/a.snap: edition 9 is unknown").says("update");
}

#[test]
fn a_golden_that_records_none_is_of_edition_1_and_new_sessions_follow_it() {
    let project = Project::pressing(&["true"], "").in_edition_1().accepted();
    project.edit("sessions/session.toml", "edition = 1", "").write("sessions/b.keys", "");
    assert_eq!([edition_of(&project, "a"), edition_of(&project, "b")], ["⟧", "⟧"]);

    // As after a merge with a branch that has made its goldens anew.
    let other = Project::pressing(&["true"], "").accepted().read("snapshots/a.snap");
    project.write("snapshots/b.snap", other.replace("a.keys", "b.keys"));
    project.run(&[]).exits(0).says("2 passed");
    project.run(&["upgrade"]).exits(0).says("Moved 1 session to edition 3");
    project.run(&[]).exits(0).says("2 passed");
}

#[test]
fn the_goldens_of_a_folder_with_a_key_and_of_other_tests_have_no_say() {
    let project = Project::pressing(&["true"], "");
    project.write("sessions/0/session.toml", "edition = 1").write("sessions/0/old.keys", "");
    project.run_with("INSTA_UPDATE", "always", &["old"]).exits(0);
    project.write("snapshots/0-other.snap", "---\nsource: tests/other.rs\n---\ntext\n");
    assert_eq!(edition_of(&project, "sessions/a.keys"), ", edition 3⟧");
}

#[test]
fn a_finding_that_is_saved_in_such_a_root_passes_once_it_is_accepted() {
    let script = "stty -icanon -echo; echo 'h help'; while [ \"$(head -c1)\" != h ]; do :; done; echo Manual; cat";
    let project = Project::pressing(&["bash", "-c", script], "").with_config("clock = true");
    project.run(&["explore", "--keys", "--runs", "8", "--save", "found"]).says("saved");
    project.run(&["accept", "found/"]).exits(0);
    project.run(&["manual"]).exits(0);
}

#[test]
fn upgrade_moves_edition_2_on_and_tells_of_the_colours_that_it_hid() {
    let script = r"[ $COLORTERM ] && printf '\033[38;2;255;120;0m'; printf 'label\033[m\a'";
    let project = Project::pressing(&["sh", "-c", script], "");
    let project = project.in_edition_2().accepted();
    project.edit("sessions/session.toml", "edition = 2", "edition = 3");
    project.run(&[]).exits(1).says("the golden is of edition 2, and the session of edition 3");
    project.run(&["upgrade"]).exits(0).says("a: colours of 24 bits").never_says("bell");
    assert!(project.read("snapshots/a.snap").contains("#ff7800"));
    project.run(&[]).exits(0);
}
