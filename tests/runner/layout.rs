//! The rules of the source layout.

use crate::project::checkout;

/// The files under `folder` of `src` whose text has any of `words`.
fn mentioning(folder: &str, words: &[&str]) -> Vec<String> {
    let source = checkout().join("src");
    let files = walkdir::WalkDir::new(source.join(folder)).into_iter().map(Result::unwrap);
    let files: Vec<_> =
        files.filter(|file| file.file_type().is_file()).map(walkdir::DirEntry::into_path).collect();
    assert!(files.len() > 5);
    let has_word = |text: String| words.iter().any(|word| text.to_lowercase().contains(word));
    let found = files.iter().filter(|file| has_word(std::fs::read_to_string(file).unwrap()));
    found.map(|file| file.strip_prefix(&source).unwrap().display().to_string()).collect()
}

#[test]
fn the_halves_know_nothing_of_each_other() {
    assert_eq!(mentioning("harness", &["maze"]), [""; 0]);
    assert_eq!(mentioning("maze", &["harness", "session_runner"]), [""; 0]);
}

#[test]
fn insta_and_similar_each_have_one_home() {
    assert_eq!(mentioning("", &[" insta::", "(insta::"]), ["harness/snapshot/store.rs"]);
    let users = mentioning("", &["similar::"]);
    assert!(!users.is_empty() && users.iter().all(|file| file.starts_with("harness/diff/")));
}
