//! A whole terminal without its I/O: typed bytes and output go in; the window and replies come out.

use std::cell::OnceCell;
use std::rc::Rc;

use super::discipline::{Discipline, echo_of};
use super::{END, Emulator, Modes, Overflow, Scrolled, Shots, SignalKey, Size, Window, Wishes};

#[derive(Default)]
pub struct TerminalModel {
    /// Only a session with a screen has an emulator.
    emulator: Option<Emulator>,
    /// The window is read from the emulator when it is first asked for.
    window: OnceCell<Rc<Window>>,
    /// This is `None` once the shots have been given up.
    pub shots: Option<Shots>,
    scrolled: Scrolled,
    pub discipline: Discipline,
    /// The answers to the program's queries that it has not been given yet.
    pub replies: Vec<u8>,
    /// What the next output will begin with, and a terminal on Linux would not have echoed.
    unwanted_echo: &'static [u8],
}

impl TerminalModel {
    pub fn new(emulator: Option<Emulator>) -> Self {
        Self { shots: emulator.is_some().then(Shots::default), emulator, ..Self::default() }
    }

    pub fn has_screen(&self) -> bool {
        self.emulator.is_some()
    }

    pub fn window(&self) -> Option<Rc<Window>> {
        let emulator = self.emulator.as_ref()?;
        Some(Rc::clone(self.window.get_or_init(|| emulator.window().into())))
    }

    pub fn wishes(&self) -> Wishes {
        self.emulator.as_ref().map(Emulator::wishes).unwrap_or_default()
    }

    pub fn size(&self) -> Option<Size> {
        self.emulator.as_ref().map(Emulator::size)
    }

    /// Gives the signal that the bytes of one key raise, and their echo. It returns `None` while
    /// Ctrl-S has stopped the output, which only the kernel can start again.
    pub fn signal_for(&self, key: &[u8], modes: &Modes) -> Option<(SignalKey, Vec<u8>)> {
        let &[byte] = key else { return None };
        let is_ours = byte.is_ascii_control() && !self.discipline.is_output_stopped;
        let signal = self.discipline.signal_for(byte, modes).filter(|_| is_ours)?;
        let echo = match modes.echoes {
            true if modes.spells_controls => echo_of(key),
            true => key.to_vec(),
            false => Vec::new(),
        };
        Some((signal, echo))
    }

    pub fn note_typed(&mut self, bytes: &[u8], modes: &Modes) {
        if bytes == [END] && modes.echoes_end {
            self.unwanted_echo = match modes.echoes && modes.gathers_lines {
                true if modes.spells_controls => b"^D\x08\x08",
                true => &[END],
                false => b"",
            };
        }
        if self.has_screen() {
            bytes.iter().for_each(|&byte| self.discipline.follow(byte, modes));
        }
    }

    /// The backspaces that follow an echoed `^D` depend on further modes, and may be missing.
    pub fn without_echo_of_end<'a>(&mut self, output: &'a [u8]) -> &'a [u8] {
        let echo = std::mem::take(&mut self.unwanted_echo);
        &output[output.iter().zip(echo).take_while(|(one, other)| one == other).count()..]
    }

    /// How much output is quick to show.
    pub fn quick_amount(&self) -> usize {
        self.emulator.as_ref().map_or(usize::MAX, Emulator::quick_amount)
    }

    pub fn show(&mut self, output: &[u8]) -> Result<(), Overflow> {
        let Some(emulator) = &mut self.emulator else { return Ok(()) };
        self.window.take();
        emulator.feed(output)?;
        self.replies.extend(emulator.take_replies());
        self.keep_scrolled();
        Ok(())
    }

    pub fn resize(&mut self, size: Size) {
        self.window.take();
        if let Some(emulator) = &mut self.emulator {
            emulator.resize(size);
        }
        self.keep_scrolled();
    }

    pub fn scrolled(&self) -> &Scrolled {
        &self.scrolled
    }

    /// Keeps the screen as it is after `place` bytes of output.
    pub fn take_shot(&mut self, place: usize) {
        if self.scrolled.is_too_large() {
            return;
        }
        let scrolled = std::mem::take(&mut self.scrolled);
        if let Some(window) = self.shots.as_ref().and_then(|_| self.window())
            && let Some(shots) = &mut self.shots
        {
            shots.add(scrolled, &window, place);
        }
        self.shots.take_if(|shots| shots.is_too_large());
    }

    fn keep_scrolled(&mut self) {
        let Some(emulator) = &mut self.emulator else { return };
        self.scrolled.add(emulator.take_scrolled());
        if self.scrolled.is_too_large() {
            self.shots = None;
            emulator.only_count_scrolled();
        }
    }
}
