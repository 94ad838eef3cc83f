//! The leads of the threads of one process, which are in its table as far as they can be.

use std::collections::HashMap;
use std::time::Duration;

use libc::clockid_t;

use super::rule::{LEAD_OF_GO, Ladder};
use super::runtimes;
use super::table::{Entry, Table};
use crate::harness::os::linux::handlers::time::clocks::{CLOCKS, is_processor_time};
use crate::harness::os::linux::handlers::time::dial::{Dial, LeadMode};
use crate::harness::os::linux::proc::ThreadId;
use crate::harness::os::linux::processor::thread_pointer;
use crate::harness::os::linux::tracer::NewProgram;
use crate::harness::os::linux::tracing::Tracee;

/// A runtime is recognised only while a process has no more threads than this.
const FIRST_THREADS: usize = 16;

type Amounts = [Option<u64>; CLOCKS];

pub struct ProcessLeads {
    id: u32,
    dial: Dial,
    table: u64,
    /// This is chosen at the first reading, by when threads have their pointers.
    mode: Option<LeadMode>,
    is_dotnet: bool,
    levels: [u64; CLOCKS],
    threads: HashMap<u32, ThreadLeads>,
}

#[derive(Default)]
struct ThreadLeads {
    pointer: Option<u64>,
    /// These are not in the table: they are yet to be used, or it is full.
    others: Amounts,
}

impl ProcessLeads {
    pub fn start(program: &NewProgram, dial: Dial) -> Option<Self> {
        let (id, table) = (program.process, program.room.annex());
        Table { thread: Tracee(id), address: table }.clear()?;
        dial.set_lead_mode(Tracee(id), LeadMode::OneForAll)?;
        Some(Self {
            id,
            dial,
            table,
            mode: None,
            is_dotnet: false,
            levels: [0; CLOCKS],
            threads: HashMap::new(),
        })
    }

    /// The new process has a copy of the table, and the pointer of its parent.
    pub fn forked_by(&mut self, parent: ThreadId, child: ThreadId) -> Self {
        let first = ThreadLeads { pointer: self.pointer_of(parent), ..ThreadLeads::default() };
        Self { id: child.process, threads: [(child.thread, first)].into(), ..*self }
    }

    /// A new thread begins where its parent is.
    pub fn add_thread(&mut self, parent: ThreadId, child: ThreadId) {
        let amounts = self.amounts_of(parent);
        let others = std::array::from_fn(|clock: usize| {
            Some(Ladder::of(clock as clockid_t, self.is_dotnet)?.beside(amounts[clock]?))
        });
        self.threads.insert(child.thread, ThreadLeads { pointer: None, others });
    }

    /// A later thread may get the same pointer.
    pub fn remove_thread(&mut self, id: ThreadId) {
        let pointer = self.threads.remove(&id.thread).and_then(|thread| thread.pointer);
        if let Some(pointer) = pointer.filter(|_| self.mode == Some(LeadMode::ByThread)) {
            self.table_through(Tracee(self.id)).remove(pointer);
        }
    }

    pub fn read(&mut self, id: ThreadId, clock: clockid_t) -> Option<u64> {
        self.choose_mode(id)?;
        let is_finalizer =
            |thread: u32| runtimes::is_finalizer_of_dotnet(ThreadId { thread, ..id });
        if !self.is_dotnet && self.threads.len() <= FIRST_THREADS {
            self.is_dotnet = self.threads.keys().copied().any(is_finalizer);
        }
        let ladder = Ladder::of(clock, self.is_dotnet)?;
        let last = self.amounts_of(id)[clock as usize];
        if self.mode == Some(LeadMode::Go) {
            return last;
        }
        let amount = last.map_or(0, |last| ladder.after(last).amount);
        self.raise(id, clock, amount).map(|()| amount)
    }

    pub fn raise(&mut self, id: ThreadId, clock: clockid_t, amount: u64) -> Option<()> {
        let pointer = self.pointer_of(id).filter(|_| self.mode != Some(LeadMode::Go))?;
        let lead = Ladder::of(clock, self.is_dotnet)?.lead_of(amount);
        let is_in_table = self.table_through(Tracee(id.thread)).set(pointer, clock, lead).is_some();
        self.threads.get_mut(&id.thread)?.others[clock as usize] = (!is_in_table).then_some(amount);
        Some(())
    }

    /// A clock that no thread has read has no amount.
    pub fn amounts_of(&mut self, id: ThreadId) -> Amounts {
        let Some(pointer) = self.pointer_of(id) else { return Amounts::default() };
        let others = self.threads[&id.thread].others;
        let mut amounts: Amounts = std::array::from_fn(|clock: usize| {
            others[clock].or(Some(self.levels[clock]).filter(|level| *level > 0))
        });
        let entries = self.table_through(Tracee(id.thread)).entries();
        for Entry { clock, lead, .. } in entries.into_iter().filter(|entry| entry.is_of(pointer)) {
            if self.mode == Some(LeadMode::Go) {
                return [Some(lead.amount); CLOCKS];
            }
            amounts[clock as usize] = Some(lead.amount);
        }
        amounts
    }

    /// Brings all threads to one level. It returns `None` if `through` has ended.
    pub fn level(&mut self, through: Tracee, passed: Duration) -> Option<()> {
        if matches!(self.mode, None | Some(LeadMode::Go | LeadMode::NoLeads)) {
            return Some(());
        }
        let (table, passed) = (self.table_through(through), passed.as_nanos() as u64);
        let before = Some(table.entries()).filter(|entries| !entries.is_empty())?;
        let mut entries = before.clone();
        let first = self.threads.get(&self.id).and_then(|thread| thread.pointer);
        let is_first = |entry: &Entry| first.is_some_and(|pointer| entry.is_of(pointer));
        for (clock, level) in (0..).zip(&mut self.levels) {
            let is_on_clock = |entry: &Entry| entry.clock == clock && !entry.is_free();
            // No processor time passes in a sleep, and each thread has its own.
            let Some(ladder) =
                Ladder::of(clock, self.is_dotnet).filter(|_| !is_processor_time(clock))
            else {
                continue;
            };
            let on_clock = before.iter().filter(|entry| is_on_clock(entry));
            if on_clock.clone().next().is_none() {
                continue;
            }
            let amounts = on_clock.map(|entry| (entry.lead.amount, is_first(entry)));
            *level = ladder.next_level(*level, amounts, passed);
            for entry in entries.iter_mut().filter(|entry| is_on_clock(entry)) {
                entry.lead = ladder.levelled(entry.lead.amount, is_first(entry), *level, passed);
            }
            for amount in self.threads.values_mut().flat_map(|it| &mut it.others[clock as usize]) {
                *amount = ladder.levelled(*amount, false, *level, passed).amount;
            }
        }
        if entries != before {
            table.replace_all(&entries);
        }
        Some(())
    }

    pub fn choose_mode(&mut self, id: ThreadId) -> Option<()> {
        if self.mode.is_some() {
            return Some(());
        }
        let thread = Tracee(id.thread);
        let mode = if runtimes::is_go(id.process) {
            self.table_through(thread).set(0, 0, LEAD_OF_GO)?;
            LeadMode::Go
        } else if runtimes::is_java(id) {
            LeadMode::NoLeads
        } else {
            thread_pointer(thread).map_or(LeadMode::OneForAll, |_| LeadMode::ByThread)
        };
        self.mode = Some(mode);
        self.dial.set_lead_mode(thread, mode)
    }

    /// The thread must be stopped. It returns `None` as long as there are no leads.
    fn pointer_of(&mut self, id: ThreadId) -> Option<u64> {
        let mode = self.mode.filter(|mode| *mode != LeadMode::NoLeads)?;
        let own = self.threads.entry(id.thread).or_default();
        if own.pointer.is_none() {
            own.pointer = if mode == LeadMode::ByThread {
                thread_pointer(Tracee(id.thread))
            } else {
                Some(0)
            };
        }
        own.pointer
    }

    fn table_through(&self, thread: Tracee) -> Table {
        Table { thread, address: self.table }
    }
}
