//! The runner's end of a running program's terminal: it reads the output, answers queries, and
//! sends what is typed.

use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::discipline::Discipline;
use super::pty::{END, Pty};
use crate::harness::run::supervisor::Supervisor;
use crate::harness::screen::{CursorKeys, Emulator, Key, Size};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::interrupt;
use crate::harness::support::stopwatch::Stopwatch;
use crate::harness::support::text_file::last_line;
use crate::harness::transcript::{Broken, Ending, Moment, Transcript, TranscriptBuilder};

const NAP_WHILE_FULL: Duration = Duration::from_millis(2);
/// A flood must not keep the runner from its other checks for longer.
const LONGEST_DRAIN: Duration = Duration::from_millis(20);
/// A program that stays busy gets the answers to its queries after this time.
const LONGEST_HOLD: Duration = Duration::from_millis(400);
/// A terminal takes no more input than this.
const MOST_REPLIES: usize = 4096;
/// This much of one repeated text with the prompt in it is a loop that missed the end of input.
const SPIN: usize = 256 << 10;
const LONGEST_SPIN_PERIOD: usize = 8192;

/// Why a dialogue is over.
pub enum Halt {
    Ended(ExitStatus),
    /// There is nothing more to type.
    Stopped,
    Broken(Broken),
    Failed(Error),
}

impl From<Broken> for Halt {
    fn from(broken: Broken) -> Self {
        Self::Broken(broken)
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Broken(error.into())
    }
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Self {
        Error::new(format_args!("the terminal failed: {error}"), "run the session again").into()
    }
}

pub type Step<T> = Result<T, Halt>;

pub struct Link {
    pub supervisor: Supervisor,
    pub pty: Pty,
    pub builder: TranscriptBuilder,
    /// If the session has a screen.
    pub emulator: Option<Emulator>,
    pub clock: Stopwatch,
    pub timeout: Duration,
    /// Followed only if the session has a screen.
    pub discipline: Discipline,
    /// Output that has been read, and that there was no time to draw.
    backlog: Vec<u8>,
    /// The answers to queries that are yet to be sent, and since when.
    replies: Option<(Vec<u8>, Duration)>,
    /// What the next output will begin with, and a terminal on Linux would not have echoed.
    unwanted_echo: &'static [u8],
}

impl Link {
    pub fn new(
        supervisor: Supervisor,
        pty: Pty,
        builder: TranscriptBuilder,
        emulator: Option<Emulator>,
        timeout: Duration,
    ) -> Self {
        Self {
            supervisor,
            pty,
            builder,
            emulator,
            clock: Stopwatch::start(),
            timeout,
            discipline: Discipline::default(),
            backlog: Vec::new(),
            replies: None,
            unwanted_echo: b"",
        }
    }

    pub fn press(&mut self, key: Key) -> Step<()> {
        let cursor_keys = self.emulator.as_ref().map_or(CursorKeys::Normal, Emulator::cursor_keys);
        self.type_key(&key.bytes(cursor_keys))
    }

    /// Sends the bytes of one key, on a terminal that acts on them as a person's does.
    pub fn type_key(&mut self, bytes: &[u8]) -> Step<()> {
        if bytes == [END] {
            return self.send_end();
        }
        // Only the kernel can start output again that Ctrl-S has stopped.
        if let &[byte] = bytes
            && byte.is_ascii_control()
            && !self.discipline.is_output_stopped
        {
            let modes = self.pty.modes()?;
            if let Some(key) = self.discipline.signal_for(byte, &modes)
                && let Some(echo) = self.pty.raise(key.signal, byte)?
            {
                self.discipline.follow(bytes, &modes);
                self.add_output(&echo)?;
                self.builder.let_driver_watch();
                return Ok(());
            }
        }
        self.send(bytes)
    }

    /// Whether Ctrl-S holds the output up. The program may then be unable to go on to its next read.
    pub fn is_output_stopped(&self) -> Step<bool> {
        Ok(self.discipline.is_output_stopped && !self.pty.takes_output()?)
    }

    /// Answers the program's queries once it is asleep, so that they reach it at the same point in
    /// every run. Tells whether any were unanswered.
    pub fn answer_queries(&mut self, is_asleep: bool) -> bool {
        let Some((replies, since)) = &self.replies else { return false };
        if is_asleep || self.clock.now() - *since > LONGEST_HOLD {
            // This fails only if the program has left thousands of answers unread.
            let _ = rustix::io::write(&self.pty.master, replies);
            self.replies = None;
        }
        true
    }

    /// Sends ^D, and keeps its echo out of the transcript on a system that gives one.
    pub fn send_end(&mut self) -> Step<()> {
        if !cfg!(target_os = "linux") {
            self.drain()?;
            self.unwanted_echo = self.pty.echo_of_end_on_bsd()?;
        }
        self.send(&[END])
    }

    pub fn resize(&mut self, size: Size) -> Step<()> {
        self.builder.mark(Moment::Resize(size));
        if let Some(emulator) = &mut self.emulator {
            emulator.resize(size);
        }
        Ok(self.pty.resize(size)?)
    }

    pub fn send(&mut self, mut bytes: &[u8]) -> Step<()> {
        if self.emulator.is_some() {
            self.discipline.follow(bytes, &self.pty.modes()?);
        }
        let started = self.clock.now();
        while !bytes.is_empty() {
            match rustix::io::write(&self.pty.master, bytes) {
                Ok(written) => bytes = &bytes[written..],
                Err(Errno::AGAIN | Errno::INTR) => {
                    self.nap(Some(NAP_WHILE_FULL), None)?;
                    self.check_still_going()?;
                    self.check_time(started)?;
                }
                Err(error) => return Err(io::Error::from(error).into()),
            }
        }
        Ok(())
    }

    pub fn check_still_going(&mut self) -> Step<()> {
        interrupt::check().map_err(Halt::Failed)?;
        self.supervisor.status().map_or(Ok(()), |status| Err(Halt::Ended(status)))
    }

    pub fn check_time(&mut self, waiting_since: Duration) -> Result<(), Broken> {
        if self.clock.now() - waiting_since > self.timeout {
            return Err(Broken::TimedOut(self.timeout));
        }
        Ok(())
    }

    /// Sleeps until there is output, the program ends, the time is up or `keyboard` can be read.
    /// Tells whether it was the last of these.
    pub fn nap(&mut self, longest: Option<Duration>, keyboard: Option<BorrowedFd>) -> Step<bool> {
        let longest = if self.backlog.is_empty() { longest } else { Some(Duration::ZERO) };
        let lifeline = self.supervisor.lifeline();
        let third = keyboard.unwrap_or(lifeline);
        let mut sources = [
            PollFd::new(&self.pty.master, PollFlags::IN),
            PollFd::new(&lifeline, PollFlags::IN),
            PollFd::new(&third, PollFlags::IN),
        ];
        let watched = if keyboard.is_some() { 3 } else { 2 };
        let timeout = longest.and_then(|longest| Timespec::try_from(longest).ok());
        self.clock.plan_gap(longest.unwrap_or_default());
        // An interrupted or failed nap is only a shorter one.
        let _ = poll(&mut sources[..watched], timeout.as_ref());
        let [has_output, _, has_keys] = sources.map(|source| !source.revents().is_empty());
        if has_output {
            self.drain()?;
        }
        Ok(has_keys)
    }

    /// Moves output to the transcript, and tells whether there was any.
    pub fn drain(&mut self) -> Step<bool> {
        let started = Instant::now();
        let mut buffer = [0; 4096];
        let mut has_printed = false;
        while !has_printed || started.elapsed() < LONGEST_DRAIN {
            let length = self.read(&mut buffer)?;
            if length == 0 {
                break;
            }
            has_printed = true;
            let mut rest = &buffer[..length];
            while !rest.is_empty() {
                let amount = self.emulator.as_ref().map_or(length, Emulator::quick_amount);
                let piece = rest.split_off(..amount.min(rest.len())).unwrap_or_default();
                self.add_output(piece)?;
                if !rest.is_empty() && started.elapsed() >= LONGEST_DRAIN {
                    self.backlog = std::mem::take(&mut rest).to_vec();
                }
            }
        }
        if has_printed {
            self.builder.let_driver_watch();
        }
        Ok(has_printed)
    }

    /// Gives 0 if there is no output now.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.backlog.is_empty() {
            return io::Read::read(&mut std::mem::take(&mut self.backlog).as_slice(), buffer);
        }
        match rustix::io::retry_on_intr(|| rustix::io::read(&self.pty.master, &mut *buffer)) {
            Err(Errno::AGAIN | Errno::IO) => Ok(0),
            result => Ok(result?),
        }
    }

    /// Ends the process tree.
    pub fn close(self) -> TranscriptBuilder {
        let Self { supervisor, pty, builder, .. } = self;
        // On macOS the supervisor cannot exit while its terminal holds unread output. On Linux the
        // terminal stays, so that a program which is stopped never sees an end of input first.
        if !cfg!(target_os = "linux") {
            drop(pty);
        }
        supervisor.dismiss();
        builder
    }

    pub fn output(&self) -> &[u8] {
        &self.builder.so_far().output
    }

    pub fn ending_of(&self, status: ExitStatus) -> Ending {
        if let Some(code) = status.code() {
            return Ending::Exited(code);
        }
        let signal = status.signal().unwrap_or(0);
        match self.discipline.signal_keys.iter().find(|key| key.signal.as_raw() == signal) {
            Some(key) => Ending::Interrupted(key.name),
            None => Ending::Broken(Broken::Signalled(signal)),
        }
    }

    fn add_output(&mut self, output: &[u8]) -> Result<(), Broken> {
        let output = without_echo(output, std::mem::take(&mut self.unwanted_echo));
        let before = self.output().len();
        self.builder.add_output(output)?;
        let has_passed_a_check_point = before / SPIN != (before + output.len()) / SPIN;
        if has_passed_a_check_point && is_spinning(self.builder.so_far()) {
            return Err(Broken::AsksWithoutEnd);
        }
        if let Some(emulator) = &mut self.emulator {
            emulator.feed(output)?;
            let replies = emulator.take_replies();
            if !replies.is_empty() {
                let now = self.clock.now();
                let (held, _) = self.replies.get_or_insert((Vec::new(), now));
                held.extend(replies);
                if held.len() >= MOST_REPLIES {
                    self.answer_queries(true);
                }
            }
        }
        Ok(())
    }
}

/// The backspaces that follow an echoed `^D` depend on the terminal's modes, and may be missing.
fn without_echo<'a>(output: &'a [u8], echo: &[u8]) -> &'a [u8] {
    let echoed = output.iter().zip(echo).take_while(|(one, other)| one == other).count();
    &output[echoed..]
}

/// C's stdio remembers the end of input, so a loop around it asks without ever reading.
fn is_spinning(transcript: &Transcript) -> bool {
    let Some(end_of_input) = transcript.actions.end_of_input() else { return false };
    let (before, after) = transcript.output.split_at(end_of_input);
    let Some(tail) = after.last_chunk::<SPIN>() else { return false };
    let prompt = last_line(before);
    !prompt.is_empty()
        && memchr::memmem::find(tail, prompt).is_some()
        && (1..=LONGEST_SPIN_PERIOD).any(|period| tail[period..] == tail[..SPIN - period])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_echo_of_ctrl_d_on_bsd_is_left_out() {
        let screen = Some(Size { columns: 80, rows: 24 });
        for (screen, output) in [(None, "\x04\x04bye"), (screen, "^D\x08\x08\x04bye")] {
            let echo = Pty::open(screen).unwrap().echo_of_end_on_bsd().unwrap();
            assert_eq!(without_echo(output.as_bytes(), echo), b"\x04bye");
        }
    }
}
