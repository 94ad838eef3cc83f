//! A system call as numbers, on any processor, and the results that tell of an interruption.

/// The kernel's own results of an interrupted call, which a program never sees. By these two the
/// call is made again, unless a handler has run that lacks SA_RESTART, or unless any has.
pub const RESTARTS: i64 = -512;
pub const RESTARTS_UNLESS_HANDLED: i64 = -514;
const RESTARTS_ALWAYS: i64 = -513;
const RESUMES: i64 = -516;
pub const INTERRUPTED: i64 = -(libc::EINTR as i64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Call {
    pub number: i64,
    pub args: [u64; 6],
}

impl Call {
    pub fn with(mut self, index: usize, value: u64) -> Self {
        self.args[index] = value;
        self
    }

    /// Whether it waits for a futex to be woken, and takes no lock.
    pub fn is_plain_futex_wait(&self) -> bool {
        let operation = self.args[1] as i32 & libc::FUTEX_CMD_MASK;
        self.number == libc::SYS_futex
            && [libc::FUTEX_WAIT, libc::FUTEX_WAIT_BITSET].contains(&operation)
    }
}

/// A thread in a call, with its stack pointer and the address of its next instruction.
#[derive(Clone, Copy)]
pub struct Asleep {
    pub call: Call,
    pub stack: u64,
    pub code: u64,
}

impl Asleep {
    /// Reads the line of a thread's `syscall` file.
    pub fn parse(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace();
        let number: i64 = words.next()?.parse().ok()?;
        let value_of = |word: &str| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok();
        let values: Vec<u64> = words.filter_map(value_of).collect();
        let (&args, &[stack, code]) = values.split_first_chunk::<6>()? else { return None };
        Some(Self { call: Call { number, args }, stack, code })
    }
}

pub fn is_interruption(result: i64) -> bool {
    [INTERRUPTED, RESTARTS, RESTARTS_ALWAYS, RESTARTS_UNLESS_HANDLED, RESUMES].contains(&result)
}
