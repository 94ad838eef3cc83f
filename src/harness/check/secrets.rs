//! Keeps keys that were typed in secret out of reports, although a golden has them.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use crate::harness::render::frames::{HEADING, heading_of};
use crate::harness::render::{Form, Rendering};

/// What a report has in the place of a typed line or step.
#[cfg(feature = "cli")]
const HIDDEN: &str = "(hidden)";
/// Fewer characters than this are taken for a command, where a run has not shown what they are.
const SHORTEST_SECRET: usize = 3;

/// What some runs have shown of their steps, by the headings of their frames.
#[derive(Default)]
pub struct Secrets {
    /// With the line of the session's file, so that two hidden steps still differ.
    hidden: HashMap<String, usize>,
    open: HashSet<String>,
}

impl Secrets {
    pub fn of<'a>(runs: impl IntoIterator<Item = &'a Rendering>) -> Self {
        let mut secrets = Self::default();
        for run in runs.into_iter().filter(|run| run.form == Form::Frames) {
            for index in 0..run.actions.lines.len() {
                let heading = heading_of(run.actions.line(index));
                if run.is_secret(index) {
                    secrets.hidden.entry(heading).or_insert(run.actions.line_number(index));
                } else {
                    secrets.open.insert(heading);
                }
            }
        }
        secrets
    }

    /// Golden text with the same lines, less the keys in the headings that may hold a secret.
    pub fn hide_in<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut shown = String::new();
        let mut copied = 0;
        for (start, _) in text.match_indices(HEADING) {
            let (heading, rest) = text[start..].split_once('\n').unwrap_or((&text[start..], ""));
            let frame = || rest.split(HEADING).next().unwrap_or_default();
            let label = match self.hidden.get(heading) {
                _ if start < copied => continue,
                Some(line) => format!("(hidden, line {line})"),
                None if !self.open.contains(heading) && has_unseen_text(heading, frame()) => {
                    "(hidden, not pressed in this run)".into()
                }
                None => continue,
            };
            shown.extend([&text[copied..start], &heading_of(&label)]);
            copied = start + heading.len();
        }
        if copied == 0 { text.into() } else { (shown + &text[copied..]).into() }
    }
}

/// The `lines` of a session's file, less those that any of `runs` typed in secret.
#[cfg(feature = "cli")]
pub fn hide_lines(lines: &[String], runs: &[&Rendering]) -> Vec<String> {
    let mut shown = lines.to_vec();
    for run in runs {
        for index in (0..run.actions.lines.len()).filter(|&index| run.is_secret(index)) {
            // A single key that a program does not show is a command.
            if let Some(line) = shown.get_mut(run.actions.line_number(index) - 1)
                && line.len() > 1
            {
                *line = HIDDEN.into();
            }
        }
    }
    shown
}

/// Whether a step has text between its named keys that its frame does not show.
fn has_unseen_text(heading: &str, frame: &str) -> bool {
    let keys = heading[HEADING.len()..].trim_end_matches('⟧');
    let texts = keys.split('>').map(|part| part.split('<').next().unwrap_or_default());
    let unseen = texts.filter(|text| !frame.contains(text));
    unseen.map(|text| text.chars().count()).sum::<usize>() >= SHORTEST_SECRET
}
