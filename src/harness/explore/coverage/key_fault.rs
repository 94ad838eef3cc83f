//! Which runs of keys have a fault, and which faults are one and the same.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::proposal::{self, Fault};
use crate::harness::explore::reading::message::words_of;
use crate::harness::explore::trial::{Trial, is_slow};
use crate::harness::golden::Golden;
use crate::harness::os::Signal;
use crate::harness::render::{Rendering, crash};
use crate::harness::screen::{Key, Leftover};
use crate::harness::transcript::{Broken, Ending, Stall, Stroke};

/// So many words of a crash's message say what kind it is.
const WORDS_OF_A_KIND: usize = 4;

/// How runtimes and libraries report that the person has given up.
static GIVEN_UP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)interrupt|SIGINT|SIGTERM|abort|cancel|force closed")
        .expect("the pattern is valid")
});

/// The report lists symptoms in this order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symptom {
    Crash {
        site: Option<String>,
        words: Vec<String>,
    },
    Signal(i32),
    /// A hang or a flood. A short timeout cannot tell the two apart.
    Runaway,
    /// Its cause says all that there is to say, as for a pattern of `forbid`.
    Other(Broken),
    LeftBroken(Vec<Leftover>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KeyFault {
    pub symptom: Symptom,
    /// The kinds of stroke in the last step, where the symptom itself does not say which fault it is.
    pub trigger: BTreeSet<String>,
}

impl KeyFault {
    pub fn of(Trial { run, walk, .. }: &Trial) -> Option<Self> {
        let last_step = walk.steps.last().map_or(&[][..], |(step, _)| &step.strokes);
        let after_ctrl_c = last_step.iter().any(|stroke| stroke.keys().contains(&Key::ctrl('c')));
        let mut strokes = walk.steps.iter().flat_map(|(step, _)| &step.strokes);
        let was_told_to_end =
            strokes.any(|it| matches!(it, Stroke::HangUp | Stroke::Signal(_, None)));
        let symptom = match (&run.ending, crash_of(run, after_ctrl_c || was_told_to_end)) {
            (_, Some(message)) => {
                let words = words_of(&message).take(WORDS_OF_A_KIND).map(str::to_lowercase);
                let site = run.trace.as_ref().and_then(|trace| trace.site.clone());
                Symptom::Crash { site, words: words.collect() }
            }
            // A program that reads Ctrl-C as a key may raise its signal itself.
            (Ending::Broken(Broken::Signalled(signal)), _)
                if after_ctrl_c && *signal == signal_hook::consts::SIGINT =>
            {
                return None;
            }
            (Ending::Broken(Broken::Signalled(signal)), _)
                if was_told_to_end && !is_a_crash_at_the_end(*signal, run) =>
            {
                return None;
            }
            (Ending::Broken(Broken::Signalled(signal)), _) => Symptom::Signal(*signal),
            (
                Ending::Broken(Broken::Stalled(Stall::NeverShows(..) | Stall::TooManyTimers(_))),
                _,
            ) => {
                return None;
            }
            (
                Ending::Broken(
                    broken @ (Broken::Forbidden { .. }
                    | Broken::SpinsAfterHangUp
                    | Broken::Helper(..)),
                ),
                _,
            ) => Symptom::Other(broken.kind()),
            _ if is_slow(run) => Symptom::Runaway,
            (Ending::Exited(_), _) if !run.leftovers.is_empty() && !was_told_to_end => {
                Symptom::LeftBroken(run.leftovers.clone())
            }
            _ => return None,
        };
        let needs_trigger = matches!(symptom, Symptom::Signal(_) | Symptom::Runaway);
        let trigger = walk.trigger_of(if needs_trigger { walk.steps.len() } else { 0 });
        Some(Self { symptom, trigger })
    }

    /// Whether `other` is this fault too. A step may lose kinds of stroke while it is shrunk.
    pub fn covers(&self, other: &Self) -> bool {
        self.symptom.is_like(&other.symptom) && other.trigger.is_subset(&self.trigger)
    }

    /// How a report tells of it in `run`, and a name for its session.
    pub fn told(&self, run: &Rendering) -> Option<(Fault, String)> {
        Some(match &self.symptom {
            Symptom::Crash { .. } => {
                let message = crash_of(run, false)?;
                let words = words_of(&message).filter(|word| word.is_ascii());
                let name = format!("crash-{}", proposal::slug(words));
                (Fault::Crash(message), name)
            }
            Symptom::LeftBroken(leftovers) => {
                (Fault::LeftBroken(leftovers.clone()), "left-the-terminal-broken".into())
            }
            Symptom::Signal(_) | Symptom::Runaway | Symptom::Other(_) => {
                let broken = run.broken()?;
                (Fault::Broken(broken.clone()), proposal::name_for(broken).into())
            }
        })
    }
}

impl Symptom {
    /// A tiny window can leave a traceback unreadable, and one line can crash with several messages.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Crash { site: Some(one), .. }, Self::Crash { site: Some(other), .. }) => {
                one == other
            }
            (Self::Crash { words: one, .. }, Self::Crash { words: other, .. }) => {
                one.first() == other.first()
                    && one.iter().zip(other).all(|(one, other)| one == other)
            }
            _ => self == other,
        }
    }
}

/// A program that is told to end may do so by any signal that is not a crash's. Node aborts whenever
/// it ends after a hangup, as it cannot put the terminal back.
fn is_a_crash_at_the_end(signal: i32, run: &Rendering) -> bool {
    let name = Signal::numbered(signal).map_or("", |signal| signal.name);
    ["SEGV", "BUS", "ILL", "FPE", "TRAP"].contains(&name)
        || (name == "ABRT" && !run.actions.has_hung_up)
}

/// The message of a crash, unless it only says that the person has given up.
fn crash_of(run: &Rendering, was_asked_to_end: bool) -> Option<String> {
    if let Some(crash::Trace { message, .. }) = &run.trace {
        return (!was_asked_to_end || !GIVEN_UP.is_match(message)).then(|| message.clone());
    }
    run.ending.status().filter(|status| *status != 0 && !was_asked_to_end)?;
    let last_frame = Golden::new(run.escaped(run.response_to(run.actions.typed().len())));
    let rows = last_frame.lines().filter(|line| line.mark.is_none());
    let text: String = rows.flat_map(|line| [line.text, "\n"]).collect();
    crash::find(text.as_bytes()).map(|crash| crash.message).filter(|it| !GIVEN_UP.is_match(it))
}
