//! The rules of the virtual clock, on shell scripts and Python.

use crate::project::{Project, python};

/// Prints the seconds since the start of the century.
const NOW: &str = "now() { date +%s.%N | sed 's/^9466848//; s/000000$//'; }";

fn bash(script: &str, keys: &str) -> Project {
    Project::pressing(&["bash", "-c", &format!("{NOW}; {script}")], keys)
        .under_the_clock()
        .with_config("styles = false")
}

fn bash_with_lines(script: &str, lines: &str) -> Project {
    Project::executable(&["bash", "-c", &format!("{NOW}; {script}")], lines).under_the_clock()
}

pub fn in_python(script: &str, keys: &str) -> Option<Project> {
    let script = format!(
        "import os, select, sys, threading, time, tty\nnow = lambda: round(time.time() % 100, 3)\n{script}"
    );
    Some(
        Project::pressing(&[&python()?, "-uc", &script], keys)
            .under_the_clock()
            .with_config("styles = false"),
    )
}

/// Each frame's last row.
fn last_rows(project: &Project) -> Vec<String> {
    let screen = project.screen();
    let frames =
        screen.split("⟦keys").map(|frame| frame.lines().skip(1).filter(|row| *row != "⟦stopped⟧"));
    frames.map(|rows| rows.last().unwrap_or_default().to_owned()).collect()
}

/// Prints each key with the time at which it came.
const TIMES_KEYS: &str =
    r#"stty -icanon -echo; while read -rn1 key; do printf '%q@%s ' "$key" $(now); done"#;

#[test]
fn each_step_takes_the_pause_and_a_written_wait_takes_its_place() {
    for (config, keys, expected) in [
        ("", "ab\nc", "a@01.000 b@01.050 c@02.050"),
        ("key_gap = '0s'", "ab\nc", "a@01.000 b@01.000 c@02.000"),
        ("key_gap = '2s'", "<Esc>b", r"$'\E'@01.000 b@03.000"),
        ("edition = 2", "ab", "a@01.000 b@01.000"),
        ("edition = 2\nkey_gap = '10ms'", "ab", "a@01.000 b@01.010"),
        ("", "a<wait \"a@\">b<wait 0s>c", "a@01.000 b@01.050 c@01.050"),
        ("pause = '250ms'", "a\nb", "a@00.250 b@00.500"),
        ("pause = '0s'", "a\nb", "a@00.000 b@00.000"),
        ("", "a<wait 1.5s>b<wait 0ms>\nc", "a@01.000 b@02.500 c@02.500"),
        ("", "<wait 1m>a<wait \"a@\">\nb", "a@60.000 b@60.000"),
        ("", "<Esc>a", r"$'\E'@01.000 a@02.100"),
        ("", "<Esc><wait 5ms>a", r"$'\E'@01.000 a@01.005"),
        ("pause = '0s'", "<Esc>\na", r"$'\E'@00.000 a@01.100"),
    ] {
        let rows = last_rows(&bash(TIMES_KEYS, keys).with_config(config));
        assert_eq!(rows.last().unwrap(), expected, "{config} {keys}");
    }
}

#[test]
fn keys_come_at_a_persons_pace_unless_the_terminal_gathers_a_line() {
    let first = bash(&format!("echo ready; {TIMES_KEYS}"), "<wait \"ready\">a");
    assert_eq!(last_rows(&first)[1], "a@00.000");
    let gathering = bash("read a; read b; now; read", "abc<Enter>def<Enter>");
    assert_eq!(last_rows(&gathering)[1], "01.000");
    let script = "stty -icanon -echo; while read -rn1 key && [ $key ]; do printf '%s ' $(now); done; now; stty sane";
    for config in ["", "screen = '80x24'"] {
        let typed = bash_with_lines(script, "hi\n").with_config(config).screen();
        assert!(typed.contains("01.000 01.050 01.100"), "{config}: {typed}");
    }
}

#[test]
fn a_wait_shows_a_splash_and_a_loading_state() {
    let script =
        "echo splash; sleep 600; echo ready; read; echo sending; sleep 0.8; echo sent; read";
    assert_eq!(last_rows(&bash(script, "<Enter>")), ["ready", "sent"]);
    assert_eq!(
        last_rows(&bash(script, "<wait \"ready\">\n<Enter><wait 799ms>\n<wait 1ms>")),
        ["splash", "ready", "sending", "sent"]
    );
}

#[test]
fn lines_are_typed_once_the_program_has_turned_to_the_terminal() {
    let script = "sleep 30; while read -p \"$(now)> \" line; do sleep $line; done";
    assert_eq!(
        bash_with_lines(script, "0.1\n20\n").screen(),
        "30.000> 0.1\n30.100> 20\n51.000> ⟦end of input⟧⟦end⟧\n"
    );
}

#[test]
fn a_program_that_polls_has_turned_and_gets_its_keys_one_by_one() {
    for look in [
        "key = select.select([0], [], [], 0)[0] and os.read(0, 9)",
        "os.set_blocking(0, False); key = sys.stdin.buffer.raw.read(9)",
        "import fcntl, termios; key = any(fcntl.ioctl(0, termios.FIONREAD, bytes(4))) and os.read(0, 9)",
        "key = os.read(own, 9) if select.select([own], [], [], 0)[0] else None",
    ] {
        let script = format!(
            "tty.setcbreak(0); own = os.open('/dev/tty', 0)\nwhile True:\n {look}\n if key: print(key, now())\n time.sleep(0.3)"
        );
        let Some(project) = in_python(&script, "ab\nc") else { return };
        assert!(project.screen().ends_with("b'a' 1.2\nb'b' 1.5\nb'c' 2.4\n⟦stopped⟧\n"), "{look}");
    }
}

#[test]
fn one_look_before_a_long_sleep_is_no_polling() {
    let script = "print('busy'); select.select([0], [], [], 0); time.sleep(60); input('ready')";
    let Some(project) = in_python(script, "") else { return };
    assert_eq!(last_rows(&project), ["ready"]);
}

#[test]
fn a_signal_that_the_program_ignores_does_not_hide_that_it_reads() {
    let script = "if not os.fork(): time.sleep(0.5); os._exit(0)\nprint('ready'); keys = select.poll(); keys.register(0, 1); keys.poll()";
    let Some(project) = in_python(script, "") else { return };
    assert_eq!(last_rows(&project), ["ready"]);
}

#[test]
fn a_signal_that_the_program_ignores_ends_none_of_its_waits() {
    // Python itself would try again, so these are the C library's calls.
    let start = "import ctypes, termios
libc = ctypes.CDLL(None); room = ctypes.create_string_buffer(64); tty.setcbreak(0)
if not os.fork(): time.sleep(0.5); os._exit(0)
print('ready')";
    let with_a_timer =
        "modes = termios.tcgetattr(0); modes[6][termios.VMIN] = 0; modes[6][termios.VTIME] = 200
termios.tcsetattr(0, termios.TCSANOW, modes); print(libc.read(0, room, 9))";
    let endless = "keys = select.epoll(); keys.register(0, 1); print(libc.epoll_wait(keys.fileno(), room, 1, -1)); os.read(0, 1)";
    for wait in [with_a_timer, endless] {
        let Some(project) = in_python(&format!("{start}\n{wait}"), "x") else { return };
        assert_eq!(last_rows(&project.in_edition_1()), ["ready", "1"], "{wait}");
    }
}

#[test]
fn time_stands_still_while_a_thread_runs_and_equal_deadlines_keep_their_order() {
    let script = "
def sleep(name, first):
    time.sleep(first); time.sleep(1 - first); print(name, now(), end=' ')
for name, first in [('c', 0.75), ('a', 0.25), ('b', 0.5)]:
    threading.Thread(target=sleep, args=(name, first)).start()
sum(range(3_000_000)); print(now(), end=' ')";
    let Some(project) = in_python(script, "") else { return };
    assert_eq!(last_rows(&project), ["0.0 a 1.0 b 1.0 c 1.0"]);
}

#[test]
fn a_program_that_spins_gets_on() {
    for (spin, expected) in [
        ("while time.time() % 100 < 2: pass\nprint(now(), round(time.process_time()))", "2.0 2"),
        (
            "def spin():\n while time.time() % 100 < 1: time.sleep(0)\n\
             other = threading.Thread(target=spin); other.start(); spin(); other.join(); print(now())",
            "1.0",
        ),
        // It sees the key at the end of its next creep.
        (
            "tty.setcbreak(0)\nwhile not select.select([0], [], [], 0)[0]: pass\nprint(now())",
            "1.01",
        ),
        // As Rust's `wait_timeout_while` does, it waits until the deadline has passed.
        (
            "end = time.monotonic_ns() + 500_000_000\n\
             while (left := end - time.monotonic_ns()) >= 0: time.sleep(left / 1e9)\nprint(time.monotonic_ns() - end)",
            "1",
        ),
    ] {
        let Some(project) = in_python(spin, "x") else { return };
        let screen = project.in_edition_1().screen();
        assert!(screen.lines().any(|row| row.trim_start_matches('x') == expected), "{screen}");
    }
}

#[test]
fn a_query_is_answered_before_any_time_passes() {
    let script = r"stty -icanon -echo; printf '\e[6n'; read -t 0.001 -d R place; echo ${place#??} $(now); read";
    assert_eq!(last_rows(&bash(script, "")), ["1;1 00.000"]);
}

#[test]
fn a_script_that_spins_on_date_gets_on() {
    let script = "until [ $(date +%1N) = 1 ]; do :; done; echo done";
    assert_eq!(Project::shell(script, "").under_the_clock().screen(), "done\n");
}

#[test]
fn the_date_is_the_same_in_every_child() {
    let script = "date; (sleep 1; sh -c date) & sleep 2; date; wait";
    let project = Project::shell(script, "").with_config("clock = '2024-02-29T23:59:58Z'");
    assert_eq!(
        project.screen(),
        "Thu Feb 29 23:59:58 UTC 2024\nThu Feb 29 23:59:59 UTC 2024\nFri Mar  1 00:00:00 UTC 2024\n"
    );
}

#[test]
fn random_bytes_come_from_the_seed_and_differ_between_processes() {
    let script = "for device in urandom urandom random; do head -c4 </dev/$device | od -An -tx1; done; \
                  mktemp -u XXXXXXXX; mktemp -u XXXXXXXX; echo $SRANDOM; head -c 3000000 /dev/urandom | cksum";
    let [first, again, other] = ["", "seed = 0", "seed = 1"]
        .map(|seed| bash_with_lines(script, "").with_config(seed).screen());
    assert_eq!(first, again);
    let all: std::collections::HashSet<&str> = first.lines().chain(other.lines()).collect();
    assert_eq!(all.len(), 14, "{first}{other}");
    assert!(first.ends_with(" 3000000\n"), "{first}");
}

#[test]
fn a_read_of_random_bytes_is_not_moved_by_reads_of_other_lengths() {
    let last_of = |lengths: &str, config: &str| {
        let script = format!(
            "device = os.open('/dev/urandom', 0)\nprint([os.read(device, n) for n in {lengths}][-1].hex())"
        );
        Some(in_python(&script, "")?.with_config(config).screen())
    };
    assert_eq!(last_of("[16]", ""), last_of("[32, 16]", ""));
    assert!(
        python().is_none() || last_of("[16]", "edition = 2") != last_of("[32, 16]", "edition = 2")
    );
}

#[test]
fn a_read_times_out_on_any_copy_of_the_terminal() {
    for copy in
        ["os.dup2(0, 7)", "os.dup2(1, 7, False)", "fcntl.fcntl(0, fcntl.F_DUPFD, 9)", "os.dup(2)"]
    {
        let script = format!(
            "import fcntl, termios; tty.setcbreak(0); modes = termios.tcgetattr(0)
modes[6][termios.VMIN] = 0; modes[6][termios.VTIME] = 1; termios.tcsetattr(0, termios.TCSANOW, modes)
copy = {copy}\nfor count in range(1, 99): os.read(copy, 1); print(count, end='\\r')"
        );
        let Some(project) = in_python(&script, "<wait 5s>") else { return };
        assert_eq!(last_rows(&project)[1], "50", "{copy}");
    }
}

#[test]
fn the_threads_of_python_take_turns_at_its_start() {
    // Each `stat` lets another thread have the interpreter, if that is quick enough.
    let script = "order = []
def work(name):
    for _ in range(30): os.stat('/'); order.append(name)
threads = [threading.Thread(target=work, args=name) for name in 'abc']
for thread in threads: thread.start()
work('m'); [thread.join() for thread in threads]; print(len(order), *order, sep='')";
    let Some(project) = in_python(script, "") else { return };
    project.accepted().run(&["--repeat", "8"]).exits(0);
}

#[test]
fn a_shell_suspends_and_resumes_a_sleep() {
    let keys = "sleep 50; date +%T<Enter><wait 10s>\n<C-z>\nfg; date +%T<Enter>";
    let project = Project::pressing(&["bash", "--norc"], keys)
        .under_the_clock()
        .with_config("env.PS1 = '$ '");
    let screen = project.screen();
    assert!(screen.contains("Stopped") && screen.contains("\n00:00:51\n"), "{screen}");
    bash("sleep 50", "<wait 1s><C-z>").run(&[]).exits(1).says("was suspended");
}

#[test]
fn ctrl_c_needs_no_reader_and_prompt_has_a_say() {
    let forever = bash("mkfifo idle; read <idle", "<C-c>");
    assert!(forever.screen().ends_with("⟦signal INT⟧\n"));
    let script = "exec 3<&0; cat <&3 | while sleep 3; printf \"$(now)> \"; read; do :; done";
    let project = bash_with_lines(script, "a\n").with_config("prompt = '> '\nat_end = 'stop'");
    assert_eq!(project.screen(), "03.000> a\n06.000> ⟦stopped⟧\n");
    let wrong = bash_with_lines("read -p '? '", "a\n").with_config("prompt = '> '");
    wrong.run(&["show", "a"]).exits(0).says("`prompt` did not match").never_says("clock = true");
}

#[test]
fn a_step_that_cannot_end_is_broken_with_its_cause() {
    for (script, keys, timeout, cause) in [
        ("sleep 100000; read", "x", 60, "neither turned to the terminal nor ended in a day"),
        ("while sleep 30000; do :; done", "x", 60, "neither turned to the terminal"),
        ("read", "<wait \"never\">", 60, "`never` before it fell asleep for good, after 0 s"),
        (
            "while read -t 0.001; [ $? ]; do :; done",
            "<wait \"never\">",
            1,
            "s of its own time, which took all of the `timeout` of 1 s",
        ),
        ("stty -icanon; sleep 1000000", "<wait 1s>ab", 60, "did not read what was typed"),
        (
            "yes >/dev/null & read",
            "x",
            1,
            "the process `yes` kept running, so the program's time stood still",
        ),
    ] {
        bash(script, keys).run(&["--timeout", &timeout.to_string()]).exits(1).says(cause);
    }
}

#[test]
fn an_hour_of_sleeps_works_in_every_command() {
    let script = "for _ in 1 2 3; do sleep 3600; read -p \"$(date +%H) yes or no? \" answer && echo $answer $SRANDOM; done; true";
    let project = Project::executable(&["bash", "-c", script], "yes\n")
        .under_the_clock()
        .with_config("sandbox = true");
    (0..20).for_each(|number| _ = project.write(&format!("sessions/{number}.in"), "no\n"));
    let project = project.accepted();
    project
        .run(&["--repeat", "2", "--jobs", "21"])
        .exits(0)
        .says("21 passed")
        .never_says("warning");
    crate::project::run(&mut project.cargo_test(&[])).exits(0).says("ok");
    project.run(&["explore", "--runs", "5"]).exits(0).never_says("broken");
    project.run(&["compare", "a", "--generate", "5", "--", "bash", "-c", script]).exits(0);
    let hurried = script.replace("3600", "60");
    project.run(&["compare", "a", "--", "bash", "-c", &hurried]).exits(1).says("00 yes or no?");
    project.run_typing("no\n", &["record", "typed"]).exits(0).says("The replay matches");
}
