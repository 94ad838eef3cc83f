//! Reads a thread's files under `/proc`, keeping them open: opening one costs more than reading it.

use std::collections::HashMap;
use std::fs::{DirEntry, File, Metadata};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use rustix::io::Errno;
use rustix::process::{
    Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open, test_kill_process,
};

use crate::harness::os::open_files;
use crate::harness::support::error::is_shortage;

/// After this many files have found no room, those of processes that have gone must make way.
/// Doing that at once would leave a program of many threads with none kept.
const MOST_TURNED_AWAY: usize = 2048;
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
    turned_away: usize,
}

impl ProcFiles {
    /// Returns `None` if the thread has gone, or the file is closed to this user.
    pub fn read(&mut self, id: ThreadId, name: &'static str) -> Option<String> {
        let file = self.kept.remove(&(id, name)).or_else(|| open(id, name))?;
        let text = read_from_start(&file)?;
        if (file.as_raw_fd() as usize) < open_files::cache_limit() {
            self.kept.insert((id, name), file);
        } else if self.turned_away < MOST_TURNED_AWAY {
            self.turned_away += 1;
        } else {
            *self = Self::default();
        }
        Some(text)
    }

    /// Gives the letter for the thread's state, such as `S`.
    pub fn state_of(&mut self, id: ThreadId) -> Option<u8> {
        name_and_fields(&self.read(id, "stat")?)?.1.bytes().next()
    }

    /// Closes the files of a thread that has gone.
    pub fn forget(&mut self, id: ThreadId) {
        self.kept.retain(|(owner, _), _| *owner != id);
    }
}

/// Whether `/proc` speaks of this system's processes, and of their calls by this build's numbers.
/// In a pid namespace it may be another's, and under an emulator the numbers are the real processor's.
pub fn can_be_trusted() -> bool {
    static CAN_BE: LazyLock<bool> = LazyLock::new(speaks_of_this_system);
    *CAN_BE
}

fn speaks_of_this_system() -> bool {
    let own_number = std::process::id().to_string();
    let own_call = File::open("/proc/thread-self/syscall").ok().as_ref().and_then(read_from_start);
    Path::new("/proc/thread-self/children").exists()
        && std::fs::read_link("/proc/self").is_ok_and(|link| link == Path::new(&own_number))
        && own_call.is_none_or(|call| is_our_read(&call))
}

/// A thread that reads its own `syscall` file finds that very call there.
fn is_our_read(call: &str) -> bool {
    call.split(' ').next().is_some_and(|number| number.parse() == Ok(libc::SYS_pread64))
}

/// Whether a `syscall` file shows a thread that has left the processor, which state `S` does not.
pub fn shows_sleep(call: &str) -> bool {
    !call.starts_with("running")
}

/// Whether a process is there although its files are not, as with `hidepid` and a setuid program.
pub fn is_hidden(process: u32) -> bool {
    let error = File::open(format!("/proc/{process}/status")).err();
    error.is_some_and(|error| !is_shortage(&error)) && !is_gone(process)
}

pub fn is_gone(process: u32) -> bool {
    Pid::from_raw(process as i32).is_none_or(|it| test_kill_process(it) == Err(Errno::SRCH))
}

pub fn open(id: ThreadId, name: &str) -> Option<File> {
    File::open(format!("/proc/{}/task/{}/{name}", id.process, id.thread)).ok()
}

/// Reads a file that is wanted too seldom to be kept open.
pub fn read(id: ThreadId, name: &str) -> Option<String> {
    read_from_start(&open(id, name)?)
}

/// The open descriptors of a process.
pub fn descriptors_of(process: u32) -> impl Iterator<Item = i32> {
    let entries = std::fs::read_dir(format!("/proc/{process}/fd")).into_iter().flatten().flatten();
    entries.filter_map(|entry: DirEntry| entry.file_name().to_str()?.parse().ok())
}

/// Tells what a descriptor of a thread or a process is open on.
pub fn metadata_of(owner: u32, descriptor: i32) -> Option<Metadata> {
    std::fs::metadata(format!("/proc/{owner}/fd/{descriptor}")).ok()
}

/// Gives the inode of a descriptor, if that is a socket.
pub fn socket_at(owner: ThreadId, descriptor: i32) -> Option<u64> {
    let file = metadata_of(owner.thread, descriptor)?;
    file.file_type().is_socket().then(|| file.ino())
}

pub const REMEDY_FOR_NO_COPY: &str =
    "it needs Linux 5.6 or later, and in Docker --cap-add SYS_PTRACE";

/// A copy of a descriptor of a process. Containers often refuse that.
pub fn copy_descriptor(process: u32, descriptor: i32) -> Result<OwnedFd, Errno> {
    let process =
        pidfd_open(Pid::from_raw(process as i32).ok_or(Errno::SRCH)?, PidfdFlags::empty())?;
    pidfd_getfd(process, descriptor, PidfdGetfdFlags::empty())
}

fn read_from_start(file: &File) -> Option<String> {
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

/// Names the process that has used the most processor time.
pub fn name_of_busiest(processes: impl Iterator<Item = u32>) -> Option<String> {
    processes.filter_map(time_and_name).max().map(|(_, name)| name)
}

/// Linux counts it in hundredths of a second on every processor that the runner knows.
pub fn processor_time_of(processes: impl Iterator<Item = u32>) -> Duration {
    Duration::from_millis(processes.filter_map(time_and_name).map(|(ticks, _)| 10 * ticks).sum())
}

/// Gives the processor time that a process has used, in ticks, and its name.
fn time_and_name(process: u32) -> Option<(u64, String)> {
    let status = std::fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    let (name, fields) = name_and_fields(&status)?;
    // These two are the times in its own code and in the kernel.
    Some((fields.split(' ').skip(11).take(2).flat_map(str::parse::<u64>).sum(), name.into()))
}

/// Splits a `stat` file into the name, which may hold anything, and the fields from the state on.
pub fn name_and_fields(stat: &str) -> Option<(&str, &str)> {
    stat.split_once('(')?.1.rsplit_once(") ")
}

/// Lists the process `top`, and then all its descendants.
pub fn tree_of(top: u32) -> Vec<u32> {
    let mut tree = vec![top];
    let mut visited = 0;
    while let Some(&process) = tree.get(visited) {
        let threads =
            other_threads_of(process).into_iter().flatten().chain([ThreadId::main_of(process)]);
        let children = threads.filter_map(|id| processes_in(&read(id, "children")?)).flatten();
        tree.extend(children.map(|child| child.process));
        visited += 1;
    }
    tree
}

pub fn processes_in(list: &str) -> Option<Vec<ThreadId>> {
    list.split_whitespace().map(|number| number.parse().ok().map(ThreadId::main_of)).collect()
}

pub fn text_after<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    let start = memchr::memmem::find(text.as_bytes(), label.as_bytes())?;
    Some(&text[start + label.len()..])
}

pub fn number_after(text: &str, label: &str) -> Option<u64> {
    text_after(text, label)?.split_ascii_whitespace().next()?.parse().ok()
}

/// Whether the set after `label` in a `status` file holds the signal.
pub fn has_signal(status: &str, label: &str, signal: i32) -> bool {
    let digits = text_after(status, label).and_then(|rest| rest.lines().next());
    let bits = digits.and_then(|digits| u64::from_str_radix(digits, 16).ok());
    bits.is_some_and(|bits| bits >> (signal - 1) & 1 == 1)
}

/// Whether the thread's process has a handler for the signal.
pub fn catches(thread: ThreadId, signal: i32) -> bool {
    has_signal(&read(thread, "status").unwrap_or_default(), "\nSigCgt:\t", signal)
}

pub fn other_threads_of(process: u32) -> Option<Vec<ThreadId>> {
    let mut threads = Vec::new();
    for task in std::fs::read_dir(format!("/proc/{process}/task")).ok()? {
        let id = ThreadId { process, thread: task.ok()?.file_name().to_str()?.parse().ok()? };
        if !id.is_main() {
            threads.push(id);
        }
    }
    Some(threads)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_numbers_of_another_processor_are_noticed() {
        assert!(can_be_trusted());
        let [on_x86, on_arm] = ["17 0x3 0x7ffc 0x1000", "67 0x3 0xffff 0x1000"].map(is_our_read);
        assert_eq!([on_x86, on_arm], [cfg!(target_arch = "x86_64"), cfg!(target_arch = "aarch64")]);
    }
}
