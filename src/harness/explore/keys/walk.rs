//! What one run of keys has shown, step by step, and the driver that keeps track of that.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use super::aftermath::PROMPT;
use super::moves::Move;
use super::offers::Offers;
use super::shape::{News, Reading, Shape, ShapeReader};
use super::stance::{Stance, StanceReader};
use crate::harness::corpus::Session;
use crate::harness::corpus::config::Settings;
use crate::harness::render::filtered_window;
use crate::harness::screen::{Code, Key, Size, Window};
use crate::harness::support::{hash_of, lock};
use crate::harness::transcript::{
    Action, Driver, Echo, KeyStep, Manner, Stirs, Stroke, Transcript,
};

#[derive(Clone, Default)]
pub struct Walk {
    /// There is a sight before the first step, and after each that the program went on from.
    pub sights: Vec<Sight>,
    /// Each step comes with the move that invented it.
    pub steps: Vec<(KeyStep, Option<Move>)>,
    /// The state that its opening was to lead to.
    pub aim: Option<u64>,
}

#[derive(Clone)]
pub struct Sight {
    pub shape: Shape,
    pub news: Option<News>,
    pub offers: Offers,
    /// This is a hash of the window's rows, with their styles.
    pub rows: u64,
    /// What the step before it did.
    pub has_changed: bool,
    /// Whether that change came at once, and so not from what an earlier step had set going.
    pub has_answered: bool,
    pub took_text: bool,
    pub is_in_a_field: bool,
    /// This is a hash of the last input that may have opened or left a field, and of where it came.
    pub entrance: u64,
    pub is_resized: bool,
    pub stirs: Arc<Stirs>,
    pub stance: Stance,
    /// The next step was aimed at this moment of some work.
    pub moment: Option<u64>,
}

/// Adds to a walk that its owner reads once the run is over.
pub struct Witness {
    pub walk: Arc<Mutex<Walk>>,
    pub reader: ShapeReader,
    stances: StanceReader,
    /// The last, after the filters.
    pub window: Window,
    settings: Arc<Settings>,
}

/// The steps of any driver, as a walk.
pub struct WatchedScript<D> {
    driver: D,
    witness: Witness,
}

impl Walk {
    /// What kinds of stroke the step of this number has, counting from 1. What differs only by
    /// chance, as a typed letter or the place of a click does, is one kind.
    pub fn trigger_of(&self, number: usize) -> BTreeSet<String> {
        let Some((step, _)) = number.checked_sub(1).and_then(|index| self.steps.get(index)) else {
            return BTreeSet::new();
        };
        let is_typing =
            self.sights.get(number).or(self.sights.last()).is_some_and(|it| it.took_text);
        let kind_of = |stroke: &Stroke| match stroke.key().and_then(Key::text) {
            Some(typed) if is_typing || !typed.is_ascii() => "text".to_owned(),
            _ => stroke.to_string().split(' ').next().unwrap_or_default().to_owned(),
        };
        // What comes before a wait has only set the work going.
        let mut parts = step.strokes.rsplit(|it| matches!(it, Stroke::Wait(_)));
        let last = parts.find(|part| !part.is_empty()).unwrap_or_default();
        untimed(last).iter().filter(|stroke| stroke.acts()).map(kind_of).collect()
    }

    /// The keys that have led from this screen to others and back, as for adding an item. They
    /// leave out steps that changed nothing, and any of the corpus, which may type a hidden value.
    pub fn last_round_trip(&self) -> Option<Vec<Stroke>> {
        const MOST_STEPS: usize = 8;
        let (now, earlier) = self.sights.split_last()?;
        let start = earlier.iter().rposition(|sight| sight.shape.screen == now.shape.screen)?;
        let trip = self.steps[start..].iter().zip(&self.sights[start + 1..]);
        let steps: Vec<&(KeyStep, Option<Move>)> =
            trip.filter(|(_, after)| after.has_changed).map(|(step, _)| step).collect();
        let strokes: Vec<Stroke> =
            steps.iter().flat_map(|(step, _)| untimed(&step.strokes)).collect();
        let is_repeatable = steps.iter().all(|(_, made)| made.is_some())
            && strokes.iter().all(|it| it.key().is_some());
        let has_an_effect = earlier[start].rows != now.rows;
        ((2..=MOST_STEPS).contains(&steps.len()) && is_repeatable && has_an_effect)
            .then_some(strokes)
    }

    /// Gives the repeats of the last step twice over, if they have led to a window that is new to this
    /// walk. So repeats go on to the end of a list, and a toggle is not flipped for long.
    pub fn more_repeats(&self) -> Option<Vec<Stroke>> {
        const MOST_STROKES: usize = 120;
        let (now, earlier) = self.sights.split_last()?;
        let (step, Some(Move::Many(_) | Move::Again)) = self.steps.last()? else { return None };
        let strokes = [untimed(&step.strokes), untimed(&step.strokes)].concat();
        let has_led_on = !now.took_text && earlier.iter().all(|sight| sight.rows != now.rows);
        (has_led_on && strokes.len() <= MOST_STROKES).then_some(strokes)
    }

    /// Lists the places of the first so many steps, less those that changed nothing, and those that
    /// only led back to an earlier window.
    pub fn shortcut(&self, steps: usize) -> Vec<usize> {
        let mut way: Vec<usize> = Vec::new();
        // What the steps up to this place have done may not show.
        let mut fixed = 0;
        let is_unseen = |it: &Stroke| it.is_incident() || matches!(it, Stroke::Resize(_));
        let afterwards = self.sights.iter().skip(1).take(steps);
        for (index, ((step, invented_by), after)) in self.steps.iter().zip(afterwards).enumerate() {
            if invented_by.is_none() || step.strokes.iter().any(is_unseen) {
                way.push(index);
                fixed = way.len();
            } else if after.has_changed {
                way.push(index);
                let kept = way[fixed..].iter().position(|at| self.sights[*at].rows == after.rows);
                way.truncate(kept.map_or(way.len(), |kept| fixed + kept));
            }
        }
        way
    }

    pub fn invented_strokes(&self) -> usize {
        let invented = self.steps.iter().filter(|(_, made)| made.is_some());
        invented.flat_map(|(step, _)| &step.strokes).filter(|it| !it.is_wait()).count()
    }

    pub fn is_stuck(&self) -> bool {
        const LOOKED_AT: usize = 6;
        let last = self.sights.last_chunk::<LOOKED_AT>();
        last.is_some_and(|last| last.iter().filter(|sight| sight.has_answered).count() <= 1)
    }

    pub fn has_signalled(&self, service: &str) -> bool {
        let is_it = |it: &Stroke| matches!(it, Stroke::Signal(_, Some(name)) if **name == *service);
        self.steps.iter().any(|(step, _)| step.strokes.iter().any(is_it))
    }

    /// Gives the texts of the first so many steps, less those that the last of them seems not to need.
    pub fn fewer_lines(&self, steps: usize) -> Vec<String> {
        let Some(last) = steps.checked_sub(1) else { return Vec::new() };
        self.shortcut(last)
            .into_iter()
            .chain([last])
            .map(|at| self.steps[at].0.text.clone())
            .collect()
    }

    /// The texts of the first so many steps.
    pub fn lines(&self, steps: usize) -> Vec<String> {
        self.steps.iter().take(steps).map(|(step, _)| step.text.clone()).collect()
    }
}

/// Leaves out the waits for a time, and gives the keys of a burst one by one.
pub fn untimed(strokes: &[Stroke]) -> Vec<Stroke> {
    let one_by_one = |stroke: &Stroke| match stroke {
        Stroke::Wait(_) => Vec::new(),
        Stroke::Burst(keys) => keys.iter().copied().map(Stroke::Press).collect(),
        other => vec![other.clone()],
    };
    strokes.iter().flat_map(one_by_one).collect()
}

impl Witness {
    pub fn new(session: &Session, walk: Arc<Mutex<Walk>>) -> Self {
        let size = session.screen().unwrap_or(Size::USUAL);
        let settings = Arc::clone(&session.settings);
        Self {
            walk,
            reader: ShapeReader::new(size),
            stances: StanceReader::default(),
            window: Window::blank(size),
            settings,
        }
    }

    /// Does nothing unless a step has come since the last look.
    pub fn look(&mut self, so_far: &Transcript, window: Option<&Window>) -> Option<()> {
        let mut walk = lock(&self.walk);
        if walk.sights.len() > walk.steps.len() {
            return Some(());
        }
        let window = filtered_window(window?, &self.settings, &so_far.unshowable).ok()?;
        let strokes = walk.steps.last().map(|(step, _)| untimed(&step.strokes)).unwrap_or_default();
        let has_changed = window != self.window;
        let Reading { mut shape, news, offers, took_text } =
            self.reader.read(&window, &strokes, has_changed);
        let stirs = so_far.timing.as_ref().map(|it| it.stirs.clone()).unwrap_or_default();
        // Only of a single key is it known when the answer came. That to Esc is always late.
        let is_timed = matches!(strokes[..], [Stroke::Press(key)] if key.code != Code::Esc);
        let has_answered =
            has_changed && !(is_timed && stirs.answered.is_some_and(|it| it > PROMPT));
        let stance = self.stances.read(&strokes, has_answered, self.reader.fields.is_open, shape);
        // So rare a state is then gone back to.
        if stance.is_cornered() {
            shape.state = hash_of(shape.state);
        }
        walk.sights.push(Sight {
            shape,
            news,
            offers,
            rows: hash_of(&window.rows),
            has_changed,
            took_text,
            is_in_a_field: self.reader.fields.is_open,
            entrance: self.reader.fields.entrance,
            is_resized: self.reader.is_resized(),
            has_answered,
            stirs: stirs.into(),
            stance,
            moment: None,
        });
        self.window = window;
        Some(())
    }

    pub fn note_step(&self, step: &KeyStep, invented_by: Option<Move>) {
        if !step.is_check() {
            lock(&self.walk).steps.push((step.clone(), invented_by));
        }
    }
}

impl<D> WatchedScript<D> {
    pub fn new(driver: D, session: &Session, walk: Arc<Mutex<Walk>>) -> Self {
        Self { driver, witness: Witness::new(session, walk) }
    }
}

impl<D: Driver> Driver for WatchedScript<D> {
    fn manner(&self) -> Manner {
        self.driver.manner()
    }

    fn next_action(
        &mut self,
        so_far: &Transcript,
        window: Option<&Window>,
        echo: Echo,
    ) -> Option<Action<'_>> {
        if self.driver.manner() == Manner::Steps {
            self.witness.look(so_far, window);
        }
        let action = self.driver.next_action(so_far, window, echo)?;
        if let Action::Step(step) = action {
            self.witness.note_step(step, None);
        }
        Some(action)
    }

    fn peek(&self, skipped: usize) -> Option<Action<'_>> {
        self.driver.peek(skipped)
    }

    fn finish(&mut self, run: &Transcript) -> usize {
        self.driver.finish(run)
    }
}
