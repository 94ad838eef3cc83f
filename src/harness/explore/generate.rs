//! The generator as a typist: it answers the prompt that the program actually shows.

use std::collections::VecDeque;
use std::sync::Arc;

use fastrand::Rng;

use super::answers::{Material, NONSENSE_WORD, one_in};
use super::hints::Hints;
use super::message::{History, Line, is_real_word, words_of};
use super::model::{Effect, Form, Model, Prompt};
use super::numbers;
use super::steps::{prompt_in, text_of};
use crate::harness::transcript::{Echo, Transcript, Typist};

/// How many lines a session gets, past its length, to find a way to quit.
const LINES_TO_QUIT: usize = 8;
/// How often a plan may miss the prompt before it skips ahead.
const MOST_DETOURS: usize = 4;
/// The weight of an answer that ends the program, before and after a session has its length.
const RARELY_QUIT: u32 = 1;
const SURELY_QUIT: u32 = 1_000_000;
/// How many of the latest numbers and words are kept in mind.
const MOST_RECENT: usize = 40;
/// How many answers are invented in search of one that has not been tried.
const MOST_INVENTIONS: usize = 6;

pub struct Generator {
    model: Arc<Model>,
    rng: Rng,
    length: usize,
    finish: Finish,
    /// The chance that an answer is invented. Some sessions stay calm, to get deep.
    daring: f64,
    /// Fixes this session's likes and dislikes among the effects, so that it dwells on a few.
    taste: u64,
    /// Answers of a known session that are still to be replayed.
    plan: VecDeque<(usize, String)>,
    /// This many first lines follow the plan exactly, to get where it got.
    faithful_lines: usize,
    detours: usize,
    history: History,
    /// This session's own prompts and answers.
    path: Vec<(usize, String)>,
    recent_numbers: Vec<String>,
    recent_words: Vec<String>,
    line: String,
}

/// How a session ends once it has its length.
#[derive(Clone, Copy, PartialEq)]
enum Finish {
    Stop,
    Quit,
    EndOfInput,
}

impl Generator {
    pub fn new(model: Arc<Model>, mut rng: Rng) -> Self {
        let mut plan = Vec::new();
        let paths = if rng.bool() { &model.paths[..model.paths_of_corpus] } else { &model.paths };
        if let Some(path) = rng.choice(paths)
            && rng.bool()
        {
            plan.clone_from(path);
        }
        let faithful_lines = if rng.bool() { plan.len() } else { rng.usize(..=plan.len()) };
        let lines_past_plan =
            if one_in(6, &mut rng) { rng.usize(..10) } else { rng.usize(60..260) };
        Self {
            length: plan.len().min(200) + lines_past_plan,
            finish: [Finish::Stop, Finish::Quit, Finish::Quit, Finish::EndOfInput][rng.usize(..4)],
            daring: [0.05, 0.15, 0.3, 0.5][rng.usize(..4)],
            plan: plan.into(),
            taste: rng.u64(..),
            faithful_lines,
            detours: 0,
            path: Vec::new(),
            recent_numbers: Vec::new(),
            recent_words: Vec::new(),
            history: History::default(),
            line: String::new(),
            model,
            rng,
        }
    }

    /// If not, the program is to be stopped when the lines run out.
    pub fn tries_the_end_of_input(&self) -> bool {
        self.finish == Finish::EndOfInput
    }

    fn answer(&mut self, asked: &str, lines_typed: usize) -> Option<String> {
        let model = Arc::clone(&self.model);
        let number = model.reader.prompts.find(&Line::new(prompt_in(asked), &self.history));
        let known = number.and_then(|number| {
            Some((number, model.prompts.get(number).filter(|prompt| !prompt.effects.is_empty())?))
        });
        if lines_typed >= self.length {
            if self.finish != Finish::Quit || lines_typed >= self.length + LINES_TO_QUIT {
                return None;
            }
            let (_, prompt) = known?;
            return Some(self.known_answer(prompt, SURELY_QUIT));
        }
        let Some((number, prompt)) = known else { return Some(self.answer_unknown(asked)) };
        let answer = match self.planned_answer(number, prompt) {
            Some(planned) if lines_typed < self.faithful_lines => planned,
            planned => {
                let answer = self.free_answer(number, prompt, planned);
                let quits =
                    prompt.effect_of(answer.trim()).is_some_and(|effect| effect.next.is_none());
                let can_go_on = prompt
                    .effects
                    .iter()
                    .any(|effect| effect.next.is_some() && !effect.is_fruitless());
                if quits && can_go_on && !one_in(8, &mut self.rng) {
                    self.known_answer(prompt, RARELY_QUIT)
                } else {
                    answer
                }
            }
        };
        self.path.push((number, answer.clone()));
        let is_fruitful = prompt.effect_of(&answer).is_some_and(|effect| !effect.is_fruitless());
        if self.plan.is_empty() && one_in(if is_fruitful { 30 } else { 200 }, &mut self.rng) {
            self.plan_to_repeat(lines_typed);
        }
        Some(answer)
    }

    fn free_answer(&mut self, number: usize, prompt: &Prompt, planned: Option<String>) -> String {
        let model = Arc::clone(&self.model);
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
        let mut texts: Vec<&str> = fruitful
            .flat_map(|effect| &effect.forms)
            .filter(is_about_recent)
            .map(Form::text)
            .collect();
        texts.sort_unstable();
        texts.dedup();
        self.rng.choice(texts).map(str::to_owned)
    }

    /// Any verb with any noun, where the program takes such commands.
    fn command(&mut self, prompt: &Prompt) -> Option<String> {
        let nouns = prompt.nouns();
        let is_recent =
            |noun: &&str| self.recent_words.iter().any(|word| word.eq_ignore_ascii_case(noun));
        let recent_nouns: Vec<&str> = nouns.iter().copied().filter(is_recent).collect();
        let mut verbs = prompt.verbs();
        verbs.retain(|verb| {
            self.likes(verb) && prompt.effect_of(verb).is_none_or(|effect| effect.next.is_some())
        });
        let verb = self.rng.choice(verbs)?;
        let any_noun = self.rng.choice(nouns)?;
        let noun = match self.rng.u8(..20) {
            0 => NONSENSE_WORD.to_owned(),
            1..3 => any_noun.to_owned(),
            3..10 => self.rng.choice(recent_nouns).unwrap_or(any_noun).to_owned(),
            _ => self.with_material(&prompt.hints, |it, rng| it.word(rng)),
        };
        Some(format!("{verb} {noun}"))
    }

    /// Each session does without some commands, so that the others get to pile up.
    fn likes(&self, verb: &str) -> bool {
        !one_in(
            4,
            &mut Rng::with_seed(
                self.taste
                    ^ verb.bytes().fold(0u64, |hash, byte| hash.rotate_left(8) ^ u64::from(byte)),
            ),
        )
    }

    /// Does the last few things again and again, which is how counters fill and supplies run out.
    fn plan_to_repeat(&mut self, lines_typed: usize) {
        let last = &self.path[self.path.len().saturating_sub(self.rng.usize(1..=5))..];
        let times = [1, 2, 4, 8][self.rng.usize(..4)];
        self.plan = last.iter().cycle().take(times * last.len()).cloned().collect();
        self.faithful_lines = lines_typed + 1 + self.plan.len();
    }

    /// The next answer of the plan, if it fits. Now and then a piece of another session is spliced in.
    fn planned_answer(&mut self, number: usize, prompt: &Prompt) -> Option<String> {
        if self.plan.is_empty() && one_in(15, &mut self.rng) {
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
        let quits = prompt.effect_of(&answer).is_some_and(|effect| effect.next.is_none());
        if quits { None } else { Some(answer) }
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
    fn answer_unknown(&mut self, asked: &str) -> String {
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

    fn keep_in_mind(&mut self, text: &str) {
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

impl Typist for Generator {
    fn next_line(&mut self, so_far: &Transcript, _: Echo) -> Option<&str> {
        let response = so_far.latest_response();
        let asked = text_of(&response);
        // A prompt that always stands there would crowd out what has just happened.
        self.keep_in_mind(asked.rsplit_once('\n').map_or("", |(above_prompt, _)| above_prompt));
        let answer = self.answer(&asked, so_far.actions.lines.len())?;
        self.keep_in_mind(&answer);
        // Only what a `.in` file gives back as it was, and any terminal takes.
        self.line = answer.replace(|c: char| (c.is_control() && c != '\t') || c == '\u{feff}', "");
        self.history.add(&self.line);
        Some(&self.line)
    }
}
