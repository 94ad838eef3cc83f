//! A second process, which removes the folders of a driver that has been killed. Its supervisors
//! see to the processes.

use std::io;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::harness::os::background;
use crate::harness::os::private_socket::Address;
use crate::harness::run::remove_abandoned_folders;

/// A program may still write to its folders until its supervisor has killed it.
const TIME_TO_DIE: Duration = Duration::from_millis(100);

/// Dropping it dismisses the sweeper, as a driver that ends by itself has left nothing.
pub struct Sweeper(Option<Child>);

impl Sweeper {
    /// If none can be started, the folders stay only until the next run.
    pub fn start(socket: Option<&Address>) -> Self {
        let started = background::own_program().and_then(|mut command| {
            command.args(["drive", "--sweep"]).args(socket.map(|address| &address.0));
            command.stdin(Stdio::piped()).spawn()
        });
        Self(started.ok())
    }
}

impl Drop for Sweeper {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

/// Is the sweeper. Its input ends when the driver does.
pub fn sweep(socket: Option<PathBuf>) {
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    std::thread::sleep(TIME_TO_DIE);
    remove_abandoned_folders();
    socket.map(Address).iter().for_each(Address::remove_if_abandoned);
}
