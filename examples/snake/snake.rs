//! A game of snake in real time. It knows nothing of tests: it sleeps, reads the clock and rolls dice.
//! Play it with `cargo run --example snake`; the arrows steer, and q quits.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Write};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

const WIDTH: i32 = 14;
const HEIGHT: i32 = 5;
const TICK: Duration = Duration::from_millis(250);
const TIME_TO_GET_READY: Duration = Duration::from_secs(2);
/// After this, an apple rots and another grows.
const APPLE_LASTS: Duration = Duration::from_secs(4);

type Cell = (i32, i32);

struct Game {
    /// From head to tail.
    snake: VecDeque<Cell>,
    heading: Cell,
    apple: Cell,
    apple_rots_at: Instant,
    score: u32,
    started: Instant,
}

fn main() -> io::Result<()> {
    Command::new("stty").args(["-icanon", "-echo"]).status()?;
    print!("\x1b[?25l");
    let farewell = play(&read_keys());
    println!("\x1b[?25h{}", farewell?);
    Command::new("stty").args(["icanon", "echo"]).status().map(drop)
}

fn read_keys() -> Receiver<u8> {
    let (sender, keys) = mpsc::channel();
    thread::spawn(move || {
        io::stdin().lock().bytes().map_while(Result::ok).try_for_each(|key: u8| sender.send(key))
    });
    keys
}

fn play(keys: &Receiver<u8>) -> io::Result<&'static str> {
    println!("\x1b[H\x1b[JS N A K E\nGet ready...");
    thread::sleep(TIME_TO_GET_READY);
    let mut game = Game::new()?;
    loop {
        game.draw()?;
        thread::sleep(TICK);
        for key in keys.try_iter() {
            // These are the last bytes of the arrows.
            match key {
                b'A' => game.heading = (0, -1),
                b'B' => game.heading = (0, 1),
                b'C' => game.heading = (1, 0),
                b'D' => game.heading = (-1, 0),
                b'q' => return Ok("Bye."),
                _ => {}
            }
        }
        if !game.crawl()? {
            return Ok("Ouch!");
        }
    }
}

impl Game {
    fn new() -> io::Result<Self> {
        let started = Instant::now();
        let snake = VecDeque::from([(2, 2), (1, 2), (0, 2)]);
        let mut game = Self {
            snake,
            heading: (1, 0),
            apple: (0, 0),
            apple_rots_at: started,
            score: 0,
            started,
        };
        game.grow_apple()?;
        Ok(game)
    }

    /// Tells whether the snake is still alive.
    fn crawl(&mut self) -> io::Result<bool> {
        let (x, y) = (self.snake[0].0 + self.heading.0, self.snake[0].1 + self.heading.1);
        if !(0..WIDTH).contains(&x) || !(0..HEIGHT).contains(&y) || self.snake.contains(&(x, y)) {
            return Ok(false);
        }
        self.snake.push_front((x, y));
        let has_eaten = (x, y) == self.apple;
        if has_eaten {
            self.score += 1;
        } else {
            self.snake.pop_back();
        }
        if has_eaten || Instant::now() >= self.apple_rots_at {
            self.grow_apple()?;
        }
        Ok(true)
    }

    fn grow_apple(&mut self) -> io::Result<()> {
        self.apple_rots_at = Instant::now() + APPLE_LASTS;
        loop {
            let mut dice = [0; 2];
            File::open("/dev/urandom")?.read_exact(&mut dice)?;
            self.apple = (i32::from(dice[0]) % WIDTH, i32::from(dice[1]) % HEIGHT);
            if !self.snake.contains(&self.apple) {
                return Ok(());
            }
        }
    }

    fn draw(&self) -> io::Result<()> {
        let status =
            format!(" {:.2} s ─ score {} ", self.started.elapsed().as_secs_f64(), self.score);
        let inside = 2 * WIDTH as usize + 1;
        let mut screen = format!("\x1b[H\x1b[J╭{status:─^inside$}╮\n");
        for y in 0..HEIGHT {
            let row: String =
                (0..WIDTH).flat_map(|x: i32| [self.picture_of((x, y)), ' ']).collect();
            screen += &format!("│ {row}│\n");
        }
        writeln!(io::stdout(), "{screen}╰{}╯", "─".repeat(inside))
    }

    fn picture_of(&self, cell: Cell) -> char {
        match self.snake.iter().position(|part: &Cell| *part == cell) {
            Some(0) => '@',
            Some(_) => 'o',
            None if cell == self.apple => '*',
            None => ' ',
        }
    }
}
