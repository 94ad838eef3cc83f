//! A list whose selection is only a highlight, with ratatui. The argument says how it waits:
//! `blocking`, `poll` with a tick of 250 ms, or `thread`, which also draws only at each tick.

use std::io;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event, KeyCode};
use ratatui::style::Style;
use ratatui::widgets::{Block, List, ListState};

const TICK: Duration = Duration::from_millis(250);

struct App {
    terminal: DefaultTerminal,
    list: ListState,
    is_over: bool,
}

fn main() -> io::Result<()> {
    let list = ListState::default().with_selected(Some(0));
    let mut app = App { terminal: ratatui::init(), list, is_over: false };
    let result = match std::env::args().nth(1).as_deref() {
        Some("poll") => app.run_polling(),
        Some("thread") => app.run_with_threads(),
        _ => app.run_blocking(),
    };
    ratatui::restore();
    println!("chose {:?}", app.list.selected());
    result
}

impl App {
    fn run_blocking(&mut self) -> io::Result<()> {
        while !self.is_over {
            self.draw()?;
            self.handle(&event::read()?);
        }
        Ok(())
    }

    fn run_polling(&mut self) -> io::Result<()> {
        let mut last_tick = Instant::now();
        while !self.is_over {
            self.draw()?;
            if event::poll(TICK.saturating_sub(last_tick.elapsed()))? {
                self.handle(&event::read()?);
            }
            if last_tick.elapsed() >= TICK {
                last_tick = Instant::now();
            }
        }
        Ok(())
    }

    fn run_with_threads(&mut self) -> io::Result<()> {
        let (keys, events) = mpsc::channel();
        let ticks = keys.clone();
        thread::spawn(move || while keys.send(event::read().ok()).is_ok() {});
        thread::spawn(move || {
            while ticks.send(None).is_ok() {
                thread::sleep(TICK);
            }
        });
        while !self.is_over {
            match events.recv().map_err(io::Error::other)? {
                Some(event) => self.handle(&event),
                None => self.draw()?,
            }
        }
        Ok(())
    }

    fn draw(&mut self) -> io::Result<()> {
        let list = List::new(["apple", "banana", "cherry"])
            .block(Block::bordered().title("Fruit"))
            .highlight_style(Style::new().reversed());
        self.terminal
            .draw(|frame| frame.render_stateful_widget(list, frame.area(), &mut self.list))?;
        Ok(())
    }

    fn handle(&mut self, event: &Event) {
        match event.as_key_press_event().map(|key| key.code) {
            Some(KeyCode::Down) => self.list.select_next(),
            Some(KeyCode::Up) => self.list.select_previous(),
            Some(KeyCode::Enter | KeyCode::Esc) => self.is_over = true,
            _ => {}
        }
    }
}
