//! Numbers the different messages of a program. Lines are one message if they differ only in their
//! numbers, or in words that are made from the input.

use std::collections::HashMap;

use super::message::Line;

/// A program that invents its words must not fill the memory.
const MOST_ENTRIES: usize = 1000;
/// With this many lines that differ in one place alone, what stands there is taken to be made from the input.
const VARIANTS_OF_A_BLANK: usize = 8;
const LONGEST_FRAME: usize = 20;

/// The different messages, or prompts, seen so far.
#[derive(Clone, Default)]
pub struct Catalog {
    entries: Vec<Line>,
    by_key: HashMap<String, usize>,
    /// The entries that have each frame.
    framed: HashMap<Frame, Vec<usize>>,
    /// The frames whose blank takes any words, each with the number of its message.
    open_frames: Vec<(Frame, usize)>,
}

/// A line's own words, with some in a row left blank.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Frame {
    before: Vec<String>,
    after: Vec<String>,
}

impl Catalog {
    pub fn get(&self, number: usize) -> &Line {
        &self.entries[number]
    }

    pub fn find_exact(&self, line: &Line) -> Option<usize> {
        self.by_key.get(&line.key).copied()
    }

    pub fn find(&self, line: &Line) -> Option<usize> {
        let is_like = || self.entries.iter().position(|entry| entry.is_like(line));
        let number = self.find_exact(line).or_else(|| self.find_open(line)).or_else(is_like)?;
        Some(self.settled_number(number))
    }

    /// Gives the line's number, which is new if need be. In a full catalog, new lines share the last.
    pub fn learn(&mut self, line: Line) -> usize {
        if let Some(number) = self.find_exact(&line) {
            self.entries[number].learn_from(&line);
        }
        if let Some(number) = self.find(&line) {
            return number;
        }
        if self.entries.len() < MOST_ENTRIES {
            self.add(line);
        }
        self.settled_number(self.entries.len() - 1)
    }

    /// What has become of a number that was given out before its line's frame was open.
    pub fn settled_number(&self, number: usize) -> usize {
        self.find_open(&self.entries[number]).unwrap_or(number)
    }

    fn find_open(&self, line: &Line) -> Option<usize> {
        self.open_frames.iter().find(|(frame, _)| frame.fits(line)).map(|(_, number)| *number)
    }

    fn add(&mut self, line: Line) {
        let number = self.entries.len();
        for frame in Frame::all_of(&line) {
            let variants = self.framed.entry(frame.clone()).or_default();
            variants.push(number);
            if variants.len() == VARIANTS_OF_A_BLANK {
                self.open_frames.push((frame, variants[0]));
            }
        }
        self.by_key.insert(line.key.clone(), number);
        self.entries.push(line);
    }
}

impl Frame {
    /// A line of one word has none, since any other such line would fit it.
    fn all_of(line: &Line) -> Vec<Self> {
        let words: Vec<String> = line.own_words().map(str::to_owned).collect();
        let mut frames = Vec::new();
        for blank in 1..=line.longest_blank {
            // Many different sentences begin with the same word.
            let least_around = if blank == 1 { 1 } else { 2 };
            if (blank + least_around..=LONGEST_FRAME).contains(&words.len()) {
                let frame = |at: usize| Self {
                    before: words[..at].to_vec(),
                    after: words[at + blank..].to_vec(),
                };
                frames.extend((0..=words.len() - blank).map(frame));
            }
        }
        frames
    }

    fn fits(&self, line: &Line) -> bool {
        let words: Vec<&str> = line.own_words().collect();
        let Some(blank) = words.len().checked_sub(self.before.len() + self.after.len()) else {
            return false;
        };
        blank <= line.longest_blank
            && words[..self.before.len()] == self.before
            && words[self.before.len() + blank..] == self.after
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::explore::reading::message::History;

    fn numbers(lines: &[(&str, &str)]) -> Vec<usize> {
        let mut catalog = Catalog::default();
        let mut learn = |&(typed, shown): &(&str, &str)| {
            let mut history = History::default();
            history.add(typed);
            catalog.learn(Line::new(shown, &history))
        };
        lines.iter().map(&mut learn).collect()
    }

    #[test]
    fn numbers_and_quoted_input_make_no_new_message() {
        let lines = [
            ("fly", "No `fly` in room 3."),
            ("go far away", "No `GO FAR AWAY` in room -12.5."),
            ("", "No `` in room 3f."),
            ("xyz", "No `y` in room 3."),
            ("\tx", r"No `\tx` in room 3."),
            ("room", "No `room` in room 3."),
        ];
        assert_eq!(numbers(&lines), [0; 6]);
    }

    #[test]
    fn the_programs_own_words_make_a_new_message() {
        assert_eq!(
            numbers(&[
                ("u", "A wall up."),
                ("l", "A wall left."),
                ("u", "A wall."),
                ("1", "> "),
                ("1", "? ")
            ]),
            [0, 1, 2, 3, 4]
        );
    }

    #[test]
    fn a_word_typed_by_chance_is_later_known_as_the_programs() {
        assert_eq!(
            numbers(&[("up", "Wall up."), ("u", "Wall up."), ("left", "Wall left.")]),
            [0, 0, 1]
        );
    }

    #[test]
    fn rearranged_input_makes_no_new_message() {
        let lines = [
            ("Ann Lee", "Try eeL nnA."),
            ("Ann Lee", "Try  ALeenn."),
            ("bob", "Try BBO."),
            ("x", "Try."),
        ];
        assert_eq!(numbers(&lines), [0; 4]);
    }

    #[test]
    fn a_word_that_is_never_the_same_makes_no_new_message() {
        let ciphers: Vec<String> =
            ('a'..='z').map(|letter| format!("In code: zz{letter}.")).collect();
        let mut lines: Vec<_> = ciphers.iter().map(|line| ("1", line.as_str())).collect();
        lines.extend([("1", "In code: zzc."), ("1", "In code, that is too long.")]);
        let numbers = numbers(&lines);
        assert_eq!(numbers[VARIANTS_OF_A_BLANK..27], [0; 19]);
        assert_ne!(numbers[27], 0);
    }
}
