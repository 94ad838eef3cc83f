//! Gives a program a time of its own, which moves only when it is told to.
//!
//! A timed wait becomes an endless one, and its deadline goes into the schedule. When that is due,
//! the tracer interrupts the wait, and the thread gets the result of a timeout.

mod calls;
mod clocks;
mod dial;
mod file_times;
mod intent;
mod keyboard;
mod leads;
mod readings;
mod schedule;
mod sequel;
mod sockets;
mod spin;
#[cfg(test)]
mod tests;
mod timeouts;
mod timer_files;
mod timers;
mod turns;
mod vdso;
mod waits;

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, SystemTime};

use super::transfers::Transfer;
use crate::harness::os::clock::{ClockSetup, Polls};
use crate::harness::os::linux::call::{
    Call, INTERRUPTED, RESTARTS, RESTARTS_UNLESS_HANDLED, is_interruption,
};
use crate::harness::os::linux::proc::{self, ThreadId};
use crate::harness::os::linux::tracer::{
    AtExit, Caller, Filter, Handler, Needs, NewProgram, Plan, Row, Tracer, without_kinds,
};
use crate::harness::os::linux::tracing::Tracee;
use crate::harness::os::supervisor::Origin;
use crate::harness::support::error::Result;
use clocks::Clocks;
use dial::{Dial, LeadMode};
use file_times::FileTimes;
use intent::Intent;
use keyboard::Keyboard;
use leads::Leads;
use schedule::{Rank, Schedule, Sleeper, Slot};
use sequel::{Sequel, Then};
use sockets::{SocketTimeouts, Use};
use spin::Spin;
use timers::{SignalTimers, TimerCalls};
use turns::Turns;

pub struct Time {
    clocks: Clocks,
    /// This is `None` in an edition whose readings do not advance.
    leads: Option<Leads>,
    /// This is `None` in an edition whose threads take no turns.
    turns: Option<Turns>,
    file_times: FileTimes,
    schedule: Schedule,
    timers: SignalTimers,
    keyboard: Keyboard,
    socket_timeouts: SocketTimeouts,
    processes: BTreeMap<u32, Process>,
    sequels: BTreeMap<u32, Sequel>,
    /// A timed call that a signal has interrupted keeps its slot, if the kernel makes it again.
    interrupted: HashMap<u32, (Call, Slot)>,
    programs_since_sleep: u64,
    helpers_started: u32,
}

/// What the threads of a process share, and a fork copies.
#[derive(Clone, Copy, Default)]
struct Process {
    dial: Dial,
    spin: Spin,
    has_made_threads: bool,
    rank: Rank,
    age: Duration,
}

pub fn rows() -> impl Iterator<Item = Row<()>> {
    without_kinds(calls::ROWS).chain(without_kinds(turns::ROWS)).chain(file_times::rows())
}

impl Time {
    pub fn new(setup: &ClockSetup) -> Self {
        let date = setup.date.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Self {
            clocks: Clocks::starting_at(date),
            leads: setup.rules.advances_readings.then(Leads::default),
            turns: setup.rules.settles_races.then(Turns::default),
            file_times: FileTimes::new(date, setup),
            schedule: Schedule::default(),
            timers: SignalTimers::default(),
            keyboard: Keyboard::default(),
            socket_timeouts: SocketTimeouts::default(),
            processes: BTreeMap::new(),
            sequels: BTreeMap::new(),
            interrupted: HashMap::new(),
            programs_since_sleep: 0,
            helpers_started: 0,
        }
    }

    pub fn needs(&self) -> Needs {
        Needs {
            filter: self.file_times.has_any().then_some(Filter::Statuses),
            annex: if self.leads.is_some() { leads::TABLE_SIZE } else { 0 },
        }
    }

    pub fn now(&self) -> Duration {
        self.clocks.now
    }

    pub fn next_due(&self) -> Option<Duration> {
        self.schedule.next_due()
    }

    pub fn own_next_due(&self) -> Option<Duration> {
        self.schedule.next_due_of(Rank::Program)
    }

    pub fn is_the_programs(&self, process: u32) -> bool {
        self.rank_of(process) == Rank::Program
    }

    /// Sets the time and the date back to the start, so that what helpers have taken of them leaves
    /// no trace. Every timer keeps what is left of it. All threads must be asleep.
    pub fn start_anew(&mut self, tracer: &Tracer) {
        let passed = self.clocks.now;
        self.clocks = Clocks::starting_at(self.clocks.date);
        self.processes.values_mut().for_each(|process| process.age += passed);
        self.schedule.move_all_earlier_by(passed);
        let of_calls = self.sequels.values_mut().filter_map(|sequel| sequel.slot.as_mut());
        let slots = of_calls.chain(self.interrupted.values_mut().map(|(_, slot)| slot));
        slots.for_each(|slot| *slot = slot.earlier_by(passed));
        self.file_times.start_anew();
        self.turns.iter_mut().for_each(|turns| turns.taken = 0);
        self.set_dials(tracer);
    }

    /// Whether a thread is only asleep because it is held for spinning.
    pub fn holds_a_spinner(&self) -> bool {
        self.sequels.values().any(|sequel| matches!(sequel.then, Then::EndHold(_)))
    }

    pub fn polls(&self) -> Polls {
        self.keyboard.polls
    }

    pub fn note_typed(&mut self) {
        self.keyboard.note_typed(self.clocks.now);
    }

    /// Whether a thread waits for a key in the place of its read. Older kernels for aarch64 do not
    /// show what such a wait is for.
    pub fn holds_a_read(&self) -> bool {
        self.sequels.values().any(|sequel| matches!(sequel.then, Then::ReadKey))
    }

    /// Shortens the holds of the threads that may only be waiting for another.
    pub fn note_rest(&mut self, have_run: &[ThreadId]) {
        self.leads.iter_mut().for_each(|leads| leads.note_rest(have_run));
        for thread in have_run {
            let is_of_process =
                |other: &ThreadId| other.process == thread.process && other != thread;
            if let Some(Sequel { then: Then::EndHold(length), .. }) =
                self.sequels.get(&thread.thread)
                && (have_run.iter().any(is_of_process) || self.held().any(|it| is_of_process(&it)))
                && self
                    .processes
                    .get_mut(&thread.process)
                    .is_some_and(|it| it.spin.excuses(*length))
                && let Some(sequel) = self.sequels.get_mut(&thread.thread)
            {
                sequel.then = Then::EndHold(Duration::ZERO);
                let slot = self.new_slot(thread.process, self.clocks.now);
                self.schedule.set(Sleeper::Thread(thread.thread), slot);
            }
        }
    }

    /// Moves the time on, and wakes the first sleeper if it is due. All threads must be asleep.
    pub fn advance_to(&mut self, now: Duration, tracer: &mut Tracer) -> Result<()> {
        if let Some(leads) = self.leads.as_mut().filter(|_| now > self.clocks.now) {
            leads.note_time_passed(now - self.clocks.now, tracer);
        }
        self.clocks.now = now;
        let due = self.schedule.take_due(now);
        let mut woken = None;
        if let Some((Sleeper::Thread(thread), _)) = due
            && let Some(Sequel { thread, then, is_due, .. }) = self.sequels.get_mut(&thread)
        {
            *is_due = true;
            woken = Some(*thread);
            if let (Then::EndHold(length), Some(process)) =
                (then, self.processes.get_mut(&thread.process))
            {
                self.clocks.crept += *length;
                process.spin.note_hold(*length, process.has_made_threads);
            }
        }
        self.set_dials(tracer);
        if let Some(thread) = woken {
            tracer.wake(thread);
        } else if let Some((Sleeper::Timer(id), Slot { deadline, rank, .. })) = due {
            TimerCalls { rank, ..self.timers() }.fire(id, deadline, tracer.processes())?;
            tracer.note_signalled();
        }
        Ok(())
    }

    fn forget_calls_of(&mut self, thread: u32) {
        self.schedule.cancel(Sleeper::Thread(thread));
        self.sequels.remove(&thread);
        self.interrupted.remove(&thread);
    }

    fn held(&self) -> impl Iterator<Item = ThreadId> {
        self.sequels.values().filter(|sequel| sequel.then.is_hold()).map(|sequel| sequel.thread)
    }

    /// A process of which no thread is held has not been spinning, so it gets a whole allowance.
    fn set_dials(&mut self, tracer: &Tracer) {
        let spinning: Vec<u32> = self.held().map(|thread| thread.process).collect();
        if spinning.is_empty() {
            self.programs_since_sleep = 0;
        }
        for (&id, Process { dial, spin, age, .. }) in &mut self.processes {
            if !spinning.contains(&id) {
                spin.note_sleep();
            }
            let clocks = Clocks { age: *age, ..self.clocks };
            let show = |thread: Tracee| dial.show(thread, &clocks, spin.readings_allowed());
            tracer.threads_of(id).find_map(show);
        }
    }

    fn timers(&mut self) -> TimerCalls<'_> {
        let Self { timers, schedule, clocks, .. } = self;
        TimerCalls { timers, schedule, clocks: *clocks, rank: Rank::Program }
    }

    /// Gives the timers for a call of this thread, whose deadlines come from its own readings.
    fn timers_of(&mut self, thread: ThreadId) -> TimerCalls<'_> {
        let (clocks, rank) = (self.clocks_with_leads(thread), self.rank_of(thread.process));
        TimerCalls { clocks, rank, ..self.timers() }
    }

    fn clocks_with_leads(&mut self, thread: ThreadId) -> Clocks {
        let leads = self.leads.as_mut().map(|leads| leads.of(thread)).unwrap_or_default();
        Clocks { leads, ..self.clocks_of(thread.process) }
    }

    fn clocks_of(&self, process: u32) -> Clocks {
        Clocks {
            age: self.processes.get(&process).map_or(Duration::ZERO, |it| it.age),
            ..self.clocks
        }
    }

    fn rank_of(&self, process: u32) -> Rank {
        self.processes.get(&process).map_or(Rank::Program, |process| process.rank)
    }

    fn new_slot(&mut self, process: u32, deadline: Duration) -> Slot {
        self.schedule.new_slot(deadline, self.rank_of(process))
    }

    fn process_of(&mut self, caller: &Caller) -> &mut Process {
        self.processes.entry(caller.id.process).or_default()
    }
}

impl Handler for Time {
    fn enter(&mut self, caller: &mut Caller) -> Result<Plan> {
        let thread = caller.id;
        let earlier = self.interrupted.remove(&thread.thread).filter(|it| it.0 == caller.call);
        let (call, then, deadline) = match self.intent_for(caller) {
            None => return Ok(Plan::Pass),
            Some(Intent::Plain(plan)) => return Ok(plan),
            Some(Intent::Watch(call, then, deadline)) => (call, then, deadline),
        };
        let slot = deadline.map(|deadline: Duration| {
            earlier.map_or_else(|| self.new_slot(thread.process, deadline), |(_, slot)| slot)
        });
        // A wait whose time is up before it begins only finds out whether it need not wait.
        let is_due = slot.is_some_and(|slot| slot.deadline <= self.clocks.now) && !then.is_hold();
        if let Some(slot) = slot.filter(|_| !is_due) {
            self.schedule.set(Sleeper::Thread(thread.thread), slot);
        }
        self.sequels.insert(thread.thread, Sequel { thread, then, slot, is_due });
        Ok(if is_due { Plan::Try(call) } else { Plan::Watch(call) })
    }

    fn exit(&mut self, caller: &mut Caller, result: i64) -> AtExit {
        let thread = caller.id.thread;
        self.schedule.cancel(Sleeper::Thread(thread));
        let Some(Sequel { then, slot, is_due, .. }) = self.sequels.remove(&thread) else {
            return AtExit::Result(result);
        };
        let has_timed_out = is_due && is_interruption(result);
        let result = match then {
            Then::EndWait(timeout) => {
                if has_timed_out {
                    self.process_of(caller).spin.note_timeout(thread, caller.call.number);
                }
                let left =
                    slot.filter(|_| !is_due).map(|it| it.deadline.saturating_sub(self.now()));
                waits::finish(caller, &timeout, result, left)
            }
            Then::EndHold(_) => return AtExit::Again,
            Then::EndYield(result) => result,
            Then::HandOver if result > 0 => {
                self.turns.iter_mut().for_each(|turns| turns.note_hand_over(caller, result));
                return AtExit::Again;
            }
            Then::CorrectReport if result >= 0 => {
                readings::correct_report(caller, &self.clocks_of(caller.id.process));
                result
            }
            Then::Stamp(changes) if result >= 0 => {
                self.file_times.stamp_all(changes, self.clocks.date + self.clocks.now);
                result
            }
            Then::ShowTimes(times) if result == 0 => {
                times.write_into_status(caller);
                result
            }
            Then::SetTimer(accepted) if result == 0 => {
                self.timers_of(caller.id).finish(caller, accepted)
            }
            Then::NoteSocket(socket, using) if result >= 0 => {
                self.socket_timeouts.finish(caller, socket, using, result);
                result
            }
            Then::NoteSocket(_, Use::Transfer(Transfer::Connects)) if has_timed_out => {
                -i64::from(libc::EINPROGRESS)
            }
            Then::NoteSocket(..) if has_timed_out => -i64::from(libc::EAGAIN),
            // With a timeout, SA_RESTART does not make a socket's call go on.
            Then::NoteSocket(..) if result == RESTARTS && slot.is_some() => RESTARTS_UNLESS_HANDLED,
            Then::ReadKey if has_timed_out => 0,
            Then::ReadKey if is_interruption(result) => RESTARTS,
            Then::ReadKey => return AtExit::Again,
            Then::EndEndlessWait if result == INTERRUPTED => RESTARTS_UNLESS_HANDLED,
            _ => result,
        };
        if let Some(slot) = slot.filter(|_| is_interruption(result)) {
            self.interrupted.insert(thread, (caller.call, slot));
        }
        AtExit::Result(result)
    }

    fn note_first(&mut self, process: u32, origin: Origin) {
        if origin != Origin::Program {
            self.helpers_started += 1;
            let rank = Rank::Helper(self.helpers_started);
            self.processes.insert(process, Process { rank, ..Process::default() });
        }
    }

    fn note_child(&mut self, parent: ThreadId, child: ThreadId) {
        self.leads.iter_mut().for_each(|leads| leads.note_child(parent, child));
        let parents = self.processes.entry(parent.process).or_default();
        if child.is_main() {
            let copy = Process { has_made_threads: false, ..*parents };
            self.processes.insert(child.process, copy);
        } else {
            parents.has_made_threads = true;
        }
    }

    fn note_program(&mut self, program: &NewProgram) -> Option<()> {
        let (id, dial) = (program.process, Dial { address: program.room.shared_part() });
        self.forget_calls_of(id);
        self.timers().forget_created(id);
        if let Some(address) = program.value_of(libc::AT_SYSINFO_EHDR) {
            vdso::patch(Tracee(id), address, dial.address)?;
        }
        match &mut self.leads {
            Some(leads) => leads.note_program(program, dial)?,
            None => dial.set_lead_mode(Tracee(id), LeadMode::NoLeads)?,
        }
        self.programs_since_sleep += 1;
        let spin = Spin::after_programs(self.programs_since_sleep);
        let process = self.processes.entry(id).or_default();
        *process = Process { dial, spin, has_made_threads: false, ..*process };
        dial.show(Tracee(id), &self.clocks_of(id), spin.readings_at_start())
    }

    /// A call that a signal's handler has interrupted is over, and loses its slot.
    fn note_signal(&mut self, thread: ThreadId, signal: i32) {
        if self.interrupted.contains_key(&thread.thread) && proc::catches(thread, signal) {
            self.interrupted.remove(&thread.thread);
        }
    }

    fn note_gone(&mut self, thread: ThreadId) {
        self.forget_calls_of(thread.thread);
        self.leads.iter_mut().for_each(|leads| leads.note_gone(thread));
        if thread.is_main() {
            self.processes.remove(&thread.process);
            self.timers().forget_all(thread.process);
        }
    }
}
