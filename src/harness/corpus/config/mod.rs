//! `session.toml`: the settings of each session, inherited from folder to folder.

#[cfg(feature = "cli")]
pub mod edit;
mod file;
mod given;
mod helpers;
mod implied_edition;
mod inherited;
pub mod keys;
mod overlay;
mod services;
mod settings;
mod variables;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use toml::de::DeValue;

use super::walk::walk;
use super::{Root, names};
use crate::harness::program::Program;
use crate::harness::support::edition::Edition;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::interrupt;
use crate::harness::support::wording::did_you_mean;
use crate::harness::transcript::Warning;
use crate::harness::transcript::pattern::Patterns;
use file::ConfigFile;
pub use file::MAX_SIZE;
pub use keys::Seconds;
pub use services::Service;
pub use settings::{Settings, Target, Words};

/// These mean nothing without `clock`.
const CLOCK_KEYS: [&str; 3] = ["pause", "key_gap", "seed"];

/// Reads `session.toml` files as they are needed, each once.
pub struct Config {
    root: Root,
    programs: Vec<Program>,
    /// The `--timeout` flag, which wins over every file.
    timeout: Option<Duration>,
    /// A program from the command line, which wins over every file too.
    replacement: Option<Target>,
    /// A session about to be made, which may have a table before it has a file.
    planned: Option<String>,
    /// A file about to be written, with its text.
    assumed: Option<(String, String)>,
    folders: HashMap<String, Folder>,
    patterns: Patterns,
    /// Each of `CLOCK_KEYS` that is used, with its `file:line`, once that has had to be found out.
    places_under_a_clock: Option<HashSet<(&'static str, String)>>,
    edition_for_new_goldens: Option<Edition>,
    /// Settings as written, kept so that their address stays theirs, and their copy for an edition.
    in_implied_editions: HashMap<(*const Settings, Edition), [Arc<Settings>; 2]>,
}

/// The settings of one folder, and of those of its sessions that have a table.
struct Folder {
    settings: Arc<Settings>,
    sessions: HashMap<String, Arc<Settings>>,
}

impl Config {
    pub fn new(root: Root, programs: Vec<Program>, timeout: Option<Duration>) -> Self {
        Self {
            root,
            programs,
            timeout,
            replacement: None,
            planned: None,
            assumed: None,
            folders: HashMap::new(),
            patterns: Patterns::default(),
            places_under_a_clock: None,
            edition_for_new_goldens: None,
            in_implied_editions: HashMap::new(),
        }
    }

    pub fn root(&self) -> &Root {
        &self.root
    }

    /// Gives every session this program. It must come before any file is read.
    pub fn replace_programs(&mut self, target: Target) {
        self.replacement = Some(target);
    }

    /// Allows a table for a session that has no file yet.
    pub fn plan(&mut self, name: &str) {
        self.planned = Some(name.to_owned());
    }

    /// Takes `text` for what the file `shown` holds. It must come before any file is read.
    pub fn assume(&mut self, shown: &str, text: &str) {
        self.assumed = Some((shown.to_owned(), text.replace("\r\n", "\n")));
    }

    /// The settings of the session `name`, checked to be runnable.
    pub fn settings_of(&mut self, name: &str) -> Result<Arc<Settings>> {
        let settings = self.unchecked_settings_of(name)?;
        self.check_runnable(&settings, name)?;
        self.check_clock_keys_are_used(&settings)?;
        Ok(settings)
    }

    pub fn unchecked_settings_of(&mut self, name: &str) -> Result<Arc<Settings>> {
        let written = self.written_settings_of(name)?;
        self.with_edition(written, name)
    }

    fn written_settings_of(&mut self, name: &str) -> Result<Arc<Settings>> {
        let (folder, own_name) = names::split_folder(name);
        self.load(folder)?;
        let folder = &self.folders[folder];
        Ok(Arc::clone(folder.sessions.get(own_name).unwrap_or(&folder.settings)))
    }

    /// The settings for typing that belongs to no session, which is called `name` in messages.
    /// They are those of the top folder, unless that is about another program than the runner's own.
    /// A warning then says what is not used.
    pub fn settings_without_a_file(
        &mut self,
        name: &str,
    ) -> Result<(Arc<Settings>, Option<Warning>)> {
        self.load("")?;
        let mut settings = Settings::clone(&self.folders[""].settings);
        let defaults = self.defaults();
        let mut warning = None;
        if let (Some(given), Some(configured)) = (&defaults.target, &settings.target)
            && settings.is_target_from_a_file()
        {
            if given.is_named_by(configured) {
                settings.replace_target(given.clone());
            } else {
                warning = settings.first_place_beside_the_target().map(|place| {
                    Warning::SettingsNotUsed { place: place.into(), of: configured.describe() }
                });
                settings = Settings { edition: settings.edition, ..defaults };
            }
        }
        self.check_runnable(&settings, name)?;
        self.check_clock_keys_are_used(&settings)?;
        Ok((Arc::new(settings), warning))
    }

    /// Reads the file of a folder under `sessions/`, and of those above it.
    pub fn load(&mut self, folder: &str) -> Result<()> {
        if self.folders.contains_key(folder) {
            return Ok(());
        }
        let inherited = if folder.is_empty() {
            Arc::new(self.defaults())
        } else {
            let (parent, _) = names::split_folder(folder);
            self.load(parent)?;
            Arc::clone(&self.folders[parent].settings)
        };
        let loaded = self.read_folder(folder, inherited)?;
        self.folders.insert(folder.to_owned(), loaded);
        Ok(())
    }

    fn defaults(&self) -> Settings {
        let mut settings = Settings::default();
        let unnamed = self.programs.iter().find(|program| program.name().is_none());
        settings.target = self.replacement.clone().or(unnamed.map(Target::of));
        settings.timeout = self.timeout.unwrap_or(settings.timeout);
        settings
    }

    fn read_folder(&mut self, folder: &str, inherited: Arc<Settings>) -> Result<Folder> {
        let shown = Root::config_file(folder);
        let text = match self.assumed.take_if(|(file, _)| *file == shown) {
            Some((_, text)) => text,
            None if self.root.has(&shown) => self.root.read_text(&shown, MAX_SIZE)?,
            None => return Ok(Folder { settings: inherited, sessions: HashMap::new() }),
        };
        let file = ConfigFile::new(shown, text)?;
        let parsed = file.parse()?;
        let top = file.table(Root::CONFIG_NAME, parsed.top)?;
        let settings = Arc::new(self.overlay(&inherited, top, &|span| file.place(span))?);
        let mut sessions = HashMap::new();
        for (key, value) in parsed.sessions {
            interrupt::check()?;
            let own_name = key.get_ref().to_string();
            if !self.has_session(folder, &own_name) {
                let error = self.no_such_session(folder, &own_name, value.get_ref());
                return Err(error.at(&file.place(&key.span())));
            }
            let table = file.table(&own_name, value)?;
            sessions.insert(
                own_name,
                Arc::new(self.overlay(&settings, table, &|span| file.place(span))?),
            );
        }
        Ok(Folder { settings, sessions })
    }

    fn has_session(&self, folder: &str, own_name: &str) -> bool {
        let name = names::in_folder(folder, own_name);
        let is_planned = self.planned.as_ref() == Some(&name);
        !own_name.contains('/') && (is_planned || self.root.extension_of(&name).is_some())
    }

    fn no_such_session(&self, folder: &str, own_name: &str, table: &DeValue) -> Error {
        let entries = std::fs::read_dir(self.root.join(Root::under_sessions(folder)));
        let mut known = Vec::new();
        for entry in entries.into_iter().flatten().flatten() {
            if let Some((name, _)) = names::split_extension(&entry.file_name().to_string_lossy()) {
                known.push(name.to_owned());
            }
        }
        // TOML reads [session.v1.2] as the table `2` of the session `v1`.
        let inner = table.as_table().and_then(|table| table.keys().next());
        let remedy = match inner.map(|inner| format!("{own_name}.{}", inner.get_ref())) {
            Some(dotted) if known.iter().any(|name| name.starts_with(&dotted)) => {
                format!("put a name with dots in quotes, like [session.\"{dotted}\"]")
            }
            _ => did_you_mean(
                own_name,
                known.iter().map(String::as_str),
                "remove the table, or move it beside the session's file",
            ),
        };
        Error::new(format_args!("there is no session `{own_name}` in this folder"), remedy)
    }

    /// A session without a clock may inherit a key of the clock that is meant for another.
    fn check_clock_keys_are_used(&mut self, settings: &Settings) -> Result<()> {
        for key in CLOCK_KEYS.into_iter().filter(|_| settings.clock.is_none()) {
            if let Some(place) = settings.place_of(key)
                && !self.places_under_a_clock()?.contains(&(key, place.to_owned()))
            {
                let error = Error::new(
                    format_args!(
                        "`{key}` has no effect, since no session that it holds for has `clock`"
                    ),
                    format_args!("add `clock = true`, or remove `{key}`"),
                );
                return Err(error.at(place));
            }
        }
        Ok(())
    }

    fn places_under_a_clock(&mut self) -> Result<&HashSet<(&'static str, String)>> {
        if self.places_under_a_clock.is_none() {
            walk(&self.root.clone(), Root::SESSIONS, |path, entry| {
                if entry.file_type().is_dir() { self.load(path) } else { Ok(()) }
            })?;
        }
        Ok(self.places_under_a_clock.get_or_insert_with(|| {
            let all =
                self.folders.values().flat_map(|it| it.sessions.values().chain([&it.settings]));
            let places_of = |settings: &Arc<Settings>| {
                CLOCK_KEYS.map(|key: &'static str| Some((key, settings.place_of(key)?.to_owned())))
            };
            all.filter(|settings| settings.clock.is_some()).flat_map(places_of).flatten().collect()
        }))
    }

    fn check_runnable(&self, settings: &Settings, name: &str) -> Result<()> {
        if matches!(settings.target, Some(Target::Memory { .. })) {
            let of_a_process = [
                ("env", !settings.env.is_empty()),
                ("home", settings.home.is_some()),
                ("sandbox", settings.sandbox),
                ("clock", settings.clock.is_some()),
                ("setup", !settings.setup.is_empty()),
                ("services", settings.has_helpers()),
            ];
            if let Some((key, _)) = of_a_process.into_iter().find(|(_, is_set)| *is_set) {
                return Err(needs_a_process(key, settings, name));
            }
        }
        if !settings.files.is_empty() && !settings.sandbox {
            let error =
                Error::new("`files` needs a sandbox to take them from", "add `sandbox = true`");
            return Err(settings.blame("files", error));
        }
        if !settings.copy.is_empty() && !settings.sandbox {
            let error = Error::new("`copy` needs a sandbox to copy into", "add `sandbox = true`");
            return Err(settings.blame("copy", error));
        }
        if !settings.sandbox
            && let Some(place) = settings.place_naming_sandbox()
        {
            let cause = format!("`{{sandbox}}` is used, but the session `{name}` has no sandbox");
            return Err(Error::new(cause, "add `sandbox = true`").at(place));
        }
        settings.check_helpers()?;
        if settings.target.is_none() {
            return Err(Error::new(
                format_args!("no {} names a program for the session `{name}`", Root::CONFIG_NAME),
                format_args!(
                    "in {}, {}",
                    Root::config_file(""),
                    ways_to_name_a_program(&self.programs)
                ),
            ));
        }
        Ok(())
    }
}

fn needs_a_process(key: &str, settings: &Settings, name: &str) -> Error {
    let error = Error::new(
        format_args!(
            "`{key}` cannot apply to the session `{name}`: its program runs in memory, \
             and shares the runner's environment, folder and time"
        ),
        format_args!(
            "run an executable with `command`, or set `{key}` only where `command` is set"
        ),
    );
    settings.blame(key, error)
}

fn ways_to_name_a_program(programs: &[Program]) -> String {
    let mut ways =
        r#"write `command = ["./your-program"]`, or `bin = "NAME"` for a cargo binary"#.to_owned();
    for name in programs.iter().filter_map(Program::name) {
        ways += &format!(", or `program = \"{name}\"` for the built-in {name}");
    }
    ways
}
