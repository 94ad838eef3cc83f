//! What a cell has beside its text and style: the address of a link, and words for the looks that
//! the emulator has no flag for, such as an overline or an image.
//!
//! Both travel in the one text that a cell has for its link, with a NUL between them. No address
//! can hold a NUL.

pub const OVERLINE: &str = "overline";
/// How the word for an image begins.
pub const IMAGE: &str = "image-";
/// The words for the sizes of a row that `ESC # 3`, `4` and `6` set.
pub const ROW_SIZES: [&str; 3] = ["double-top", "double-bottom", "double-width"];

#[derive(Clone, Copy, Default)]
pub struct Tag<'a> {
    pub words: &'a str,
    pub address: &'a str,
}

impl<'a> Tag<'a> {
    pub fn of(text: &'a str) -> Self {
        let (words, address) = text.split_once('\0').unwrap_or(("", text));
        Self { words, address }
    }

    /// Where the address begins in the text of a tag that a filter may have left invalid.
    pub fn start_of_address(text: &[u8]) -> usize {
        memchr::memchr(0, text).map_or(0, |nul| nul + 1)
    }

    /// Returns `None` if there is nothing to tell.
    pub fn text(self) -> Option<String> {
        match self {
            Self { words: "", address: "" } => None,
            Self { words: "", address } => Some(address.into()),
            Self { words, address } => Some(format!("{words}\0{address}")),
        }
    }

    pub fn has(self, word: &str) -> bool {
        self.words.split(' ').any(|own| own == word)
    }

    /// Gives its text with `word` put in or taken out.
    pub fn with(self, word: &str, is_on: bool) -> Option<String> {
        let others = self.words.split_whitespace().filter(|own| *own != word);
        let words: Vec<&str> = others.chain(is_on.then_some(word)).collect();
        Tag { words: &words.join(" "), ..self }.text()
    }
}
