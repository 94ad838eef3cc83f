//! Notices when a program opens a device whose reads other handlers must see, or makes a terminal.

use crate::harness::os::linux::processor::older_calls::OPEN;
use crate::harness::os::linux::seccomp::Only;
use crate::harness::os::linux::tracer::{Caller, Filter, Handler, Plan, Row, older, row};
use crate::harness::support::error::Result;

/// The paths of the terminal and of the random devices begin with these.
const DEVICE_PATHS: [&str; 7] = [
    "/dev/tty",
    "/dev/pts/",
    "/dev/std",
    "/dev/fd/0",
    "/dev/random",
    "/dev/urandom",
    "/proc/self/fd/0",
];
const INNER_TERMINAL_PATHS: [&str; 2] = ["/dev/ptmx", "/dev/pts/ptmx"];

#[derive(Clone, Copy)]
pub enum Kind {
    /// The number is the index of the argument that is the path.
    Opens(usize),
    CopiesStdin,
}

pub const ROWS: &[Row<Kind>] = {
    use Kind::*;
    use Only::*;
    const NOT_FOR_READING: i32 = libc::O_DIRECTORY | libc::O_WRONLY;
    &[
        older(OPEN, Opens(0), &[WithoutBit(1, NOT_FOR_READING)]),
        row(libc::SYS_openat, Opens(1), &[WithoutBit(2, NOT_FOR_READING)]),
        row(libc::SYS_openat2, Opens(1), &[]),
        row(libc::SYS_dup, CopiesStdin, &[OneOf(0, &[0])]),
        row(libc::SYS_fcntl, CopiesStdin, &[OneOf(0, &[0]), OneOf(1, &[libc::F_DUPFD_CLOEXEC])]),
    ]
};

#[derive(Default)]
pub struct Files {
    /// Whether the program has made a terminal of its own, as tmux does.
    pub has_inner_terminal: bool,
}

impl Handler for Files {
    fn enter(&mut self, caller: &mut Caller) -> Result<Plan> {
        let opens_device = match caller.kind_in(ROWS) {
            None => false,
            Some(Kind::CopiesStdin) => true,
            Some(Kind::Opens(path)) => {
                let mut start = [0; 16];
                caller.thread().read(caller.call.args[path], &mut start);
                let is_among =
                    |paths: &[&str]| paths.iter().any(|path| start.starts_with(path.as_bytes()));
                self.has_inner_terminal |= is_among(&INNER_TERMINAL_PATHS);
                is_among(&DEVICE_PATHS)
            }
        };
        Ok(caller.lacks(Filter::Reads).filter(|_| opens_device).unwrap_or(Plan::Pass))
    }
}
