//! A list of tasks, with ratatui. It is correct, unless the argument names one of its faults.

use std::io::{self, stdout};

use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers, MouseEventKind};
use ratatui::crossterm::execute;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::widgets::{Block, Clear, List, ListState, Paragraph};
use ratatui::{DefaultTerminal, Frame};

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    List,
    Add,
    Filter,
    Confirm,
    Details,
    Help,
    Over,
}

#[derive(Default)]
struct App {
    fault: String,
    mode: Mode,
    tasks: Vec<String>,
    deleted: Vec<(usize, String)>,
    filter: String,
    input: String,
    list: ListState,
}

fn main() -> io::Result<()> {
    let tasks =
        ["buy milk", "call mum", "mend roof", "pay rent", "walk dog"].map(String::from).into();
    let mut app =
        App { fault: std::env::args().nth(1).unwrap_or_default(), tasks, ..App::default() };
    let mut terminal = ratatui::init();
    execute!(stdout(), event::EnableMouseCapture, event::EnableBracketedPaste)?;
    let result = app.run(&mut terminal);
    execute!(stdout(), event::DisableMouseCapture, event::DisableBracketedPaste)?;
    ratatui::restore();
    result
}

impl App {
    fn has(&self, fault: &str) -> bool {
        self.fault == fault
    }

    fn run(&mut self, terminal: &mut DefaultTerminal) -> io::Result<()> {
        while self.mode != Mode::Over {
            terminal.draw(|frame| self.draw(frame))?;
            match event::read()? {
                Event::Key(key) => self.press(key),
                Event::Paste(text) if self.mode == Mode::Add => self.paste(&text),
                Event::Mouse(mouse)
                    if self.mode == Mode::List && matches!(mouse.kind, MouseEventKind::Down(_)) =>
                {
                    let row = usize::from(mouse.row.saturating_sub(1)) + self.list.offset();
                    if self.has("click-below-list") {
                        self.input.clone_from(&self.tasks[row]);
                    }
                    self.list.select(Some(row));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The places in `tasks` of those that pass the filter.
    fn shown(&self) -> Vec<usize> {
        (0..self.tasks.len()).filter(|&at| self.tasks[at].contains(&self.filter)).collect()
    }

    fn selected(&self) -> Option<usize> {
        self.shown().get(self.list.selected().unwrap_or(0)).copied()
    }

    fn press(&mut self, key: KeyEvent) {
        let is_ctrl = key.modifiers.contains(KeyModifiers::CONTROL);
        match (self.mode, key.code) {
            (Mode::Help, KeyCode::Char('q')) if self.has("quit-from-help") => std::process::exit(0),
            (_, KeyCode::Char('c')) if is_ctrl => self.mode = Mode::Over,
            (Mode::List, code) => self.command(code),
            (Mode::Add, KeyCode::Enter) => {
                self.tasks
                    .extend(Some(std::mem::take(&mut self.input)).filter(|it| !it.is_empty()));
                self.mode = Mode::List;
            }
            (Mode::Add, KeyCode::Backspace) if self.has("backspace-in-bytes") => {
                self.input.truncate(self.input.len().saturating_sub(1));
            }
            (Mode::Add, KeyCode::Backspace) => _ = self.input.pop(),
            (Mode::Add, KeyCode::Char(typed)) if !is_ctrl => self.input.push(typed),
            (Mode::Filter, KeyCode::Backspace) => _ = self.filter.pop(),
            (Mode::Filter, KeyCode::Char(typed)) if !is_ctrl => self.filter.push(typed),
            (Mode::Confirm, KeyCode::Char('y')) => {
                let at = self.selected().or(self.has("delete-from-empty").then_some(0));
                self.deleted.extend(at.map(|at| (at, self.tasks.remove(at))));
                self.mode = Mode::List;
            }
            (_, KeyCode::Esc | KeyCode::Enter | KeyCode::Char('q' | 'n')) => self.mode = Mode::List,
            _ => {}
        }
    }

    fn command(&mut self, code: KeyCode) {
        match code {
            KeyCode::Char('q') => self.mode = Mode::Over,
            KeyCode::Char('a') => self.mode = Mode::Add,
            KeyCode::Char('d') => self.mode = Mode::Confirm,
            KeyCode::Char('/') => self.mode = Mode::Filter,
            KeyCode::Char('?') => self.mode = Mode::Help,
            KeyCode::Down | KeyCode::Char('j') => self.list.select_next(),
            KeyCode::Up | KeyCode::Char('k') => self.list.select_previous(),
            KeyCode::Esc => self.filter.clear(),
            KeyCode::Enter if self.selected().is_some() || self.has("open-filtered-out") => {
                self.mode = Mode::Details;
            }
            KeyCode::Char('u') if self.has("undo-oldest-first") && self.deleted.len() > 1 => {
                let (at, task) = self.deleted.remove(0);
                self.tasks.insert(at, task);
            }
            KeyCode::Char('u') => {
                if let Some((at, task)) = self.deleted.pop() {
                    self.tasks.insert(at.min(self.tasks.len()), task);
                }
            }
            _ => {}
        }
    }

    fn paste(&mut self, mut text: &str) {
        while let Some(end) = text.find('\r') {
            self.input += &text[..end];
            text = &text[end + usize::from(!self.has("paste-of-lines"))..];
        }
        self.input += text;
    }

    fn draw(&mut self, frame: &mut Frame) {
        let area = frame.area();
        let [top, bottom] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(area);
        let room = usize::from(area.width.saturating_sub(4));
        let cut = |task: &String| match self.has("cut-wide-text") && task.len() > room {
            true => task[..room].to_owned(),
            false => task.chars().take(room).collect(),
        };
        let items: Vec<String> = self.shown().into_iter().map(|at| cut(&self.tasks[at])).collect();
        let list = List::new(items).block(Block::bordered().title("Tasks")).highlight_symbol("> ");
        self.list.select(self.list.selected().or(Some(0)));
        frame.render_stateful_widget(list, top, &mut self.list);
        let status = match self.mode {
            Mode::Add => format!("New task: {}", self.input),
            Mode::Filter => format!("Filter: {}", self.filter),
            Mode::Confirm => "Really delete? (y/n)".into(),
            _ => "a add  d delete  / filter  ? help  q quit".into(),
        };
        frame.render_widget(Paragraph::new(status), bottom);
        let text = match self.mode {
            Mode::Help => "Keys\nj/k move\nenter details\nu undo\nesc back".into(),
            Mode::Details => {
                let task = self.selected().map(|at| self.tasks[at].as_str());
                format!("Details\n{}", task.expect("a task is selected"))
            }
            _ => return,
        };
        let left = if self.has("popup-in-tiny-window") {
            (area.width - 24) / 2
        } else {
            area.width.saturating_sub(24) / 2
        };
        let popup = Rect::new(left, 2, 24, 7).intersection(area);
        frame.render_widget(Clear, popup);
        frame.render_widget(Paragraph::new(text).block(Block::bordered()), popup);
    }
}
