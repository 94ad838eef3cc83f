//! A free port of the loopback address, which no other run of any runner gets while this one has it.

use std::io;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::fd::OwnedFd;

const MOST_TRIES: usize = 1000;
/// After so many tries, a port that is not liked is better than none.
const MOST_CHOOSY: usize = 100;
/// Every port has five digits, so that a program lays it out alike in each run.
const LOWEST: u16 = 10_000;

pub struct Port {
    pub number: u16,
    /// The kernel lets go of this however the runner ends.
    _claim: OwnedFd,
}

impl Port {
    pub fn reserve(is_liked: impl Fn(u16) -> bool) -> io::Result<Self> {
        for tried in 0..MOST_TRIES {
            let number = chosen_by_the_kernel()?;
            if number >= LOWEST && (tried >= MOST_CHOOSY || is_liked(number)) {
                match claim(number) {
                    Err(error) if error.kind() == io::ErrorKind::AddrInUse => {}
                    claimed => return Ok(Self { number, _claim: claimed? }),
                }
            }
        }
        Err(io::Error::other("the system gives out no free port of five digits"))
    }

    /// Finds out by connecting, for a system that does not show its sockets.
    pub fn takes_connections(number: u16) -> bool {
        TcpStream::connect((Ipv4Addr::LOCALHOST, number)).is_ok()
    }
}

fn chosen_by_the_kernel() -> io::Result<u16> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let number = listener.local_addr()?.port();
    // A supervisor that another thread has just forked holds a copy, so closing would not free it yet.
    let _ = rustix::net::shutdown(&listener, rustix::net::Shutdown::Both);
    Ok(number)
}

/// The port itself must stay free for the service. An abstract name is shared by just those who share
/// the ports, whatever their user or their folders.
#[cfg(target_os = "linux")]
fn claim(number: u16) -> io::Result<OwnedFd> {
    use std::os::linux::net::SocketAddrExt;
    use std::os::unix::net::{SocketAddr, UnixDatagram};
    let name = SocketAddr::from_abstract_name(format!("session-runner port {number}"))?;
    UnixDatagram::bind_addr(&name).map(Into::into)
}

/// The port of the same number for UDP stands for it.
#[cfg(not(target_os = "linux"))]
fn claim(number: u16) -> io::Result<OwnedFd> {
    std::net::UdpSocket::bind((Ipv4Addr::LOCALHOST, number)).map(Into::into)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_port_is_given_out_twice_and_each_is_free_for_its_service() {
        let ports: Vec<Port> = (0..400).map(|_| Port::reserve(|it| it % 3 > 0).unwrap()).collect();
        let numbers: std::collections::BTreeSet<u16> = ports.iter().map(|it| it.number).collect();
        assert!(numbers.len() == 400 && numbers.iter().all(|it| *it >= LOWEST && it % 3 > 0));
        TcpListener::bind((Ipv4Addr::LOCALHOST, ports[399].number)).unwrap();
    }
}
