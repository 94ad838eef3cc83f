//! Many executables at once: sleepers make room for others, and busy ones and `--jobs` do not.

use crate::project::Project;

fn cores() -> usize {
    std::thread::available_parallelism().unwrap().get()
}

fn many(count: usize, script: &str) -> Project {
    let project = Project::shell(script, "").without_the_clock();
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
    project.write("running/.keep", "");
    project.run(&["--timeout", "30"]).exits(1).says(&format!("{count} new"));
}

#[test]
fn busy_programs_are_not_piled_up() {
    let work = "i=0; while [ $i -lt 60000 ]; do i=$((i+1)); done";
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

#[test]
fn a_session_gets_nothing_from_the_one_before() {
    let project = Project::shell("echo ${ONLY-unset} ${#1} $(ls); read x </dev/tty; echo $x", "")
        .without_the_clock();
    let long = "x".repeat(100_000);
    project.configure(&format!(
        "[session.b]\nenv.ONLY = 'b'\nsandbox = true\n[session.d]\nargs = ['sh', '{long}']"
    ));
    for name in ["a", "b", "c", "d"] {
        project.write(&format!("sessions/{name}.in"), format!("{name}\n"));
    }
    project.run(&["--jobs", "1"]).exits(1).says("4 new");
    for (name, start) in [("b", "b 0\n"), ("c", "unset 0 sessions"), ("d", "unset 100000 ")] {
        let golden = project.read(&format!("snapshots/{name}.snap.new"));
        assert!(golden.contains(&format!("---\n{start}")), "{golden}");
        assert!(golden.ends_with(&format!("{name}\n{name}\n")), "{golden}");
    }
}

#[test]
fn a_supervisor_serves_the_next_session_only_where_it_knows_that_nothing_is_left() {
    let project = many(2, "echo $PPID >>supervisors");
    project.run(&["--jobs", "1"]).exits(1);
    project.run_with(crate::project::PLAIN_UNIX, "1", &["--jobs", "1"]).exits(1);
    let supervisors = project.read("supervisors");
    let [first, second, third, fourth] = Vec::from_iter(supervisors.lines())[..] else { panic!() };
    assert!(
        (first == second || crate::project::is_plain_unix()) && third != fourth,
        "{supervisors}"
    );
}
