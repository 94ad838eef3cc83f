//! A session that `explore` proposes, and the names that it can have.

use crate::harness::corpus::Session;
use crate::harness::explore::reading::message::words_of;
use crate::harness::render::Rendering;
use crate::harness::screen::Leftover;
use crate::harness::transcript::Broken;

pub const MOST_PROPOSALS: usize = 30;

#[derive(Default)]
pub struct Proposals {
    pub sessions: Vec<Proposal>,
    /// How many findings there was no room for.
    pub left_out: usize,
    /// How many of the faults among those no replay has shown again.
    pub unconfirmed: usize,
    /// How many hangs are left out, as a replay with the whole timeout came to its end.
    pub only_slow: usize,
}

pub struct Proposal {
    /// The session that it runs like.
    pub base: Session,
    pub run: Rendering,
    pub fault: Option<Fault>,
    /// The messages that it is the first to show.
    pub messages: Vec<NewMessage>,
    /// It may be empty, or taken.
    pub(super) name: String,
}

pub enum Fault {
    /// The text is the crash's message.
    Crash(String),
    Broken(Broken),
    /// An exit status that the corpus never shows.
    UnknownStatus(i32),
    LeftBroken(Vec<Leftover>),
}

pub struct NewMessage {
    pub prompt: String,
    pub text: String,
}

impl Proposal {
    /// Names for the session, best first and without end.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let name = if self.name.is_empty() { "message" } else { &self.name };
        let mut best = vec![name.to_owned()];
        if let Some(word) = self.messages.first().and_then(|first| words_of(&first.prompt).next()) {
            best.push(format!("{name}-at-{}", slug([word].into_iter())));
        }
        best.into_iter().chain((2..).map(move |number: u64| format!("{name}-{number}")))
    }
}

/// A few words as a file name.
pub(super) fn slug<'a>(words: impl Iterator<Item = &'a str>) -> String {
    words.take(6).collect::<Vec<&str>>().join("-").to_lowercase().chars().take(50).collect()
}

pub(super) fn name_for(broken: &Broken) -> &'static str {
    match broken {
        Broken::Panicked { .. } | Broken::Crashed(_) => "panicked",
        Broken::Refused(_) | Broken::Unmet(_) => "refused",
        Broken::TooLarge => "too-large",
        Broken::AsksWithoutEnd => "kept-asking-after-the-end-of",
        Broken::PrintsWithoutEnd => "printed-more-than-the-limit-of",
        Broken::Signalled(_) => "was-killed-by-signal",
        Broken::ScrollsWithoutEnd => "scrolled-without-end",
        Broken::Forbidden { .. } => "showed-what-is-forbidden",
        Broken::SpinsAfterHangUp => "spun-after-a-hangup",
        Broken::Helper(..) => "broke-a-helper",
        Broken::Suspended => "suspended",
        Broken::NeverSettles(_) => "never-settled",
        Broken::TimedOut(_)
        | Broken::Stalled(_)
        | Broken::NeverShown(..)
        | Broken::EndedUnshown(_)
        | Broken::PassedBy(..) => "timed-out",
    }
}
