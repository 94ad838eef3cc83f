//! Stands for `terminal/` on a system that has no pseudo-terminals, where no run can start.

use std::convert::Infallible;

use super::concurrency::RunningSession;
use super::executable::Executable;
use super::standing::Standing;
use crate::harness::corpus::{Root, Session};
use crate::harness::support::error::{Error, Result};
use crate::harness::transcript::{Driver, Transcript, TranscriptBuilder, Turn};

pub struct World(Infallible);

pub struct Run(Infallible);

pub fn play(
    root: &Root,
    session: &Session,
    _: &Executable,
    _: Box<dyn Driver>,
    _: RunningSession,
) -> Result<Transcript> {
    World::new(root, session).map(|world| match world.0 {})
}

pub fn remove_spare_homes() {}

impl World {
    pub fn new(root: &Root, session: &Session) -> Result<Self> {
        let folder = root.path().display();
        let error = Error::new(
            "`command` needs a Unix pseudo-terminal, which this system lacks",
            format_args!("run the sessions of {folder} under WSL, or test the program in memory"),
        );
        Err(session.settings.blame("command", error))
    }
}

impl Run {
    pub fn start(
        _: &Root,
        _: &Session,
        _: &Executable,
        world: World,
        _: TranscriptBuilder,
        _: RunningSession,
    ) -> Result<Self> {
        match world.0 {}
    }

    pub fn step(&mut self, _: Turn) -> Result<()> {
        match self.0 {}
    }

    pub fn look(&mut self) -> Result<()> {
        match self.0 {}
    }

    pub fn standing(&mut self) -> Result<Standing> {
        match self.0 {}
    }

    pub fn finish(self) -> Result<Transcript> {
        match self.0 {}
    }
}
