//! Reasons to doubt that a run checks what its author meant. None changes the verdict.

use std::fmt::{self, Display};

use super::Doubt;
use super::stall::{START_IT_INSIDE, place_outside};
use crate::harness::screen::Leftover;
use crate::harness::support::edition::Edition;
use crate::harness::support::wording::count;

/// The help for an executable that fails before it has got any input.
pub const OF_ITS_OWN_WORLD: &str = "the program has an empty home and few of your variables; if it \
    needs more, set `pass_env = [\"NAME\"]` or `home = \"FOLDER\"` in session.toml";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Warning {
    /// A line was typed without knowing that the program was waiting. The text is a `prompt` to set.
    TimingGuessed(Doubt, Option<String>),
    /// The moment for a step of keys was guessed.
    KeysGuessed(Doubt),
    /// The session was stopped at a `prompt`, where the program was not seen to read.
    StoppedUnready,
    /// Under the clock, the program awaited a reply from outside, from this address if that is known.
    AwaitedOutside(Option<String>),
    /// Under the clock, `prompt` did not match.
    NotExact(Doubt),
    /// Under the clock, the system would not give the program fixed addresses.
    AddressesVary,
    /// While recording, this many keys were passed on although the program was not waiting.
    KeysForced(usize),
    /// While recording, this many keys were still held back when the program ended.
    KeysLeftOver(usize),
    /// A live program ended before it had read this many keys of a step.
    KeysUnread(usize),
    /// While recording, something that the person did was left out, for this reason.
    NotRecorded(String),
    /// The key of the first name sends the same as that of the second.
    KeyMistaken { pressed: String, taken_for: String, edition: Edition },
    /// A `<focus>` or `<blur>` went to a program that has not asked to know.
    FocusUnheard,
    /// An in-memory program used neither of the streams that lead to the screen.
    WroteNothing,
    /// A golden would record a program that gave this status before it read a line.
    FailedUnread(i32),
    /// A golden would hold this text, which is the caller's `what`.
    NamesCaller { what: &'static str, text: String },
    /// A golden would record a Rust panic with this message.
    Panicked(String),
    /// A golden would record a crash with this message, which came after the end of input.
    CrashedAtEndOfInput(String),
    /// The program ended by itself with these on.
    LeftBroken(Vec<Leftover>),
    /// This glob or folder in `files` gave no file.
    NoFileMatches(String),
    /// A golden without a screen would be hard to read.
    FullOfEscapeCodes,
    /// The line of this number seems to have been answered before its Enter was typed.
    EnterLeftOver(usize),
    /// A test gave its own program, so the settings from this place on, `of` another, were left out.
    SettingsNotUsed { place: String, of: String },
}

impl Warning {
    pub fn is_guess(&self) -> bool {
        matches!(
            self,
            Self::TimingGuessed(..)
                | Self::KeysGuessed(_)
                | Self::StoppedUnready
                | Self::AwaitedOutside(_)
                | Self::NotExact(_)
        )
    }
}

impl Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TimingGuessed(doubt, prompt) => {
                write!(
                    out,
                    "the timing was a guess: {}, so it was typed at after a pause. To make it \
                     exact and quick, set `clock = true` in session.toml on Linux, or set `prompt` \
                     there to match the end of every prompt",
                    doubt.in_words()
                )?;
                match prompt {
                    Some(prompt) => write!(out, ". Its screen suggests: {prompt}"),
                    None => out.write_str(", like prompt = '[>:] '"),
                }
            }
            Self::KeysGuessed(doubt) => write!(
                out,
                "the timing was a guess: {}, so keys were pressed after a pause. To make it exact \
                 and quick, set `clock = true` in session.toml on Linux. Otherwise, if a frame \
                 comes too early, end its step with <wait \"text\">",
                doubt.in_words()
            ),
            Self::StoppedUnready => write!(
                out,
                "the end of the session was a guess: {}, so it may hang there. To show that it \
                 does not, add the line or key that quits it, or on Linux set `clock = true`",
                Doubt::NotReading.in_words()
            ),
            Self::AwaitedOutside(address) => write!(
                out,
                "the timing was not exact: the program awaited a reply from {}, and meanwhile its \
                 clock kept to real time. To make it exact, {START_IT_INSIDE}",
                place_outside(address.as_deref())
            ),
            Self::NotExact(doubt) => write!(
                out,
                "the timing was a guess, in spite of the clock: {}. Correct `prompt` in \
                 session.toml, or remove it",
                doubt.in_words()
            ),
            Self::AddressesVary => out.write_str(
                "the system refused to give the program the same addresses in every run, so random \
                 numbers that depend on them, as Node's do, are not fixed by `clock`. In Docker, \
                 add --security-opt seccomp=unconfined",
            ),
            Self::KeysForced(keys) => write!(
                out,
                "the program did not come to rest, so it got {} late and at a moment that a replay \
                 cannot find again. If it sleeps between its frames, set `clock = true` in \
                 session.toml; or hide what moves with `filters`",
                count(*keys, "key")
            ),
            Self::KeysLeftOver(keys) => write!(
                out,
                "the program ended before it waited for the last {} that you pressed, which the \
                 session therefore lacks",
                count(*keys, "key")
            ),
            Self::KeysUnread(keys) => {
                write!(out, "the program ended with {} not read", count(*keys, "key"))
            }
            Self::NotRecorded(cause) => {
                write!(out, "{cause}; that was neither sent to the program nor recorded")
            }
            Self::KeyMistaken { pressed, taken_for, edition } => write!(
                out,
                "the program gets <{pressed}> as <{taken_for}>, since its terminal sends the same \
                 for both. {}",
                if edition.rules().has_modern_keys {
                    "To tell them apart, it must ask for the kitty protocol or modifyOtherKeys"
                } else {
                    "A program that asks for the kitty protocol or modifyOtherKeys can tell them \
                     apart, after `upgrade`"
                }
            ),
            Self::FocusUnheard => out.write_str(
                "<focus> or <blur> sent nothing, since the program has not turned focus reporting on",
            ),
            Self::WroteNothing => out.write_str(
                "the program wrote nothing to `output`, so the golden holds only the typed lines. \
                 `println!` bypasses the screen: use `writeln!(output, ...)`, or run the \
                 executable with `bin` or `command` in session.toml",
            ),
            Self::FailedUnread(status) => write!(
                out,
                "the program ended with status {status} without reading a line. Unless that \
                 failure is what the session tests, its golden will pass for a program that \
                 never starts"
            ),
            Self::NamesCaller { what, text } => write!(
                out,
                "the golden has `{text}`, which is {what}. If that is where the program has it from, \
                 the golden will fail on another machine, so hide it with `filters` in session.toml"
            ),
            Self::Panicked(message) => write!(
                out,
                "the program panicked: {message}. Accept the golden only if that panic is what \
                 the session tests"
            ),
            Self::CrashedAtEndOfInput(message) => write!(
                out,
                "the program crashed after the end of input: {message}. To stop it at the first \
                 prompt that has no line left, set `at_end = \"stop\"` in session.toml"
            ),
            Self::LeftBroken(leftovers) => write!(
                out,
                "the program left the terminal broken: {}. A person's shell would get it like that",
                Leftover::list(leftovers)
            ),
            Self::FullOfEscapeCodes => out.write_str(
                "the golden is full of escape codes. To have it show what a person sees, set \
                 screen = \"80x24\" in session.toml",
            ),
            Self::EnterLeftOver(line) => write!(
                out,
                "the program seems to take line {line} as a single key, so the Enter after it \
                 answered the next prompt. To press keys with no Enter added, write the session \
                 as a .keys file"
            ),
            Self::SettingsNotUsed { place, of } => write!(
                out,
                "{place}: the settings of this file are not used, since they are for {of} and the \
                 test gives another program. To run that one with them, use `Runner::default()`; \
                 to keep them apart, move them into a folder under sessions/"
            ),
            Self::NoFileMatches(pattern) => write!(
                out,
                "`{pattern}` in `files` matches no file, so no contents are checked. Correct it, \
                 or name the folder above it to check that no such file appears"
            ),
        }
    }
}
