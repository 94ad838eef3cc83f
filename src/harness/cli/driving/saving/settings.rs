//! Works out what `session.toml` needs so that a saved session runs as the live program did, in a
//! form that holds nothing of the caller's.

use std::sync::Arc;

use toml_edit::{Array, InlineTable, Value};

use super::caller::{Caller, names_a_secret};
use crate::harness::cli::app::App;
use crate::harness::cli::save;
use crate::harness::corpus::config::keys::HELP;
use crate::harness::corpus::config::{Settings, Target, edit};
use crate::harness::corpus::{Root, discover, names};
use crate::harness::store::ownership::claim_input;
use crate::harness::support::error::Result;
use crate::harness::support::text_file::Draft;
use crate::harness::transcript::HiddenValue;

/// `{root}` is filled in for these keys, and the paths of the others count from the root.
const WITH_PLACEHOLDERS: [&str; 6] = ["command", "args", "build", "env", "services", "setup"];
const WITH_PATHS: [&str; 3] = ["copy", "home", "writable"];

pub struct SavedSettings {
    /// These are what the session will have once the file is written.
    pub settings: Arc<Settings>,
    /// These are the new keys, as text.
    pub added: String,
    pub notes: Vec<String>,
    /// The file that has to change, and its new text.
    change: Option<(String, String)>,
    is_new_root: bool,
}

pub struct SettingsDraft {
    draft: Draft,
    file: String,
    is_new_root: bool,
}

impl SavedSettings {
    pub fn of(
        app: &App,
        root: &Root,
        name: &str,
        live: &Settings,
        caller: &Caller,
    ) -> Result<Self> {
        let new_config = || {
            let mut config = app.config(root);
            config.plan(name);
            config
        };
        let inherited = new_config().unchecked_settings_of(name)?;
        let mut keys = edit::keys_needed(&inherited, &from_the_root(live, root)?)?;
        let mut notes = Vec::new();
        let passed = pass_callers_values(&mut keys, &inherited, caller, &mut notes);
        make_portable(&mut keys, root);
        edit::drop_inherited(&mut keys, &inherited)?;
        notes.extend(note_of_a_fixed_path(&keys));

        // The first session of a new root sets it up, as `init` would.
        let is_new_root = inherited.target.is_none()
            && !root.has(&Root::config_file(""))
            && !(root.has(Root::SESSIONS) && discover::has_sessions(root)?);
        let (folder, own_name) = names::split_folder(name);
        if is_new_root {
            keys.insert("edition", (live.edition.number() as i64).into());
        }
        let rank = |key: &str| HELP.iter().position(|(known, _)| *known == key);
        keys.sort_values_by(|one, _, other, _| rank(one).cmp(&rank(other)));
        let (mut config, mut change) = (new_config(), None);
        if !keys.is_empty() {
            let file = Root::config_file(if is_new_root { "" } else { folder });
            claim_input(root, &file)?;
            let mut edited = edit::Edited::open(root, &file)?;
            edited.set((!is_new_root).then_some(own_name), &keys)?;
            config.assume(&file, &edited.text());
            change = Some((file, edited.text()));
        }
        let mut settings = config.settings_of(name)?;
        for HiddenValue { name, value } in passed {
            Arc::make_mut(&mut settings).set_unless_set(name, value);
        }
        Ok(Self { settings, added: keys.to_string(), notes, change, is_new_root })
    }

    pub fn draft(&self, root: &Root) -> Result<Option<SettingsDraft>> {
        let Some((file, text)) = self.change.clone() else { return Ok(None) };
        let draft = root.draft(&file, &[&text])?;
        Ok(Some(SettingsDraft { draft, file, is_new_root: self.is_new_root }))
    }
}

impl SettingsDraft {
    /// Gives the file's path.
    pub fn put_in_place(self, root: &Root) -> Result<String> {
        self.draft.replace()?;
        for (file, text) in save::files_of_a_root().into_iter().filter(|_| self.is_new_root) {
            if !root.has(&file) {
                root.draft(&file, &[text])?.create()?;
            }
        }
        Ok(self.file)
    }
}

/// A session runs in the root, so a command from another folder has its files spelled out.
fn from_the_root(live: &Settings, root: &Root) -> Result<Settings> {
    let mut settings = live.clone();
    if let Some(Target::Other(other)) = &live.target {
        let spelled_out = |(index, word): (usize, String)| {
            let path = other.folder.join(&word);
            let is_there = index > 0 && !word.is_empty() && !live.sandbox && path.exists();
            if is_there { path.components().as_path().display().to_string() } else { word }
        };
        let words = other.command_for(live, root)?.into_iter().enumerate().map(spelled_out);
        settings.replace_target(Target::Command(words.collect()));
        settings.args = Default::default();
    }
    Ok(settings)
}

/// Moves each variable that is the caller's own, or a secret, from `env` to `pass_env`. Gives them
/// with their values.
fn pass_callers_values(
    keys: &mut InlineTable,
    inherited: &Settings,
    caller: &Caller,
    notes: &mut Vec<String>,
) -> Vec<HiddenValue> {
    let mut passed = Vec::new();
    let Some(env) = keys.get_mut("env").and_then(Value::as_inline_table_mut) else { return passed };
    env.retain(|name, value| {
        let Some(value) = value.as_str() else { return true };
        if inherited.value_of(name) == Some(value) {
            return false;
        }
        let is_callers = caller.value_of(name) == Some(value)
            || names_a_secret(name)
            || caller.secrets().any(|secret| value.contains(&secret.value));
        let is_passed = is_callers && HiddenValue::is_long_enough(value);
        passed.extend(is_passed.then(|| HiddenValue { name: name.into(), value: value.into() }));
        !is_passed
    });
    env.fmt();
    if env.is_empty() {
        keys.remove("env");
    }
    if !passed.is_empty() {
        let names = Vec::from_iter(passed.iter().map(|variable| variable.name.as_str()));
        let list = keys.entry("pass_env").or_insert(Array::new().into()).as_array_mut();
        list.into_iter().for_each(|list| list.extend(names.iter().copied()));
        notes.push(format!(
            "`pass_env` stands for the value of {}, so set that wherever the session runs",
            names.join(", ")
        ));
    }
    passed
}

fn make_portable(keys: &mut InlineTable, root: &Root) {
    let inside = format!("{}/", root.path().display());
    for (key, value) in keys.iter_mut() {
        if WITH_PLACEHOLDERS.contains(&key.get()) {
            change_texts(value, &|text| match format!("{text}/") == inside {
                true => "{root}".into(),
                false => text.replace(&inside, "{root}/"),
            });
        } else if WITH_PATHS.contains(&key.get()) {
            change_texts(value, &|text| text.strip_prefix(&inside).unwrap_or(text).into());
        }
    }
}

/// The path stays as it was given, since a program may behave otherwise under another name.
fn note_of_a_fixed_path(keys: &InlineTable) -> Option<String> {
    let program = keys.get("command")?.as_array()?.get(0)?.as_str()?;
    let is_usual = ["/bin/", "/usr/bin/"].iter().any(|folder| program.starts_with(folder));
    (program.starts_with('/') && !is_usual)
        .then(|| format!("`command` has the path {program}, which another machine may lack"))
}

fn change_texts(value: &mut Value, change: &dyn Fn(&str) -> String) {
    match value {
        Value::String(text) => {
            let decor = text.decor().clone();
            *value = change(text.value()).into();
            *value.decor_mut() = decor;
        }
        Value::Array(items) => items.iter_mut().for_each(|item| change_texts(item, change)),
        Value::InlineTable(table) => table.iter_mut().for_each(|(_, it)| change_texts(it, change)),
        _ => {}
    }
}
