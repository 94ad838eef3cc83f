//! What is typed in secret stays out of every report.

use crate::project::{Project, Run, run};

const PASSWORD: &str = "hunter2";
const ECHO_OFF: &str = "stty -echo; read p; stty echo";
const MASKED: &str = "stty -echo -icanon; while [ -n \"$(head -c1)\" ]; do printf '*'; done";
const UNSHOWN: &str = "stty -echo -icanon; while [ -n \"$(head -c1)\" ]; do :; done";
const FULL_SCREEN: &str = r"\033[?1049h\033[?25l";

fn login(asking: &str, keys: &str) -> Project {
    let project = Project::pressing(&["sh", "login.sh"], keys).in_edition_1();
    project
        .write("login.sh", format!("printf 'Name: '; read n; printf 'Word: '; {asking}; echo in"));
    project
}

fn reports(project: &Project) -> [Run; 6] {
    [
        project.run(&[]),
        project.run(&["--format", "json"]),
        project.run(&["--format", "junit"]),
        project.run(&["--format", "html"]),
        run(&mut project.cargo_test(&[])),
        project.run_typing("s\n", &["review"]),
    ]
}

#[track_caller]
fn assert_hidden(project: &Project) {
    for report in reports(project) {
        report.never_says(PASSWORD);
    }
    project.run(&["--format", "html"]).exits(1).says("(hidden");
}

#[test]
fn no_report_shows_a_password_however_it_was_asked_for() {
    for (asking, keys) in [
        (ECHO_OFF, "bob<Enter>\nhunter2<Enter>"),
        (ECHO_OFF, "bob<Enter>hunter2<Enter>"),
        (MASKED, "bob<Enter>\nhunter2\n<Enter>"),
        (UNSHOWN, "bob<Enter>\nhunter2\n<Enter>"),
        (&format!("stty -icanon -echo; head -c1; {UNSHOWN}"), "bob<Enter>\nl\nhunter2<Enter>"),
    ] {
        let project = login(asking, keys);
        assert_hidden(&project);
        let project = project.accepted();
        assert!(project.screen().contains(PASSWORD));
        project.edit("login.sh", "Name", "Who");
        assert_hidden(&project);
    }
}

#[test]
fn nor_does_that_of_a_run_which_breaks_or_ends_early_or_types_another() {
    let project = login(ECHO_OFF, "bob<Enter>\nhunter2<Enter>").accepted();
    let script = project.read("login.sh");
    assert_hidden(project.write("login.sh", format!("{script}; kill -9 $$")));
    assert_hidden(project.write("login.sh", "echo gone"));
    project.write("login.sh", &script).edit("sessions/a.keys", PASSWORD, "swordfish");
    assert_hidden(&project);
    project.run(&[]).never_says("swordfish").says("(hidden, line 2)");
    project.write("login.sh", format!("{script} $$"));
    project.run(&["--repeat", "2"]).says("flaky").never_says("swordfish");
}

#[test]
fn nor_do_compare_and_explore() {
    let project = login(ECHO_OFF, "bob<Enter>\nhunter2<Enter>");
    project.write("port.sh", project.read("login.sh").replace("echo in", "echo ${#p}"));
    let compare = |format: &[&str]| {
        let report =
            project.run(&[&["compare", "--no-shrink"], format, &["--", "sh", "port.sh"]].concat());
        report.exits(1).never_says(PASSWORD).says("hidden");
    };
    for _ in ["keys", "lines"] {
        compare(&[]);
        compare(&["--format", "json"]);
        let _ = std::fs::remove_file(project.path("sessions/a.keys"));
        project.write("sessions/a.in", "bob\nhunter2\n");
    }
    project.edit(
        "login.sh",
        "echo in",
        r#"[ "$p" = hunter2 ] || exit 0; printf 'Size: '; read c; [ "$c" ] || echo Say what"#,
    );
    project.write("sessions/a.in", "bob\nhunter2\nx\n").configure("at_end = 'stop'");
    project.run(&["explore", "--runs", "200"]).says("Say what").never_says(PASSWORD);
}

#[test]
fn keys_that_a_menu_does_not_show_are_no_secret() {
    let project = Project::with_keys(&["menu"], "xyz<Enter>\n");
    project.run(&[]).exits(1).says("⟦keys xyz<Enter>⟧");
}

/// Reads a line key by key, and prints `mask` for each. With `tick`, it draws only so often.
fn field(mask: &str, tick: &str) -> String {
    format!(
        r#"stty -echo -icanon; printf 'Schlüssel: '; undrawn=
        while IFS= read -rn1 {tick} key; status=$?; [ $status != 0 -o -n "$key" ]; do
            case $key in [a-z0-9]) undrawn+='{mask}';; $'\x7f') [ '{mask}' ] && undrawn+='\b \b';; esac
            [ $status != 0 -o -z '{tick}' ] && printf "$undrawn" && undrawn=
        done; stty sane; printf '\ec'; echo in"#
    )
}

#[test]
fn a_field_is_known_by_its_behaviour_whatever_edits_it_and_whenever_it_draws() {
    for (mask, tick, clock) in [
        ("*", "", false),
        ("", "", false),
        ("#", "", true),
        ("", "", true),
        ("*", "-t 0.05", true),
        ("", "-t 0.05", true),
    ] {
        let project = Project::pressing(&["bash", "-c", &field(mask, tick)], "");
        project.configure(&format!("clock = {clock}"));
        for keys in [
            "hunter22x<BS><Enter>",
            "hu<BS>unter2<Left><Left>x<Enter>",
            "hunter2<C-u><Enter>",
            "hunter\n<BS>\n2\n<Enter>",
            "<paste \"hunter2\"><Enter>",
            "hunter2",
        ] {
            let golden = project.write("sessions/a.keys", keys).run(&["show", "a"]).stdout;
            assert!(
                golden.contains("<secret>") && !golden.contains("unter"),
                "{mask} {tick} {clock}: {golden}"
            );
        }
    }
}

#[test]
fn a_field_that_shows_its_text_at_its_next_tick_has_no_secret() {
    let project = Project::pressing(
        &["bash", "-c", &field("x", "-t 0.05").replace("+='x'", "+=$key")],
        "hunter2<Enter>",
    );
    assert!(project.under_the_clock().screen().contains("⟦keys hunter2<Enter>⟧"));
}

#[test]
fn show_prints_none_of_a_run_that_crashes_or_hangs() {
    for end in ["kill -SEGV $$", "echo \"Traceback (most recent call last):\"", "sleep 99"] {
        let script = format!("{ECHO_OFF}; {end}");
        let project =
            Project::pressing(&["sh", "-c", &script], "hunter2<Enter>").without_the_clock();
        project
            .run(&["show", "a", "--timeout", "1"])
            .exits(1)
            .says("<secret>")
            .never_says(PASSWORD);
    }
    let project = login(&format!("{ECHO_OFF}; kill -SEGV $$"), "bob<Enter>\nhunter2<Enter>");
    project.run(&["show", "a"]).exits(1).never_says(PASSWORD);
}

#[test]
fn commands_that_do_nothing_are_named_in_the_report() {
    for (modes, keys) in [("", "j\nk\n<Enter>\nj\nk\nh\nl"), (FULL_SCREEN, "c\nhello\n<Enter>")] {
        let script =
            format!("stty -echo -icanon; printf '{modes}Error: no branch'; cat >/dev/null");
        let project = Project::pressing(&["sh", "-c", &script], keys).accepted();
        assert!(!project.screen().contains("<secret>"));
        project.write("sessions/a.keys", format!("<Down>\n{keys}"));
        project.run(&[]).exits(1).never_says("hidden");
    }
}

#[test]
fn a_full_screen_field_is_known_by_the_cursor_that_it_draws() {
    let script =
        format!(r"stty -echo -icanon; printf '{FULL_SCREEN}Token \033[7m \033[m'; cat >/dev/null");
    assert!(
        Project::pressing(&["sh", "-c", &script], "hunter2<Enter>").screen().contains("<secret>")
    );
}

#[test]
fn a_word_that_the_program_never_asked_for_may_be_one() {
    for end in ["kill -SEGV $$", "exit 1", "exit"] {
        let project = Project::pressing(
            &["sh", "-c", &format!("read name; {end}")],
            "bob<Enter>hunter2<Enter>",
        );
        project.run(&[]).exits(1).says("<secret>").never_says(PASSWORD);
        project.write("sessions/a.keys", "bob<Enter>\nhunter2<Enter><expect \"in\">");
        project.run(&[]).exits(1).never_says(PASSWORD);
    }
}
