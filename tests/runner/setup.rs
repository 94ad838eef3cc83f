//! `setup` and `<run>`: commands beside the program.

use crate::project::{Project, assert_message};

fn both(script: &str, keys: &str, settings: &str) -> [Project; 2] {
    Project::with_both_waiters(|| {
        Project::pressing(&["bash", "-c", script], keys)
            .with_config(&format!("styles = false\n{settings}"))
    })
}

#[test]
fn setup_comes_after_the_copies_and_a_run_changes_a_file_while_the_program_lives() {
    let settings =
        "sandbox = true\nconfine = true\nsetup = ['sh', '-c', 'echo set up >>notes; echo unseen']";
    let keys = r#"<run "echo ran in $(basename $PWD) >> notes; echo unseen"><Enter>"#;
    for project in both("while read; do cat notes; done", keys, settings) {
        let screen = project.write("sessions/a.files/notes", "copied\n").screen();
        assert!(screen.ends_with("\ncopied\nset up\nran in [sandbox]\n⟦stopped⟧\n"), "{screen}");
    }
}

#[test]
fn a_file_that_a_run_changes_has_the_programs_time_and_its_sleep_is_the_programs_too() {
    let Some(python) = crate::project::python() else { return };
    let script = "import os, time\ninput(); print(os.path.getmtime('new') % 3600 // 1, time.time() % 3600 // 1)";
    let project = Project::pressing(
        &[&python, "-c", script],
        r#"<run "sleep 60; touch new; sleep 30"><Enter>"#,
    );
    let screen = project.with_config("sandbox = true").screen();
    assert!(screen.contains("61.0 91.0\n"), "{screen}");
}

#[test]
fn a_failure_breaks_the_session_and_shows_the_output() {
    let settings = "sandbox = true\nsetup = ['sh', '-c', 'seq 21; printf \"\\033[31mno\\tdatabase\" >&2; exit 2']";
    let [project, other] = both("read", "x", settings);
    let report = project.run(&["--quiet"]).exits(1).stdout;
    assert_message("setup_fails", report.split("\n0 passed").next().unwrap());
    other.run(&[]).exits(1).says("`setup` ended with status 2");
    for project in both("read", "x\n<run \"exit 3\">", "sandbox = true") {
        project.run(&[]).exits(1).says(
            "a.keys:2\n      the command of <run> ended with status 3\n      it printed nothing",
        );
        project.write("sessions/a.keys", "<run \"exec sleep 1000d\">");
        project.run(&["--timeout", "1"]).exits(1).says("the command of <run> did not end");
    }
}

#[test]
fn no_run_passes_unchecked_because_the_program_has_ended() {
    for project in both("echo $$ >pid; trap exit TERM; read", "", "sandbox = true\nconfine = true")
    {
        project.write("sessions/a.keys", "<run \"kill $(cat pid) && sleep 0.1 && exit 3\">");
        project.run(&[]).exits(1).says("the command of <run> ended with status 3");
        project.write("sessions/a.keys", "<Enter>\n<run \"false\">");
        project.run(&[]).exits(1).says("a.keys:2\n      the program ended before a <run>");
    }
}

#[test]
fn both_need_the_sandbox_to_be_written_and_are_confined_with_the_run() {
    let said = "runs in the working folder, which without a sandbox is your own";
    let [with_setup, _] = both("read", "", "setup = ['touch', 'made']");
    with_setup.run(&[]).exits(2).says(&format!("sessions/session.toml:3: `setup` {said}"));
    let [with_run, _] = both("read", "\n<run \"touch made\">", "");
    with_run.run(&[]).exits(1).says(&format!("sessions/a.keys:2: <run> {said}"));
    for project in [with_setup, with_run] {
        project
            .configure("sandbox = false\nconfine = true")
            .run(&[])
            .exits(1)
            .says("did not let the program change made");
        assert!(!project.has("made"));
        project.edit("sessions/session.toml", "confine = true", "").screen();
        assert!(project.has("made"));
    }
}

#[test]
fn a_path_in_a_command_stays_one_word_in_any_quotes() {
    let project = Project::empty();
    let root = "it's a \"$(root)\"";
    project.write(&format!("{root}/sessions/session.toml"), "command = ['cat']\nsandbox = true");
    project.write(
        &format!("{root}/sessions/a.keys"),
        r#"<run "touch {root}/a '{root}/b \"' \"{root}/c '\" \' {root}/d">"#,
    );
    project.run(&["--root", root, "show", "a"]).exits(0);
    assert!(["a", "b \"", "c '", "d"].iter().all(|name| project.has(&format!("{root}/{name}"))));
}

#[test]
fn what_a_run_leaves_in_the_background_lives_until_the_session_ends() {
    let keys = "<run \"(sleep 5; echo late >note; exec sleep 1000d) & echo $! >{root}/pid\"><wait 6s><Enter>";
    let [project, _] = both("read; cat note; read", keys, "sandbox = true");
    assert!(project.screen().contains("late\n") && !project.is_alive("pid"));
}

#[test]
fn a_program_that_only_watches_a_file_needs_no_wait_but_one_that_stops_reading_is_broken() {
    let keys = "<run \"echo one >> log\">\n<run \"echo two >> log\">";
    for project in both("exec tail -f log", keys, "sandbox = true\nsetup = ['touch', 'log']") {
        assert!(project.screen().ends_with("one\ntwo\n⟦stopped⟧\n"), "{}", project.screen());
    }
    for project in
        both("mkfifo never; trap 'cat never' TERM; read", "<signal TERM>", "sandbox = true")
    {
        project.run(&["--timeout", "3"]).exits(1).says("the program neither");
    }
}

#[test]
fn setup_may_make_the_program_itself() {
    let project = Project::executable(&["./made"], "");
    project
        .configure("sandbox = true\nsetup = ['sh', '-c', 'echo echo hello >made; chmod +x made']");
    assert_eq!(project.screen(), "hello\n");
}
