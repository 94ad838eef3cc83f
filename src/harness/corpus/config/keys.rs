//! The keys of `session.toml`, as they are written at the top of a file or in a session's table.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use toml::Spanned;

use crate::harness::support::error::Error;
use crate::harness::support::span;
use crate::harness::transcript::AtEnd;

#[derive(Default, Deserialize, Serialize, Hash)]
#[serde(deny_unknown_fields)]
pub struct Keys {
    pub edition: Option<u64>,
    pub program: Option<String>,
    pub command: Option<Vec<String>>,
    pub bin: Option<String>,
    pub build: Option<Vec<String>>,
    pub build_timeout: Option<Seconds>,
    pub args: Option<Vec<String>>,
    pub env: Option<VariableKeys>,
    pub pass_env: Option<Vec<String>>,
    pub home: Option<TextOrFlag>,
    pub timeout: Option<Seconds>,
    pub prompt: Option<String>,
    pub at_end: Option<AtEnd>,
    pub screen: Option<TextOrFlag>,
    pub styles: Option<bool>,
    pub background: Option<String>,
    pub clock: Option<TextOrFlag>,
    pub pause: Option<String>,
    pub key_gap: Option<String>,
    pub seed: Option<u64>,
    pub sandbox: Option<bool>,
    pub copy: Option<Vec<String>>,
    pub files: Option<Vec<String>>,
    pub services: Option<ServicesKeys>,
    pub setup: Option<Vec<String>>,
    pub confine: Option<bool>,
    pub writable: Option<Vec<String>>,
    pub filters: Option<Vec<Spanned<FilterKeys>>>,
    pub forbid: Option<Vec<Spanned<String>>>,
    pub expect_crash: Option<bool>,
    pub skip: Option<TextOrFlag>,
}

pub type VariableKeys = BTreeMap<Spanned<String>, TextOrFlag>;

/// The span of a name tells where it stands among the others.
pub type ServicesKeys = BTreeMap<Spanned<String>, TableOrFlag>;

#[derive(Serialize, Hash)]
#[serde(untagged)]
pub enum TableOrFlag {
    Table(ServiceKeys),
    Flag(bool),
}

#[derive(Default, Deserialize, Serialize, Hash)]
#[serde(deny_unknown_fields)]
pub struct ServiceKeys {
    pub command: Option<Spanned<Vec<String>>>,
    pub env: Option<VariableKeys>,
}

/// serde's own way with an untagged enum would lose the spans inside the table.
impl<'de> Deserialize<'de> for TableOrFlag {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;

        impl<'de> Visitor<'de> for Either {
            type Value = TableOrFlag;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a table, or false")
            }

            fn visit_bool<E>(self, flag: bool) -> Result<TableOrFlag, E> {
                Ok(TableOrFlag::Flag(flag))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<TableOrFlag, A::Error> {
                ServiceKeys::deserialize(MapAccessDeserializer::new(map)).map(TableOrFlag::Table)
            }
        }

        deserializer.deserialize_any(Either)
    }
}

/// The first two are needed. They are optional here, so that a missing one gets a message of its own.
#[derive(Deserialize, Serialize, Hash)]
#[serde(deny_unknown_fields)]
pub struct FilterKeys {
    pub pattern: Option<Spanned<String>>,
    pub replace: Option<Spanned<String>>,
    pub keep_width: Option<bool>,
}

#[derive(Deserialize, Serialize, Hash)]
#[serde(untagged)]
pub enum TextOrFlag {
    Text(String),
    Flag(bool),
}

impl TextOrFlag {
    /// `false` for none.
    pub fn of(text: Option<impl ToString>) -> Self {
        text.map_or(Self::Flag(false), |text| Self::Text(text.to_string()))
    }

    /// Reads a key that `false` undoes, and for which `true` means nothing.
    pub fn text_or(self, mistake: impl FnOnce() -> Error) -> Result<Option<String>, Error> {
        match self {
            Self::Text(text) => Ok(Some(text)),
            Self::Flag(false) => Ok(None),
            Self::Flag(true) => Err(mistake()),
        }
    }
}

#[derive(Clone, Copy, Deserialize, Serialize, Hash)]
#[serde(try_from = "f64", into = "f64")]
pub struct Seconds(pub Duration);

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        if seconds > 0.0 && seconds <= 1e6 {
            Ok(Self(Duration::from_secs_f64(seconds)))
        } else {
            Err(SECONDS.kind)
        }
    }
}

impl From<Seconds> for f64 {
    fn from(seconds: Seconds) -> Self {
        seconds.0.as_secs_f64()
    }
}

/// Wraps a value that comes from no file.
pub fn unplaced<T>(value: T) -> Spanned<T> {
    Spanned::new(0..0, value)
}

/// What a value must be, in the words of an error message.
#[derive(Clone, Copy)]
pub struct Expected {
    pub kind: &'static str,
    pub example: &'static str,
}

pub const TEXT: Expected = Expected { kind: "text in quotes", example: r#""text""# };
pub const TABLE: Expected = Expected { kind: "a table", example: "{ key = value }" };
pub const SKIP: Expected =
    Expected { kind: "a reason, or false", example: r#""why it is skipped""# };
pub const VALUE: Expected = Expected { kind: "text in quotes, or false", example: r#""text""# };
pub const NAMES: Expected = Expected {
    kind: "a list of names of variables, in which * stands for any text",
    example: r#"["AWS_*", "DISPLAY"]"#,
};
pub const HOME: Expected =
    Expected { kind: "a folder's path in quotes, or false", example: r#""fixtures/home""# };
pub const PATHS: Expected =
    Expected { kind: "a list of paths in quotes", example: r#"["target", "~/.cache/uv"]"# };
pub const SCREEN: Expected =
    Expected { kind: "columns and rows, each from 2 to 1000, or false", example: r#""80x24""# };
pub const CLOCK: Expected = Expected {
    kind: "true, false, or in quotes a date and time in UTC from 1970 to 2261",
    example: r#""2024-02-29T23:59:58Z""#,
};
pub const BACKGROUND: Expected =
    Expected { kind: r##""dark", "light" or a colour like "#fdf6e3""##, example: r#""light""# };
const PATTERNS: Expected =
    Expected { kind: "a list of patterns in quotes", example: "['NaN', 'undefined']" };
pub const PAUSE: Expected = Expected { kind: span::EXPECTED, example: r#""250ms""# };
pub const KEY_GAP: Expected = Expected { kind: span::EXPECTED, example: r#""20ms""# };
pub const EDITION: Expected = Expected { kind: "1, 2 or 3", example: "3" };
const SEED: Expected = Expected { kind: "a whole number from 0 up", example: "7" };
const WORDS: Expected =
    Expected { kind: "a list of words in quotes", example: r#"["one", "two"]"# };
const SECONDS: Expected =
    Expected { kind: "a number of seconds above 0 and up to 1000000", example: "5" };
const AT_END: Expected = Expected { kind: r#""stop" or "end-of-input""#, example: r#""stop""# };
const FLAG: Expected = Expected { kind: "true or false", example: "true" };
const SERVICES: Expected = Expected {
    kind: "a table with a table for each service",
    example: r#"{ api = { command = ["./mock", "{port.api}"] } }"#,
};
const FILTERS: Expected =
    Expected { kind: "a list of tables", example: r"[{ pattern = '\d+ ms', replace = '[time]' }]" };

/// The help for each field of `Keys`.
pub const HELP: &[(&str, Expected)] = &[
    ("edition", EDITION),
    ("program", TEXT),
    ("command", WORDS),
    ("bin", TEXT),
    ("build", WORDS),
    ("build_timeout", SECONDS),
    ("args", WORDS),
    ("env", TABLE),
    ("pass_env", NAMES),
    ("home", HOME),
    ("timeout", SECONDS),
    ("prompt", TEXT),
    ("at_end", AT_END),
    ("screen", SCREEN),
    ("styles", FLAG),
    ("background", BACKGROUND),
    ("clock", CLOCK),
    ("pause", PAUSE),
    ("key_gap", KEY_GAP),
    ("seed", SEED),
    ("sandbox", FLAG),
    ("copy", WORDS),
    ("files", WORDS),
    ("services", SERVICES),
    ("setup", WORDS),
    ("confine", FLAG),
    ("writable", PATHS),
    ("filters", FILTERS),
    ("forbid", PATTERNS),
    ("expect_crash", FLAG),
    ("skip", SKIP),
];

/// The help for each field of `ServiceKeys`.
pub const SERVICE_HELP: &[(&str, Expected)] = &[("command", WORDS), ("env", TABLE)];

/// The help for each field of `FilterKeys`.
pub const FILTER_HELP: &[(&str, Expected)] =
    &[("pattern", TEXT), ("replace", TEXT), ("keep_width", FLAG)];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_has_help_with_an_example_that_works() {
        let fields = serde_json::to_value(Keys::default()).unwrap();
        let mut helped: Vec<&str> = HELP.iter().map(|(key, _)| *key).collect();
        helped.sort_unstable();
        assert_eq!(fields.as_object().unwrap().keys().collect::<Vec<_>>(), helped);
        for (key, Expected { example, .. }) in HELP {
            let line = format!("{key} = {}", example.replace("= value", "= 'value'"));
            assert!(toml::from_str::<Keys>(&line).is_ok(), "{line}");
        }
    }
}
