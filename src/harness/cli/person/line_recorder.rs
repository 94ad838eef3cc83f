//! A person as the driver: shows the screen as it grows, and reads lines with editing.

use std::borrow::Cow;
use std::io::{self, BufRead, IsTerminal, Write};

use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::history::MemHistory;
use rustyline::{ColorMode, Config, Editor};

use crate::harness::os::raw_terminal::without_echo;
use crate::harness::screen::Window;
use crate::harness::support::escape::escaped;
use crate::harness::support::interrupt;
use crate::harness::transcript::{Action, Driver, Echo, Transcript};

/// Takes off any style, and shows the cursor.
const USUAL_LOOK: &str = "\x1b[0m\x1b[?25h";

#[derive(Default)]
pub struct LineRecorder {
    /// This is `None` when stdin is not a terminal that can edit.
    editor: Option<Editor<Mask, MemHistory>>,
    /// How much of the output the person has seen, and how much has been searched for line ends.
    shown: usize,
    searched: usize,
    line: String,
    /// Whether the program's echo of `line`, which the editor has shown already, is still to come.
    echo_is_due: bool,
}

impl LineRecorder {
    pub fn new() -> Self {
        let config = Config::builder().bracketed_paste(false).color_mode(ColorMode::Forced).build();
        // rustyline would fall back to plain reads too, but would show a password.
        if !super::has_capable_terminal() {
            return Self::default();
        }
        Self { editor: Editor::with_history(config, MemHistory::new()).ok(), ..Self::default() }
    }

    /// The output from where the person has seen it up to `end`, made safe unless it is
    /// meant for a screen and there is a terminal to show it.
    fn take_unseen(&mut self, run: &Transcript, end: usize) -> String {
        let is_passed_through = run.screen.is_some() && self.editor.is_some();
        let output = &run.output[self.shown..end];
        let unseen = if is_passed_through { output.into() } else { run.plain_text(output) };
        let mut unseen = &*unseen;
        if self.echo_is_due {
            let after_echo = unseen.strip_prefix(self.line.as_bytes()).unwrap_or(unseen);
            unseen = after_echo.strip_prefix(b"\n").unwrap_or(unseen);
            self.echo_is_due = false;
        }
        self.shown = end;
        if is_passed_through { String::from_utf8_lossy(unseen).into() } else { escaped(unseen) }
    }

    fn read(&mut self, prompt: &str, echo: Echo) -> Option<String> {
        let Some(editor) = &mut self.editor else { return read_plain(prompt, echo) };
        let is_secret = echo == Echo::Off;
        editor.set_helper(is_secret.then_some(Mask));
        loop {
            match editor.readline(prompt) {
                Ok(line) => {
                    let _ = editor.add_history_entry(if is_secret { "" } else { &line });
                    return Some(line);
                }
                Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {}
                Err(ReadlineError::Eof) => return None,
                Err(_) => {
                    interrupt::raise();
                    return None;
                }
            }
        }
    }
}

/// Reads without editing, and shows what a terminal's own echo does not.
fn read_plain(prompt: &str, echo: Echo) -> Option<String> {
    let read = || {
        print(prompt);
        io::stdin().lock().split(b'\n').next().and_then(Result::ok)
    };
    let line = if echo == Echo::Off { without_echo(read) } else { read() };
    let line =
        line.map(|line| String::from_utf8_lossy(&line).trim_matches(['\r', '\u{feff}']).to_owned());
    match &line {
        None => print("\n"),
        Some(_) if echo == Echo::Off => print("\n"),
        Some(_) if io::stdin().is_terminal() => {}
        Some(line) => print(&(escaped(line.as_bytes()) + "\n")),
    }
    line
}

fn print(text: &str) {
    let _ = io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush());
}

impl Driver for LineRecorder {
    fn next_action(
        &mut self,
        so_far: &Transcript,
        _: Option<&Window>,
        echo: Echo,
    ) -> Option<Action<'_>> {
        let prompt = self.take_unseen(so_far, so_far.output.len());
        let line = self.read(&prompt, echo);
        self.echo_is_due = true;
        self.line = line?;
        Some(Action::Line(&self.line))
    }

    /// Prints whole lines only: the unfinished one may turn out to be the editor's prompt.
    fn watch(&mut self, so_far: &Transcript) {
        let from = self.searched.max(self.shown);
        self.searched = so_far.output.len();
        if let Some(line_end) = memchr::memrchr(b'\n', &so_far.output[from..]) {
            print(&self.take_unseen(so_far, from + line_end + 1));
        }
    }

    fn finish(&mut self, run: &Transcript) -> usize {
        let rest = self.take_unseen(run, run.output.len());
        if !rest.is_empty() {
            print(&(rest + "\n"));
        }
        if run.screen.is_some() && self.editor.is_some() {
            print(USUAL_LOOK);
        }
        0
    }
}

/// Draws a line as stars.
struct Mask;

impl Highlighter for Mask {
    fn highlight<'l>(&self, line: &'l str, _cursor: usize) -> Cow<'l, str> {
        "*".repeat(unicode_width::UnicodeWidthStr::width(line)).into()
    }

    fn highlight_char(&self, _line: &str, _cursor: usize, _kind: CmdKind) -> bool {
        true
    }
}

impl rustyline::Helper for Mask {}
impl rustyline::validate::Validator for Mask {}

impl rustyline::completion::Completer for Mask {
    type Candidate = String;
}

impl rustyline::hint::Hinter for Mask {
    type Hint = String;
}
