//! `{root}`, `{sandbox}`, `{home}` and `{port.NAME}` in the words, variables and patterns of
//! `session.toml`, and in the command of a `<run>`.

use std::borrow::Cow;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Root;
use crate::harness::transcript::{FolderKind, ServicePort};

const ROOT: &str = "{root}";
const SANDBOX: &str = "{sandbox}";
const HOME: &str = "{home}";
const LITERAL_HOME: &str = "{{home}}";

/// It also matches a shell's `${sandbox}` and the like, which are left as they are.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{root\}|\{\{home\}\}|\$?\{(?:sandbox|home|port\.[A-Za-z0-9_-]+)\}")
        .expect("the pattern is valid")
});

/// The folders and ports of one run. A placeholder for one that it lacks stays as it is.
#[derive(Clone, Copy, Default)]
pub struct Values<'a> {
    pub sandbox: Option<&'a Path>,
    pub home: Option<&'a Path>,
    pub ports: &'a [ServicePort],
}

pub fn names_sandbox(text: &str) -> bool {
    placeholders_in(text).any(|found| found == SANDBOX)
}

/// The first placeholder for a folder that is there only during a run.
pub fn folder_of_a_run_in(text: &str) -> Option<&str> {
    placeholders_in(text).find(|found| [SANDBOX, HOME].contains(found))
}

/// Lists the services whose ports `text` names.
pub fn ports_in(text: &str) -> impl Iterator<Item = &str> {
    placeholders_in(text).filter_map(service_in)
}

fn service_in(placeholder: &str) -> Option<&str> {
    placeholder.strip_prefix("{port.")?.strip_suffix('}')
}

fn placeholders_in(text: &str) -> impl Iterator<Item = &str> {
    let found = text.contains('{').then(|| PLACEHOLDER.find_iter(text));
    found.into_iter().flatten().map(|found| found.as_str())
}

pub fn expand(text: &str, root: &Root, values: Values) -> String {
    replace(text, |found, _| value_of(found, root, values))
}

/// Each value stays one piece of text to the shell, whatever quotes it stands in.
pub fn expand_for_a_shell(command: &str, root: &Root, values: Values) -> String {
    let (mut quote, mut scanned) = (None, 0);
    replace(command, |found, at| {
        quote = open_quote_after(&command[std::mem::replace(&mut scanned, at)..at], quote);
        let value = value_of(found, root, values)?;
        let Ok(Cow::Owned(word)) = shlex::try_quote(&value) else { return Some(value) };
        let quote = String::from_iter(quote);
        Some(format!("{quote}{word}{quote}"))
    })
}

/// A filter sees the screen after the paths and ports of a run have been taken out.
pub fn expand_in_filter(pattern: &str, root: &Root) -> String {
    expand_in_pattern(pattern, root, &regex::escape(ServicePort::SHOWN), |folder| {
        regex::escape(folder.shown)
    })
}

/// The setting `prompt` sees the real paths and ports of whichever run it is.
pub fn expand_in_prompt(pattern: &str, root: &Root) -> String {
    expand_in_pattern(pattern, root, "(?:[0-9]{5})", |folder| {
        format!("(?:/.*/{})", regex::escape(folder.name))
    })
}

fn expand_in_pattern(
    pattern: &str,
    root: &Root,
    port: &str,
    matching: fn(FolderKind) -> String,
) -> String {
    replace(pattern, |found, _| match found {
        SANDBOX => Some(matching(FolderKind::SANDBOX)),
        HOME => Some(matching(FolderKind::HOME)),
        _ if service_in(found).is_some() => Some(port.to_owned()),
        _ => value_of(found, root, Values::default()).map(|text| regex::escape(&text)),
    })
}

fn value_of(placeholder: &str, root: &Root, values: Values) -> Option<String> {
    let text_of = |path: &Path| path.to_string_lossy().into_owned();
    match placeholder {
        ROOT => Some(text_of(root.path())),
        SANDBOX => values.sandbox.map(text_of),
        HOME => values.home.map(text_of),
        LITERAL_HOME => Some(HOME.to_owned()),
        _ => {
            let service = service_in(placeholder)?;
            Some(values.ports.iter().find(|port| *port.service == *service)?.number.to_string())
        }
    }
}

/// All placeholders are replaced in one pass, since a path may itself hold one. `value_of` is also
/// told where each stands.
fn replace(text: &str, mut value_of: impl FnMut(&str, usize) -> Option<String>) -> String {
    if !text.contains('{') {
        return text.to_owned();
    }
    let replacement = |found: &Captures| {
        value_of(&found[0], found.get_match().start()).unwrap_or_else(|| found[0].to_owned())
    };
    PLACEHOLDER.replace_all(text, replacement).into_owned()
}

/// Tells which quote is open after a part of a shell's command, if `open` was before it.
fn open_quote_after(part: &str, mut open: Option<char>) -> Option<char> {
    let mut characters = part.chars();
    while let Some(character) = characters.next() {
        match (character, open) {
            ('\\', None | Some('"')) => _ = characters.next(),
            ('\'' | '"', None) => open = Some(character),
            _ if open == Some(character) => open = None,
            _ => {}
        }
    }
    open
}
