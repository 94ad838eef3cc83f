//! The protocol of `drive`: its answers, what leaves a program alive, and what it leaves behind.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use proptest::prelude::*;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::project::{FIXTURE, Project, assert_message, end_of, send, wait_until};

/// It has the mouse on, and counts its keys.
pub const COUNTER: &str = r#"stty raw -echo; printf '\e[?1000h\e[?1006h'; n=0
    while printf '\rcount %s \e[7mSave\e[m' $n; IFS= read -rn1 key; [ "$key" != q ]; do
    [ "$key" = $'\e' ] && { read -rd m _; n=$((n+99)); }; n=$((n+1)); done; stty sane; printf '\e[?1000l\e[?1006l'; exit 3"#;

pub struct Driver {
    pub child: Child,
    answers: BufReader<ChildStdout>,
}

impl Driver {
    pub fn of(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { answers: BufReader::new(child.stdout.take().unwrap()), child }
    }

    pub fn new(project: &Project) -> Self {
        Self::of(&mut project.command(&["drive"]))
    }

    /// Gives the answer to the start too.
    pub fn running(project: &Project, script: &str, settings: Value) -> (Self, Value) {
        let mut driver = Self::new(project);
        let answer = driver.start(script, settings);
        (driver, answer)
    }

    pub fn start(&mut self, script: &str, mut settings: Value) -> Value {
        settings["op"] = "start".into();
        settings["command"] = json!(["bash", "-c", script]);
        if settings["timeout"].is_null() {
            settings["timeout"] = 300.into();
        }
        self.ask(settings)
    }

    pub fn send(&mut self, line: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    pub fn ask_in_text(&mut self, line: &[u8]) -> Value {
        self.send(line);
        let mut answer = String::new();
        self.answers.read_line(&mut answer).unwrap();
        serde_json::from_str(&answer).unwrap()
    }

    pub fn ask(&mut self, request: Value) -> Value {
        self.ask_in_text(request.to_string().as_bytes())
    }

    pub fn press(&mut self, keys: &str) -> Value {
        self.ask(json!({ "op": "press", "keys": keys }))
    }

    pub fn look(&mut self) -> Value {
        self.ask(json!({ "op": "look" }))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.child.stdin = None;
        let _ = self.child.wait();
    }
}

#[track_caller]
pub fn ok(answer: Value) -> Value {
    assert_eq!(answer["ok"], true, "{answer:#}");
    answer
}

#[track_caller]
pub fn fails(answer: Value, code: &str, words: &str) -> Value {
    assert_eq!(
        (&answer["ok"], &answer["error"]["code"]),
        (&false.into(), &code.into()),
        "{answer:#}"
    );
    assert!(answer["error"].to_string().contains(words), "{answer:#}");
    answer
}

/// The time that all threads of a process have been on a processor, in nanoseconds.
fn time_used_by(process: u32) -> u64 {
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).unwrap();
    let time_of = |thread: std::fs::DirEntry| {
        let counts = std::fs::read_to_string(thread.path().join("schedstat")).unwrap();
        counts.split(' ').next().unwrap().parse::<u64>().unwrap()
    };
    threads.flatten().map(time_of).sum()
}

#[test]
fn an_answer_has_the_frame_and_how_the_program_stands() {
    let project = Project::empty();
    let script = r"printf '\e]0;top\a\e[1;31m漢\e[m %s\n> ' $(date +%F); read -r name; echo hi $name; exit 4";
    let (mut driver, started) = Driver::running(&project, script, json!({ "screen": "20x4" }));
    assert!(started["home"].as_str().unwrap().ends_with("/home-of-session"));
    let usual = json!({
        "ok": true, "version": 1, "state": "waiting", "status": null, "title": "top", "warnings": [],
        "rows": ["漢 2000-01-01", ">", "", ""], "cursor": { "column": 3, "row": 2 },
    });
    assert_eq!(driver.look(), usual);
    let whole = driver.ask(json!({ "op": "look", "cells": true, "frame": true }));
    let wide = json!({ "text": "漢", "bold": true, "foreground": "red" });
    assert_eq!(
        whole["cells"][0].as_array().unwrap()[..3],
        [wide.clone(), wide, json!({ "text": " " })]
    );
    assert_eq!(
        whole["picture"],
        "1│漢 2000-01-01\n2│>\nstyled: row 1, column 1 \"漢\" (bold red)\ncursor: row 2, column 3\n"
    );
    let ended = ok(driver.ask(json!({ "op": "type_text", "text": "<b>\n" })));
    assert_eq!((&ended["state"], &ended["status"]), (&"exited".into(), &4.into()));
    assert_eq!(ended["rows"][2], "hi <b>");
    let place = json!({ "op": "find", "text": "2000", "window": whole["window"] });
    assert_eq!(driver.ask(place)["place"], json!({ "column": 6, "row": 1 }));
    fails(driver.press("x"), "ended", "has ended");
    fails(driver.press("<expect \"bye\">"), "unmet", "does not show");
    assert_eq!(ok(driver.ask(json!({ "op": "finish" })))["status"], 4);
}

#[test]
fn a_wrong_request_changes_nothing() {
    let project = Project::empty();
    let mut driver = Driver::new(&project);
    let before = [
        r#"{"op": "look"}"#,
        r#"{"op": "start"}"#,
        r#"{"op": "start", "command": "sh"}"#,
        r#"{"op": "start", "command": ["sh"], "scren": "40x10"}"#,
        r#"{"op": "start", "command": ["sh"], "env": {"A": 1}}"#,
        r#"{"op": "start", "command": ["sh"], "session": {"a": {}}}"#,
        r#"{"op": "start", "program": "maze", "clock": false}"#,
        r#"{"op": "start", "command": ["no-such-program"]}"#,
    ];
    let too_large = format!(r#"{{"op": "press", "keys": "{}"}}"#, "x".repeat(1 << 20));
    let after = [
        "",
        "[1]",
        &"[".repeat(100_000),
        &too_large,
        r#"{"keys": "x"}"#,
        r#"{"op": "pres", "keys": "x"}"#,
        r#"{"op": "press"}"#,
        r#"{"op": "press", "keys": "x", "kyes": 1}"#,
        r#"{"op": "press", "keys": "x<Dwon>"}"#,
        r#"{"op": "wait", "seconds": -1}"#,
        r#"{"op": "look", "cells": "yes"}"#,
        r#"{"op": "start", "command": ["sh"]}"#,
        r#"{"op": "click", "text": "Nope"}"#,
        r#"{"op": "press", "keys": "<expect \"Nope\">x"}"#,
        r#"{"op": "save", "name": "../out"}"#,
    ];
    let mut messages = String::new();
    let mut note = |answer: Value| {
        let [code, message, help] =
            ["code", "message", "help"].map(|it| answer["error"][it].as_str().unwrap());
        messages += &format!("{code}: {message}\n  help: {help}\n");
    };
    before.iter().for_each(|line| note(driver.ask_in_text(line.as_bytes())));
    ok(driver.start(COUNTER, json!({})));
    after.iter().for_each(|line| note(driver.ask_in_text(line.as_bytes())));
    note(driver.ask_in_text(b"{\"op\": \"\xff\"}"));
    assert_message("wrong_requests", &messages);
    let answer = driver.ask_in_text("\u{feff}{\"op\": \"press\", \"keys\": \"x\"}\r".as_bytes());
    assert_eq!(ok(answer)["rows"][0], "count 1 Save");
}

#[test]
fn a_miss_in_the_middle_of_a_step_cuts_it_short() {
    let project = Project::empty();
    let (mut driver, _) = Driver::running(&project, COUNTER, json!({}));
    let missed = driver.press(r#"a<click "Save"><expect "101">b<click "Nope">c<expect "x">"#);
    let missed = fails(missed, "unmet", "the keys before that were pressed");
    assert_eq!(
        (&missed["state"], &missed["rows"][0]),
        (&"waiting".into(), &"count 102 Save".into())
    );
    let of_env =
        json!({ "op": "press", "keys": "<env A><expect \"x\">", "variables": [["A", "four"]] });
    fails(driver.ask(of_env), "unmet", "were pressed");
    ok(driver.ask(json!({ "op": "save", "name": "cut" })));
    assert_eq!(project.read("sessions/cut.keys"), "a<click \"Save\"><expect \"101\">b\n<env A>\n");
}

#[test]
fn a_crash_or_a_hang_ends_the_program_and_the_answer_has_its_last_frame() {
    let panics = "echo \"thread 'w' panicked at a.rs:1:1:\"; echo boom; read";
    for (then, code) in
        [(panics, "crashed"), ("kill -SEGV $$", "crashed"), ("exec sleep inf", "hung")]
    {
        let project = Project::empty();
        let script = format!("echo $$ >pid; read; echo last; {then}");
        let (mut driver, _) = Driver::running(&project, &script, json!({}));
        let broken = fails(driver.press("<Enter>"), code, "");
        assert_eq!((&broken["state"], &broken["rows"][1]), (&"exited".into(), &"last".into()));
        assert!(!project.is_alive("pid"));
        fails(driver.look(), code, "");
        fails(driver.ask(json!({ "op": "save", "name": "a" })), "unmet", "saved with no golden");
        project.run(&[]).exits(1).says("broken: a");
        ok(driver.ask(json!({ "op": "finish" })));
    }
}

#[test]
fn the_roots_settings_hold_only_where_no_program_is_named() {
    let project = Project::shell("echo $A $1 $(date +%Y); read x", "")
        .with_config("args = ['sh', 'arg']\nenv = { A = 'root' }\nclock = '2024-01-01T00:00:00Z'");
    let mut driver = Driver::of(project.command(&["drive"]).current_dir(project.path("sessions")));
    let answer = ok(driver.ask(json!({ "op": "start", "screen": "30x2", "seed": null })));
    assert_eq!(answer["rows"], json!(["root arg 2024", ""]));
    let (_, answer) =
        Driver::running(&project, "echo $A $1 $(date +%Y) $COLORTERM; read", json!({}));
    assert_eq!(answer["rows"][0], "2000 truecolor");
}

#[test]
fn services_start_in_the_order_of_the_request() {
    let project = Project::empty();
    let service = |name: &str| {
        format!(
            r#""{name}": {{"command": ["sh", "-c", "echo {name} >>{{root}}/order; exec sleep inf"]}}"#
        )
    };
    let start = format!(
        r#"{{"op": "start", "command": ["cat"], "services": {{{}, {}}}}}"#,
        service("z"),
        service("a")
    );
    ok(Driver::new(&project).ask_in_text(start.as_bytes()));
    assert_eq!(project.read("order"), "z\na\n");
}

#[test]
fn without_the_clock_a_program_may_print_between_requests() {
    let project = Project::empty();
    let script = "mkfifo go; (read <go; seq 600000; echo end; touch done) & read";
    let (mut driver, _) = Driver::running(&project, script, json!({ "clock": false }));
    project.write("go", "\n");
    wait_until("all is printed", || project.has("done"));
    assert_eq!(ok(driver.look())["rows"][22], "end");
}

#[test]
fn an_idle_driver_does_not_run() {
    for (clock, then) in
        [(true, "while :; do read -t 0.01; done"), (false, "read"), (false, "exit")]
    {
        let (driver, started) = Driver::running(&Project::empty(), then, json!({ "clock": clock }));
        ok(started);
        wait_until("it has not run for 100 ms", || {
            let before = time_used_by(driver.child.id());
            std::thread::sleep(std::time::Duration::from_millis(100));
            time_used_by(driver.child.id()) == before
        });
    }
}

#[test]
fn a_guess_or_an_unread_key_warns_once_and_fails_only_a_test() {
    let project = Project::empty();
    let ticker = |is_test: bool| {
        let command = [&FIXTURE, "tick", "ask-by:poll", "answer"];
        json!({ "op": "start", "command": command, "clock": false, "timeout": 60, "as_test": is_test })
    };
    fails(Driver::new(&project).ask(ticker(true)), "broken", "the timing was a guess");
    let mut driver = Driver::new(&project);
    assert!(ok(driver.ask(ticker(false)))["warnings"].to_string().contains("was a guess"));
    assert_eq!(ok(driver.look())["warnings"], json!([]));
    let (mut driver, _) = Driver::running(&project, "read", json!({}));
    assert_eq!(
        ok(driver.press("<Enter>ab"))["warnings"],
        json!(["the program ended with 2 keys not read"])
    );
    let (mut driver, _) = Driver::running(&project, "read", json!({ "as_test": true }));
    fails(driver.press("<Enter>ab"), "broken", "2 keys not read");
    let (mut driver, _) = Driver::running(&project, "read", json!({ "max_steps": 1 }));
    ok(driver.press("a"));
    fails(driver.press("b"), "bad_request", "limit of 1 step");
}

#[test]
fn no_answer_has_the_value_of_an_env() {
    let project = Project::empty();
    let script = "read -r a; printf '\\e]0;%s\\a' $a; echo got $a; read; echo \"thread 'w' panicked at a.rs:1:1:\"; echo $a; read";
    let mut driver = Driver::of(project.command(&["drive"]).env("PIN", "sesame"));
    ok(driver.start(script, json!({})));
    let answers = [
        driver.ask(json!({ "op": "press", "keys": "<env PIN><Enter>", "frame": true })),
        driver.press("<click \"sesame\">"),
        driver.press("<expect \"sesame\">"),
        driver.press("<Enter>"),
    ];
    assert_eq!(answers[0]["rows"][1], "got [env PIN]");
    assert!(answers.iter().all(|answer| !answer.to_string().contains("sesame")), "{answers:#?}");
}

#[test]
fn whoever_is_killed_no_process_or_folder_stays() {
    for (clock, is_at_work, victim) in [true, false].into_iter().flat_map(|clock| {
        let victims = ["client", "driver", "asked", "program"];
        [true, false].into_iter().flat_map(move |at_work| victims.map(|it| (clock, at_work, it)))
    }) {
        let project = Project::empty();
        let script = "trap '' HUP; setsid sleep inf & echo $! >{root}/daemon; echo $$ >{root}/pid; read; touch {root}/busy; while :; do :; done";
        let (mut driver, started) =
            Driver::running(&project, script, json!({ "clock": clock, "sandbox": true }));
        if is_at_work {
            driver.send(br#"{"op": "press", "keys": "<Enter>"}"#);
            wait_until("it is at work", || project.has("busy"));
        }
        match victim {
            "client" => {
                driver.child.stdin = None;
                let other = Command::new("true").stdout(Stdio::piped()).spawn().unwrap();
                driver.answers = BufReader::new(ended_output_of(other));
            }
            "driver" => send(Signal::KILL, &driver.child),
            "asked" => send(Signal::TERM, &driver.child),
            _ => {
                let program = Pid::from_raw(project.read("pid").trim().parse().unwrap()).unwrap();
                kill_process(program, Signal::KILL).unwrap();
                wait_until("it has noticed", || driver.look()["state"] == "exited");
                fails(driver.look(), "crashed", "signal 9");
            }
        }
        let is_there =
            |folder: &str| std::path::Path::new(started[folder].as_str().unwrap()).exists();
        wait_until(&format!("all has gone with the {victim}"), || {
            !(project.is_alive("pid")
                || project.is_alive("daemon")
                || is_there("home")
                || is_there("sandbox"))
        });
    }
}

fn ended_output_of(mut child: Child) -> ChildStdout {
    let output = child.stdout.take().unwrap();
    end_of(child);
    output
}

#[test]
fn requests_that_are_piped_in_are_all_answered() {
    let requests =
        "{\"op\": \"start\", \"command\": [\"cat\"]}\n{\"op\": \"press\", \"keys\": \"last\"}";
    let ran = Project::empty().run_typing(requests, &["drive"]).exits(0).says(r#""rows":["last","#);
    assert_eq!(ran.stdout.lines().count(), 2);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    /// The program shows its time, so a step that was saved otherwise than it was done shows.
    #[test]
    fn whatever_is_done_is_saved_as_a_session_that_passes(steps in prop::collection::vec(prop::sample::select(vec![
        "a", " ", "#", "b <lt>", "<wait 300ms>", "<wait \"count\">", "<expect \"count\">", "<expect \"no\">", "<click \"Save\"*2>",
        "x<click \"no\">y", "<click \"no\">", "<Nope>", "", "<resize 50x5>", "<burst \"ab\">",
    ]), 1..8)) {
        let project = Project::empty();
        let timed = COUNTER.replace("count %s ", "%.12s count %s ").replace("' $n;", "' $EPOCHREALTIME $n;");
        let (mut driver, _) = Driver::running(&project, &timed, json!({}));
        steps.iter().for_each(|step| _ = driver.press(step));
        ok(driver.ask(json!({ "op": "save", "name": "a" })));
        project.run(&[]).exits(0);
    }
}
