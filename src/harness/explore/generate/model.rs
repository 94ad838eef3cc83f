//! What has been learned of a program: its prompts, and the sessions that are worth replaying.

use std::collections::HashSet;

use super::effect::Source;
use super::hints::{Hints, add_new};
use super::numbers::has_huge_number;
use super::prompt::Prompt;
use crate::harness::explore::reading::message::words_of;
use crate::harness::explore::reading::{Exchange, LONGEST_RESPONSE, Reader, text_of};
use crate::harness::render::Rendering;

/// So that a long search needs no more memory than a short one.
const MOST_PATHS: usize = 500;

#[derive(Clone, Default)]
pub struct Model {
    pub reader: Reader,
    /// A prompt's number is its index.
    pub prompts: Vec<Prompt>,
    /// Sessions worth replaying, as prompts and answers: the corpus, and then any that showed
    /// something new.
    pub paths: Vec<Vec<(usize, String)>>,
    pub paths_of_corpus: usize,
    /// What is shown or typed anywhere may be the answer to any prompt.
    pub everywhere: Hints,
}

impl Model {
    /// These exchanges have led to a hang, for which the last huge number is to blame.
    pub fn beware_of_numbers(&mut self, exchanges: &[Exchange]) {
        let is_huge =
            |exchange: &&Exchange| exchange.answer.as_deref().is_some_and(has_huge_number);
        if let Some(exchange) = exchanges.iter().rfind(is_huge) {
            self.prompts[exchange.prompt].is_wary = true;
        }
    }

    /// Learns from a run, and returns its exchanges.
    pub fn learn(&mut self, run: &Rendering, source: Source) -> Vec<Exchange> {
        let exchanges = self.reader.read(run);
        let mut worth_replaying = if source == Source::Corpus { exchanges.len() } else { 0 };
        // A program that repeats a made-up answer does not make it a word of its own.
        let mut made_up: HashSet<String> = HashSet::new();
        for (index, exchange) in exchanges.iter().enumerate() {
            if self.prompts.len() <= exchange.prompt {
                self.prompts.resize_with(exchange.prompt + 1, Prompt::default);
            }
            let is_own = |word: &str| !made_up.contains(&word.to_lowercase());
            self.everywhere.learn(&exchange.asked, is_own);
            self.prompts[exchange.prompt].hints.learn(&exchange.asked, is_own);
            if self.prompts[exchange.prompt].learn(exchange, source) {
                worth_replaying = worth_replaying.max(index + 1);
            }
            let typed = words_of(exchange.answer.as_deref().unwrap_or_default());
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
        for (index, exchange) in exchanges[..worth_replaying].iter().enumerate() {
            // A refused answer changes nothing, so a replay gets as far without it.
            let is_needed = source == Source::Corpus
                || index + 1 == worth_replaying
                || !self.prompts[exchange.prompt].has_refused(exchange);
            if is_needed && let Some(answer) = &exchange.answer {
                path.push((exchange.prompt, answer.clone()));
            }
        }
        if !path.is_empty() && self.paths.len() < MOST_PATHS && run.broken().is_none() {
            self.paths.push(path);
            self.paths_of_corpus += usize::from(source == Source::Corpus);
        }
        exchanges
    }
}
