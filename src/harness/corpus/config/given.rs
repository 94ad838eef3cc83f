//! Settings that come from no file: those of a test in Rust, and those of a `start`.

use std::sync::Arc;

use super::file::{ConfigFile, GIVEN, SESSION_KEY, Table};
use super::keys::{Keys, Seconds, TextOrFlag};
use super::{Config, Settings, Target};
use crate::harness::corpus::Session;
use crate::harness::screen::Size;
use crate::harness::support::edition::Edition;
use crate::harness::support::error::{Error, Result};

impl Config {
    /// Makes the settings that a test gives itself, with nothing inherited.
    pub fn settings_in_code(&mut self, keys: Keys) -> Result<Arc<Settings>> {
        const PLACE: &str = "the test's settings";
        if let Some(Seconds(time)) = keys.timeout {
            let remedy = "give `timeout` such a time";
            Seconds::try_from(time.as_secs_f64())
                .map_err(|kind| Error::new(format_args!("`timeout` must be {kind}"), remedy))?;
        }
        let table = Table { keys, places: vec![("prompt", PLACE.into())] };
        let settings = self.overlay(&Settings::default(), table, &|_| PLACE.into())?;
        if !settings.sandbox && settings.place_naming_sandbox().is_some() {
            let cause = "`{sandbox}` is used, but the program has no sandbox";
            return Err(Error::new(cause, "add `sandbox()` before `start()`"));
        }
        settings.check_helpers()?;
        Ok(Arc::new(settings))
    }

    /// Reads the keys of a `start`, which are in TOML. If they name a program they inherit nothing,
    /// and have the latest edition and the clock. Otherwise they are laid over those of the root.
    pub fn settings_of_a_start(&mut self, text: String) -> Result<Settings> {
        let file = ConfigFile::new(GIVEN.into(), text)?;
        let parsed = file.parse()?;
        if !parsed.sessions.is_empty() {
            let cause = format!("`{SESSION_KEY}` means nothing for a single program");
            return Err(Error::new(cause, "give the keys of its table themselves"));
        }
        let mut table = file.table("settings", parsed.top)?;
        let Keys { program, command, bin, edition, clock, screen, .. } = &mut table.keys;
        let inherited = if program.is_some() || command.is_some() || bin.is_some() {
            edition.get_or_insert(Edition::LATEST.number());
            clock.get_or_insert(TextOrFlag::Flag(true));
            screen.get_or_insert(TextOrFlag::of(Some(Size::USUAL)));
            self.defaults().into()
        } else {
            self.unchecked_settings_of(Session::NAME_WITHOUT_A_FILE)?
        };
        let settings = self.overlay(&inherited, table, &|span| file.place(span))?;
        if settings.target.is_none() {
            return Err(Error::new(
                "no program is named, and no session.toml here names one",
                "give its command, or go to a folder that has been set up with `init`",
            ));
        }
        self.check_runnable(&settings, "live")?;
        if let Some(Target::Memory { .. }) = settings.target {
            return Err(Error::new(
                format_args!("{} has no terminal to drive", settings.describe_target()),
                "give the command of an executable",
            ));
        }
        Ok(settings)
    }
}
