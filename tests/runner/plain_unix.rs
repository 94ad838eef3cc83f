//! What systems such as macOS get: no look at the program's processes, and no adoption of orphans.

use crate::project::{PLAIN_UNIX, Project, Run, is_installed, wait_until};

fn show(project: &Project) -> Run {
    project.run_with(PLAIN_UNIX, "1", &["show", "a"]).exits(0)
}

#[test]
fn lines_are_a_guess_until_the_suggested_prompt_is_set() {
    let project =
        Project::shell("printf 'Name: '; read x; printf 'Sure? '; read y; echo $x", "bob\ny\n")
            .without_the_clock();
    let guessed = show(&project).says("the system did not show");
    project.configure(guessed.stderr.split_once("Its screen suggests: ").unwrap().1);
    assert_eq!(show(&project).all(), "Name: bob\nSure? y\nbob\n");
}

#[test]
fn a_program_that_is_slow_to_start_is_not_typed_at_before_it_asks() {
    let project = Project::shell("sleep 0.6; printf 'Name: '; read x", "bob\n").without_the_clock();
    let shown = show(&project).stdout;
    assert!(shown.starts_with("Name: bob\n"), "{shown}");
}

#[test]
fn keys_give_the_same_frames_and_say_that_they_guessed() {
    let project = Project::with_keys(&["menu"], "<Down*2>\n<Enter>\n").in_edition_1();
    assert_eq!(show(&project).says("a guess").stdout, project.screen());
}

#[test]
fn a_process_that_passes_output_on_gets_time_to_finish() {
    if is_installed("bash") {
        let script = "trap '' HUP; exec > >(sleep 0.05; cat); echo bye";
        assert_eq!(
            show(&Project::executable(&["bash", "-c", script], "").without_the_clock()).stdout,
            "bye\n"
        );
    }
}

#[test]
fn the_process_group_does_not_outlive_the_session() {
    let project =
        Project::shell("trap '' HUP; sleep 600 & echo $! >child; echo bye", "").without_the_clock();
    assert_eq!(show(&project).stdout, "bye\n");
    wait_until("the child is gone", || !project.is_alive("child"));
}
