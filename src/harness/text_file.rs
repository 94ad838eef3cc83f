//! Text files under the root: read as people save them (BOM, UTF-16, any line ends), written whole.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use super::error::{Error, Result};
use crate::atomic_file;

/// At most `limit` bytes from the start of a file that is expected to have about `expected`.
pub fn read_bytes(path: &Path, expected: usize, limit: usize) -> io::Result<Vec<u8>> {
    let mut options = File::options();
    // Opening a named pipe would otherwise wait for ever.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    let mut bytes = Vec::with_capacity(expected + 1);
    options.read(true).open(path)?.take(limit as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The text of the file `shown` under `root`, with LF line ends. It may have `limit` bytes.
pub fn read(root: &Path, shown: &str, limit: usize) -> Result<String> {
    let bytes = read_bytes(&root.join(shown), 1000, limit + 1)
        .map_err(|error| Error::io("read", shown, &error))?;
    text_of(bytes, shown, limit)
}

/// What `read` gives for a file that holds `bytes`.
pub fn text_of(bytes: Vec<u8>, shown: &str, limit: usize) -> Result<String> {
    if bytes.len() > limit {
        return Err(Error::new(
            format_args!("{shown} is over the limit of {} MiB", limit >> 20),
            "split it into smaller files",
        ));
    }
    decode(bytes).map(with_lf_line_ends).map_err(|(line, cause)| {
        Error::new(format_args!("{shown}:{line}: {cause}"), "save the file as UTF-8")
    })
}

/// A file under the root that is written but not yet in its place.
pub struct Draft {
    file: atomic_file::Draft,
    shown: String,
}

impl Draft {
    /// Writes `parts` one after another, and makes any folder that the file needs.
    pub fn new(root: &Path, shown: &str, parts: &[&str]) -> Result<Self> {
        let failed = |error: io::Error| Error::io("write", shown, &error);
        let path = root.join(shown);
        std::fs::create_dir_all(path.parent().unwrap_or(root)).map_err(failed)?;
        let fill =
            |file: &mut File| parts.iter().try_for_each(|part| file.write_all(part.as_bytes()));
        let file = atomic_file::Draft::new(&path, fill).map_err(failed)?;
        Ok(Self { file, shown: shown.to_owned() })
    }

    /// Overwrites what is there, which the caller has claimed.
    pub fn replace(self) -> Result<()> {
        self.file.replace().map_err(|error| Error::io("write", &self.shown, &error))
    }

    /// Overwrites nothing.
    pub fn create(self) -> Result<()> {
        self.file.create().map_err(|error| Error::io("write", &self.shown, &error))
    }
}

/// The line at fault, and the cause.
type Undecodable = (usize, String);

fn decode(mut bytes: Vec<u8>) -> std::result::Result<String, Undecodable> {
    match bytes.as_slice() {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err((1, "the file is UTF-32".into()));
        }
        [0xff, 0xfe, rest @ ..] => return decode_utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => return decode_utf16(rest, u16::from_be_bytes),
        _ => {}
    }
    // A tool that adds a BOM without looking leaves two.
    let boms = bytes.chunks(3).take_while(|chunk| *chunk == "\u{feff}".as_bytes()).count();
    bytes.drain(..3 * boms);
    if bytes.len() >= 4 && memchr::memchr_iter(0, &bytes).count() * 3 > bytes.len() {
        return Err((1, "the file is full of NUL bytes, like UTF-16 without a BOM".into()));
    }
    String::from_utf8(bytes).map_err(|error| {
        let (valid, rest) = error.as_bytes().split_at(error.utf8_error().valid_up_to());
        let cause = format!(
            "the byte 0x{:02X} is not UTF-8; the file may be Latin-1 or Windows-1252",
            rest[0]
        );
        (line_after(valid), cause)
    })
}

fn decode_utf16(
    bytes: &[u8],
    unit: fn([u8; 2]) -> u16,
) -> std::result::Result<String, Undecodable> {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let damaged =
        |text: &str| (line_after(text.as_bytes()), "the UTF-16 text is damaged".to_owned());
    let mut text = String::new();
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| damaged(&text))?);
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(damaged(&text)) }
}

fn with_lf_line_ends(text: String) -> String {
    if !text.contains('\r') {
        return text;
    }
    if !text.contains('\n') {
        return text.replace('\r', "\n");
    }
    let lines: Vec<&str> = text.split('\n').map(|line| line.trim_end_matches('\r')).collect();
    lines.join("\n")
}

/// The number of the line on which the text that follows `before` stands.
pub fn line_after(before: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', before).count() + 1
}
