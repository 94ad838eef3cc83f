//! Screens of programs that keep time: ticks, chains of timers, clocks and `<wait>`.

use crate::project::Project;

const KEYS: &str = "<Down*2>\nx\n<Enter>\n";

#[test]
fn ticks_and_chained_timers_give_the_frames_of_a_blocking_read() {
    let blocking = Project::with_keys(&["menu"], KEYS).in_edition_1().screen();
    let table: [&[&str]; 3] = [&["menu:tick"], &["tick", "menu"], &["menu:chained"]];
    for acts in table {
        assert_eq!(Project::with_keys(acts, KEYS).in_edition_1().screen(), blocking, "{acts:?}");
    }
}

#[test]
fn a_clock_is_broken_until_it_is_filtered() {
    let project = Project::with_keys(&["menu:clock"], KEYS).in_edition_1();
    project
        .run(&["--timeout", "1"])
        .exits(1)
        .says("row 5 of the window kept changing")
        .says("`clock = true`")
        .says("`filters`");
    assert!(!project.has("snapshots"));
    let project = project.with_config(r"filters = [{ pattern = '\d+ ms', replace = '[time]' }]");
    assert_eq!(project.screen().matches("\nup [time]\n").count(), 2);
}

#[test]
fn a_wait_sees_a_delay_that_is_hidden_among_ticks() {
    let project = Project::with_keys(&["menu:hidden-delay"], "<wait \"Saved\">\n").in_edition_1();
    assert!(project.screen().ends_with("blue\nSaved\n⟦row 2: reverse \"red\"⟧\n⟦stopped⟧\n"));
}

#[test]
fn a_wait_in_vain_is_broken_and_shows_the_screen() {
    let project = Project::with_keys(&["menu"], "<Down>\n<wait \"Saved\">\n").without_the_clock();
    let checked = project.run(&["--timeout", "1"]).exits(1).says("sessions/a.keys:2");
    checked.says("did not show `Saved`").says("│ green");
    let ends_first = Project::with_keys(&["menu"], "<Enter><wait \"Saved\">\n").without_the_clock();
    ends_first.run(&[]).exits(1).says("broken").says("did not show `Saved`");
}

#[test]
fn a_frame_that_only_passes_by_never_passes() {
    let project = Project::with_keys(&["say:one", "ask"], "").without_the_clock().accepted();
    project.edit("sessions/session.toml", "\"ask\"", "\"print-later\", \"ask\"");
    project.run(&[]).exits(1).says("late");
}

#[test]
fn work_behind_a_tick_gives_the_finished_frame_and_a_warning() {
    for (manner, keys, text) in
        [("menu:spinner", "w\n<Enter>", "done"), ("menu:hidden-delay", "", "Saved")]
    {
        let shown = Project::with_keys(&[manner], keys).in_edition_1().run(&["show", "a"]).exits(0);
        shown.says(&format!("blue\n{text}\n")).never_says("working 0").says("behind a tick");
    }
}

#[test]
fn a_wait_makes_such_a_frame_exact() {
    let project = Project::with_keys(&["menu:spinner"], "w<wait \"done\">\n<Enter>").in_edition_1();
    assert!(project.screen().contains("blue\ndone\n"));
}

#[test]
fn what_a_worker_has_done_is_drawn_before_the_frame() {
    assert!(
        Project::with_keys(&["menu:worker"], "w\n<Enter>")
            .in_edition_1()
            .screen()
            .contains("blue\ndone\n")
    );
}

#[test]
fn a_blink_behind_a_tick_is_no_work() {
    let shown =
        Project::with_keys(&["menu:blink"], "").without_the_clock().run(&["show", "a"]).exits(0);
    shown.says("⟦stopped⟧").never_says("warning");
}

#[test]
fn a_wait_that_the_program_does_not_live_to_see_is_broken() {
    for keys in [
        "<Enter>x<wait \"Saved\">",
        "<Enter>\n<wait \"Saved\">",
        "<Enter><wait \"red\"><wait \"Saved\">",
    ] {
        let project = Project::with_keys(&["menu"], keys).in_edition_1();
        project.run_with("INSTA_UPDATE", "always", &[]).exits(1).says("did not show `Saved`");
    }
    let shown =
        Project::with_keys(&["menu"], "<Enter>x<wait \"Colour: red\">").in_edition_1().screen();
    assert!(shown.contains("\nColour: red\n"));
}

#[test]
fn a_text_that_was_shown_and_went_is_said_to_have() {
    let acts = ["say:working", "sleep:700", "say:\r\x1b[Kdone", "ask"];
    let project = Project::with_keys(&acts, "<wait \"working\">").without_the_clock();
    let report = project.run(&["--timeout", "2"]).exits(1).says("`working` was shown after");
    let times = regex::Regex::new(r"after (\S+) s and went after (\S+) s").unwrap();
    let times = times.captures(&report.stdout).unwrap();
    assert!(times[1].parse::<f64>().unwrap() < times[2].parse::<f64>().unwrap());
}

#[test]
fn a_clock_that_is_slower_than_its_tick_is_not_accepted_either() {
    let project =
        Project::with_keys(&["menu:seconds"], "").without_the_clock().with_config("timeout = 4.4");
    project
        .run_with("INSTA_UPDATE", "always", &[])
        .exits(1)
        .says("row 5 of the window kept changing");
    assert!(!project.has("snapshots"));
}

#[test]
fn no_frame_is_taken_while_late_work_computes() {
    let project =
        Project::with_keys(&["menu:computes"], "").without_the_clock().with_config("timeout = 2.2");
    project.run(&["show", "a"]).exits(0).says("blue\ndone\n").says("behind a tick");
}

#[test]
fn the_timeout_of_a_chord_is_not_waited_out_within_a_step() {
    let project = Project::pressing(&["bash", "-c", crate::project::CHORD], "<Space>w\n<Space>\nw")
        .without_the_clock();
    let frames = project.screen();
    assert!(frames.contains("⟦keys <Space>w⟧\nhit\n") && frames.contains("gave up"), "{frames}");
}

#[test]
fn a_signal_key_after_a_wait_comes_when_the_text_shows() {
    let copying = "n=0; while [ $n -lt 3 ]; do n=$((n+1)); echo copied $n; sleep 0.3; done; sleep 3; echo all";
    for (script, keys) in [
        (copying, "<wait \"copied 3\"><C-c>"),
        (copying, "<wait \"copied 3\">\n<C-c>"),
        (&format!("read a; {copying}"), "<Enter>\n<wait \"copied 3\"><C-c>"),
    ] {
        let frames = Project::pressing(&["sh", "-c", script], keys).without_the_clock().screen();
        assert!(frames.ends_with("⟦signal INT⟧\n") && !frames.contains("all"), "{frames}");
    }
}
