//! Compiles a table of system calls into a seccomp filter.

use std::collections::BTreeMap;

use seccompiler::SeccompCmpArgLen::{Dword, Qword};
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::call::Call;
use super::processor::ARCHITECTURE;

pub const INSTRUCTION_SIZE: usize = 8;

/// A test of the argument with this index.
#[derive(Clone, Copy)]
pub enum Only {
    NotNull(usize),
    NotMinusOne(usize),
    Not(usize, i32),
    OneOf(usize, &'static [i32]),
    /// The flags of a futex operation do not count.
    FutexOneOf(usize, &'static [i32]),
    WithBit(usize, i32),
    WithOneOfBits(usize, &'static [i32]),
    WithoutBit(usize, i32),
}

impl Only {
    /// Whether the test holds for `call`, as it would in the kernel.
    pub fn holds_for(self, call: &Call) -> bool {
        let int = |index: usize| call.args[index] as i32;
        match self {
            Self::NotNull(index) => call.args[index] != 0,
            Self::NotMinusOne(index) => int(index) != -1,
            Self::Not(index, value) => int(index) != value,
            Self::OneOf(index, values) => values.contains(&int(index)),
            Self::FutexOneOf(index, values) => {
                values.contains(&(int(index) & libc::FUTEX_CMD_MASK))
            }
            Self::WithBit(index, bit) => int(index) & bit == bit,
            Self::WithOneOfBits(index, all) => all.iter().any(|&bit| int(index) & bit == bit),
            Self::WithoutBit(index, bit) => int(index) & bit == 0,
        }
    }
}

/// Each row is the number of a call, and the tests that must all hold for the filter to give
/// `action`. A call may have several rows, of which any one is enough.
pub fn compile(
    calls: impl Iterator<Item = (i64, &'static [Only])>,
    action: u32,
) -> Result<Vec<u8>, BackendError> {
    // The compiler knows only some actions, so this one stands in for the one that is wanted.
    const STAND_IN: SeccompAction = SeccompAction::Trace(0);
    const RETURNS: u16 = (libc::BPF_RET | libc::BPF_K) as u16;
    let mut rules: BTreeMap<i64, Vec<SeccompRule>> = BTreeMap::new();
    for (number, only) in calls {
        let more = rules_of(only)?;
        match rules.get_mut(&number) {
            None => _ = rules.insert(number, more),
            // A call with no rules always stops.
            Some(known) if known.is_empty() || more.is_empty() => known.clear(),
            Some(known) => known.extend(more),
        }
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const TESTS: [Only; 8] = [
        Only::NotNull(0),
        Only::NotMinusOne(0),
        Only::Not(1, 2),
        Only::OneOf(0, &[1, 3]),
        Only::FutexOneOf(1, &[1, 2]),
        Only::WithBit(0, 3),
        Only::WithOneOfBits(1, &[1, 128]),
        Only::WithoutBit(1, 3),
    ];
    const ARGUMENTS: [u64; 8] = [0, 1, 2, 3, 129, 1 << 32, u32::MAX as u64, u64::MAX];

    /// The kernel runs the filter on a thread of its own, where a stopped call fails.
    fn stops(rows: &[&'static [Only]], call: Call) -> bool {
        let rows = rows.iter().map(|only| (call.number, *only));
        let code = compile(rows, libc::SECCOMP_RET_ERRNO | libc::EDOM as u32).unwrap();
        let filtered = move || {
            rustix::thread::set_no_new_privs(true).unwrap();
            super::super::tracing::install_filter(&code, false).unwrap();
            super::super::tracing::error_of_harmless_call(call.args) == Some(libc::EDOM)
        };
        std::thread::spawn(filtered).join().unwrap()
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(300))]

        #[test]
        fn the_kernel_stops_a_call_just_when_one_of_its_rows_holds(
            rows in prop::collection::vec((0..TESTS.len() - 1, 0..3usize), 1..4),
            arguments in [prop::sample::select(&ARGUMENTS), prop::sample::select(&ARGUMENTS)],
        ) {
            let rows: Vec<&[Only]> = rows.iter().map(|&(first, count)| &TESTS[first..first + count]).collect();
            let call = Call { number: libc::SYS_getppid, args: [arguments[0], arguments[1], 0, 0, 0, 0] };
            let holds = rows.iter().any(|row| row.iter().all(|test| test.holds_for(&call)));
            prop_assert_eq!(stops(&rows, call), holds);
        }
    }
}
