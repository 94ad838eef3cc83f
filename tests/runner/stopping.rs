//! In edition 2 a stopped program gets SIGTERM, once its golden is fixed.

use crate::project::Project;

fn stopped(script: &str, settings: &str) -> Project {
    Project::pressing(&["bash", "-c", script, "{root}"], "")
        .with_config("sandbox = true\nfiles = ['state']\nstyles = false")
        .with_config(settings)
}

#[test]
fn what_it_does_on_its_way_out_is_done_but_is_not_in_the_golden() {
    let script = r#"trap 'seq 20000; echo late >state; sleep 0.1; touch "$0/saved"; exit 3' TERM
        echo early >state; echo ready; read"#;
    for (settings, is_saved) in [
        ("edition = 1\nclock = false", false),
        ("edition = 2\nclock = false", true),
        ("edition = 2\nclock = true", true),
    ] {
        let project = stopped(script, settings);
        assert!(project.screen().ends_with("\nready\n⟦stopped⟧\n⟦file state⟧\nearly\n"));
        assert_eq!(project.has("saved"), is_saved, "{settings}");
    }
}

#[test]
fn the_program_behind_a_wrapper_gets_it_too() {
    let script = r#"bash -c 'trap "touch $0/saved; exit" TERM; read' "$0"; echo never"#;
    let project = stopped(script, "edition = 2");
    project.screen();
    assert!(project.has("saved"));
}

#[test]
fn one_that_will_not_end_is_killed() {
    for handler in ["''", "'while :; do sleep 0.1; done'", "'while :; do :; done'"] {
        let project =
            stopped(&format!(r#"echo $$ >"$0/pid"; trap {handler} TERM; read"#), "edition = 2");
        project.screen();
        assert!(!project.is_alive("pid"), "{handler}");
    }
}
