//! insta's conventions for what a run may write.

use std::env;

use crate::harness::support::error::{Error, Result};

/// What to do with a screen that has no matching golden.
#[derive(Clone, Copy, PartialEq)]
pub enum Update {
    Nothing,
    Pending,
    Overwrite,
    /// Overwrite, and also rewrite a matching golden whose header or line ends are not as saved.
    Force,
    /// Write missing goldens, and leave changed ones pending.
    Unseen,
}

impl Update {
    pub fn from_env() -> Result<Self> {
        let in_ci = match env::var_os("CI") {
            Some(value) => !["", "0", "false"].iter().any(|no| value == *no),
            None => env::var_os("TF_BUILD").is_some(),
        };
        match &*env::var_os("INSTA_UPDATE").unwrap_or_default().to_string_lossy() {
            "" | "auto" if in_ci => Ok(Self::Nothing),
            "" | "auto" | "new" => Ok(Self::Pending),
            "always" | "1" => Ok(Self::Overwrite),
            "force" => Ok(Self::Force),
            "unseen" => Ok(Self::Unseen),
            "no" => Ok(Self::Nothing),
            other => Err(Error::new(
                format_args!("INSTA_UPDATE is `{other}`, which is no mode"),
                "set it to auto, new, always, force, unseen or no",
            )),
        }
    }
}
