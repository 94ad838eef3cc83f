//! `<include>`: shared steps, whose frames stay out of the goldens that use them.

use crate::project::{Project, assert_message};

const APP: &str = r#"stty -echo; printf '%s\a\nUser: ' "$BANNER"; read user; seq $LINES_SHOWN; printf 'Password: '; read password
printf '\033[2J\033[H\033]0;home\aWelcome, %s.\n' $user; while read line; do echo "did $line"; done"#;

fn app(keys: &str) -> Project {
    let project = Project::pressing(&["sh", "-c", APP], keys)
        .with_config("env = { BANNER = 'Sign in', LINES_SHOWN = '40' }");
    project.write(
        "sessions/login.steps",
        "# Signs in.\nbob<Enter>\n<expect \"Password\">\nsesame<Enter>\n",
    );
    project
}

#[test]
fn only_the_last_frame_is_kept_so_the_login_screen_may_change() {
    for settings in ["clock = false", "edition = 2", "edition = 2\nclock = true\ntimeout = 300"] {
        let project = app("<include \"login\">\n<Enter>").with_config(settings).accepted();
        if settings == "edition = 2" {
            assert_message("a_session_with_an_include", &project.screen());
        }
        project.edit("sessions/session.toml", "Sign in", "Log on").edit(
            "sessions/session.toml",
            "'40'",
            "'50'",
        );
        project.run(&[]).exits(0);
        project.edit("sessions/session.toml", "Welcome", "Hello");
        let report = project.run(&[]).exits(1).says("sessions/a.keys:1").says("Hello, bob");
        report
            .says("after the keys `<include \"login\">`, up to sessions/login.steps:4")
            .never_says("sesame");
    }
}

#[test]
fn included_steps_take_the_time_that_they_would_in_the_session() {
    let ticker =
        "stty -icanon -echo; while read -n1 key; do printf '\\r%s at %s' $key $(date +%S); done";
    let last_row = |keys| {
        let project = Project::pressing(&["bash", "-c", ticker], keys)
            .under_the_clock()
            .with_config("styles = false");
        project.write("sessions/two.steps", "a\nb").screen().lines().nth_back(1).unwrap().to_owned()
    };
    assert_eq!([last_row("<include \"two\">c"), last_row("a\nb\nc")], ["c at 03"; 2]);
}

#[test]
fn the_nearest_file_counts_however_it_was_saved() {
    let project = app("");
    project.write("sessions/deep/er/b.keys", "<include \"start\">").write("start.steps", "wrong");
    project.write("sessions/deep/start.steps", "\u{feff}<include \"login.steps\">\r\nwork<Enter>");
    project.run(&["show", "deep/er/b"]).exits(0).says("Welcome, bob.\ndid work\n");
}

#[test]
fn a_failure_names_both_files() {
    let project = app("\n<include \"outer\">").without_the_clock();
    let mut messages = String::new();
    for (outer, login) in [
        ("<include \"logn\">", ""),
        ("<include \"../login\">", ""),
        ("<include \"login\">", "\n<Entr>"),
        ("<include \"login\">", "# Nothing."),
        ("<include \"login\">", "<wait 1s>"),
        ("<include \"login\">", "x\n<include \"outer\">"),
    ] {
        project.write("sessions/outer.steps", outer).write("sessions/login.steps", login);
        messages +=
            &project.run(&["show", "a"]).says("sessions/a.keys:2: sessions/outer.steps:1: ").stderr;
    }
    assert_message("include_mistakes", &messages);
    for login in ["x\n\n<expect \"Hello\">\ny", "\n\n<expect \"Hello\">", "x\n\n<click 1,1>"] {
        project.write("sessions/login.steps", login);
        project
            .run(&[])
            .exits(1)
            .says("--> sessions/a.keys:2")
            .says("up to sessions/login.steps:3");
    }
}

#[test]
fn includes_that_multiply_or_nest_without_measure_are_refused() {
    let project = app("<include \"0\">");
    for level in 0..20 {
        project.write(
            &format!("sessions/{level}.steps"),
            format!("<include \"{}\">", level + 1).repeat(100),
        );
    }
    project.run(&[]).exits(1).says("nested over the limit of 16 files");
    project
        .write("sessions/9.steps", "x")
        .run(&[])
        .exits(1)
        .says("over the limit of 1,000,000 keys");
}

#[test]
fn a_saved_finding_still_finds_the_steps_that_it_includes() {
    let script = r#"read word; [ "$word" = "$PW" ] || exit; stty -icanon; echo 'x: exchange'
        while read -rsn1 key; do [ "$key" = x ] && echo 'Traceback (most recent call last):'; done"#;
    let project = Project::empty();
    let command = crate::project::toml_list(&["bash", "-c", script]);
    project.write(
        "sessions/session.toml",
        format!("command = {command}\nclock = true\nenv = {{ PW = 'sesame' }}"),
    );
    project.write("sessions/shop/b.keys", "<include \"login\">");
    project.write("sessions/shop/login.steps", "<env PW><Enter>");
    project.run(&["explore", "--keys", "--runs", "20", "--save", "found"]).exits(1);
    project.run(&["found/crash"]).exits(1).says("Traceback").never_says("there is no");
}
