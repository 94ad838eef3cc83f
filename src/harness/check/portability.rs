//! Finds what ties a new golden to the machine on which it is made.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use memchr::memmem;

use crate::harness::corpus::Root;
use crate::harness::os::identity;
use crate::harness::os::{HOST, USER};
use crate::harness::render::Rendering;
use crate::harness::transcript::Warning;

/// A program is told these on every machine.
const USUAL_NAMES: [&str; 2] = [USER, HOST];

static NAMES: LazyLock<Vec<(&str, String)>> = LazyLock::new(|| {
    let users = identity::user_names().into_iter().map(|name| ("your user name", name));
    let all = users.chain(identity::host_name().map(|name| ("this machine's name", name)));
    all.filter(|(_, name)| !USUAL_NAMES.contains(&name.as_str())).collect()
});

/// All that is worth a warning if `run` is to become a golden.
pub fn warnings_as_golden(run: &Rendering, root: &Root) -> BTreeSet<Warning> {
    let mut warnings = run.warnings_as_golden();
    warnings.extend(warnings_of_caller(run, root));
    warnings
}

pub fn warnings_of_caller(run: &Rendering, root: &Root) -> Vec<Warning> {
    let path = ("the root's path", root.path().to_string_lossy().into_owned());
    let files = || run.files.iter().map(|file| file.contents.bytes());
    let is_shown = |text: &str| files().chain([&run.text[..]]).any(|it| has_whole(it, text));
    let shown =
        NAMES.iter().cloned().chain([path]).filter(|(_, text)| text.len() > 1 && is_shown(text));
    shown.map(|(what, text)| Warning::NamesCaller { what, text }).collect()
}

/// Whether it stands there other than as a part of a word, or as the `{root}` of a step.
fn has_whole(text: &[u8], wanted: &str) -> bool {
    let is_of_word =
        |at: Option<usize>| at.and_then(|at| text.get(at)).is_some_and(u8::is_ascii_alphanumeric);
    memmem::find_iter(text, wanted)
        .filter(|at| !text[at.saturating_sub(1)..].starts_with(b"{root}"))
        .any(|at| !is_of_word(at.checked_sub(1)) && !is_of_word(Some(at + wanted.len())))
}
