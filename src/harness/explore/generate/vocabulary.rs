//! The verbs and nouns of a prompt that takes commands, such as `take lamp`.

use std::collections::{BTreeMap, BTreeSet};

use super::answers::NONSENSE_WORD;
use super::effect::Effect;

const MOST_WORDS: usize = 500;

/// Words are known by their lower case. Effects are known by their places in the prompt's list.
#[derive(Clone, Default)]
pub struct Vocabulary {
    verbs: BTreeMap<String, Word>,
    nouns: BTreeMap<String, Word>,
}

#[derive(Clone, Default)]
struct Word {
    spelling: String,
    tries: usize,
    /// These effects came of the verb's phrases in which the noun made a difference.
    effects: BTreeSet<usize>,
    /// These effects came of the verb by itself, or with nonsense after it.
    plain_effects: BTreeSet<usize>,
}

pub struct Verb<'a> {
    pub spelling: &'a str,
    pub takes_a_noun: bool,
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.len() <= 30 && text.chars().all(char::is_alphabetic)
}

fn entry<'a>(words: &'a mut BTreeMap<String, Word>, spelling: &str) -> Option<&'a mut Word> {
    let key = spelling.to_lowercase();
    if words.len() >= MOST_WORDS && !words.contains_key(&key) {
        return None;
    }
    Some(
        words
            .entry(key)
            .or_insert_with(|| Word { spelling: spelling.to_owned(), ..Word::default() }),
    )
}

impl Vocabulary {
    /// Learns from an answer that was not refused, and tells whether it has a noun that its verb
    /// passes over.
    pub fn learn(&mut self, answer: &str, effect: usize) -> bool {
        let (first, rest) = answer.trim().split_once(' ').unwrap_or((answer.trim(), ""));
        if !is_word(first) {
            return false;
        }
        let Some(verb) = entry(&mut self.verbs, first) else { return false };
        if rest.is_empty() || rest == NONSENSE_WORD {
            verb.plain_effects.insert(effect);
        }
        let is_plain = verb.plain_effects.contains(&effect);
        if !is_plain {
            verb.effects.insert(effect);
        }
        if is_word(rest)
            && let Some(noun) = entry(&mut self.nouns, rest)
        {
            noun.tries += 1;
            noun.effects.extend((!is_plain).then_some(effect));
        }
        is_plain && !rest.is_empty()
    }

    /// Lists the verbs that the program understands, and that do not end it.
    pub fn verbs(&self, effects: &[Effect]) -> Vec<Verb<'_>> {
        let goes_on =
            |effect: &usize| !effects[*effect].is_refusal && effects[*effect].next.is_some();
        let understood = self
            .verbs
            .values()
            .filter(|verb| verb.plain_effects.iter().chain(&verb.effects).any(goes_on));
        let mut verbs = Vec::new();
        for verb in understood {
            let fails_alone = verb.plain_effects.iter().all(|effect| effects[*effect].is_failure);
            let has_own_phrase = verb.effects.difference(&verb.plain_effects).next().is_some();
            verbs.push(Verb {
                spelling: &verb.spelling,
                takes_a_noun: fails_alone || has_own_phrase,
            });
        }
        verbs
    }

    /// Lists the nouns that have made a difference to some verb.
    pub fn nouns(&self) -> Vec<&str> {
        let plain: BTreeSet<&usize> =
            self.verbs.values().flat_map(|verb| &verb.plain_effects).collect();
        let has_worked = |noun: &&Word| noun.effects.iter().any(|effect| !plain.contains(effect));
        self.nouns.values().filter(has_worked).map(|noun| noun.spelling.as_str()).collect()
    }

    pub fn tries_as_noun(&self, word: &str) -> usize {
        self.nouns.get(&word.to_lowercase()).map_or(0, |noun| noun.tries)
    }

    /// Whether it is what comes of a missing noun: for several verbs, as "That is not here" does,
    /// or for one that has many other effects.
    pub fn is_failure(&self, effect: usize) -> bool {
        let verbs: Vec<&Word> =
            self.verbs.values().filter(|verb| verb.plain_effects.contains(&effect)).collect();
        let needs_a_noun = |verb: &&Word| {
            verb.effects.difference(&verb.plain_effects).count() > verb.plain_effects.len()
        };
        verbs.len() > 2 || verbs.iter().any(needs_a_noun)
    }
}
