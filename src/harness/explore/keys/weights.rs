//! How much each move deserves to be made: by its kind, and by what it has done so far.

use std::sync::LazyLock;

use super::experience::{Outcomes, Scope};
use super::moves::{Aim, BURSTS, Move, PASTES, Resize, TYPINGS, is_leaving};
use super::occasion::{Occasion, Record};
use crate::harness::corpus::keys_file::{self, MAX_STROKES};
use crate::harness::screen::{Code, Key};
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
const LISTED_HERE: f64 = 6.0;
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

pub type Weighted = Vec<(Move, f64)>;

impl Occasion<'_> {
    /// The moves of a walk that is after nothing in particular.
    pub fn wanderings(&self) -> Weighted {
        let weigh = |(made, weight): (Move, f64)| {
            let Record { everywhere, in_this_place: place, in_this_state: state, .. } =
                self.outcomes_of(made);
            let effect = match everywhere.changes {
                0 => 1.0 / f64::from(1 + everywhere.tries),
                changes => (f64::from(changes) / f64::from(everywhere.tries)).sqrt(),
            };
            let novelty =
                1.0 / (f64::from(1 + state.tries) * f64::from(1 + place.tries).powf(0.25));
            let safety = [everywhere, place, state].map(chance_to_go_on).iter().product::<f64>();
            // Where nothing answers, Esc does not grow stale.
            let is_urged = self.is_stuck && made == Move::Key(Key::plain(Code::Esc));
            (made, weight * safety * if is_urged { 0.8 } else { effect * novelty })
        };
        self.candidates().into_iter().map(weigh).collect()
    }

    /// The moves that may end the program, since each way out must put the terminal back.
    pub fn ways_out(&self) -> Weighted {
        let weigh = |(made, _): (Move, f64)| {
            let Record { everywhere, in_this_place: place, .. } = self.outcomes_of(made);
            let is_offered =
                matches!(made, Move::Key(key) if is_leaving(key) && self.is_a_command(key));
            let ends = made == Move::Key(Key::ctrl('c'))
                || 2 * everywhere.ends > everywhere.tries
                || (is_offered && everywhere.tries == 0);
            (ends && everywhere.hangs == 0).then(|| (made, 1.0 / f64::from(1 + place.tries)))
        };
        let mut moves: Weighted = self.candidates().into_iter().filter_map(weigh).collect();
        let weight = moves.iter().map(|(_, weight)| weight).sum::<f64>().max(0.01);
        let weight = if self.starter.is_some() { 20.0 * weight } else { weight / 4.0 };
        for event in self.events() {
            let Record { everywhere, in_this_state: state, .. } = self.outcomes_of(event);
            // A death at rest shows only in what follows, and leaves the way out still to be taken.
            let is_death_at_rest = matches!(event, Move::Kill(_)) && self.starter.is_none();
            let liking = if is_death_at_rest { 6.0 } else { 1.0 / f64::from(1 + state.tries) };
            moves.extend((everywhere.hangs == 0).then_some((event, weight * liking)));
        }
        moves
    }

    /// Lists what may befall the program at the end of a walk.
    fn events(&self) -> impl Iterator<Item = Move> {
        let deaths = self.services.iter().map(|&index| Move::Kill(index));
        [Move::HangUp, Move::Terminate].into_iter().chain(deaths).filter(|_| self.has_events)
    }

    /// Tells how many of those have come at this moment of some work.
    pub fn events_at(&self, moment: u64) -> u32 {
        self.events().map(|event| self.atlas.experience.of(Scope::State(moment), event).tries).sum()
    }

    /// Lists all the moves that can be made here, each with the weight of its kind.
    pub fn candidates(&self) -> Weighted {
        let mut moves = self.keys();
        let is_field = self.is_field;
        let typings = if is_field { TYPINGS.len() } else { 1 };
        moves.extend(
            (0..typings).map(|index| (Move::Typing(index), if is_field { 2.0 } else { 4.0 })),
        );
        moves.extend(is_field.then_some((Move::ShownWord, 5.0)));
        let written = self.atlas.written.len();
        moves.extend((0..written).map(|index| (Move::Written(index), 8.0 / written.max(3) as f64)));
        moves.extend(self.can_repeat.then_some((Move::Again, 25.0)));
        moves.extend(Resize::ODD.map(|how| (Move::Resize(how), 0.8)));
        moves.extend(self.sight.is_resized.then_some((Move::Resize(Resize::Usual), 25.0)));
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
        let bursts = (0..BURSTS.len()).filter(|_| self.has_events);
        let is_new = |made: Move| self.outcomes_of(made).everywhere.tries == 0;
        moves.extend(bursts.map(Move::Burst).map(|it| (it, if is_new(it) { 2.0 } else { 0.5 })));
        moves
    }

    fn keys(&self) -> Weighted {
        let is_field = self.is_field;
        let mut keys: Vec<(Key, f64)> = USUAL_KEYS
            .iter()
            .map(|&(key, command, field)| (key, if is_field { field } else { command }))
            .collect();
        let here = self.sight.offers.listed.iter().map(|key| (key, LISTED_HERE));
        let others = self.atlas.offered.iter().chain(&self.sight.offers.loose);
        for (&offered, weight) in others.map(|key| (key, KNOWN)).chain(here) {
            // A screen may take text at one time and commands at another.
            let weight = if is_field && offered.text().is_some() { weight / 8.0 } else { weight };
            match keys.iter_mut().find(|(key, _)| *key == offered) {
                Some((_, known)) => *known = known.max(weight),
                None => keys.push((offered, weight)),
            }
        }
        let mut moves = Vec::new();
        for (key, weight) in keys {
            let (everywhere, works) =
                (self.outcomes_of(Move::Key(key)).everywhere, self.works(key));
            let weight =
                if is_leaving(key) && everywhere.tries == 0 { weight / 10.0 } else { weight };
            moves.push((Move::Key(key), if works { weight.max(KNOWN) } else { weight }));
            let is_doubled = works && self.has_events && self.is_a_command(key) && !is_leaving(key);
            moves.extend(is_doubled.then_some((Move::Double(key), 0.4)));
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
