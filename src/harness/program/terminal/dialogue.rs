//! The loop of a terminal session: wait until the program is reading, then type.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::patience::{Decision, Look, Patience, State};
use super::pty::{END, Pty};
use super::waiting::Probe;
use crate::harness::error::{Error, Result};
use crate::harness::interrupt;
use crate::harness::program::Tape;
use crate::harness::program::keeper::Keeper;
use crate::harness::session::Session;
use crate::harness::transcript::{Broken, last_line};
use crate::harness::warning::Warning;

/// A terminal silently cuts a line at 4,095 bytes (1,023 on BSD), so a longer one goes in parts.
const PART: usize = if cfg!(target_os = "linux") { 4000 } else { 1000 };
const SHORTEST_NAP: Duration = Duration::from_micros(20);
const LONGEST_NAP: Duration = Duration::from_millis(2);
/// How long processes that outlive the program may stay busy before they are killed.
const AFTERLIFE: Duration = Duration::from_secs(1);
/// This much of one repeated text with the prompt in it is a loop that missed the end of input.
const SPIN: usize = 256 << 10;

/// Why the dialogue is over.
enum Halt {
    Ended(ExitStatus),
    Broken(Broken),
    Failed(Error),
}

impl From<Broken> for Halt {
    fn from(broken: Broken) -> Self {
        Self::Broken(broken)
    }
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Self {
        Broken::Refused(Error::new(
            format_args!("the terminal failed: {error}"),
            "run the session again",
        ))
        .into()
    }
}

type Step<T> = std::result::Result<T, Halt>;

pub struct Dialogue<'a> {
    session: &'a Session,
    pty: &'a Pty,
    keeper: Keeper,
    probe: Probe,
    tape: &'a mut Tape,
    patience: Patience,
    /// The length of the screen when something was last typed.
    typed_at: usize,
}

impl<'a> Dialogue<'a> {
    pub fn new(session: &'a Session, pty: &'a Pty, keeper: Keeper, tape: &'a mut Tape) -> Self {
        let patience = Patience::new(session.settings.timeout());
        let probe = Probe::new(keeper.id(), pty.device);
        Self { session, pty, keeper, probe, tape, patience, typed_at: 0 }
    }

    /// Holds the dialogue to its end. The process tree is gone when this returns.
    pub fn hold(mut self) -> Result<std::result::Result<i32, Broken>> {
        let mut halt = loop {
            if let Err(halt) = self.answer_once() {
                break halt;
            }
        };
        if matches!(halt, Halt::Ended(_)) {
            halt = self.hear_out_survivors().err().unwrap_or(halt);
        }
        match halt {
            Halt::Ended(status) => {
                Ok(status.code().ok_or(Broken::Signalled(status.signal().unwrap_or(0))))
            }
            Halt::Broken(broken) => Ok(Err(broken)),
            Halt::Failed(error) => Err(error),
        }
    }

    fn answer_once(&mut self) -> Step<()> {
        self.wait(true)?;
        let (mut by_line, echo) = self.pty.mode()?;
        let Some(line) = self.tape.next_line(echo)?.map(str::to_owned) else {
            return self.send(&[END]);
        };
        if line.contains(char::from(END)) {
            let place = format!("{}:{}", self.session.source(), self.tape.transcript.typed.len());
            let cause = format!(
                "{place}: a ^D byte cannot be typed, since a terminal takes it as the end of input"
            );
            return Err(Broken::Refused(Error::new(
                cause,
                "remove it; the input ends where the file does",
            ))
            .into());
        }
        let mut rest = line.as_str();
        while rest.len() > PART {
            let cut = (0..=PART).rev().find(|&at| rest.is_char_boundary(at)).unwrap_or(PART);
            let hand_over: &[u8] = if by_line { &[END] } else { &[] };
            self.send(&[&rest.as_bytes()[..cut], hand_over].concat())?;
            rest = &rest[cut..];
            self.wait(false)?;
            by_line = self.pty.mode()?.0;
        }
        self.send(rest.as_bytes())
    }

    fn send(&mut self, mut bytes: &[u8]) -> Step<()> {
        self.typed_at = self.tape.transcript.screen.len();
        let started = Instant::now();
        while !bytes.is_empty() {
            match rustix::io::write(&self.pty.master, bytes) {
                Ok(written) => bytes = &bytes[written..],
                Err(Errno::AGAIN | Errno::INTR) => {
                    self.nap(LONGEST_NAP)?;
                    self.check_still_going(started)?;
                }
                Err(error) => return Err(io::Error::from(error).into()),
            }
        }
        Ok(())
    }

    /// Returns when the program is waiting: for a new line, or for the rest of one.
    fn wait(&mut self, for_new_line: bool) -> Step<()> {
        let started = Instant::now();
        let (mut last_output, mut timer_seen, mut nap) = (started, None, SHORTEST_NAP);
        loop {
            let printed = self.nap(nap)?;
            // The order matters: input first, then the processes, then whatever they printed.
            let has_read_all = !self.pty.has_unread_input()?;
            let state = if has_read_all { self.probe.look() } else { State::Running };
            let printed_since = self.drain()?;
            self.check_still_going(started)?;

            let now = Instant::now();
            nap = LONGEST_NAP.min(nap * 2);
            if printed || printed_since {
                (last_output, nap) = (now, SHORTEST_NAP);
            }
            if state == State::ReadingWithTimer {
                timer_seen.get_or_insert(now);
            }
            if !has_read_all || printed_since {
                continue;
            }
            let look = Look {
                state,
                at_prompt: self.at_prompt().map(|matches| matches || !for_new_line),
                silent_for: now - last_output,
                timer_seen_for: now - timer_seen.unwrap_or(now),
            };
            let decision = self.patience.decide(&look);
            if decision == Decision::TypeAsGuess {
                self.tape.transcript.warn(Warning::TimingGuessed);
            }
            if decision != Decision::Wait {
                return Ok(());
            }
        }
    }

    fn check_still_going(&mut self, waiting_since: Instant) -> Step<()> {
        interrupt::check().map_err(Halt::Failed)?;
        let timeout = self.session.settings.timeout();
        match self.keeper.status() {
            Some(status) => Err(Halt::Ended(status)),
            None if waiting_since.elapsed() > timeout => Err(Broken::TimedOut(timeout).into()),
            None => Ok(()),
        }
    }

    fn at_prompt(&self) -> Option<bool> {
        let (_, prompt) = self.session.settings.prompt.as_ref()?;
        let transcript = &self.tape.transcript;
        let shown = match transcript.end_of_input {
            None => transcript.shown_after(transcript.typed.len()),
            Some(_) => &transcript.screen[self.typed_at..],
        };
        Some(prompt.is_match(shown))
    }

    /// Lets a process such as `tee` pass on what the program left it.
    fn hear_out_survivors(&mut self) -> Step<()> {
        let (started, mut nap) = (Instant::now(), SHORTEST_NAP);
        loop {
            let at_rest = !self.keeper.has_survivors() || self.probe.look() != State::Running;
            if (!self.drain()? && at_rest) || started.elapsed() > AFTERLIFE {
                return Ok(());
            }
            std::thread::sleep(nap);
            nap = LONGEST_NAP.min(nap * 2);
        }
    }

    /// Sleeps until there is output, the program ends or the time is up. True if there was output.
    fn nap(&mut self, longest: Duration) -> Step<bool> {
        let lifeline = self.keeper.lifeline();
        let mut sources =
            [PollFd::new(&self.pty.master, PollFlags::IN), PollFd::new(&lifeline, PollFlags::IN)];
        // An interrupted or failed nap is only a shorter one.
        let _ = poll(&mut sources, Timespec::try_from(longest).ok().as_ref());
        if sources[0].revents().is_empty() { Ok(false) } else { self.drain() }
    }

    /// Moves all output to the screen, and tells whether there was any.
    fn drain(&mut self) -> Step<bool> {
        let (mut buffer, mut any) = ([0; 4096], false);
        loop {
            match rustix::io::read(&self.pty.master, &mut buffer) {
                Ok(0) | Err(Errno::AGAIN | Errno::IO) => return Ok(any),
                Ok(read) => self.show(&buffer[..read])?,
                Err(Errno::INTR) => continue,
                Err(error) => return Err(io::Error::from(error).into()),
            }
            any = true;
        }
    }

    /// Shows output with CR LF as LF, since a terminal shows both as a line end.
    fn show(&mut self, output: &[u8]) -> Step<()> {
        let screen = &mut self.tape.transcript.screen;
        if output.starts_with(b"\n") && screen.len() > self.typed_at {
            screen.pop_if(|last| *last == b'\r');
        }
        let (before, mut rest) = (screen.len(), output);
        while let Some(at) = memchr::memmem::find(rest, b"\r\n") {
            self.tape.show(&rest[..at])?;
            rest = &rest[at + 1..];
        }
        self.tape.show(rest)?;
        let passed_a_check_point = before / SPIN != self.tape.transcript.screen.len() / SPIN;
        if passed_a_check_point && self.is_spinning() {
            Err(Broken::AsksWithoutEnd.into())
        } else {
            Ok(())
        }
    }

    /// C's stdio remembers the end of input, so a loop around it asks without ever reading.
    fn is_spinning(&self) -> bool {
        let transcript = &self.tape.transcript;
        let Some((before, after)) =
            transcript.end_of_input.map(|at| transcript.screen.split_at(at))
        else {
            return false;
        };
        let (prompt, Some(tail)) = (last_line(before), after.last_chunk::<SPIN>()) else {
            return false;
        };
        !prompt.is_empty()
            && memchr::memmem::find(tail, prompt).is_some()
            && (1..=8192).any(|period| tail[period..] == tail[..SPIN - period])
    }
}
