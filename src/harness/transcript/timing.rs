//! What a program on a terminal was waiting on when it was typed at, and how its prompts ended.

use std::collections::BTreeSet;
use std::time::Duration;

use super::{Form, Stirs, Warning};

/// With more different endings than this, no pattern is suggested.
const MOST_ENDINGS: usize = 6;
/// This many characters at the end of a prompt are looked at.
const LONGEST_ENDING: usize = 12;

#[derive(Clone, Debug, Default)]
pub struct Timing {
    /// This is the doubt of the first guess.
    pub doubt: Option<Doubt>,
    pub has_clock: bool,
    /// Under the clock, the first reply from outside was awaited from this address.
    pub outside_address: Option<String>,
    /// Whether it was ever found waiting, without the clock.
    pub saw_wait: bool,
    pub saw_timer: bool,
    pub saw_connection: bool,
    /// How long it was waited for while it slept on a timer, without the clock.
    pub slept: Duration,
    pub stirs: Stirs,
    /// A pattern for each way in which a prompt ended; an empty one where nothing was shown.
    endings: BTreeSet<String>,
}

/// Why it could not be known whether a program was waiting for input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    Hidden,
    Timer,
    Connection,
    Polling,
    PromptDiffers,
    LateWork,
    NotReading,
}

impl Timing {
    /// `shown` is the output before a line was typed.
    pub fn add_prompt(&mut self, shown: &[u8]) {
        if self.endings.len() <= MOST_ENDINGS {
            let end = &shown[shown.len().saturating_sub(4 * LONGEST_ENDING)..];
            self.endings.insert(pattern_for_end_of(&String::from_utf8_lossy(end)));
        }
    }

    /// A line for `session.toml` that matches every prompt of the run.
    pub fn suggested_prompt(&self) -> Option<String> {
        let is_possible =
            (1..=MOST_ENDINGS).contains(&self.endings.len()) && !self.endings.contains("");
        let endings: Vec<&str> = self.endings.iter().map(String::as_str).collect();
        is_possible.then(|| format!("prompt = '{}'", endings.join("|")))
    }

    pub fn warning(&self, form: Form) -> Option<Warning> {
        let doubt = self.doubt?;
        if self.has_clock {
            return Some(match doubt {
                Doubt::Connection => Warning::AwaitedOutside(self.outside_address.clone()),
                _ => Warning::NotExact(doubt),
            });
        }
        if doubt == Doubt::NotReading {
            return Some(Warning::StoppedUnready);
        }
        // Between steps, `prompt` counts only where the system shows nothing.
        if form == Form::Frames && doubt != Doubt::Hidden {
            return Some(Warning::KeysGuessed(doubt));
        }
        Some(Warning::TimingGuessed(doubt, self.suggested_prompt()))
    }

    /// The end of a sentence that begins "the program was".
    pub fn waited_on(&self) -> Option<&'static str> {
        self.saw_wait.then_some(match (self.doubt, self.saw_timer, self.saw_connection) {
            (Some(Doubt::Hidden), ..) => "waiting on something that the system does not show",
            (_, false, false) => "waiting on the terminal, with no timer or connection",
            (_, true, false) => "waiting on the terminal and on a timer",
            (_, false, true) => "waiting on the terminal and on a connection",
            (_, true, true) => "waiting on the terminal, a timer and a connection",
        })
    }
}

impl Doubt {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Hidden => "the system did not show what the program was waiting on",
            Self::Timer => "the program was also waiting on a timer that kept coming back",
            Self::Connection => "the program was also waiting on a connection or an outside event",
            Self::Polling => "the program was waiting on a timer, and looked for keys in between",
            Self::PromptDiffers => "the program was reading, but `prompt` did not match",
            Self::LateWork => {
                "the program went on working behind a tick or a connection, which hid that work"
            }
            Self::NotReading => "the program showed `prompt`, but was not reading",
        }
    }
}

/// Matches the signs after the last word, such as `: `, and the word too if those are only white
/// space.
fn pattern_for_end_of(text: &str) -> String {
    let mut end: Vec<char> = text.chars().rev().take(LONGEST_ENDING).collect();
    let blanks = end.iter().take_while(|character| character.is_whitespace()).count();
    let is_word = end.get(blanks).is_some_and(|last| last.is_alphanumeric());
    let word = end[blanks..].iter().take_while(|character| character.is_alphanumeric()).count();
    end.truncate(blanks + if is_word { word } else { 1 });
    let mut pattern = String::new();
    for character in end.into_iter().rev() {
        match character {
            '0'..='9' if pattern.ends_with(r"\d+") => {}
            '0'..='9' => pattern += r"\d+",
            '\n' => pattern += r"\n",
            // These could not stand between single quotes in TOML.
            _ if character == '\'' || character.is_control() => {
                pattern += &format!(r"\x{:02x}", u32::from(character));
            }
            _ => pattern += &regex::escape(character.encode_utf8(&mut [0; 4])),
        }
    }
    pattern
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::harness::transcript::pattern::Patterns;

    fn suggested(prompts: &[&str]) -> Option<String> {
        let mut timing = Timing::default();
        prompts.iter().for_each(|prompt| timing.add_prompt(prompt.as_bytes()));
        timing.suggested_prompt()
    }

    #[test]
    fn a_suggestion_has_each_ending_once() {
        let prompts = ["Name: ", "Age: ", "Sure? ", "your move\n", "turn 12 "];
        assert_eq!(suggested(&prompts).unwrap(), r"prompt = ': |\? |\d+ |move\n'");
        assert_eq!(suggested(&["Name: ", ""]), None);
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(200))]

        #[test]
        fn a_suggestion_is_toml_and_matches_its_prompts(prompts in prop::collection::vec(r"[a1é'\\|(>: \n\t\x1b\u{85}]{1,20}", 1..5)) {
            let line = suggested(&prompts.iter().map(String::as_str).collect::<Vec<_>>()).unwrap();
            let config: toml::Table = line.parse().unwrap();
            let pattern = Patterns::default().compile_at_end(config["prompt"].as_str().unwrap()).unwrap();
            prop_assert!(prompts.iter().all(|prompt| pattern.is_match(prompt)));
        }
    }
}
