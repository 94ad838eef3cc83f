//! Finds out what the descriptors are that a thread waits to read: the terminal, timers or sockets.

use std::fs;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::time::Duration;

use super::proc::{self, ThreadId, text_after};
use super::sockets::Socket;
use crate::harness::os::pty::Pty;

const DEV_TTY: u64 = libc::makedev(5, 0);
pub const DEV_PTMX: u64 = libc::makedev(5, 2);
/// The kernel lets epoll sets nest no deeper.
const DEEPEST: usize = 5;

pub struct Descriptors<'a> {
    pub thread: ThreadId,
    pub pty: &'a Pty,
    pub sources: Sources,
}

#[derive(Default)]
pub struct Sources {
    pub terminal: bool,
    /// The time left of the nearest timerfd.
    pub timer: Option<Duration>,
    pub sockets: Vec<Socket>,
    /// The master sides of terminals that the program has made, as `script` and tmux do.
    pub inner_terminals: Vec<i32>,
}

impl<'a> Descriptors<'a> {
    pub fn new(thread: ThreadId, pty: &'a Pty) -> Self {
        Self { thread, pty, sources: Sources::default() }
    }

    /// Notes one that the thread waits for. A system call's argument holds it in its lower half.
    pub fn add(&mut self, descriptor: u64) {
        self.add_within(descriptor as i32, DEEPEST);
    }

    fn add_within(&mut self, descriptor: i32, depth: usize) {
        let path = format!("/proc/{}/fd/{descriptor}", self.thread.thread);
        let Ok(file) = fs::metadata(&path) else { return };
        if file.file_type().is_char_device() {
            self.sources.terminal |= is_terminal(&file, self.pty);
            self.sources.inner_terminals.extend((file.rdev() == DEV_PTMX).then_some(descriptor));
        } else if file.file_type().is_socket() {
            self.sources.sockets.push(Socket { inode: file.ino(), owner: self.thread, descriptor });
        } else if !file.file_type().is_fifo() && depth > 0 {
            let info = proc::read(self.thread, &format!("fdinfo/{descriptor}")).unwrap_or_default();
            self.sources.timer = self.sources.timer.into_iter().chain(time_left(&info)).min();
            for watched in info.lines().filter_map(watched_for_input) {
                self.add_within(watched, depth - 1);
            }
        }
    }
}

pub fn is_terminal(file: &fs::Metadata, pty: &Pty) -> bool {
    file.file_type().is_char_device() && [pty.device, DEV_TTY].contains(&file.rdev())
}

/// The descriptor in one line about an epoll set.
fn watched_for_input(line: &str) -> Option<i32> {
    let mut words = line.strip_prefix("tfd:")?.split_whitespace();
    let descriptor = words.next()?.parse().ok()?;
    let events = u32::from_str_radix(words.nth(1)?, 16).ok()?;
    (events & libc::EPOLLIN as u32 != 0).then_some(descriptor)
}

/// Reads the time that is left of a timerfd that is running.
fn time_left(info: &str) -> Option<Duration> {
    let (seconds, rest) = text_after(info, "it_value: (")?.split_once(", ")?;
    let left = Duration::new(seconds.parse().ok()?, rest.split_once(')')?.0.parse().ok()?);
    (!left.is_zero()).then_some(left)
}
