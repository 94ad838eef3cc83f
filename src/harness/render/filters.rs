//! Takes what varies out of a rendering: the sandbox's random path, then what `filters` match.

use std::mem;

use super::Rendering;
use crate::harness::corpus::config::Settings;
use crate::harness::support::error::Result;
use crate::harness::transcript::filter::{Deadline, Filter, Tracked};
use crate::harness::transcript::pattern::Patterns;

/// If a filter overruns a limit, the run is broken.
pub fn apply(rendering: &mut Rendering, sandbox_paths: &[String], settings: &Settings) {
    if let Err(error) = apply_each(rendering, sandbox_paths, settings) {
        // What is left may hold the very text that a filter is there to hide.
        rendering.text.clear();
        rendering.files.clear();
        for place in rendering.actions.places_mut() {
            *place = 0;
        }
        rendering.ending.break_with(error);
    }
}

fn apply_each(
    rendering: &mut Rendering,
    sandbox_paths: &[String],
    settings: &Settings,
) -> Result<()> {
    let sandbox = sandbox_filter(sandbox_paths)?;
    let deadline = Deadline::after(settings.timeout);
    for filter in sandbox.iter().chain(settings.filters.iter()) {
        apply_one(rendering, filter, deadline)?;
    }
    Ok(())
}

fn apply_one(rendering: &mut Rendering, filter: &Filter, deadline: Deadline) -> Result<()> {
    let places = rendering.actions.places_mut().map(|place| *place).collect();
    let screen =
        filter.apply(Tracked { text: mem::take(&mut rendering.text), places }, deadline)?;
    rendering.text = screen.text;
    for (place, moved) in rendering.actions.places_mut().zip(screen.places) {
        *place = moved;
    }
    for contents in rendering.files.iter_mut().filter_map(|file| file.contents.as_mut()) {
        let file = Tracked { text: mem::take(contents), places: Vec::new() };
        *contents = filter.apply(file, deadline)?.text;
    }
    Ok(())
}

fn sandbox_filter(paths: &[String]) -> Result<Option<Filter>> {
    if paths.is_empty() {
        return Ok(None);
    }
    let written = paths.iter().map(|path| regex::escape(path)).collect::<Vec<String>>().join("|");
    Ok(Some(Filter {
        pattern: Patterns::default().compile(&written)?,
        written: written.into(),
        replace: "[sandbox]".into(),
        place: "the sandbox".into(),
    }))
}
