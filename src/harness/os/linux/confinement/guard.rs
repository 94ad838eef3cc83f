//! Judges one call of a confined thread by its arguments, and remembers what it has denied.

use std::path::PathBuf;

use super::calls::{self, Kind};
use super::files::{self, Files};
use super::network::{Network, Refusal};
use super::processes::{self, Family};
use crate::harness::os::bounds::{Bounds, Denial};
use crate::harness::os::linux::address::Address;
use crate::harness::os::linux::call::Call;
use crate::harness::os::linux::file_calls::FileChange;
use crate::harness::os::linux::paths::Name;
use crate::harness::os::linux::tracing::Tracee;

const MOST_DENIALS: usize = 64;
/// The kernel sends no more in one call.
const MOST_MESSAGES: u64 = 1024;

pub struct Guard {
    pub files: Files,
    pub family: Family,
    pub denials: Vec<Denial>,
    /// How many calls it has judged.
    pub judged: u64,
    network: Network,
}

/// Why a call is not made.
enum Instead {
    Denied(Denial),
    Result(i32),
}

/// A thread that is held up in a call.
#[derive(Clone, Copy)]
struct HeldCaller {
    thread: Tracee,
    call: Call,
}

impl Guard {
    pub fn new(bounds: Bounds) -> Self {
        let (files, network) = (Files::new(bounds), Network::default());
        Self { files, family: Family::default(), denials: Vec::new(), judged: 0, network }
    }

    /// The result that the call gets in the place of being made, if it is not to be made.
    pub fn judge(&mut self, thread: Tracee, call: Call) -> Option<i64> {
        self.judged += 1;
        let result = match self.check(HeldCaller { thread, call }, calls::kind_of(&call)?).err()? {
            Instead::Result(result) => result,
            Instead::Denied(denial) => {
                let error = if denial == Denial::Process { libc::EPERM } else { libc::EACCES };
                self.denials.retain(|earlier| *earlier != denial);
                self.denials.truncate(MOST_DENIALS - 1);
                self.denials.push(denial);
                -error
            }
        };
        Some(result.into())
    }

    fn check(&mut self, caller: HeldCaller, kind: Kind) -> Result<(), Instead> {
        match kind {
            Kind::Changes(change) => self.check_file(caller, change),
            Kind::Binds => {
                let address =
                    Address::read(caller.thread, caller.call.args[1], caller.call.args[2], false);
                if let Address::Path(Some(path)) = address
                    && path.symlink_metadata().is_err()
                {
                    self.check_change(Some(path.clone()))?;
                    self.network.note_path(path);
                }
                self.check_reach(caller, Address::None)
            }
            Kind::Listens => self.check_reach(caller, Address::None),
            Kind::Reaches(at) => self.check_reach(
                caller,
                Address::read(caller.thread, caller.call.args[at], caller.call.args[at + 1], true),
            ),
            Kind::SendsMessage => self.check_messages(caller, 1),
            Kind::SendsMessages => {
                self.check_messages(caller, MOST_MESSAGES.min(caller.int(2) as u64))
            }
            Kind::Signals => self.check_control(match caller.int(0) {
                -1 => false,
                id @ 1.. => self.family.may_control(id),
                group => self.family.may_control_group(group.wrapping_neg(), caller.thread),
            }),
            Kind::Controls => self.check_control(self.family.may_control(caller.int(0))),
            Kind::ControlsByDescriptor => {
                let id = processes::behind_descriptor(caller.thread, caller.int(0));
                self.check_control(id.is_some_and(|id| self.family.may_control(id)))
            }
            Kind::ControlsChosen(first) => {
                self.check_control(match caller.int(0).wrapping_sub(first) {
                    0 => self.family.may_control(caller.int(1)),
                    1 => self.family.may_control_group(caller.int(1), caller.thread),
                    _ => false,
                })
            }
            Kind::Answered(result) => Err(Instead::Result(result)),
        }
    }

    fn check_file(&mut self, caller: HeldCaller, change: FileChange) -> Result<(), Instead> {
        // Where the kernel will refuse a call for a file that is there or is not, it is left to say so.
        let exists = |path: &PathBuf| path.symlink_metadata().is_ok();
        match change {
            FileChange::Opens(name, flags) => {
                self.check_open(caller, name, flags.read(caller.thread, &caller.call))
            }
            FileChange::Makes(name) | FileChange::Names(name) => {
                self.check_change(caller.path(name, false)?.filter(|it| !exists(it)))
            }
            FileChange::Removes(name) => {
                self.check_change(caller.path(name, false)?.filter(exists))
            }
            FileChange::Moves(from, to) => {
                let Some(from) = caller.path(from, false)?.filter(exists) else { return Ok(()) };
                self.check_change(Some(from))?;
                self.check_change(caller.path(to, false)?)
            }
            FileChange::Alters(name, links, _) => {
                let path = caller.path(name, links.are_followed_in(&caller.call))?.filter(exists);
                self.check_change(path.filter(|path| !self.family.has_terminal(path)))
            }
        }
    }

    fn check_open(&mut self, caller: HeldCaller, name: Name, flags: i32) -> Result<(), Instead> {
        let has = |wanted: i32| flags & wanted == wanted;
        let must_be_new = has(libc::O_CREAT | libc::O_EXCL);
        let Some(path) = caller.path(name, !has(libc::O_NOFOLLOW) && !must_be_new)? else {
            return Ok(());
        };
        let writes = flags & (libc::O_WRONLY | libc::O_RDWR | libc::O_TRUNC) != 0;
        let changes = if path.symlink_metadata().is_ok() {
            writes && !must_be_new
        } else {
            has(libc::O_CREAT)
        };
        let is_device = || files::is_harmless_device(&path) || self.family.has_terminal(&path);
        if changes && !is_device() { self.check_change(Some(path)) } else { Ok(()) }
    }

    fn check_change(&mut self, path: Option<PathBuf>) -> Result<(), Instead> {
        match path {
            Some(path) if !self.files.lets_change(&path) => {
                Err(Instead::Denied(Denial::Change(path)))
            }
            _ => Ok(()),
        }
    }

    fn check_messages(&mut self, caller: HeldCaller, count: u64) -> Result<(), Instead> {
        (0..count).try_for_each(|index| {
            let at = caller.call.args[1].wrapping_add(index * size_of::<libc::mmsghdr>() as u64);
            let [address, length] =
                caller.thread.read_words(at).ok_or(Instead::Result(-libc::EFAULT))?;
            self.check_reach(caller, Address::read(caller.thread, address, length, true))
        })
    }

    fn check_reach(&mut self, caller: HeldCaller, address: Address) -> Result<(), Instead> {
        let reached =
            self.network.check(caller.thread, caller.int(0), &address, &self.files.bounds);
        reached.map_err(|refusal| match refusal {
            Refusal::NothingListens => Instead::Result(-libc::ECONNREFUSED),
            Refusal::Outside => Instead::Denied(Denial::Server(address.to_string())),
        })
    }

    fn check_control(&self, is_allowed: bool) -> Result<(), Instead> {
        if is_allowed { Ok(()) } else { Err(Instead::Denied(Denial::Process)) }
    }
}

impl HeldCaller {
    fn int(self, index: usize) -> i32 {
        self.call.args[index] as i32
    }

    /// Gives the real path, or `None` if it names nothing that a folder holds or could hold.
    fn path(self, name: Name, follows: bool) -> Result<Option<PathBuf>, Instead> {
        let given = name.read(self.thread, &self.call).map_err(|error| Instead::Result(-error))?;
        Ok(given.resolve(follows))
    }
}
