//! What a run prints: for people, as JSON and as JUnit.

use serde_json::{Value, json};

use crate::project::{Project, assert_message, golden, run};

fn with_a_wrong_count() -> Project {
    let project = Project::maze(&["basic", "walls"]);
    project.edit("snapshots/basic.snap", "goal in 18", "goal in 17");
    project
}

#[test]
fn a_change_is_put_down_to_its_typed_line() {
    let report = with_a_wrong_count().run(&[]).exits(1).steady();
    assert_message("changed", &report);
}

#[test]
fn differences_outside_any_answer_are_placed_too() {
    let project = Project::maze(&["end-of-input/rows"]);
    project
        .edit("snapshots/end-of-input/rows.snap", "Bye", "Ciao")
        .run(&[])
        .says("at the end of input, after typing `1` at `choice> `");
    project
        .edit("snapshots/end-of-input/rows.snap", "== Maze", "= Maze")
        .run(&[])
        .says("before anything is typed");
}

#[test]
fn invisible_differences_are_spelled_out() {
    let project = Project::in_memory(&["say:a b\nc d\nef\né\n"], "");
    project.write("snapshots/a.snap", golden("a", "a\u{a0}b\nc\td\ne\u{200b}f\ne\u{301}\n"));
    assert_message("invisible", &project.run(&[]).steady());
}

#[test]
fn colour_follows_the_flag_and_the_environment() {
    let project = with_a_wrong_count();
    project.run(&[]).never_says("\x1b");
    project
        .run_with("NO_COLOR", "1", &["--color", "always"])
        .says("\x1b[7m\x1b[32m8\x1b[0m")
        .never_says("^");
    project.run_with("CLICOLOR_FORCE", "1", &[]).says("\x1b[");
    project.run_with("CLICOLOR_FORCE", "1", &["--color", "never"]).never_says("\x1b");
    run(project.command(&[]).env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1")).never_says("\x1b");
}

#[test]
fn quiet_prints_only_failures_and_the_summary() {
    assert_eq!(
        Project::maze(&["basic"]).run(&["--quiet"]).steady(),
        "1 passed (maze in memory; [time])\n"
    );
    with_a_wrong_count().run(&["-q"]).says("changed: basic").never_says("walls");
}

#[test]
fn many_failures_are_grouped_and_counted() {
    let project = Project::in_memory(&["ask", "answer"], "x\n");
    for number in 0..300u32 {
        // The first 250 make one change; each of the rest makes its own.
        let word: String = if number < 250 {
            "same".into()
        } else {
            number.to_string().bytes().map(|digit| char::from(digit + 49)).collect()
        };
        project.write(&format!("sessions/{number:03}.in"), format!("{number}\n"));
        project.write(
            &format!("snapshots/{number:03}.snap"),
            format!("---\nsource: x\n---\n{number}\n{word} {number}\n"),
        );
    }
    let report = project
        .run(&[])
        .exits(1)
        .says("alike in 249 others: 001, 002")
        .says("and 27 other failures")
        .says("300 changed, 1 new")
        .stdout;
    assert_eq!(report.matches("+++ this run").count(), 5);
    assert!(report.lines().count() < 100);
}

/// One session of each verdict, with names and output that are hard to escape.
fn hostile_project() -> Project {
    let project = Project::in_memory(
        &["say:> ", "ask", "answer", "if:crash", "panic:<&\x1b\u{ffff}>"],
        "fine\n",
    )
    .accepted();
    project.write("sessions/b <&\"\x01\u{fffe}>.in", "]]></testcase>\"\\\x1b[0m\u{ffff}\u{85}\t\n");
    project.write("snapshots/b <&\"\x01\u{fffe}>.snap", "---\nsource: x\n---\n> \x00\x1b\n");
    project
        .write("sessions/c.in", "crash\n")
        .write("sessions/d.in", "")
        .write("sessions/e.in", "")
        .write("snapshots/f.snap", golden("f", "a\n"));
    project.configure("[session.e]\nskip = \"not <now>\\u0007\"");
    project
}

#[test]
fn json_gives_every_session_and_stays_well_formed() {
    let report: Value =
        serde_json::from_str(&hostile_project().run(&["--format", "json"]).exits(1).stdout)
            .unwrap();
    let sessions = report["sessions"].as_array().unwrap();
    let verdicts: Vec<_> =
        sessions.iter().map(|session| session["verdict"].as_str().unwrap()).collect();
    assert_eq!(verdicts, ["passed", "changed", "broken", "new", "skipped", "orphaned"]);
    assert!(sessions[..4].iter().all(|session| session["seconds"].as_f64().unwrap() > 0.0));
    assert_eq!(
        (&report["version"], &report["passed"], &report["counts"]["broken"]),
        (&json!(1), &json!(false), &json!(1))
    );
    assert_eq!(sessions[1]["name"], "b <&\"\x01\u{fffe}>");
    assert_eq!(sessions[2]["line"], json!({ "number": 1, "text": "crash", "prompt": "> " }));
    assert!(sessions[1]["diff"].as_str().unwrap().contains("]]></testcase>\"\\⟦1b⟧"));
}

#[test]
fn the_json_shape_is_pinned() {
    let report = with_a_wrong_count().run(&["--format", "json"]).stdout;
    assert_message(
        "json",
        &regex::Regex::new(r#""seconds": [\d.e-]+"#)
            .unwrap()
            .replace_all(&report, r#""seconds": 0.0"#),
    );
}

#[test]
fn junit_gives_every_session_and_stays_well_formed() {
    let project = hostile_project();
    project.run(&["--format", "junit", "--out", "report.xml"]).exits(1).says("1 passed, 1 skipped");
    let text = project.read("report.xml");
    let document = roxmltree::Document::parse(&text).unwrap();
    let suite = document.root_element().first_element_child().unwrap();
    assert_eq!(
        ["tests", "failures", "errors"].map(|count| suite.attribute(count).unwrap()),
        ["6", "3", "1"]
    );
    let cases: Vec<_> = suite.children().filter(|node| node.has_tag_name("testcase")).collect();
    let kinds: Vec<_> = cases
        .iter()
        .map(|case| case.first_element_child().map_or("", |kind| kind.tag_name().name()))
        .collect();
    assert_eq!(kinds, ["", "failure", "error", "failure", "skipped", "failure"]);
    assert!(cases.iter().all(|case| case.attribute("time").unwrap().parse::<f64>().is_ok()));
    assert_eq!(cases[1].attribute("name"), Some("b <&\"⟦01⟧⟦U+FFFE⟧>"));
    let failure = cases[1].first_element_child().unwrap();
    assert!(
        failure
            .attribute("message")
            .unwrap()
            .contains(".in:1: the first difference comes after typing `]]>")
    );
    assert!(failure.text().unwrap().contains("│+got ]]></testcase>"));
}

#[test]
fn a_report_that_cannot_be_written_is_an_error() {
    Project::maze(&["basic"])
        .run(&["--format", "json", "--out", "no/such/report.json"])
        .exits(2)
        .says("cannot write no/such");
}

#[test]
fn only_like_failures_are_called_alike() {
    let project = Project::in_memory(&["ask"], "apple\n");
    for (name, typed) in [("b", "pear"), ("c", "1"), ("d", "22"), ("e", "+"), ("f", "-")] {
        project.write(&format!("sessions/{name}.in"), typed);
    }
    project.run(&[]).exits(1).says("6 new").never_says("alike");
    for name in ["a", "b", "c", "d", "e", "f"] {
        project.write(&format!("snapshots/{name}.snap"), golden(name, "0\n"));
    }
    project.run(&[]).exits(1).says("6 changed").never_says("alike");
    project.write("sessions/g.in", "fig").write("sessions/h.in", "fig");
    project.run(&[]).exits(1).says("alike in 1 other: h\n");
}

/// The attributes are those that Jenkins's junit-10.xsd allows on each element.
#[test]
fn junit_has_only_what_jenkins_allows() {
    let text = hostile_project().run(&["--format", "junit"]).stdout;
    let document = roxmltree::Document::parse(&text).unwrap();
    for element in document.descendants().filter(|node| node.is_element()) {
        let allowed: &[&str] = match element.tag_name().name() {
            "testsuites" => &["name", "time", "tests", "failures", "errors"],
            "testsuite" => &["name", "time", "tests", "failures", "errors", "skipped"],
            "testcase" => &["name", "time", "classname"],
            "failure" | "error" | "skipped" => &["type", "message"],
            "system-err" => &[],
            other => panic!("{other}"),
        };
        assert!(element.attributes().all(|it| allowed.contains(&it.name())), "{element:?}");
    }
}

#[test]
fn the_page_has_the_screen_of_a_session_that_passes() {
    let project = Project::shell("read x; echo $((x * 1111))", "7\n").accepted();
    project.run(&["--format", "html"]).exits(0).says("7777");
}
