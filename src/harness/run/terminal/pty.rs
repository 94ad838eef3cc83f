//! A pseudo-terminal: a person's if the session has a screen, else one on which typed bytes are
//! only ever text.

use std::ffi::CString;
use std::io;
use std::os::fd::OwnedFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::process::Signal;
use rustix::pty::OpenptFlags;
use rustix::termios::{
    self, InputModes, LocalModes, OutputModes, QueueSelector, SpecialCodeIndex, Termios, Winsize,
};

use crate::harness::screen::Size;
use crate::harness::transcript::Echo;

/// ^D, which ends the input, or hands over part of a line.
pub const END: u8 = 4;

/// Without a screen. Readline scrolls a line that is wider than the window.
const VERY_WIDE: Size = Size { columns: 30_000, rows: 24 };

pub struct Pty {
    pub master: OwnedFd,
    /// Kept open, to see whether typed input is still unread.
    pub slave: OwnedFd,
    /// The slave's path.
    pub name: CString,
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
    pub fn open(screen: Option<Size>) -> io::Result<Self> {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY;
        #[cfg(target_os = "linux")]
        let flags = flags | OpenptFlags::CLOEXEC;
        let master = rustix::pty::openpt(flags)?;
        rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC)?;
        rustix::pty::grantpt(&master)?;
        rustix::pty::unlockpt(&master)?;
        let name = rustix::pty::ptsname(&master, Vec::new())?;
        let slave = rustix::fs::open(
            &name,
            OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC,
            Mode::empty(),
        )?;
        rustix::io::ioctl_fionbio(&master, true)?;

        let mut modes = termios::tcgetattr(&slave)?;
        if screen.is_some() {
            modes.input_modes |= InputModes::IUTF8;
        } else {
            modes.output_modes -= OutputModes::OPOST;
            modes.input_modes -= InputModes::IXON | InputModes::ICRNL;
            modes.local_modes -= LocalModes::ISIG | LocalModes::IEXTEN | LocalModes::ECHOCTL;
            for key in [SpecialCodeIndex::VERASE, SpecialCodeIndex::VKILL] {
                modes.special_codes[key] = libc::_POSIX_VDISABLE;
            }
        }
        termios::tcsetattr(&slave, termios::OptionalActions::Now, &modes)?;

        let file = std::fs::File::from(slave);
        let device = std::os::unix::fs::MetadataExt::rdev(&file.metadata()?);
        let pty = Self { master, slave: file.into(), name, device };
        pty.resize(screen.unwrap_or(VERY_WIDE))?;
        Ok(pty)
    }

    pub fn resize(&self, size: Size) -> io::Result<()> {
        let size = Winsize { ws_row: size.rows, ws_col: size.columns, ws_xpixel: 0, ws_ypixel: 0 };
        Ok(termios::tcsetwinsize(&self.slave, size)?)
    }

    pub fn modes(&self) -> io::Result<Termios> {
        Ok(termios::tcgetattr(&self.slave)?)
    }

    /// Does what the kernel would for the typed `byte`, and returns its echo; `None` if no process is
    /// there for the signal. The kernel would echo afterwards, in a race with the program's answer.
    pub fn raise(&self, signal: Signal, byte: u8) -> io::Result<Option<Vec<u8>>> {
        let modes = self.modes()?.local_modes;
        let Ok(group) = termios::tcgetpgrp(&self.master) else { return Ok(None) };
        if !modes.contains(LocalModes::NOFLSH) {
            termios::tcflush(&self.slave, QueueSelector::IFlush)?;
        }
        if rustix::process::kill_process_group(group, signal).is_err() {
            return Ok(None);
        }
        Ok(Some(match modes.contains(LocalModes::ECHO) {
            true if modes.contains(LocalModes::ECHOCTL) && byte.is_ascii_control() => {
                vec![b'^', byte ^ b'@']
            }
            true => vec![byte],
            false => Vec::new(),
        }))
    }

    /// A job that a shell has set aside is not.
    #[cfg(target_os = "linux")]
    pub fn has_in_foreground(&self, process: u32) -> bool {
        let group = rustix::process::getpgid(rustix::process::Pid::from_raw(process as i32));
        group.is_ok() && group == termios::tcgetpgrp(&self.master)
    }

    /// What macOS and the BSDs echo for ^D in the terminal's present modes.
    pub fn echo_of_end_on_bsd(&self) -> io::Result<&'static [u8]> {
        let modes = self.modes()?.local_modes;
        Ok(match modes.contains(LocalModes::ECHO | LocalModes::ICANON) {
            false => b"",
            true if modes.contains(LocalModes::ECHOCTL) => b"^D\x08\x08",
            true => &[END],
        })
    }

    /// After how long a `read` gives up, if the program has set the terminal so.
    pub fn read_timeout(&self) -> Option<Duration> {
        let modes = self.modes().ok()?;
        let tenths = modes.special_codes[SpecialCodeIndex::VTIME];
        let gives_up = !modes.local_modes.contains(LocalModes::ICANON)
            && modes.special_codes[SpecialCodeIndex::VMIN] == 0;
        gives_up.then(|| Duration::from_millis(100) * tenths.into())
    }

    /// Unlike FIONREAD, `poll` also counts bytes that are still on their way to the slave.
    pub fn has_unread_input(&self) -> io::Result<bool> {
        is_ready(&self.slave, PollFlags::IN)
    }

    pub fn takes_output(&self) -> io::Result<bool> {
        is_ready(&self.slave, PollFlags::OUT)
    }

    pub fn input_mode(&self) -> io::Result<InputMode> {
        let modes = self.modes()?.local_modes;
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

/// On Linux this also has the kernel hand over the bytes that are on their way to `terminal`.
pub fn is_ready(terminal: &OwnedFd, for_what: PollFlags) -> io::Result<bool> {
    let mut terminal = [PollFd::new(terminal, for_what)];
    rustix::io::retry_on_intr(|| poll(&mut terminal, Some(&Timespec::default())))?;
    Ok(terminal[0].revents().contains(for_what))
}
