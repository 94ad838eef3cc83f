//! Prints each event of a key as crossterm reads it, with the kitty protocol if the terminal has it.

use std::io::{self, stdout};

use crossterm::event::{self, Event, KeyCode, KeyboardEnhancementFlags};
use crossterm::{execute, terminal};

fn main() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    let is_enhanced = terminal::supports_keyboard_enhancement()?;
    println!("enhanced: {is_enhanced}\r");
    if is_enhanced {
        execute!(stdout(), event::PushKeyboardEnhancementFlags(KeyboardEnhancementFlags::all()))?;
    }
    loop {
        match event::read()? {
            Event::Key(key) if key.code == KeyCode::Char('q') => break,
            Event::Key(key) => println!("{:?} {:?} {}\r", key.kind, key.code, key.modifiers),
            _ => {}
        }
    }
    if is_enhanced {
        execute!(stdout(), event::PopKeyboardEnhancementFlags)?;
    }
    terminal::disable_raw_mode()
}
