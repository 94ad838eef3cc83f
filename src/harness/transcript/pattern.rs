//! A user's regular expression, compiled once however many sessions use it.

use std::collections::HashMap;
use std::sync::Arc;

use regex_automata::meta::{self, Regex};
use regex_automata::util::syntax;

use crate::harness::support::error::{Error, Result};
use crate::harness::support::interrupt;
use crate::harness::support::visible::excerpt;

/// Reading a pattern takes thousands of times its length in memory.
const MAX_LENGTH: usize = 64 << 10;
/// The memory of all compiled patterns together.
const MAX_MEMORY: usize = 512 << 20;

pub type Pattern = Arc<Regex>;

/// The patterns compiled so far.
#[derive(Default)]
pub struct Patterns {
    compiled: HashMap<String, Pattern>,
    memory: usize,
}

impl Patterns {
    /// A pattern for bytes, in which `^` and `$` match at each line.
    pub fn compile(&mut self, text: &str) -> Result<Pattern> {
        if let Some(pattern) = self.compiled.get(text) {
            return Ok(Arc::clone(pattern));
        }
        interrupt::check()?;
        if text.len() > MAX_LENGTH {
            return Err(Error::new("the pattern is over the limit of 64 KiB", "split it up"));
        }
        let regex = Regex::builder()
            .configure(meta::Config::new().utf8_empty(false))
            .syntax(syntax::Config::new().utf8(false).multi_line(true))
            .build(text)
            .map_err(|error| explain(text, &error))?;
        self.memory += regex.memory_usage();
        if self.memory > MAX_MEMORY {
            return Err(Error::new(
                "the patterns together need more than the limit of 512 MiB",
                "use fewer different patterns, or begin them with (?-u) to match only ASCII",
            ));
        }
        let pattern = Arc::new(regex);
        self.compiled.insert(text.to_owned(), Arc::clone(&pattern));
        Ok(pattern)
    }

    /// Compiles a pattern that matches only at the very end.
    pub fn compile_at_end(&mut self, text: &str) -> Result<Pattern> {
        self.compile(text)?;
        // The line break ends any comment in `text`, and `(?x)` makes it mean nothing otherwise.
        self.compile(&format!("(?:{text}(?x)\n)\\z"))
    }
}

fn explain(text: &str, error: &meta::BuildError) -> Error {
    let text = excerpt(text, 200);
    let Some(mistake) = error.syntax_error().map(ToString::to_string) else {
        return Error::new(
            format_args!("the pattern `{text}` needs more than the limit of 10 MiB"),
            "use smaller counts in {}, or begin it with (?-u) to match only ASCII",
        );
    };
    let cause = mistake.lines().last().unwrap_or_default().trim_start_matches("error: ");
    Error::new(
        format_args!("bad pattern `{text}`: {cause}"),
        r"put \ before any of . + * ? ( ) [ ] { } | ^ $ that is meant as itself",
    )
}
