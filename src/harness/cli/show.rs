//! `show`: run one session and print its fresh golden text.

use super::app::App;
use super::select;
use crate::harness::error::Result;
use crate::harness::escape::push_escaped;
use crate::harness::outcome::Outcome;
use crate::harness::report::failure;
use crate::harness::snapshot::golden::Golden;
use crate::harness::transcript::Broken;

#[derive(clap::Args)]
pub struct Args {
    /// The session's name or path
    #[arg(value_hint = clap::ValueHint::FilePath)]
    name: String,
}

pub fn run(mut app: App, args: Args) -> Result<bool> {
    const START_OF_A_FLOOD: usize = 64 << 10;
    let session = select::one(&mut app, &args.name)?;
    let script = session.script(&app.root)?;
    let run = app.engine([&session]).play(&session, script)?;
    match &run.broken {
        None => app.console.say(&Golden::of(&run).text),
        Some(broken) => {
            let is_flood = *broken == Broken::PrintsWithoutEnd || run.is_too_large();
            let most = if is_flood { START_OF_A_FLOOD } else { usize::MAX };
            let mut screen = String::new();
            push_escaped(&mut screen, &run.screen[..run.screen.len().min(most)]);
            app.console.say(&(screen + "\n"));
            let mut outcome = Outcome::broken(&session, &run, broken);
            outcome.detail.iter_mut().for_each(|detail| detail.diff.rows.clear());
            app.console.say_on_stderr(|paint| failure::report(&outcome, paint));
        }
    }
    app.console.warn_of(&run.warnings);
    Ok(run.broken.is_none())
}
