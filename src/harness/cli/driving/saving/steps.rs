//! Writes the steps of a live run as a `.keys` file, with `<env>` in the place of each secret.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::caller::Caller;
use crate::harness::corpus::keys_file::{MAX_STROKES, strokes_of};
use crate::harness::live::{Conversation, keys_that_type};
use crate::harness::run::{Opening, SoFar};
use crate::harness::screen::{Code, Key};
use crate::harness::support::error::{Error, OrBug, Result};
use crate::harness::transcript::{Actions, HiddenValue, KeyStep, Logged, Stroke, Transcript};

pub struct SavedSteps {
    pub text: String,
    /// This is the live run, as though it had been given `text`.
    pub transcript: Transcript,
    pub notes: Vec<String>,
}

/// One line of the file.
struct Line<'a> {
    /// It is `None` once the strokes have changed.
    text: Option<&'a str>,
    strokes: Vec<Stroke>,
    /// It stands for these actions of the run. A check has none, and a secret may have several.
    actions: Vec<&'a Logged>,
}

/// Gives each secret a variable.
struct Naming<'a> {
    values: Vec<Arc<HiddenValue>>,
    caller: &'a Caller,
    session: &'a str,
    notes: Vec<String>,
}

impl SavedSteps {
    pub fn of(live: &Conversation, so_far: SoFar, name: &str, caller: &Caller) -> Result<Self> {
        let SoFar { mut transcript, opening } = so_far;
        let values = std::mem::take(&mut transcript.unshowable.values);
        let mut naming = Naming { values, caller, session: name, notes: Vec::new() };
        let lines = lines_of(&live.lines, &transcript.actions)?;
        let mut lines = naming.hide_typed_secrets(lines, &transcript.actions.secret_inputs)?;
        naming.hide_known_values(&mut lines);

        let mut actions = transcript.actions.without_steps();
        let mut text = String::new();
        // A session that begins with a wait has its first frame before any time has passed.
        if let Some(Opening { place, time }) =
            opening.filter(|_| live.opens_with_wait == Some(true))
        {
            let step = KeyStep::of(1, vec![Stroke::Wait(time)]);
            actions.add_step(&step, place);
            (text, actions.begins_included) = (step.text + "\n", false);
        }
        for (number, line) in (text.lines().count() + 1..).zip(lines) {
            let written =
                line.text.map_or_else(|| KeyStep::written_anew(line.strokes).text, Into::into);
            let step = KeyStep { line: number, text: written, strokes: Vec::new() };
            line.actions.first().into_iter().for_each(|first| actions.add_step(&step, first.place));
            for &(place, moment) in line.actions.iter().flat_map(|action| &action.moments) {
                actions.add_moment(moment, place);
            }
            text.extend([&step.text, "\n"]);
        }
        (transcript.actions, transcript.unshowable.values) = (actions, naming.values);
        Ok(Self { text, transcript, notes: naming.notes })
    }
}

fn lines_of<'a>(texts: &'a [String], run: &'a Actions) -> Result<Vec<Line<'a>>> {
    let mut logged = run.typed().iter().enumerate().peekable();
    let mut lines = Vec::new();
    for (number, text) in (1..).zip(texts) {
        if text.contains(['\n', '\r']) {
            return Err(Error::new(
                format_args!("step {number} has a line break, which no session can hold"),
                "start again, and write that step on one line",
            ));
        }
        let strokes =
            strokes_of(text, MAX_STROKES).map_err(|it| it.at(&format!("step {number}")))?;
        // Only the log tells whether included steps have acted, and it has a cut step whole.
        let acts = strokes.iter().any(|it| it.acts() || matches!(it, Stroke::Env(_)));
        let action = logged.next_if(|(index, _)| acts || run.text(*index) == text);
        let actions = action.map(|(_, action)| action).into_iter().collect();
        lines.push(Line { text: Some(text), strokes, actions });
    }
    Ok(lines)
}

impl Naming<'_> {
    /// A secret that was typed over several steps joins them.
    fn hide_typed_secrets<'a>(
        &mut self,
        lines: Vec<Line<'a>>,
        secret_inputs: &BTreeSet<usize>,
    ) -> Result<Vec<Line<'a>>> {
        let mut done: Vec<Line> = Vec::new();
        let mut inputs = 0..;
        let mut field: Option<String> = None;
        for Line { text, strokes, actions } in lines {
            let mut is_secret = |it: &Stroke| {
                it.is_input() && inputs.next().is_some_and(|it| secret_inputs.contains(&it))
            };
            let mut keys: Vec<(Stroke, bool)> = Vec::new();
            for stroke in strokes {
                match is_secret(&stroke) {
                    true => keys.extend(as_presses(stroke)?.into_iter().map(|key| (key, true))),
                    false => keys.push((stroke, false)),
                }
            }
            let goes_on = |(stroke, is_secret): &(Stroke, bool)| *is_secret || is_backspace(stroke);
            if field.is_some() && keys.first().is_some_and(goes_on) {
                done.last_mut().or_bug()?.actions.extend(actions);
            } else {
                self.end_field(&mut field, done.last_mut())?;
                done.push(Line { text, strokes: Vec::new(), actions });
            }
            for (stroke, is_secret) in keys {
                match (stroke.key().and_then(Key::text), &mut field) {
                    (Some(character), Some(typed)) => typed.push(character),
                    (Some(character), None) if is_secret => field = Some(character.into()),
                    (None, Some(typed)) if is_backspace(&stroke) => _ = typed.pop(),
                    _ => {
                        self.end_field(&mut field, done.last_mut())?;
                        done.last_mut().or_bug()?.strokes.push(stroke);
                    }
                }
            }
        }
        self.end_field(&mut field, done.last_mut())?;
        Ok(done)
    }

    fn end_field(&mut self, field: &mut Option<String>, line: Option<&mut Line>) -> Result<()> {
        let Some((value, line)) = field.take().zip(line) else { return Ok(()) };
        if !HiddenValue::is_long_enough(&value) {
            return Err(Error::new(
                "nothing was saved, since a secret was typed that is too short for <env>",
                "start again, and type a secret of at least 4 characters with no arrow key between them",
            ));
        }
        line.strokes.push(Stroke::Env(self.variable_for(value)));
        line.text = None;
        Ok(())
    }

    fn variable_for(&mut self, value: String) -> Arc<HiddenValue> {
        if let Some(known) = self.values.iter().find(|known| known.value == value) {
            return Arc::clone(known);
        }
        let name = self.caller.name_of_secret(&value).map_or_else(|| self.new_name(), Into::into);
        self.add(HiddenValue { name, value }.into())
    }

    /// It has the session's name, since another session may need another secret.
    fn new_name(&self) -> String {
        let start =
            self.session.replace(|it: char| !it.is_ascii_alphanumeric(), "_").to_uppercase();
        let start = if start.starts_with(|it: char| it.is_ascii_digit()) {
            format!("_{start}")
        } else {
            start
        };
        let mut names = (1..).map(|number| match number {
            1 => format!("{start}_SECRET"),
            _ => format!("{start}_SECRET_{number}"),
        });
        names.find(|name| self.values.iter().all(|it| it.name != *name)).unwrap_or_default()
    }

    fn add(&mut self, variable: Arc<HiddenValue>) -> Arc<HiddenValue> {
        let name = &variable.name;
        self.notes.push(format!(
            "a secret is saved as <env {name}>, so set {name} to it wherever the session runs"
        ));
        self.values.push(Arc::clone(&variable));
        variable
    }

    /// A secret may also have been typed or pasted where it shows.
    fn hide_known_values(&mut self, lines: &mut [Line]) {
        let of_caller = self.caller.secrets().map(Arc::new);
        let mut known: Vec<Arc<HiddenValue>> =
            self.values.iter().cloned().chain(of_caller).collect();
        known.sort_by_key(|variable| std::cmp::Reverse(variable.value.len()));
        for variable in known {
            let typed = keys_that_type(&variable.value).unwrap_or_default();
            let pasted = vec![Stroke::Paste(variable.value.as_str().into())];
            let mut is_used = false;
            for spelling in [typed, pasted].iter().filter(|strokes| !strokes.is_empty()) {
                lines.iter_mut().for_each(|line| is_used |= line.replace(spelling, &variable));
            }
            if is_used && !self.values.contains(&variable) {
                self.add(variable);
            }
        }
    }
}

impl Line<'_> {
    /// Tells whether it had that spelling of the variable's value.
    fn replace(&mut self, spelling: &[Stroke], variable: &Arc<HiddenValue>) -> bool {
        let (mut start, length) = (0, spelling.len());
        while let Some(at) = self.strokes[start..].windows(length).position(|it| it == spelling) {
            start += at;
            self.strokes.splice(start..start + length, [Stroke::Env(Arc::clone(variable))]);
            (start, self.text) = (start + 1, None);
        }
        start > 0
    }
}

fn as_presses(stroke: Stroke) -> Result<Vec<Stroke>> {
    match &stroke {
        Stroke::Paste(text) => keys_that_type(text),
        Stroke::Burst(keys) => Ok(keys.iter().copied().map(Stroke::Press).collect()),
        _ => Ok(vec![stroke]),
    }
}

fn is_backspace(stroke: &Stroke) -> bool {
    stroke.key() == Some(Key::plain(Code::Backspace))
}
