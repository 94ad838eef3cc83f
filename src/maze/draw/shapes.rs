//! The drawing as lines and triangles, shared by SVG and PNG.

use std::io;

use super::Scene;
use crate::maze::search::Predecessors;
use crate::maze::{Cell, Direction, Maze};

/// A place on the canvas as (x, y), in quarters of a cell.
pub type Point = (usize, usize);

/// The side of a cell on the canvas.
pub const CELL: usize = 4;
const HALF_CELL: usize = 2;
/// The top left corner of the maze. The left margin has room for a triangle.
const ORIGIN: Point = (5, 2);

/// What a line stands for, which decides its colour and width.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ink {
    /// Pale blue, a cell wide.
    Reached,
    /// Black.
    Wall,
    /// Red.
    Way,
}

/// A surface to draw on.
pub trait Canvas {
    /// A horizontal or vertical line with square caps.
    fn line(&mut self, ink: Ink, from: Point, to: Point) -> io::Result<()>;
    /// A red triangle pointing right, half a cell wide and high.
    fn triangle(&mut self, centre: Point) -> io::Result<()>;
}

/// The width and height of the canvas for a maze of that size.
pub fn canvas_size(rows: usize, cols: usize) -> Point {
    let (right, bottom) = corner(rows, cols);
    (right + ORIGIN.0, bottom + ORIGIN.1)
}

/// Draws the whole scene, from back to front.
pub fn draw(scene: &Scene, canvas: &mut impl Canvas) -> io::Result<()> {
    if let Some(found) = scene.shaded() {
        shade_reached(scene.maze, found, canvas)?;
    }
    draw_maze(scene.maze, canvas)?;
    scene.found().map_or(Ok(()), |found| draw_path(scene.maze, found, canvas))
}

/// Draws the walls, each straight run as one line, and the triangles outside the two gaps.
pub fn draw_maze(maze: &Maze, canvas: &mut impl Canvas) -> io::Result<()> {
    let rows = maze.rows();
    let cols = maze.cols();
    canvas.line(Ink::Wall, corner(0, 0), corner(0, cols))?;
    for row in 0..rows {
        let has_wall = |col| !maze.has_door(maze.cell_at(row, col), Direction::Down);
        for (from, to) in runs(cols, has_wall) {
            canvas.line(Ink::Wall, corner(row + 1, from), corner(row + 1, to))?;
        }
    }
    for (from, to) in runs(rows, |row| row != 0) {
        canvas.line(Ink::Wall, corner(from, 0), corner(to, 0))?;
    }
    for col in 0..cols {
        let is_wall = |cell| cell != maze.goal() && !maze.has_door(cell, Direction::Right);
        for (from, to) in runs(rows, |row| is_wall(maze.cell_at(row, col))) {
            canvas.line(Ink::Wall, corner(from, col + 1), corner(to, col + 1))?;
        }
    }
    let start = centre(maze, Maze::START);
    let goal = centre(maze, maze.goal());
    canvas.triangle((start.0 - CELL, start.1))?;
    canvas.triangle((goal.0 + CELL, goal.1))
}

/// Draws the way through the cell centres, traced from the goal by predecessors.
pub fn draw_path(maze: &Maze, found: &Predecessors, canvas: &mut impl Canvas) -> io::Result<()> {
    let mut last_turn = maze.goal();
    for cell in found.way_back() {
        if found.side_back(cell) != found.side_back(last_turn) {
            canvas.line(Ink::Way, centre(maze, last_turn), centre(maze, cell))?;
            last_turn = cell;
        }
    }
    Ok(())
}

fn shade_reached(maze: &Maze, found: &Predecessors, canvas: &mut impl Canvas) -> io::Result<()> {
    for row in 0..maze.rows() {
        let cell = |col| maze.cell_at(row, col);
        for (from, to) in runs(maze.cols(), |col| found.reached(cell(col))) {
            canvas.line(Ink::Reached, centre(maze, cell(from)), centre(maze, cell(to - 1)))?;
        }
    }
    Ok(())
}

/// The stretches of `0..len` where `holds`, each as its first index and one past its last.
fn runs(len: usize, holds: impl Fn(usize) -> bool) -> impl Iterator<Item = (usize, usize)> {
    let mut rest = 0..len;
    std::iter::from_fn(move || {
        let from = rest.find(|&index| holds(index))?;
        Some((from, rest.find(|&index| !holds(index)).unwrap_or(len)))
    })
}

/// The top left corner of the cell at a row and column.
fn corner(row: usize, col: usize) -> Point {
    (ORIGIN.0 + col * CELL, ORIGIN.1 + row * CELL)
}

fn centre(maze: &Maze, cell: Cell) -> Point {
    let (row, col) = maze.position(cell);
    let (left, top) = corner(row, col);
    (left + HALF_CELL, top + HALF_CELL)
}
