//! Tells whether all threads of a program are asleep at one moment.
//!
//! One thread may wake another that has been looked at already. So each must be seen asleep, and not
//! to have run since before the first was looked at.
//!
//! That takes a few reads for each thread, which is too dear for a *crowd*: a process with very many
//! sleeping threads. The tracer stops the calls with which a crowd wakes its threads, and a quick look
//! passes over those that no such call and no signal can have reached.

use std::collections::{BTreeMap, VecDeque};

use super::sleep::{Seen, SleepRecord, Waker};
use crate::harness::os::clock::Care;
use crate::harness::os::linux::call::Call;
use crate::harness::os::linux::proc::{self, ProcFiles, ThreadId, text_after};

/// Checking this many suspects first saves most of the looks at all threads that would fail.
const MOST_SUSPECTS: usize = 4;

#[derive(Default)]
pub struct Sleepers {
    threads: BTreeMap<u32, SleepRecord>,
    /// For each crowd, this tells whether its threads still wait for the locks that they named.
    crowds: BTreeMap<u32, bool>,
    /// These threads are the likeliest to be running, and the first is the likeliest of all.
    suspects: VecDeque<ThreadId>,
    files: ProcFiles,
}

/// Which threads a look has found asleep.
#[derive(Clone, Copy, PartialEq)]
pub enum Found {
    All,
    /// It has passed over some.
    Presumed,
}

impl Sleepers {
    pub fn add(&mut self, id: ThreadId) {
        self.files.forget(id);
        self.threads.insert(id.thread, SleepRecord::unknown(id));
        self.suspect(id);
    }

    pub fn remove(&mut self, id: ThreadId) {
        self.files.forget(id);
        self.threads.remove(&id.thread);
        self.suspects.retain(|suspect| *suspect != id);
        if id.is_main() {
            self.crowds.remove(&id.process);
        }
    }

    pub fn all(&mut self) -> impl Iterator<Item = &mut SleepRecord> {
        self.threads.values_mut()
    }

    /// Notes that the tracer lets a thread go on, or leaves it suspended.
    pub fn note_resumed(&mut self, id: ThreadId, is_suspended: bool) {
        if let Some(sleep) = self.threads.get_mut(&id.thread) {
            (sleep.may_have_woken, sleep.has_run, sleep.is_suspended) = (true, true, is_suspended);
            self.suspect(id);
        }
    }

    /// Notes that a signal may be on its way to any thread.
    pub fn note_signal(&mut self) {
        self.all().for_each(|sleep| sleep.may_have_woken = true);
    }

    pub fn note_wake_of_lock(&mut self, address: u64) {
        let waiters = self.all().filter(|sleep| sleep.waker == Waker::Lock(address));
        waiters.for_each(|sleep| sleep.may_have_woken = true);
    }

    pub fn note_shuffled_locks(&mut self, process: u32) {
        self.crowds.insert(process, false);
    }

    /// From now on, the tracer tells of each call with which the process wakes a thread.
    pub fn note_crowd(&mut self, process: u32) {
        self.crowds.entry(process).or_insert(true);
        self.note_signal();
    }

    pub fn is_crowd(&self, process: u32) -> bool {
        self.crowds.contains_key(&process)
    }

    /// Whether the thread that was last let go is still at work. This costs a single read.
    pub fn is_suspect_running(&mut self) -> bool {
        let call = self.suspects.front().and_then(|id| self.files.read(*id, "syscall"));
        call.is_some_and(|call| !proc::shows_sleep(&call))
    }

    /// Returns `None` unless the program is at rest.
    pub fn look(&mut self, care: Care) -> Option<Found> {
        let Self { threads, suspects, files, .. } = self;
        let are_many = threads.len() > 4 * MOST_SUSPECTS;
        let mut suspects = suspects.iter().take(if are_many { MOST_SUSPECTS } else { 1 });
        if suspects.any(|id| threads.get(&id.thread).is_some_and(|it| it.is_plainly_awake(files))) {
            return None;
        }
        let mut crowds: Vec<(u32, bool)> = match care {
            Care::Quick => self.crowds.iter().map(|(process, knows)| (*process, *knows)).collect(),
            Care::Thorough => Vec::new(),
        };
        loop {
            let is_undisturbed = |sleep: &SleepRecord| {
                let Some((_, knows_locks)) = crowds.iter().find(|it| it.0 == sleep.id.process)
                else {
                    return false;
                };
                let is_known = match sleep.waker {
                    Waker::Signal => true,
                    Waker::Lock(_) => *knows_locks,
                    Waker::Anything => false,
                };
                is_known && !sleep.may_have_woken && !sleep.id.is_main()
            };
            let has_ended = self.are_asleep(|sleep| !is_undisturbed(sleep))?;
            if crowds.is_empty() {
                return Some(Found::All);
            }
            // The end of a process, or a signal to it as a whole, can wake any of its threads.
            if !has_ended && !crowds.iter().any(|(process, _)| self.is_signalled(*process)) {
                return Some(Found::Presumed);
            }
            crowds.clear();
        }
    }

    /// Looks only at a thread that has ticked into `wait`, as no other can have woken.
    pub fn look_at_ticker(&mut self, thread: u32, wait: Call) -> Option<Found> {
        let sleep = self.threads.get_mut(&thread)?;
        sleep.has_ticked_to_sleep(wait, &mut self.files).then_some(Found::Presumed)
    }

    /// Begins anew at a rest, and gives the threads that have run since the last one.
    pub fn take_those_that_ran(&mut self) -> Vec<ThreadId> {
        let take = |sleep: &mut SleepRecord| {
            sleep.may_have_woken = false;
            std::mem::take(&mut sleep.has_run).then_some(sleep.id)
        };
        self.all().filter_map(take).collect()
    }

    /// Returns `None` unless all chosen threads sleep, and else whether one of them has ended.
    fn are_asleep(&mut self, is_chosen: impl Fn(&SleepRecord) -> bool) -> Option<bool> {
        let Self { threads, files, .. } = self;
        let mut chosen: Vec<&mut SleepRecord> =
            threads.values_mut().filter(|it| is_chosen(it)).collect();
        for sleep in chosen.iter_mut().filter(|sleep| sleep.is_stale()) {
            sleep.note_runs(files);
        }
        // Threads wake each other without a stop, so the first pass may only find out which have run.
        'passes: for _ in 0..2 {
            let mut has_ended = false;
            let mut unseen = chosen.iter_mut();
            while let Some(sleep) = unseen.next() {
                match sleep.look(files) {
                    Seen::Asleep => {}
                    Seen::Ended => has_ended = true,
                    Seen::AsleepAgain => {
                        unseen.for_each(|sleep| _ = sleep.note_runs(files));
                        continue 'passes;
                    }
                    Seen::Awake => {
                        sleep.may_have_woken = true;
                        let id = sleep.id;
                        self.suspect(id);
                        return None;
                    }
                }
            }
            return Some(has_ended);
        }
        None
    }

    fn suspect(&mut self, id: ThreadId) {
        self.suspects.retain(|other| *other != id);
        self.suspects.truncate(MOST_SUSPECTS - 1);
        self.suspects.push_front(id);
    }

    fn is_signalled(&mut self, process: u32) -> bool {
        let status = self.files.read(ThreadId::main_of(process), "status").unwrap_or_default();
        text_after(&status, "\nShdPnd:\t0000000000000000").is_none()
    }
}
