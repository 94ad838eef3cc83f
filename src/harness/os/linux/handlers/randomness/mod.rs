//! Gives each process of a program random bytes that follow from the session's seed.

mod stream;

use std::os::unix::fs::{FileTypeExt, MetadataExt};

use super::transfers::{self, Transfer};
use crate::harness::os::linux::proc::ThreadId;
use crate::harness::os::linux::tracer::{
    BAD_ADDRESS, Caller, Handler, INVALID, NewProgram, Plan, Row, row,
};
use crate::harness::os::linux::tracing::Tracee;
use crate::harness::os::supervisor::Origin;
use crate::harness::support::error::Result;

pub use stream::{Source, Stream, Streams};

pub const RANDOM_DEVICES: [u64; 2] = [libc::makedev(1, 8), libc::makedev(1, 9)];
const RANDOM_AT_ONCE: u64 = 1 << 16;
const MOST_PARTS: u64 = 1024;

pub const ROWS: &[Row<()>] = &[row(libc::SYS_getrandom, (), &[])];

pub struct Randomness {
    streams: Streams,
    /// Whether reads of a device are served apart by their lengths, as calls are.
    parts_reads: bool,
}

impl Randomness {
    pub fn new(seed: u64, parts_reads: bool) -> Self {
        Self { streams: Streams::new(seed), parts_reads }
    }
}

impl Handler for Randomness {
    fn enter(&mut self, caller: &mut Caller) -> Result<Plan> {
        if caller.kind_in(ROWS).is_some() {
            return Ok(Plan::Answer(get_random(caller, self.streams.of(caller.id.process))));
        }
        if let Some(Transfer::Reads(descriptor)) = caller.kind_in(transfers::ROWS)
            && let Some(file) = caller.file(descriptor)
            && file.file_type().is_char_device()
            && RANDOM_DEVICES.contains(&file.rdev())
        {
            let source = Source::Device { length: self.parts_reads.then_some(caller.call.args[2]) };
            return Ok(Plan::Answer(read_random(
                caller,
                self.streams.of(caller.id.process),
                source,
            )));
        }
        Ok(Plan::Pass)
    }

    fn note_first(&mut self, process: u32, origin: Origin) {
        self.streams.note_first(process, origin);
    }

    fn note_child(&mut self, parent: ThreadId, child: ThreadId) {
        self.streams.note_child(parent, child);
    }

    fn note_program(&mut self, program: &NewProgram) -> Option<()> {
        let Some(address) = program.value_of(libc::AT_RANDOM) else { return Some(()) };
        let mut bytes = [0; 16];
        self.streams.of(program.process).fill(Source::Start, &mut bytes);
        Tracee(program.process).write(address, &bytes)
    }

    fn note_gone(&mut self, thread: ThreadId) {
        self.streams.note_gone(thread);
    }
}

fn get_random(caller: &Caller, stream: &mut Stream) -> i64 {
    const KNOWN: u32 = libc::GRND_NONBLOCK | libc::GRND_RANDOM | libc::GRND_INSECURE;
    const AT_ODDS: u32 = libc::GRND_RANDOM | libc::GRND_INSECURE;
    let [address, length, flags, ..] = caller.call.args;
    if flags as u32 & !KNOWN != 0 || flags as u32 & AT_ODDS == AT_ODDS {
        return INVALID;
    }
    give_random(caller, stream, Source::Call { length, flags: flags as u8 }, &[[address, length]])
}

/// Answers a read of `/dev/urandom` or `/dev/random`.
fn read_random(caller: &Caller, stream: &mut Stream, source: Source) -> i64 {
    let [_, address, count, ..] = caller.call.args;
    match caller.call.number {
        libc::SYS_read | libc::SYS_pread64 => {
            give_random(caller, stream, source, &[[address, count]])
        }
        libc::SYS_readv | libc::SYS_preadv | libc::SYS_preadv2 if count <= MOST_PARTS => {
            let part = |index: u64| caller.thread().read_words(address.wrapping_add(16 * index));
            let parts: Option<Vec<[u64; 2]>> = (0..count).map(part).collect();
            parts.map_or(BAD_ADDRESS, |parts| give_random(caller, stream, source, &parts))
        }
        // Whoever tries to splice them falls back on reading.
        _ => INVALID,
    }
}

/// Each part is an address and a length.
fn give_random(caller: &Caller, stream: &mut Stream, source: Source, parts: &[[u64; 2]]) -> i64 {
    let mut given: i64 = 0;
    for &[address, length] in parts {
        for offset in (0..length).step_by(RANDOM_AT_ONCE as usize) {
            let mut bytes = vec![0; RANDOM_AT_ONCE.min(length - offset) as usize];
            stream.fill(source, &mut bytes);
            if caller.thread().write(address.wrapping_add(offset), &bytes).is_none() {
                return if given == 0 { BAD_ADDRESS } else { given };
            }
            given += bytes.len() as i64;
        }
    }
    given
}
