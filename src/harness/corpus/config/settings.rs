//! The settings of one session, once all that it inherits has been applied.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::file::GIVEN;
use super::inherited::Inherited;
use super::services::Services;
use super::variables::Variable;
use crate::harness::corpus::{OtherProgram, placeholders};
use crate::harness::program::{Function, Kind, Program};
use crate::harness::screen::{Background, Size};
use crate::harness::support::edition::Edition;
use crate::harness::support::error::Error;
use crate::harness::support::wording::command_line;
use crate::harness::transcript::filter::Filter;
use crate::harness::transcript::pattern::Pattern;
use crate::harness::transcript::{AtEnd, Broken};

/// A list from `session.toml`, shared by all that inherit it.
pub type Words = Arc<[String]>;

/// What a session is typed into.
#[derive(Clone)]
pub enum Target {
    Memory {
        name: Option<Arc<str>>,
        function: Function,
    },
    Command(Words),
    /// A binary of the cargo package.
    Bin(Arc<str>),
    Other(Arc<OtherProgram>),
    /// A `program` that this runner lacks, which matters only if its session is to run.
    Lacking(Error),
}

impl Target {
    /// The keys that set one.
    pub const KEYS: [&str; 3] = ["program", "command", "bin"];

    pub fn of(program: &Program) -> Self {
        match program.kind() {
            Kind::Command(words) => Self::Command(Arc::clone(words)),
            Kind::Function(function) => {
                Self::Memory { name: program.name().map(Arc::from), function: Arc::clone(function) }
            }
        }
    }

    /// Whether a program that a test gives in its code is the one that `configured` names.
    pub fn is_named_by(&self, configured: &Self) -> bool {
        match (self, configured) {
            (Self::Command(given), Self::Command(named)) => given == named,
            (Self::Command(given), Self::Bin(name)) => {
                let file = Path::new(&given[0]);
                file.is_absolute() && file.file_stem().is_some_and(|stem| *stem == **name)
            }
            _ => false,
        }
    }

    /// Names the program in the words of a report.
    pub fn describe(&self) -> String {
        match self {
            Self::Command(command) => format!("`{}` on a terminal", command_line(command)),
            Self::Other(other) => format!("`{}` on a terminal", command_line(&other.words)),
            Self::Lacking(_) => "a program that this runner lacks".into(),
            Self::Bin(name) => format!("the binary `{name}` on a terminal"),
            Self::Memory { name, .. } => {
                format!("{} in memory", name.as_deref().unwrap_or("the program"))
            }
        }
    }
}

#[derive(Clone)]
pub struct Prompt {
    pub written: Arc<str>,
    /// It matches only at the end of the output.
    pub pattern: Pattern,
}

/// One pattern of `forbid`.
pub struct Ban {
    pub written: String,
    pub pattern: Pattern,
    pub place: String,
}

impl Ban {
    pub fn broken_by(&self, text: String) -> Broken {
        Broken::Forbidden { text, pattern: self.written.clone(), place: self.place.clone() }
    }
}

/// A copy shares every list and pattern, so a table costs the same however much it inherits.
#[derive(Clone)]
pub struct Settings {
    pub edition: Edition,
    /// Whether its golden must say which that is, since no key does.
    pub records_edition: bool,
    pub target: Option<Target>,
    pub build: Words,
    pub build_timeout: Duration,
    pub args: Words,
    /// A later value of a name wins.
    pub env: Inherited<Variable>,
    /// Names of the caller's variables, or patterns of them.
    pub pass_env: Inherited<String>,
    /// The folder that the home starts as a copy of, relative to the root.
    pub home: Option<Arc<str>>,
    pub timeout: Duration,
    pub prompt: Option<Prompt>,
    pub at_end: AtEnd,
    pub screen: Option<Size>,
    /// Unless it is set, only sessions of keys have styles.
    pub styles: Option<bool>,
    pub background: Background,
    /// The date at which the program starts, if its time is virtual.
    pub clock: Option<SystemTime>,
    pub pause: Duration,
    /// Unless it is set, the edition chooses it.
    pub key_gap: Option<Duration>,
    pub seed: u64,
    pub sandbox: bool,
    /// Whether a key has set that, as `setup` and `<run>` need.
    pub is_sandbox_written: bool,
    /// Files and folders, relative to the root.
    pub copy: Words,
    pub files: Words,
    pub services: Services,
    pub setup: Words,
    pub is_confined: bool,
    /// What a confined run may change beside its own folders.
    pub writable: Words,
    pub filters: Inherited<Filter>,
    pub forbid: Inherited<Ban>,
    pub expects_crash: bool,
    pub skip: Option<Arc<str>>,
    /// Whether a person is to see the program, who wants it in colour. No key sets this.
    pub is_recorded: bool,
    /// Each key that was set, with its `file:line`. The last of a name counts.
    pub(super) places: Vec<(&'static str, Arc<str>)>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            edition: Edition::First,
            records_edition: false,
            target: None,
            build: Words::default(),
            build_timeout: Duration::from_secs(3600),
            args: Words::default(),
            env: Inherited::default(),
            pass_env: Inherited::default(),
            home: None,
            timeout: Duration::from_secs(10),
            prompt: None,
            at_end: AtEnd::EndOfInput,
            screen: None,
            styles: None,
            background: Background::default(),
            clock: None,
            pause: Duration::from_secs(1),
            key_gap: None,
            seed: 0,
            sandbox: false,
            is_sandbox_written: false,
            copy: Words::default(),
            files: Words::default(),
            services: Services::default(),
            setup: Words::default(),
            is_confined: false,
            writable: Words::default(),
            filters: Inherited::default(),
            forbid: Inherited::default(),
            expects_crash: false,
            skip: None,
            is_recorded: false,
            places: Vec::new(),
        }
    }
}

impl Settings {
    pub fn is_executable(&self) -> bool {
        matches!(self.target, Some(Target::Command(_) | Target::Bin(_) | Target::Other(_)))
    }

    /// Gives the least time between two keys of a step, which is none without the clock.
    pub fn gap_between_keys(&self) -> Duration {
        let gap = self.key_gap.unwrap_or(self.edition.rules().key_gap);
        self.clock.map_or(Duration::ZERO, |_| gap)
    }

    /// The value that `env` gives this name, as it is written.
    pub fn value_of(&self, name: &str) -> Option<&str> {
        self.env.iter().filter(|variable| variable.name == name).last()?.value.as_deref()
    }

    /// Sets a variable for which `pass_env` will stand, so that a key of `env` still wins.
    pub fn set_unless_set(&mut self, name: String, value: String) {
        if self.env.iter().all(|variable| variable.name != name) {
            self.env.add(vec![Variable { name, value: Some(value), place: GIVEN.into() }]);
        }
    }

    /// Whether the run starts other processes before its program.
    pub fn has_helpers(&self) -> bool {
        self.services.started().next().is_some() || !self.setup.is_empty()
    }

    /// Whether a setting names the port of this service.
    pub fn names_port_of(&self, service: &str) -> bool {
        self.find_in_texts(|text| placeholders::ports_in(text).find(|it| *it == service)).is_some()
    }

    /// Looks through the texts in force in which a run fills placeholders in. Gives the first find,
    /// and its `file:line`.
    pub(super) fn find_in_texts<'a, T>(
        &'a self,
        find: impl Fn(&'a str) -> Option<T>,
    ) -> Option<(T, &'a str)> {
        let in_words = |words: &'a [String], place: &'a str| {
            Some((words.iter().find_map(|word| find(word))?, place))
        };
        let in_text = |text: &'a str, place: &'a str| Some((find(text)?, place));
        let in_env = |env: &'a Inherited<Variable>| {
            env.iter().find_map(|variable| {
                let found = in_text(variable.value.as_ref()?, &variable.place)?;
                let last = env.iter().filter(|other| other.name == variable.name).last()?;
                std::ptr::eq(last, variable).then_some(found)
            })
        };
        let place_of = |key: &str| self.place_of(key).unwrap_or("the test's settings");
        let in_target = match &self.target {
            Some(Target::Command(words)) => {
                in_words(words, self.place_of("command").unwrap_or("Program::command"))
            }
            Some(Target::Other(other)) => in_words(&other.words, "the command"),
            _ => None,
        };
        in_target
            .or_else(|| in_words(&self.args, place_of("args")))
            .or_else(|| in_text(&self.prompt.as_ref()?.written, place_of("prompt")))
            .or_else(|| self.filters.iter().find_map(|it| in_text(&it.written, &it.place)))
            .or_else(|| self.forbid.iter().find_map(|it| in_text(&it.written, &it.place)))
            .or_else(|| in_env(&self.env))
            .or_else(|| in_words(&self.setup, place_of("setup")))
            .or_else(|| {
                self.services
                    .started()
                    .find_map(|it| in_words(&it.command, &it.place).or_else(|| in_env(&it.env)))
            })
    }

    /// The `file:line` of a value in force that needs a sandbox to fill in.
    pub(super) fn place_naming_sandbox(&self) -> Option<&str> {
        Some(self.find_in_texts(|text| placeholders::names_sandbox(text).then_some(()))?.1)
    }

    /// The program, in the words of a report.
    pub fn describe_target(&self) -> String {
        self.target.as_ref().map_or("no program".into(), Target::describe)
    }

    /// Sets a program that comes from no file.
    pub fn replace_target(&mut self, target: Target) {
        self.target = Some(target);
        self.places.retain(|(key, _)| !Target::KEYS.contains(key));
    }

    pub fn is_target_from_a_file(&self) -> bool {
        self.places.iter().any(|(key, _)| Target::KEYS.contains(key))
    }

    /// The `file:line` of a key that bears on a run, other than one that names the program.
    pub fn first_place_beside_the_target(&self) -> Option<&str> {
        let is_idle = |key: &&str| Target::KEYS.contains(key) || ["skip", "edition"].contains(key);
        self.places.iter().find(|(key, _)| !is_idle(key)).map(|(_, place)| &**place)
    }

    /// The name of its binary, if cargo is to build one.
    pub fn bin(&self) -> Option<&Arc<str>> {
        match &self.target {
            Some(Target::Bin(name)) => Some(name),
            _ => None,
        }
    }

    /// The `file:line` that set `key`, if any did.
    pub fn place_of(&self, key: &str) -> Option<&str> {
        self.places.iter().rfind(|(known, _)| *known == key).map(|(_, place)| &**place)
    }

    /// Whether `key` was given with a `start`.
    pub fn is_given(&self, key: &str) -> bool {
        self.place_of(key) == Some(GIVEN)
    }

    /// The error, said of the line that set `key`.
    pub fn blame(&self, key: &str, error: Error) -> Error {
        error.at_any(self.place_of(key))
    }
}
