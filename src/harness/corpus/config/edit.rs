//! Turns settings back into keys, and adds a session's table to a `session.toml`.

use toml::{Spanned, Table, Value};
use toml_edit::{DocumentMut, Item};

use super::file::{MAX_SIZE, SESSION_KEY};
use super::keys::{Clock, FilterKeys, Keys, Screen, Seconds};
use super::{Settings, Target};
use crate::harness::corpus::Root;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::span;
use crate::harness::transcript::filter::Filter;

/// Every key of `settings` that bears on the screen. Sessions that run alike have equal keys.
pub fn keys_of(settings: &Settings) -> Keys {
    let filter_keys = |filter: &Filter| FilterKeys {
        pattern: Some(unplaced(filter.written.to_string())),
        replace: Some(unplaced(filter.replace.to_string())),
    };
    let env = settings.env.iter().map(|it| (unplaced(it.name.clone()), it.value.clone()));
    Keys {
        program: match &settings.target {
            Some(Target::Memory { name, .. }) => name.as_deref().map(str::to_owned),
            _ => None,
        },
        command: match &settings.target {
            Some(Target::Command(command)) => Some(command.to_vec()),
            _ => None,
        },
        bin: settings.bin().map(ToString::to_string),
        build: Some(settings.build.to_vec()),
        build_timeout: Some(Seconds(settings.build_timeout)),
        args: Some(settings.args.to_vec()),
        env: Some(env.collect()),
        timeout: Some(Seconds(settings.timeout)),
        prompt: settings.prompt.as_ref().map(|prompt| prompt.written.to_string()),
        at_end: Some(settings.at_end),
        screen: Some(match settings.screen {
            Some(size) => Screen::Size(size.to_string()),
            None => Screen::Flag(false),
        }),
        styles: settings.styles,
        clock: Some(match settings.clock {
            Some(date) => Clock::Date(humantime::format_rfc3339(date).to_string()),
            None => Clock::Flag(false),
        }),
        pause: settings.clock.map(|_| span::written(settings.pause)),
        seed: settings.clock.map(|_| settings.seed),
        sandbox: Some(settings.sandbox),
        files: Some(settings.files.to_vec()),
        filters: Some(settings.filters.iter().map(filter_keys).map(unplaced).collect()),
        skip: None,
    }
}

fn unplaced<T>(value: T) -> Spanned<T> {
    Spanned::new(0..0, value)
}

/// The keys that make a session with `inherited` settings run as `wanted`.
pub fn keys_needed(inherited: &Settings, wanted: &Settings) -> Result<Table> {
    let as_table =
        |settings: &Settings| Table::try_from(keys_of(settings)).map_err(|_| Error::bug());
    let inherited = as_table(inherited)?;
    let mut needed = Table::new();
    for (key, value) in as_table(wanted)? {
        match (value, inherited.get(&key)) {
            // Filters add to those that are inherited.
            (Value::Array(mut added), Some(Value::Array(present))) if key == "filters" => {
                added.retain(|filter| !present.contains(filter));
                if !added.is_empty() {
                    needed.insert(key, Value::Array(added));
                }
            }
            (value, present) if present != Some(&value) => {
                needed.insert(key, value);
            }
            _ => {}
        }
    }
    Ok(needed)
}

/// The text of the settings `file` with a table added for one session, in the style that the file
/// has and with its comments.
pub fn with_session_table(root: &Root, file: &str, own_name: &str, keys: &Table) -> Result<String> {
    let mut text = String::new();
    if root.has(file) {
        text = root.read_text(file, MAX_SIZE)?;
    }
    add_table(&text, own_name, keys).ok_or_else(|| {
        Error::new(
            format_args!("{file} cannot take a table for `{own_name}`, and was left as it is"),
            "mend it, or save to another folder",
        )
    })
}

fn add_table(text: &str, own_name: &str, keys: &Table) -> Option<String> {
    let mut table = toml_edit::Table::new();
    for (key, value) in keys {
        table[key] = toml_edit::value(value.to_string().parse::<toml_edit::Value>().ok()?);
    }
    let mut document: DocumentMut = text.parse().ok()?;
    let mut no_sessions = toml_edit::Table::new();
    no_sessions.set_implicit(true);
    match document.entry(SESSION_KEY).or_insert(Item::Table(no_sessions)) {
        Item::Table(sessions) => {
            sessions.insert(own_name, Item::Table(table));
        }
        other => {
            other.as_inline_table_mut()?.insert(own_name, table.into_inline_table().into());
        }
    }
    // Comments at the end of the file would otherwise move below the new table.
    let trailing = document.trailing().as_str()?.to_owned();
    if let Some(added) = document[SESSION_KEY][own_name].as_table_mut() {
        added.decor_mut().set_prefix(if text.is_empty() { trailing } else { trailing + "\n" });
        document.set_trailing("");
    }
    Some(document.to_string())
}
