//! Asks Linux whether a process tree is waiting for its terminal.

mod syscall;

use std::path::Path;

use super::patience::State;
use crate::harness::text_file;

/// A sleeping thread. Equal values at two times mean that it did not run in between.
#[derive(PartialEq)]
struct Thread {
    process: u32,
    id: u32,
    is_zombie: bool,
    /// The lines of its status that count context switches.
    switches: String,
}

/// What the descendants of `keeper` are doing. `terminal` is the pty's device number.
pub fn look(keeper: u32, terminal: u64) -> State {
    static HAS_PROC: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
    if !*HAS_PROC {
        return State::Unknown;
    }
    // Every thread must sleep, not only the reader, or a pipeline's output could still be coming.
    let Some(threads) = sleeping_threads(keeper) else { return State::Running };
    let (mut reads, mut has_timer, mut is_unknown) = (false, false, false);
    for thread in threads.iter().filter(|thread| thread.process != keeper && !thread.is_zombie) {
        match syscall::sleep_of(thread.process, thread.id, terminal) {
            Some(sleep) => {
                reads |= sleep.reads_terminal;
                has_timer |= sleep.has_near_timer;
            }
            None => is_unknown = true,
        }
    }
    match (is_unknown, reads, has_timer) {
        _ if sleeping_threads(keeper) != Some(threads) => State::Running,
        (true, _, _) => State::Unknown,
        (_, true, false) => State::Reading,
        (_, true, true) => State::ReadingWithTimer,
        (_, false, _) => State::Elsewhere,
    }
}

/// Every thread of `top` and its descendants, or `None` if one is awake or has just gone.
fn sleeping_threads(top: u32) -> Option<Vec<Thread>> {
    let (mut threads, mut to_visit) = (Vec::new(), vec![(top, top)]);
    while let Some((process, id)) = to_visit.pop() {
        let status = read(process, id, "status")?;
        let field = |name: &str| status.split_once(name).map(|(_, rest)| rest);
        let is_zombie = match field("\nState:\t")?.as_bytes().first()? {
            b'S' => false,
            b'Z' => true,
            _ => return None,
        };
        threads.push(Thread {
            process,
            id,
            is_zombie,
            switches: field("\nvoluntary_ctxt")?.to_owned(),
        });
        if id == process && !field("\nThreads:\t")?.starts_with("1\n") {
            for task in std::fs::read_dir(format!("/proc/{process}/task")).ok()? {
                let other: u32 = task.ok()?.file_name().to_str()?.parse().ok()?;
                to_visit.extend((other != process).then_some((process, other)));
            }
        }
        for child in read(process, id, "children")?.split_whitespace() {
            let child: u32 = child.parse().ok()?;
            to_visit.push((child, child));
        }
    }
    Some(threads)
}

/// One of a thread's files under `/proc`.
fn read(process: u32, thread: u32, file: &str) -> Option<String> {
    let path = format!("/proc/{process}/task/{thread}/{file}");
    let bytes = text_file::read_bytes(Path::new(&path), 4000, 1 << 24).ok()?;
    Some(
        String::from_utf8(bytes)
            .unwrap_or_else(|odd_name| String::from_utf8_lossy(odd_name.as_bytes()).into_owned()),
    )
}
