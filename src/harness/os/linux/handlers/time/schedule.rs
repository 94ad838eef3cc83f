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

/// Whose timer it is. A program and a helper that both set one in answer to a request are in a race,
/// so of equal deadlines those of the helpers come first, in the order of their starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Helper(u32),
    #[default]
    Program,
}

/// A place in the schedule. Equal deadlines of one rank are met in the order in which they were set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    pub deadline: Duration,
    pub rank: Rank,
    order: u64,
}

impl Slot {
    pub fn earlier_by(self, time: Duration) -> Self {
        Self { deadline: self.deadline.saturating_sub(time), ..self }
    }
}

#[derive(Default)]
pub struct Schedule {
    by_slot: BTreeMap<Slot, Sleeper>,
    by_sleeper: BTreeMap<Sleeper, Slot>,
    slots_given: u64,
}

impl Schedule {
    pub fn new_slot(&mut self, deadline: Duration, rank: Rank) -> Slot {
        self.slots_given += 1;
        Slot { deadline, rank, order: self.slots_given }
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

    pub fn next_due_of(&self, rank: Rank) -> Option<Duration> {
        Some(self.by_slot.keys().find(|slot| slot.rank == rank)?.deadline)
    }

    pub fn move_all_earlier_by(&mut self, time: Duration) {
        self.by_sleeper.values_mut().for_each(|slot| *slot = slot.earlier_by(time));
        self.by_slot = self.by_sleeper.iter().map(|(sleeper, slot)| (*slot, *sleeper)).collect();
    }

    /// Takes out the first sleeper, if its deadline has come.
    pub fn take_due(&mut self, now: Duration) -> Option<(Sleeper, Slot)> {
        let first = self.by_slot.first_entry().filter(|first| first.key().deadline <= now)?;
        let (slot, sleeper) = first.remove_entry();
        self.by_sleeper.remove(&sleeper);
        Some((sleeper, slot))
    }
}
