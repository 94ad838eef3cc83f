//! A running program in a test, and all that the test can do with it.

use std::cell::{Cell, RefCell};
use std::fmt::{self, Debug};
use std::io::Write;
use std::panic::Location;
use std::path::Path;
use std::time::Duration;

use clap::ColorChoice;

use super::call::Call;
use super::conversation::Conversation;
use super::screen::Screen;
use crate::harness::libtest::presentation_for;
use crate::harness::screen::Leftover;
use crate::harness::support::error::{Error, OrBug, Result};
use crate::harness::transcript::{FolderKind, FolderPaths};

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
        let conversation = match conversation {
            Ok(conversation) => conversation,
            Err(error) => panic!("{}", report_of(&error, "")),
        };
        let failure = conversation.failure.clone();
        let folders = conversation.last.unshowable.folders.clone();
        let terminal =
            Self { conversation: conversation.into(), folders, has_failed: false.into() };
        terminal.warn();
        terminal.or_fail(failure.map_or(Ok(()), |failure| Err(failure.error)));
        terminal
    }

    /// Performs one line of a `.keys` file, such as `"<Down*2><Enter>"` or `r#"<hover "Save">"#`.
    /// Spaces at its ends and a `#` at its start are typed too.
    #[track_caller]
    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.step(Call::Press { keys: keys.into() })
    }

    /// Types `text` key by key. A `<` is itself, and a line break is Enter.
    #[track_caller]
    pub fn type_text(&mut self, text: &str) -> &mut Self {
        self.step(Call::TypeText { text: text.into() })
    }

    /// Pastes `text`, in brackets if the program has asked for them.
    #[track_caller]
    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.step(Call::Paste { text: text.into() })
    }

    /// Sends `keys` so that they arrive in one read. They are written as for [`press`](Self::press).
    #[track_caller]
    pub fn burst(&mut self, keys: &str) -> &mut Self {
        self.step(Call::Burst { keys: keys.into() })
    }

    /// Clicks on the middle of `text`, which must be in the window just once.
    #[track_caller]
    pub fn click(&mut self, text: &str) -> &mut Self {
        self.step(Call::Click { text: text.into() })
    }

    /// Clicks on a cell, counting from 1.
    #[track_caller]
    pub fn click_at(&mut self, column: u16, row: u16) -> &mut Self {
        self.step(Call::ClickAt { column, row })
    }

    /// Goes on until the program waits with `text` on its screen.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.step(Call::WaitFor { text: text.into() })
    }

    /// Goes on until the program waits without `text`, which must be on its screen now. For a text
    /// that a key has yet to bring up, write both in one step: `press(r#"<Enter><wait not "Busy">"#)`.
    #[track_caller]
    pub fn wait_for_not(&mut self, text: &str) -> &mut Self {
        self.step(Call::WaitForNot { text: text.into() })
    }

    /// Goes on until the program waits with a match of the regular expression on its screen.
    #[track_caller]
    pub fn wait_for_match(&mut self, pattern: &str) -> &mut Self {
        self.step(Call::WaitForMatch { pattern: pattern.into() })
    }

    /// Does what [`wait_for_not`](Self::wait_for_not) does, for a regular expression.
    #[track_caller]
    pub fn wait_for_no_match(&mut self, pattern: &str) -> &mut Self {
        self.step(Call::WaitForNoMatch { pattern: pattern.into() })
    }

    /// Fails the test unless the frame has a match of the regular expression.
    #[track_caller]
    pub fn expect_match(&mut self, pattern: &str) -> &mut Self {
        self.step(Call::ExpectMatch { pattern: pattern.into() })
    }

    /// Fails the test if the frame has a match of the regular expression.
    #[track_caller]
    pub fn expect_no_match(&mut self, pattern: &str) -> &mut Self {
        self.step(Call::ExpectNoMatch { pattern: pattern.into() })
    }

    /// Sends the program a signal, such as `"TERM"`.
    #[track_caller]
    pub fn signal(&mut self, name: &str) -> &mut Self {
        self.step(Call::Signal { name: name.into() })
    }

    /// Sends a signal to a service, whose death is then no fault.
    #[track_caller]
    pub fn signal_service(&mut self, name: &str, service: &str) -> &mut Self {
        self.step(Call::SignalService { name: name.into(), service: service.into() })
    }

    /// Runs a command of `sh` to its end, in the program's folder and with its variables. A status
    /// other than 0 fails the test. It needs `sandbox` or `no_sandbox`.
    #[track_caller]
    pub fn run(&mut self, command: &str) -> &mut Self {
        self.step(Call::Run { command: command.into() })
    }

    /// Closes the terminal, as when its window is closed. It fails the test if the program then spins.
    #[track_caller]
    pub fn hangup(&mut self) -> &mut Self {
        self.step(Call::Hangup {})
    }

    /// Lets so much of the program's time pass, which needs the clock and takes no real time.
    #[track_caller]
    pub fn wait(&mut self, time: Duration) -> &mut Self {
        self.step(Call::Wait { seconds: time.as_secs_f64() })
    }

    /// The window as the last step has left it, after the filters.
    #[track_caller]
    pub fn screen(&self) -> Screen {
        self.perform(Call::Look {});
        let screen = self.conversation.borrow().screen();
        self.or_fail(screen)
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
        self.perform(Call::Look {});
        let finished = self.conversation.get_mut().end().and_then(|end| {
            Some(Finished { status: end.status()?, leftovers: end.leftovers.clone() })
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
    fn step(&mut self, call: Call) -> &mut Self {
        self.perform(call);
        self
    }

    #[track_caller]
    fn perform(&self, call: Call) {
        let performed = self.conversation.borrow_mut().perform(call);
        self.warn();
        self.or_fail(performed.map_err(|failure| failure.error));
    }

    /// A warning goes past the test's capture, as the output of a passing test is never read.
    #[track_caller]
    fn warn(&self) {
        for warning in self.conversation.borrow_mut().take_warnings() {
            let text = format!("{}: {warning}", Location::caller());
            let text = presentation_for(ColorChoice::Auto, None).warning(&text);
            let _ = std::io::stderr().write_all(text.as_bytes());
        }
    }

    fn picture(&self) -> String {
        let conversation = self.conversation.borrow();
        let picture = conversation.screen().map(|screen| conversation.picture_of(&screen));
        picture.map(|picture| format!("the screen:\n{picture}")).unwrap_or_default()
    }

    #[track_caller]
    fn or_fail<T>(&self, result: Result<T>) -> T {
        let error = match result {
            Ok(value) => return value,
            Err(error) => error,
        };
        self.has_failed.set(true);
        panic!("{}", report_of(&error, &self.picture()))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // The test's own assertion has failed, and says nothing of the screen.
        if std::thread::panicking() && !self.has_failed.get() {
            eprint!("{}", self.picture());
        }
    }
}

impl Debug for Terminal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.picture())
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

fn report_of(error: &Error, picture: &str) -> String {
    let mut report = format!("\n{}", presentation_for(ColorChoice::Auto, None).error(error));
    if ["session.toml", " = "].iter().any(|sign| error.remedy.contains(sign)) {
        report += "  note: in code, each setting is a call before `start()`, such as `clock()`\n";
    }
    report + picture
}
