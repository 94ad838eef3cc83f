//! Reads a transcript as a dialogue: prompt, answer, messages.

use std::borrow::Cow;

use super::message::{Catalog, History, Line, is_real_word, words_of};
use crate::harness::transcript::Transcript;

/// Of a longer response only the end is read.
pub const LONGEST_RESPONSE: usize = 16 << 10;

/// One answer and what came of it.
pub struct Step {
    pub prompt: usize,
    /// The prompt as shown. `None` where the program shows none, and `prompt` is only its last line.
    pub prompt_text: Option<String>,
    /// The text that led up to the answer.
    pub asked: String,
    /// `None` for the end of input.
    pub answer: Option<String>,
    /// The messages that followed, each by number and as shown.
    pub messages: Vec<(usize, String)>,
}

#[derive(Clone, Default)]
pub struct Reader {
    pub prompts: Catalog,
    pub messages: Catalog,
}

impl Reader {
    pub fn read(&mut self, run: &Transcript) -> Vec<Step> {
        // The screen in parts: before each answer, and after the last.
        let mut parts: Vec<&[u8]> =
            (0..=run.typed.len()).map(|lines| run.shown_after(lines)).collect();
        if let (Some(at), Some(last)) = (run.end_of_input, parts.last().copied()) {
            let (before, after) = last.split_at(last.len().saturating_sub(run.screen.len() - at));
            parts.splice(parts.len() - 1.., [before, after]);
        }
        let mut history = History::default();
        let mut step = |(index, pair): (usize, &[&[u8]])| {
            let asked = text_of(pair[0]).into_owned();
            let (prompt_line, is_shown) = prompt_in(&asked);
            let prompt = self.prompts.learn(Line::new(prompt_line, &history));
            let prompt_text = is_shown.then(|| prompt_line.to_owned());
            let answer = (index < run.typed.len()).then(|| run.line(index).to_owned());
            answer.iter().for_each(|answer| history.add(answer));
            let messages =
                text_of(pair[1]).lines().filter_map(|line| self.message(line, &history)).collect();
            Step { prompt, prompt_text, asked, answer, messages }
        };
        parts.windows(2).enumerate().map(&mut step).collect()
    }

    fn message(&mut self, text: &str, history: &History) -> Option<(usize, String)> {
        words_of(text).find(|word| is_real_word(word))?;
        let line = Line::new(text, history);
        let is_message =
            line.own_words().any(is_real_word) || self.messages.find_exact(&line).is_some();
        is_message.then(|| (self.messages.learn(line), text.to_owned()))
    }
}

pub fn text_of(response: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(&response[response.len().saturating_sub(LONGEST_RESPONSE)..])
}

/// The last line with anything on it, and whether it looks like a prompt.
pub fn prompt_in(asked: &str) -> (&str, bool) {
    let line = asked.lines().rev().find(|line| !line.trim().is_empty()).unwrap_or_default();
    (
        line,
        !line.is_empty() && (!asked.ends_with('\n') || line.trim_end().ends_with([':', '?', '>'])),
    )
}
