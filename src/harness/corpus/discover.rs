//! Finds the sessions under a root.

use super::config::Config;
use super::walk::walk;
use super::{Root, Session, names};
use crate::harness::support::error::{Error, Result};

/// What is under `sessions/`, found without reading any settings.
pub struct Listing {
    /// The files are in name order.
    files: Vec<SessionFile>,
    folders: Vec<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SessionFile {
    name: String,
    extension: &'static str,
}

impl Listing {
    /// Having no sessions is an error.
    pub fn of(root: &Root) -> Result<Self> {
        let listing = Self::of_any(root)?;
        if listing.files.is_empty() {
            return Err(Error::new(
                format_args!("there are no sessions in {}", root.join(Root::SESSIONS).display()),
                "add a NAME.in file of typed lines or a NAME.keys file of keys, or run `session-runner record NAME`",
            ));
        }
        Ok(listing)
    }

    fn of_any(root: &Root) -> Result<Self> {
        let mut files = Vec::new();
        let mut folders = Vec::new();
        walk(root, Root::SESSIONS, |path, entry| {
            if entry.file_type().is_dir() {
                folders.push(path.to_owned());
                return Ok(());
            }
            let Some((name, extension)) = names::split_extension(path) else {
                return check_not_misnamed(path);
            };
            if !entry.file_type().is_file() {
                let cause = format!("{} is not a regular file", Root::under_sessions(path));
                return Err(Error::new(cause, "remove or rename it"));
            }
            files.push(SessionFile { name: name.to_owned(), extension });
            Ok(())
        })?;
        files.sort_unstable();
        if let Some([one, other]) = files.windows(2).find(|pair| pair[0].name == pair[1].name) {
            let [one, other] =
                [one, other].map(|file| Root::session_file(&file.name, file.extension));
            let cause = format!("{one} and {other} would share one golden");
            return Err(Error::new(cause, "rename one of them"));
        }
        Ok(Self { files, folders })
    }

    /// The names come in order.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.files.iter().map(|file| file.name.as_str())
    }

    /// Reads every `session.toml`, so that a mistake shows even in a folder without sessions.
    pub fn into_sessions(self, config: &mut Config) -> Result<Vec<Session>> {
        for folder in &self.folders {
            config.load(folder)?;
        }
        let mut sessions = Vec::with_capacity(self.files.len());
        for SessionFile { name, extension } in self.files {
            let settings = config.settings_of(&name)?;
            sessions.push(Session { name, extension, settings });
        }
        Ok(sessions)
    }
}

pub fn has_sessions(root: &Root) -> Result<bool> {
    Ok(!Listing::of_any(root)?.files.is_empty())
}

/// Every session, in name order. Having none is an error.
pub fn all_sessions(config: &mut Config) -> Result<Vec<Session>> {
    Listing::of(config.root())?.into_sessions(config)
}

/// The session of exactly this name, found without a walk.
pub fn one_session(config: &mut Config, name: &str) -> Result<Option<Session>> {
    if !names::is_valid(name) {
        return Ok(None);
    }
    let Some(extension) = config.root().extension_of(name) else { return Ok(None) };
    Ok(Some(Session { name: name.to_owned(), extension, settings: config.settings_of(name)? }))
}

/// A session or its settings under a name that an editor or a slip gave it must not go unnoticed.
fn check_not_misnamed(path: &str) -> Result<()> {
    let (_, file_name) = names::split_folder(path);
    let meant = match file_name.to_lowercase().as_str() {
        _ if file_name == Root::CONFIG_NAME => return Ok(()),
        "session.toml" | "sessions.toml" | "session.toml.txt" => Root::CONFIG_NAME,
        lower if lower.ends_with(".in.txt") || lower.ends_with(".keys.txt") => {
            &file_name[..file_name.len() - ".txt".len()]
        }
        _ if file_name.to_ascii_lowercase().ends_with(".keys") => &file_name.to_ascii_lowercase(),
        _ => return Ok(()),
    };
    Err(Error::new(
        format_args!("{} would be ignored", Root::under_sessions(path)),
        format_args!("rename it to {meant}"),
    ))
}
