//! Tests as code: a `Terminal`, its screens, and how it fails.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use session_runner::{Colour, Terminal, TerminalBuilder};

use crate::project::{FIXTURE, Project, assert_message};

fn shell(script: &str) -> TerminalBuilder {
    Terminal::command(["bash", "-c", script]).timeout(Duration::from_secs(300))
}

/// The message of the panic, which must be put down to a line of this file.
fn failure_of<T>(call: impl FnOnce() -> T) -> String {
    thread_local!(static FILE: RefCell<String> = RefCell::default());
    static HOOK: std::sync::Once = std::sync::Once::new();
    HOOK.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |info| {
            FILE.set(info.location().unwrap().file().into());
            usual(info);
        }));
    });
    let panic = catch_unwind(AssertUnwindSafe(call)).err().expect("it should have failed");
    assert_eq!(FILE.take(), file!());
    anstream::adapter::strip_str(panic.downcast_ref::<String>().unwrap()).to_string()
}

#[test]
fn a_test_chooses_its_keys_by_the_screen_and_reads_the_end() {
    let mut app = shell("n=0; while printf '\\ritem %s' $n; read -rsn3 key; [ \"$key\" ]; do n=$((n+1)); done; printf '\\nchose'; exit $n").start();
    while !app.screen().contains("item 4") {
        app.press("<Down>");
    }
    assert_eq!(app.press("<Enter>").wait_for("chose").finish().status(), 4);
    assert_eq!(app.screen().text(), "item 4\nchose\n");
    assert!(!app.screen().contains("<Down>") && !app.screen().contains("item 3"));
}

#[test]
fn a_screen_has_rows_cells_the_cursor_and_the_title_after_the_filters() {
    let script = r"printf '\e]0;pid %s\a\npid %s \e[1;4;31;48;5;200m漢e\xcc\x81\e[m \e[38;2;1;2;3;7mx\e[m\n> ' $$ $$; read";
    let screen = shell(script).size(30, 4).filter(r"pid \d+", "pid N").start().screen();
    assert_eq!(screen.rows(), ["", "pid N 漢e\u{301} x", ">", ""]);
    assert_eq!(
        (screen.row(3), screen.title(), screen.cursor()),
        (">".into(), "pid N".into(), Some((3, 3)))
    );
    assert_eq!(screen.find("x"), Some((11, 2)));
    let cell = screen.cell(9, 2);
    assert_eq!(
        (cell.text.as_str(), cell.foreground, cell.background),
        ("e\u{301}", Colour::Red, Colour::Numbered(200))
    );
    assert!(cell.bold && cell.underline && !cell.reverse && screen.cell(11, 2).reverse);
    assert_eq!(
        (screen.cell(8, 2).text, screen.cell(11, 2).foreground),
        ("漢".into(), Colour::Rgb(1, 2, 3))
    );
    assert_eq!(screen.cell(30, 2), screen.cell(1, 4));
    assert!(failure_of(|| screen.row(0)).contains("from 1 to 4"));
    assert_message("a_screen_in_code", &screen.to_string());
}

#[test]
fn text_a_paste_and_clicks_arrive_as_from_a_file() {
    let script = r"stty raw -echo; printf '\e[?1000;1006;2004h\e[>1uSave'; exec cat >got";
    let mut app = shell(script).sandbox().env("TOKEN", "sesame").start();
    app.type_text("#<a> \n")
        .paste("b\r\nc")
        .click("Save")
        .click_at(9, 2)
        .press(" <S-Enter><env TOKEN>");
    let got = std::fs::read_to_string(app.sandbox().join("got")).unwrap().replace("\x1b[", "^");
    assert_eq!(got, "#<a> \r^200~b\rc^201~^<0;3;1M^<0;3;1m^<0;9;2M^<0;9;2m ^13;2usesame");
}

#[test]
fn the_clock_has_its_date_its_pause_and_both_waits() {
    let script =
        "stty -icanon -echo; while :; do printf '\\r%s' $(date +%F+%T); read -t 1 -n9; done";
    let mut app =
        shell(script).clock_at("2024-02-29T23:59:00Z").pause(Duration::from_secs(2)).start();
    assert_eq!(app.screen().row(1), "2024-02-29+23:59:02");
    assert_eq!(app.wait(Duration::from_secs(10)).screen().row(1), "2024-02-29+23:59:12");
    assert_eq!(app.wait_for("03-01").screen().row(1), "2024-03-01+00:00:00");
    let random = |seed| shell("od -An -N8 -tx8 /dev/urandom").seed(seed).start().screen();
    assert!(random(1) == random(1) && random(1) != random(2));
}

#[test]
fn each_failure_panics_at_the_callers_line_and_shows_the_screen() {
    let asker = || shell("printf 'Name: '; read name; eval \"$name\"; read").max_steps(3).start();
    let ended = || {
        let mut app = asker();
        app.type_text("exit\n");
        app
    };
    let messages = [
        failure_of(|| _ = asker().press("<Dwon>")),
        failure_of(|| _ = asker().click("Name")),
        failure_of(|| _ = asker().press("<expect \"Age\">")),
        failure_of(|| _ = asker().wait(Duration::from_secs(1))),
        failure_of(|| _ = asker().type_text("kill -9 $$\n")),
        failure_of(|| _ = asker().type_text("exit\nmore")),
        failure_of(|| _ = ended().press("x")),
        failure_of(|| _ = ended().wait_for("Bye")),
        failure_of(|| asker().finish()),
        failure_of(|| _ = asker().sandbox()),
        failure_of(|| {
            let mut app = asker();
            loop {
                app.press("x");
            }
        }),
        failure_of(|| {
            let app = asker();
            while !app.screen().contains("Age") {}
        }),
        failure_of(|| shell("read").size(1, 1).start()),
        failure_of(|| shell("read").filter("(", "").start()),
        failure_of(|| shell("read").timeout(Duration::ZERO).start()),
        failure_of(|| shell("read").env("HOME", "{sandbox}").start()),
        failure_of(|| shell("read").copy("nowhere").start()),
        failure_of(|| Terminal::command(["no-such-program"]).start()),
    ];
    assert_message("failures_in_code", &messages.concat());
}

#[test]
fn a_panic_fails_the_call_and_every_later_one_even_if_the_program_goes_on() {
    let script =
        "read; echo \"thread 'w' panicked at a.rs:1:1:\"; echo boom; printf '\\e[2J'; read; exit 3";
    let mut app = shell(script).start();
    assert!(failure_of(|| _ = app.press("<Enter>")).contains("the program crashed: boom"));
    assert!(failure_of(|| app.screen()).contains("crashed"));
    assert_eq!(shell(script).expect_crash().start().press("<Enter*2>").finish().status(), 3);
    let mut app = Terminal::command([&FIXTURE, "ask", "panic"]).start();
    assert!(failure_of(|| _ = app.press("<Enter>")).contains("crashed"));
}

#[test]
fn a_program_that_dies_between_two_calls_fails_the_second() {
    let app = shell("echo $$; read").start();
    let pid = rustix::process::Pid::from_raw(app.screen().row(1).parse().unwrap()).unwrap();
    rustix::process::kill_process(pid, rustix::process::Signal::KILL).unwrap();
    let looks = || crate::project::wait_until("it has died", || app.screen().contains("never"));
    assert!(failure_of(looks).contains("killed by signal 9"));
}

#[test]
fn a_guess_fails_and_names_the_clock() {
    let ticker = || {
        Terminal::command([&FIXTURE, "tick", "ask-by:poll", "answer"])
            .timeout(Duration::from_secs(60))
    };
    let message = failure_of(|| ticker().start());
    assert!(
        message.contains("the timing was a guess") && message.contains("`clock()`"),
        "{message}"
    );
    assert_eq!(ticker().clock().start().type_text("a\n").screen().row(2), "got a");
}

#[test]
fn the_end_tells_of_a_signal_key_and_of_a_broken_terminal() {
    let finished = shell(r"printf '\e[?25l'; read").start().press("<C-c>").finish();
    assert_eq!((finished.status(), finished.left_broken()), (130, vec!["hidden cursor"]));
}

#[test]
fn the_sandbox_outlives_the_program_and_a_drop_ends_everything() {
    let project = Project::empty();
    project.write("shared/given", "given\n");
    let script =
        "trap '' TERM HUP; setsid sleep 999 & echo $! >$0; cat given; pwd; read; echo saved >out";
    for keys in ["", "<Enter>"] {
        let [shared, pid] = ["shared", "pid"].map(|name| project.path(name).display().to_string());
        let mut app = shell(script).args([pid]).copy(&shared).start();
        assert!(app.press(keys).screen().text().starts_with("given\n[sandbox]\n"));
        let sandbox = app.sandbox().to_owned();
        assert_eq!(sandbox.join("out").exists(), !keys.is_empty());
        assert!(project.is_alive("pid"));
        drop(app);
        assert!(!project.is_alive("pid") && !sandbox.exists());
    }
}

#[test]
fn a_binary_of_the_package_runs_twice_at_once() {
    let [mut one, other] = [(); 2].map(|()| Terminal::bin("maze").start());
    assert_eq!(one.screen(), other.screen());
    assert_ne!(one.type_text("5\n").screen(), other.screen());
}

#[test]
fn a_wait_sees_the_unfiltered_screen_and_an_expectation_the_whole_frame_even_after_the_end() {
    for end in ["read", "true"] {
        let start = || {
            shell(&format!("echo Error; seq 50; echo id x42; {end}")).filter("x42", "[id]").start()
        };
        start().wait_for("id x42").press("<expect \"id [id]\">");
        assert!(
            failure_of(|| _ = start().press("<expect not \"Error\">")).contains("shows `Error`")
        );
    }
}

#[test]
fn each_incident_and_each_kind_of_wait_has_its_call() {
    let script = r"trap 'printf Busy; sleep 5; printf \\r%s\\e[K\\n 12\ rows' USR1; stty -echo; while :; do read -r line && echo $line; done";
    let mut app = shell(script).clock().start();
    app.press(r#"<signal USR1><burst "\n"><wait "Busy">"#)
        .wait_for_not("Busy")
        .wait_for_match(r"\d+ rows");
    app.burst("a<lt>b<Enter>").expect_match("^a.b$").expect_no_match("Busy");
    assert!(
        failure_of(|| _ = app.wait_for_no_match("Id.e")).contains("did not show a match of /Id.e/")
    );
    assert_eq!(shell("read").start().signal("KILL").finish().status(), 137);
    assert_eq!(shell("stty raw; exec cat").start().hangup().finish().left_broken(), [""; 0]);
    assert!(failure_of(|| shell("echo NaN; read").forbid("NaN").start()).contains("is forbidden"));
}

#[test]
fn a_test_has_services_in_their_order_a_setup_and_commands() {
    let Some(python) = crate::project::python() else { return };
    let server = crate::project::checkout().join("tests/fixture/server.py");
    let script = "cat log; exec 3<>/dev/tcp/127.0.0.1/{port.z}; while read line; do echo $line >&3; read -u 3 reply; echo ${reply:-closed} $(date -r log +%T); done";
    let mut app = shell(script)
        .clock()
        .sandbox()
        .service("z", [&python, server.to_str().unwrap(), "{port.z}", "5"])
        .service(
            "a",
            ["bash", "-c", ": </dev/tcp/127.0.0.1/$PORT && echo $PORT >log && exec sleep 1000d"],
        )
        .service_env("a", "PORT", "{port.z}")
        .setup(["sh", "-c", "echo set up >>log"])
        .start();
    let log = std::fs::read_to_string(app.sandbox().join("log")).unwrap();
    assert_eq!(log, format!("{}\nset up\n", app.port("z")));
    app.run("touch log").type_text("hi\n").signal_service("KILL", "z").type_text("\n");
    assert_eq!(app.screen().text(), "[port]\nset up\nhi\ngot hi 00:00:01\n\nclosed 00:00:01\n");
    assert!(failure_of(|| app.port("a")).contains("has no port"));
    assert!(
        failure_of(|| _ = shell("read").start().run("true"))
            .contains("without a sandbox is your own")
    );
    assert!(
        failure_of(|| _ = shell("read").no_sandbox().start().run("false"))
            .contains("ended with status 1")
    );
}
