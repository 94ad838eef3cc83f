//! Compiles the table of calls into seccomp filters, and has a process install one on itself.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use seccompiler::SeccompCmpArgLen::{Dword, Qword};
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::calls::{Filter, Only, ROWS};
use super::dial::{Dial, ROOM_FOR_FILTERS};
use crate::harness::os::linux::processor::{ARCHITECTURE, Call};
use crate::harness::os::linux::tracing::Tracee;

const INSTRUCTION_SIZE: u64 = 8;
/// For all threads, and without the slowing of speculation that older kernels add for a sandbox.
const FLAGS: u64 = libc::SECCOMP_FILTER_FLAG_TSYNC | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;

static COMPILED: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    [Filter::Always, Filter::Reads, Filter::Transfers]
        .map(|filter: Filter| compile(filter).expect("the table of calls is sound"))
});

/// The call with which the thread installs `filter`.
pub fn installing(filter: Filter, thread: Tracee, dial: &mut Dial) -> Option<Call> {
    // Each has a place of its own, as two threads may install different ones at once.
    let offset: usize = COMPILED[..filter as usize].iter().map(Vec::len).sum();
    let code = &COMPILED[filter as usize];
    assert!((offset + code.len()) as u64 <= ROOM_FOR_FILTERS);
    let address = dial.place_for_filters() + offset as u64;
    thread.write(address, code)?;
    let program = dial.lend(thread, [code.len() as u64 / INSTRUCTION_SIZE, address, 0, 0])?;
    let args = [libc::SECCOMP_SET_MODE_FILTER.into(), FLAGS, program, 0, 0, 0];
    Some(Call { number: libc::SYS_seccomp, args })
}

fn compile(filter: Filter) -> Result<Vec<u8>, BackendError> {
    let mut rules: BTreeMap<i64, Vec<SeccompRule>> = BTreeMap::new();
    for row in ROWS.iter().filter(|row| row.filter == filter) {
        if let Some(number) = row.number {
            rules.insert(number, rules_of(row.only)?);
        }
    }
    let (otherwise, stop) = (SeccompAction::Allow, SeccompAction::Trace(0));
    let program: BpfProgram =
        SeccompFilter::new(rules, otherwise, stop, ARCHITECTURE)?.try_into()?;
    let bytes_of = |it: &seccompiler::sock_filter| {
        [&it.code.to_ne_bytes()[..], &[it.jt, it.jf], &it.k.to_ne_bytes()].concat()
    };
    Ok(program.iter().flat_map(bytes_of).collect())
}

/// A call stops if any one rule holds, or if there are none.
fn rules_of(tests: &[Only]) -> Result<Vec<SeccompRule>, BackendError> {
    let mut rules: Vec<Vec<SeccompCondition>> = vec![Vec::new()];
    for &test in tests {
        let choices = choices_of(test)?;
        let extended = |rule: &Vec<SeccompCondition>| -> Vec<Vec<SeccompCondition>> {
            choices
                .iter()
                .map(|choice| [&rule[..], std::slice::from_ref(choice)].concat())
                .collect()
        };
        rules = rules.iter().flat_map(extended).collect();
    }
    rules.into_iter().filter(|rule| !rule.is_empty()).map(SeccompRule::new).collect()
}

fn choices_of(test: Only) -> Result<Vec<SeccompCondition>, BackendError> {
    let bits = |value: i32| u64::from(value as u32);
    let (index, width, comparison, values) = match test {
        Only::NotNull(index) => (index, Qword, Ne, vec![0]),
        Only::NotMinusOne(index) => (index, Dword, Ne, vec![-1]),
        Only::OneOf(index, values) => (index, Dword, Eq, values.to_vec()),
        Only::FutexOneOf(index, values) => {
            (index, Dword, MaskedEq(bits(libc::FUTEX_CMD_MASK)), values.to_vec())
        }
        Only::WithBit(index, bit) => (index, Dword, MaskedEq(bits(bit)), vec![bit]),
        Only::WithoutBit(index, bit) => (index, Dword, MaskedEq(bits(bit)), vec![0]),
    };
    let condition = |value: i32| {
        SeccompCondition::new(index as u8, width.clone(), comparison.clone(), bits(value))
    };
    values.into_iter().map(condition).collect()
}
