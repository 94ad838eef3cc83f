//! Moves bytes between a running program's pseudo-terminal, the model of it, and the transcript.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use super::halt::Halt;
use super::remains::Remains;
use super::timeout::Timeout;
use super::waiting::patience::LONGEST_HOLD;
use crate::harness::os::clock::{Clock, Rest};
use crate::harness::os::pty::{Pty, signal_of};
use crate::harness::os::supervisor::Supervisor;
use crate::harness::screen::{END, Size, TerminalModel};
use crate::harness::support::interrupt;
use crate::harness::support::stopwatch::Stopwatch;
use crate::harness::support::text_file::last_line;
use crate::harness::transcript::{Broken, Ending, Moment, Transcript, TranscriptBuilder};

const NAP_WHILE_FULL: Duration = Duration::from_millis(2);
/// Bytes that do not complete a line never show as having arrived, so that is not awaited for longer.
const LONGEST_HAND_OVER: Duration = Duration::from_millis(50);
const NAP_FOR_HAND_OVER: Duration = Duration::from_micros(50);
/// A flood must not keep the runner from its other checks for longer.
const LONGEST_DRAIN: Duration = Duration::from_millis(20);
/// A terminal takes no more input than this.
const MOST_REPLIES: usize = 4096;
/// This much of one repeated text with the prompt in it is a loop that missed the end of input.
const SPIN: usize = 256 << 10;
const LONGEST_SPIN_PERIOD: usize = 8192;

/// Of an input. Only the first counts as a key that the program may leave unread.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    First,
    Later,
}

pub struct Link {
    /// It comes first, as the supervisor cannot end before its tracer has let the processes go.
    clock: Option<Box<dyn Clock>>,
    pub supervisor: Supervisor,
    pub pty: Pty,
    pub model: TerminalModel,
    pub builder: TranscriptBuilder,
    /// Of the wait that is going on.
    pub timeout: Timeout,
    real_time: Stopwatch,
    /// Output that has been read, and that there was no time to draw.
    backlog: Vec<u8>,
    /// Since when the model has held replies.
    queried_at: Option<Duration>,
    /// How many bytes the last key had, unless the program has been sent a reply since.
    last_key_length: Option<usize>,
}

impl Link {
    pub fn new(
        supervisor: Supervisor,
        clock: Option<Box<dyn Clock>>,
        pty: Pty,
        model: TerminalModel,
        builder: TranscriptBuilder,
        timeout: Duration,
    ) -> Self {
        Self {
            clock,
            supervisor,
            pty,
            model,
            builder,
            timeout: Timeout::new(timeout),
            real_time: Stopwatch::start(),
            backlog: Vec::new(),
            queried_at: None,
            last_key_length: None,
        }
    }

    /// The time since the start as the program has it, by which its timers fire.
    pub fn program_time(&mut self) -> Duration {
        self.clock.as_ref().map_or_else(|| self.real_time.now(), |clock| clock.now())
    }

    pub fn real_time(&mut self) -> Duration {
        self.real_time.now()
    }

    pub fn has_clock(&self) -> bool {
        self.clock.is_some()
    }

    /// This and the next three do nothing without the clock.
    pub fn look_for_rest(&mut self) -> Result<Option<Rest>, Halt> {
        Ok(self.clock.as_mut().map_or(Ok(None), |clock| {
            clock.look(&self.pty, crate::harness::os::clock::Care::Thorough)
        })?)
    }

    pub fn is_reading(&mut self) -> bool {
        self.clock.as_mut().is_some_and(|clock| clock.is_reading(&self.pty))
    }

    pub fn advance_to(&mut self, time: Duration) -> Result<(), Halt> {
        Ok(self.clock.as_mut().map_or(Ok(()), |clock| clock.advance_to(time))?)
    }

    /// Tells whether there was a process to attend to.
    pub fn serve_clock(&mut self, longest: Duration) -> Result<bool, Halt> {
        Ok(self.clock.as_mut().map_or(Ok(false), |clock| clock.serve(&self.pty, longest))?)
    }

    pub fn press(&mut self, bytes: &[u8], part: Part) -> Result<(), Halt> {
        self.last_key_length = (part == Part::First).then_some(bytes.len());
        self.type_key(bytes)
    }

    /// Whether the last key is still whole in the terminal.
    pub fn is_last_key_unread(&self) -> io::Result<bool> {
        let Some(length) = self.last_key_length else { return Ok(false) };
        Ok(self.pty.has_unread_input()? && self.pty.unread_bytes()? >= length as u64)
    }

    /// Keeps the screen for the golden and, under the clock, the time for the reports.
    pub fn keep_moment(&mut self) {
        self.take_shot();
        if let Some(clock) = &self.clock {
            self.builder.note_time(clock.now());
        }
    }

    /// Sends the bytes of one key, on a terminal that acts on them as a person's does.
    pub fn type_key(&mut self, bytes: &[u8]) -> Result<(), Halt> {
        let modes = self.pty.modes()?;
        if bytes == [END] && modes.echoes_end {
            // The echo is known by being the very next output.
            self.drain()?;
        }
        self.note_typed();
        let signal = self.model.signal_for(bytes, &modes).filter(|_| bytes != [END]);
        self.model.note_typed(bytes, &modes);
        // The kernel would signal first and echo afterwards, in a race with the program's answer.
        if let Some((key, echo)) = signal
            && self.pty.raise(key, &modes)?
        {
            self.add_output(&echo)?;
            self.builder.let_driver_watch();
            return Ok(());
        }
        self.handing_over(bytes, Self::write)
    }

    pub fn send_end(&mut self) -> Result<(), Halt> {
        self.type_key(&[END])
    }

    pub fn send(&mut self, bytes: &[u8]) -> Result<(), Halt> {
        self.note_typed();
        if self.model.has_screen() {
            self.model.note_typed(bytes, &self.pty.modes()?);
        }
        self.handing_over(bytes, Self::write)
    }

    fn note_typed(&mut self) {
        if let Some(clock) = &mut self.clock {
            clock.note_typed();
        }
    }

    /// Under the clock, nothing may be on its way to the program when time goes on. The kernel hands
    /// bytes over later, and can only be hurried while none are waiting.
    fn handing_over(
        &mut self,
        bytes: &[u8],
        write: impl FnOnce(&mut Self, &[u8]) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        if !self.has_clock() || !self.pty.has_unread_input()? {
            return write(self, bytes);
        }
        let expected = self.pty.unread_bytes()? + bytes.len() as u64;
        write(self, bytes)?;
        let started = Instant::now();
        while self.pty.unread_bytes()? < expected && started.elapsed() < LONGEST_HAND_OVER {
            std::thread::sleep(NAP_FOR_HAND_OVER);
        }
        Ok(())
    }

    fn write(&mut self, mut bytes: &[u8]) -> Result<(), Halt> {
        let mut timeout = Timeout::new(self.timeout.limit);
        while !bytes.is_empty() {
            let written = self.pty.write(bytes)?;
            bytes = &bytes[written..];
            if written == 0 {
                self.nap(NAP_WHILE_FULL)?;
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

    /// Answers the program's queries once it is asleep, so that they reach it at the same point in
    /// every run. Tells whether any were unanswered.
    pub fn answer_queries(&mut self, is_asleep: bool) -> bool {
        let Some(queried_at) = self.queried_at else { return false };
        if is_asleep || self.program_time() - queried_at > LONGEST_HOLD {
            let replies = std::mem::take(&mut self.model.replies);
            // This fails only if the program has left thousands of answers unread.
            let _ =
                self.handing_over(&replies, |link, bytes| Ok(link.pty.write(bytes).map(drop)?));
            self.queried_at = None;
            self.last_key_length = None;
        }
        true
    }

    pub fn take_shot(&mut self) {
        self.model.take_shot(self.output().len());
    }

    pub fn resize(&mut self, size: Size) -> Result<(), Halt> {
        self.builder.mark(Moment::Resize(size));
        self.model.resize(size);
        self.note_typed();
        Ok(self.pty.resize(size)?)
    }

    pub fn check_still_going(&mut self) -> Result<(), Halt> {
        interrupt::check().map_err(Halt::Failed)?;
        self.supervisor.status().map_or(Ok(()), |status| Err(Halt::Ended(status)))
    }

    /// Sleeps until there is output, the program ends or the time is up.
    pub fn nap(&mut self, longest: Duration) -> Result<(), Halt> {
        self.nap_or_key(Some(longest), false).map(drop)
    }

    /// The same, and tells whether a person has ended it with a key, if those are heeded.
    pub fn nap_or_key(
        &mut self,
        longest: Option<Duration>,
        heeds_keys: bool,
    ) -> Result<bool, Halt> {
        let mut longest = if self.backlog.is_empty() { longest } else { Some(Duration::ZERO) };
        self.real_time.plan_gap(longest.unwrap_or_default());
        self.timeout.plan_gap(longest.unwrap_or_default());
        if self.serve_clock(longest.unwrap_or_default())? {
            if !heeds_keys {
                return Ok(false);
            }
            longest = Some(Duration::ZERO);
        }
        let woken = self.pty.nap(&self.supervisor, longest, heeds_keys);
        if woken.by_output {
            self.drain()?;
        }
        Ok(woken.by_keyboard)
    }

    /// Moves output to the transcript, and tells whether there was any.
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
                let amount = self.model.quick_amount().min(rest.len());
                self.add_output(rest.split_off(..amount).unwrap_or_default())?;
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

    pub fn close(mut self) -> (TranscriptBuilder, Remains) {
        if let Some(window) = self.model.window() {
            self.builder.driver.watch_last_frame(&window, self.model.scrolled());
        }
        self.keep_moment();
        let Self { clock, supervisor, pty, model, mut builder, .. } = self;
        builder.set_shots(model.shots);
        (builder, Remains { clock, supervisor, pty })
    }

    pub fn output(&self) -> &[u8] {
        &self.builder.so_far().output
    }

    pub fn ending_of(&self, status: ExitStatus) -> Ending {
        if let Some(code) = status.code() {
            return Ending::Exited(code);
        }
        let signal = status.signal().unwrap_or(0);
        let mut typed = self.model.discipline.signal_keys.iter();
        match typed.find(|key| signal_of(**key).as_raw() == signal) {
            Some(key) => Ending::Interrupted(key.name()),
            None => Ending::Broken(Broken::Signalled(signal)),
        }
    }

    fn add_output(&mut self, output: &[u8]) -> Result<(), Broken> {
        let output = self.model.without_echo_of_end(output);
        let before = self.output().len();
        self.builder.add_output(output)?;
        let has_passed_a_check_point = before / SPIN != (before + output.len()) / SPIN;
        if has_passed_a_check_point && is_spinning(self.builder.so_far()) {
            return Err(Broken::AsksWithoutEnd);
        }
        self.model.show(output)?;
        if !self.model.replies.is_empty() && self.queried_at.is_none() {
            self.queried_at = Some(self.program_time());
        }
        if self.model.replies.len() >= MOST_REPLIES {
            self.answer_queries(true);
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
