//! The caller's variables, whose values must not end up in a saved file.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::harness::support::error::{Error, Result};
use crate::harness::transcript::HiddenValue;

/// A name with one of these between its underscores is that of a secret.
const SECRET_WORDS: [&str; 9] =
    ["APIKEY", "CREDENTIALS", "KEY", "PASS", "PASSPHRASE", "PASSWD", "PASSWORD", "SECRET", "TOKEN"];
/// A shorter value may stand in a text by chance.
const SHORTEST_TO_LOOK_FOR: usize = 8;

pub struct Caller(BTreeMap<String, String>);

pub fn names_a_secret(name: &str) -> bool {
    name.to_uppercase().split('_').any(|word| SECRET_WORDS.contains(&word))
}

impl Caller {
    pub fn of_this_process() -> Self {
        let as_text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            name.into_string().ok().zip(value.into_string().ok())
        };
        Self(std::env::vars_os().filter_map(as_text).collect())
    }

    pub fn value_of(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Finds the variable that a typed secret has come from. `USER` may have its value by chance.
    pub fn name_of_secret(&self, value: &str) -> Option<&str> {
        let fits = |(name, own): &(&String, &String)| {
            *own == value && (names_a_secret(name) || value.len() >= SHORTEST_TO_LOOK_FOR)
        };
        let names = self.0.iter().filter(fits).map(|(name, _)| name.as_str());
        names.filter(|name| can_be_typed(name)).min_by_key(|name| !names_a_secret(name))
    }

    /// Lists those whose names say that they are secrets.
    pub fn secrets(&self) -> impl Iterator<Item = HiddenValue> {
        let is_secret = |(name, value): &(&String, &String)| {
            names_a_secret(name) && can_be_typed(name) && value.trim().len() >= SHORTEST_TO_LOOK_FOR
        };
        let secrets = self.0.iter().filter(is_secret);
        secrets.map(|(name, value)| HiddenValue { name: name.clone(), value: value.clone() })
    }

    /// Fails if `text`, which is called `what`, has one of those or of `typed`.
    pub fn check_no_secret_in(
        &self,
        what: &str,
        text: &str,
        typed: &[Arc<HiddenValue>],
    ) -> Result<()> {
        // A value may be a part of the name that stands for it.
        let text = typed
            .iter()
            .fold(text.to_owned(), |text, it| text.replace(&format!("<env {}>", it.name), "\n"));
        let mut all = self.secrets().map(Arc::new).chain(typed.iter().cloned());
        let is_shown = |it: &Arc<HiddenValue>| {
            crate::harness::render::hidden_in(&text, std::slice::from_ref(it)) != text
        };
        let Some(shown) = all.find(is_shown) else { return Ok(()) };
        Err(Error::new(
            format_args!("nothing was saved, since {what} would hold the value of {}", shown.name),
            "give the program a secret by `pass_env` or by typing it, and hide it on the screen with `filters`",
        ))
    }
}

fn can_be_typed(name: &str) -> bool {
    name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
}
