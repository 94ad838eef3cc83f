//! The calls that the tracer stops for its own sake.

use libc::{FUTEX_CMP_REQUEUE, FUTEX_REQUEUE, FUTEX_WAKE, FUTEX_WAKE_BITSET, FUTEX_WAKE_OP};

use super::filters::{Filter, Row, later, row};
use crate::harness::os::linux::seccomp::Only;

/// These have one number on every processor.
const NEWER_FUTEX_WAKE: i64 = 454;
const NEWER_FUTEX_REQUEUE: i64 = 456;

#[derive(Clone, Copy)]
pub enum Kind {
    /// The program would trace a process itself, or hide one from the tracer.
    Traces,
    /// The program would close its memory to the tracer.
    ShutsOut,
    SignalsThread,
    /// It wakes the threads that wait for the lock at its first argument.
    WakesLock,
    /// It may wake the waiters of several locks, or move them from one to another.
    ShufflesLocks,
}

pub const ROWS: &[Row<Kind>] = {
    use Filter::Wakes;
    use Kind::*;
    use Only::*;
    const SHUFFLES: &[i32] = &[FUTEX_REQUEUE, FUTEX_CMP_REQUEUE, FUTEX_WAKE_OP];
    &[
        row(libc::SYS_ptrace, Traces, &[]),
        row(libc::SYS_clone, Traces, &[WithBit(0, libc::CLONE_UNTRACED)]),
        row(libc::SYS_prctl, ShutsOut, &[OneOf(0, &[libc::PR_SET_DUMPABLE]), OneOf(1, &[0])]),
        row(libc::SYS_tkill, SignalsThread, &[]),
        row(libc::SYS_tgkill, SignalsThread, &[]),
        row(libc::SYS_rt_tgsigqueueinfo, SignalsThread, &[]),
        row(libc::SYS_pidfd_send_signal, SignalsThread, &[]),
        later(
            Wakes,
            libc::SYS_futex,
            WakesLock,
            &[FutexOneOf(1, &[FUTEX_WAKE, FUTEX_WAKE_BITSET])],
        ),
        later(Wakes, NEWER_FUTEX_WAKE, WakesLock, &[]),
        later(Wakes, libc::SYS_futex, ShufflesLocks, &[FutexOneOf(1, SHUFFLES)]),
        later(Wakes, NEWER_FUTEX_REQUEUE, ShufflesLocks, &[]),
    ]
};
