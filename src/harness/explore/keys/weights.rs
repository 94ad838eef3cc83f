//! How much each move deserves to be made: by its kind, and by what it has done so far.

use std::sync::LazyLock;

use super::atlas::{Atlas, Experience, Outcomes, Scope};
use super::moves::{Aim, Move, PASTES, Resize, TYPINGS};
use super::walk::Sight;
use crate::harness::corpus::keys_file::{self, MAX_STROKES};
use crate::harness::screen::{Code, Key, Wishes};
use crate::harness::transcript::Stroke;

/// Keys that any program may know, each with its weight on a screen of commands and in a field.
/// Ctrl-S, Ctrl-Q, Ctrl-Z and Ctrl-\ are left out, as the terminal itself acts on them.
const KEYS: [(&str, f64, f64); 10] = [
    ("<Enter>", 8.0, 16.0),
    ("<Down><Up><Tab><Esc>", 4.0, 3.0),
    ("<Left><Right><Home><End><BS><Del>", 2.0, 3.0),
    ("<PageUp><PageDown><S-Tab><Space>", 2.0, 0.7),
    ("/?:jk", 1.5, 0.05),
    ("abcdefghilmnopqrstuvwxyz", 0.7, 0.05),
    ("0123456789+-", 0.3, 0.1),
    ("ABCDEFGHIJKLMNOPQRSTUVWXYZ[]<lt>>.,=*!", 0.15, 0.0),
    (
        "<C-a><C-b><C-c><C-d><C-e><C-f><C-g><C-k><C-l><C-n><C-o><C-p><C-r><C-t><C-u><C-w><C-x><C-y>",
        0.25,
        0.4,
    ),
    ("<F1><F2><F3><F4><F5><F6><F7><F8><F9><F10><Insert><C-Left><C-Right>", 0.2, 0.15),
];
const OFFERED_HERE: f64 = 6.0;
/// This is the weight of a key that is offered elsewhere, that the corpus has, or that has once done
/// something.
const KNOWN: f64 = 3.0;

static USUAL_KEYS: LazyLock<Vec<(Key, f64, f64)>> = LazyLock::new(|| {
    let keys_of = |(line, command, field): (&str, f64, f64)| {
        let strokes = keys_file::strokes_of(line, MAX_STROKES).unwrap_or_default();
        strokes.iter().filter_map(Stroke::key).map(|key| (key, command, field)).collect::<Vec<_>>()
    };
    KEYS.into_iter().flat_map(keys_of).collect()
});

/// One moment of a walk.
pub struct Occasion<'a> {
    pub atlas: &'a Atlas,
    /// This is the experience of this walk, which the atlas does not have yet.
    pub own: &'a Experience,
    pub sight: &'a Sight,
    pub wishes: Wishes,
    pub is_resized: bool,
    pub can_wait: bool,
    pub has_round_trip: bool,
}

impl Occasion<'_> {
    /// The moves that go on with the walk.
    pub fn moves(&self) -> Vec<(Move, f64)> {
        let weigh = |(made, weight): (Move, f64)| {
            let [everywhere, screen, state] = self.outcomes_of(made);
            let effect = match everywhere.changes {
                0 => f64::from(1 + everywhere.tries).powf(-0.8),
                changes => (f64::from(changes) / f64::from(everywhere.tries)).sqrt(),
            };
            let novelty =
                1.0 / (f64::from(1 + state.tries) * f64::from(1 + screen.tries).powf(0.25));
            let safety = [everywhere, screen, state].map(chance_to_go_on).iter().product::<f64>();
            (made, weight * effect * novelty * safety)
        };
        self.candidates().into_iter().map(weigh).collect()
    }

    /// The moves that may end the program, since each way out must put the terminal back.
    pub fn ways_out(&self) -> Vec<(Move, f64)> {
        let weigh = |(made, _): (Move, f64)| {
            let [everywhere, screen, _] = self.outcomes_of(made);
            let ends = made == Move::Key(Key::ctrl('c')) || 2 * everywhere.ends > everywhere.tries;
            (ends && everywhere.hangs == 0).then(|| (made, 1.0 / f64::from(1 + screen.tries)))
        };
        self.candidates().into_iter().filter_map(weigh).collect()
    }

    fn is_field(&self) -> bool {
        let screen = self.sight.shape.screen;
        self.sight.took_text || self.own.is_field(screen) || self.atlas.experience.is_field(screen)
    }

    fn outcomes_of(&self, made: Move) -> [Outcomes; 3] {
        Scope::all(self.sight.shape, self.is_field()).map(|scope| {
            let [all, own] = [&self.atlas.experience, self.own].map(|it| it.of(scope, made));
            Outcomes { tries: all.tries + own.tries, changes: all.changes + own.changes, ..all }
        })
    }

    fn candidates(&self) -> Vec<(Move, f64)> {
        let mut moves = self.keys();
        let is_field = self.is_field();
        let typings = if is_field { TYPINGS.len() } else { 1 };
        moves.extend(
            (0..typings).map(|index| (Move::Typing(index), if is_field { 2.0 } else { 4.0 })),
        );
        moves.extend(is_field.then_some((Move::ShownWord, 5.0)));
        let written = self.atlas.written.len();
        moves.extend((0..written).map(|index| (Move::Written(index), 8.0 / written.max(3) as f64)));
        moves.extend(self.has_round_trip.then_some((Move::Again, 40.0)));
        moves.extend(Resize::ODD.map(|how| (Move::Resize(how), 0.8)));
        moves.extend(self.is_resized.then_some((Move::Resize(Resize::Usual), 25.0)));
        moves.extend(self.can_wait.then_some((Move::Wait, 0.5)));
        let heard =
            Aim::GESTURES.into_iter().filter(|(kind, ..)| kind.check_heard(&self.wishes).is_ok());
        moves.extend(heard.map(|(kind, aim, weight)| (Move::Mouse(kind, aim), weight)));
        if self.wishes.brackets_paste {
            moves.extend(
                (0..PASTES.len())
                    .map(|index| (Move::Paste(index), if is_field { 1.5 } else { 0.4 })),
            );
        }
        moves.extend(self.wishes.reports_focus.then_some((Move::Focus, 0.7)));
        moves
    }

    fn keys(&self) -> Vec<(Move, f64)> {
        let is_field = self.is_field();
        let mut keys: Vec<(Key, f64)> = USUAL_KEYS
            .iter()
            .map(|&(key, command, field)| (key, if is_field { field } else { command }))
            .collect();
        let here = self.sight.offers.iter().map(|key| (key, OFFERED_HERE));
        for (&offered, weight) in self.atlas.offered.iter().map(|key| (key, KNOWN)).chain(here) {
            // A screen may take text at one time and commands at another.
            let weight = if is_field && offered.text().is_some() { weight / 8.0 } else { weight };
            match keys.iter_mut().find(|(key, _)| *key == offered) {
                Some((_, known)) => *known = known.max(weight),
                None => keys.push((offered, weight)),
            }
        }
        let mut moves = Vec::new();
        for (key, weight) in keys {
            let everywhere = self.outcomes_of(Move::Key(key))[0];
            let works = everywhere.changes > 0 && !(is_field && key.text().is_some());
            moves.push((Move::Key(key), if works { weight.max(KNOWN) } else { weight }));
            // Each Esc is waited out.
            moves.extend(
                (works && everywhere.ends < everywhere.changes && key.code != Code::Esc)
                    .then_some((Move::Many(key), if is_field { 1.0 } else { 2.5 })),
            );
        }
        moves
    }
}

/// A hang takes seconds, so one is enough.
fn chance_to_go_on(outcomes: Outcomes) -> f64 {
    let Outcomes { tries, ends, hangs, .. } = outcomes;
    let lost = f64::from(ends + 30 * hangs) / (f64::from(tries) + 0.2);
    (1.0 - lost).max(0.03)
}
