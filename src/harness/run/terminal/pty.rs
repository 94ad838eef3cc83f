//! A pseudo-terminal set up so that typed bytes are only ever text.

use std::io;
use std::os::fd::OwnedFd;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::pty::OpenptFlags;
use rustix::termios::{self, InputModes, LocalModes, OutputModes, SpecialCodeIndex, Winsize};

use crate::harness::transcript::Echo;

/// ^D, which ends the input, or hands over part of a line.
pub const END: u8 = 4;

pub struct Pty {
    pub master: OwnedFd,
    /// Kept open, to see whether typed input is still unread.
    pub slave: OwnedFd,
    /// The slave's device number.
    pub device: u64,
}

/// How the program has set the terminal up for reading.
#[derive(Clone, Copy)]
pub struct InputMode {
    /// Whether the terminal holds input back until a line is whole.
    pub gathers_lines: bool,
    pub echo: Echo,
}

impl Pty {
    pub fn open() -> io::Result<Self> {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY;
        #[cfg(target_os = "linux")]
        let flags = flags | OpenptFlags::CLOEXEC;
        let master = rustix::pty::openpt(flags)?;
        rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC)?;
        rustix::pty::grantpt(&master)?;
        rustix::pty::unlockpt(&master)?;
        let name = rustix::pty::ptsname(&master, Vec::new())?;
        let slave =
            rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())?;
        rustix::io::ioctl_fionbio(&master, true)?;

        let mut modes = termios::tcgetattr(&slave)?;
        modes.output_modes -= OutputModes::OPOST;
        modes.input_modes -= InputModes::IXON | InputModes::ICRNL;
        modes.local_modes -= LocalModes::ISIG | LocalModes::IEXTEN | LocalModes::ECHOCTL;
        for key in [SpecialCodeIndex::VERASE, SpecialCodeIndex::VKILL] {
            modes.special_codes[key] = libc::_POSIX_VDISABLE;
        }
        termios::tcsetattr(&slave, termios::OptionalActions::Now, &modes)?;
        // Readline scrolls a line that is wider than the window.
        termios::tcsetwinsize(
            &slave,
            Winsize { ws_row: 24, ws_col: 30_000, ws_xpixel: 0, ws_ypixel: 0 },
        )?;

        let file = std::fs::File::from(slave);
        let device = std::os::unix::fs::MetadataExt::rdev(&file.metadata()?);
        Ok(Self { master, slave: file.into(), device })
    }

    /// Unlike FIONREAD, `poll` also counts bytes that are still on their way to the slave.
    pub fn has_unread_input(&self) -> io::Result<bool> {
        let mut slave = [PollFd::new(&self.slave, PollFlags::IN)];
        rustix::io::retry_on_intr(|| poll(&mut slave, Some(&Timespec::default())))?;
        Ok(slave[0].revents().contains(PollFlags::IN))
    }

    pub fn input_mode(&self) -> io::Result<InputMode> {
        let modes = termios::tcgetattr(&self.slave)?.local_modes;
        let gathers_lines = modes.contains(LocalModes::ICANON);
        let echo = if modes.contains(LocalModes::ECHO) {
            Echo::Terminal
        } else if gathers_lines {
            Echo::Off
        } else {
            Echo::Program
        };
        Ok(InputMode { gathers_lines, echo })
    }
}
