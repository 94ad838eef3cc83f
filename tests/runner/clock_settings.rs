//! The settings of the clock, and how a user comes to find it.

use crate::project::{PLAIN_UNIX, Project};

#[test]
fn mistakes_name_the_line_and_the_remedy() {
    for (config, message) in [
        ("clock = 1", "session.toml:2: `clock` must be true, false, or in quotes a date"),
        ("clock = 2024-02-29T23:59:58Z", "clock = \"2024-02-29T23:59:58Z\""),
        ("clock = '2023-02-29T00:00:00Z'", "session.toml:2: `clock` must be"),
        ("clock = '2262-01-01T00:00:00Z'", "from 1970 to 2261"),
        ("clock = true\npause = 1", "session.toml:3: `pause` must be a time in ms, s, m or h"),
        ("clock = true\npause = '1d'", "write it like pause = \"250ms\""),
        ("clock = true\nseed = -1", "session.toml:3: `seed` must be a whole number"),
        (
            "pause = '0s'",
            "session.toml:2: `pause` has no effect, since no session that it holds for has `clock`",
        ),
        (
            "clock = true\n[session.a]\nclock = false\nseed = 1",
            "session.toml:5: `seed` has no effect",
        ),
    ] {
        Project::shell("true", "")
            .without_the_clock()
            .with_config(config)
            .run(&[])
            .exits(2)
            .says(message);
    }
    Project::maze(&["basic"])
        .with_config("clock = true")
        .run(&[])
        .exits(2)
        .says("`clock` cannot apply");
    for (config, keys, message) in [
        ("", "a\n<wait 1s>", "a.keys:2: a wait for a time needs `clock`"),
        ("clock = true", "<wait 250>", "a.keys:1: `wait` needs a time in ms, s, m or h"),
        ("clock = true", "<wait -1s>", "write it like <wait 250ms>"),
    ] {
        Project::pressing(&["cat"], keys)
            .without_the_clock()
            .with_config(config)
            .run(&[])
            .exits(1)
            .says(message);
    }
}

#[test]
fn a_pause_may_be_meant_for_a_session_that_is_not_run() {
    let project = Project::shell("read x; date +%Y:%S", "x\n")
        .without_the_clock()
        .with_config("pause = '7s'");
    project
        .write("sessions/timed/b.in", "x\n")
        .write("sessions/timed/session.toml", "clock = true");
    project.run(&["show", "a"]).exits(0).never_says("2000:");
    project.run(&["show", "timed/b"]).exits(0).says("2000:07");
}

#[test]
fn init_sets_the_clock_wherever_it_works() {
    let [timed, plain, elsewhere, insisting] = [(); 4].map(|()| Project::empty());
    timed.run(&["init", "--", "date"]).exits(0).never_says("warning");
    timed.run(&["init", "--clock", "--", "date"]).exits(0).says("kept sessions/session.toml");
    assert!(timed.read("sessions/session.toml").contains("\nedition = 3 "));
    assert_eq!(timed.with_session("a", "").screen(), "Sat Jan  1 00:00:00 UTC 2000\n");

    plain.run(&["init", "--no-clock", "--", "date"]).exits(0).never_says("warning");
    plain.run(&["init", "--clock", "--", "date"]).exits(2).says("and clock = true");
    let told = elsewhere.run_with(PLAIN_UNIX, "1", &["init", "--", "date"]).exits(0);
    told.says("the clock is left off, since").says("needs Linux");
    for project in [plain, elsewhere] {
        assert!(project.read("sessions/session.toml").contains("\n# clock = true "));
    }
    insisting.run_with(PLAIN_UNIX, "1", &["init", "--clock", "--", "date"]).exits(0);
    assert!(insisting.read("sessions/session.toml").contains("\nclock = true "));
}

#[test]
fn a_flaky_session_names_the_clock_unless_it_has_one() {
    Project::shell("date +%N", "")
        .without_the_clock()
        .run(&["--repeat", "2"])
        .exits(1)
        .says("with `clock = true`");
    let process = Project::shell("echo $$", "").without_the_clock().with_config("clock = true");
    process
        .run(&["--repeat", "2"])
        .exits(1)
        .says("does not fix process ids")
        .never_says("clock = true");
}
