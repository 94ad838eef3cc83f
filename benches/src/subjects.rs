//! The real programs in which the cost of a key is measured.

use std::process::Command;

use crate::{among_real_programs, project};

/// A program with no timer, and two keys that undo each other, with the text that each brings. It
/// begins with the second.
pub struct Subject {
    pub name: &'static str,
    pub command: &'static [&'static str],
    pub keys: [(&'static str, &'static str); 2],
    /// What a terminal sends for those keys, in the mode that the program sets.
    pub bytes: [&'static str; 2],
}

pub const SUBJECTS: [Subject; 3] = [
    Subject {
        name: "dialoguer",
        command: &["with-dialoguer"],
        keys: [("Down", "> green"), ("Up", "> red")],
        bytes: ["\x1b[B", "\x1b[A"],
    },
    Subject {
        name: "inquire",
        command: &["with-inquire", "menu"],
        keys: [("Down", "> banana"), ("Up", "> apple")],
        bytes: ["\x1b[B", "\x1b[A"],
    },
    Subject {
        name: "less",
        command: &["sh", "-c", "seq 1000 1999 | less"],
        keys: [("Down", "1023"), ("Up", "1000")],
        bytes: ["\x1bOB", "\x1bOA"],
    },
];

impl Subject {
    /// Gives the milliseconds a key for a script of `peers/`, whose second argument is `manner`.
    pub fn key_in_python(&self, script: &str, keys: usize, manner: &str) -> f64 {
        // The programs' own Python has no tui-test, so this is the one that the caller has.
        let python =
            Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output();
        let python = String::from_utf8(python.expect("Python runs").stdout).expect("a path");
        let mut peer = among_real_programs(python.trim_end());
        peer.env("PYTHONPATH", project().join("src/clients/python"));
        peer.env("SESSION_RUNNER_BINARY", project().join("target/release/session-runner"));
        peer.arg("-B")
            .arg(project().join("benches/peers").join(script))
            .args([&keys.to_string(), manner]);
        peer.args(self.keys.iter().flat_map(|(key, text)| [key, text]));
        let output = peer.args(self.command).output().expect("the script runs");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let time: f64 = String::from_utf8_lossy(&output.stdout).trim().parse().expect("its time");
        time / keys as f64
    }
}
