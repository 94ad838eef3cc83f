//! Which addresses a confined run may reach: only those at which its own sockets listen.

use std::collections::HashSet;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use crate::harness::os::bounds::Bounds;
use crate::harness::os::linux::address::Address;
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

pub enum Refusal {
    /// It is not left to the kernel to say so, since a firewall may pass the port on.
    NothingListens,
    Outside,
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
            Address::Internet(address) => inode
                .zip(on_this_machine(*address))
                .and_then(|(inode, to)| Socket { inode, owner, descriptor }.receivers_at(to)),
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
