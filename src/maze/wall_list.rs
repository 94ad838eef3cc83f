//! The list of standing walls, from which the nth can be taken in logarithmic time.

use super::{Direction, Maze, Wall};

/// How many groups of one level make a group of the next.
const FAN_OUT: usize = 16;
/// The sides of 32 cells share a word.
const WORD_BITS: usize = 64;

/// A bit for each wall, under a tree of counts. Removing from a `Vec` would be quadratic.
pub struct WallList {
    standing: Vec<u64>,
    /// From the top level down to single words: the walls before each member of a group.
    before: Vec<Vec<[u32; FAN_OUT]>>,
    len: usize,
}

impl WallList {
    pub fn of(maze: &Maze) -> Self {
        let standing = standing_bits(maze);
        let mut counts: Vec<u32> = standing.iter().map(|word| word.count_ones()).collect();
        let mut before = Vec::new();
        while counts.len() != 1 {
            let (groups, totals) = counts.chunks(FAN_OUT).map(running_totals).unzip();
            before.insert(0, groups);
            counts = totals;
        }
        Self { standing, before, len: counts[0] as usize }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Removes the wall at `index`; the rest keep their order.
    pub fn take(&mut self, index: usize) -> Wall {
        let mut index = index as u32;
        let mut node = 0;
        for level in &mut self.before {
            let group = &mut level[node];
            let member = group.iter().filter(|&&before| before <= index).count() - 1;
            let skipped = group[member];
            for before in group {
                *before -= u32::from(*before > index);
            }
            index -= skipped;
            node = node * FAN_OUT + member;
        }
        let word = &mut self.standing[node];
        let bit = (0..index).fold(*word, |rest, _| rest & (rest - 1)).trailing_zeros();
        *word -= 1 << bit;
        self.len -= 1;
        Wall((node * WORD_BITS) as u32 + bit)
    }
}

/// Bit n is set where `Wall(n)` is an inner wall that stands.
fn standing_bits(maze: &Maze) -> Vec<u64> {
    let mut words = vec![0; (2 * maze.cells()).div_ceil(WORD_BITS)];
    for row in 0..maze.rows() {
        for col in 0..maze.cols() {
            let cell = maze.cell_at(row, col);
            let stands =
                |inner: bool, side| u64::from(inner) & u64::from(!maze.has_door(cell, side));
            let right = stands(col + 1 != maze.cols(), Direction::Right);
            let down = stands(row + 1 != maze.rows(), Direction::Down);
            words[2 * cell / WORD_BITS] += (right + 2 * down) << (2 * cell % WORD_BITS);
        }
    }
    words
}

/// The sum of the counts before each one, and the sum of all.
fn running_totals(counts: &[u32]) -> ([u32; FAN_OUT], u32) {
    let mut before = [u32::MAX; FAN_OUT];
    let mut total = 0;
    for (slot, count) in before.iter_mut().zip(counts) {
        *slot = total;
        total += count;
    }
    (before, total)
}
