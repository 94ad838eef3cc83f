//! A program on a bare pty: the floor for anything that drives a terminal.

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, Winsize};

/// Starts `command` in a window of 80x24, and returns it with the terminal's other end.
pub fn start(mut command: Command) -> std::io::Result<(Child, File)> {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let master = File::from(pty::openpt(flags)?);
    pty::unlockpt(&master)?;
    termios::tcsetwinsize(&master, Winsize { ws_col: 80, ws_row: 24, ws_xpixel: 0, ws_ypixel: 0 })?;
    let slave = pty::ioctl_tiocgptpeer(&master, flags)?;
    command.stdin(slave.try_clone()?).stdout(slave.try_clone()?).stderr(slave);
    let take_terminal = || {
        rustix::process::setsid()?;
        Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
    };
    // SAFETY: the closure makes only system calls.
    let child = unsafe { command.pre_exec(take_terminal) }.spawn()?;
    Ok((child, master))
}
