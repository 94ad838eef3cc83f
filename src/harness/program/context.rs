//! A program as Rust code gives it, the context that a function is called with, and its status.

use std::fmt::{self, Debug};
use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

use super::{Input, MemoryTerminal, Output};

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

impl Context {
    pub(crate) fn new(args: Vec<String>, terminal: Arc<dyn MemoryTerminal>) -> Self {
        Self {
            args,
            input: Input::new(Arc::clone(&terminal)),
            output: Output::like_stdout(Arc::clone(&terminal)),
            error: Output::like_stderr(terminal),
            is_terminal: true,
        }
    }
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

/// What is tested: a Rust function, or a [command](Program::command).
///
/// A function runs in memory. It is called once for each session, on many threads at once.
#[derive(Clone)]
pub struct Program {
    name: Option<Arc<str>>,
    kind: Kind,
}

/// An in-memory program, which returns its exit status.
pub type Function = Arc<dyn Fn(&mut Context) -> i32 + Send + Sync>;

#[derive(Clone)]
pub enum Kind {
    Function(Function),
    Command(Arc<[String]>),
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
        let main = move |context: &mut Context| main(context).report(&mut context.error);
        Self { name: None, kind: Kind::Function(Arc::new(main)) }
    }

    /// A program that keeps its streams, as in a `Box<dyn BufRead>` and a `Box<dyn Write>`.
    ///
    /// ```
    /// # use std::io::{BufRead, Write};
    /// # use session_runner::Program;
    /// # fn play(_: Box<dyn BufRead>, _: Box<dyn Write>) {}
    /// let program = Program::owning(|it| play(Box::new(it.input), Box::new(it.output)));
    /// ```
    pub fn owning<S: Status>(main: impl Fn(Context) -> S + Send + Sync + 'static) -> Self {
        Self::with_context(move |context| {
            main(Context::new(context.args.clone(), context.input.terminal()))
        })
    }

    /// An executable and its arguments, like `command` in `session.toml`.
    ///
    /// # Panics
    ///
    /// It panics if there are no words.
    #[track_caller]
    pub fn command(words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let words: Arc<[String]> = words.into_iter().map(Into::into).collect();
        assert!(!words.is_empty(), "Program::command needs at least the program's name");
        Self { name: None, kind: Kind::Command(words) }
    }

    /// Makes the program run only where `session.toml` says `program = "NAME"`.
    ///
    /// A program without a name runs wherever none of `program`, `command` and `bin` is set.
    #[must_use]
    pub fn named(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    pub(crate) fn kind(&self) -> &Kind {
        &self.kind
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
