//! Replaces the parts of a text that vary, keeping track of where each line was typed.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use regex_automata::PatternID;
use regex_automata::util::captures::Captures;
use regex_automata::util::interpolate;

use super::MAX_OUTPUT;
use super::pattern::Pattern;
use super::tracked::{Rewrite, Tracked};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::stopwatch::Stopwatch;
use crate::harness::support::visible::excerpt;
use crate::harness::support::{interrupt, widths};

/// One search cannot be stopped, so a longer text is searched on a thread that can be left behind.
const LONGEST_SEARCHED_HERE: usize = 64 << 10;
const POLL: Duration = Duration::from_millis(20);

#[derive(Clone)]
pub struct Filter {
    /// The pattern as the user wrote it.
    pub written: Arc<str>,
    pub pattern: Pattern,
    pub replace: Arc<str>,
    /// Whether a replacement is padded or cut to the width of its match.
    pub keeps_width: bool,
    /// The `file:line` that it comes from.
    pub place: Arc<str>,
}

/// The time that all filters of a run have together.
#[derive(Clone, Copy)]
pub struct Deadline {
    clock: Stopwatch,
    allowed: Duration,
}

impl Deadline {
    pub fn after(allowed: Duration) -> Self {
        Self { clock: Stopwatch::start(), allowed }
    }
}

impl Filter {
    /// Fails if `replace` names a group that the pattern lacks, which would silently give nothing.
    pub fn check_groups(&self) -> Result<()> {
        let groups = self.pattern.group_info();
        let mut unknown_name = None;
        let mut highest_number = 0;
        interpolate::string(
            &self.replace,
            |number, _| highest_number = highest_number.max(number),
            |name| {
                let number = groups.to_index(PatternID::ZERO, name);
                if number.is_none() {
                    unknown_name = Some(name.to_owned());
                }
                number
            },
            &mut String::new(),
        );
        let missing = match unknown_name {
            Some(name) => name,
            None if highest_number >= groups.all_group_len() => highest_number.to_string(),
            None => return Ok(()),
        };
        Err(Error::new(
            format_args!("the pattern has no group `{missing}`"),
            "write `${1}` for a group and `$$` for a dollar sign",
        ))
    }

    pub fn apply(&self, old: Tracked, deadline: &mut Deadline) -> Result<Tracked> {
        self.check_time(deadline)?;
        if old.text.len() <= LONGEST_SEARCHED_HERE {
            return self.replace_in(old, deadline);
        }
        let filter = self.clone();
        let (sender, receiver) = mpsc::channel();
        let mut its_deadline = *deadline;
        let search = move || sender.send(filter.replace_in(old, &mut its_deadline));
        std::thread::Builder::new().spawn(search).map_err(|error| Error::no_thread(&error))?;
        loop {
            match receiver.recv_timeout(POLL) {
                Ok(result) => return result,
                Err(_) => self.check_time(deadline)?,
            }
        }
    }

    fn replace_in(&self, old: Tracked, deadline: &mut Deadline) -> Result<Tracked> {
        let mut new = Rewrite::of(&old.text, old.places);
        for captures in self.pattern.captures_iter(&old.text) {
            let Some(found) = captures.get_match() else { continue };
            let text = new.leave_out(found.range());
            let start = text.len();
            self.push_replacement(&captures, &old.text, text);
            // Nothing stands beside the end of a line, where padding would only vary.
            if self.keeps_width && old.text.get(found.end()).is_some_and(|next| *next != b'\n') {
                let width = widths::of_text(&String::from_utf8_lossy(&old.text[found.range()]));
                let replacement = text.split_off(start);
                text.extend(fitted(&String::from_utf8_lossy(&replacement), width).bytes());
            }
            if text.len() > MAX_OUTPUT {
                return Err(self.error(
                    "makes the text larger than the limit of 64 MiB",
                    "shorten its `replace`, or make the pattern match less often",
                ));
            }
            self.check_time(deadline)?;
        }
        Ok(new.finish())
    }

    /// Stops copying groups once `text` is over the limit.
    fn push_replacement(&self, captures: &Captures, old: &[u8], text: &mut Vec<u8>) {
        interpolate::bytes(
            self.replace.as_bytes(),
            |number, text| {
                if text.len() <= MAX_OUTPUT
                    && let Some(group) = captures.get_group(number)
                {
                    text.extend_from_slice(&old[group]);
                }
            },
            |name| captures.group_info().to_index(PatternID::ZERO, name),
            text,
        );
    }

    fn check_time(&self, deadline: &mut Deadline) -> Result<()> {
        interrupt::check()?;
        if deadline.clock.now() <= deadline.allowed {
            return Ok(());
        }
        Err(self.error(
            &format!("was still searching after {} s", deadline.allowed.as_secs_f64()),
            "make each `|` branch a filter of its own, bound `+` and `*` like {1,100}, \
             or raise `timeout`",
        ))
    }

    fn error(&self, what_it_did: &str, remedy: &str) -> Error {
        let cause = format!("the filter `{}` {what_it_did}", excerpt(&self.written, 100));
        Error::new(cause, remedy).at(&self.place)
    }
}

/// Cut, or padded with spaces, to so many columns.
fn fitted(text: &str, width: usize) -> String {
    let mut fitted = String::new();
    let mut room = width;
    for character in text.chars() {
        let Some(left) = room.checked_sub(widths::of(character)) else { break };
        fitted.push(character);
        room = left;
    }
    fitted + &" ".repeat(room)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::harness::transcript::pattern::Patterns;

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(300))]

        #[test]
        fn places_follow_the_text_around_them(pieces in prop::collection::vec("[a0-9\n]{0,6}", 1..6)) {
            let pattern = Patterns::default().compile(r"([0-9])[0-9]*").unwrap();
            let filter = Filter { written: "".into(), pattern, replace: "<$1>".into(), keeps_width: false, place: "".into() };
            let text = pieces.join("|").into_bytes();
            let regex = regex::bytes::Regex::new(r"([0-9])[0-9]*").unwrap();
            let expected = regex.replace_all(&text, b"<$1>").into_owned();
            let bars = |text: &[u8]| memchr::memchr_iter(b'|', text).collect::<Vec<_>>();
            let old = Tracked { places: bars(&text), text };
            let new = filter.replace_in(old, &mut Deadline::after(Duration::from_secs(600))).unwrap();
            prop_assert_eq!(new.places, bars(&expected));
            prop_assert_eq!(new.text, expected);
        }
    }
}
