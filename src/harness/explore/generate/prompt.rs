//! What has been learned at one prompt: which answers have been tried, and what each leads to.

use std::collections::HashSet;

use super::answers::{NONSENSE, near_misses};
use super::effect::{Effect, Source};
use super::hints::{Hints, add_new};
use super::numbers::{self, AMOUNTS, BOUNDARIES};
use super::vocabulary::Vocabulary;
use crate::harness::explore::reading::Exchange;
use crate::harness::explore::reading::message::words_of;

/// Bounds on what is kept, so that a long search needs no more memory than a short one.
const MOST_EFFECTS: usize = 100;
const MOST_NOTABLE: usize = 400;
const MOST_OTHERS: usize = 30;
const MOST_TRIED: usize = 5000;
const LONGEST_ANSWER: usize = 200;

#[derive(Clone, Default)]
pub struct Prompt {
    pub hints: Hints,
    pub tried: HashSet<String>,
    pub effects: Vec<Effect>,
    /// How many different answers it has taken.
    taken: usize,
    /// Whether a number, or a word, has ever been taken here.
    takes_numbers: bool,
    takes_words: bool,
    pub vocabulary: Vocabulary,
    /// Those of the corpus's answers, and of what the prompt itself shows.
    near_misses: Vec<String>,
    /// The corpus's answers that have a huge number.
    huge_in_corpus: HashSet<String>,
    /// Whether a huge number that was typed here has hung a program.
    pub is_wary: bool,
}

impl Prompt {
    /// The answers that most deserve a try, and have had none.
    pub fn untried_hints<'a>(&'a self, everywhere: &'a Hints) -> Vec<&'a str> {
        let mut lists = vec![&self.hints.of_prompt];
        if self.takes_numbers {
            lists.extend([&self.hints.numbers, &everywhere.numbers, &BOUNDARIES]);
        }
        if self.takes_words {
            lists.extend([&self.hints.words, &everywhere.words]);
        }
        let hints = lists.into_iter().flatten().map(String::as_str).chain(NONSENSE);
        hints.filter(|hint| !self.tried.contains(*hint)).collect()
    }

    pub fn untried_near_misses(&self) -> Vec<&String> {
        self.near_misses.iter().filter(|miss| !self.tried.contains(*miss)).collect()
    }

    /// Leaves the answer as it is, unless it would pay for a hang again.
    pub fn harmless(&self, answer: String) -> String {
        if self.is_wary && !self.huge_in_corpus.contains(&answer) {
            numbers::tamed(&answer)
        } else {
            answer
        }
    }

    fn learn_near_misses(&mut self, answer: &str, prompt: &str) {
        let choices = words_of(prompt)
            .filter(|word| ["yes", "no", "y", "n"].contains(&&*word.to_lowercase()));
        add_new(&mut self.near_misses, [answer].into_iter().chain(choices).flat_map(near_misses));
        if answer.parse::<f64>().is_ok()
            && numbers::shown_in(prompt).any(|shown| shown.contains('.'))
        {
            add_new(&mut self.near_misses, AMOUNTS.map(str::to_owned).into_iter());
        }
    }

    /// Tells whether the exchange's effect is new.
    pub fn learn(&mut self, exchange: &Exchange, source: Source) -> bool {
        let is_corpus = source == Source::Corpus;
        let Some(answer) = &exchange.answer else { return false };
        let known = self.effect_in(exchange);
        if is_corpus || self.effects.is_empty() {
            self.learn_near_misses(answer, exchange.prompt_text.as_deref().unwrap_or_default());
        }
        if is_corpus && numbers::has_huge_number(answer) {
            self.huge_in_corpus.insert(answer.clone());
        }
        if (known.is_none() && self.effects.len() == MOST_EFFECTS)
            || (answer.len() > LONGEST_ANSWER && !is_corpus)
        {
            return false;
        }
        let is_notable = is_corpus || BOUNDARIES.contains(answer) || self.hints.contains(answer);
        if self.tried.len() < MOST_TRIED || (is_notable && self.tried.len() < 2 * MOST_TRIED) {
            let is_taken = known.is_none_or(|known| !self.effects[known].is_fruitless());
            self.taken += usize::from(self.tried.insert(answer.clone()) && is_taken);
        }
        let index = known.unwrap_or(self.effects.len());
        if known.is_none() {
            let id = (exchange.prompt * MOST_EFFECTS + index) as u64;
            let is_refusal = !is_corpus && self.has_a_refusal_in_it(exchange);
            self.effects.push(Effect {
                is_refusal,
                id,
                messages: messages_of(exchange),
                next: exchange.next,
                ..Effect::default()
            });
        }
        let effect = &mut self.effects[index];
        // An empty answer may take a default, and then has the effect of a good one.
        effect.is_refusal |= NONSENSE.contains(&answer.as_str()) && !answer.trim().is_empty();
        if is_corpus || !effect.is_refusal {
            self.takes_numbers |= answer.parse::<f64>().is_ok();
            self.takes_words |= answer.contains(char::is_alphabetic);
        }
        let has_idle_noun = !effect.is_refusal && self.vocabulary.learn(answer, index);
        effect.is_failure = self.vocabulary.is_failure(index) && !effect.is_from_corpus();
        // `look here` is only another way to say `look`, and would crowd out other answers.
        if (known.is_none() || !has_idle_noun)
            && let Some(form) = effect.form_for(answer, source)
        {
            let (answers, most) = if is_notable {
                (&mut form.notable, MOST_NOTABLE)
            } else {
                (&mut form.others, MOST_OTHERS)
            };
            if answers.len() < most && !answers.contains(answer) {
                answers.push(answer.clone());
            }
        }
        known.is_none()
    }

    /// A refusal stays one when something else happens in the same turn.
    fn has_a_refusal_in_it(&self, exchange: &Exchange) -> bool {
        let is_within =
            |part: &Effect, whole: &[usize]| part.messages.iter().all(|it| whole.contains(it));
        let is_telling = |refusal: &Effect| {
            let mut accepted =
                self.effects.iter().filter(|effect| !effect.is_refusal && effect.is_from_corpus());
            !refusal.messages.is_empty()
                && !accepted.any(|effect| is_within(refusal, &effect.messages))
        };
        let messages = messages_of(exchange);
        self.effects.iter().any(|known| {
            known.is_refusal
                && known.next == exchange.next
                && is_within(known, &messages)
                && is_telling(known)
        })
    }

    fn effect_in(&self, exchange: &Exchange) -> Option<usize> {
        let messages = messages_of(exchange);
        self.effects
            .iter()
            .position(|effect| effect.next == exchange.next && effect.messages == messages)
    }

    pub fn has_refused(&self, exchange: &Exchange) -> bool {
        exchange.next == Some(exchange.prompt)
            && self.effect_in(exchange).is_some_and(|it| self.effects[it].is_fruitless())
    }

    /// From 0.2 to 1: how far new answers are still worth trying. A menu soon has none left.
    pub fn promise(&self) -> f64 {
        const TRIED_ON_TRUST: f64 = 60.0;
        let rate =
            (self.taken as f64 + TRIED_ON_TRUST) / (self.tried.len() as f64 + TRIED_ON_TRUST);
        (3.0 * rate).clamp(0.2, 1.0)
    }

    pub fn effect_of(&self, answer: &str) -> Option<&Effect> {
        self.effects.iter().find(|effect| effect.forms.iter().any(|form| form.has(answer)))
    }
}

fn messages_of(exchange: &Exchange) -> Vec<usize> {
    let mut messages: Vec<usize> = exchange.messages.iter().map(|message| message.number).collect();
    messages.sort_unstable();
    messages.dedup();
    messages
}
