//! The table of the system calls that show a file's times, or change them through a descriptor.

use crate::harness::os::linux::paths::{Links, Name};
use crate::harness::os::linux::processor::older_calls::{LSTAT, STAT};
use crate::harness::os::linux::tracer::{Filter, Row, later, older};

#[derive(Clone, Copy)]
pub enum Kind {
    /// The last number is the index of the argument that points to the result.
    Status(Name, Links, usize),
    /// The number is the index of the descriptor.
    Writes(usize),
}

const fn older_status(number: Option<i64>, links: Links) -> Row<Kind> {
    Row { filter: Filter::Statuses, ..older(number, Kind::Status(Name::Path(0), links, 1), &[]) }
}

const fn write(number: i64, descriptor: usize) -> Row<Kind> {
    later(Filter::Writes, number, Kind::Writes(descriptor), &[])
}

pub const ROWS: &[Row<Kind>] = {
    use Filter::Statuses;
    use Kind::*;
    use Links::*;
    use Name::*;
    &[
        later(Statuses, libc::SYS_statx, Status(At(0), ByFlags(2), 4), &[]),
        later(Statuses, libc::SYS_newfstatat, Status(At(0), ByFlags(3), 2), &[]),
        later(Statuses, libc::SYS_fstat, Status(Descriptor, Followed, 1), &[]),
        older_status(STAT, Followed),
        older_status(LSTAT, Kept),
        //
        write(libc::SYS_write, 0),
        write(libc::SYS_writev, 0),
        write(libc::SYS_pwrite64, 0),
        write(libc::SYS_pwritev, 0),
        write(libc::SYS_pwritev2, 0),
        write(libc::SYS_ftruncate, 0),
        write(libc::SYS_fallocate, 0),
        write(libc::SYS_sendfile, 0),
        write(libc::SYS_splice, 2),
        write(libc::SYS_copy_file_range, 2),
    ]
};
