//! Golden-transcript tests for interactive terminal programs.
//!
//! A *session* is a file of typed lines, `sessions/NAME.in`. The runner types them into your
//! program one at a time, as it asks, and compares the screen, answers included, with the *golden*
//! `snapshots/NAME.snap`, an [insta](https://insta.rs) snapshot.
//!
//! # A plain `main.rs`
//!
//! Write `bin = "my-game"` in `sessions/session.toml`, and this in `tests/sessions.rs`:
//!
//! ```no_run
//! #[test]
//! fn sessions() {
//!     session_runner::Runner::default().check();
//! }
//! ```
//!
//! Add a `.in` file and run `cargo test`. The new session fails and leaves a pending golden, which
//! `cargo insta review` shows and accepts. From then on any change to the screen fails the test,
//! with the typed line that led to it and a diff.
//!
//! # A function, in memory
//!
//! A function that takes its input and output needs no process and no `session.toml`:
//!
//! ```no_run
//! # mod my_game {
//! #     pub fn play(_: impl std::io::BufRead, _: impl std::io::Write) -> std::io::Result<()> { Ok(()) }
//! # }
//! use session_runner::{Program, Runner};
//!
//! Runner::new(Program::new(|input, output| my_game::play(input, output))).check();
//! ```
//!
//! [`Runner::test`] makes each session a test of its own, and [`Runner::type_lines`] returns the
//! screen of one run for your own assertions.
//!
//! # Arguments, errors and a status
//!
//! [`Program::with_context`] hands over a [`Context`], whose `args` come from
//! `sessions/session.toml`. What the program returns is its [`Status`].
//!
//! ```
//! use std::io::Write;
//! use session_runner::Program;
//!
//! let program = Program::with_context(|context| -> std::io::Result<u8> {
//!     let Some(name) = context.args.first() else {
//!         writeln!(context.error, "usage: greet NAME")?;
//!         return Ok(2);
//!     };
//!     writeln!(context.output, "Hello, {name}.")?;
//!     Ok(0)
//! });
//! ```
//!
//! # The command line
//!
//! Return `Runner::cli` from the `main` of a binary, and it has `check`, `show`,
//! `record`, `review`, `compare`, `explore` and the rest for your program.
//!
//! # What cannot run in memory
//!
//! `println!` and the real stdin bypass the screen. The environment, the working folder and any
//! `static` are shared by all sessions. A stack overflow, an abort or `process::exit` ends the
//! whole run, as a failure. Name such a program with `bin` in `sessions/session.toml`, or one in
//! another language with `command = ["./game"]`, and it runs on a pseudo-terminal.
//!
//! # Menus and full-screen programs
//!
//! `sessions/NAME.keys` presses keys in an executable, such as `<Down*2><Enter>`, each when the
//! program waits for it. Its golden has the window after each line of the file, with its colours.
//!
//! # Tests as code
//!
//! A [`Terminal`] keeps an executable running inside an ordinary `#[test]`, which presses keys,
//! clicks, and reads the rows and cells of its [`Screen`]. It needs no `sessions/` folder.
//!
//! # Features
//!
//! All are on by default. `screen` is the terminal emulator, which `.keys` sessions, `Terminal`
//! and the `screen` setting need. `cli` is the command line, and `maze` the game that this project tests itself with.

// The four files that need it say so.
#![deny(unsafe_code)]
#![allow(clippy::test_attr_in_doctest, reason = "the `#[test]` is what the guide is showing")]

mod atomic_file;
mod harness;
#[cfg(feature = "maze")]
#[doc(hidden)]
pub mod maze;

pub use harness::{Cell, Colour, Finished, Screen, Terminal, TerminalBuilder};
pub use harness::{Context, Input, Output, Program, Runner, Status};
