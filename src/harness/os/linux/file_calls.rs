//! The table of the system calls that change a file or a folder by its name.

use libc::{O_CREAT, O_RDWR, O_TRUNC, O_WRONLY};

use super::call::Call;
use super::paths::{Links, Name};
use super::seccomp::Only;
use super::tracer::{Row, row};
use super::tracing::Tracee;

/// These have one number on every processor.
const FCHMODAT2: i64 = 452;
const SETXATTRAT: i64 = 463;
const REMOVEXATTRAT: i64 = 466;
pub const TO_CHANGE: &[i32] = &[O_WRONLY, O_RDWR, O_CREAT, O_TRUNC];

#[derive(Clone, Copy)]
pub enum FileChange {
    Opens(Name, Flags),
    Makes(Name),
    /// It gives a file another name.
    Names(Name),
    Removes(Name),
    Moves(Name, Name),
    Alters(Name, Links, Property),
}

/// Each number is the index of an argument.
#[derive(Clone, Copy)]
pub enum Flags {
    Given(usize),
    InStructure(usize),
    #[allow(dead_code, reason = "only some processors have `creat`")]
    Always(i32),
}

/// What a call alters of a file.
#[derive(Clone, Copy)]
pub enum Property {
    Size,
    /// The argument with this index points to the new times, or is null for the present.
    Times(usize),
    /// The mode, the owner or the attributes.
    Other,
}

impl Flags {
    pub fn read(self, thread: Tracee, call: &Call) -> i32 {
        match self {
            Self::Given(index) => call.args[index] as i32,
            Self::InStructure(index) => {
                thread.read_words(call.args[index]).map_or(0, |[flags]| flags as i32)
            }
            Self::Always(flags) => flags,
        }
    }
}

pub const ROWS: &[Row<FileChange>] = {
    use FileChange::*;
    use Links::*;
    use Name::*;
    use Only::*;
    use Property::*;
    &[
        row(libc::SYS_openat, Opens(At(0), Flags::Given(2)), &[WithOneOfBits(2, TO_CHANGE)]),
        row(libc::SYS_openat2, Opens(At(0), Flags::InStructure(2)), &[]),
        row(libc::SYS_mkdirat, Makes(At(0)), &[]),
        row(libc::SYS_mknodat, Makes(At(0)), &[]),
        row(libc::SYS_symlinkat, Makes(At(1)), &[]),
        row(libc::SYS_linkat, Names(At(2)), &[]),
        row(libc::SYS_unlinkat, Removes(At(0)), &[]),
        row(libc::SYS_renameat, Moves(At(0), At(2)), &[]),
        row(libc::SYS_renameat2, Moves(At(0), At(2)), &[]),
        row(libc::SYS_truncate, Alters(Path(0), Followed, Size), &[]),
        row(libc::SYS_fchmod, Alters(Descriptor, Followed, Other), &[]),
        row(libc::SYS_fchmodat, Alters(At(0), Followed, Other), &[]),
        row(FCHMODAT2, Alters(At(0), ByFlags(3), Other), &[]),
        row(libc::SYS_fchown, Alters(Descriptor, Followed, Other), &[]),
        row(libc::SYS_fchownat, Alters(At(0), ByFlags(4), Other), &[]),
        row(libc::SYS_utimensat, Alters(At(0), ByFlags(3), Times(2)), &[]),
        row(libc::SYS_setxattr, Alters(Path(0), Followed, Other), &[]),
        row(libc::SYS_lsetxattr, Alters(Path(0), Kept, Other), &[]),
        row(libc::SYS_fsetxattr, Alters(Descriptor, Followed, Other), &[]),
        row(SETXATTRAT, Alters(At(0), ByFlags(2), Other), &[]),
        row(libc::SYS_removexattr, Alters(Path(0), Followed, Other), &[]),
        row(libc::SYS_lremovexattr, Alters(Path(0), Kept, Other), &[]),
        row(libc::SYS_fremovexattr, Alters(Descriptor, Followed, Other), &[]),
        row(REMOVEXATTRAT, Alters(At(0), ByFlags(2), Other), &[]),
        // Newer processors do without the rest.
        #[cfg(target_arch = "x86_64")]
        row(libc::SYS_open, Opens(Path(0), Flags::Given(1)), &[WithOneOfBits(1, TO_CHANGE)]),
        #[cfg(target_arch = "x86_64")]
        row(libc::SYS_creat, Opens(Path(0), Flags::Always(O_WRONLY | O_CREAT | O_TRUNC)), &[]),
        #[cfg(target_arch = "x86_64")]
        row(libc::SYS_mkdir, Makes(Path(0)), &[]),
        #[cfg(target_arch = "x86_64")]
        row(libc::SYS_mknod, Makes(Path(0)), &[]),
        #[cfg(target_arch = "x86_64")]
        row(libc::SYS_symlink, Makes(Path(1)), &[]),
        #[cfg(target_arch = "x86_64")]
        row(libc::SYS_link, Names(Path(1)), &[]),
        #[cfg(target_arch = "x86_64")]
        row(libc::SYS_unlink, Removes(Path(0)), &[]),
        #[cfg(target_arch = "x86_64")]
        row(libc::SYS_rmdir, Removes(Path(0)), &[]),
        #[cfg(target_arch = "x86_64")]
        row(libc::SYS_rename, Moves(Path(0), Path(1)), &[]),
        #[cfg(target_arch = "x86_64")]
        row(libc::SYS_chmod, Alters(Path(0), Followed, Other), &[]),
        #[cfg(target_arch = "x86_64")]
        row(libc::SYS_chown, Alters(Path(0), Followed, Other), &[]),
        #[cfg(target_arch = "x86_64")]
        row(libc::SYS_lchown, Alters(Path(0), Kept, Other), &[]),
        #[cfg(target_arch = "x86_64")]
        row(libc::SYS_utime, Alters(Path(0), Followed, Times(1)), &[]),
        #[cfg(target_arch = "x86_64")]
        row(libc::SYS_utimes, Alters(Path(0), Followed, Times(1)), &[]),
        #[cfg(target_arch = "x86_64")]
        row(libc::SYS_futimesat, Alters(At(0), Followed, Times(2)), &[]),
    ]
};
