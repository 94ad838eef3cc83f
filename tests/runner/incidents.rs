//! What befalls a program between its keys: signals, a hangup and bursts.

use crate::project::{Project, python};

fn both(script: &str, keys: &str) -> [Project; 2] {
    Project::with_both_waiters(|| {
        Project::pressing(&["bash", "-c", script], keys).with_config("styles = false")
    })
}

fn both_in_python(script: &str, keys: &str, settings: &str) -> Vec<Project> {
    let Some(python) = python() else { return Vec::new() };
    Project::with_both_waiters(|| {
        Project::pressing(&[&python, "-c", script], keys).with_config(settings)
    })
    .into()
}

#[test]
fn a_signal_reaches_the_program_alone_and_a_death_by_it_is_in_the_golden() {
    let script = "trap 'echo got; kill -0 $! && echo child lives' USR1; sleep 1d & echo on; while :; do read; done";
    for project in both(script, "<signal usr1>x<Enter>\n<signal SIGKILL>y") {
        let screen = project.screen();
        assert!(screen.contains("got\nchild lives\n"), "{screen}");
        assert!(screen.ends_with("⟦signal KILL⟧\n⟦1 key not read⟧\n"), "{screen}");
    }
}

#[test]
fn a_signal_needs_no_reader_and_a_stopped_program_can_go_on() {
    let script = "trap 'echo back; exit 3' CONT; echo on; mkfifo ~/never; cat ~/never & wait";
    for project in both(script, "<signal STOP>\n<signal CONT>") {
        let screen = project.screen();
        assert!(screen.ends_with("⟦keys <signal CONT>⟧\non\nback\n⟦exit 3⟧\n"), "{screen}");
    }
}

#[test]
fn another_signal_than_the_one_that_was_sent_still_breaks_the_session() {
    for project in both("trap 'kill -SEGV $$' TERM; read", "<signal TERM>") {
        project.run(&[]).exits(1).says("killed by signal 11");
    }
}

#[test]
fn a_hangup_kills_a_program_without_a_handler_and_leaves_no_modes_to_mend() {
    let script = "import sys, threading, tty, os\ntty.setraw(0)\nprint('\\x1b[?1049hon', flush=True)\n\
        threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0))).start()\nthreading.Event().wait()";
    for project in both_in_python(script, "<hangup>", "") {
        assert!(project.screen().ends_with("⟦signal HUP⟧\n"), "{}", project.screen());
        project.accepted().run(&["--repeat", "10"]).exits(0);
    }
}

#[test]
fn a_handler_finds_the_terminal_closed_and_has_time_to_save() {
    let script = "import os, signal, time\ndef save(*_):\n  try: os.write(1, b'bye')\n  \
        except OSError as error: time.sleep(.05); open('saved', 'w').write(error.strerror); os._exit(4)\n\
        signal.signal(signal.SIGHUP, save)\ninput('> ')";
    for project in both_in_python(script, "<hangup>", "sandbox = true\nfiles = ['saved']") {
        let screen = project.screen();
        assert!(screen.ends_with("⟦exit 4⟧\n⟦file saved⟧\nInput/output error⟦end⟧\n"), "{screen}");
        project.accepted().run(&["--repeat", "5"]).exits(0);
    }
}

#[test]
fn a_program_that_spins_after_a_hangup_is_broken_even_behind_a_wrapper_or_on_the_clock() {
    let spinner = "trap '' HUP; while :; do read; done";
    for script in [
        spinner,
        &format!("({spinner}); true"),
        "trap : HUP; while :; do read; : $EPOCHREALTIME; done",
    ] {
        for project in both(script, "<hangup>") {
            let report = project.run(&["--timeout", "1"]).exits(1);
            report.says("a.keys:1\n      the program kept spinning after its terminal had closed");
        }
    }
}

#[test]
fn a_program_that_sleeps_on_after_a_hangup_is_stopped_and_later_checks_still_count() {
    let script = "trap '' HUP; echo on; read; exec sleep 1d";
    for project in both(script, "<hangup>\n<expect \"on\">") {
        assert!(project.screen().ends_with("⟦stopped⟧\n"), "{}", project.screen());
        project.write("sessions/a.keys", "<hangup>\n<expect \"off\">");
        project.run(&[]).exits(1).says("the window does not show `off`");
    }
}

#[test]
fn a_burst_arrives_in_one_read_without_brackets() {
    let script = "import os, tty\ntty.setraw(0)\nprint('\\x1b[?2004h', end='', flush=True)\n\
        while True: print(os.read(0, 9999), end='\\r\\n', flush=True)";
    for project in both_in_python(script, r#"<burst "a<Up><lt>\"\n">bc"#, "styles = false") {
        let screen = project.screen();
        assert!(screen.contains("b'a\\x1b[A<\"\\r'\nb'b'\nb'c'\n"), "{screen}");
    }
}

#[test]
fn a_long_paste_or_burst_is_quoted_in_short_from_edition_3_on() {
    let heading = |verb: &str, last: char, edition: u8| {
        let keys = format!("x<{verb} \"{}{last}\"><Enter>", "é".repeat(2999));
        let project = Project::pressing(&["sh", "-c", "stty -icanon; cat >/dev/null"], &keys);
        let screen = project.with_config(&format!("edition = {edition}")).screen();
        screen.lines().find(|line| line.starts_with("⟦keys")).unwrap().replace(&"é".repeat(40), "É")
    };
    for (verb, unit) in [("paste", "characters"), ("burst", "keys")] {
        let short = heading(verb, 'a', 3);
        assert!(
            short.starts_with(&format!("⟦keys x<{verb} \"É\"… 3000 {unit}, sha256 ")),
            "{short}"
        );
        assert!(short.ends_with("><Enter>⟧") && short != heading(verb, 'b', 3), "{short}");
        assert!(heading(verb, 'a', 2).ends_with("éa\"><Enter>⟧"));
    }
}

#[test]
fn a_mistake_in_such_a_step_names_its_line_and_the_remedy() {
    for (keys, said) in [
        ("<signal TREM>", "there is no signal `TREM`\n  help: did you mean `TERM`?"),
        ("<signal 9>", "there is no signal `9`\n  help: write its name"),
        ("<hangup now>", "`hangup` takes nothing"),
        ("<burst abc>", "`burst` needs some text in straight double quotes"),
        ("<burst \"<focus>\">", "a burst has only keys, and <focus> is none"),
        ("<wait /a(/>", "bad pattern `a(`: unclosed group"),
        ("<wait not /a/i>", "the pattern of `wait` needs a `/` at its end"),
        ("<expect /a*/>", "every screen matches /a*/"),
    ] {
        let project = Project::pressing(&["cat"], &format!("\n{keys}"));
        project.run(&[]).exits(1).says(&format!("sessions/a.keys:2: {said}"));
    }
}
