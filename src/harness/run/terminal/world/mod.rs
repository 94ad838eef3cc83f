//! What surrounds one run of an executable: its home, its sandbox, its ports and its variables.

mod folders;
mod home;
mod ports;
mod sandbox;
mod variables;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use crate::harness::corpus::config::Service;
use crate::harness::corpus::placeholders::{self, Values};
use crate::harness::corpus::{Root, Session};
use crate::harness::os::SHELL;
use crate::harness::run::executable::Executable;
use crate::harness::run::locate::locate;
use crate::harness::support::error::{Error, Result};
use crate::harness::transcript::{FolderKind, FolderPaths, ServicePort, Transcript};
pub use folders::remove_abandoned_folders;
use home::Home;
pub use home::remove_spare_homes;
use ports::Ports;
use sandbox::Sandbox;
use variables::Places;

/// Dropping it removes the folders.
pub struct World<'a> {
    root: &'a Root,
    session: &'a Session,
    home: Home,
    sandbox: Option<Sandbox>,
    ports: Ports,
}

impl<'a> World<'a> {
    pub fn new(root: &'a Root, session: &'a Session) -> Result<Self> {
        let settings = &session.settings;
        let home = Home::empty()?;
        if let Some(fixture) = &settings.home {
            let copied = if root.join(&**fixture).is_file() {
                Err(Error::new(
                    format_args!("`{fixture}` in `home` is a file"),
                    "name the folder that holds it",
                ))
            } else {
                folders::copy_into(&home.path_of(FolderKind::HOME), root, fixture, "home")
            };
            copied.map_err(|error| settings.blame("home", error))?;
        }
        let sandbox = settings.sandbox.then(|| Sandbox::new(root, session)).transpose()?;
        Ok(Self { root, session, home, sandbox, ports: Ports::reserve(root, session)? })
    }

    /// The random paths that a rendering must hide.
    pub fn paths(&self) -> Vec<FolderPaths> {
        let of_sandbox = self.sandbox.iter().map(|it| it.parent.paths_of(FolderKind::SANDBOX));
        let others =
            [FolderKind::HOME, FolderKind::TEMPORARY].map(|kind| self.home.parent.paths_of(kind));
        of_sandbox.chain(others).collect()
    }

    /// All that is in these is the run's to change.
    pub fn own_folders(&self) -> Vec<PathBuf> {
        let parents = self.sandbox.iter().map(|it| &it.parent).chain([&self.home.parent]);
        parents.map(|parent| parent.path().to_owned()).collect()
    }

    pub fn ports(&self) -> &[ServicePort] {
        &self.ports.numbers
    }

    /// It has every variable that the program is to get.
    pub fn command(&self, executable: &Executable) -> Command {
        self.command_in(executable.folder, &self.expanded(&executable.words), None)
    }

    /// Gives a command that runs beside the program, whose folder is `folder` unless it has a sandbox.
    pub fn setup_command(&self, folder: &Path) -> Command {
        self.command_in(folder, &self.expanded(&self.session.settings.setup), None)
    }

    /// Does for a command of `sh` what `setup_command` does.
    pub fn shell_command(&self, folder: &Path, command: &str) -> Command {
        let command =
            self.with_values(|values| placeholders::expand_for_a_shell(command, self.root, values));
        self.command_in(folder, &[SHELL.into(), "-c".into(), command], None)
    }

    pub fn service_command(&self, service: &Service) -> Command {
        let temporary = self.home.path_of(FolderKind::TEMPORARY);
        self.command_in(&temporary, &self.expanded(&service.command), Some(service))
    }

    /// Gives the run's folders and all in them the time `date`, and tells whether they hold any copies.
    pub fn set_times(&mut self, date: SystemTime) -> Result<bool> {
        let mut has_copies = false;
        for folder in self.own_folders() {
            has_copies |= folders::set_times(&folder, date)?;
        }
        self.home.note_state();
        Ok(has_copies)
    }

    /// Gives the home that `command` is told of, and else the run's own.
    pub fn home_of(&self, command: &Command) -> PathBuf {
        let told = command.get_envs().find(|(name, _)| *name == "HOME").and_then(|(_, it)| it);
        told.map_or_else(|| self.home.path_of(FolderKind::HOME), PathBuf::from)
    }

    /// Adds the sandbox's `files` to the transcript.
    pub fn collect_files(&self, transcript: &mut Transcript) {
        if let Some(sandbox) = &self.sandbox {
            sandbox.collect(&self.session.settings.files, transcript);
        }
    }

    /// The run's processes must have gone.
    pub fn end(self) {
        self.home.give_back();
    }

    fn command_in(&self, folder: &Path, words: &[String], service: Option<&Service>) -> Command {
        let working = self.sandbox.as_ref().map_or(folder, |sandbox| &sandbox.path);
        let [home, temporary] =
            [FolderKind::HOME, FolderKind::TEMPORARY].map(|kind| self.home.path_of(kind));
        // Left relative where that works, so that a usage message does not show the root's path.
        let is_in_folder = working.join(&words[0]).exists();
        let mut command = Command::new(if is_in_folder {
            PathBuf::from(&words[0])
        } else {
            locate(&words[0], self.root.path())
        });
        let places = Places { working, home: &home, temporary: &temporary };
        command.args(&words[1..]).current_dir(working);
        command.envs(variables::of(self.session, service, &places, |text| self.expand(text)));
        command
    }

    fn expanded(&self, words: &[String]) -> Vec<String> {
        words.iter().map(|word| self.expand(word)).collect()
    }

    fn expand(&self, text: &str) -> String {
        self.with_values(|values| placeholders::expand(text, self.root, values))
    }

    fn with_values(&self, expand: impl FnOnce(Values) -> String) -> String {
        let sandbox = self.sandbox.as_ref().map(|sandbox| sandbox.path.as_path());
        let home = self.home.path_of(FolderKind::HOME);
        expand(Values { sandbox, home: Some(&home), ports: self.ports() })
    }
}
