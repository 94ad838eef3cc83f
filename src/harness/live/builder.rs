//! The settings of a test as code, which mean what those of `session.toml` do.

use std::fmt::{self, Debug};
use std::path::Path;
use std::time::Duration;

use toml::Spanned;

use super::conversation::{Conversation, Terms};
use super::terminal::Terminal;
use crate::harness::corpus::config::Config;
use crate::harness::corpus::config::keys::{
    FilterKeys, Keys, Seconds, ServiceKeys, TableOrFlag, TextOrFlag, unplaced,
};
use crate::harness::corpus::{Root, Session, names};
use crate::harness::run::{Engine, MostAtOnce};
use crate::harness::support::edition::Edition;
use crate::harness::support::error::Result;
use crate::harness::support::span;

const USUAL_MOST_STEPS: usize = 1000;

/// The settings of a [`Terminal`]. Each means what the key of its name does in `session.toml`,
/// and no such file is read. Paths count from the working folder, which is the package's.
#[must_use = "nothing runs until `start` is called"]
pub struct TerminalBuilder {
    keys: Keys,
    most_steps: usize,
}

impl Terminal {
    /// Begins the settings for a binary or an example of the cargo package, which is built first if
    /// need be.
    pub fn bin(name: &str) -> TerminalBuilder {
        TerminalBuilder::of(Keys { bin: Some(name.into()), ..Keys::default() })
    }

    /// Begins the settings for any executable, given with its arguments, such as `["python3",
    /// "app.py"]`.
    pub fn command(words: impl IntoIterator<Item = impl AsRef<str>>) -> TerminalBuilder {
        TerminalBuilder::of(Keys { command: Some(owned(words)), ..Keys::default() })
    }
}

impl TerminalBuilder {
    fn of(keys: Keys) -> Self {
        // The default is not the latest edition, so that a later one changes no test.
        let keys = Keys { edition: Some(Edition::Second.number()), ..keys };
        Self { keys, most_steps: USUAL_MOST_STEPS }
    }

    fn with(mut self, change: impl FnOnce(&mut Keys)) -> Self {
        change(&mut self.keys);
        self
    }

    /// Chooses the rules of another edition than 2. Edition 3 tells the program of true colour.
    pub fn edition(self, number: u64) -> Self {
        self.with(|keys| keys.edition = Some(number))
    }

    /// Adds arguments for the program.
    pub fn args(self, args: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.with(|keys| keys.args.get_or_insert_default().extend(owned(args)))
    }

    /// The size of the window, which is otherwise 80 by 24.
    pub fn size(self, columns: u16, rows: u16) -> Self {
        self.with(|keys| keys.screen = Some(TextOrFlag::Text(format!("{columns}x{rows}"))))
    }

    /// Sets a variable. `{home}` and `{sandbox}` in its value are those folders' paths.
    pub fn env(self, name: &str, value: &str) -> Self {
        self.with_variable(name, Some(value))
    }

    /// Unsets a variable that the program would otherwise get.
    pub fn env_remove(self, name: &str) -> Self {
        self.with_variable(name, None)
    }

    /// Passes on more of the test's own variables, such as `["AWS_*", "DISPLAY"]`.
    pub fn pass_env(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.with(|keys| keys.pass_env.get_or_insert_default().extend(owned(names)))
    }

    /// Starts the program's home, which [`Terminal::home`] names, as a copy of this folder.
    pub fn home(self, folder: &str) -> Self {
        self.with(|keys| keys.home = Some(TextOrFlag::Text(folder.into())))
    }

    /// Keeps the program from the files, processes and servers outside its run. Needs Linux.
    pub fn confine(self) -> Self {
        self.with(|keys| keys.confine = Some(true))
    }

    /// Confines the program, and lets it change this file, or all that is in this folder.
    pub fn writable(self, path: &str) -> Self {
        self.confine().with(|keys| keys.writable.get_or_insert_default().push(path.into()))
    }

    /// Takes over the program's time and its random numbers. Needs Linux.
    pub fn clock(self) -> Self {
        self.with(|keys| _ = keys.clock.get_or_insert(TextOrFlag::Flag(true)))
    }

    /// Turns the clock on, and starts it at a time such as `"2024-02-29T23:59:58Z"`.
    pub fn clock_at(self, date: &str) -> Self {
        self.with(|keys| keys.clock = Some(TextOrFlag::Text(date.into())))
    }

    /// Turns the clock on, and lets this time pass after each step, in the place of a second.
    pub fn pause(self, time: Duration) -> Self {
        self.clock().with(|keys| keys.pause = Some(span::written(time)))
    }

    /// Turns the clock on, and lets this time pass between the keys of one call. The default is none,
    /// or 50 ms from edition 3 on.
    pub fn key_gap(self, time: Duration) -> Self {
        self.clock().with(|keys| keys.key_gap = Some(span::written(time)))
    }

    /// Turns the clock on, and chooses the program's random numbers.
    pub fn seed(self, seed: u64) -> Self {
        self.clock().with(|keys| keys.seed = Some(seed))
    }

    /// Runs the program in a fresh folder, which [`Terminal::sandbox`] names.
    pub fn sandbox(self) -> Self {
        self.with(|keys| keys.sandbox = Some(true))
    }

    /// Runs the program in the package's own folder, and lets `setup` and `run` change that.
    pub fn no_sandbox(self) -> Self {
        self.with(|keys| keys.sandbox = Some(false))
    }

    /// Starts a server before the program, after those that are already given. `{port.NAME}` stands
    /// for its port, here and in the program's arguments and variables.
    pub fn service(self, name: &str, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.with_service(name, |service| service.command = Some(unplaced(owned(words))))
    }

    /// Sets a variable for one service alone.
    pub fn service_env(self, service: &str, name: &str, value: &str) -> Self {
        let (name, value) = (unplaced(name.to_owned()), TextOrFlag::Text(value.into()));
        self.with_service(service, |keys| _ = keys.env.get_or_insert_default().insert(name, value))
    }

    /// Runs a command once the services are ready, before the program. It needs
    /// [`sandbox`](Self::sandbox) or [`no_sandbox`](Self::no_sandbox).
    pub fn setup(self, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.with(|keys| keys.setup = Some(owned(words)))
    }

    /// Turns the sandbox on, and copies a file, or all that is in a folder, into it.
    pub fn copy(self, path: &str) -> Self {
        self.sandbox().with(|keys| keys.copy.get_or_insert_default().push(path.into()))
    }

    /// Replaces each match of a regular expression in every [`Screen`](crate::Screen).
    pub fn filter(self, pattern: &str, replace: &str) -> Self {
        self.with_filter(pattern, replace, false)
    }

    /// Adds a [`filter`](Self::filter) whose replacement is padded or cut to the width of its match.
    pub fn filter_keeping_width(self, pattern: &str, replace: &str) -> Self {
        self.with_filter(pattern, replace, true)
    }

    /// Fails the test if any frame has a match of this regular expression, after the filters.
    pub fn forbid(self, pattern: &str) -> Self {
        self.with(|keys| keys.forbid.get_or_insert_default().push(unplaced(pattern.into())))
    }

    /// Sets what the terminal answers for its colours: `"dark"`, `"light"` or `"#rrggbb"`.
    pub fn background(self, colour: &str) -> Self {
        self.with(|keys| keys.background = Some(colour.into()))
    }

    /// A regular expression for the end of every prompt, for systems that do not show when a
    /// program waits.
    pub fn prompt(self, pattern: &str) -> Self {
        self.with(|keys| keys.prompt = Some(pattern.into()))
    }

    /// The real time that the program may take for each key, which is otherwise 10 s.
    pub fn timeout(self, time: Duration) -> Self {
        self.with(|keys| keys.timeout = Some(Seconds(time)))
    }

    /// Lets the program show a panic or a traceback without failing the test.
    pub fn expect_crash(self) -> Self {
        self.with(|keys| keys.expect_crash = Some(true))
    }

    /// How many steps the test may take, so that a loop ends. The usual limit is 1,000.
    pub fn max_steps(self, most_steps: usize) -> Self {
        Self { most_steps, ..self }
    }

    /// Starts the program, and returns when it first waits for input.
    ///
    /// # Panics
    ///
    /// It panics if a setting is wrong, or the program cannot be started, crashes or hangs.
    #[must_use = "dropping the terminal ends the program"]
    #[track_caller]
    pub fn start(self) -> Terminal {
        Terminal::started(self.open())
    }

    fn with_variable(self, name: &str, value: Option<&str>) -> Self {
        let (name, value) = (unplaced(name.to_owned()), TextOrFlag::of(value));
        self.with(|keys| _ = keys.env.get_or_insert_default().insert(name, value))
    }

    fn with_service(self, name: &str, change: impl FnOnce(&mut ServiceKeys)) -> Self {
        self.with(|keys| {
            let services = keys.services.get_or_insert_default();
            let name = Spanned::new(services.len()..services.len(), name.to_owned());
            let table = services.entry(name).or_insert(TableOrFlag::Table(ServiceKeys::default()));
            if let TableOrFlag::Table(service) = table {
                change(service);
            }
        })
    }

    fn with_filter(self, pattern: &str, replace: &str, keeps_width: bool) -> Self {
        let [pattern, replace] = [pattern, replace].map(|text| Some(unplaced(text.to_owned())));
        let filter = FilterKeys { pattern, replace, keep_width: Some(keeps_width) };
        self.with(|keys| keys.filters.get_or_insert_default().push(unplaced(filter)))
    }

    fn open(self) -> Result<Conversation> {
        let root = Root::find_or_take(Some(Path::new(".")))?;
        let settings = Config::new(root.clone(), Vec::new(), None).settings_in_code(self.keys)?;
        let name = Session::NAME_WITHOUT_A_FILE.to_owned();
        let session = Session { name, extension: names::KEYS_EXTENSION, settings };
        let engine = Engine::new(&root, MostAtOnce::for_jobs(Some(1)), [&session])?;
        let how_to_set = |key: &str| format!("add `{key}()` before `start()`");
        let terms = Terms { is_test: true, most_steps: self.most_steps, how_to_set };
        Conversation::open(engine.for_cargo_test(), session, terms)
    }
}

impl Debug for TerminalBuilder {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Keys { bin, command, .. } = &self.keys;
        out.debug_struct("TerminalBuilder")
            .field("bin", bin)
            .field("command", command)
            .finish_non_exhaustive()
    }
}

fn owned(words: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    words.into_iter().map(|word| word.as_ref().to_owned()).collect()
}
