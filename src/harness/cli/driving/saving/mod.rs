//! Saves the steps of a live program as a session, and its golden once a replay has matched.

mod caller;
mod settings;
mod steps;

use std::fs::File;

use super::answer::Answer;
use crate::harness::check::portability;
use crate::harness::cli::app::App;
use crate::harness::cli::recording::Fault;
use crate::harness::cli::save;
use crate::harness::corpus::{GoldenKind, Root, Session, names};
use crate::harness::live::{Conversation, Failure, FailureKind};
use crate::harness::render::Rendering;
use crate::harness::report::failure::Presentation;
use crate::harness::run::SoFar;
use crate::harness::store::ownership::{claim_golden, claim_input};
use crate::harness::support::error::{Error, Result};
use caller::Caller;
use settings::SavedSettings;
use steps::SavedSteps;

pub fn save(
    app: &App,
    conversation: &Conversation,
    so_far: SoFar,
    name: &str,
    force: bool,
) -> Result<Answer, Failure> {
    let (root, name) = (&conversation.root, save::session_name(name)?);
    // Tests that run side by side may each add a table to one session.toml.
    let _lock = File::open(root.path()).inspect(|folder| _ = folder.lock());
    let replaces = save::check_is_free(root, name, force)?;
    let old_extension = root.extension_of(name);
    let is_of_keys = |extension: &&str| extension.eq_ignore_ascii_case(names::KEYS_EXTENSION);
    let extension = old_extension.filter(is_of_keys).unwrap_or(names::KEYS_EXTENSION);
    claim_input(root, &Root::session_file(name, extension))?;
    claim_golden(root, name, GoldenKind::Accepted)?;

    let caller = Caller::of_this_process();
    let steps = SavedSteps::of(conversation, so_far, name, &caller)?;
    let saved = SavedSettings::of(app, root, name, &conversation.session.settings, &caller)?;
    let session = Session { name: name.to_owned(), extension, settings: saved.settings.clone() };
    let values = &steps.transcript.unshowable.values.clone();
    let check = |what: &str, text: &str| caller.check_no_secret_in(what, text, values);
    check("the steps", &steps.text)?;
    check("the settings", &saved.added)?;

    let script = session.script_knowing(root, &steps.text, values)?;
    let run = Rendering::of(steps.transcript, &session.settings);
    let replay = match Fault::of_run(&run) {
        Some(fault) => Err(fault),
        None => {
            let replay = app.engine(root, [&session]).and_then(|it| it.play(&session, script));
            let replay = replay.map_err(|error| FailureKind::Refused.with(error))?;
            Fault::of_replay(&run, &replay).map_or(Ok(replay), Err)
        }
    };
    let golden = replay.as_ref().ok().map(Rendering::golden_text);
    caller.check_no_secret_in("the golden", golden.as_deref().unwrap_or_default(), &[])?;

    let mut files = Vec::new();
    if golden.is_some() || !replaces {
        let draft = save::SessionDraft::new(root, &session, &steps.text, golden.as_deref())?;
        let config = saved.draft(root)?;
        files.extend(draft.put_in_place(replaces)?);
        files.extend(config.map(|it| it.put_in_place(root)).transpose()?);
    }
    let mut answer = match &replay {
        Ok(_) => Answer::of(Ok(())),
        Err(fault) => Answer::of(Err(not_matched(fault, &session, replaces))),
    };
    if !files.is_empty() {
        answer.warnings.extend([steps.notes, saved.notes].concat());
        let of_golden = replay.iter().flat_map(|it| portability::warnings_as_golden(it, root));
        answer.warnings.extend(of_golden.map(|warning| warning.to_string()));
    }
    Ok(answer.with("saved", files))
}

fn not_matched(fault: &Fault, session: &Session, replaces: bool) -> Failure {
    let what = if replaces { "nothing was replaced" } else { "the steps are saved with no golden" };
    FailureKind::Unmet.with(match fault {
        // The step that broke it has told why.
        Fault::Broken(_) => Error::new(
            format_args!("the program has broken, so {what}"),
            "the session fails until the program is mended, or its last step is taken out",
        ),
        Fault::ReplayDisagrees { .. } => {
            let report = fault.report(session, session.source(), &Presentation::for_machines());
            Error::new(
                format_args!("a replay has differed, so {what}\n{}", report.trim_end()),
                "if the program keeps files from one run to the next, start it with `sandbox` set to true",
            )
        }
    })
}
