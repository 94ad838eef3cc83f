//! How much each move deserves to be made: by its kind, and by what it has done so far.

use std::sync::LazyLock;

use super::atlas::{Atlas, Experience, Outcomes, Scope};
use super::moves::{Aim, BURSTS, Move, PASTES, Resize, TYPINGS};
use super::pace::Outlook;
use super::stance::rows_moved_by;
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

/// An apt move keeps this much of its effect and of its novelty.
const LEAST_OF_THE_APT: f64 = 0.3;
/// These mostly quit, and a start is dear. So they are first tried at the end of a walk.
const LEAVING: &str = "qQ<C-c><C-d><C-q><C-x><F10>";

static LEAVING_KEYS: LazyLock<Vec<Stroke>> =
    LazyLock::new(|| keys_file::strokes_of(LEAVING, MAX_STROKES).unwrap_or_default());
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
    /// Whether hardly any of the last steps has done anything.
    pub is_stuck: bool,
    /// Whether the walk is one of those that push a selection far, take rows away, and then act.
    pub likes_to_drill: bool,
    /// Whether fewer rows have text than at the start.
    pub has_lost_rows: bool,
    /// Whether bursts, signals and a hangup are tried.
    pub has_events: bool,
    pub has_lost_a_service: bool,
    /// These services may die now, by their places among the session's.
    pub services: Vec<usize>,
    /// This move has set work going, which the next one will interrupt.
    pub starter: Option<Move>,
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
            let aptness = self.aptness_of(made, screen);
            // An apt move matters by what it meets. So it does not grow stale, and may well have
            // done nothing at other times.
            let (effect, novelty) = match aptness > 1.0 {
                true if self.starter.is_some() => (1.0, f64::from(1 + state.tries).powi(-2)),
                true => (effect.max(LEAST_OF_THE_APT), novelty.max(LEAST_OF_THE_APT)),
                false => (effect, novelty),
            };
            (made, weight * effect * novelty * safety * aptness)
        };
        self.candidates().into_iter().map(weigh).collect()
    }

    /// The moves that may end the program, since each way out must put the terminal back.
    pub fn ways_out(&self) -> Vec<(Move, f64)> {
        let weigh = |(made, _): (Move, f64)| {
            let [everywhere, screen, _] = self.outcomes_of(made);
            let is_offered =
                matches!(made, Move::Key(key) if is_leaving(key) && self.is_a_command(key));
            let ends = made == Move::Key(Key::ctrl('c'))
                || 2 * everywhere.ends > everywhere.tries
                || (is_offered && everywhere.tries == 0);
            (ends && everywhere.hangs == 0).then(|| (made, 1.0 / f64::from(1 + screen.tries)))
        };
        let mut moves: Vec<(Move, f64)> = self.candidates().into_iter().filter_map(weigh).collect();
        let weight = moves.iter().map(|(_, weight)| weight).sum::<f64>().max(0.01);
        let weight = if self.starter.is_some() { 4.0 * weight } else { weight / 4.0 };
        let events = [Move::HangUp, Move::Terminate].into_iter().filter(|_| self.has_events);
        moves
            .extend(events.filter(|it| self.outcomes_of(*it)[0].hangs == 0).map(|it| (it, weight)));
        moves
    }

    /// Lists the keys that the screen offers and that have never been tried. Signs come first, since
    /// they may mean something only in an empty field.
    pub fn untried_offers(&self) -> Vec<Key> {
        let is_untried =
            |key: &Key| !is_leaving(*key) && self.outcomes_of(Move::Key(*key))[0].tries == 0;
        let mut keys: Vec<Key> = self.sight.offers.iter().copied().filter(is_untried).collect();
        keys.sort_by_key(|key| !key.text().is_some_and(|it| it.is_ascii_punctuation()));
        keys
    }

    /// The moves that are known to set work going here.
    pub fn starters(&self) -> Vec<(Move, f64)> {
        self.candidates()
            .into_iter()
            .filter(|(made, _)| self.sets_work_going(*made) && self.outlook_of(*made).may_aim)
            .collect()
    }

    pub fn outlook_of(&self, made: Move) -> Outlook<'_> {
        let screen = self.sight.shape.screen;
        let mut both = [self.own, &self.atlas.experience].into_iter();
        let key = made.last_key();
        let is_esc = key.is_some_and(|key| key.code == Code::Esc);
        let may_end = key.is_some_and(is_leaving) || matches!(made, Move::HangUp | Move::Terminate);
        let [everywhere, ..] = self.outcomes_of(made);
        Outlook {
            made,
            // One key does as well as its repeats, and gives a shorter session.
            may_aim: !self.is_drilling()
                && !matches!(made, Move::Many(_) | Move::Double(_) | Move::Again),
            aftermath: both.find_map(|it| it.aftermaths.of(screen, made)).filter(|_| !may_end),
            sets_work_going: self.sets_work_going(made),
            is_promising: key.is_some_and(|key| key == Key::ENTER || self.is_a_command(key)),
            needs_time: is_esc || may_end || 2 * everywhere.ends > everywhere.tries,
        }
    }

    /// There is nothing to drill where no key moves a selection.
    pub(super) fn is_drilling(&self) -> bool {
        let may_push = |code: Code| {
            let everywhere = Scope::Everywhere { is_field: false };
            let Outcomes { tries, changes, .. } =
                self.atlas.experience.of(everywhere, Move::Key(Key::plain(code)));
            tries < 4 || changes > 0
        };
        self.likes_to_drill && [Code::Cursor('B'), Code::Char('j')].into_iter().any(may_push)
    }

    pub(super) fn sets_work_going(&self, made: Move) -> bool {
        let both = [self.own, &self.atlas.experience];
        both.iter().any(|it| it.aftermaths.sets_work_going(self.sight.shape.screen, made))
    }

    /// Whether a screen has offered it, and it neither types nor moves here.
    pub(super) fn is_a_command(&self, key: Key) -> bool {
        (self.sight.offers.contains(&key) || self.atlas.offered.contains(&key))
            && !(self.is_field() && key.text().is_some())
            && rows_moved_by(key).is_none()
    }

    pub(super) fn is_field(&self) -> bool {
        let screen = self.sight.shape.screen;
        self.sight.is_in_a_field
            || self.own.is_field(screen)
            || self.atlas.experience.is_field(screen)
    }

    fn outcomes_of(&self, made: Move) -> [Outcomes; 3] {
        Scope::all(self.sight, self.is_field()).map(|scope| {
            let [all, own] = [&self.atlas.experience, self.own].map(|it| it.of(scope, made));
            Outcomes {
                tries: all.tries + own.tries,
                changes: all.changes + own.changes,
                shrinks: all.shrinks + own.shrinks,
                grows: all.grows + own.grows,
                ..all
            }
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
        if self.has_events {
            moves.extend((0..BURSTS.len()).map(|index| (Move::Burst(index), 0.5)));
            moves.extend(self.services.iter().map(|&index| (Move::Kill(index), 3.0)));
        }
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
            // Now and then a key gets the credit for what an earlier one has set going.
            let works =
                everywhere.changes * 6 > everywhere.tries && !(is_field && key.text().is_some());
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

pub(super) fn is_leaving(key: Key) -> bool {
    LEAVING_KEYS.contains(&Stroke::Press(key))
}

/// A hang takes seconds, so one is enough.
fn chance_to_go_on(outcomes: Outcomes) -> f64 {
    let Outcomes { tries, ends, hangs, .. } = outcomes;
    let lost = f64::from(ends + 30 * hangs) / (f64::from(tries) + 0.2);
    (1.0 - lost).max(0.03)
}
