//! Moves bytes between a running program's pseudo-terminal, the model of it, and the transcript.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use super::crew::Crew;
use super::halt::Halt;
use super::sightings::Sightings;
use super::timeout::Timeout;
use crate::harness::corpus::Session;
use crate::harness::os::Signal;
use crate::harness::os::pty::{Pty, signal_of};
use crate::harness::os::supervisor::Supervisor;
use crate::harness::run::concurrency::RunningSession;
use crate::harness::screen::{SignalKey, TerminalModel};
use crate::harness::support::edition::Rules;
use crate::harness::support::interrupt;
use crate::harness::support::stopwatch::Stopwatch;
use crate::harness::support::text_file::last_line;
use crate::harness::support::trace::RunTrace;
use crate::harness::transcript::{
    Broken, Doubt, Ending, Expectation, Missed, Transcript, TranscriptBuilder,
};

const NAP_WHILE_FULL: Duration = Duration::from_millis(2);
/// A flood must not keep the runner from its other checks for longer than this.
const LONGEST_DRAIN: Duration = Duration::from_millis(20);
/// A terminal takes no more input than this.
const MOST_REPLIES: usize = 4096;
/// This much of one repeated text with the prompt in it is a loop that missed the end of input.
const SPIN: usize = 256 << 10;
const LONGEST_SPIN_PERIOD: usize = 8192;

pub struct Link<'a> {
    pub session: &'a Session,
    pub crew: Crew,
    pub supervisor: Supervisor,
    pub pty: Pty,
    pub model: TerminalModel,
    pub builder: TranscriptBuilder,
    /// Each wait starts this anew.
    pub timeout: Timeout,
    pub trace: RunTrace,
    /// This is how many bytes the last key had, unless the program has been sent more since.
    pub last_key_length: Option<usize>,
    pub sightings: Sightings,
    /// Steps have sent the program these signals.
    pub signals_sent: Vec<i32>,
    /// There was so much output when the last wait first let time pass under the clock.
    pub output_at_first_jump: Option<usize>,
    running: RunningSession<'a>,
    real_time: Stopwatch,
    /// This output has been read, and there was no time to draw it.
    backlog: Vec<u8>,
}

impl<'a> Link<'a> {
    pub fn new(
        session: &'a Session,
        supervisor: Supervisor,
        pty: Pty,
        model: TerminalModel,
        builder: TranscriptBuilder,
        running: RunningSession<'a>,
    ) -> Self {
        Self {
            session,
            crew: Crew::default(),
            supervisor,
            pty,
            model,
            builder,
            timeout: Timeout::new(session.settings.timeout),
            trace: RunTrace::of(&session.name),
            last_key_length: None,
            sightings: Sightings::default(),
            signals_sent: Vec::new(),
            output_at_first_jump: None,
            running,
            real_time: Stopwatch::start(),
            backlog: Vec::new(),
        }
    }

    pub fn rules(&self) -> &'static Rules {
        self.session.settings.edition.rules()
    }

    pub fn real_time(&mut self) -> Duration {
        self.real_time.now()
    }

    pub fn begin_wait(&mut self) {
        self.timeout = Timeout::new(self.timeout.limit);
        self.output_at_first_jump = None;
    }

    /// Tells the pool how the wait goes, since a session that sleeps makes room for another.
    pub fn note_pace(&mut self, is_asleep: bool) {
        self.running.note_wait_so_far(self.timeout.used());
        self.timeout.give_back(|time| self.running.lost_of(time));
        self.running.set_asleep(is_asleep);
    }

    pub fn note_asleep(&mut self) {
        self.running.set_asleep(true);
    }

    pub fn note_doubt(&mut self, doubt: Doubt) {
        self.builder.timing().doubt.get_or_insert(doubt);
    }

    /// Whether the last key is still whole in the terminal.
    pub fn is_last_key_unread(&self) -> io::Result<bool> {
        let Some(length) = self.last_key_length else { return Ok(false) };
        Ok(self.pty.has_unread_input()? && self.pty.unread_bytes()? >= length as u64)
    }

    /// Writes all of `bytes`, and has `nap` pass the time for which the terminal is full.
    pub fn write(
        &mut self,
        mut bytes: &[u8],
        mut nap: impl FnMut(&mut Self, Duration) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let mut timeout = Timeout::new(self.timeout.limit);
        while !bytes.is_empty() {
            let written = self.pty.write(bytes)?;
            bytes = &bytes[written..];
            if written == 0 {
                nap(self, NAP_WHILE_FULL)?;
                self.check_still_going()?;
                timeout.check()?;
            }
        }
        Ok(())
    }

    /// Whether Ctrl-S holds the output up. The program may then be unable to go on to its next read.
    pub fn is_output_stopped(&self) -> Result<bool, Halt> {
        Ok(self.model.discipline.is_output_stopped && !self.pty.takes_output()?)
    }

    /// Answers the queries that the program has put to its terminal. A waiter does that once the
    /// program is asleep, so that the answers reach it at the same point in every run.
    pub fn send_replies(&mut self) {
        // This fails only if the program has left thousands of answers unread.
        let _ = self.pty.write(&std::mem::take(&mut self.model.replies));
        self.last_key_length = None;
        self.trace.add(format_args!("answer: the program's queries"));
    }

    /// Whether the window is as a `<wait>` wants it.
    pub fn shows(&self, awaited: &Expectation) -> bool {
        let is_there = self.model.window().is_some_and(|window| awaited.is_in(&window));
        if awaited.is_wanted { is_there } else { !is_there && self.sightings.has_seen(awaited) }
    }

    pub fn missed(&self, awaited: &Expectation) -> Missed {
        awaited.missed(self.sightings.has_seen(awaited))
    }

    pub fn take_shot(&mut self) {
        self.model.take_shot(self.output().len());
    }

    pub fn check_still_going(&mut self) -> Result<(), Halt> {
        interrupt::check().map_err(Halt::Failed)?;
        // A command is heard out even if it has made the program end.
        let status = self.supervisor.status().filter(|_| !self.crew.runs_a_command());
        status.map_or(Ok(()), |status| Err(Halt::Ended(status)))
    }

    pub fn check_not_left_suspended(&self, is_suspended: bool) -> Result<(), Broken> {
        let was_typed = self.model.discipline.signal_keys.contains(&SignalKey::Suspend);
        if is_suspended && was_typed { Err(Broken::Suspended) } else { Ok(()) }
    }

    /// There is no time for a nap while output waits to be drawn.
    pub fn has_backlog(&self) -> bool {
        !self.backlog.is_empty()
    }

    /// Sleeps until there is output, the program ends or the time is up.
    pub fn nap(&mut self, longest: Duration) -> Result<(), Halt> {
        self.nap_or_key(Some(longest), false).map(drop)
    }

    /// Naps, and tells whether a person has ended the nap with a key, if keys are heeded.
    pub fn nap_or_key(
        &mut self,
        longest: Option<Duration>,
        heeds_keys: bool,
    ) -> Result<bool, Halt> {
        let longest = if self.has_backlog() { Some(Duration::ZERO) } else { longest };
        self.real_time.plan_gap(longest.unwrap_or_default());
        self.timeout.plan_gap(longest.unwrap_or_default());
        let woken = self.pty.nap(&self.supervisor, &self.crew.sources(), longest, heeds_keys);
        if woken.by_output {
            self.drain()?;
        }
        Ok(woken.by_keyboard)
    }

    /// Moves output to the transcript and attends to the helpers. Tells whether anything has happened.
    pub fn drain(&mut self) -> Result<bool, Halt> {
        let started = Instant::now();
        let mut buffer = [0; 4096];
        let mut has_printed = false;
        while !has_printed || started.elapsed() < LONGEST_DRAIN {
            let length = match std::mem::take(&mut self.backlog).as_slice() {
                [] => self.pty.read(&mut buffer)?,
                mut backlog => io::Read::read(&mut backlog, &mut buffer)?,
            };
            if length == 0 {
                break;
            }
            has_printed = true;
            let mut rest = &buffer[..length];
            while !rest.is_empty() {
                let amount = self.model.quick_amount().min(self.sightings.safe_length_of(rest));
                self.add_output(rest.split_off(..amount).unwrap_or_default())?;
                if !rest.is_empty() && started.elapsed() >= LONGEST_DRAIN {
                    self.backlog = std::mem::take(&mut rest).to_vec();
                }
            }
        }
        if has_printed {
            self.builder.let_driver_watch();
        }
        Ok(self.crew.attend()? || has_printed)
    }

    pub fn output(&self) -> &[u8] {
        &self.builder.so_far().output
    }

    pub fn ending_of(&self, status: ExitStatus) -> Ending {
        if let Some(code) = status.code() {
            return Ending::Exited(code);
        }
        let number = status.signal().unwrap_or(0);
        let mut typed = self.model.discipline.signal_keys.iter();
        let was_asked_for = self.signals_sent.contains(&number)
            || typed.any(|key| signal_of(*key).as_raw() == number);
        let signal = Signal::numbered(number).filter(|_| was_asked_for);
        signal.map_or(Ending::Broken(Broken::Signalled(number)), Ending::Interrupted)
    }

    pub fn add_output(&mut self, output: &[u8]) -> Result<(), Broken> {
        let output = self.model.without_echo_of_end(output);
        let before = self.output().len();
        self.builder.add_output(output)?;
        let has_passed_a_check_point = before / SPIN != (before + output.len()) / SPIN;
        if has_passed_a_check_point && is_spinning(self.builder.so_far()) {
            return Err(Broken::AsksWithoutEnd);
        }
        self.model.show(output)?;
        self.sightings.look_at(&self.model);
        if self.model.replies.len() >= MOST_REPLIES {
            self.send_replies();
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
