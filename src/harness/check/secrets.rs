//! Keeps keys that were typed in secret out of reports, although a golden of edition 1 or 2 may
//! have them.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::harness::golden::{Golden, Line, Mark, Picture};
use crate::harness::render::{Rendering, heading_without_secret, hidden_in};
use crate::harness::transcript::{Form, HiddenValue};

/// What a report has in the place of a typed line or step.
#[cfg(feature = "cli")]
const HIDDEN: &str = "(hidden)";
/// Fewer characters than this are taken for a command, where a run has not shown what they are.
const SHORTEST_SECRET: usize = 3;

/// What some runs have shown of their steps, by the headings of their frames.
#[derive(Default)]
pub struct Secrets {
    /// With the heading to show in its place.
    hidden: HashMap<String, Mark>,
    open: HashSet<String>,
    values: Vec<Arc<HiddenValue>>,
    /// This stands for keys that may be a secret, and that nothing is known of.
    unknown: &'static str,
}

impl Secrets {
    pub fn of<'a>(runs: impl IntoIterator<Item = &'a Rendering>) -> Self {
        let mut secrets = Self { unknown: "(hidden, not pressed in this run)", ..Self::default() };
        for run in runs.into_iter().filter(|run| run.form == Form::Frames) {
            secrets.values.extend(run.hidden_values.iter().cloned());
            for index in 0..run.actions.typed().len() {
                let heading = Mark::keys(run.actions.text(index));
                let mut shown = heading_without_secret(&run.actions, index, run.edition);
                secrets.open.insert(shown.to_string());
                if shown == heading {
                    continue;
                }
                if !run.edition.rules().hides_secrets {
                    // The label has the line of the session's file, so that two hidden steps still
                    // differ.
                    shown =
                        Mark::keys(&format!("(hidden, line {})", run.actions.line_number(index)));
                }
                secrets.hidden.entry(heading.to_string()).or_insert(shown);
            }
        }
        secrets
    }

    /// With no run to go by, only the editions of two stored goldens tell which headings are safe.
    /// An old one of edition 2 may have a secret that the runner of its day missed.
    pub fn of_stored(old: &Golden, new: &Golden) -> Self {
        let rules_of = |golden: &Golden| golden.edition().unwrap_or_default().rules();
        let safe = [(old, rules_of(old).hides_unsent_words), (new, rules_of(new).hides_secrets)];
        let lines = safe.iter().filter(|(_, is_safe)| *is_safe).flat_map(|(it, _)| it.lines());
        let open = lines.filter(|line| line.keys().is_some()).map(|line| line.text.to_owned());
        Self { open: open.collect(), unknown: "(hidden, may be a secret)", ..Self::default() }
    }

    /// A golden with the same lines, less the values of `<env>` and the keys that may be a secret.
    pub fn hide_in<'g>(&self, golden: &'g Golden) -> Cow<'g, Golden> {
        let golden = self.hide_in_headings(golden);
        if self.values.is_empty() {
            return golden;
        }
        Cow::Owned(Golden::new(hidden_in(golden.text(), &self.values)))
    }

    fn hide_in_headings<'g>(&self, golden: &'g Golden) -> Cow<'g, Golden> {
        if golden.step_starts().next().is_none() {
            return Cow::Borrowed(golden);
        }
        let mut shown = String::new();
        let mut copied = 0;
        for frame in golden.pictures() {
            let Some(heading) = frame.heading else { continue };
            let label = match self.hidden.get(heading.text) {
                Some(shown) => shown.clone(),
                None if !self.open.contains(heading.text) && has_unseen_text(&frame) => {
                    Mark::keys(self.unknown)
                }
                None => continue,
            };
            shown.extend([&golden.text()[copied..heading.start], &label.to_string()]);
            copied = heading.start + heading.text.len();
        }
        match copied {
            0 => Cow::Borrowed(golden),
            _ => Cow::Owned(golden.retold(shown + &golden.text()[copied..])),
        }
    }
}

/// The `lines` of a session's file, less those that any of `runs` typed in secret.
#[cfg(feature = "cli")]
pub fn hide_lines(lines: &[String], runs: &[&Rendering]) -> Vec<String> {
    let mut shown = lines.to_vec();
    for run in runs {
        for index in (0..run.actions.typed().len()).filter(|&index| run.is_secret(index)) {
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
fn has_unseen_text(frame: &Picture) -> bool {
    let keys = frame.heading.and_then(Line::keys).unwrap_or_default();
    let texts = keys.split('>').map(|part| part.split('<').next().unwrap_or_default());
    let lines = || frame.body.iter().chain(&frame.ending);
    let unseen = texts.filter(|text| !lines().any(|line| line.text.contains(text)));
    unseen.map(|text| text.chars().count()).sum::<usize>() >= SHORTEST_SECRET
}
