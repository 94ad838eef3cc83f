//! Tells a connection to something outside the session from a socket that only listens, and from
//! a pair that the program uses as a pipe. It also finds who listens at an address.

use std::collections::{HashMap, HashSet};
use std::net::{IpAddr, SocketAddr};
use std::os::fd::OwnedFd;

use rustix::net::{AddressFamily, RecvFlags, SocketFlags, SocketType, netlink, sockopt};

use super::proc::{self, ThreadId};

/// These numbers are from `linux/sock_diag.h` and `linux/unix_diag.h`.
const SOCK_DIAG_BY_FAMILY: u16 = 20;
const UDIAG_SHOW_PEER: u32 = 4;
const UNIX_DIAG_PEER: u16 = 2;
/// A state in the tables of TCP.
const LISTENING: &str = "0A";

pub struct Socket {
    pub inode: u64,
    /// This thread has it as this descriptor.
    pub owner: ThreadId,
    pub descriptor: i32,
}

impl Socket {
    /// Containers often refuse a copy, and then only the tables can be read. Each read of one takes
    /// milliseconds, however few sockets there are.
    fn copy(&self) -> Option<OwnedFd> {
        proc::copy_descriptor(self.owner.process, self.descriptor).ok()
    }

    fn is_known_to_listen(&self) -> bool {
        self.copy().is_some_and(|copy| sockopt::socket_acceptconn(copy) == Ok(true))
    }

    fn protocol(&self) -> Vec<u8> {
        let mut name = [0; 32];
        let path = format!("/proc/{}/fd/{}", self.owner.thread, self.descriptor);
        let _ = rustix::fs::getxattr(path, "system.sockprotoname", &mut name);
        name.into_iter().take_while(|&byte| byte != 0).collect()
    }

    /// Lists the inodes of the sockets that could get what is sent to an address of this machine. It
    /// returns `None` if that cannot be known.
    pub fn receivers_at(&self, address: SocketAddr) -> Option<Vec<u64>> {
        let owner = self.owner;
        let (table, must_listen) = match self.protocol().as_slice() {
            b"TCP" | b"TCPv6" | b"MPTCP" | b"MPTCPv6" => ("tcp", true),
            b"UDP" | b"UDPv6" => ("udp", false),
            _ => return None,
        };
        let tables =
            table_of(owner, table)? + &table_of(owner, &format!("{table}6")).unwrap_or_default();
        let port = format!("{:04X}", address.port());
        let rows = tables.lines().filter(|line| line.contains(&port)).filter_map(Row::parse);
        let rows: Vec<Row> = rows
            .filter(|row| row.near.1 == port && (row.state == LISTENING || !must_listen))
            .collect();
        let bound_to = |is_wanted: &dyn Fn(IpAddr) -> bool| -> Vec<u64> {
            rows.iter()
                .filter(|row| row.near_host().is_none_or(is_wanted))
                .map(|row| row.inode)
                .collect()
        };
        let exact = bound_to(&|host| host == address.ip());
        // One that is bound to every address gets only what no other listens for.
        if must_listen && !exact.is_empty() {
            return Some(exact);
        }
        Some(
            [
                exact,
                bound_to(&|host| host.is_unspecified() && (host.is_ipv6() || address.is_ipv4())),
            ]
            .concat(),
        )
    }

    /// Whether its other end is in a process that is not of `tree`, as far as that can be seen.
    /// `has_connected` tells a socket that has yet to be accepted from half a pair that is left over.
    pub fn has_peer_outside(
        &self,
        has_connected: bool,
        tree: impl Iterator<Item = ThreadId>,
    ) -> bool {
        let tables = match self.protocol().as_slice() {
            b"TCP" | b"TCPv6" => ["tcp", "tcp6"],
            b"UDP" | b"UDPv6" => ["udp", "udp6"],
            b"UNIX" | b"UNIX-STREAM" if !has_connected && peer_of(self.inode) == Some(0) => {
                return false;
            }
            b"UNIX" | b"UNIX-STREAM" => return !has_other_half(self.inode, tree),
            _ => return false,
        };
        let read = |table: &str| table_of(self.owner, table).unwrap_or_default();
        let peers = local_peers_of(self.inode, &tables.map(read).concat());
        peers.is_some_and(|peers| !sockets_of(tree).any(|held| peers.contains(&held.inode)))
    }
}

/// A line of a table of sockets of the internet.
struct Row<'a> {
    /// Each is an address and a port.
    near: (&'a str, &'a str),
    far: (&'a str, &'a str),
    state: &'a str,
    /// Whether it has sent bytes that are not yet acknowledged, or holds some back.
    is_sending: bool,
    has_unread: bool,
    inode: u64,
}

impl<'a> Row<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let cells: Vec<&str> = line.split_whitespace().collect();
        let inode = cells.get(9)?.parse().ok()?;
        let (to_send, to_read) = cells[4].split_once(':')?;
        let is_any = |count: &str| count.contains(|digit: char| digit != '0');
        Some(Self {
            is_sending: is_any(to_send),
            has_unread: is_any(to_read),
            near: cells[1].split_once(':')?,
            far: cells[2].split_once(':')?,
            state: cells[3],
            inode,
        })
    }

    /// The table has it in words of 32 bits, each in the processor's own order.
    fn near_host(&self) -> Option<IpAddr> {
        let word_at = |at: usize| {
            Some(u32::from_str_radix(self.near.0.get(at..at + 8)?, 16).ok()?.to_ne_bytes())
        };
        let words: Vec<[u8; 4]> = (0..).step_by(8).map_while(word_at).collect();
        match words[..] {
            [word] => Some(word.into()),
            _ => Some(IpAddr::from(<[u8; 16]>::try_from(words.concat()).ok()?).to_canonical()),
        }
    }
}

/// Whether one of the processes `tree` has a socket that takes connections or datagrams at `port`.
pub fn listen_at(port: u16, tree: &[u32]) -> bool {
    let asked = sockets_of(tree.iter().copied().map(ThreadId::main_of))
        .try_fold(false, |has_one: bool, socket| {
            Some(has_one || takes_any_at(&socket.copy()?, port))
        });
    asked.unwrap_or_else(|| are_listed_at(port, tree))
}

fn takes_any_at(socket: &OwnedFd, port: u16) -> bool {
    let address =
        rustix::net::getsockname(socket).ok().and_then(|it| SocketAddr::try_from(it).ok());
    address.is_some_and(|address| address.port() == port)
        && (sockopt::socket_acceptconn(socket) == Ok(true)
            || sockopt::socket_type(socket) == Ok(SocketType::DGRAM))
}

/// Does what `listen_at` does by the tables.
fn are_listed_at(port: u16, tree: &[u32]) -> bool {
    let held: Vec<u64> =
        sockets_of(tree.iter().copied().map(ThreadId::main_of)).map(|it| it.inode).collect();
    let port = format!("{port:04X}");
    let has_one = |name: &str| {
        let table = table_of(ThreadId::main_of(std::process::id()), name).unwrap_or_default();
        table.lines().filter(|line| line.contains(&port)).filter_map(Row::parse).any(|row| {
            let takes_any = row.state == LISTENING || name.starts_with("udp");
            takes_any && row.near.1 == port && held.contains(&row.inode)
        })
    };
    ["tcp", "tcp6", "udp", "udp6"].into_iter().any(has_one)
}

/// Whether the tables show bytes that either end of one of these connections has yet to get rid of.
fn may_hold_bytes_back(inodes: &[u64]) -> bool {
    let table =
        |name: &str| table_of(ThreadId::main_of(std::process::id()), name).unwrap_or_default();
    let tables = ["tcp", "tcp6"].map(table).concat();
    let rows: Vec<Row> = tables.lines().filter_map(Row::parse).collect();
    // Bytes wait for good at an end whose reader has stopped.
    let is_on_its_way = |from: &Row, to: &Row| from.is_sending && !to.has_unread;
    rows.iter().filter(|row| inodes.contains(&row.inode)).any(|own| {
        let mut peers =
            rows.iter().filter(|row| (row.near.1, row.far.1) == (own.far.1, own.near.1));
        peers.any(|peer| is_on_its_way(own, peer) || is_on_its_way(peer, own))
    })
}

/// The inodes of the Unix sockets of an abstract name, less the connections that they have accepted.
pub fn named(name: &str, owner: ThreadId) -> Option<Vec<u64>> {
    const CONNECTED: &str = "03";
    const DATAGRAMS: &str = "0002";
    let inode_of = |row: &str| {
        let cells: Vec<&str> =
            row.strip_suffix(name)?.strip_suffix(' ')?.split_whitespace().collect();
        let [_, _, _, _, kind, state, inode] = cells[..] else { return None };
        inode.parse().ok().filter(|_| state != CONNECTED || kind == DATAGRAMS)
    };
    Some(table_of(owner, "unix")?.lines().filter_map(inode_of).collect())
}

fn table_of(owner: ThreadId, name: &str) -> Option<String> {
    proc::read(owner, &format!("net/{name}"))
}

/// Finds, in the tables of internet sockets, the inodes of those that this one is connected to on
/// this machine, and of the one that listens for it. It returns `None` if the other end has closed.
fn local_peers_of(inode: u64, tables: &str) -> Option<Vec<u64>> {
    const CLOSE_WAIT: &str = "08";
    let rows: Vec<Row> = tables.lines().filter_map(Row::parse).collect();
    let Some(own) = rows.iter().find(|row| row.inode == inode) else { return Some(Vec::new()) };
    let is_peer = |row: &&Row| {
        let listens_here = row.far.1 == "0000" && own.near.0 == own.far.0;
        row.near.1 == own.far.1 && (row.far.1 == own.near.1 || listens_here)
    };
    (own.state != CLOSE_WAIT).then(|| rows.iter().filter(is_peer).map(|row| row.inode).collect())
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

/// What is known of sockets by their inodes, since finding out is slow.
#[derive(Default)]
pub struct Sockets {
    lead_outside: HashMap<u64, bool>,
    lead_to_others: HashMap<u64, bool>,
    hurried: HashSet<u64>,
}

impl Sockets {
    /// Whether the other end of a connection is in one of the processes `others`.
    pub fn leads_to(&mut self, socket: &Socket, others: impl Iterator<Item = ThreadId>) -> bool {
        let find_out = || !socket.is_known_to_listen() && !socket.has_peer_outside(true, others);
        *self.lead_to_others.entry(socket.inode).or_insert_with(find_out)
    }

    /// Whether bytes may be on their way between the sockets of `tree`, of which those `awaited` are
    /// waited for. TCP holds a small write back for up to 40 ms while both ends sleep, so each socket
    /// is told to send at once.
    pub fn may_be_in_transit(
        &mut self,
        awaited: &[u64],
        tree: impl Iterator<Item = ThreadId>,
    ) -> bool {
        let mut has_pushed = false;
        for socket in sockets_of(tree) {
            if !self.hurried.contains(&socket.inode) {
                let Some(copy) = socket.copy() else { return may_hold_bytes_back(awaited) };
                has_pushed |= sockopt::set_tcp_nodelay(copy, true).is_ok();
                self.hurried.insert(socket.inode);
            }
        }
        has_pushed
    }

    /// `tree` gives the processes of the session.
    pub fn leads_outside(&mut self, socket: &Socket, tree: impl Iterator<Item = ThreadId>) -> bool {
        *self.lead_outside.entry(socket.inode).or_insert_with(|| {
            let listed = |table: &str, inode_column: usize, column: usize| {
                listed_as(socket.owner, table, socket.inode, inode_column, column)
            };
            match socket.protocol().as_slice() {
                _ if socket.is_known_to_listen() => false,
                b"TCP" => listed("tcp", 9, 3).is_none_or(|state| state != "0A"),
                b"TCPv6" => listed("tcp6", 9, 3).is_none_or(|state| state != "0A"),
                b"UDP" | b"UDPv6" => true,
                b"UNIX" | b"UNIX-STREAM" => {
                    !has_other_half(socket.inode, tree)
                        && listed("unix", 6, 5).is_some_and(|state| state == "03")
                }
                _ => false,
            }
        })
    }
}

/// A column of the row for `inode` in a table of sockets. In `tcp` the state 0A is listening, and
/// in `unix` the state 03 is connected.
fn listed_as(
    owner: ThreadId,
    table: &str,
    inode: u64,
    inode_column: usize,
    column: usize,
) -> Option<String> {
    let inode = inode.to_string();
    table_of(owner, table)?.lines().find_map(|row| {
        let row: Vec<&str> = row.split_whitespace().collect();
        (*row.get(inode_column)? == inode).then(|| row[column].to_owned())
    })
}

fn has_other_half(inode: u64, tree: impl Iterator<Item = ThreadId>) -> bool {
    let peer = peer_of(inode);
    // Where the kernel does not say, this must do: the halves of a pair get neighbouring inodes.
    let is_other_half = |other: u64| peer.map_or(other.abs_diff(inode) == 1, |peer| peer == other);
    sockets_of(tree).any(|socket| is_other_half(socket.inode))
}

/// The inode at the other end of a Unix socket, as sock_diag(7) gives it; 0 if nobody holds that.
fn peer_of(inode: u64) -> Option<u64> {
    const LENGTH: u32 = 40;
    const ANY_STATE: u32 = u32::MAX;
    const NO_COOKIE: [u8; 8] = [0xff; 8];
    let request = [
        &LENGTH.to_ne_bytes()[..],
        &SOCK_DIAG_BY_FAMILY.to_ne_bytes(),
        &(libc::NLM_F_REQUEST as u16).to_ne_bytes(),
        &[0; 8],
        &[libc::AF_UNIX as u8, 0, 0, 0],
        &ANY_STATE.to_ne_bytes(),
        &u32::try_from(inode).ok()?.to_ne_bytes(),
        &UDIAG_SHOW_PEER.to_ne_bytes(),
        &NO_COOKIE,
    ];
    let protocol = Some(netlink::SOCK_DIAG);
    let kernel = rustix::net::socket_with(
        AddressFamily::NETLINK,
        SocketType::DGRAM,
        SocketFlags::CLOEXEC,
        protocol,
    )
    .ok()?;
    rustix::io::write(&kernel, &request.concat()).ok()?;
    let mut reply = [0; 128];
    rustix::net::recv(&kernel, &mut reply, RecvFlags::DONTWAIT).ok()?;
    // Two headers of 16 bytes, and then the first attribute: its length, its kind and its value.
    if reply[4..6] != SOCK_DIAG_BY_FAMILY.to_ne_bytes() {
        return None;
    }
    let has_peer = reply[34..36] == UNIX_DIAG_PEER.to_ne_bytes();
    Some(if has_peer { u32::from_ne_bytes(reply[36..40].try_into().ok()?).into() } else { 0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_find_only_an_own_socket_that_listens() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let client = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let ports = [listener.local_addr(), client.local_addr()].map(|it| it.unwrap().port());
        for way in [listen_at, are_listed_at] {
            assert_eq!(ports.map(|port| way(port, &[std::process::id()])), [true, false]);
            assert!(!way(ports[0], &[]));
        }
    }

    #[test]
    fn the_tables_show_a_write_that_is_held_back_but_not_one_that_waits_for_its_reader() {
        use std::io::{Read, Write};
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let mut client = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let mut server = listener.accept().unwrap().0;
        let awaited = [rustix::fs::fstat(&server).unwrap().st_ino];
        assert!(!may_hold_bytes_back(&awaited));
        // A cork holds it for a fifth of a second, which a busy machine may let pass.
        sockopt::set_tcp_cork(&client, true).unwrap();
        assert!((0..50).any(|_| {
            client.write_all(b"a").unwrap();
            let is_held = may_hold_bytes_back(&awaited);
            server.read_exact(&mut [0]).unwrap();
            is_held
        }));
        client.set_nonblocking(true).unwrap();
        while client.write(&[0; 65_536]).is_ok() {}
        assert!(!may_hold_bytes_back(&awaited));
    }
}
