//! Runs `build` commands before any session, so that a stale binary cannot pass.

use std::collections::HashSet;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::harness::config::{Settings, expand_root};
use crate::harness::error::{Error, Result};
use crate::harness::session::Session;
use crate::harness::wording::command_line;

/// Runs each different `build` of the sessions once.
pub fn all<'a>(root: &Path, sessions: impl IntoIterator<Item = &'a Session>) -> Result<()> {
    let mut built: HashSet<&[String]> = HashSet::new();
    for Session { settings, .. } in sessions {
        if !settings.build.is_empty() && built.insert(&settings.build) {
            once_per_nextest_run(root, settings)?;
        }
    }
    Ok(())
}

/// nextest gives each test a process, and one must not rebuild the binary that another is running.
fn once_per_nextest_run(root: &Path, settings: &Settings) -> Result<()> {
    let Some(run_id) = std::env::var_os("NEXTEST_RUN_ID") else { return run(root, settings) };
    let mut hasher = DefaultHasher::new();
    (run_id, root, &settings.build).hash(&mut hasher);
    let path = std::env::temp_dir().join(format!("session-runner-build-{:x}", hasher.finish()));
    let failed = |error: io::Error| Error::io("lock", path.display(), &error);
    let mut stamp =
        File::options().read(true).append(true).create(true).open(&path).map_err(failed)?;
    stamp.lock().map_err(failed)?;
    if stamp.metadata().map_err(failed)?.len() == 0 {
        run(root, settings)?;
        stamp.write_all(b"built\n").map_err(failed)?;
    }
    Ok(())
}

fn run(root: &Path, settings: &Settings) -> Result<()> {
    let words: Vec<String> = settings.build.iter().map(|word| expand_root(word, root)).collect();
    let what = format!("{}the build `{}`", settings.origin("build"), command_line(&settings.build));
    let attempt = || -> io::Result<Option<String>> {
        // A file, not a pipe: a build server that lives on would keep a pipe open.
        let mut log = tempfile::tempfile()?;
        let mut command = Command::new(super::locate(&words[0], root));
        command.args(&words[1..]).current_dir(root).stdin(Stdio::null());
        let status = command.stdout(log.try_clone()?).stderr(log.try_clone()?).status()?;
        let mut printed = Vec::new();
        log.rewind()?;
        log.take(1 << 20).read_to_end(&mut printed)?;
        let printed = String::from_utf8_lossy(&printed);
        Ok((!status.success()).then(|| format!("failed ({status})\n{printed}")))
    };
    match attempt() {
        Ok(None) => Ok(()),
        Ok(Some(failure)) => Err(Error::new(
            format_args!("{what} {}", failure.trim_end()),
            "fix the build; no session was run",
        )),
        Err(error) => Err(Error::new(
            format_args!("{what} cannot be run: {error}"),
            "install it, or correct `build`",
        )),
    }
}
