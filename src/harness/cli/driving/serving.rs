//! Carries requests to a driver and its answers back, on the standard streams or on a socket.

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::answer::Answer;
use super::driver::Driver;
use super::request;
use super::sweeper::Sweeper;
use crate::harness::cli::app::App;
use crate::harness::os::background;
use crate::harness::os::private_socket::{Address, Listener};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::{interrupt, lock};

/// The `start` that has asked for a socket calls at once, unless it has been killed.
const TIME_TO_CALL: Duration = Duration::from_secs(10);
/// A sweeper, or a terminal that is ending, holds an address for a moment.
const TRIES_TO_LISTEN: usize = 1000;
const BETWEEN_TRIES: Duration = Duration::from_millis(5);

/// Returns at the end of the input, or when nobody reads the answers.
pub fn serve_streams(app: &App) -> Result<()> {
    let _sweeper = Sweeper::start(None);
    // A step may take long, and its client may be killed meanwhile.
    let is_serving = Arc::new(Mutex::new(true));
    let is_still_serving = Arc::clone(&is_serving);
    let watch = std::thread::Builder::new().name("client".into()).spawn(move || {
        background::wait_until_unheard();
        let is_serving = lock(&is_still_serving);
        if *is_serving {
            interrupt::raise();
        }
    });
    watch.map_err(|error| Error::no_thread(&error))?;
    let served = answer_on_stdout(app);
    // A client that leaves has interrupted nothing that is worth a message.
    *lock(&is_serving) = false;
    interrupt::take_as_heeded();
    served
}

fn answer_on_stdout(app: &App) -> Result<()> {
    let mut driver = Driver::new(app);
    let (mut input, mut output, mut line) = (io::stdin().lock(), io::stdout().lock(), Vec::new());
    let unread = |error: io::Error| Error::io("read", "a request", &error);
    while request::read_line(&mut input, &mut line).map_err(unread)? {
        if let failed @ Err(_) = output.write_all(&driver.answer(&line).into_line()) {
            app.console.note_result(failed);
            break;
        }
    }
    Ok(())
}

/// Says on stdout whether it listens. It returns once its program is finished, or when nobody has
/// called for the time `idle`.
pub fn serve_socket(app: &App, folder: PathBuf, idle: Duration) {
    let address = Address(folder);
    let sweeper = Sweeper::start(Some(&address));
    let listener = listen_at(&address);
    let greeting = Answer::of(listener.as_ref().map(drop).map_err(|error| error.clone().into()));
    let (Ok(()), Ok(listener)) = (io::stdout().write_all(&greeting.into_line()), listener) else {
        return;
    };
    let mut driver = Driver::new(app);
    let mut farewell = None;
    while farewell.is_none()
        && let patience = if driver.is_in_use() { idle } else { TIME_TO_CALL }
        && let Ok(Some(connection)) = listener.accept(patience)
    {
        let is_new = !driver.is_in_use();
        match converse(&mut driver, BufReader::new(&connection), &connection) {
            Ok(last_answer) => farewell = last_answer.map(|line| (connection, line)),
            // Nobody knows of a program whose start could not be told.
            Err(_) if is_new => break,
            Err(_) => {}
        }
    }
    // All must be gone by the time that the caller hears of the end.
    drop((driver, listener, sweeper));
    let _ = farewell.map(|(mut connection, line)| connection.write_all(&line));
}

/// Answers one caller. An answer that leaves the driver without a program is returned, unsent.
fn converse(
    driver: &mut Driver,
    mut input: impl BufRead,
    mut output: impl Write,
) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    while request::read_line(&mut input, &mut line)? {
        let answer = driver.answer(&line).into_line();
        if !driver.is_in_use() {
            return Ok(Some(answer));
        }
        output.write_all(&answer)?;
    }
    Ok(None)
}

fn listen_at(address: &Address) -> Result<Listener> {
    for _ in 0..TRIES_TO_LISTEN {
        if let Some(listener) = address.listen().map_err(|error| unusable(address, &error))? {
            return Ok(listener);
        }
        if address.connect().is_ok_and(|connection| connection.is_some()) {
            break;
        }
        std::thread::sleep(BETWEEN_TRIES);
    }
    Err(taken())
}

pub fn taken() -> Error {
    Error::new(
        "a terminal of this name is running here already",
        "end it with `stop`, or give the new one a `--name`",
    )
}

pub fn unusable(address: &Address, error: &io::Error) -> Error {
    Error::new(
        format_args!("cannot use {}: {error}", address.0.display()),
        "remove it, or set TMPDIR to a folder of your own",
    )
}
