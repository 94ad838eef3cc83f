//! What has been learned of a program: its prompts, and the sessions that are worth replaying.

use std::collections::HashSet;

use super::hints::{Hints, add_new};
use super::message::words_of;
use super::prompt::{Prompt, Source};
use super::steps::{LONGEST_RESPONSE, Reader, Step, text_of};
use crate::harness::render::Rendering;

/// So that a long search needs no more memory than a short one.
const MOST_PATHS: usize = 500;

#[derive(Clone, Default)]
pub struct Model {
    pub reader: Reader,
    /// By prompt number.
    pub prompts: Vec<Prompt>,
    /// Sessions worth replaying, as prompts and answers: the corpus, and then any that showed
    /// something new.
    pub paths: Vec<Vec<(usize, String)>>,
    pub paths_of_corpus: usize,
    /// What is shown or typed anywhere may be the answer to any prompt.
    pub everywhere: Hints,
}

impl Model {
    /// Learns from a run, and returns its steps.
    pub fn learn(&mut self, run: &Rendering, source: Source) -> Vec<Step> {
        let steps = self.reader.read(run);
        let mut worth_replaying = if source == Source::Corpus { steps.len() } else { 0 };
        // A program that repeats a made-up answer does not make it a word of its own.
        let mut made_up: HashSet<String> = HashSet::new();
        for (index, step) in steps.iter().enumerate() {
            if self.prompts.len() <= step.prompt {
                self.prompts.resize_with(step.prompt + 1, Prompt::default);
            }
            let is_own = |word: &str| !made_up.contains(&word.to_lowercase());
            self.everywhere.learn(&step.asked, is_own);
            self.prompts[step.prompt].hints.learn(&step.asked, is_own);
            if self.prompts[step.prompt].learn(step, source) {
                worth_replaying = worth_replaying.max(index + 1);
            }
            let typed = words_of(step.answer.as_deref().unwrap_or_default());
            match source {
                Source::Corpus => add_new(&mut self.everywhere.words, typed.map(str::to_owned)),
                Source::Generator => made_up.extend(typed.map(str::to_lowercase)),
            }
        }
        if source == Source::Corpus {
            // A number shown anywhere, such as a default, is worth trying at any prompt.
            self.everywhere
                .learn_numbers(&text_of(&run.text[..run.text.len().min(LONGEST_RESPONSE)]));
        }
        let mut path: Vec<(usize, String)> = Vec::new();
        for (index, step) in steps[..worth_replaying].iter().enumerate() {
            // A refused answer changes nothing, so a replay gets as far without it.
            let is_needed = source == Source::Corpus
                || index + 1 == worth_replaying
                || !self.prompts[step.prompt].has_refused(step);
            if is_needed && let Some(answer) = &step.answer {
                path.push((step.prompt, answer.clone()));
            }
        }
        if !path.is_empty() && self.paths.len() < MOST_PATHS && run.broken().is_none() {
            self.paths.push(path);
            self.paths_of_corpus += usize::from(source == Source::Corpus);
        }
        steps
    }
}
