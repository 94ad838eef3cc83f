//! The settings of one session, once all that it inherits has been applied.

use std::sync::Arc;
use std::time::Duration;

use super::inherited::Inherited;
use crate::harness::program::Program;
use crate::harness::support::error::Error;
use crate::harness::support::wording::command_line;
use crate::harness::transcript::Size;
use crate::harness::transcript::filter::Filter;
use crate::harness::transcript::pattern::Pattern;

/// A list from `session.toml`, shared by all that inherit it.
pub type Words = Arc<[String]>;

/// What a session is typed into.
#[derive(Clone)]
pub enum Target {
    Memory(Program),
    Command(Words),
}

#[derive(Clone)]
pub struct Prompt {
    pub written: Arc<str>,
    /// It matches only at the end of the output.
    pub pattern: Pattern,
}

/// A copy shares every list and pattern, so a table costs the same however much it inherits.
#[derive(Clone)]
pub struct Settings {
    pub target: Option<Target>,
    pub build: Words,
    pub build_timeout: Duration,
    pub args: Words,
    /// A later value of a name wins.
    pub env: Inherited<(String, String)>,
    pub timeout: Duration,
    pub prompt: Option<Prompt>,
    pub screen: Option<Size>,
    /// Unless it is set, only sessions of keys have styles.
    pub styles: Option<bool>,
    pub sandbox: bool,
    pub files: Words,
    pub filters: Inherited<Filter>,
    pub skip: Option<Arc<str>>,
    /// Each key that was set, with its `file:line`. The last of a name counts.
    pub(super) places: Vec<(&'static str, Arc<str>)>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            target: None,
            build: Words::default(),
            build_timeout: Duration::from_secs(3600),
            args: Words::default(),
            env: Inherited::default(),
            timeout: Duration::from_secs(10),
            prompt: None,
            screen: None,
            styles: None,
            sandbox: false,
            files: Words::default(),
            filters: Inherited::default(),
            skip: None,
            places: Vec::new(),
        }
    }
}

impl Settings {
    pub fn is_executable(&self) -> bool {
        matches!(self.target, Some(Target::Command(_)))
    }

    /// The program, in the words of a report.
    pub fn describe_target(&self) -> String {
        match &self.target {
            Some(Target::Command(command)) => format!("`{}` on a terminal", command_line(command)),
            Some(Target::Memory(program)) => {
                format!("{} in memory", program.name().unwrap_or("the program"))
            }
            None => "no program".into(),
        }
    }

    /// Sets a program that comes from no file.
    pub fn replace_target(&mut self, target: Target) {
        self.target = Some(target);
        self.places.retain(|(key, _)| *key != "command");
    }

    /// The `file:line` that set `key`, if any did.
    pub fn place_of(&self, key: &str) -> Option<&str> {
        self.places.iter().rfind(|(known, _)| *known == key).map(|(_, place)| &**place)
    }

    /// The error, said of the line that set `key`.
    pub fn blame(&self, key: &str, error: Error) -> Error {
        match self.place_of(key) {
            Some(place) => error.at(place),
            None => error,
        }
    }
}
