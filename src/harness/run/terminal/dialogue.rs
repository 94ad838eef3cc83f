//! The loop of a terminal session: wait until the program is reading, then type.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::pty::{END, Pty};
use super::wait_policy::{Decision, Look, State, WaitPolicy};
use super::waiting::Probe;
use crate::harness::corpus::Session;
use crate::harness::run::supervisor::Supervisor;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::interrupt;
use crate::harness::support::text_file::last_line;
use crate::harness::transcript::{Broken, Ending, Transcript, TranscriptBuilder, Warning};

/// A terminal silently cuts a line at 4,095 bytes (1,023 on BSD), so a longer one goes in parts.
const PART: usize = if cfg!(target_os = "linux") { 4000 } else { 1000 };
const SHORTEST_NAP: Duration = Duration::from_micros(20);
const LONGEST_NAP: Duration = Duration::from_millis(2);
/// How long processes that outlive the program may stay busy before they are killed.
const AFTERLIFE: Duration = Duration::from_secs(1);
/// This much of one repeated text with the prompt in it is a loop that missed the end of input.
const SPIN: usize = 256 << 10;
const LONGEST_SPIN_PERIOD: usize = 8192;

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
        let cause = format!("the terminal failed: {error}");
        Self::Broken(Error::new(cause, "run the session again").into())
    }
}

type Step<T> = Result<T, Halt>;

/// What the program is to be ready for.
#[derive(Clone, Copy, PartialEq)]
enum Ready {
    ForNewLine,
    /// No prompt comes between the parts of a long line.
    ForRestOfLine,
}

pub struct Dialogue<'a> {
    session: &'a Session,
    pty: &'a Pty,
    supervisor: Supervisor,
    probe: Probe,
    builder: &'a mut TranscriptBuilder,
    policy: WaitPolicy,
}

impl<'a> Dialogue<'a> {
    pub fn new(
        session: &'a Session,
        pty: &'a Pty,
        supervisor: Supervisor,
        builder: &'a mut TranscriptBuilder,
    ) -> Self {
        let policy = WaitPolicy::new(session.settings.timeout);
        let probe = Probe::new(supervisor.id(), pty.device);
        Self { session, pty, supervisor, probe, builder, policy }
    }

    /// Holds the dialogue to its end. The process tree is gone when this returns.
    pub fn hold(mut self) -> Result<Ending> {
        let mut halt = loop {
            if let Err(halt) = self.answer_once() {
                break halt;
            }
        };
        if matches!(halt, Halt::Ended(_))
            && let Err(later) = self.hear_out_survivors()
        {
            halt = later;
        }
        match halt {
            Halt::Ended(status) => Ok(match status.code() {
                Some(code) => Ending::Exited(code),
                None => Ending::Broken(Broken::Signalled(status.signal().unwrap_or(0))),
            }),
            Halt::Broken(broken) => Ok(Ending::Broken(broken)),
            Halt::Failed(error) => Err(error),
        }
    }

    fn answer_once(&mut self) -> Step<()> {
        self.wait_until(Ready::ForNewLine)?;
        let mut mode = self.pty.input_mode()?;
        let Some(line) = self.builder.next_line(mode.echo)?.map(str::to_owned) else {
            return self.send(&[END]);
        };
        if line.contains(char::from(END)) {
            let number = self.builder.so_far().actions.lines.len();
            let error = Error::new(
                "a ^D byte cannot be typed, since a terminal takes it as the end of input",
                "remove it; the input ends where the file does",
            );
            return Err(Halt::Broken(
                error.at(&format!("{}:{number}", self.session.source())).into(),
            ));
        }
        let mut rest = line.as_str();
        while rest.len() > PART {
            let cut = (0..=PART).rev().find(|&at| rest.is_char_boundary(at)).unwrap_or(PART);
            let hand_over: &[u8] = if mode.gathers_lines { &[END] } else { &[] };
            self.send(&[&rest.as_bytes()[..cut], hand_over].concat())?;
            rest = &rest[cut..];
            self.wait_until(Ready::ForRestOfLine)?;
            mode = self.pty.input_mode()?;
        }
        self.send(rest.as_bytes())
    }

    fn send(&mut self, mut bytes: &[u8]) -> Step<()> {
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

    fn wait_until(&mut self, ready: Ready) -> Step<()> {
        let started = Instant::now();
        let mut last_output = started;
        let mut timer_first_seen = None;
        let mut nap = SHORTEST_NAP;
        loop {
            let printed_in_nap = self.nap(nap)?;
            // The order matters: input first, then the processes, then whatever they printed.
            let has_read_all = !self.pty.has_unread_input()?;
            let state = if has_read_all { self.probe.look() } else { State::Running };
            let printed_since = self.drain()?;
            self.check_still_going(started)?;

            let now = Instant::now();
            nap = LONGEST_NAP.min(nap * 2);
            if printed_in_nap || printed_since {
                last_output = now;
                nap = SHORTEST_NAP;
            }
            if state == State::ReadingWithTimer && timer_first_seen.is_none() {
                timer_first_seen = Some(now);
            }
            if !has_read_all || printed_since {
                continue;
            }
            let look = Look {
                state,
                at_prompt: self.at_prompt(ready),
                silent_for: now - last_output,
                timer_seen_for: now - timer_first_seen.unwrap_or(now),
            };
            match self.policy.decide(&look) {
                Decision::Wait => {}
                Decision::Type => return Ok(()),
                Decision::TypeAsGuess => {
                    self.builder.warn(Warning::TimingGuessed);
                    return Ok(());
                }
            }
        }
    }

    fn check_still_going(&mut self, waiting_since: Instant) -> Step<()> {
        interrupt::check().map_err(Halt::Failed)?;
        let timeout = self.session.settings.timeout;
        match self.supervisor.status() {
            Some(status) => Err(Halt::Ended(status)),
            None if waiting_since.elapsed() > timeout => Err(Broken::TimedOut(timeout).into()),
            None => Ok(()),
        }
    }

    /// `None` if the session has no `prompt`.
    fn at_prompt(&self, ready: Ready) -> Option<bool> {
        let prompt = self.session.settings.prompt.as_ref()?;
        let response = self.builder.so_far().latest_response();
        Some(ready == Ready::ForRestOfLine || prompt.pattern.is_match(&*response))
    }

    /// Lets a process such as `tee` pass on what the program left it.
    fn hear_out_survivors(&mut self) -> Step<()> {
        let started = Instant::now();
        let mut nap = SHORTEST_NAP;
        loop {
            let at_rest = !self.supervisor.has_survivors() || self.probe.look() != State::Running;
            let has_printed = self.drain()?;
            if (at_rest && !has_printed) || started.elapsed() > AFTERLIFE {
                return Ok(());
            }
            std::thread::sleep(nap);
            nap = LONGEST_NAP.min(nap * 2);
        }
    }

    /// Sleeps until there is output, the program ends or the time is up. True if there was output.
    fn nap(&mut self, longest: Duration) -> Step<bool> {
        let lifeline = self.supervisor.lifeline();
        let mut sources =
            [PollFd::new(&self.pty.master, PollFlags::IN), PollFd::new(&lifeline, PollFlags::IN)];
        // An interrupted or failed nap is only a shorter one.
        let _ = poll(&mut sources, Timespec::try_from(longest).ok().as_ref());
        if sources[0].revents().is_empty() { Ok(false) } else { self.drain() }
    }

    /// Moves all output to the transcript, and tells whether there was any.
    fn drain(&mut self) -> Step<bool> {
        let mut buffer = [0; 4096];
        let mut has_printed = false;
        loop {
            match rustix::io::read(&self.pty.master, &mut buffer) {
                Ok(0) | Err(Errno::AGAIN | Errno::IO) => return Ok(has_printed),
                Ok(length) => {
                    self.add_output(&buffer[..length])?;
                    has_printed = true;
                }
                Err(Errno::INTR) => {}
                Err(error) => return Err(io::Error::from(error).into()),
            }
        }
    }

    fn add_output(&mut self, output: &[u8]) -> Result<(), Broken> {
        let before = self.builder.so_far().output.len();
        self.builder.add_output(output)?;
        let has_passed_a_check_point = before / SPIN != (before + output.len()) / SPIN;
        if has_passed_a_check_point && is_spinning(self.builder.so_far()) {
            return Err(Broken::AsksWithoutEnd);
        }
        Ok(())
    }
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
