//! The maze program on the real standard streams.

use std::io::{self, BufRead, IsTerminal};
use std::process::ExitCode;

use session_runner::maze::{self, Echo};

fn main() -> ExitCode {
    let args: Result<Vec<String>, _> =
        std::env::args_os().skip(1).map(|arg| arg.into_string()).collect();
    let Ok(args) = args else {
        eprintln!("error: an argument is not valid UTF-8; use a name that is");
        return ExitCode::from(2);
    };
    let stdin = io::stdin().lock();
    let mut stdout = io::stdout().lock();
    let mut input: Box<dyn BufRead> = if stdin.is_terminal() {
        Box::new(stdin)
    } else {
        Box::new(Echo::new(stdin, io::stdout()))
    };
    let is_terminal = stdout.is_terminal();
    maze::run(&args, &mut input, &mut stdout, &mut io::stderr(), is_terminal).into()
}
