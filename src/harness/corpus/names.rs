//! The rules for a session's name: its path under `sessions/`, with `/` and without an extension.

use crate::harness::os::IS_WINDOWS;

/// The extension of a new session file.
pub const USUAL_EXTENSION: &str = "in";
pub const KEYS_EXTENSION: &str = "keys";
/// The spellings of a session file's extension.
pub const EXTENSIONS: [&str; 7] =
    [USUAL_EXTENSION, KEYS_EXTENSION, "IN", "In", "iN", "KEYS", "Keys"];
/// How the name of a file of shared steps ends.
pub const STEPS_SUFFIX: &str = ".steps";
/// How the name of a folder of sandbox files ends.
pub const FILES_SUFFIX: &str = ".files";

/// Splits a path into a session's name and extension, if it is a session file's.
pub fn split_extension(path: &str) -> Option<(&str, &'static str)> {
    let (name, extension) = path.rsplit_once('.')?;
    Some((name, EXTENSIONS.into_iter().find(|known| *known == extension)?))
}

/// Splits a name into its folder, which may be empty, and its last part.
pub fn split_folder(name: &str) -> (&str, &str) {
    name.rsplit_once('/').unwrap_or(("", name))
}

/// The reverse of `split_folder`.
pub fn in_folder(folder: &str, own_name: &str) -> String {
    if folder.is_empty() { own_name.to_owned() } else { format!("{folder}/{own_name}") }
}

/// Whether the search for sessions and goldens passes over a file of this name.
pub fn is_file_passed_over(file_name: &str) -> bool {
    file_name.starts_with('.')
}

pub fn is_folder_passed_over(folder_name: &str) -> bool {
    is_file_passed_over(folder_name) || folder_name.ends_with(FILES_SUFFIX)
}

/// Whether a session of this name would be found under `sessions/`.
pub fn is_valid(name: &str) -> bool {
    let is_forbidden = |c: char| c.is_control() || (IS_WINDOWS && matches!(c, '\\' | ':'));
    let mut folders = name.split('/');
    let own_name = folders.next_back().unwrap_or_default();
    !name.contains(is_forbidden)
        && !own_name.is_empty()
        && !is_file_passed_over(own_name)
        && folders.all(|folder| !folder.is_empty() && !is_folder_passed_over(folder))
}
