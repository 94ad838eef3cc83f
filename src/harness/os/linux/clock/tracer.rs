//! Starts a program under the clock, waits for its stops, and looks whether it is at rest.

use std::io;
use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use super::connections::Awaited;
use super::tree::{Thread, Tree};
use super::{exec, sleep};
use crate::harness::os::clock::{Clock, Failure, Rest};
use crate::harness::os::linux::proc::{self, ProcFiles, ThreadId};
use crate::harness::os::linux::tracing::{Rouser, Stop, Tracee, next_stop};
use crate::harness::os::linux::{inner_terminal, number_after};
use crate::harness::os::pty::Pty;
use crate::harness::os::supervisor::{Startup, Supervisor};
use crate::harness::support::error::{Error, Result};

const OPTIONS: libc::c_int = libc::PTRACE_O_TRACECLONE
    | libc::PTRACE_O_TRACEFORK
    | libc::PTRACE_O_TRACEVFORK
    | libc::PTRACE_O_TRACEEXEC
    | libc::PTRACE_O_TRACESECCOMP;
const SHORTEST_NAP: Duration = Duration::from_micros(25);
/// Going to sleep and being woken takes about this long. Yielding instead would lose a whole turn
/// on a busy machine.
const LONGEST_SPIN: Duration = Duration::from_micros(50);
const LONGEST_NAP: Duration = Duration::from_millis(2);

struct Tracer {
    tree: Tree,
    first: u32,
    /// The thread that was last let go, which is the likeliest to be running.
    last_resumed: Option<ThreadId>,
    /// The stop at which the first process has just become the program.
    first_stop: Option<Stop>,
    /// Since the last look.
    is_typed_at: bool,
    has_fixed_addresses: bool,
    rouser: Rouser,
    /// How long to wait for a stop. A thread falls into an untimed sleep without one.
    nap: Duration,
    files: ProcFiles,
}

pub fn start(
    program: &Startup,
    date: SystemTime,
    seed: u64,
) -> Result<(Supervisor, Box<dyn Clock>), Failure> {
    static CAN_SEE: LazyLock<bool> =
        LazyLock::new(|| proc::can_be_trusted() && sleep::can_be_seen());
    if !*CAN_SEE {
        return Err(Failure::NoClock(Error::new(
            "`clock` needs /proc to show this system's own threads and their statistics",
            "mount /proc, and use a real Linux kernel with no emulator in between",
        )));
    }
    let rouser = Rouser::new().map_err(Failure::NotStarted)?;
    let (mut supervisor, first) = Supervisor::spawn_held(program).map_err(Failure::NotStarted)?;
    Tracee(first).seize(OPTIONS).map_err(|error| Failure::NoClock(cannot_trace(first, &error)))?;
    let date = date.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let mut tracer = Box::new(Tracer {
        tree: Tree::new(first, date, seed, program.confinement.cloned()),
        first,
        last_resumed: None,
        first_stop: None,
        is_typed_at: false,
        has_fixed_addresses: exec::has_fixed_addresses(first),
        rouser,
        nap: SHORTEST_NAP,
        files: ProcFiles::default(),
    });
    supervisor.let_go().map_err(Failure::NotStarted)?;
    tracer.first_stop = Some(run_until_exec(Tracee(first)));
    supervisor.await_start().map_err(Failure::NotStarted)?;
    Ok((supervisor, tracer))
}

/// Or until it has failed to execute the program, and gone.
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

impl Tracer {
    /// Tells whether the thread may now be about to sleep.
    fn handle(&mut self, tracee: Tracee, stop: Stop, pty: &Pty) -> Result<bool> {
        let polls = self.tree.calls.keyboard.polls.last;
        self.tree.handle(tracee, stop, pty)?;
        let thread = self.tree.threads.get(&tracee.0);
        self.nap = SHORTEST_NAP;
        self.last_resumed = thread.map(|thread| thread.id);
        let has_polled = polls != self.tree.calls.keyboard.polls.last;
        Ok(thread.is_none_or(Thread::is_waiting) || has_polled || self.tree.parked.is_some())
    }

    fn next_stop_within(&self, time: Duration) -> io::Result<Option<(Tracee, Stop)>> {
        if time > LONGEST_SPIN {
            self.rouser.rouse_after(time);
            let next = next_stop(None, true);
            self.rouser.rouse_after(Duration::ZERO);
            return next;
        }
        let started = Instant::now();
        loop {
            let next = next_stop(None, false)?;
            if next.is_some() || started.elapsed() >= time {
                return Ok(next);
            }
        }
    }

    fn are_all_asleep(&mut self) -> bool {
        let Self { tree, files, last_resumed, .. } = self;
        if tree.parked.is_some() {
            return true;
        }
        if last_resumed.is_some_and(|id| sleep::is_running(id, files)) {
            return false;
        }
        if !tree.threads.values_mut().all(|it| it.sleep.note_runs(it.id, files).is_some()) {
            return false;
        }
        let awake = tree.threads.values_mut().find_map(|it: &mut Thread| {
            (!it.sleep.has_slept_since(it.id, it.is_suspended, files)).then_some(it.id)
        });
        *last_resumed = awake;
        awake.is_none()
    }

    /// Bytes can be on their way through these while every thread sleeps.
    fn flush_inner_terminals(&mut self, pty: &Pty) -> Result<()> {
        for thread in self.tree.threads.values_mut() {
            for &master in &thread.sleep.awaits(thread.id, pty).inner_terminals {
                inner_terminal::hand_over(thread.id.process, master).ok_or_else(|| {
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

impl Clock for Tracer {
    fn now(&self) -> Duration {
        self.tree.calls.time.now
    }

    fn serve(&mut self, pty: &Pty, longest: Duration) -> Result<bool> {
        if let Some(stop) = self.first_stop.take() {
            self.handle(Tracee(self.first), stop, pty)?;
        }
        self.tree.unpark();
        let started = Instant::now();
        let mut nap = self.nap;
        self.nap = LONGEST_NAP.min(nap * 2);
        loop {
            match self.next_stop_within(nap.min(longest)) {
                Ok(Some((tracee, stop))) => {
                    if self.handle(tracee, stop, pty)? || started.elapsed() >= longest {
                        return Ok(true);
                    }
                }
                Ok(None) => return Ok(true),
                Err(_no_tracee) => return Ok(false),
            }
            nap = LONGEST_SPIN;
        }
    }

    fn look(&mut self, pty: &Pty) -> Result<Option<Rest>> {
        if std::mem::take(&mut self.is_typed_at) && self.tree.parked.is_some() {
            self.tree.unpark();
            return Ok(None);
        }
        if !self.are_all_asleep() {
            return Ok(None);
        }
        if self.tree.calls.has_inner_terminal {
            self.flush_inner_terminals(pty)?;
            if !self.are_all_asleep() {
                return Ok(None);
            }
        }
        // A thread that has just ended or been continued looks asleep.
        if let Ok(Some((tracee, stop))) = next_stop(None, false) {
            self.handle(tracee, stop, pty)?;
            return Ok(None);
        }
        self.tree.note_rest();
        let Tree { calls, threads, .. } = &mut self.tree;
        let processes = threads.values().map(|thread| thread.id).filter(|id| id.is_main());
        let request = match calls.connections.awaited(processes) {
            Awaited::Nothing => None,
            Awaited::Reply(request) => Some(request),
            Awaited::Unknown => return Ok(None),
        };
        let mut suspended = threads.values().filter(|thread| thread.is_suspended);
        Ok(Some(Rest {
            now: calls.time.now,
            next_due: calls.schedule.next_due(),
            request,
            polls: calls.keyboard.polls,
            is_suspended: suspended.any(|thread| pty.has_in_foreground(thread.id.process)),
            has_ended: !threads.contains_key(&self.first),
        }))
    }

    fn is_reading(&mut self, pty: &Pty) -> bool {
        let reads = |it: &mut Thread| it.awaits_key() || it.sleep.awaits(it.id, pty).terminal;
        self.tree.parked.is_some() || self.tree.threads.values_mut().any(reads)
    }

    fn advance_to(&mut self, time: Duration) -> Result<()> {
        self.nap = SHORTEST_NAP;
        self.last_resumed = self.tree.advance_to(time)?;
        Ok(())
    }

    fn note_typed(&mut self) {
        let calls = &mut self.tree.calls;
        calls.keyboard.note_typed(calls.time.now);
        self.is_typed_at = true;
        self.nap = SHORTEST_NAP;
    }

    fn has_fixed_addresses(&self) -> bool {
        self.has_fixed_addresses
    }
}

impl Drop for Tracer {
    fn drop(&mut self) {
        if self.first_stop != Some(Stop::Gone) {
            self.tree.kill_all();
        }
    }
}
