//! Follows which of a program's sockets await a reply from outside.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::transfers::{self, Transfer};
use crate::harness::os::linux::call::is_interruption;
use crate::harness::os::linux::proc::{self, ThreadId, socket_at};
use crate::harness::os::linux::seccomp::Only;
use crate::harness::os::linux::sockets::Socket;
use crate::harness::os::linux::tracer::{AtExit, Caller, Filter, Handler, Plan, Row, row};
use crate::harness::support::error::Result;

/// This call makes a socket for a network.
pub const ROWS: &[Row<()>] =
    &[row(libc::SYS_socket, (), &[Only::OneOf(0, &[libc::AF_INET, libc::AF_INET6])])];

/// Each socket is known by its inode.
#[derive(Default)]
pub struct Connections {
    /// These have connected or written, and not read since. Each comes with a descriptor for it.
    awaiting: BTreeMap<u64, (ThreadId, i32)>,
    requests: u64,
    have_connected: HashSet<u64>,
    /// Finding this out is slow, so it is kept.
    leads_outside: HashMap<u64, bool>,
    /// The socket of each thread that is in a watched call.
    in_use: HashMap<u32, u64>,
}

pub enum Awaiting {
    Nothing,
    /// The number differs for each request.
    Reply(u64),
    /// Bytes between two of the program's own sockets have just been sent on their way.
    Unknown,
}

/// The C library tries a daemon that is seldom there whenever it looks a user up.
fn connects_to_nothing(caller: &Caller) -> bool {
    let mut address = [0; size_of::<libc::sockaddr_un>()];
    let length = address.len().min(caller.int(2) as usize);
    caller.thread().read(caller.call.args[1], &mut address[..length]);
    let (family, path) = address.split_at(2);
    let path = path.split(|&byte| byte == 0).next().unwrap_or_default();
    let path = Path::new(std::ffi::OsStr::from_bytes(path));
    family == (libc::AF_UNIX as u16).to_ne_bytes() && path.is_absolute() && !path.exists()
}

impl Handler for Connections {
    fn enter(&mut self, caller: &mut Caller) -> Result<Plan> {
        let transfer = caller.kind_in(transfers::ROWS);
        let opens_socket = match transfer {
            Some(Transfer::Connects) => !connects_to_nothing(caller),
            Some(Transfer::Accepts) => true,
            _ => caller.kind_in(ROWS).is_some(),
        };
        if let Some(plan) = caller.lacks(Filter::Transfers).filter(|_| opens_socket) {
            return Ok(plan);
        }
        let Some(transfer @ (Transfer::Reads(0) | Transfer::Writes | Transfer::Connects)) =
            transfer
        else {
            return Ok(Plan::Pass);
        };
        let Some(socket) = caller.socket() else { return Ok(Plan::Pass) };
        if transfer == Transfer::Connects {
            self.have_connected.insert(socket);
            self.leads_outside.remove(&socket);
        }
        if transfer != Transfer::Reads(0) && self.leads_outside.get(&socket) != Some(&false) {
            self.awaiting.insert(socket, (caller.id, caller.int(0)));
            self.requests += 1;
        }
        if transfer == Transfer::Writes {
            return Ok(Plan::Pass);
        }
        self.in_use.insert(caller.id.thread, socket);
        Ok(Plan::Watch(caller.call))
    }

    fn exit(&mut self, caller: &mut Caller, result: i64) -> AtExit {
        let unfinished = [libc::EAGAIN, libc::EINPROGRESS, libc::EALREADY, libc::EISCONN];
        let is_over = !is_interruption(result) && !unfinished.contains(&(-result as i32));
        let has_connected = caller.call.number == libc::SYS_connect && result >= 0;
        if let Some(socket) =
            self.in_use.remove(&caller.id.thread).filter(|_| is_over && !has_connected)
        {
            self.awaiting.remove(&socket);
        }
        AtExit::Result(result)
    }

    fn note_gone(&mut self, thread: ThreadId) {
        self.in_use.remove(&thread.thread);
    }
}

impl Connections {
    /// Every thread must be asleep. `tree` has the first thread of each process.
    pub fn awaited(&mut self, tree: impl Iterator<Item = ThreadId> + Clone) -> Awaiting {
        let mut has_pushed = false;
        self.awaiting.retain(|&inode, &mut (owner, descriptor)| {
            let owner = ThreadId::main_of(owner.process);
            let is_still_there = socket_at(owner, descriptor) == Some(inode);
            let place = is_still_there.then_some((owner, descriptor));
            let Some((owner, descriptor)) = place.or_else(|| find(inode, tree.clone())) else {
                self.leads_outside.remove(&inode);
                return false;
            };
            *self.leads_outside.entry(inode).or_insert_with(|| {
                let socket =
                    Socket { inode, path: format!("/proc/{}/fd/{descriptor}", owner.process) };
                let has_connected = self.have_connected.remove(&inode);
                let leads_outside = socket.has_peer_outside(owner, has_connected, tree.clone());
                has_pushed |= !leads_outside && send_at_once(owner, descriptor);
                leads_outside
            })
        });
        match self.awaiting.is_empty() {
            _ if has_pushed => Awaiting::Unknown,
            true => Awaiting::Nothing,
            false => Awaiting::Reply(self.requests),
        }
    }
}

fn find(inode: u64, mut tree: impl Iterator<Item = ThreadId>) -> Option<(ThreadId, i32)> {
    tree.find_map(|owner: ThreadId| {
        let mut descriptors = proc::descriptors_of(owner.process);
        Some((owner, descriptors.find(|&it| socket_at(owner, it) == Some(inode))?))
    })
}

/// TCP would hold a small write back for up to 40 ms of real time, while both ends seem to sleep.
fn send_at_once(owner: ThreadId, descriptor: i32) -> bool {
    let socket = proc::copy_descriptor(owner.process, descriptor);
    socket.and_then(|socket| rustix::net::sockopt::set_tcp_nodelay(socket, true)).is_ok()
}
