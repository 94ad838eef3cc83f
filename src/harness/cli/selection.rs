//! Picks sessions by the filters on the command line.

use std::path::{Component, Path};

use super::app::App;
use crate::harness::corpus::config::Config;
use crate::harness::corpus::{GoldenKind, Root, Session, discover, names};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::wording::did_you_mean;

#[derive(clap::Args)]
pub struct Selection {
    /// Part of a session's name, or the path of a session or folder [default: all sessions]
    #[arg(value_name = "FILTER", value_hint = clap::ValueHint::AnyPath)]
    filters: Vec<String>,
}

/// What one filter stands for.
enum Choice<'a> {
    Session(String),
    /// What the names in a folder begin with.
    Folder(String),
    Part(&'a str),
}

impl Selection {
    pub fn is_everything(&self) -> bool {
        self.filters.is_empty()
    }

    pub fn add(&mut self, filters: Vec<String>) {
        self.filters.extend(filters);
    }

    /// The sessions that match any filter. A filter that matches none is an error.
    pub fn apply(&self, app: &App, root: &Root, sessions: Vec<Session>) -> Result<Vec<Session>> {
        self.apply_by(app, root, sessions, |session| &session.name)
    }

    /// Applies the selection to anything that has a session's name.
    pub fn apply_by<T>(
        &self,
        app: &App,
        root: &Root,
        mut items: Vec<T>,
        name_of: fn(&T) -> &str,
    ) -> Result<Vec<T>> {
        let mut choices = Vec::new();
        for filter in &self.filters {
            let choice = Choice::parse(root, filter);
            if !items.iter().any(|item| choice.matches(name_of(item))) {
                return Err(no_match(app, filter, items.iter().map(name_of).collect()));
            }
            choices.push(choice);
        }
        if !choices.is_empty() {
            items.retain(|item| choices.iter().any(|choice| choice.matches(name_of(item))));
        }
        Ok(items)
    }
}

/// Whether `text` is the whole name or the path of a session, or of a folder of sessions.
pub fn names_exactly(root: &Root, text: &str) -> bool {
    match Choice::parse(root, text) {
        Choice::Session(name) => root.extension_of(&name).is_some(),
        Choice::Folder(_) => true,
        // A path such as `./port` is no name, although a file could be opened by it.
        Choice::Part(name) => {
            names::is_valid(name)
                && (root.extension_of(name).is_some()
                    || root.join(Root::under_sessions(name)).is_dir())
        }
    }
}

/// The one session that `text` names: by its whole name, its path, or a part that no other has.
pub fn one_session(app: &App, config: &mut Config, text: &str) -> Result<Session> {
    if let Some(session) = discover::one_session(config, text)? {
        return Ok(session);
    }
    let all = discover::all_sessions(config)?;
    let matching = Selection { filters: vec![text.to_owned()] }.apply(app, config.root(), all)?;
    match <[Session; 1]>::try_from(matching) {
        Ok([session]) => Ok(session),
        Err(several) => Err(Error::new(
            format_args!("`{text}` matches {} sessions", several.len()),
            format_args!("give a whole name, such as `{}`", several[0].name),
        )),
    }
}

impl<'a> Choice<'a> {
    fn parse(root: &Root, text: &'a str) -> Self {
        let below = below_top_folder(root, Path::new(text))
            .or_else(|| below_top_folder(root, &root.join(text)));
        if let Some(name) = name_of_file(below.as_deref().unwrap_or(text)) {
            return Self::Session(name.to_owned());
        }
        let is_path = text.contains(std::path::is_separator)
            || Root::FOLDERS.contains(&text)
            || [".", ".."].contains(&text);
        match below {
            Some(top) if is_path && top.is_empty() => Self::Folder(top),
            Some(folder) if is_path && root.join(Root::under_sessions(&folder)).is_dir() => {
                Self::Folder(folder + "/")
            }
            Some(name) if Root::below_sessions(text).is_some() => Self::Session(name),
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
    let of_session = names::split_extension(path).map(|(name, _)| name);
    of_session.or(GoldenKind::split(path).map(|(name, _)| name))
}

/// The part of `path` below `sessions/` or `snapshots/`, if it lies there.
fn below_top_folder(root: &Root, path: &Path) -> Option<String> {
    let mut spellings = Vec::new();
    if !path.components().any(|part| part == Component::ParentDir) {
        spellings.extend(std::path::absolute(path));
    }
    spellings.extend(path.canonicalize());
    for spelling in spellings {
        for top in Root::FOLDERS {
            if let Ok(below) = spelling.strip_prefix(root.join(top)) {
                let parts: Vec<_> = below.iter().map(|part| part.to_string_lossy()).collect();
                return Some(parts.join("/"));
            }
        }
    }
    None
}

/// A mistyped command is taken for a filter, so commands are suggested too.
fn no_match(app: &App, filter: &str, names: Vec<&str>) -> Error {
    let definition = (app.definition)();
    let known = definition.get_subcommands().map(clap::Command::get_name).chain(names);
    Error::new(
        format_args!("no session matches `{filter}`"),
        did_you_mean(filter, known, "the command `list` prints their names"),
    )
}
