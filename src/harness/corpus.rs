//! Finds the root, its sessions, and the goldens that have lost theirs.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::config::{self, Config};
use super::error::{Error, Result};
use super::interrupt;
use super::ownership::OrphanTest;
use super::session::{self, Session};
use super::snapshot::store::Kind;

pub struct Corpus {
    /// In name order.
    pub sessions: Vec<Session>,
    /// In name order.
    pub orphans: Vec<StoredFile>,
}

/// A file under `snapshots/` that is named like a golden or a pending golden.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct StoredFile {
    pub name: String,
    pub kind: Kind,
    /// The path below `snapshots/`, where it is not UTF-8 and `name` cannot give it back.
    odd_path: Option<Box<Path>>,
}

impl StoredFile {
    fn below(&self) -> PathBuf {
        match &self.odd_path {
            Some(path) => path.to_path_buf(),
            None => [&self.name, self.kind.suffix()].concat().into(),
        }
    }

    /// Relative to the root.
    pub fn path(&self) -> PathBuf {
        Path::new("snapshots").join(self.below())
    }
}

/// The folder that holds `sessions/`: the one given, or the nearest from the working folder upward.
pub fn find_root(given: Option<&Path>) -> Result<PathBuf> {
    let start = given.unwrap_or(Path::new("."));
    let start = start.canonicalize().map_err(|error| Error::io("open", start.display(), &error))?;
    let levels = if given.is_some() { 1 } else { usize::MAX };
    let root = start.ancestors().take(levels).find(|folder| folder.join("sessions").is_dir());
    root.map(Path::to_owned).ok_or_else(|| {
        let or_above = if given.is_some() { "" } else { " or above it" };
        Error::new(
            format_args!("there is no sessions/ folder in {}{or_above}", start.display()),
            "make one with a .in file in it, or run `session-runner init -- COMMAND`",
        )
    })
}

impl Corpus {
    /// Walks `sessions/` and `snapshots/`. Having no sessions is an error.
    pub fn find(config: &mut Config) -> Result<Self> {
        let root = config.root().to_owned();
        let (sessions, stored) = std::thread::scope(|scope| {
            let stored = scope.spawn(|| find_stored(&root));
            (find_sessions(config), stored.join())
        });
        let (mut sessions, stored) =
            (sessions?, stored.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);

        let mut unmatched = Vec::new();
        let mut owners = sessions.iter_mut().peekable();
        for file in stored {
            while owners.next_if(|session| session.name < file.name).is_some() {}
            match owners.peek_mut() {
                Some(owner) if owner.name == file.name => {
                    owner.may_have_pending |= file.kind == Kind::Pending;
                }
                _ => unmatched.push(file),
            }
        }
        let orphans = orphans_among(unmatched, &root, &sessions)?;
        Ok(Self { sessions, orphans })
    }
}

fn orphans_among(
    mut files: Vec<StoredFile>,
    root: &Path,
    sessions: &[Session],
) -> Result<Vec<StoredFile>> {
    // Where file names ignore case, a golden spelled another way is still in use.
    files.retain(|file| session::find_extension(&root.join("sessions"), &file.name).is_none());
    if !files.is_empty() {
        let test = OrphanTest::new(root, sessions.iter().map(|session| session.name.as_str()))?;
        files.retain(|file| test.is_orphan(&file.below()));
    }
    Ok(files)
}

/// The session of exactly this name, found without a walk.
pub fn find_one(config: &mut Config, name: &str) -> Result<Option<Session>> {
    let found = session::find_extension(&config.root().join("sessions"), name);
    let Some(extension) = found.filter(|_| session::is_valid_name(name)) else { return Ok(None) };
    let settings = config.settings_of(name)?;
    Ok(Some(Session { name: name.to_owned(), extension, settings, may_have_pending: true }))
}

/// Every session, in name order. Having none is an error.
pub fn find_sessions(config: &mut Config) -> Result<Vec<Session>> {
    let mut sessions = Vec::new();
    let root = config.root().to_owned();
    walk(&root, "sessions", |path, entry| {
        if entry.file_type().is_dir() {
            return config.load(path);
        }
        let Some((name, extension)) = session::split_extension(path) else {
            return check_not_misnamed(path);
        };
        if !entry.file_type().is_file() {
            return Err(Error::new(
                format_args!("sessions/{path} is not a regular file"),
                "remove or rename it",
            ));
        }
        let settings = config.settings_of(name)?;
        sessions.push(Session {
            name: name.to_owned(),
            extension,
            settings,
            may_have_pending: false,
        });
        Ok(())
    })?;
    sessions.sort_unstable_by(|one, other| {
        (&one.name, one.extension).cmp(&(&other.name, other.extension))
    });
    if let Some([one, other]) = sessions.windows(2).find(|pair| pair[0].name == pair[1].name) {
        let cause = format!("{} and {} would share one golden", one.source(), other.source());
        return Err(Error::new(cause, "rename one of them"));
    }
    if sessions.is_empty() {
        let cause = format!("there are no sessions in {}", root.join("sessions").display());
        return Err(Error::new(
            cause,
            "add a NAME.in file of typed lines, or run `session-runner record NAME`",
        ));
    }
    Ok(sessions)
}

/// A session or its settings under a name that an editor or a slip gave it must not go unnoticed.
fn check_not_misnamed(path: &str) -> Result<()> {
    let file_name = path.rsplit('/').next().unwrap_or(path);
    let meant = match &*file_name.to_lowercase() {
        _ if file_name == config::FILE_NAME => return Ok(()),
        "session.toml" | "sessions.toml" | "session.toml.txt" => config::FILE_NAME,
        lower if lower.ends_with(".in.txt") => {
            file_name.rsplit_once('.').map_or(file_name, |(meant, _)| meant)
        }
        _ => return Ok(()),
    };
    Err(Error::new(
        format_args!("sessions/{path} would be ignored"),
        format_args!("rename it to {meant}"),
    ))
}

fn find_stored(root: &Path) -> Result<Vec<StoredFile>> {
    let mut stored = Vec::new();
    if root.join("snapshots").symlink_metadata().is_ok() {
        walk(root, "snapshots", |path, entry| {
            if let Some((name, kind)) = Kind::split(path)
                && !entry.file_type().is_dir()
            {
                let mut odd_path = None;
                if path.contains(char::REPLACEMENT_CHARACTER) {
                    odd_path =
                        entry.path().strip_prefix(root.join("snapshots")).ok().map(Box::from);
                }
                stored.push(StoredFile { name: name.to_owned(), kind, odd_path });
            }
            Ok(())
        })?;
    }
    stored.sort_unstable();
    Ok(stored)
}

/// Visits the folder `top` under `root` and all in it, each with its path below `top`.
fn walk(
    root: &Path,
    top: &str,
    mut visit: impl FnMut(&str, &DirEntry) -> Result<()>,
) -> Result<()> {
    let folder = root.join(top);
    let is_passed_over = |name: &std::ffi::OsStr, is_folder| {
        session::is_passed_over(&name.to_string_lossy(), is_folder)
    };
    let is_wanted =
        |entry: &DirEntry| !is_passed_over(entry.file_name(), entry.file_type().is_dir());
    for entry in WalkDir::new(&folder).follow_links(true).into_iter().filter_entry(is_wanted) {
        interrupt::check()?;
        match entry {
            Ok(entry) => {
                let below =
                    entry.path().as_os_str().as_encoded_bytes().get(folder.as_os_str().len() + 1..);
                let below = String::from_utf8_lossy(below.unwrap_or_default());
                visit(
                    &if cfg!(windows) { below.replace('\\', "/").into() } else { below },
                    &entry,
                )?;
            }
            // An editor's lock file is a hidden link to nowhere.
            Err(error)
                if error
                    .path()
                    .and_then(Path::file_name)
                    .is_some_and(|name| is_passed_over(name, true)) => {}
            Err(error) => {
                let path = error.path().unwrap_or(&folder);
                let shown = path.strip_prefix(root).unwrap_or(path).display();
                return Err(match error.io_error() {
                    Some(cause) => Error::io("read", shown, cause),
                    None => {
                        Error::new(format_args!("{shown} is a symlink loop"), "remove the link")
                    }
                });
            }
        }
    }
    Ok(())
}

/// Fails if all of `sessions`, called `which` in the message, are skipped.
pub fn check_not_all_skipped(sessions: &[Session], which: &str) -> Result<()> {
    if sessions.iter().any(|session| session.settings.skip.is_none()) {
        return Ok(());
    }
    let place = sessions.first().map(|session| session.settings.origin("skip")).unwrap_or_default();
    Err(Error::new(
        format_args!("{place}{which} is skipped, so nothing would be checked"),
        "remove a `skip`",
    ))
}
