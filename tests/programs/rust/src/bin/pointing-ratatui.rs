//! A list for the mouse, with ratatui. A click selects, a drag moves an item, and a paste adds some.

use std::io::{self, stdout};

use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event, MouseEventKind};
use ratatui::crossterm::execute;
use ratatui::widgets::{Block, List, ListState};

fn main() -> io::Result<()> {
    let mut terminal = ratatui::init();
    execute!(
        stdout(),
        event::EnableMouseCapture,
        event::EnableBracketedPaste,
        event::EnableFocusChange
    )?;
    let result = run(&mut terminal);
    execute!(
        stdout(),
        event::DisableMouseCapture,
        event::DisableBracketedPaste,
        event::DisableFocusChange
    )?;
    ratatui::restore();
    result
}

fn run(terminal: &mut DefaultTerminal) -> io::Result<()> {
    let mut items: Vec<String> = ["apple", "banana", "cherry"].map(String::from).into();
    let mut state = ListState::default().with_selected(Some(0));
    let mut title = "Fruit";
    loop {
        let list =
            List::new(items.clone()).block(Block::bordered().title(title)).highlight_symbol("> ");
        terminal.draw(|frame| frame.render_stateful_widget(list, frame.area(), &mut state))?;
        match event::read()? {
            Event::Mouse(mouse) => {
                let index = usize::from(mouse.row.saturating_sub(1)).min(items.len() - 1);
                match (mouse.kind, state.selected()) {
                    (MouseEventKind::Down(_), _) => state.select(Some(index)),
                    (MouseEventKind::Drag(_), Some(held)) => {
                        items.swap(held, index);
                        state.select(Some(index));
                    }
                    (MouseEventKind::ScrollDown, _) => state.select_next(),
                    (MouseEventKind::ScrollUp, _) => state.select_previous(),
                    _ => {}
                }
            }
            Event::Paste(text) => items.extend(text.split(['\r', '\n']).map(String::from)),
            Event::FocusLost => title = "Away",
            Event::FocusGained => title = "Fruit",
            Event::Key(_) => return Ok(()),
            Event::Resize(..) => {}
        }
    }
}
