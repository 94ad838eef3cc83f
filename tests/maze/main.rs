//! What sessions cannot say about the maze: properties, PNG, and the real standard streams.

mod binary;
mod pictures;
mod properties;
mod recordings;

use std::process::{Command, Output};

fn maze(args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_maze"));
    command.args(args.split_whitespace());
    command
}

fn with_input(bytes: &[u8]) -> Output {
    let mut input = tempfile::tempfile().unwrap();
    std::io::Write::write_all(&mut input, bytes).unwrap();
    std::io::Seek::rewind(&mut input).unwrap();
    maze("").stdin(input).output().unwrap()
}
