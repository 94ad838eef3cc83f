//! `session.toml`: inheritance, filters, and the message for each mistake.

use crate::project::{Project, assert_message};

#[test]
fn without_a_named_program_nothing_is_run_or_written() {
    let project = Project::empty();
    project
        .write("sessions/a.in", "6\n")
        .run_with("INSTA_UPDATE", "always", &[])
        .exits(2)
        .says("program = \"maze\"");
    assert!(!project.has("snapshots"));
}

#[test]
fn env_and_filters_add_while_other_keys_replace() {
    let project = Project::executable(&["sh", "-c", "echo $0 $A $B one two"], "");
    project.configure("args = ['top']\nenv = { A = 'a', B = 'b' }\nfilters = [{ pattern = 'one', replace = '1' }]");
    project.write("sessions/in/session.toml", "args = ['in']\nenv.B = 'c'\n[[session.own.filters]]\npattern = 't(w)o'\nreplace = '${1}$$'");
    project.write("sessions/in/own.in", "").write("sessions/in/deeper/own.in", "");
    for (name, screen) in
        [("a", "top a b 1 two\n"), ("in/own", "in a c 1 w$\n"), ("in/deeper/own", "in a c 1 two\n")]
    {
        assert_eq!(project.run(&["show", name]).all(), screen);
    }
}

#[test]
fn program_and_command_replace_each_other_and_the_summary_names_both() {
    let project = Project::maze(&["basic"]);
    project.write(
        "sessions/sh/session.toml",
        "command = ['echo', 'hi there']\n[session.game]\nprogram = 'maze'",
    );
    project.write("sessions/sh/a.in", "").write("sessions/sh/game.in", "6\n");
    project.run(&[]).says("(`echo 'hi there'` on a terminal, maze in memory;");
    project.run(&["show", "sh/game"]).says("== Maze ==");
}

#[test]
fn a_skipped_session_says_why_and_keeps_its_golden() {
    let project = Project::maze(&["basic", "walls"]);
    project.configure("[session.walls]\nskip = 'under repair'").write("sessions/walls.in", "6\n");
    project.run(&[]).exits(0).says("skipped walls (under repair)").says("1 passed, 1 skipped");
    project.run(&["prune"]).says("Removed 0");
}

#[test]
fn filters_keep_the_link_to_the_typed_line() {
    let project = Project::in_memory(
        &["clock", "clock", "say:1> ", "ask", "clock", "say:2> ", "ask", "answer", "ask"],
        "x\ny\nz\n",
    );
    project.configure(r"filters = [{ pattern = 'It is \d+ now.\n', replace = '' }]");
    let project = project.accepted();
    project.run(&["--repeat", "3"]).exits(0);
    project
        .edit("snapshots/a.snap", "got y", "got q")
        .run(&[])
        .exits(1)
        .says("sessions/a.in:2")
        .says("`y` at `2> `");
}

#[test]
fn the_timeout_flag_wins_over_the_file() {
    let project = Project::in_memory(&["sleep:600000"], "");
    let report = project.configure("timeout = 1000").run(&["--timeout", "0.1", "--format", "json"]);
    report.exits(1).says("in 0.1 s").says("\"seconds\": 0.1,");
}

#[test]
fn each_mistake_gets_its_line_and_a_remedy() {
    let mistakes = [
        "comand = ['x']",
        "frobnicate = 1",
        "[sessions.basic]",
        "[session.basci]",
        "[session.v1.2]",
        "[session.basic]\nargz = []",
        "command = ['x']",
        "[session.basic]\ncommand = './game --easy'",
        "[session.basic]\ncommand = []",
        "[session.basic]\nprogram = 'maez'",
        "args = [1]",
        "timeout = 0",
        "timeout = '5s'",
        "timeout = inf",
        "env = { SEED = 1 }",
        "env = { SEED = '1' }",
        "sandbox = true",
        "sandbox = 'yes'",
        "files = ['save.txt']",
        "files = ['../save.txt']",
        "skip = true",
        "prompt = '(> '",
        "filters = [{ pattern = 'a' }]",
        "filters = [{ pattern = 'a', replacement = 'b' }]",
        "filters = [{ pattern = 'a', replace = '$5' }]",
        "prompt = \"\\d\"",
        "skip = “later”",
        "program = 'maze'",
    ];
    let report = |mistake: &&str| {
        let project = Project::maze(&["basic"]);
        let checked = project.write("sessions/v1.2.in", "").configure(mistake).run(&[]).exits(2);
        format!("{mistake}\n{}\n", checked.says("sessions/session.toml:").says("help: ").all())
    };
    assert_message("config_mistakes", &mistakes.iter().map(report).collect::<String>());
}

#[test]
#[cfg(target_os = "linux")]
fn a_prompt_may_end_in_a_comment() {
    let project = Project::on_terminal(&["tick", "say:> ", "ask", "answer"], "a\n");
    assert_eq!(project.configure(r"prompt = '(?x) >\  # comment'").screen(), "> a\ngot a\n");
}

#[test]
fn a_program_that_the_runner_lacks_stops_only_a_run_that_needs_it() {
    let project = Project::maze(&["basic"]).with_session("repl/a", "");
    project.write("sessions/repl/session.toml", "program = 'repl'\n");
    for command in [&["basic"][..], &["show", "basic"], &["accept", "basic"]] {
        project.run(command).exits(0);
    }
    project.run(&[]).exits(2).says("repl/session.toml:1: this runner has no program `repl`");
    assert!(!project.has("snapshots/repl"));
    project.write("sessions/repl/session.toml", "program = 'repl'\nskip = 'not here'\n");
    project.run(&[]).exits(0).says("1 passed, 1 skipped");
}
