//! The searches from the start to the goal, and the predecessors they leave.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::{Cell, Direction, Maze};

/// A way to search a maze.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Search {
    /// The newest cell of the frontier goes next
    Dfs,
    /// The oldest goes next, which finds a shortest way
    Bfs,
    /// The one nearest the goal goes next
    Greedy,
    /// One walker tries down, right, up and left, and steps back at dead ends
    Backtracking,
}

impl Search {
    /// Searches until the goal is reached.
    pub fn run(self, maze: &Maze) -> Predecessors<'_> {
        match self {
            Self::Dfs => spread(maze, Newest::default()),
            Self::Bfs => spread(maze, Oldest::default()),
            Self::Greedy => spread(maze, Nearest::to_goal_of(maze)),
            Self::Backtracking => backtrack(maze),
        }
    }
}

/// The one loop behind dfs, bfs and greedy.
fn spread(maze: &Maze, mut frontier: impl Frontier) -> Predecessors<'_> {
    let mut found = Predecessors::of_start(maze);
    frontier.add(Maze::START);
    while let Some(cell) = frontier.take() {
        for side in found.doors_onward(cell) {
            let next = maze.beside(cell, side);
            if !found.reached(next) {
                found.enter(next, side);
                if next == maze.goal() {
                    return found;
                }
                frontier.add(next);
            }
        }
    }
    found
}

/// The cells that are reached but have not yet looked through their doors.
trait Frontier {
    fn add(&mut self, cell: Cell);
    fn take(&mut self) -> Option<Cell>;
}

type Newest = Vec<Cell>;

impl Frontier for Newest {
    fn add(&mut self, cell: Cell) {
        self.push(cell);
    }

    fn take(&mut self) -> Option<Cell> {
        self.pop()
    }
}

type Oldest = VecDeque<Cell>;

impl Frontier for Oldest {
    fn add(&mut self, cell: Cell) {
        self.push_back(cell);
    }

    fn take(&mut self) -> Option<Cell> {
        self.pop_front()
    }
}

struct Nearest<'a> {
    maze: &'a Maze,
    /// The greatest row plus column is nearest the goal; the oldest wins among equals.
    heap: BinaryHeap<(u32, Reverse<u32>, u32)>,
    added: u32,
}

impl<'a> Nearest<'a> {
    fn to_goal_of(maze: &'a Maze) -> Self {
        Self { maze, heap: BinaryHeap::new(), added: 0 }
    }
}

impl Frontier for Nearest<'_> {
    fn add(&mut self, cell: Cell) {
        let (row, col) = self.maze.position(cell);
        self.heap.push(((row + col) as u32, Reverse(self.added), cell as u32));
        self.added += 1;
    }

    fn take(&mut self) -> Option<Cell> {
        self.heap.pop().map(|(_, _, cell)| cell as Cell)
    }
}

/// Cells stay visited after a step back: unmarking them finds the same way in exponential time.
fn backtrack(maze: &Maze) -> Predecessors<'_> {
    use Direction::{Down, Left, Right, Up};
    let mut found = Predecessors::of_start(maze);
    let mut walker = Some(Maze::START);
    while let Some(cell) = walker.filter(|&cell| cell != maze.goal()) {
        let onward = [Down, Right, Up, Left]
            .into_iter()
            .find(|&side| maze.has_door(cell, side) && !found.reached(maze.beside(cell, side)));
        walker = match onward {
            Some(side) => {
                found.enter(maze.beside(cell, side), side);
                Some(maze.beside(cell, side))
            }
            None => found.of(cell),
        };
    }
    found
}

/// What a search found: for each cell it reached, the cell it came from.
pub struct Predecessors<'a> {
    maze: &'a Maze,
    /// For each cell: 0 if not reached, else the bit of the side that leads back.
    back: Vec<u8>,
}

impl<'a> Predecessors<'a> {
    /// Marks the start as reached with a bit that is no side.
    const NO_WAY_BACK: u8 = 16;

    fn of_start(maze: &'a Maze) -> Self {
        let mut back = vec![0; maze.cells()];
        back[Maze::START] = Self::NO_WAY_BACK;
        Self { maze, back }
    }

    fn enter(&mut self, cell: Cell, heading: Direction) {
        self.back[cell] = heading.opposite().bit();
    }

    /// A cell's doors in compass order, less the one it was entered by.
    fn doors_onward(&self, cell: Cell) -> impl Iterator<Item = Direction> + use<> {
        Direction::each(self.maze.open_sides(cell) & !self.back[cell])
    }

    /// The side of `cell` on which its predecessor lies.
    pub fn side_back(&self, cell: Cell) -> Option<Direction> {
        Direction::each(self.back[cell]).next()
    }

    /// The predecessor of `cell`; the start has none.
    pub fn of(&self, cell: Cell) -> Option<Cell> {
        self.side_back(cell).map(|side| self.maze.beside(cell, side))
    }

    /// Whether the search got to `cell`.
    pub fn reached(&self, cell: Cell) -> bool {
        self.back[cell] != 0
    }

    /// How many cells the search got to, the start included.
    pub fn reached_count(&self) -> usize {
        self.back.iter().filter(|&&back| back != 0).count()
    }

    /// The way's cells from the goal back to the start.
    pub fn way_back(&self) -> impl Iterator<Item = Cell> {
        std::iter::successors(Some(self.maze.goal()), |&cell| self.of(cell))
    }

    /// The way's cells from the start to the goal.
    pub fn way(&self) -> Vec<Cell> {
        // Sized first, since a vector that doubles as it grows would break the memory limit.
        let mut way = vec![Maze::START; self.way_back().count()];
        for (slot, cell) in way.iter_mut().rev().zip(self.way_back()) {
            *slot = cell;
        }
        way
    }

    /// The length of the way.
    pub fn moves(&self) -> usize {
        self.way_back().count() - 1
    }
}
