//! What `compare` and `explore` share: their options, and the sessions that they start from.

use std::time::Duration;

use super::app::App;
use super::selection::Selection;
use crate::harness::corpus::config::Config;
use crate::harness::corpus::{Session, discover, names};
use crate::harness::explore::budget::Budget;
use crate::harness::explore::confining::Confining;
use crate::harness::explore::generators::{Generator, KeyGenerator, LineGenerator};
use crate::harness::explore::keys::{Forbidden, Purpose};
use crate::harness::explore::trials::TrialRunner;
use crate::harness::os::confinement::Confinement;
use crate::harness::report::{Console, SearchProgress};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::span;
use crate::harness::support::wording::count;

#[derive(clap::Args)]
pub struct SearchOptions {
    /// The same seed generates the same sessions
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    /// Generate keys, clicks and pastes in the place of lines
    #[arg(long)]
    pub keys: bool,
    /// Keys that are never generated, as in a .keys file; <mouse>, <paste>, <burst>, <resize>, <wait>, <hangup>, <signal> and <service> stand for all of their kind
    #[arg(long, value_name = "KEYS", requires = "keys", allow_hyphen_values = true)]
    never: Vec<String>,
    /// End after this time, such as 90s or 5m, with the shrinking included
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub time: Option<Duration>,
    /// Let invented input change your files, signal your processes and reach servers
    #[arg(long)]
    unconfined: bool,
}

impl SearchOptions {
    /// The chosen sessions, less those that are skipped. With `--keys` there need be none.
    pub fn corpus(
        &self,
        app: &App,
        config: &mut Config,
        selection: &Selection,
    ) -> Result<Vec<Session>> {
        if self.keys && selection.is_everything() && !discover::has_sessions(config.root())? {
            return Ok(Vec::new());
        }
        let all = discover::all_sessions(config)?;
        let mut sessions = selection.apply(app, config.root(), all)?;
        Session::check_not_all_skipped(&sessions, "every chosen session")?;
        sessions.retain(|session| !session.is_skipped());
        Ok(sessions)
    }

    /// Gives the generator for `--keys`. If no session of `chosen` has keys, their settings are used,
    /// or else those of the top folder.
    pub fn key_search(
        &self,
        config: &mut Config,
        chosen: &[Session],
        purpose: Purpose,
    ) -> Result<Option<KeyGenerator>> {
        if !self.keys {
            return Ok(None);
        }
        let forbidden = Forbidden::parse(&self.never).map_err(|error| error.at("--never"))?.into();
        let mut stand_ins = chosen.to_vec();
        if chosen.is_empty() {
            let name = Session::NAME_WITHOUT_A_FILE;
            let settings = config.settings_without_a_file(name)?.0;
            let settings = config.with_edition(settings, name)?;
            stand_ins.push(Session {
                name: name.into(),
                extension: names::KEYS_EXTENSION,
                settings,
            });
        }
        stand_ins.retain(|session| session.settings.is_executable());
        stand_ins.iter_mut().for_each(|session| session.extension = names::KEYS_EXTENSION);
        if stand_ins.is_empty() {
            return Err(Error::new(
                "--keys needs an executable, but the program runs in memory",
                "set `command` or `bin` in session.toml",
            ));
        }
        Ok(Some(KeyGenerator::new(forbidden, purpose, stand_ins)))
    }

    /// The time counts from when the first build is done. `runs` is `usize::MAX` if only that ends it.
    pub fn start(
        &self,
        app: &App,
        config: &Config,
        corpus: Vec<Session>,
        keys: Option<KeyGenerator>,
        runs: usize,
        doing: &'static str,
    ) -> Result<(TrialRunner, SearchProgress)> {
        let confining = self.confining(runs)?;
        let all = || corpus.iter().chain(keys.iter().flat_map(|keys| &keys.stand_ins));
        let engine = app.engine(config.root(), all())?;
        if let Some(first) = all().next().filter(|_| self.time.is_some()) {
            engine.prepare(first)?;
        }
        let total = corpus.len().checked_add(runs).filter(|total| *total < usize::MAX);
        let progress = SearchProgress::start(total, doing, self.time);
        let generator: Box<dyn Generator> = match keys {
            Some(keys) => Box::new(keys),
            None => Box::new(LineGenerator::default()),
        };
        let mut runner = TrialRunner::new(
            engine,
            corpus,
            self.seed,
            Budget::starting_now(self.time),
            generator,
            confining,
        );
        runner.progress = progress.bar.clone();
        Ok((runner, progress))
    }

    /// Fails if input is to be generated, and cannot be confined.
    fn confining(&self, runs: usize) -> Result<Confining> {
        if self.unconfined {
            return Ok(Confining::Nothing);
        }
        if runs == 0 {
            return Ok(Confining::Shrinking);
        }
        Confinement::check_possible().map(|()| Confining::All).map_err(|Error { cause, remedy }| {
            let or_else = "if no input can make the program do harm, add --unconfined";
            Error::new(
                format_args!("invented input must be confined, but {cause}"),
                format_args!("{remedy}; or {or_else}"),
            )
        })
    }
}

/// Says that the generator will not learn from the sessions of keys, if there are any.
pub fn say_what_is_passed_over(console: &Console, sessions: &[Session]) {
    let number = sessions.iter().filter(|session| session.is_keys()).count();
    if number > 0 {
        let sessions = count(number, ".keys session");
        console.say_on_stderr(|_| {
            format!("The generator only types lines, so it passes over {sessions}. To generate keys, add --keys.\n")
        });
    }
}

/// `command` is the one to run again.
pub fn warn_of_limits(console: &Console, runner: &TrialRunner, gave_up: bool, command: &str) {
    console.warn_of(&runner.warnings);
    if let Some(Error { cause, remedy }) = &runner.denial {
        console.warn(&format!("the confinement did not let the program {cause}, so the search may have missed what follows. To allow it: {remedy}"));
    }
    if gave_up {
        console.warn(&format!(
            "stopped early, since so many sessions ran into a limit; mend that and {command} again"
        ));
    }
    if runner.budget.has_cut_shrinking {
        console.warn(
            "the time for shrinking was up, so some findings may be longer than they need to be",
        );
    }
}

fn time(text: &str) -> Result<Duration, &'static str> {
    let time = span::parse(text).or_else(|| span::parse(&format!("{text}s")));
    time.filter(|time| !time.is_zero()).ok_or("give a time such as 90s, 5m or 1h")
}
