//! Tells a connection to something outside the session from a socket that only listens, and from
//! a pair that the program uses as a pipe. It also finds who listens at an address.

mod diagnosis;
mod tables;
mod transit;

use std::net::{IpAddr, SocketAddr};
use std::os::fd::OwnedFd;

use rustix::net::{SocketType, sockopt};

use super::proc::{self, ThreadId};
use diagnosis::peer_of;
pub use tables::named;
use tables::{CLOSE_WAIT, LISTENING, Row};
pub use transit::Transit;

pub struct Socket {
    pub inode: u64,
    /// This thread has it as this descriptor.
    pub owner: ThreadId,
    pub descriptor: i32,
}

#[derive(Clone, Copy, PartialEq)]
enum Protocol {
    Tcp,
    MultipathTcp,
    Udp,
    Unix,
    Other,
}

impl Socket {
    /// Lists the inodes of the sockets that could get what is sent to an address of this machine. It
    /// returns `None` if that cannot be known.
    pub fn receivers_at(&self, address: SocketAddr) -> Option<Vec<u64>> {
        let (table, must_listen) = match self.protocol() {
            Protocol::Tcp | Protocol::MultipathTcp => ("tcp", true),
            Protocol::Udp => ("udp", false),
            Protocol::Unix | Protocol::Other => return None,
        };
        let mut rows = tables::rows_of(table, self.owner)?;
        rows.retain(|row| {
            row.near.port() == address.port() && (row.state == LISTENING || !must_listen)
        });
        let bound_to = |is_wanted: &dyn Fn(IpAddr) -> bool| -> Vec<u64> {
            rows.iter().filter(|row| is_wanted(row.near.ip())).map(|row| row.inode).collect()
        };
        let exact = bound_to(&|host| host == address.ip());
        // One that is bound to every address gets only what no other listens for.
        if must_listen && !exact.is_empty() {
            return Some(exact);
        }
        let to_all =
            bound_to(&|host| host.is_unspecified() && (host.is_ipv6() || address.is_ipv4()));
        Some([exact, to_all].concat())
    }

    /// Whether its other end is in a process that is not of `tree`, as far as that can be seen.
    /// `has_connected` tells a socket that has yet to be accepted from half a pair that is left over.
    /// A connection of TCP that stays inside is given to `transit`.
    pub fn has_peer_outside(
        &self,
        has_connected: bool,
        tree: impl Iterator<Item = ThreadId>,
        transit: &mut Transit,
    ) -> bool {
        let protocol = self.protocol();
        let table = match protocol {
            Protocol::Tcp => "tcp",
            Protocol::Udp => "udp",
            Protocol::Unix if !has_connected && peer_of(self.inode) == Some(0) => return false,
            Protocol::Unix => return !has_other_half(self.inode, tree),
            Protocol::MultipathTcp | Protocol::Other => return false,
        };
        let rows = tables::rows_of(table, self.owner).unwrap_or_default();
        let Some(own) = rows.iter().find(|row| row.inode == self.inode) else { return true };
        let is_peer = |row: &&Row| {
            let listens_here = row.far.port() == 0 && own.near.ip() == own.far.ip();
            row.near.port() == own.far.port() && (row.far.port() == own.near.port() || listens_here)
        };
        let peers: Vec<u64> = rows.iter().filter(is_peer).map(|row| row.inode).collect();
        let is_inside = sockets_of(tree).any(|held| peers.contains(&held.inode));
        if is_inside && protocol == Protocol::Tcp {
            transit.watch([own.near, own.far]);
        }
        !is_inside && own.state != CLOSE_WAIT
    }

    /// Whether something may come through it at any time from a process that is not of `tree`. Any
    /// connection of the internet counts.
    pub fn may_lead_outside(&self, tree: impl Iterator<Item = ThreadId>) -> bool {
        match self.protocol() {
            Protocol::Tcp => !self.listens(),
            Protocol::Udp => true,
            Protocol::Unix => {
                !has_other_half(self.inode, tree)
                    && tables::is_connected_unix_socket(self.inode, self.owner)
            }
            Protocol::MultipathTcp | Protocol::Other => false,
        }
    }

    pub fn listens(&self) -> bool {
        let is_it = |row: &Row| row.inode == self.inode && row.state == LISTENING;
        match self.copy() {
            Some(copy) => sockopt::socket_acceptconn(copy) == Ok(true),
            None => tables::rows_of("tcp", self.owner).is_some_and(|rows| rows.iter().any(is_it)),
        }
    }

    /// Containers often refuse a copy, and then only the slow tables can be read.
    fn copy(&self) -> Option<OwnedFd> {
        proc::copy_descriptor(self.owner.process, self.descriptor).ok()
    }

    fn protocol(&self) -> Protocol {
        let mut name = [0; 32];
        let path = format!("/proc/{}/fd/{}", self.owner.thread, self.descriptor);
        let _ = rustix::fs::getxattr(path, "system.sockprotoname", &mut name);
        match name.split(|&byte| byte == 0).next().unwrap_or_default() {
            b"TCP" | b"TCPv6" => Protocol::Tcp,
            b"MPTCP" | b"MPTCPv6" => Protocol::MultipathTcp,
            b"UDP" | b"UDPv6" => Protocol::Udp,
            b"UNIX" | b"UNIX-STREAM" => Protocol::Unix,
            _ => Protocol::Other,
        }
    }
}

/// Whether one of the processes `tree` has a socket that takes connections or datagrams at `port`.
pub fn listen_at(port: u16, tree: &[u32]) -> bool {
    let sockets: Vec<Socket> = sockets_of(tree.iter().copied().map(ThreadId::main_of)).collect();
    let ask = |has_one: bool, socket: &Socket| Some(has_one || takes_any_at(&socket.copy()?, port));
    sockets.iter().try_fold(false, ask).unwrap_or_else(|| {
        let rows_of =
            |protocol: &str| tables::rows_of(protocol, sockets[0].owner).unwrap_or_default();
        let listeners = rows_of("tcp").into_iter().filter(|row| row.state == LISTENING);
        let mut at_port = listeners.chain(rows_of("udp")).filter(|row| row.near.port() == port);
        at_port.any(|row| sockets.iter().any(|socket| socket.inode == row.inode))
    })
}

/// Has each socket of `tree` acknowledge what it has got, so that bytes in transit need not wait for that.
pub fn acknowledge_now(tree: impl Iterator<Item = ThreadId>) {
    sockets_of(tree)
        .filter_map(|socket| socket.copy())
        .for_each(|copy| _ = sockopt::set_tcp_quickack(copy, true));
}

fn takes_any_at(socket: &OwnedFd, port: u16) -> bool {
    let address =
        rustix::net::getsockname(socket).ok().and_then(|it| SocketAddr::try_from(it).ok());
    address.is_some_and(|address| address.port() == port)
        && (sockopt::socket_acceptconn(socket) == Ok(true)
            || sockopt::socket_type(socket) == Ok(SocketType::DGRAM))
}

/// Lists the sockets that these processes hold.
fn sockets_of(tree: impl Iterator<Item = ThreadId>) -> impl Iterator<Item = Socket> {
    tree.flat_map(|owner: ThreadId| {
        let socket_at = move |descriptor: i32| {
            Some(Socket { inode: proc::socket_at(owner, descriptor)?, owner, descriptor })
        };
        proc::descriptors_of(owner.process).filter_map(socket_at)
    })
}

fn has_other_half(inode: u64, tree: impl Iterator<Item = ThreadId>) -> bool {
    let peer = peer_of(inode);
    // Where the kernel does not say, this must do: the halves of a pair get neighbouring inodes.
    let is_other_half = |other: u64| peer.map_or(other.abs_diff(inode) == 1, |peer| peer == other);
    sockets_of(tree).any(|socket| is_other_half(socket.inode))
}
