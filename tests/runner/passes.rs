//! Status 0, and a report that says so, are given only when a screen was really compared.

use serde_json::Value;

use crate::project::{HANG, Project, end_of, golden, run, send, start_quietly, wait_until};

#[test]
fn choosing_only_skipped_sessions_is_no_pass() {
    let project = Project::maze(&["basic", "walls"]);
    project.configure("[session.walls]\nskip = 'later'");
    project.run(&["walls"]).exits(2).says("session.toml:3: every chosen session is skipped");
}

#[test]
fn a_golden_of_a_program_that_failed_unread_is_pointed_out() {
    const WARNING: &str = "ended with status 3 without reading a line";
    let project = Project::shell("echo no such file; exit 3", "bob\n");
    project.run(&[]).exits(1).says(WARNING);
    let review = project.run_typing("s\n", &["review"]).stdout;
    assert!(review.split_once("[a]ccept").unwrap().0.contains(WARNING), "{review}");
    project.run(&["accept"]).exits(0).says(WARNING);
    project.run(&[]).exits(0).never_says(WARNING);
    Project::shell("exit 3", "").run_with("INSTA_UPDATE", "always", &[]).exits(0).says(WARNING);
    Project::shell("read x; exit 3", "x\n").run(&[]).exits(1).never_says("without reading");
}

#[test]
fn a_program_that_writes_nothing_to_output_gets_a_warning() {
    const WARNING: &str = "wrote nothing to `output`";
    let project = Project::in_memory(&["println:Name?", "ask"], "bob\n").accepted();
    project.run(&[]).exits(0).says(WARNING).says("println!");
    project.run(&["show", "a"]).exits(0).says(WARNING);
    project.run_typing("bob\n", &["record", "b"]).says(WARNING);
    run(&mut project.cargo_test(&[])).exits(0).says(WARNING);
    project.run(&["--format", "json", "--out", "report"]).exits(0);
    assert!(project.read("report").contains(WARNING));
    Project::in_memory(&["warn:usage\n"], "").run(&[]).never_says(WARNING);
}

#[test]
fn a_replacement_that_would_silently_delete_is_an_error() {
    for replace in ["${}", "a${ }", "$1x", "${2}", "$$$none", "${$1}"] {
        let project = Project::shell("echo 12", "");
        project.configure(&format!(r"filters = [{{ pattern = '(\d)', replace = '{replace}' }}]"));
        project.run(&[]).exits(2).says("session.toml:2: the pattern has no group");
    }
}

#[test]
fn a_set_up_error_replaces_the_report_of_a_passing_run() {
    let project = Project::maze(&["basic"]);
    let check = |format| project.run(&["--format", format, "--out", format]);
    check("junit").exits(0);
    check("json").exits(0);
    project.configure("comand = []");
    check("junit").exits(2);
    check("json").exits(2);
    let junit = project.read("junit");
    assert!(junit.contains("errors=\"1\"") && junit.contains("unknown key `comand`"), "{junit}");
    let json: Value = serde_json::from_str(&project.read("json")).unwrap();
    assert_eq!(json["passed"], false);
    assert!(json["error"].as_str().unwrap().contains("unknown key `comand`"));

    project.run(&["--format", "json", "--out", "json", "--root", "nowhere"]).exits(2);
    assert!(project.read("json").contains("nowhere"));
}

#[test]
fn the_report_of_a_run_that_was_cut_short_is_no_pass() {
    use rustix::process::Signal;
    for signal in [Signal::INT, Signal::KILL] {
        let script = format!("read x; [ $x = go ] || {{ : >started; {HANG}; }}");
        let project = Project::shell(&script, "go\n");
        project.write("snapshots/a.snap", golden("a", "go\n"));
        let args = ["--format", "junit", "--out", "report", "--jobs", "1", "--timeout", "600"];
        project.run(&args).exits(0);
        let runner = start_quietly(&mut project.write("sessions/b.in", "hang\n").command(&args));
        wait_until("the second session starts", || project.has("started"));
        send(signal, &runner);
        end_of(runner);
        assert!(project.read("report").contains("errors=\"1\""), "{}", project.read("report"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_is_a_failure() {
    let project = Project::maze(&["basic"]);
    for args in [&["show", "basic"][..], &["list"], &[], &["completions", "bash"], &["--help"]] {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        run(project.command(args).stdout(full)).exits(2).says("cannot write");
        let (reader, closed) = std::io::pipe().unwrap();
        drop(reader);
        run(project.command(args).stdout(closed)).exits(0);
    }
}

#[test]
fn a_silent_command_that_asks_nothing_gets_no_warning() {
    let project = Project::maze(&["draw/text-to-a-file"]);
    project.configure("args = ['draw', '--out', '/dev/null']");
    project.run(&[]).exits(0).never_says("warning");
    let without_args = Project::in_memory(&[], "").accepted();
    without_args.run(&[]).exits(0).says("wrote nothing to `output`");
}
