//! Which addresses a confined run may reach: only those at which its own sockets listen.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fmt::{self, Display};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::harness::os::bounds::Bounds;
use crate::harness::os::linux::proc::{self, ThreadId};
use crate::harness::os::linux::sockets::{self, Socket};
use crate::harness::os::linux::tracing::Tracee;

#[derive(Default)]
pub struct Network {
    /// The inodes of the sockets that the run has bound or sent from.
    sockets: HashSet<u64>,
    /// The run has made Unix sockets at these paths.
    paths: HashSet<PathBuf>,
}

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

pub enum Refusal {
    /// It is not left to the kernel to say so, since a firewall may pass the port on.
    NothingListens,
    Outside,
}

impl Address {
    pub fn parse(bytes: &[u8], resolve: impl FnOnce(&Path) -> Option<PathBuf>) -> Self {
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

impl Network {
    pub fn note_path(&mut self, path: PathBuf) {
        self.paths.insert(path);
    }

    /// Takes the thread's socket to be the run's own from now on.
    pub fn check(
        &mut self,
        thread: Tracee,
        descriptor: i32,
        to: &Address,
        bounds: &Bounds,
    ) -> Result<(), Refusal> {
        let inode = proc::metadata_of(thread.0, descriptor).map(|socket| socket.ino());
        self.sockets.extend(inode);
        let owner = ThreadId::main_of(thread.0);
        let listeners = match to {
            Address::None | Address::Path(None) => return Ok(()),
            Address::Path(Some(path)) => {
                let is_own =
                    self.paths.contains(path) || bounds.own.iter().any(|it| path.starts_with(it));
                return if is_own || !path.exists() { Ok(()) } else { Err(Refusal::Outside) };
            }
            Address::Abstract(name) => sockets::named(name, owner),
            Address::Internet(address) => {
                let path = format!("/proc/{}/fd/{descriptor}", thread.0);
                inode
                    .zip(on_this_machine(*address))
                    .and_then(|(inode, to)| Socket { inode, path }.receivers_at(to, owner))
            }
            Address::Unknown => None,
        };
        match listeners {
            Some(inodes) if inodes.is_empty() => Err(Refusal::NothingListens),
            Some(inodes) if inodes.iter().all(|inode| self.sockets.contains(inode)) => Ok(()),
            _ => Err(Refusal::Outside),
        }
    }
}

fn on_this_machine(address: SocketAddr) -> Option<SocketAddr> {
    let host: IpAddr = match address.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        host => host,
    };
    host.is_loopback().then(|| (host, address.port()).into())
}
