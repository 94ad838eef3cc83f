//! Shows a program the same machine everywhere: its name, its user, and a few files that would vary.

use std::mem::offset_of;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::process::{getgid, getuid};

use super::opens;
use super::randomness::{Source, Stream, Streams};
use crate::harness::os::linux::address::Address;
use crate::harness::os::linux::call::Call;
use crate::harness::os::linux::proc::ThreadId;
use crate::harness::os::linux::tracer::{AtExit, Caller, Handler, Plan, Row, row};
use crate::harness::os::supervisor::Origin;
use crate::harness::os::{HOST, SHELL, USER};
use crate::harness::support::error::Result;

#[derive(Clone, Copy)]
enum Served {
    Users,
    Groups,
    HostName,
    NewId,
    IdOfBoot,
    CounterFrequency,
}

/// Whoever opens one of these for reading gets a file in memory in its place.
const SERVED: [(&str, Served); 7] = [
    ("/etc/passwd", Served::Users),
    ("/etc/group", Served::Groups),
    ("/etc/hostname", Served::HostName),
    ("/proc/sys/kernel/hostname", Served::HostName),
    ("/proc/sys/kernel/random/uuid", Served::NewId),
    ("/proc/sys/kernel/random/boot_id", Served::IdOfBoot),
    // Without it, Abseil, which is in V8, measures the counter with sleeps when a lock is first contended.
    ("/sys/devices/system/cpu/cpu0/tsc_freq_khz", Served::CounterFrequency),
];
/// Where this daemon runs, the C library asks it for a user, and reads no file.
const NAME_DAEMON: &str = "nscd/socket";

#[derive(Clone, Copy)]
pub enum Kind {
    AsksForNames,
    Connects,
}

pub const ROWS: &[Row<Kind>] =
    &[row(libc::SYS_uname, Kind::AsksForNames, &[]), row(libc::SYS_connect, Kind::Connects, &[])];

pub struct Machine {
    home: PathBuf,
    seed: u64,
    streams: Streams,
}

impl Machine {
    pub fn new(home: PathBuf, seed: u64) -> Self {
        Self { home, seed, streams: Streams::new(seed) }
    }

    fn contents_of(&mut self, served: Served, process: u32) -> Vec<u8> {
        let (user, group) = (getuid().as_raw(), getgid().as_raw());
        match served {
            Served::Users => {
                let start = format!("{USER}:x:{user}:{group}:{USER}:");
                let home = self.home.as_os_str().as_bytes();
                with_first_line("/etc/passwd", &[start.as_bytes(), home, b":", SHELL.as_bytes()])
            }
            Served::Groups => {
                with_first_line("/etc/group", &[format!("{USER}:x:{group}:").as_bytes()])
            }
            Served::HostName => format!("{HOST}\n").into(),
            Served::NewId => uuid_from(self.streams.of(process), Source::NewId),
            Served::IdOfBoot => uuid_from(&mut Stream::new(self.seed), Source::IdOfBoot),
            Served::CounterFrequency => "3000000\n".into(),
        }
    }
}

impl Handler for Machine {
    fn enter(&mut self, caller: &mut Caller) -> Result<Plan> {
        Ok(match caller.kind_in(ROWS) {
            Some(Kind::AsksForNames) => Plan::Watch(caller.call),
            Some(Kind::Connects) => match Address::of_connect(caller.thread(), &caller.call) {
                Address::Path(Some(path)) if path.ends_with(NAME_DAEMON) => {
                    Plan::Answer(-i64::from(libc::ENOENT))
                }
                _ => Plan::Pass,
            },
            None => call_for_empty_file(caller).map_or(Plan::Pass, Plan::Watch),
        })
    }

    fn exit(&mut self, caller: &mut Caller, result: i64) -> AtExit {
        if result < 0 {
            return AtExit::Result(result);
        }
        if let Some((served, _)) = served_by(caller) {
            let contents = self.contents_of(served, caller.id.process);
            // This fails only if the thread has been killed.
            let _ = std::fs::write(format!("/proc/{}/fd/{result}", caller.id.thread), contents);
        } else if let Some(Kind::AsksForNames) = caller.kind_in(ROWS) {
            let mut name = [0; offset_of!(libc::utsname, nodename)];
            name[..HOST.len()].copy_from_slice(HOST.as_bytes());
            caller.thread().write(caller.call.args[0] + name.len() as u64, &name);
        }
        AtExit::Result(result)
    }

    fn note_first(&mut self, process: u32, origin: Origin) {
        self.streams.note_first(process, origin);
    }

    fn note_child(&mut self, parent: ThreadId, child: ThreadId) {
        self.streams.note_child(parent, child);
    }

    fn note_gone(&mut self, thread: ThreadId) {
        self.streams.note_gone(thread);
    }
}

/// Tells which served file a call opens, and with which flags.
fn served_by(caller: &Caller) -> Option<(Served, i32)> {
    let (name, flags) = caller.kind_in(opens::ROWS)?;
    let written = caller.path(name)?.written;
    let (_, served) = SERVED.iter().find(|(path, _)| written == Path::new(path))?;
    let flags = flags.read(caller.thread(), &caller.call);
    (flags & (libc::O_ACCMODE | libc::O_PATH) == libc::O_RDONLY).then_some((*served, flags))
}

fn call_for_empty_file(caller: &mut Caller) -> Option<Call> {
    let (_, flags) = served_by(caller)?;
    let flags = if flags & libc::O_CLOEXEC == 0 { 0 } else { libc::MFD_CLOEXEC };
    let empty_name = caller.lend([0; 4])?;
    Some(Call { number: libc::SYS_memfd_create, args: [empty_name, flags.into(), 0, 0, 0, 0] })
}

/// A search by number finds the first line, and the machine's other accounts can still be found by name.
fn with_first_line(path: &str, parts: &[&[u8]]) -> Vec<u8> {
    let real = std::fs::read(path).unwrap_or_default();
    let is_other = |line: &&[u8]| line.split(|byte| *byte == b':').next() != Some(USER.as_bytes());
    let others = real.split_inclusive(|byte| *byte == b'\n').filter(is_other);
    parts.iter().copied().chain([&b"\n"[..]]).chain(others).flatten().copied().collect()
}

/// Gives a line with a UUID of version 4.
fn uuid_from(stream: &mut Stream, source: Source) -> Vec<u8> {
    let mut bytes = [0; 16];
    stream.fill(source, &mut bytes);
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x40, bytes[8] & 0x3f | 0x80);
    let digits = format!("{:032x}", u128::from_be_bytes(bytes));
    ([0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &digits[part]).join("-") + "\n").into()
}
