//! Asks `/proc` what a process tree is waiting for, without tracing it.

mod alarms;
mod injection;
mod restarts;
mod sleeper;
mod sockets;
mod top;

use std::time::Duration;

use super::confinement::Confinement;
use super::descriptors::Descriptors;
use super::inner_terminal;
use super::proc::{self, ProcFiles, ThreadId, other_threads_of, processes_in};
use super::sockets::acknowledge_now;
use crate::harness::os::plain_unix::is_plain_unix;
use crate::harness::os::probe::Probe;
use crate::harness::os::pty::Pty;
use crate::harness::os::supervisor::Supervisor;
use crate::harness::os::{Activity, Owner, State, Timer};
use crate::harness::support::hash_of;
use alarms::Alarms;
use restarts::Restarts;
use sleeper::{Kind, SleepingThread};
use sockets::Sockets;
use top::Top;

/// While Java ends, its own thread waits for one that is still reading, in up to 30 naps of this length.
const JVM_LAST_NAP: Duration = Duration::from_millis(10);

/// A wait for longer than this may begin anew without anyone's noticing.
const FAR: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct ProcProbe {
    program: Top,
    helpers: Vec<Top>,
    /// In a list of sleepers, so many at the start are the program's own.
    own_sleepers: usize,
    /// The last look at which all were asleep.
    last: Option<(Vec<SleepingThread>, Activity)>,
    files: ProcFiles,
    sockets: Sockets,
    restarts: Restarts,
    alarms: Alarms,
    confinement: Option<Confinement>,
}

impl Probe for ProcProbe {
    fn look(&mut self, pty: &Pty) -> Activity {
        match self.confinement.clone() {
            None => self.look_at_threads(pty),
            Some(confinement) => confinement
                .unless_asked(|| self.look_at_threads(pty))
                .unwrap_or(Activity::of(State::Running)),
        }
    }

    fn add_helper(&mut self, supervisor: u32) {
        self.helpers.push(Top::below(supervisor));
    }
}

impl ProcProbe {
    /// Watches the descendants of `supervisor`. It returns `None` where `/proc` cannot be relied on.
    pub fn new(supervisor: &Supervisor) -> Option<Self> {
        (!is_plain_unix() && proc::can_be_trusted()).then(|| Self {
            program: Top::below(supervisor.id()),
            alarms: Alarms::beside_filters(supervisor.confinement.is_some().into()),
            confinement: supervisor.confinement.clone(),
            ..Self::default()
        })
    }

    fn look_at_threads(&mut self, pty: &Pty) -> Activity {
        // Every thread must sleep, not only the reader, or a pipeline's output could still be coming.
        let sleepers = match self.sleepers() {
            Ok(sleepers) => sleepers,
            Err(state) => return Activity::of(state),
        };
        if let Some((before, activity)) = &self.last
            && *before == sleepers
            && !self.alarms.has_one_run_out()
        {
            return activity.clone();
        }
        let activity = self.activity_of(&sleepers, pty).unwrap_or(Activity::of(State::Unknown));
        // What was read counts only if no thread has run in the meantime.
        if activity.state == State::Running || self.sleepers().as_ref() != Ok(&sleepers) {
            return Activity::of(State::Running);
        }
        self.last = Some((sleepers, activity.clone()));
        activity
    }

    fn activity_of(&mut self, sleepers: &[SleepingThread], pty: &Pty) -> Option<Activity> {
        let mut activity = Activity::of(State::Elsewhere);
        let mut suspended = sleepers.iter().filter(|sleeper| sleeper.kind == Kind::Suspended);
        if suspended.any(|sleeper| pty.has_in_foreground(sleeper.id.process)) {
            activity.state = State::Suspended;
        }
        let mut readers: Vec<u32> = Vec::new();
        let mut timeouts: Vec<(ThreadId, Option<Duration>)> = Vec::new();
        // What helpers wait for counts only while the program may be waiting for one of them.
        let (mut of_helpers, mut awaits_helper) = (Activity::of(State::Elsewhere), false);
        let (own, helpers) = sleepers.split_at(self.own_sleepers);
        for (index, sleeper) in sleepers.iter().enumerate() {
            let is_own = index < own.len();
            let activity = if is_own { &mut activity } else { &mut of_helpers };
            let &SleepingThread { id, kind, runs, .. } = sleeper;
            if !matches!(kind, Kind::Asleep | Kind::JvmThread) {
                continue;
            }
            let call = self.files.read(id, "syscall")?;
            if !proc::shows_sleep(&call) {
                return Some(Activity::of(State::Running));
            }
            let has_run = !self.last.as_ref().is_some_and(|(before, _)| before.contains(sleeper));
            let sleep = self.restarts.sleep_of(call, Descriptors::new(id, pty), has_run)?;
            if kind == Kind::JvmThread {
                if sleep.timeout.is_some_and(|timeout| timeout <= JVM_LAST_NAP) {
                    return Some(Activity::of(State::Running));
                }
                continue;
            }
            if sleep.sources.terminal {
                activity.state = State::Reading;
                readers.push(id.process);
                activity.main_thread_reads |= id.is_main() && sleep.is_blocking_read;
            }
            if let Some(timeout) = sleep.timeout {
                let is_helpers = sleep.is_on_lock && !id.is_main();
                let of_loop =
                    |descriptor: u32| Owner::EventLoop { process: id.process, descriptor };
                let is_free = |owner: &Owner| activity.timers.iter().all(|it| it.owner != *owner);
                let owner = sleep.event_loop.map(of_loop).filter(is_free);
                let owner = owner.unwrap_or(Owner::Thread(id.thread));
                let awaits_keys = sleep.sources.terminal
                    || (is_own && id.is_main() && sleep.event_loop.is_some());
                let sleep = hash_of((id.thread, runs));
                activity.timers.push(Timer { owner, sleep, timeout, is_helpers, awaits_keys });
            }
            timeouts.extend(is_own.then_some((id, sleep.timeout)));
            for master in sleep.sources.inner_terminals {
                inner_terminal::hand_over(id.process, master)?;
            }
            activity.awaits_outside |= sleep.is_unknown_call;
            for socket in sleep.sources.sockets {
                let others = processes_of(if is_own { helpers } else { sleepers });
                if !helpers.is_empty() && self.sockets.leads_to(&socket, others) {
                    awaits_helper |= is_own;
                } else {
                    activity.awaits_outside |=
                        self.sockets.leads_outside(&socket, processes_of(sleepers));
                }
            }
        }
        if self.sockets.transit.has_any() {
            acknowledge_now(processes_of(sleepers));
            return Some(Activity::of(State::Running));
        }
        if awaits_helper {
            activity.timers.extend(of_helpers.timers);
            activity.awaits_outside |=
                of_helpers.awaits_outside || self.sockets.transit.is_hidden();
        }
        let askers = askers_among(&timeouts, readers);
        activity.timers.extend(self.alarms.timers(&askers, sleepers, &mut self.files));
        Some(activity)
    }

    /// Every thread of the program and then of its helpers, or else why they cannot all be seen asleep.
    fn sleepers(&mut self) -> Result<Vec<SleepingThread>, State> {
        self.helpers.retain(|top| !top.is_gone);
        let own = self.program.processes(&mut self.files).ok_or(State::Running)?;
        let mut sleepers = self.sleepers_below(own)?;
        self.own_sleepers = sleepers.len();
        for index in 0..self.helpers.len() {
            let top = self.helpers[index].processes(&mut self.files).ok_or(State::Running)?;
            sleepers.extend(self.sleepers_below(top)?);
        }
        Ok(sleepers)
    }

    fn sleepers_below(&mut self, top: Vec<ThreadId>) -> Result<Vec<SleepingThread>, State> {
        let mut sleepers = Vec::new();
        let mut to_visit = top.clone();
        while let Some(id) = to_visit.pop() {
            let unreadable =
                || if proc::is_hidden(id.process) { State::Unknown } else { State::Running };
            let stat = self.files.read(id, "stat").ok_or_else(unreadable)?;
            let sleeper = SleepingThread::of(id, &stat, &mut self.files).ok_or(State::Running)?;
            if sleeper.has_other_threads {
                to_visit.extend(other_threads_of(id.process).ok_or_else(unreadable)?);
            } else if sleeper.kind == Kind::Zombie && top.contains(&id) {
                // The supervisor is about to say that it has ended.
                return Err(State::Running);
            }
            sleepers.push(sleeper);
            let children = self.files.read(id, "children").ok_or_else(unreadable)?;
            to_visit.extend(processes_in(&children).ok_or(State::Running)?);
        }
        Ok(sleepers)
    }
}

fn processes_of(sleepers: &[SleepingThread]) -> impl Iterator<Item = ThreadId> {
    sleepers.iter().map(|sleeper| sleeper.id).filter(|id| id.is_main())
}

/// Finds a thread whose wait can begin anew, in each process that reads the terminal. The alarm of
/// any other process is more likely a limit, as that of `timeout`, than something to wait for.
fn askers_among(timeouts: &[(ThreadId, Option<Duration>)], mut readers: Vec<u32>) -> Vec<ThreadId> {
    // Beside a tick, even a far timeout would begin anew for ever.
    let are_all_far = timeouts.iter().all(|(_, timeout)| timeout.is_none_or(|it| it > FAR));
    readers.sort_unstable();
    readers.dedup();
    let asker_of = |process: u32| {
        let threads = timeouts.iter().filter(|(id, _)| id.process == process);
        let (id, timeout) = threads.min_by_key(|(_, timeout)| timeout.is_some())?;
        (timeout.is_none() || are_all_far).then_some(*id)
    };
    readers.into_iter().filter_map(asker_of).collect()
}
