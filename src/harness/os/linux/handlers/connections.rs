//! Follows which of a program's sockets await a reply from outside, and the bytes between its own.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::{Duration, Instant};

use super::transfers::{self, Transfer};
use crate::harness::os::linux::address::Address;
use crate::harness::os::linux::call::{Call, is_interruption};
use crate::harness::os::linux::proc::{self, ThreadId, socket_at};
use crate::harness::os::linux::seccomp::Only;
use crate::harness::os::linux::sockets::{self, Socket, Transit};
use crate::harness::os::linux::tracer::{AtExit, Caller, Filter, Handler, Plan, Row, row};
use crate::harness::support::error::Result;

/// A reply may come in parts that are two seconds apart, and a busy machine adds to that.
const BETWEEN_PARTS: Duration = Duration::from_millis(2500);

/// This call makes a socket for a network.
pub const ROWS: &[Row<()>] =
    &[row(libc::SYS_socket, (), &[Only::OneOf(0, &[libc::AF_INET, libc::AF_INET6])])];

/// Each socket is known by its inode.
#[derive(Default)]
pub struct Connections {
    /// These have connected or written, and their replies may not be whole yet.
    awaiting: BTreeMap<u64, Awaited>,
    requests: u64,
    /// These have connected, each to this address.
    addresses: HashMap<u64, String>,
    /// Finding this out is slow, so it is kept.
    leads_outside: HashMap<u64, bool>,
    /// These have been told to send at once.
    hurried: HashSet<u64>,
    /// The socket of each thread that is in a watched call of its own.
    in_use: HashMap<u32, u64>,
    transit: Transit,
    /// Whether a socket has been used since nothing was last found in transit.
    may_have_moved: bool,
}

/// What has become of the bytes between the sockets of a run whose threads all sleep.
pub enum Flow {
    Still,
    /// They have all arrived, but perhaps only since the threads were looked at.
    JustStill,
    Moving,
}

struct Awaited {
    /// This process has the socket as this descriptor.
    place: (u32, i32),
    /// The last part of the reply came at this real time.
    heard_at: Option<Instant>,
}

/// The C library tries a daemon that is seldom there whenever it looks a user up.
fn is_missing(address: &Address) -> bool {
    matches!(address, Address::Path(path) if !path.as_ref().is_some_and(|path| path.exists()))
}

impl Handler for Connections {
    fn enter(&mut self, caller: &mut Caller) -> Result<Plan> {
        let transfer = caller.kind_in(transfers::ROWS);
        let connects = transfer == Some(Transfer::Connects);
        let address = connects.then(|| Address::of_connect(caller.thread(), &caller.call));
        let opens_socket = match transfer {
            Some(Transfer::Connects) => !address.as_ref().is_some_and(is_missing),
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
        self.may_have_moved = true;
        if transfer == Transfer::Writes
            && self.hurried.insert(socket)
            && let Some(instead) = sending_at_once(caller)
        {
            return Ok(Plan::Watch(instead));
        }
        if let Some(address) = address {
            self.addresses.insert(socket, address.to_string());
            self.leads_outside.remove(&socket);
        }
        if transfer != Transfer::Reads(0) && self.leads_outside.get(&socket) != Some(&false) {
            self.awaiting.insert(socket, Awaited::on(caller, None));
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
        let Some(socket) = self.in_use.remove(&caller.id.thread) else { return AtExit::Again };
        self.may_have_moved = true;
        if is_over && !has_connected {
            let was_awaited = self.awaiting.remove(&socket).is_some();
            if result > 0 && (was_awaited || self.leads_outside.get(&socket) == Some(&true)) {
                self.awaiting.insert(socket, Awaited::on(caller, Some(Instant::now())));
            }
        }
        AtExit::Result(result)
    }

    fn note_gone(&mut self, thread: ThreadId) {
        self.in_use.remove(&thread.thread);
    }
}

impl Awaited {
    fn on(caller: &Caller, heard_at: Option<Instant>) -> Self {
        Self { place: (caller.id.process, caller.int(0)), heard_at }
    }
}

impl Connections {
    /// It must follow `awaited`, which finds the connections that stay inside.
    pub fn flow(&mut self, tree: impl Iterator<Item = ThreadId>) -> Flow {
        if !self.may_have_moved || self.transit.is_empty() {
            return Flow::Still;
        }
        self.may_have_moved = self.transit.has_any();
        if !self.may_have_moved {
            return Flow::JustStill;
        }
        sockets::acknowledge_now(tree);
        Flow::Moving
    }

    pub fn awaited_address(&self) -> Option<&str> {
        self.awaiting.keys().find_map(|inode| Some(self.addresses.get(inode)?.as_str()))
    }

    /// Gives a number that differs for each request, if a reply is awaited. Every thread must be
    /// asleep. `tree` has the first thread of each process.
    pub fn awaited(&mut self, tree: impl Iterator<Item = ThreadId> + Clone) -> Option<u64> {
        self.awaiting.retain(|&inode, &mut Awaited { place: (owner, descriptor), heard_at }| {
            if heard_at.is_some_and(|time| time.elapsed() > BETWEEN_PARTS) {
                return false;
            }
            let owner = ThreadId::main_of(owner);
            let is_still_there = socket_at(owner, descriptor) == Some(inode);
            let place = is_still_there.then_some((owner, descriptor));
            let Some((owner, descriptor)) = place.or_else(|| find(inode, tree.clone())) else {
                self.leads_outside.remove(&inode);
                self.addresses.remove(&inode);
                self.hurried.remove(&inode);
                return false;
            };
            *self.leads_outside.entry(inode).or_insert_with(|| {
                let has_connected = self.addresses.contains_key(&inode);
                Socket { inode, owner, descriptor }.has_peer_outside(
                    has_connected,
                    tree.clone(),
                    &mut self.transit,
                )
            })
        });
        (!self.awaiting.is_empty()).then_some(self.requests)
    }
}

fn find(inode: u64, mut tree: impl Iterator<Item = ThreadId>) -> Option<(ThreadId, i32)> {
    tree.find_map(|owner: ThreadId| {
        let mut descriptors = proc::descriptors_of(owner.process);
        Some((owner, descriptors.find(|&it| socket_at(owner, it) == Some(inode))?))
    })
}

/// Gives the call that has a socket send at once. Otherwise the second of two small writes would be in
/// transit for 40 ms of real time.
fn sending_at_once(caller: &mut Caller) -> Option<Call> {
    let [level, option] = [libc::IPPROTO_TCP, libc::TCP_NODELAY].map(|number| number as u64);
    let (socket, yes) = (caller.call.args[0], caller.lend([1, 0, 0, 0])?);
    let args = [socket, level, option, yes, size_of::<libc::c_int>() as u64, 0];
    Some(Call { number: libc::SYS_setsockopt, args })
}
