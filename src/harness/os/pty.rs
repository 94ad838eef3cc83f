//! A pseudo-terminal: a person's if the session has a screen, else one on which typed bytes are
//! only ever text.

use std::ffi::CString;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::process::{Pid, Signal};
use rustix::pty::OpenptFlags;
use rustix::termios::{
    self, InputModes, LocalModes, OutputModes, QueueSelector, SpecialCodeIndex, Termios, Winsize,
};

use super::supervisor::Supervisor;
use crate::harness::screen::{Control, Leftover, Modes, SignalKey, Size};

/// A terminal that gathers a line silently drops what comes after this many bytes.
pub const LONGEST_LINE: usize = if cfg!(target_os = "linux") { 4095 } else { 1023 };
/// A session without a screen has this size, as readline scrolls a line that is wider than the
/// window.
const VERY_WIDE: Size = Size { columns: 30_000, rows: 24 };
const LONGEST_HANG_UP: Timespec = Timespec { tv_sec: 5, tv_nsec: 0 };

pub struct Pty {
    /// This is `None` once the terminal has hung up.
    master: Option<OwnedFd>,
    /// Kept open, to see whether typed input is still unread.
    slave: OwnedFd,
    /// The slave's path.
    pub name: CString,
    /// The slave's device number.
    pub device: u64,
    /// The program started with these modes.
    first_modes: Termios,
    /// Whether its size is given in pixels too.
    has_pixels: bool,
}

/// After how long a `read` gives up, if the program has set the terminal so.
#[derive(Clone, Copy, PartialEq)]
pub enum ReadTimer {
    None,
    ForFirstByte(Duration),
    BetweenBytes(Duration),
}

/// What ended a nap.
pub struct Woken {
    pub by_output: bool,
    pub by_keyboard: bool,
}

impl Pty {
    pub fn open(screen: Option<Size>, has_pixels: bool) -> io::Result<Self> {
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
        let pty = Self {
            master: Some(master),
            slave: file.into(),
            name,
            device,
            first_modes: modes,
            has_pixels,
        };
        pty.resize(screen.unwrap_or(VERY_WIDE))?;
        Ok(pty)
    }

    pub fn resize(&self, size: Size) -> io::Result<()> {
        let [ws_xpixel, ws_ypixel] = if self.has_pixels { size.pixels() } else { [0, 0] };
        let size = Winsize { ws_row: size.rows, ws_col: size.columns, ws_xpixel, ws_ypixel };
        Ok(termios::tcsetwinsize(&self.slave, size)?)
    }

    pub fn modes(&self) -> io::Result<Modes> {
        use SpecialCodeIndex as Code;
        let modes = termios::tcgetattr(&self.slave)?;
        let has = |mode: LocalModes| modes.local_modes.contains(mode);
        let has_input = |mode: InputModes| modes.input_modes.contains(mode);
        let controls = [
            (Code::VSTART, has_input(InputModes::IXON), Control::ResumeOutput),
            (Code::VSTOP, has_input(InputModes::IXON), Control::StopOutput),
            (Code::VINTR, has(LocalModes::ISIG), Control::Signal(SignalKey::Interrupt)),
            (Code::VQUIT, has(LocalModes::ISIG), Control::Signal(SignalKey::Quit)),
            (Code::VSUSP, has(LocalModes::ISIG), Control::Signal(SignalKey::Suspend)),
            (Code::VEOF, true, Control::EndLine),
            (Code::VEOL, true, Control::EndLine),
            (Code::VKILL, true, Control::EndLine),
            (Code::VERASE, true, Control::Erase),
            (Code::VWERASE, has(LocalModes::IEXTEN), Control::Erase),
            (Code::VLNEXT, has(LocalModes::IEXTEN), Control::TakeNextLiterally),
        ];
        Ok(Modes {
            gathers_lines: has(LocalModes::ICANON),
            echoes: has(LocalModes::ECHO),
            spells_controls: has(LocalModes::ECHOCTL),
            echoes_end: !cfg!(target_os = "linux"),
            signals_flush: !has(LocalModes::NOFLSH),
            any_key_resumes: has_input(InputModes::IXANY),
            cr_is_enter: has_input(InputModes::ICRNL),
            controls: controls.map(|(code, is_on, control)| {
                let byte = modes.special_codes[code];
                (is_on && byte != libc::_POSIX_VDISABLE).then_some((byte, control))
            }),
        })
    }

    /// What a program has turned off that it found on.
    pub fn leftovers(&self) -> io::Result<Vec<Leftover>> {
        let (first, now) = (&self.first_modes, termios::tcgetattr(&self.slave)?);
        let lost = first.local_modes - now.local_modes;
        let is_raw = lost.intersects(LocalModes::ICANON | LocalModes::ISIG)
            || (first.input_modes - now.input_modes).contains(InputModes::ICRNL)
            || (first.output_modes - now.output_modes)
                .intersects(OutputModes::OPOST | OutputModes::ONLCR);
        let all = [
            is_raw.then_some(Leftover::RawMode),
            lost.contains(LocalModes::ECHO).then_some(Leftover::NoEcho),
        ];
        Ok(all.into_iter().flatten().collect())
    }

    /// Gives 0 if there is no output now.
    pub fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(master) = &self.master else { return Ok(0) };
        match rustix::io::retry_on_intr(|| rustix::io::read(master, &mut *buffer)) {
            Err(Errno::AGAIN | Errno::IO) => Ok(0),
            result => Ok(result?),
        }
    }

    /// Gives 0 if the terminal takes no more input now.
    pub fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        match rustix::io::write(self.master.as_ref().ok_or(Errno::IO)?, bytes) {
            Err(Errno::AGAIN | Errno::INTR) => Ok(0),
            result => Ok(result?),
        }
    }

    /// Sleeps until there is output, the program ends, the time is up, or a person presses a key.
    /// Something to read in one of the `others` counts as output.
    pub fn nap(
        &self,
        program: &Supervisor,
        others: &[BorrowedFd],
        longest: Option<Duration>,
        heeds_keys: bool,
    ) -> Woken {
        let outputs = self.master.iter().map(AsFd::as_fd).chain(others.iter().copied());
        let sources = [rustix::stdio::stdin(), program.lifeline()].into_iter().chain(outputs);
        let mut sources: Vec<PollFd> =
            sources.map(|source| PollFd::from_borrowed_fd(source, PollFlags::IN)).collect();
        let timeout = longest.and_then(|longest| Timespec::try_from(longest).ok());
        // An interrupted or failed nap is only a shorter one.
        let _ = poll(&mut sources[usize::from(!heeds_keys)..], timeout.as_ref());
        let is_ready = |source: &PollFd| !source.revents().is_empty();
        Woken { by_output: sources[2..].iter().any(is_ready), by_keyboard: is_ready(&sources[0]) }
    }

    /// Does what the kernel would for the key, less its echo. It returns false if no process is there
    /// for the signal.
    pub fn raise(&self, key: SignalKey, modes: &Modes) -> io::Result<bool> {
        let Some(group) = self.foreground() else { return Ok(false) };
        if modes.signals_flush {
            termios::tcflush(&self.slave, QueueSelector::IFlush)?;
        }
        Ok(rustix::process::kill_process_group(group, signal_of(key)).is_ok())
    }

    /// Sends SIGTERM to the processes in the foreground, and returns false if there are none.
    pub fn ask_to_end(&self) -> bool {
        let terminate =
            |group: Pid| rustix::process::kill_process_group(group, Signal::TERM).is_ok();
        self.foreground().is_some_and(terminate)
    }

    /// Gives the group of processes that has the terminal.
    pub fn foreground(&self) -> Option<Pid> {
        termios::tcgetpgrp(self.master.as_ref()?).ok()
    }

    /// Closes the terminal as a window does. The program gets no signal from that alone.
    pub fn hang_up(&mut self) -> io::Result<()> {
        self.master = None;
        // A supervisor that has just been forked for another run may hold a copy for a moment.
        let mut slave = [PollFd::new(&self.slave, PollFlags::HUP)];
        rustix::io::retry_on_intr(|| poll(&mut slave, Some(&LONGEST_HANG_UP)))?;
        Ok(())
    }

    /// Ends the process tree.
    pub fn close(self, program: Supervisor) {
        // On macOS the supervisor cannot exit while its terminal holds unread output. On Linux the
        // terminal stays, so that a program which is stopped never sees an end of input first.
        if !cfg!(target_os = "linux") {
            drop(self);
        }
        program.dismiss();
    }

    /// A job that a shell has set aside is not.
    #[cfg(target_os = "linux")]
    pub fn has_in_foreground(&self, process: u32) -> bool {
        let group = rustix::process::getpgid(Pid::from_raw(process as i32));
        group.is_ok_and(|group| Some(group) == self.foreground())
    }

    pub fn read_timer(&self) -> ReadTimer {
        let Ok(modes) = termios::tcgetattr(&self.slave) else { return ReadTimer::None };
        let tenths = modes.special_codes[SpecialCodeIndex::VTIME];
        let time = Duration::from_millis(100) * tenths.into();
        match (modes.special_codes[SpecialCodeIndex::VMIN], tenths) {
            _ if modes.local_modes.contains(LocalModes::ICANON) => ReadTimer::None,
            (0, _) => ReadTimer::ForFirstByte(time),
            (2.., 1..) => ReadTimer::BetweenBytes(time),
            _ => ReadTimer::None,
        }
    }

    /// How many typed bytes the program could read now.
    pub fn unread_bytes(&self) -> io::Result<u64> {
        Ok(rustix::io::ioctl_fionread(&self.slave)?)
    }

    /// Unlike FIONREAD, `poll` also counts bytes that are still on their way to the slave.
    pub fn has_unread_input(&self) -> io::Result<bool> {
        is_ready(&self.slave, PollFlags::IN)
    }

    pub fn hand_over_input(&self) -> io::Result<()> {
        hand_over(&self.slave)
    }

    pub fn takes_output(&self) -> io::Result<bool> {
        is_ready(&self.slave, PollFlags::OUT)
    }
}

pub fn signal_of(key: SignalKey) -> Signal {
    match key {
        SignalKey::Interrupt => Signal::INT,
        SignalKey::Quit => Signal::QUIT,
        SignalKey::Suspend => Signal::TSTP,
    }
}

/// Has Linux hand over the bytes that are on their way to `terminal`, and wake whoever waits for
/// them. It does not hurry those that come behind unread ones.
pub fn hand_over(terminal: &OwnedFd) -> io::Result<()> {
    // `poll` waits for the kernel's worker only if there is nothing to read. The worker makes bytes
    // readable before it wakes their reader, under a lock that this second request takes.
    if is_ready(terminal, PollFlags::IN)? {
        // It fails only once the terminal is hung up, when nothing is on its way.
        let _ = rustix::io::ioctl_fionread(terminal);
    }
    Ok(())
}

fn is_ready(terminal: &OwnedFd, for_what: PollFlags) -> io::Result<bool> {
    let mut terminal = [PollFd::new(terminal, for_what)];
    rustix::io::retry_on_intr(|| poll(&mut terminal, Some(&Timespec::default())))?;
    Ok(terminal[0].revents().contains(for_what))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_act_only_on_the_terminal_of_a_screen() {
        let [screen, lines] =
            [Some(Size::USUAL), None].map(|size| Pty::open(size, false).unwrap().modes().unwrap());
        for (byte, control) in [
            (0x03, Control::Signal(SignalKey::Interrupt)),
            (0x11, Control::ResumeOutput),
            (0x13, Control::StopOutput),
            (0x15, Control::EndLine),
            (0x16, Control::TakeNextLiterally),
            (0x7f, Control::Erase),
        ] {
            assert!(screen.control_for(byte) == Some(control), "{byte}");
            assert!(lines.control_for(byte).is_none(), "{byte}");
        }
        assert!(screen.cr_is_enter && !lines.cr_is_enter && screen.control_for(0).is_none());
    }
}
