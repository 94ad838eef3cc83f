//! The answers at a prompt that had one outcome, by their forms.

use super::answers::form_of;

/// So that a long search needs no more memory than a short one.
const MOST_FORMS: usize = 24;

/// Who wrote a session. What a person wrote is trusted more.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Corpus,
    Generator,
}

#[derive(Clone, Default)]
pub struct Effect {
    /// Tells it from the effects of all prompts.
    pub id: u64,
    pub messages: Vec<usize>,
    /// The prompt that follows; `None` if the program ends.
    pub next: Option<usize>,
    /// Whether nonsense leads to it.
    pub is_refusal: bool,
    /// Whether it is what a command says when it lacks its noun.
    pub is_failure: bool,
    /// There is always at least one form.
    pub forms: Vec<Form>,
}

/// Answers that differ only in their numbers.
#[derive(Clone)]
pub struct Form {
    form: String,
    is_from_corpus: bool,
    /// These answers come from the corpus or the screen, or are boundaries, where a special case is
    /// likelier.
    pub notable: Vec<String>,
    pub others: Vec<String>,
}

impl Effect {
    pub fn is_from_corpus(&self) -> bool {
        self.forms.iter().any(|form| form.is_from_corpus)
    }

    pub fn is_fruitless(&self) -> bool {
        self.is_refusal || self.is_failure || self.forms.iter().all(|form| form.form.is_empty())
    }

    /// Where there is no more room, a short form takes the place of a long one.
    pub fn form_for(&mut self, answer: &str, source: Source) -> Option<&mut Form> {
        let form = form_of(&answer.to_lowercase());
        if let Some(index) = self.forms.iter().position(|known| known.form == form) {
            return self.forms.get_mut(index);
        }
        if self.forms.len() == MOST_FORMS {
            let invented = self.forms.iter().enumerate().filter(|(_, known)| !known.is_from_corpus);
            let (longest, known) = invented.max_by_key(|(_, known)| known.form.len())?;
            if known.form.len() <= form.len() {
                return None;
            }
            self.forms.remove(longest);
        }
        let is_from_corpus = source == Source::Corpus;
        self.forms.push(Form { form, is_from_corpus, notable: Vec::new(), others: Vec::new() });
        self.forms.last_mut()
    }
}

impl Form {
    /// The first answer of this form.
    pub fn example(&self) -> Option<&String> {
        self.notable.first().or(self.others.first())
    }

    pub fn text(&self) -> &str {
        &self.form
    }

    pub fn has(&self, answer: &str) -> bool {
        self.notable.iter().chain(&self.others).any(|known| known == answer)
    }
}
