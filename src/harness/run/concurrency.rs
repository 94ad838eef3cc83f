//! Decides how many executables run at once: sleepers and brisk programs leave cores free.

use std::sync::Condvar;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use crate::harness::os::open_files;

/// Sleepers cost no processor, but each holds a terminal and its program's memory.
const MOST_FOR_A_CORE: usize = 32;
const MOST_IN_ALL: usize = 256;
/// A program that always answers within this time is brisk. It leaves its core idle at each
/// hand-over through the terminal, so a few can share one.
const BRISK: Duration = Duration::from_millis(20);
const BRISK_FOR_A_CORE: usize = 2;

/// How many sessions may run at once.
#[derive(Clone, Copy)]
pub struct MostAtOnce {
    pub awake: usize,
    /// This also counts the sessions that are asleep.
    pub in_all: usize,
}

pub struct RunningSessions {
    pub most: MostAtOnce,
    /// Notified when a session falls asleep, and when the last worker leaves.
    pub has_room: Condvar,
    count: AtomicUsize,
    asleep: AtomicUsize,
    /// Whether the last session to end was brisk, and none has been slow since.
    are_brisk: AtomicBool,
}

/// One of them, for as long as its executable runs.
pub struct RunningSession<'a> {
    all: &'a RunningSessions,
    is_asleep: bool,
    is_brisk: bool,
}

impl MostAtOnce {
    /// Allows at most `wanted` sessions, or else one awake for each core. Open files never run out.
    pub fn for_jobs(wanted: Option<usize>) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let by_default = (cores * MOST_FOR_A_CORE).min(MOST_IN_ALL).max(cores);
        let in_all = wanted.unwrap_or(by_default).min(open_files::most_sessions());
        Self { awake: wanted.unwrap_or(cores).min(in_all), in_all }
    }
}

impl RunningSessions {
    pub fn new(most: MostAtOnce) -> Self {
        Self {
            most,
            has_room: Condvar::new(),
            count: 0.into(),
            asleep: 0.into(),
            are_brisk: false.into(),
        }
    }

    pub fn most_workers(&self) -> usize {
        let sharing = if self.are_brisk.load(Relaxed) { BRISK_FOR_A_CORE } else { 1 };
        self.most.in_all.min(self.most.awake * sharing + self.asleep.load(Relaxed))
    }

    pub fn enter(&self) -> RunningSession<'_> {
        self.count.fetch_add(1, Relaxed);
        RunningSession { all: self, is_asleep: false, is_brisk: true }
    }
}

impl RunningSession<'_> {
    pub fn set_asleep(&mut self, is_asleep: bool) {
        match (std::mem::replace(&mut self.is_asleep, is_asleep), is_asleep) {
            (false, true) => {
                self.all.asleep.fetch_add(1, Relaxed);
                self.all.has_room.notify_one();
            }
            (true, false) => _ = self.all.asleep.fetch_sub(1, Relaxed),
            _ => {}
        }
    }

    pub fn note_wait_so_far(&mut self, time: Duration) {
        if time > BRISK {
            self.is_brisk = false;
            self.all.are_brisk.store(false, Relaxed);
        }
    }

    /// The part of `time` that this session has lost because too many woke up together.
    pub fn lost_of(&self, time: Duration) -> Duration {
        let RunningSessions { most, count, asleep, .. } = self.all;
        let awake = count.load(Relaxed).saturating_sub(asleep.load(Relaxed));
        if self.is_asleep || awake <= most.awake {
            return Duration::ZERO;
        }
        time.mul_f64(1.0 - most.awake as f64 / awake as f64)
    }
}

impl Drop for RunningSession<'_> {
    fn drop(&mut self) {
        self.set_asleep(false);
        self.all.count.fetch_sub(1, Relaxed);
        self.all.are_brisk.store(self.is_brisk, Relaxed);
    }
}
