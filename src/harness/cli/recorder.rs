//! A person as the typist: shows the screen as it grows, and reads lines with editing.

use std::borrow::Cow;
use std::io::{self, BufRead, IsTerminal, Write};

use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::history::MemHistory;
use rustyline::{ColorMode, Config, Editor};

use crate::harness::escape::push_escaped;
use crate::harness::interrupt;
use crate::harness::program::Typist;
use crate::harness::transcript::{Echo, Transcript};

#[derive(Default)]
pub struct Recorder {
    /// `None` when stdin is not a terminal that can edit.
    editor: Option<Editor<Mask, MemHistory>>,
    /// How much of the screen the person has seen, and how much has been searched for line ends.
    shown: usize,
    searched: usize,
    line: String,
    /// Whether the program's echo of `line`, which the editor has shown already, is still to come.
    echo_is_due: bool,
}

impl Recorder {
    pub fn new() -> Self {
        let config = Config::builder().bracketed_paste(false).color_mode(ColorMode::Forced).build();
        // rustyline would fall back to plain reads too, but would show a password.
        let is_dumb =
            std::env::var("TERM").is_ok_and(|term| ["dumb", "cons25", "emacs"].contains(&&*term));
        let editor = (io::stdin().is_terminal() && !is_dumb)
            .then(|| Editor::with_history(config, MemHistory::new()).ok());
        Self { editor: editor.flatten(), ..Self::default() }
    }

    /// The screen from where the person has seen it up to `end`, made safe.
    fn take_unseen(&mut self, screen: &[u8], end: usize) -> String {
        let mut unseen = &screen[self.shown..end];
        if std::mem::take(&mut self.echo_is_due) {
            let after_echo = unseen.strip_prefix(self.line.as_bytes()).unwrap_or(unseen);
            unseen = after_echo.strip_prefix(b"\n").unwrap_or(unseen);
        }
        self.shown = end;
        let mut text = String::new();
        push_escaped(&mut text, unseen);
        text
    }

    fn read(&mut self, prompt: &str, is_secret: bool) -> Option<String> {
        let Some(editor) = &mut self.editor else { return read_plain(prompt, is_secret) };
        editor.set_helper(is_secret.then_some(Mask));
        loop {
            match editor.readline(prompt) {
                Ok(line) => {
                    let _ = editor.add_history_entry(if is_secret { "" } else { &line });
                    return Some(line);
                }
                Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {}
                Err(ReadlineError::Eof) => return None,
                Err(_) => break interrupt::raise(),
            }
        }
        None
    }
}

/// Reads without editing, and shows what a terminal's own echo does not.
fn read_plain(prompt: &str, is_secret: bool) -> Option<String> {
    let read = || {
        print(prompt);
        io::stdin().lock().split(b'\n').next().and_then(Result::ok)
    };
    let line = if is_secret { without_echo(read) } else { read() };
    let line =
        line.map(|line| String::from_utf8_lossy(&line).trim_matches(['\r', '\u{feff}']).to_owned());
    match line.as_ref().filter(|_| !is_secret) {
        Some(_) if io::stdin().is_terminal() => {}
        shown => {
            let mut echo = String::new();
            push_escaped(&mut echo, shown.map_or(&[], String::as_bytes));
            print(&(echo + "\n"));
        }
    }
    line
}

fn without_echo<T>(read: impl FnOnce() -> T) -> T {
    #[cfg(unix)]
    if let Ok(usual) = rustix::termios::tcgetattr(io::stdin()) {
        use rustix::termios::{LocalModes, OptionalActions::Now, tcsetattr};
        let mut hidden = usual.clone();
        hidden.local_modes -= LocalModes::ECHO;
        let _ = tcsetattr(io::stdin(), Now, &hidden);
        let line = read();
        let _ = tcsetattr(io::stdin(), Now, &usual);
        return line;
    }
    read()
}

fn print(text: &str) {
    let _ = io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush());
}

impl Typist for Recorder {
    fn next_line(&mut self, so_far: &Transcript, echo: Echo) -> Option<&str> {
        let prompt = self.take_unseen(&so_far.screen, so_far.screen.len());
        let line = self.read(&prompt, echo == Echo::Off);
        self.echo_is_due = true;
        self.line = line?;
        Some(&self.line)
    }

    /// Prints whole lines only: the unfinished one may turn out to be the editor's prompt.
    fn watch(&mut self, so_far: &Transcript) {
        // One byte back, since a CR at the end may have become an LF.
        let from = self.searched.saturating_sub(1).max(self.shown);
        self.searched = so_far.screen.len();
        if let Some(line_end) = memchr::memrchr(b'\n', &so_far.screen[from..]) {
            print(&self.take_unseen(&so_far.screen, from + line_end + 1));
        }
    }

    fn finish(&mut self, run: &Transcript) -> usize {
        let rest = self.take_unseen(&run.screen, run.screen.len());
        print(&if rest.is_empty() { rest } else { rest + "\n" });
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
