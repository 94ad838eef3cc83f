//! Chooses which text of a frame to write: only what has changed, unless it reads better whole.

use std::ops::Range;

use super::letters::{has_a_word, is_letter, is_letter_or_digit};
use super::moves::Move;
use crate::harness::golden::frame::{Frame, characters_in};

/// A frame of no more rows and characters than these is small.
const SMALL_HEIGHT: usize = 4;
const SMALL_LENGTH: usize = 100;
/// A frame is whole too if no more rows than these could be left out, and none has a word.
const FEW_ROWS: usize = 5;
/// Among rows of text, fewer blank ones than this are written as empty lines.
pub const MANY_BLANKS: usize = 3;
const MOST_MOVES: usize = 3;
/// So many of the same blank or line part a title from what stands beside it.
const GAP: usize = 3;

/// How the text of one frame becomes that of the next.
#[derive(Default)]
pub struct Edits {
    pub moves: Vec<Move>,
    /// The row of the title, and the column from which it has changed.
    pub beside_title: Option<(usize, usize)>,
    /// The rows to write anew.
    pub runs: Vec<Range<usize>>,
}

impl Edits {
    /// Returns `None` if `new` is best written whole. The moves are applied to `old`.
    pub fn between(old: &mut Frame, new: &Frame) -> Option<Self> {
        if is_small(new) {
            return None;
        }
        let mut edits = Self::default();
        while edits.moves.len() < MOST_MOVES
            && let Some(found) = Move::between(old, new)
        {
            found.apply_to(old);
            edits.moves.push(found);
        }
        let rows = 0..old.rows.len().max(new.rows.len());
        let title = rows.clone().find(|&row| has_a_word(new.text(row)));
        edits.beside_title =
            title.and_then(|row| Some((row, change_beside_title(old.text(row), new.text(row))?)));
        let is_changed = |row: &usize| {
            old.text(*row) != new.text(*row)
                && edits.beside_title.is_none_or(|(title, _)| title != *row)
        };
        let changed: Vec<usize> = rows.clone().filter(is_changed).collect();
        let has_text = |row: &usize| !new.text(*row).is_empty();
        let kept: Vec<usize> = rows.filter(|row| has_text(row) && !is_changed(row)).collect();
        let is_mostly_new = changed.iter().copied().filter(has_text).count() >= 2 * kept.len();
        if is_mostly_new {
            // It is in one piece, less a title or a footer that has stayed.
            let piece = *changed.first()?..changed.last()? + 1;
            edits.beside_title.take_if(|(row, _)| piece.contains(row));
            edits.runs.push(piece);
        } else {
            let is_joined = |row: &usize, next: &usize| {
                next - row <= MANY_BLANKS && !(row + 1..*next).any(|it| has_text(&it))
            };
            edits.runs =
                changed.chunk_by(is_joined).map(|run| run[0]..run[run.len() - 1] + 1).collect();
        }
        let is_left_out = |row: &&usize| !is_mostly_new || !edits.runs[0].contains(*row);
        let spares_words = kept.iter().filter(is_left_out).any(|&row| has_a_word(new.text(row)));
        (spares_words || (!is_mostly_new && kept.len() > FEW_ROWS)).then_some(edits)
    }
}

fn is_small(frame: &Frame) -> bool {
    let height = frame.text_height();
    height <= SMALL_HEIGHT
        && (0..height).map(|row| frame.text(row).chars().count()).sum::<usize>() <= SMALL_LENGTH
}

/// The column after a gap, if a row has changed only from there on and has words before it.
/// A clock in a title bar then does not repeat the title in every frame.
fn change_beside_title(old: &str, new: &str) -> Option<usize> {
    if old == new || new.ends_with(' ') {
        return None;
    }
    let width = old.chars().count().max(new.chars().count());
    let pairs = characters_in(old, 0..width).zip(characters_in(new, 0..width));
    let same: Vec<char> = pairs.take_while(|(old, new)| old == new).map(|(same, _)| same).collect();
    let is_gap = |gap: &[char]| !is_letter_or_digit(gap[0]) && gap.iter().all(|it| *it == gap[0]);
    let gap = same.windows(GAP).rposition(is_gap)?;
    same[..gap].iter().any(|character| is_letter(*character)).then_some(gap + GAP)
}
