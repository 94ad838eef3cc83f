//! Reads the tables of sockets under `/proc`. One of TCP takes milliseconds, however few sockets there are.

use std::net::{IpAddr, SocketAddr};

use crate::harness::os::linux::proc::{self, ThreadId};

/// These are states in the tables of TCP.
pub const LISTENING: &str = "0A";
pub const CLOSE_WAIT: &str = "08";
/// This is a state in the table of Unix sockets.
const CONNECTED: &str = "03";

/// A line of a table of sockets of the internet.
pub struct Row {
    pub near: SocketAddr,
    pub far: SocketAddr,
    pub state: String,
    pub inode: u64,
}

/// Lists the sockets of `tcp` or `udp`, in both versions of IP. It returns `None` if that cannot be known.
pub fn rows_of(protocol: &str, owner: ThreadId) -> Option<Vec<Row>> {
    let table = |version: &str| proc::read(owner, &format!("net/{protocol}{version}"));
    let tables = table("")? + &table("6").unwrap_or_default();
    Some(tables.lines().filter_map(row_in).collect())
}

/// The inodes of the Unix sockets of an abstract name, less the connections that they have accepted.
pub fn named(name: &str, owner: ThreadId) -> Option<Vec<u64>> {
    const DATAGRAMS: &str = "0002";
    let inode_of = |row: &str| {
        let cells: Vec<&str> =
            row.strip_suffix(name)?.strip_suffix(' ')?.split_whitespace().collect();
        let [_, _, _, _, kind, state, inode] = cells[..] else { return None };
        inode.parse().ok().filter(|_| state != CONNECTED || kind == DATAGRAMS)
    };
    Some(proc::read(owner, "net/unix")?.lines().filter_map(inode_of).collect())
}

pub fn is_connected_unix_socket(inode: u64, owner: ThreadId) -> bool {
    let inode = inode.to_string();
    let is_it = |row: &str| row.split_whitespace().skip(5).take(2).eq([CONNECTED, &inode]);
    proc::read(owner, "net/unix").is_some_and(|table| table.lines().any(is_it))
}

fn row_in(line: &str) -> Option<Row> {
    let mut cells = line.split_whitespace();
    let (near, far, state) = (cells.nth(1)?, cells.next()?, cells.next()?);
    let inode = cells.nth(5)?.parse().ok()?;
    Some(Row { near: address_in(near)?, far: address_in(far)?, state: state.into(), inode })
}

/// A table has a host in words of 32 bits, each in the processor's own order.
fn address_in(cell: &str) -> Option<SocketAddr> {
    let (host, port) = cell.split_once(':')?;
    let word_at =
        |at: usize| Some(u32::from_str_radix(host.get(at..at + 8)?, 16).ok()?.to_ne_bytes());
    let words: Vec<[u8; 4]> = (0..).step_by(8).map_while(word_at).collect();
    let host = match words[..] {
        [word] => word.into(),
        _ => IpAddr::from(<[u8; 16]>::try_from(words.concat()).ok()?).to_canonical(),
    };
    Some(SocketAddr::new(host, u16::from_str_radix(port, 16).ok()?))
}
