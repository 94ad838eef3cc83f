//! Where there is no supervisor, only a build's first process can be stopped.

use std::io;
use std::process::{Child, Command, ExitStatus};

pub struct Supervisor(Child);

impl Supervisor {
    pub fn spawn_build(mut command: Command) -> io::Result<Self> {
        command.spawn().map(Self)
    }

    pub fn status(&mut self) -> Option<ExitStatus> {
        self.0.try_wait().ok().flatten()
    }

    pub fn release(self) {}

    pub fn end_idle() {}
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        let _ = self.0.kill();
    }
}
