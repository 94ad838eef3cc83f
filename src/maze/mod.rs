//! The seeded maze game and its `draw` command.
//!
//! Public only for this package's binaries, tests and benchmarks: **not part of the stable API**.

mod command;
pub mod draw;
mod echo;
mod game;
pub mod generate;
mod grid;
mod rng;
pub mod search;
mod wall_list;

pub use command::run;
pub use echo::Echo;
pub use grid::{Cell, Direction, Maze, Wall};
pub use rng::Rng;

/// The maze that the game opens with and that `draw` defaults to.
const FIRST_ROWS: usize = 6;
const FIRST_COLS: usize = 10;
const FIRST_SEED: u64 = 2026;

/// A number with its noun, as in `1 move` and `2 moves`.
struct Count(usize, &'static str);

impl std::fmt::Display for Count {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Count(1, noun) => write!(out, "1 {noun}"),
            Count(many, noun) => write!(out, "{many} {noun}s"),
        }
    }
}
