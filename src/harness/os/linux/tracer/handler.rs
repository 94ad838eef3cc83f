//! What the tracer asks of a handler, and what it gives a handler to work with.

use std::fs::Metadata;
use std::os::unix::fs::{FileTypeExt, MetadataExt};

use super::filters::{Filter, Row};
use super::room::Room;
use crate::harness::os::linux::call::Call;
use crate::harness::os::linux::paths::{GivenPath, Name};
use crate::harness::os::linux::proc::{self, ThreadId};
use crate::harness::os::linux::tracing::Tracee;
use crate::harness::os::pty::Pty;
use crate::harness::os::supervisor::Origin;
use crate::harness::support::error::Result;

pub const BAD_ADDRESS: i64 = -(libc::EFAULT as i64);
pub const INVALID: i64 = -(libc::EINVAL as i64);

/// A handler knows one subject, such as time, and the system calls that have to do with it.
///
/// Each handler sees every call that has stopped a thread, in turn, until one of them answers the
/// call or replaces it.
pub trait Handler {
    fn enter(&mut self, caller: &mut Caller) -> Result<Plan>;

    /// This follows a plan to watch a call. `caller` has the call as the program made it.
    fn exit(&mut self, _caller: &mut Caller, result: i64) -> AtExit {
        AtExit::Result(result)
    }

    /// A supervisor has started the process, so it has no parent to take after.
    fn note_first(&mut self, _process: u32, _origin: Origin) {}

    /// The child is a new process if it is a main thread.
    fn note_child(&mut self, _parent: ThreadId, _child: ThreadId) {}

    /// Returns `None` if the memory of the process cannot be written.
    fn note_program(&mut self, _program: &NewProgram) -> Option<()> {
        Some(())
    }

    /// The signal is about to be delivered.
    fn note_signal(&mut self, _thread: ThreadId, _signal: i32) {}

    /// A main thread is the last of its process to go.
    fn note_gone(&mut self, _thread: ThreadId) {}
}

/// What the handlers need of the tracer from the start.
#[derive(Clone, Copy)]
pub struct Needs {
    /// Every process gets this filter too, before its next call.
    pub filter: Option<Filter>,
    /// Each program's room has an annex of so many bytes.
    pub annex: u64,
}

/// What becomes of a call at its entry.
#[derive(Clone, Copy)]
pub enum Plan {
    /// The kernel makes the call as it is, and gives its errors.
    Pass,
    /// The call is passed, and will wait for a key.
    PassToWait,
    /// The call gets this result, and is never made.
    Answer(i64),
    /// The process first installs this filter, and then makes the call again.
    Install(Filter),
    /// The thread makes this call, which may be its own, and the handler sees the exit.
    Watch(Call),
    /// The call is watched, and interrupted at once if it would wait.
    Try(Call),
}

/// What becomes of a watched call at its exit.
pub enum AtExit {
    Result(i64),
    /// The thread goes back, and makes its own call now.
    Again,
}

/// A process that has just executed a program, and has not yet run any of it.
pub struct NewProgram<'a> {
    pub process: u32,
    /// The entries of its auxiliary vector, each a kind and a value.
    pub auxiliary: &'a [[u64; 2]],
    pub room: Room,
}

/// What the threads of a process share, and a fork copies.
#[derive(Clone, Default)]
pub struct Process {
    pub room: Room,
    pub filters: Vec<Filter>,
}

/// A thread that has stopped at a call.
pub struct Caller<'a> {
    pub id: ThreadId,
    pub call: Call,
    pub pty: &'a Pty,
    /// While this number stays the same, no thread of the program has made a call but to wait.
    pub changes: u64,
    filters: &'a [Filter],
    room: &'a mut Room,
    /// Several handlers ask what the same argument is open on.
    known_file: Option<(usize, Option<Metadata>)>,
}

impl NewProgram<'_> {
    pub fn value_of(&self, kind: u64) -> Option<u64> {
        self.auxiliary.iter().find(|entry| entry[0] == kind).map(|entry| entry[1])
    }
}

impl<'a> Caller<'a> {
    pub(super) fn new(
        id: ThreadId,
        call: Call,
        pty: &'a Pty,
        changes: u64,
        Process { room, filters }: &'a mut Process,
    ) -> Self {
        Self { id, call, pty, changes, filters, room, known_file: None }
    }

    pub fn thread(&self) -> Tracee {
        Tracee(self.id.thread)
    }

    /// Finds the call in a handler's table, unless another table has stopped it.
    pub fn kind_in<K: Copy>(&self, rows: &[Row<K>]) -> Option<K> {
        Some(rows.iter().find(|row| row.stops(&self.call, self.filters))?.kind)
    }

    /// Gives the plan to install `filter`, unless the process has it.
    pub fn lacks(&self, filter: Filter) -> Option<Plan> {
        (!self.filters.contains(&filter)).then_some(Plan::Install(filter))
    }

    /// Reads an argument that is a C `int`.
    pub fn int(&self, index: usize) -> i32 {
        self.call.args[index] as i32
    }

    /// Reads what an argument points to.
    pub fn words<const N: usize>(&self, index: usize) -> Option<[u64; N]> {
        self.thread().read_words(self.call.args[index])
    }

    /// Whether the call makes a thread, as against a process or nothing.
    pub fn makes_thread(&self) -> bool {
        let flags = match self.call.number {
            libc::SYS_clone => Some([self.call.args[0]]),
            libc::SYS_clone3 => self.words(0),
            _ => None,
        };
        flags.is_some_and(|[flags]| flags & libc::CLONE_THREAD as u64 != 0)
    }

    /// Reads a path, unless the kernel will refuse it.
    pub fn path(&self, name: Name) -> Option<GivenPath> {
        name.read(self.thread(), &self.call).ok()
    }

    /// Tells what an argument that is a descriptor is open on.
    pub fn file(&mut self, index: usize) -> Option<&Metadata> {
        if self.known_file.as_ref().is_none_or(|(known, _)| *known != index) {
            self.known_file = Some((index, proc::metadata_of(self.id.thread, self.int(index))));
        }
        self.known_file.as_ref()?.1.as_ref()
    }

    /// Gives the inode of the first argument, if that is a socket.
    pub fn socket(&mut self) -> Option<u64> {
        self.file(0).filter(|file| file.file_type().is_socket()).map(Metadata::ino)
    }

    /// Writes where an argument points, and gives the result for a call that does only that.
    pub fn give<const N: usize>(&self, index: usize, words: [u64; N]) -> i64 {
        self.thread().write_words(self.call.args[index], words).map_or(BAD_ADDRESS, |()| 0)
    }

    /// Does as `give` does, unless the argument is null.
    pub fn give_if_wanted<const N: usize>(&self, index: usize, words: [u64; N]) -> i64 {
        if self.call.args[index] == 0 { 0 } else { self.give(index, words) }
    }

    /// Puts words into the process for a replaced call to point to, and gives their address.
    pub fn lend(&mut self, words: [u64; 4]) -> Option<u64> {
        self.room.lend(Tracee(self.id.thread), words)
    }
}
