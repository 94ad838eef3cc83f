//! Processes of the runner's own that outlive their caller, or must notice that it has gone.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rustix::event::{PollFd, PollFlags, poll};

/// Makes a command for this very program, which holds no terminal or pipe of the caller's.
pub fn own_program() -> io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg0(std::env::args_os().next().unwrap_or_default());
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    super::process::detach(&mut command);
    Ok(command)
}

/// Returns when nobody can read stdout any more. For a file, that is never.
pub fn wait_until_unheard() {
    let mut output = [PollFd::from_borrowed_fd(rustix::stdio::stdout(), PollFlags::empty())];
    while poll(&mut output, None).is_err() {}
}
