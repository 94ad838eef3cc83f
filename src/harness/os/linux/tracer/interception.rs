//! Hands a stopped call to the handlers, at its entry and at its exit, and does what they say.

use super::calls::{self, Kind};
use super::exec;
use super::filters::Filter;
use super::handler::{AtExit, Caller, Plan};
use super::thread::{Place, Purpose, Thread, WatchedCall};
use super::ticks::only_waits;
use super::tree::{Handlers, Tree};
use crate::harness::os::linux::call::{Call, is_interruption};
use crate::harness::os::linux::proc::ThreadId;
use crate::harness::os::linux::processor::Registers;
use crate::harness::os::linux::tracing::Tracee;
use crate::harness::os::pty::Pty;
use crate::harness::support::error::{Error, Result};

/// A process with so many threads in watched calls at once is a crowd. A runtime's idle workers do
/// not count, as they wait with no timeout.
const SMALLEST_CROWD: usize = 32;

impl Tree {
    pub(super) fn at_filter(
        &mut self,
        id: ThreadId,
        handlers: Handlers,
        pty: &Pty,
    ) -> Result<Plan> {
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
    pub(super) fn after_wake(
        &mut self,
        id: ThreadId,
        handlers: Handlers,
        pty: &Pty,
    ) -> Result<Plan> {
        let Some(entry) = Registers::of(Tracee(id.thread)).filter(|it| only_waits(&it.call()))
        else {
            self.ticks.note_change();
            return Ok(Plan::Pass);
        };
        let plan = self.at_entry(id, entry, handlers, pty)?;
        match (plan, self.threads.get_mut(&id.thread)) {
            (Plan::Watch(wait), Some(thread)) => {
                self.ticks.note_tick(id.thread, wait, &mut thread.misses)
            }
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
        let Some(process) = self.processes.get_mut(&id.process) else {
            return Ok(Plan::Pass);
        };
        let mut caller = Caller::new(id, call, pty, self.ticks.changes, process);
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
            Plan::Install(filter) => {
                match self.filters.installing(filter, tracee, &mut process.room) {
                    Some(instead) => (instead, Purpose::Installing(filter)),
                    None => return Ok(Plan::Pass),
                }
            }
        };
        if matches!(purpose, Purpose::Installing(Filter::Statuses)) && self.needs.filter.is_none() {
            self.spread(Filter::Statuses, id.process);
        }
        if instead != call {
            entry.replace_call(tracee, instead);
        }
        let has_other_first_argument = instead.args[0] != call.args[0];
        let watched = WatchedCall { entry, has_other_first_argument, purpose };
        self.set_place(id, Place::InCall(Box::new(watched)));
        Ok(plan)
    }

    pub(super) fn at_exit(
        &mut self,
        id: ThreadId,
        watched: WatchedCall,
        handlers: Handlers,
        pty: &Pty,
    ) -> Result<()> {
        let WatchedCall { entry, has_other_first_argument, purpose } = watched;
        let (tracee, call) = (Tracee(id.thread), entry.call());
        let (Some(exit), Some(process)) =
            (Registers::of(tracee), self.processes.get_mut(&id.process))
        else {
            return Ok(());
        };
        let outcome = match purpose {
            Purpose::Installing(_) if exit.result() != 0 => return Err(no_filter(exit.result())),
            Purpose::Installing(filter) => {
                process.filters.push(filter);
                if filter == Filter::Wakes {
                    self.sleepers.note_crowd(id.process);
                }
                AtExit::Again
            }
            Purpose::Handlers(watchers) => {
                let mut caller = Caller::new(id, call, pty, self.ticks.changes, process);
                let pass_on = |outcome: AtExit, watcher: usize| match outcome {
                    AtExit::Result(result) => handlers[watcher].exit(&mut caller, result),
                    AtExit::Again => AtExit::Again,
                };
                watchers.into_iter().fold(AtExit::Result(exit.result()), pass_on)
            }
        };
        match outcome {
            AtExit::Result(result) if has_other_first_argument && is_interruption(result) => {
                self.set_place(id, Place::Restarting(call.args[0]));
                self.ticks.note_change();
                // The signal itself may go to another thread, and give no stop here.
                tracee.interrupt();
                entry.finish(tracee, result)
            }
            AtExit::Result(result) => entry.finish(tracee, result),
            AtExit::Again => entry.call_again(tracee, call),
        };
        if self.ticks.follows(id.thread) {
            self.set_place(id, Place::Followed);
        }
        Ok(())
    }

    /// Gives the filter that the tracer itself needs the process to install, if there is one.
    fn filter_lacking(&self, process: u32) -> Option<Filter> {
        let is_watched =
            |it: &&Thread| it.id.process == process && matches!(it.place, Place::InCall(_));
        let is_new_crowd = || {
            !self.sleepers.is_crowd(process)
                && self.threads.values().filter(is_watched).count() >= SMALLEST_CROWD
        };
        self.common_filter_lacking(process).or_else(|| is_new_crowd().then_some(Filter::Wakes))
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

fn no_filter(result: i64) -> Error {
    let error = std::io::Error::from_raw_os_error(-result as i32);
    Error::new(
        format_args!("`clock` cannot give the program a seccomp filter: {error}"),
        "run it where seccomp is allowed, or set `clock = false`",
    )
}
