//! A program as a Rust function, the context that it is called with, and its status.

use std::fmt::{self, Debug};
use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

use super::{Input, Output};

/// All that an in-memory program is given for one session.
#[derive(Debug)]
#[non_exhaustive]
pub struct Context {
    /// The `args` of `session.toml`, without a program name in front.
    pub args: Vec<String>,
    /// Stands for stdin.
    pub input: Input,
    /// Stands for stdout, and is line-buffered like it.
    pub output: Output,
    /// Stands for stderr: unbuffered, and shown on the same screen.
    pub error: Output,
    /// Whether the program should behave as it does when its output is a terminal.
    pub is_terminal: bool,
}

/// What a program can return: `()`, `u8`, `i32`, [`ExitCode`], or a `Result` of one of them.
pub trait Status {
    /// The exit status. Anything that `main` would print about it goes to `error`.
    fn report(self, error: &mut Output) -> i32;
}

impl Status for () {
    fn report(self, _: &mut Output) -> i32 {
        0
    }
}

impl Status for u8 {
    fn report(self, _: &mut Output) -> i32 {
        self.into()
    }
}

impl Status for i32 {
    fn report(self, _: &mut Output) -> i32 {
        self
    }
}

impl Status for ExitCode {
    fn report(self, _: &mut Output) -> i32 {
        // An `ExitCode` can be compared but not read.
        (0..=u8::MAX).find(|&code| self == code.into()).map_or(1, i32::from)
    }
}

impl<T: Status, E: Debug> Status for Result<T, E> {
    fn report(self, error: &mut Output) -> i32 {
        match self {
            Ok(status) => status.report(error),
            Err(cause) => {
                let _ = writeln!(error, "Error: {cause:?}");
                1
            }
        }
    }
}

/// A Rust function to test in memory. It is called once for each session, on many threads at once.
#[derive(Clone)]
pub struct Program {
    name: Option<Arc<str>>,
    main: Arc<dyn Fn(&mut Context) -> i32 + Send + Sync>,
}

impl Program {
    /// A program of the shape `fn(input, output)`.
    ///
    /// Wrap your function in a closure, `|input, output| play(input, output)`, and it may take
    /// `impl BufRead`, `&mut impl BufRead` or `&mut dyn BufRead`, and likewise `Write`.
    pub fn new<S: Status>(
        main: impl Fn(&mut Input, &mut Output) -> S + Send + Sync + 'static,
    ) -> Self {
        Self::with_context(move |context| main(&mut context.input, &mut context.output))
    }

    /// A program that also wants its arguments or error output.
    pub fn with_context<S: Status>(
        main: impl Fn(&mut Context) -> S + Send + Sync + 'static,
    ) -> Self {
        Self { name: None, main: Arc::new(move |context| main(context).report(&mut context.error)) }
    }

    /// Makes the program run only where `session.toml` says `program = "NAME"`.
    ///
    /// A program without a name runs wherever neither `program` nor `command` is set.
    #[must_use]
    pub fn named(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    pub(crate) fn call(&self, context: &mut Context) -> i32 {
        (self.main)(context)
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }
}

impl Debug for Program {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Program").field("name", &self.name).finish_non_exhaustive()
    }
}
