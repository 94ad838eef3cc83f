//! `{root}` and `{sandbox}` in the words, variables and patterns of `session.toml`.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Root;

/// The name of every sandbox. Only the folder above it is random.
pub const SANDBOX_NAME: &str = "sandbox-of-session";
/// How the name of that folder begins in edition 2.
pub const SHORT_PREFIX: &str = "sr-";
/// What a golden shows for the path of the sandbox.
pub const SANDBOX_SHOWN: &str = "[sandbox]";
const ROOT: &str = "{root}";
const SANDBOX: &str = "{sandbox}";

/// It also matches a shell's `${sandbox}`, which is left as it is.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{root\}|\$?\{sandbox\}").expect("the pattern is valid"));

pub fn names_sandbox(text: &str) -> bool {
    text.contains(SANDBOX) && PLACEHOLDER.find_iter(text).any(|found| found.as_str() == SANDBOX)
}

pub fn expand(text: &str, root: &Root, sandbox: Option<&Path>) -> String {
    let sandbox = sandbox.map_or(SANDBOX.into(), Path::to_string_lossy);
    replace(text, &root.path().to_string_lossy(), &sandbox)
}

/// For a filter, which sees the screen after the sandbox's path has been taken out.
pub fn expand_in_filter(pattern: &str, root: &Root) -> String {
    replace(pattern, &regex::escape(&root.path().to_string_lossy()), &regex::escape(SANDBOX_SHOWN))
}

/// For `prompt`, which sees the real path of whichever sandbox a run has.
pub fn expand_in_prompt(pattern: &str, root: &Root) -> String {
    let any_sandbox = format!("(?:/.*/{})", regex::escape(SANDBOX_NAME));
    replace(pattern, &regex::escape(&root.path().to_string_lossy()), &any_sandbox)
}

/// In one pass, since a path may itself hold a placeholder.
fn replace(text: &str, root: &str, sandbox: &str) -> String {
    if !text.contains('{') {
        return text.to_owned();
    }
    let value_of = |found: &Captures| match &found[0] {
        ROOT => root.to_owned(),
        SANDBOX => sandbox.to_owned(),
        other => other.to_owned(),
    };
    PLACEHOLDER.replace_all(text, value_of).into_owned()
}
