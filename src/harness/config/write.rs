//! Settings as TOML, for the files that `init` and `--save` write.

use toml::{Table, Value};

use super::{Settings, Target};

/// Every key of `settings` that bears on the screen.
pub fn as_table(settings: &Settings) -> Table {
    let words = |words: &[String]| Value::from(words.to_vec());
    let filters = settings.filters.iter().map(|filter| {
        let pairs = [("pattern", &filter.pattern), ("replace", &filter.replace)];
        Value::Table(
            pairs.into_iter().map(|(key, text)| (key.into(), text.as_str().into())).collect(),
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
        ("args", Some(words(&settings.args))),
        ("env", Some(settings.env.clone().into())),
        ("timeout", Some(settings.timeout().as_secs_f64().into())),
        ("prompt", settings.prompt.as_ref().map(|(pattern, _)| pattern.as_str().into())),
        ("sandbox", Some(settings.sandbox.into())),
        ("files", Some(words(&settings.files))),
        ("filters", Some(Value::Array(filters.collect()))),
    ];
    keys.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}

/// The `[session.NAME]` table that makes a session with `inherited` settings run as `wanted`.
/// `None` if it needs none.
pub fn session_table(own_name: &str, inherited: &Settings, wanted: &Settings) -> Option<String> {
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
    let lines: String = keys.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
    (!lines.is_empty()).then(|| format!("[session.{}]\n{lines}", Value::from(own_name)))
}
