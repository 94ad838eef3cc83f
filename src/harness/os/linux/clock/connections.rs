//! Follows a program's sockets: their timeouts, and which of them await a reply from outside.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;
use std::time::Duration;

use super::caller::{Caller, Plan};
use super::calls::SOCKET_TIMEOUTS;
use super::time::Unit;
use crate::harness::os::linux::proc::{self, ThreadId};
use crate::harness::os::linux::processor::is_interruption;
use crate::harness::os::linux::sockets::Socket;

/// Each is known by its inode.
#[derive(Default)]
pub struct Connections {
    /// Those that have connected or written, and not read since; each with a descriptor for it.
    awaiting: BTreeMap<u64, (ThreadId, i32)>,
    requests: u64,
    have_connected: HashSet<u64>,
    /// Finding this out is slow.
    leads_outside: HashMap<u64, bool>,
    /// The kernel is not told of these.
    timeouts: HashMap<(u64, Way), Duration>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Way {
    In,
    Out,
}

/// What a call does with a socket.
#[derive(Clone, Copy)]
pub enum Use {
    Read,
    Write,
    Connect,
    Accept,
    SetTimeout(Way, Duration),
    GetTimeout(Way),
}

pub enum Awaited {
    Nothing,
    /// The number differs for each request.
    Reply(u64),
    /// Bytes between two of the program's own sockets have just been sent on their way.
    Unknown,
}

pub fn socket_at(owner: ThreadId, descriptor: i32) -> Option<u64> {
    let file = proc::metadata_of(owner.thread, descriptor)?;
    file.file_type().is_socket().then(|| file.ino())
}

/// The C library tries a daemon that is seldom there whenever it looks a user up.
pub fn connects_to_nothing(caller: &Caller) -> bool {
    let mut address = [0; size_of::<libc::sockaddr_un>()];
    let length = address.len().min(caller.int(2) as usize);
    caller.thread().read(caller.call.args[1], &mut address[..length]);
    let (family, path) = address.split_at(2);
    let path = path.split(|&byte| byte == 0).next().unwrap_or_default();
    let path = Path::new(std::ffi::OsStr::from_bytes(path));
    family == (libc::AF_UNIX as u16).to_ne_bytes() && path.is_absolute() && !path.exists()
}

/// Of `setsockopt` and `getsockopt`. `None` leaves the call to the kernel.
pub fn plan_for_timeout(caller: &mut Caller) -> Option<Plan<Use>> {
    let place = SOCKET_TIMEOUTS.iter().position(|&option| option == caller.int(2))?;
    let way = [Way::In, Way::Out][place % 2];
    if caller.call.number == libc::SYS_getsockopt {
        return Some(Plan::Watch(caller.call, Use::GetTimeout(way)));
    }
    let timeout = caller.time(3, Unit::Microseconds)?;
    let none = caller.lend([0; 4])?;
    Some(Plan::Watch(caller.call.with(3, none), Use::SetTimeout(way, timeout)))
}

impl Connections {
    /// Notes the entry of a call, and gives its timeout.
    pub fn begin(&mut self, caller: &Caller, socket: u64, using: Use) -> Option<Duration> {
        let way = match using {
            Use::Read | Use::Accept => Way::In,
            Use::Write | Use::Connect => Way::Out,
            Use::SetTimeout(..) | Use::GetTimeout(_) => return None,
        };
        if matches!(using, Use::Connect) {
            self.have_connected.insert(socket);
            self.leads_outside.remove(&socket);
        }
        if way == Way::Out && self.leads_outside.get(&socket) != Some(&false) {
            self.awaiting.insert(socket, (caller.id, caller.int(0)));
            self.requests += 1;
        }
        self.timeouts.get(&(socket, way)).copied().filter(|timeout| !timeout.is_zero())
    }

    pub fn finish(&mut self, caller: &Caller, socket: u64, using: Use, result: i64) {
        let unfinished = [libc::EAGAIN, libc::EINPROGRESS, libc::EALREADY, libc::EISCONN];
        let is_over = !is_interruption(result) && !unfinished.contains(&(-result as i32));
        match using {
            Use::Read if is_over => _ = self.awaiting.remove(&socket),
            Use::Connect if is_over && result < 0 => _ = self.awaiting.remove(&socket),
            _ if result < 0 => {}
            Use::Accept => self.pass_timeouts_on(socket, socket_at(caller.id, result as i32)),
            Use::SetTimeout(way, timeout) => _ = self.timeouts.insert((socket, way), timeout),
            Use::GetTimeout(way) => {
                let mut length = [0; 4];
                caller.thread().read(caller.call.args[4], &mut length);
                let timeout = self.timeouts.get(&(socket, way));
                if let (Some(&timeout), 16) = (timeout, u32::from_ne_bytes(length)) {
                    caller.give(3, Unit::Microseconds.words_of(timeout));
                }
            }
            Use::Read | Use::Write | Use::Connect => {}
        }
    }

    /// While every thread is asleep. `tree` has the first thread of each process.
    pub fn awaited(&mut self, tree: impl Iterator<Item = ThreadId> + Clone) -> Awaited {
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
            _ if has_pushed => Awaited::Unknown,
            true => Awaited::Nothing,
            false => Awaited::Reply(self.requests),
        }
    }

    fn pass_timeouts_on(&mut self, listener: u64, accepted: Option<u64>) {
        for way in [Way::In, Way::Out] {
            if let (Some(&timeout), Some(accepted)) =
                (self.timeouts.get(&(listener, way)), accepted)
            {
                self.timeouts.insert((accepted, way), timeout);
            }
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
