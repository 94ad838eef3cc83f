//! Follows a terminal that the program has made. Bytes can be on their way through it while every
//! thread sleeps, since the kernel hands them over later.

use rustix::event::PollFlags;
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};
use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer};

use crate::harness::os::pty::is_ready;

/// Has them handed over now, which wakes whoever waits for them. `None` if that is not allowed.
pub fn hand_over(process: u32, master: i32) -> Option<()> {
    let process = pidfd_open(Pid::from_raw(process as i32)?, PidfdFlags::empty()).ok()?;
    let master = pidfd_getfd(process, master, PidfdGetfdFlags::empty()).ok()?;
    // The input first, since its echo is output.
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    if let Ok(slave) = ioctl_tiocgptpeer(&master, flags) {
        is_ready(&slave, PollFlags::IN).ok()?;
    }
    is_ready(&master, PollFlags::IN).ok().map(drop)
}
