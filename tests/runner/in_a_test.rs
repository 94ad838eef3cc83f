//! The calls for an ordinary `#[test]`: `check`, `type_lines` and `press_keys`, and owned streams.

use std::cell::RefCell;
use std::io::{self, BufRead, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use session_runner::{Output, Program, Runner};

use crate::project::{FIXTURE, Project, Run, golden, run, wait_until};

/// The fixture calling `check`, with arguments that would be a test binary's own.
fn check(project: &Project, variables: &[(&str, &str)]) -> Run {
    let mut command =
        project.command_of(FIXTURE.as_ref(), "fixture-check", &["--exact", "other", "--odd"]);
    run(command.env("CARGO_MANIFEST_DIR", project.path("")).envs(variables.iter().copied()))
}

fn panic_of(call: impl FnOnce() -> String) -> String {
    *catch_unwind(AssertUnwindSafe(call)).unwrap_err().downcast().unwrap()
}

fn greet(mut input: Box<dyn BufRead>, mut output: Box<dyn Write>, word: &str) -> io::Result<u8> {
    let mut name = String::new();
    write!(output, "Name: ")?;
    output.flush()?;
    input.read_line(&mut name)?;
    write!(output, "{word}, {}.", name.trim())?;
    Ok(4)
}

fn greeter() -> Program {
    Program::owning(|it| {
        greet(
            Box::new(it.input),
            Box::new(it.output),
            it.args.first().map_or("Hello", String::as_str),
        )
    })
}

#[test]
fn check_fails_for_every_kind_of_failure_and_passes_otherwise() {
    let project = Project::in_memory(&["ask", "answer"], "1\n").with_session("b", "2\n");
    check(&project, &[])
        .exits(101)
        .says("+got 2")
        .says("2 of 2 sessions failed")
        .says("cargo insta review");
    check(&project, &[("INSTA_FORCE_PASS", "1")]).exits(0);
    project.run(&["accept"]).exits(0);
    assert_eq!(check(&project, &[]).exits(0).all(), "");
    project.write("sessions/b.in", "3\n");
    check(&project, &[]).exits(101).says("--> sessions/b.in:1").says("1 of 2 sessions failed");
    project.write("sessions/b.in", "2\n").write("snapshots/old.snap", golden("old", "x\n"));
    check(&project, &[]).exits(101).says("orphaned: old").says("1 golden has no session");
    project.configure("skip = 'later'");
    check(&project, &[]).exits(101).says("every session is skipped");
    check(&Project::empty(), &[]).exits(101).says("no sessions/ folder");
    check(&Project::in_memory(&["exit:0"], ""), &[]).exits(1).says("process::exit");
    check(&Project::in_memory(&["panic:x"], ""), &[("INSTA_FORCE_PASS", "1")])
        .exits(101)
        .says("broken: a");
}

#[test]
fn lines_are_typed_into_a_function_that_owns_its_streams() {
    let project = Project::empty();
    let runner = Runner::new(greeter()).root(project.path(""));
    let golden = "Name: bob\nHello, bob.⟦end⟧\n⟦exit 4⟧\n";
    for lines in ["bob\n", "bob", "\u{feff}bob\r\n"] {
        assert_eq!(runner.type_lines(lines), golden);
    }
    assert!(project.contents_of("").is_empty());
    project.configure("args = ['Hi']\nat_end = 'stop'");
    assert!(runner.type_lines("bob").contains("Hi, bob."));
    assert_eq!(runner.type_lines(""), "Name: ⟦stopped⟧\n");
    project.configure("command = ['echo', 'another']");
    assert_eq!(runner.type_lines("bob"), golden);
    assert_eq!(Runner::default().root(project.path("")).type_lines(""), "another Hi\n");
}

#[test]
fn lines_and_keys_give_the_golden_text_of_their_files() {
    let words = ["sh", "-c", "printf 'a? '; read a; echo \"got $a\"; read b"];
    let nowhere = Project::empty();
    let runner = Runner::new(Program::command(words)).root(nowhere.path(""));
    assert_eq!(
        runner.type_lines("x\n"),
        Project::executable(&words, "x\n").in_edition_1().screen()
    );
    assert_eq!(
        runner.press_keys("x<Enter>"),
        Project::pressing(&words, "x<Enter>").in_edition_1().screen()
    );
    assert!(runner.press_keys("x<Enter>").contains("got x"));
}

#[test]
fn a_broken_run_or_a_mistake_panics_with_the_report() {
    let nowhere = Project::empty();
    let runner = |program| Runner::new(program).root(nowhere.path(""));
    let killed = runner(Program::command(["sh", "-c", "read a; kill -9 $$"]));
    let report = panic_of(|| killed.type_lines("x"));
    assert!(report.contains("<the given lines>:1") && report.contains("signal 9"), "{report}");
    assert!(panic_of(|| killed.press_keys("a\n<Entr>")).contains("<the given keys>:2"));
    assert!(panic_of(|| runner(greeter()).press_keys("a")).contains("needs an executable"));
}

#[test]
fn a_build_of_one_test_waits_for_the_sessions_of_another() {
    let project = Project::shell(": >started; sleep 0.3; cat built", "");
    project
        .configure("build = ['sh', '-c', 'echo top >built']")
        .configure("[session.a]\nbuild = ['sh', '-c', 'echo own >built']")
        .write("snapshots/a.snap", golden("a", "own\n"));
    let runner = || Runner::default().root(project.path(""));
    std::thread::scope(|scope| {
        scope.spawn(|| runner().check());
        wait_until("the session starts", || project.has("started"));
        assert_eq!(runner().type_lines(""), "top\n");
    });
}

#[test]
fn a_stream_that_is_kept_cannot_write_into_a_later_session() {
    thread_local!(static KEPT: RefCell<Option<Output>> = const { RefCell::new(None) });
    let project = Project::empty();
    for number in 0..40 {
        let name = format!("s{number}");
        project
            .write(&format!("sessions/{name}.in"), "")
            .write(&format!("snapshots/{name}.snap"), golden(&name, "own\n"));
    }
    let keeper = Program::owning(|mut it| {
        writeln!(it.output, "own").unwrap();
        if let Some(mut earlier) = KEPT.replace(Some(it.output)) {
            assert!(writeln!(earlier, "stray").is_err());
        }
    });
    Runner::new(keeper).root(project.path("")).check();
}

#[test]
fn the_settings_of_the_same_program_apply_and_those_of_another_are_said_to_be_unused() {
    let project = Project::empty().with_config("bin = 'fixture'\nargs = ['say:configured']");
    let runner = Runner::new(Program::command([&*FIXTURE])).root(project.path(""));
    assert_eq!(runner.type_lines(""), "configured⟦end⟧\n");

    let typed = || run(&mut project.command_of(FIXTURE.as_ref(), "fixture-lines", &[])).exits(0);
    typed().says("session.toml:2: the settings of this file are not used").says("`fixture`");
    project.write("sessions/session.toml", "bin = 'fixture'");
    typed().never_says("not used");
}
