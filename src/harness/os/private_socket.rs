//! A Unix socket in a folder that only its user can enter. The listener keeps that folder locked, so
//! one that can be locked was left by a listener that was killed.

use std::fs::{self, DirBuilder, File, Metadata, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

const SOCKET: &str = "socket";
/// The path of a socket may have about a hundred bytes, and the rest of it needs 50.
const LONGEST_TEMP_FOLDER: usize = 50;
/// A caller that says nothing, or reads nothing, keeps the next one waiting for no longer.
const PATIENCE: Duration = Duration::from_secs(10);

pub type Connection = UnixStream;

pub struct Address(pub PathBuf);

/// Dropping it removes the folder.
pub struct Listener {
    socket: UnixListener,
    folder: PathBuf,
    _lock: File,
}

impl Address {
    /// Each user has an address of their own for a `name` of up to 16 bytes.
    pub fn named(name: &str) -> Self {
        let temp = Some(std::env::temp_dir())
            .filter(|it| it.is_absolute() && it.as_os_str().len() <= LONGEST_TEMP_FOLDER);
        let user = rustix::process::geteuid().as_raw();
        Self(temp.unwrap_or("/tmp".into()).join(format!("session-runner-{user}-{name}")))
    }

    /// Returns `None` if nobody listens.
    pub fn connect(&self) -> io::Result<Option<Connection>> {
        let connected = (self.0.symlink_metadata().and_then(|found| check_is_private(&found)))
            .and_then(|()| UnixStream::connect(self.0.join(SOCKET)));
        match connected {
            Err(error)
                if [ErrorKind::NotFound, ErrorKind::ConnectionRefused].contains(&error.kind()) =>
            {
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    /// Returns `None` if another process holds the address just now.
    pub fn listen(&self) -> io::Result<Option<Listener>> {
        match DirBuilder::new().mode(0o700).create(&self.0) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
        let Some(lock) = self.lock()? else { return Ok(None) };
        let _ = fs::remove_file(self.0.join(SOCKET));
        let socket = UnixListener::bind(self.0.join(SOCKET))?;
        Ok(Some(Listener { socket, folder: self.0.clone(), _lock: lock }))
    }

    pub fn remove_if_abandoned(&self) {
        if let Ok(Some(_lock)) = self.lock() {
            remove(&self.0);
        }
    }

    fn lock(&self) -> io::Result<Option<File>> {
        let flags = libc::O_NOFOLLOW | libc::O_DIRECTORY;
        let folder = match File::options().read(true).custom_flags(flags).open(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other?,
        };
        let found = folder.metadata()?;
        check_is_private(&found)?;
        match folder.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            other => other?,
        }
        // Its last holder may have removed it meanwhile.
        let is_still_there = self.0.symlink_metadata().is_ok_and(|now| now.ino() == found.ino());
        Ok(is_still_there.then_some(folder))
    }
}

impl Listener {
    /// Returns `None` if nobody has called in that time.
    pub fn accept(&self, longest: Duration) -> io::Result<Option<Connection>> {
        let timeout = Timespec::try_from(longest).ok();
        let wait = || poll(&mut [PollFd::new(&self.socket, PollFlags::IN)], timeout.as_ref());
        if rustix::io::retry_on_intr(wait)? == 0 {
            return Ok(None);
        }
        let (connection, _) = self.socket.accept()?;
        connection.set_read_timeout(Some(PATIENCE))?;
        connection.set_write_timeout(Some(PATIENCE))?;
        Ok(Some(connection))
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        remove(&self.folder);
    }
}

fn remove(folder: &Path) {
    let _ = fs::remove_file(folder.join(SOCKET));
    let _ = fs::remove_dir(folder);
}

/// Anyone may have made a folder of that name, to overhear what is typed.
fn check_is_private(found: &Metadata) -> io::Result<()> {
    let is_own = found.is_dir() && found.uid() == rustix::process::geteuid().as_raw();
    match is_own && found.mode() & 0o077 == 0 {
        true => Ok(()),
        false => Err(io::Error::other("it is not a folder that only you can enter")),
    }
}
