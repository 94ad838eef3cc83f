//! The maze as JSON, streamed. It holds only numbers and fixed names, so nothing needs escaping.

use std::io::{self, Write};

use super::{Scene, name_of};
use crate::maze::{Cell, Maze};

/// Writes one object, a key to a line.
pub fn write<W: Write>(scene: &Scene, out: &mut W) -> io::Result<()> {
    let maze = scene.maze;
    write!(out, "{{\n  \"rows\": {},\n  \"cols\": {}", maze.rows(), maze.cols())?;
    write!(out, ",\n  \"seed\": {}", scene.seed)?;
    write!(out, ",\n  \"generator\": \"{}\"", name_of(scene.generator))?;
    write!(out, ",\n  \"doors\": ")?;
    list(out, maze.doors(), |out, (one, other)| cells(out, maze, [one, other]))?;
    write!(out, ",\n  \"adjacency\": ")?;
    list(out, maze.adjacency(), |out, neighbours| cells(out, maze, neighbours))?;
    if let Some((search, found)) = &scene.solved {
        write!(out, ",\n  \"search\": \"{}\",\n  \"way\": ", name_of(*search))?;
        cells(out, maze, found.way())?;
        write!(out, ",\n  \"reached\": {}", found.reached_count())?;
    }
    writeln!(out, "\n}}")
}

fn cells<W: Write>(
    out: &mut W,
    maze: &Maze,
    cells: impl IntoIterator<Item = Cell>,
) -> io::Result<()> {
    list(out, cells, |out, cell| {
        let (row, col) = maze.position(cell);
        write!(out, "[{row},{col}]")
    })
}

fn list<W: Write, T>(
    out: &mut W,
    items: impl IntoIterator<Item = T>,
    write_item: impl Fn(&mut W, T) -> io::Result<()>,
) -> io::Result<()> {
    out.write_all(b"[")?;
    for (index, item) in items.into_iter().enumerate() {
        if index != 0 {
            out.write_all(b",")?;
        }
        write_item(out, item)?;
    }
    out.write_all(b"]")
}
