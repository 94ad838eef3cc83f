//! Follows the threads and processes of a traced program, and handles each of their stops.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::caller::{Caller, Plan, Process};
use super::dial::Dial;
use super::exec;
use super::interception::{Interception, Outcome, Sequel, Then};
use super::random::Stream;
use super::schedule::{Sleeper, Turn};
use super::sleep::Sleep;
use super::spin::Spin;
use crate::harness::os::confinement::Confinement;
use crate::harness::os::linux::has_signal;
use crate::harness::os::linux::proc::{self, ThreadId};
use crate::harness::os::linux::processor::{
    Call, INTERRUPTED, RESTARTS_UNLESS_HANDLED, Registers, is_interruption,
};
use crate::harness::os::linux::tracing::{Stop, Tracee, next_stop};
use crate::harness::os::pty::Pty;
use crate::harness::support::error::Result;

pub struct Tree {
    pub calls: Interception,
    pub threads: BTreeMap<u32, Thread>,
    /// The program's only thread, if it is kept at the entry of a read that would wait for a key.
    /// Letting it fall asleep, only to wake it, would double the cost of a key.
    pub parked: Option<Tracee>,
    confinement: Option<Confinement>,
    processes: BTreeMap<u32, Process>,
    programs_since_sleep: u64,
    /// New threads that have stopped or gone before their parents' stops have told of them.
    unclaimed: HashMap<u32, Stop>,
}

pub struct Thread {
    pub id: ThreadId,
    pub is_suspended: bool,
    pub sleep: Sleep,
    place: Place,
    /// A timed call that a signal has interrupted. It keeps its turn if the kernel makes it again.
    interrupted: Option<(Call, Turn)>,
}

/// Where a thread is, as far as its next stop at a call goes.
enum Place {
    Anywhere,
    /// In the exec of the first program, which has no filter yet.
    FirstExec,
    BeforeFirstCall,
    InCall(Box<Watched>),
    /// A signal has ended a call that stood in for its own, which had this first argument. Newer
    /// kernels for aarch64 would restart it with that of the other.
    Restarting(u64),
}

struct Watched {
    entry: Registers,
    has_other_first_argument: bool,
    then: Then,
    turn: Option<Turn>,
    is_due: bool,
}

impl Thread {
    fn new(id: ThreadId) -> Self {
        let sleep = Sleep::default();
        Self { id, is_suspended: false, sleep, place: Place::Anywhere, interrupted: None }
    }

    /// Whether it is in a wait that the tracer will end.
    pub fn is_waiting(&self) -> bool {
        matches!(&self.place, Place::InCall(call) if call.turn.is_some())
    }

    /// Older kernels for aarch64 do not show what such a wait is for.
    pub fn awaits_key(&self) -> bool {
        matches!(&self.place, Place::InCall(call) if matches!(call.then, Then::ReadKey))
    }

    fn is_held(&self) -> bool {
        matches!(&self.place, Place::InCall(call) if call.then.is_hold())
    }

    fn resume(&self, signal: i32) {
        match self.place {
            Place::Anywhere => Tracee(self.id.thread).run(signal),
            _ => Tracee(self.id.thread).run_to_call(signal),
        };
    }
}

impl Tree {
    /// `first` has been seized, and has not yet executed the program.
    pub fn new(first: u32, date: Duration, seed: u64, confinement: Option<Confinement>) -> Self {
        let (dial, random) = (Dial::default(), Stream::new(seed));
        let process = Process {
            dial,
            random,
            spin: Spin::default(),
            filters: Vec::new(),
            has_made_threads: false,
        };
        Self {
            calls: Interception::new(date),
            threads: [(first, Thread::new(ThreadId::main_of(first)))].into(),
            parked: None,
            confinement,
            processes: [(first, process)].into(),
            programs_since_sleep: 0,
            unclaimed: HashMap::new(),
        }
    }

    /// Deals with a stop, and lets the thread go on.
    pub fn handle(&mut self, tracee: Tracee, stop: Stop, pty: &Pty) -> Result<()> {
        let Some(thread) = self.threads.get_mut(&tracee.0) else {
            self.unclaimed.insert(tracee.0, stop);
            return Ok(());
        };
        let id = thread.id;
        thread.is_suspended = stop == Stop::Suspended;
        if let Place::Restarting(argument) = thread.place {
            thread.place = Place::Anywhere;
            Registers::of(tracee).and_then(|it| it.restore_first_argument(tracee, argument));
        }
        let mut signal = 0;
        match stop {
            Stop::Gone => self.forget(id),
            Stop::Suspended => {
                tracee.stay_suspended();
                return Ok(());
            }
            Stop::Interrupted => {}
            Stop::Forked => self.adopt_child_of(id, pty)?,
            Stop::Executed => self.after_exec(id)?,
            Stop::Filtered if self.confinement.as_ref().is_some_and(|it| it.settles(tracee)) => {}
            Stop::Filtered => self.at_entry(id, pty)?,
            Stop::AtCall => match std::mem::replace(&mut thread.place, Place::Anywhere) {
                Place::FirstExec => thread.place = Place::BeforeFirstCall,
                Place::BeforeFirstCall => self.at_entry(id, pty)?,
                Place::InCall(call) => self.at_exit(id, *call)?,
                Place::Anywhere | Place::Restarting(_) => {}
            },
            Stop::Signalled(number) => {
                signal = number;
                before_signal(thread, number);
            }
        }
        if let Some(thread) = self.threads.get(&tracee.0).filter(|_| self.parked.is_none()) {
            thread.resume(signal);
            // Its time was up before it began, so it only finds out whether it need not wait.
            if matches!(&thread.place, Place::InCall(call) if call.is_due) {
                tracee.interrupt();
            }
        }
        Ok(())
    }

    /// Once the program may have got a key or a signal.
    pub fn unpark(&mut self) {
        if let Some(thread) = self.parked.take() {
            thread.run(0);
        }
    }

    /// Once all threads sleep: shortens the holds of threads that may be waiting for another.
    pub fn note_rest(&mut self) {
        let awake = self.threads.values().filter(|it| it.sleep.has_run || it.is_held());
        let processes: Vec<u32> = awake.map(|thread| thread.id.process).collect();
        for Thread { id, place, sleep, .. } in self.threads.values_mut() {
            if std::mem::take(&mut sleep.has_run)
                && let Place::InCall(call) = place
                && let Then::EndHold(length) = &mut call.then
                && processes.iter().filter(|&&process| process == id.process).count() > 1
                && self.processes.get_mut(&id.process).is_some_and(|it| it.spin.excuses(*length))
            {
                *length = Duration::ZERO;
                let turn = self.calls.schedule.new_turn(self.calls.time.now);
                self.calls.schedule.set(Sleeper::Thread(id.thread), turn);
            }
        }
    }

    /// Moves the time on, and wakes the first sleeper if it is due.
    pub fn advance_to(&mut self, time: Duration) -> Result<Option<ThreadId>> {
        self.calls.time.now = time;
        let due = self.calls.schedule.take_due(time);
        let mut woken = None;
        if let Some((Sleeper::Thread(id), _)) = due
            && let Some(Thread { id, place: Place::InCall(call), .. }) = self.threads.get_mut(&id)
        {
            call.is_due = true;
            woken = Some(*id);
            if let (Then::EndHold(length), Some(process)) =
                (&call.then, self.processes.get_mut(&id.process))
            {
                self.calls.time.crept += *length;
                process.spin.note_hold(*length, process.has_made_threads);
            }
        }
        self.show_time();
        if let Some(id) = woken {
            Tracee(id.thread).interrupt();
        } else if let Some((Sleeper::Timer(id), deadline)) = due {
            self.calls.timers().fire(id, deadline, self.processes.keys().copied())?;
            self.unpark();
        }
        Ok(woken)
    }

    /// Sets every dial, while all threads sleep. A process of which none is held has not been spinning.
    fn show_time(&mut self) {
        let held = self.threads.values().filter(|thread| thread.is_held());
        let spinning: Vec<u32> = held.map(|thread| thread.id.process).collect();
        if spinning.is_empty() {
            self.programs_since_sleep = 0;
        }
        for (&id, process) in &mut self.processes {
            if !spinning.contains(&id) {
                process.spin.note_sleep();
            }
            // The first thread may have ended before the others.
            let others = self.threads.values().filter(|thread| thread.id.process == id);
            let mut threads = [id].into_iter().chain(others.map(|thread| thread.id.thread));
            let readings = process.spin.readings_allowed();
            threads.find_map(|it: u32| process.dial.show(Tracee(it), &self.calls.time, readings));
        }
    }

    /// Those that have ended must be reaped by their tracer, before their parents can be told.
    pub fn kill_all(&mut self) {
        let kill = |id: u32| Pid::from_raw(id as i32).map(|id| kill_process(id, Signal::KILL));
        let stopped = self.unclaimed.iter().filter(|(_, stop)| **stop != Stop::Gone);
        for &id in self.processes.keys().chain(stopped.map(|(id, _)| id)) {
            kill(id);
        }
        while let Ok(next) = next_stop(None, true) {
            if let Some((newcomer, _)) = next.filter(|(_, stop)| *stop != Stop::Gone) {
                kill(newcomer.0);
            }
        }
    }

    fn forget(&mut self, id: ThreadId) {
        self.threads.remove(&id.thread);
        self.parked = None;
        self.calls.schedule.cancel(Sleeper::Thread(id.thread));
        // The first thread is the last to be reported.
        if id.is_main() {
            self.processes.remove(&id.process);
            self.calls.timers().forget_all(id.process);
        }
    }

    /// A new thread counts as running from here on, which is before its own first stop.
    fn adopt_child_of(&mut self, parent: ThreadId, pty: &Pty) -> Result<()> {
        let Some(child) = Tracee(parent.thread).id_in_event() else { return Ok(()) };
        let mut id = ThreadId { process: parent.process, thread: child };
        let Some(parents) = self.processes.get_mut(&parent.process) else { return Ok(()) };
        if Path::new(&format!("/proc/{}/task/{child}", parent.process)).exists() {
            parents.has_made_threads = true;
        } else {
            id = ThreadId::main_of(child);
            let random = parents.random.for_next_child();
            let process = Process { random, has_made_threads: false, ..parents.clone() };
            self.processes.insert(child, process);
        }
        self.threads.insert(child, Thread::new(id));
        match self.unclaimed.remove(&child) {
            Some(stop) => self.handle(Tracee(child), stop, pty),
            None => Ok(()),
        }
    }

    fn after_exec(&mut self, id: ThreadId) -> Result<()> {
        let tracee = Tracee(id.thread);
        // Whichever thread made the call has taken the place of the first.
        if let Some(former) = tracee.id_in_event() {
            self.threads.remove(&former);
        }
        self.calls.schedule.cancel(Sleeper::Thread(id.thread));
        self.calls.timers().forget_created(id.process);
        let Some(process) = self.processes.get_mut(&id.process) else { return Ok(()) };
        let place = if process.filters.is_empty() { Place::FirstExec } else { Place::Anywhere };
        self.threads.insert(id.thread, Thread { place, ..Thread::new(id) });
        if let Some(dial) = exec::prepare(tracee, &mut process.random)? {
            process.dial = dial;
            process.has_made_threads = false;
            self.programs_since_sleep += 1;
            process.spin = Spin::after_programs(self.programs_since_sleep);
            dial.show(tracee, &self.calls.time, process.spin.readings_at_start());
        }
        Ok(())
    }

    fn at_entry(&mut self, id: ThreadId, pty: &Pty) -> Result<()> {
        let is_alone = self.threads.len() == 1;
        let tracee = Tracee(id.thread);
        let (Some(entry), Some(thread), Some(process)) = (
            Registers::of(tracee),
            self.threads.get_mut(&id.thread),
            self.processes.get_mut(&id.process),
        ) else {
            return Ok(());
        };
        let call = entry.call();
        let earlier = thread.interrupted.take().filter(|(earlier, _)| *earlier == call);
        match self.calls.enter(&mut Caller { id, call, process }, pty)? {
            Plan::Pass => {}
            Plan::PassToWait => self.parked = Some(tracee).filter(|_| is_alone),
            Plan::Answer(result) => _ = entry.answer(tracee, result),
            Plan::Watch(instead, Sequel { what: then, deadline }) => {
                if instead != call {
                    entry.replace_call(tracee, instead);
                }
                let schedule = &mut self.calls.schedule;
                let turn = deadline.map(|deadline: Duration| {
                    earlier.map_or_else(|| schedule.new_turn(deadline), |(_, turn)| turn)
                });
                let is_late = |turn: Turn| turn.deadline <= self.calls.time.now;
                let is_due = turn.is_some_and(is_late) && !then.is_hold();
                if let Some(turn) = turn.filter(|_| !is_due) {
                    schedule.set(Sleeper::Thread(id.thread), turn);
                }
                let has_other_first_argument = instead.args[0] != call.args[0];
                let watched = Watched { entry, has_other_first_argument, then, turn, is_due };
                thread.place = Place::InCall(Box::new(watched));
            }
        }
        Ok(())
    }

    fn at_exit(&mut self, id: ThreadId, watched: Watched) -> Result<()> {
        let Watched { entry, has_other_first_argument, then, turn, is_due } = watched;
        let tracee = Tracee(id.thread);
        self.calls.schedule.cancel(Sleeper::Thread(id.thread));
        let (Some(exit), Some(thread), Some(process)) = (
            Registers::of(tracee),
            self.threads.get_mut(&id.thread),
            self.processes.get_mut(&id.process),
        ) else {
            return Ok(());
        };
        let (call, now) = (entry.call(), self.calls.time.now);
        let left = turn.map_or(Duration::MAX, |turn| turn.deadline.saturating_sub(now));
        let mut caller = Caller { id, call, process };
        match self.calls.exit(&mut caller, then, exit.result(), (!is_due).then_some(left))? {
            Outcome::Result(result) => {
                thread.interrupted = turn.filter(|_| is_interruption(result)).map(|it| (call, it));
                if has_other_first_argument && is_interruption(result) {
                    thread.place = Place::Restarting(call.args[0]);
                    // The signal itself may go to another thread, and give no stop here.
                    tracee.interrupt();
                }
                entry.finish(tracee, result)
            }
            Outcome::Again => entry.call_again(tracee, call),
        };
        Ok(())
    }
}

/// Under a tracer even a signal that is ignored interrupts a call, which the program must not notice.
fn before_signal(thread: &mut Thread, signal: i32) {
    let tracee = Tracee(thread.id.thread);
    if thread.interrupted.is_some() {
        let status = proc::read(thread.id, "status").unwrap_or_default();
        thread.interrupted.take_if(|_| has_signal(&status, "\nSigCgt:\t", signal));
    } else if let Some(registers) = Registers::of(tracee)
        && registers.result_before_signal() == Some(INTERRUPTED)
    {
        registers.finish(tracee, RESTARTS_UNLESS_HANDLED);
    }
}
