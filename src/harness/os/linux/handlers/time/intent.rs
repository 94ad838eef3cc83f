//! Decides what becomes of each call that has to do with time, at its entry.

use std::time::Duration;

use super::calls::{Kind, ROWS};
use super::file_times::FilePlan;
use super::keyboard::Read;
use super::sequel::Then;
use super::sockets::{self, Use};
use super::timeouts::{CallTimeout, TimeoutForm, WaitsFor, timeout_of};
use super::timers::TimerPlan;
use super::turns::TurnPlan;
use super::{Process, Time, readings, waits};
use crate::harness::os::linux::call::Call;
use crate::harness::os::linux::descriptors::is_terminal;
use crate::harness::os::linux::handlers::transfers::{self, Transfer};
use crate::harness::os::linux::tracer::{Caller, Filter, Plan};

/// What is to become of a call.
pub enum Intent {
    Plain(Plan),
    /// The thread makes this call, and the handler ends it at the deadline if there is one.
    Watch(Call, Then, Option<Duration>),
}

impl Time {
    /// `None` leaves the call to the kernel.
    pub(super) fn intent_for(&mut self, caller: &mut Caller) -> Option<Intent> {
        if let Some(intent) = self.intent_for_turn(caller).or_else(|| self.intent_for_file(caller))
        {
            return Some(intent);
        }
        let Some(kind) = caller.kind_in(ROWS) else {
            return self.intent_for_transfer(caller.kind_in(transfers::ROWS)?, caller);
        };
        let answer = |result: i64| Intent::Plain(Plan::Answer(result));
        match kind {
            Kind::ReadsClock if self.process_of(caller).dial.is_spent(caller.thread()) => {
                let length = self.process_of(caller).spin.hold();
                Some(self.hold(length))
            }
            Kind::ReadsClock => {
                self.hold_if_spinning(caller).or_else(|| self.read_clock(caller).map(answer))
            }
            Kind::ReportsTimes => {
                // A program may spin on its processor time. The JVM asks for the rest thousands of times.
                let is_glance = caller.call.number == libc::SYS_getrusage;
                let hold = if is_glance { self.hold_if_spinning(caller) } else { None };
                hold.or(Some(Intent::Watch(caller.call, Then::CorrectReport, None)))
            }
            Kind::Waits => self.intent_for_wait(caller),
            Kind::Timer => Some(match self.timers_of(caller.id).plan(caller)? {
                TimerPlan::Answer(result) => answer(result),
                TimerPlan::Watch(call, accepted) => {
                    Intent::Watch(call, Then::SetTimer(accepted), None)
                }
            }),
            Kind::CountsInput => {
                let pty = caller.pty;
                is_terminal(caller.file(0)?, pty).then_some(())?;
                self.keyboard.note_count(pty, self.clocks.now);
                self.hold_if_spinning(caller)
            }
            Kind::SocketTimeout => {
                caller.lacks(Filter::Transfers).map(Intent::Plain).or_else(|| {
                    let socket = caller.socket()?;
                    let (call, using) = sockets::plan_for_option(caller)?;
                    Some(Intent::Watch(call, Then::NoteSocket(socket, using), None))
                })
            }
            Kind::Refused(error) => Some(answer(-i64::from(error))),
        }
    }

    fn read_clock(&mut self, caller: &Caller) -> Option<i64> {
        let leads = self.leads.as_mut().zip(readings::clock_read_by(caller));
        let lead = leads.and_then(|(leads, clock)| leads.read(caller.id, clock));
        readings::read_clock(caller, &self.clocks_of(caller.id.process), lead.unwrap_or_default())
    }

    /// Tells when a call's time is up, less what the thread's readings have added to that.
    fn deadline_of(&mut self, caller: &Caller, timeout: &CallTimeout) -> Option<Duration> {
        let id = caller.id;
        // Whole milliseconds have no lead in them, and finding the leads costs a read.
        let is_round = timeout.form == TimeoutForm::Milliseconds;
        let clocks = if is_round { self.clocks } else { self.clocks_with_leads(id) };
        let deadline = waits::deadline_of(caller, timeout, &clocks)?;
        let (Some(leads), TimeoutForm::Deadline(clock)) = (&mut self.leads, timeout.form) else {
            return Some(deadline);
        };
        leads.catch_up(id, clock, deadline, &clocks).or(Some(deadline))
    }

    fn intent_for_turn(&mut self, caller: &Caller) -> Option<Intent> {
        let now = self.clocks.now;
        Some(match self.turns.as_mut()?.plan(caller, now.is_zero())? {
            TurnPlan::Install(plan) => Intent::Plain(plan),
            TurnPlan::Watch => Intent::Watch(caller.call, Then::HandOver, None),
            TurnPlan::Yield(result) => {
                Intent::Watch(waits::ENDLESS_SLEEP, Then::EndYield(result), Some(now))
            }
        })
    }

    fn intent_for_file(&mut self, caller: &mut Caller) -> Option<Intent> {
        let date = self.clocks.date + self.clocks.now;
        Some(match self.file_times.plan(caller, date)? {
            FilePlan::Install(plan) => Intent::Plain(plan),
            FilePlan::Stamp(changes) => Intent::Watch(caller.call, Then::Stamp(changes), None),
            FilePlan::Show(times) => {
                if let Some((leads, ahead)) =
                    self.leads.as_mut().zip(times.changed.checked_sub(date))
                {
                    leads.pass_date(caller.id, ahead);
                }
                Intent::Watch(caller.call, Then::ShowTimes(times), None)
            }
        })
    }

    fn intent_for_wait(&mut self, caller: &mut Caller) -> Option<Intent> {
        let timeout = timeout_of(&caller.call)?;
        let Some(deadline) = self.deadline_of(caller, &timeout) else {
            return Some(Intent::Watch(caller.call, Then::EndEndlessWait, None));
        };
        let now = self.clocks.now;
        if matches!(timeout.waits_for, WaitsFor::Descriptors | WaitsFor::Sets) {
            self.keyboard.note_wait(caller, now, deadline <= now);
            if deadline <= now {
                return self.hold_if_spinning(caller);
            }
        }
        let Process { spin, has_made_threads, .. } = self.process_of(caller);
        if deadline <= now {
            if let Some(length) = spin.after_overdue_wait(caller.id.thread, caller.call.number) {
                return Some(self.hold(length));
            }
            // The kernel would really sleep, by its timers' slack.
            if timeout.waits_for == WaitsFor::Time {
                return Some(Intent::Plain(Plan::Answer(0)));
            }
        }
        if *has_made_threads
            && timeout.is_sleep_for_a_length()
            && spin.takes_as_yield(deadline - now)
        {
            return Some(Intent::Watch(waits::ENDLESS_SLEEP, Then::EndYield(0), Some(now)));
        }
        let endless = waits::without_timeout(caller.call, &timeout);
        Some(Intent::Watch(endless, Then::EndWait(timeout), Some(deadline)))
    }

    fn intent_for_transfer(&mut self, transfer: Transfer, caller: &mut Caller) -> Option<Intent> {
        let (now, pty) = (self.clocks.now, caller.pty);
        if matches!(transfer, Transfer::Reads(1..)) {
            return None;
        }
        if let Some(socket) = caller.socket() {
            let deadline = self.socket_timeouts.of(socket, transfer).map(|timeout| now + timeout);
            let then = Then::NoteSocket(socket, Use::Transfer(transfer));
            let is_watched = deadline.is_some() || transfer == Transfer::Accepts;
            return is_watched.then_some(Intent::Watch(caller.call, then, deadline));
        }
        if transfer != Transfer::Reads(0) || !is_terminal(caller.file(0)?, pty) {
            return None;
        }
        match self.keyboard.note_read(caller, now) {
            Read::AtOnce => None,
            Read::Endless => Some(Intent::Plain(Plan::PassToWait)),
            Read::Empty => self.hold_if_spinning(caller),
            Read::AwaitsKey(timeout) => {
                let entry = u64::from(caller.int(0) as u32) | (libc::POLLIN as u64) << 32;
                let poll: Call = waits::ENDLESS_SLEEP.with(0, caller.lend([entry, 0, 0, 0])?);
                Some(Intent::Watch(poll.with(1, 1), Then::ReadKey, timeout.map(|it| now + it)))
            }
            Read::AwaitsMore(timeout) => {
                Some(Intent::Watch(caller.call, Then::EndRead, Some(now + timeout)))
            }
        }
    }

    /// Counts a call that returns at once.
    fn hold_if_spinning(&mut self, caller: &Caller) -> Option<Intent> {
        let length = self.process_of(caller).spin.after_glance()?;
        Some(self.hold(length))
    }

    fn hold(&self, length: Duration) -> Intent {
        Intent::Watch(waits::ENDLESS_SLEEP, Then::EndHold(length), Some(self.clocks.now + length))
    }
}
