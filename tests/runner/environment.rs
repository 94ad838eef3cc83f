//! What keeps an ordinary program the same for every caller: its variables, and the placeholders in them.

use crate::project::{Project, is_installed, python, run};

/// What a shell prints for `words`, when the runner has these variables.
fn echo(words: &str, settings: &str, variables: &[(&str, &str)]) -> String {
    let project = Project::shell(&format!("echo {words}"), "").with_config(settings);
    let mut show = project.command(&["show", "a"]);
    run(show.envs(variables.iter().copied())).exits(0).stdout.trim_end().to_owned()
}

#[test]
fn only_named_variables_pass() {
    let callers =
        [("AWS_KEY", "key"), ("DISPLAY", ":1"), ("HOME", "/mine"), ("TZ", "CET"), ("USER", "ann")];
    let words = "${AWS_KEY--} ${DISPLAY--} $HOME $TZ ${USER--} $LOGNAME $SHELL";
    for (settings, expected) in [
        ("", "- - [home] UTC user user /bin/sh"),
        ("pass_env = ['AWS_*']", "key - [home] UTC user user /bin/sh"),
        (
            "pass_env = ['A*Y']\n[session.a]\npass_env = ['DISPLAY']",
            "key :1 [home] UTC user user /bin/sh",
        ),
        ("pass_env = ['*']", "key :1 [home] UTC user user /bin/sh"),
        ("pass_env = ['HOME', 'TZ']", "- - /mine CET user user /bin/sh"),
        (
            "pass_env = ['*']\nenv = { AWS_KEY = false, USER = false }",
            "- :1 [home] UTC - user /bin/sh",
        ),
    ] {
        assert_eq!(echo(words, settings, &callers), expected, "{settings}");
    }
}

#[test]
fn tools_are_pointed_at_their_real_folders() {
    let project = Project::shell(
        "echo $PYTHONUSERBASE $RUSTUP_HOME $GOCACHE $LD_LIBRARY_PATH $COVERAGE_FILE",
        "",
    );
    let mut show = project.command(&["show", "a"]);
    show.env_clear().envs([
        ("PATH", "/bin"),
        ("HOME", "/h"),
        ("XDG_CACHE_HOME", "/c"),
        ("RUSTUP_HOME", "/r"),
    ]);
    show.envs([("LD_LIBRARY_PATH", "/l"), ("COVERAGE_FILE", "/f")]);
    assert_eq!(run(&mut show).stdout, "/h/.local /r /c/go-build /l /f\n");
}

#[test]
fn a_build_and_a_typed_variable_keep_the_callers_world() {
    let project = Project::pressing(
        &["sh", "-c", "cat built; echo ${WORD-unset}; read a; echo ${#a}"],
        "<env WORD><Enter>",
    );
    project.configure("styles = false\nbuild = ['sh', '-c', 'echo $HOME ${#WORD} >built']");
    let shown = run(project.command(&["show", "a"]).envs([("WORD", "sesame"), ("HOME", "/mine")]));
    shown.exits(0).says("/mine 6\nunset\n[env WORD]\n6\n");
}

#[test]
fn a_git_hook_does_not_lead_a_session_to_the_callers_repository() {
    if !is_installed("git") {
        return;
    }
    let commit = "git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m one";
    let project =
        Project::shell(&format!("git init -q -b main; {commit}; git rev-list --count HEAD"), "");
    project.configure("sandbox = true");
    let mut make = project.command_of("git".as_ref(), "git", &["init", "-q", "mine"]);
    run(make.env_clear().env("PATH", std::env::var_os("PATH").unwrap())).exits(0);
    let before = project.contents_of("mine");
    let mine = project.path("mine/.git");
    assert_eq!(project.run_with("GIT_DIR", mine.to_str().unwrap(), &["show", "a"]).stdout, "1\n");
    assert!(project.contents_of("mine") == before);
}

#[test]
fn a_failure_before_any_input_is_told_what_the_program_lacks() {
    let project = Project::shell("echo $0; read a; echo $1", "x\n").accepted();
    project.configure("args = ['sh', 'later']").run(&[]).exits(1).never_says("pass_env");
    project
        .edit("sessions/session.toml", "'sh'", "'first'")
        .run(&[])
        .exits(1)
        .says("`pass_env = [");
    for script in ["kill -9 $$", "echo no key; exit 1"] {
        Project::shell(script, "").run(&[]).exits(1).says("`pass_env = [").says("`home = ");
    }
    Project::shell("exit 1", "").run(&["record", "b"]).exits(1).says("`pass_env = [");
    Project::in_memory(&["return:1"], "").run(&[]).exits(1).never_says("pass_env");
}

#[test]
fn a_new_golden_that_names_its_caller_is_warned_of() {
    let warnings_for =
        |script: &str| Project::shell(script, "").run_with("USER", "ann", &[]).exits(1);
    warnings_for("echo /home/ann/x").says("the golden has `ann`, which is your user name");
    warnings_for("pwd").says("which is the root's path");
    if !rustix::system::uname().nodename().to_bytes().starts_with(b"localhost") {
        let unclocked = Project::shell("uname -n", "").without_the_clock();
        unclocked.run(&[]).says("which is this machine's name");
    }
    warnings_for("echo planned $USER ~").never_says("the golden has");
    let recorded = Project::shell("pwd", "").run(&["record", "b"]);
    recorded.exits(0).says("which is the root's path");
}

#[test]
fn mistakes_in_these_keys_name_their_line() {
    for (line, cause) in [
        ("env = { A = true }", "`A` must be text in quotes, or false"),
        ("pass_env = 'A'", "`pass_env` must be a list"),
        ("pass_env = ['A=1']", "`pass_env` must be a list of names"),
        ("home = true", "`home` must be a folder's path"),
        ("build = ['ls', '{home}']", "`{home}` means nothing in `build`"),
        ("writable = ['']", "each path in `writable`"),
    ] {
        Project::shell("true", "")
            .with_config(line)
            .run(&[])
            .exits(2)
            .says(&format!("session.toml:2: {cause}"));
    }
}

#[test]
fn no_pager_eats_a_key() {
    let script =
        r#"echo text | ${GIT_PAGER:-${MANPAGER:-${AWS_PAGER:-$PAGER}}}; read a; echo "got $a""#;
    let project = Project::shell(script, "yes\n");
    project
        .write("pager", "#!/bin/sh\ncat; dd bs=1 count=1 </dev/tty >/dev/null 2>&1\n")
        .set_mode("pager", 0o755);
    for variable in ["PAGER", "GIT_PAGER", "MANPAGER", "AWS_PAGER"] {
        assert_eq!(
            project.run_with(variable, "./pager", &["show", "a"]).stdout,
            "text\nyes\ngot yes\n"
        );
    }
    project.configure("env = { PAGER = './pager' }");
    assert_eq!(project.screen(), "text\nyes\ngot es\n");
}

#[test]
fn a_python_set_is_printed_in_one_order() {
    let Some(python) = python() else { return };
    let project =
        Project::executable(&[&python, "-c", "print(set('abcdefghijklm'))"], "").accepted();
    project.run_with("PYTHONHASHSEED", "random", &["--repeat", "3"]).exits(0);
    project.configure("env = { PYTHONHASHSEED = '1' }").run(&[]).exits(1);
}

#[test]
fn a_home_in_the_sandbox_is_fresh_and_has_no_inherited_folder() {
    let script = r#"cat ~/.lastplayer 2>/dev/null; echo ann >~/.lastplayer; echo "$HOME $XDG_CONFIG_HOME,$XDG_DATA_DIRS,$XDG_CACHE_HOME""#;
    let project = Project::shell(script, "").with_config("sandbox = true\nfiles = ['.lastplayer']");
    project.configure("env = { HOME = '{sandbox}', XDG_CACHE_HOME = '{sandbox}/cache' }");
    for _ in 0..2 {
        let mut show = project.command(&["show", "a"]);
        let shown = run(show.env("XDG_CONFIG_HOME", "/mine").env("XDG_DATA_DIRS", "/mine")).stdout;
        assert_eq!(shown, "[sandbox] ,,[sandbox]/cache\n⟦file .lastplayer⟧\nann\n");
    }
}

#[test]
fn the_sandbox_is_named_in_words_and_patterns() {
    let project = Project::executable(&["sh", "{sandbox}/ask.sh"], "x\n");
    project.write(
        "sessions/a.files/ask.sh",
        "test -d \"$1\" && printf '%s> ' \"$1\"; read a; echo \"$1/$a\"",
    );
    project.configure("sandbox = true\nargs = ['{sandbox}']\nprompt = '^{sandbox}> '");
    project.configure("filters = [{ pattern = '{sandbox}/', replace = '~/' }]");
    assert_eq!(project.screen(), "[sandbox]> x\n~/x\n");
}

#[test]
fn naming_a_sandbox_that_is_not_there_is_an_error() {
    for line in [
        "args = ['{sandbox}']",
        "env = { HOME = '{sandbox}' }",
        "prompt = '{sandbox}'",
        "filters = [{ pattern = '{sandbox}', replace = '' }]",
    ] {
        let failed = Project::shell("true", "").with_config(line).run(&[]).exits(2);
        failed.says("session.toml:2: `{sandbox}` is used").says("add `sandbox = true`");
    }
    Project::shell("cd {sandbox}", "").run(&[]).exits(2).says("session.toml:1: `{sandbox}`");
    let building =
        Project::shell("true", "").with_config("sandbox = true\nbuild = ['ls', '{sandbox}']");
    building.run(&[]).exits(2).says("session.toml:3: `{sandbox}` means nothing in `build`");
    assert_eq!(Project::shell("sandbox=mine; echo ${sandbox}", "").screen(), "mine\n");
    let overridden = Project::shell("echo $A", "").with_config("env = { A = '{sandbox}' }");
    assert_eq!(overridden.configure("[session.a]\nenv = { A = 'plain' }").screen(), "plain\n");
}
