//! Notices when a program gets a descriptor whose reads other handlers must see, or makes a terminal.

use std::fs::Metadata;
use std::os::unix::fs::{FileTypeExt, MetadataExt};

use super::opens;
use super::randomness::RANDOM_DEVICES;
use crate::harness::os::linux::descriptors::{DEV_PTMX, is_terminal};
use crate::harness::os::linux::processor::older_calls::DUP2;
use crate::harness::os::linux::seccomp::Only::{self, OneOf, WithoutBit};
use crate::harness::os::linux::tracer::{Caller, Filter, Handler, Plan, Row, older, row};
use crate::harness::support::error::Result;

const NOT_TO_READ: i32 = libc::O_DIRECTORY | libc::O_WRONLY;

/// The reads of the standard streams are always seen, and those of a copy are not.
#[derive(Clone, Copy)]
pub enum Copies {
    ToAny,
    ToSecondArgument,
}

pub const ROWS: &[Row<Copies>] = {
    use Copies::*;
    // One test for the descriptors below 4 makes a shorter filter than one for each stream.
    const STANDARD: Only = WithoutBit(0, !3);
    &[
        row(libc::SYS_dup, ToAny, &[STANDARD]),
        older(DUP2, ToSecondArgument, &[STANDARD]),
        row(libc::SYS_dup3, ToSecondArgument, &[STANDARD]),
        row(libc::SYS_fcntl, ToAny, &[STANDARD, OneOf(1, &[libc::F_DUPFD, libc::F_DUPFD_CLOEXEC])]),
    ]
};

#[derive(Default)]
pub struct Devices {
    /// Whether the program has made a terminal of its own, as tmux does.
    pub has_inner_terminal: bool,
}

impl Handler for Devices {
    fn enter(&mut self, caller: &mut Caller) -> Result<Plan> {
        let file: Option<Metadata> = match caller.kind_in(opens::ROWS) {
            Some((_, flags)) if flags.read(caller.thread(), &caller.call) & NOT_TO_READ != 0 => {
                None
            }
            // A device has many paths, so it is known by its number.
            Some((name, _)) => caller.path(name).and_then(|path| path.metadata(true)),
            None => match caller.kind_in(ROWS) {
                Some(Copies::ToSecondArgument) if caller.int(1) <= libc::STDERR_FILENO => None,
                copies => copies.and_then(|_| caller.file(0).cloned()),
            },
        };
        let Some(device) = file.filter(|file| file.file_type().is_char_device()) else {
            return Ok(Plan::Pass);
        };
        self.has_inner_terminal |= device.rdev() == DEV_PTMX;
        let is_watched =
            is_terminal(&device, caller.pty) || RANDOM_DEVICES.contains(&device.rdev());
        Ok(caller.lacks(Filter::Reads).filter(|_| is_watched).unwrap_or(Plan::Pass))
    }
}
