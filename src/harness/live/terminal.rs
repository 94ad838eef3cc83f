//! A running program in a test, and all that the test can do with it.

use std::cell::{Cell, RefCell};
use std::fmt::{self, Debug};
use std::path::Path;
use std::time::Duration;

use clap::ColorChoice;

use super::conversation::Conversation;
use super::screen::Screen;
use crate::harness::corpus::keys_file::{self, MAX_STROKES};
use crate::harness::libtest::presentation_for;
use crate::harness::screen::input::Button;
use crate::harness::screen::{Code, Key, Leftover, Modifiers, Point};
use crate::harness::support::error::{Error, OrBug, Result};
use crate::harness::transcript::{
    Ending, Expectation, FolderKind, FolderPaths, Gesture, GestureKind, Place, Stroke,
};

/// A program that runs on a terminal for the length of a test. Needs the `screen` feature.
///
/// Each call is one step, as a line of a `.keys` file is. It returns when the program waits for
/// input again, so there is no wait to write, and the next step may depend on the screen.
///
/// ```no_run
/// use session_runner::Terminal;
///
/// let mut app = Terminal::bin("todo").size(80, 24).clock().sandbox().start();
/// app.press("a").type_text("milk").press("<Enter>");
/// assert!(app.screen().row(3).contains("milk"));
/// while !app.screen().contains("> Quit") {
///     app.press("<Down>");
/// }
/// insta::assert_snapshot!(app.screen());
/// assert_eq!(app.press("<Enter>").finish().status(), 0);
/// ```
///
/// Dropping it ends the program and every process that it has started.
///
/// # Panics
///
/// Every method panics at its caller's line, showing the screen, if the program has crashed or
/// hangs, if a step cannot be done, or if the moment for it could only be guessed.
pub struct Terminal {
    conversation: RefCell<Conversation>,
    folders: Vec<FolderPaths>,
    /// Whether a panic of its own has shown the screen already.
    has_failed: Cell<bool>,
}

/// How a program ended by itself.
#[derive(Clone, Debug)]
pub struct Finished {
    status: i32,
    leftovers: Vec<Leftover>,
}

impl Terminal {
    #[track_caller]
    pub(super) fn started(conversation: Result<Conversation>) -> Self {
        let mut conversation = match conversation {
            Ok(conversation) => conversation,
            Err(error) => panic!("{}", report_of(&error, "")),
        };
        let started = conversation.check_start();
        let folders = conversation.last.unshowable.folders.clone();
        let terminal =
            Self { conversation: conversation.into(), folders, has_failed: false.into() };
        terminal.or_fail(started);
        terminal
    }

    /// Performs one line of a `.keys` file, such as `"<Down*2><Enter>"` or `r#"<hover "Save">"#`.
    /// Spaces at its ends and a `#` at its start are typed too.
    #[track_caller]
    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.step(keys_file::strokes_of(keys, MAX_STROKES))
    }

    /// Types `text` key by key. A `<` is itself, and a line break is Enter.
    #[track_caller]
    pub fn type_text(&mut self, text: &str) -> &mut Self {
        let key_of = |character: char| match Code::of_character(character) {
            Some(code) => Ok(Stroke::Press(Key::plain(code))),
            None => Err(Error::new(
                format_args!("no key types U+{:04X}", u32::from(character)),
                r#"press a key by its name, like `press("<C-c>")`"#,
            )),
        };
        self.step(text.replace("\r\n", "\r").replace('\n', "\r").chars().map(key_of).collect())
    }

    /// Pastes `text`, in brackets if the program has asked for them.
    #[track_caller]
    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.step_of(Stroke::paste_of(&text.replace("\r\n", "\n")))
    }

    /// Sends `keys` so that they arrive in one read. They are written as for [`press`](Self::press).
    #[track_caller]
    pub fn burst(&mut self, keys: &str) -> &mut Self {
        self.step_of(keys_file::burst_of(keys))
    }

    /// Clicks on the middle of `text`, which must be in the window just once.
    #[track_caller]
    pub fn click(&mut self, text: &str) -> &mut Self {
        self.step_of(Ok(click_on(Place::Text(text.to_owned(), None))))
    }

    /// Clicks on a cell, counting from 1.
    #[track_caller]
    pub fn click_at(&mut self, column: u16, row: u16) -> &mut Self {
        self.step_of(Ok(click_on(Place::Cell(Point { column, row }))))
    }

    /// Goes on until the program waits with `text` on its screen.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.step_of(Expectation::of_text(text, true).map(Stroke::WaitFor))
    }

    /// Goes on until the program waits without `text`, which must be on its screen now. For a text
    /// that a key has yet to bring up, write both in one step: `press(r#"<Enter><wait not "Busy">"#)`.
    #[track_caller]
    pub fn wait_for_not(&mut self, text: &str) -> &mut Self {
        self.step_of(Expectation::of_text(text, false).map(Stroke::WaitFor))
    }

    /// Goes on until the program waits with a match of the regular expression on its screen.
    #[track_caller]
    pub fn wait_for_match(&mut self, pattern: &str) -> &mut Self {
        self.step_of(Expectation::of_pattern(pattern, true).map(Stroke::WaitFor))
    }

    /// Does what [`wait_for_not`](Self::wait_for_not) does, for a regular expression.
    #[track_caller]
    pub fn wait_for_no_match(&mut self, pattern: &str) -> &mut Self {
        self.step_of(Expectation::of_pattern(pattern, false).map(Stroke::WaitFor))
    }

    /// Fails the test unless the frame has a match of the regular expression.
    #[track_caller]
    pub fn expect_match(&mut self, pattern: &str) -> &mut Self {
        self.step_of(Expectation::of_pattern(pattern, true).map(Stroke::Expect))
    }

    /// Fails the test if the frame has a match of the regular expression.
    #[track_caller]
    pub fn expect_no_match(&mut self, pattern: &str) -> &mut Self {
        self.step_of(Expectation::of_pattern(pattern, false).map(Stroke::Expect))
    }

    /// Sends the program a signal, such as `"TERM"`.
    #[track_caller]
    pub fn signal(&mut self, name: &str) -> &mut Self {
        self.step_of(keys_file::signal_named(name).map(|signal| Stroke::Signal(signal, None)))
    }

    /// Sends a signal to a service, whose death is then no fault.
    #[track_caller]
    pub fn signal_service(&mut self, name: &str, service: &str) -> &mut Self {
        let signal = keys_file::signal_named(name);
        self.step_of(signal.map(|signal| Stroke::Signal(signal, Some(service.into()))))
    }

    /// Runs a command of `sh` to its end, in the program's folder and with its variables. A status
    /// other than 0 fails the test. It needs `sandbox` or `no_sandbox`.
    #[track_caller]
    pub fn run(&mut self, command: &str) -> &mut Self {
        self.step_of(Ok(Stroke::Run(command.into())))
    }

    /// Closes the terminal, as when its window is closed. It fails the test if the program then spins.
    #[track_caller]
    pub fn hangup(&mut self) -> &mut Self {
        self.step_of(Ok(Stroke::HangUp))
    }

    /// Lets so much of the program's time pass, which needs the clock and takes no real time.
    #[track_caller]
    pub fn wait(&mut self, time: Duration) -> &mut Self {
        self.step(keys_file::strokes_of(&format!("<{}>", Stroke::Wait(time)), 1))
    }

    /// The window as the last step has left it, after the filters.
    #[track_caller]
    pub fn screen(&self) -> Screen {
        self.check_alive();
        let window = self.conversation.borrow().window();
        self.or_fail(window.and_then(Screen::of))
    }

    /// The folder in which the program runs. It stays until this value is dropped.
    #[track_caller]
    pub fn sandbox(&self) -> &Path {
        let missing =
            || Error::new("the program has no sandbox", "add `sandbox()` before `start()`");
        self.or_fail(self.folder(FolderKind::SANDBOX).ok_or_else(missing))
    }

    /// The fresh home that was made for the program. It stays until this value is dropped.
    #[track_caller]
    pub fn home(&self) -> &Path {
        self.or_fail(self.folder(FolderKind::HOME).or_bug())
    }

    /// The number that `{port.NAME}` stands for. Under the clock a service runs only during a step, so
    /// send it requests with [`run`](Self::run), and not from the test itself.
    #[track_caller]
    pub fn port(&self, service: &str) -> u16 {
        let port = self.conversation.borrow().port(service);
        self.or_fail(port)
    }

    /// How the program has ended. It fails if the program is still waiting for input.
    #[track_caller]
    pub fn finish(&mut self) -> Finished {
        self.check_alive();
        let finished = self.conversation.get_mut().end().and_then(|end| {
            let status = match end.ending {
                Ending::Interrupted(signal) => 128 + signal.number,
                _ => end.ending.status()?,
            };
            Some(Finished { status, leftovers: end.leftovers.clone() })
        });
        self.or_fail(finished.ok_or_else(|| {
            Error::new(
                "the program has not ended, and is waiting for input",
                "press the keys that quit it first; to stop it where it is, drop the terminal",
            )
        }))
    }

    fn folder(&self, kind: FolderKind) -> Option<&Path> {
        Some(self.folders.iter().find(|folder| folder.kind == kind)?.path().as_ref())
    }

    #[track_caller]
    fn step_of(&mut self, stroke: Result<Stroke>) -> &mut Self {
        self.step(stroke.map(|stroke| vec![stroke]))
    }

    #[track_caller]
    fn step(&mut self, strokes: Result<Vec<Stroke>>) -> &mut Self {
        let strokes = self.or_fail(strokes);
        let performed = self.conversation.get_mut().perform(strokes);
        self.or_fail(performed);
        self
    }

    #[track_caller]
    fn check_alive(&self) {
        let performed = self.conversation.borrow_mut().perform(Vec::new());
        self.or_fail(performed);
    }

    #[track_caller]
    fn or_fail<T>(&self, result: Result<T>) -> T {
        let error = match result {
            Ok(value) => return value,
            Err(error) => error,
        };
        self.has_failed.set(true);
        let picture = self.conversation.borrow().picture();
        panic!("{}", report_of(&error, &picture))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // The test's own assertion has failed, and says nothing of the screen.
        if std::thread::panicking() && !self.has_failed.get() {
            eprint!("{}", self.conversation.get_mut().picture());
        }
    }
}

impl Debug for Terminal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.conversation.borrow().picture())
    }
}

impl Finished {
    /// Gives the exit status. If the signal of a key or a step killed the program, that is 128 and
    /// the signal's number.
    pub fn status(&self) -> i32 {
        self.status
    }

    /// What it has left on in the terminal, in a golden's words, such as `"raw mode"`.
    pub fn left_broken(&self) -> Vec<&'static str> {
        self.leftovers.iter().map(|leftover| leftover.in_words()).collect()
    }
}

fn click_on(place: Place) -> Stroke {
    Stroke::Mouse(
        Gesture::new(GestureKind::Click(Button::Left), Modifiers::default(), place).into(),
    )
}

fn report_of(error: &Error, picture: &str) -> String {
    let mut report = format!("\n{}", presentation_for(ColorChoice::Auto, None).error(error));
    if ["session.toml", " = "].iter().any(|sign| error.remedy.contains(sign)) {
        report += "  note: in code, each setting is a call before `start()`, such as `clock()`\n";
    }
    report + picture
}
