//! Chooses a run's waiter, and starts its services, its `setup`, its program and the commands of `<run>`.

use std::io;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::SystemTime;

use super::clocked::Clocked;
use super::crew::Duty;
use super::halt::Halt;
use super::link::Link;
use super::observed::Observed;
use super::waiter::{Wait, Waiter};
use super::world::World;
use crate::harness::corpus::config::Settings;
use crate::harness::corpus::{Root, Session};
use crate::harness::os::clock::ClockSetup;
use crate::harness::os::confinement::Confinement;
use crate::harness::os::pty::Pty;
use crate::harness::os::supervisor::{Failure, Origin, Outlet, Startup, Supervisor};
use crate::harness::os::system;
use crate::harness::run::bounds;
use crate::harness::run::concurrency::RunningSession;
use crate::harness::run::executable::Executable;
use crate::harness::screen::{Emulator, TerminalModel};
use crate::harness::support::error::{Error, Result, SHORTAGE, is_shortage};
use crate::harness::transcript::TranscriptBuilder;

/// All that a run needs to start a process.
pub struct Launcher<'a> {
    pub world: World<'a>,
    pub confinement: Option<Confinement>,
    /// The program runs here, unless it has a sandbox.
    pub folder: &'a Path,
    commands_run: usize,
}

impl<'a> Launcher<'a> {
    pub fn new(
        root: &Root,
        settings: &Settings,
        world: World<'a>,
        folder: &'a Path,
    ) -> Result<Self> {
        let confine =
            || bounds::confinement(settings, bounds::of(root, settings, world.own_folders())?);
        let confinement = settings.is_confined.then(confine).transpose()?;
        Ok(Self { world, confinement, folder, commands_run: 0 })
    }

    /// Makes all ready for `start`. An error means that no session of this executable could run.
    pub fn prepare(
        &mut self,
        session: &'a Session,
        executable: &Executable,
        mut builder: TranscriptBuilder,
        running: RunningSession<'a>,
    ) -> Result<(Box<dyn Waiter>, Link<'a>)> {
        let Self { world, confinement, .. } = self;
        let (settings, screen, confinement) =
            (&session.settings, session.screen(), confinement.as_ref());
        let emulator = screen.map(|size| Emulator::new(size, settings.edition)).transpose()?;
        let emulator = emulator.map(|emulator| emulator.with_background(settings.background));
        let has_pixels = screen.is_some() && settings.edition.rules().answers_in_full;
        let pty = Pty::open(screen, has_pixels).map_err(|error| no_terminal(&error))?;
        let explained = |failure: Failure| not_started(settings, executable, failure);
        let command = &world.command(executable);
        let clock_at = |date: SystemTime| {
            let setup = ClockSetup {
                date,
                seed: settings.seed,
                rules: settings.edition.rules(),
                home: world.home_of(command),
                own_folders: world.own_folders(),
                has_copies: world.set_times(date)?,
            };
            system::clock(setup, confinement).map_err(explained)
        };
        let clock = settings.clock.map(clock_at).transpose()?;
        let program = self.startup(settings, command, executable.file, Outlet::Terminal(&pty.name));
        let supervisor =
            Supervisor::ready_for(&program).map_err(Failure::NotStarted).map_err(explained)?;
        builder.set_places(self.world.paths(), self.world.ports().into());
        builder.timing();
        let mut link =
            Link::new(session, supervisor, pty, TerminalModel::new(emulator), builder, running);
        let waiter: Box<dyn Waiter> = match clock {
            Some(clock) => Box::new(Clocked::new(clock, &mut link)),
            None => Box::new(Observed::new(&link)),
        };
        Ok((waiter, link))
    }

    /// Starts each service when the one before is ready, then runs `setup`, and then starts the program.
    pub fn start(
        &self,
        link: &mut Link,
        waiter: &mut dyn Waiter,
        executable: &Executable,
    ) -> Result<(), Halt> {
        let settings = &*link.session.settings;
        for service in settings.services.started() {
            let port = self.world.ports().iter().find(|port| port.service == service.name);
            let duty = Duty::Service { name: service.name.clone(), port: port.map(|it| it.number) };
            let command = self.world.service_command(service);
            self.start_helper(link, waiter, duty, Some(service.place.clone()), &command)?;
        }
        if !settings.setup.is_empty() {
            let place = settings.place_of("setup").map(Arc::from);
            let command = self.world.setup_command(self.folder);
            self.start_helper(link, waiter, Duty::Setup, place, &command)?;
        }
        // A helper may have made the very file that is to be run.
        let renewed = settings.has_helpers().then(|| {
            let (command, outlet) =
                (self.world.command(executable), Outlet::Terminal(&link.pty.name));
            link.supervisor.renew(&self.startup(settings, &command, executable.file, outlet))
        });
        let launched = (renewed.transpose().map_err(Failure::NotStarted))
            .and_then(|_| waiter.launch(&mut link.supervisor, Origin::Program));
        launched.map_err(|failure| Halt::Failed(not_started(settings, executable, failure)))?;
        waiter.warning().into_iter().for_each(|warning| link.builder.warn(warning));
        Ok(())
    }

    /// Returns when the command of a `<run>` has ended.
    pub fn run(
        &mut self,
        link: &mut Link,
        waiter: &mut dyn Waiter,
        command: &str,
    ) -> Result<(), Halt> {
        self.commands_run += 1;
        let command = self.world.shell_command(self.folder, command);
        waiter.note_signal();
        self.start_helper(link, waiter, Duty::Run(self.commands_run), None, &command)
    }

    fn startup<'b>(
        &'b self,
        settings: &Settings,
        command: &'b Command,
        file: Option<&'b Path>,
        outlet: Outlet<'b>,
    ) -> Startup<'b> {
        let (confinement, is_traced) = (self.confinement.as_ref(), settings.clock.is_some());
        Startup { command, file, outlet, confinement, is_traced }
    }

    /// Returns when the helper is ready, or has ended well.
    fn start_helper(
        &self,
        link: &mut Link,
        waiter: &mut dyn Waiter,
        duty: Duty,
        place: Option<Arc<str>>,
        command: &Command,
    ) -> Result<(), Halt> {
        link.trace.add(format_args!("start: a helper"));
        let settings = &*link.session.settings;
        let explained = |failure: Failure| match failure {
            Failure::NoClock(error) => Halt::Failed(settings.blame("clock", error)),
            Failure::NotStarted(error) => {
                let error = cannot_start(&command.get_program().to_string_lossy(), &error);
                error.at_any(place.as_deref()).into()
            }
        };
        let make_ready = || {
            let (output, its_output) = io::pipe()?;
            rustix::io::ioctl_fionbio(&output, true)?;
            let helper = self.startup(settings, command, None, Outlet::Pipe(&its_output));
            Ok((Supervisor::ready_for(&helper)?, output))
        };
        let (mut supervisor, output) =
            make_ready().map_err(Failure::NotStarted).map_err(explained)?;
        waiter.launch(&mut supervisor, Origin::Helper(&duty.name())).map_err(explained)?;
        link.crew.add(duty.clone(), place, supervisor, output);
        waiter.wait(link, Wait::Helper(&duty)).map_err(|halt| match halt {
            Halt::Broken(broken) => link.crew.never_ready(broken, link.timeout.limit).into(),
            other => other,
        })
    }
}

fn not_started(settings: &Settings, executable: &Executable, failure: Failure) -> Error {
    match (failure, executable.file) {
        (Failure::NoClock(error), _) => settings.blame("clock", error),
        (Failure::NotStarted(error), Some(file)) => {
            settings.blame("bin", Error::io("run", file.display(), &error))
        }
        (Failure::NotStarted(error), None) => {
            settings.blame("command", cannot_start(&executable.words[0], &error))
        }
    }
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
