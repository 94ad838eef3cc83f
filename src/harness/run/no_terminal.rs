//! Stands for `terminal/` on a system that has no pseudo-terminals, where no run can start.

use std::convert::Infallible;
use std::io::PipeReader;

use super::concurrency::RunningSession;
use super::executable::Executable;
use super::standing::{Miss, SoFar, Standing};
use crate::harness::corpus::{Root, Session};
use crate::harness::support::error::{Error, Result};
use crate::harness::transcript::{Driver, KeyStep, Transcript};

pub struct OpenRun(Infallible);

pub fn play(
    root: &Root,
    session: &Session,
    executable: &Executable,
    _: Box<dyn Driver>,
    running: RunningSession,
) -> Result<Transcript> {
    OpenRun::start(root, session, executable, running).map(|run| match run.0 {})
}

pub fn remove_abandoned_folders() {}

pub fn remove_spare_homes() {}

impl OpenRun {
    pub fn start(
        root: &Root,
        session: &Session,
        _: &Executable,
        _: RunningSession,
    ) -> Result<Self> {
        let folder = root.path().display();
        let error = Error::new(
            "`command` needs a Unix pseudo-terminal, which this system lacks",
            format_args!("run the sessions of {folder} under WSL, or test the program in memory"),
        );
        Err(session.settings.blame("command", error))
    }

    pub fn step(&mut self, _: KeyStep) -> Result<Option<Miss>> {
        match self.0 {}
    }

    pub fn look(&mut self) -> Result<()> {
        match self.0 {}
    }

    pub fn goes_on_by_itself(&self) -> bool {
        match self.0 {}
    }

    pub fn doze(&mut self, _: &PipeReader) -> Result<()> {
        match self.0 {}
    }

    pub fn standing(&mut self) -> Result<Standing> {
        match self.0 {}
    }

    pub fn so_far(&self) -> Result<SoFar> {
        match self.0 {}
    }

    pub fn finish(self) -> Result<()> {
        match self.0 {}
    }
}
