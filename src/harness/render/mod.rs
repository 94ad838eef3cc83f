//! Turns a raw transcript into the text that a golden shows, with the session's filters applied.

pub mod crash;
mod events;
mod exact;
mod filters;
mod folder_paths;
mod forbidden;
mod frames;
mod fresh;
mod heading;
mod hidden_values;
mod page;
pub mod painted;
pub mod painting;
mod picture;
mod pieces;
mod ports;
#[cfg(test)]
mod samples;
mod screens;
mod scrollback;
mod styled;
#[cfg(all(test, feature = "screen"))]
mod tests;
mod view;

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::harness::corpus::config::Settings;
use crate::harness::golden::{Frame, ShortFrames, TYPED};
use crate::harness::screen::{Emulator, Leftover, Shots, Size};
use crate::harness::support::edition::Edition;
use crate::harness::support::error::Error;
use crate::harness::support::escape::{MARK_SIZE, escaped, escaped_size};
use crate::harness::transcript::{
    Actions, Broken, Contents, Ending, Form, HiddenValue, MAX_GOLDEN, Medium, SandboxFile, Timing,
    Transcript, Unshowable, Warning,
};
use crash::{Crash, Trace};
use filters::Filters;
use frames::Frames;
pub use fresh::FreshGolden;
pub use heading::heading_without_secret;
pub use hidden_values::hidden_in;
use picture::Writer;
pub use ports::has_port;
use screens::{Replay, Screens};
use scrollback::Scrollback;
pub use styled::{LINK, style_of, words_for};
pub use view::{filtered_window, frame_of, rows_that_differ, view_of};

/// From this many escape codes and carriage returns on, an exact golden is hard to read.
const MANY_CODES: usize = 4;
const STATUS_OF_A_PANIC: i32 = 101;

/// A run as its reader sees it. All that follows a run works on this, and none of it on raw output.
#[derive(Clone, Debug)]
pub struct Rendering {
    pub edition: Edition,
    pub form: Form,
    /// Any frames are whole here, and their headings are as the golden has them.
    pub text: Vec<u8>,
    /// The frames as edition 2 stores them.
    short: Option<String>,
    /// These are the values that the frames of `text` were written from.
    frames: Vec<Arc<Frame>>,
    /// The lines, counting from 0, that do not show where they were typed.
    unshown: Vec<usize>,
    /// Whether it lacks the middle of a flood, as only that of a broken run can.
    pub has_gap: bool,
    /// Their places are in `text`.
    pub actions: Actions,
    pub ending: Ending,
    /// What a program that ended by itself has left on. Edition 1 has none, and no `trace`.
    pub leftovers: Vec<Leftover>,
    pub trace: Option<Trace>,
    pub expects_crash: bool,
    /// So many lines had been typed when it showed what `forbid` names.
    forbidden_after: Option<usize>,
    pub files: Vec<SandboxFile>,
    /// These are kept for an older golden, which may still show them.
    pub hidden_values: Vec<Arc<HiddenValue>>,
    /// What the confinement did not let the program do.
    pub denial: Option<Error>,
    pub warnings: BTreeSet<Warning>,
    pub timing: Option<Timing>,
}

/// The parts of a transcript that a rendering uses up.
struct Raw {
    output: Vec<u8>,
    medium: Medium,
    screen: Option<Size>,
    shots: Option<Shots>,
    unshowable: Unshowable,
}

impl Rendering {
    pub fn of(transcript: Transcript, settings: &Settings) -> Self {
        let Transcript {
            output,
            medium,
            form,
            screen,
            shots,
            actions,
            ending,
            leftovers,
            files,
            unshowable,
            denial,
            warnings,
            timing,
        } = transcript;
        let mut rendering = Self {
            edition: settings.edition,
            form,
            text: Vec::new(),
            short: None,
            frames: Vec::new(),
            unshown: Vec::new(),
            has_gap: false,
            actions,
            ending,
            leftovers,
            trace: None,
            expects_crash: settings.expects_crash,
            forbidden_after: None,
            files,
            hidden_values: unshowable.values.clone(),
            denial: denial.map(|Error { cause, remedy }| {
                Error::new(
                    hidden_in(&cause, &unshowable.values),
                    hidden_in(&remedy, &unshowable.values),
                )
            }),
            warnings,
            timing,
        };
        if let Err(broken) =
            rendering.fill(Raw { output, medium, screen, shots, unshowable }, settings)
        {
            rendering.text.clear();
            rendering.short = None;
            rendering.frames.clear();
            rendering.files.clear();
            rendering.actions.move_to(std::iter::repeat(0));
            rendering.ending.break_with(broken);
        }
        if rendering.broken().is_none() && rendering.is_too_large() {
            rendering.ending.break_with(Broken::TooLarge);
        }
        // Frames have been looked through one by one, as the run came to them.
        if rendering.failure().is_none()
            && form != Form::Frames
            && let Some((typed, broken)) = forbidden::first_in(&rendering, settings)
        {
            rendering.forbidden_after = Some(typed);
            rendering.ending.break_with(broken);
        }
        let has_ended = matches!(rendering.ending, Ending::Exited(_) | Ending::Interrupted(_));
        if !has_ended || rendering.actions.has_hung_up || !settings.edition.rules().sees_leftovers {
            rendering.leftovers.clear();
        }
        if !rendering.leftovers.is_empty() {
            rendering.warnings.insert(Warning::LeftBroken(rendering.leftovers.clone()));
        }
        rendering
    }

    fn fill(&mut self, mut raw: Raw, settings: &Settings) -> Result<(), Broken> {
        let mut filters = Filters::hiding(settings, &raw.unshowable, self.form)?;
        if self.edition.rules().sees_crashes {
            self.trace =
                Trace::in_run(&raw.output, 0, &self.actions, &self.ending, &self.hidden_values);
        }
        // Any other program may only be quoting a panic, with a number that is always the same.
        if settings.bin().is_some() || self.ending == Ending::Exited(STATUS_OF_A_PANIC) {
            filters.hide_thread_ids(&raw.output)?;
        }
        if self.trace.is_some() && filters::cut_thread_ids(&mut raw.output, &mut self.actions)? {
            raw.shots = None;
        }
        if let Some(size) = raw.screen {
            let has_styles = settings.styles.unwrap_or(self.form == Form::Frames);
            let writer = Writer { edition: self.edition, has_styles, filters: &filters };
            let is_broken = self.broken().is_some();
            // A run that broke may have stopped in the middle of its output.
            if let Some(mut shots) = raw.shots.filter(|_| !is_broken) {
                self.write_screens(&mut shots, size, writer)?;
            } else {
                let mut replay = Replay::new(
                    Emulator::new(size, self.edition)?,
                    &raw.output,
                    raw.medium,
                    is_broken,
                );
                self.write_screens(&mut replay, size, writer)?;
                self.has_gap = replay.has_skipped;
            }
        } else {
            self.text = exact::text_of(raw.output, raw.medium, &mut self.actions);
            filters.apply(&mut self.text, self.actions.places_mut())?;
        }
        for file in &mut self.files {
            file.name = hidden_in(&file.name, &self.hidden_values);
            if let Contents::Whole(text) | Contents::Summary(text) = &mut file.contents {
                filters.apply(text, [])?;
            }
        }
        Ok(())
    }

    fn write_screens(
        &mut self,
        screens: &mut dyn Screens,
        size: Size,
        writer: Writer,
    ) -> Result<(), Broken> {
        let is_broken = self.broken().is_some();
        let (text, leftovers) = if self.form == Form::Frames {
            let frames = Frames::of(screens, writer, &mut self.actions, size, is_broken)?;
            self.short = frames.short.map(ShortFrames::into_text);
            self.frames = frames.values.into_frames();
            (frames.whole, frames.leftovers)
        } else {
            let lines = Scrollback::of(screens, writer, &mut self.actions, size, &self.ending)?;
            self.unshown = lines.unshown;
            (lines.text, lines.leftovers)
        };
        self.text = text.into_bytes();
        self.leftovers.extend(leftovers);
        Ok(())
    }

    /// A part of `text` as a golden would have it.
    pub fn escaped(&self, part: &[u8]) -> String {
        match self.form {
            Form::Exact => escaped(part),
            _ => encoding_rs::UTF_8.decode_without_bom_handling(part).0.into(),
        }
    }

    /// Why the run did not come to an end of its own. To judge a run, ask for its `failure`.
    pub fn broken(&self) -> Option<&Broken> {
        self.ending.broken()
    }

    /// What the program showed after `lines` typed lines and before the next, less the echo.
    pub fn response_to(&self, lines: usize) -> &[u8] {
        self.actions.response_to(lines, &self.text)
    }

    /// Whether a typed line was kept off the screen, as a password is.
    pub fn is_secret(&self, index: usize) -> bool {
        self.actions.is_secret(index, &self.text, self.form)
    }

    /// The status of a run that ended with an error before it had read any line.
    pub fn status_if_failed_unread(&self) -> Option<i32> {
        match self.ending {
            Ending::Exited(status) if status != 0 && self.actions.typed().is_empty() => {
                Some(status)
            }
            _ => None,
        }
    }

    /// The crash with which the program ended, if its runtime reported one.
    pub fn crash(&self) -> Option<Crash> {
        if self.ending.status()? == 0 {
            return None;
        }
        let after_last_line = self.response_to(self.actions.typed().len());
        crash::find(self.actions.end_of_input().map_or(after_last_line, |end| &self.text[end..]))
    }

    /// A panic or a traceback, unless the session expects one.
    pub fn unexpected_trace(&self) -> Option<&Trace> {
        self.trace.as_ref().filter(|_| !self.expects_crash)
    }

    /// The one verdict on how a run went: why it fails whatever its golden is, if it does.
    pub fn failure(&self) -> Option<Broken> {
        self.ending.failure(self.unexpected_trace().map(|trace| trace.message.as_str()))
    }

    /// How many lines or steps had been typed when it failed, or else when it ended.
    pub fn typed_until_failure(&self) -> usize {
        let crash = self.unexpected_trace().filter(|_| self.broken().is_none());
        crash
            .map(|trace| trace.typed)
            .or(self.forbidden_after)
            .unwrap_or(self.actions.typed().len())
    }

    /// Warns of a crash that can become a golden although the session does not expect it.
    pub fn warning_of_crash(&self) -> Option<Warning> {
        let crash = self.crash().filter(|_| self.trace.is_none())?;
        if self.actions.end_of_input().is_some() {
            return Some(Warning::CrashedAtEndOfInput(crash.message));
        }
        crash.is_rust_panic.then_some(Warning::Panicked(crash.message))
    }

    /// The run's own warnings, and those that matter only when it is to become a golden.
    pub fn warnings_as_golden(&self) -> BTreeSet<Warning> {
        let mut warnings = self.warnings.clone();
        warnings.extend(self.status_if_failed_unread().map(Warning::FailedUnread));
        warnings.extend(self.warning_of_crash());
        if self.form == Form::Exact {
            if memchr::memchr2_iter(b'\x1b', b'\r', &self.text).nth(MANY_CODES - 1).is_some() {
                warnings.insert(Warning::FullOfEscapeCodes);
            }
            let single_key = self.actions.first_single_key(&self.text);
            warnings.extend(single_key.map(|index| Warning::EnterLeftOver(index + 1)));
        }
        warnings
    }

    /// Whether its golden text would be over `MAX_GOLDEN`.
    pub fn is_too_large(&self) -> bool {
        let at_worst = self.size_by(|bytes| bytes.len() * MARK_SIZE);
        at_worst > MAX_GOLDEN && self.size_by(escaped_size) > MAX_GOLDEN
    }

    fn size_by(&self, measure: fn(&[u8]) -> usize) -> usize {
        const MARKS_OF_A_FILE: usize = 60;
        let mut size = if self.form == Form::Exact { measure(&self.text) } else { self.text.len() };
        size =
            size.max(self.short.as_ref().map_or(0, String::len)) + self.unshown.len() * TYPED.len();
        for SandboxFile { name, contents, .. } in &self.files {
            size += MARKS_OF_A_FILE + name.len() + measure(contents.bytes());
        }
        size
    }
}
