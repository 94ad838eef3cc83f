//! The system calls under the clock, what it refuses, and the world outside the session.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::project::{
    PLAIN_UNIX, Project, RUNNER, assert_message, checkout, end_of, is_installed, python, run, send,
    start_quietly, wait_until,
};

/// Static, so that nothing could be preloaded into it.
pub fn compile(name: &str, project: &Project) {
    let mut compiler = Command::new("cc");
    compiler
        .args(["-Wall", "-Wextra", "-Werror", "-static", "-pthread", "-o"])
        .arg(project.path(name));
    run(compiler.arg(checkout().join(format!("tests/fixture/{name}.c")))).exits(0);
}

fn timed_calls() -> Project {
    let project = Project::executable(&["./timed_calls"], "").without_the_clock();
    compile("timed_calls", &project);
    project
}

#[test]
fn each_timed_call_gives_what_it_gives_in_real_time_and_needs_no_privileges() {
    // The prompt keeps a slow machine from guessing that a sleep is a wait for input.
    let project = timed_calls().in_edition_2().with_config("timeout = 60\nprompt = 'never shown'");
    let real = project.run(&["show", "a"]).exits(0).stdout;
    project.configure("clock = true");
    let exact = run(&mut project.unprivileged(&["show", "a"])).exits(0).stdout;
    let results = |lines: &str| -> Vec<String> {
        lines.lines().map(|line| line.split('|').next().unwrap().to_owned()).collect()
    };
    assert_eq!(results(&exact), results(&real));
    // In edition 3 the readings add microseconds, which move no deadline.
    let rounded = |lines: &str| {
        let round = |number: &regex::Captures| format!("{:.0}", number[0].parse::<f64>().unwrap());
        regex::Regex::new(r"[\d.]+e-\d+|\d+\.\d+").unwrap().replace_all(lines, round).into_owned()
    };
    let latest = project.edit("sessions/session.toml", "edition = 2", "edition = 3").screen();
    assert_eq!(rounded(&latest), rounded(&exact));
    project.edit("sessions/session.toml", "edition = 3", "edition = 2");
    project.configure("args = ['clocks']");
    assert_message("timed_calls", &(exact + &project.screen()));
}

#[test]
fn the_clock_stands_for_a_thread_that_another_has_woken_however_many_sleep() {
    let project = Project::executable(&["./wakes"], "").under_the_clock();
    compile("wakes", &project);
    let ways = ["lock", "pipe", "thread signal", "process signal", "moved lock"];
    for sleepers in ["0", "40"] {
        project.write(
            "sessions/session.toml",
            format!("command = ['./wakes', '{sleepers}']\nclock = true"),
        );
        let shown =
            project.run(&["show", "a", "--timeout", "300", "--trace", "trace.txt"]).exits(0);
        assert_eq!(shown.stdout, ways.map(|way| format!("{way}: 0 ms\n")).concat());
        let trace = project.read("trace.txt");
        assert!(trace.matches("presumably").count() > 400, "most looks are quick: {trace}");
    }
}

/// Answers each line after 0.3 s.
fn serve<S: std::io::Read + Write + Send + 'static>(
    mut accept: impl FnMut() -> S + Send + 'static,
) {
    std::thread::spawn(move || {
        loop {
            let mut client = BufReader::new(accept());
            while client.read_line(&mut String::new()).is_ok_and(|length| length > 0) {
                std::thread::sleep(Duration::from_millis(300));
                let _ = client.get_mut().write_all(b"answer\n");
            }
        }
    });
}

#[test]
fn a_reply_from_outside_is_awaited_in_real_time_and_an_idle_connection_is_not() {
    let Some(python) = python() else { return };
    let folder = Project::empty();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let unix = UnixListener::bind(folder.path("socket")).unwrap();
    let addresses = [
        format!("AF_INET, ('127.0.0.1', {})", tcp.local_addr().unwrap().port()),
        format!("AF_UNIX, {:?}", folder.path("socket")),
    ];
    serve(move || tcp.accept().unwrap().0);
    serve(move || unix.accept().unwrap().0);
    for address in addresses {
        let script = format!(
            "from socket import *; import time\nfamily, address = {address}\n\
             server = socket(family); server.settimeout(2); server.connect(address)\n\
             for _ in 'ab': server.send(b'ask\\n'); print(server.recv(9)); time.sleep(3600)\n\
             print(time.strftime('%H:%M'))"
        );
        let project = Project::executable(&[&python, "-c", &script], "").under_the_clock();
        let shown = project.run(&["show", "a"]).exits(0).says("the timing was not exact");
        assert_eq!(shown.stdout, "b'answer\\n'\nb'answer\\n'\n02:00\n");
    }
}

#[test]
fn no_timeout_fires_while_a_reply_from_outside_is_arriving() {
    let Some(python) = python() else { return };
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        let mut client = listener.accept().unwrap().0;
        BufReader::new(&client).read_line(&mut String::new()).unwrap();
        for (word, pause) in [("one ", 20), ("two ", 1500), ("three", 0)] {
            client.write_all(word.as_bytes()).unwrap();
            std::thread::sleep(Duration::from_millis(pause));
        }
    });
    let script = format!(
        "import socket, time; server = socket.create_connection(('127.0.0.1', {}), 30)\n\
         server.send(b'ask\\n'); print(server.makefile().read()); time.sleep(3600)",
        address.port()
    );
    let project = Project::executable(&[&python, "-c", &script], "").under_the_clock();
    let shown = project.run(&["show", "a"]).exits(0);
    assert_eq!(shown.stdout, "one two three\n");
    shown.says(&format!("a reply from {address}, outside the session")).says("services");
}

#[test]
fn a_server_inside_the_session_keeps_its_time() {
    let Some(python) = python() else { return };
    let script = "
import os, socket, time
listener = socket.create_server(('127.0.0.1', 0))
if not os.fork():
    time.sleep(100)
    client = listener.accept()[0]
    while client.recv(9): time.sleep(500); client.send(b'an'); client.send(b'swer')
    os._exit(0)
server = socket.create_connection(listener.getsockname())
for _ in range(30): server.send(b'ask'); answer = server.recv(6, socket.MSG_WAITALL)
print(answer, time.strftime('%T'))";
    let project = Project::executable(&[&python, "-c", script], "").under_the_clock();
    assert_eq!(project.screen(), "b'answer' 04:11:40\n");
}

#[test]
fn a_socket_whose_other_end_has_closed_awaits_nothing() {
    let Some(python) = python() else { return };
    let script = "
import socket, time
listener = socket.create_server(('127.0.0.1', 0))
connected = socket.create_connection(listener.getsockname()), listener.accept()[0]
listener.close()
for near, far in [connected, socket.socketpair()]:
    near.send(b'bye'); far.recv(9); far.close(); time.sleep(3600)
print(time.strftime('%T'))";
    let project = Project::executable(&[&python, "-c", script], "").under_the_clock();
    assert_eq!(project.screen(), "02:00:00\n");
}

#[test]
fn what_the_clock_cannot_work_in_is_refused_with_the_cause() {
    let project = Project::shell("./program", "").under_the_clock();
    project.copy_in("/bin/true", "program");
    project.run_with(PLAIN_UNIX, "1", &[]).exits(2).says("session.toml:2: `clock` needs Linux");
    project.set_mode("program", 0o4755).run(&[]).exits(1).says("`program`, which is setuid");

    let nested = Project::executable(&[RUNNER, "--root", project.path("").to_str().unwrap()], "");
    nested.under_the_clock().run(&[]).exits(1).says("which traces processes itself");
    if is_installed("strace") {
        let mut traced =
            project.command_of("strace".as_ref(), "strace", &["-fo", "/dev/null", RUNNER]);
        run(&mut traced).exits(2).says("already traced");
    }

    project.write("exit.s", ".globl _start\n_start: mov $1, %eax; xor %ebx, %ebx; int $0x80\n");
    let mut compiler = project.command_of(
        "cc".as_ref(),
        "cc",
        &["-m32", "-nostdlib", "-static", "exit.s", "-o", "program"],
    );
    let runs_here = run(&mut compiler).status == Some(0)
        && Command::new(project.path("program")).status().is_ok();
    if runs_here {
        project.run(&[]).exits(1).says("`program`, which is a 32-bit program");
    }
}

#[test]
fn a_call_that_a_container_denies_is_named() {
    let project = timed_calls().under_the_clock();
    compile("deny", &project);
    for (call, status, message) in [
        (libc::SYS_ptrace, 2, "`clock` needs ptrace, which was denied"),
        (libc::SYS_seccomp, 1, "cannot give the program a seccomp filter"),
        (libc::SYS_process_vm_writev, 1, "in Docker, add --cap-add SYS_PTRACE; otherwise"),
        (libc::SYS_pidfd_getfd, 1, "cannot reach the program's timerfd"),
        (
            libc::SYS_personality,
            0,
            "warning: the system refused to give the program the same addresses",
        ),
    ] {
        let args = [&call.to_string(), RUNNER, "show", "a"];
        run(&mut project.command_of(&project.path("deny"), "deny", &args))
            .exits(status)
            .says(message);
    }
}

#[test]
fn no_process_outlives_its_session_or_its_tracer() {
    let daemon = "setsid sh -c 'echo $$ > pid.new; mv pid.new pid; exec sleep 1000' &";
    let ended = Project::shell(&format!("{daemon} sleep 1"), "").under_the_clock();
    ended.screen();
    assert!(!ended.is_alive("pid"));

    let busy = daemon.replace("exec sleep 1000", "while :; do :; done");
    let script = format!("echo $PPID > supervisor; {busy} wait");
    let killed = Project::shell(&script, "").under_the_clock();
    let runner = start_quietly(&mut killed.command(&[]));
    wait_until("the daemon runs", || killed.has("pid"));
    // The supervisor would end the daemon too, and so would a runner that saw the supervisor die.
    send(Signal::STOP, &runner);
    let supervisor = Pid::from_raw(killed.read("supervisor").trim().parse().unwrap()).unwrap();
    kill_process(supervisor, Signal::KILL).unwrap();
    send(Signal::KILL, &runner);
    end_of(runner);
    wait_until("the daemon has gone", || !killed.is_alive("pid"));
}
