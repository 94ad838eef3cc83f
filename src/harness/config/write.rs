//! Settings as TOML, for the files that `init` and `--save` write.

use std::collections::BTreeMap;

use toml::{Table, Value};
use toml_edit::{DocumentMut, Item};

use super::{Settings, Target};

/// Every key of `settings` that bears on the screen.
pub fn as_table(settings: &Settings) -> Table {
    let words = |words: &[String]| Value::from(words.to_vec());
    let filters = settings.filters.iter().map(|filter| {
        let pairs = [("pattern", &filter.written), ("replace", &filter.replace)];
        Value::Table(
            pairs.into_iter().map(|(key, text)| (key.into(), text.as_ref().into())).collect(),
        )
    });
    let target = match &settings.target {
        Some(Target::Command(command)) => ("command", Some(words(command))),
        Some(Target::Memory(program)) => ("program", program.name().map(Value::from)),
        None => ("program", None),
    };
    let keys = [
        target,
        ("build", Some(words(&settings.build))),
        ("build_timeout", Some(settings.build_timeout().as_secs_f64().into())),
        ("args", Some(words(&settings.args))),
        ("env", Some(settings.env.iter().cloned().collect::<BTreeMap<String, String>>().into())),
        ("timeout", Some(settings.timeout().as_secs_f64().into())),
        ("prompt", settings.prompt.as_ref().map(|(pattern, _)| pattern.as_ref().into())),
        ("sandbox", Some(settings.sandbox.into())),
        ("files", Some(words(&settings.files))),
        ("filters", Some(Value::Array(filters.collect()))),
    ];
    keys.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}

/// The keys that make a session with `inherited` settings run as `wanted`.
pub fn keys_needed(inherited: &Settings, wanted: &Settings) -> Table {
    let (inherited, mut keys) = (as_table(inherited), as_table(wanted));
    if let (Some(Value::Array(filters)), Some(Value::Array(have))) =
        (keys.get_mut("filters"), inherited.get("filters"))
    {
        filters.retain(|filter| !have.contains(filter));
    }
    let is_needed = |key: &str, value: &Value| match (key, value) {
        ("filters", Value::Array(added)) => !added.is_empty(),
        _ => inherited.get(key) != Some(value),
    };
    keys.retain(|key, value| is_needed(key, value));
    keys
}

/// The text of a `session.toml` with a table added for one session, in the style that the file
/// has and with its comments. `None` if the text is no such file.
pub fn with_session_table(text: &str, own_name: &str, keys: &Table) -> Option<String> {
    let mut table = toml_edit::Table::new();
    for (key, value) in keys {
        table[key] = toml_edit::value(value.to_string().parse::<toml_edit::Value>().ok()?);
    }
    let mut document: DocumentMut = text.parse().ok()?;
    let mut no_sessions = toml_edit::Table::new();
    no_sessions.set_implicit(true);
    match document.entry("session").or_insert(Item::Table(no_sessions)) {
        Item::Table(sessions) => {
            sessions.insert(own_name, Item::Table(table));
        }
        other => {
            other.as_inline_table_mut()?.insert(own_name, table.into_inline_table().into());
        }
    }
    // Comments at the end of the file would otherwise move below the new table.
    let trailing = document.trailing().as_str()?.to_owned();
    if let Some(added) = document["session"][own_name].as_table_mut() {
        added.decor_mut().set_prefix(if text.is_empty() { trailing } else { trailing + "\n" });
        document.set_trailing("");
    }
    Some(document.to_string())
}
