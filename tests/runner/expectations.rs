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
