//! Keeps the timers of `alarm`, `setitimer`, `timer_create` and `timerfd_create` in the program's time.

use std::collections::BTreeMap;
use std::time::Duration;

use libc::clockid_t;
use rustix::process::{Pid, Signal, kill_process};

use super::clocks::{Clocks, Unit};
use super::schedule::{Rank, Schedule, Sleeper, TimerId};
use super::timer_files::TimerFile;
use crate::harness::os::linux::call::Call;
use crate::harness::os::linux::proc::{self, ThreadId, has_signal};
use crate::harness::os::linux::tracer::{Caller, INVALID};
use crate::harness::os::linux::tracing::{TimerSignal, send_timer_signal};
use crate::harness::support::error::Result;

#[derive(Default)]
pub struct SignalTimers {
    all: BTreeMap<TimerId, SignalTimer>,
    tags_given: u64,
}

struct SignalTimer {
    clock: clockid_t,
    interval: Duration,
    effect: Effect,
}

enum Effect {
    Alarm,
    Signal { thread: Option<u32>, sent: TimerSignal },
    Ticks(TimerFile),
    Nothing,
}

/// A first time, which is zero to stop the timer, and an interval.
#[derive(Clone, Copy, Default)]
pub struct TimerSetting {
    first: Duration,
    interval: Duration,
    is_deadline: bool,
}

pub enum TimerPlan {
    Answer(i64),
    /// The kernel must see this call first.
    Watch(Call, Accepted),
}

/// What is left to do once the kernel has accepted a call.
pub enum Accepted {
    Create,
    SetFile(TimerFile, TimerSetting),
}

/// The timers, with the time and the schedule that they go by.
pub struct TimerCalls<'a> {
    pub timers: &'a mut SignalTimers,
    pub schedule: &'a mut Schedule,
    pub clocks: Clocks,
    pub rank: Rank,
}

impl TimerCalls<'_> {
    /// `None` leaves the call to the kernel: it has a mistake, or is about the processor's time.
    pub fn plan(&mut self, caller: &mut Caller) -> Option<TimerPlan> {
        let process = caller.id.process;
        let alarm = TimerId::Alarm { process };
        let created = Some(TimerId::Created { process, number: caller.int(0) });
        let created = created.filter(|id| self.timers.all.contains_key(id));
        Some(TimerPlan::Answer(match caller.call.number {
            libc::SYS_getitimer => caller.give(1, self.words_of(alarm, Unit::Microseconds)),
            libc::SYS_setitimer => {
                let is_null = caller.call.args[1] == 0;
                let setting = if is_null {
                    TimerSetting::default()
                } else {
                    setting_at(caller, 1, Unit::Microseconds)?
                };
                let before = self.words_of(alarm, Unit::Microseconds);
                self.set_alarm(process, setting);
                caller.give_if_wanted(2, before)
            }
            libc::SYS_timer_create => {
                let is_ours = self.clocks.passes_on(caller.int(0));
                return is_ours.then_some(TimerPlan::Watch(caller.call, Accepted::Create));
            }
            libc::SYS_timer_settime => {
                let (id, setting) = (created?, setting_with_flags(caller)?);
                let before = self.words_of(id, Unit::Nanoseconds);
                self.set(id, setting);
                caller.give_if_wanted(3, before)
            }
            libc::SYS_timer_gettime => caller.give(1, self.words_of(created?, Unit::Nanoseconds)),
            libc::SYS_timer_getoverrun => match &self.timers.all[&created?].effect {
                Effect::Signal { sent, .. } => sent.overruns.into(),
                _ => 0,
            },
            libc::SYS_timer_delete => {
                self.remove(created?);
                return None;
            }
            libc::SYS_timerfd_gettime => {
                let tag = TimerFile::of(caller.id, caller.int(0))?.tag;
                caller.give(1, self.words_of(TimerId::Descriptor { tag }, Unit::Nanoseconds))
            }
            libc::SYS_timerfd_settime => return self.plan_to_set_file(caller),
            _alarm => {
                let left = self.time_left(alarm);
                let first = Duration::from_secs(u64::from(caller.int(0) as u32));
                self.set_alarm(process, TimerSetting { first, ..TimerSetting::default() });
                // The time is rounded to the nearest second, but a running alarm never gives 0.
                left.map_or(0, |left| (left + Duration::from_millis(500)).as_secs().max(1) as i64)
            }
        }))
    }

    /// Gives the call's result.
    pub fn finish(&mut self, caller: &Caller, accepted: Accepted) -> i64 {
        match accepted {
            Accepted::Create => self.add_created(caller).map_or(INVALID, |()| 0),
            Accepted::SetFile(file, setting) => {
                let id = TimerId::Descriptor { tag: file.tag };
                let before = self.words_of(id, Unit::Nanoseconds);
                self.timers.all.insert(id, SignalTimer::new(file.clock, Effect::Ticks(file)));
                self.set(id, setting);
                caller.give_if_wanted(3, before)
            }
        }
    }

    /// `processes` are all of the program's.
    pub fn fire(
        &mut self,
        id: TimerId,
        deadline: Duration,
        processes: impl Iterator<Item = u32>,
    ) -> Result<()> {
        let Some(timer) = self.timers.all.get_mut(&id) else { return Ok(()) };
        // Only a deadline that was set in the past can have been missed.
        let late = (self.clocks.now - deadline).as_nanos();
        let missed = late.checked_div(timer.interval.as_nanos()).unwrap_or(0).min(i32::MAX as u128);
        let mut goes_on = !timer.interval.is_zero();
        match (&mut timer.effect, id) {
            (Effect::Alarm, TimerId::Alarm { process }) => {
                Pid::from_raw(process as i32).map(|process| kill_process(process, Signal::ALARM));
            }
            (Effect::Signal { thread, sent }, TimerId::Created { process, .. }) => {
                let receiver = ThreadId { process, thread: thread.unwrap_or(process) };
                if goes_on && is_pending(receiver, sent.signal) {
                    sent.overruns = sent.overruns.saturating_add(1);
                } else {
                    sent.overruns = missed as i32;
                    send_timer_signal(process, *thread, sent);
                }
            }
            (Effect::Ticks(file), _) => match file.find_again(processes) {
                Some(found) => found.add_ticks(1 + missed as u64)?,
                None => goes_on = false,
            },
            _ => {}
        }
        if goes_on {
            let slot =
                self.schedule.new_slot(deadline + timer.interval * (1 + missed as u32), self.rank);
            self.schedule.set(Sleeper::Timer(id), slot);
        } else if matches!(id, TimerId::Descriptor { .. }) {
            self.remove(id);
        }
        Ok(())
    }

    /// An exec deletes these, and keeps the alarm.
    pub fn forget_created(&mut self, process: u32) {
        let [first, last] = [i32::MIN, i32::MAX].map(|number| TimerId::Created { process, number });
        let ids: Vec<TimerId> = self.timers.all.range(first..=last).map(|(id, _)| *id).collect();
        ids.into_iter().for_each(|id| self.remove(id));
    }

    pub fn forget_all(&mut self, process: u32) {
        self.forget_created(process);
        self.remove(TimerId::Alarm { process });
    }

    fn plan_to_set_file(&mut self, caller: &mut Caller) -> Option<TimerPlan> {
        let setting = setting_with_flags(caller)?;
        let mut file = TimerFile::of(caller.id, caller.int(0))?;
        if file.tag == 0 {
            self.timers.tags_given += 1;
            file.tag = self.timers.tags_given;
        }
        let stopped = caller.lend([file.tag, 0, 0, 0])?;
        Some(TimerPlan::Watch(
            caller.call.with(2, stopped).with(3, 0),
            Accepted::SetFile(file, setting),
        ))
    }

    fn add_created(&mut self, caller: &Caller) -> Option<()> {
        let mut number = [0; 4];
        caller.thread().read(caller.call.args[2], &mut number);
        let number = i32::from_ne_bytes(number);
        let by_default = [number as u64, libc::SIGALRM as u64, 0];
        let is_given = caller.call.args[1] != 0;
        let [value, both, thread] = if is_given { caller.words(1)? } else { by_default };
        let (signal, how) = (both as i32, (both >> 32) as i32);
        let effect = match how {
            libc::SIGEV_NONE => Effect::Nothing,
            _ => Effect::Signal {
                thread: (how == libc::SIGEV_THREAD_ID).then_some(thread as u32),
                sent: TimerSignal { signal, timer: number, overruns: 0, value },
            },
        };
        let id = TimerId::Created { process: caller.id.process, number };
        self.timers.all.insert(id, SignalTimer::new(caller.int(0), effect));
        Some(())
    }

    fn set_alarm(&mut self, process: u32, setting: TimerSetting) {
        let id = TimerId::Alarm { process };
        self.timers.all.insert(id, SignalTimer::new(libc::CLOCK_MONOTONIC, Effect::Alarm));
        self.set(id, setting);
    }

    fn set(&mut self, id: TimerId, setting: TimerSetting) {
        self.schedule.cancel(Sleeper::Timer(id));
        let Some(timer) = self.timers.all.get_mut(&id) else { return };
        // Only a timerfd still tells its interval once it is stopped.
        if setting.first.is_zero() {
            let keeps_interval = matches!(id, TimerId::Descriptor { .. });
            timer.interval = if keeps_interval { setting.interval } else { Duration::ZERO };
            return;
        }
        timer.interval = setting.interval;
        let deadline = self.clocks.when(timer.clock, setting.first).filter(|_| setting.is_deadline);
        let slot =
            self.schedule.new_slot(deadline.unwrap_or(self.clocks.now + setting.first), self.rank);
        self.schedule.set(Sleeper::Timer(id), slot);
    }

    fn remove(&mut self, id: TimerId) {
        self.timers.all.remove(&id);
        self.schedule.cancel(Sleeper::Timer(id));
    }

    /// A timer that is due but has not yet fired is still running, so this is never zero.
    fn time_left(&self, id: TimerId) -> Option<Duration> {
        let left = self.schedule.deadline_of(Sleeper::Timer(id))?.saturating_sub(self.clocks.now);
        Some(left.max(Duration::from_micros(1)))
    }

    /// The interval and the time left, as the calls give them.
    fn words_of(&self, id: TimerId, unit: Unit) -> [u64; 4] {
        let interval = self.timers.all.get(&id).map(|timer| timer.interval);
        let [[a, b], [c, d]] =
            [interval, self.time_left(id)].map(|time| unit.words_of(time.unwrap_or_default()));
        [a, b, c, d]
    }
}

impl SignalTimer {
    fn new(clock: clockid_t, effect: Effect) -> Self {
        Self { clock, interval: Duration::ZERO, effect }
    }
}

fn setting_at(caller: &Caller, index: usize, unit: Unit) -> Option<TimerSetting> {
    let [a, b, c, d] = caller.words(index)?;
    Some(TimerSetting {
        interval: unit.time_of([a, b])?,
        first: unit.time_of([c, d])?,
        is_deadline: false,
    })
}

/// Reads the setting of `timer_settime` or `timerfd_settime`, whose flags for a deadline are the
/// same.
fn setting_with_flags(caller: &Caller) -> Option<TimerSetting> {
    let is_deadline = caller.int(1) & libc::TIMER_ABSTIME != 0;
    Some(TimerSetting { is_deadline, ..setting_at(caller, 2, Unit::Nanoseconds)? })
}

fn is_pending(receiver: ThreadId, signal: i32) -> bool {
    let status = proc::read(receiver, "status").unwrap_or_default();
    has_signal(&status, "\nSigPnd:\t", signal) || has_signal(&status, "\nShdPnd:\t", signal)
}
