//! Under the clock, files have the program's time, and the machine is the same everywhere.

use std::time::{Duration, SystemTime};

use crate::project::{Project, is_installed, python, run};

/// Prints the seconds of the program's time at which files were born, modified and changed.
const TIMES: &str = "times() { for file; do set -- $(stat -c '%W %Y %Z' $file); \
    echo $file $(($1 % 100)) $(($2 - 946684800)) $(($3 - 946684800)); done; }";

fn sandboxed(script: &str) -> Project {
    Project::executable(&["bash", "-c", &format!("{TIMES}; {script}")], "")
        .under_the_clock()
        .with_config("sandbox = true")
}

#[test]
fn each_way_to_change_a_file_gives_it_the_programs_time() {
    for (change, expected) in [
        ("true", ". 0 1 1\na 1 1 1"),
        ("cat a >/dev/null; : >>a", ". 0 1 1\na 1 1 1"),
        ("echo more >>a", ". 0 1 1\na 1 3 3"),
        ("echo more >&3", ". 0 1 1\na 1 3 3"),
        (": >a", ". 0 1 1\na 1 3 3"),
        ("truncate -s 1 a", ". 0 1 1\na 1 3 3"),
        ("touch a", ". 0 1 1\na 1 3 3"),
        ("touch -a a", ". 0 1 1\na 1 1 3"),
        ("touch -d @946684790 a", ". 0 1 1\na 1 -10 3"),
        ("chmod +x a", ". 0 1 1\na 1 1 3"),
        ("ln a b", ". 0 3 3\na 1 1 3"),
        ("mv a b; mv b a", ". 0 3 3\na 1 1 3"),
        ("sed -i s/x/y/ a", ". 0 3 3\na 3 3 3"),
        ("mkdir b", ". 0 3 3\na 1 1 1"),
        ("rm a; ln -s b a", ". 0 3 3\na 3 3 3"),
    ] {
        let script =
            format!("sleep 1; exec 3>>a; echo x >&3; sleep 2; {change}; sleep 4; times . a");
        assert_eq!(sandboxed(&script).screen().trim_end(), expected, "{change}");
    }
}

#[test]
fn copies_are_as_old_as_the_clock_and_a_cache_expires() {
    let project = sandboxed("times . notes ~ ~/notes").with_config("copy = ['kit']\nhome = 'kit'");
    project.write("kit/notes", "milk");
    assert_eq!(project.screen(), ". 0 0 0\nnotes 0 0 0\n[home] 0 0 0\n[home]/notes 0 0 0\n");

    let Some(python) = python() else { return };
    let script = "import os, time
cache = open('cache', 'w+b'); cache.write(b'old'); cache.flush()
age = lambda: round(time.time() - os.path.getmtime('cache'))
time.sleep(3600); print(age(), round(time.time() - os.fstat(cache.fileno()).st_mtime))
os.utime('cache'); time.sleep(5); print(age())";
    let project = Project::executable(&[&python, "-c", script], "").under_the_clock();
    assert_eq!(project.screen(), "3600 3600\n5\n");
}

#[test]
fn the_changes_of_one_moment_keep_their_order_and_none_is_in_the_future() {
    let project =
        sandboxed("touch b; touch c; touch a; ls -tr1; echo x >>b; [ b -nt a ] && echo newer");
    assert_eq!(project.screen(), "b\nc\na\nnewer\n");
    assert!(sandboxed("touch b a; ls -l a").screen().ends_with(" 0 Jan  1 00:00 a\n"));
    let beside_a_cache =
        sandboxed("touch \"$0\"; touch a; stat -c %y a").with_config("args = ['{root}/cache']");
    assert_eq!(beside_a_cache.screen(), sandboxed("touch a; stat -c %y a").screen());
    if is_installed("make") {
        let project = sandboxed("make; make; echo new >in; make").with_config("copy = ['kit']");
        project.write("kit/in", "old").write("kit/Makefile", "out: in\n\tcp in out\n");
        assert_eq!(project.screen(), "cp in out\nmake: 'out' is up to date.\ncp in out\n");
    }
}

#[test]
fn no_file_outside_gets_the_programs_time_on_disk_and_one_that_is_left_alone_shows_its_own() {
    let script = "echo x >changed; touch touched; stat -c %Y changed touched; [ left -nt changed ] && echo real";
    let project = Project::executable(&["bash", "-c", script], "").under_the_clock();
    assert_eq!(project.write("left", "").screen(), "946684800\n946684800\nreal\n");
    for file in ["changed", "touched", "."] {
        let time = project.path(file).metadata().unwrap().modified().unwrap();
        assert!(time > SystemTime::now() - Duration::from_secs(3600), "{file}");
    }
}

#[test]
fn python_runs_no_stale_code_of_a_source_that_each_run_writes() {
    let Some(python) = python() else { return };
    let script = format!("cp source module.py; {python} -c 'import module'");
    let project = Project::shell(&script, "").under_the_clock();
    assert_eq!(project.write("source", "print(1)").screen(), "1\n");
    // Python keeps whole seconds, so the compiled code must be from an earlier one.
    std::thread::sleep(Duration::from_millis(1100));
    assert_eq!(project.write("source", "print(2)").screen(), "2\n");
}

#[test]
fn the_system_names_the_same_user_host_and_home_for_any_caller() {
    let script = "id -un; id -gn; uname -n; cat /etc/hostname /proc/sys/kernel/hostname; \
                  getent passwd $(id -u) | cut -d: -f1,6,7; getent passwd root | cut -d: -f3";
    for (config, home) in
        [("", "[home]"), ("confine = true\nsandbox = true\nenv.HOME = '{sandbox}'", "[sandbox]")]
    {
        let project = Project::shell(script, "").under_the_clock().with_config(config);
        let expected =
            format!("user\nuser\nlocalhost\nlocalhost\nlocalhost\nuser:{home}:/bin/sh\n0\n");
        assert_eq!(project.screen(), expected);
        assert_eq!(run(&mut project.unprivileged(&["show", "a"])).exits(0).stdout, expected);
    }
}

#[test]
fn every_path_to_the_kernels_random_numbers_leads_to_the_seed() {
    let script = "ln -s /dev/urandom dice; for path in /dev/./urandom //dev/random dice; do od -An -N8 $path; done; \
                  (cd /dev; od -An -N8 urandom); cd /proc/sys/kernel/random; cat $PWD/uuid $PWD/uuid $PWD/boot_id";
    let [first, again, other] = ["", "", "seed = 1"].map(|seed| {
        Project::shell(script, "")
            .under_the_clock()
            .with_config("sandbox = true")
            .with_config(seed)
            .screen()
    });
    assert_eq!(first, again);
    assert_eq!(
        std::collections::HashSet::<&str>::from_iter(first.lines().chain(other.lines())).len(),
        14
    );
    let uuid = regex::Regex::new(r"(?m)^\w{8}-\w{4}-4\w{3}-[89ab]\w{3}-\w{12}$").unwrap();
    assert_eq!(uuid.find_iter(&first).count(), 3, "{first}");
}

#[test]
fn a_change_shows_at_once_to_threads_that_were_asleep_in_any_call_and_ends_none_of_those() {
    let Some(python) = crate::project::python() else { return };
    let script = "import ctypes, os, select, threading
reader, writer = os.pipe()
if os.fork() == 0: input(); os.mkdir('new'); os.write(writer, b'xxx'); os._exit(0)
events, libc, seen = select.epoll(), ctypes.CDLL(None), []
events.register(reader, select.EPOLLIN)
waits = [lambda: libc.epoll_wait(events.fileno(), ctypes.create_string_buffer(16), 1, -1), lambda: len(select.select([reader], [], [])[0]), lambda: len(os.read(reader, 1))]
threads = [threading.Thread(target=lambda wait=wait: seen.append((wait(), os.path.getmtime('new') % 1000 // 1))) for wait in waits]
for it in threads: it.start()
for it in threads: it.join()
print(seen)";
    let project = Project::executable(&[&python, "-c", script], "\n").with_config("sandbox = true");
    assert_eq!(project.screen(), "⟦start⟧\n[(1, 801.0), (1, 801.0), (1, 801.0)]\n");
}
