//! The table of the system calls with which a program could reach outside its run.

use std::sync::LazyLock;

use libc::{O_CREAT, O_RDWR, O_TRUNC, O_WRONLY};

use crate::harness::os::linux::call::Call;
use crate::harness::os::linux::seccomp::{self, Only};

pub const FLAGS_OF_HAND_OVER: i32 = libc::MSG_DONTROUTE | libc::MSG_EOR | libc::MSG_CONFIRM;

/// These have one number on every processor.
const FCHMODAT2: i64 = 452;
const SETXATTRAT: i64 = 463;
const REMOVEXATTRAT: i64 = 466;

/// Each number is the index of an argument.
#[derive(Clone, Copy)]
pub enum Kind {
    Opens(Name, Flags),
    Makes(Name),
    Removes(Name),
    Moves(Name, Name),
    /// The size, the mode, the owner, the times or the attributes.
    Alters(Name, Links),
    Binds,
    Listens,
    /// The address, which its length follows.
    Reaches(usize),
    SendsMessage,
    SendsMessages,
    /// A process, or a group by its negated id.
    Signals,
    /// The process whose id comes first.
    Controls,
    ControlsByDescriptor,
    /// A process, a group or a user's processes, as the first argument says by counting up from this.
    ControlsChosen(i32),
    /// It gets this result, and is never made.
    Answered(i32),
}

/// How a call names a file.
#[derive(Clone, Copy)]
pub enum Name {
    Path(usize),
    /// A folder's descriptor, which a path follows.
    At(usize),
    Descriptor,
}

#[derive(Clone, Copy)]
pub enum Flags {
    Given(usize),
    InStructure(usize),
    #[allow(dead_code, reason = "only some processors have `creat`")]
    Always(i32),
}

/// What a call does if its path ends in a link.
#[derive(Clone, Copy)]
pub enum Links {
    Followed,
    Kept,
    ByFlags(usize),
}

type Row = (i64, Kind, &'static [Only]);

pub fn kind_of(number: i64) -> Option<Kind> {
    Some(ROWS.iter().chain(OLDER_ROWS).find(|row| row.0 == number)?.1)
}

/// Whether the filter holds the call up. Under a tracer, other filters stop calls too.
pub fn is_held(call: &Call) -> bool {
    let mut rows = ROWS.iter().chain(OLDER_ROWS).filter(|row| row.0 == call.number);
    rows.any(|(.., only)| only.iter().all(|test| test.holds_for(call)))
}

pub fn filter(is_traced: bool) -> &'static [u8] {
    static COMPILED: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
        [libc::SECCOMP_RET_USER_NOTIF, libc::SECCOMP_RET_TRACE].map(|action: u32| {
            let calls = ROWS.iter().chain(OLDER_ROWS).map(|&(number, _, only)| (number, only));
            seccomp::compile(calls, action).expect("the table of calls is sound")
        })
    });
    &COMPILED[usize::from(is_traced)]
}

const TO_CHANGE: &[i32] = &[O_WRONLY, O_RDWR, O_CREAT, O_TRUNC];

const ROWS: &[Row] = {
    use Kind::*;
    use Links::*;
    use Name::*;
    use Only::*;
    const OTHER_PROCESS: &[Only] = &[Not(0, 0)];
    &[
        (libc::SYS_openat, Opens(At(0), Flags::Given(2)), &[WithOneOfBits(2, TO_CHANGE)]),
        (libc::SYS_openat2, Opens(At(0), Flags::InStructure(2)), &[]),
        (libc::SYS_mkdirat, Makes(At(0)), &[]),
        (libc::SYS_mknodat, Makes(At(0)), &[]),
        (libc::SYS_symlinkat, Makes(At(1)), &[]),
        (libc::SYS_linkat, Makes(At(2)), &[]),
        (libc::SYS_unlinkat, Removes(At(0)), &[]),
        (libc::SYS_renameat, Moves(At(0), At(2)), &[]),
        (libc::SYS_renameat2, Moves(At(0), At(2)), &[]),
        (libc::SYS_truncate, Alters(Path(0), Followed), &[]),
        (libc::SYS_fchmod, Alters(Descriptor, Followed), &[]),
        (libc::SYS_fchmodat, Alters(At(0), Followed), &[]),
        (FCHMODAT2, Alters(At(0), ByFlags(3)), &[]),
        (libc::SYS_fchown, Alters(Descriptor, Followed), &[]),
        (libc::SYS_fchownat, Alters(At(0), ByFlags(4)), &[]),
        (libc::SYS_utimensat, Alters(At(0), ByFlags(3)), &[]),
        (libc::SYS_setxattr, Alters(Path(0), Followed), &[]),
        (libc::SYS_lsetxattr, Alters(Path(0), Kept), &[]),
        (libc::SYS_fsetxattr, Alters(Descriptor, Followed), &[]),
        (SETXATTRAT, Alters(At(0), ByFlags(2)), &[]),
        (libc::SYS_removexattr, Alters(Path(0), Followed), &[]),
        (libc::SYS_lremovexattr, Alters(Path(0), Kept), &[]),
        (libc::SYS_fremovexattr, Alters(Descriptor, Followed), &[]),
        (REMOVEXATTRAT, Alters(At(0), ByFlags(2)), &[]),
        //
        (libc::SYS_bind, Binds, &[]),
        (libc::SYS_listen, Listens, &[]),
        (libc::SYS_connect, Reaches(1), &[]),
        (libc::SYS_sendto, Reaches(4), &[NotNull(4)]),
        (libc::SYS_sendmsg, SendsMessage, &[Not(2, FLAGS_OF_HAND_OVER)]),
        (libc::SYS_sendmmsg, SendsMessages, &[]),
        //
        (libc::SYS_kill, Signals, &[]),
        (libc::SYS_tkill, Controls, &[]),
        (libc::SYS_tgkill, Controls, &[]),
        (libc::SYS_rt_sigqueueinfo, Controls, &[]),
        (libc::SYS_rt_tgsigqueueinfo, Controls, &[]),
        (libc::SYS_pidfd_send_signal, ControlsByDescriptor, &[]),
        (libc::SYS_setpriority, ControlsChosen(0), &[]),
        (libc::SYS_ioprio_set, ControlsChosen(1), &[]),
        (libc::SYS_sched_setaffinity, Controls, OTHER_PROCESS),
        (libc::SYS_sched_setscheduler, Controls, OTHER_PROCESS),
        (libc::SYS_sched_setparam, Controls, OTHER_PROCESS),
        (libc::SYS_sched_setattr, Controls, OTHER_PROCESS),
        (libc::SYS_prlimit64, Controls, &[Not(0, 0), NotNull(2)]),
        //
        // No filter sees what is done through it. Libraries do without, as they must in Docker.
        (libc::SYS_io_uring_setup, Answered(-libc::ENOSYS), &[]),
        // It would shut the guard out.
        (libc::SYS_prctl, Answered(0), &[OneOf(0, &[libc::PR_SET_DUMPABLE]), OneOf(1, &[0])]),
    ]
};

/// The calls that newer processors do without.
#[cfg(target_arch = "x86_64")]
const OLDER_ROWS: &[Row] = {
    use Kind::*;
    use Links::*;
    use Name::*;
    &[
        (libc::SYS_open, Opens(Path(0), Flags::Given(1)), &[Only::WithOneOfBits(1, TO_CHANGE)]),
        (libc::SYS_creat, Opens(Path(0), Flags::Always(O_WRONLY | O_CREAT | O_TRUNC)), &[]),
        (libc::SYS_mkdir, Makes(Path(0)), &[]),
        (libc::SYS_mknod, Makes(Path(0)), &[]),
        (libc::SYS_symlink, Makes(Path(1)), &[]),
        (libc::SYS_link, Makes(Path(1)), &[]),
        (libc::SYS_unlink, Removes(Path(0)), &[]),
        (libc::SYS_rmdir, Removes(Path(0)), &[]),
        (libc::SYS_rename, Moves(Path(0), Path(1)), &[]),
        (libc::SYS_chmod, Alters(Path(0), Followed), &[]),
        (libc::SYS_chown, Alters(Path(0), Followed), &[]),
        (libc::SYS_lchown, Alters(Path(0), Kept), &[]),
        (libc::SYS_utime, Alters(Path(0), Followed), &[]),
        (libc::SYS_utimes, Alters(Path(0), Followed), &[]),
        (libc::SYS_futimesat, Alters(At(0), Followed), &[]),
    ]
};
#[cfg(not(target_arch = "x86_64"))]
const OLDER_ROWS: &[Row] = &[];
