//! The two ways to make a maze from a seed. The rules fix every random draw.

use super::wall_list::WallList;
use super::{Cell, Direction, Maze, Rng, Wall};

/// A way to make a maze.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Generator {
    /// A random walk, then extra doors that make loops
    Walk,
    /// Cells joined across shuffled walls: one way between any two
    Kruskal,
}

impl Generator {
    /// The maze of that size and seed.
    pub fn generate(self, rows: usize, cols: usize, seed: u64) -> Maze {
        let mut maze = Maze::walled(rows, cols);
        let mut rng = Rng::new(seed);
        match self {
            Self::Walk => {
                carve(&mut maze, &mut rng);
                open_extra_doors(&mut maze, &mut rng);
            }
            Self::Kruskal => join_across_shuffled_walls(&mut maze, &mut rng),
        }
        maze
    }
}

/// Every count of choices, 1 to 4, divides this, so a draw below it stands for `below(count)`.
const DRAWS: usize = 12;

/// The side to take, by the set of sides with an unvisited neighbour and the draw.
static CHOICE: std::sync::LazyLock<[[Direction; DRAWS]; 16]> = std::sync::LazyLock::new(|| {
    std::array::from_fn(|sides| {
        let choices: Vec<Direction> = Direction::each(sides as u8).collect();
        let mut in_turn = choices.into_iter().cycle();
        std::array::from_fn(|_| in_turn.next().unwrap_or(Direction::Up))
    })
});

/// The walk's first step: a random trail that visits every cell and steps back at dead ends.
pub fn carve(maze: &mut Maze, rng: &mut Rng) {
    // A rim of visited spots around the cells saves asking where the border is.
    let width = maze.cols() + 1;
    let mut unvisited = vec![0u8; (maze.rows() + 2) * width];
    for row in unvisited[width..].chunks_mut(width).take(maze.rows()) {
        row[..maze.cols()].fill(1);
    }
    let choice = &*CHOICE;
    let strides = Direction::strides(width);
    let mut cell = Maze::START;
    let mut spot = width;
    let mut trail: Vec<(u32, u32)> = Vec::new();
    loop {
        unvisited[spot] = 0;
        let sides = unvisited[spot - width]
            + 2 * unvisited[spot + 1]
            + 4 * unvisited[spot + width]
            + 8 * unvisited[spot - 1];
        if sides == 0 {
            let Some(earlier) = trail.pop() else { return };
            (cell, spot) = (earlier.0 as Cell, earlier.1 as usize);
            continue;
        }
        let side = choice[usize::from(sides)][rng.below(DRAWS)];
        // A cell left by its only choice would be a dead end on the way back: forget it.
        trail.push((cell as u32, spot as u32));
        trail.truncate(trail.len() - usize::from(sides == side.bit()));
        maze.open(cell, side);
        cell = maze.beside(cell, side);
        spot = spot.wrapping_add_signed(strides[side as usize]);
    }
}

/// The walk's second step: one more door for every eight cells.
pub fn open_extra_doors(maze: &mut Maze, rng: &mut Rng) {
    let mut walls = WallList::of(maze);
    let picks = (0..walls.len().min(maze.cells() / 8)).map(|_| walls.take(rng.below(walls.len())));
    // Opened apart from the picking, so that the two do not push each other out of the cache.
    for wall in picks.collect::<Vec<Wall>>() {
        maze.open(wall.cell(), wall.side());
    }
}

fn join_across_shuffled_walls(maze: &mut Maze, rng: &mut Rng) {
    let mut walls: Vec<Wall> = Vec::with_capacity(2 * maze.cells());
    // Unlike a `for` loop, `for_each` compiles the nested iterator to nested loops.
    maze.walls().for_each(|wall| walls.push(wall));
    for last in (1..walls.len()).rev() {
        walls.swap(last, rng.below(last + 1));
    }
    let mut regions = Regions::apart(maze.cells());
    for wall in walls {
        let cell = wall.cell();
        let side = wall.side();
        let joined = regions.join(cell, maze.beside(cell, side));
        maze.open_if(joined, cell, side);
    }
}

/// Which cells are connected so far: a union-find forest.
struct Regions {
    /// Each cell's parent; a root is its own.
    parent: Vec<u32>,
}

impl Regions {
    fn apart(cells: usize) -> Self {
        Self { parent: (0..cells as u32).collect() }
    }

    fn root(&mut self, cell: Cell) -> Cell {
        // Nearly every root is within two steps, and taking both beats a mispredicted branch.
        let mut root = self.parent[self.parent[cell] as Cell];
        while self.parent[root as Cell] != root {
            let above = self.parent[self.parent[root as Cell] as Cell];
            self.parent[root as Cell] = above;
            root = above;
        }
        self.parent[cell] = root;
        root as Cell
    }

    /// Connects two cells, and tells whether they were apart.
    fn join(&mut self, one: Cell, other: Cell) -> bool {
        let one = self.root(one);
        let other = self.root(other);
        // The walls come in random order, so the trees stay low without counting their sizes.
        self.parent[one.max(other)] = one.min(other) as u32;
        one != other
    }
}
