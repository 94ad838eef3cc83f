//! Follows the threads and processes of a traced program, and deals with each of their stops.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use rustix::process::{Pid, Signal, kill_process};

use super::calls::{self, Kind};
use super::exec;
use super::filters::{Filter, Filters};
use super::handler::{Caller, Handler, Outcome, Plan};
use super::room::Room;
use super::sleepers::Sleepers;
use super::thread::{Place, Purpose, Thread, WatchedCall};
use super::ticks::{Ticks, only_waits};
use crate::harness::os::linux::proc::ThreadId;
use crate::harness::os::linux::processor::{
    Call, INTERRUPTED, RESTARTS_UNLESS_HANDLED, Registers, is_interruption,
};
use crate::harness::os::linux::tracing::{Stop, Tracee, next_stop};
use crate::harness::os::pty::Pty;
use crate::harness::support::error::{Error, Result};

/// A process with so many threads in watched calls at once is a crowd. A runtime's idle workers do
/// not count, as they wait with no timeout.
const SMALLEST_CROWD: usize = 32;

pub type Handlers<'a, 'b> = &'a mut [&'b mut dyn Handler];

pub struct Tree {
    pub threads: BTreeMap<u32, Thread>,
    pub processes: BTreeMap<u32, Process>,
    pub sleepers: Sleepers,
    pub ticks: Ticks,
    /// The program's only thread is *parked* if it is kept at the entry of a read that would wait
    /// for a key. Letting it fall asleep, only to wake it, would double the cost of a key.
    pub parked: Option<ThreadId>,
    filters: &'static Filters,
    /// These new threads have stopped or gone before their parents' stops have told of them.
    unclaimed: HashMap<u32, Stop>,
}

/// What the threads of a process share, and a fork copies.
#[derive(Clone, Default)]
pub struct Process {
    room: Room,
    filters: Vec<Filter>,
}

impl Tree {
    /// The process `first` has been seized, and has not yet executed the program.
    pub fn new(first: u32, filters: &'static Filters) -> Self {
        let mut tree = Self {
            threads: BTreeMap::new(),
            processes: [(first, Process::default())].into(),
            sleepers: Sleepers::default(),
            ticks: Ticks::default(),
            parked: None,
            filters,
            unclaimed: HashMap::new(),
        };
        tree.add(ThreadId::main_of(first), Place::Anywhere);
        tree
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
        if !is_followed && !self.is_planned(tracee, stop) {
            self.ticks.note_change();
        }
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
            Stop::Interrupted => {}
            Stop::Forked => self.adopt_child_of(id, handlers, pty)?,
            Stop::Executed => self.after_exec(id, handlers)?,
            Stop::Filtered if matches!(thread.place, Place::InCall(_)) => {}
            Stop::Filtered => plan = self.at_filter(id, handlers, pty)?,
            Stop::AtCall => match std::mem::replace(&mut thread.place, Place::Anywhere) {
                Place::FirstExec => thread.place = Place::BeforeFirstCall,
                Place::BeforeFirstCall => plan = self.at_filter(id, handlers, pty)?,
                Place::Followed if is_followed => plan = self.after_wake(id, handlers, pty)?,
                Place::InCall(call) => self.at_exit(id, *call, handlers, pty)?,
                _ => {}
            },
            Stop::Signalled(number) => {
                signal = number;
                handlers.iter_mut().for_each(|handler| handler.note_signal(id, signal));
                hide_interruption(tracee);
            }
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

    /// Whether a filter only stops a call that is watched already, which changes nothing.
    fn is_planned(&self, tracee: Tracee, stop: Stop) -> bool {
        let is_in_call = |thread: &Thread| matches!(thread.place, Place::InCall(_));
        stop == Stop::Filtered && self.threads.get(&tracee.0).is_some_and(is_in_call)
    }

    fn add(&mut self, id: ThreadId, place: Place) {
        self.threads.insert(id.thread, Thread::new(id, place));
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
        self.add(id, Place::Anywhere);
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
        let has_filter = self.processes.get(&id.process).is_some_and(|it| !it.filters.is_empty());
        self.add(id, if has_filter { Place::Anywhere } else { Place::FirstExec });
        if let Some(room) = exec::prepare(tracee, handlers)? {
            self.processes.entry(id.process).or_default().room = room;
        }
        Ok(())
    }

    fn at_filter(&mut self, id: ThreadId, handlers: Handlers, pty: &Pty) -> Result<Plan> {
        let Some(entry) = Registers::of(Tracee(id.thread)) else { return Ok(Plan::Pass) };
        let plan = match self.set_place(id, Place::Anywhere) {
            Place::Planned(call, plan) if call == entry.call() => plan,
            _ => self.at_entry(id, entry, handlers, pty)?,
        };
        if let Plan::Answer(result) = plan {
            entry.answer(Tracee(id.thread), result);
        }
        Ok(plan)
    }

    /// Deals with the first call of a thread that has been woken. This stop comes before the
    /// filter's, which a wait escapes once its timeout is taken away.
    fn after_wake(&mut self, id: ThreadId, handlers: Handlers, pty: &Pty) -> Result<Plan> {
        let Some(entry) = Registers::of(Tracee(id.thread)).filter(|it| only_waits(&it.call()))
        else {
            self.ticks.note_change();
            return Ok(Plan::Pass);
        };
        let plan = self.at_entry(id, entry, handlers, pty)?;
        match (plan, self.threads.get_mut(&id.thread)) {
            (Plan::Watch(_), Some(thread)) => self.ticks.note_tick(id.thread, &mut thread.misses),
            (Plan::Try(_) | Plan::Install(_), _) => self.ticks.note_change(),
            // An answer must wait for the filter's stop, or a container's filter would replace it.
            _ => {
                self.set_place(id, Place::Planned(entry.call(), plan));
                self.ticks.note_change();
            }
        }
        Ok(plan)
    }

    /// Makes the plan for a call, and carries it out unless it is to answer.
    fn at_entry(
        &mut self,
        id: ThreadId,
        entry: Registers,
        handlers: Handlers,
        pty: &Pty,
    ) -> Result<Plan> {
        let (tracee, call) = (Tracee(id.thread), entry.call());
        let lacking = self.filter_lacking(id.process);
        let Some(Process { room, filters }) = self.processes.get_mut(&id.process) else {
            return Ok(Plan::Pass);
        };
        let changes = self.ticks.changes;
        let mut caller = Caller { id, call, pty, changes, filters, room, known_file: None };
        let mut watchers = Vec::new();
        let plan = match (lacking, caller.kind_in(calls::ROWS)) {
            (Some(filter), _) => Plan::Install(filter),
            (None, Some(Kind::Traces)) => {
                return Err(exec::refusal(id, "which traces processes itself"));
            }
            (None, Some(Kind::ShutsOut)) => Plan::Answer(0),
            (None, kind) => {
                match kind {
                    Some(Kind::SignalsThread) => self.sleepers.note_signal(),
                    Some(Kind::WakesLock) => self.sleepers.note_wake_of_lock(call.args[0]),
                    Some(Kind::ShufflesLocks) => self.sleepers.note_shuffled_locks(id.process),
                    _ => {}
                }
                ask(handlers, &mut caller, &mut watchers)?
            }
        };
        let (instead, purpose) = match plan {
            Plan::Pass | Plan::PassToWait | Plan::Answer(_) => return Ok(plan),
            Plan::Watch(instead) | Plan::Try(instead) => (instead, Purpose::Handlers(watchers)),
            Plan::Install(filter) => match self.filters.installing(filter, tracee, room) {
                Some(instead) => (instead, Purpose::Installing(filter)),
                None => return Ok(Plan::Pass),
            },
        };
        if instead != call {
            entry.replace_call(tracee, instead);
        }
        let has_other_first_argument = instead.args[0] != call.args[0];
        let watched = WatchedCall { entry, has_other_first_argument, purpose };
        self.set_place(id, Place::InCall(Box::new(watched)));
        Ok(plan)
    }

    fn at_exit(
        &mut self,
        id: ThreadId,
        watched: WatchedCall,
        handlers: Handlers,
        pty: &Pty,
    ) -> Result<()> {
        let WatchedCall { entry, has_other_first_argument, purpose } = watched;
        let (tracee, call) = (Tracee(id.thread), entry.call());
        let (Some(exit), Some(Process { room, filters })) =
            (Registers::of(tracee), self.processes.get_mut(&id.process))
        else {
            return Ok(());
        };
        let outcome = match purpose {
            Purpose::Installing(_) if exit.result() != 0 => return Err(no_filter(exit.result())),
            Purpose::Installing(filter) => {
                filters.push(filter);
                if filter == Filter::Wakes {
                    self.sleepers.note_crowd(id.process);
                }
                Outcome::Again
            }
            Purpose::Handlers(watchers) => {
                let changes = self.ticks.changes;
                let mut caller = Caller { id, call, pty, changes, filters, room, known_file: None };
                let pass_on = |outcome: Outcome, watcher: usize| match outcome {
                    Outcome::Result(result) => handlers[watcher].exit(&mut caller, result),
                    Outcome::Again => Outcome::Again,
                };
                watchers.into_iter().fold(Outcome::Result(exit.result()), pass_on)
            }
        };
        match outcome {
            Outcome::Result(result) if has_other_first_argument && is_interruption(result) => {
                self.set_place(id, Place::Restarting(call.args[0]));
                self.ticks.note_change();
                // The signal itself may go to another thread, and give no stop here.
                tracee.interrupt();
                entry.finish(tracee, result)
            }
            Outcome::Result(result) => entry.finish(tracee, result),
            Outcome::Again => entry.call_again(tracee, call),
        };
        if self.ticks.follows(id.thread) {
            self.set_place(id, Place::Followed);
        }
        Ok(())
    }

    /// Gives the filter that the tracer itself needs the process to install, if there is one.
    fn filter_lacking(&self, process: u32) -> Option<Filter> {
        let installed = &self.processes.get(&process)?.filters;
        let is_watched =
            |it: &&Thread| it.id.process == process && matches!(it.place, Place::InCall(_));
        let is_new_crowd = || {
            !self.sleepers.is_crowd(process)
                && self.threads.values().filter(is_watched).count() >= SMALLEST_CROWD
        };
        installed
            .is_empty()
            .then_some(Filter::Always)
            .or_else(|| is_new_crowd().then_some(Filter::Wakes))
    }

    /// Gives the place that the thread had.
    fn set_place(&mut self, id: ThreadId, place: Place) -> Place {
        let thread = self.threads.get_mut(&id.thread);
        thread.map_or(Place::Anywhere, |thread| std::mem::replace(&mut thread.place, place))
    }
}

/// Asks each handler until one answers the call or replaces it, and notes those that watch it.
fn ask(handlers: Handlers, caller: &mut Caller, watchers: &mut Vec<usize>) -> Result<Plan> {
    let call: Call = caller.call;
    let mut plan = Plan::Pass;
    for (place, handler) in handlers.iter_mut().enumerate() {
        let own = handler.enter(caller)?;
        if matches!(own, Plan::Watch(_) | Plan::Try(_)) {
            watchers.push(place);
        }
        match own {
            Plan::Pass => {}
            Plan::Watch(same) if same == call => plan = own,
            _ => return Ok(own),
        }
    }
    Ok(plan)
}

/// Under a tracer even a signal that is ignored interrupts a call, which the program must not notice.
fn hide_interruption(tracee: Tracee) {
    if let Some(registers) = Registers::of(tracee)
        && registers.result_before_signal() == Some(INTERRUPTED)
    {
        registers.finish(tracee, RESTARTS_UNLESS_HANDLED);
    }
}

fn no_filter(result: i64) -> Error {
    let error = std::io::Error::from_raw_os_error(-result as i32);
    Error::new(
        format_args!("`clock` cannot give the program a seccomp filter: {error}"),
        "run it where seccomp is allowed, or set `clock = false`",
    )
}
