//! Decides what becomes of each call that has stopped a thread, at its entry and at its exit.

use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::time::Duration;

use super::caller::{Caller, Plan};
use super::calls::{Filter, Kind, kind_of};
use super::connections::{self, Connections, Use};
use super::keyboard::{Keyboard, Read};
use super::schedule::Schedule;
use super::time::Time;
use super::timeouts::{Timeout, WaitsFor, timeout_of};
use super::timers::{Accepted, TimerCalls, Timers};
use super::{exec, filters, readings, waits};
use crate::harness::os::linux::descriptors::is_terminal;
use crate::harness::os::linux::proc;
use crate::harness::os::linux::processor::{
    Call, INTERRUPTED, RESTARTS, RESTARTS_UNLESS_HANDLED, is_interruption,
};
use crate::harness::os::pty::Pty;
use crate::harness::support::error::{Error, Result};

const RANDOM_DEVICES: [u64; 2] = [libc::makedev(1, 8), libc::makedev(1, 9)];
/// How the paths of the terminal and of the random devices begin.
const DEVICE_PATHS: [&str; 7] = [
    "/dev/tty",
    "/dev/pts/",
    "/dev/std",
    "/dev/fd/0",
    "/dev/random",
    "/dev/urandom",
    "/proc/self/fd/0",
];
const INNER_TERMINAL_PATHS: [&str; 2] = ["/dev/ptmx", "/dev/pts/ptmx"];

/// All that the calls of a program change, apart from its threads and processes.
pub struct Interception {
    pub time: Time,
    pub schedule: Schedule,
    pub connections: Connections,
    pub keyboard: Keyboard,
    /// Whether the program has made a terminal of its own, as tmux does.
    pub has_inner_terminal: bool,
    timers: Timers,
}

/// What is to be done at the exit of a call, and when the tracer must bring that about.
pub struct Sequel {
    pub what: Then,
    pub deadline: Option<Duration>,
}

pub enum Then {
    EndWait(Timeout),
    /// Only an ignored signal must not end it.
    EndEndlessWait,
    /// The thread was held for spinning, for this long.
    EndHold(Duration),
    /// Its sleep lasts until all other threads sleep too.
    EndYield,
    NoteFilter(Filter),
    CorrectReport,
    SetTimer(Accepted),
    NoteSocket(u64, Use),
    /// The thread has waited for a key in place of its read.
    ReadKey,
    EndRead,
}

pub enum Outcome {
    Result(i64),
    /// The thread makes its own call now.
    Again,
}

impl Then {
    pub fn is_hold(&self) -> bool {
        matches!(self, Self::EndHold(_) | Self::EndYield)
    }

    fn at(self, deadline: Option<Duration>) -> Sequel {
        Sequel { what: self, deadline }
    }
}

impl Interception {
    pub fn new(date: Duration) -> Self {
        Self {
            time: Time { date, now: Duration::ZERO, crept: Duration::ZERO },
            schedule: Schedule::default(),
            connections: Connections::default(),
            keyboard: Keyboard::default(),
            has_inner_terminal: false,
            timers: Timers::default(),
        }
    }

    pub fn timers(&mut self) -> TimerCalls<'_> {
        TimerCalls { timers: &mut self.timers, schedule: &mut self.schedule, time: &self.time }
    }

    pub fn enter(&mut self, caller: &mut Caller, pty: &Pty) -> Result<Plan<Sequel>> {
        let kind = kind_of(caller.call.number);
        if let Some(filter) = self.filter_needed(caller, kind)
            && !caller.process.filters.contains(&filter)
        {
            let call = filters::installing(filter, caller.thread(), &mut caller.process.dial);
            let sequel = Then::NoteFilter(filter).at(None);
            return Ok(call.map_or(Plan::Pass, |call: Call| Plan::Watch(call, sequel)));
        }
        let plan = match kind {
            Some(Kind::Traces) => {
                return Err(exec::refusal(caller.id, "which traces processes itself"));
            }
            Some(kind) => self.plan(caller, kind, pty),
            None => None,
        };
        Ok(plan.unwrap_or(Plan::Pass))
    }

    /// `left` is `None` if the call's time is up, and `Duration::MAX` if it has no timeout.
    pub fn exit(
        &mut self,
        caller: &mut Caller,
        then: Then,
        result: i64,
        left: Option<Duration>,
    ) -> Result<Outcome> {
        let is_due = left.is_none() && is_interruption(result);
        Ok(Outcome::Result(match then {
            Then::EndWait(timeout) => {
                if is_due {
                    caller.process.spin.note_timeout(caller.id.thread, caller.call.number);
                }
                waits::finish(caller, &timeout, result, left)
            }
            Then::EndHold(_) => return Ok(Outcome::Again),
            Then::EndYield => 0,
            Then::NoteFilter(_) if result != 0 => return Err(no_filter(result)),
            Then::NoteFilter(filter) => {
                caller.process.filters.push(filter);
                return Ok(Outcome::Again);
            }
            Then::CorrectReport if result >= 0 => {
                readings::correct_report(caller, &self.time);
                result
            }
            Then::SetTimer(accepted) if result == 0 => self.timers().finish(caller, accepted),
            Then::NoteSocket(socket, using) => {
                self.connections.finish(caller, socket, using, result);
                match using {
                    Use::Connect if is_due => -i64::from(libc::EINPROGRESS),
                    _ if is_due => -i64::from(libc::EAGAIN),
                    // With a timeout, SA_RESTART does not make a socket's call go on.
                    _ if result == RESTARTS && left < Some(Duration::MAX) => {
                        RESTARTS_UNLESS_HANDLED
                    }
                    _ => result,
                }
            }
            Then::ReadKey if is_due => 0,
            Then::ReadKey if is_interruption(result) => RESTARTS,
            Then::ReadKey => return Ok(Outcome::Again),
            Then::EndEndlessWait if result == INTERRUPTED => RESTARTS_UNLESS_HANDLED,
            Then::CorrectReport | Then::SetTimer(_) | Then::EndRead | Then::EndEndlessWait => {
                result
            }
        }))
    }

    fn filter_needed(&mut self, caller: &Caller, kind: Option<Kind>) -> Option<Filter> {
        if caller.process.filters.is_empty() {
            return Some(Filter::Always);
        }
        match kind? {
            Kind::Opens { path } => {
                let mut start = [0; 16];
                caller.thread().read(caller.call.args[path], &mut start);
                let is_among =
                    |paths: &[&str]| paths.iter().any(|path| start.starts_with(path.as_bytes()));
                self.has_inner_terminal |= is_among(&INNER_TERMINAL_PATHS);
                is_among(&DEVICE_PATHS).then_some(Filter::Reads)
            }
            Kind::CopiesStdin => Some(Filter::Reads),
            Kind::Connects if connections::connects_to_nothing(caller) => None,
            Kind::NewSocket | Kind::Connects | Kind::Accepts | Kind::SocketTimeout => {
                Some(Filter::Transfers)
            }
            _ => None,
        }
    }

    /// `None` leaves the call to the kernel.
    fn plan(&mut self, caller: &mut Caller, kind: Kind, pty: &Pty) -> Option<Plan<Sequel>> {
        let now = self.time.now;
        match kind {
            Kind::ReadsClock if caller.process.dial.is_spent(caller.thread()) => {
                Some(hold(caller.process.spin.hold(), now))
            }
            Kind::ReadsClock => hold_if_spinning(caller, now)
                .or_else(|| readings::read_clock(caller, &self.time).map(Plan::Answer)),
            Kind::ReportsTimes => {
                // A program may spin on its processor time. The JVM asks for the rest thousands of times.
                let is_glance = caller.call.number == libc::SYS_getrusage;
                let hold = if is_glance { hold_if_spinning(caller, now) } else { None };
                hold.or(Some(Plan::Watch(caller.call, Then::CorrectReport.at(None))))
            }
            Kind::Waits => self.plan_wait(caller, pty),
            Kind::Timer => Some(self.timers().plan(caller)?.map(|it| Then::SetTimer(it).at(None))),
            Kind::GetRandom => Some(Plan::Answer(readings::get_random(caller))),
            Kind::CountsInput => {
                let file = proc::metadata_of(caller.id.thread, caller.int(0))?;
                is_terminal(&file, pty).then(|| self.keyboard.note_count(pty, now))?;
                hold_if_spinning(caller, now)
            }
            Kind::Reads { descriptor } => self.plan_read(caller, descriptor, pty),
            Kind::Writes => self.plan_for_socket(caller, Use::Write),
            Kind::Connects => self.plan_for_socket(caller, Use::Connect),
            Kind::Accepts => self.plan_for_socket(caller, Use::Accept),
            Kind::SocketTimeout => {
                let socket = connections::socket_at(caller.id, caller.int(0))?;
                let plan = connections::plan_for_timeout(caller)?;
                Some(plan.map(|using: Use| Then::NoteSocket(socket, using).at(None)))
            }
            Kind::Answered(result) => Some(Plan::Answer(result.into())),
            Kind::Opens { .. } | Kind::CopiesStdin | Kind::NewSocket | Kind::Traces => None,
        }
    }

    fn plan_wait(&mut self, caller: &mut Caller, pty: &Pty) -> Option<Plan<Sequel>> {
        let timeout = timeout_of(&caller.call)?;
        let Some(deadline) = waits::deadline_of(caller, &timeout, &self.time) else {
            return Some(Plan::Watch(caller.call, Then::EndEndlessWait.at(None)));
        };
        let now = self.time.now;
        let is_about_descriptors =
            matches!(timeout.waits_for, WaitsFor::Descriptors | WaitsFor::Sets);
        if is_about_descriptors {
            self.keyboard.note_wait(caller, pty, now, deadline <= now);
        }
        if deadline <= now && is_about_descriptors {
            return hold_if_spinning(caller, now);
        }
        if deadline <= now {
            let spin = &mut caller.process.spin;
            if let Some(length) = spin.after_overdue_wait(caller.id.thread, caller.call.number) {
                return Some(hold(length, now));
            }
            // The kernel would really sleep, by its timers' slack.
            if timeout.waits_for == WaitsFor::Time {
                return Some(Plan::Answer(0));
            }
        }
        let may_yield = caller.process.has_made_threads && timeout.is_sleep_for_a_length();
        if may_yield && caller.process.spin.takes_as_yield(deadline - now) {
            return Some(Plan::Watch(waits::ENDLESS_SLEEP, Then::EndYield.at(Some(now))));
        }
        let endless = waits::without_timeout(caller.call, &timeout);
        Some(Plan::Watch(endless, Then::EndWait(timeout).at(Some(deadline))))
    }

    fn plan_read(&mut self, caller: &mut Caller, index: usize, pty: &Pty) -> Option<Plan<Sequel>> {
        let file = proc::metadata_of(caller.id.thread, caller.int(index))?;
        if file.file_type().is_char_device() && RANDOM_DEVICES.contains(&file.rdev()) {
            return Some(Plan::Answer(readings::read_random(caller)));
        }
        if file.file_type().is_socket() && index == 0 {
            return self.plan_for_socket(caller, Use::Read);
        }
        if !is_terminal(&file, pty) || index != 0 {
            return None;
        }
        let now = self.time.now;
        match self.keyboard.note_read(caller, pty, now) {
            Read::AtOnce => None,
            Read::Endless => Some(Plan::PassToWait),
            Read::Empty => hold_if_spinning(caller, now),
            Read::AwaitsKey(timeout) => {
                let entry = u64::from(caller.int(0) as u32) | (libc::POLLIN as u64) << 32;
                let poll: Call = waits::ENDLESS_SLEEP.with(0, caller.lend([entry, 0, 0, 0])?);
                Some(Plan::Watch(poll.with(1, 1), Then::ReadKey.at(timeout.map(|it| now + it))))
            }
            Read::AwaitsMore(timeout) => {
                Some(Plan::Watch(caller.call, Then::EndRead.at(Some(now + timeout))))
            }
        }
    }

    fn plan_for_socket(&mut self, caller: &Caller, using: Use) -> Option<Plan<Sequel>> {
        let socket = connections::socket_at(caller.id, caller.int(0))?;
        let timeout = self.connections.begin(caller, socket, using);
        let deadline = timeout.map(|timeout: Duration| self.time.now + timeout);
        let has_sequel = deadline.is_some() || !matches!(using, Use::Write);
        has_sequel.then(|| Plan::Watch(caller.call, Then::NoteSocket(socket, using).at(deadline)))
    }
}

/// For a call that returns at once.
fn hold_if_spinning(caller: &mut Caller, now: Duration) -> Option<Plan<Sequel>> {
    Some(hold(caller.process.spin.after_glance()?, now))
}

fn hold(length: Duration, now: Duration) -> Plan<Sequel> {
    Plan::Watch(waits::ENDLESS_SLEEP, Then::EndHold(length).at(Some(now + length)))
}

fn no_filter(result: i64) -> Error {
    let error = std::io::Error::from_raw_os_error(-result as i32);
    Error::new(
        format_args!("`clock` cannot give the program a seccomp filter: {error}"),
        "run it where seccomp is allowed, or set `clock = false`",
    )
}
