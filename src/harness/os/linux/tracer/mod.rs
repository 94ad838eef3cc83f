//! Traces the processes of a program, and hands their system calls to handlers.
//!
//! The tracer knows threads, stops and filters, and whether all threads are asleep. It knows nothing
//! of time or of any other subject. It is bound to the thread that has started it.

mod calls;
mod exec;
mod filters;
mod handler;
mod interception;
mod misses;
mod room;
mod sleep;
mod sleepers;
mod stops;
mod thread;
mod ticks;
mod tree;

use std::io;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use super::inner_terminal;
use super::proc::{self, ThreadId, number_after};
use super::tracing::{Stop, Tracee, next_stop};
use crate::harness::os::clock::Care;
use crate::harness::os::pty::Pty;
use crate::harness::os::supervisor::{Failure, Origin, Supervisor};
use crate::harness::support::error::{Error, Result};
pub use filters::{Filter, Filters, Row, later, older, row, without_kinds};
pub use handler::{AtExit, BAD_ADDRESS, Caller, Handler, INVALID, Needs, NewProgram, Plan};
use sleepers::Found;
use stops::Stops;
use tree::{Handlers, Tree};

const OPTIONS: libc::c_int = libc::PTRACE_O_TRACECLONE
    | libc::PTRACE_O_TRACEFORK
    | libc::PTRACE_O_TRACEVFORK
    | libc::PTRACE_O_TRACEEXEC
    | libc::PTRACE_O_TRACESECCOMP;
/// Something outside may wake a thread that quick looks pass over. So a thorough look follows this
/// many of them, or one for each thread if that is more.
const MOST_PRESUMED: usize = 64;

/// Dropping the tracer kills the processes of the program and of its helpers.
pub struct Tracer {
    tree: Tree,
    /// These are the first processes of the program, and of each helper.
    first: Option<u32>,
    helpers: Vec<u32>,
    /// Such a process has stopped just as it became its program, and that is not yet handled.
    just_executed: Option<Tracee>,
    /// Whether the program has been given a key or a signal, for which a parked thread must be let go.
    is_disturbed: bool,
    presumed_in_a_row: usize,
    pub has_fixed_addresses: bool,
    stops: Stops,
}

/// What a look has found of a program whose threads are all asleep.
pub struct AllAsleep {
    pub have_run: Vec<ThreadId>,
    /// Whether the look has passed over some threads.
    pub is_presumed: bool,
}

impl Filters {
    /// Compiles the rows of all handlers, together with the tracer's own.
    pub fn for_rows(rows: impl Iterator<Item = Row<()>>) -> Self {
        Self::of(&Vec::from_iter(rows.chain(without_kinds(calls::ROWS))))
    }
}

impl Tracer {
    pub fn new(filters: &'static Filters, needs: Needs) -> Result<Self, Failure> {
        static CAN_SEE: LazyLock<bool> =
            LazyLock::new(|| proc::can_be_trusted() && sleep::can_be_seen());
        if !*CAN_SEE {
            return Err(Failure::NoClock(Error::new(
                "`clock` needs /proc to show this system's own threads and their statistics",
                "mount /proc, and use a real Linux kernel with no emulator in between",
            )));
        }
        Ok(Self {
            tree: Tree::new(filters, needs),
            first: None,
            helpers: Vec::new(),
            just_executed: None,
            is_disturbed: false,
            presumed_in_a_row: 0,
            has_fixed_addresses: true,
            stops: Stops::new().map_err(Failure::NotStarted)?,
        })
    }

    /// Has the supervisor start its program, which runs from the next `serve` on.
    pub fn launch(
        &mut self,
        handlers: Handlers,
        supervisor: &mut Supervisor,
        origin: Origin,
    ) -> Result<(), Failure> {
        let process = supervisor.start_held().map_err(Failure::NotStarted)?;
        let tracee = Tracee(process);
        tracee.seize(OPTIONS).map_err(|error| Failure::NoClock(cannot_trace(process, &error)))?;
        self.has_fixed_addresses = exec::has_fixed_addresses(process);
        supervisor.let_go().map_err(Failure::NotStarted)?;
        if run_until_exec(tracee) == Stop::Executed {
            self.unpark();
            self.tree.add_first(process);
            self.just_executed = Some(tracee);
            handlers.iter_mut().for_each(|handler| handler.note_first(process, origin));
        }
        match origin {
            Origin::Program => self.first = Some(process),
            Origin::Helper(_) => self.helpers.push(process),
        }
        supervisor.await_start().map_err(Failure::NotStarted)
    }

    /// Handles stops until the program may have fallen asleep, and for no longer than `longest`.
    /// Returns false if the program has no process left.
    pub fn serve(&mut self, handlers: Handlers, pty: &Pty, longest: Duration) -> Result<bool> {
        if let Some(tracee) = self.just_executed.take() {
            self.tree.handle(tracee, Stop::Executed, handlers, pty)?;
        }
        self.unpark();
        let started = Instant::now();
        loop {
            // A thread that is followed cannot fall asleep without a stop.
            let Tree { ticks, sleepers, .. } = &mut self.tree;
            match self.stops.next(longest, || ticks.follows_one() || sleepers.is_suspect_running())
            {
                Ok(Some((tracee, stop))) => {
                    self.tree.handle(tracee, stop, handlers, pty)?;
                    self.stops.expects_sleep = self.tree.is_in_call(tracee);
                }
                Ok(None) => return Ok(true),
                Err(_no_tracee) => return Ok(false),
            }
            self.stops.expect_one();
            if self.is_parked() || self.has_only_ticked() || started.elapsed() >= longest {
                return Ok(true);
            }
        }
    }

    /// Returns `None` unless every thread is asleep. Bytes can be on their way through the program's
    /// own terminals while every thread sleeps, so the look must be told if it has any.
    pub fn look(
        &mut self,
        handlers: Handlers,
        pty: &Pty,
        care: Care,
        has_inner_terminal: bool,
    ) -> Result<Option<AllAsleep>> {
        if self.is_disturbed && self.is_parked() {
            self.unpark();
            return Ok(None);
        }
        let may_presume = care == Care::Quick
            && self.presumed_in_a_row < MOST_PRESUMED.max(self.tree.threads.len());
        let care = if may_presume { Care::Quick } else { Care::Thorough };
        let mut found = self.find_asleep(care);
        if found.is_some() && has_inner_terminal && !self.has_only_ticked() {
            self.flush_inner_terminals(pty)?;
            found = self.find_asleep(care);
        }
        let Some(found) = found else { return Ok(None) };
        // A thread that has just ended or been continued looks asleep.
        if let Ok(Some((tracee, stop))) = next_stop(None, false) {
            self.tree.handle(tracee, stop, handlers, pty)?;
            self.stops.expect_one();
            return Ok(None);
        }
        let is_presumed = found == Found::Presumed;
        self.presumed_in_a_row = if is_presumed { self.presumed_in_a_row + 1 } else { 0 };
        self.tree.ticks.note_rest();
        Ok(Some(AllAsleep { have_run: self.tree.sleepers.take_those_that_ran(), is_presumed }))
    }

    /// Interrupts the watched call of a thread, whose handler then sees its exit.
    pub fn wake(&mut self, id: ThreadId) {
        let Tree { threads, ticks, sleepers, .. } = &mut self.tree;
        if let Some(thread) = threads.get_mut(&id.thread) {
            ticks.note_wake(id.thread, &mut thread.misses);
            sleepers.note_resumed(id, false);
        }
        self.stops.expect_one();
        Tracee(id.thread).interrupt();
    }

    /// Notes that the program is given a key, or a signal to a whole process.
    pub fn note_disturbed(&mut self) {
        self.tree.ticks.note_change();
        self.is_disturbed = true;
        self.stops.expect_one();
    }

    /// Notes that any thread may have been sent a signal.
    pub fn note_signalled(&mut self) {
        self.note_disturbed();
        self.tree.sleepers.note_signal();
    }

    pub fn has_only_ticked(&self) -> bool {
        self.tree.ticks.only_ticker().is_some()
    }

    /// Whether a thread waits for the terminal. The last look must have found all asleep.
    pub fn is_reading(&mut self, pty: &Pty) -> bool {
        self.is_parked() || self.tree.sleepers.all().any(|sleep| sleep.awaits(pty).terminal)
    }

    pub fn is_suspended_in_foreground(&mut self, pty: &Pty) -> bool {
        let mut suspended = self.tree.sleepers.all().filter(|sleep| sleep.is_suspended);
        suspended.any(|sleep| pty.has_in_foreground(sleep.id.process))
    }

    pub fn has_program(&self) -> bool {
        self.first.is_some()
    }

    pub fn has_first_ended(&self) -> bool {
        self.first.is_some_and(|first| !self.tree.threads.contains_key(&first))
    }

    /// Counts the helpers whose first process has not ended.
    pub fn helpers_left(&mut self) -> usize {
        self.helpers.retain(|first| self.tree.threads.contains_key(first));
        self.helpers.len()
    }

    /// Whether a thread of a chosen process waits for a socket. The last look must have found all asleep.
    pub fn awaits_socket(&mut self, pty: &Pty, is_chosen: impl Fn(u32) -> bool) -> bool {
        let mut chosen = self.tree.sleepers.all().filter(|sleep| is_chosen(sleep.id.process));
        chosen.any(|sleep| !sleep.awaits(pty).sockets.is_empty())
    }

    pub fn processes(&self) -> impl Iterator<Item = u32> + Clone {
        self.tree.processes.keys().copied()
    }

    /// Lists the threads through which the memory of a process may be reached, the first one first.
    /// That one may have ended before the others.
    pub fn threads_of(&self, process: u32) -> impl Iterator<Item = Tracee> {
        let own = self.tree.threads.values().filter(move |thread| thread.id.process == process);
        [process].into_iter().chain(own.map(|thread| thread.id.thread)).map(Tracee)
    }

    fn is_parked(&self) -> bool {
        self.tree.parked.is_some()
    }

    fn unpark(&mut self) {
        self.is_disturbed = false;
        if let Some(id) = self.tree.parked.take() {
            self.tree.sleepers.note_resumed(id, false);
            Tracee(id.thread).run(0);
            self.stops.expect_one();
        }
    }

    fn find_asleep(&mut self, care: Care) -> Option<Found> {
        match self.tree.ticks.only_ticker() {
            _ if self.is_parked() => Some(Found::All),
            Some((thread, wait)) if care == Care::Quick => {
                self.tree.sleepers.look_at_ticker(thread, wait)
            }
            _ => self.tree.sleepers.look(care),
        }
    }

    fn flush_inner_terminals(&mut self, pty: &Pty) -> Result<()> {
        for sleep in self.tree.sleepers.all() {
            let process = sleep.id.process;
            for &master in &sleep.awaits(pty).inner_terminals {
                inner_terminal::hand_over(process, master).ok_or_else(|| {
                    Error::new(
                        "`clock` cannot reach a terminal that the program has made",
                        proc::REMEDY_FOR_NO_COPY,
                    )
                })?;
            }
        }
        Ok(())
    }
}

impl Drop for Tracer {
    fn drop(&mut self) {
        self.tree.kill_all();
    }
}

/// A process that fails to execute the program runs until it has gone.
fn run_until_exec(first: Tracee) -> Stop {
    loop {
        match next_stop(Some(first), true) {
            Ok(Some((_, stop @ (Stop::Executed | Stop::Gone)))) => return stop,
            Ok(Some((_, Stop::Signalled(signal)))) => first.run(signal),
            Ok(Some(_)) => first.run(0),
            Ok(None) => continue,
            Err(_) => return Stop::Gone,
        };
    }
}

fn cannot_trace(process: u32, error: &io::Error) -> Error {
    let status = proc::read(ThreadId::main_of(process), "status").unwrap_or_default();
    if number_after(&status, "\nTracerPid:").is_some_and(|tracer| tracer != 0) {
        return Error::new(
            "`clock` cannot work in a program that is already traced",
            "run the sessions without the debugger or strace, or do not let it follow children",
        );
    }
    Error::new(
        format_args!("`clock` needs ptrace, which was denied: {error}"),
        "allow it: in Docker with --cap-add SYS_PTRACE, elsewhere with sysctl kernel.yama.ptrace_scope=1",
    )
}
