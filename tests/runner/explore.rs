//! `explore`: the messages and faults that it finds, and the sessions that it proposes.

use std::process::Stdio;

use rustix::process::Signal;

use crate::project::{Project, Run, python, send, wait_until};

fn saved_goldens(project: &Project, folder: &str) -> Vec<String> {
    let files = project.path(&format!("snapshots/{folder}")).read_dir().unwrap();
    files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

#[test]
fn from_basic_alone_it_reaches_every_message_of_the_game() {
    let project = Project::maze(&["basic"]);
    project
        .run_with("CI", "true", &["explore", "--runs", "300", "--save", "found"])
        .exits(0)
        .says(": 0 faults");
    project.run(&["accept"]).exits(0);
    project.run(&[]).exits(0);
    let goldens = saved_goldens(&project, "found");
    assert!(goldens.len() <= 20, "{}", goldens.len());
    assert!(project.has("sessions/found/stopped-a-wall-up-from-here.in"));
    let (found, known) = (goldens.concat(), project.read("snapshots/basic.snap"));
    for message in [
        "Pick a number from 1 to 6.",
        "Type a number from 3 to 10.",
        "Type a number from 3 to 15.",
        "A seed is a whole number",
        "10)> \nCancelled.",
        "15)> \nCancelled.",
        "number)> \nCancelled.",
        "rrdd)> \nCancelled.",
        "You have reached the goal already",
        "Stopped at ",
        "a wall up",
        "a wall down",
        "a wall left",
        "1 move so far.",
    ] {
        assert!(found.contains(message) && !known.contains(message), "{message}");
    }
    project
        .run(&["explore", "--runs", "100", "--seed", "1"])
        .exits(0)
        .says(", 0 sessions with new messages");
}

#[test]
fn quoted_input_makes_no_flood_and_the_seed_fixes_the_result() {
    let project = Project::in_memory(&[], "add milk\n2\nlist\nquit\n");
    project.configure("program = 'todo'");
    let explore = |jobs| project.run(&["explore", "--runs", "300", "--jobs", jobs]).exits(0);
    let explored = explore("1")
        .says("Unknown command")
        .says("Dropped")
        .says("Finished")
        .says("no such task")
        .says("no priority");
    assert!(explored.stdout.matches("new message:").count() <= 10, "{}", explored.stdout);
    assert_eq!(explored.stdout, explore("4").stdout);
}

#[test]
fn a_panic_is_found_shrunk_and_saved_without_a_golden() {
    let project =
        Project::in_memory(&["say:size (1 to 9)> ", "ask", "if:10", "panic:too big"], "5\n");
    project
        .run(&["explore", "--runs", "300", "--save", "found"])
        .exits(1)
        .says("too big")
        .says(": 1 fault,");
    assert_eq!(project.read("sessions/found/panicked.in"), "10\n");
    assert!(!project.has("snapshots/found"));
}

#[test]
fn an_unknown_status_is_found_inside_the_sandbox() {
    let script = "touch litter; printf 'n? '; read n; [ \"$n\" ] || { echo Something is; echo Amiss; exit 1; }";
    let project = Project::executable(&["sh", "-c", script], "5\n");
    project
        .configure("sandbox = true")
        .run(&["explore", "--runs", "100", "--save", "found"])
        .exits(1)
        .says("status 1")
        .says("1 fault, 0 sessions");
    assert!(project.has("snapshots/found/exit-1-amiss.snap.new") && !project.has("litter"));
}

#[test]
fn an_interrupted_search_keeps_what_it_found() {
    let script = "echo >>runs; printf 'n? '; read n; [ \"$n\" = 5 ] || echo Not five";
    let project =
        Project::executable(&["sh", "-c", script], "5\n").with_config("writable = ['runs']");
    let mut command =
        project.write("runs", "").command(&["explore", "--runs", "100000000", "--save", "found"]);
    let explorer = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("some sessions have run", || project.read("runs").len() > 100);
    send(Signal::INT, &explorer);
    Run::from(explorer.wait_with_output().unwrap()).exits(130).says("interrupted");
    project.run(&["accept", "not-five"]).exits(0).says("Accepted 1");
}

#[test]
fn crashes_are_faults_and_come_first_although_the_corpus_has_their_status() {
    let Some(python) = python() else { return };
    let script = "while True: print(100 // int(input('n? ')))";
    let project = Project::executable(&[&python, "-Sc", script], "5\n");
    let report = project.run(&["explore", "--runs", "40"]).exits(1).says(" faults, 0 sessions");
    let report = report.says("crashed: ZeroDivisionError").says("crashed: ValueError");
    assert!(report.stdout.starts_with("fault: crash-"));
}

#[test]
fn a_reworked_name_is_no_flood_of_messages() {
    let project =
        Project::in_memory(&[], "Ann Lee\n").with_config("program = 'names'\nat_end = 'stop'");
    let report = project.run(&["explore", "--runs", "150"]).exits(0).says("Shy, are you?").stdout;
    assert_eq!(report.matches("new message:").count(), 1, "{report}");
}

#[test]
fn a_proposal_stops_at_its_prompt_only_if_the_end_of_input_would_crash() {
    let script = "while printf 'n? '; do read n || { echo $1; exit $2; }; [ \"$n\" = 5 ] && exit; echo Not five; done";
    for (args, last_line) in
        [("['EOFError', '1']", "n? ⟦stopped⟧\n"), ("['', '0']", "n? ⟦end of input⟧\n⟦end⟧\n")]
    {
        let project = Project::executable(&["sh", "-c", script, "sh"], "5\n")
            .with_config(&format!("args = {args}"));
        project.run(&["explore", "--runs", "30", "--save", "found"]);
        project.run(&["accept", "not-five"]).exits(0);
        assert!(project.read("snapshots/found/not-five.snap").ends_with(last_line));
    }
}

#[test]
fn general_boundaries_are_tried_where_the_screen_names_no_number() {
    for number in ["1024", "99999", "999999999"] {
        let project = Project::in_memory(&[number], "5\n").with_config("program = 'numbers'");
        project.run(&["explore", "--runs", "40"]).exits(1).says(&format!("odd {number}"));
    }
}
