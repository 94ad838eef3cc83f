//! Learns which moves set work going, and at which moments the program then stirs.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use super::moves::Move;
use crate::harness::transcript::Stirs;

/// What comes within this time only draws the key itself.
pub const PROMPT: Duration = Duration::from_millis(50);
/// What a move sets going is watched for so long, since work may be silent at first, or end late.
pub const WATCH: Duration = Duration::from_millis(3500);
/// Prints that are closer together are mostly the frames of one change.
pub const FRAME: Duration = Duration::from_millis(25);
/// Work in one watch of three is less than this.
const LEAST_TRUST: f64 = 0.1;
/// Once its slow beat is left out, a program that prints so often in every second is never at rest.
const PRINTS_OF_A_SPINNER: usize = 2;
const MOST_KNOWN: usize = 20_000;

/// A move mostly does the same throughout a place.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub mode: u64,
    pub is_field: bool,
}

/// What each move has set going, by where it was made.
#[derive(Clone, Default)]
pub struct Aftermaths {
    known: HashMap<(Place, Move), Aftermath>,
    /// In a place, the program prints so often in a second whatever is done, as for a spinner.
    least_prints: HashMap<Place, usize>,
}

#[derive(Clone, Default)]
pub struct Aftermath {
    /// These are of the watch with the most prints, since a move may do nothing at times.
    pub stirs: Stirs,
    /// A watch counts for less if the move did nothing at all, as it may have had nothing to work on.
    pub watches: f64,
    watches_with_work: f64,
}

impl Aftermaths {
    pub fn add(&mut self, place: Place, made: Move, stirs: &Stirs) {
        let is_full = self.known.len() == MOST_KNOWN && self.of(place, made).is_none();
        if stirs.watched < WATCH || is_full {
            return;
        }
        let stirs = without_slow_beat(stirs);
        let least = self.least_prints.entry(place).or_insert(usize::MAX);
        *least = prints_of_a_second(&stirs).min(*least);
        let known = self.known.entry((place, made)).or_default();
        known.watches += if stirs.answered.is_some() { 1.0 } else { 0.2 };
        known.watches_with_work += if length_of_work(&stirs).is_zero() { 0.0 } else { 1.0 };
        if stirs.printed.len() >= known.stirs.printed.len() {
            known.stirs = stirs;
        }
    }

    pub fn of(&self, place: Place, made: Move) -> Option<&Aftermath> {
        self.known.get(&(place, made))
    }

    /// Tells how surely a move sets work going, from 0 up to nearly 1. Now and then one gets the
    /// credit for the work of an earlier one.
    pub fn trust_in(&self, place: Place, made: Move) -> f64 {
        let Some(known) = self.of(place, made) else { return 0.0 };
        let least = self.least_prints[&place];
        // A tick may fall into a second once more or less.
        if least >= PRINTS_OF_A_SPINNER && prints_of_a_second(&known.stirs) <= least + 1 {
            return 0.0;
        }
        let trust = (known.watches_with_work / (known.watches + 0.5)).powi(2);
        if trust < LEAST_TRUST { 0.0 } else { trust }
    }
}

/// Tells when the program last printed, or gives zero if it only drew the key, be that in several frames.
pub fn length_of_work(stirs: &Stirs) -> Duration {
    let is_one_change = stirs.printed.first().is_some_and(|first| *first < PROMPT)
        && stirs.printed.windows(2).all(|pair| pair[1] < pair[0] + FRAME);
    let least = if is_one_change { 3 * PROMPT } else { PROMPT };
    stirs.printed.last().copied().filter(|time| *time >= least).unwrap_or_default()
}

/// Most short work is only a library's animation, or its delay in drawing.
pub fn worth_of_work(stirs: &Stirs) -> f64 {
    length_of_work(stirs).as_secs_f64().clamp(0.25, 1.0)
}

fn prints_of_a_second(stirs: &Stirs) -> usize {
    stirs.printed.iter().filter(|time| (PROMPT..=Duration::from_secs(1)).contains(*time)).count()
}

/// Leaves out the prints of a cursor that blinks or of a clock, which go on to the end of a watch.
fn without_slow_beat(stirs: &Stirs) -> Stirs {
    const SLOW: RangeInclusive<u128> = 400..=1100;
    const JITTER: u128 = 40;
    let mut stirs = stirs.clone();
    let millis: Vec<u128> = stirs.printed.iter().map(Duration::as_millis).collect();
    let has_print_at = |time: u128| millis.iter().any(|it| it.abs_diff(time) <= JITTER);
    let Some(&last) = millis.last() else { return stirs };
    let goes_on = |period: &u128| {
        SLOW.contains(period)
            && last + period + JITTER > stirs.watched.as_millis()
            && last.checked_sub(2 * period).is_some_and(has_print_at)
    };
    if let Some(period) = millis.iter().rev().map(|it| it.abs_diff(last)).find(goes_on) {
        let is_beat = |time: u128| (last.abs_diff(time) + JITTER) % period <= 2 * JITTER;
        for moments in [&mut stirs.printed, &mut stirs.deadlines] {
            moments.retain(|time| !is_beat(time.as_millis()));
        }
    }
    stirs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blink_is_no_work_but_what_comes_between_its_beats_is() {
        for (printed, length) in [
            (&[16, 516, 1016, 1516, 2016, 2516, 3016][..], 0),
            (&[300, 1300, 1850, 2300, 3300], 1850),
            (&[500, 1000, 1500], 1500),
            (&[16, 33, 50, 66], 0),
            (&[16, 96], 96),
        ] {
            let mut stirs = Stirs::default();
            stirs.printed = printed.iter().copied().map(Duration::from_millis).collect();
            stirs.watched = WATCH;
            assert_eq!(length_of_work(&without_slow_beat(&stirs)).as_millis(), length);
        }
    }
}
