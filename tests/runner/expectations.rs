//! `<expect>`: it breaks a session or leaves no trace.

use crate::project::{Project, assert_message};

const GREETER: &str = "printf 'Name: '; read name; echo \"Hello, $name. pid $$\"; printf 'Again: '; read again; echo Bye";

fn greeter(keys: &str) -> Project {
    Project::pressing(&["sh", "-c", GREETER], keys)
        .with_config(r"filters = [{ pattern = 'pid \d+', replace = 'pid N' }]")
}

#[test]
fn one_that_holds_changes_no_golden_and_reads_the_filtered_text() {
    let checked = "<expect \"Name: \">\nbob<Enter>\n<expect \"bob. pid N\"><expect not \"Bye\">\n<Enter>\n<expect \"Bye\">";
    for settings in ["clock = false", "edition = 2\nclock = true\ntimeout = 300"] {
        let shown = |keys| greeter(keys).with_config(settings).screen();
        assert_eq!(shown(checked), shown("bob<Enter>\n<Enter>"));
    }
}

#[test]
fn a_text_is_seen_across_a_wrapped_line() {
    let project =
        greeter("ab cdefgh<Enter><expect not \"Name: ab cdefgh\">").with_config("screen = '9x9'");
    project.run(&[]).exits(1).says("the window shows `Name: ab cdefgh`");
}

#[test]
fn one_that_fails_names_its_line_and_cannot_be_accepted() {
    let project = greeter("bob<Enter>\n\n<expect not \"Hello\">\n<Enter>").in_edition_2();
    let report = project.run_with("INSTA_UPDATE", "always", &["--quiet"]).exits(1).stdout;
    assert_message("an_expectation_fails", report.split("\n0 passed").next().unwrap());
    project.run(&["accept"]);
    assert!(!project.has("snapshots/a.snap") && !project.has("snapshots/a.snap.new"));
}

#[test]
fn none_passes_unchecked_because_the_program_has_ended() {
    for (keys, said) in [
        ("<Enter><Enter><expect \"Saved\">", "a.keys:1\n      the window does not show `Saved`"),
        (
            "<Enter><Enter>\n<expect \"Bye\">\n<expect not \"Bye\">",
            "a.keys:3\n      the window shows `Bye`",
        ),
        (
            "<Enter><Enter>\nx\n<expect \"Bye\">",
            "a.keys:3\n      the program ended before the keys that lead to",
        ),
    ] {
        greeter(keys).run(&[]).exits(1).says("broken: a").says(said);
    }
    Project::pressing(&["true"], "<expect \"Name\">")
        .run(&[])
        .exits(1)
        .says("does not show `Name`");
}

#[test]
fn within_a_step_it_waits_as_for_a_frame_and_only_once() {
    let ticker =
        "stty -icanon -echo; n=0; while :; do printf '\\r%s' $n; n=$((n+1)); read -t 0.3 -n9; done";
    let pressed = |keys| {
        Project::pressing(&["bash", "-c", ticker], keys)
            .under_the_clock()
            .with_config("styles = false")
            .screen()
    };
    assert_eq!(
        pressed("<expect \"3\">x<expect \"6\">y<expect \"10\"><expect not \"11\">").lines().last(),
        Some("⟦stopped⟧")
    );
    assert!(pressed("x<expect \"6\">").ends_with("⟧\n6\n⟦stopped⟧\n"));
}

#[test]
fn rows_that_have_scrolled_away_in_the_step_count() {
    for end in ["read a; read a", ""] {
        let script = format!("read a; echo Error; seq 100; {end}");
        let project = Project::pressing(&["sh", "-c", &script], "<Enter><expect not \"Error\">");
        project.run(&["show", "a"]).exits(1).says("shows `Error`");
        project
            .write("sessions/a.keys", "<Enter>\n<expect \"Error\">")
            .run(&["show", "a"])
            .exits(0);
    }
    let project =
        Project::pressing(&["sh", "-c", "echo Error; seq 100; cat"], "x<expect not \"Error\">");
    project.run(&["show", "a"]).exits(0);
}

#[test]
fn a_pattern_stands_for_a_text_in_a_wait_and_in_a_check() {
    let keys = r"<expect /^Name: $/>3/4<Enter><wait /3/4\. pid \d+$/><expect not /\d\d/>";
    for project in Project::with_both_waiters(|| greeter(keys).with_config("screen = '12x9'")) {
        assert!(project.screen().ends_with("⟦stopped⟧\n"));
        project.write("sessions/a.keys", r"<expect not /N.me/>");
        project.run(&[]).exits(1).says("the window shows a match of /N.me/");
    }
}

#[test]
fn a_wait_for_absence_ends_when_its_text_has_come_and_gone_however_briefly() {
    let script = r"stty -echo; while read time; do printf Loading; [ $time ] && sleep $time; printf '\r\033[Kdone %s\n' $time; done";
    let keys = "0.2<Enter><wait not \"Loading\">\n<Enter><wait not /Load.ng/><expect \"done 0.2\">";
    for project in Project::with_both_waiters(|| Project::pressing(&["sh", "-c", script], keys)) {
        assert!(project.screen().contains("done 0.2\ndone\n"), "{}", project.screen());
    }
}

#[test]
fn a_wait_for_absence_never_passes_on_a_text_that_did_not_show_or_did_not_go() {
    for (keys, said) in [
        ("<wait not \"Nmae\">", "did not show `Nmae`"),
        ("<wait not \"Name\">", "did not stop showing `Name`"),
        ("<Enter><Enter><wait not \"Nmae\">", "the program ended, and did not show `Nmae`"),
        ("<Enter><Enter><wait not \"Bye\">", "the program ended, and did not stop showing `Bye`"),
    ] {
        for project in Project::with_both_waiters(|| greeter(keys)) {
            project.run(&["--timeout", "2"]).exits(1).says("broken: a").says(said);
        }
    }
}

#[test]
fn a_second_wait_for_absence_needs_the_text_to_show_again() {
    let script = r"stty -echo; read; printf 'Loading\r\033[K'; read; read";
    let keys = "<Enter><wait not \"Loading\"><Enter><wait not \"Loading\">";
    Project::pressing(&["bash", "-c", script], keys)
        .run(&[])
        .exits(1)
        .says("did not show `Loading`");
}

#[test]
fn a_forbidden_pattern_in_any_frame_breaks_its_session_and_cannot_be_accepted() {
    let script =
        r"while read line; do printf '\033[2J\033[Htotal %s\n' $(echo $line | tr a-z A-Z); done";
    let keys = || Project::pressing(&["sh", "-c", script], "1<Enter>\nnan<Enter>\n2<Enter>");
    let lines = || Project::shell(script, "1\nnan\n2\n");
    let in_memory = Project::maze(&[]).with_session("a", "3 3\nhelp\nquit\n");
    for project in
        [keys(), keys().without_the_clock(), lines(), lines().with_config("screen = '20x5'")]
    {
        project.configure("forbid = ['cursor|screen']\n[session.a]\nforbid = ['N.N']");
        let report = project.run_with("INSTA_UPDATE", "always", &[]).exits(1);
        let report = report.says(":2\n      the screen shows `NAN`, which is forbidden");
        report.says("narrow 'N.N' in `forbid` at sessions/session.toml:");
        assert!(!project.has("snapshots/a.snap") && !project.has("snapshots/a.snap.new"));
    }
    in_memory
        .with_config("forbid = ['help']")
        .run(&[])
        .exits(1)
        .says("shows `help`, which is forbidden");
}

#[test]
fn forbid_sees_the_last_frame_and_those_of_included_steps_after_the_filters() {
    let project = greeter("<Enter><Enter>").with_config(r"forbid = ['pid \d']");
    assert!(project.screen().contains("pid N"));
    project
        .edit("sessions/session.toml", r"pid \d']", "Bye']")
        .run(&[])
        .exits(1)
        .says("shows `Bye`");
    let script = r"read; echo NaN; read; printf '\033[2J\033[H'; read";
    let project = Project::pressing(&["bash", "-c", script], "<include \"two\">");
    project.write("sessions/two.steps", "<Enter>\n<Enter>").configure("forbid = ['NaN']");
    project.run(&[]).exits(1).says("shows `NaN`");
}
