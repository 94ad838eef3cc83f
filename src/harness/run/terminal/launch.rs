//! Starts an executable on a new pseudo-terminal, and chooses its waiter.

use std::io;
use std::time::SystemTime;

use super::clocked::Clocked;
use super::link::Link;
use super::observed::Observed;
use super::waiter::Waiter;
use super::world::World;
use crate::harness::corpus::Session;
use crate::harness::os::clock::{ClockSetup, Failure};
use crate::harness::os::confinement::Confinement;
use crate::harness::os::pty::Pty;
use crate::harness::os::supervisor::{Startup, Supervisor};
use crate::harness::os::system;
use crate::harness::run::concurrency::RunningSession;
use crate::harness::run::executable::Executable;
use crate::harness::screen::{Emulator, TerminalModel};
use crate::harness::support::error::{Error, Result, SHORTAGE, is_shortage};
use crate::harness::transcript::TranscriptBuilder;

/// An error means that no session of this executable could run.
pub fn launch<'a>(
    session: &'a Session,
    executable: &Executable,
    world: &mut World,
    confinement: Option<&Confinement>,
    mut builder: TranscriptBuilder,
    running: RunningSession<'a>,
) -> Result<(Box<dyn Waiter>, Link<'a>)> {
    let (settings, screen) = (&session.settings, session.screen());
    let emulator = screen.map(|size| Emulator::new(size, settings.edition)).transpose()?;
    let emulator = emulator.map(|emulator| emulator.with_background(settings.background));
    let has_pixels = screen.is_some() && settings.edition.rules().answers_in_full;
    let pty = Pty::open(screen, has_pixels).map_err(|error| no_terminal(&error))?;
    let &Executable { ref words, file, .. } = executable;
    let not_started = |error: io::Error| match file {
        Some(file) => settings.blame("bin", Error::io("run", file.display(), &error)),
        None => settings.blame("command", cannot_start(&words[0], &error)),
    };
    let command = &world.command(executable);
    let program = Startup { command, file, terminal: &pty.name, confinement };
    let setup_for = |date: SystemTime| -> Result<ClockSetup> {
        Ok(ClockSetup {
            date,
            seed: settings.seed,
            rules: settings.edition.rules(),
            home: world.home_of(command),
            own_folders: world.own_folders(),
            has_copies: world.set_times(date)?,
        })
    };
    let setup = settings.clock.map(setup_for).transpose()?;
    let started = setup.map(|setup| system::start_under_clock(&program, setup));
    let (supervisor, clock) = match started {
        None => (Supervisor::spawn_on_terminal(&program).map_err(not_started)?, None),
        Some(Ok((supervisor, clock))) => (supervisor, Some(clock)),
        Some(Err(Failure::NotStarted(error))) => return Err(not_started(error)),
        Some(Err(Failure::NoClock(error))) => return Err(settings.blame("clock", error)),
    };
    builder.set_folders(world.paths());
    builder.timing();
    let mut link =
        Link::new(session, supervisor, pty, TerminalModel::new(emulator), builder, running);
    let waiter: Box<dyn Waiter> = match clock {
        Some(clock) => Box::new(Clocked::new(clock, &mut link)),
        None => Box::new(Observed::new(&link)),
    };
    Ok((waiter, link))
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
    fn a_command_that_is_too_long_is_not_said_to_be_missing() {
        let error = cannot_start("sh", &rustix::io::Errno::TOOBIG.into());
        assert_eq!(error.remedy, "shorten `args` or `env`");
    }

    #[test]
    fn a_system_without_the_calls_for_terminals_is_not_told_to_mount_anything() {
        let remedy = no_terminal(&rustix::io::Errno::NOSYS.into()).remedy;
        assert!(remedy.contains("qemu-user"), "{remedy}");
    }
}
