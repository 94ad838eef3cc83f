//! Stands in for `private_socket.rs` where there are no Unix sockets.

use std::convert::Infallible;
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

pub type Connection = File;

pub struct Address(pub PathBuf);

pub struct Listener(Infallible);

impl Address {
    pub fn named(name: &str) -> Self {
        Self(name.into())
    }

    pub fn connect(&self) -> io::Result<Option<Connection>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn listen(&self) -> io::Result<Option<Listener>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn remove_if_abandoned(&self) {}
}

impl Listener {
    pub fn accept(&self, _: Duration) -> io::Result<Option<Connection>> {
        match self.0 {}
    }
}
