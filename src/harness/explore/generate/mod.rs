//! The generator as a driver: it follows a plan of known answers where that fits the prompt, and
//! decides when the session ends.

mod answers;
mod chooser;
mod effect;
mod hints;
mod model;
mod numbers;
mod prompt;
mod vocabulary;

use std::collections::VecDeque;
use std::sync::Arc;

use fastrand::Rng;

use crate::harness::explore::reading::message::{History, Line};
use crate::harness::explore::reading::{prompt_in, text_of};
use crate::harness::screen::Window;
use crate::harness::transcript::{Action, Driver, Echo, Transcript};
use answers::one_in;
use chooser::Chooser;
pub use effect::Source;
pub use model::Model;
pub use numbers::has_huge_number;
use prompt::Prompt;

/// How many lines a session gets, past its length, to find a way to quit.
const LINES_TO_QUIT: usize = 8;
/// How often a plan may miss the prompt before it skips ahead.
const MOST_DETOURS: usize = 4;

pub struct Answerer {
    model: Arc<Model>,
    chooser: Chooser,
    length: usize,
    finish: Finish,
    /// Answers of a known session that are still to be replayed.
    plan: VecDeque<(usize, String)>,
    /// This many first lines follow the plan exactly, to get where it got.
    faithful_lines: usize,
    detours: usize,
    history: History,
    line: String,
}

/// How a session ends once it has its length.
#[derive(Clone, Copy, PartialEq)]
enum Finish {
    Stop,
    Quit,
    EndOfInput,
}

impl Answerer {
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
            plan: plan.into(),
            faithful_lines,
            detours: 0,
            history: History::default(),
            line: String::new(),
            chooser: Chooser::new(Arc::clone(&model), rng),
            model,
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
            return Some(self.chooser.answer_to_quit(prompt));
        }
        let Some((number, prompt)) = known else {
            let answer = self.chooser.answer_unknown(asked);
            let is_wary = model.prompts.iter().any(|prompt| prompt.is_wary);
            return Some(if is_wary { numbers::tamed(&answer) } else { answer });
        };
        let answer = match self.planned_answer(number, prompt) {
            Some(planned) if lines_typed < self.faithful_lines => planned,
            planned => self.chooser.answer(number, prompt, planned),
        };
        let answer = prompt.harmless(answer);
        self.chooser.path.push((number, answer.clone()));
        let is_fruitful = prompt.effect_of(&answer).is_some_and(|effect| !effect.is_fruitless());
        if self.plan.is_empty() && one_in(if is_fruitful { 30 } else { 200 }, &mut self.chooser.rng)
        {
            self.plan_to_repeat(lines_typed);
        }
        Some(answer)
    }

    /// Does the last few things again and again, which is how counters fill and supplies run out.
    fn plan_to_repeat(&mut self, lines_typed: usize) {
        let last = &self.chooser.path
            [self.chooser.path.len().saturating_sub(self.chooser.rng.usize(1..=5))..];
        let times = [1, 2, 4, 8][self.chooser.rng.usize(..4)];
        self.plan = last.iter().cycle().take(times * last.len()).cloned().collect();
        self.faithful_lines = lines_typed + 1 + self.plan.len();
    }

    /// The next answer of the plan, if it fits. Now and then a piece of another session is spliced in.
    fn planned_answer(&mut self, number: usize, prompt: &Prompt) -> Option<String> {
        if self.plan.is_empty() && one_in(15, &mut self.chooser.rng) {
            let path = self.chooser.rng.choice(&self.model.paths)?;
            let starts: Vec<usize> = (0..path.len()).filter(|&at| path[at].0 == number).collect();
            self.plan = path[self.chooser.rng.choice(starts)?..]
                .iter()
                .take(self.chooser.rng.usize(2..12))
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
}

impl Driver for Answerer {
    fn next_action(
        &mut self,
        so_far: &Transcript,
        _: Option<&Window>,
        _: Echo,
    ) -> Option<Action<'_>> {
        let response = so_far.latest_response();
        let asked = text_of(&response);
        // A prompt that always stands there would crowd out what has just happened.
        self.chooser
            .keep_in_mind(asked.rsplit_once('\n').map_or("", |(above_prompt, _)| above_prompt));
        let answer = self.answer(&asked, so_far.actions.typed().len())?;
        self.chooser.keep_in_mind(&answer);
        // Only what a `.in` file gives back as it was, and any terminal takes.
        self.line = answer.replace(|c: char| (c.is_control() && c != '\t') || c == '\u{feff}', "");
        self.history.add(&self.line);
        Some(Action::Line(&self.line))
    }
}
