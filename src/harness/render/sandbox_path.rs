//! Hides the path of a sandbox in edition 2, even where it is wrapped, boxed or cut short.

use memchr::memmem;

use super::pieces::{self, Replacement, same_length};
use crate::harness::corpus::placeholders::{SANDBOX_NAME, SANDBOX_SHOWN, SHORT_PREFIX};
use crate::harness::transcript::SandboxPaths;
use crate::harness::transcript::tracked::Tracked;

pub fn hide(mut text: Tracked, sandbox: &SandboxPaths, is_screen: bool) -> Tracked {
    for find in [whole, wrapped, starts, ends, random_names] {
        let found = find(&text.text, sandbox);
        text = pieces::replace(text, found, is_screen);
    }
    text
}

fn whole(text: &[u8], sandbox: &SandboxPaths) -> Vec<Replacement> {
    shown_for(text, sandbox.path())
}

fn random_names(text: &[u8], sandbox: &SandboxPaths) -> Vec<Replacement> {
    shown_for(text, sandbox.parent_name.as_bytes())
}

fn shown_for(text: &[u8], wanted: &[u8]) -> Vec<Replacement> {
    memmem::find_iter(text, wanted)
        .map(|at| (at..at + wanted.len(), SANDBOX_SHOWN.into()))
        .collect()
}

fn wrapped(text: &[u8], sandbox: &SandboxPaths) -> Vec<Replacement> {
    pieces::boxed(text, sandbox.path(), SANDBOX_SHOWN)
}

/// Paths that lack their end.
fn starts(text: &[u8], sandbox: &SandboxPaths) -> Vec<Replacement> {
    let path = sandbox.path();
    let parent = path.len() - SANDBOX_NAME.len() - 1;
    let fixed = &path[..parent - sandbox.parent_name.len() + SHORT_PREFIX.len()];
    let replacement = |at: usize| match same_length(text[at..].iter(), path.iter()) {
        length if length == fixed.len() => None,
        length if length == parent || length == parent + 1 => {
            Some((at..at + parent, format!("{SANDBOX_SHOWN}/..")))
        }
        length => Some((at..at + length, SANDBOX_SHOWN.into())),
    };
    memmem::find_iter(text, fixed).filter_map(replacement).collect()
}

/// Paths that lack their start, down to the sandbox's name alone.
fn ends(text: &[u8], sandbox: &SandboxPaths) -> Vec<Replacement> {
    let above = &sandbox.path()[..sandbox.path().len() - SANDBOX_NAME.len()];
    let replacement = |at: usize| {
        let length = same_length(text[..at].iter().rev(), above.iter().rev());
        let start = if length > 1 { at - length } else { at };
        (start..at + SANDBOX_NAME.len(), SANDBOX_SHOWN.into())
    };
    memmem::find_iter(text, SANDBOX_NAME).map(replacement).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn hidden(random: &str, text: impl Fn(&str) -> String) -> String {
        let parent_name = format!("{SHORT_PREFIX}{random}_");
        let path = format!("/tmp/{parent_name}/{SANDBOX_NAME}");
        let text = Tracked { text: text(&path).into(), places: Vec::new() };
        let sandbox = SandboxPaths { spellings: vec![path], parent_name };
        String::from_utf8(hide(text, &sandbox, true).text).unwrap()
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
        fn a_boxed_path_leaves_no_trace_and_the_box_whole(names in ["[a-zA-Z0-9]{14}"; 2], width in 12..60usize, indent in 0..30usize) {
            let boxed = |path: &str| -> String {
                let text = format!("{}{path}/file {path}", ".".repeat(indent));
                let rows = text.as_bytes().chunks(width).map(|row| str::from_utf8(row).unwrap());
                rows.map(|row| format!("menu │ {row:width$} │\n")).collect()
            };
            let [one, other] = names.map(|name| hidden(&name, boxed));
            prop_assert_eq!(&one, &other);
            prop_assert_eq!(one.matches(SANDBOX_SHOWN).count(), 2);
            prop_assert!(one.lines().all(|row| row.chars().count() == width + 9), "{}", one);
        }
    }
}
