//! One test for each session of the to-do list. In your crate this is `tests/sessions.rs`, and
//! needs no `root`. Run it with `cargo test --example todo`.

mod todo;

use session_runner::{Program, Runner};

fn main() -> std::process::ExitCode {
    Runner::new(Program::new(|input, output| todo::run(input, output))).root("examples/todo").test()
}
