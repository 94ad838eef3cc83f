//! Lays the keys of one table over the settings that it inherits, and checks their values.

use std::ops::Range;
use std::path::{Component, Path};
use std::time::SystemTime;

use toml::Spanned;

use super::file::{Table, incomplete_filter, must_be};
use super::keys::{self, Expected, FilterKeys, Keys, TextOrFlag};
use super::settings::{Ban, Prompt, Settings, Target};
use super::{Config, variables, ways_to_name_a_program};
use crate::harness::corpus::placeholders;
use crate::harness::program::Program;
use crate::harness::screen::{Background, Size};
use crate::harness::support::edition::Edition;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::span;
use crate::harness::support::wording::did_you_mean;
use crate::harness::transcript::filter::Filter;
use crate::harness::transcript::pattern::Pattern;

const COMMAND: Expected =
    Expected { kind: "a program and its arguments", example: r#"["./game", "--easy"]"# };
const FILES: Expected =
    Expected { kind: "plain paths inside the sandbox", example: r#"["save.txt"]"# };
pub const USUAL_DATE: &str = "2000-01-01T00:00:00Z";
/// In this year Linux runs out of nanoseconds.
const END_OF_DATES: &str = "2262";

/// Gives the `file:line` of a part of the settings' text.
type PlaceOf<'a> = &'a dyn Fn(&Range<usize>) -> String;

impl Config {
    pub(super) fn overlay(
        &mut self,
        inherited: &Settings,
        table: Table,
        place_of: PlaceOf,
    ) -> Result<Settings> {
        let mut settings = inherited.clone();
        settings.places.extend(table.places.into_iter().map(|(key, place)| (key, place.into())));
        // Taken apart, so that a new key cannot be forgotten here.
        let Keys {
            edition,
            program,
            command,
            bin,
            build,
            build_timeout,
            args,
            env,
            pass_env,
            home,
            timeout,
            prompt,
            at_end,
            screen,
            styles,
            background,
            clock,
            pause,
            key_gap,
            seed,
            sandbox,
            copy,
            files,
            services,
            setup,
            confine,
            writable,
            filters,
            forbid,
            expect_crash,
            skip,
        } = table.keys;

        if let Some(number) = edition {
            let mistake = || settings.blame("edition", must_be("edition", keys::EDITION));
            settings.edition = Edition::numbered(number).ok_or_else(mistake)?;
        }
        let are_set = [program.is_some(), command.is_some(), bin.is_some()];
        let mut set_keys = Target::KEYS.into_iter().zip(are_set).filter(|(_, is_set)| *is_set);
        if let (Some((one, _)), Some((other, _))) = (set_keys.next(), set_keys.next()) {
            let cause = format!("`{one}` and `{other}` are both set");
            return Err(settings.blame(other, Error::new(cause, "keep one of them")));
        }
        if let Some(name) = program {
            settings.target = Some(match self.program(&name) {
                Ok(program) => Target::of(&program),
                Err(error) => Target::Lacking(settings.blame("program", error)),
            });
        }
        if let Some(command) = command {
            if command.first().is_none_or(String::is_empty) {
                return Err(settings.blame("command", must_be("command", COMMAND)));
            }
            settings.target = Some(Target::Command(command.into()));
        }
        if let Some(name) = bin {
            settings.target = Some(Target::Bin(name.into()));
        }
        if let Some(target) = &self.replacement {
            settings.replace_target(target.clone());
        }
        if let Some(build) = build {
            if let Some(name) = build.iter().find_map(|word| placeholders::folder_of_a_run_in(word))
            {
                let cause =
                    format!("`{name}` means nothing in `build`, which runs before any is made");
                return Err(settings.blame("build", Error::new(cause, "use `{root}` there")));
            }
            settings.build = build.into();
        }
        if let Some(seconds) = build_timeout {
            settings.build_timeout = seconds.0;
        }
        if let Some(args) = args {
            settings.args = args.into();
        }
        settings.env.add(variables::of(env.unwrap_or_default(), place_of)?);
        if pass_env.iter().flatten().any(|name| !variables::can_name_one(name)) {
            return Err(settings.blame("pass_env", must_be("pass_env", keys::NAMES)));
        }
        settings.pass_env.add(pass_env.unwrap_or_default());
        if let Some(home) = home {
            let mistake = || settings.blame("home", must_be("home", keys::HOME));
            settings.home = home.text_or(mistake)?.map(Into::into);
        }
        if let Some(seconds) = timeout {
            settings.timeout = self.timeout.unwrap_or(seconds.0);
        }
        if let Some(written) = prompt {
            let pattern =
                self.patterns.compile_at_end(&placeholders::expand_in_prompt(&written, &self.root));
            let pattern = pattern.map_err(|error| settings.blame("prompt", error))?;
            settings.prompt = Some(Prompt { written: written.into(), pattern });
        }
        if let Some(at_end) = at_end {
            settings.at_end = at_end;
        }
        if let Some(screen) = screen {
            settings.screen = size_of(&screen).map_err(|error| settings.blame("screen", error))?;
        }
        if styles.is_some() {
            settings.styles = styles;
        }
        if let Some(background) = background {
            let mistake = || settings.blame("background", must_be("background", keys::BACKGROUND));
            settings.background = Background::parse(&background).ok_or_else(mistake)?;
        }
        if let Some(clock) = clock {
            settings.clock = date_of(&clock).map_err(|error| settings.blame("clock", error))?;
        }
        if let Some(pause) = pause {
            let mistake = || settings.blame("pause", must_be("pause", keys::PAUSE));
            settings.pause = span::parse(&pause).ok_or_else(mistake)?;
        }
        if let Some(gap) = key_gap {
            let mistake = || settings.blame("key_gap", must_be("key_gap", keys::KEY_GAP));
            settings.key_gap = Some(span::parse(&gap).ok_or_else(mistake)?);
        }
        if let Some(seed) = seed {
            settings.seed = seed;
        }
        if let Some(sandbox) = sandbox {
            (settings.sandbox, settings.is_sandbox_written) = (sandbox, true);
        }
        if let Some(copy) = copy {
            settings.copy = copy.into();
        }
        if let Some(files) = files {
            if !files.iter().all(|name| is_plain_path(name)) {
                return Err(settings.blame("files", must_be("files", FILES)));
            }
            settings.files = files.into();
        }
        settings.services.overlay(services.unwrap_or_default(), place_of)?;
        if let Some(setup) = setup {
            if setup.first().is_some_and(String::is_empty) {
                return Err(settings.blame("setup", must_be("setup", COMMAND)));
            }
            settings.setup = setup.into();
        }
        if let Some(confine) = confine {
            settings.is_confined = confine;
        }
        if let Some(writable) = writable {
            if writable
                .iter()
                .any(|path| path.is_empty() || placeholders::folder_of_a_run_in(path).is_some())
            {
                let error = Error::new(
                    "each path in `writable` must name a file or folder outside the run",
                    "take it out; a run may always change its own home and sandbox",
                );
                return Err(settings.blame("writable", error));
            }
            settings.writable = writable.into();
        }
        let mut added = Vec::new();
        for filter in filters.unwrap_or_default() {
            added.push(self.filter(filter, place_of)?);
        }
        settings.filters.add(added);
        let bans = forbid.into_iter().flatten().map(|written| self.ban(&written, place_of));
        settings.forbid.add(bans.collect::<Result<_>>()?);
        if let Some(expects_crash) = expect_crash {
            settings.expects_crash = expects_crash;
        }
        if let Some(skip) = skip {
            let mistake = || settings.blame("skip", must_be("skip", keys::SKIP));
            settings.skip = skip.text_or(mistake)?.map(Into::into);
        }
        Ok(settings)
    }

    fn program(&self, name: &str) -> Result<Program> {
        if let Some(program) = self.programs.iter().find(|program| program.name() == Some(name)) {
            return Ok(program.clone());
        }
        let known = self.programs.iter().filter_map(Program::name);
        Err(Error::new(
            format_args!("this runner has no program `{name}` built in"),
            did_you_mean(name, known, &ways_to_name_a_program(&self.programs)),
        ))
    }

    fn filter(&mut self, keys: Spanned<FilterKeys>, place_of: PlaceOf) -> Result<Filter> {
        let FilterKeys { pattern: Some(written), replace: Some(replace), keep_width } =
            keys.get_ref()
        else {
            return Err(incomplete_filter().at(&place_of(&keys.span())));
        };
        let place = place_of(&written.span());
        let filter = Filter {
            written: written.get_ref().as_str().into(),
            pattern: self.pattern_for_frames(written.get_ref(), &place)?,
            replace: replace.get_ref().as_str().into(),
            keeps_width: *keep_width == Some(true),
            place: place.into(),
        };
        filter.check_groups().map_err(|error| error.at(&place_of(&replace.span())))?;
        Ok(filter)
    }

    fn ban(&mut self, written: &Spanned<String>, place_of: PlaceOf) -> Result<Ban> {
        let (place, written) = (place_of(&written.span()), written.get_ref().clone());
        Ok(Ban { pattern: self.pattern_for_frames(&written, &place)?, written, place })
    }

    fn pattern_for_frames(&mut self, written: &str, place: &str) -> Result<Pattern> {
        let pattern = self.patterns.compile(&placeholders::expand_in_filter(written, &self.root));
        pattern.map_err(|error| error.at(place))
    }
}

fn size_of(screen: &TextOrFlag) -> Result<Option<Size>> {
    match screen {
        TextOrFlag::Flag(false) => Ok(None),
        TextOrFlag::Text(text) if Size::parse(text).is_some() => Ok(Size::parse(text)),
        _ => Err(must_be("screen", keys::SCREEN)),
    }
}

fn date_of(clock: &TextOrFlag) -> Result<Option<SystemTime>> {
    let text = match clock {
        TextOrFlag::Flag(false) => return Ok(None),
        TextOrFlag::Flag(true) => USUAL_DATE,
        TextOrFlag::Text(text) => text,
    };
    let date = humantime::parse_rfc3339(text).ok().filter(|_| text < END_OF_DATES);
    date.map(Some).ok_or_else(|| must_be("clock", keys::CLOCK))
}

/// Whether a path stays inside the sandbox, and can stand inside a mark.
fn is_plain_path(name: &str) -> bool {
    let is_plain = |part: Component| matches!(part, Component::Normal(_) | Component::CurDir);
    !name.is_empty() && !name.contains(['⟦', '⟧']) && Path::new(name).components().all(is_plain)
}
