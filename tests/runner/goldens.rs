//! Comparing with goldens and storing them: nothing passes falsely, and nothing is lost.

use std::collections::HashSet;

use crate::project::{Project, assert_message, golden, run};

#[test]
fn screens_that_insta_would_confuse_fail_against_each_other() {
    let screens = ["a", "a\n", "a\n\n", "a \n", "\na\n", "a\r\n"];
    let mut goldens = HashSet::new();
    for screen in screens {
        let project = Project::in_memory(&[&format!("say:{screen}")], "").accepted();
        assert!(goldens.insert(project.read("snapshots/a.snap")));
        for other in screens {
            project
                .write("sessions/session.toml", format!("args = [{:?}]", format!("say:{other}")));
            let checked = project.run(&[]).exits(i32::from(other != screen));
            assert_eq!(
                checked.stdout.contains("│+") || checked.stdout.contains("│-"),
                other != screen
            );
        }
    }
}

#[test]
fn text_that_looks_like_syntax_is_literal() {
    let acts = ["say:---\nsource: x\n---\n⟦end⟧\n[..]\n...\n\\\n<<<<<<< ours\n"];
    let project = Project::in_memory(&acts, "").accepted();
    project.run(&[]).exits(0);
    project
        .edit("sessions/session.toml", "[..]", "anything")
        .run(&[])
        .exits(1)
        .never_says("merge-conflict");
}

#[test]
fn odd_bytes_are_kept_and_never_printed_raw() {
    let project =
        Project::in_memory(&["byte:ff", "byte:00", "byte:1b", "say:[2J\n"], "").in_edition_1();
    project.run(&[]).exits(1).says("⟦ff⟧⟦00⟧⟦1b⟧[2J").never_says("\x1b");
    project.run(&["accept"]).exits(0);
    assert_eq!(
        project.read("snapshots/a.snap"),
        "---\nsource: sessions/a.in\n---\n⟦ff⟧⟦00⟧⟦1b⟧[2J\n"
    );
    project
        .edit("snapshots/a.snap", "⟦1b⟧", "\x1b\u{202e}")
        .run(&[])
        .exits(1)
        .never_says("\x1b")
        .never_says("\u{202e}");
}

#[test]
fn stripped_trailing_spaces_fail_and_are_named() {
    let project = Project::maze(&["bad-input"]);
    project.edit("snapshots/bad-input.snap", "rows (3 to 10)> \n", "rows (3 to 10)>\n");
    assert_message("trailing_spaces", &project.run(&[]).exits(1).steady());
}

#[test]
fn a_golden_with_more_or_less_at_the_end_fails() {
    for (from, to) in [("Bye.\n", "Bye.\nmore\n"), ("Bye.\n", ""), ("Bye.\n", "Bye")] {
        Project::maze(&["basic"])
            .edit("snapshots/basic.snap", from, to)
            .run(&[])
            .exits(1)
            .says("1 changed");
    }
}

#[test]
fn crlf_checkouts_give_the_same_verdict() {
    let project = Project::maze(&["bad-input"]);
    for path in ["sessions/bad-input.in", "snapshots/bad-input.snap", "sessions/session.toml"] {
        project.edit(path, "\n", "\r\n");
    }
    project.run(&[]).exits(0);
    project.edit("snapshots/bad-input.snap", "Bye", "Ciao").run(&[]).exits(1).says(" 156 │-Ciao.");
}

#[test]
fn a_damaged_golden_fails_alone_with_its_cause() {
    for (from, to, cause) in [
        (
            "Bye.\n",
            "<<<<<<< HEAD\nBye.\n=======\nCiao.\n>>>>>>> other\n",
            "basic.snap:149: the golden has merge-conflict markers",
        ),
        ("source:", "<<<<<<< HEAD\nsource:", "merge-conflict markers in its header"),
        ("---\nsource: sessions/basic.in\n---\n", "", "has no header"),
        ("---\nsource: sessions/basic.in\n---\n", "source: x\n\n", "has no header"),
        ("---\nsource: sessions/basic.in\n---\n", "source: x\n---\n\n", "has no header"),
        ("basic.in\n---\n", "basic.in\n", "has no header"),
        ("---\nsource:", "\u{feff}---\nsource:", "begins with a BOM"),
        ("source: ", "source: [", "insta cannot read"),
    ] {
        let project = Project::maze(&["basic", "walls"]);
        project
            .edit("snapshots/basic.snap", from, to)
            .run(&[])
            .exits(1)
            .says(cause)
            .says("passed walls");
    }
}

#[test]
fn a_golden_that_is_no_ordinary_file_is_refused() {
    let project = Project::in_memory(&[], "");
    project
        .write("snapshots/a.snap/inside", "")
        .run(&[])
        .exits(1)
        .says("snapshots/a.snap:1: this is not a golden file");
    std::fs::remove_dir_all(project.path("snapshots/a.snap")).unwrap();
    std::fs::File::create(project.path("snapshots/a.snap")).unwrap().set_len(1 << 30).unwrap();
    project.run(&[]).exits(1).says("this is not a golden file");
    Project::in_memory(&[], "")
        .write("snapshots", "")
        .run(&[])
        .exits(1)
        .says("cannot read snapshots/a.snap");
}

#[test]
fn a_longer_header_is_read_and_counted_in_line_numbers() {
    let project = Project::in_memory(&["say:one\n"], "").in_edition_1().accepted();
    project.edit("snapshots/a.snap", "a.in\n", "a.in\nexpression: screen\n").run(&[]).exits(0);
    project.edit("snapshots/a.snap", "one", "two").run(&[]).exits(1).says(" 5 │-two");
}

#[test]
fn nothing_to_check_is_not_a_pass() {
    Project::empty().run(&[]).exits(2).says("no sessions/ folder");
    Project::maze(&[]).run(&[]).exits(2).says("there are no sessions");
    Project::maze(&["basic"])
        .run(&["basic", "basil"])
        .exits(2)
        .says("no session matches `basil`")
        .says("did you mean `basic`");
    Project::maze(&["basic"])
        .configure("skip = 'later'")
        .run(&[])
        .exits(2)
        .says("every session is skipped");
    Project::maze(&[]).write("sessions/fresh.in", "6\n").run(&[]).exits(1).says("1 new");
}

#[test]
fn a_stale_pending_golden_is_not_accepted() {
    let project = Project::maze(&[]);
    project.write("sessions/a.in", "5\n6\n").write("sessions/b.in", "6\n").run(&[]).exits(1);
    project
        .write("sessions/a.in", "3\n6\n")
        .run(&["accept"])
        .exits(1)
        .says("a.snap.new is stale")
        .says("accepted b");
    assert!(
        !project.has("snapshots/a.snap")
            && project.has("snapshots/b.snap")
            && !project.has("snapshots/b.snap.new")
    );
}

#[test]
fn a_pass_or_a_break_removes_the_pending_golden() {
    let project = Project::in_memory(&["ask", "if:crash", "panic"], "one\n").accepted();
    for (typed, status) in [("one\n", 0), ("crash\n", 1)] {
        project.write("sessions/a.in", "two\n").run(&[]).exits(1);
        project.run(&[]).exits(1);
        assert!(project.has("snapshots/a.snap.new"));
        project.write("sessions/a.in", typed).run(&[]).exits(status);
        assert!(!project.has("snapshots/a.snap.new"));
    }
}

#[test]
fn an_orphan_fails_a_full_run_until_it_is_pruned() {
    let project = Project::maze(&["basic", "walls"]);
    project.write("snapshots/old/gone.snap", golden("old/gone", "a\n"));
    project.write("snapshots/left.snap.new", golden("left", "a\n"));
    assert_message("orphan", &project.run(&[]).exits(1).steady());
    project.run(&["basic"]).exits(0);
    project.run(&["prune", "--dry-run"]).exits(0).says("snapshots/old/gone.snap\n");
    assert!(project.has("snapshots/old/gone.snap"));
    project.run(&["prune"]).exits(0).says("Removed 2");
    project.run(&[]).exits(0).says("2 passed");
}

#[test]
fn prune_without_sessions_deletes_nothing() {
    let project = Project::maze(&[]);
    project.write("snapshots/a.snap", golden("a", "a\n")).run(&["prune"]).exits(2);
    assert!(project.has("snapshots/a.snap"));
}

#[test]
fn filtered_and_failed_runs_leave_goldens_alone() {
    let project = Project::maze(&["basic", "walls"]);
    let goldens = || ["basic", "walls"].map(|name| project.read(&format!("snapshots/{name}.snap")));
    let before = goldens();
    project.write("sessions/walls.in", "6\n").run(&["basic"]).exits(0);
    project.run(&["--fail-fast"]).exits(1);
    assert_eq!(goldens(), before);
}

#[test]
fn awkward_names_each_get_their_own_golden() {
    let names = ["a/b", "a__b", "v1.2", "v1.3", "two words", "迷路", "a: b", "c #d", "e\"\\f"];
    let project = Project::maze(&[]);
    for (index, name) in names.iter().enumerate() {
        project.write(&format!("sessions/{name}.in"), format!("x{index}\n6\n"));
    }
    let project = project.accepted();
    project.run(&[]).exits(0).says("9 passed");
    for (index, name) in names.iter().enumerate() {
        assert!(
            project
                .read(&format!("snapshots/{name}.snap"))
                .contains(&format!("choice> x{index}\n"))
        );
    }
}

#[test]
fn insta_update_and_ci_decide_what_is_written() {
    // Whether the changed session's golden is replaced or left pending, then the new one's.
    for (mode, ci, status, written) in [
        ("", "", 1, [false, true, false, true]),
        ("auto", "false", 1, [false, true, false, true]),
        ("", "true", 1, [false; 4]),
        ("auto", "1", 1, [false; 4]),
        ("new", "true", 1, [false, true, false, true]),
        ("no", "", 1, [false; 4]),
        ("unseen", "", 1, [false, true, true, false]),
        ("always", "true", 0, [true, false, true, false]),
        ("alway", "", 2, [false; 4]),
    ] {
        let project = Project::maze(&["basic"]);
        project.write("sessions/basic.in", "x\n6\n").write("sessions/new.in", "6\n");
        run(project
            .command(&[])
            .env("INSTA_UPDATE", mode)
            .env("CI", ci)
            .env("INSTA_FORCE_PASS", "1"))
        .exits(status);
        let replaced = project.read("snapshots/basic.snap").contains("choice> x");
        let [pending, new, new_pending] = ["basic.snap.new", "new.snap", "new.snap.new"]
            .map(|file| project.has(&format!("snapshots/{file}")));
        assert_eq!([replaced, pending, new, new_pending], written, "{mode} {ci}");
    }
}

#[test]
fn a_broken_run_never_becomes_a_golden() {
    let project = Project::in_memory(&["say:hi\n", "panic"], "");
    project.run_with("INSTA_UPDATE", "always", &[]).exits(1);
    assert!(!project.has("snapshots"));
}

#[test]
fn racing_and_killed_runs_leave_a_whole_golden() {
    let project = Project::in_memory(&["ask", "answer", "clock"], &"x".repeat(2_000_000));
    let start = || {
        project
            .command(&[])
            .env("INSTA_UPDATE", "always")
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap()
    };
    assert!(start().wait().unwrap().success());
    for delay in 0..6 {
        let (mut killed, mut left) = (start(), start());
        std::thread::sleep(std::time::Duration::from_millis(delay * 20));
        killed.kill().unwrap();
        killed.wait().unwrap();
        while left.try_wait().unwrap().is_none() {
            assert!(project.read("snapshots/a.snap").ends_with(" now.\n"));
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        assert!(left.wait().unwrap().success());
    }
}
