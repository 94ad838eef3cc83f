//! Reads the tables of one `session.toml`, with the file, line and remedy for every mistake.

use std::fmt::Display;
use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::keys::{self, Expected, Keys};
use crate::harness::support::edition::Edition;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::visible::excerpt;
use crate::harness::support::wording::did_you_mean;

/// The largest `session.toml`, in bytes.
pub const MAX_SIZE: usize = 4 << 20;
/// Each `.`, `[` and `{` can open a table, which takes the TOML parser a kilobyte.
const MAX_TABLE_OPENERS: usize = 400_000;
/// The key that holds the tables of single sessions.
pub const SESSION_KEY: &str = "session";

/// This stands for the file of settings that have none, and so no lines that a user could see.
pub const GIVEN: &str = "the settings";

type Span = Range<usize>;
type Value<'a> = Spanned<DeValue<'a>>;

pub struct ConfigFile {
    shown: String,
    text: String,
    line_ends: Vec<usize>,
}

/// A parsed file whose keys are not yet checked.
pub struct Parsed<'a> {
    pub top: Value<'a>,
    pub sessions: DeTable<'a>,
}

/// The top of a file, or the table of one session.
pub struct Table {
    pub keys: Keys,
    /// The `file:line` of each key that is set.
    pub places: Vec<(&'static str, String)>,
}

/// A key at any depth. serde tells only where a mistake is, and these tell what stands there.
struct Entry {
    name: String,
    key: Span,
    value: Span,
    parent: Parent,
}

#[derive(Clone, Copy, PartialEq)]
enum Parent {
    Top,
    Env,
    Filter,
    Services,
    Service,
}

impl ConfigFile {
    pub fn new(shown: String, text: String) -> Result<Self> {
        if memchr::memchr3_iter(b'.', b'[', b'{', text.as_bytes()).count() > MAX_TABLE_OPENERS {
            return Err(Error::new(
                format_args!("{shown} is over the limit of 400,000 dots and opening brackets"),
                "move some sessions and their tables to subfolders",
            ));
        }
        let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        Ok(Self { shown, text, line_ends })
    }

    pub fn parse(&self) -> Result<Parsed<'_>> {
        let mut top =
            DeTable::parse(&self.text).map_err(|error| self.syntax_error(&error))?.into_inner();
        let mut sessions = DeTable::new();
        if let Some(value) = top.remove(SESSION_KEY) {
            let place = self.place(&value.span());
            let DeValue::Table(tables) = value.into_inner() else {
                return Err(must_be(SESSION_KEY, keys::TABLE).at(&place));
            };
            sessions = tables;
        }
        Ok(Parsed { top: Spanned::new(0..0, DeValue::Table(top)), sessions })
    }

    /// Checks the keys of the table `name`, and the kinds of their values.
    pub fn table(&self, name: &str, value: Value) -> Result<Table> {
        let Some(table) = value.get_ref().as_table() else {
            return Err(must_be(name, keys::TABLE).at(&self.place(&value.span())));
        };
        self.check_edition_is_known(table)?;
        let entries = self.entries_of(table)?;
        let keys = Keys::deserialize(ValueDeserializer::from(value))
            .map_err(|error| self.explain(&error, &entries))?;
        let mut places = Vec::new();
        for entry in entries.iter().filter(|entry| entry.parent == Parent::Top) {
            if let Some((key, _)) = keys::HELP.iter().find(|(key, _)| *key == entry.name) {
                places.push((*key, self.place(&entry.value)));
            }
        }
        Ok(Table { keys, places })
    }

    /// This comes first, since a later edition may bring keys that are unknown too.
    fn check_edition_is_known(&self, table: &DeTable) -> Result<()> {
        let Some(value) = table.get("edition") else { return Ok(()) };
        match u64::deserialize(ValueDeserializer::from(value.clone())) {
            Ok(number) if number > Edition::LATEST.number() => {
                Err(unknown_edition(number).at(&self.place(&value.span())))
            }
            _ => Ok(()),
        }
    }

    /// Outer keys come before those inside them.
    fn entries_of(&self, table: &DeTable) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        let mut add = |table: &DeTable, parent: Parent| {
            for (key, value) in table {
                let name = key.get_ref().to_string();
                entries.push(Entry { name, key: key.span(), value: value.span(), parent });
            }
        };
        add(table, Parent::Top);
        table_at(table, "env").into_iter().for_each(|env| add(env, Parent::Env));
        if let Some(services) = table_at(table, "services") {
            add(services, Parent::Services);
            for service in services.values().filter_map(|service| service.get_ref().as_table()) {
                add(service, Parent::Service);
                table_at(service, "env").into_iter().for_each(|env| add(env, Parent::Env));
            }
        }
        if let Some(DeValue::Array(filters)) = table.get("filters").map(Spanned::get_ref) {
            for filter in filters.iter() {
                // serde would also take a list for a struct.
                let Some(table) = filter.get_ref().as_table() else {
                    return Err(incomplete_filter().at(&self.place(&filter.span())));
                };
                add(table, Parent::Filter);
            }
        }
        Ok(entries)
    }

    fn explain(&self, error: &toml::de::Error, entries: &[Entry]) -> Error {
        let span = error.span().unwrap_or_default();
        let is_there =
            |entry: &&Entry| entry.key.contains(&span.start) || entry.value.contains(&span.start);
        let Some(Entry { name, key, value, parent }) = entries.iter().rfind(is_there) else {
            let remedy = "see the manual's page on session.toml";
            return Error::new(error.message(), remedy).at(&self.place(&span));
        };
        let help = match parent {
            Parent::Top => keys::HELP,
            Parent::Env => &[(name.as_str(), keys::VALUE)],
            Parent::Filter => keys::FILTER_HELP,
            Parent::Services => return no_service_table(name).at(&self.place(key)),
            Parent::Service => keys::SERVICE_HELP,
        };
        match help.iter().find(|(known, _)| known == name) {
            Some((_, expected)) => must_be(name, *expected).at(&self.place(value)),
            None if *parent == Parent::Service && keys::HELP.iter().any(|(top, _)| top == name) => {
                Error::new(
                    format_args!(
                        "`{name}` is no key of a service, which has only `command` and `env`"
                    ),
                    "move it above the service's table, as all below a [heading] belongs to that",
                )
                .at(&self.place(key))
            }
            None => unknown_key(name, help).at(&self.place(key)),
        }
    }

    fn syntax_error(&self, error: &toml::de::Error) -> Error {
        let span = error.span().unwrap_or_default();
        let line = self.text.lines().nth(self.line(&span) - 1).unwrap_or_default();
        let remedy = if line.contains(['“', '”', '‘', '’']) {
            "use straight quotes, not curly ones"
        } else if line.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
            "use plain spaces, not no-break ones"
        } else if error.message().contains("duplicate") {
            "set each key once"
        } else if line.contains('\\') {
            r"put text with backslashes in single quotes, like '\d+'"
        } else {
            "each line is `key = value`, with text in quotes"
        };
        Error::new(format_args!("not valid TOML: {}", error.message()), remedy)
            .at(&self.place(&span))
    }

    /// The `file:line` on which a span begins.
    pub fn place(&self, span: &Span) -> String {
        if self.shown == GIVEN {
            GIVEN.into()
        } else {
            format!("{}:{}", self.shown, self.line(span))
        }
    }

    fn line(&self, span: &Span) -> usize {
        self.line_ends.partition_point(|&end| end < span.start) + 1
    }
}

fn table_at<'a>(table: &'a DeTable<'a>, key: &str) -> Option<&'a DeTable<'a>> {
    table.get(key)?.get_ref().as_table()
}

pub fn must_be(key: impl Display, Expected { kind, example }: Expected) -> Error {
    Error::new(
        format_args!("`{key}` must be {kind}"),
        format_args!("write it like {key} = {example}"),
    )
}

pub fn unknown_edition(number: u64) -> Error {
    let latest = Edition::LATEST.number();
    Error::new(
        format_args!("edition {number} is unknown to this runner, whose latest is {latest}"),
        "update session-runner",
    )
}

pub fn incomplete_filter() -> Error {
    Error::new(
        "a filter needs `pattern` and `replace`",
        r"write { pattern = '\d+ ms', replace = '[time]' }",
    )
}

pub fn no_service_table(name: &str) -> Error {
    if keys::SERVICE_HELP.iter().any(|(key, _)| *key == name) {
        return Error::new("a service needs a name", "write its heading like [services.api]");
    }
    let name = excerpt(name, 100);
    Error::new(
        format_args!("the service `{name}` must be a table, or false to remove it"),
        format_args!(
            r#"write [services.{name}], and below it command = ["./mock", "{{port.{name}}}"]"#
        ),
    )
}

fn unknown_key(name: &str, help: &[(&str, Expected)]) -> Error {
    let mut known: Vec<&str> = help.iter().map(|(key, _)| *key).collect();
    let all_keys = format!("the keys are {}", known.join(", "));
    if name != SESSION_KEY {
        known.push(SESSION_KEY);
    }
    Error::new(format_args!("unknown key `{name}`"), did_you_mean(name, known, &all_keys))
}
