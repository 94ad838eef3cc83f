//! The text picture.

use std::io::{self, Write};

use super::{Scene, name_of};
use crate::maze::search::Predecessors;
use crate::maze::{Cell, Count, Direction, Maze};

/// Writes the picture with no walker and, after a search, a line of its figures.
pub fn write(scene: &Scene, out: &mut dyn Write) -> io::Result<()> {
    Picture { shaded: scene.shaded(), ..Picture::new(scene.maze, scene.found()) }
        .write(None, out)?;
    let Some((search, found)) = &scene.solved else { return Ok(()) };
    let moves = Count(found.moves(), "move");
    let cells = Count(found.reached_count(), "cell");
    writeln!(out, "{}: {moves}, {cells} reached.", name_of(*search))
}

/// A maze with the marks that a search left on it.
pub struct Picture<'a> {
    maze: &'a Maze,
    /// For each cell, the set of sides that the way passes through; empty without a search.
    way: Vec<u8>,
    shaded: Option<&'a Predecessors<'a>>,
}

impl<'a> Picture<'a> {
    /// The picture of `maze`, with the way in `found`.
    pub fn new(maze: &'a Maze, found: Option<&'a Predecessors<'a>>) -> Self {
        let mut way = Vec::new();
        if let Some(found) = found {
            way.resize(maze.cells(), 0);
            for cell in found.way_back() {
                if let Some(side) = found.side_back(cell) {
                    way[cell] += side.bit();
                    way[maze.beside(cell, side)] += side.opposite().bit();
                }
            }
        }
        Self { maze, way, shaded: None }
    }

    /// Writes the picture a row of cells at a time.
    pub fn write(&self, walker: Option<Cell>, out: &mut dyn Write) -> io::Result<()> {
        let maze = self.maze;
        // The line through the cells and the line under them; posts and line ends never change.
        let line = [&b"#".repeat(3 * maze.cols() + 1)[..], b"\n"].concat();
        let width = line.len();
        out.write_all(&line)?;
        let mut lines = line.repeat(2);
        for row in 0..maze.rows() {
            let (through, under) = lines.split_at_mut(width);
            let spots = through[1..].chunks_exact_mut(3).zip(under[1..].chunks_exact_mut(3));
            for (cell, (through, under)) in (maze.cell_at(row, 0)..).zip(spots) {
                through[..2].copy_from_slice(self.inside(cell, walker));
                through[2] = self.side(cell, Direction::Right);
                under[..2].fill(self.side(cell, Direction::Down));
            }
            out.write_all(&lines)?;
        }
        Ok(())
    }

    fn way_through(&self, cell: Cell) -> u8 {
        self.way.get(cell).copied().unwrap_or(0)
    }

    fn inside(&self, cell: Cell, walker: Option<Cell>) -> &'static [u8; 2] {
        match cell {
            _ if Some(cell) == walker => b"@ ",
            _ if cell == self.maze.goal() => b"G ",
            Maze::START => b"S ",
            _ if self.way_through(cell) != 0 => b"..",
            _ if self.shaded.is_some_and(|found| found.reached(cell)) => b"~~",
            _ => b"  ",
        }
    }

    fn side(&self, cell: Cell, side: Direction) -> u8 {
        let on_way = self.way_through(cell) & side.bit() != 0;
        // A lookup, since a maze's walls are as hard to predict as a branch can be.
        b"# ."[usize::from(self.maze.has_door(cell, side)) + usize::from(on_way)]
    }
}
