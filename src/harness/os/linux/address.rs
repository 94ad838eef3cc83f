//! The address of a socket, as a system call gives it.

use std::ffi::OsStr;
use std::fmt::{self, Display};
use std::net::{IpAddr, SocketAddr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::call::Call;
use super::paths::resolve;
use super::tracing::Tracee;

pub enum Address {
    /// There is none, or it is the kernel's.
    None,
    Internet(SocketAddr),
    /// The path is `None` if its folder is missing.
    Path(Option<PathBuf>),
    /// The name is spelled as in `/proc`.
    Abstract(String),
    Unknown,
}

impl Address {
    /// Reads the address that a call of `connect` names.
    pub fn of_connect(thread: Tracee, Call { args, .. }: &Call) -> Self {
        Self::read(thread, args[1], args[2], true)
    }

    /// Reads `length` bytes at the place `at` in a thread's memory.
    pub fn read(thread: Tracee, at: u64, length: u64, follows_link: bool) -> Self {
        let mut bytes = [0; size_of::<libc::sockaddr_storage>()];
        let length = if at == 0 { 0 } else { bytes.len().min(length as u32 as usize) };
        if thread.read(at, &mut bytes[..length]) < length {
            return Self::Unknown;
        }
        Self::parse(&bytes[..length], |path| resolve(thread, libc::AT_FDCWD, path, follows_link))
    }

    fn parse(bytes: &[u8], resolve: impl FnOnce(&Path) -> Option<PathBuf>) -> Self {
        let Some((&family, rest)) = bytes.split_first_chunk() else { return Self::None };
        let internet = |host: Option<IpAddr>| match (host, rest.first_chunk()) {
            (Some(host), Some(&port)) => {
                Self::Internet((host.to_canonical(), u16::from_be_bytes(port)).into())
            }
            _ => Self::Unknown,
        };
        match i32::from(u16::from_ne_bytes(family)) {
            libc::AF_UNSPEC | libc::AF_NETLINK => Self::None,
            libc::AF_INET => {
                internet(rest.get(2..).and_then(<[u8]>::first_chunk::<4>).map(|it| (*it).into()))
            }
            libc::AF_INET6 => {
                internet(rest.get(6..).and_then(<[u8]>::first_chunk::<16>).map(|it| (*it).into()))
            }
            libc::AF_UNIX => match rest.iter().position(|&byte| byte == 0).unwrap_or(rest.len()) {
                0 => Self::Abstract(String::from_utf8_lossy(rest).replace('\0', "@")),
                length => Self::Path(resolve(OsStr::from_bytes(&rest[..length]).as_ref())),
            },
            _ => Self::Unknown,
        }
    }
}

impl Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Internet(address) => address.fmt(out),
            Self::Path(Some(path)) => path.display().fmt(out),
            Self::Abstract(name) => out.write_str(name),
            _ => out.write_str("an address of an unknown kind"),
        }
    }
}
