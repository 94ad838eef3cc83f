//! How well a move suits a moment: in the middle of work, behind a selection, or on the way to one.

use super::atlas::Outcomes;
use super::moves::Move;
use super::stance::{Stance, rows_moved_by};
use super::weights::{Occasion, is_leaving};
use crate::harness::screen::{Code, Key};

impl Occasion<'_> {
    /// Tells how well a move suits this moment, where 1 is as well as any.
    pub(super) fn aptness_of(&self, made: Move, on_this_screen: Outcomes) -> f64 {
        if let Some(starter) = self.starter {
            return self.aptness_to_interrupt(made, starter);
        }
        if self.sight.stance != Stance::Free {
            let aptness = self.aptness_behind_a_selection(made, on_this_screen);
            return if self.is_drilling() { aptness.powi(2) } else { aptness };
        }
        let is_to_push = self.is_drilling() && !self.is_field();
        let is_a_command =
            made.last_key().is_some_and(|key| key == Key::ENTER || self.is_a_command(key));
        match made {
            _ if self.has_lost_a_service && is_a_command => 4.0,
            // The screen seldom shows a death, which is no reason to give it up.
            Move::Kill(_) => 1.5,
            Move::Key(key)
                if key.code == Code::Esc
                    && (self.is_stuck || (self.is_drilling() && self.has_lost_rows)) =>
            {
                8.0
            }
            Move::Key(_) if is_to_push && self.has_lost_rows && on_this_screen.grows > 0 => 8.0,
            Move::Many(key) if is_to_push && rows_moved_by(key) > Some(0) => 20.0,
            Move::Key(key) if is_to_push && rows_moved_by(key) > Some(0) => 3.0,
            _ if is_to_push => 0.5,
            Move::Key(_) | Move::Typing(_) if self.sets_work_going(made) => 3.0,
            _ => 1.0,
        }
    }

    /// Only a move of one stroke comes at the moment that is aimed at.
    fn aptness_to_interrupt(&self, made: Move, starter: Move) -> f64 {
        match made {
            Move::Key(key) if is_leaving(key) => 0.2,
            Move::Key(key) if key.code == Code::Esc || Some(key) == starter.last_key() => 2.0,
            Move::Key(key) if self.is_a_command(key) => 2.0,
            Move::Key(key) if key == Key::ENTER || matches!(key.code, Code::Cursor('A' | 'B')) => {
                1.1
            }
            Move::Key(_) => 0.5,
            Move::Resize(_) => 2.5,
            Move::Kill(_) => 10.0,
            Move::Mouse(..) | Move::Paste(_) | Move::Focus => 0.2,
            _ => 0.02,
        }
    }

    fn aptness_behind_a_selection(&self, made: Move, on_this_screen: Outcomes) -> f64 {
        let moves_selection = match made {
            Move::Key(key) | Move::Many(key) | Move::Double(key) => rows_moved_by(key).is_some(),
            _ => matches!(made, Move::Mouse(..) | Move::Resize(_) | Move::Burst(_)),
        };
        let is_field = self.is_field();
        match (self.sight.stance, made) {
            _ if moves_selection => 0.1,
            (_, Move::Key(key)) if is_leaving(key) => 0.3,
            // A word of the screen leaves some rows, where nonsense leaves none.
            (Stance::Pushed, Move::ShownWord) if !self.sight.took_text => 12.0,
            (_, Move::Key(Key::ENTER)) if self.sight.took_text => 12.0,
            (Stance::Pushed, Move::Key(_)) if on_this_screen.shrinks > 0 && !is_field => 4.0,
            (Stance::Pushed, Move::Key(key)) if key.code == Code::Char('/') && !is_field => 8.0,
            (Stance::Pushed, Move::Key(key))
                if self.is_a_command(key)
                    || matches!(key.code, Code::Tab | Code::Cursor(_)) && !is_field =>
            {
                1.5
            }
            // These would bring the rows back.
            (Stance::Cornered, Move::Key(key))
                if [Code::Esc, Code::Char('/')].contains(&key.code) =>
            {
                1.0
            }
            (Stance::Cornered, Move::Key(key)) if key == Key::ENTER || self.is_a_command(key) => {
                4.0
            }
            _ => 0.6,
        }
    }
}
