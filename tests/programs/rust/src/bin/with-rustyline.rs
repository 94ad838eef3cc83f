//! A prompt with completion and history, with rustyline.

use rustyline::completion::Completer;
use rustyline::history::DefaultHistory;
use rustyline::{Context, Editor, Helper, Highlighter, Hinter, Result, Validator};

#[derive(Helper, Highlighter, Hinter, Validator)]
struct Commands;

impl Completer for Commands {
    type Candidate = String;

    fn complete(&self, line: &str, _: usize, _: &Context) -> Result<(usize, Vec<String>)> {
        let known = ["status", "start", "help"].into_iter();
        Ok((0, known.filter(|word| word.starts_with(line)).map(str::to_owned).collect()))
    }
}

fn main() -> Result<()> {
    let mut editor: Editor<Commands, DefaultHistory> = Editor::new()?;
    editor.set_helper(Some(Commands));
    while let Ok(line) = editor.readline(">> ") {
        editor.add_history_entry(&line)?;
        println!("ran {line}");
    }
    Ok(())
}
