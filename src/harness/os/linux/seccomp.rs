//! Compiles a table of system calls into a seccomp filter.

use std::collections::BTreeMap;

use seccompiler::SeccompCmpArgLen::{Dword, Qword};
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::processor::ARCHITECTURE;

pub const INSTRUCTION_SIZE: usize = 8;

/// A test of the argument with this index.
#[derive(Clone, Copy)]
pub enum Only {
    NotNull(usize),
    NotMinusOne(usize),
    Not(usize, i32),
    OneOf(usize, &'static [i32]),
    /// The same, less the flags of a futex operation.
    FutexOneOf(usize, &'static [i32]),
    WithBit(usize, i32),
    WithOneOfBits(usize, &'static [i32]),
    WithoutBit(usize, i32),
}

/// Each call is given by its number, and the tests that must all hold for the filter to give `action`.
pub fn compile(
    calls: impl Iterator<Item = (i64, &'static [Only])>,
    action: u32,
) -> Result<Vec<u8>, BackendError> {
    // The compiler knows only some actions, so this one stands in for the one that is wanted.
    const STAND_IN: SeccompAction = SeccompAction::Trace(0);
    const RETURNS: u16 = (libc::BPF_RET | libc::BPF_K) as u16;
    let mut rules: BTreeMap<i64, Vec<SeccompRule>> = BTreeMap::new();
    for (number, only) in calls {
        rules.insert(number, rules_of(only)?);
    }
    let program: BpfProgram =
        SeccompFilter::new(rules, SeccompAction::Allow, STAND_IN, ARCHITECTURE)?.try_into()?;
    let bytes_of = |it: &seccompiler::sock_filter| {
        let value = if it.code == RETURNS && it.k == u32::from(STAND_IN) { action } else { it.k };
        [&it.code.to_ne_bytes()[..], &[it.jt, it.jf], &value.to_ne_bytes()].concat()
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
        Only::Not(index, value) => (index, Dword, Ne, vec![value]),
        Only::OneOf(index, values) => (index, Dword, Eq, values.to_vec()),
        Only::FutexOneOf(index, values) => {
            (index, Dword, MaskedEq(bits(libc::FUTEX_CMD_MASK)), values.to_vec())
        }
        Only::WithBit(index, bit) => (index, Dword, MaskedEq(bits(bit)), vec![bit]),
        Only::WithOneOfBits(index, all) => {
            let choices = all.iter().map(|&bit| choices_of(Only::WithBit(index, bit)));
            return Ok(choices.collect::<Result<Vec<_>, _>>()?.concat());
        }
        Only::WithoutBit(index, bit) => (index, Dword, MaskedEq(bits(bit)), vec![0]),
    };
    let condition = |value: i32| {
        SeccompCondition::new(index as u8, width.clone(), comparison.clone(), bits(value))
    };
    values.into_iter().map(condition).collect()
}
