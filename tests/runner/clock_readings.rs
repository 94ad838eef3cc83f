//! From edition 3 on, two readings of the clock differ, and no sleep is the longer or shorter for it.

use crate::clock::in_python;
use crate::project::{Project, checkout, is_installed};

#[test]
fn no_rate_divides_by_zero_however_long_the_session_or_many_its_threads() {
    let script = "import datetime
clocks = [time.time, time.monotonic, time.perf_counter, lambda: datetime.datetime.now().timestamp()]
equal = []
def measure(rounds, times):
    for _ in range(rounds):
        equal.extend(clock for clock in clocks * times if clock() >= clock())
        time.sleep(0.01)
measure(100, 20)
threads = [threading.Thread(target=measure, args=(2, 1)) for _ in range(150)]
for thread in threads: thread.start()
for thread in threads: thread.join()
print(len(equal), time.process_time() < time.process_time())";
    let Some(project) = in_python(script, "") else { return };
    assert!(project.screen().contains("\n0 True\n"), "{}", project.screen());
    assert!(project.in_edition_2().screen().contains("\n9200 False\n"));
}

#[test]
fn a_sleep_of_a_second_ends_with_the_second() {
    for sleep in [
        "time.sleep(1)",
        "for _ in range(10): time.sleep(0.1)",
        "threading.Event().wait(1)",
        "import asyncio; asyncio.run(asyncio.sleep(1))",
        "select.select([], [], [], end - time.monotonic())",
        "other = threading.Thread(target=lambda: time.sleep(end - time.monotonic())); other.start(); other.join()",
    ] {
        let script = format!(
            "end = time.monotonic() + 1\nfor _ in range(99): time.monotonic()\n{sleep}\nprint(time.monotonic() >= end); input()"
        );
        let Some(project) = in_python(&script, "<wait 999ms>\n<wait 1ms>") else { return };
        let screen = project.screen();
        assert!(
            screen.ends_with("⟦no change⟧\n⟦keys <wait 1ms>⟧\nTrue\n⟦stopped⟧\n"),
            "{sleep}: {screen}"
        );
    }
}

#[test]
fn a_time_that_one_thread_began_to_measure_is_not_short_for_another() {
    let script = "
begun, starts = threading.Event(), []
def finish():
    time.time(), time.monotonic(); begun.wait(); time.sleep(1)
    print(int(time.time() - starts[0]), int(time.monotonic() - starts[1]))
threading.Thread(target=finish).start(); time.sleep(1)
for _ in range(99): time.time(), time.monotonic()
starts += time.time(), time.monotonic(); begun.set()";
    let Some(project) = in_python(script, "") else { return };
    assert!(project.screen().contains("\n1 1\n"), "{}", project.screen());
}

#[test]
fn java_which_seeds_its_random_numbers_with_the_clock_reads_it_as_in_edition_2() {
    if !is_installed("javac") {
        return;
    }
    let source = checkout().join("tests/programs/java/Executor.java");
    let project = Project::executable(&["java", source.to_str().unwrap()], "one\n");
    let project = project.under_the_clock();
    assert_eq!(project.screen(), project.in_edition_2().screen());
}
