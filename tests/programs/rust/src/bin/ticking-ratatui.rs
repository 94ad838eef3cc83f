//! A gauge that fills at each tick of 250 ms, and that Space empties, with ratatui. The argument
//! says where the ticks come from: `thread` or `tokio`.

use std::sync::mpsc;
use std::time::Duration;
use std::{io, thread};

use crossterm::event::{self, Event, EventStream, KeyCode};
use futures_util::StreamExt;
use ratatui::DefaultTerminal;
use ratatui::widgets::{Block, LineGauge};

const TICK: Duration = Duration::from_millis(250);

struct App {
    terminal: DefaultTerminal,
    ticks: u32,
}

fn main() -> io::Result<()> {
    let mut app = App { terminal: ratatui::init(), ticks: 0 };
    let result = match std::env::args().nth(1).as_deref() {
        Some("tokio") => tokio::runtime::Runtime::new()?.block_on(app.run_with_tokio()),
        _ => app.run_with_threads(),
    };
    ratatui::restore();
    println!("{} ticks", app.ticks);
    result
}

impl App {
    fn run_with_threads(&mut self) -> io::Result<()> {
        let (keys, events) = mpsc::channel();
        let ticks = keys.clone();
        thread::spawn(move || while keys.send(event::read().ok()).is_ok() {});
        thread::spawn(move || {
            while ticks.send(None).is_ok() {
                thread::sleep(TICK);
            }
        });
        while self.goes_on_after(events.recv().map_err(io::Error::other)?)? {}
        Ok(())
    }

    async fn run_with_tokio(&mut self) -> io::Result<()> {
        let mut keys = EventStream::new();
        let mut ticks = tokio::time::interval(TICK);
        loop {
            let event = tokio::select! {
                _ = ticks.tick() => None,
                key = keys.next() => key.transpose()?,
            };
            if !self.goes_on_after(event)? {
                return Ok(());
            }
        }
    }

    /// `None` is a tick.
    fn goes_on_after(&mut self, event: Option<Event>) -> io::Result<bool> {
        match event.map(|event| event.as_key_press_event().map(|key| key.code)) {
            None => self.ticks += 1,
            Some(Some(KeyCode::Char(' '))) => self.ticks = 0,
            Some(Some(KeyCode::Char('q'))) => return Ok(false),
            Some(_) => {}
        }
        let gauge = LineGauge::default()
            .block(Block::bordered().title(format!("{} ticks", self.ticks)))
            .ratio(f64::from(self.ticks.min(20)) / 20.0);
        self.terminal.draw(|frame| frame.render_widget(gauge, frame.area()))?;
        Ok(true)
    }
}
