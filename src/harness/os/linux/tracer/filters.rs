//! Compiles the handlers' tables of calls into seccomp filters, and has a process install one.

use super::room::{self, Room};
use crate::harness::os::linux::call::Call;
use crate::harness::os::linux::seccomp::{self, INSTRUCTION_SIZE, Only};
use crate::harness::os::linux::tracing::Tracee;

/// A filter is for all threads, and does without the slowing of speculation that older kernels add.
const FLAGS: u64 = libc::SECCOMP_FILTER_FLAG_TSYNC | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;

/// A stop costs many times what a call does, so a process gets the later filters only once it
/// has done something that needs them.
#[derive(Clone, Copy, PartialEq)]
pub enum Filter {
    Always,
    /// It has opened a device, so any read may be of the terminal or of random bytes.
    Reads,
    /// It has a socket, so any transfer may be a request or its reply.
    Transfers,
    /// It has so many sleeping threads that it pays to know which of them it wakes, or they take turns.
    Wakes,
    /// A file has the program's time, so any status of a file may be wrong. Once one process needs
    /// this filter, all get it.
    Statuses,
    /// It has opened a file for writing, so any write may change that file's time.
    Writes,
}

/// One reason to stop a call, and what a handler makes of it.
#[derive(Clone, Copy)]
pub struct Row<K> {
    /// This is `None` if the processor lacks the call.
    pub number: Option<i64>,
    pub kind: K,
    pub filter: Filter,
    /// All of these tests must hold.
    pub only: &'static [Only],
}

/// The code of each `Filter`, in their order.
pub struct Filters([Vec<u8>; 6]);

pub const fn row<K>(number: i64, kind: K, only: &'static [Only]) -> Row<K> {
    older(Some(number), kind, only)
}

/// Makes the row of a call that newer processors do without.
pub const fn older<K>(number: Option<i64>, kind: K, only: &'static [Only]) -> Row<K> {
    Row { number, kind, filter: Filter::Always, only }
}

/// Makes a row of one of the filters that come later.
pub const fn later<K>(filter: Filter, number: i64, kind: K, only: &'static [Only]) -> Row<K> {
    Row { number: Some(number), kind, filter, only }
}

/// Strips a table to what its filters need, so that tables of different kinds can be joined.
pub fn without_kinds<K>(rows: &'static [Row<K>]) -> impl Iterator<Item = Row<()>> {
    rows.iter().map(|row| row.with_kind(()))
}

impl<K> Row<K> {
    pub fn with_kind<Other>(&self, kind: Other) -> Row<Other> {
        Row { number: self.number, kind, filter: self.filter, only: self.only }
    }

    /// Whether this row stops `call` in a process that has the filters `installed`.
    pub fn stops(&self, call: &Call, installed: &[Filter]) -> bool {
        self.number == Some(call.number)
            && installed.contains(&self.filter)
            && self.only.iter().all(|test| test.holds_for(call))
    }
}

impl Filters {
    pub(super) fn of(rows: &[Row<()>]) -> Self {
        use Filter::*;
        let all = [Always, Reads, Transfers, Wakes, Statuses, Writes];
        let codes = all.map(|filter: Filter| {
            let rows = rows.iter().filter(|row| row.filter == filter);
            let calls = rows.filter_map(|row| Some((row.number?, row.only)));
            seccomp::compile(calls, libc::SECCOMP_RET_TRACE).expect("the tables are sound")
        });
        let filters = Self(codes);
        let end_of = |filter: Filter| filters.offset_of(filter) + filters.0[filter as usize].len();
        assert!(all.into_iter().all(|filter| end_of(filter) as u64 <= room::FOR_FILTERS));
        filters
    }

    /// Each later filter has a place of its own, as two threads may install different ones at once.
    /// The first is installed before there is a second thread, so it shares theirs.
    fn offset_of(&self, filter: Filter) -> usize {
        self.0[..filter as usize].iter().skip(1).map(Vec::len).sum()
    }

    /// Gives the call with which the thread installs `filter`.
    pub(super) fn installing(
        &self,
        filter: Filter,
        thread: Tracee,
        room: &mut Room,
    ) -> Option<Call> {
        let code = &self.0[filter as usize];
        let address = room.place_for_filters() + self.offset_of(filter) as u64;
        thread.write(address, code)?;
        let program = room.lend(thread, [(code.len() / INSTRUCTION_SIZE) as u64, address, 0, 0])?;
        let args = [libc::SECCOMP_SET_MODE_FILTER.into(), FLAGS, program, 0, 0, 0];
        Some(Call { number: libc::SYS_seccomp, args })
    }
}
