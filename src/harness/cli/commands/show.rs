//! `show`: run one session and print its fresh golden text.

use crate::harness::check::{Verdict, judge};
use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::selection;
use crate::harness::diff::Extent;
use crate::harness::render::FreshGolden;
use crate::harness::render::Rendering;
use crate::harness::report::{Evidence, Explanation, failure};
use crate::harness::support::error::Result;
use crate::harness::transcript::{Broken, Form};

/// How much is shown of a screen that has passed a limit of size.
const START_OF_A_FLOOD: usize = 64 << 10;

#[derive(clap::Args)]
pub struct Args {
    /// The session's name or path
    #[arg(value_hint = clap::ValueHint::FilePath)]
    name: String,
    /// Print every frame of a session of keys whole
    #[arg(long)]
    frames: bool,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let root = app.root()?;
    let session = selection::one_session(app, &mut app.config(&root), &args.name)?;
    let run = app.engine(&root, [&session])?.play(&session, session.script(&root)?)?;
    let breakdown = judge::breakdown(&run);
    match &breakdown {
        None if args.frames && run.form == Form::Frames => {
            FreshGolden::of(&run)
                .golden
                .without_repeats()
                .for_each(|frame| app.console.say(&frame));
        }
        None => app.console.say(&run.golden_text()),
        Some(breakdown) => {
            app.console.say(&(screen_so_far(&run) + "\n"));
            let mut explanation = Explanation::of_breakdown(session.source(), breakdown);
            explanation.evidence = Evidence::None;
            app.console.say_on_stderr(|look| {
                failure::heading(Verdict::Broken, &session.name, look.paint)
                    + &failure::body(&explanation, look, Extent::Short)
            });
        }
    }
    app.console.warn_of(&run.warnings);
    Ok(Exit::success_if(breakdown.is_none()))
}

fn screen_so_far(run: &Rendering) -> String {
    if run.broken() == Some(&Broken::PrintsWithoutEnd) || run.is_too_large() {
        run.escaped(&run.text[..run.text.len().min(START_OF_A_FLOOD)])
    } else {
        run.escaped(&run.text)
    }
}
