//! The entry point for Rust users: sessions as cargo tests, or as a command line.

use std::path::PathBuf;
use std::process::ExitCode;

use super::corpus::Root;
use super::libtest;
use super::program::Program;
use super::run::exit_guard;

/// Checks the sessions under `sessions/` against the goldens under `snapshots/`.
///
/// [`Runner::default`] has no in-memory program, for a corpus that only uses `command`.
#[derive(Clone, Debug, Default)]
#[must_use = "nothing runs until `test` or `cli` is called"]
pub struct Runner {
    programs: Vec<Program>,
    root: Option<PathBuf>,
}

impl Runner {
    /// A runner with one in-memory program.
    pub fn new(program: Program) -> Self {
        Self::default().program(program)
    }

    /// Adds a program, in the place of any that has the same [name](Program::named).
    pub fn program(mut self, program: Program) -> Self {
        self.programs.retain(|known| known.name() != program.name());
        self.programs.push(program);
        self
    }

    /// Sets the folder that holds `sessions/` and `snapshots/`.
    ///
    /// The default is the nearest such folder from the working folder upward. Under `cargo test`
    /// the working folder is the package's.
    pub fn root(self, folder: impl Into<PathBuf>) -> Self {
        Self { root: Some(folder.into()), ..self }
    }

    /// Runs each session as a test. Return this from the `main` of a `harness = false` test.
    ///
    /// Returned from an ordinary `#[test]`, it runs every session, whatever the test filters are.
    #[must_use = "return this from `main`, or failed tests will pass"]
    pub fn test(self) -> ExitCode {
        let root = Root::find(self.root.as_deref());
        exit_guard::whole_run(|| libtest::main(root, self.programs))
    }

    /// Runs the whole `session-runner` command line with these programs built in. Return this
    /// from `main`. Needs the `cli` feature.
    #[cfg(feature = "cli")]
    #[must_use = "return this from `main`, or failed sessions will pass"]
    pub fn cli(self) -> ExitCode {
        exit_guard::whole_run(|| super::cli::main(self.programs, self.root))
    }
}
