//! The harness's command line, with the maze built in under the name `maze`.

use session_runner::{Program, Runner, maze};

fn main() -> std::process::ExitCode {
    let program = Program::with_context(|it| {
        maze::run(&it.args, &mut it.input, &mut it.output, &mut it.error, it.is_terminal)
    });
    Runner::new(program.named("maze")).cli()
}
