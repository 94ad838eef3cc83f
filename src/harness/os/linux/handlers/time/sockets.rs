//! Keeps the timeouts of a program's sockets, of which the kernel is never told.

use std::collections::HashMap;
use std::time::Duration;

use super::calls::SOCKET_TIMEOUTS;
use super::clocks::Unit;
use crate::harness::os::linux::call::Call;
use crate::harness::os::linux::handlers::transfers::Transfer;
use crate::harness::os::linux::proc::socket_at;
use crate::harness::os::linux::tracer::Caller;

/// Each socket is known by its inode.
#[derive(Default)]
pub struct SocketTimeouts(HashMap<(u64, Way), Duration>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Way {
    In,
    Out,
}

/// What a call does with a socket.
#[derive(Clone, Copy)]
pub enum Use {
    Transfer(Transfer),
    SetTimeout(Way, Duration),
    GetTimeout(Way),
}

/// Gives the call to make in the place of `setsockopt` or `getsockopt`, and what it is for.
/// `None` leaves the call to the kernel.
pub fn plan_for_option(caller: &mut Caller) -> Option<(Call, Use)> {
    let place = SOCKET_TIMEOUTS.iter().position(|&option| option == caller.int(2))?;
    let way = [Way::In, Way::Out][place % 2];
    if caller.call.number == libc::SYS_getsockopt {
        return Some((caller.call, Use::GetTimeout(way)));
    }
    let timeout = Unit::Microseconds.time_of(caller.words(3)?)?;
    let none = caller.lend([0; 4])?;
    Some((caller.call.with(3, none), Use::SetTimeout(way, timeout)))
}

impl SocketTimeouts {
    pub fn of(&self, socket: u64, transfer: Transfer) -> Option<Duration> {
        let way = match transfer {
            Transfer::Reads(_) | Transfer::Accepts => Way::In,
            Transfer::Writes | Transfer::Connects => Way::Out,
        };
        self.0.get(&(socket, way)).copied().filter(|timeout| !timeout.is_zero())
    }

    /// Notes a call that has succeeded.
    pub fn finish(&mut self, caller: &Caller, socket: u64, using: Use, result: i64) {
        match using {
            Use::Transfer(Transfer::Accepts) => {
                self.pass_on(socket, socket_at(caller.id, result as i32));
            }
            Use::Transfer(_) => {}
            Use::SetTimeout(way, timeout) => _ = self.0.insert((socket, way), timeout),
            Use::GetTimeout(way) => {
                let mut length = [0; 4];
                caller.thread().read(caller.call.args[4], &mut length);
                if let (Some(&timeout), 16) =
                    (self.0.get(&(socket, way)), u32::from_ne_bytes(length))
                {
                    caller.give(3, Unit::Microseconds.words_of(timeout));
                }
            }
        }
    }

    fn pass_on(&mut self, listener: u64, accepted: Option<u64>) {
        for way in [Way::In, Way::Out] {
            if let (Some(&timeout), Some(accepted)) = (self.0.get(&(listener, way)), accepted) {
                self.0.insert((accepted, way), timeout);
            }
        }
    }
}
