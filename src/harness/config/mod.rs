//! `session.toml`: the settings of each session, inherited from folder to folder.

mod inherited;
mod parse;
#[cfg(feature = "cli")]
pub mod write;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::error::{Error, Result};
use super::filter::Filter;
use super::pattern::{Pattern, Patterns};
use super::program::Program;
use super::wording::command_line;
use inherited::Inherited;

pub const FILE_NAME: &str = "session.toml";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const DEFAULT_BUILD_TIMEOUT: Duration = Duration::from_secs(3600);
/// The largest `session.toml`, in bytes.
pub const MAX_SIZE: usize = 4 << 20;

/// A list from `session.toml`, shared by all that inherit it.
pub type Words = Arc<[String]>;

/// What a session is typed into.
#[derive(Clone)]
pub enum Target {
    Memory(Program),
    Command(Words),
}

/// A copy shares every list and pattern, so a table costs the same however much it inherits.
#[derive(Clone, Default)]
pub struct Settings {
    pub target: Option<Target>,
    pub build: Words,
    pub build_timeout: Option<Duration>,
    pub args: Words,
    /// A later value of a name wins.
    pub env: Inherited<(String, String)>,
    pub timeout: Option<Duration>,
    /// The pattern as written, and compiled to match only at the end of the output.
    pub prompt: Option<(Arc<str>, Pattern)>,
    pub sandbox: bool,
    pub files: Words,
    pub filters: Inherited<Filter>,
    pub skip: Option<Arc<str>>,
    /// For each key, the `file:line` that last set it.
    origins: Vec<(&'static str, Arc<str>)>,
}

impl Settings {
    pub fn timeout(&self) -> Duration {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }

    pub fn is_executable(&self) -> bool {
        matches!(self.target, Some(Target::Command(_)))
    }

    pub fn build_timeout(&self) -> Duration {
        self.build_timeout.unwrap_or(DEFAULT_BUILD_TIMEOUT)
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
        self.origins.retain(|(key, _)| *key != "command");
    }

    /// Says where a key was set, as the start of a message.
    pub fn origin(&self, key: &str) -> String {
        let origin = self.origins.iter().rfind(|(known, _)| *known == key);
        origin.map(|(_, place)| format!("{place}: ")).unwrap_or_default()
    }
}

/// A number of seconds as a timeout.
pub fn timeout_of(seconds: f64) -> std::result::Result<Duration, &'static str> {
    match seconds > 0.0 && seconds <= 1e6 {
        true => Ok(Duration::from_secs_f64(seconds)),
        false => Err("a number of seconds above 0 and up to 1000000"),
    }
}

/// Puts the root's path in the place of `{root}`.
pub fn expand_root(text: &str, root: &Path) -> String {
    text.replace("{root}", &root.to_string_lossy())
}

/// The settings of one folder, and of those of its sessions that have a table.
struct Folder {
    settings: Arc<Settings>,
    sessions: HashMap<String, Arc<Settings>>,
}

/// Reads `session.toml` files as they are needed, each once.
pub struct Config {
    root: PathBuf,
    programs: Vec<Program>,
    /// The `--timeout` flag, which wins over every file.
    timeout: Option<Duration>,
    /// A session about to be made, which may have a table before it has a file.
    planned: Option<String>,
    /// For a command that runs no program, and so needs neither settings nor a program.
    is_unread: bool,
    folders: HashMap<String, Folder>,
    patterns: RefCell<Patterns>,
}

impl Config {
    pub fn new(root: PathBuf, programs: Vec<Program>, timeout: Option<Duration>) -> Self {
        Self {
            root,
            programs,
            timeout,
            planned: None,
            is_unread: false,
            folders: HashMap::new(),
            patterns: RefCell::default(),
        }
    }

    /// Reads no file, and gives every session the default settings.
    pub fn unread(root: PathBuf) -> Self {
        Self { is_unread: true, ..Self::new(root, Vec::new(), None) }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Allows a table for a session that has no file yet.
    pub fn plan(&mut self, name: &str) {
        self.planned = Some(name.to_owned());
    }

    /// The settings of the session `name`, checked to be runnable.
    pub fn settings_of(&mut self, name: &str) -> Result<Arc<Settings>> {
        let settings = self.unchecked_settings_of(name)?;
        if !self.is_unread {
            self.check(&settings, name)?;
        }
        Ok(settings)
    }

    pub fn unchecked_settings_of(&mut self, name: &str) -> Result<Arc<Settings>> {
        let (folder, own_name) = name.rsplit_once('/').unwrap_or(("", name));
        self.load(folder)?;
        let folder = &self.folders[folder];
        Ok(Arc::clone(folder.sessions.get(own_name).unwrap_or(&folder.settings)))
    }

    /// Reads the file of a folder under `sessions/`, and of those above it.
    pub fn load(&mut self, folder: &str) -> Result<()> {
        if self.folders.contains_key(folder) {
            return Ok(());
        }
        let inherited = if folder.is_empty() {
            let unnamed = self.programs.iter().find(|program| program.name().is_none());
            let target = unnamed.cloned().map(Target::Memory);
            Arc::new(Settings { target, timeout: self.timeout, ..Settings::default() })
        } else {
            let parent = folder.rsplit_once('/').map_or("", |(parent, _)| parent);
            self.load(parent)?;
            Arc::clone(&self.folders[parent].settings)
        };
        let loaded = parse::folder(self, folder, inherited)?;
        self.folders.insert(folder.to_owned(), loaded);
        Ok(())
    }

    fn check(&self, settings: &Settings, name: &str) -> Result<()> {
        let in_memory = matches!(settings.target, Some(Target::Memory(_)));
        let process_wide = [("env", !settings.env.is_empty()), ("sandbox", settings.sandbox)];
        if let Some((key, _)) = process_wide.iter().find(|(_, is_set)| in_memory && *is_set) {
            return Err(Error::new(
                format_args!(
                    "{}`{key}` cannot apply to the session `{name}`: its program runs in memory, \
                     and shares the runner's environment and folder",
                    settings.origin(key)
                ),
                format_args!(
                    "run an executable with `command`, or set `{key}` only where `command` is set"
                ),
            ));
        }
        if !settings.files.is_empty() && !settings.sandbox {
            let cause =
                format!("{}`files` needs a sandbox to take them from", settings.origin("files"));
            return Err(Error::new(cause, "add `sandbox = true`"));
        }
        if settings.target.is_none() {
            let cause = format!("no {FILE_NAME} names a program for the session `{name}`");
            return Err(Error::new(
                cause,
                format_args!("in sessions/{FILE_NAME}, {}", self.ways_to_name_a_program()),
            ));
        }
        Ok(())
    }

    fn ways_to_name_a_program(&self) -> String {
        let built_in = self.programs.iter().filter_map(Program::name);
        let built_in: String = built_in
            .map(|name| format!(", or `program = \"{name}\"` for the built-in {name}"))
            .collect();
        format!("write `command = [\"./your-program\"]`{built_in}")
    }
}
