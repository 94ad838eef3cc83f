//! Tells whether bytes are still on their way between two sockets of a run.
//!
//! TCP holds bytes back until earlier ones are acknowledged, which a receiver may put off for 40 ms
//! of real time. Both ends then sleep, although the run is not at rest.

use std::collections::BTreeSet;
use std::net::SocketAddr;

use super::diagnosis::{Outgoing, outgoing};

/// The addresses of the two ends.
pub type Connection = [SocketAddr; 2];

#[derive(Default)]
pub struct Transit {
    /// Each way of each connection is kept for as long as its sender is there.
    ways: BTreeSet<Connection>,
    /// Whether the kernel has told of any, once one has been watched. It may lack the module for that.
    can_be_seen: Option<bool>,
}

impl Transit {
    pub fn watch(&mut self, [one, other]: Connection) {
        self.ways.extend([[one, other], [other, one]]);
        self.can_be_seen = Some(self.can_be_seen == Some(true) || outgoing(one, other).is_some());
    }

    pub fn is_hidden(&self) -> bool {
        self.can_be_seen == Some(false)
    }

    pub fn is_empty(&self) -> bool {
        self.ways.is_empty()
    }

    /// Bytes for which the receiver has no room do not count, as only its reading can move them.
    pub fn has_any(&mut self) -> bool {
        let mut has_any = false;
        self.ways.retain(|&[from, to]| {
            let Some(Outgoing { unsent, room, largest_segment }) = outgoing(from, to) else {
                return false;
            };
            has_any |= unsent > 0 && room >= unsent.min(largest_segment);
            true
        });
        has_any
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[test]
    fn a_write_that_is_held_back_counts_but_not_one_that_waits_for_its_reader() {
        for listener in ["127.0.0.1:0", "[::1]:0"].into_iter().flat_map(TcpListener::bind) {
            let mut client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
            let mut server = listener.accept().unwrap().0;
            let mut transit = Transit::default();
            transit.watch([server.local_addr().unwrap(), server.peer_addr().unwrap()]);
            assert!(!transit.has_any() && !transit.is_empty() && !transit.is_hidden());
            // A cork holds it for a fifth of a second, which a busy machine may let pass.
            rustix::net::sockopt::set_tcp_cork(&client, true).unwrap();
            assert!((0..50).any(|_| {
                client.write_all(b"a").unwrap();
                let is_held = transit.has_any();
                server.read_exact(&mut [0]).unwrap();
                is_held
            }));
            client.set_nonblocking(true).unwrap();
            while client.write(&[0; 65_536]).is_ok() {}
            while transit.has_any() {
                std::thread::yield_now();
            }
            assert!(
                outgoing(client.local_addr().unwrap(), client.peer_addr().unwrap()).unwrap().unsent
                    > 0
            );
        }
    }
}
