//! Sessions as cargo tests, and what cargo-insta and nextest rely on.

use crate::project::{Project, golden, run};

fn three_sessions() -> Project {
    let project = Project::in_memory(&["ask", "if:crash", "panic"], "one\n");
    project.write("sessions/deep/b.in", "two\n").write("sessions/c.in", "three\n");
    project.accepted()
}

#[test]
fn each_session_is_a_named_test() {
    let project = three_sessions();
    let listed = run(&mut project.cargo_test(&["--list", "--format", "terse"])).stdout;
    assert_eq!(listed, "a: test\nc: test\ndeep/b: test\n.no-orphaned-goldens: test\n");
    run(&mut project.cargo_test(&[])).exits(0).says("4 passed").never_says("To review");
    run(&mut project.cargo_test(&["deep"])).exits(0).says("1 passed");
}

#[test]
fn failures_are_reported_with_one_hint() {
    let project = three_sessions();
    project.write("sessions/a.in", "uno\n").write("sessions/c.in", "tres\n");
    run(project.cargo_test(&[]).env("CI", "true")).exits(101).says("No pending golden was written");
    let tested = run(&mut project.cargo_test(&[]))
        .exits(101)
        .says("sessions/a.in:1")
        .says("2 failed")
        .never_says("\x1b");
    assert_eq!(tested.all().matches("cargo insta review").count(), 1);
    run(&mut project.cargo_test(&["--color", "always"])).says("\x1b[32muno");
    run(project.cargo_test(&[]).env("CLICOLOR_FORCE", "1")).says("\x1b[32muno");
}

#[test]
fn a_forced_pass_needs_a_pending_golden() {
    let project = three_sessions();
    let forced = |value: &str, update: &str| {
        run(project.cargo_test(&[]).env("INSTA_FORCE_PASS", value).env("INSTA_UPDATE", update))
    };
    project.write("sessions/a.in", "uno\n");
    forced("1", "no").exits(101);
    forced("0", "new").exits(101);
    forced("1", "new").exits(0);
    project.write("sessions/a.in", "crash\n");
    forced("1", "new").exits(101);
    assert!(!project.has("snapshots/a.snap.new"));
}

#[test]
fn an_exact_name_needs_no_walk() {
    let project = three_sessions();
    std::os::unix::fs::symlink(".", project.path("sessions/loop")).unwrap();
    run(&mut project.cargo_test(&["--exact", "deep/b"])).exits(0).says("1 passed");
    run(&mut project.cargo_test(&["deep/b"])).exits(2).says("symlink loop");
}

#[test]
fn every_golden_is_referenced_whatever_the_filter() {
    let project = three_sessions();
    project.configure("[session.c]\nskip = 'later'").write("references", "earlier\n");
    run(project
        .cargo_test(&["--exact", "a"])
        .env("INSTA_SNAPSHOT_REFERENCES_FILE", project.path("references")))
    .exits(0);
    let golden = |name| {
        format!(
            "{}\n",
            project.path(&format!("snapshots/{name}.snap")).canonicalize().unwrap().display()
        )
    };
    assert_eq!(
        project.read("references"),
        "earlier\n".to_owned() + &["a", "c", "deep/b"].map(golden).concat()
    );
}

#[test]
fn a_skipped_session_is_an_ignored_test_that_can_be_asked_for() {
    let project = three_sessions();
    project
        .configure("[session.c]\nskip = 'later'\nbuild = ['touch', 'built']")
        .write("sessions/c.in", "tres\n");
    run(&mut project.cargo_test(&[])).exits(0).says("1 ignored");
    assert!(!project.has("built"));
    run(&mut project.cargo_test(&["--ignored"])).exits(101).says("changed: c");
    assert!(project.has("built"));
}

#[test]
fn orphans_and_an_empty_corpus_fail() {
    let project = three_sessions();
    run(&mut project.write("snapshots/left.snap.new", golden("left", "a\n")).cargo_test(&[]))
        .exits(0);
    run(&mut project.write("snapshots/gone.snap", golden("gone", "a\n")).cargo_test(&[]))
        .exits(101)
        .says("snapshots/gone.snap");
    run(project.cargo_test(&[]).env("INSTA_SNAPSHOT_REFERENCES_FILE", project.path("references")))
        .exits(0)
        .says("left to cargo insta");
    run(&mut Project::maze(&[]).write("sessions/session.toml", "").cargo_test(&[]))
        .exits(2)
        .says("no sessions");
}

#[test]
fn arguments_work_as_under_libtest() {
    let project = three_sessions();
    let test = |args: &[&str]| run(&mut project.cargo_test(args)).never_says("process::exit");
    test(&["--help"]).exits(0).says("--test-threads");
    test(&["c", "deep"]).exits(0).says("2 passed; 0 failed; 0 ignored; 0 measured; 2 filtered out");
    test(&["--exact", "a", "c", "deep", "--skip", "c"]).exits(0).says(" 1 passed");
    test(&["--no-capture"]).exits(0).says(" 4 passed");
    test(&["--frob"]).exits(101).says("--frob");
    test(&["--test-threads=0"]).exits(101).says("--test-threads");
    run(project.cargo_test(&[]).env("RUST_TEST_THREADS", "0")).exits(101).says("RUST_TEST_THREADS");
}

#[test]
fn a_name_like_an_option_gets_the_same_verdict_everywhere() {
    for name in ["-dash", "--list"] {
        let project = three_sessions();
        let project = project.with_session(name, "one\n").accepted();
        let under_nextest = || run(&mut project.cargo_test(&["--exact", name, "--nocapture"]));
        under_nextest().exits(0).says(" 1 passed");
        project.write(&format!("sessions/{name}.in"), "crash\n");
        under_nextest().exits(101).says("panicked");

        let report = project.run(&[]).exits(1).stdout;
        let hint: Vec<&str> = report.lines().last().unwrap().split(' ').collect();
        project.run(&hint[hint.len() - 2..]).exits(1).says("panicked");
    }
}

/// Starts this test again in a process of its own, where it calls `Runner::test`.
#[test]
fn inside_an_ordinary_test_every_session_runs() -> std::process::ExitCode {
    const NAME: &str = "cargo_tests::inside_an_ordinary_test_every_session_runs";
    let all_sessions = || session_runner::Runner::default().test();
    match std::env::var("INSIDE").as_deref() {
        Ok("the test") => return all_sessions(),
        Ok(_) => return std::thread::spawn(all_sessions).join().unwrap(),
        Err(_) => {}
    }
    let project = Project::shell("read x", "one\n");
    let project = project.with_session("inside_an_ordinary", "two\n").accepted();
    for (typed, status) in [("one\n", 0), ("changed\n", 101)] {
        project.write("sessions/a.in", typed);
        for (place, args) in [
            ("the test", &["--exact", NAME, "--nocapture"][..]),
            // This filter fits one session too.
            ("the test", &["inside_an_ordinary", "-q"]),
            ("a thread of the test", &["--exact", NAME]),
        ] {
            let mut test = project.command_of(&std::env::current_exe().unwrap(), "test", args);
            run(test.env("INSIDE", place)).exits(status).says("running 3 tests");
        }
    }
    std::process::ExitCode::SUCCESS
}

#[test]
fn a_corpus_in_which_every_session_is_skipped_fails() {
    let project = three_sessions();
    run(&mut project.configure("skip = 'later'").cargo_test(&[]))
        .exits(101)
        .says("every session is skipped");
    run(&mut project.cargo_test(&["--include-ignored"])).exits(0).says(" 4 passed");
}
