//! Has the threads of a Python program take turns until time first passes.
//!
//! A frame at the very start shows which thread has won each race, as no redraw has covered that yet.
//! Python runs one thread at a time anyway, and hands over by a wake. So a thread that has started
//! or woken another waits here until all others sleep.

use std::collections::HashMap;

use crate::harness::os::linux::call::Call;
use crate::harness::os::linux::seccomp::Only;
use crate::harness::os::linux::tracer::{Caller, Filter, Plan, Row, later, row};

/// A turn costs about a tenth of a millisecond, so a program that hands over without end is let go.
const MOST_TURNS: u32 = 5000;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Clones,
    Wakes,
}

pub const ROWS: &[Row<Kind>] = &[
    row(libc::SYS_clone, Kind::Clones, &[]),
    row(libc::SYS_clone3, Kind::Clones, &[]),
    later(Filter::Wakes, libc::SYS_futex, Kind::Wakes, &[Only::FutexOneOf(1, &[libc::FUTEX_WAKE])]),
];

#[derive(Default)]
pub struct Turns {
    pub taken: u32,
    /// This tells of each process that has made a thread whether it is Python.
    is_python: HashMap<u32, bool>,
    /// These threads have made their calls, and are on their way back to wait in their place.
    owed: HashMap<u32, (Call, i64)>,
}

pub enum TurnPlan {
    Install(Plan),
    /// The call may start or wake a thread.
    Watch,
    /// The thread is to wait for the others, and then get this result.
    Yield(i64),
}

impl Turns {
    /// `None` leaves the call to the rest of the handler.
    pub fn plan(&mut self, caller: &Caller, is_at_start: bool) -> Option<TurnPlan> {
        let kind = caller.kind_in(ROWS)?;
        if let Some(&(_, result)) =
            self.owed.get(&caller.id.thread).filter(|it| it.0 == caller.call)
        {
            self.owed.remove(&caller.id.thread);
            return Some(TurnPlan::Yield(result));
        }
        let process = caller.id.process;
        (is_at_start && self.taken < MOST_TURNS).then_some(())?;
        if kind == Kind::Clones {
            caller.makes_thread().then_some(())?;
            self.is_python.insert(process, is_python(process) == Some(true));
        }
        self.is_python.get(&process)?.then_some(())?;
        Some(caller.lacks(Filter::Wakes).map_or(TurnPlan::Watch, TurnPlan::Install))
    }

    /// Notes a call that has started or woken a thread, which the caller must now seem to make again.
    pub fn note_hand_over(&mut self, caller: &Caller, result: i64) {
        self.taken += 1;
        self.owed.insert(caller.id.thread, (caller.call, result));
    }
}

fn is_python(process: u32) -> Option<bool> {
    let program = std::fs::read_link(format!("/proc/{process}/exe")).ok()?;
    Some(program.file_name()?.as_encoded_bytes().starts_with(b"python"))
}
