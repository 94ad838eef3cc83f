//! A maze and its solution as text, SVG, PNG or JSON.

pub mod json;
pub mod png;
pub mod shapes;
pub mod svg;
pub mod text;

use super::Maze;
use super::generate::Generator;
use super::search::{Predecessors, Search};

/// All that one drawing shows.
pub struct Scene<'a> {
    /// The maze.
    pub maze: &'a Maze,
    /// The seed it was made from.
    pub seed: u64,
    /// How it was made.
    pub generator: Generator,
    /// The search that was run, if any, and what it found.
    pub solved: Option<(Search, Predecessors<'a>)>,
    /// Whether to shade the cells that the search reached.
    pub shade_reached: bool,
}

impl<'a> Scene<'a> {
    fn found(&self) -> Option<&Predecessors<'a>> {
        self.solved.as_ref().map(|(_, found)| found)
    }

    /// The search whose reached cells are to be shaded.
    fn shaded(&self) -> Option<&Predecessors<'a>> {
        if self.shade_reached { self.found() } else { None }
    }
}

/// What the command line calls a generator or a search.
fn name_of(choice: impl clap::ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
