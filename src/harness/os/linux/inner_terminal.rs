//! Follows a terminal that the program has made. Bytes can be on their way through it while every
//! thread sleeps, since the kernel hands them over later.

use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer};

use super::proc;
use crate::harness::os::pty;

/// Has the bytes handed over now, which wakes whoever waits for them. It returns `None` if that is
/// not allowed.
pub fn hand_over(process: u32, master: i32) -> Option<()> {
    let master = proc::copy_descriptor(process, master).ok()?;
    // The input first, since its echo is output.
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    if let Ok(slave) = ioctl_tiocgptpeer(&master, flags) {
        pty::hand_over(&slave).ok()?;
    }
    pty::hand_over(&master).ok()
}
