//! A session: its name, its file and its settings.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::config::Settings;
use super::{GoldenKind, Resolver, Root, Script, header, keys_file, names};
use crate::harness::screen::Size;
use crate::harness::support::error::{Error, Result};
use crate::harness::transcript::{HiddenValue, KeySteps};

#[derive(Clone)]
pub struct Session {
    /// The path under `sessions/`, with `/` between folders and no extension.
    pub name: String,
    pub extension: &'static str,
    pub settings: Arc<Settings>,
}

impl Session {
    /// The name of a session that a test gives in its own code. No file can have it.
    pub const NAME_WITHOUT_A_FILE: &str = ".given";

    pub fn is_keys(&self) -> bool {
        self.extension.eq_ignore_ascii_case(names::KEYS_EXTENSION)
    }

    /// The size of its window, if it has a screen. A session of keys always has one.
    pub fn screen(&self) -> Option<Size> {
        self.settings.screen.or(self.is_keys().then_some(Size::USUAL))
    }

    pub fn has_styles(&self) -> bool {
        self.screen().is_some()
            && self.settings.styles.unwrap_or(self.is_keys() || self.settings.is_recorded)
    }

    /// The session as a person gets it. What is typed may turn out to be keys, which have styles.
    pub fn for_recording(&self) -> Self {
        self.with(|settings| settings.is_recorded = true)
    }

    /// Copies the session, with other settings.
    pub fn with(&self, change: impl FnOnce(&mut Settings)) -> Self {
        let mut session = self.clone();
        change(Arc::make_mut(&mut session.settings));
        session
    }

    /// The session's file, relative to the root.
    pub fn source(&self) -> String {
        if self.name == Self::NAME_WITHOUT_A_FILE {
            return if self.is_keys() { "<the given keys>" } else { "<the given lines>" }.into();
        }
        Root::session_file(&self.name, self.extension)
    }

    /// Gives the path of its accepted golden, relative to the root.
    pub fn golden_file(&self) -> String {
        Root::golden_file(&self.name, GoldenKind::Accepted)
    }

    pub fn golden_header(&self) -> String {
        let Settings { edition, records_edition, .. } = *self.settings;
        header::written(&self.source(), records_edition.then_some(edition))
    }

    pub fn is_skipped(&self) -> bool {
        self.settings.skip.is_some()
    }

    pub fn script(&self, root: &Root) -> Result<Script> {
        // cargo-insta lists goldens a line each as UTF-8, and would delete one it cannot list.
        if self.name.contains(['\n', '\r', char::REPLACEMENT_CHARACTER]) {
            let cause = format!(
                "the name of {} has a line break or is not UTF-8",
                self.source().escape_debug()
            );
            return Err(Error::new(cause, "rename the file"));
        }
        self.script_of(root, &root.read_text(&self.source(), Script::MAX_SIZE)?)
    }

    /// What `script` gives if the session's file holds `text`.
    pub fn script_of(&self, root: &Root, text: &str) -> Result<Script> {
        self.script_knowing(root, text, &[])
    }

    /// Does what `script_of` does, and has `<env>` take `variables` in the place of the runner's own.
    pub fn script_knowing(
        &self,
        root: &Root,
        text: &str,
        variables: &[Arc<HiddenValue>],
    ) -> Result<Script> {
        if !self.is_keys() {
            return Ok(Script::of_text(text));
        }
        if !self.settings.is_executable() {
            return Err(Error::new(
                format_args!(
                    "{} needs an executable, but its program runs in memory",
                    self.source()
                ),
                "set `command` or `bin` for it in session.toml, or write it as a .in file of lines",
            ));
        }
        let source = self.source();
        let file = Root::session_file(&self.name, self.extension);
        let mut resolver =
            Resolver::new(root, &self.settings, names::split_folder(&file).0).knowing(variables);
        let steps = keys_file::parse(text, &source)?.into_iter().map(|step| {
            let line = step.line;
            resolver.resolve(step).map_err(|error| error.at(&format!("{source}:{line}")))
        });
        Ok(Script::of_steps(steps.collect::<Result<KeySteps>>()?))
    }

    /// The different programs of `sessions`, in the words of a report.
    pub fn programs_of(sessions: &[Self]) -> Vec<String> {
        let mut seen = HashSet::new();
        let mut programs = BTreeSet::new();
        for session in sessions {
            // Most sessions share their settings, and describing those once is much quicker.
            if seen.insert(Arc::as_ptr(&session.settings)) {
                programs.insert(session.settings.describe_target());
            }
        }
        programs.into_iter().collect()
    }

    /// Fails if all of `sessions`, called `which` in the message, are skipped.
    pub fn check_not_all_skipped(sessions: &[Self], which: &str) -> Result<()> {
        let Some(first) = sessions.first() else { return Ok(()) };
        if !sessions.iter().all(Self::is_skipped) {
            return Ok(());
        }
        let cause = format!("{which} is skipped, so nothing would be checked");
        Err(first.settings.blame("skip", Error::new(cause, "remove a `skip`")))
    }
}
