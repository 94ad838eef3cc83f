//! `init`, and `record` from a pipe and with keys typed ahead.

use crate::project::{Project, Run};

fn record(project: &Project, args: &[&str], typed: &str) -> Run {
    project.run_typing(typed, &[&["record"], args].concat())
}

#[test]
fn init_and_record_make_a_passing_session_from_nothing() {
    let project = Project::empty();
    project
        .write("greet.sh", "printf 'Name: '; read name; echo hi $name")
        .write("snapshots/.gitignore", "mine");
    project.run(&["init", "--", "sh", "greet.sh"]).exits(0).says("kept snapshots/.gitignore");
    record(&project, &["sub/first"], "bob\r\n").exits(0).says("Name: bob\nhi bob\n");
    assert_eq!(project.read("sessions/sub/first.in"), "bob\n");
    project.run(&[]).exits(0).says("1 passed");

    let config = project.read("sessions/session.toml");
    project.run(&["init", "--", "other"]).exits(2).says("exists already");
    assert_eq!(
        [project.read("sessions/session.toml"), project.read("snapshots/.gitignore")],
        [config, "mine".into()]
    );
}

#[test]
fn record_overwrites_only_with_force_and_stays_under_sessions() {
    let project = Project::maze(&["basic"]);
    record(&project, &["basic"], "6\n").exits(2).says("--force");
    for name in ["../out", "/abs", ".hidden", "a.files/b", ""] {
        record(&project, &[name], "6\n").exits(2).says("cannot be a name");
    }
    record(&project, &["basic", "--force"], "5\n").exits(0);
    assert_eq!(project.read("sessions/basic.in"), "5\n");
    project.run(&[]).exits(0);
}

#[test]
fn record_keeps_the_lines_of_a_run_that_cannot_be_a_golden() {
    let project = Project::in_memory(&["ask", "clock"], "");
    let report = record(&project, &["timed"], "go\n").exits(1).says("--- the recording").stdout;
    assert!(project.read("sessions/timed.in") == "go\n" && !project.has("snapshots/timed.snap"));
    project.configure(report.lines().find(|line| line.trim().starts_with("filters = ")).unwrap());
    record(&project, &["timed", "--force"], "go\n").exits(0);

    project.configure("[session.crash]\nargs = ['ask', 'panic']");
    record(&project, &["crash"], "go\n").exits(1).says("panicked");
    assert!(project.read("sessions/crash.in") == "go\n" && !project.has("snapshots/crash.snap"));
}

#[test]
fn the_old_pair_stays_until_a_new_recording_has_succeeded() {
    let project = Project::shell("sh game.sh", "one\n");
    project.write("game.sh", "read x; echo got $x");
    let project = project.accepted();
    let pair = || ["sessions/a.in", "snapshots/a.snap"].map(|file| project.read(file));
    let before = pair();
    for game in ["kill -9 $PPID $$", "exit 1"] {
        project.write("game.sh", game);
        record(&project, &["a", "--force"], "two\n").exits(1).never_says("Kept the typed");
        assert_eq!(pair(), before);
    }
    project.write("game.sh", "read x; echo $$");
    for (typed, kept) in [("two\n", "sessions/a.in.new"), ("three\n", "sessions/a.in.new2")] {
        record(&project, &["a", "--force"], typed).exits(1).says(kept);
        assert_eq!(project.read(kept), typed);
        assert_eq!(pair(), before);
    }
}

#[test]
fn a_session_that_appears_during_a_recording_is_not_replaced() {
    let project = Project::shell("read x; echo theirs >sessions/b.in", "");
    record(&project, &["b"], "mine\n").exits(2).says("sessions/b.in.new");
    assert_eq!(project.read("sessions/b.in"), "theirs\n");
    assert_eq!(project.read("sessions/b.in.new"), "mine\n");
}

#[test]
fn record_does_not_write_through_a_link_to_another_session() {
    let project = Project::shell("read x", "one\n");
    project.link("sessions/b.in", "a.in");
    record(&project, &["b", "--force"], "two\n").exits(2).says("is a link");
    assert_eq!(project.read("sessions/a.in"), "one\n");
}

#[test]
fn a_run_that_fails_without_reading_is_saved_only_if_asked_for() {
    let project = Project::empty();
    project.run(&["init", "--", "sh", "missing.sh"]).exits(0);
    record(&project, &["first"], "bob\n").exits(1).says("without reading").says("--allow-failure");
    assert!(!project.has("sessions/first.in") && !project.has("snapshots/first.snap"));
    record(&project, &["first", "--allow-failure"], "").exits(0);
    project.run(&[]).exits(0).never_says("warning");
}

#[test]
fn a_suggested_filter_works_and_hides_nothing_on_which_both_runs_agreed() {
    for script in [
        "echo $$; read x; echo $ANSWER",
        "echo start; echo $$; read x; echo $ANSWER",
        "echo id $$; read x; echo id $ANSWER",
        "read x; echo pid $$ answer $ANSWER pid $$",
        "read x; echo pid=$$,answer=$ANSWER",
    ] {
        let project = Project::shell(script, "");
        project.configure("env.ANSWER = '42'");
        let report = record(&project, &["b"], "go\n").exits(1).stdout;
        project.configure(report.lines().find(|line| line.contains("filters = ")).expect(&report));
        record(&project, &["b", "--force"], "go\n").exits(0);
        project.edit("sessions/session.toml", "'42'", "'43'").run(&["b"]).exits(1);
    }
}

/// The command that records `b` at a terminal, and the person's side of that.
#[cfg(target_os = "linux")]
fn at_a_terminal(project: &Project) -> (std::process::Command, std::fs::File) {
    use rustix::pty::{self, OpenptFlags};

    let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&master).and_then(|()| pty::unlockpt(&master)).unwrap();
    let name = pty::ptsname(&master, Vec::new()).unwrap().into_string().unwrap();
    let open = || std::fs::File::options().read(true).write(true).open(&name).unwrap();
    let mut command = project.command(&["record", "b.keys"]);
    command.env("TERM", "xterm").stdin(open()).stdout(open());
    (command, master.into())
}

/// Records `b` at a terminal on which `keys` were typed before the runner started.
#[cfg(target_os = "linux")]
fn record_typed_ahead(project: &Project, keys: &str) -> Run {
    use std::io::Write;

    let (mut command, mut person) = at_a_terminal(project);
    person.write_all(keys.as_bytes()).unwrap();
    std::thread::spawn(move || std::io::copy(&mut person, &mut std::io::sink()));
    crate::project::run(&mut command)
}

#[test]
#[cfg(target_os = "linux")]
fn under_the_clock_a_recording_has_the_waits_that_make_its_replay_equal() {
    use std::io::{BufRead, Write};

    let game = "stty -icanon -echo; while echo tick $((n++)) $(date +%S.%N) got:$key; [ \"$key\" != q ]; do \
                key=; sleep 0.07; read -t 0 && read -n1 key; done; sleep 0.25; echo over";
    let project = Project::executable(&["bash", "-c", game], "").under_the_clock();
    let (mut command, mut person) = at_a_terminal(&project);
    let recorder = command.spawn().unwrap();
    drop(command);
    let mut rows = std::io::BufReader::new(person.try_clone().unwrap()).lines().map(Result::unwrap);
    for (shown, keys) in [("tick 2 ", "ab"), ("got:b", "c"), ("got:c", "q")] {
        assert!(rows.any(|row| row.contains(shown)));
        person.write_all(keys.as_bytes()).unwrap();
    }
    let told: String = rows.take_while(|row| !row.contains("The replay matches")).collect();
    assert!(crate::project::end_of(recorder).success());
    let keys = project.read("sessions/b.keys");
    // On a slow machine the time for tidying runs out before the last wait is tried.
    let last_wait =
        if told.contains("Not every wait has been tried") { r"(<wait \S+>)?" } else { "" };
    let shape = format!(r"\A<wait \S+>\n([abc](<wait \S+>)?\n?){{3}}q{last_wait}\n\z");
    assert!(regex::Regex::new(&shape).unwrap().is_match(&keys), "{keys}");
}

#[test]
#[cfg(target_os = "linux")]
fn keys_that_are_typed_ahead_wait_for_a_slow_start_and_those_left_over_are_counted() {
    let project = Project::on_terminal(&["sleep:2200", "discard", "menu"], "").without_the_clock();
    let recorded = record_typed_ahead(&project, "\x1b[B\nzz").exits(0);
    recorded.says("the last 2 keys that you pressed").never_says("come to rest");
    assert_eq!(project.read("sessions/b.keys"), "<Down>\n<Enter>\n");
    assert!(project.read("snapshots/b.snap").contains("Colour: green"));
}

#[test]
#[cfg(target_os = "linux")]
fn keys_for_a_program_that_never_rests_are_kept_and_said_to_be_late() {
    let project =
        Project::on_terminal(&["menu:clock"], "").without_the_clock().with_config("timeout = 1");
    record_typed_ahead(&project, "\x1b[B\n").exits(1).says("so it got 2 keys late");
    assert_eq!(project.read("sessions/b.keys"), "<Down>\n<Enter>\n");
}

/// Records `b`, typing each text once the one before it has been drawn. Gives all that was drawn.
#[cfg(target_os = "linux")]
fn record_in_turns(project: &Project, turns: &[(&str, &str)]) -> (Run, String) {
    use std::io::{Read, Write};

    let (mut command, mut person) = at_a_terminal(project);
    let recorder = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
    drop(command);
    let mut drawn = Vec::new();
    for (shown, typed) in turns {
        while !String::from_utf8_lossy(&drawn).contains(shown) {
            let mut buffer = [0; 4096];
            let length = person.read(&mut buffer).expect(shown);
            drawn.extend(&buffer[..length]);
        }
        person.write_all(typed.replace('^', "\x1b[").as_bytes()).unwrap();
    }
    let _ = person.read_to_end(&mut drawn);
    (recorder.wait_with_output().unwrap().into(), String::from_utf8(drawn).unwrap())
}

#[test]
#[cfg(target_os = "linux")]
fn clicks_are_saved_by_text_where_that_replays_equal_and_nothing_is_dropped_silently() {
    // Only in the second row does it show which column was clicked.
    let script = r"stty raw -echo; printf '\033[?1000;1006;2004;1004h\033[>1u[ Save ] Open  Open\r\nexact\r\n'
        while got=$(dd bs=99 count=1 status=none | tr -d '\033'); do
            case $got in *';1'[Mm]) printf . ;; *) printf %s $got ;; esac
        done";
    for settings in ["clock = false", "clock = true\ntimeout = 300"] {
        let project =
            Project::executable(&["sh", "-c", script], "").in_edition_2().with_config(settings);
        let done = "^<0;3;1M^<0;3;1m^<2;11;1M^<2;11;1m^<0;1;2M^<0;1;2m^<65;3;1M^<65;3;1M^<0;200;1M^<0;200;1m\
                    ^200~a\rb^201~^O^13;2u^97;9u^93;5u";
        let (run, drawn) = record_in_turns(&project, &[("\x1b[>1u", done)]);
        run.exits(0).says("200,1 is outside the window").says("[97;9u, which has no name");
        assert_eq!(
            project.read("sessions/b.keys"),
            "<click \"Save\">\n<right-click 11,1>\n<click 1,2>\n<wheel-down 3,1*2>\n<paste \"a\\nb\">\n<blur>\n<S-Enter>\n"
        );
        assert!(drawn.contains("\x1b[?1000l\x1b[?1006l\x1b[?2004l\x1b[?1004l\x1b[<u"), "{drawn:?}");
        project.run(&["b"]).exits(0);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_persons_chord_works_and_becomes_one_step() {
    let project =
        Project::executable(&["bash", "-c", crate::project::CHORD], "").without_the_clock();
    record_typed_ahead(&project, " wq").exits(0);
    assert!(project.read("sessions/b.keys").starts_with("<Space>w"));
    assert!(project.read("snapshots/b.snap").contains("hit\n"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_recording_has_its_text_in_one_step_and_only_the_waits_that_show() {
    // Each key changes two rows, so nothing tells that it is text until the word stands there.
    let chat = |ticks: &str| {
        let script = format!(
            r#"stty -icanon -echo; while :; do
            printf '\e[H\e[J> %s\n%s letters {ticks}\n%s\n' "$line" ${{#line}} "$sent"
            read -t 0 && read -rn1 key || {{ sleep 0.05; continue; }}
            case $key in '') sent="sent $line" line= ;; .) exit ;; *) line+=$key ;; esac; done"#
        );
        let project = Project::executable(&["bash", "-c", &script], "");
        let turns = [
            ("0 letters", "h"),
            ("1 letters", "e"),
            ("2 letters", "y"),
            ("3 letters", "\r"),
            ("sent hey", "."),
        ];
        let project = project.under_the_clock();
        record_in_turns(&project, &turns).0.exits(0);
        project.run(&["b"]).exits(0);
        project.read("sessions/b.keys")
    };
    assert_eq!(chat(""), "hey<Enter>\n.\n");
    let ticking = chat("'$((ticks++))'");
    let shape = regex::Regex::new(r"\A(<wait \S+>\n)?h.*e.*y.*<Enter>.*\n\.").unwrap();
    assert!(shape.is_match(&ticking) && ticking.contains("<wait "), "{ticking}");
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_during_the_tidying_saves_the_recording_as_it_is() {
    // The third run is the first that tidies, and never comes to rest.
    let script = "echo >>runs; [ $(wc -l <runs) = 3 ] && while :; do : >tidying; done; echo ready; read line";
    let project = Project::shell(script, "").under_the_clock();
    let (mut command, mut person) = at_a_terminal(&project);
    let recorder = command.spawn().unwrap();
    std::io::Write::write_all(&mut person, b"x\r").unwrap();
    crate::project::wait_until("it tidies", || project.has("tidying"));
    crate::project::send(rustix::process::Signal::INT, &recorder);
    assert!(crate::project::end_of(recorder).success());
    assert!(project.read("sessions/b.keys").contains("<Enter>") && project.has("snapshots/b.snap"));
    project.run(&["b"]).exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn the_warning_of_a_recorded_secret_names_its_line_after_the_tidying() {
    let script = "read -p 'Name: ' name; read -sp 'Password: ' word";
    let project = Project::executable(&["bash", "-c", script], "").under_the_clock();
    let (run, _) = record_in_turns(&project, &[("Name:", "bob\r"), ("Password:", "sesame\r")]);
    run.exits(0).says("sessions/b.keys:2 was typed with echo off");
    assert_eq!(project.read("sessions/b.keys"), "bob<Enter>\nsesame<Enter>\n");
    assert!(!project.read("snapshots/b.snap").contains("sesame"));
}
