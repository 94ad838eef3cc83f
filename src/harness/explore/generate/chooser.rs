//! Chooses single answers for one generated session, by what is known of the prompt and by what this
//! session has seen and typed so far.

use std::sync::Arc;

use fastrand::Rng;

use super::answers::{Material, NONSENSE_WORD, one_in};
use super::effect::{Effect, Form};
use super::hints::Hints;
use super::model::Model;
use super::numbers;
use super::prompt::Prompt;
use crate::harness::explore::reading::message::{is_real_word, words_of};

/// The weight of an answer that ends the program, before and after a session has its length.
const RARELY_QUIT: u32 = 1;
const SURELY_QUIT: u32 = 1_000_000;
/// How many of the latest numbers and words are kept in mind.
const MOST_RECENT: usize = 40;
/// How many answers are invented in search of one that has not been tried.
const MOST_INVENTIONS: usize = 6;

pub struct Chooser {
    model: Arc<Model>,
    pub rng: Rng,
    /// The chance that an answer is invented. Some sessions stay calm, to get deep.
    daring: f64,
    /// Fixes this session's likes and dislikes among the effects, so that it dwells on a few.
    taste: u64,
    /// This session's own prompts and answers.
    pub path: Vec<(usize, String)>,
    recent_numbers: Vec<String>,
    recent_words: Vec<String>,
}

impl Chooser {
    pub fn new(model: Arc<Model>, mut rng: Rng) -> Self {
        Self {
            daring: [0.05, 0.15, 0.3, 0.5][rng.usize(..4)],
            taste: rng.u64(..),
            path: Vec::new(),
            recent_numbers: Vec::new(),
            recent_words: Vec::new(),
            model,
            rng,
        }
    }

    /// An answer for the prompt of this number, which may be the `planned` one. It seldom quits.
    pub fn answer(&mut self, number: usize, prompt: &Prompt, planned: Option<String>) -> String {
        let answer = self.free_answer(number, prompt, planned);
        let quits = prompt.effect_of(answer.trim()).is_some_and(|effect| effect.next.is_none());
        let can_go_on =
            prompt.effects.iter().any(|effect| effect.next.is_some() && !effect.is_fruitless());
        if quits && can_go_on && !one_in(8, &mut self.rng) {
            return self.known_answer(prompt, RARELY_QUIT);
        }
        answer
    }

    pub fn answer_to_quit(&mut self, prompt: &Prompt) -> String {
        self.known_answer(prompt, SURELY_QUIT)
    }

    fn free_answer(&mut self, number: usize, prompt: &Prompt, planned: Option<String>) -> String {
        let model = Arc::clone(&self.model);
        if let Some(miss) = self.rng.choice(prompt.untried_near_misses())
            && one_in(3, &mut self.rng)
        {
            return miss.clone();
        }
        if one_in(6, &mut self.rng)
            && let Some(hint) = self.rng.choice(prompt.untried_hints(&model.everywhere))
        {
            return hint.to_owned();
        }
        let is_daring = self.rng.f64() < self.daring * prompt.promise();
        match planned {
            Some(planned) if !is_daring && self.rng.bool() => planned,
            Some(planned) if !is_daring => self.answer_like(prompt, planned),
            _ if is_daring => self.untried_answer(prompt),
            _ => self.likely_answer(number, prompt),
        }
    }

    /// An answer that stands a good chance of being taken at this moment.
    fn likely_answer(&mut self, number: usize, prompt: &Prompt) -> String {
        let fitting = match self.rng.u8(..8) {
            0 => self.earlier_answer(number, prompt),
            1..4 => self.answer_about_recent(prompt),
            4 | 5 => self.command(prompt),
            _ => None,
        };
        let answer = fitting.unwrap_or_else(|| self.known_answer(prompt, RARELY_QUIT));
        // Where the screen gives the choices, other numbers are mostly refused.
        let is_choice = prompt.hints.of_prompt.contains(&answer);
        if one_in(if is_choice { 12 } else { 3 }, &mut self.rng) {
            return self.with_material(&prompt.hints, |it, rng| it.renumber(rng, &answer));
        }
        answer
    }

    /// What was bought is what can be sold.
    fn earlier_answer(&mut self, number: usize, prompt: &Prompt) -> Option<String> {
        let earlier = self.path.iter().rev().filter(|(asked, _)| *asked == number).take(8);
        let taken = earlier.filter(|(_, answer)| {
            prompt.effect_of(answer).is_some_and(|effect| !effect.is_fruitless())
        });
        Some(self.rng.choice(taken.collect::<Vec<&(usize, String)>>())?.1.clone())
    }

    /// A command that has worked before, about something that has just been mentioned.
    fn answer_about_recent(&mut self, prompt: &Prompt) -> Option<String> {
        let recent = &self.recent_words
            [self.recent_words.len().saturating_sub(self.rng.usize(4..=MOST_RECENT))..];
        let is_about_recent = |form: &&Form| {
            let Some((verb, noun)) = form.text().split_once(' ') else { return false };
            self.likes(verb) && recent.iter().any(|word| word.eq_ignore_ascii_case(noun))
        };
        let fruitful =
            prompt.effects.iter().filter(|effect| !effect.is_fruitless() && effect.next.is_some());
        let mut forms: Vec<&Form> =
            fruitful.flat_map(|effect| &effect.forms).filter(is_about_recent).collect();
        forms.sort_by_key(|form| form.text());
        forms.dedup_by_key(|form| form.text());
        self.rng.choice(forms)?.example().cloned()
    }

    /// Any verb with any noun, where the program takes such commands.
    fn command(&mut self, prompt: &Prompt) -> Option<String> {
        let nouns = prompt.vocabulary.nouns();
        let any_noun = *self.rng.choice(&nouns)?;
        let is_recent =
            |noun: &&str| self.recent_words.iter().any(|word| word.eq_ignore_ascii_case(noun));
        let recent_nouns: Vec<&str> = nouns.iter().copied().filter(is_recent).collect();
        let any_will_do = one_in(8, &mut self.rng);
        let mut verbs = prompt.vocabulary.verbs(&prompt.effects);
        verbs.retain(|verb| {
            self.likes(&verb.spelling.to_lowercase()) && (verb.takes_a_noun || any_will_do)
        });
        let verb = self.rng.choice(verbs)?.spelling;
        let noun = match self.rng.u8(..20) {
            0 => NONSENSE_WORD.to_owned(),
            1..3 => any_noun.to_owned(),
            3..14 => self.rng.choice(recent_nouns).unwrap_or(any_noun).to_owned(),
            _ => self.least_tried_recent_word(prompt)?,
        };
        Some(format!("{verb} {noun}"))
    }

    /// Chooses among a few words, since "the" and "is" are always on the screen and a new thing is
    /// not.
    fn least_tried_recent_word(&mut self, prompt: &Prompt) -> Option<String> {
        let latest = &self.recent_words[self.recent_words.len().saturating_sub(12)..];
        let few = [(); 3].map(|()| self.rng.choice(latest));
        few.into_iter().flatten().min_by_key(|word| prompt.vocabulary.tries_as_noun(word)).cloned()
    }

    /// Each session does without some commands, so that the others get to pile up.
    fn likes(&self, verb: &str) -> bool {
        let letters = verb.bytes().fold(0u64, |hash, byte| hash.rotate_left(8) ^ u64::from(byte));
        !one_in(4, &mut Rng::with_seed(self.taste ^ letters))
    }

    /// Draws an effect, however many answers have it, and then one of those.
    fn known_answer(&mut self, prompt: &Prompt, weight_of_quitting: u32) -> String {
        let taste = self.taste;
        let weight = |effect: &Effect| {
            let liking = [1, 4, 4, 16][Rng::with_seed(taste ^ effect.id).usize(..4)];
            match (effect.next, effect.is_fruitless()) {
                (None, _) => weight_of_quitting,
                (_, true) => 25 * liking,
                (_, false) => 200 * liking,
            }
        };
        let mut ticket = self.rng.u32(..prompt.effects.iter().map(weight).sum::<u32>());
        for effect in &prompt.effects {
            if ticket < weight(effect) {
                return self.answer_with(effect);
            }
            ticket -= weight(effect);
        }
        String::new()
    }

    fn answer_with(&mut self, effect: &Effect) -> String {
        // The first forms are the corpus's, or else the first that were found.
        let reach = if self.rng.bool() { effect.forms.len() } else { effect.forms.len().min(3) };
        let Some(form) = self.rng.choice(&effect.forms[..reach]) else { return String::new() };
        let wants_notable = form.others.is_empty() || self.rng.u8(..10) < 7;
        match self.rng.choice(&form.notable) {
            Some(notable) if wants_notable => notable.clone(),
            _ => self.rng.choice(&form.others).cloned().unwrap_or_default(),
        }
    }

    /// Another answer with the same effect, so that a replay goes on with one value changed.
    fn answer_like(&mut self, prompt: &Prompt, planned: String) -> String {
        match prompt.effect_of(&planned) {
            Some(effect) => self.answer_with(effect),
            None => planned,
        }
    }

    fn untried_answer(&mut self, prompt: &Prompt) -> String {
        let mut answer = String::new();
        for _ in 0..MOST_INVENTIONS {
            let known = self.known_answer(prompt, RARELY_QUIT);
            let other = self.known_answer(prompt, RARELY_QUIT);
            answer = self.with_material(&prompt.hints, |it, rng| it.invent(rng, &known, &other));
            if !prompt.tried.contains(&answer) {
                break;
            }
        }
        answer
    }

    /// At a prompt never answered before, only the screen and answers from elsewhere can help.
    pub fn answer_unknown(&mut self, asked: &str) -> String {
        let mut hints = Hints::default();
        hints.learn(asked, |_| true);
        let elsewhere = self.rng.choice(&self.model.paths).and_then(|path| self.rng.choice(path));
        let elsewhere = elsewhere.map(|(_, answer)| answer.clone()).unwrap_or_default();
        if one_in(4, &mut self.rng) {
            elsewhere
        } else {
            self.with_material(&hints, |it, rng| it.invent(rng, &elsewhere, ""))
        }
    }

    fn with_material(
        &mut self,
        hints: &Hints,
        make: impl FnOnce(&Material, &mut Rng) -> String,
    ) -> String {
        let Self { model, recent_numbers, recent_words, rng, .. } = self;
        make(&Material { hints, everywhere: &model.everywhere, recent_numbers, recent_words }, rng)
    }

    pub fn keep_in_mind(&mut self, text: &str) {
        remember(&mut self.recent_numbers, numbers::shown_in(text));
        remember(&mut self.recent_words, words_of(text).filter(|word| is_real_word(word)));
    }
}

fn remember<'a>(recent: &mut Vec<String>, more: impl Iterator<Item = &'a str>) {
    for item in more.filter(|item| item.len() <= 30) {
        recent.retain(|known| known != item);
        recent.push(item.to_owned());
        if recent.len() > MOST_RECENT {
            recent.remove(0);
        }
    }
}
