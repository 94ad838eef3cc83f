//! `press`: do steps on a terminal, and print its window when the program waits again.

use serde_json::json;

use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::driving::{Remote, Which};
use crate::harness::corpus::keys_file::{MAX_STROKES, strokes_of};
use crate::harness::support::error::{Error, OrBug, Result};
use crate::harness::transcript::Stroke;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    which: Which,
    /// Each is one step, written as a line of a .keys file. Put `--` before one that begins with a dash
    #[arg(required = true, value_name = "STEP")]
    steps: Vec<String>,
}

pub fn run(app: &App, Args { which, steps }: Args) -> Result<Exit> {
    let place_of = |number: usize| (steps.len() > 1).then(|| format!("step {number}"));
    which.reporting(app, || {
        // A slip in a later step is found before any key is pressed.
        let mut requests = Vec::new();
        for (number, keys) in (1..).zip(&steps) {
            let variables =
                variables_in(keys).map_err(|it| it.at_any(place_of(number).as_deref()))?;
            requests.push(json!({ "op": "press", "keys": keys, "variables": variables }));
        }
        let mut remote = Remote::reach(app, &which)?;
        let mut last = None;
        for (number, request) in (1..).zip(requests) {
            if last.insert(remote.ask(request)?).fails_at(place_of(number).as_deref()) {
                break;
            }
        }
        remote.conclude(last.or_bug()?)
    })
}

/// An `<env>` takes the variable of this command, if it has one, and else that of `start`.
fn variables_in(keys: &str) -> Result<Vec<(String, String)>> {
    if keys.is_empty() {
        return Err(Error::new("the step is empty", "if a variable holds it, see that it is set"));
    }
    let with_value = |stroke: Stroke| match stroke {
        Stroke::Env(it) => Some((it.name.clone(), std::env::var(&it.name).ok()?)),
        _ => None,
    };
    Ok(strokes_of(keys, MAX_STROKES)?.into_iter().filter_map(with_value).collect())
}
