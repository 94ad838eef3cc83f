//! Makes written steps ready to perform: includes shared steps, looks variables up, and refuses
//! what the session's settings cannot do.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::config::Settings;
use super::keys_file::{self, MAX_STROKES};
use super::{Root, Script, names};
use crate::harness::screen::{Code, Key};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::visible::visible;
use crate::harness::support::wording::did_you_mean;
use crate::harness::transcript::{HiddenValue, KeyStep, Stroke};

const MOST_NESTED: usize = 16;

pub struct Resolver<'a> {
    root: &'a Root,
    settings: &'a Settings,
    /// Where the session's own file is, relative to the root.
    folder: &'a str,
    /// The included files that are being gone through, the outermost first.
    open: Vec<Rc<StepsFile>>,
    /// A file is known by the folder that includes it, and the name that it is given there.
    known: HashMap<(String, Arc<str>), Rc<StepsFile>>,
    room: usize,
    variables: &'a [Arc<HiddenValue>],
}

struct StepsFile {
    shown: String,
    /// Each step comes with its `file:line`.
    steps: Vec<(Arc<str>, KeyStep)>,
}

impl<'a> Resolver<'a> {
    pub fn new(root: &'a Root, settings: &'a Settings, folder: &'a str) -> Self {
        let (open, known) = Default::default();
        Self { root, settings, folder, open, known, room: MAX_STROKES, variables: &[] }
    }

    /// Has `<env>` take these in the place of the runner's own variables.
    pub fn knowing(self, variables: &'a [Arc<HiddenValue>]) -> Self {
        Self { variables, ..self }
    }

    /// An error does not name the place of `step` itself.
    pub fn resolve(&mut self, step: KeyStep) -> Result<KeyStep> {
        let mut strokes = Vec::with_capacity(step.strokes.len());
        self.add(&step.strokes, None, &mut strokes)?;
        Ok(KeyStep { strokes, ..step })
    }

    /// The text of a session of keys, with the names that find its includes from `folder` too.
    #[cfg(feature = "cli")]
    pub fn moved_to(&self, folder: &str, text: &str) -> Result<String> {
        let mut moved = String::new();
        for mut step in keys_file::parse(text, "")? {
            let mut is_changed = false;
            for stroke in &mut step.strokes {
                let Stroke::Include(name) = stroke else { continue };
                let file = self.find(name, self.folder)?;
                if self.find(name, folder).ok().as_ref() != Some(&file) {
                    // The root is searched too, so its path from there is a name.
                    (*name, is_changed) = (file.trim_end_matches(names::STEPS_SUFFIX).into(), true);
                }
            }
            moved +=
                &if is_changed { KeyStep::of(step.line, step.strokes).text } else { step.text };
            moved.push('\n');
        }
        Ok(moved)
    }

    /// `written` is one line, which stands at `place` if it is included.
    fn add(
        &mut self,
        written: &[Stroke],
        place: Option<&Arc<str>>,
        out: &mut Vec<Stroke>,
    ) -> Result<()> {
        for (number, stroke) in (1..).zip(written) {
            self.spend(stroke.keys().len().max(1))?;
            match stroke {
                Stroke::Include(name) => {
                    self.include(name, out)?;
                    if number < written.len() {
                        out.push(Stroke::From { place: place.cloned(), begins_a_step: false });
                    }
                }
                Stroke::Env(variable) => {
                    let (name, value) = (variable.name.clone(), self.value_of(&variable.name)?);
                    self.spend(value.len())?;
                    out.push(Stroke::Env(HiddenValue { name, value: value.clone() }.into()));
                    out.extend(value.chars().map(|it| Stroke::Press(Key::plain(Code::Char(it)))));
                }
                _ => {
                    self.check_possible(stroke)?;
                    out.push(stroke.clone());
                }
            }
        }
        Ok(())
    }

    fn spend(&mut self, strokes: usize) -> Result<()> {
        self.room = self.room.checked_sub(strokes).ok_or_else(keys_file::too_many_strokes)?;
        Ok(())
    }

    fn include(&mut self, name: &Arc<str>, out: &mut Vec<Stroke>) -> Result<()> {
        let file = self.file_named(name)?;
        if self.open.iter().any(|open| open.shown == file.shown) {
            return Err(Error::new(
                format_args!("{} would include itself", file.shown),
                "take one <include> out of the circle",
            ));
        }
        if self.open.len() == MOST_NESTED {
            let cause = format!("includes are nested over the limit of {MOST_NESTED} files");
            return Err(Error::new(cause, "include the files one after another"));
        }
        self.open.push(Rc::clone(&file));
        for (place, step) in &file.steps {
            let start = out.len();
            out.push(Stroke::From { place: Some(Arc::clone(place)), begins_a_step: false });
            self.add(&step.strokes, Some(place), out).map_err(|error| error.at(place))?;
            let acts = out[start..].iter().any(Stroke::acts);
            out[start] = Stroke::From { place: Some(Arc::clone(place)), begins_a_step: acts };
        }
        self.open.pop();
        Ok(())
    }

    fn file_named(&mut self, name: &Arc<str>) -> Result<Rc<StepsFile>> {
        let folder = self.open.last().map_or(self.folder, |it| names::split_folder(&it.shown).0);
        let key = (folder.to_owned(), Arc::clone(name));
        if let Some(file) = self.known.get(&key) {
            return Ok(Rc::clone(file));
        }
        let shown = self.find(name, folder)?;
        let steps = keys_file::parse(&self.root.read_text(&shown, Script::MAX_SIZE)?, &shown)?;
        if steps.is_empty() {
            let remedy = "write its steps, or take the <include> out";
            return Err(Error::new(format_args!("{shown} has no steps"), remedy));
        }
        let steps = steps.into_iter().map(|step| (format!("{shown}:{}", step.line).into(), step));
        let file = Rc::new(StepsFile { steps: steps.collect(), shown });
        self.known.insert(key, Rc::clone(&file));
        Ok(file)
    }

    /// The nearest file of that name, from `folder` up to the root.
    fn find(&self, name: &str, folder: &str) -> Result<String> {
        let name = name.strip_suffix(names::STEPS_SUFFIX).unwrap_or(name);
        if !names::is_valid(name) {
            return Err(Error::new(
                format_args!("`{}` cannot name a file of steps", visible(name)),
                r#"write a plain name, like <include "login">; the folders above are searched too"#,
            ));
        }
        let folders = std::iter::successors(Some(folder), |folder| {
            (!folder.is_empty()).then(|| names::split_folder(folder).0)
        });
        let file_name = format!("{name}{}", names::STEPS_SUFFIX);
        let mut candidates = folders.clone().map(|folder| names::in_folder(folder, &file_name));
        candidates.find(|shown| self.root.has(shown)).ok_or_else(|| {
            let entries = folders.flat_map(|it| std::fs::read_dir(self.root.join(it))).flatten();
            let files = entries.flatten().flat_map(|entry| entry.file_name().into_string());
            let known: Vec<String> =
                files.filter_map(|it| Some(it.strip_suffix(names::STEPS_SUFFIX)?.into())).collect();
            Error::new(
                format_args!("there is no {file_name} in {folder}/ or a folder above it"),
                did_you_mean(
                    name,
                    known.iter().map(String::as_str),
                    "write the shared steps into a file of just that name, as in a .keys file",
                ),
            )
        })
    }

    fn value_of(&self, name: &str) -> Result<String> {
        let set_here = self.settings.value_of(name).map(str::to_owned);
        let given = self.variables.iter().rfind(|it| it.name == name).map(|it| it.value.clone());
        let value = set_here.or(given).or_else(|| std::env::var(name).ok());
        let (cause, remedy) = match value {
            None => ("is not set", "set it in the environment that runs the tests"),
            Some(value) if !HiddenValue::is_long_enough(&value) => (
                "is too short to be told from other text on the screen",
                "give it at least 4 characters",
            ),
            Some(value) if value.contains(char::is_control) => {
                ("holds a line break or another control character", "take that out of its value")
            }
            Some(value) => return Ok(value),
        };
        Err(Error::new(format_args!("the variable {name} {cause}"), remedy))
    }

    fn check_possible(&self, stroke: &Stroke) -> Result<()> {
        let has_modern_keys = self.settings.edition.rules().has_modern_keys;
        if let Some(key) =
            stroke.keys().iter().find(|key| !has_modern_keys && !key.can_be_sent_plain())
        {
            return Err(Error::new(
                format_args!("a terminal has no code for <{key}>"),
                r"use C- with a letter, a named key, or one of @ [ \ ] ^ _ / ?. For a program that asks for more keys, run `upgrade`",
            ));
        }
        match stroke {
            Stroke::Wait(_) if self.settings.clock.is_none() => Err(Error::new(
                "a wait for a time needs `clock`, since real time is never exact",
                r#"set `clock = true` in session.toml, or write <wait "text">"#,
            )),
            Stroke::Run(command) => self.settings.check_can_run(command),
            Stroke::Signal(_, Some(service)) => self.settings.check_can_signal(service),
            _ => Ok(()),
        }
    }
}
