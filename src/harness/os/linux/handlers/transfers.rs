//! The calls that move bytes through a descriptor, or make a connection for that. Several handlers
//! look at them, each for its own kind of descriptor.

use crate::harness::os::linux::seccomp::Only;
use crate::harness::os::linux::tracer::{Filter, Row, later, row};

#[derive(Clone, Copy, PartialEq)]
pub enum Transfer {
    /// The number is the index of the argument that is read from.
    Reads(usize),
    Writes,
    Connects,
    Accepts,
}

pub const ROWS: &[Row<Transfer>] = {
    use Transfer::*;
    const STANDARD_STREAM: &[Only] = &[Only::OneOf(0, &[0, 1, 2])];
    &[
        row(libc::SYS_read, Reads(0), STANDARD_STREAM),
        row(libc::SYS_readv, Reads(0), STANDARD_STREAM),
        row(libc::SYS_connect, Connects, &[]),
        row(libc::SYS_accept, Accepts, &[]),
        row(libc::SYS_accept4, Accepts, &[]),
        later(Filter::Reads, libc::SYS_read, Reads(0), &[]),
        later(Filter::Reads, libc::SYS_readv, Reads(0), &[]),
        later(Filter::Reads, libc::SYS_pread64, Reads(0), &[]),
        later(Filter::Reads, libc::SYS_preadv, Reads(0), &[]),
        later(Filter::Reads, libc::SYS_preadv2, Reads(0), &[]),
        later(Filter::Reads, libc::SYS_splice, Reads(0), &[]),
        later(Filter::Reads, libc::SYS_sendfile, Reads(1), &[]),
        later(Filter::Transfers, libc::SYS_read, Reads(0), &[]),
        later(Filter::Transfers, libc::SYS_readv, Reads(0), &[]),
        later(Filter::Transfers, libc::SYS_recvfrom, Reads(0), &[]),
        later(Filter::Transfers, libc::SYS_recvmsg, Reads(0), &[]),
        later(Filter::Transfers, libc::SYS_recvmmsg, Reads(0), &[]),
        later(Filter::Transfers, libc::SYS_write, Writes, &[]),
        later(Filter::Transfers, libc::SYS_writev, Writes, &[]),
        later(Filter::Transfers, libc::SYS_sendto, Writes, &[]),
        later(Filter::Transfers, libc::SYS_sendmsg, Writes, &[]),
        later(Filter::Transfers, libc::SYS_sendmmsg, Writes, &[]),
    ]
};
