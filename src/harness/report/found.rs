//! How a session is shown that was found by a search, and has no file.

use crate::harness::support::visible::excerpt;

/// What stands for its file in a report.
pub const UNSAVED: &str = "the lines above";

/// A session's lines, numbered, and quoted so that spaces show.
pub fn numbered(lines: &[String]) -> String {
    if lines.is_empty() {
        return "   (nothing is typed)\n".into();
    }
    let mut text = String::new();
    for (index, line) in lines.iter().enumerate() {
        text += &format!("  {:>2} │ `{}`\n", index + 1, excerpt(line, 100));
    }
    text
}
