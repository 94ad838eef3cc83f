//! Checks that the settings and steps which have to do with helpers fit the rest of a session.

use super::settings::Settings;
use crate::harness::corpus::placeholders;
use crate::harness::support::error::{Error, Result};

impl Settings {
    pub(super) fn check_helpers(&self) -> Result<()> {
        if !self.setup.is_empty() {
            self.check_sandbox_is_written("`setup`").map_err(|error| self.blame("setup", error))?;
        }
        // A program of a session without services may have its own use for such a word.
        if self.services.all().is_empty() {
            return Ok(());
        }
        let unknown_in = |text: &str| {
            placeholders::ports_in(text).find_map(|name| self.services.named(name).err())
        };
        if let Some((error, place)) = self.find_in_texts(unknown_in) {
            return Err(error.at(place));
        }
        if self.build.iter().any(|word| placeholders::ports_in(word).next().is_some()) {
            let cause = "a port means nothing in `build`, which runs before any service starts";
            return Err(self.blame("build", Error::new(cause, "use `setup` for what needs it")));
        }
        let mut never_set = self.services.all().iter().filter(|service| service.command.is_empty());
        match never_set.find(|service| !self.names_port_of(&service.name)) {
            Some(misspelled) => Err(self.services.unknown(&misspelled.name).at(&misspelled.place)),
            None => Ok(()),
        }
    }

    /// Checks the command of a `<run>`.
    pub fn check_can_run(&self, command: &str) -> Result<()> {
        self.check_sandbox_is_written("<run>")?;
        if placeholders::names_sandbox(command) && !self.sandbox {
            return Err(Error::new(
                "`{sandbox}` is used, but the session has no sandbox",
                "set `sandbox = true`",
            ));
        }
        placeholders::ports_in(command).try_for_each(|name| self.check_has_port(name))
    }

    pub fn check_has_port(&self, service: &str) -> Result<()> {
        self.services.named(service)?;
        if self.names_port_of(service) {
            return Ok(());
        }
        Err(Error::new(
            format_args!("the service `{service}` has no port, since no setting names one"),
            format_args!(
                "tell it where to listen, with {{port.{service}}} in its `command` or `env`"
            ),
        ))
    }

    pub fn check_can_signal(&self, service: &str) -> Result<()> {
        if !self.services.named(service)?.is_removed {
            return Ok(());
        }
        let cause = format!("the service `{service}` is removed for this session");
        Err(Error::new(cause, "take the <signal> out, or keep the service"))
    }

    fn check_sandbox_is_written(&self, what: &str) -> Result<()> {
        if self.is_sandbox_written {
            return Ok(());
        }
        Err(Error::new(
            format_args!("{what} runs in the working folder, which without a sandbox is your own"),
            "set `sandbox = true` in session.toml, or `sandbox = false` to let it change your files",
        ))
    }
}
