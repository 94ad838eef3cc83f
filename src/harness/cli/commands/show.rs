//! `show`: run one session, and print its fresh golden as text or draw it as a picture.

use std::path::PathBuf;

use crate::harness::check::{Screens, Verdict, judge};
use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::selection;
use crate::harness::corpus::Session;
use crate::harness::diff::Extent;
use crate::harness::render::{FreshGolden, Rendering};
use crate::harness::report::film::{Film, cast, svg};
use crate::harness::report::{Destination, Evidence, Explanation, failure};
use crate::harness::support::error::{Error, Result};
use crate::harness::transcript::{Broken, Form};

/// How much is shown of a screen that has passed a limit of size.
const START_OF_A_FLOOD: usize = 64 << 10;

#[derive(clap::Args)]
pub struct Args {
    /// The session's name or path
    #[arg(value_hint = clap::ValueHint::FilePath)]
    name: String,
    /// Print every frame of a session of keys whole
    #[arg(long, conflicts_with = "format")]
    frames: bool,
    /// Draw the session in this format
    #[arg(long, value_enum)]
    format: Option<PictureFormat>,
    /// Draw only the window after this step; 0 is the start
    #[arg(long, value_name = "N", requires = "format")]
    step: Option<usize>,
    /// Write the picture to this file, and not to stdout
    #[arg(long, value_name = "FILE", requires = "format")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PictureFormat {
    /// An animated picture, for a README
    Svg,
    /// An asciicast, for asciinema and agg
    Cast,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let root = app.root()?;
    let destination = Destination::new(args.out.as_deref(), Some(&root))?;
    let session = selection::one_session(app, &mut app.config(&root), &args.name)?;
    let run = app.engine(&root, [&session])?.play(&session, session.script(&root)?)?;
    let breakdown = judge::breakdown(&run);
    match (&breakdown, args.format) {
        (None, Some(format)) => {
            let picture = draw(&session, &run, format, args.step)?;
            destination.deliver(|out| out.write_all(picture.as_bytes()))?;
        }
        (None, None) if args.frames && run.form == Form::Frames => {
            let golden = FreshGolden::of(&run).golden;
            golden.without_repeats().for_each(|frame| app.console.say(&frame));
        }
        (None, None) => app.console.say(&run.golden_text()),
        (Some(breakdown), format) => {
            let mut explanation = Explanation::of_breakdown(session.source(), breakdown);
            // Where a picture was asked for, stdout gets nothing else.
            if format.is_none() {
                app.console.say(&(screen_so_far(&run) + "\n"));
                explanation.evidence = Evidence::None;
            }
            app.console.say_on_stderr(|look| {
                failure::heading(Verdict::Broken, &session.name, look.paint)
                    + &failure::body(&explanation, look, Extent::Short)
            });
        }
    }
    app.console.warn_of(&run.warnings);
    Ok(Exit::success_if(breakdown.is_none()))
}

fn draw(
    session: &Session,
    run: &Rendering,
    format: PictureFormat,
    step: Option<usize>,
) -> Result<String> {
    let screens = Screens::of_run(run, None);
    let mut film = Film::of(&screens, session.screen());
    if let Some(step) = step {
        let numbers = film.numbers();
        if !numbers.contains(&step) {
            return Err(Error::new(
                format_args!("{} has no frame for step {step}", session.source()),
                format_args!("give --step a number from {} to {}", numbers.start(), numbers.end()),
            ));
        }
        film = film.only(step);
    }
    Ok(match format {
        PictureFormat::Svg => svg::write(&film, &session.name),
        PictureFormat::Cast => cast::write(&film),
    })
}

fn screen_so_far(run: &Rendering) -> String {
    if run.broken() == Some(&Broken::PrintsWithoutEnd) || run.is_too_large() {
        run.escaped(&run.text[..run.text.len().min(START_OF_A_FLOOD)])
    } else {
        run.escaped(&run.text)
    }
}
