//! Makes two readings of a clock differ. A thread's *lead* is how far its readings of one clock are
//! ahead of the program's time, which is less than a millisecond in all but .NET.
//!
//! While time stands still, each thread counts for itself, so that no race shows in what it measures.

mod process;
mod rule;
mod runtimes;
mod table;

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use libc::clockid_t;

use super::clocks::{CLOCKS, Clocks, last_whole_millisecond};
use super::dial::Dial;
use crate::harness::os::linux::proc::ThreadId;
use crate::harness::os::linux::processor::thread_pointer;
use crate::harness::os::linux::tracer::{NewProgram, Tracer};
use crate::harness::os::linux::tracing::Tracee;
use process::ProcessLeads;
use rule::{MOST_ON_A_STEADY_CLOCK, STEP, is_steady};

pub use table::SIZE as TABLE_SIZE;

#[derive(Default)]
pub struct Leads {
    processes: HashMap<u32, ProcessLeads>,
    /// These processes have run since time last passed.
    have_run: BTreeSet<u32>,
}

impl Leads {
    /// Takes a reading for a thread whose stand-in could not, and gives its lead.
    pub fn read(&mut self, id: ThreadId, clock: clockid_t) -> Option<Duration> {
        self.processes.get_mut(&id.process)?.read(id, clock).map(Duration::from_nanos)
    }

    /// Gives the thread's lead on each clock, in nanoseconds.
    pub fn of(&mut self, id: ThreadId) -> [u64; CLOCKS] {
        let amounts = self.processes.get_mut(&id.process).map(|process| process.amounts_of(id));
        amounts.unwrap_or_default().map(|amount| amount.unwrap_or(0))
    }

    /// A deadline just past a whole millisecond comes from a greater lead, such as another thread's.
    /// This gives the thread that lead, and the end of the wait that is then left.
    pub fn catch_up(
        &mut self,
        id: ThreadId,
        clock: clockid_t,
        deadline: Duration,
        clocks: &Clocks,
    ) -> Option<Duration> {
        let end = last_whole_millisecond(deadline);
        let amount = clocks.leads[clock as usize] + (deadline - end).as_nanos() as u64;
        let is_a_lead = is_steady(clock) && end < deadline && amount <= MOST_ON_A_STEADY_CLOCK;
        (is_a_lead && end > clocks.now).then_some(())?;
        self.processes.get_mut(&id.process)?.raise(id, clock, amount).map(|()| end)
    }

    /// Has the thread's next reading of the date be past a file's time that is so far `ahead`, as ls
    /// and make would take the file for one of the future.
    pub fn pass_date(&mut self, id: ThreadId, ahead: Duration) -> Option<()> {
        let process = self.processes.get_mut(&id.process)?;
        // The loader may ask for a status before it has given the thread its pointer.
        thread_pointer(Tracee(id.thread)).filter(|pointer| *pointer != 0)?;
        process.choose_mode(id)?;
        let (clock, least) = (libc::CLOCK_REALTIME, ahead.as_nanos() as u64 / STEP * STEP);
        (process.amounts_of(id)[clock as usize] < Some(least)).then_some(())?;
        process.raise(id, clock, least)
    }

    pub fn note_rest(&mut self, have_run: &[ThreadId]) {
        self.have_run.extend(have_run.iter().map(|thread| thread.process));
    }

    /// Every thread must be asleep.
    pub fn note_time_passed(&mut self, passed: Duration, tracer: &Tracer) {
        for id in std::mem::take(&mut self.have_run) {
            if let Some(process) = self.processes.get_mut(&id) {
                tracer.threads_of(id).find_map(|thread| process.level(thread, passed));
            }
        }
    }

    pub fn note_program(&mut self, program: &NewProgram, dial: Dial) -> Option<()> {
        self.processes.insert(program.process, ProcessLeads::start(program, dial)?);
        Some(())
    }

    pub fn note_child(&mut self, parent: ThreadId, child: ThreadId) {
        let Some(process) = self.processes.get_mut(&parent.process) else { return };
        if child.is_main() {
            let copy = process.forked_by(parent, child);
            self.processes.insert(child.process, copy);
        } else {
            process.add_thread(parent, child);
        }
    }

    pub fn note_gone(&mut self, id: ThreadId) {
        if id.is_main() {
            self.processes.remove(&id.process);
        } else if let Some(process) = self.processes.get_mut(&id.process) {
            process.remove_thread(id);
        }
    }
}
