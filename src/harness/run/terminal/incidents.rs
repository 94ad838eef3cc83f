//! What befalls a program between its keys: a signal, or the closing of its terminal.

use std::time::Duration;

use rustix::process::{Pid, Signal as Raw, kill_process, kill_process_group};

use super::halt::Halt;
use super::link::Link;
use super::remains::{Grace, Leaving, wait_until_asleep};
use super::waiter::{Doing, Waiter};
use crate::harness::os::{Signal, system};
use crate::harness::support::error::OrBug;
use crate::harness::transcript::Broken;

/// After a hangup, a program may sleep for so long in real time before it counts as staying.
const TO_END: Duration = Duration::from_secs(5);
/// Under the clock it gets longer, which costs nothing.
const TO_END_IN_ITS_OWN_TIME: Duration = Duration::from_secs(60);

/// Only the first process of the program or the service gets the signal, as from `kill`.
pub fn signal(
    link: &mut Link,
    waiter: &mut dyn Waiter,
    signal: Signal,
    service: Option<&str>,
) -> Result<(), Halt> {
    let first = match service {
        Some(service) => link.crew.excuse(service)?,
        None => living_program(link)?,
    };
    link.trace.add(format_args!("signal: {}", signal.name));
    link.signals_sent.extend(service.is_none().then_some(signal.number));
    waiter.note_signal();
    let signal = Raw::from_named_raw(signal.number).or_bug()?;
    // A wrapper such as `sh -c` could not pass these two on to its server.
    let is_for_all = service.is_some() && [Raw::STOP, Raw::CONT].contains(&signal);
    // One that has just ended is found by the next wait.
    let _ =
        if is_for_all { kill_process_group(first, signal) } else { kill_process(first, signal) };
    Ok(())
}

/// Closes the terminal, and tells how the run has ended by that.
///
/// A real program gets the end of its input and SIGHUP in a race. Here one with a handler stands
/// still until both are there, and any other gets the signal first.
pub fn hang_up(link: &mut Link, waiter: &mut dyn Waiter) -> Result<Halt, Halt> {
    // A shell comes before its job, and goes on after it, so that it never sees the job stand still.
    let mut groups: Vec<Pid> =
        [living_program(link)?].into_iter().chain(link.pty.foreground()).collect();
    groups.dedup();
    let send = |signal: Raw, waiter: &mut dyn Waiter, groups: &[Pid]| {
        waiter.note_signal();
        groups.iter().for_each(|&group| _ = kill_process_group(group, signal));
    };
    link.trace.add(format_args!("hang up"));
    link.signals_sent.push(Raw::HUP.as_raw());
    let may_catch = system::catches_hang_up(&link.supervisor) != Some(false);
    send(if may_catch { Raw::STOP } else { Raw::HUP }, waiter, &groups);
    wait_until_asleep(link, waiter, None)?;
    link.pty.hang_up()?;
    (link.builder.actions().has_hung_up, link.last_key_length) = (true, None);
    groups.reverse();
    if may_catch {
        send(Raw::HUP, waiter, &groups);
        send(Raw::CONT, waiter, &groups);
    }

    let asleep = if waiter.own_time().is_some() { TO_END_IN_ITS_OWN_TIME } else { TO_END };
    let Link { crew, supervisor, pty, timeout, .. } = link;
    let grace = Grace { asleep, at_work: timeout.limit };
    match (Leaving { waiter, crew, supervisor, pty }).wait_for_the_program(grace)? {
        Doing::Work | Doing::Spin => Err(Broken::SpinsAfterHangUp.into()),
        Doing::Sleep | Doing::Nothing => {
            Ok(link.check_still_going().err().unwrap_or(Halt::Stopped))
        }
    }
}

fn living_program(link: &mut Link) -> Result<Pid, Halt> {
    let program = link.supervisor.program();
    link.check_still_going()?;
    Ok(program.or_bug()?)
}
