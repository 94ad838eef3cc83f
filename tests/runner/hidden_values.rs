//! `<env>`: the value is typed, and appears in nothing that the runner writes.

use crate::project::Project;

const VALUE: &str = "tr0ub4dor&3";
const SHOWS_IT: &str = r#"printf 'Token: '; read it; echo "$it" | tee "file-$it"; printf '\033]0;%s\a%16s%s\n' "$it" '' "$it"; read end"#;

fn shower(keys: &str) -> Project {
    Project::pressing(&["sh", "-c", SHOWS_IT], keys)
        .with_config("screen = '20x9'\nsandbox = true\nfiles = ['*']")
}

#[test]
fn the_value_is_hidden_on_the_screen_in_a_title_and_in_files_whatever_it_is() {
    for settings in ["", "edition = 2\nclock = false"] {
        let project = shower("<env TOKEN><Enter>").with_config(settings);
        let shown = project
            .run_with("TOKEN", VALUE, &["show", "a"])
            .exits(0)
            .never_says("tr0")
            .never_says("dor");
        let shown = shown
            .says("Token: [env TOKEN]\n[env TOKEN]\n")
            .says("⟦file file-[env TOKEN]⟧\n[env TOKEN]\n");
        assert_eq!(project.run_with("TOKEN", "another one", &["show", "a"]).stdout, shown.stdout);
    }
}

#[test]
fn no_report_has_it_even_from_an_older_golden_or_a_crash() {
    let project = shower(&format!("{VALUE}<Enter>")).in_edition_2().accepted();
    project.write("sessions/a.keys", "<env TOKEN><Enter>");
    let check = |said| {
        for format in ["--color=never", "--format=json", "--format=junit", "--format=html"] {
            project.run_with("TOKEN", VALUE, &[format]).exits(1).says(said).never_says("tr0ub");
        }
    };
    check("[env TOKEN]");
    assert!(!project.read("snapshots/a.snap.new").contains("tr0ub"));
    project.edit(
        "sessions/session.toml",
        "read end",
        "echo \"Traceback (most recent call last):\"; echo \"Bad: $it\"",
    );
    check("crashed: Bad: [env TOKEN]");
}

#[test]
fn it_is_hidden_even_if_the_program_ends_before_it_is_typed() {
    let project = Project::pressing(&["sh", "-c", "echo $TOKEN"], "x\n<env TOKEN>")
        .with_config("env.TOKEN = 'sesame'");
    assert!(project.screen().contains("\n[env TOKEN]\n"));
}

#[test]
fn one_that_is_unset_short_or_of_several_lines_is_an_error() {
    let project = shower("\n<env TOKEN>");
    project.run(&[]).exits(1).says("sessions/a.keys:2: the variable TOKEN is not set");
    for (value, cause) in [
        ("", "too short"),
        ("abc", "too short"),
        ("    x", "too short"),
        ("sesame\n", "line break"),
    ] {
        project.run_with("TOKEN", value, &[]).exits(1).says(cause).never_says("sesame");
    }
}
