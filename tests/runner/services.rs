//! Services: their start, their clock, their ports and their end.

use crate::clock_calls::compile;
use crate::project::{Project, RUNNER, checkout, python, run, toml_list};

/// It sends each line to the server, and shows the reply as that comes.
const CLIENT: &str = "import select, socket, sys
server = socket.create_connection(('127.0.0.1', int(sys.argv[1])))
print('at', sys.argv[1])
while True:
    if select.select([0, server], [], [])[0] == [0]: server.sendall(input().encode() + b'\\n')
    elif reply := server.recv(99): print(reply.decode(), end='', flush=True)
    else: input('closed')";

fn server(python: &str, name: &str, seconds_to_start: &str) -> String {
    let script = checkout().join("tests/fixture/server.py");
    let words = [python, script.to_str().unwrap(), &format!("{{port.{name}}}"), seconds_to_start];
    format!("services.{name}.command = {}", toml_list(&words))
}

fn client_of_a_server(client: &str, keys: &str) -> Option<Project> {
    let python = python()?;
    let project = Project::pressing(&[&python, "-c", client, "{port.api}"], keys);
    Some(
        project
            .with_config(&format!("styles = false\ntimeout = 60\n{}", server(&python, "api", "0"))),
    )
}

fn with_both_waiters(client: &str, keys: &str) -> Vec<Project> {
    let make = || client_of_a_server(client, keys);
    make().into_iter().chain(make().map(Project::without_the_clock)).collect()
}

fn with_shell_service(script: &str, service: &str, keys: &str) -> [Project; 2] {
    Project::with_both_waiters(|| {
        Project::pressing(&["bash", "-c", script], keys).with_config(&format!(
            "styles = false\nservices.api.command = {}",
            toml_list(&["bash", "-c", service])
        ))
    })
}

#[test]
fn a_client_gets_its_replies_and_the_golden_has_no_port_and_no_output_of_the_service() {
    for project in with_both_waiters(CLIENT, "a<Enter>\nb<Enter>\ncount<Enter>") {
        for confine in ["", "confine = true\nsandbox = true\nfiles = ['requests.log']"] {
            let screen = project.configure(confine).screen();
            assert!(screen.contains("at [port]\n") && !screen.contains("asked"), "{screen}");
            assert!(
                screen.contains("b\ngot b\n⟦keys count") && screen.contains("0 1 2 done\n"),
                "{screen}"
            );
            assert!(!project.has("requests.log"), "a service has a folder of the run's");
        }
        assert!(project.screen().ends_with("⟦file requests.log⟧\na\nb\ncount\n"));
        project.accepted().run(&["--repeat", "3"]).exits(0);
    }
}

#[test]
fn a_container_that_refuses_copies_of_descriptors_gives_the_same_golden() {
    for project in with_both_waiters(CLIENT, "a<Enter>\nb<Enter>\nc<Enter>\nd<Enter>") {
        compile("deny", &project);
        let args = [&libc::SYS_pidfd_getfd.to_string(), RUNNER, "show", "a"];
        let shown = run(&mut project.command_of(&project.path("deny"), "deny", &args)).exits(0);
        assert_eq!(shown.all(), project.screen());
        shown.says("d\ngot d\n⟦stopped⟧");
    }
}

#[test]
fn a_frame_in_the_middle_of_a_reply_is_exact_and_a_long_reply_takes_no_time() {
    let Some(project) = client_of_a_server(CLIENT, "count<Enter><wait 150ms>") else { return };
    assert!(project.screen().ends_with("count\n0 1\n⟦stopped⟧\n"), "{}", project.screen());
    let client = "import socket, sys, time
server = socket.create_connection(('127.0.0.1', int(sys.argv[1]))); replies = server.makefile()
for request in [b'a\\n'] * 30 + [b'much\\n'] * 3: server.sendall(request); replies.readline()
print(round(time.time() % 60, 2))";
    let project = client_of_a_server(client, "").unwrap();
    assert!(project.screen().ends_with("\n0.0\n"), "{}", project.screen());
}

#[test]
fn all_that_a_service_has_sent_has_arrived_before_time_goes_on() {
    let client = "import socket, sys, time
server = socket.create_connection(('127.0.0.1', int(sys.argv[1])))
for request in [b'a\\n'] * 20 + [b'drip\\n']: server.sendall(request); time.sleep(1); reply = server.recv(999)
print(len(reply))";
    let Some(project) = client_of_a_server(client, "") else { return };
    assert!(project.screen().ends_with("\n200\n"), "{}", project.screen());
}

#[test]
fn slow_services_and_a_slow_setup_change_no_golden() {
    let client = format!(
        "import os, time\nprint(time.time() // 1, time.monotonic() // 1, os.path.getmtime('made') // 1, os.urandom(4).hex())\n{CLIENT}"
    );
    let screen_after = |seconds: &str| {
        let (python, project) = (python()?, client_of_a_server(&client, "time<Enter>")?);
        project.edit(
            "sessions/session.toml",
            &server(&python, "api", "0"),
            &server(&python, "api", seconds),
        );
        project.configure(&server(&python, "later", seconds));
        project.configure(&format!(
            "sandbox = true\nsetup = ['sh', '-c', 'sleep {seconds}; touch made']"
        ));
        Some(project.screen())
    };
    let Some(quick) = screen_after("0") else { return };
    let random =
        regex::Regex::new(r"(?s)946684800.0 100000.0 946684800.0 (\w+)\n.*\n1 (\w+)\n").unwrap();
    let random = random.captures(&quick).expect(&quick);
    assert_ne!(random[1], random[2], "a service has random numbers of its own");
    assert_eq!(screen_after("600.25").unwrap(), quick);
}

#[test]
fn a_timer_of_a_service_goes_on_across_the_start_and_comes_before_an_equal_one_of_the_program() {
    let service = "sleep 7; echo service >>order; exec sleep 1000d";
    let [project, _] =
        with_shell_service("sleep 5; echo program >>order; cat order; read", service, "");
    project.configure("sandbox = true\nsetup = ['sleep', '2']");
    assert!(project.screen().contains("service\nprogram\n"), "{}", project.screen());
    let service = "sleep 1; sleep 4; echo service >>order; exec sleep 1000d";
    let [project, _] =
        with_shell_service("sleep 5; echo program >>order; cat order; read", service, "");
    assert!(project.configure("sandbox = true").screen().contains("service\nprogram\n"));
}

#[test]
fn a_ticking_service_does_not_keep_ctrl_c_from_a_program_that_sleeps_for_good() {
    let script = "mkfifo ~/never; echo on; exec cat ~/never";
    for project in with_shell_service(script, "while sleep 0.1; do :; done", "<C-c>") {
        assert!(project.screen().ends_with("⟦signal INT⟧\n"));
    }
}

#[test]
fn services_start_in_the_written_order_with_the_programs_variables_and_no_terminal() {
    let service =
        r#"['sh', '-c', 'echo $0 $A $B $(tty; tty <&1; cat) >>~/log; exec sleep 1000d', "#;
    let settings = format!(
        "env = {{ A = 'a', B = 'b' }}\nservices.z.command = {service}'z']\nservices.gone.command = ['false']\n\
         services.m = {{ command = {service}'m'], env = {{ B = 'own' }} }}\n\
         [session.a.services]\nb.command = {service}'b']\ngone = false\nz.env = {{ A = false }}"
    );
    for project in
        Project::with_both_waiters(|| Project::shell("cat ~/log", "").with_config(&settings))
    {
        let log = project.screen().replace(" not a tty not a tty", "");
        assert_eq!(log, "z b\nm a own\nb a b\n");
    }
}

#[test]
fn a_service_that_ends_by_itself_breaks_the_session_even_as_the_program_ends() {
    let leaving = "import socket, sys\nsocket.create_connection(('127.0.0.1', int(sys.argv[1]))).sendall(input().encode() + b'\\n')";
    for project in
        [CLIENT, leaving].into_iter().flat_map(|client| with_both_waiters(client, "fail<Enter>"))
    {
        let report = project.run_with("INSTA_UPDATE", "always", &[]).exits(1);
        report.says(
            "the service `api` ended by itself, with status 1\n      \
            the end of its output:\n        │ asked for fail\n        │ cannot go on\n",
        );
        assert!(!project.has("snapshots/a.snap"));
    }
}

#[test]
fn a_service_that_is_never_ready_or_never_sleeps_is_named_with_the_end_of_its_output() {
    for (service, said) in [
        ("echo no {port.api}; exec sleep 1000d", "did not listen on its port"),
        ("exec yes no", "did not fall asleep in 2 s"),
        ("mkfifo ~/go; cat ~/go; exec yes no", "kept running, so the step did not end in 2 s"),
    ] {
        for project in with_shell_service("echo >~/go; read", service, "") {
            let report = project.limited("-v 1000000", &["--timeout", "2"]).exits(1);
            report.says(&format!("the service `api` {said}")).says("        │ no");
        }
    }
}

#[test]
fn a_socket_of_another_process_at_its_port_does_not_make_a_service_ready() {
    let Some(python) = python() else { return };
    let settings = server(&python, "first", "0").replace("port.first", "port.api");
    let project = Project::shell("true", "").with_config(&settings);
    let project = project.with_config("services.api.command = ['sleep', '1000d']");
    project.run(&[]).exits(1).says("the service `api` did not listen on its port");
}

#[test]
fn a_killed_service_is_no_fault_and_takes_the_server_behind_its_wrapper_along() {
    for project in with_both_waiters(
        CLIENT,
        "<signal STOP \"api\">a<Enter>\n<signal CONT \"api\">\n<signal TERM \"api\">",
    ) {
        project.edit(
            "sessions/session.toml",
            "services.api.command = [",
            r#"services.api.command = ["sh", "-c", '"$@"; true', "sh", "#,
        );
        let screen = project.screen();
        assert!(screen.contains("a\n⟦keys <signal CONT \"api\">⟧\n"), "{screen}");
        assert!(screen.ends_with("got a\nclosed\n⟦stopped⟧\n"), "{screen}");
        project.write("sessions/a.keys", "<signal KILL \"api\">\n<signal KILL \"api\">");
        project.run(&[]).exits(1).says("a.keys:2\n      the service `api` has ended already");
    }
}

#[test]
fn a_service_is_asked_to_end_and_no_process_of_it_is_left() {
    let service = "setsid sleep 1000d & echo $! >{root}/daemon; trap 'touch {root}/asked' TERM; while :; do sleep 1000d & wait; done";
    for project in with_shell_service("read", service, "") {
        project.screen();
        assert!(project.has("asked") && !project.is_alive("daemon"));
    }
}

#[test]
fn a_secret_in_the_output_of_a_service_is_hidden() {
    let [project, _] = with_shell_service("read", "echo key $KEY; exit 3", "<env KEY>");
    let report = project.with_config("pass_env = ['KEY']").run_with("KEY", "sesame", &[]);
    report.exits(1).says("│ key [env KEY]").never_says("sesame");
}

#[test]
fn a_number_in_the_golden_is_never_chosen_as_a_port() {
    // Half of all ports are in this golden.
    let script = "seq 10000 65535 | grep '[0-4].$' | paste -s; echo {port.api}";
    let project = Project::shell(script, "").with_config("services.api = false");
    let numbers = (10_000..=65_535).filter(|it| it % 100 < 50).map(|it| it.to_string());
    let golden = format!("{}\n[port]\n", Vec::from_iter(numbers).join("\t"));
    project.write("snapshots/a.snap", crate::project::golden("a", &golden));
    project.run(&["--repeat", "12"]).exits(0);
}

#[test]
fn without_what_linux_shows_a_service_is_still_waited_for_and_ended() {
    let Some(project) = client_of_a_server(CLIENT, "a<Enter><wait \"got a\">") else { return };
    let project =
        project.without_the_clock().with_config("sandbox = true\nsetup = ['touch', 'made']");
    project.write("sessions/a.keys", "<run \"rm made\">a<Enter><wait \"got a\">\n<hangup>");
    let shown = project.run_with(crate::project::PLAIN_UNIX, "1", &["show", "a"]).exits(0);
    shown.says("at [port]\na\ngot a\n").says("⟦signal HUP⟧");
}

#[test]
fn a_search_keeps_the_services_of_what_it_saves_and_reports_what_is_forbidden() {
    let script = "stty -icanon -echo; echo 'x: divide'; while read -rn1 key; do [ \"$key\" = x ] && cat ~/said; done";
    let project = Project::empty().running(&["true"]);
    let service =
        |text: &str| toml_list(&["sh", "-c", &format!("printf {text} >>~/said; exec sleep 1000d")]);
    project.write("sessions/own/a.keys", "").write(
        "sessions/own/session.toml",
        format!(
            "command = {}\nforbid = ['NaN']\nservices.z.command = {}\nservices.b.command = {}",
            toml_list(&["bash", "-c", script]),
            service("N"),
            service("aN"),
        ),
    );
    let report = project.run(&["explore", "--keys", "--runs", "10", "--save", "found"]);
    report.says("the screen shows `NaN`, which is forbidden");
    project.run(&["found"]).exits(1).says("the screen shows `NaN`, which is forbidden");
}
