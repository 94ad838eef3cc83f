//! What each release wrote and promised still holds. These tests are never loosened.

use serde_json::Value;

use crate::project::{Project, built_example, run};

fn released_root() -> Project {
    Project::released("root")
}

fn released_screens() -> Project {
    Project::released("screens/root")
}

fn json_of(project: &Project, args: &[&str]) -> Value {
    serde_json::from_str(&project.run(&[&["--format", "json"], args].concat()).stdout).unwrap()
}

#[test]
fn the_released_root_passes_untouched() {
    assert_passes_untouched(&released_root(), [52, 2]);
}

#[test]
fn the_released_screens_pass_untouched() {
    assert_passes_untouched(&released_screens(), [35, 0]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_released_root_of_edition_2_passes_untouched() {
    assert_passes_untouched(&Project::released("clock/root"), [28, 0]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_released_tests_as_code_work() {
    let program = built_example("released-terminal");
    let project = Project::released("clock/root");
    let start = || run(&mut project.command_of(program.as_ref(), "program", &[]));
    start().exits(0).says("all calls work");
    project.write("fixtures/single.txt", "other\n");
    start().exits(101).says("other");
}

#[test]
fn the_released_calls_for_a_plain_test_work() {
    let program = built_example("released-screens");
    let project = released_screens();
    let start = || run(&mut project.command_of(program.as_ref(), "program", &[]));
    start().exits(0).says("all calls work");
    project.write("sessions/frames/menu.keys", "<Enter>\n");
    start().exits(101).says("frames/menu");
}

#[test]
fn the_json_of_compare_keeps_every_released_key() {
    let compare = ["compare", "frames/menu.keys", "--format", "json", "--", "sh", "menu.sh", "3"];
    let report = released_screens().run(&compare).exits(1).stdout;
    let released = include_str!("../data/release/screens/compare.json");
    let [released, now] = [released, &report].map(|json| serde_json::from_str(json).unwrap());
    assert_holds(&released, &now, "");
}

#[track_caller]
fn assert_passes_untouched(project: &Project, passed_and_skipped: [usize; 2]) {
    let stored = || [project.contents_of("sessions"), project.contents_of("snapshots")];
    let before = stored();
    let report = json_of(project, &[]);
    assert_eq!(report["passed"], true, "{report:#}");
    assert_eq!([&report["counts"]["passed"], &report["counts"]["skipped"]], passed_and_skipped);
    project.run_with("INSTA_UPDATE", "always", &[]).exits(0);
    project.run(&["prune"]).exits(0);
    assert!(stored() == before);
}

#[test]
fn the_released_program_works_as_a_test_and_as_a_command_line() {
    let project = released_root();
    let program = built_example("released-program");
    let start = |args: &[&str]| project.command_of(program.as_ref(), "program", args);
    run(&mut start(&[])).exits(0).says("8 passed");
    run(&mut start(&["--exact", "greet", "--nocapture"])).exits(0).says("1 passed");
    run(&mut start(&["--skip", "co", "--test-threads=1", "-q"])).exits(0).says("6 passed");
    run(&mut start(&["--include-ignored", "--color", "never"])).exits(0).says("8 passed");
    run(&mut start(&["--list", "--format", "terse"])).exits(0).says("greet: test\n");
    run(start(&[]).env("AS_COMMAND_LINE", "1")).exits(0).says("7 passed");

    project.write("library/sessions/greet.in", "ann\n");
    run(&mut start(&[])).exits(101);
    run(start(&[]).env("AS_COMMAND_LINE", "1")).exits(1);
}

/// The streams could cross a `catch_unwind`. This fails to compile once they cannot.
const _: fn() = || {
    fn unwind_safe<T: std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    unwind_safe::<(session_runner::Context, session_runner::Input, session_runner::Output)>();
};

/// Keys may be added, and times and wording may change.
fn assert_holds(released: &Value, now: &Value, key: &str) {
    match released {
        Value::Object(fields) => {
            for (key, value) in fields {
                assert_holds(value, now.get(key).expect(key), key);
            }
        }
        Value::Array(items) => {
            assert_eq!(items.len(), now.as_array().unwrap().len(), "{key}");
            for (index, item) in items.iter().enumerate() {
                assert_holds(item, &now[index], key);
            }
        }
        Value::Number(_) if key == "seconds" => assert!(now.is_f64()),
        Value::String(_) if ["message", "diff", "programs"].contains(&key) => {
            assert!(now.is_string(), "{key}")
        }
        _ => assert_eq!(released, now, "{key}"),
    }
}

#[test]
fn the_json_report_keeps_every_released_key() {
    let project = released_root();
    project.write("sessions/goldens/moved.in", "y\n").write("sessions/goldens/new.in", "x\n");
    project.write("sessions/goldens/crlf.in", "a\x04\n");
    let released = serde_json::from_str(include_str!("../data/release/report.json")).unwrap();
    assert_holds(&released, &json_of(&project, &["goldens/", "program/skipped"]), "");
}

#[test]
fn every_released_command_and_flag_works() {
    let project = released_root();
    let command = |line: &str| project.run(&line.split(' ').collect::<Vec<_>>());
    for line in [
        "--help",
        "-h",
        "--version",
        "-V",
        "help check",
        "marks/plain sessions/marks/exit.in snapshots/marks/bytes.snap sessions/utf-16/",
        "check plain --root . --timeout 20.5 --jobs 2 --color never --repeat 2 --fail-fast --quiet",
        "-j 1 -q --color=always check plain",
        "plain --color auto --format junit --out report.xml",
        "plain --format json --out report.json",
        "compare forms/lf --generate 4 --seed 3 -- sh echo.sh",
        "completions bash",
        "completions zsh",
        "completions fish",
        "completions elvish",
        "completions powershell",
    ] {
        assert_ne!(command(line).exits(0).stdout, "", "{line}");
    }
    assert!(project.read("report.xml").contains("<testcase name=\"marks/plain\""));
    assert!(project.read("report.json").contains("\"version\": 1"));
    assert_eq!(command("show marks/exit").exits(0).stdout, "a\nno\n⟦exit 3⟧\n");
    assert_eq!(command("list start-").exits(0).stdout, "marks/start-dashes\nmarks/start-lf\n");
    command("no-such-session").exits(2);

    command("compare forms/lf --save differs -- echo").exits(1);
    command("differs").exits(1);
    command("accept differs").exits(0);
    command("differs").exits(0);
    project.write("sessions/differs.in", "other\n").run(&["differs"]).exits(1);
    project.run_typing("a\n", &["review", "differs"]).exits(0);
    assert!(project.read("snapshots/differs.snap").contains("got [other]"));

    std::fs::remove_file(project.path("sessions/differs.in")).unwrap();
    command("prune --dry-run").exits(0).says("snapshots/differs.snap");
    assert!(project.has("snapshots/differs.snap"));
    command("prune").exits(0);
    assert!(!project.has("snapshots/differs.snap"));

    command("explore program/game --runs 20 --seed 1 --save found").exits(0);
    assert!(!project.contents_of("snapshots/found").is_empty());

    command("init --root fresh -- sh ../echo.sh").exits(0);
    project.run_typing("one\n", &["record", "first", "--root", "fresh"]).exits(0);
    project.run_typing("two\n", &["record", "first", "--root", "fresh", "--force"]).exits(0);
    assert_eq!(project.read("fresh/sessions/first.in"), "two\n");
    command("--root fresh").exits(0);
}
