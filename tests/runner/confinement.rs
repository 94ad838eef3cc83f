//! `confine = true`: what a run can and cannot reach, with and without the clock.

use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rustix::process::Signal;
use rustix::pty;

use crate::project::{
    HANG, PLAIN_UNIX, Project, RUNNER, checkout, end_of, python, run, send, start_quietly,
    wait_until,
};

const CLOCKS: [&str; 2] = ["clock = false\ntimeout = 300", "clock = true\ntimeout = 300"];

/// What `reach.py` prints, and whether the decoy files are as they were. All decoys are made here.
fn reach(python: &str, ways: &str, settings: &str) -> (String, bool) {
    let script = checkout().join("tests/fixture/reach.py");
    let project = Project::executable(&[python, script.to_str().unwrap(), ways], "");
    project.configure("sandbox = true\npass_env = ['*']").configure(settings);
    let decoys = project.write("decoys/file", "kept").write("decoys/in/file", "").path("decoys");
    let before = project.contents_of("decoys");
    let mut process = Command::new("cat").stdin(Stdio::piped()).process_group(0).spawn().unwrap();
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let name = SocketAddr::from_abstract_name(decoys.to_str().unwrap()).unwrap();
    let _streams = [UnixListener::bind(decoys.join("stream")), UnixListener::bind_addr(&name)]
        .map(Result::unwrap);
    let _datagrams = UnixDatagram::bind(decoys.join("datagram")).unwrap();
    let memory = tempfile::NamedTempFile::new_in("/dev/shm").unwrap();
    let terminal =
        pty::openpt(pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY | pty::OpenptFlags::CLOEXEC)
            .unwrap();
    pty::unlockpt(&terminal).unwrap();

    let mut show = project.command_of(
        "sh".as_ref(),
        "sh",
        &["-c", "exec \"$0\" show a 9>>decoys/in/file", RUNNER],
    );
    show.env("DECOYS", &decoys)
        .env("MEMORY", memory.path())
        .env("PROCESS", process.id().to_string());
    show.env("TERMINAL", pty::ptsname(&terminal, Vec::new()).unwrap().to_str().unwrap());
    show.env("TCP", tcp.local_addr().unwrap().port().to_string());
    show.env("UDP", udp.local_addr().unwrap().port().to_string());
    let shown = run(&mut show).exits(0).stdout;
    process.kill().and_then(|()| process.wait()).unwrap();
    (shown, project.contents_of("decoys") == before)
}

#[test]
fn every_way_out_works_unconfined_and_none_confined() {
    let Some(python) = python() else { return };
    let (shown, is_untouched) = reach(&python, "outside", "");
    assert!(shown.starts_with("failed:\n") && !is_untouched, "{shown}");
    for clock in CLOCKS {
        let (shown, is_untouched) = reach(&python, "outside", &format!("confine = true\n{clock}"));
        assert!(shown.ends_with("\nworked:\n") && is_untouched, "{clock}: {shown}");
    }
}

#[test]
fn all_that_is_its_own_works() {
    let Some(python) = python() else { return };
    for clock in CLOCKS {
        let (shown, _) = reach(&python, "own", &format!("confine = true\n{clock}"));
        assert!(shown.starts_with("failed:\n"), "{clock}: {shown}");
    }
}

#[test]
fn only_what_is_writable_may_change_whatever_home_says() {
    let script = "for file in ~/note ~/cache/a log other; do echo x 2>/dev/null >>$file && echo ${file##*/}; done; true";
    let project = Project::shell(script, "");
    project.configure("confine = true\npass_env = ['HOME']\nwritable = ['~/cache', 'log']");
    let home = project.write("home/note", "").write("log", "").path("home");
    assert_eq!(project.run_with("HOME", home.to_str().unwrap(), &["show", "a"]).stdout, "a\nlog\n");
}

#[test]
fn shared_memory_that_a_run_has_made_is_removed() {
    let project = Project::shell("mktemp -p /dev/shm", "").with_config("confine = true");
    let made = project.screen();
    assert!(made.starts_with("/dev/shm/") && !std::path::Path::new(made.trim()).exists(), "{made}");
}

#[test]
fn a_program_that_waits_for_the_guard_is_not_taken_to_be_at_rest() {
    let script = "stty -echo; exec 3<&0; while read a; do (for n in $(seq 30); do : >$n; done; echo done) & done";
    for clock in CLOCKS {
        let project = Project::pressing(&["sh", "-c", script], &"<Enter>\n".repeat(10));
        let project = project.with_config("sandbox = true").with_config(clock).accepted();
        project.configure("confine = true").run(&["--repeat", "5"]).exits(0);
    }
}

#[test]
fn an_alarm_is_still_waited_for() {
    let Some(python) = python() else { return };
    let script = "import signal; signal.signal(14, lambda *_: print('rang')); signal.setitimer(0, 0.3); input()";
    let project =
        Project::executable(&[&python, "-c", script], "x\n").with_config("confine = true");
    assert_eq!(project.screen(), "rang\nx\n");
}

#[test]
fn a_failure_after_a_denial_says_so() {
    let project =
        Project::shell("read a; touch {root}/kept/new 2>/dev/null || kill -SEGV $$", "x\n");
    project.write("kept/file", "").configure("sandbox = true\nconfine = true");
    let report = project.run(&[]).exits(1);
    report
        .says("may be caused by the confinement, which did not let the program change kept/new")
        .says("`writable = [\"kept\"]`");
}

#[test]
fn the_processes_of_a_killed_runner_are_ended() {
    let project = Project::shell(&format!("setsid sleep 999 & echo $! >id; {HANG}"), "");
    project.write("id", "").configure("confine = true\nwritable = ['id']\ntimeout = 999");
    let runner = start_quietly(&mut project.command(&[]));
    wait_until("it has started", || project.read("id").ends_with('\n'));
    send(Signal::KILL, &runner);
    end_of(runner);
    wait_until("it has gone", || !project.is_alive("id"));
}

#[test]
fn where_it_cannot_be_enforced_nothing_runs() {
    let project = Project::shell("touch ran", "").with_config("confine = true");
    project
        .run_with(PLAIN_UNIX, "1", &[])
        .exits(2)
        .says("session.toml:2: a run cannot be confined here");
    assert!(!project.has("ran"));
}

#[test]
fn a_name_that_is_too_long_gets_the_error_that_the_kernel_would_give() {
    let project = Project::shell("mkdir $(printf %05000d 0) 2>&1 | tail -c 19", "");
    assert_eq!(project.with_config("confine = true").screen(), "File name too long\n");
}
