//! Text files: read as people save them (BOM, UTF-16, any line ends), and written whole.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use encoding_rs::UTF_8;

use super::error::{Error, Result};
use crate::atomic_file;

/// Reads at most `limit` bytes from the start of a file that is expected to have about `expected`.
pub fn read_bytes(path: &Path, expected: usize, limit: usize) -> io::Result<Vec<u8>> {
    let mut options = File::options();
    // Opening a named pipe would otherwise wait for ever.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    let mut bytes = Vec::with_capacity(expected + 1);
    options.read(true).open(path)?.take(limit as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The text of a file of at most `limit` bytes, with LF line ends. Messages call it `shown`.
pub fn read(path: &Path, shown: &str, limit: usize) -> Result<String> {
    let bytes =
        read_bytes(path, 1000, limit + 1).map_err(|error| Error::io("read", shown, &error))?;
    text_of(&bytes, shown, limit)
}

/// What `read` gives for a file that holds `bytes`.
pub fn text_of(bytes: &[u8], shown: &str, limit: usize) -> Result<String> {
    if bytes.len() > limit {
        return Err(Error::new(
            format_args!("{shown} is over the limit of {} MiB", limit >> 20),
            "split it into smaller files",
        ));
    }
    let (text, encoding, has_errors) = UTF_8.decode(bytes);
    if has_errors {
        let valid = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let line = line_after(valid.as_bytes());
        return Err(Error::new(
            format_args!("{shown}:{line}: the text is not valid {}", encoding.name()),
            "save the file as UTF-8",
        ));
    }
    // A tool that adds a BOM without looking leaves two. In UTF-16, goldens have the second as text.
    let text = if encoding == UTF_8 { text.trim_start_matches('\u{feff}') } else { &text };
    Ok(with_lf_line_ends(text))
}

fn with_lf_line_ends(text: &str) -> String {
    if !text.contains('\r') {
        return text.to_owned();
    }
    if !text.contains('\n') {
        return text.replace('\r', "\n");
    }
    let mut result = String::with_capacity(text.len());
    for line in text.split('\n') {
        result.push_str(line.trim_end_matches('\r'));
        result.push('\n');
    }
    result.pop();
    result
}

/// The number of the line on which the text that follows `before` stands.
pub fn line_after(before: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', before).count() + 1
}

/// The text after the last LF.
pub fn last_line(text: &[u8]) -> &[u8] {
    &text[memchr::memrchr(b'\n', text).map_or(0, |lf| lf + 1)..]
}

/// A file that is written but not yet in its place.
pub struct Draft {
    file: atomic_file::Draft,
    shown: String,
}

impl Draft {
    /// Writes `parts` one after another, and makes any folder that the file needs.
    pub fn new(path: &Path, shown: &str, parts: &[&str]) -> Result<Self> {
        let failed = |error: io::Error| Error::io("write", shown, &error);
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder).map_err(failed)?;
        }
        let fill = |file: &mut File| {
            for part in parts {
                file.write_all(part.as_bytes())?;
            }
            Ok(())
        };
        let file = atomic_file::Draft::new(path, fill).map_err(failed)?;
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
