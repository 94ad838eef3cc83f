//! The deadlines of a program, in the order in which they are met. There is no I/O here.

use std::collections::BTreeMap;
use std::time::Duration;

/// What has a deadline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sleeper {
    Thread(u32),
    Timer(TimerId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TimerId {
    /// This is the timer of `alarm` and `setitimer`.
    Alarm {
        process: u32,
    },
    Created {
        process: u32,
        number: i32,
    },
    Descriptor {
        tag: u64,
    },
}

/// A place in the schedule. Equal deadlines are met in the order in which they were set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    pub deadline: Duration,
    order: u64,
}

#[derive(Default)]
pub struct Schedule {
    by_slot: BTreeMap<Slot, Sleeper>,
    by_sleeper: BTreeMap<Sleeper, Slot>,
    slots_given: u64,
}

impl Schedule {
    pub fn new_slot(&mut self, deadline: Duration) -> Slot {
        self.slots_given += 1;
        Slot { deadline, order: self.slots_given }
    }

    /// Replaces any slot that the sleeper had.
    pub fn set(&mut self, sleeper: Sleeper, slot: Slot) {
        self.cancel(sleeper);
        self.by_slot.insert(slot, sleeper);
        self.by_sleeper.insert(sleeper, slot);
    }

    pub fn cancel(&mut self, sleeper: Sleeper) {
        if let Some(slot) = self.by_sleeper.remove(&sleeper) {
            self.by_slot.remove(&slot);
        }
    }

    pub fn deadline_of(&self, sleeper: Sleeper) -> Option<Duration> {
        Some(self.by_sleeper.get(&sleeper)?.deadline)
    }

    pub fn next_due(&self) -> Option<Duration> {
        Some(self.by_slot.first_key_value()?.0.deadline)
    }

    /// Takes out the first sleeper, if its deadline has come.
    pub fn take_due(&mut self, now: Duration) -> Option<(Sleeper, Duration)> {
        let first = self.by_slot.first_entry().filter(|first| first.key().deadline <= now)?;
        let (slot, sleeper) = first.remove_entry();
        self.by_sleeper.remove(&sleeper);
        Some((sleeper, slot.deadline))
    }
}
