//! The calls that open a file. Several handlers look at them.

use crate::harness::os::linux::file_calls::Flags;
use crate::harness::os::linux::paths::Name;
use crate::harness::os::linux::processor::older_calls::OPEN;
use crate::harness::os::linux::tracer::{Row, older, row};

pub const ROWS: &[Row<(Name, Flags)>] = &[
    older(OPEN, (Name::Path(0), Flags::Given(1)), &[]),
    row(libc::SYS_openat, (Name::At(0), Flags::Given(2)), &[]),
    row(libc::SYS_openat2, (Name::At(0), Flags::InStructure(2)), &[]),
];
