//! Reads the files that a folder had in a git revision. It never touches the index or the work tree.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use super::error::{Error, OrBug, Result};

const MODE_OF_A_LINK: &str = "120000";

pub struct OldFolder {
    /// The id of each file, by its path below the folder.
    files: BTreeMap<String, String>,
    links: Vec<String>,
    /// git knows a file by this, and then its path below the folder.
    prefix: String,
    git: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl OldFolder {
    /// The folder `name` of `parent` need not exist any more, nor have existed then.
    pub fn open(parent: &Path, name: &str, revision: &str) -> Result<Self> {
        // git follows no link in the paths that it is given, so it starts in the real folder.
        let folder = parent.join(name);
        let (start, below) =
            if folder.is_dir() { (&*folder, String::new()) } else { (parent, format!("{name}/")) };
        let tree = tree_of(start, revision)?;
        let listing = output_of(start, &["ls-tree", "-r", "-z", &tree, &format!("./{below}")])?;
        let mut files = BTreeMap::new();
        let mut links = Vec::new();
        for entry in listing.split_terminator('\0') {
            let (about, path) = entry.split_once('\t').or_bug()?;
            let path = path.strip_prefix(&below).unwrap_or(path).to_owned();
            match about.split(' ').collect::<Vec<&str>>()[..] {
                [MODE_OF_A_LINK, ..] => links.push(path),
                [_, "blob", id] => _ = files.insert(path, id.to_owned()),
                _ => {}
            }
        }
        let mut reader = git_in(start);
        reader.args(["cat-file", "--batch", "--follow-symlinks"]);
        reader.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut git = reader.spawn().map_err(cannot_start)?;
        let requests = git.stdin.take().or_bug()?;
        let answers = BufReader::new(git.stdout.take().or_bug()?);
        Ok(Self { files, links, prefix: format!("{tree}:./{below}"), git, requests, answers })
    }

    /// The paths of its files and its links.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().chain(&self.links).map(String::as_str)
    }

    /// Gives at most `limit` bytes of a file, or `None` if there was no such file.
    pub fn read(&mut self, path: &str, limit: usize) -> Result<Option<Vec<u8>>> {
        // To find a path, git reads each of its folders whole, so only links are asked for that way.
        let is_linked = || self.links.iter().any(|link| Path::new(path).starts_with(link));
        let request = match self.files.get(path) {
            Some(id) => id.clone(),
            None if is_linked() && !path.contains('\n') => [&self.prefix, path].concat(),
            None => return Ok(None),
        };
        self.ask_for(&request, limit).map_err(|error| {
            Error::new(
                format_args!("git cannot read the old version of {path}: {error}"),
                "fetch the revision again, or check the repository with `git fsck`",
            )
        })
    }

    fn ask_for(&mut self, request: &str, limit: usize) -> io::Result<Option<Vec<u8>>> {
        self.requests.write_all(format!("{request}\n").as_bytes())?;
        let mut heading = String::new();
        self.answers.read_line(&mut heading)?;
        let size = heading.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok());
        let Some(size) = size else {
            let is_just_absent = request.starts_with(&self.prefix) && !heading.is_empty();
            return is_just_absent.then_some(None).ok_or(io::ErrorKind::NotFound.into());
        };
        let mut answer = self.answers.by_ref().take(size + 1);
        let mut contents = Vec::new();
        answer.by_ref().take(size.min(limit as u64)).read_to_end(&mut contents)?;
        io::copy(&mut answer, &mut io::sink())?;
        if answer.limit() > 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        // A link that leads nowhere, or out of the repository, has an answer of another kind.
        Ok((heading.split(' ').nth(1) == Some("blob")).then_some(contents))
    }
}

impl Drop for OldFolder {
    fn drop(&mut self) {
        let _ = self.git.kill();
        let _ = self.git.wait();
    }
}

fn tree_of(folder: &Path, revision: &str) -> Result<String> {
    output_of(folder, &["rev-parse", "--git-dir"])?;
    let id_of = |name: &str| {
        let id = output_of(folder, &["rev-parse", "--verify", "--end-of-options", name]).ok()?;
        Some(id.trim_end().to_owned())
    };
    // The two steps are for a name such as `:/fix`, which would take the suffix for a part of itself.
    id_of(revision).and_then(|id| id_of(&format!("{id}^{{tree}}"))).ok_or_else(|| {
        Error::new(
            format_args!("git knows no revision `{revision}`"),
            "name one commit, branch or tag, before any filter; a shallow clone may have to fetch it",
        )
    })
}

fn output_of(folder: &Path, args: &[&str]) -> Result<String> {
    let output = git_in(folder).args(args).output().map_err(cannot_start)?;
    if !output.status.success() {
        return Err(Error::new(
            format_args!("git has failed: {}", String::from_utf8_lossy(&output.stderr).trim_end()),
            "keep the goldens in a git repository that you can read",
        ));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn git_in(folder: &Path) -> Command {
    let mut git = Command::new("git");
    // A hook may have these set, and git would then take `folder` for the top of the work tree.
    git.current_dir(folder).env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    git
}

fn cannot_start(error: io::Error) -> Error {
    Error::new(format_args!("cannot start git: {error}"), "install git, and put it on PATH")
}
