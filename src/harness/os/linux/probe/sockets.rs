//! Remembers where each socket of a run leads, since finding that out is slow.

use std::collections::HashMap;

use crate::harness::os::linux::proc::ThreadId;
use crate::harness::os::linux::sockets::{Socket, Transit};

/// Each socket is known by its inode.
#[derive(Default)]
pub struct Sockets {
    lead_outside: HashMap<u64, bool>,
    lead_to_others: HashMap<u64, bool>,
    pub transit: Transit,
}

impl Sockets {
    /// Whether the other end of a connection is in one of the processes `others`.
    pub fn leads_to(&mut self, socket: &Socket, others: impl Iterator<Item = ThreadId>) -> bool {
        let find_out =
            || !socket.listens() && !socket.has_peer_outside(true, others, &mut self.transit);
        *self.lead_to_others.entry(socket.inode).or_insert_with(find_out)
    }

    /// `tree` gives the processes of the session.
    pub fn leads_outside(&mut self, socket: &Socket, tree: impl Iterator<Item = ThreadId>) -> bool {
        *self.lead_outside.entry(socket.inode).or_insert_with(|| socket.may_lead_outside(tree))
    }
}
