//! Hides the paths of a run's folders, even where they are wrapped, boxed or cut short.

use memchr::memmem;

use super::pieces::{self, Replacement, same_length};
use crate::harness::transcript::tracked::Tracked;
use crate::harness::transcript::{FolderKind, FolderPaths};

type Search = fn(&[u8], &FolderPaths) -> Vec<Replacement>;

/// Each is done for all folders before the next, since two folders may share the start of their paths.
const SEARCHES: [Search; 5] = [whole, wrapped, starts, ends, random_names];

pub fn hide(mut text: Tracked, folders: &[&FolderPaths], is_screen: bool) -> Tracked {
    for search in SEARCHES {
        for folder in folders {
            let found = search(&text.text, folder);
            text = pieces::replace(text, found, is_screen);
        }
    }
    text
}

pub fn are_in(text: &[u8], folders: &[&FolderPaths]) -> bool {
    folders.iter().any(|folder| SEARCHES.iter().any(|search| !search(text, folder).is_empty()))
}

fn whole(text: &[u8], folder: &FolderPaths) -> Vec<Replacement> {
    shown_for(text, folder.path(), folder.kind)
}

fn random_names(text: &[u8], folder: &FolderPaths) -> Vec<Replacement> {
    shown_for(text, &folder.parent_name, folder.kind)
}

fn shown_for(text: &[u8], wanted: &str, kind: FolderKind) -> Vec<Replacement> {
    memmem::find_iter(text, wanted).map(|at| (at..at + wanted.len(), kind.shown.into())).collect()
}

fn wrapped(text: &[u8], folder: &FolderPaths) -> Vec<Replacement> {
    pieces::boxed(text, folder.path().as_bytes(), folder.kind.shown)
}

/// Paths that lack their end.
fn starts(text: &[u8], folder: &FolderPaths) -> Vec<Replacement> {
    let FolderKind { name, prefix_above, shown } = folder.kind;
    let path = folder.path().as_bytes();
    let parent = path.len() - name.len() - 1;
    let fixed = &path[..parent - folder.parent_name.len() + prefix_above.len()];
    let replacement = |at: usize| match same_length(text[at..].iter(), path.iter()) {
        length if length == fixed.len() => None,
        length if length == parent || length == parent + 1 => {
            Some((at..at + parent, format!("{shown}/..")))
        }
        length => Some((at..at + length, shown.into())),
    };
    memmem::find_iter(text, fixed).filter_map(replacement).collect()
}

/// Paths that lack their start, down to the folder's name alone.
fn ends(text: &[u8], folder: &FolderPaths) -> Vec<Replacement> {
    let FolderKind { name, shown, .. } = folder.kind;
    let above = &folder.path().as_bytes()[..folder.path().len() - name.len()];
    let replacement = |at: usize| {
        let length = same_length(text[..at].iter().rev(), above.iter().rev());
        let start = if length > 1 { at - length } else { at };
        (start..at + name.len(), shown.into())
    };
    memmem::find_iter(text, name).map(replacement).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const SANDBOX_NAME: &str = FolderKind::SANDBOX.name;
    const KINDS: [FolderKind; 3] = [FolderKind::SANDBOX, FolderKind::HOME, FolderKind::TEMPORARY];

    fn hidden(random: &str, text: impl Fn(&str) -> String) -> String {
        hidden_of(0, random, text)
    }

    fn hidden_of(index: usize, random: &str, text: impl Fn(&str) -> String) -> String {
        let folders = KINDS.map(|kind| {
            let parent_name = format!("{}{random}_", kind.prefix_above);
            FolderPaths {
                kind,
                spellings: vec![format!("/tmp/{parent_name}/{}", kind.name)],
                parent_name,
            }
        });
        let text = Tracked { text: text(folders[index].path()).into(), places: Vec::new() };
        String::from_utf8(hide(text, &folders.each_ref(), true).text).unwrap()
    }

    #[test]
    fn a_part_of_the_path_is_hidden_too() {
        for (part, shown) in [
            (0..42, "[sandbox]"),
            (0..12, "[sandbox]"),
            (15..42, "[sandbox]"),
            (0..23, "[sandbox]/.."),
            (0..4, "/tmp"),
        ] {
            assert_eq!(
                hidden("abcdefghijklmn", |path| format!("…{}…", &path[part.clone()])),
                format!("…{shown}…")
            );
        }
    }

    #[test]
    fn two_ends_that_share_letters_are_both_hidden() {
        let random = format!("{:x>14}", &SANDBOX_NAME[SANDBOX_NAME.len() - 3..]);
        let text = |_: &str| format!("{SANDBOX_NAME}_/{SANDBOX_NAME}");
        assert_eq!(hidden(&random, text), "[sandbox][sandbox]");
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(300))]

        #[test]
        fn a_boxed_path_leaves_no_trace_and_the_box_whole(names in ["[a-zA-Z0-9]{14}"; 2], width in 12..60usize, indent in 0..30usize, kind in 0..3usize) {
            let boxed = |path: &str| -> String {
                let text = format!("{}{path}/file {path}", ".".repeat(indent));
                let rows = text.as_bytes().chunks(width).map(|row| str::from_utf8(row).unwrap());
                rows.map(|row| format!("menu │ {row:width$} │\n")).collect()
            };
            let [one, other] = names.map(|name| hidden_of(kind, &name, boxed));
            prop_assert_eq!(&one, &other);
            prop_assert_eq!(one.matches(KINDS[kind].shown).count(), 2);
            prop_assert!(one.lines().all(|row| row.chars().count() == width + 9), "{}", one);
        }
    }
}
