//! Reads the bytes that a terminal sends as what a person did.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::key::NAMES;
use super::mouse::{MODIFIER_SHIFT, MOVED, NO_BUTTON, OFFSET};
use super::{BLUR, FOCUS, PASTE_END, PASTE_START};
use super::{Button, Code, CursorKeys, Key, Modifiers, Motion, MouseEvent, Point, Wishes};

const ESC: u8 = 0x1b;
/// kitty numbers its keys that have no character from here on.
const PRIVATE_USE: std::ops::RangeInclusive<char> = '\u{e000}'..='\u{f8ff}';
/// The bits for Caps Lock and Num Lock among kitty's modifiers.
const LOCKS: u32 = 64 | 128;

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Key(Key),
    Mouse(MouseEvent),
    /// The text has LF between its lines.
    Paste(String),
    Focus(bool),
    Unknown(Vec<u8>),
}

/// This has every key that is not plain text, under its plain bytes. The plainest counts among keys
/// that send the same.
static KEYS: LazyLock<HashMap<Vec<u8>, Key>> = LazyLock::new(|| {
    let mut keys = HashMap::new();
    let controls = ('a'..='z').chain(" \\]^_".chars()).map(Key::ctrl);
    let named = NAMES.iter().filter(|(_, code)| !matches!(code, Code::Char(_)));
    let named_with = |bits: u8| {
        named.clone().map(move |&(_, code)| Key { code, modifiers: Modifiers::of_bits(bits) })
    };
    for key in named_with(0).chain(controls).chain((1..8).flat_map(named_with)) {
        for cursor_keys in [CursorKeys::Normal, CursorKeys::Application] {
            let bytes = key.plain_bytes(cursor_keys);
            // Alt before a control is read as that.
            if !matches!(bytes[..], [ESC, _]) {
                keys.entry(bytes).or_insert(key);
            }
        }
    }
    // Home and End as tmux, the Linux console and rxvt send them.
    for (number, letter) in [(1, 'H'), (7, 'H'), (4, 'F'), (8, 'F')] {
        keys.insert(format!("\x1b[{number}~").into(), Key::plain(Code::Cursor(letter)));
    }
    keys
});

impl Key {
    /// The plainer key that a program would take this one for, since both send the same.
    pub fn mistaken_for(self, wishes: &Wishes) -> Option<Self> {
        if self.modifiers.bits() == 0 {
            return None;
        }
        key_of(&self.bytes(wishes)).filter(|read| read.on_the_keyboard() != self.on_the_keyboard())
    }
}

/// Whether more bytes may be on their way to complete the last input.
pub fn is_unfinished(mut bytes: &[u8]) -> bool {
    while let Some(length) = length_of_first(bytes) {
        bytes = &bytes[length..];
    }
    !bytes.is_empty()
}

/// Whether they end in the middle of a paste.
pub fn is_pasting(bytes: &[u8]) -> bool {
    let last = |mark: &str| memchr::memmem::rfind(bytes, mark.as_bytes());
    last(PASTE_START) > last(PASTE_END)
}

pub fn inputs_of(mut bytes: &[u8]) -> Vec<Input> {
    let mut inputs = Vec::new();
    while !bytes.is_empty() {
        let (one, rest) = bytes.split_at(length_of_first(bytes).unwrap_or(bytes.len().min(2)));
        inputs.push(input_of(one).unwrap_or_else(|| Input::Unknown(one.to_vec())));
        bytes = rest;
    }
    inputs
}

/// Returns `None` if the first input is not whole.
fn length_of_first(bytes: &[u8]) -> Option<usize> {
    let length = match bytes {
        _ if bytes.starts_with(PASTE_START.as_bytes()) => {
            memchr::memmem::find(bytes, PASTE_END.as_bytes())? + PASTE_END.len()
        }
        [ESC, b'[', b'M', ..] => 6,
        [ESC, b'[', rest @ ..] => 3 + rest.iter().position(|byte| !(b' '..b'@').contains(byte))?,
        [ESC, b'O', ..] => 3,
        // Some terminals send Alt with an arrow so. Before any other sequence, it is the key Esc.
        [ESC, ESC, rest @ ..]
            if !matches!(rest, [] | [b'['] | [b'O', ..] | [b'[', b'A'..=b'D', ..]) =>
        {
            1
        }
        [ESC, rest @ ..] => 1 + length_of_first(rest)?,
        [first, ..] => first.leading_ones().clamp(1, 4) as usize,
        [] => return None,
    };
    (length <= bytes.len()).then_some(length)
}

fn input_of(bytes: &[u8]) -> Option<Input> {
    if let Some(pasted) = bytes.strip_prefix(PASTE_START.as_bytes()) {
        let text = str::from_utf8(pasted.strip_suffix(PASTE_END.as_bytes())?).ok()?;
        return Some(Input::Paste(text.replace("\r\n", "\n").replace('\r', "\n")));
    }
    match bytes {
        _ if bytes == FOCUS.as_bytes() => Some(Input::Focus(true)),
        _ if bytes == BLUR.as_bytes() => Some(Input::Focus(false)),
        [ESC, b'[', b'<', numbers @ .., last @ (b'M' | b'm')] => {
            mouse_event_of(&numbers_in(numbers)?, *last == b'm').map(Input::Mouse)
        }
        [ESC, b'[', b'M', shifted @ ..] => {
            let numbers = shifted.iter().map(|&byte| u32::from(byte).checked_sub(OFFSET.into()));
            mouse_event_of(&numbers.collect::<Option<Vec<u32>>>()?, false).map(Input::Mouse)
        }
        _ => key_of(bytes).map(Input::Key),
    }
}

fn mouse_event_of(numbers: &[u32], is_release: bool) -> Option<MouseEvent> {
    let &[code, column, row] = numbers else { return None };
    let [code, column, row] = [code, column, row].map(|number| u16::try_from(number).ok());
    let code = code?;
    let modifiers = Modifiers::of_bits((code >> MODIFIER_SHIFT) as u8);
    let number = code & !(MOVED | u16::from(modifiers.bits() << MODIFIER_SHIFT));
    let button = Button::ALL.into_iter().find(|button| *button as u16 == number);
    let motion = match button {
        _ if code & MOVED != 0 => Motion::Move(button),
        Some(button) if is_release => Motion::Release(button),
        Some(button) => Motion::Press(button),
        // The old encoding does not say which was let go.
        None if number == NO_BUTTON => Motion::Release(Button::Left),
        None => return None,
    };
    Some(MouseEvent { motion, modifiers, at: Point { column: column?, row: row? } })
}

fn key_of(bytes: &[u8]) -> Option<Key> {
    if let Some(key) = KEYS.get(bytes) {
        return Some(*key);
    }
    match bytes {
        [ESC, b'[', numbers @ .., last] => modern_key_of(&numbers_in(numbers)?, *last),
        [ESC, rest @ ..] => {
            let mut key = key_of(rest)?;
            key.modifiers.alt = true;
            Some(key)
        }
        _ => Code::of_character(str::from_utf8(bytes).ok()?.parse().ok()?).map(Key::plain),
    }
}

fn modern_key_of(numbers: &[u32], last: u8) -> Option<Key> {
    let (number, held) = match *numbers {
        [27, held, number] if last == b'~' => return modern_key_of(&[number, held], b'u'),
        [] => (1, 1),
        [number] => (number, 1),
        [number, held] => (number, held),
        _ => return None,
    };
    let code = match last {
        b'u' => Code::of_character(char::from_u32(number).filter(|it| !PRIVATE_USE.contains(it))?)?,
        b'~' if number == 13 => Code::Function('R'),
        b'~' => Code::Numbered(number.try_into().ok()?),
        b'P'..=b'S' if number == 1 => Code::Function(last.into()),
        _ if number == 1 => Code::Cursor(last.into()),
        _ => return None,
    };
    let bits = u8::try_from(held.checked_sub(1)? & !LOCKS).ok()?;
    let key = Key { code, modifiers: Modifiers::of_bits(bits) };
    let has_name = matches!(code, Code::Char(_)) || NAMES.iter().any(|(_, named)| *named == code);
    // Keys such as Super have no name here.
    (has_name && key.modifiers.bits() == bits).then_some(key.on_the_keyboard())
}

fn numbers_in(fields: &[u8]) -> Option<Vec<u32>> {
    str::from_utf8(fields).ok()?.split_terminator(';').map(|field| field.parse().ok()).collect()
}
