//! Tells a connection to something outside the session from a socket that only listens, and from
//! a pair that the program uses as a pipe.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::{FileTypeExt, MetadataExt};

use super::proc::ThreadId;

pub struct Socket {
    pub inode: u64,
    /// Of a descriptor for it, under `/proc`.
    pub path: String,
}

/// What is known of sockets by their inodes, since finding out is slow.
#[derive(Default)]
pub struct Sockets(HashMap<u64, bool>);

impl Sockets {
    /// `tree` gives the processes of the session.
    pub fn leads_outside(
        &mut self,
        socket: &Socket,
        owner: ThreadId,
        tree: impl Iterator<Item = ThreadId>,
    ) -> bool {
        *self.0.entry(socket.inode).or_insert_with(|| {
            let mut name = [0; 32];
            let _ = rustix::fs::getxattr(&socket.path, "system.sockprotoname", &mut name);
            let listed = |table: &str, inode_column: usize, column: usize| {
                listed_as(owner, table, socket.inode, inode_column, column)
            };
            match name.split(|&byte| byte == 0).next().unwrap_or_default() {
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
    let table = fs::read(format!("/proc/{}/net/{table}", owner.process)).ok()?;
    let inode = inode.to_string();
    String::from_utf8_lossy(&table).lines().find_map(|row| {
        let row: Vec<&str> = row.split_whitespace().collect();
        (*row.get(inode_column)? == inode).then(|| row[column].to_owned())
    })
}

/// The two halves of a pair get neighbouring inodes.
fn has_other_half(inode: u64, tree: impl Iterator<Item = ThreadId>) -> bool {
    let folders = tree.filter_map(|id| fs::read_dir(format!("/proc/{}/fd", id.process)).ok());
    let mut files = folders.flatten().flatten().filter_map(|entry| fs::metadata(entry.path()).ok());
    files.any(|file| file.file_type().is_socket() && file.ino().abs_diff(inode) == 1)
}
