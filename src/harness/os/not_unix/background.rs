//! Stands in for `background.rs` where no program can be driven.

use std::io;
use std::process::Command;

pub fn own_program() -> io::Result<Command> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn wait_until_unheard() {
    loop {
        std::thread::park();
    }
}
