//! Asks the kernel about one socket, through sock_diag(7).
//!
//! The numbers and the layouts are those of `sock_diag.h`, `unix_diag.h`, `inet_diag.h` and `tcp.h`.

use std::net::{IpAddr, SocketAddr};

use rustix::net::{AddressFamily, RecvFlags, SocketFlags, SocketType, netlink};

const SOCK_DIAG_BY_FAMILY: u16 = 20;
const HEADER: usize = 16;
const ANY_STATE: [u8; 4] = [0xff; 4];
const NO_COOKIE: [u8; 8] = [0xff; 8];

/// What one end of a TCP connection has yet to get rid of, in bytes.
pub struct Outgoing {
    pub unsent: u32,
    /// The other end has offered to take so many more than have been sent.
    pub room: u32,
    pub largest_segment: u32,
}

/// Gives the inode at the other end of a Unix socket, which is 0 if nobody holds that.
pub fn peer_of(inode: u64) -> Option<u64> {
    const SHOW_PEER: u32 = 4;
    const PEER: u16 = 2;
    const BEFORE_ATTRIBUTES: usize = 16;
    let (family, inode) =
        ([libc::AF_UNIX as u8, 0, 0, 0], u32::try_from(inode).ok()?.to_ne_bytes());
    let reply = ask(&[&family, &ANY_STATE, &inode, &SHOW_PEER.to_ne_bytes(), &NO_COOKIE])?;
    let peer = attribute(reply.get(BEFORE_ATTRIBUTES..)?, PEER).and_then(|it| number_at(it, 0));
    Some(peer.unwrap_or(0).into())
}

/// Returns `None` if no socket is connected from the one address to the other any more.
pub fn outgoing(from: SocketAddr, to: SocketAddr) -> Option<Outgoing> {
    const INFO: u16 = 2;
    const STATE_OF_A_LISTENER: u8 = 10;
    const QUEUED_AT: usize = 60;
    const BEFORE_ATTRIBUTES: usize = 72;
    const IN_INFO: [usize; 3] = [16, 144, 228];
    let family = if from.is_ipv4() { libc::AF_INET } else { libc::AF_INET6 };
    let wanted = [family as u8, libc::IPPROTO_TCP as u8, 1 << (INFO - 1), 0];
    let ports = [from, to].map(|end| end.port().to_be_bytes()).concat();
    let hosts = [from, to].map(|end| match end.ip() {
        IpAddr::V4(host) => [&host.octets()[..], &[0; 12]].concat(),
        IpAddr::V6(host) => host.octets().into(),
    });
    let reply = ask(&[&wanted, &ANY_STATE, &ports, &hosts.concat(), &[0; 4], &NO_COOKIE])?;
    // In the place of a connection that has gone, the kernel finds whoever listens at its port.
    let info = attribute(reply.get(BEFORE_ATTRIBUTES..)?, INFO)
        .filter(|_| reply[1] != STATE_OF_A_LISTENER)?;
    let [largest_segment, unsent, window] = IN_INFO.map(|at| number_at(info, at));
    let in_flight = number_at(&reply, QUEUED_AT)?.saturating_sub(unsent?);
    Some(Outgoing {
        unsent: unsent?,
        room: window?.saturating_sub(in_flight),
        largest_segment: largest_segment?,
    })
}

/// Gives the reply to a request of these parts, less its header.
fn ask(parts: &[&[u8]]) -> Option<Vec<u8>> {
    let body = parts.concat();
    let length = ((HEADER + body.len()) as u32).to_ne_bytes();
    let [kind, flags] = [SOCK_DIAG_BY_FAMILY, libc::NLM_F_REQUEST as u16].map(u16::to_ne_bytes);
    let (family, protocol) = (AddressFamily::NETLINK, Some(netlink::SOCK_DIAG));
    let kernel =
        rustix::net::socket_with(family, SocketType::DGRAM, SocketFlags::CLOEXEC, protocol).ok()?;
    rustix::io::write(&kernel, &[&length[..], &kind, &flags, &[0; 8], &body].concat()).ok()?;
    let mut reply = [0; 1024];
    let (length, _) = rustix::net::recv(&kernel, &mut reply, RecvFlags::DONTWAIT).ok()?;
    (reply[4..6] == kind).then(|| reply.get(HEADER..length)).flatten().map(Vec::from)
}

/// Each attribute has its length, its kind and its value, and begins at a multiple of four.
fn attribute(mut attributes: &[u8], wanted: u16) -> Option<&[u8]> {
    loop {
        let &[a, b, c, d] = attributes.first_chunk()?;
        let length = usize::from(u16::from_ne_bytes([a, b])).max(4);
        if u16::from_ne_bytes([c, d]) == wanted {
            return attributes.get(4..length);
        }
        attributes = attributes.get(length.next_multiple_of(4)..)?;
    }
}

fn number_at(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_ne_bytes(*bytes.get(at..)?.first_chunk()?))
}
