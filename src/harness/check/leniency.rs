//! Compares two golden texts while overlooking what `--ignore` names.

use std::borrow::Cow;
use std::ops::Range;

use super::spaceless_notes::SpacelessNotes;
use crate::harness::diff;
use crate::harness::golden::{END, Event, Golden, Line, Mark, Note, START};

/// The marks that stand for white space, or that only keep it from being lost.
const MARKS_OF_SPACE: [&str; 5] = [START, END, "⟦0b⟧", "⟦0c⟧", "⟦0d⟧"];
const PUNCTUATION: &str = ".,:;!?'\"`()[]-…‘’“”«»–—¡¿。、，！？：";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Ignored {
    /// White space within lines, and blank lines
    Space,
    /// Upper and lower case
    Case,
    /// Full stops, commas, quotes, brackets and dashes, unless they are part of a number
    Punctuation,
    /// The exit status
    Status,
}

/// The default overlooks nothing.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Leniency {
    pub space: bool,
    pub case: bool,
    pub punctuation: bool,
    pub status: bool,
}

/// A new text, with the old text's lines wherever the two differ only in what is overlooked.
/// Its diff against the old text then has only the lines that count, as they really are.
pub struct Reconciled<'a> {
    pub golden: Cow<'a, Golden>,
    /// Where the first of those is in the real new text.
    pub first_difference: usize,
}

/// A line that counts, or several that count as one.
struct Counted {
    key: String,
    /// Its place in the text, with its line end.
    start: usize,
    end: usize,
}

impl Leniency {
    pub fn of(ignored: &[Ignored]) -> Self {
        Self {
            space: ignored.contains(&Ignored::Space),
            case: ignored.contains(&Ignored::Case),
            punctuation: ignored.contains(&Ignored::Punctuation),
            status: ignored.contains(&Ignored::Status),
        }
    }

    pub fn is_exact(self) -> bool {
        self == Self::default()
    }

    /// What is overlooked, as `--ignore` spells it.
    pub fn words(self) -> Vec<&'static str> {
        let all = [
            ("space", self.space),
            ("case", self.case),
            ("punctuation", self.punctuation),
            ("status", self.status),
        ];
        all.into_iter().filter(|(_, is_ignored)| *is_ignored).map(|(word, _)| word).collect()
    }

    /// What is compared of a line; `None` if the whole line is overlooked.
    pub fn key(self, line: &str) -> Option<String> {
        let redrawn;
        let line = match Mark::parse(line) {
            Some(Mark::Exit(_)) if self.status => return None,
            // These count blank rows too.
            Some(Mark::Event(Event::Scrolled(_) | Event::BlankBelow(_))) if self.space => {
                return None;
            }
            Some(Mark::Redrawn(_)) if self.space => {
                redrawn = Mark::Redrawn(None).to_string();
                &redrawn
            }
            _ => line,
        };
        // This avoids `str::to_lowercase`, whose Greek sigma depends on the spaces around it.
        let folded =
            |line: &str| line.to_uppercase().chars().flat_map(char::to_lowercase).collect();
        let mut key: String = if self.case { folded(line) } else { line.to_owned() };
        if self.punctuation {
            key = without_punctuation(&key);
        }
        if self.space {
            for mark in MARKS_OF_SPACE {
                key = key.replace(mark, "");
            }
            key.retain(|character| !character.is_whitespace());
        }
        if self.space && key.is_empty() { None } else { Some(key) }
    }

    pub fn are_equal(self, old: &str, new: &str) -> bool {
        let keys =
            |text: &str| self.counted_lines(&Golden::new(text)).into_iter().map(|line| line.key);
        old == new || (!self.is_exact() && keys(old).eq(keys(new)))
    }

    /// Both texts end in LF.
    pub fn reconcile<'a>(self, old: &Golden, new: &'a Golden) -> Reconciled<'a> {
        if self.is_exact() {
            let first_difference = diff::same_start(old.text(), new.text());
            return Reconciled { golden: Cow::Borrowed(new), first_difference };
        }
        let [old_lines, new_lines] = [old, new].map(|golden| self.counted_lines(golden));
        let [old, new] = [old, new].map(Golden::text);
        let changes = diff::changed_lines(&keys_of(&old_lines), &keys_of(&new_lines));
        let mut text = String::new();
        let mut copied = 0;
        for change in &changes {
            for line in &old_lines[change.old.clone()] {
                text += &old[copied..line.start];
                copied = line.end;
            }
            let end_of_last = old_lines[..change.old.end].last().map_or(0, |line| line.end);
            text += &old[copied..end_of_last];
            copied = end_of_last;
            text.extend(
                new_lines[change.new.clone()].iter().map(|line| &new[line.start..line.end]),
            );
        }
        text += &old[copied..];
        // A note may read as before and mean another row. Only the whole text shows that.
        if text == old && !changes.is_empty() {
            text = new.to_owned();
        }
        let first = changes.first().and_then(|change| new_lines.get(change.new.start));
        Reconciled {
            golden: Cow::Owned(Golden::new(text)),
            first_difference: first.map_or(new.len(), |line| line.start),
        }
    }

    /// A frame that changes only in what is overlooked counts as one with no change.
    fn counted_lines(self, golden: &Golden) -> Vec<Counted> {
        let mut counted: Vec<Counted> = Vec::new();
        let mut last_changed: Option<Range<usize>> = None;
        for picture in golden.pictures() {
            self.count(picture.heading.as_slice(), &mut counted);
            let first = counted.len();
            self.count(&picture.body, &mut counted);
            if picture.is_frame() && !picture.is_repeat() {
                let keys = keys_of(&counted[first..]);
                if last_changed.clone().is_some_and(|last| keys_of(&counted[last]) == keys) {
                    let end =
                        picture.body.last().or(picture.heading.as_ref()).map_or(0, |it| it.end());
                    let start = counted.drain(first..).next().map_or(end, |line| line.start);
                    let key = self.key(&Mark::NoChange.to_string());
                    counted.extend(key.map(|key| Counted { key, start, end }));
                } else {
                    last_changed = Some(first..counted.len());
                }
            }
            self.count(&picture.ending, &mut counted);
        }
        counted
    }

    fn count(self, lines: &[Line], counted: &mut Vec<Counted>) {
        let mut notes = SpacelessNotes::default();
        let is_on_styles = |line: &Line| matches!(line.note(), Some(Note::Styles { .. }));
        for together in
            lines.chunk_by(|one, next| self.space && is_on_styles(one) && is_on_styles(next))
        {
            let (first, last) = (together[0], together[together.len() - 1]);
            let reworded = self.space.then(|| notes.reword(together)).flatten();
            let key = self.key(reworded.as_deref().unwrap_or(first.text));
            if self.space && !matches!(first.mark, Some(Mark::Note(_) | Mark::Event(_))) {
                notes.add_row(first.text, key.is_none());
            }
            counted.extend(key.map(|key| Counted { key, start: first.start, end: last.end() }));
        }
    }
}

/// A sign or a point stays with its number. The spaces beside what is taken out count as one.
fn without_punctuation(line: &str) -> String {
    let mut kept = String::with_capacity(line.len());
    let mut follows_one = false;
    for (at, character) in line.char_indices() {
        let is_before_digit =
            line[at + character.len_utf8()..].starts_with(|it: char| it.is_ascii_digit());
        let is_after = |test: fn(char) -> bool| line[..at].ends_with(test);
        let is_of_number = is_before_digit
            && match character {
                '-' | '.' => !is_after(char::is_alphabetic),
                ',' | ':' => is_after(|it| it.is_ascii_digit()),
                _ => false,
            };
        if PUNCTUATION.contains(character) && !is_of_number {
            follows_one = true;
        } else if character != ' ' || !follows_one || !(kept.is_empty() || kept.ends_with(' ')) {
            kept.push(character);
            follows_one &= character == ' ';
        }
    }
    if follows_one && !line.ends_with(' ') {
        kept.truncate(kept.trim_end_matches(' ').len());
    }
    kept
}

fn keys_of(lines: &[Counted]) -> Vec<&str> {
    lines.iter().map(|line| line.key.as_str()).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const TEXT: &str = "(([aAb .]{0,3}|⟦exit [12]⟧)\n){0,8}";

    fn reconciled(leniency: Leniency, old: &str, new: &str) -> String {
        leniency.reconcile(&Golden::new(old), &Golden::new(new)).golden.text().to_owned()
    }

    #[test]
    fn punctuation_is_overlooked_but_not_in_numbers() {
        let leniency = Leniency { punctuation: true, ..Leniency::default() };
        for (old, new, are_equal) in [
            ("Hello, bob!", "Hello bob.", true),
            ("Name? bob", "Name : bob", true),
            ("It's \"5\" - or (6).", "Its 5 or 6", true),
            ("- item !", "item", true),
            ("n?", "n? ", false),
            ("1.5", "15", false),
            ("total -3", "total 3", false),
            (".5", "5", false),
            ("1,2", "12", false),
            ("1 + 2", "1 * 2", false),
            ("a  b", "a b", false),
        ] {
            assert_eq!(leniency.are_equal(old, new), are_equal, "{old}");
        }
    }

    #[test]
    fn notes_and_repeated_frames_follow_the_text_that_counts() {
        let golden = |lines: &str| format!("⟦screen 9x9⟧\n{}\n", lines.replace('|', "\n"));
        let space = Leniency { space: true, ..Leniency::default() };
        #[rustfmt::skip]
        let table = [
            (r#"a|b|⟦row 2: red "b"⟧"#, r#"a||b|⟦row 3: red "b"⟧"#, true),
            (r#"x|x|⟦row 1: red "x"⟧"#, r#"|x|x|⟦row 3: red "x"⟧"#, false),
            (r#"x|x|⟦rows 1-2: red "x"⟧"#, r#"x||x|⟦row 1: red "x"⟧|⟦row 3: red "x"⟧"#, true),
            (r#"x x|⟦row 1: red "x" (from column 3)⟧"#, r#"x  x|⟦row 1: red "x" (from column 4)⟧"#, true),
            (r#"x x x|⟦row 1: red "x" (from column 3)⟧"#, r#"xxx|⟦row 1: red "x" (from column 3)⟧"#, false),
            (r#"x|⟦row 1: reverse "x "⟧"#, r#"x|⟦row 1: reverse "x" (and 9 spaces)⟧"#, true),
            (r#"x|⟦row 1: red "x"⟧"#, r#"|x|⟦row 2: blue "x"⟧"#, false),
            ("a|⟦cursor in row 2, column 1⟧", "|a|⟦cursor in row 4, column 3⟧", true),
            ("a|⟦cursor in row 1, column 1⟧", "a|⟦cursor in row 2, column 1⟧", false),
            ("a|⟦keys x⟧|⟦no change⟧|⟦stopped⟧", "a|⟦keys x⟧|| a|⟦stopped⟧", true),
            ("a|⟦keys x⟧|⟦no change⟧|⟦stopped⟧", "a|⟦keys x⟧|⟦stopped⟧", false),
        ];
        for (old, new, are_equal) in table {
            let [old, new] = [old, new].map(golden);
            assert_eq!(space.are_equal(&old, &new), are_equal, "{new}");
            assert_eq!(reconciled(space, &old, &new) == old, are_equal, "{new}");
        }
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(2000))]

        #[test]
        fn reconciling_hides_exactly_what_is_ignored(old in TEXT, new in TEXT, [space, case, punctuation, status] in any::<[bool; 4]>()) {
            let leniency = Leniency { space, case, punctuation, status };
            let reconciled = reconciled(leniency, &old, &new);
            prop_assert!(leniency.are_equal(&reconciled, &new));
            prop_assert_eq!(reconciled == old, leniency.are_equal(&old, &new));
            prop_assert!(reconciled.lines().all(|line| old.lines().chain(new.lines()).any(|real| real == line)));
        }
    }
}
