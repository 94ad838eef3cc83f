//! A small program to test: a to-do list.

use std::io::{self, BufRead, Write};

const COMMANDS: &str = "Commands: add, list, done, drop, help, quit.";

struct Task {
    text: String,
    priority: usize,
    is_done: bool,
}

/// Runs until `quit` or the end of input.
pub fn run(mut input: impl BufRead, mut output: impl Write) -> io::Result<()> {
    writeln!(output, "{COMMANDS}")?;
    let mut tasks: Vec<Task> = Vec::new();
    while let Some(line) = ask(&mut input, &mut output, "todo> ")? {
        let (command, rest) = line.split_once(' ').unwrap_or((&line, ""));
        let chosen: Option<usize> =
            rest.parse().ok().filter(|number| (1..=tasks.len()).contains(number));
        match (command, chosen) {
            ("add", _) if rest.is_empty() => writeln!(output, "Add what?")?,
            ("add", _) => {
                let Some(answer) = ask(&mut input, &mut output, "priority (1 to 5)> ")? else {
                    break;
                };
                match answer.parse() {
                    Ok(priority @ 1..=5) => {
                        tasks.push(Task { text: rest.to_owned(), priority, is_done: false });
                        writeln!(output, "Added task {}.", tasks.len())?;
                    }
                    _ => writeln!(output, "That is no priority, so nothing was added.")?,
                }
            }
            ("list", _) => list(&tasks, &mut output)?,
            ("done", Some(number)) => {
                tasks[number - 1].is_done = true;
                writeln!(output, "Finished {}.", tasks[number - 1].text)?;
            }
            ("drop", Some(number)) => {
                writeln!(output, "Dropped {}.", tasks.remove(number - 1).text)?
            }
            ("done" | "drop", None) => writeln!(output, "There is no such task.")?,
            ("help", _) => writeln!(output, "{COMMANDS}")?,
            ("quit", _) => break,
            _ => writeln!(output, "Unknown command `{command}`; try help.")?,
        }
    }
    writeln!(output, "Bye.")
}

fn list(tasks: &[Task], output: &mut impl Write) -> io::Result<()> {
    for (task, number) in tasks.iter().zip(1..) {
        let mark = if task.is_done { '*' } else { ' ' };
        writeln!(output, "{number}. [{mark}] {} ({})", task.text, task.priority)?;
    }
    writeln!(output, "{} left to do.", tasks.iter().filter(|task| !task.is_done).count())
}

fn ask(
    input: &mut impl BufRead,
    output: &mut impl Write,
    prompt: &str,
) -> io::Result<Option<String>> {
    write!(output, "{prompt}")?;
    output.flush()?;
    Ok(input.lines().next().transpose()?.map(|line| line.trim().to_owned()))
}
