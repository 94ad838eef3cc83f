//! What sessions of lines show that the corpus never does: faults, and messages at each prompt.

use std::collections::{BTreeMap, HashSet};

use super::Coverage;
use super::proposal::{self, Fault, MOST_PROPOSALS, NewMessage, Proposal, Proposals};
use crate::harness::corpus::Session;
use crate::harness::corpus::script::lines_of;
use crate::harness::explore::reading::{Exchange, Message};
use crate::harness::explore::shrink::{Effort, shrink};
use crate::harness::explore::trial::{Trial, is_slow, stopping};
use crate::harness::explore::trials::TrialRunner;
use crate::harness::render::Rendering;
use crate::harness::support::interrupt;
use crate::harness::transcript::{Broken, Ending};

/// Something that a run can show. Faults sort first, and of those the crashes.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Novelty {
    /// A crash is known by its message.
    Crash(usize),
    Broken(Broken),
    /// An exit status that the corpus never shows.
    Status {
        status: i32,
        last_message: Option<usize>,
    },
    Message {
        message: usize,
        after_prompt: Option<usize>,
    },
}

#[derive(Default)]
pub struct MessageCoverage {
    /// What the corpus shows, and then also what the proposals do.
    known: HashSet<Novelty>,
    statuses: HashSet<i32>,
    found: BTreeMap<Novelty, Example>,
}

/// The best run so far that shows a novelty: free of faults if any is, then the shortest.
struct Example {
    base: Session,
    run: Rendering,
    is_faulty: bool,
}

impl Novelty {
    fn of_message(message: &Message, exchange: &Exchange) -> Self {
        let after_prompt = exchange.prompt_text.is_some().then_some(exchange.prompt);
        Self::Message { message: message.number, after_prompt }
    }

    fn settled(self, runner: &TrialRunner) -> Self {
        match self {
            Self::Crash(message) => Self::Crash(runner.settled_number(message)),
            Self::Message { message, after_prompt } => {
                Self::Message { message: runner.settled_number(message), after_prompt }
            }
            other => other,
        }
    }

    fn message(&self) -> Option<usize> {
        match self {
            Self::Message { message, .. } => Some(*message),
            Self::Crash(_) | Self::Broken(_) | Self::Status { .. } => None,
        }
    }
}

impl Coverage for MessageCoverage {
    fn note_corpus(&mut self, trial: &Trial) {
        self.statuses.extend(trial.run.ending.status());
        let novelties = self.novelties(&trial.run, &trial.exchanges).into_iter();
        self.known.extend(novelties.filter(|novelty| !matches!(novelty, Novelty::Broken(_))));
        self.note(trial);
    }

    fn note_generated(&mut self, trial: Trial) {
        self.note(&trial);
    }

    fn found(&self) -> usize {
        self.found.len()
    }

    fn propose(&mut self, runner: &mut TrialRunner) -> Proposals {
        self.known = self.known.drain().map(|novelty| novelty.settled(runner)).collect();
        let found = std::mem::take(&mut self.found).into_iter();
        let mut found: Vec<(Novelty, Example)> =
            found.map(|(novelty, example)| (novelty.settled(runner), example)).collect();
        // Where no prompt was shown, the place of a message adds nothing to the message itself.
        let is_at_a_prompt =
            |novelty: &&Novelty| matches!(novelty, Novelty::Message { after_prompt: Some(_), .. });
        let all = found.iter().map(|(novelty, _)| novelty).chain(&self.known);
        let at_prompts: HashSet<usize> =
            all.filter(is_at_a_prompt).filter_map(Novelty::message).collect();
        found.retain(|(novelty, _)| {
            is_at_a_prompt(&novelty) || novelty.message().is_none_or(|it| !at_prompts.contains(&it))
        });
        // A message that is new everywhere matters more than a known one at another prompt.
        let known_messages = self.known_messages();
        found.sort_by_key(|(novelty, _)| {
            novelty.message().is_some_and(|message| known_messages.contains(&message))
        });
        let mut proposals = Proposals::default();
        let total = found.len();
        for (index, (novelty, mut example)) in found.into_iter().enumerate() {
            if self.known.contains(&novelty) {
                continue;
            }
            if proposals.sessions.len() == MOST_PROPOSALS {
                proposals.left_out += 1;
                continue;
            }
            runner
                .progress
                .set_message(format!("shrinking finding {}", proposals.sessions.len() + 1));
            let deadline = runner.budget.end_of_share(total - index);
            let shrink = || self.shrink(runner, &novelty, &mut example);
            let ((), was_interrupted) = interrupt::until(Some(deadline), shrink);
            runner.budget.note_cut_shrinking(was_interrupted);
            interrupt::until(runner.budget.end(), || {
                self.end_as_usual(runner, &novelty, &mut example)
            });
            proposals.sessions.push(self.proposal(runner, &novelty, example));
        }
        proposals
    }
}

impl MessageCoverage {
    fn note(&mut self, Trial { session, run, exchanges, .. }: &Trial) {
        let is_faulty = self.is_faulty(run);
        let is_better = |best: &Example| {
            (is_faulty, run.actions.typed().len())
                < (best.is_faulty, best.run.actions.typed().len())
        };
        for novelty in self.novelties(run, exchanges) {
            if !self.known.contains(&novelty) && self.found.get(&novelty).is_none_or(is_better) {
                let example = Example { base: session.clone(), run: run.clone(), is_faulty };
                self.found.insert(novelty, example);
            }
        }
    }

    fn known_messages(&self) -> HashSet<usize> {
        self.known.iter().filter_map(Novelty::message).collect()
    }

    fn is_faulty(&self, run: &Rendering) -> bool {
        let has_odd_status =
            run.ending.status().is_some_and(|status| !self.statuses.contains(&status));
        has_odd_status || run.failure().is_some() || run.crash().is_some()
    }

    fn novelties(&self, run: &Rendering, mut exchanges: &[Exchange]) -> Vec<Novelty> {
        // A crash that ends the program is told apart from others by its message, below.
        if let Some(failure) = run.failure().filter(|_| run.crash().is_none()) {
            return vec![Novelty::Broken(failure.kind())];
        }
        let mut novelties = Vec::new();
        if let Some(status) = run.ending.status()
            && self.is_faulty(run)
            && let Some((last, earlier)) = exchanges.split_last()
        {
            let last_message = last.messages.last().map(|message| message.number);
            novelties.push(match &last.crash {
                Some(crash) => Novelty::Crash(crash.number),
                None => Novelty::Status { status, last_message },
            });
            exchanges = earlier;
        }
        for exchange in exchanges {
            novelties.extend(
                exchange.messages.iter().map(|message| Novelty::of_message(message, exchange)),
            );
        }
        novelties
    }

    fn shrink(&self, runner: &mut TrialRunner, novelty: &Novelty, example: &mut Example) {
        let lines = lines_of(example.run.actions.input());
        let effort = Effort::for_a_run_that(is_slow(&example.run), true);
        let mut base = example.base.clone();
        if example.run.broken().is_some_and(Broken::is_timeout) {
            base = runner.generator.hurried(&base);
        }
        // Only a novelty that needs the end of input gets it.
        if self.try_instead(runner, novelty, example, stopping(&base), &lines) {
            base = stopping(&base);
        }
        shrink(lines, effort, |lines| {
            self.try_instead(runner, novelty, example, base.clone(), lines)
        });
        let timeout = runner.original_of(&base).settings.timeout;
        example.base = example.base.with(|settings| settings.timeout = timeout);
    }

    /// A session that does as well with the corpus's own `at_end` needs no setting of its own.
    fn end_as_usual(&self, runner: &mut TrialRunner, novelty: &Novelty, example: &mut Example) {
        let usual = runner.original_of(&example.base);
        if example.run.actions.end_of_input().is_none() {
            example.base = usual;
        } else if example.run.ending == Ending::Stopped {
            self.try_instead(
                runner,
                novelty,
                example,
                usual,
                &lines_of(example.run.actions.input()),
            );
        }
    }

    /// Makes `lines` the example, if they show the novelty and bring no fault that was not there.
    fn try_instead(
        &self,
        runner: &mut TrialRunner,
        novelty: &Novelty,
        example: &mut Example,
        base: Session,
        lines: &[String],
    ) -> bool {
        let Ok(Trial { run, .. }) = runner.replay(&base, lines) else { return false };
        let exchanges = runner.exchanges_of(&run);
        let is_faulty = self.is_faulty(&run);
        let still_holds = run.actions.typed().len() == lines.len()
            && (example.is_faulty || !is_faulty)
            && self.novelties(&run, &exchanges).contains(novelty);
        if still_holds {
            *example = Example { base, run, is_faulty };
        }
        still_holds
    }

    fn proposal(
        &mut self,
        runner: &mut TrialRunner,
        novelty: &Novelty,
        example: Example,
    ) -> Proposal {
        let Example { base, run, .. } = example;
        let exchanges = runner.exchanges_of(&run);
        let novelties = self.novelties(&run, &exchanges);
        let messages = self.new_messages(novelty, &novelties, &exchanges);
        self.known.extend(novelties);
        self.known.insert(novelty.clone());

        let slug_of = |message: usize| proposal::slug(runner.words_of_message(message));
        let (name, fault) = match *novelty {
            Novelty::Message { message, .. } => (slug_of(message), None),
            Novelty::Crash(message) => (
                format!("crash-{}", slug_of(message)),
                run.crash().map(|crash| Fault::Crash(crash.message)),
            ),
            Novelty::Status { status, last_message } => {
                let words = last_message.map(slug_of).unwrap_or_default();
                (format!("exit-{status}-{words}"), Some(Fault::UnknownStatus(status)))
            }
            Novelty::Broken(ref kind) => {
                (proposal::name_for(kind).to_owned(), run.failure().map(Fault::Broken))
            }
        };
        Proposal { base, run, fault, messages, name: name.trim_end_matches('-').to_owned() }
    }

    /// The message of `wanted`, and the others that nothing has shown so far. Known messages that
    /// come along at a new prompt, as a menu does, are not worth a line.
    fn new_messages(
        &self,
        wanted: &Novelty,
        novelties: &[Novelty],
        exchanges: &[Exchange],
    ) -> Vec<NewMessage> {
        let mut listed = self.known_messages();
        let mut is_wanted_listed = false;
        let mut messages = Vec::new();
        for exchange in exchanges {
            for message in &exchange.messages {
                let novelty = Novelty::of_message(message, exchange);
                let is_first_of_wanted = novelty == *wanted && !is_wanted_listed;
                is_wanted_listed |= is_first_of_wanted;
                let is_new = listed.insert(message.number);
                if (is_new || is_first_of_wanted) && novelties.contains(&novelty) {
                    let prompt = exchange.prompt_text.clone().unwrap_or_default();
                    messages.push(NewMessage { prompt, text: message.text.clone() });
                }
            }
        }
        messages
    }
}
