//! Prepares a process that has just executed a program, or says why it cannot be traced.

use std::fs::{self, File};
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, MetadataExt};

use super::handler::{Handler, NewProgram};
use super::room::{self, Room};
use crate::harness::os::linux::proc::{self, ThreadId};
use crate::harness::os::linux::processor::Registers;
use crate::harness::os::linux::tracing::Tracee;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::visible::visible;

const CLOSED_MEMORY: &str = "whose memory is closed to the runner";
const LEAVE_IT_OUT: &str = "keep it out of this session, or set `clock = false` for the session";

/// Returns `None` if the process has been killed in the meantime.
pub fn prepare(
    process: Tracee,
    annex: u64,
    handlers: &mut [&mut dyn Handler],
) -> Result<Option<Room>> {
    let file = fs::metadata(format!("/proc/{}/exe", process.0));
    let prepared = match Registers::of(process) {
        _ if file.is_ok_and(|file| file.mode() & libc::S_ISUID != 0) => Err("which is setuid"),
        Some(registers) => make_room(process, registers, annex, handlers).ok_or(CLOSED_MEMORY),
        None => Err("which is a 32-bit program"),
    };
    match prepared {
        Ok(room) => Ok(Some(room)),
        Err(_) if process.id_in_event().is_none() => Ok(None),
        Err(cause) => Err(refusal(ThreadId::main_of(process.0), cause)),
    }
}

/// `cause` is a clause about this thread's program.
pub fn refusal(id: ThreadId, cause: &str) -> Error {
    let name = proc::read(ThreadId::main_of(id.process), "comm").unwrap_or_default();
    let name = visible(name.trim_end());
    let first_try =
        if cause == CLOSED_MEMORY { "in Docker, add --cap-add SYS_PTRACE; otherwise " } else { "" };
    Error::new(
        format_args!("`clock` cannot work in `{name}`, {cause}"),
        format_args!("{first_try}{LEAVE_IT_OUT}"),
    )
}

pub fn has_fixed_addresses(process: u32) -> bool {
    let flags = proc::read(ThreadId::main_of(process), "personality").unwrap_or_default();
    i32::from_str_radix(flags.trim(), 16).is_ok_and(|flags| flags & libc::ADDR_NO_RANDOMIZE != 0)
}

/// Moves the vectors that a program starts with down its stack, and puts the room above them.
fn make_room(
    process: Tracee,
    registers: Registers,
    annex: u64,
    handlers: &mut [&mut dyn Handler],
) -> Option<Room> {
    let path = format!("/proc/{}/mem", process.0);
    let memory = File::options().read(true).write(true).open(path).ok()?;
    let (vectors, auxiliary) = read_vectors(&memory, registers.stack())?;
    let stack = registers.stack() - room::SIZE - annex;
    let room = Room::at(stack + vectors.len() as u64);
    // Unlike `Tracee::write`, this grows the stack, which very many arguments have filled.
    memory.write_all_at(&vectors, stack).ok()?;
    registers.move_stack(process, stack)?;
    let program = NewProgram { process: process.0, auxiliary: &auxiliary, room };
    handlers.iter_mut().try_for_each(|handler| handler.note_program(&program))?;
    Some(room)
}

/// Reads the bytes of the count of arguments and of the three vectors, and the entries of the last.
fn read_vectors(memory: &File, stack: u64) -> Option<(Vec<u8>, Vec<[u64; 2]>)> {
    let mut memory = BufReader::new(memory);
    memory.seek(SeekFrom::Start(stack)).ok()?;
    let mut bytes = Vec::new();
    let mut next_word = || {
        let mut word = [0; 8];
        memory.read_exact(&mut word).ok()?;
        bytes.extend(word);
        Some(u64::from_ne_bytes(word))
    };
    next_word()?;
    for _arguments_and_variables in 0..2 {
        while next_word()? != 0 {}
    }
    let mut auxiliary = Vec::new();
    loop {
        match [next_word()?, next_word()?] {
            [libc::AT_NULL, _] => break,
            entry => auxiliary.push(entry),
        }
    }
    Some((bytes, auxiliary))
}
