//! A user's program, written against every public item of the first release. Never edit it.

use std::fmt::Debug;
use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use session_runner::{Context, Input, Output, Program, Runner, Status};

struct Verdict(&'static str);

impl Status for Verdict {
    fn report(self, error: &mut Output) -> i32 {
        writeln!(error, "verdict: {}", self.0).map_or(1, |()| 9)
    }
}

fn greet(mut input: impl BufRead, mut output: impl Write) -> io::Result<()> {
    let mut name = String::new();
    write!(output, "Name: ")?;
    output.flush()?;
    input.read_line(&mut name)?;
    writeln!(output, "Hello, {}.", name.trim_end())
}

fn count(input: &mut dyn Read, output: &mut dyn Write) -> io::Result<u8> {
    let mut all = Vec::new();
    input.read_to_end(&mut all)?;
    writeln!(output, "{} bytes", all.len()).map(|()| 3)
}

fn describe(context: &mut Context) -> Result<i32, io::Error> {
    let Context { args, input, output, error, is_terminal, .. } = context;
    let (args, is_terminal): (&Vec<String>, bool) = (args, *is_terminal);
    let line = input.lines().next().transpose()?;
    writeln!(output, "{args:?} {is_terminal} {line:?}")?;
    writeln!(error, "on the error stream")?;
    Ok(-4)
}

fn say(output: &mut Output) {
    output.write_all(b"said\n").unwrap();
}

fn is_shareable<T: Debug + Send + Sync + Unpin + 'static>() {}
fn is_cloneable<T: Clone>() {}

fn main() -> ExitCode {
    is_shareable::<(Runner, Program, Context, Input, Output)>();
    is_cloneable::<(Runner, Program)>();
    let _ = Runner::default().root(Path::new("a")).root(PathBuf::from("b")).root(String::new());

    let code = Program::new(|_: &mut Input, output: &mut Output| {
        say(output);
        ExitCode::from(5)
    });
    let runner = Runner::new(Program::new(|input, output| greet(input, output)))
        .program(Program::new(|_, _| 77u8).named("count"))
        .program(Program::new(|input, output| count(input, output)).named("count"))
        .program(Program::with_context(describe).named("describe"))
        .program(Program::new(|_, output| say(output)).named("unit"))
        .program(Program::new(|_, _| Verdict("guilty")).named("verdict"))
        .program(Program::new(|_, _| Err::<(), _>("no disk")).named("error"))
        .program(code.named("code"))
        .root("library");
    match std::env::var_os("AS_COMMAND_LINE") {
        Some(_) => runner.cli(),
        None => runner.test(),
    }
}
