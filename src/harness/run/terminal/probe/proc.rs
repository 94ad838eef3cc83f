//! Reads a thread's files under `/proc`, keeping them open: opening one costs more than reading it.

use std::collections::HashMap;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;

use crate::harness::support::open_files;

/// Past this many, some belong to processes that have gone.
const MOST_KEPT: usize = 64;
/// The kernel fills a page if it has that much to say, so a much shorter read is the last.
const PAGE: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ThreadId {
    pub process: u32,
    pub thread: u32,
}

impl ThreadId {
    pub fn main_of(process: u32) -> Self {
        Self { process, thread: process }
    }

    pub fn is_main(self) -> bool {
        self.thread == self.process
    }
}

#[derive(Default)]
pub struct ProcFiles {
    kept: HashMap<(ThreadId, &'static str), File>,
}

impl ProcFiles {
    /// `None` if the thread has gone, or the file is closed to this user.
    pub fn read(&mut self, id: ThreadId, name: &'static str) -> Option<String> {
        let file = self.kept.remove(&(id, name)).or_else(|| open(id, name))?;
        let text = read_from_start(&file)?;
        if self.kept.len() == MOST_KEPT {
            self.kept.clear();
        }
        if (file.as_raw_fd() as usize) < open_files::cache_limit() {
            self.kept.insert((id, name), file);
        }
        Some(text)
    }
}

pub fn open(id: ThreadId, name: &str) -> Option<File> {
    File::open(format!("/proc/{}/task/{}/{name}", id.process, id.thread)).ok()
}

pub fn read_from_start(file: &File) -> Option<String> {
    let mut bytes = Vec::new();
    let mut page = [0; PAGE];
    loop {
        let read = file.read_at(&mut page, bytes.len() as u64).ok()?;
        bytes.extend_from_slice(&page[..read]);
        if read < PAGE * 3 / 4 {
            // A program's name may be any bytes.
            return Some(String::from_utf8_lossy(&bytes).into_owned());
        }
    }
}
