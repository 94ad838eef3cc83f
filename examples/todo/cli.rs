//! The whole command line for the to-do list: `cargo run --example todo-cli -- record mine`.

mod todo;

use session_runner::{Program, Runner};

fn main() -> std::process::ExitCode {
    Runner::new(Program::new(|input, output| todo::run(input, output))).root("examples/todo").cli()
}
