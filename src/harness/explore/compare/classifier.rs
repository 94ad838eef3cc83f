//! Takes two runs of the same lines apart into their differences, and tells which are one and the same.

use std::collections::{HashMap, HashSet};

use super::changes::{are_miscounted, operation_in, rewording};
use super::difference::{Difference, Kind, Operation, Place};
use super::turns::Turns;
use crate::harness::check::leniency::Leniency;
use crate::harness::diff;
use crate::harness::explore::reading::catalog::Catalog;
use crate::harness::explore::reading::message::{History, Line, is_real_word, words_of};
use crate::harness::explore::reading::prompt_in;
use crate::harness::render::Rendering;
use crate::harness::support::hash_of;
use crate::harness::transcript::{Broken, Form};

const LOOSE: Leniency = Leniency { space: true, case: true, punctuation: true, status: false };
/// No more lines of one turn are looked at one by one.
const MOST_LINES: usize = 2000;
const MOST_SHOWN: usize = 10_000;

/// What has been learned of both programs' messages.
pub struct Classifier {
    leniency: Leniency,
    catalog: Catalog,
    /// For each side, this maps its own prompts to those of the other side that go with them.
    partners: [HashMap<usize, usize>; 2],
    /// The lines that each side has shown, less their numbers.
    shown: [HashSet<u64>; 2],
}

/// One turn of both runs.
struct Turn<'a> {
    history: &'a History,
    /// The prompt that our program showed before it.
    asked: Option<usize>,
    found: Vec<Kind>,
    /// Whether one said what the other says only at other times, so that their states may differ.
    is_off_course: bool,
}

impl Classifier {
    pub fn new(leniency: Leniency) -> Self {
        Self {
            leniency,
            catalog: Catalog::default(),
            partners: Default::default(),
            shown: Default::default(),
        }
    }

    /// Lists each difference once, in the order of their turns. The list is empty only if the runs
    /// agree.
    pub fn differences(&mut self, runs: [&Rendering; 2]) -> Vec<Difference> {
        let mut differences = self.on_the_screen(runs);
        // A crash that was erased, or that left no more than other words, is a difference too.
        let has_one_failed = runs[0].failure().is_some() != runs[1].failure().is_some();
        if has_one_failed && differences.iter().all(|it| it.kind.rank() > 0) {
            differences.push(Difference::of_break(runs));
            differences.sort_by_key(|difference| difference.turn);
        }
        differences
    }

    fn on_the_screen(&mut self, runs: [&Rendering; 2]) -> Vec<Difference> {
        let turns = runs.map(Turns::of);
        let [ours, theirs] = runs;
        let is_broken = ours.broken().or(theirs.broken()).is_some();
        let mut differences = Vec::new();
        // Even runs that agree teach which prompts go together.
        if ours.form != Form::Frames {
            differences = self.turn_by_turn(runs, &turns);
        }
        if is_broken {
            // Where a runaway is stopped is a matter of timing.
            let mut compared = ours.text.len().min(theirs.text.len());
            if ours.has_gap || theirs.has_gap {
                compared = compared.min(ours.actions.typed().last().map_or(0, |line| line.place));
            }
            let without_times = |run: &Rendering| match run.broken()? {
                stall @ Broken::Stalled(_) => Some(stall.kind()),
                other => Some(other.clone()),
            };
            let are_alike = without_times(ours) == without_times(theirs)
                && ours.text[..compared] == theirs.text[..compared];
            return match (are_alike, differences.is_empty()) {
                (true, _) => Vec::new(),
                (false, true) => vec![Difference::of_break(runs)],
                (false, false) => differences,
            };
        }
        if turns[0].equals(&turns[1], self.leniency) {
            return Vec::new();
        }
        if ours.form == Form::Frames {
            return vec![self.in_frames(runs, &turns)];
        }
        if differences.is_empty() {
            return vec![Difference::of_whole(Kind::Whole, runs)];
        }
        differences
    }

    /// Finds only the first difference, since every later frame may show the same again.
    fn in_frames(&mut self, runs: [&Rendering; 2], turns: &[Turns; 2]) -> Difference {
        let (turn, signature) = turns[0].first_difference(&turns[1], self.leniency);
        let crashes = runs.map(|run| {
            let trace = run.trace.as_ref().filter(|trace| trace.typed == turn)?;
            Some(self.catalog.learn(Line::new(&trace.message, &History::default())))
        });
        let kind =
            if crashes[0] == crashes[1] { Kind::Frames(signature) } else { Kind::Crashed(crashes) };
        Difference { kind, operation: Operation::new(), turn }
    }

    /// It stops where the two part ways, since all that follows would differ for that one reason.
    fn turn_by_turn(&mut self, runs: [&Rendering; 2], turns: &[Turns; 2]) -> Vec<Difference> {
        let mut differences = Vec::new();
        let mut seen = HashSet::new();
        let mut history = History::default();
        let mut asked = None;
        let mut is_off_course = false;
        for number in 0..turns[0].count().min(turns[1].count()) {
            let typed = number.checked_sub(1).map_or("", |index| runs[0].actions.text(index));
            history.add(typed);
            let mut turn =
                Turn { history: &history, asked, found: Vec::new(), is_off_course: false };
            let goes_on = self.compare_turn(&mut turn, number, runs, turns, &mut asked);
            if is_off_course {
                turn.found.retain(|kind| !matches!(kind, Kind::Wording(_) | Kind::Path { .. }));
            }
            is_off_course |= turn.is_off_course;
            for kind in turn.found {
                let operation = if matches!(kind, Kind::Numbers(_)) {
                    operation_in(typed)
                } else {
                    Operation::new()
                };
                if seen.insert((kind.clone(), operation.clone())) {
                    differences.push(Difference { kind, operation, turn: number });
                }
            }
            if !goes_on {
                break;
            }
        }
        differences
    }

    /// Whether both then ask the same question, which is left in `asked`.
    fn compare_turn(
        &mut self,
        turn: &mut Turn,
        number: usize,
        runs: [&Rendering; 2],
        turns: &[Turns; 2],
        asked: &mut Option<usize>,
    ) -> bool {
        let texts = turns.each_ref().map(|turns| turns.response(number));
        let ends_here = turns.each_ref().map(|turns| turns.ends_in(number));
        if let Some(kind) = self.mishap(runs, ends_here, turn.history) {
            turn.found.push(kind);
            return false;
        }
        let next = [0, 1].map(|side| {
            let prompt = Line::new(&prompt_in(texts[side]).to_lowercase(), turn.history);
            (!ends_here[side]).then(|| self.catalog.learn(prompt))
        });
        if !self.are_partners(next, texts) {
            let first_change =
                first_changed_lines(texts).map(|line| self.message(line, turn.history));
            turn.found.push(Kind::Path { next, first_change });
            return false;
        }
        *asked = next[0];
        for (shown, text) in self.shown.iter_mut().zip(texts) {
            shown.extend(text.lines().take(MOST_SHOWN.saturating_sub(shown.len())).map(gist));
        }
        self.compare_texts(turn, texts);
        if turns.iter().all(|turns| number + 1 == turns.count()) {
            self.compare_endings(turn, runs, turns);
        }
        true
    }

    /// A break or a crash in this turn.
    fn mishap(
        &mut self,
        runs: [&Rendering; 2],
        ends_here: [bool; 2],
        history: &History,
    ) -> Option<Kind> {
        let ending = [0, 1].map(|side| ends_here[side].then_some(runs[side]));
        if ending.iter().flatten().any(|run| run.broken().is_some()) {
            return Some(Kind::Broke(ending.map(|run| run?.broken().map(Broken::kind))));
        }
        let crashes =
            ending.map(|run| Some(self.catalog.learn(Line::of_crash(&run?.crash()?, history))));
        match crashes {
            [None, None] => None,
            [ours, theirs] if ours == theirs => {
                Some(Kind::CrashReport).filter(|_| !self.ends_alike(runs))
            }
            _ => Some(Kind::Crashed(crashes)),
        }
    }

    fn ends_alike(&self, runs: [&Rendering; 2]) -> bool {
        let [ours, theirs] =
            runs.map(|run| run.escaped(run.response_to(run.actions.typed().len())));
        self.leniency.are_equal(&ours, &theirs)
    }

    /// A prompt may be reworded, as long as it is reworded in the same way every time.
    fn are_partners(&mut self, next: [Option<usize>; 2], texts: [&str; 2]) -> bool {
        let [Some(ours), Some(theirs)] = next else { return next[0] == next[1] };
        // Without a prompt, the last line is an answer, and tells nothing of what is asked next.
        if texts.iter().any(|text| text.ends_with('\n')) {
            return true;
        }
        let known = [self.partners[0].get(&ours), self.partners[1].get(&theirs)];
        if ours == theirs || known == [None, None] {
            self.partners[0].insert(ours, theirs);
            self.partners[1].insert(theirs, ours);
            return true;
        }
        known[0] == Some(&theirs) || known[1] == Some(&ours)
    }

    fn compare_endings(&mut self, turn: &mut Turn, runs: [&Rendering; 2], turns: &[Turns; 2]) {
        let [ours, theirs] = turns.each_ref().map(Turns::ending);
        let is_broken = runs.iter().any(|run| run.broken().is_some());
        if !is_broken && self.leniency.are_equal(ours, theirs) {
            return;
        }
        if turns[0].has_met_end_of_input() {
            return turn.found.push(Kind::EndOfInput);
        }
        let statuses = runs.map(|run| run.ending.status());
        if !self.leniency.status && statuses[0] != statuses[1] {
            turn.found.push(Kind::Status(statuses));
        }
        if runs[0].leftovers != runs[1].leftovers {
            return turn.found.push(Kind::Terminal);
        }
        if !(Leniency { status: true, ..self.leniency }).are_equal(ours, theirs) {
            turn.found.push(Kind::Files);
        }
    }

    fn compare_texts(&mut self, turn: &mut Turn, texts: [&str; 2]) {
        if self.leniency.are_equal(texts[0], texts[1]) {
            return;
        }
        let [ours, theirs] = texts.map(|text| {
            let lines = text.lines().take(MOST_LINES);
            lines
                .filter_map(|line| Some((LOOSE.key(line)?, line)))
                .unzip::<String, &str, Vec<_>, Vec<_>>()
        });
        let keys =
            [&ours.0, &theirs.0].map(|keys| keys.iter().map(String::as_str).collect::<Vec<&str>>());
        let changes = diff::changed_lines(&keys[0], &keys[1]);
        if changes.is_empty() {
            return turn.found.extend(self.looks(texts));
        }
        for change in changes {
            self.compare_lines(turn, &ours.1[change.old], &theirs.1[change.new]);
        }
    }

    /// Tells how two texts differ, if that is only in their case, punctuation and spaces.
    fn looks(&self, [ours, theirs]: [&str; 2]) -> Vec<Kind> {
        let Leniency { space, case, punctuation, .. } = self.leniency;
        let with_each = [
            (Kind::Case, Leniency { case, ..LOOSE }),
            (Kind::Punctuation, Leniency { punctuation, ..LOOSE }),
            (Kind::Space, Leniency { space, ..LOOSE }),
        ];
        let differing =
            with_each.into_iter().filter(|(_, leniency)| !leniency.are_equal(ours, theirs));
        differing.map(|(kind, _)| kind).collect()
    }

    /// A run of changed lines. A wrong number in it is a difference of its own.
    fn compare_lines(&mut self, turn: &mut Turn, ours: &[&str], theirs: &[&str]) {
        let mut our_rest = ours.to_vec();
        let mut their_rest = theirs.to_vec();
        for (index, our_line) in ours.iter().enumerate() {
            let message = self.message(Some(our_line), turn.history);
            let mut counterpart = theirs.get(index).filter(|_| ours.len() == theirs.len());
            if counterpart.is_none() && message.is_some() {
                counterpart = theirs
                    .iter()
                    .take(50)
                    .find(|line| self.message(Some(line), turn.history) == message);
            }
            if let Some(their_line) = counterpart
                && are_miscounted(&[our_line], &[their_line])
            {
                let place = self.place(turn, [Some(our_line), Some(their_line)]);
                turn.found.push(Kind::Numbers(place));
                our_rest.retain(|line| line != our_line);
                their_rest.retain(|line| line != their_line);
            }
        }
        if our_rest.is_empty() && their_rest.is_empty() {
            return;
        }
        let is_known_to = |side: usize, lines: &[&str]| {
            lines.iter().any(|line| {
                words_of(line).any(is_real_word) && self.shown[side].contains(&gist(line))
            })
        };
        turn.is_off_course |= is_known_to(1, &our_rest) || is_known_to(0, &their_rest);
        if are_miscounted(&our_rest, &their_rest) {
            let place = self.place(turn, [our_rest.first().copied(), their_rest.first().copied()]);
            return turn.found.push(Kind::Numbers(place));
        }
        let own_words = |lines: &[&str]| -> Vec<String> {
            let lines = lines.iter().map(|line| Line::new(&line.to_lowercase(), turn.history));
            lines
                .flat_map(|line| line.own_words().map(str::to_owned).collect::<Vec<String>>())
                .collect()
        };
        turn.found.push(Kind::Wording(rewording(own_words(&our_rest), own_words(&their_rest))));
    }

    fn place(&mut self, turn: &Turn, lines: [Option<&str>; 2]) -> Place {
        let messages = lines.map(|line| self.message(line, turn.history));
        Place { messages, prompt: if messages == [None, None] { turn.asked } else { None } }
    }

    /// Returns `None` for a line without words, such as a number or part of a picture.
    fn message(&mut self, line: Option<&str>, history: &History) -> Option<usize> {
        let line = line.filter(|line| words_of(line).any(is_real_word))?;
        Some(self.catalog.learn(Line::new(&line.to_lowercase(), history)))
    }
}

/// The gist is equal for lines that differ only in their digits, and for all lines without words.
fn gist(line: &str) -> u64 {
    if words_of(line).any(is_real_word) {
        hash_of(line.replace(|it: char| it.is_ascii_digit(), ""))
    } else {
        0
    }
}

fn first_changed_lines(texts: [&str; 2]) -> [Option<&str>; 2] {
    let [mut ours, mut theirs] =
        texts.map(|text| text.lines().filter(|line| !line.trim().is_empty()));
    loop {
        match [ours.next(), theirs.next()] {
            [Some(one), Some(other)] if LOOSE.are_equal(one, other) => {}
            differing => return differing,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(2000))]

        #[test]
        fn there_is_a_difference_to_show_exactly_when_the_runs_differ(
            [ours, theirs] in [Rendering::any_dialogue(), Rendering::any_dialogue()],
            [space, case, punctuation, status] in any::<[bool; 4]>(),
        ) {
            let leniency = Leniency { space, case, punctuation, status };
            let mut classifier = Classifier::new(leniency);
            prop_assert!(classifier.differences([&ours, &ours]).is_empty());
            let differences = classifier.differences([&ours, &theirs]);
            let are_equal = leniency.are_equal(&ours.golden_text(), &theirs.golden_text());
            let without_breaks = |run: &Rendering| run.golden_text().lines().filter_map(|line| leniency.key(line)).collect::<String>();
            prop_assert!(differences.is_empty() == are_equal || (space && !are_equal && without_breaks(&ours) == without_breaks(&theirs)));
            for difference in differences.iter().filter(|it| it.kind != Kind::Whole) {
                Turns::of(&ours).mismatch_in(&Turns::of(&theirs), difference.turn, true, leniency);
            }
        }
    }
}
