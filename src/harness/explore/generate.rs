//! The generator as a typist: it answers the prompt that the program actually shows.

use std::collections::VecDeque;
use std::sync::Arc;

use fastrand::Rng;

use super::answers::{invent, one_in};
use super::message::{History, Line};
use super::model::{Effect, Model, Prompt};
use super::steps::{prompt_in, text_of};
use crate::harness::transcript::{Echo, Transcript, Typist};

/// How many lines a session gets, past its length, to find a way to quit.
const LINES_TO_QUIT: usize = 8;
/// How often a plan may miss the prompt before it skips ahead.
const MOST_DETOURS: usize = 4;
/// The weight of an answer that ends the program, before and after a session has its length.
const RARELY_QUIT: u32 = 1;
const SURELY_QUIT: u32 = 1_000_000;

pub struct Generator {
    model: Arc<Model>,
    rng: Rng,
    length: usize,
    /// Whether it ends by the end of input, wherever it is, and not by quitting.
    ends_abruptly: bool,
    /// The chance that an answer is invented. Some sessions stay calm, to get deep.
    daring: f64,
    /// Fixes this session's likes and dislikes among the effects, so that it dwells on a few.
    taste: u64,
    /// Answers of a known session that are still to be replayed.
    plan: VecDeque<(usize, String)>,
    detours: usize,
    history: History,
    line: String,
}

impl Generator {
    pub fn new(model: Arc<Model>, mut rng: Rng) -> Self {
        let mut plan = Vec::new();
        if let Some(path) = rng.choice(&model.paths)
            && one_in(3, &mut rng)
        {
            plan.clone_from(path);
        }
        let lines_past_plan =
            if one_in(6, &mut rng) { rng.usize(..10) } else { rng.usize(40..240) };
        Self {
            length: plan.len().min(100) + lines_past_plan,
            ends_abruptly: one_in(4, &mut rng),
            daring: [0.05, 0.15, 0.3, 0.5][rng.usize(..4)],
            plan: plan.into(),
            taste: rng.u64(..),
            detours: 0,
            history: History::default(),
            line: String::new(),
            model,
            rng,
        }
    }

    fn answer(&mut self, asked: &str, lines_typed: usize) -> Option<String> {
        let model = Arc::clone(&self.model);
        let number = model.reader.prompts.find(&Line::new(prompt_in(asked), &self.history));
        let known = number.and_then(|number| {
            Some((number, model.prompts.get(number).filter(|prompt| !prompt.effects.is_empty())?))
        });
        if lines_typed >= self.length {
            if self.ends_abruptly || lines_typed >= self.length + LINES_TO_QUIT {
                return None;
            }
            let (_, prompt) = known?;
            return Some(self.known_answer(prompt, SURELY_QUIT));
        }
        let Some((number, prompt)) = known else { return Some(self.answer_unknown(asked)) };
        if one_in(6, &mut self.rng)
            && let Some(hint) = self.rng.choice(prompt.untried_hints())
        {
            // The plan moves on, as if its answer had been given.
            self.planned_answer(number, prompt);
            return Some(hint.to_owned());
        }
        let is_daring = self.rng.f64() < self.daring;
        Some(match self.planned_answer(number, prompt) {
            Some(planned) if !is_daring => planned,
            Some(planned) if self.rng.bool() => self.answer_like(prompt, planned),
            _ if is_daring => self.untried_answer(prompt),
            _ => self.known_answer(prompt, RARELY_QUIT),
        })
    }

    /// The next answer of the plan, if it fits. Now and then a piece of another session is spliced in.
    fn planned_answer(&mut self, number: usize, prompt: &Prompt) -> Option<String> {
        if self.plan.is_empty() && one_in(10, &mut self.rng) {
            let path = self.rng.choice(&self.model.paths)?;
            let starts: Vec<usize> = (0..path.len()).filter(|&at| path[at].0 == number).collect();
            self.plan = path[self.rng.choice(starts)?..]
                .iter()
                .take(self.rng.usize(2..12))
                .cloned()
                .collect();
        }
        if self.plan.front()?.0 != number {
            self.detours += 1;
            if self.detours <= MOST_DETOURS {
                return None;
            }
            let fits = self.plan.iter().position(|(prompt, _)| *prompt == number);
            self.plan.drain(..fits.unwrap_or(self.plan.len()));
        }
        self.detours = 0;
        let (_, answer) = self.plan.pop_front()?;
        let quits = effect_of(prompt, &answer).is_some_and(|effect| effect.next.is_none());
        if quits { None } else { Some(answer) }
    }

    /// Draws an effect, however many answers have it, and then one of those.
    fn known_answer(&mut self, prompt: &Prompt, weight_of_quitting: u32) -> String {
        let taste = self.taste;
        let weight = |effect: &Effect| {
            let liking = [1, 4, 4, 16][Rng::with_seed(taste ^ effect.id).usize(..4)];
            match (effect.next, effect.is_refusal) {
                (None, _) => weight_of_quitting,
                (_, true) => 50 * liking,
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
        let wants_notable = effect.others.is_empty() || self.rng.u8(..10) < 7;
        match self.rng.choice(&effect.notable) {
            Some(notable) if wants_notable => notable.clone(),
            _ => self.rng.choice(&effect.others).cloned().unwrap_or_default(),
        }
    }

    /// Another answer with the same effect, so that a replay goes on with one value changed.
    fn answer_like(&mut self, prompt: &Prompt, planned: String) -> String {
        match effect_of(prompt, &planned) {
            Some(effect) => self.answer_with(effect),
            None => planned,
        }
    }

    fn untried_answer(&mut self, prompt: &Prompt) -> String {
        let mut answer = String::new();
        for _ in 0..2 {
            let known = self.known_answer(prompt, RARELY_QUIT);
            let other = self.known_answer(prompt, RARELY_QUIT);
            answer = invent(&mut self.rng, &prompt.hints, &known, &other);
            if !prompt.tried.contains(&answer) {
                break;
            }
        }
        answer
    }

    /// At a prompt never answered before, only the screen and answers from elsewhere can help.
    fn answer_unknown(&mut self, asked: &str) -> String {
        let mut prompt = Prompt::default();
        prompt.hints.learn(asked);
        let elsewhere = self.rng.choice(&self.model.paths).and_then(|path| self.rng.choice(path));
        let elsewhere = elsewhere.map(|(_, answer)| answer.clone()).unwrap_or_default();
        if one_in(4, &mut self.rng) {
            elsewhere
        } else {
            invent(&mut self.rng, &prompt.hints, &elsewhere, "")
        }
    }
}

fn effect_of<'a>(prompt: &'a Prompt, answer: &String) -> Option<&'a Effect> {
    prompt
        .effects
        .iter()
        .find(|effect| effect.notable.contains(answer) || effect.others.contains(answer))
}

impl Typist for Generator {
    fn next_line(&mut self, so_far: &Transcript, _: Echo) -> Option<&str> {
        let answer =
            self.answer(&text_of(&so_far.latest_response()), so_far.actions.lines.len())?;
        // Only what a `.in` file gives back as it was, and any terminal takes.
        self.line = answer.replace(|c: char| (c.is_control() && c != '\t') || c == '\u{feff}', "");
        self.history.add(&self.line);
        Some(&self.line)
    }
}
