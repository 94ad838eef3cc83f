//! Many executables at once: sleepers make room for others, and busy ones and `--jobs` do not.

use crate::project::Project;

fn cores() -> usize {
    std::thread::available_parallelism().unwrap().get()
}

fn many(count: usize, script: &str) -> Project {
    let project = Project::shell(script, "");
    project.write("running/.keep", "");
    for number in 1..count {
        project.write(&format!("sessions/{number}.in"), "");
    }
    project
}

/// The most that ran at once, if each does `work` for a while.
fn most_at_once(count: usize, work: &str, args: &[&str]) -> usize {
    let project = many(count, &format!("echo + >>log; {work}; echo - >>log"));
    project.run(args).exits(1).says(&format!("{count} new"));
    let mut running = 0;
    let mut most = 0;
    for change in project.read("log").lines() {
        running = if change == "+" { running + 1 } else { running - 1 };
        most = running.max(most);
    }
    most
}

#[test]
fn sleepers_make_room_for_others() {
    // None can end until all have started.
    let count = cores() + 6;
    let last = format!("[ $(ls running | wc -l) = {count} ] && kill $(ls running)");
    let project = many(count, &format!("sleep 600 & : >running/$!; {last}; wait; :"));
    project.run(&["--timeout", "30"]).exits(1).says(&format!("{count} new"));
}

#[test]
fn busy_programs_are_not_piled_up() {
    let work = "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done";
    assert!(most_at_once(cores() * 3, work, &[]) <= cores());
}

#[test]
fn jobs_is_a_hard_limit() {
    assert!(most_at_once(8, "sleep 0.1", &["--jobs", "2"]) <= 2);
}

#[test]
fn sleepers_do_not_use_up_the_open_files() {
    let project = many(40, "sleep 0.1");
    project.limited("-n 128", &[]).exits(1).says("40 new").never_says("guess");
}
