//! Screens of programs that keep time: ticks, chains of timers, clocks and `<wait>`.

use crate::project::Project;

const KEYS: &str = "<Down*2>\nx\n<Enter>\n";

#[test]
fn ticks_and_chained_timers_give_the_frames_of_a_blocking_read() {
    let blocking = Project::with_keys(&["menu"], KEYS).screen();
    let table: [&[&str]; 3] = [&["menu:tick"], &["tick", "menu"], &["menu:chained"]];
    for acts in table {
        assert_eq!(Project::with_keys(acts, KEYS).screen(), blocking, "{acts:?}");
    }
}

#[test]
fn a_clock_is_broken_until_it_is_filtered() {
    let project = Project::with_keys(&["menu:clock"], KEYS);
    project
        .run(&["--timeout", "1"])
        .exits(1)
        .says("row 5 of the window kept changing")
        .says("`filters`");
    assert!(!project.has("snapshots"));
    let project = project.with_config(r"filters = [{ pattern = '\d+ ms', replace = '[time]' }]");
    assert_eq!(project.screen().matches("\nup [time]\n").count(), 2);
}

#[test]
fn a_wait_sees_a_delay_that_is_hidden_among_ticks() {
    let project = Project::with_keys(&["menu:hidden-delay"], "<wait \"Saved\">\n");
    assert!(project.screen().ends_with("blue\nSaved\n⟦row 2: reverse \"red\"⟧\n⟦stopped⟧\n"));
}

#[test]
fn a_wait_in_vain_is_broken_and_shows_the_screen() {
    let project = Project::with_keys(&["menu"], "<Down>\n<wait \"Saved\">\n");
    let checked = project.run(&["--timeout", "1"]).exits(1).says("sessions/a.keys:2");
    checked.says("did not show `Saved`").says("│ green");
    let ends_first = Project::with_keys(&["menu"], "<Enter><wait \"Saved\">\n");
    ends_first.run(&[]).exits(1).says("broken").says("did not show `Saved`");
}

#[test]
fn a_frame_that_only_passes_by_never_passes() {
    let project = Project::with_keys(&["say:one", "ask"], "").accepted();
    project.edit("sessions/session.toml", "\"ask\"", "\"print-later\", \"ask\"");
    project.run(&[]).exits(1).says("late");
}
