//! Turns the settings of a `start` into TOML, so that they are read as those of a file are, and
//! those of the command line into JSON.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use toml_edit::{DocumentMut, InlineTable, TomlError, Value};

use crate::harness::support::error::{Error, Result};

/// Its objects keep their order, which is that in which services start.
#[derive(Deserialize, Serialize)]
#[serde(untagged)]
pub enum Json {
    Null,
    Flag(bool),
    Whole(i64),
    Number(f64),
    Text(String),
    List(Vec<Json>),
    Object(IndexMap<String, Json>),
}

/// `request` is an object. A setting that is null is left out.
pub fn as_toml(request: &[u8], other_fields: &[&str]) -> Result<String> {
    let fields: IndexMap<String, Json> = serde_json::from_slice(request).or(Err(Error::bug()))?;
    let is_setting = |(key, value): &(String, Json)| {
        !other_fields.contains(&key.as_str()) && !matches!(value, Json::Null)
    };
    let mut document = DocumentMut::new();
    document.extend(fields.into_iter().filter(is_setting).map(|(key, it)| (key, value_of(it))));
    Ok(document.to_string())
}

/// Inside a setting, null takes a variable or a service away, as `false` does.
fn value_of(json: Json) -> Value {
    match json {
        Json::Null => false.into(),
        Json::Flag(flag) => flag.into(),
        Json::Whole(number) => number.into(),
        Json::Number(number) => number.into(),
        Json::Text(text) => text.into(),
        Json::List(items) => items.into_iter().map(value_of).collect(),
        Json::Object(fields) => fields.into_iter().map(|(key, it)| (key, value_of(it))).collect(),
    }
}

/// Reads each `KEY=VALUE` as a line of TOML. A value that is not TOML is a text, so it needs no quotes.
pub fn fields_of_settings(settings: &[String]) -> Result<IndexMap<String, Json>> {
    let wrong = |cause: &str| {
        let remedy = r#"write it like --set sandbox=true or --set 'copy=["notes.txt"]'"#;
        Error::new(format_args!("--set is wrong: {cause}"), remedy)
    };
    let mut lines = String::new();
    for setting in settings {
        let (key, text) = setting.split_once('=').ok_or_else(|| wrong("it has no `=`"))?;
        let (text, is_variable) = (text.trim(), key.split('.').rev().nth(1) == Some("env"));
        let value = match text.parse::<Value>() {
            Err(error) if text.starts_with(['[', '{', '"', '\'']) => {
                return Err(wrong(error.message()));
            }
            Ok(Value::Integer(_) | Value::Float(_)) if is_variable => text.into(),
            Ok(Value::Datetime(_)) | Err(_) => text.into(),
            Ok(value) => value,
        };
        lines += &format!("{key} = {value}\n");
    }
    let document: DocumentMut = lines.parse().map_err(|error: TomlError| wrong(error.message()))?;
    Ok(fields_of(document.as_table().clone().into_inline_table()))
}

fn fields_of(table: InlineTable) -> IndexMap<String, Json> {
    table.into_iter().map(|(key, value)| (key, json_of(value))).collect()
}

fn json_of(value: Value) -> Json {
    match value {
        Value::Boolean(flag) => Json::Flag(flag.into_value()),
        Value::Integer(number) => Json::Whole(number.into_value()),
        Value::Float(number) => Json::Number(number.into_value()),
        Value::String(text) => Json::Text(text.into_value()),
        Value::Datetime(date) => Json::Text(date.into_value().to_string()),
        Value::Array(items) => Json::List(items.into_iter().map(json_of).collect()),
        Value::InlineTable(table) => Json::Object(fields_of(table)),
    }
}
