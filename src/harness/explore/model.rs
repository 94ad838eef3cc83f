//! What has been learned of a program: which answers lead where, at each prompt.

use std::collections::HashSet;

use super::answers::{Hints, NONSENSE, NUMBERS};
use super::steps::{LONGEST_RESPONSE, Reader, Step, text_of};
use crate::harness::render::Rendering;

/// Bounds on what is kept, so that a long search needs no more memory than a short one.
const MOST_EFFECTS: usize = 100;
const MOST_ANSWERS: usize = 100;
const MOST_TRIED: usize = 5000;
const MOST_PATHS: usize = 2000;
const LONGEST_ANSWER: usize = 200;

/// Who wrote a session. What a person wrote is trusted more.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Corpus,
    Generator,
}

#[derive(Clone, Default)]
pub struct Model {
    pub reader: Reader,
    /// By prompt number.
    pub prompts: Vec<Prompt>,
    /// Sessions worth replaying, as prompts and answers: the corpus, and any that showed something new.
    pub paths: Vec<Vec<(usize, String)>>,
}

#[derive(Clone, Default)]
pub struct Prompt {
    pub hints: Hints,
    pub tried: HashSet<String>,
    pub effects: Vec<Effect>,
    /// Whether a number has ever been taken here.
    takes_numbers: bool,
}

/// The answers at a prompt that had one outcome.
#[derive(Clone, Default)]
pub struct Effect {
    /// Tells it from the effects of all prompts.
    pub id: u64,
    messages: Vec<usize>,
    /// The prompt that follows; `None` if the program ends.
    pub next: Option<usize>,
    pub is_refusal: bool,
    /// Answers from the corpus or the screen, where a program is likelier to have a special case.
    pub notable: Vec<String>,
    pub others: Vec<String>,
}

impl Model {
    /// Learns from a run, and returns its steps.
    pub fn learn(&mut self, run: &Rendering, source: Source) -> Vec<Step> {
        let steps = self.reader.read(run);
        let mut worth_replaying = if source == Source::Corpus { steps.len() } else { 0 };
        for (index, step) in steps.iter().enumerate() {
            if self.prompts.len() <= step.prompt {
                self.prompts.resize_with(step.prompt + 1, Prompt::default);
            }
            let next = steps.get(index + 1).map(|next| next.prompt);
            let has_new_effect = self.prompts[step.prompt].learn(step, next, source);
            if has_new_effect {
                worth_replaying = worth_replaying.max(index + 1);
            }
        }
        if source == Source::Corpus {
            // A number shown anywhere, such as a default, is worth trying at any prompt.
            let mut asked_here: Vec<usize> = steps.iter().map(|step| step.prompt).collect();
            asked_here.sort_unstable();
            asked_here.dedup();
            let screen = text_of(&run.text[..run.text.len().min(LONGEST_RESPONSE)]);
            for prompt in asked_here {
                self.prompts[prompt].hints.learn_numbers(&screen);
            }
        }
        let path = steps[..worth_replaying]
            .iter()
            .filter_map(|step| Some((step.prompt, step.answer.clone()?)));
        let path: Vec<(usize, String)> = path.collect();
        if !path.is_empty() && self.paths.len() < MOST_PATHS && run.broken().is_none() {
            self.paths.push(path);
        }
        steps
    }
}

impl Prompt {
    /// The answers that most deserve a try, and have had none.
    pub fn untried_hints(&self) -> Vec<&str> {
        let mut hints: Vec<&str> = self.hints.of_prompt.iter().map(String::as_str).collect();
        if self.takes_numbers {
            hints.extend(self.hints.numbers.iter().map(String::as_str));
            hints.extend(NUMBERS);
        }
        hints.extend(NONSENSE);
        hints.retain(|hint| !self.tried.contains(*hint));
        hints
    }

    /// True if the step's effect is new.
    fn learn(&mut self, step: &Step, next: Option<usize>, source: Source) -> bool {
        let is_corpus = source == Source::Corpus;
        self.hints.learn(&step.asked);
        let Some(answer) = &step.answer else { return false };
        let mut messages: Vec<usize> = step.messages.iter().map(|message| message.number).collect();
        messages.sort_unstable();
        messages.dedup();
        let known = self
            .effects
            .iter()
            .position(|effect| effect.next == next && effect.messages == messages);
        if (known.is_none() && self.effects.len() == MOST_EFFECTS)
            || (answer.len() > LONGEST_ANSWER && !is_corpus)
        {
            return false;
        }
        if self.tried.len() < MOST_TRIED {
            self.tried.insert(answer.clone());
        }
        let index = known.unwrap_or(self.effects.len());
        if known.is_none() {
            let id = (step.prompt * MOST_EFFECTS + index) as u64;
            self.effects.push(Effect { id, messages, next, ..Effect::default() });
        }
        let effect = &mut self.effects[index];
        effect.is_refusal |= NONSENSE.contains(&answer.as_str());
        self.takes_numbers |= !effect.is_refusal && answer.parse::<i64>().is_ok();
        let is_notable =
            is_corpus || NUMBERS.contains(&answer.as_str()) || self.hints.contains(answer);
        let is_new = !effect.notable.contains(answer) && !effect.others.contains(answer);
        let answers = if is_notable { &mut effect.notable } else { &mut effect.others };
        if is_new && answers.len() < MOST_ANSWERS {
            answers.push(answer.clone());
        }
        known.is_none()
    }
}
