//! `build`: each session runs against its own, and no build hangs or outlives a run.

use rustix::process::Signal;

use crate::project::{Project, end_of, golden, run, send, start_quietly, wait_until};

#[test]
fn build_runs_once_before_any_session_and_its_failure_stops_all() {
    let project = Project::executable(&["cat", "{root}/log"], "");
    project
        .configure("build = ['sh', '-c', 'echo built >>log']")
        .write("sessions/deep/b.in", "")
        .run(&[])
        .exits(1);
    assert_eq!(project.read("log"), "built\n");
    assert!(project.read("snapshots/deep/b.snap.new").ends_with("---\nbuilt\n"));

    for name in ["a", "deep/b"] {
        run(project
            .cargo_test(&["--exact", name])
            .env("NEXTEST_RUN_ID", "one")
            .env("TMPDIR", project.path("")))
        .exits(101);
    }
    assert_eq!(project.read("log"), "built\nbuilt\n");
    project.edit("sessions/session.toml", "echo built >>log", "echo no rule; exit 2");
    project.run(&[]).exits(2).says("session.toml:2: the build").says("no rule");
    run(project.cargo_test(&[]).env("INSTA_FORCE_PASS", "1")).exits(101).says("no rule");
}

/// Sessions that take turns at two builds, which write the same file.
fn with_two_builds() -> Project {
    let project = Project::executable(&["cat", "built"], "").in_edition_1();
    for (name, flavour) in [("a", "one"), ("b", "two"), ("c", "one"), ("d", "two")] {
        let build = format!("['sh', '-c', 'echo {flavour} | tee built >>log']");
        project.configure(&format!("[session.{name}]\nbuild = {build}"));
        project.write(&format!("sessions/{name}.in"), "");
        project.write(&format!("snapshots/{name}.snap"), golden(name, &format!("{flavour}\n")));
    }
    project
}

#[test]
fn each_session_runs_against_its_own_build() {
    let project = with_two_builds();
    project.run(&[]).exits(0).says("passed a\n  passed b\n  passed c\n  passed d\n");
    assert_eq!(project.read("log"), "one\ntwo\n");
    run(&mut project.cargo_test(&[])).exits(0);

    std::fs::remove_dir_all(project.path("snapshots")).unwrap();
    let project = project.accepted();
    assert_eq!(project.read("snapshots/c.snap"), golden("c", "one\n"));
    project.run(&["compare", "--", "echo", "one"]).exits(1).says("2 sessions of the corpus: b, d");
}

#[test]
fn each_session_runs_against_its_own_build_under_nextest() {
    let project = with_two_builds();
    let start = |name| {
        let mut test = project.cargo_test(&["--exact", name]);
        start_quietly(test.env("NEXTEST_RUN_ID", "one").env("TMPDIR", project.path("")))
    };
    for name in ["a", "b", "c"] {
        assert!(end_of(start(name)).success(), "{name}");
    }
    for test in ["a", "b", "c", "d"].map(start) {
        assert!(end_of(test).success());
    }
}

#[test]
fn a_session_without_a_build_runs_after_all_builds() {
    let project = Project::executable(&["cat", "built"], "").with_session("b", "");
    project.configure("[session.b]\nbuild = ['sh', '-c', 'sleep 0.1; echo made >built']");
    for name in ["a", "b"] {
        project.write(&format!("snapshots/{name}.snap"), golden(name, "made\n"));
    }
    project.run(&[]).exits(0);
    std::fs::remove_file(project.path("built")).unwrap();
    run(&mut project.cargo_test(&[])).exits(0);
}

fn with_build(script: &str) -> Project {
    let project = Project::executable(&["true"], "");
    project.write("build.sh", script).configure("build = ['sh', 'build.sh']");
    project
}

const HANGING: &str = "trap ': >tidied; exit' TERM; sleep 600 & echo $! >new; mv new child; wait";

#[test]
fn one_signal_ends_the_run_and_a_build_that_hangs() {
    for signal in [Signal::TERM, Signal::INT, Signal::HUP, Signal::KILL] {
        let [checked, tested] = [with_build(HANGING), with_build(HANGING)];
        for (project, mut command) in
            [(&checked, checked.command(&[])), (&tested, tested.cargo_test(&[]))]
        {
            let runner = start_quietly(&mut command);
            wait_until("the build starts", || project.has("child"));
            send(signal, &runner);
            assert!(!end_of(runner).success());
            wait_until("the build is gone", || !project.is_alive("child"));
            assert!(project.has("tidied"), "{signal:?}");
        }
    }
}

#[test]
fn a_build_is_held_to_its_limits() {
    with_build("echo compiling; sleep 600")
        .configure("build_timeout = 0.5")
        .run(&[])
        .exits(2)
        .says("did not end in 0.5 s")
        .says("raise `build_timeout`");
    with_build("exec yes").run(&[]).exits(2).says("printed more than the limit of 256 MiB");
}

#[test]
fn a_server_that_a_build_starts_lives_on() {
    let project = with_build("sleep 30 & echo $! >server");
    project.run(&[]).exits(1);
    assert!(project.is_alive("server"));
    run(std::process::Command::new("sh").args(["-c", "kill $0", project.read("server").trim()]));
}

#[test]
fn a_failed_build_shows_its_last_lines() {
    let failed = with_build("seq 1500000; echo the real cause; exit 1").run(&[]).exits(2);
    assert!(failed.says("1500000\nthe real cause\n").stderr.len() < 20_000);
}
