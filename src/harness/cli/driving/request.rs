//! Reads one request of the protocol.

use std::io::{self, BufRead, Read};
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::settings;
use crate::harness::live::Call;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::visible::excerpt;
use crate::harness::support::wording::did_you_mean;
use crate::harness::transcript::HiddenValue;

pub const MAX_SIZE: usize = 1 << 20;
const LONGEST_QUOTE: usize = 200;
const EXAMPLE: &str = r#"write one object a line, like {"op": "press", "keys": "<Enter>"}"#;
const OWN_OPS: [&str; 6] = ["start", "save", "finish", "find", "list", "check"];
/// These fields of a `start` are not keys of `session.toml`.
const NOT_SETTINGS: [&str; 6] = ["op", "cells", "frame", "variables", "as_test", "max_steps"];

pub struct Request {
    pub op: Op,
    pub wanted: Wanted,
    pub variables: Vec<Arc<HiddenValue>>,
}

/// What the answer is to have beside its usual fields.
#[derive(Clone, Copy, Default)]
pub struct Wanted {
    pub cells: bool,
    pub frame: bool,
}

pub enum Op {
    Start { settings: String, is_test: bool, most_steps: Option<usize> },
    Step(Call),
    Other(Other),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Other {
    Save {
        name: String,
        #[serde(default)]
        force: bool,
    },
    Finish {},
    Find {
        text: String,
        /// These stand for an earlier window.
        window: Option<Vec<(String, bool)>>,
    },
    List {},
    Check {
        /// Without one, the root is checked for orphans.
        name: Option<String>,
        /// Drivers that are given the same share their builds.
        run: Option<String>,
    },
}

/// Returns `false` at the end of the input. Of a line past the limit, it keeps one byte too many.
pub fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    let length = input.by_ref().take(MAX_SIZE as u64 + 1).read_until(b'\n', line)?;
    if line.pop_if(|last| *last == b'\n').is_none() && length > MAX_SIZE {
        input.skip_until(b'\n')?;
    }
    Ok(length > 0)
}

impl Request {
    pub fn parse(line: &[u8]) -> Result<Self> {
        if line.len() > MAX_SIZE {
            let remedy = "split a long text into several steps";
            return Err(Error::new("the request is over the limit of 1 MiB", remedy));
        }
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        let mut fields: Map<String, Value> = serde_json::from_slice(line)
            .map_err(|error| malformed("the request is not a JSON object", &error))?;
        let name: String = take(&mut fields, "op")?
            .ok_or_else(|| Error::new("the request has no `op`", EXAMPLE))?;
        let cells = take(&mut fields, "cells")?.unwrap_or_default();
        let frame = take(&mut fields, "frame")?.unwrap_or_default();
        let variables: Vec<(String, String)> = take(&mut fields, "variables")?.unwrap_or_default();
        let variables = variables.into_iter().map(|(name, value)| HiddenValue { name, value });
        let op = match name.as_str() {
            "start" => Op::Start {
                is_test: take(&mut fields, "as_test")?.unwrap_or_default(),
                most_steps: take(&mut fields, "max_steps")?,
                settings: settings::as_toml(line, &NOT_SETTINGS)?,
            },
            known if OWN_OPS.contains(&known) => Op::Other(op_of(name, fields)?),
            known if Call::NAMES.contains(&known) => Op::Step(op_of(name, fields)?),
            _ => return Err(unknown_op(&name)),
        };
        Ok(Self {
            op,
            wanted: Wanted { cells, frame },
            variables: variables.map(Arc::new).collect(),
        })
    }
}

/// A null counts as no value.
fn take<T: DeserializeOwned>(fields: &mut Map<String, Value>, name: &str) -> Result<Option<T>> {
    Option::deserialize(fields.remove(name).unwrap_or_default())
        .map_err(|error| malformed(&format!("`{name}` is wrong"), &error))
}

fn op_of<T: DeserializeOwned>(name: String, fields: Map<String, Value>) -> Result<T> {
    let tagged = Value::Object(Map::from_iter([(name, fields.into())]));
    T::deserialize(tagged).map_err(|error| malformed("the request is wrong", &error))
}

fn malformed(what: &str, error: &serde_json::Error) -> Error {
    Error::new(format_args!("{what}: {}", excerpt(&error.to_string(), LONGEST_QUOTE)), EXAMPLE)
}

fn unknown_op(name: &str) -> Error {
    let known = [&OWN_OPS[..], &Call::NAMES].concat();
    let (name, all) = (excerpt(name, LONGEST_QUOTE), format!("the ops are {}", known.join(", ")));
    Error::new(format_args!("there is no op `{name}`"), did_you_mean(&name, known, &all))
}
