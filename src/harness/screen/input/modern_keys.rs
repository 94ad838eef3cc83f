//! Keys as a program gets them that has asked for kitty's keyboard protocol or for modifyOtherKeys.

use super::{Code, Key, Modifiers, Wishes};

/// The flags of kitty's protocol.
const DISAMBIGUATE: u8 = 1;
const EVENT_TYPES: u8 = 2;
const ALTERNATE_KEYS: u8 = 4;
const ALL_KEYS: u8 = 8;
const ASSOCIATED_TEXT: u8 = 16;

#[derive(Clone, Copy, PartialEq)]
enum KeyEvent {
    Press,
    Release,
}

impl Key {
    pub fn bytes(self, wishes: &Wishes) -> Vec<u8> {
        let modern = match wishes.kitty {
            0 => self.as_other_key(wishes.other_keys),
            flags => self.as_kitty_sends(flags, KeyEvent::Press),
        };
        modern.map_or_else(|| self.plain_bytes(wishes.cursor_keys), String::into_bytes)
    }

    /// Gives no bytes unless the program has asked to hear when this key is let go.
    pub fn bytes_of_release(self, wishes: &Wishes) -> Vec<u8> {
        let is_wanted = wishes.kitty & EVENT_TYPES != 0;
        let sequence = is_wanted.then(|| self.as_kitty_sends(wishes.kitty, KeyEvent::Release));
        sequence.flatten().unwrap_or_default().into_bytes()
    }

    /// Returns `None` where the plain bytes are sent, which for a release is nothing.
    fn as_kitty_sends(self, flags: u8, event: KeyEvent) -> Option<String> {
        let has = |flag: u8| flags & flag != 0;
        let Self { code, modifiers } = self.on_the_keyboard();
        let typed = self.typed();
        let is_press = event == KeyEvent::Press;
        let stays_plain = match code {
            Code::Char(_) if typed.is_some() => is_press,
            Code::Char(_) => is_press && !has(DISAMBIGUATE) && self.can_be_sent_plain(),
            // So that `reset` can still be typed after a program has left the protocol on.
            Code::Enter | Code::Tab | Code::Backspace if modifiers.bits() == 0 => true,
            Code::Esc if modifiers.bits() == 0 => is_press && !has(DISAMBIGUATE),
            _ => !has(DISAMBIGUATE | EVENT_TYPES),
        };
        if stays_plain && !has(ALL_KEYS) {
            return None;
        }
        let (number, last) = match code {
            // With its own letter, F3 could be taken for a report of the cursor's place.
            Code::Function('R') => (13, '~'),
            Code::Cursor(letter) | Code::Function(letter) => (1, letter),
            Code::Numbered(number) => (number.into(), '~'),
            _ => (u32::from(code.character()?), 'u'),
        };
        let mut fields = [number.to_string(), String::new(), String::new()];
        if let Code::Char(lower) = code
            && has(ALTERNATE_KEYS)
            && let Some(upper) = upper_case_of(lower).filter(|_| modifiers.shift)
        {
            fields[0] += &format!(":{}", u32::from(upper));
        }
        if modifiers.bits() != 0 || !is_press {
            fields[1] = format!("{}{}", 1 + modifiers.bits(), if is_press { "" } else { ":3" });
        }
        if let Some(typed) = typed.filter(|_| is_press && has(ASSOCIATED_TEXT)) {
            fields[2] = u32::from(typed).to_string();
        }
        Some(match fields.join(";").trim_end_matches(';') {
            "1" if last != 'u' => format!("\x1b[{last}"),
            fields => format!("\x1b[{fields}{last}"),
        })
    }

    /// Returns `None` where xterm sends the plain bytes.
    fn as_other_key(self, level: u8) -> Option<String> {
        // Only a Shift that is written counts, so that a capital which is typed as text stays text.
        let Self { code, modifiers } =
            if self.text().is_some() { self } else { self.on_the_keyboard() };
        let Modifiers { ctrl, alt, shift } = modifiers;
        let is_changed = match (level, code) {
            _ if level == 0 || modifiers.bits() == 0 => false,
            (_, Code::Tab) if shift && (level == 1 || (!ctrl && !alt)) => false,
            (_, Code::Backspace) if ctrl && !shift && !alt => false,
            (1, Code::Char(_)) => ctrl && !self.can_be_sent_plain(),
            (1, Code::Enter | Code::Tab) => (ctrl || shift) && !alt,
            (1, _) => false,
            (_, Code::Char(character)) => {
                ctrl || alt || character == ' ' || ('@'..='~').contains(&character)
            }
            _ => true,
        };
        let character = code.character().filter(|_| is_changed)?;
        let sent = upper_case_of(character).filter(|_| shift).unwrap_or(character);
        Some(format!("\x1b[27;{};{}~", 1 + modifiers.bits(), u32::from(sent)))
    }

    /// Spells a capital as its small letter and Shift. Ctrl takes no notice of the case.
    pub(super) fn on_the_keyboard(self) -> Self {
        let Code::Char(written) = self.code else { return self };
        let is_its_lower_case = |lower: &char| upper_case_of(*lower) == Some(written);
        let Some(lower) = written.to_lowercase().next().filter(is_its_lower_case) else {
            return self;
        };
        let shift = self.modifiers.shift || !self.modifiers.ctrl;
        Self { code: Code::Char(lower), modifiers: Modifiers { shift, ..self.modifiers } }
    }

    /// The character that it types, with Shift or without.
    pub(super) fn typed(self) -> Option<char> {
        let Modifiers { ctrl, alt, shift } = self.modifiers;
        let Code::Char(character) = self.code else { return None };
        (!ctrl && !alt).then(|| upper_case_of(character).filter(|_| shift).unwrap_or(character))
    }
}

/// Returns `None` unless it is one other character.
fn upper_case_of(character: char) -> Option<char> {
    let mut upper = character.to_uppercase();
    upper.next().filter(|first| *first != character && upper.len() == 0)
}
