//! Gives a program typed bytes and new sizes, on a terminal that acts on them as a person's does.

use super::halt::Halt;
use super::link::Link;
use super::waiter::Waiter;
use crate::harness::screen::{END, Size};
use crate::harness::transcript::Moment;

/// Sends the bytes of one key, which may raise a signal.
pub fn type_key(link: &mut Link, waiter: &mut dyn Waiter, bytes: &[u8]) -> Result<(), Halt> {
    let modes = link.pty.modes()?;
    if bytes == [END] && modes.echoes_end {
        // The echo is known by being the very next output.
        link.drain()?;
    }
    let signal = link.model.signal_for(bytes, &modes).filter(|_| bytes != [END]);
    link.model.note_typed(bytes, &modes);
    link.trace.add(format_args!("type"));
    // The kernel would signal first and echo afterwards, in a race with the program's answer.
    if let Some((key, echo)) = signal
        && link.pty.raise(key, &modes)?
    {
        waiter.note_signal();
        link.add_output(&echo)?;
        link.builder.let_driver_watch();
        return Ok(());
    }
    waiter.write(link, bytes)
}

pub fn type_end(link: &mut Link, waiter: &mut dyn Waiter) -> Result<(), Halt> {
    type_key(link, waiter, &[END])
}

/// Sends several characters at once.
pub fn type_text(link: &mut Link, waiter: &mut dyn Waiter, bytes: &[u8]) -> Result<(), Halt> {
    if link.model.has_screen() {
        link.model.note_typed(bytes, &link.pty.modes()?);
    }
    link.trace.add(format_args!("type"));
    waiter.write(link, bytes)
}

pub fn resize(link: &mut Link, waiter: &mut dyn Waiter, size: Size) -> Result<(), Halt> {
    link.builder.mark(Moment::Resize(size));
    link.model.resize(size);
    link.trace.add(format_args!("resize"));
    waiter.note_signal();
    Ok(link.pty.resize(size)?)
}
