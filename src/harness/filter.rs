//! Replaces the parts of a transcript that vary, keeping track of where each line was typed.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use regex_automata::PatternID;
use regex_automata::util::captures::Captures;
use regex_automata::util::interpolate;

use super::error::{Error, Result, SHORTAGE};
use super::interrupt;
use super::pattern::Pattern;
use super::transcript::{Broken, MAX_SCREEN, Transcript};
use super::visible::excerpt;

/// One search cannot be stopped, so a longer text is searched on a thread that can be left behind.
const LONGEST_SEARCHED_HERE: usize = 64 << 10;
const POLL: Duration = Duration::from_millis(20);

#[derive(Clone)]
pub struct Filter {
    /// The pattern as the user wrote it.
    pub written: Arc<str>,
    pub pattern: Pattern,
    pub replace: Arc<str>,
    /// The `file:line` that it comes from.
    pub place: Arc<str>,
}

/// A text, and rising offsets in it that move along as it is filtered.
struct Tracked {
    text: Vec<u8>,
    places: Vec<usize>,
}

/// Why a filter was stopped.
enum Overrun {
    Time,
    Size,
    Threads,
}

/// Applies filters in order, all within `timeout`. If one overruns, the run is broken.
pub fn apply_all<'a>(
    filters: impl IntoIterator<Item = &'a Filter>,
    transcript: &mut Transcript,
    timeout: Duration,
) {
    let deadline = Instant::now() + timeout;
    for filter in filters {
        if let Err(overrun) = filter.apply(transcript, deadline) {
            // What is left may hold the very text that a filter is there to hide.
            transcript.screen.clear();
            transcript.files.clear();
            transcript.places_mut().for_each(|place| *place = 0);
            transcript.set_broken(Broken::Refused(filter.explain(overrun, timeout)));
            return;
        }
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

    fn apply(&self, transcript: &mut Transcript, deadline: Instant) -> Result<(), Overrun> {
        let places = transcript.places_mut().map(|place| *place).collect();
        let screen = Tracked { text: std::mem::take(&mut transcript.screen), places };
        let screen = self.replace_in_time(screen, deadline)?;
        transcript.screen = screen.text;
        for (place, moved) in transcript.places_mut().zip(screen.places) {
            *place = moved;
        }
        for contents in transcript.files.iter_mut().filter_map(|(_, contents)| contents.as_mut()) {
            let file = Tracked { text: std::mem::take(contents), places: Vec::new() };
            *contents = self.replace_in_time(file, deadline)?.text;
        }
        Ok(())
    }

    fn replace_in_time(&self, old: Tracked, deadline: Instant) -> Result<Tracked, Overrun> {
        check_time(deadline)?;
        if old.text.len() <= LONGEST_SEARCHED_HERE {
            return self.replace_in(old, deadline);
        }
        let filter = self.clone();
        let (sender, receiver) = mpsc::channel();
        let search = move || sender.send(filter.replace_in(old, deadline));
        std::thread::Builder::new().spawn(search).map_err(|_| Overrun::Threads)?;
        loop {
            match receiver.recv_timeout(POLL) {
                Ok(result) => return result,
                Err(_) => check_time(deadline)?,
            }
        }
    }

    fn replace_in(&self, mut old: Tracked, deadline: Instant) -> Result<Tracked, Overrun> {
        let mut places = old.places.iter_mut().peekable();
        let mut text = Vec::with_capacity(old.text.len());
        let mut copied = 0;
        for captures in self.pattern.captures_iter(&old.text) {
            let Some(found) = captures.get_match() else { continue };
            // A place inside a match moves to the start of its replacement.
            while let Some(place) = places.next_if(|place| **place < found.end()) {
                *place = text.len() + (*place).min(found.start()) - copied;
            }
            text.extend_from_slice(&old.text[copied..found.start()]);
            self.push_replacement(&captures, &old.text, &mut text);
            copied = found.end();
            if text.len() > MAX_SCREEN {
                return Err(Overrun::Size);
            }
            check_time(deadline)?;
        }
        for place in places {
            *place = text.len() + *place - copied;
        }
        text.extend_from_slice(&old.text[copied..]);
        Ok(Tracked { text, places: old.places })
    }

    /// Stops copying groups once `text` is over the limit.
    fn push_replacement(&self, captures: &Captures, old: &[u8], text: &mut Vec<u8>) {
        interpolate::bytes(
            self.replace.as_bytes(),
            |number, text| {
                if text.len() <= MAX_SCREEN
                    && let Some(group) = captures.get_group(number)
                {
                    text.extend_from_slice(&old[group]);
                }
            },
            |name| captures.group_info().to_index(PatternID::ZERO, name),
            text,
        );
    }

    fn explain(&self, overrun: Overrun, timeout: Duration) -> Error {
        let filter = format!("{}: the filter `{}`", self.place, excerpt(&self.written, 100));
        match overrun {
            Overrun::Time => Error::new(
                format_args!("{filter} was still searching after {} s", timeout.as_secs_f64()),
                "make each `|` branch a filter of its own, bound `+` and `*` like {1,100}, \
                 or raise `timeout`",
            ),
            Overrun::Threads => Error::new("cannot start a thread", SHORTAGE),
            Overrun::Size => Error::new(
                format_args!("{filter} makes the text larger than the limit of 64 MiB"),
                "shorten its `replace`, or make the pattern match less often",
            ),
        }
    }
}

/// An interrupted run is thrown away, so it needs no cause of its own.
fn check_time(deadline: Instant) -> Result<(), Overrun> {
    if interrupt::is_raised() || Instant::now() > deadline {
        return Err(Overrun::Time);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::harness::pattern::Patterns;

    proptest! {
        #![proptest_config(crate::harness::seeded_cases(300))]

        #[test]
        fn places_follow_the_text_around_them(pieces in prop::collection::vec("[a0-9\n]{0,6}", 1..6)) {
            let pattern = Patterns::default().compile(r"([0-9])[0-9]*").unwrap();
            let filter = Filter { written: "".into(), pattern, replace: "<$1>".into(), place: "".into() };
            let text = pieces.join("|").into_bytes();
            let regex = regex::bytes::Regex::new(r"([0-9])[0-9]*").unwrap();
            let expected = regex.replace_all(&text, b"<$1>").into_owned();
            let bars = |text: &[u8]| memchr::memchr_iter(b'|', text).collect::<Vec<_>>();
            let old = Tracked { places: bars(&text), text };
            let new = filter.replace_in(old, Instant::now() + Duration::from_secs(600)).ok().unwrap();
            prop_assert_eq!(new.places, bars(&expected));
            prop_assert_eq!(new.text, expected);
        }
    }
}
