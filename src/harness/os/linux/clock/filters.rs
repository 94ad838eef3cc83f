//! Compiles the table of calls into seccomp filters, and has a process install one on itself.

use std::sync::LazyLock;

use super::calls::{Filter, ROWS};
use super::dial::{Dial, ROOM_FOR_FILTERS};
use crate::harness::os::linux::processor::Call;
use crate::harness::os::linux::seccomp::{self, INSTRUCTION_SIZE};
use crate::harness::os::linux::tracing::Tracee;

/// For all threads, and without the slowing of speculation that older kernels add for a sandbox.
const FLAGS: u64 = libc::SECCOMP_FILTER_FLAG_TSYNC | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;

static COMPILED: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    [Filter::Always, Filter::Reads, Filter::Transfers].map(|filter: Filter| {
        let rows = ROWS.iter().filter(|row| row.filter == filter);
        let calls = rows.filter_map(|row| Some((row.number?, row.only)));
        seccomp::compile(calls, libc::SECCOMP_RET_TRACE).expect("the table of calls is sound")
    })
});

/// The call with which the thread installs `filter`.
pub fn installing(filter: Filter, thread: Tracee, dial: &mut Dial) -> Option<Call> {
    // Each has a place of its own, as two threads may install different ones at once.
    let offset: usize = COMPILED[..filter as usize].iter().map(Vec::len).sum();
    let code = &COMPILED[filter as usize];
    assert!((offset + code.len()) as u64 <= ROOM_FOR_FILTERS);
    let address = dial.place_for_filters() + offset as u64;
    thread.write(address, code)?;
    let program = dial.lend(thread, [(code.len() / INSTRUCTION_SIZE) as u64, address, 0, 0])?;
    let args = [libc::SECCOMP_SET_MODE_FILTER.into(), FLAGS, program, 0, 0, 0];
    Some(Call { number: libc::SYS_seccomp, args })
}
