//! The commands that drive a program from a shell, and whose terminal is whose.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use rustix::process::{Pid, Signal, kill_process};

use crate::drive::COUNTER;
use crate::project::{Project, Run, assert_message, run, wait_until};

/// A project whose sockets lie in a folder of their own.
struct Shell {
    project: Project,
    temp: tempfile::TempDir,
}

impl Shell {
    fn new(project: Project) -> Self {
        // The folders of a run need a shorter path than this, and so are not made here.
        let temp = tempfile::Builder::new().prefix("sockets").tempdir_in("/tmp").unwrap();
        Self { project, temp }
    }

    fn run_in(&self, folder: &str, args: &[&str]) -> Run {
        let mut command = self.project.command(args);
        run(command.current_dir(self.project.path(folder)).env("TMPDIR", self.temp.path()))
    }

    fn run(&self, args: &[&str]) -> Run {
        self.run_in("", args)
    }

    fn start(&self, options: &[&str], script: &str) -> Run {
        self.run(&[&["start", "--timeout", "300"], options, &["--", "bash", "-c", script]].concat())
    }

    fn folders(&self) -> Vec<PathBuf> {
        self.temp.path().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    /// Lists the processes whose command line names one of its sockets, the oldest first.
    fn processes(&self) -> Vec<i32> {
        let entries = std::fs::read_dir("/proc").unwrap().flatten();
        let names_it = |entry: &std::fs::DirEntry| {
            let words = std::fs::read(entry.path().join("cmdline")).unwrap_or_default();
            String::from_utf8_lossy(&words).contains(self.temp.path().to_str().unwrap())
        };
        entries.filter(names_it).filter_map(|it| it.file_name().to_str()?.parse().ok()).collect()
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        for process in self.processes() {
            let _ = kill_process(Pid::from_raw(process).unwrap(), Signal::TERM);
        }
    }
}

#[test]
fn each_command_prints_the_window_and_has_its_status() {
    let shell = Shell::new(Project::empty());
    shell.project.write("count.sh", COUNTER);
    let mut dialogue = String::new();
    for args in [
        &["look"][..],
        &["start", "--set", "screen"],
        &["start", "--screen", "1x1", "--", "bash"],
        &[
            "start",
            "--set",
            "env.N=1",
            "--set",
            "timeout=300",
            "--screen",
            "30x3",
            "--",
            "bash",
            "count.sh",
        ],
        &["start", "--", "bash"],
        &["press", "a", "<click \"Save\">"],
        &["press", "a", "<Dwon>"],
        &["press", "--", "-", "<expect \"none\">", "a"],
        &["look", "--styles"],
        &["look", "--json"],
        &["save", "first"],
        &["press", "q"],
        &["press", "q"],
        &["stop"],
        &["stop", "--json"],
    ] {
        let ran = shell.run(args);
        dialogue +=
            &format!("$ {}\n{}status {}\n\n", args.join(" "), ran.all(), ran.status.unwrap());
    }
    assert_message("driving_from_a_shell", &dialogue);
    assert!(shell.project.read("sessions/session.toml").contains("env = { N = \"1\" }"));
    assert_eq!(shell.folders(), [""; 0].map(PathBuf::from));
    shell.run(&[]).exits(0).says("1 passed");
}

#[test]
fn the_picture_names_a_choice_and_not_a_panel_or_a_border() {
    let shell = Shell::new(Project::empty());
    let panel = r"\e[44m\e[7m▊\e[27m plain \e[m\n".repeat(4);
    let script = format!(
        r"printf '{panel}\e[42m chosen \e[1mone\e[m \e[4mtab\e[m\n\n\n\nname: \e[7m \e[m\e[?25l\nend\u202e'; read"
    );
    assert_message("a_picture", &shell.start(&[], &script).exits(0).stdout);
}

#[test]
fn the_picture_names_what_the_last_step_has_restyled() {
    let shell = Shell::new(Project::empty());
    let script = r"stty -echo; for looks in '0 0 0' '31 0 0' '0 31 0' '0 31 32'; do
        printf '\e[H\e[%smone\e[m \e[%smtwo\e[m\n\e[31mred\e[m \e[%sm--\e[m\n\e[31mred\e[m\e[?25l' $looks; read; done";
    shell.start(&[], script).exits(0).never_says("styled");
    for restyled in ["row 1 \"one\" (red)", "row 1 \"two\" (red)", "row 2 \"--\" (green)"] {
        let shown = format!("1│one two\n2│red --\n3│red\nrestyled: {restyled}\n");
        assert_eq!(shell.run(&["press", "<Enter>"]).stdout, shown);
        assert_eq!(shell.run(&["look"]).stdout, shown);
    }
}

#[test]
fn a_terminal_belongs_to_its_root_and_its_name() {
    let shell = Shell::new(Project::shell("echo of the root; read x", ""));
    shell.project.write("sub/other/sessions/a.in", "");
    shell.run_in("sub", &["start"]).exits(0);
    shell.start(&["--name", "b"], "echo named; read").exits(0);
    shell.run(&["look"]).exits(0).says("of the root");
    shell.run_in("sessions", &["look", "--name", "b"]).exits(0).says("named");
    shell.run_in("sub/other", &["look"]).exits(2).says("no terminal is running");
    shell.run(&["stop"]).exits(0);
    shell.run(&["look", "--name", "b"]).exits(0);
}

#[test]
fn an_env_takes_the_variable_of_its_own_command() {
    let shell = Shell::new(Project::empty());
    shell.start(&[], "read -r a; echo ${#a} $a; read").exits(0);
    let mut press = shell.project.command(&["press", "<env PIN><Enter>"]);
    run(press.env("TMPDIR", shell.temp.path()).env("PIN", "sesame")).exits(0).says("6 [env PIN]");
    shell.run(&["save", "a"]).exits(0).never_says("sesame");
    shell.project.run_with("PIN", "sesame", &[]).exits(0);
}

#[test]
fn a_terminal_that_is_killed_or_idle_leaves_nothing_and_blocks_no_start() {
    let shell = Shell::new(Project::empty());
    let script = "echo $$ >pid; echo $HOME >home; trap '' HUP; read";
    let has_gone = || {
        wait_until("all has gone", || {
            !shell.project.is_alive("pid")
                && !std::path::Path::new(shell.project.read("home").trim()).exists()
                && shell.folders().is_empty()
                && shell.processes().is_empty()
        });
    };
    let server = || {
        let parent_of = |process: i32| -> i32 {
            let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap();
            stat.rsplit(") ").next().unwrap().split(' ').nth(1).unwrap().parse().unwrap()
        };
        Pid::from_raw(parent_of(parent_of(shell.project.read("pid").trim().parse().unwrap())))
            .unwrap()
    };
    for signal in [Signal::KILL, Signal::TERM] {
        shell.start(&[], script).exits(0);
        kill_process(server(), signal).unwrap();
        has_gone();
        shell.run(&["look"]).exits(2);
    }
    shell.start(&[], script).exits(0);
    kill_process(server(), Signal::KILL).unwrap();
    shell.start(&[], script).exits(0);
    let program = Pid::from_raw(shell.project.read("pid").trim().parse().unwrap()).unwrap();
    kill_process(program, Signal::KILL).unwrap();
    wait_until("it has noticed", || shell.run(&["look"]).status == Some(1));
    shell.start(&["--idle", "100ms"], script).exits(0);
    has_gone();
}

#[test]
fn of_several_starts_at_once_one_wins() {
    let shell = Shell::new(Project::empty());
    let mut statuses: Vec<_> = std::thread::scope(|scope| {
        [(); 4]
            .map(|()| scope.spawn(|| shell.start(&[], "read").status))
            .map(|it| it.join().unwrap())
            .into()
    });
    statuses.sort_unstable();
    assert_eq!(statuses, [0, 2, 2, 2].map(Some));
    shell.run(&["stop"]).exits(0);
}

#[test]
fn a_socket_is_used_only_in_a_folder_that_nobody_else_can_enter() {
    let shell = Shell::new(Project::empty());
    shell.start(&[], "read").exits(0);
    let [folder] = &shell.folders()[..] else { panic!("there should be one folder") };
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    let refuses = || {
        for args in [&["press", "a"][..], &["start", "--", "cat"]] {
            shell.run(args).exits(2).says("not a folder that only you can enter");
        }
    };
    std::fs::set_permissions(folder, PermissionsExt::from_mode(0o755)).unwrap();
    refuses();
    std::fs::set_permissions(folder, PermissionsExt::from_mode(0o700)).unwrap();
    if std::os::unix::fs::chown(folder, Some(65534), None).is_ok() {
        refuses();
    }
}

#[test]
fn a_later_command_alone_is_refused_where_it_names_a_session() {
    for word in ["drive", "start", "press", "look", "save", "stop", "guide"] {
        let project = Project::shell("true", "").with_session(word, "");
        let both = format!(
            "for the session, run `session-runner check {word}`; for the command, `session-runner {word} --`"
        );
        project.run(&[word]).exits(2).says(&both);
        project.run(&["--root", ".", word, "--jobs", "1"]).exits(2).says("name of a session and");
        project.run(&["check", word]).exits(1).says(&format!("new: {word}"));
    }
    let project = Project::shell("true", "").with_session("guide", "");
    assert!(
        project.run(&["guide", "--"]).exits(0).stdout.starts_with("---\nname: session-runner\n")
    );
}
