//! A user's program, written against the calls that the second release added. Never edit it.

use std::io::{self, BufRead, Write};

use session_runner::{Program, Runner};

fn greet(input: Box<dyn BufRead>, mut output: Box<dyn Write>) -> io::Result<()> {
    let name = input.lines().next().transpose()?.unwrap_or_default();
    writeln!(output, "Hello, {name}.")
}

fn main() {
    let check: fn(Runner) = Runner::check;
    let type_lines: fn(&Runner, &str) -> String = Runner::type_lines;
    let press_keys: fn(&Runner, &str) -> String = Runner::press_keys;
    check(Runner::default());

    let configured = Runner::default();
    assert_eq!(type_lines(&configured, ""), "⟦end⟧\n");
    assert_eq!(press_keys(&configured, ""), "⟦screen 40x6⟧\n⟦cursor in row 1, column 1⟧\n");

    let owning = Program::owning(|it| greet(Box::new(it.input), Box::new(it.output)));
    assert_eq!(type_lines(&Runner::new(owning), "\u{feff}bob\r\n"), "bob\nHello, bob.\n");

    let _ = Program::command(vec![String::from("cat")]).named("cat");
    let head = Runner::new(Program::command(["head", "-n", "1"]));
    assert_eq!(type_lines(&head, "a\nb\n"), "a\na\n⟦1 line not read⟧\n");
    assert_eq!(
        press_keys(&head, "a<Enter>"),
        "⟦screen 80x24⟧\n⟦cursor in row 1, column 1⟧\n\
         ⟦keys a<Enter>⟧\na\na\n⟦cursor in row 3, column 1⟧\n"
    );
    println!("all calls work");
}
