//! The maze program's command line: the game, or `draw`.

use std::io::{self, BufRead, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::{Parser, ValueEnum};

use super::draw::{Scene, json, png, svg, text};
use super::generate::Generator;
use super::search::Search;
use super::{FIRST_COLS, FIRST_ROWS, FIRST_SEED, Maze, game};
use crate::atomic_file;

/// A seeded maze game. Without a command, it plays.
#[derive(Parser)]
#[command(name = "maze", bin_name = "maze", no_binary_name = true)]
#[command(after_help = "Example:\n  maze < sessions/basic.in")]
enum Command {
    /// Draw a maze, unsolved or with the way that a search finds
    #[command(
        after_help = "Example:\n  maze draw --generator kruskal --search bfs --reached --out maze.png"
    )]
    Draw(Draw),
}

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
struct Draw {
    /// The height in cells
    #[arg(long, default_value_t = FIRST_ROWS, value_parser = side)]
    rows: usize,
    /// The width in cells
    #[arg(long, default_value_t = FIRST_COLS, value_parser = side)]
    cols: usize,
    /// The same seed always makes the same maze
    #[arg(long, default_value_t = FIRST_SEED, value_parser = seed)]
    seed: u64,
    /// How the maze is made
    #[arg(long, value_enum, default_value_t = Generator::Walk)]
    generator: Generator,
    /// Solve the maze with this search
    #[arg(long, value_enum)]
    search: Option<Search>,
    /// Shade the cells that the search reached
    #[arg(long, requires = "search")]
    reached: bool,
    /// The kind of output [default: by the extension of --out, else text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to this file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Svg,
    Png,
    Json,
}

fn side(text: &str) -> Result<usize, String> {
    let cells = text.parse().ok().filter(|cells| (1..=Maze::MAX_CELLS).contains(cells));
    cells.ok_or_else(|| format!("give a whole number from 1 to {}", Maze::MAX_CELLS))
}

fn seed(text: &str) -> Result<u64, String> {
    text.parse().map_err(|_| format!("give a whole number from 0 to {}", u64::MAX))
}

enum Failure {
    Usage(String),
    Io(io::Error),
}

/// Runs the program and returns its status: 0, 1 if reading or writing failed, 2 for bad usage.
pub fn run(
    args: &[String],
    input: &mut dyn BufRead,
    output: &mut dyn Write,
    errors: &mut dyn Write,
    output_is_terminal: bool,
) -> u8 {
    let (message, status) = match dispatch(args, input, output, output_is_terminal) {
        Ok(()) => return 0,
        Err(Failure::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => return 0,
        Err(Failure::Io(error)) => (format!("error: {error}"), 1),
        Err(Failure::Usage(message)) => (message, 2),
    };
    // A message may quote an argument, which must not act on the terminal.
    let message = message.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}");
    let _ = writeln!(errors, "{}", message.trim_end());
    status
}

fn dispatch(
    args: &[String],
    input: &mut dyn BufRead,
    output: &mut dyn Write,
    output_is_terminal: bool,
) -> Result<(), Failure> {
    if args.is_empty() {
        return game::play(input, output).map_err(Failure::Io);
    }
    match Command::try_parse_from(args) {
        Ok(Command::Draw(draw)) => draw.run(output, output_is_terminal),
        Err(error) if error.use_stderr() => Err(Failure::Usage(error.to_string())),
        Err(help) => write!(output, "{help}").map_err(Failure::Io),
    }
}

impl Draw {
    fn run(&self, output: &mut dyn Write, output_is_terminal: bool) -> Result<(), Failure> {
        self.check(output_is_terminal).map_err(|why| Failure::Usage(format!("error: {why}")))?;
        let written = match &self.out {
            None => self.write(output),
            Some(path) => self.write_file(path),
        };
        written.map_err(Failure::Io)
    }

    /// Refuses what cannot be drawn before any time goes into the maze.
    fn check(&self, output_is_terminal: bool) -> Result<(), String> {
        let rows = self.rows;
        let cols = self.cols;
        let most = Maze::MAX_CELLS;
        if rows.saturating_mul(cols) > most {
            return Err(format!(
                "{rows} x {cols} is over the limit of {most} cells; lower --rows or --cols"
            ));
        }
        if self.format() == Format::Png {
            png::check_size(rows, cols)?;
            if self.out.is_none() && output_is_terminal {
                return Err("PNG is not written to a terminal; add --out maze.png".into());
            }
        }
        Ok(())
    }

    fn format(&self) -> Format {
        let by_extension =
            || Format::from_str(self.out.as_ref()?.extension()?.to_str()?, true).ok();
        self.format.or_else(by_extension).unwrap_or(Format::Text)
    }

    fn write_file(&self, path: &Path) -> io::Result<()> {
        let written = atomic_file::write(path, |file| {
            if self.format() == Format::Png && io::IsTerminal::is_terminal(file) {
                return Err(io::Error::other("PNG is not written to a terminal"));
            }
            self.write(file)
        });
        written.map_err(|error| {
            let path = path.display();
            io::Error::other(format!(
                "cannot write {path}: {error}; give --out a file in a writable folder"
            ))
        })
    }

    fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        let maze = self.generator.generate(self.rows, self.cols, self.seed);
        let scene = Scene {
            maze: &maze,
            seed: self.seed,
            generator: self.generator,
            solved: self.search.map(|search| (search, search.run(&maze))),
            shade_reached: self.reached,
        };
        let mut output = BufWriter::with_capacity(65536, output);
        match self.format() {
            Format::Text => text::write(&scene, &mut output),
            Format::Svg => svg::write(&scene, &mut output),
            Format::Png => png::write(&scene, &mut output),
            Format::Json => json::write(&scene, &mut output),
        }?;
        output.flush()
    }
}
