//! Follows the threads and processes of a traced program, and deals with each of their stops.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use rustix::process::{Pid, Signal, kill_process};

use super::exec;
use super::filters::{Filter, Filters};
use super::handler::{Handler, Needs, Plan, Process};
use super::sleepers::Sleepers;
use super::thread::{Place, Thread};
use super::ticks::Ticks;
use crate::harness::os::linux::call::{INTERRUPTED, RESTARTS_UNLESS_HANDLED};
use crate::harness::os::linux::proc::ThreadId;
use crate::harness::os::linux::processor::Registers;
use crate::harness::os::linux::tracing::{Stop, Tracee, next_stop};
use crate::harness::os::pty::Pty;
use crate::harness::support::error::Result;

pub type Handlers<'a, 'b> = &'a mut [&'b mut dyn Handler];

pub struct Tree {
    pub threads: BTreeMap<u32, Thread>,
    pub processes: BTreeMap<u32, Process>,
    pub sleepers: Sleepers,
    pub ticks: Ticks,
    /// The program's only thread is *parked* if it is kept at the entry of a read that would wait
    /// for a key. Letting it fall asleep, only to wake it, would double the cost of a key.
    pub parked: Option<ThreadId>,
    pub filters: &'static Filters,
    pub needs: Needs,
    /// These new threads have stopped or gone before their parents' stops have told of them.
    unclaimed: HashMap<u32, Stop>,
}

impl Tree {
    pub fn new(filters: &'static Filters, needs: Needs) -> Self {
        Self {
            threads: BTreeMap::new(),
            processes: BTreeMap::new(),
            sleepers: Sleepers::default(),
            ticks: Ticks::default(),
            parked: None,
            filters,
            needs,
            unclaimed: HashMap::new(),
        }
    }

    /// Takes in a process that a supervisor has started, and that has no filter yet.
    pub fn add_first(&mut self, process: u32) {
        self.processes.insert(process, Process::default());
        self.add(ThreadId::main_of(process));
        self.ticks.note_change();
    }

    /// Deals with a stop, and lets the thread go on.
    pub fn handle(
        &mut self,
        tracee: Tracee,
        stop: Stop,
        handlers: Handlers,
        pty: &Pty,
    ) -> Result<()> {
        let is_followed = stop == Stop::AtCall && self.ticks.follows(tracee.0);
        // A filter may stop a call that is watched already, which changes nothing.
        let is_known = stop == Stop::Filtered && self.is_in_call(tracee);
        if !is_followed && !is_known {
            self.ticks.note_change();
        }
        let lacks_filter = self.lacks_common_filter(tracee);
        let Some(thread) = self.threads.get_mut(&tracee.0) else {
            self.unclaimed.insert(tracee.0, stop);
            return Ok(());
        };
        let id = thread.id;
        if let Place::Restarting(argument) = thread.place {
            thread.place = Place::Anywhere;
            Registers::of(tracee).and_then(|it| it.restore_first_argument(tracee, argument));
        }
        self.sleepers.note_resumed(id, stop == Stop::Suspended);
        let mut signal = 0;
        let mut plan = Plan::Pass;
        match stop {
            Stop::Gone => self.forget(id, handlers),
            Stop::Suspended => {
                tracee.stay_suspended();
                return Ok(());
            }
            Stop::Interrupted => hide_interruption(tracee),
            Stop::Forked => self.adopt_child_of(id, handlers, pty)?,
            Stop::Executed => self.after_exec(id, handlers)?,
            Stop::Filtered if is_known => {}
            Stop::Filtered => plan = self.at_filter(id, handlers, pty)?,
            Stop::AtCall => match std::mem::replace(&mut thread.place, Place::Anywhere) {
                Place::BeforeCall | Place::Followed if lacks_filter => {
                    plan = self.at_filter(id, handlers, pty)?
                }
                Place::Followed if is_followed => plan = self.after_wake(id, handlers, pty)?,
                Place::InCall(call) => self.at_exit(id, *call, handlers, pty)?,
                _ => {}
            },
            Stop::Signalled(number) => {
                signal = number;
                // A signal that suspends the process reaches all its threads.
                self.sleepers.note_signal();
                handlers.iter_mut().for_each(|handler| handler.note_signal(id, signal));
                hide_interruption(tracee);
            }
        }
        if self.lacks_common_filter(tracee)
            && let Some(thread) = self.threads.get_mut(&tracee.0).filter(|it| it.goes_unwatched())
        {
            let is_in_call = matches!(stop, Stop::Forked | Stop::Executed | Stop::Filtered);
            thread.place = if is_in_call { Place::BeforeExit } else { Place::BeforeCall };
        }
        if matches!(plan, Plan::PassToWait) && self.threads.len() == 1 {
            self.parked = Some(id);
        } else if let Some(thread) = self.threads.get(&tracee.0) {
            thread.resume(signal);
            if matches!(plan, Plan::Try(_)) {
                tracee.interrupt();
            }
        }
        Ok(())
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

    /// Has every process install `filter` before its next call. `first` is doing that already.
    pub fn spread(&mut self, filter: Filter, first: u32) {
        self.needs.filter = Some(filter);
        self.sleepers.note_signal();
        let others =
            self.threads.values().filter(|it| it.id.process != first && it.goes_unwatched());
        others.for_each(|thread| _ = Tracee(thread.id.thread).interrupt());
    }

    /// Gives the first of the filters for all processes that this one has not installed.
    pub fn common_filter_lacking(&self, process: u32) -> Option<Filter> {
        let installed = &self.processes.get(&process)?.filters;
        [Filter::Always]
            .into_iter()
            .chain(self.needs.filter)
            .find(|filter| !installed.contains(filter))
    }

    fn lacks_common_filter(&self, tracee: Tracee) -> bool {
        self.threads
            .get(&tracee.0)
            .is_some_and(|it| self.common_filter_lacking(it.id.process).is_some())
    }

    pub fn is_in_call(&self, tracee: Tracee) -> bool {
        self.threads.get(&tracee.0).is_some_and(|thread| matches!(thread.place, Place::InCall(_)))
    }

    fn add(&mut self, id: ThreadId) {
        self.threads.insert(id.thread, Thread::new(id));
        self.sleepers.add(id);
    }

    fn forget(&mut self, id: ThreadId, handlers: Handlers) {
        self.threads.remove(&id.thread);
        self.sleepers.remove(id);
        self.parked = None;
        if id.is_main() {
            self.processes.remove(&id.process);
        }
        handlers.iter_mut().for_each(|handler| handler.note_gone(id));
    }

    /// A new thread counts as running from here on, which is before its own first stop.
    fn adopt_child_of(&mut self, parent: ThreadId, handlers: Handlers, pty: &Pty) -> Result<()> {
        let Some(child) = Tracee(parent.thread).id_in_event() else { return Ok(()) };
        let Some(process) = self.processes.get(&parent.process) else { return Ok(()) };
        let mut id = ThreadId { process: parent.process, thread: child };
        if !Path::new(&format!("/proc/{}/task/{child}", parent.process)).exists() {
            id = ThreadId::main_of(child);
            self.processes.insert(child, process.clone());
        }
        self.add(id);
        handlers.iter_mut().for_each(|handler| handler.note_child(parent, id));
        match self.unclaimed.remove(&child) {
            Some(stop) => self.handle(Tracee(child), stop, handlers, pty),
            None => Ok(()),
        }
    }

    fn after_exec(&mut self, id: ThreadId, handlers: Handlers) -> Result<()> {
        let tracee = Tracee(id.thread);
        // Whichever thread made the call has taken the place of the first.
        if let Some(former) = tracee.id_in_event().filter(|former| *former != id.thread) {
            self.forget(ThreadId { thread: former, ..id }, handlers);
        }
        self.add(id);
        if let Some(room) = exec::prepare(tracee, self.needs.annex, handlers)? {
            self.processes.entry(id.process).or_default().room = room;
        }
        Ok(())
    }

    /// Gives the place that the thread had.
    pub fn set_place(&mut self, id: ThreadId, place: Place) -> Place {
        let thread = self.threads.get_mut(&id.thread);
        thread.map_or(Place::Anywhere, |thread| std::mem::replace(&mut thread.place, place))
    }
}

/// The tracer interrupts calls, and under it so does a signal that is ignored, which the program must not notice.
fn hide_interruption(tracee: Tracee) {
    if let Some(registers) = Registers::of(tracee)
        && registers.result_before_signal() == Some(INTERRUPTED)
    {
        registers.finish(tracee, RESTARTS_UNLESS_HANDLED);
    }
}
