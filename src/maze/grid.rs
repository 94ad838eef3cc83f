//! Cells, the walls and doors between them, and the graph they form.

/// A cell's number, counting row by row from the start.
pub type Cell = usize;

/// A side of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Up,
    Right,
    Down,
    Left,
}

impl Direction {
    /// The four directions in compass order.
    pub const COMPASS: [Self; 4] = [Self::Up, Self::Right, Self::Down, Self::Left];

    /// The direction that leads back.
    pub fn opposite(self) -> Self {
        Self::COMPASS[self as usize ^ 2]
    }

    /// This direction in a set of sides.
    pub(super) fn bit(self) -> u8 {
        1 << self as u8
    }

    /// The directions in a set of sides, in compass order.
    pub(super) fn each(mut sides: u8) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let first = *Self::COMPASS.get(sides.trailing_zeros() as usize)?;
            sides &= sides - 1;
            Some(first)
        })
    }

    /// What a step in each direction adds to an index into rows of `width`.
    pub(super) fn strides(width: usize) -> [isize; 4] {
        [-(width as isize), 1, width as isize, -1]
    }
}

/// The right or lower side of a cell. The numbers rise in wall order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wall(pub(super) u32);

impl Wall {
    /// The cell to the left of the wall, or above it.
    pub fn cell(self) -> Cell {
        self.0 as Cell / 2
    }

    /// Which side of that cell it is.
    pub fn side(self) -> Direction {
        [Direction::Right, Direction::Down][self.0 as usize % 2]
    }
}

/// A rectangle of cells, from the start at the top left to the goal at the bottom right.
pub struct Maze {
    rows: usize,
    cols: usize,
    strides: [isize; 4],
    /// For each cell, the set of sides that are doors.
    open: Vec<u8>,
}

impl Maze {
    /// The top left cell.
    pub const START: Cell = 0;
    /// The most cells a maze may have.
    pub const MAX_CELLS: usize = 25_000_000;

    /// A maze with every wall standing. Panics unless it has 1 to `MAX_CELLS` cells.
    pub fn walled(rows: usize, cols: usize) -> Self {
        let cells = rows.saturating_mul(cols);
        assert!((1..=Self::MAX_CELLS).contains(&cells), "no such size");
        let strides = Direction::strides(cols);
        let open = vec![0; cells];
        Self { rows, cols, strides, open }
    }

    /// The height in cells.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The width in cells.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// How many cells there are.
    pub fn cells(&self) -> usize {
        self.open.len()
    }

    /// The bottom right cell.
    pub fn goal(&self) -> Cell {
        self.cells() - 1
    }

    /// The cell at a row and column.
    pub fn cell_at(&self, row: usize, col: usize) -> Cell {
        row * self.cols + col
    }

    /// A cell's row and column.
    pub fn position(&self, cell: Cell) -> (usize, usize) {
        (cell / self.cols, cell % self.cols)
    }

    /// The cell on that side of `cell`, which must not be the outer border.
    pub fn beside(&self, cell: Cell, side: Direction) -> Cell {
        cell.wrapping_add_signed(self.strides[side as usize])
    }

    /// The only way to make a door. It marks both cells, so adjacency is symmetric.
    pub(super) fn open(&mut self, cell: Cell, side: Direction) {
        self.open_if(true, cell, side);
    }

    /// `open` without a branch, for a caller whose decisions the processor cannot predict.
    pub(super) fn open_if(&mut self, wanted: bool, cell: Cell, side: Direction) {
        let other = self.beside(cell, side);
        self.open[cell] |= side.bit() * u8::from(wanted);
        self.open[other] |= side.opposite().bit() * u8::from(wanted);
    }

    /// The set of a cell's sides that are doors.
    pub(super) fn open_sides(&self, cell: Cell) -> u8 {
        self.open[cell]
    }

    /// Whether that side of `cell` is a door.
    pub fn has_door(&self, cell: Cell, side: Direction) -> bool {
        self.open[cell] & side.bit() != 0
    }

    /// The cells one door away, in compass order.
    pub fn neighbours(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        Direction::each(self.open[cell]).map(move |side| self.beside(cell, side))
    }

    /// The adjacency list: each cell's neighbours, row by row.
    pub fn adjacency(&self) -> impl Iterator<Item = impl Iterator<Item = Cell>> {
        (0..self.cells()).map(|cell| self.neighbours(cell))
    }

    /// The inner walls that stand, in wall order.
    pub fn walls(&self) -> impl Iterator<Item = Wall> {
        self.inner_sides().filter(|wall| !self.has_door(wall.cell(), wall.side()))
    }

    /// The doors, in wall order, each as the two cells it joins.
    pub fn doors(&self) -> impl Iterator<Item = (Cell, Cell)> {
        self.inner_sides()
            .filter(|wall| self.has_door(wall.cell(), wall.side()))
            .map(|wall| (wall.cell(), self.beside(wall.cell(), wall.side())))
    }

    /// Every side between two cells, wall or door, in wall order.
    fn inner_sides(&self) -> impl Iterator<Item = Wall> + use<> {
        let rows = self.rows as u32;
        let sides = 2 * self.cols as u32;
        (0..rows).flat_map(move |row| {
            let is_inner = move |side: &u32| match side % 2 {
                0 => side + 2 != sides,
                _ => row + 1 != rows,
            };
            (0..sides).filter(is_inner).map(move |side| Wall(row * sides + side))
        })
    }
}
