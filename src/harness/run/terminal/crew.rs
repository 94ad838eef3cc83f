//! The *crew* of a run is its helpers that have processes: services, `setup` and the commands of `<run>`.
//!
//! It reads their output, of which only the end is kept, and tells when one has failed.

use std::io::{PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use rustix::process::{Pid, Signal as Raw, kill_process_group};

use crate::harness::os::port::Port;
use crate::harness::os::supervisor::Supervisor;
use crate::harness::os::{Signal, system};
use crate::harness::support::error::Error;
use crate::harness::transcript::{Broken, Stall};

/// So much of the end of a helper's output is kept.
const KEPT: usize = 16 << 10;
/// A pipe holds no more than this.
const READ_AT_ONCE: usize = 64 << 10;
/// A helper that uses this much of a processor while it is watched for a moment is not asleep.
const BUSY: Duration = Duration::from_millis(30);

#[derive(Default)]
pub struct Crew(Vec<Helper>);

struct Helper {
    duty: Duty,
    /// The `file:line` of its command, unless that is a step's.
    place: Option<Arc<str>>,
    supervisor: Supervisor,
    /// A read of it never waits.
    output: PipeReader,
    kept: Vec<u8>,
    printed: usize,
    /// Whether a step has sent it a signal, after which it may end.
    may_end: bool,
    has_ended: bool,
}

#[derive(Clone)]
pub enum Duty {
    Service {
        name: Arc<str>,
        port: Option<u16>,
    },
    Setup,
    /// The commands of a run are numbered from 1.
    Run(usize),
}

impl Crew {
    pub fn add(
        &mut self,
        duty: Duty,
        place: Option<Arc<str>>,
        supervisor: Supervisor,
        output: PipeReader,
    ) {
        let (kept, printed, may_end, has_ended) = Default::default();
        self.0.push(Helper { duty, place, supervisor, output, kept, printed, may_end, has_ended });
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Counts the helpers whose end has not been heard of.
    pub fn running(&self) -> usize {
        self.0.iter().filter(|helper| !helper.has_ended).count()
    }

    /// Whether `setup` or a `<run>` has yet to end.
    pub fn runs_a_command(&self) -> bool {
        self.0.last().is_some_and(|last| !last.has_ended && !last.duty.is_service())
    }

    /// Lists what can be read once a helper has printed or ended.
    pub fn sources(&self) -> Vec<BorrowedFd<'_>> {
        let lifelines = self.0.iter().filter(|it| !it.has_ended).map(|it| it.supervisor.lifeline());
        lifelines.chain(self.0.iter().map(|helper| helper.output.as_fd())).collect()
    }

    /// Reads what the helpers have printed, and hears of their ends. Tells whether anything has
    /// happened, or is about to.
    pub fn attend(&mut self) -> Result<bool, Broken> {
        let mut has_stirred = false;
        for helper in &mut self.0 {
            has_stirred |= helper.attend()?;
        }
        self.0.retain_mut(|helper| !helper.has_ended || !helper.supervisor.are_all_gone());
        Ok(has_stirred)
    }

    /// Whether the last helper to start, which has `duty`, has ended or listens if it is to. A service
    /// must also sleep, which only a waiter can tell.
    pub fn is_ready(&self, duty: &Duty) -> bool {
        match duty {
            Duty::Service { port, .. } => {
                port.zip(self.0.last()).is_none_or(|(port, last)| last.listens(port))
            }
            Duty::Setup | Duty::Run(_) => !self.runs_a_command(),
        }
    }

    /// Gives the first process of a service that lives, whose end is no fault from now on.
    pub fn excuse(&mut self, service: &str) -> Result<Pid, Broken> {
        let is_it =
            |it: &&mut Helper| matches!(&it.duty, Duty::Service { name, .. } if **name == *service);
        self.attend()?;
        let first = self.0.iter_mut().find(is_it).and_then(|helper| {
            helper.may_end = true;
            helper.supervisor.program()
        });
        let cause = format!("the service `{service}` has ended already");
        first.ok_or_else(|| Broken::Unmet(Error::new(cause, "take this <signal> out")))
    }

    /// Sends SIGTERM to each service, and returns false if there is none.
    pub fn ask_to_end(&mut self) -> bool {
        for helper in &mut self.0 {
            helper.may_end = true;
            helper.supervisor.program().map(|group| kill_process_group(group, Raw::TERM));
        }
        self.running() > 0
    }

    /// Words a timeout in the wait for the last helper to start.
    pub fn never_ready(&mut self, timed_out: Broken, timeout: Duration) -> Broken {
        let Some(last) = self.0.last().filter(|last| !last.has_ended) else { return timed_out };
        let when = match timed_out {
            Broken::Stalled(Stall::NeverHelps(limit)) => limit.to_string(),
            Broken::Stalled(_) | Broken::TimedOut(_) => format!("in {} s", timeout.as_secs_f64()),
            other => return other,
        };
        let (failure, remedy) = match &last.duty {
            Duty::Service { name, port: Some(port) } if !last.listens(*port) => (
                "did not listen on its port",
                format!("have it listen on {{port.{name}}} of 127.0.0.1"),
            ),
            Duty::Service { .. } => {
                ("did not fall asleep", "look for a loop that never sleeps".into())
            }
            _ => ("did not end", "start what is to live on as one of the `services`".into()),
        };
        last.broken(
            &format!("{failure} {when}"),
            &format!("{remedy}; if it is only slow, raise `timeout`"),
        )
    }

    /// Names the helper that has kept a step from ending in `timeout`, if one works or prints all
    /// through the moment that `watch` lets pass.
    pub fn restless(&mut self, timeout: Duration, watch: impl FnOnce(&mut Self)) -> Option<Broken> {
        let done_by =
            |it: &Helper| (it.supervisor.id(), system::processor_time(&it.supervisor), it.printed);
        let before: Vec<(u32, Duration, usize)> = self.0.iter().map(done_by).collect();
        before.first()?;
        watch(self);
        let restless = self.0.iter().find(|helper| {
            let (id, time, printed) = done_by(helper);
            let earlier = before.iter().find(|it| it.0 == id);
            earlier.is_some_and(|it| time >= it.1 + BUSY || printed > it.2 + READ_AT_ONCE)
        })?;
        Some(restless.broken(
            &format!("kept running, so the step did not end in {} s", timeout.as_secs_f64()),
            "a key waits until every service sleeps, so look for a loop that never does; if it is \
             only slow, raise `timeout`",
        ))
    }
}

impl Duty {
    pub fn is_service(&self) -> bool {
        matches!(self, Self::Service { .. })
    }

    pub fn has_port(&self) -> bool {
        matches!(self, Self::Service { port: Some(_), .. })
    }

    /// Its random numbers follow from this, so it must not change.
    pub fn name(&self) -> String {
        match self {
            Self::Service { name, .. } => format!("service {name}"),
            Self::Setup => "setup".into(),
            Self::Run(number) => format!("run {number}"),
        }
    }

    fn in_words(&self) -> String {
        match self {
            Self::Service { name, .. } => format!("the service `{name}`"),
            Self::Setup => "`setup`".into(),
            Self::Run(_) => "the command of <run>".into(),
        }
    }
}

impl Helper {
    fn listens(&self, port: u16) -> bool {
        system::listens(&self.supervisor, port).unwrap_or_else(|| Port::takes_connections(port))
    }

    fn attend(&mut self) -> Result<bool, Broken> {
        // The end is asked for first, so that all which was printed before it is read.
        let end = self.supervisor.status().filter(|_| !self.has_ended);
        let has_printed = self.read_output();
        if let Some(status) = end {
            self.has_ended = true;
            self.judge(status)?;
        }
        // A wrapper such as `sh -c` must not leave its server behind.
        let is_dying = self.has_ended && self.duty.is_service();
        if is_dying {
            self.supervisor.end_tree();
        }
        Ok(has_printed || end.is_some() || is_dying)
    }

    fn read_output(&mut self) -> bool {
        let before = self.kept.len();
        // It fails once the pipe is empty, with all that it has read by then in place.
        let _ = (&self.output).take(READ_AT_ONCE as u64).read_to_end(&mut self.kept);
        let length = self.kept.len() - before;
        self.printed += length;
        self.kept.drain(..self.kept.len().saturating_sub(KEPT));
        length > 0
    }

    fn judge(&self, status: ExitStatus) -> Result<(), Broken> {
        let how = match status.signal().and_then(Signal::numbered) {
            Some(signal) => format!("of the signal {}", signal.name),
            None => format!("with status {}", status.code().unwrap_or_default()),
        };
        match self.duty {
            _ if self.may_end => Ok(()),
            Duty::Service { .. } => Err(self.broken(
                &format!("ended by itself, {how}"),
                "a service must stay in the foreground until the session is over; a command that ends belongs in `setup`",
            )),
            _ if status.success() => Ok(()),
            _ => Err(self.broken(&format!("ended {how}"), "mend the command; any status but 0 breaks the session")),
        }
    }

    fn broken(&self, what: &str, remedy: &str) -> Broken {
        let error = Error::new(format_args!("{} {what}", self.duty.in_words()), remedy);
        let output = anstream::adapter::strip_bytes(&self.kept).into_vec();
        Broken::Helper(error.at_any(self.place.as_deref()), String::from_utf8_lossy(&output).into())
    }
}
