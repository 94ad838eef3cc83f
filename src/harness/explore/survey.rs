//! Looks for what a corpus never shows, and boils that down to a few short sessions.

use std::collections::{BTreeMap, HashSet};

use indicatif::ProgressBar;

use super::lab::{Lab, Trial, lines_of, script_of};
use super::message::{Line, words_of};
use super::shrink::{budget_for, is_slow, shrink};
use super::steps::Step;
use crate::harness::error::{Error, Result};
use crate::harness::session::Session;
use crate::harness::transcript::{Broken, Transcript};

const MOST_PROPOSALS: usize = 30;
/// Each session that runs into a limit takes seconds, so the search ends after this many.
const MOST_SLOW: usize = 5;

/// Something that a run can show. Faults sort first.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Sight {
    /// The cause, less any numbers and quoted values.
    Broken(String),
    /// An exit status that the corpus never shows, and the last message before it.
    Status(i32, Option<usize>),
    /// A message, and the prompt that it follows.
    Message(usize, Option<usize>),
}

impl Sight {
    fn message(&self) -> Option<usize> {
        if let Self::Message(message, _) = self { Some(*message) } else { None }
    }
}

#[derive(Default)]
pub struct Survey {
    /// What the corpus shows, and then also what the proposals do.
    known: HashSet<Sight>,
    statuses: HashSet<i32>,
    found: BTreeMap<Sight, Witness>,
    slow: usize,
}

/// The best run so far that shows a sight: free of faults if any is, then the shortest.
struct Witness {
    base: Session,
    run: Transcript,
    is_faulty: bool,
}

pub struct Proposal {
    /// The session that it runs like.
    pub base: Session,
    pub run: Transcript,
    pub fault: Option<Error>,
    /// The prompts and messages that it is the first to show.
    pub messages: Vec<(String, String)>,
    words: String,
}

impl Survey {
    pub fn search(&mut self, lab: &mut Lab, runs: usize, progress: &ProgressBar) -> Result<()> {
        while let Some(trials) = lab.corpus_round()? {
            for trial in &trials {
                self.statuses.extend(trial.run.broken.is_none().then_some(trial.run.status));
                let sights = self.sights(&trial.run, &trial.steps);
                self.known
                    .extend(sights.into_iter().filter(|sight| matches!(sight, Sight::Message(..))));
                self.note(trial);
            }
            progress.inc(trials.len() as u64);
        }
        while !self.gave_up()
            && let Some(trials) = lab.generated_round(runs)?
        {
            trials.iter().for_each(|trial| self.note(trial));
            progress.inc(trials.len() as u64);
            progress.set_message(format!("{} found", self.found.len()));
        }
        Ok(())
    }

    pub fn gave_up(&self) -> bool {
        self.slow >= MOST_SLOW
    }

    fn note(&mut self, Trial { session, run, steps, .. }: &Trial) {
        self.slow += usize::from(is_slow(run));
        let is_faulty = self.is_faulty(run);
        let is_better =
            |best: &Witness| (is_faulty, run.typed.len()) < (best.is_faulty, best.run.typed.len());
        for sight in self.sights(run, steps) {
            if !self.known.contains(&sight) && self.found.get(&sight).is_none_or(is_better) {
                self.found
                    .insert(sight, Witness { base: session.clone(), run: run.clone(), is_faulty });
            }
        }
    }

    fn known_messages(&self) -> HashSet<usize> {
        self.known.iter().filter_map(Sight::message).collect()
    }

    fn is_faulty(&self, run: &Transcript) -> bool {
        run.broken.is_some() || !self.statuses.contains(&run.status)
    }

    fn sights(&self, run: &Transcript, steps: &[Step]) -> Vec<Sight> {
        if let Some(broken) = &run.broken {
            return vec![Sight::Broken(match broken {
                Broken::Panicked(text) => text.split(": ").next().unwrap_or(text).to_owned(),
                other => other.explain().cause,
            })];
        }
        // The lines of a traceback are one fault, not so many messages.
        let (sound, fault) = match steps.split_last().filter(|_| self.is_faulty(run)) {
            Some((last, earlier)) => (
                earlier,
                Some(Sight::Status(run.status, last.messages.last().map(|message| message.0))),
            ),
            None => (steps, None),
        };
        messages_of(sound).map(|(sight, ..)| sight).chain(fault).collect()
    }

    /// Shrinks a session for each sight that no earlier proposal shows. Also says how many are left.
    pub fn propose(&mut self, lab: &mut Lab, progress: &ProgressBar) -> (Vec<Proposal>, usize) {
        let mut found = Vec::from_iter(std::mem::take(&mut self.found));
        // A message that is new everywhere matters more than a known one at another prompt.
        let known_messages = self.known_messages();
        found.sort_by_key(|(sight, _)| {
            sight.message().is_some_and(|message| known_messages.contains(&message))
        });

        let (mut proposals, mut left_out) = (Vec::new(), 0);
        for (sight, Witness { base, mut run, is_faulty: was_faulty }) in found {
            if self.known.contains(&sight) {
                continue;
            }
            if proposals.len() == MOST_PROPOSALS {
                left_out += 1;
                continue;
            }
            progress.set_message(format!("shrinking finding {}", proposals.len() + 1));
            shrink(lines_of(&run.input), budget_for(&[&run]), |lines| {
                let Ok(again) = lab.engine.play(&base, script_of(lines)) else {
                    return false;
                };
                let steps = lab.model().reader.read(&again);
                let stays =
                    again.typed.len() == lines.len() && (was_faulty || !self.is_faulty(&again));
                (stays && self.sights(&again, &steps).contains(&sight))
                    .then(|| run = again)
                    .is_some()
            });
            proposals.push(self.proposal(lab, &sight, base, run));
        }
        (proposals, left_out)
    }

    fn proposal(
        &mut self,
        lab: &mut Lab,
        sight: &Sight,
        base: Session,
        run: Transcript,
    ) -> Proposal {
        let reader = &mut lab.model().reader;
        let steps = reader.read(&run);
        // Known messages that come along at a new prompt, as a menu does, are not worth a line.
        let mut listed = self.known_messages();
        let mut is_sight_listed = false;
        let shown = messages_of(&steps).filter(|(seen, ..)| {
            let is_the_sight = seen == sight && !std::mem::replace(&mut is_sight_listed, true);
            seen.message().is_some_and(|message| listed.insert(message)) || is_the_sight
        });
        let sights = self.sights(&run, &steps);
        let shown = shown.filter(|(seen, ..)| sights.contains(seen));
        let messages = shown
            .map(|(_, step, text)| (step.prompt_text.clone().unwrap_or_default(), text.to_owned()))
            .collect();

        self.known.extend(sights);

        let slug_of = |message: usize| slug(Line::own_words(reader.messages.get(message)));
        let (words, fault) = match (sight, run.broken.as_ref().map(Broken::explain)) {
            (Sight::Message(message, _), _) => (slug_of(*message), None),
            (Sight::Status(status, last), _) => {
                let cause =
                    format!("the program ended with status {status}, which the corpus never shows");
                let error =
                    Error::new(cause, "fix the program, or keep the session if this is right");
                (format!("exit-{status}-{}", last.map(slug_of).unwrap_or_default()), Some(error))
            }
            (Sight::Broken(cause), error) => {
                let cause = if cause.starts_with("panicked") {
                    "panicked"
                } else {
                    cause.trim_start_matches("the program ")
                };
                (slug(words_of(cause.split(':').next().unwrap_or(cause))), error)
            }
        };
        Proposal { base, run, fault, messages, words: words.trim_end_matches('-').to_owned() }
    }
}

/// Each message of the steps as a sight, with its step and its text.
fn messages_of(steps: &[Step]) -> impl Iterator<Item = (Sight, &Step, &str)> {
    steps.iter().flat_map(|step| {
        let prompt = step.prompt_text.as_ref().map(|_| step.prompt);
        step.messages
            .iter()
            .map(move |(message, text)| (Sight::Message(*message, prompt), step, text.as_str()))
    })
}

/// A few words as a file name.
fn slug<'a>(words: impl Iterator<Item = &'a str>) -> String {
    words.take(6).collect::<Vec<&str>>().join("-").to_lowercase().chars().take(50).collect()
}

impl Proposal {
    /// Names for the session, best first and without end.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let name = if self.words.is_empty() { "message" } else { &self.words };
        let prompt = self.messages.first().and_then(|(prompt, _)| words_of(prompt).next());
        let with_prompt = prompt.map(|word| format!("{name}-at-{}", slug([word].into_iter())));
        [name.to_owned()]
            .into_iter()
            .chain(with_prompt)
            .chain((2..).map(move |number: u64| format!("{name}-{number}")))
    }
}
