//! What `/proc` does not plainly show: each frame is exact all the same, or comes with a warning.

use std::io::Write;
use std::os::unix::net::UnixListener;
use std::time::Duration;

use crate::project::{FIXTURE, Project, RUNNER, run, skip};

#[test]
fn a_timer_that_sends_a_signal_is_waited_for_and_the_program_notices_nothing_else() {
    for call in ["setitimer", "timer_create"] {
        for (wait, interrupted) in [("read", ""), ("select", ""), ("epoll", "interrupted\n")] {
            let ask = format!("ask-by:{wait}");
            let acts = ["ask", call, &ask, "answer", &ask, "answer"];
            assert_eq!(
                Project::on_terminal(&acts, "a\nb\nc\n").without_the_clock().screen(),
                format!("a\ndone\n{interrupted}b\ngot b\nc\ngot c\n"),
                "{call} in {wait}"
            );
        }
    }
    let frames =
        Project::with_keys(&["raw", "key", "setitimer", "key"], "x").without_the_clock().screen();
    assert!(frames.contains("⟦keys x⟧\ndone\n"), "{frames}");
}

#[test]
fn the_limit_of_timeout_is_not_waited_for() {
    let project = Project::executable(&["timeout", "--foreground", "4.9", "head", "-1"], "a\n")
        .without_the_clock();
    assert_eq!(project.screen(), "a\na\n");
}

#[test]
fn two_connections_are_no_socket_pair() {
    let project =
        Project::on_terminal(&["await-server", "say:> ", "ask"], "x\n").without_the_clock();
    let server = UnixListener::bind(project.path("server")).unwrap();
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(200));
        let mut clients = [(); 2].map(|()| server.accept().unwrap().0);
        clients[1].write_all(b"hi").unwrap();
    });
    assert_eq!(project.screen(), "replied\n> x\n");
}

#[test]
fn a_timed_wait_is_still_seen_after_a_stop() {
    let project = Project::on_terminal(&["say:go\n", "stop-soon", "poll-for:1400", "ask"], "x\n")
        .without_the_clock();
    assert_eq!(project.screen(), "go\ntimed out\nx\n");
}

#[test]
fn a_query_is_answered_only_once_the_program_sleeps() {
    let project =
        Project::with_keys(&["raw", "query-and-work", "key", "answer"], "").in_edition_1();
    assert!(project.screen().contains("not yet\ngot \\u{1b}[1;1R\n"));
}

#[test]
fn a_program_that_hangs_at_its_last_prompt_gets_a_warning_and_one_that_polls_does_not() {
    const STOPPED: &str = "prompt = '> '\nat_end = 'stop'\ntimeout = 2";
    for hang in ["sleep:600000", "spin"] {
        let project =
            Project::on_terminal(&["say:> ", "ask", "say:> ", hang], "x\n").without_the_clock();
        let project = project.with_config(STOPPED).accepted();
        project.run(&[]).exits(0).says("showed `prompt`, but was not reading");
    }
    let polls = "printf '> '; until read -t 0; do sleep 0.03; done; read a";
    let project = Project::executable(&["bash", "-c", &format!("{polls}; {polls}")], "x\n")
        .without_the_clock();
    assert_eq!(project.with_config(STOPPED).screen(), "> x\n> ⟦stopped⟧\n");
}

#[test]
fn a_pause_after_what_looks_like_a_prompt_is_waited_out() {
    let project = Project::on_terminal(&["say:> ", "sleep:1500", "say:now> ", "ask"], "x\n")
        .without_the_clock();
    assert_eq!(project.with_config("prompt = '> '").screen(), "> now> x\n");
}

#[test]
fn a_process_that_proc_hides_gives_a_guess_and_no_timeout() {
    let project = Project::executable(&["./hidden", "hide", "say:> ", "ask", "answer"], "x\n")
        .without_the_clock();
    project.set_mode("", 0o755).copy_in(&FIXTURE, "hidden");
    project.copy_in(RUNNER, "runner");
    let as_nobody = |command: &str| {
        let script = format!(
            "mount -t proc -o hidepid=2 proc /proc && \
             exec setpriv --reuid 65534 --regid 65534 --clear-groups {command}"
        );
        run(&mut project.command_of(
            "env".as_ref(),
            "env",
            &["unshare", "--mount", "sh", "-c", &script],
        ))
    };
    if as_nobody("true").status != Some(0) {
        return skip("/proc cannot be mounted anew");
    }
    assert_eq!(as_nobody("./runner show a").exits(0).says("a guess").stdout, "> x\ngot x\n");
}

#[test]
fn a_stopped_child_is_not_taken_for_an_ended_one() {
    let project = Project::shell("(sleep 0.1; kill -CONT $$) & kill -STOP $$; echo went on", "")
        .without_the_clock();
    assert_eq!(project.screen(), "went on\n");
    let stays_stopped = Project::shell("kill -STOP $$", "").without_the_clock();
    stays_stopped.run(&["--timeout", "0.3"]).exits(1).says("timed out");
}

#[test]
fn a_job_that_is_set_aside_lets_the_shell_go_on_and_its_timer_is_seen_after_fg() {
    // Elsewhere `poll` is `ppoll`, whose time stands still while it is stopped.
    let millis = if cfg!(target_arch = "x86_64") { 3900 } else { 3000 };
    let keys = format!("\"$JOB\" poll-for:{millis} ask<Enter><C-z>sleep 3<Enter>fg<Enter>");
    let project = Project::pressing(&["bash", "--norc"], &keys).without_the_clock();
    project.configure(&format!("env = {{ JOB = '{}', HISTFILE = '/dev/null' }}", *FIXTURE));
    assert!(project.screen().contains("\ntimed out\n"));
}

#[test]
fn a_socket_pair_beside_the_terminal_is_no_connection() {
    let Some(python) = crate::project::python() else { return };
    let script = "import select, socket
one, other = socket.socketpair()
print('go'); select.select([0, one], [], []); print(input())";
    let project = Project::executable(&[&python, "-c", script], "x\n").without_the_clock();
    assert_eq!(project.screen(), "go\nx\nx\n");
}
