//! The entry point for Rust users: sessions as cargo tests, or as a command line.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::ColorChoice;

use super::corpus::{Root, names};
use super::libtest;
use super::os::exit_guard;
use super::program::Program;
use super::report::failure::Presentation;
use super::support::error::Result;

/// Checks the sessions under `sessions/` against the goldens under `snapshots/`.
///
/// [`Runner::default`] has no program of its own, for a corpus that only uses `command` or `bin`.
#[derive(Clone, Debug, Default)]
#[must_use = "nothing runs until `check`, `test` or `cli` is called"]
pub struct Runner {
    programs: Vec<Program>,
    root: Option<PathBuf>,
}

impl Runner {
    /// A runner with one program.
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

    /// Checks every session from an ordinary `#[test]`.
    ///
    /// ```no_run
    /// #[test]
    /// fn sessions() {
    ///     session_runner::Runner::default().check();
    /// }
    /// ```
    ///
    /// # Panics
    ///
    /// With the report, if a session fails, a golden has no session, or the set-up is wrong.
    #[track_caller]
    pub fn check(self) {
        let root = Root::find(self.root.as_deref());
        in_a_test(root, |root, presentation| {
            libtest::whole::check(root, self.programs, presentation)
        });
    }

    /// Types `lines` into the program, as from a `.in` file, and returns the golden text.
    ///
    /// No golden is read or written. The settings are those at the top of `sessions/session.toml`,
    /// unless there is none or it names another program than the one given to [`Runner::new`].
    /// The text is in the `edition` that the file sets, and otherwise in edition 1.
    ///
    /// ```
    /// use std::io::{BufRead, Write};
    /// use session_runner::{Program, Runner};
    ///
    /// let greet = Program::new(|input, output| -> std::io::Result<()> {
    ///     let name = input.lines().next().transpose()?.unwrap_or_default();
    ///     writeln!(output, "Hello, {name}.")
    /// });
    /// # let folder = tempfile::tempdir().unwrap();
    /// # std::env::set_current_dir(&folder).unwrap();
    /// assert_eq!(Runner::new(greet).type_lines("bob\n"), "bob\nHello, bob.\n");
    /// ```
    ///
    /// # Panics
    ///
    /// It panics with the report if the run is broken, as by a timeout, or the set-up is wrong.
    #[must_use = "compare this with what you expect"]
    #[track_caller]
    pub fn type_lines(&self, lines: &str) -> String {
        self.golden_text(names::USUAL_EXTENSION, lines)
    }

    /// Does what [`Runner::type_lines`] does for the text of a `.keys` file, such as
    /// `"<Down><Enter>"`. It needs an executable, and the `screen` feature.
    #[must_use = "compare this with what you expect"]
    #[track_caller]
    pub fn press_keys(&self, keys: &str) -> String {
        self.golden_text(names::KEYS_EXTENSION, keys)
    }

    #[track_caller]
    fn golden_text(&self, extension: &'static str, typed: &str) -> String {
        let root = Root::find_or_take(self.root.as_deref());
        in_a_test(root, |root, presentation| {
            libtest::single::golden_text(
                root,
                self.programs.clone(),
                extension,
                typed,
                presentation,
            )
        })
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

/// Fails the calling test on a set-up error, or if `work` gives the report of a failure.
#[track_caller]
fn in_a_test<T>(
    root: Result<Root>,
    work: impl FnOnce(&Root, &Presentation) -> Result<Result<T, String>>,
) -> T {
    let presentation = libtest::presentation_for(ColorChoice::Auto, root.as_ref().ok());
    match exit_guard::part_of_a_test(|| work(&root?, &presentation)) {
        Ok(Ok(value)) => value,
        Ok(Err(report)) => panic!("\n{report}"),
        Err(error) => panic!("\n{}", presentation.error(&error)),
    }
}
