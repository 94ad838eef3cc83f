//! `review`: show each pending change in full, and ask what to do with it.

use std::io::{self, BufRead, IsTerminal};

use crate::harness::check::leniency::Leniency;
use crate::harness::check::{Checked, judge, portability};
use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::pending::{self, Confirmed};
use crate::harness::cli::person::{self, keyboard};
use crate::harness::cli::selection::Selection;
use crate::harness::corpus::{Root, Session};
use crate::harness::diff::Extent;
use crate::harness::os::raw_terminal::RawTerminal;
use crate::harness::os::signals::{self, OnSignal};
use crate::harness::report::failure::Presentation;
use crate::harness::report::paint::BOLD;
use crate::harness::report::{Console, failure};
use crate::harness::screen::Key;
use crate::harness::store::{self, Moves, Stored};
use crate::harness::support::error::Result;
use crate::harness::support::interrupt;
use crate::harness::support::visible::visible;

#[derive(Clone, Copy)]
enum Choice {
    Accept,
    Reject,
    Skip,
    Quit,
}

const CHOICES: [(&str, Choice); 4] = [
    ("accept", Choice::Accept),
    ("reject", Choice::Reject),
    ("skip", Choice::Skip),
    ("quit", Choice::Quit),
];

pub fn run(app: &App, selection: Selection) -> Result<Exit> {
    let root = app.root()?;
    let console = app.console;
    let (sessions, moves) = pending::sessions(app, &root, &selection)?;
    if sessions.is_empty() {
        console.say("Nothing is pending.\n");
        return Ok(Exit::Success);
    }
    let engine = app.engine(&root, &sessions)?;
    let mut accepted = 0;
    let mut rejected = 0;
    let mut exit = Exit::Success;
    for (index, session) in sessions.iter().enumerate() {
        let rerun = engine.run_one(pending::rerun_job(&root, session))?;
        let shown = rerun.confirm(app, &root).and_then(|confirmed| {
            Ok((describe(&root, &moves, session, &confirmed, &console.presentation())?, confirmed))
        });
        let (change, confirmed) = match shown {
            Ok(shown) => shown,
            Err(error) => {
                console.complain(&error);
                exit = Exit::Failure;
                continue;
            }
        };
        console.say(&format!("[{} of {}] {change}", index + 1, sessions.len()));
        // Nothing may be accepted unseen.
        console.check_output()?;
        match ask(console)? {
            Choice::Accept => {
                confirmed.promote(&root, &moves)?;
                accepted += 1;
            }
            Choice::Reject => {
                store::remove_pending(&root, &session.name)?;
                rejected += 1;
            }
            Choice::Skip => {}
            Choice::Quit => break,
        }
    }
    let left = sessions.len() - accepted - rejected;
    console.say(&format!("{accepted} accepted, {rejected} rejected, {left} still pending.\n"));
    Ok(exit)
}

/// The whole change, and any reason to doubt it.
fn describe(
    root: &Root,
    moves: &Moves,
    session: &Session,
    confirmed: &Confirmed,
    presentation: &Presentation,
) -> Result<String> {
    let Confirmed { run, golden, .. } = confirmed;
    let stored = store::read(root, session, golden.text());
    if let Stored::Unusable(error) = stored {
        return Err(error);
    }
    let outcome = judge::against_golden(run, golden, &stored, Leniency::default());
    let mut checked = Checked::new(session, outcome);
    checked.notice_rename(root, moves, golden);
    let mut text = failure::report(&checked, presentation, Extent::Whole) + "\n";
    for warning in portability::warnings_as_golden(run, root) {
        text += &presentation.paint.warning(&warning.to_string());
        text.push('\n');
    }
    Ok(text)
}

/// The end of input quits, and no answer is a default.
fn ask(console: &Console) -> Result<Choice> {
    let question = console.paint.text(BOLD, "[a]ccept, [r]eject, [s]kip or [q]uit? ");
    if person::can_press_keys() {
        let (word, choice) = ask_for_a_key(console, &question)?;
        console.say(&format!("{word}\n\n"));
        return Ok(choice);
    }
    loop {
        console.say(&question);
        let Some(Ok(line)) = io::stdin().lock().split(b'\n').next() else {
            console.say("\n");
            return Ok(Choice::Quit);
        };
        let answer = String::from_utf8_lossy(&line).trim().to_lowercase();
        if !io::stdin().is_terminal() {
            console.say(&(visible(&answer) + "\n"));
        }
        if let Some((_, choice)) =
            CHOICES.iter().find(|(word, _)| !answer.is_empty() && word.starts_with(&answer))
        {
            console.say("\n");
            return Ok(*choice);
        }
    }
}

fn ask_for_a_key(console: &Console, question: &str) -> Result<(&'static str, Choice)> {
    signals::catch(OnSignal::End);
    let terminal = RawTerminal::enter()?;
    console.say(question);
    loop {
        // Whole keys, or the `A` that ends an arrow's sequence would accept.
        let key = match keyboard::read_key(&terminal) {
            None | Some(Key::END_OF_INPUT) => return Ok(("quit", Choice::Quit)),
            Some(key) => key,
        };
        if key == Key::ctrl('c') {
            interrupt::raise();
            return Ok(("quit", Choice::Quit));
        }
        let letter = key.text().unwrap_or_default().to_ascii_lowercase();
        if let Some(choice) = CHOICES.into_iter().find(|(word, _)| word.starts_with(letter)) {
            return Ok(choice);
        }
    }
}
