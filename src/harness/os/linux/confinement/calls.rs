//! The table of the system calls with which a program could reach outside its run.

use std::sync::LazyLock;

use crate::harness::os::linux::call::Call;
use crate::harness::os::linux::file_calls::{self, FileChange};
use crate::harness::os::linux::seccomp::{self, Only};
use crate::harness::os::linux::tracer::{Filter, Row, row};

pub const FLAGS_OF_HAND_OVER: i32 = libc::MSG_DONTROUTE | libc::MSG_EOR | libc::MSG_CONFIRM;

/// Each number is the index of an argument.
#[derive(Clone, Copy)]
pub enum Kind {
    Changes(FileChange),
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

/// Finds what a call does, if the filter holds it up. Under a tracer, other filters stop calls too.
pub fn kind_of(call: &Call) -> Option<Kind> {
    Some(all_rows().find(|row| row.stops(call, &[Filter::Always]))?.kind)
}

pub fn filter(is_traced: bool) -> &'static [u8] {
    static COMPILED: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
        [libc::SECCOMP_RET_USER_NOTIF, libc::SECCOMP_RET_TRACE].map(|action: u32| {
            let calls = all_rows().filter_map(|row| Some((row.number?, row.only)));
            seccomp::compile(calls, action).expect("the table of calls is sound")
        })
    });
    &COMPILED[usize::from(is_traced)]
}

fn all_rows() -> impl Iterator<Item = Row<Kind>> {
    let changes = file_calls::ROWS.iter().map(|row| row.with_kind(Kind::Changes(row.kind)));
    changes.chain(ROWS.iter().copied())
}

const ROWS: &[Row<Kind>] = {
    use Kind::*;
    use Only::*;
    const OTHER_PROCESS: &[Only] = &[Not(0, 0)];
    &[
        row(libc::SYS_bind, Binds, &[]),
        row(libc::SYS_listen, Listens, &[]),
        row(libc::SYS_connect, Reaches(1), &[]),
        row(libc::SYS_sendto, Reaches(4), &[NotNull(4)]),
        row(libc::SYS_sendmsg, SendsMessage, &[Not(2, FLAGS_OF_HAND_OVER)]),
        row(libc::SYS_sendmmsg, SendsMessages, &[]),
        //
        row(libc::SYS_kill, Signals, &[]),
        row(libc::SYS_tkill, Controls, &[]),
        row(libc::SYS_tgkill, Controls, &[]),
        row(libc::SYS_rt_sigqueueinfo, Controls, &[]),
        row(libc::SYS_rt_tgsigqueueinfo, Controls, &[]),
        row(libc::SYS_pidfd_send_signal, ControlsByDescriptor, &[]),
        row(libc::SYS_setpriority, ControlsChosen(0), &[]),
        row(libc::SYS_ioprio_set, ControlsChosen(1), &[]),
        row(libc::SYS_sched_setaffinity, Controls, OTHER_PROCESS),
        row(libc::SYS_sched_setscheduler, Controls, OTHER_PROCESS),
        row(libc::SYS_sched_setparam, Controls, OTHER_PROCESS),
        row(libc::SYS_sched_setattr, Controls, OTHER_PROCESS),
        row(libc::SYS_prlimit64, Controls, &[Not(0, 0), NotNull(2)]),
        //
        // No filter sees what is done through it. Libraries do without, as they must in Docker.
        row(libc::SYS_io_uring_setup, Answered(-libc::ENOSYS), &[]),
        // It would shut the guard out.
        row(libc::SYS_prctl, Answered(0), &[OneOf(0, &[libc::PR_SET_DUMPABLE]), OneOf(1, &[0])]),
    ]
};
