//! What befalls a program between its keys: a signal, or the closing of its terminal.

use std::time::Duration;

use rustix::process::{Pid, Signal as Raw, kill_process, kill_process_group};

use super::halt::Halt;
use super::link::Link;
use super::remains::{Grace, wait_for_the_end, wait_until_asleep};
use super::waiter::{Doing, Waiter};
use crate::harness::os::{Signal, system};
use crate::harness::support::error::OrBug;
use crate::harness::transcript::Broken;

/// After a hangup, a program may sleep for so long in real time before it counts as staying.
const TO_END: Duration = Duration::from_secs(5);
/// Under the clock it gets longer, which costs nothing.
const TO_END_IN_ITS_OWN_TIME: Duration = Duration::from_secs(60);

/// Only the first process gets the signal, as from `kill`.
pub fn signal(link: &mut Link, waiter: &mut dyn Waiter, signal: Signal) -> Result<(), Halt> {
    let program = living_program(link)?;
    link.trace.add(format_args!("signal: {}", signal.name));
    link.signals_sent.push(signal.number);
    waiter.note_signal();
    // A program that has just ended is found by the next wait.
    let _ = kill_process(program, Raw::from_named_raw(signal.number).or_bug()?);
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
    wait_until_asleep(link, waiter)?;
    link.pty.hang_up()?;
    (link.builder.actions().has_hung_up, link.last_key_length) = (true, None);
    groups.reverse();
    if may_catch {
        send(Raw::HUP, waiter, &groups);
        send(Raw::CONT, waiter, &groups);
    } else {
        waiter.note_signal();
    }

    let asleep = if waiter.own_time().is_some() { TO_END_IN_ITS_OWN_TIME } else { TO_END };
    let grace = Grace { asleep, in_all: TO_END + link.timeout.limit };
    match wait_for_the_end(waiter, &link.pty, &mut link.supervisor, grace)? {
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
