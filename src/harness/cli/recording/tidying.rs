//! Rewrites recorded steps as a person would have written them, wherever a replay shows the same.

use std::time::{Duration, Instant};

use super::joining::with_texts_joined;
use crate::harness::corpus::keys_file::{MAX_STROKES, strokes_of};
use crate::harness::corpus::{Session, script};
use crate::harness::golden::{Line, Mark};
use crate::harness::render::{FreshGolden, Rendering};
use crate::harness::report::SearchProgress;
use crate::harness::run::Engine;
use crate::harness::support::error::Result;
use crate::harness::support::interrupt;
use crate::harness::support::wording::count;
use crate::harness::transcript::{KeyStep, Stroke};

const MOST_TIME: Duration = Duration::from_secs(15);

type Step = Vec<Stroke>;
/// A step that an edit leaves empty is taken out.
type Edit<'a> = &'a dyn Fn(&[Stroke]) -> Step;

pub struct Tidier<'a> {
    engine: &'a Engine,
    session: &'a Session,
    recorded: Vec<Step>,
    /// These have given `replay`.
    steps: Vec<Step>,
    pub replay: Rendering,
}

/// What a run shows at the end of one step.
#[derive(PartialEq)]
struct Shown {
    screen: String,
    events: String,
    /// A field that has had less time may not have shown that its text is a secret.
    is_secret: bool,
}

impl<'a> Tidier<'a> {
    pub fn new(
        engine: &'a Engine,
        session: &'a Session,
        lines: &[String],
        replay: Rendering,
    ) -> Result<Self> {
        let steps: Vec<Step> =
            lines.iter().map(|line| strokes_of(line, MAX_STROKES)).collect::<Result<_>>()?;
        Ok(Self { engine, session, recorded: steps.clone(), steps, replay })
    }

    pub fn lines(&self) -> Vec<String> {
        lines_of(&self.steps)
    }

    /// Tells in which of the lines a recorded step now begins, counting from 1.
    pub fn line_of(&self, index: usize) -> usize {
        let inputs_before = without_waits(&self.recorded[..index].concat()).len();
        let lines = (1..).zip(self.steps.iter().filter(|step| !step.is_empty()));
        let mut inputs =
            lines.flat_map(|(line, step)| without_waits(step).into_iter().map(move |_| line));
        inputs.nth(inputs_before).unwrap_or(1)
    }

    /// Gives each click the first of its texts that does as well. `choices` has them by step.
    pub fn write_clicks_by_text(&mut self, choices: &[(usize, Stroke)]) -> Result<()> {
        let mut left: Vec<&[(usize, Stroke)]> =
            choices.chunk_by(|one, next| one.0 == next.0).collect();
        while !left.is_empty() {
            let by_text = |(number, click): &(usize, Stroke)| {
                (*number, [std::slice::from_ref(click), &self.steps[*number][1..]].concat())
            };
            let changes: Vec<(usize, Step)> = left.iter().map(|texts| by_text(&texts[0])).collect();
            self.change_where_equal(&changes, &mut || {})?;
            left.retain(|texts| texts.len() > 1 && self.steps[texts[0].0][0] != texts[0].1);
            left.iter_mut().for_each(|texts| *texts = &texts[1..]);
        }
        Ok(())
    }

    /// Joins typed text, and takes out the waits that change no screen. Tells whether it has had
    /// the time to try all.
    pub fn drop_waits(&mut self) -> Result<bool> {
        let progress = SearchProgress::start(None, "tidying, replay", Some(MOST_TIME));
        let (done, was_cut_short) = interrupt::until(Some(Instant::now() + MOST_TIME), || {
            self.join_texts()?;
            let gap = self.session.settings.gap_between_keys();
            let edits: [Edit; 4] =
                [&without_waits, &without_inner_waits, &|step| with_one_wait(step, gap), &|step| {
                    with_one_wait_before_last_key(step, gap)
                }];
            edits.into_iter().try_for_each(|edit| self.edit_each(edit, &progress))?;
            // What is left is tried one by one from the end, so that a wait keeps its number.
            let most = self.steps.iter().map(|step| waits_in(step).count()).max().unwrap_or(0);
            (0..most)
                .rev()
                .try_for_each(|nth| self.edit_each(&|it| without_wait(it, nth), &progress))
        });
        if was_cut_short { Ok(false) } else { done.map(|()| true) }
    }

    /// The waits stay between the keys, so this moves nothing in time.
    fn join_texts(&mut self) -> Result<()> {
        let screens: Vec<String> = shown_by(&self.replay).into_iter().map(|it| it.screen).collect();
        let joined = with_texts_joined(&self.steps, &screens);
        if joined.len() < self.steps.len() {
            let replay = self.play(&joined)?;
            let last_screen = || shown_by(&replay).pop().map(|shown| shown.screen);
            if replay.failure().is_none() && last_screen().as_ref() == screens.last() {
                (self.steps, self.replay) = (joined, replay);
            }
        }
        Ok(())
    }

    fn edit_each(&mut self, edit: Edit, progress: &SearchProgress) -> Result<()> {
        let waits: usize = self.steps.iter().map(|step| waits_in(step).count()).sum();
        progress
            .bar
            .set_message(format!("{} left; Ctrl-C saves it as it is", count(waits, "wait")));
        let edited = self.steps.iter().map(|step| edit(step)).enumerate();
        let changes: Vec<(usize, Step)> =
            edited.filter(|(at, step)| *step != self.steps[*at]).collect();
        self.change_where_equal(&changes, &mut || progress.bar.inc(1))
    }

    /// Tries all changes at once, and else each half of them.
    fn change_where_equal(
        &mut self,
        changes: &[(usize, Step)],
        note_replay: &mut dyn FnMut(),
    ) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let mut steps = self.steps.clone();
        changes.iter().for_each(|(number, step)| steps[*number].clone_from(step));
        let replay = self.play(&steps)?;
        note_replay();
        if replay.failure().is_none()
            && ends_of(&steps, &replay) == ends_of(&self.steps, &self.replay)
        {
            (self.steps, self.replay) = (steps, replay);
        } else if changes.len() > 1 {
            let (earlier, later) = changes.split_at(changes.len() / 2);
            self.change_where_equal(earlier, note_replay)?;
            self.change_where_equal(later, note_replay)?;
        }
        Ok(())
    }

    fn play(&self, steps: &[Step]) -> Result<Rendering> {
        let text = script::text_of(&lines_of(steps));
        let replay =
            self.engine.play(self.session, self.session.script_of(self.engine.root(), &text)?)?;
        interrupt::check().map(|()| replay)
    }
}

fn lines_of(steps: &[Step]) -> Vec<String> {
    let steps = steps.iter().filter(|step| !step.is_empty());
    steps.map(|step| KeyStep::of(1, step.iter().map(Stroke::as_no_repeat).collect()).text).collect()
}

/// Lists what a run shows at its start, and after each step.
fn shown_by(run: &Rendering) -> Vec<Shown> {
    let golden = FreshGolden::of(run).golden;
    let text_of =
        |lines: Vec<&Line>| String::from_iter(lines.iter().flat_map(|it| [it.text, "\n"]));
    let mut all: Vec<Shown> = Vec::new();
    for picture in golden.pictures() {
        let is_event = |line: &&Line| matches!(line.mark, Some(Mark::Event(_)));
        let (events, rows) = picture.body.iter().partition(is_event);
        let repeated = all.last().filter(|_| picture.is_repeat()).map(|last| last.screen.clone());
        let events = text_of(events) + &text_of(picture.ending.iter().collect());
        let is_secret = all.len().checked_sub(1).is_some_and(|step| run.is_secret(step));
        all.push(Shown { screen: repeated.unwrap_or_else(|| text_of(rows)), events, is_secret });
    }
    all
}

/// Leaves out the screens before the first key, which show only when the person happened to begin.
fn ends_of(steps: &[Step], run: &Rendering) -> Vec<Shown> {
    let mut all = shown_by(run);
    let has_opening = steps.first().and_then(|step| step.first()).is_some_and(Stroke::is_wait);
    let before_keys = all.len().saturating_sub(1).min(1 + usize::from(has_opening));
    let events: String = all.drain(..before_keys).map(|shown| shown.events).collect();
    all.iter_mut().take(1).for_each(|first| first.events.insert_str(0, &events));
    all
}

fn waits_in(step: &[Stroke]) -> impl Iterator<Item = (usize, Duration)> {
    step.iter().enumerate().filter_map(|(place, stroke)| match stroke {
        Stroke::Wait(length) => Some((place, *length)),
        _ => None,
    })
}

fn without_waits(step: &[Stroke]) -> Step {
    step.iter().filter(|stroke| !stroke.is_wait()).cloned().collect()
}

fn without_inner_waits(step: &[Stroke]) -> Step {
    let last = step.last().filter(|last| last.is_wait());
    without_waits(step).into_iter().chain(last.cloned()).collect()
}

/// Gathers the waits among `strokes` at their end. They take as long as before, so a spinner agrees.
fn with_one_wait(strokes: &[Stroke], gap: Duration) -> Step {
    let keys = without_waits(strokes);
    let total: Duration = waits_in(strokes).map(|(_, length)| length).sum();
    match total.checked_sub(gap * (keys.len() as u32).saturating_sub(1)) {
        Some(rest) if waits_in(strokes).count() > 1 => [keys, vec![Stroke::Wait(rest)]].concat(),
        _ => strokes.to_vec(),
    }
}

/// The last key, which may send a text, keeps its moment too.
fn with_one_wait_before_last_key(step: &[Stroke], gap: Duration) -> Step {
    let (text, end) = step.split_at(step.iter().rposition(|it| !it.is_wait()).unwrap_or(0));
    [&with_one_wait(text, gap), end].concat()
}

/// A step's only wait has been tried already.
fn without_wait(step: &[Stroke], nth: usize) -> Step {
    let mut step = step.to_vec();
    let place = waits_in(&step).nth(nth).filter(|_| waits_in(&step).count() > 1);
    place.map(|(place, _)| step.remove(place));
    step
}
