//! What the user has asked never to be pressed.

use crate::harness::corpus::keys_file::{self, MAX_STROKES};
use crate::harness::screen::input::CursorKeys;
use crate::harness::screen::{Code, Key, Modifiers};
use crate::harness::support::error::{Error, Result};
use crate::harness::transcript::Stroke;

#[derive(Clone, Default)]
pub struct Forbidden {
    /// Keys are known by their plain bytes, so that `<C-m>` is no way around `<Enter>`.
    keys: Vec<Vec<u8>>,
    kinds: Vec<&'static str>,
}

/// Each of these stands for all strokes of a kind.
const KINDS: [&str; 8] =
    ["<mouse>", "<paste>", "<burst>", "<resize>", "<wait>", "<hangup>", "<signal>", "<service>"];

impl Forbidden {
    /// Each is written like a line of a `.keys` file, and may have any of `KINDS`.
    pub fn parse(lines: &[String]) -> Result<Self> {
        let all = lines.concat();
        let kinds: Vec<&str> = KINDS.into_iter().filter(|kind| all.contains(kind)).collect();
        let all = kinds.iter().fold(all, |all, kind| all.replace(kind, ""));
        let key_of = |stroke: Stroke| {
            let remedy = format!("name keys, or for all of a kind one of {}", KINDS.join(" "));
            stroke.key().ok_or_else(|| Error::new(format_args!("<{stroke}> is no key"), remedy))
        };
        let keys = keys_file::strokes_of(&all, MAX_STROKES)?.into_iter().map(key_of);
        let keys = keys.map(|key| key.map(bytes_of)).collect::<Result<_>>()?;
        Ok(Self { keys, kinds })
    }

    pub fn allows(&self, strokes: &[Stroke]) -> bool {
        let allows = |kind: &str| !self.kinds.contains(&kind);
        strokes.iter().all(|stroke| match stroke {
            Stroke::Mouse(_) => allows("<mouse>"),
            Stroke::Resize(_) => allows("<resize>"),
            Stroke::Wait(_) => allows("<wait>"),
            Stroke::HangUp => allows("<hangup>"),
            Stroke::Signal(_, service) => {
                allows("<signal>") && (service.is_none() || allows("<service>"))
            }
            Stroke::Burst(_) if !allows("<burst>") => false,
            // Without brackets, a paste is keys.
            Stroke::Paste(text) => {
                let sent = text.replace('\n', "\r");
                let mut codes = sent.chars().filter_map(Code::of_character);
                allows("<paste>") && codes.all(|code| self.allows_key(Key::plain(code)))
            }
            _ => stroke.keys().iter().all(|key| self.allows_key(*key)),
        })
    }

    /// Many programs read a key with Alt as Esc and then that key.
    fn allows_key(&self, key: Key) -> bool {
        let without_alt = Key { modifiers: Modifiers { alt: false, ..key.modifiers }, ..key };
        ![key, without_alt].iter().any(|key| self.keys.contains(&bytes_of(*key)))
    }
}

fn bytes_of(key: Key) -> Vec<u8> {
    key.plain_bytes(CursorKeys::Normal)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_other_way_to_send_a_key_is_allowed_either() {
        let forbidden = Forbidden::parse(&["d<Enter>".into(), "<mouse><F8>".into()]).unwrap();
        let allows = |line| forbidden.allows(&keys_file::strokes_of(line, 99).unwrap());
        for line in [
            "add",
            "<A-d>",
            "<C-m>",
            "<S-Enter>",
            "<F8>",
            "<click 1,1>",
            r#"<paste "a\nb">"#,
            r#"<paste "d">"#,
        ] {
            assert!(!allows(line), "{line}");
        }
        assert!(allows(r#"D<C-d><F9><resize 9x9><paste "a">"#));
    }
}
