//! The moments at which a program has stirred under the clock since its last input. A search aims
//! its next input at them.

use std::time::Duration;

/// A program that ticks would otherwise have a list without end.
const MOST_KEPT: usize = 48;

/// Each time counts from that input.
#[derive(Clone, Debug, Default)]
pub struct Stirs {
    pub printed: Vec<Duration>,
    /// These timers were set, less those that only kept the beat of the one before. The last may be
    /// yet to fire.
    pub deadlines: Vec<Duration>,
    /// It first printed at this time, which unlike the others may be zero.
    pub answered: Option<Duration>,
    /// The program has been watched for so long.
    pub watched: Duration,
    output: usize,
    /// This is the next deadline, and how far ahead it was when it came into sight.
    next: Option<(Duration, Duration)>,
}

impl Stirs {
    /// Begins with an input, before which there was so much `output`.
    pub fn after(output: usize) -> Self {
        Self { output, ..Self::default() }
    }

    /// Takes in a rest at the time `now`, by which there was so much `output`.
    pub fn note(&mut self, now: Duration, next_due: Option<Duration>, output: usize) {
        let has_printed = std::mem::replace(&mut self.output, output) != output;
        self.answered = self.answered.or(has_printed.then_some(now));
        if has_printed && !now.is_zero() && self.printed.last() != Some(&now) {
            keep(&mut self.printed, now);
        }
        if let Some(due) = next_due.filter(|due| self.next.is_none_or(|(known, _)| known != *due)) {
            let ahead = due.saturating_sub(now);
            let beat = self.next.replace((due, ahead)).map(|(_, ahead)| ahead);
            if beat.is_none_or(|beat| beat.abs_diff(ahead) > beat / 8) {
                keep(&mut self.deadlines, due);
            }
        }
        self.watched = now;
    }
}

fn keep(times: &mut Vec<Duration>, time: Duration) {
    if times.len() < MOST_KEPT {
        times.push(time);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tick_counts_once_and_each_other_timer_and_each_print_counts() {
        let (mut stirs, millis) = (Stirs::default(), Duration::from_millis);
        for (now, due, output) in
            [(0, 20, 5), (20, 40, 5), (40, 60, 5), (60, 65, 5), (65, 900, 9), (100, 900, 9)]
        {
            stirs.note(millis(now), Some(millis(due)), output);
        }
        assert_eq!(
            (stirs.printed, stirs.deadlines),
            (vec![millis(65)], [20, 65, 900].map(millis).into())
        );
    }
}
