//! `{root}`, `{sandbox}` and `{home}` in the words, variables and patterns of `session.toml`.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Root;
use crate::harness::transcript::FolderKind;

const ROOT: &str = "{root}";
const SANDBOX: &str = "{sandbox}";
const HOME: &str = "{home}";
const LITERAL_HOME: &str = "{{home}}";

/// It also matches a shell's `${sandbox}` and `${home}`, which are left as they are.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{root\}|\{\{home\}\}|\$?\{(?:sandbox|home)\}").expect("the pattern is valid")
});

/// The folders of one run. A placeholder for one that it lacks stays as it is.
#[derive(Clone, Copy, Default)]
pub struct Folders<'a> {
    pub sandbox: Option<&'a Path>,
    pub home: Option<&'a Path>,
}

pub fn names_sandbox(text: &str) -> bool {
    placeholders_in(text).any(|found| found == SANDBOX)
}

/// The first placeholder that has a value only during a run.
pub fn folder_of_a_run_in(text: &str) -> Option<&str> {
    placeholders_in(text).find(|found| [SANDBOX, HOME].contains(found))
}

fn placeholders_in(text: &str) -> impl Iterator<Item = &str> {
    let found = text.contains('{').then(|| PLACEHOLDER.find_iter(text));
    found.into_iter().flatten().map(|found| found.as_str())
}

pub fn expand(text: &str, root: &Root, folders: Folders) -> String {
    let sandbox = folders.sandbox.map_or(SANDBOX.into(), Path::to_string_lossy);
    let home = folders.home.map_or(HOME.into(), Path::to_string_lossy);
    replace(text, [&root.path().to_string_lossy(), &sandbox, &home, HOME])
}

/// A filter sees the screen after the paths of a run's folders have been taken out.
pub fn expand_in_filter(pattern: &str, root: &Root) -> String {
    expand_in_pattern(pattern, root, |folder| regex::escape(folder.shown))
}

/// The setting `prompt` sees the real paths of whichever folders a run has.
pub fn expand_in_prompt(pattern: &str, root: &Root) -> String {
    expand_in_pattern(pattern, root, |folder| format!("(?:/.*/{})", regex::escape(folder.name)))
}

fn expand_in_pattern(pattern: &str, root: &Root, matching: fn(FolderKind) -> String) -> String {
    let root = regex::escape(&root.path().to_string_lossy());
    let [sandbox, home] = [FolderKind::SANDBOX, FolderKind::HOME].map(matching);
    replace(pattern, [&root, &sandbox, &home, &regex::escape(HOME)])
}

/// All placeholders are replaced in one pass, since a path may itself hold one.
fn replace(text: &str, [root, sandbox, home, literal_home]: [&str; 4]) -> String {
    if !text.contains('{') {
        return text.to_owned();
    }
    let value_of = |found: &Captures| match &found[0] {
        ROOT => root.to_owned(),
        SANDBOX => sandbox.to_owned(),
        HOME => home.to_owned(),
        LITERAL_HOME => literal_home.to_owned(),
        other => other.to_owned(),
    };
    PLACEHOLDER.replace_all(text, value_of).into_owned()
}
