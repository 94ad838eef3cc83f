//! Shows the program's time on the files that a run has copied or changed, and leaves all others alone.

mod calls;
mod stamps;

use std::fs::Metadata;
use std::mem::offset_of;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::clocks::Unit;
use crate::harness::os::clock::ClockSetup;
use crate::harness::os::linux::file_calls::{self, FileChange, Property};
use crate::harness::os::linux::paths::{self, GivenPath, Name};
use crate::harness::os::linux::tracer::{Caller, Filter, Plan, Row, without_kinds};
use calls::Kind;
use stamps::{Event, Stamps};

pub use stamps::Times;

/// The four times of a `statx` begin here. They are those of access, birth, change and modification.
const TIMES_IN_STATX: u64 = 64;

/// The changes outside the run's folders are kept apart. Their number varies with the state of tools'
/// caches, and would show in the nanoseconds of the others.
pub struct FileTimes {
    own: Stamps,
    outside: Stamps,
    own_folders: Vec<PathBuf>,
}

pub enum FilePlan {
    Install(Plan),
    Stamp(Vec<Change>),
    Show(Times),
}

/// A file is known here by its real path, since it may have yet to be made.
pub struct Change(PathBuf, Event);

pub fn rows() -> impl Iterator<Item = Row<()>> {
    without_kinds(calls::ROWS).chain(without_kinds(file_calls::ROWS))
}

impl FileTimes {
    pub fn new(start: Duration, setup: &ClockSetup) -> Self {
        Self {
            own: Stamps::new(start, setup.has_copies),
            outside: Stamps::new(start, false),
            own_folders: setup.own_folders.clone(),
        }
    }

    pub fn has_any(&self) -> bool {
        self.own.has_any() || self.outside.has_any()
    }

    pub fn start_anew(&mut self) {
        self.own.start_anew();
        self.outside.start_anew();
    }

    /// `now` is the program's date. `None` leaves the call as it is.
    pub fn plan(&mut self, caller: &mut Caller, now: Duration) -> Option<FilePlan> {
        if let Some(change) = caller.kind_in(file_calls::ROWS) {
            let changes = changes_by(change, caller)?;
            let is_open = matches!(change, FileChange::Opens(..));
            let lacking = caller.lacks(Filter::Statuses);
            return match lacking.or(caller.lacks(Filter::Writes).filter(|_| is_open)) {
                Some(plan) => Some(FilePlan::Install(plan)),
                None => (!changes.is_empty()).then_some(FilePlan::Stamp(changes)),
            };
        }
        match caller.kind_in(calls::ROWS)? {
            Kind::Writes(index) => {
                let file = caller.file(index).filter(|file| file.is_file())?.clone();
                let stamps = if self.own.knows(&file) {
                    &mut self.own
                } else if self.outside.knows(&file) {
                    &mut self.outside
                } else {
                    self.stamps_for(&paths::resolve(
                        caller.thread(),
                        caller.int(index),
                        "".as_ref(),
                        true,
                    )?)?
                };
                stamps.note_write(&file, now);
                None
            }
            Kind::Status(..) if !self.has_any() => None,
            Kind::Status(name, links, _) => {
                let file = caller.path(name)?.metadata(links.are_followed_in(&caller.call))?;
                self.outside
                    .times_of(&file, now)
                    .or_else(|| self.own.times_of(&file, now))
                    .map(FilePlan::Show)
            }
        }
    }

    /// The call that has made these changes has succeeded.
    pub fn stamp_all(&mut self, changes: Vec<Change>, now: Duration) {
        let mut time = None;
        for Change(path, event) in changes {
            if let Some((file, stamps)) = path.symlink_metadata().ok().zip(self.stamps_for(&path)) {
                let time = *time.get_or_insert_with(|| stamps.next_time(now));
                stamps.note(&file, event, time);
            }
        }
    }

    /// Python keeps the time of a source beside its compiled code, which outlasts the run outside its
    /// folders. Another source at the same time in the next run would then be taken for unchanged.
    fn stamps_for(&mut self, path: &Path) -> Option<&mut Stamps> {
        if self.own_folders.iter().any(|folder| path.starts_with(folder)) {
            Some(&mut self.own)
        } else {
            (path.extension() != Some("py".as_ref())).then_some(&mut self.outside)
        }
    }
}

/// Returns `None` if the call is about no file, or will fail.
fn changes_by(change: FileChange, caller: &Caller) -> Option<Vec<Change>> {
    let real = |name: Name, follows: bool| caller.path(name)?.resolve(follows);
    let of_folder = |path: &Path| Some(Change(path.parent()?.to_owned(), Event::Modified));
    let made = |path: PathBuf, event: Event| Some(vec![of_folder(&path)?, Change(path, event)]);
    match change {
        FileChange::Opens(name, flags) => {
            let flags = flags.read(caller.thread(), &caller.call);
            let has = |wanted: i32| flags & wanted == wanted;
            file_calls::TO_CHANGE.iter().find(|flag| has(**flag))?;
            let given: GivenPath = caller.path(name)?;
            match given.metadata(true).as_ref().map(Metadata::is_file) {
                None if has(libc::O_CREAT) => made(given.resolve(true)?, Event::Born),
                Some(true) if has(libc::O_TRUNC) => {
                    Some(vec![Change(given.resolve(true)?, Event::Modified)])
                }
                Some(is_file) if is_file || has(libc::O_TMPFILE) => Some(Vec::new()),
                _ => None,
            }
        }
        FileChange::Makes(name) => made(real(name, false)?, Event::Born),
        FileChange::Names(name) => made(real(name, false)?, Event::Changed),
        FileChange::Removes(name) => Some(vec![of_folder(&real(name, false)?)?]),
        FileChange::Moves(from, to) => {
            let mut changes = made(real(to, false)?, Event::Changed)?;
            changes.extend(of_folder(&real(from, false)?));
            Some(changes)
        }
        FileChange::Alters(name, links, property) => {
            let event = match property {
                Property::Size => Event::Modified,
                Property::Times(index) => event_of_new_times(caller, index),
                Property::Other => Event::Changed,
            };
            Some(vec![Change(real(name, links.are_followed_in(&caller.call))?, event)])
        }
    }
}

/// The argument points to the times of access and of modification.
fn event_of_new_times(caller: &Caller, index: usize) -> Event {
    let has_words = caller.call.number == libc::SYS_utimensat;
    match caller.words(index).filter(|_| has_words).map(|[.., last]: [u64; 4]| last as i64) {
        _ if caller.call.args[index] == 0 => Event::Modified,
        Some(libc::UTIME_NOW) => Event::Modified,
        Some(libc::UTIME_OMIT) => Event::Changed,
        _ => Event::GivenTimes,
    }
}

impl Times {
    /// Corrects the status that the kernel has just given. A file seems last read when it was written.
    pub fn write_into_status(&self, caller: &Caller) -> Option<()> {
        let Kind::Status(.., result) = caller.kind_in(calls::ROWS)? else { return None };
        let [accessed, born, changed, modified] = match caller.call.number {
            libc::SYS_statx => [0, 16, 32, 48].map(|offset| Some(TIMES_IN_STATX + offset)),
            _ => [
                Some(offset_of!(libc::stat, st_atime) as u64),
                None,
                Some(offset_of!(libc::stat, st_ctime) as u64),
                Some(offset_of!(libc::stat, st_mtime) as u64),
            ],
        };
        let all = [
            accessed.zip(self.modified),
            born.zip(Some(self.born)),
            changed.zip(Some(self.changed)),
            modified.zip(self.modified),
        ];
        all.into_iter().flatten().try_for_each(|(offset, time)| {
            let address = caller.call.args[result] + offset;
            caller.thread().write_words(address, Unit::Nanoseconds.words_of(time))
        })
    }
}
