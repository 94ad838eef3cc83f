//! The menu game: its questions, answers and messages.

use std::io::{self, BufRead, Read, Write};

use super::draw::text::Picture;
use super::generate::Generator;
use super::search::{Predecessors, Search};
use super::{Cell, Count, Direction, FIRST_COLS, FIRST_ROWS, FIRST_SEED, Maze};

/// The longest answer, in bytes.
pub const MAX_LINE: usize = 16 << 20;

const GREETING: &str = "== Maze ==\nWalk from S to G. The same seed always makes the same maze.\n";
const MENU: &str =
    "\n1) new maze 2) walk 3) shortest way 4) backtracking way 5) show 6) quit\nchoice> ";

/// Plays until the player quits or the input ends.
pub fn play(input: &mut dyn BufRead, output: &mut dyn Write) -> io::Result<()> {
    output.write_all(GREETING.as_bytes())?;
    let maze = Generator::Walk.generate(FIRST_ROWS, FIRST_COLS, FIRST_SEED);
    let mut game = Game { input, output, maze, walker: Maze::START, moves: 0 };
    game.present(FIRST_SEED)?;
    loop {
        match game.turn() {
            Ok(()) => {}
            Err(Stop::Cancelled) => game.output.write_all(b"Cancelled.\n")?,
            Err(Stop::Quit) => return game.output.write_all(b"Bye.\n"),
            Err(Stop::Failed(error)) => return Err(error),
        }
    }
}

/// Why a turn ended early.
enum Stop {
    Cancelled,
    Quit,
    Failed(io::Error),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Failed(error)
    }
}

struct Game<'a> {
    input: &'a mut dyn BufRead,
    output: &'a mut dyn Write,
    maze: Maze,
    walker: Cell,
    moves: usize,
}

impl Game<'_> {
    fn turn(&mut self) -> Result<(), Stop> {
        match self.ask(MENU)?.as_str() {
            "1" => self.new_maze()?,
            "2" => self.walk()?,
            "3" => self.show_shortest_way()?,
            "4" => self.show_backtracking_way()?,
            "5" => self.show(None).map(drop)?,
            "6" => return Err(Stop::Quit),
            _ => self.output.write_all(b"Pick a number from 1 to 6.\n")?,
        }
        Ok(())
    }

    fn new_maze(&mut self) -> Result<(), Stop> {
        let rows = self.ask_size("rows", 3, 10)?;
        let cols = self.ask_size("columns", 3, 15)?;
        let seed = loop {
            match number(&self.ask_or_cancel("seed (a whole number)> ")?) {
                Some(seed) => break seed as u64,
                None => writeln!(self.output, "A seed is a whole number of up to 9 digits.")?,
            }
        };
        self.maze = Generator::Walk.generate(rows, cols, seed);
        (self.walker, self.moves) = (Maze::START, 0);
        Ok(self.present(seed)?)
    }

    fn present(&mut self, seed: u64) -> io::Result<()> {
        let rows = self.maze.rows();
        let cols = self.maze.cols();
        writeln!(self.output, "A maze of {rows} x {cols} cells from seed {seed}.")?;
        self.show(None).map(drop)
    }

    fn walk(&mut self) -> Result<(), Stop> {
        if self.at_goal() {
            let advice = "You have reached the goal already - choose a new maze to walk again.";
            return Ok(writeln!(self.output, "{advice}")?);
        }
        let answer = self.ask_or_cancel("moves (u, d, l, r - like rrdd)> ")?;
        self.take_steps(&answer)?;
        self.show(None)?;
        let moves = Count(self.moves, "move");
        if self.at_goal() {
            let shortest = self.shortest();
            writeln!(
                self.output,
                "You reached the goal in {moves}; the shortest way takes {shortest}."
            )?;
        } else {
            writeln!(self.output, "{moves} so far.")?;
        }
        Ok(())
    }

    fn take_steps(&mut self, steps: &str) -> io::Result<()> {
        for step in steps.chars() {
            let (side, name) = match step.to_ascii_lowercase() {
                'u' => (Direction::Up, "up"),
                'r' => (Direction::Right, "right"),
                'd' => (Direction::Down, "down"),
                'l' => (Direction::Left, "left"),
                _ => return writeln!(self.output, "Stopped at {step}: moves are u, d, l and r."),
            };
            if !self.maze.has_door(self.walker, side) {
                return writeln!(self.output, "Stopped: a wall {name} from here.");
            }
            self.walker = self.maze.beside(self.walker, side);
            self.moves += 1;
            if self.at_goal() {
                break;
            }
        }
        Ok(())
    }

    fn show_shortest_way(&mut self) -> io::Result<()> {
        let moves = self.show(Some(Search::Bfs))?;
        writeln!(self.output, "A shortest way: {moves}, found by breadth-first search.")
    }

    fn show_backtracking_way(&mut self) -> io::Result<()> {
        let moves = self.show(Some(Search::Backtracking))?;
        let shortest = self.shortest();
        writeln!(
            self.output,
            "The backtracking way: {moves}, trying down, right, up, left in that order; \
             the shortest takes {shortest}."
        )
    }

    /// Prints the picture, with the way that `search` finds, and returns that way's length.
    fn show(&mut self, search: Option<Search>) -> io::Result<Count> {
        let found = search.map(|search| search.run(&self.maze));
        Picture::new(&self.maze, found.as_ref()).write(Some(self.walker), self.output)?;
        Ok(Count(found.as_ref().map_or(0, Predecessors::moves), "move"))
    }

    fn shortest(&self) -> Count {
        Count(Search::Bfs.run(&self.maze).moves(), "move")
    }

    fn at_goal(&self) -> bool {
        self.walker == self.maze.goal()
    }

    fn ask_size(&mut self, what: &str, low: usize, high: usize) -> Result<usize, Stop> {
        let prompt = format!("{what} ({low} to {high})> ");
        loop {
            match number(&self.ask_or_cancel(&prompt)?) {
                Some(size) if (low..=high).contains(&size) => return Ok(size),
                _ => writeln!(self.output, "Type a number from {low} to {high}.")?,
            }
        }
    }

    fn ask_or_cancel(&mut self, prompt: &str) -> Result<String, Stop> {
        Some(self.ask(prompt)?).filter(|answer| !answer.is_empty()).ok_or(Stop::Cancelled)
    }

    fn ask(&mut self, prompt: &str) -> Result<String, Stop> {
        self.output.write_all(prompt.as_bytes())?;
        self.output.flush()?;
        let Some(line) = read_line(self.input)? else {
            writeln!(self.output)?;
            return Err(Stop::Quit);
        };
        Ok(String::from_utf8_lossy(&line).trim_matches(' ').to_owned())
    }
}

/// The next line without its LF or CR LF, or `None` at the end of input.
pub fn read_line(input: &mut dyn BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    if input.take(MAX_LINE as u64 + 2).read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    if line.pop_if(|last| *last == b'\n').is_some() {
        line.pop_if(|last| *last == b'\r');
    }
    if line.len() > MAX_LINE {
        return Err(io::Error::other("a line of input is over 16 MiB; type shorter lines"));
    }
    Ok(Some(line))
}

/// Reads 1 to 9 ASCII digits.
fn number(answer: &str) -> Option<usize> {
    let is_number = answer.len() <= 9 && answer.bytes().all(|byte| byte.is_ascii_digit());
    if is_number { answer.parse().ok() } else { None }
}
