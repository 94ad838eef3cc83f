//! Large or slow inputs end in a verdict or a refusal, within a cap on memory or open files.

use rustix::process::Signal;

use crate::project::{FIXTURE, Project, end_of, golden, run, send, start_quietly, wait_until};

const ONE_GB: &str = "-v 1000000";

#[test]
fn memory_does_not_grow_as_tables_times_filters() {
    let project = Project::shell("echo hi", "");
    project.write("snapshots/a.snap", golden("a", "hi\n"));
    let filters: String =
        (0..30).map(|number| format!(r"{{ pattern = '{number}:\w+', replace = '' }},")).collect();
    let mut config = format!("filters = [{filters}]\nargs = [{}]\n", "'word',".repeat(20_000));
    for number in 0..2000 {
        project.write(&format!("sessions/{number}.in"), "");
        config += &format!("[session.{number}]\ntimeout = 5\n");
        config += "filters = [{ pattern = '=\\w+', replace = '' }]\n";
    }
    project.configure(&config).limited(ONE_GB, &["a"]).exits(0);
}

/// Each digit matches, but only after the first branch has searched the rest of the line.
fn with_a_quadratic_filter() -> Project {
    let project = Project::shell("printf %01000000d 0; : >printed", "");
    project.configure(r"filters = [{ pattern = '\S+\.tmp|\d', replace = 'x' }]");
    project
}

#[test]
fn a_slow_filter_is_held_to_the_timeout_and_blamed() {
    let project = with_a_quadratic_filter();
    let runner = start_quietly(&mut project.command(&["--timeout=2", "--format=json", "--out=r"]));
    assert_eq!(end_of(runner).code(), Some(1));
    assert!(project.read("r").contains("sessions/session.toml:2: the filter"));
}

#[test]
fn a_slow_filter_can_be_interrupted() {
    let project = with_a_quadratic_filter();
    let runner = start_quietly(&mut project.command(&["--timeout", "600"]));
    wait_until("the program has printed", || project.has("printed"));
    std::thread::sleep(std::time::Duration::from_millis(200));
    send(Signal::INT, &runner);
    assert_eq!(end_of(runner).code(), Some(130));
}

#[test]
fn a_filter_that_blows_the_screen_up_is_blamed() {
    let project = Project::shell("printf %0100000d 0", "");
    let replace = "$0".repeat(50_000);
    project.configure(&format!("filters = [{{ pattern = '0+', replace = '{replace}' }}]"));
    project.limited(ONE_GB, &[]).exits(1).says("session.toml:2: the filter").says("64 MiB");
}

#[test]
fn a_huge_session_toml_is_refused() {
    for (line, times, limit) in [
        ("[[filters]]\n", 1_300_000, "limit of 4 MiB"),
        ("[[a]]\nb.c.d.e.f.g.h.i.j.k.l.m.n=1\n", 100_000, "dots and opening brackets"),
    ] {
        let project = Project::shell("echo hi", "");
        project.configure(&line.repeat(times)).limited(ONE_GB, &[]).exits(2).says(limit);
    }
}

#[test]
fn a_huge_golden_is_refused() {
    let project = Project::shell("echo hi", "");
    project.write("snapshots/a.snap", golden("a", "hi\n"));
    let file = std::fs::File::options().write(true).open(project.path("snapshots/a.snap"));
    file.unwrap().set_len(500_000_000).unwrap();
    project.limited(ONE_GB, &[]).exits(1).says("a.snap is over the limit of 100 MiB");
}

#[test]
fn a_screen_whose_golden_would_be_too_large_is_broken() {
    let project = Project::shell("head -c 14000000 /dev/zero", "");
    project.limited(ONE_GB, &["--timeout", "100"]).exits(1).says("limit of 100 MiB");
    assert!(!project.has("snapshots"));
}

#[test]
fn fewer_sessions_run_at_once_when_few_files_may_be_open() {
    let project = Project::shell("sleep 0.1 | cat; read x", "x\n");
    for number in 0..64 {
        project.write(&format!("sessions/{number}.in"), "x\n");
    }
    project.limited("-n 256", &["--jobs", "64"]).exits(1).says("65 new").never_says("guess");
    project.limited("-n 40", &["--jobs", "64", "6"]).exits(1).says("10 new").never_says("guess");
}

#[test]
fn a_flood_of_colours_needs_no_more_memory_than_plain_text_may() {
    let project = Project::in_memory(&["flood:\x1b[31ma\x1b[32mb"], "");
    project.configure("screen = '80x24'\nstyles = true");
    let script = format!("ulimit {ONE_GB}; exec -a fixture-cli \"$0\"");
    let report = run(&mut project.command_of("bash".as_ref(), "bash", &["-c", &script, &FIXTURE]));
    report.exits(1).says("limit of 64 MiB");
}

#[test]
fn a_flood_that_repaints_a_large_window_ends() {
    // To draw it all would take `end_of` far past its minute.
    let acts = ["flood:\x1b#8"];
    for project in [Project::in_memory(&acts, ""), Project::on_terminal(&acts, "")] {
        project.configure("screen = '1000x1000'\ntimeout = 1");
        let runner = start_quietly(&mut project.command(&["--format=json", "--out=r"]));
        assert_eq!(end_of(runner).code(), Some(1));
        assert!(project.read("r").contains("\"broken\": 1"));
        let is_in_memory = !project.read("sessions/session.toml").contains("command");
        assert!(!is_in_memory || project.read("r").contains("less the middle of a flood"));
    }
}
