//! Decides when to type, from what the system shows, the user's `prompt` and the clock.

use std::time::Duration;

/// A timer that fires sooner than this may still add to the screen before the next line.
pub const HORIZON: Duration = Duration::from_secs(5);
/// The silence that stands for waiting where the system does not say.
const QUIET: Duration = Duration::from_millis(300);
/// The silence after a matching prompt that overrules a program that seems not to be reading.
const LONG_QUIET: Duration = Duration::from_secs(1);
/// How long a program that is known to have a periodic timer gets for each answer.
const GRACE: Duration = Duration::from_millis(50);

/// What a program's processes are doing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Running,
    /// All are asleep, and one is reading the terminal.
    Reading,
    /// The same, but a timer is due within the horizon.
    ReadingWithTimer,
    /// All are asleep, and none is reading the terminal.
    Elsewhere,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    Wait,
    Type,
    TypeAsGuess,
}

/// One look at the program.
pub struct Look {
    pub state: State,
    /// Whether the output ends like `prompt`, if that is set.
    pub at_prompt: Option<bool>,
    /// The time since the last output or typing.
    pub silent_for: Duration,
    /// The time since this wait first saw `ReadingWithTimer`.
    pub timer_seen_for: Duration,
}

pub struct WaitPolicy {
    /// Short enough that a guess comes before the timeout does.
    longest: Duration,
    timer_is_periodic: bool,
}

impl WaitPolicy {
    pub fn new(timeout: Duration) -> Self {
        Self { longest: HORIZON.min(timeout / 2), timer_is_periodic: false }
    }

    pub fn decide(&mut self, look: &Look) -> Decision {
        use {Decision::*, State::*};
        let silent = |period: Duration| look.silent_for >= period.min(self.longest);
        let timer_wait = if self.timer_is_periodic { GRACE } else { self.longest };
        match (look.state, look.at_prompt) {
            (Reading, None) | (Reading | ReadingWithTimer | Unknown, Some(true)) => Type,
            (Running | Elsewhere, Some(true)) if silent(LONG_QUIET) => Type,
            // A reader thread can hide work that the system does not show, so the pattern has a say.
            (Reading, Some(false)) if silent(HORIZON) => TypeAsGuess,
            (Unknown, None) if silent(QUIET) => TypeAsGuess,
            (ReadingWithTimer, None) if look.timer_seen_for >= timer_wait => {
                self.timer_is_periodic = true;
                TypeAsGuess
            }
            _ => Wait,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Decision::*, State::*, *};

    fn after(millis: u64, state: State, at_prompt: Option<bool>) -> Look {
        let time = Duration::from_millis(millis);
        Look { state, at_prompt, silent_for: time, timer_seen_for: time }
    }

    #[test]
    fn each_state_waits_as_long_as_documented() {
        for (state, at_prompt, wait, decision) in [
            (Reading, None, 0, Type),
            (Reading, Some(true), 0, Type),
            (Reading, Some(false), 5000, TypeAsGuess),
            (ReadingWithTimer, None, 5000, TypeAsGuess),
            (ReadingWithTimer, Some(true), 0, Type),
            (Unknown, None, 300, TypeAsGuess),
            (Unknown, Some(true), 0, Type),
            (Running, Some(true), 1000, Type),
            (Elsewhere, Some(true), 1000, Type),
            (Unknown, Some(false), 60_000, Wait),
            (Running, None, 60_000, Wait),
            (Elsewhere, None, 60_000, Wait),
        ] {
            let decide = |millis| {
                WaitPolicy::new(Duration::from_secs(100)).decide(&after(millis, state, at_prompt))
            };
            assert_eq!(decide(wait), decision, "{state:?} {at_prompt:?}");
            assert!(wait == 0 || decide(wait - 1) == Wait, "{state:?} {at_prompt:?}");
        }
    }

    #[test]
    fn a_periodic_timer_is_waited_out_once_and_within_the_timeout() {
        let mut policy = WaitPolicy::new(Duration::from_secs(2));
        let decisions =
            [999, 1000, 49, 50].map(|millis| policy.decide(&after(millis, ReadingWithTimer, None)));
        assert_eq!(decisions, [Wait, TypeAsGuess, Wait, TypeAsGuess]);
    }
}
