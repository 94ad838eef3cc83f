//! Reads a run as a dialogue: prompt, answer, messages.

pub mod catalog;
pub mod message;

use std::borrow::Cow;

use crate::harness::golden::Mark;
use crate::harness::render::Rendering;
use crate::harness::transcript::Ending;
use catalog::Catalog;
use message::{History, Line, is_real_word, words_of};

/// Only the end of a longer response is read.
pub const LONGEST_RESPONSE: usize = 16 << 10;

/// One answer and what came of it.
#[derive(Clone)]
pub struct Exchange {
    pub prompt: usize,
    /// This is the prompt as shown. It is `None` where the program shows none, and `prompt` is only
    /// its last line.
    pub prompt_text: Option<String>,
    /// The text that led up to the answer.
    pub asked: String,
    /// This is `None` for the end of input.
    pub answer: Option<String>,
    /// What followed the answer.
    pub messages: Vec<Message>,
    /// The crash that followed it, as a message.
    pub crash: Option<Message>,
    /// The prompt that came next; `None` if the program ended.
    pub next: Option<usize>,
}

#[derive(Clone)]
pub struct Message {
    /// This is the message's number in the catalog.
    pub number: usize,
    pub text: String,
}

#[derive(Clone, Default)]
pub struct Reader {
    pub prompts: Catalog,
    pub messages: Catalog,
}

impl Reader {
    pub fn read(&mut self, run: &Rendering) -> Vec<Exchange> {
        let mut history = History::default();
        let mut exchanges: Vec<Exchange> = Vec::new();
        for (index, around) in parts_of(run).windows(2).enumerate() {
            let asked = text_of(around[0]).into_owned();
            let prompt_line = prompt_in(&asked);
            let prompt = self.prompts.learn(Line::new(prompt_line, &history));
            if let Some(before) = exchanges.last_mut() {
                before.next = Some(prompt);
            }
            let prompt_text = ends_in_a_prompt(&asked).then(|| prompt_line.to_owned());
            let mut answer = None;
            if index < run.actions.typed().len() {
                history.add(run.actions.text(index));
                answer = Some(run.actions.text(index).to_owned());
            }
            let mut messages = Vec::new();
            for line in text_of(around[1]).lines() {
                messages.extend(self.learn_message(line, &history));
            }
            exchanges.push(Exchange {
                prompt,
                prompt_text,
                asked,
                answer,
                messages,
                crash: None,
                next: None,
            });
        }
        let Some(last) = exchanges.last_mut() else { return exchanges };
        if run.ending == Ending::Stopped {
            let shown = text_of(run.response_to(run.actions.typed().len()));
            last.next = Some(self.prompts.learn(Line::new(prompt_in(&shown), &history)));
        }
        if let Some(crash) = run.crash() {
            // The lines of a traceback are one fault, not so many messages.
            last.messages.clear();
            let number = self.messages.learn(Line::of_crash(&crash, &history));
            last.crash = Some(Message { number, text: crash.message });
        }
        exchanges
    }

    /// Returns `None` for a line that is no message, such as part of a picture.
    fn learn_message(&mut self, text: &str, history: &History) -> Option<Message> {
        if !words_of(text).any(is_real_word) || matches!(Mark::parse(text), Some(Mark::Redrawn(_)))
        {
            return None;
        }
        let line = Line::new(text, history);
        if !line.own_words().any(is_real_word) && self.messages.find_exact(&line).is_none() {
            return None;
        }
        Some(Message { number: self.messages.learn(line), text: text.to_owned() })
    }
}

/// The screen in parts: before each answer, and after the last. The end of input is an answer too.
fn parts_of(run: &Rendering) -> Vec<&[u8]> {
    let lines = run.actions.typed().len();
    let mut parts: Vec<&[u8]> = (0..lines).map(|typed| run.response_to(typed)).collect();
    let last = run.response_to(lines);
    match run.actions.end_of_input() {
        Some(place) => {
            let (before, after) = last.split_at(last.len().saturating_sub(run.text.len() - place));
            parts.push(before);
            if run.ending != Ending::Stopped {
                parts.push(after);
            }
        }
        None => parts.push(last),
    }
    parts
}

pub fn text_of(response: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(&response[response.len().saturating_sub(LONGEST_RESPONSE)..])
}

/// The last line with anything on it.
pub fn prompt_in(asked: &str) -> &str {
    let is_text =
        |line: &&str| !line.trim().is_empty() && !matches!(Mark::parse(line), Some(Mark::Event(_)));
    asked.lines().rev().find(is_text).unwrap_or_default()
}

fn ends_in_a_prompt(asked: &str) -> bool {
    let line = prompt_in(asked);
    !line.is_empty() && (!asked.ends_with('\n') || line.trim_end().ends_with([':', '?', '>']))
}
