//! Notices when a program looks for a key, and finds the timeout of a read of the terminal.

use std::time::Duration;

use crate::harness::os::clock::Polls;
use crate::harness::os::linux::descriptors::Descriptors;
use crate::harness::os::linux::proc::{self, ProcFiles, ThreadId, text_after};
use crate::harness::os::linux::processor::older_calls::EPOLL_WAIT;
use crate::harness::os::linux::syscall;
use crate::harness::os::linux::tracer::Caller;
use crate::harness::os::pty::{Pty, ReadTimer};

#[derive(Default)]
pub struct Keyboard {
    pub polls: Polls,
    typed_at: Duration,
    files: ProcFiles,
    /// The last epoll set that was found not to hold the terminal, which is slow to find out.
    other_set: Option<EpollSet>,
}

/// An epoll set holds the same descriptors for as long as the program makes no call but to wait.
#[derive(PartialEq)]
struct EpollSet {
    thread: ThreadId,
    descriptor: i32,
    changes: u64,
}

/// How a read of the terminal will go.
pub enum Read {
    AtOnce,
    /// It returns at once, with nothing.
    Empty,
    Endless,
    /// It must not begin before a key is there. It gives up after this time, if there is one.
    AwaitsKey(Option<Duration>),
    /// It waits this long for more bytes.
    AwaitsMore(Duration),
}

impl Keyboard {
    pub fn note_typed(&mut self, now: Duration) {
        self.polls = Polls::default();
        self.typed_at = now;
    }

    /// Notes a call such as `poll`, which may be about anything.
    pub fn note_wait(&mut self, caller: &Caller, now: Duration, returns_at_once: bool) {
        let &Caller { id, call, pty, changes, .. } = caller;
        let epoll_calls = [Some(libc::SYS_epoll_pwait), Some(libc::SYS_epoll_pwait2), EPOLL_WAIT];
        let set = epoll_calls.contains(&Some(call.number)).then(|| EpollSet {
            thread: id,
            descriptor: caller.int(0),
            changes,
        });
        if (set.is_some() && set == self.other_set) || !self.would_count(pty, now, returns_at_once)
        {
            return;
        }
        let sleep = syscall::sleep_in(call.number, call.args, Descriptors::new(id, pty));
        if sleep.is_some_and(|sleep| sleep.sources.terminal) {
            self.note_poll(now);
        } else if set.is_some() {
            self.other_set = set;
        }
    }

    /// Notes a call that asks the terminal how many bytes it has.
    pub fn note_count(&mut self, pty: &Pty, now: Duration) {
        if self.would_count(pty, now, true) {
            self.note_poll(now);
        }
    }

    pub fn note_read(&mut self, caller: &Caller, now: Duration) -> Read {
        let pty = caller.pty;
        let has_input = pty.has_unread_input().unwrap_or(true);
        let timer = pty.read_timer();
        let is_prompt_answer = has_input && now == self.typed_at;
        let returns_at_once = !is_prompt_answer
            && (timer == ReadTimer::ForFirstByte(Duration::ZERO) || self.is_nonblocking(caller));
        if !has_input || returns_at_once {
            self.note_poll(now);
        }
        match (timer, has_input) {
            (ReadTimer::None | ReadTimer::ForFirstByte(_), true) => Read::AtOnce,
            (_, false) if returns_at_once || caller.call.args[2] == 0 => Read::Empty,
            (ReadTimer::None, false) => Read::Endless,
            (ReadTimer::ForFirstByte(timeout), false) => Read::AwaitsKey(Some(timeout)),
            (ReadTimer::BetweenBytes(_), false) => Read::AwaitsKey(None),
            (ReadTimer::BetweenBytes(timeout), true) => Read::AwaitsMore(timeout),
        }
    }

    /// Taking a key that is there is no look for another, unless the program came for it by polling.
    fn would_count(&self, pty: &Pty, now: Duration, returns_at_once: bool) -> bool {
        self.polls.last != Some(now)
            && ((returns_at_once && now > self.typed_at) || !pty.has_unread_input().unwrap_or(true))
    }

    fn note_poll(&mut self, now: Duration) {
        if self.polls.last != Some(now) {
            self.polls = Polls { last: Some(now), before: self.polls.last };
        }
    }

    fn is_nonblocking(&mut self, caller: &Caller) -> bool {
        let info = match caller.int(0) {
            0 => self.files.read(caller.id, "fdinfo/0"),
            other => proc::read(caller.id, &format!("fdinfo/{other}")),
        };
        let flags = info.as_ref().and_then(|info| text_after(info, "flags:\t")?.lines().next());
        let flags = flags.and_then(|flags| i32::from_str_radix(flags, 8).ok());
        flags.is_some_and(|flags: i32| flags & libc::O_NONBLOCK != 0)
    }
}
