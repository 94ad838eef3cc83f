//! Keeps the program's time of each change to a file. No file is touched, so none keeps that time.

use std::collections::HashMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime};

/// Every time counts from 1970.
#[derive(Clone, Copy)]
pub struct Times {
    pub born: Duration,
    /// This is `None` if the file's own time is right, as when the program has set that.
    pub modified: Option<Duration>,
    pub changed: Duration,
}

/// What has happened to a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    Born,
    Modified,
    /// Its mode, its name or the like has changed.
    Changed,
    GivenTimes,
}

/// The device, the inode and the real birth, since the inode of a removed file is used again.
type FileId = (u64, u64, Option<SystemTime>);

struct Stamp {
    times: Times,
    /// The file really had this time when it was first looked at after the change.
    seen_with: Option<SystemTime>,
}

pub struct Stamps {
    start: Duration,
    has_copies: bool,
    files: HashMap<FileId, Stamp>,
    latest: Option<Duration>,
}

fn id_of(file: &Metadata) -> FileId {
    (file.dev(), file.ino(), file.created().ok())
}

impl Stamps {
    pub fn new(start: Duration, has_copies: bool) -> Self {
        Self { start, has_copies, files: HashMap::new(), latest: has_copies.then_some(start) }
    }

    pub fn has_any(&self) -> bool {
        self.latest.is_some()
    }

    /// Moves all changes so far to just after the start, in their order, so that none is in the future.
    pub fn start_anew(&mut self) {
        let stamps = self.files.values_mut().map(|stamp| &mut stamp.times);
        let all = stamps
            .flat_map(|it| [&mut it.born, &mut it.changed].into_iter().chain(&mut it.modified));
        let mut later: Vec<&mut Duration> = all.filter(|time| **time > self.start).collect();
        later.sort_unstable();
        let mut latest = self.start;
        for same in later.chunk_by_mut(|one, next| one == next) {
            latest += Duration::from_nanos(1);
            same.iter_mut().for_each(|time| **time = latest);
        }
        self.latest = self.latest.map(|_| latest);
    }

    pub fn knows(&self, file: &Metadata) -> bool {
        self.files.contains_key(&id_of(file))
    }

    /// Gives a time for a change at the date `now`. It is later than that of any earlier change, so
    /// that a tool such as make sees their order.
    pub fn next_time(&mut self, now: Duration) -> Duration {
        let next = self.latest.map_or(now, |latest| now.max(latest + Duration::from_nanos(1)));
        *self.latest.insert(next)
    }

    pub fn note(&mut self, file: &Metadata, event: Event, time: Duration) {
        let unknown = Times { born: self.start, modified: None, changed: time };
        let stamp = self.files.entry(id_of(file));
        let Stamp { times, seen_with } = stamp.or_insert(Stamp { times: unknown, seen_with: None });
        (times.changed, *seen_with) = (time, None);
        match event {
            Event::Born => (times.born, times.modified) = (time, Some(time)),
            Event::Modified => times.modified = Some(time),
            Event::GivenTimes => times.modified = None,
            Event::Changed => {}
        }
    }

    /// Writes that follow each other unobserved are one change, however the program has cut them up.
    pub fn note_write(&mut self, file: &Metadata, now: Duration) {
        let goes_on = self.files.get(&id_of(file)).is_some_and(|stamp| {
            let is_latest = stamp.times.modified == self.latest && self.latest >= Some(now);
            is_latest && stamp.seen_with.is_none()
        });
        if !goes_on {
            let time = self.next_time(now);
            self.note(file, Event::Modified, time);
        }
    }

    /// Returns `None` for a file that the run has neither copied nor changed.
    pub fn times_of(&mut self, file: &Metadata, now: Duration) -> Option<Times> {
        let real = file.modified().ok()?;
        let Some(stamp) = self.files.get(&id_of(file)) else {
            let is_copy = self.has_copies && real == SystemTime::UNIX_EPOCH + self.start;
            let start = self.start;
            return is_copy.then_some(Times { born: start, modified: Some(start), changed: start });
        };
        // It has been written without a call, as through mapped memory or from outside.
        if stamp.seen_with.is_some_and(|seen| seen != real) {
            self.note_write(file, now);
        }
        let stamp = self.files.get_mut(&id_of(file))?;
        stamp.seen_with = Some(real);
        Some(stamp.times)
    }
}
