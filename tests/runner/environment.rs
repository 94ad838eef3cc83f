//! What keeps an ordinary program the same for every caller: pagers, hash seeds and a fresh home.

use crate::project::{Project, python, run};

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
    let inheriting = Project::shell("echo $XDG_CONFIG_HOME", "");
    assert_eq!(inheriting.run_with("XDG_CONFIG_HOME", "/mine", &["show", "a"]).stdout, "/mine\n");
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
