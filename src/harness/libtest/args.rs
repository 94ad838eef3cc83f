//! Reads the arguments of a test binary as libtest does.

use std::ffi::OsString;

use clap::error::ErrorKind;
use clap::{ArgAction, ColorChoice, CommandFactory, FromArgMatches};
use libtest_mimic::{Arguments, ColorSetting};

use crate::harness::corpus::Session;
use crate::harness::support::visible::visible;

#[derive(Default)]
pub struct TestArgs {
    /// All but the filters, of which libtest-mimic would take only one.
    pub options: Arguments,
    pub filters: Vec<String>,
}

impl TestArgs {
    /// `is_session` tells a session named like an option from an option.
    ///
    /// Inside a `#[test]` the arguments chose that test, and have nothing to say about sessions.
    pub fn from_env(is_session: impl Fn(&str) -> bool) -> Result<Self, clap::Error> {
        match Self::parse(is_session) {
            Ok(args) if args.may_be_for_an_enclosing_test() && args.selects_this_thread() => {
                Ok(Self::default())
            }
            Err(_) if !is_main_thread() => Ok(Self::default()),
            parsed => parsed,
        }
    }

    fn parse(is_session: impl Fn(&str) -> bool) -> Result<Self, clap::Error> {
        let mut words: Vec<OsString> = std::env::args_os().collect();
        // nextest asks for a test as `--exact NAME`, whatever the name begins with.
        if let [_, exact, name, ..] = words.as_slice()
            && exact == "--exact"
            && name.to_str().is_some_and(|name| name.starts_with('-') && is_session(name))
        {
            let name = words.remove(2);
            words.extend(["--".into(), name]);
        }
        let matches = Arguments::command()
            .mut_arg("filter", |filter| filter.action(ArgAction::Append))
            .mut_arg("nocapture", |nocapture| nocapture.visible_alias("no-capture"))
            .try_get_matches_from(words)?;
        let mut options = Arguments::from_arg_matches(&matches)?;
        options.filter = None;
        options.test_threads = test_threads(options.test_threads)?;
        let filters = matches.get_many::<String>("filter").into_iter().flatten().cloned().collect();
        Ok(Self { options, filters })
    }

    /// Whether the filters and `--skip` let the test of this name through.
    pub fn selects(&self, name: &str) -> bool {
        let matches = |filter: &String| {
            if self.options.exact { name == filter } else { name.contains(filter) }
        };
        (self.filters.is_empty() || self.filters.iter().any(matches))
            && !self.options.skip.iter().any(matches)
    }

    /// Whether the test of this session will run, and not be left out or ignored.
    pub fn runs(&self, session: &Session) -> bool {
        let is_wanted =
            self.options.include_ignored || self.options.ignored == session.is_skipped();
        is_wanted && self.selects(&visible(&session.name))
    }

    /// libtest runs no test on the main thread, and none while it lists them.
    pub fn may_be_for_an_enclosing_test(&self) -> bool {
        !is_main_thread() && !self.options.list
    }

    /// libtest names each thread after its test.
    fn selects_this_thread(&self) -> bool {
        std::thread::current().name().is_some_and(|name| self.selects(name))
    }

    pub fn colour(&self) -> ColorChoice {
        match self.options.color {
            None | Some(ColorSetting::Auto) => ColorChoice::Auto,
            Some(ColorSetting::Always) => ColorChoice::Always,
            Some(ColorSetting::Never) => ColorChoice::Never,
        }
    }

    /// The name, if exactly one test is asked for.
    pub fn only_name(&self) -> Option<&str> {
        match self.filters.as_slice() {
            [name] if self.options.exact => Some(name),
            _ => None,
        }
    }
}

fn is_main_thread() -> bool {
    std::thread::current().name() == Some("main")
}

fn test_threads(flag: Option<usize>) -> Result<Option<usize>, clap::Error> {
    let (source, threads) = match (flag, std::env::var("RUST_TEST_THREADS")) {
        (Some(threads), _) => ("--test-threads", threads),
        (None, Ok(text)) => ("RUST_TEST_THREADS", text.parse().unwrap_or(0)),
        (None, Err(_)) => return Ok(None),
    };
    if threads == 0 {
        let message = format!("{source} must be a number above 0\n");
        return Err(clap::Error::raw(ErrorKind::ValueValidation, message));
    }
    Ok(Some(threads))
}
