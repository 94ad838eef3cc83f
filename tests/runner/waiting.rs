//! Programs that make it hard to know when they wait: each is typed at rightly, or with a warning.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::process::Command;
use std::time::Duration;

use rustix::process::Signal;

use crate::project::{
    FIXTURE, Project, RUNNER, checkout, end_of, is_installed, run, send, skip, start_quietly,
    wait_until,
};

const WORDS: &str = "one\ntwo\nthree\nquit\n";

/// A program of `tests/programs`, if its interpreter is installed.
fn real(interpreter: &str, file: &str, args: &[&str], typed: &str) -> Option<Project> {
    let file = checkout().join("tests/programs").join(file);
    let command = [&[interpreter, file.to_str().unwrap()], args].concat();
    is_installed(interpreter).then(|| {
        Project::executable(&command, typed).without_the_clock().with_config("timeout = 60")
    })
}

#[test]
fn node_answers_before_the_next_line_while_v8_has_timers_of_its_own() {
    let typed: String = (1..=6).map(|number| format!("{number}\n")).collect();
    let Some(project) = real("node", "node/allocates.js", &[], &typed) else { return };
    let turns: String = (1..=6).map(|number| format!("> {number}\n{number} of 200000\n")).collect();
    assert_eq!(project.screen(), turns + "> ⟦end of input⟧⟦end⟧\n");
}

#[test]
fn node_is_not_typed_at_while_it_awaits_a_server() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port().to_string();
    let Some(project) = real("node", "node/awaits-server.js", &[&port], WORDS) else { return };
    std::thread::spawn(move || {
        let mut client = server.accept().unwrap().0;
        let mut word = [0; 64];
        while let Ok(length @ 1..) = client.read(&mut word) {
            std::thread::sleep(Duration::from_millis(100));
            client.write_all(&word[..length]).unwrap();
        }
    });
    let turns =
        ["one", "two", "three"].map(|word| format!("Word: {word}\nThe server says {word}.\n"));
    assert_eq!(project.screen(), turns.concat() + "Word: quit\n");
}

#[test]
fn java_with_a_reader_thread_gets_one_line_a_turn_and_none_while_it_ends() {
    if !is_installed("javac") {
        return;
    }
    let classes = Project::empty();
    let source = checkout().join("tests/programs/java/ReaderThread.java");
    // Without its optimising compiler, javac is done in half the time.
    let mut javac = Command::new("javac");
    run(javac.args(["-J-XX:TieredStopAtLevel=1", "-d"]).args([classes.path(""), source])).exits(0);
    for pause in ["20", "0"] {
        let folder = classes.path("");
        let command = ["java", "-cp", folder.to_str().unwrap(), "ReaderThread", pause];
        let project =
            Project::executable(&command, WORDS).without_the_clock().with_config("timeout = 60");
        let expected = "> one\ngot one\n> two\ngot two\n> three\ngot three\n⟦1 line not read⟧\n";
        assert_eq!(project.screen(), expected);
    }
}

#[test]
fn a_python_timer_prints_before_the_next_line() {
    let file = "python/answers_on_a_timer.py";
    let Some(project) = real("python3", file, &[], "one\ntwo\n") else { return };
    assert_eq!(project.screen(), "one\ngot one\ntwo\ngot two\n⟦end of input⟧\n");
}

#[test]
fn a_wait_of_an_hour_beside_a_reader_is_no_guess() {
    let file = "python/reads_in_a_thread.py";
    let Some(project) = real("python3", file, &[], "one\nquit\n") else { return };
    assert_eq!(project.screen(), "> one\ngot one\n> quit\n");
}

#[test]
fn rare_timed_calls_beside_a_reader_are_waited_out() {
    for call in ["futex-waitv", "sigtimedwait"] {
        assert_eq!(
            Project::on_terminal(&[call], "x\n").without_the_clock().screen(),
            "late> x\ngot x\n",
            "{call}"
        );
    }
}

#[test]
fn a_read_that_gives_up_does_not_eat_the_first_line() {
    let project = Project::on_terminal(&["ask-the-terminal", "say:> ", "ask", "answer"], "x\n")
        .without_the_clock();
    assert_eq!(project.screen(), "> x\ngot x\n");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_32_bit_program_is_exact_in_read_and_a_guess_elsewhere() {
    if !is_installed("as") {
        return;
    }
    let call = |number, [b, c, d]: [&str; 3]| {
        format!("mov ${number}, %eax; mov ${b}, %ebx; mov ${c}, %ecx; mov ${d}, %edx; int $0x80\n")
    };
    let poll = call(168, ["stdin", "1", "-1"]);
    let echo =
        [call(3, ["0", "line", "2"]), call(4, ["1", "line", "2"]), call(1, ["0"; 3])].concat();
    for (wait, is_guess) in [("", false), (&*poll, true)] {
        let project = Project::executable(&["./old"], "x\n").without_the_clock();
        let data = ".data\nline: .long 0\nstdin: .long 0, 1\n";
        project.write("old.s", format!(".globl _start\n_start:\n{wait}{echo}{data}"));
        let build = "as --32 -o old.o old.s && ld -m elf_i386 -o old old.o";
        run(&mut project.command_of("sh".as_ref(), "sh", &["-c", build])).exits(0);
        if project.command_of(&project.path("old"), "old", &[]).output().is_err() {
            return skip("this kernel runs no 32-bit programs");
        }
        let shown = project.run(&["show", "a"]).exits(0);
        assert_eq!((&*shown.stdout, shown.stderr.contains("a guess")), ("x\nx\n", is_guess));
    }
}

#[test]
fn a_foreign_proc_gives_a_guess_and_no_timeout() {
    let project = Project::shell("printf '> '; read x; echo got $x", "x\n").without_the_clock();
    let in_namespace = |command: &[&str]| {
        let args = [&["--map-root-user", "--pid", "--fork"], command].concat();
        project.command_of("unshare".as_ref(), "unshare", &args)
    };
    if !in_namespace(&["true"]).output().is_ok_and(|output| output.status.success()) {
        return skip("no pid namespace can be made");
    }
    let shown = run(&mut in_namespace(&[RUNNER, "show", "a"])).exits(0).says("a guess");
    assert_eq!(shown.stdout, "> x\ngot x\n");
}

#[test]
fn a_tick_and_a_prompt_that_does_not_match_give_a_guess() {
    let project =
        Project::on_terminal(&["tick", "say:Name? ", "ask", "answer"], "x\n").without_the_clock();
    let shown = project.configure("prompt = '> '\ntimeout = 2").run(&["show", "a"]).exits(0);
    assert_eq!(
        shown.says("`prompt` did not match").says(r"prompt = '\? '").stdout,
        "Name? x\ngot x\n"
    );
}

#[test]
fn asking_after_the_end_is_not_waited_for_each_time() {
    // Half the timeout for each of 100 ends of input would be more than `end_of` allows.
    let project =
        Project::shell("while :; do printf 'again? '; read a; done", "").without_the_clock();
    project.configure("prompt = '> '\ntimeout = 2");
    assert_eq!(
        end_of(start_quietly(&mut project.command(&["--format=json", "--out=r"]))).code(),
        Some(1)
    );
    assert!(project.read("r").contains("kept asking after the end of input"));
}

#[test]
fn time_in_which_the_runner_is_suspended_does_not_count() {
    let script = ": >started; until [ -e go ]; do sleep 0.02; done; read x";
    let on_terminal = Project::shell(script, "x\n").without_the_clock();
    let in_build = Project::shell("read x", "x\n").without_the_clock();
    in_build.configure(&format!("build = ['sh', '-c', '{script} || :']\nbuild_timeout = 2"));
    let in_memory = Project::in_memory(&["say:hi", "await-file:go"], "");
    let projects = [on_terminal, in_build, in_memory];
    let runners = projects.each_ref().map(|project| {
        let runner = start_quietly(&mut project.command(&["--timeout=2", "show", "a"]));
        wait_until("it has started", || project.has("started"));
        send(Signal::STOP, &runner);
        runner
    });
    std::thread::sleep(Duration::from_millis(2200));
    runners.iter().for_each(|runner| send(Signal::CONT, runner));
    std::thread::sleep(Duration::from_millis(100));
    projects.iter().for_each(|project| _ = project.write("go", ""));
    assert_eq!(runners.map(|runner| end_of(runner).code()), [Some(0); 3]);
}

#[test]
fn no_ignored_signal_is_inherited() {
    let project =
        Project::executable(&["grep", "SigIgn", "/proc/self/status"], "").without_the_clock();
    let args = ["-c", "trap '' ALRM TSTP TTOU USR1; exec \"$0\" show a", RUNNER];
    let shown = run(&mut project.command_of("sh".as_ref(), "sh", &args)).stdout;
    let ignored = u64::from_str_radix(shown.strip_prefix("SigIgn:").unwrap().trim(), 16).unwrap();
    // The C library keeps two signals above these to itself.
    assert_eq!(ignored & 0x7fff_ffff, 0);
}

#[test]
fn a_guess_says_what_was_waited_on_and_its_suggestion_makes_it_exact() {
    let project = Project::on_terminal(&["tick", "say:go\n", "ask-by:poll", "answer"], "a\n")
        .without_the_clock();
    let guessed = project.configure("timeout = 2").run(&["show", "a"]).says("waiting on a timer");
    project.configure(guessed.stderr.split_once("Its screen suggests: ").unwrap().1);
    assert_eq!(project.screen(), "go\na\ngot a\n");
}

#[test]
fn a_flaky_run_says_what_was_waited_on_and_suggests_a_prompt() {
    let project = Project::executable(&[&FIXTURE, "tick", "say:Name: ", "ask", "clock"], "x\n")
        .without_the_clock();
    let checked = project.run(&["--repeat", "2"]).exits(1).says("flaky");
    checked.says("waiting on the terminal and on a timer").says("set prompt = ': '");
}
