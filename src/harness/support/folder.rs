//! Copies the files that a run starts with, and gives them the same modes on every machine.

use std::path::Path;
use std::{fs, io};

use walkdir::WalkDir;

use super::interrupt;

/// Copies what is in `from`, if that exists, into `to`. Links become copies, so that a program
/// cannot write through one to the original. One that leads nowhere stays a link.
pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return Ok(());
    }
    for entry in WalkDir::new(from).follow_links(true) {
        if interrupt::is_raised() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let copy_of =
            |path: &Path| path.strip_prefix(from).map(|it| to.join(it)).map_err(io::Error::other);
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => match error.path().filter(|path| path.is_symlink() && !path.exists()) {
                Some(link) => {
                    copy_link(link, &copy_of(link)?)?;
                    continue;
                }
                None => return Err(error.into()),
            },
        };
        let copy = copy_of(entry.path())?;
        if entry.file_type().is_dir() {
            if copy.is_symlink() {
                fs::remove_file(&copy)?;
            }
            fs::create_dir_all(&copy)?;
            set_usual_mode(&copy, from)?;
        } else if entry.file_type().is_file() {
            copy_file(entry.path(), &copy)?;
        }
    }
    Ok(())
}

#[allow(unused_variables, reason = "no executable runs on some systems")]
fn copy_link(from: &Path, to: &Path) -> io::Result<()> {
    let _ = fs::remove_file(to);
    #[cfg(unix)]
    std::os::unix::fs::symlink(fs::read_link(from)?, to)?;
    Ok(())
}

/// It takes the place of an earlier copy.
pub fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    let _ = fs::remove_file(to);
    fs::copy(from, to)?;
    set_usual_mode(to, from)
}

/// Whether its owner may execute it, which is all that git records of a mode.
#[cfg(unix)]
pub fn is_executable(path: &Path) -> io::Result<bool> {
    use std::os::unix::fs::PermissionsExt;
    Ok(path.metadata()?.permissions().mode() & 0o100 != 0)
}

/// 755 if `like` is executable, and otherwise 644.
#[allow(unused_variables, reason = "some systems have no modes")]
pub fn set_usual_mode(path: &Path, like: &Path) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        fs::set_permissions(
            path,
            fs::Permissions::from_mode(if is_executable(like)? { 0o755 } else { 0o644 }),
        )?;
    }
    Ok(())
}
