//! The variables of an executable, which are the same on every machine unless they are named.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::Path;

use crate::harness::corpus::Session;
use crate::harness::corpus::config::Service;
use crate::harness::os::{LOCALE, SHELL, USER};
use crate::harness::run::toolchains;

/// Where the program is, and where it may keep things.
pub struct Places<'a> {
    pub working: &'a Path,
    pub home: &'a Path,
    pub temporary: &'a Path,
}

/// `expand` fills in the placeholders of a value from `env`.
pub fn of(
    session: &Session,
    service: Option<&Service>,
    places: &Places,
    expand: impl Fn(&str) -> String,
) -> BTreeMap<OsString, OsString> {
    let settings = &session.settings;
    let patterns = || settings.pass_env.iter().map(String::as_str);
    let is_passed = |name: &str| {
        toolchains::VARIABLES.iter().copied().chain(patterns()).any(|it| fits(it, name))
    };
    let mut all: BTreeMap<OsString, OsString> =
        env::vars_os().filter(|(name, _)| is_passed(&name.to_string_lossy())).collect();
    all.extend(toolchains::folders().map(|(name, folder)| (name.into(), folder.into())));
    let mut set = |name: &str, value: Option<OsString>| match value {
        Some(value) => all.insert(name.into(), value),
        None => all.remove(std::ffi::OsStr::new(name)),
    };
    let pager = settings.value_of("PAGER").map_or("cat".into(), &expand);
    for (name, value) in pinned(session, places, &pager) {
        // Only its whole name asks for the caller's value, so that no pattern gives the home away.
        let callers = patterns().any(|it| it == name).then(|| env::var_os(name)).flatten();
        set(name, callers.or(value));
    }
    for variable in settings.env.iter().chain(service.into_iter().flat_map(|it| it.env.iter())) {
        set(&variable.name, variable.value.as_deref().map(|value| expand(value).into()));
    }
    all
}

/// One without a value is kept unset.
fn pinned(
    session: &Session,
    places: &Places,
    pager: &str,
) -> Vec<(&'static str, Option<OsString>)> {
    let settings = &session.settings;
    let has_true_colour = session.has_styles() && settings.edition.rules().has_true_colour;
    let always = [
        // `dumb` keeps readline, bash and Node from drawing with escape sequences.
        ("TERM", if session.screen().is_some() { "xterm-256color" } else { "dumb" }),
        ("LANG", LOCALE),
        ("TZ", "UTC"),
        ("USER", USER),
        ("LOGNAME", USER),
        ("SHELL", SHELL),
        ("INPUTRC", "/dev/null"),
        ("PAGER", pager),
        // Git's own settings would win over PAGER.
        ("GIT_PAGER", pager),
        ("RUST_BACKTRACE", "0"),
        ("PYTHONHASHSEED", "0"),
    ];
    let mut pinned: Vec<(&str, Option<OsString>)> = vec![
        ("PWD", Some(places.working.into())),
        ("HOME", Some(places.home.into())),
        ("TMPDIR", Some(places.temporary.into())),
        ("NO_COLOR", (!session.has_styles()).then(|| "1".into())),
        ("COLORTERM", has_true_colour.then(|| "truecolor".into())),
    ];
    pinned.extend(always.map(|(name, value)| (name, Some(value.into()))));
    // On several processors, Go runs timers that are due together in a race.
    pinned.extend(settings.clock.map(|_| ("GOMAXPROCS", Some("1".into()))));
    // Since Go 1.22 each thread has a generator of its own, and tasks move between threads in a race.
    if settings.clock.is_some() && settings.edition.rules().settles_races {
        pinned.push(("GODEBUG", Some("randautoseed=0".into())));
    }
    pinned
}

/// A `*` in the pattern stands for any text.
fn fits(pattern: &str, name: &str) -> bool {
    let Some((first, others)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
    let inner = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let after = |rest: &'_ str, part: &str| rest.find(part).map(|at| at + part.len());
    inner.is_some_and(|inner| {
        middle
            .split('*')
            .try_fold(0, |start, part| Some(start + after(&inner[start..], part)?))
            .is_some()
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(300))]

        #[test]
        fn a_star_stands_for_any_text(pattern in "[Aé*]{0,5}", name in "[Aé]{0,5}") {
            let same = regex::Regex::new(&format!("^{}$", pattern.replace('*', ".*"))).unwrap();
            prop_assert_eq!(fits(&pattern, &name), same.is_match(&name));
        }
    }
}
