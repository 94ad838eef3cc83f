//! Picks sessions by the filters on the command line.

use std::path::{Component, Path};

use super::app::App;
use crate::harness::corpus;
use crate::harness::error::{Error, Result};
use crate::harness::session::{self, Session};
use crate::harness::snapshot::store::Kind;
use crate::harness::wording::did_you_mean;

#[derive(clap::Args)]
pub struct Filters {
    /// Part of a session's name, or the path of a session or folder [default: all sessions]
    #[arg(value_name = "FILTER", value_hint = clap::ValueHint::AnyPath)]
    pub filters: Vec<String>,
}

/// What one filter stands for.
enum Filter<'a> {
    Session(String),
    /// What the names in a folder begin with.
    Folder(String),
    Part(&'a str),
}

impl<'a> Filter<'a> {
    fn parse(root: &Path, text: &'a str) -> Self {
        let is_path = text.contains(std::path::is_separator)
            || ["sessions", "snapshots", ".", ".."].contains(&text);
        let below = below_top_folder(root, Path::new(text))
            .or_else(|| below_top_folder(root, &root.join(text)));
        match (name_of_file(below.as_deref().unwrap_or(text)), below.as_deref()) {
            (Some(name), _) => Self::Session(name.to_owned()),
            (None, Some("")) if is_path => Self::Folder(String::new()),
            (None, Some(folder)) if is_path && root.join("sessions").join(folder).is_dir() => {
                Self::Folder(format!("{folder}/"))
            }
            (None, Some(name)) if text.starts_with("sessions/") => Self::Session(name.to_owned()),
            _ => Self::Part(text),
        }
    }

    fn matches(&self, name: &str) -> bool {
        match self {
            Self::Session(wanted) => name == wanted,
            Self::Folder(start) => name.starts_with(start),
            Self::Part(part) => name.contains(part),
        }
    }
}

/// The session name in the path of a session file or golden.
fn name_of_file(path: &str) -> Option<&str> {
    let of_session = session::split_extension(path).map(|(name, _)| name);
    of_session.or(Kind::split(path).map(|(name, _)| name))
}

/// The part of `path` below `sessions/` or `snapshots/`, if it lies there.
fn below_top_folder(root: &Path, path: &Path) -> Option<String> {
    let as_written = std::path::absolute(path)
        .ok()
        .filter(|path| !path.components().any(|part| part == Component::ParentDir));
    [as_written, path.canonicalize().ok()].into_iter().flatten().find_map(|path| {
        let below = ["sessions", "snapshots"]
            .into_iter()
            .find_map(|top| path.strip_prefix(root.join(top)).ok())?;
        Some(below.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
    })
}

impl Filters {
    /// The sessions that match any filter. A filter that matches none is an error.
    pub fn apply(&self, root: &Path, mut sessions: Vec<Session>) -> Result<Vec<Session>> {
        let filters: Vec<Filter> =
            self.filters.iter().map(|text| Filter::parse(root, text)).collect();
        for (filter, text) in filters.iter().zip(&self.filters) {
            if !sessions.iter().any(|session| filter.matches(&session.name)) {
                return Err(no_match(text, &sessions));
            }
        }
        sessions.retain(|session| {
            filters.is_empty() || filters.iter().any(|filter| filter.matches(&session.name))
        });
        Ok(sessions)
    }
}

fn no_match(text: &str, sessions: &[Session]) -> Error {
    let definition = <super::Cli as clap::CommandFactory>::command();
    let commands = definition.get_subcommands().map(clap::Command::get_name);
    let known = commands.chain(sessions.iter().map(|session| session.name.as_str()));
    Error::new(
        format_args!("no session matches `{text}`"),
        did_you_mean(text, known, "the command `list` prints their names"),
    )
}

/// The one session that `text` names: by its whole name, its path, or a part that no other has.
pub fn one(app: &mut App, text: &str) -> Result<Session> {
    if let Some(session) = corpus::find_one(&mut app.config, text)? {
        return Ok(session);
    }
    let matching = Filters { filters: vec![text.to_owned()] }
        .apply(&app.root, corpus::find_sessions(&mut app.config)?)?;
    match <[Session; 1]>::try_from(matching) {
        Ok([session]) => Ok(session),
        Err(several) => Err(Error::new(
            format_args!("`{text}` matches {} sessions", several.len()),
            format_args!("give a whole name, such as `{}`", several[0].name),
        )),
    }
}
