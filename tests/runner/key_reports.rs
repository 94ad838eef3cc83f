//! `.keys` sessions in reports and commands: they work wherever `.in` sessions do.

use crate::project::{FIXTURE, Project, assert_message, run};

fn report_of(project: &Project) -> String {
    project.run(&[]).exits(1).says("a.keys:3").steady().replace(&*FIXTURE, "fixture")
}

fn menu() -> Project {
    Project::with_keys(&["menu"], "# the second\n\n<Down>\n<Enter>\n").in_edition_1().accepted()
}

#[test]
fn a_failure_names_the_step_and_shows_its_frame() {
    let project = menu();
    assert!(project.read("snapshots/a.snap").starts_with("---\nsource: sessions/a.keys\n---\n"));
    project.run(&["--repeat", "5"]).exits(0);
    project.edit("snapshots/a.snap", "<Down>⟧\nColour?\nred", "<Down>⟧\nColour?\nrod");
    assert_message("changed_frame", &report_of(&project));
}

#[test]
fn a_change_of_style_alone_is_said_in_words() {
    let project = menu();
    project.edit("snapshots/a.snap", "row 3: reverse \"green\"", "row 4: reverse \"blue\"");
    assert_message("changed_style", &report_of(&project));
}

#[test]
fn every_report_names_the_file_and_line() {
    let project = menu();
    project.edit("snapshots/a.snap", "Colour: green", "Colour: blue");
    let json = project.run(&["--format", "json"]).exits(1).stdout;
    let report: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert!(report.to_string().contains("\"sessions/a.keys\""), "{json}");
    let junit = project.run(&["--format", "junit"]).exits(1).stdout;
    let junit = roxmltree::Document::parse(&junit).unwrap();
    let failure = junit.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert!(failure.text().unwrap().contains("after the keys `<Enter>`"));
    run(&mut project.cargo_test(&[])).exits(101).says("sessions/a.keys:4");
    project.run(&["accept", "sessions/a.keys"]).exits(0);
    project.run(&["prune"]).exits(0);
    run(&mut project.cargo_test(&[])).exits(0);
}

#[test]
fn compare_uses_them_and_the_generator_passes_them_over() {
    let project = menu();
    project
        .run(&["compare", "--generate", "5", "--", &FIXTURE, "menu:tick"])
        .exits(0)
        .says("passes over 1 .keys");
    project.run(&["compare", "--", &FIXTURE, "menu", "say:bye"]).exits(1).says("sessions/a.keys:4");
    project.configure("[session.b]\ncommand = ['head', '-1']").write("sessions/b.in", "x\n");
    project.run(&["explore", "--runs", "3"]).says("passes over 1 .keys");
}

#[test]
fn a_frame_with_no_change_is_compared_word_by_word() {
    let script = "stty -echo; seq 3; echo $0; read a; printf '\\033[A%s\\n' $1; read a";
    let project = Project::pressing(&["sh", "-c", script, "same"], "<Enter>\n").in_edition_1();
    let project = project.with_config("styles = false\nargs = ['same']").accepted();
    project.edit("sessions/session.toml", "['same']", "['other']");
    let report = project.run(&[]).exits(1).never_says("no change");
    report.says(" 10 │ 2\n 10 │ 3\n 10 │-same\n").says("│+other\n").says(" 11 │ ⟦stopped⟧");
    project.run(&["accept"]).exits(0);
    project.edit("sessions/session.toml", "['other']", "['same']");
    project.run(&[]).exits(1).says(" 12 │ 3\n 13 │-other\n").says("│+same\n");
}

#[test]
fn a_blank_row_more_is_overlooked_in_the_notes_too() {
    let script = "printf \"a\\n$0\\033[7mb\\033[m\\n> \"; read a";
    let project = Project::pressing(&["sh", "-c", script, ""], "x\n").accepted();
    for verb in ["check", "compare"] {
        let port = ["--", "sh", "-c", script, "\\n"];
        project.run(&[&[verb][..], &port].concat()).exits(1);
        project.run(&[&[verb, "--ignore", "space"][..], &port].concat()).exits(0);
    }
}
