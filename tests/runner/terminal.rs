//! Executables on a pseudo-terminal: each line is typed at the right moment, and nothing is left.

use std::process::{Command, Stdio};

use rustix::process::Signal;

use crate::project::{
    FIXTURE, HANG, MAZE, Project, RUNNER, checkout, is_installed, is_plain_unix, run, send,
    toml_list, wait_until,
};

#[test]
fn the_maze_binary_gives_the_in_memory_goldens() {
    let project = Project::empty();
    run(Command::new("cp")
        .arg("-R")
        .args(["sessions", "snapshots"].map(|top| checkout().join(top)))
        .arg(project.path("")))
    .exits(0);
    project.write("sessions/session.toml", format!("command = {}", toml_list(&[MAZE])));
    if is_plain_unix() {
        project.configure("\nprompt = '> '");
    }
    project.run(&["--repeat", "3"]).exits(0).says("on a terminal").never_says("guess");
}

#[test]
fn the_maze_writes_no_png_to_a_terminal_named_as_a_file() {
    let draw = |format| {
        Project::executable(&[MAZE, "draw", "--format", format, "--out", "/dev/tty"], "").screen()
    };
    assert!(
        draw("png").contains("PNG is not written to a terminal") && draw("text").starts_with("###")
    );
}

#[test]
fn every_style_of_reader_is_answered_in_its_place() {
    for ask in [
        "ask",
        "ask-by:stdio",
        "ask-by:read",
        "ask-by:poll",
        "ask-by:select",
        "ask-by:epoll",
        "ask-by:nested-epoll",
    ] {
        let project = Project::on_terminal(
            &["say:Name: ", ask, "answer", ask, "answer", "say:> ", ask],
            "bob\nann\n",
        )
        .without_the_clock();
        assert_eq!(
            project.screen(),
            "Name: bob\ngot bob\nann\ngot ann\n> ⟦end of input⟧⟦end⟧\n",
            "{ask}"
        );
    }
}

#[test]
fn the_echo_waits_for_a_pause_or_a_timer() {
    let pauses = Project::on_terminal(&["say:a -> ", "sleep:200", "say:b? ", "ask"], "x\n")
        .without_the_clock();
    assert_eq!(pauses.prompting(r"b\? ").screen(), "a -> b? x\n");
    let has_timer = Project::on_terminal(&["print-later", "ask"], "x\n").without_the_clock();
    assert_eq!(has_timer.prompting(r"late\n").screen(), "late\nx\n");
}

#[test]
fn a_line_survives_a_program_that_discards_early_input() {
    assert_eq!(
        Project::on_terminal(&["say:? ", "sleep:50", "discard", "ask", "answer"], "x\n")
            .without_the_clock()
            .screen(),
        "? x\ngot x\n"
    );
}

#[test]
fn a_password_stays_off_the_screen_and_out_of_the_report() {
    let project = Project::on_terminal(
        &["say:Password: ", "sleep:50", "echo-off", "ask", "length"],
        "secret\n",
    )
    .in_edition_1()
    .accepted();
    assert_eq!(project.screen(), "Password: got 6 bytes\n");
    project
        .write("sessions/a.in", "secrets\n")
        .run(&[])
        .exits(1)
        .says("a hidden line")
        .never_says("secret");
}

#[test]
fn long_lines_arrive_whole() {
    for length in [3999, 4000, 4001, 4095, 4096, 8000, 10_000] {
        let line = "é".repeat(length / 2) + &"x".repeat(length % 2);
        let project =
            Project::on_terminal(&["ask", "length", "ask", "answer"], &format!("{line}\nnext\n"));
        assert_eq!(project.screen(), format!("{line}\ngot {length} bytes\nnext\ngot next\n"));
    }
}

#[test]
fn control_keys_are_text_but_ctrl_d_is_refused() {
    let project = Project::on_terminal(&["ask", "length"], "a\x03\x13\x15\x7f\x1a\rb\n");
    assert_eq!(project.screen(), "a⟦03⟧⟦13⟧⟦15⟧⟦7f⟧⟦1a⟧⟦0d⟧b\ngot 8 bytes\n");
    project
        .write("sessions/a.in", "a\x04b\n")
        .run(&[])
        .exits(1)
        .says("sessions/a.in:1: a ^D byte cannot be typed");
}

#[test]
fn output_is_kept_to_the_last_byte_and_in_order() {
    assert_eq!(Project::on_terminal(&["say:bye"], "").screen(), "bye⟦end⟧\n");
    assert_eq!(
        Project::on_terminal(
            &["say:A", "warn:B", "say:C\r", "sleep:50", "say:\nD\r\n", "return:3"],
            "x\n"
        )
        .screen(),
        "ABC\nD\n⟦exit 3⟧\n⟦1 line not read⟧\n"
    );
    assert_eq!(Project::shell("seq 50000", "").screen().lines().count(), 50_000);
}

#[test]
fn shell_scripts_and_pipelines_work() {
    assert_eq!(
        Project::shell("printf 'Name: '; read name; echo hi $name", "bob\n").screen(),
        "Name: bob\nhi bob\n"
    );
    assert_eq!(
        Project::shell("cat | cat | sed -u s/^/=/", "a\nb\n").screen(),
        "a\n=a\nb\n=b\n⟦end of input⟧\n"
    );
    assert_eq!(
        Project::shell("read name </dev/tty; echo hi $name", "bob\n").screen(),
        "bob\nhi bob\n"
    );
    if is_installed("bash") {
        let script = "exec > >(cat); read -e -p 'Name: ' name; echo hi $name";
        assert_eq!(
            Project::executable(&["bash", "-c", script], "bob\n").screen(),
            "Name: bob\nhi bob\n"
        );
    }
}

#[test]
fn python_with_readline_gives_one_screen_in_any_environment() {
    if !is_installed("python3") {
        return;
    }
    let script = "import readline, getpass\nprint(len(input('Name: ')), len(getpass.getpass()))";
    let line = "é".repeat(3000);
    let project = Project::executable(&["python3", "-c", script], &format!("{line}\nsecret\n"));
    for (term, columns, locale) in
        [("xterm-256color", "20", "C"), ("vt100", "200", "de_DE.ISO-8859-1")]
    {
        let shown = run(project
            .command(&["show", "a"])
            .env("TERM", term)
            .env("COLUMNS", columns)
            .env("LC_ALL", locale));
        assert_eq!(shown.stderr.is_empty(), !is_plain_unix());
        assert_eq!(shown.stdout, format!("Name: {line}\nPassword: \n3000 6\n"));
    }
}

#[test]
fn node_readline_works_with_a_timer() {
    if !is_installed("node") {
        return;
    }
    let script = "const lines = require('readline').createInterface({ input: process.stdin, output: process.stdout });
        setTimeout(() => lines.question('Name: ', name => { console.log('hi ' + name); lines.close(); }), 200);";
    let project = Project::executable(&["node", "-e", script], "bob\n")
        .without_the_clock()
        .prompting("Name: ");
    assert_eq!(project.screen(), "Name: bob\nhi bob\n");
}

#[test]
fn no_daemon_outlives_a_session() {
    let project = Project::shell(
        "sleep 600 & echo $! >plain; (setsid sleep 600 & echo $! >daemon); read x; echo bye",
        "x\n",
    );
    assert_eq!(project.screen(), "x\nbye\n");
    assert!(!project.is_alive("plain") && !project.is_alive("daemon"));
}

#[test]
fn a_timeout_shows_the_screen_and_kills_even_a_daemon() {
    let project = Project::shell(
        "trap '' TERM HUP; setsid sleep 600 & echo $! >child; read x; echo thinking; while :; do :; done",
        "go\n",
    );
    project
        .run(&["--timeout", "2"])
        .exits(1)
        .says("timed out")
        .says("after typing `go`")
        .says("│ thinking");
    assert!(!project.is_alive("child"));
}

#[test]
fn interrupting_or_killing_the_runner_kills_even_a_daemon() {
    for is_polite in [true, false] {
        let script = format!("setsid sleep 600 & echo $! >new; mv new child; {HANG}");
        let project = Project::shell(&script, "");
        let mut runner = project
            .command(&["--timeout", "600"])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_until("the program starts", || project.has("child"));
        if is_polite {
            send(Signal::INT, &runner)
        } else {
            runner.kill().unwrap()
        }
        assert_eq!(runner.wait().unwrap().code(), is_polite.then_some(130));
        wait_until("the tree is gone", || !project.is_alive("child"));
        assert!(!project.has("snapshots"));
    }
}

#[test]
fn runaways_and_deaths_are_broken_with_their_cause() {
    for (act, cause) in [
        ("nag:again> ", "kept asking after the end of input"),
        ("c-nag", "kept asking after the end of input"),
        ("flood:0123456789\n", "limit of 64 MiB"),
        ("kill", "killed by signal 9"),
    ] {
        let project = Project::on_terminal(&[act], "");
        project.run(&["--timeout", "100"]).exits(1).says(cause);
        assert!(!project.has("snapshots"));
    }
}

#[test]
fn a_program_that_cannot_start_is_one_error() {
    for (program, remedy) in
        [("./missing", "correct the path"), ("missing", "install it"), ("./plain", "chmod +x")]
    {
        let project = Project::executable(&[program], "");
        let checked =
            project.write("plain", "").write("sessions/b.in", "").run(&[]).exits(2).says(remedy);
        assert_eq!(checked.all().matches("error: sessions/session.toml:1: cannot run").count(), 1);
    }
}

#[test]
fn a_periodic_timer_beside_a_prompt_is_no_guess() {
    let project =
        Project::on_terminal(&["tick", "say:> ", "ask", "say:> ", "ask", "answer"], "a\nb\n")
            .without_the_clock();
    assert_eq!(project.screen(), "> a\n> b\ngot b\n");
}

#[test]
fn a_periodic_timer_with_no_question_is_a_guess_that_prompt_makes_exact() {
    let project = Project::on_terminal(&["tick", "say:go\n", "ask-by:poll", "answer"], "a\n")
        .without_the_clock();
    project.write("snapshots/a.snap", "---\nsource: x\n---\ngo\na\ngot a\n");
    project
        .run(&["--timeout", "2", "--repeat", "2"])
        .exits(0)
        .says("the timing was a guess")
        .says("set `prompt`");
    run(&mut project.configure("timeout = 2").cargo_test(&[]))
        .exits(0)
        .says("the timing was a guess");
    project.configure(r"prompt = 'go\n'").run(&[]).exits(0).never_says("guess");
}

#[test]
fn a_program_that_cannot_be_inspected_gets_the_fallback() {
    let project = Project::executable(&["./hidden", "hide", "say:> ", "ask", "answer"], "a\n")
        .without_the_clock();
    project.copy_in(&FIXTURE, "hidden");
    assert_eq!(
        run(&mut project.unprivileged(&["show", "a"])).says("the timing was a guess").stdout,
        "> a\ngot a\n"
    );
    assert_eq!(
        run(&mut project.configure("prompt = '> $'").unprivileged(&["show", "a"])).all(),
        "> a\ngot a\n"
    );
}

#[test]
fn only_the_descriptors_that_the_runner_inherited_are_passed_on() {
    let project = Project::shell("cat <&7; ls -m /proc/$$/fd; :", "");
    let args = ["-c", "echo seven >file; exec \"$0\" show a 7<file", RUNNER];
    let shown = run(&mut project.command_of("sh".as_ref(), "sh", &args));
    let own = run(&mut project.command_of(
        "sh".as_ref(),
        "sh",
        &["-c", "exec 7<file; cat <&7; ls -m /proc/$$/fd; :"],
    ));
    assert_eq!(shown.stdout, own.stdout);
}

#[test]
fn the_environment_is_pinned_and_added_to() {
    let project = Project::shell(
        "echo $TERM $LANG $TZ $NO_COLOR ${LC_ALL-none} ${COLUMNS-none} ${MINE-none} $SEED",
        "",
    );
    let mut command = project.configure("env = { SEED = '1', TZ = 'CET' }").command(&["show", "a"]);
    command.envs([
        ("TERM", "xterm"),
        ("LANG", "fr_FR"),
        ("LC_ALL", "C"),
        ("COLUMNS", "9"),
        ("MINE", "kept"),
    ]);
    assert_eq!(run(&mut command).stdout, "dumb C.UTF-8 CET 1 none none none 1\n");
}
