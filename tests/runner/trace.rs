//! `--trace`: what it tells, what it keeps to itself, and where it is written.

use regex::Regex;

use crate::project::{Project, is_plain_unix, run};

const LOGIN: &str = r#"printf 'Password: '; stty -echo; read word; stty echo
    sleep 0.2; echo "welcome $word"; read more"#;

/// Gives the lines of a trace without their session and time, each kind once in a row.
fn decisions(project: &Project) -> Vec<String> {
    let start = Regex::new(r"^a +\d+\.\d{3} ms  ").unwrap();
    let trace = project.read("trace.txt");
    assert!(trace.lines().all(|line| start.is_match(line)), "{trace}");
    let lines = trace.lines().map(|line| start.replace(line, "").into_owned());
    lines.filter(|line| !line.ends_with("-> wait")).collect()
}

#[test]
fn a_trace_under_the_clock_tells_why_each_key_came_when_it_did() {
    let project = Project::pressing(&["sh", "-c", LOGIN], "a<Enter>\n").under_the_clock();
    project.run(&["show", "a", "--trace", "trace.txt"]).exits(0);
    assert_eq!(
        decisions(&project),
        [
            "start: under the clock",
            "wait: for a frame",
            "look: asleep at 0ns, looked for a key at 0ns -> jump to 1s",
            "look: asleep at 1s, looked for a key at 0ns -> ready",
            "step: line 1",
            "wait: for the next key",
            "type",
            "wait: for the next key",
            "look: asleep at 1s -> ready",
            "type",
            "wait: for a frame",
            "look: asleep at 1s, a timer at 1.2s -> jump to 1.2s",
            "look: asleep at 1.2s, looked for a key at 1.2s -> jump to 2s",
            "look: asleep at 2s, looked for a key at 1.2s -> ready",
            "end: stopped while waiting",
        ]
    );
}

#[test]
fn a_trace_without_the_clock_tells_what_the_program_waited_on() {
    let project = Project::shell(LOGIN, "a\nb\n").without_the_clock();
    project.run(&["--trace", "trace.txt"]).exits(1);
    let decisions = decisions(&project);
    let ready = if is_plain_unix() { "-> ready by a guess" } else { "-> ready" };
    let steps: Vec<_> = decisions.windows(2).filter(|it| it[1].starts_with("step:")).collect();
    assert!(steps.len() == 2 && steps.iter().all(|it| it[0].contains(ready)), "{decisions:#?}");
    assert_eq!(decisions.last().unwrap(), "end: exited with status 0");
    let sleep = "asleep, and not reading the terminal, a timer of 200ms";
    assert!(is_plain_unix() || project.read("trace.txt").contains(sleep));
}

#[test]
fn a_trace_holds_nothing_that_was_typed_awaited_or_shown() {
    let keys = "hunter2<Enter><wait \"welcome hunter2\">\n<expect \"swordfish\">\n";
    let pressing = || Project::pressing(&["sh", "-c", LOGIN], keys);
    for project in [pressing(), pressing().without_the_clock(), Project::shell(LOGIN, "hunter2\n")]
    {
        project.run(&["--trace", "trace.txt"]).exits(1);
        let trace = project.read("trace.txt");
        assert!(trace.contains("step: line 1"), "{trace}");
        assert!(["hunter", "welcome", "sword"].iter().all(|it| !trace.contains(it)), "{trace}");
    }
}

#[test]
fn a_trace_replaces_no_session_and_a_bad_place_is_refused_at_once() {
    let project = Project::shell("touch ran; read line", "x\n").with_config("sandbox = false");
    project.run(&["--trace", "sessions/a.in"]).exits(2).says("give --trace another file");
    project.run(&["--trace", "nowhere/trace.txt"]).exits(2).says("cannot write nowhere/trace.txt");
    assert!(project.read("sessions/a.in") == "x\n" && !project.has("ran"));
    project.run(&["--trace", "trace.txt"]).exits(1);
    assert!(project.has("ran"));
}

#[test]
fn a_trace_to_a_standard_stream_joins_the_log_that_it_leads_to() {
    let project = Project::shell("read line", "x\n");
    project.write("log", "earlier\n");
    let log = std::fs::File::options().append(true).open(project.path("log")).unwrap();
    run(project.command(&["show", "a", "--trace", "/dev/stderr"]).stderr(log)).exits(0);
    let log = project.read("log");
    assert!(log.starts_with("earlier\n") && log.contains("step: line 1"), "{log}");
}
