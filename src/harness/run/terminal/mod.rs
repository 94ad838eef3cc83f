//! Runs an executable on a pseudo-terminal, typing each line or key when it is waiting.

mod aim;
mod attended;
mod awaited;
mod clocked;
mod dialogue;
mod expectation;
mod halt;
mod keys;
mod lines;
mod link;
mod real_pace;
mod remains;
mod secrecy;
mod send;
mod text_wait;
mod timeout;
mod turns;
mod waiting;
mod watch;
mod world;

use std::io;

use super::concurrency::RunningSession;
use super::{Executable, bounds};
use crate::harness::corpus::{Root, Session};
use crate::harness::os::clock::Failure;
use crate::harness::os::pty::Pty;
use crate::harness::os::supervisor::{Startup, Supervisor};
use crate::harness::screen::{Emulator, TerminalModel};
use crate::harness::support::error::{Error, Result, SHORTAGE, is_shortage};
use crate::harness::transcript::{Driver, Ending, Medium, Transcript, TranscriptBuilder, Warning};
use dialogue::Dialogue;
use link::Link;
use world::World;
pub use world::remove_spare_homes;

/// Runs an executable once. An error means that no session of it could run.
pub fn run(
    root: &Root,
    session: &Session,
    executable: &Executable,
    driver: Box<dyn Driver>,
    running: RunningSession,
) -> Result<Transcript> {
    let settings = &session.settings;
    let screen = session.screen();
    let emulator = screen.map(|size| Emulator::new(size, settings.edition)).transpose()?;
    let mut builder = TranscriptBuilder::new(driver, Medium::Terminal, screen);
    let world = match World::new(root, session) {
        Ok(world) => world,
        Err(error) => return Ok(builder.finish(Ending::Broken(error.into()))),
    };
    builder.set_folders(world.paths());
    let confine =
        || bounds::confinement(settings, bounds::of(root, settings, world.own_folders())?);
    let confinement = settings.is_confined.then(confine).transpose()?;
    let &Executable { ref words, file, folder } = executable;
    let command = world.command(executable);
    let has_pixels = screen.is_some() && settings.edition.rules().answers_in_full;
    let pty = Pty::open(screen, has_pixels).map_err(|error| no_terminal(&error))?;
    let not_started = |error: io::Error| match file {
        Some(file) => settings.blame("bin", Error::io("run", file.display(), &error)),
        None => settings.blame("command", cannot_start(&words[0], &error)),
    };
    let program =
        Startup { command: &command, file, terminal: &pty.name, confinement: confinement.as_ref() };
    let (supervisor, clock) = match settings
        .clock
        .map(|date| crate::harness::os::system::start_under_clock(&program, date, settings.seed))
    {
        None => (Supervisor::spawn_on_terminal(&program).map_err(not_started)?, None),
        Some(Ok((supervisor, clock))) => (supervisor, Some(clock)),
        Some(Err(Failure::NotStarted(error))) => return Err(not_started(error)),
        Some(Err(Failure::NoClock(error))) => return Err(settings.blame("clock", error)),
    };
    if clock.as_ref().is_some_and(|clock| !clock.has_fixed_addresses()) {
        builder.warn(Warning::AddressesVary);
    }
    let link =
        Link::new(supervisor, clock, pty, TerminalModel::new(emulator), builder, settings.timeout);
    let (mut transcript, remains) = turns::take_all(Dialogue::new(session, link, running))?;
    if let Some(confinement) = &confinement {
        let working = (!settings.sandbox).then_some(folder);
        transcript.denial = bounds::explain(&confinement.take_denials(), root, working);
    }
    if transcript.ending == Ending::Stopped && settings.edition.rules().stops_gently {
        // What it writes on its way out is no part of the golden.
        world.collect_files(&mut transcript);
        remains.end_gently();
    } else {
        remains.kill();
        world.collect_files(&mut transcript);
    }
    world.end();
    Ok(transcript)
}

fn no_terminal(error: &io::Error) -> Error {
    let remedy = match error.kind() {
        _ if is_shortage(error) => SHORTAGE,
        io::ErrorKind::Unsupported => {
            "an emulator such as qemu-user lacks the calls for terminals; use a runner that is \
             built for this machine's own processor, or a virtual machine"
        }
        _ => "check that /dev/pts is mounted, or lower --jobs",
    };
    Error::new(format_args!("cannot open a pseudo-terminal: {error}"), remedy)
}

fn cannot_start(program: &str, error: &io::Error) -> Error {
    let remedy = match error.kind() {
        _ if is_shortage(error) => SHORTAGE,
        io::ErrorKind::ArgumentListTooLong => "shorten `args` or `env`",
        io::ErrorKind::InvalidInput if error.raw_os_error().is_none() => {
            "take the NUL character out of `command`, `args` or `env`"
        }
        io::ErrorKind::ExecutableFileBusy => "wait until nothing is writing the file",
        io::ErrorKind::PermissionDenied => {
            "make it executable with chmod +x, or name its interpreter first"
        }
        _ if program.contains(' ') => r#"give each word apart, like ["python3", "game.py"]"#,
        _ if program.contains('/') => {
            "correct the path or the script's #! line, or set `build` to make the file"
        }
        _ => "install it, or write ./ before the name of a file that is not on PATH",
    };
    Error::new(format_args!("cannot run `{program}`: {error}"), remedy)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_system_without_the_calls_for_terminals_is_not_told_to_mount_anything() {
        let remedy = no_terminal(&rustix::io::Errno::NOSYS.into()).remedy;
        assert!(remedy.contains("qemu-user"), "{remedy}");
    }
}
