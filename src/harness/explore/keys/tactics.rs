//! The moves of a walk that is after something: in the middle of work, behind a selection, or on its
//! way back to where it can go on. Each list prefers what has been tried least in such a moment.

use std::ops::Add;

use super::aftermath::worth_of_work;
use super::experience::Outcomes;
use super::moves::{Move, NONSENSE, RUBBING_OUT, Resize, is_leaving};
use super::occasion::{ENOUGH_TRIES, Occasion};
use super::offers::{Offers, is_sign};
use super::pace::Outlook;
use super::stance::{Stance, rows_moved_by};
use super::weights::Weighted;
use crate::harness::screen::{Code, Key};
use crate::harness::transcript::Stroke;

impl Occasion<'_> {
    /// The keys that the screen offers and that have not been tried.
    pub fn untried_offers(&self) -> Weighted {
        let Offers { listed, loose } = &self.sight.offers;
        let weigh = |key: Key| {
            let record = self.outcomes_of(Move::Key(key));
            let is_listed = listed.contains(&key);
            let earlier = if is_listed { record.in_this_place } else { record.everywhere };
            let is_untried = earlier.tries == 0 && record.in_this_state.tries == 0;
            let is_typed = self.sight.took_text && key.text().is_some();
            let urgency = match key.text() {
                // These open a field, after which the others may find less to work on.
                Some('/' | ':') if !self.is_field => 1e-3,
                // A sign may mean something only in an empty field, and mostly brings help.
                Some('?') => 1e9,
                _ if is_sign(key) => 1e6,
                _ if is_listed => 1e3,
                _ => 1.0,
            };
            (is_untried
                && !is_typed
                && !is_leaving(key)
                && self.forbidden.allows(&[Stroke::Press(key)]))
            .then_some((Move::Key(key), urgency))
        };
        listed.iter().chain(loose).copied().filter_map(weigh).collect()
    }

    /// The moves that are known to set work going here.
    pub fn starters(&self) -> Weighted {
        self.weighed(|made| match self.outlook_of(made) {
            Outlook { may_aim: true, stirs: Some(stirs), trust, .. } => {
                // Enter may do nothing while a field is empty.
                let here = self.outcomes_of(made).in_this_state;
                let chance = (f64::from(here.changes) + 0.3) / f64::from(1 + here.tries);
                trust.powi(2) * worth_of_work(stirs) * chance
            }
            _ => 0.0,
        })
    }

    /// Only a move of one stroke comes at the moment that is aimed at.
    pub fn interruptions(&self, starter: Move) -> Weighted {
        let sizes = Resize::ODD.map(|how| self.outcomes_of(Move::Resize(how)).in_this_state);
        let resizes = sizes.into_iter().fold(Outcomes::default(), Outcomes::add);
        self.weighed(|made| {
            let liking = match made {
                // A walk ends with these in any case.
                Move::Key(key) if is_leaving(key) => 0.0,
                Move::Key(key) if key.code == Code::Esc || Some(key) == starter.last_key() => 3.0,
                Move::Key(key) if matches!(key.code, Code::Cursor('A' | 'B')) => 1.0,
                Move::Key(key) => 3.0 * self.likeliness_to_act(key).max(0.002),
                // One size will do as well as another here.
                Move::Resize(_) => return 0.6 * freshness(resizes),
                Move::Mouse(..) | Move::Paste(_) | Move::Focus => 0.03,
                Move::Typing(0) if self.is_field => 1.0,
                _ => 0.0,
            };
            let timeliness = match self.outlook_of(made).ends_interrupting() {
                true if self.is_at_last_input => 10.0,
                true => 0.01,
                false => 1.0,
            };
            liking * timeliness * freshness(self.outcomes_of(made).in_this_state)
        })
    }

    /// The next moves of a drill: push the selection down, take rows or its mark away, and act.
    pub fn drill(&self) -> Weighted {
        match self.sight.stance {
            Stance::Free => self.pushes(),
            // A word of the screen leaves some rows, where nonsense leaves none.
            _ if self.is_field && !self.sight.took_text => {
                vec![(Move::ShownWord, 5.0), (NONSENSE, 1.0)]
            }
            Stance::Pushed if self.is_field => vec![(Move::Key(Key::ENTER), 1.0)],
            Stance::Pushed => self.cornerings(),
            Stance::Cornered { .. } => self.actions(),
        }
    }

    /// A program mostly mends a stale selection at the first key, so each is tried as the first.
    pub fn actions(&self) -> Weighted {
        self.weighed(|made| {
            let liking = match made {
                Move::Key(Key::ENTER) if self.sight.took_text => return 10.0,
                // These would bring the rows back.
                Move::Key(key)
                    if key.code == Code::Esc
                        || self.sight.stance == Stance::Cornered { by: Some(key) } =>
                {
                    0.1
                }
                Move::Key(key) if self.opens_field(key) => 0.3,
                Move::Key(key) => self.likeliness_to_act(key),
                _ => 0.0,
            };
            // An earlier try may have met no stale selection, so it settles little.
            liking * freshness(self.outcomes_of(made).in_this_stance).sqrt()
        })
    }

    /// The moves that may call on a service.
    pub fn commands(&self) -> Weighted {
        self.weighed(|made| match made {
            Move::Key(key) => self.likeliness_to_act(key),
            Move::Typing(_) if made.last_key() == Some(Key::ENTER) => 1.0,
            _ => 0.0,
        })
    }

    /// The moves that may undo a small window, an open field or a loss of rows, or lead to the mode `home`.
    pub fn ways_back(&self, home: u64) -> Weighted {
        if self.sight.is_resized {
            return vec![(Move::Resize(Resize::Usual), 1.0)];
        }
        self.weighed(|made| {
            let Outcomes { tries, recovers, .. } = self.outcomes_of(made).in_this_place;
            let hope = match made {
                Move::Key(key) if is_leaving(key) => return 0.0,
                Move::Key(key) if self.leads_to(home, key) => return 5.0,
                Move::Key(key) if key.code == Code::Esc => 1.0,
                Move::Key(Key::ENTER) | RUBBING_OUT if self.is_field => 0.5,
                // A filter may only be cleared by entering an empty one.
                Move::Key(key) if self.opens_field(key) => 0.2 * f64::from(1 + tries),
                Move::Key(key) if self.is_listed(key) => 0.3,
                Move::Key(_) if !self.is_field => 0.0,
                _ => return 0.0,
            };
            ((hope + f64::from(recovers)) / f64::from(1 + tries)).powi(2)
        })
    }

    fn pushes(&self) -> Weighted {
        let all = [Code::Cursor('B'), Code::Char('j'), Code::Numbered(6), Code::Cursor('F')];
        let weigh = |key: Key| {
            let [alone, many] = [Move::Key(key), Move::Many(key)].map(|it| self.outcomes_of(it));
            let Outcomes { tries, changes, .. } = alone.in_this_place + many.in_this_place;
            let is_idle = changes == 0 && tries >= ENOUGH_TRIES;
            let chance = (f64::from(changes) + 0.3) / f64::from(1 + tries);
            (!is_idle && !self.is_typed(key)).then_some((Move::Many(key), chance))
        };
        all.into_iter().map(Key::plain).filter_map(weigh).collect()
    }

    fn cornerings(&self) -> Weighted {
        self.weighed(|made| {
            let hope = match made {
                Move::Key(key) if is_leaving(key) || rows_moved_by(key).is_some() => return 0.0,
                Move::Key(key) if self.opens_field(key) => {
                    return self.likeliness_to_act(key).max(0.3);
                }
                Move::Key(key) if key.code == Code::Char('/') => 1.0,
                Move::Key(key) if matches!(key.code, Code::Tab | Code::Cursor('C' | 'D')) => 0.5,
                Move::Key(key) => self.likeliness_to_act(key),
                _ => return 0.0,
            };
            let Outcomes { tries, corners, .. } = self.outcomes_of(made).in_this_stance;
            ((hope + f64::from(corners)) / f64::from(1 + tries)).powi(2)
        })
    }

    fn likeliness_to_act(&self, key: Key) -> f64 {
        match key {
            _ if is_leaving(key) => 0.0,
            _ if self.is_listed(key) => 1.0,
            Key::ENTER => {
                if self.works(key) {
                    1.0
                } else {
                    0.3
                }
            }
            // A page of help has named it, since data hardly ever reads like a key with Ctrl or Alt.
            _ if key.modifiers.bits() != 0 && self.atlas.offered.contains(&key) => 0.7,
            _ if self.is_a_command(key) || self.works(key) => {
                if self.sight.offers.listed.is_empty() { 0.2 } else { 0.03 }
            }
            _ => 0.0,
        }
    }

    fn weighed(&self, weight_of: impl Fn(Move) -> f64) -> Weighted {
        let all = self.candidates().into_iter().map(|(made, _)| (made, weight_of(made)));
        all.filter(|(_, weight)| *weight > 0.0).collect()
    }
}

fn freshness(outcomes: Outcomes) -> f64 {
    f64::from(1 + outcomes.tries).powi(-3)
}
