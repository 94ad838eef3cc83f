//! One moment of a walk, and what is known of each move there.

use super::aftermath::{Aftermaths, Place};
use super::atlas::Atlas;
use super::experience::{Experience, Outcomes, Scope, takes_text};
use super::fields::entrance_by;
use super::forbidden::Forbidden;
use super::moves::{Move, is_leaving};
use super::pace::Outlook;
use super::stance::rows_moved_by;
use super::walk::Sight;
use crate::harness::screen::{Key, Wishes};

/// A key that has done nothing in so many tries is taken to do nothing.
pub const ENOUGH_TRIES: u32 = 3;

pub struct Occasion<'a> {
    pub atlas: &'a Atlas,
    /// This is the experience of this walk, which the atlas does not have yet.
    pub own: &'a Experience,
    pub forbidden: &'a Forbidden,
    pub sight: &'a Sight,
    pub is_field: bool,
    pub wishes: Wishes,
    pub can_wait: bool,
    pub can_repeat: bool,
    /// Whether hardly any of the last steps has done anything.
    pub is_stuck: bool,
    /// Whether bursts, signals and a hangup are tried.
    pub has_events: bool,
    pub has_lost_a_service: bool,
    /// These services still run. They go by their places among the session's.
    pub services: Vec<usize>,
    /// This move has set work going, which the next one will interrupt.
    pub starter: Option<Move>,
    /// Whether that is the last to interrupt it.
    pub is_at_last_input: bool,
}

/// What a move has done so far, in this walk and in all earlier ones.
pub struct Record {
    pub in_this_state: Outcomes,
    pub everywhere: Outcomes,
    pub in_this_place: Outcomes,
    pub in_this_stance: Outcomes,
}

impl Occasion<'_> {
    pub fn outcomes_of(&self, made: Move) -> Record {
        let [in_this_state, everywhere, in_this_place, in_this_stance] =
            Scope::all(self.sight, self.is_field)
                .map(|scope| self.atlas.experience.of(scope, made) + self.own.of(scope, made));
        Record { in_this_state, everywhere, in_this_place, in_this_stance }
    }

    pub fn outlook_of(&self, made: Move) -> Outlook<'_> {
        let (key, place) = (made.last_key(), self.place());
        let may_end = key.is_some_and(is_leaving) || matches!(made, Move::HangUp | Move::Terminate);
        let may_aim = !may_end && made.may_start_work();
        let Outcomes { tries, ends, .. } = self.outcomes_of(made).everywhere;
        // Repeats set the same work going, which the next step must not be credited with.
        let alone = match made {
            Move::Many(key) | Move::Double(key) => Move::Key(key),
            _ => made,
        };
        let trust = self.aftermaths_of(alone).trust_in(place, alone);
        let is_promising = |key: Key| {
            key == Key::ENTER || self.is_listed(key) || (self.is_a_command(key) && self.works(key))
        };
        let known = self.experiences().map(|it| it.aftermaths.of(place, made));
        Outlook {
            made,
            may_aim,
            stirs: self.aftermaths_of(made).of(place, made).map(|known| &known.stirs),
            trust: if !may_end && alone.may_start_work() { trust } else { 0.0 },
            is_promising: may_aim && key.is_some_and(is_promising),
            watches: known.iter().flatten().map(|known| known.watches).sum(),
            needs_time: made.is_esc() || may_end || 2 * ends > tries,
            opens_field: key.is_some_and(|key| self.opens_field(key)),
        }
    }

    /// Whether it has a way of doing something, other than being typed.
    pub fn works(&self, key: Key) -> bool {
        let Record { everywhere, in_this_place, .. } = self.outcomes_of(Move::Key(key));
        let telling = if in_this_place.tries < ENOUGH_TRIES { everywhere } else { in_this_place };
        telling.mostly_changes() && !self.is_typed(key)
    }

    /// Whether it is listed here, or offered anywhere and not known to be idle. It neither types nor moves.
    pub fn is_a_command(&self, key: Key) -> bool {
        let is_offered =
            self.sight.offers.loose.contains(&key) || self.atlas.offered.contains(&key);
        let may_work = || self.works(key) || self.outcomes_of(Move::Key(key)).everywhere.tries == 0;
        self.is_listed(key) || (is_offered && self.neither_types_nor_moves(key) && may_work())
    }

    pub fn is_listed(&self, key: Key) -> bool {
        self.sight.offers.listed.contains(&key) && self.neither_types_nor_moves(key)
    }

    pub fn is_typed(&self, key: Key) -> bool {
        self.is_field && key.text().is_some()
    }

    /// Whether text has been taken after it.
    pub fn opens_field(&self, key: Key) -> bool {
        let entrance = entrance_by(self.sight.shape.mode, false, Some(key));
        !self.is_field && takes_text(&self.experiences(), entrance) == Some(true)
    }

    pub fn leads_to(&self, mode: u64, key: Key) -> bool {
        self.experiences().iter().any(|it| it.leads(self.sight.shape.mode, key, mode))
    }

    pub fn experiences(&self) -> [&Experience; 2] {
        [self.own, &self.atlas.experience]
    }

    fn neither_types_nor_moves(&self, key: Key) -> bool {
        !self.is_typed(key) && rows_moved_by(key).is_none()
    }

    /// The atlas has seen more than this walk, if it has seen the move at all.
    fn aftermaths_of(&self, made: Move) -> &Aftermaths {
        let known = &self.atlas.experience.aftermaths;
        if known.of(self.place(), made).is_some() { known } else { &self.own.aftermaths }
    }

    fn place(&self) -> Place {
        Place { mode: self.sight.shape.mode, is_field: self.is_field }
    }
}
