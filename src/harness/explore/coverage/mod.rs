//! Looks for what a corpus never shows, and boils that down to a few short sessions.

pub mod proposal;

use std::collections::{BTreeMap, HashSet};

use indicatif::ProgressBar;

use crate::harness::corpus::script::lines_of;
use crate::harness::corpus::{Script, Session, script};
use crate::harness::explore::reading::{Exchange, Message};
use crate::harness::explore::shrink::{Effort, shrink};
use crate::harness::explore::trials::{MOST_SLOW, Trial, TrialRunner, is_slow, stopping};
use crate::harness::render::Rendering;
use crate::harness::support::error::Result;
use crate::harness::transcript::{Broken, Ending};
use proposal::{Fault, NewMessage, Proposal};

const MOST_PROPOSALS: usize = 30;

/// Something that a run can show. Faults sort first, and of those the crashes.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Novelty {
    /// By its message.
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
pub struct Coverage {
    /// What the corpus shows, and then also what the proposals do.
    known: HashSet<Novelty>,
    statuses: HashSet<i32>,
    found: BTreeMap<Novelty, Witness>,
    slow_runs: usize,
}

/// The best run so far that shows a novelty: free of faults if any is, then the shortest.
struct Witness {
    base: Session,
    run: Rendering,
    is_faulty: bool,
}

#[derive(Default)]
pub struct Proposals {
    pub sessions: Vec<Proposal>,
    /// How many novelties there was no room for.
    pub left_out: usize,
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

impl Coverage {
    pub fn search(
        &mut self,
        runner: &mut TrialRunner,
        runs: usize,
        progress: &ProgressBar,
    ) -> Result<()> {
        while let Some(trials) = runner.corpus_round()? {
            for trial in &trials {
                self.statuses.extend(trial.run.ending.status());
                let novelties = self.novelties(&trial.run, &trial.exchanges);
                self.known.extend(
                    novelties.into_iter().filter(|novelty| !matches!(novelty, Novelty::Broken(_))),
                );
                self.note(trial);
            }
            progress.inc(trials.len() as u64);
        }
        while !self.gave_up()
            && let Some(trials) = runner.generated_round(runs)?
        {
            for trial in &trials {
                self.note(trial);
            }
            progress.inc(trials.len() as u64);
            progress.set_message(format!("{} found", self.found.len()));
        }
        Ok(())
    }

    pub fn gave_up(&self) -> bool {
        self.slow_runs >= MOST_SLOW
    }

    /// Shrinks a session for each novelty that no earlier proposal shows.
    pub fn propose(&mut self, runner: &mut TrialRunner, progress: &ProgressBar) -> Proposals {
        self.known = self.known.drain().map(|novelty| novelty.settled(runner)).collect();
        let found = std::mem::take(&mut self.found).into_iter();
        let mut found: Vec<(Novelty, Witness)> =
            found.map(|(novelty, witness)| (novelty.settled(runner), witness)).collect();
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
        for (novelty, mut witness) in found {
            if self.known.contains(&novelty) {
                continue;
            }
            if proposals.sessions.len() == MOST_PROPOSALS {
                proposals.left_out += 1;
                continue;
            }
            progress.set_message(format!("shrinking finding {}", proposals.sessions.len() + 1));
            self.shrink(runner, &novelty, &mut witness);
            self.end_as_usual(runner, &novelty, &mut witness);
            proposals.sessions.push(self.proposal(runner, &novelty, witness));
        }
        proposals
    }

    fn note(&mut self, Trial { session, run, exchanges, .. }: &Trial) {
        if is_slow(run) {
            self.slow_runs += 1;
        }
        let is_faulty = self.is_faulty(run);
        let is_better = |best: &Witness| {
            (is_faulty, run.actions.typed().len())
                < (best.is_faulty, best.run.actions.typed().len())
        };
        for novelty in self.novelties(run, exchanges) {
            if !self.known.contains(&novelty) && self.found.get(&novelty).is_none_or(is_better) {
                let witness = Witness { base: session.clone(), run: run.clone(), is_faulty };
                self.found.insert(novelty, witness);
            }
        }
    }

    fn known_messages(&self) -> HashSet<usize> {
        self.known.iter().filter_map(Novelty::message).collect()
    }

    fn is_faulty(&self, run: &Rendering) -> bool {
        let has_odd_status =
            run.ending.status().is_some_and(|status| !self.statuses.contains(&status));
        has_odd_status || run.broken().is_some() || run.crash().is_some()
    }

    fn novelties(&self, run: &Rendering, mut exchanges: &[Exchange]) -> Vec<Novelty> {
        if let Some(broken) = run.broken() {
            return vec![Novelty::Broken(broken.kind())];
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

    fn shrink(&self, runner: &mut TrialRunner, novelty: &Novelty, witness: &mut Witness) {
        let lines = lines_of(witness.run.actions.input());
        let effort = Effort { is_slow: is_slow(&witness.run), simplifies_actions: true };
        // Only a novelty that needs the end of input gets it.
        self.try_instead(runner, novelty, witness, stopping(&witness.base), &lines);
        shrink(lines, effort, |lines| {
            self.try_instead(runner, novelty, witness, witness.base.clone(), lines)
        });
    }

    /// A session that does as well with the corpus's own `at_end` needs no setting of its own.
    fn end_as_usual(&self, runner: &mut TrialRunner, novelty: &Novelty, witness: &mut Witness) {
        let usual = runner.original_of(&witness.base);
        if witness.run.actions.end_of_input().is_none() {
            witness.base = usual;
        } else if witness.run.ending == Ending::Stopped {
            self.try_instead(
                runner,
                novelty,
                witness,
                usual,
                &lines_of(witness.run.actions.input()),
            );
        }
    }

    /// Makes `lines` the witness, if they show the novelty and bring no fault that was not there.
    fn try_instead(
        &self,
        runner: &mut TrialRunner,
        novelty: &Novelty,
        witness: &mut Witness,
        base: Session,
        lines: &[String],
    ) -> bool {
        let Ok(run) = runner.engine.play(&base, Script::of_text(&script::text_of(lines))) else {
            return false;
        };
        let exchanges = runner.exchanges_of(&run);
        let is_faulty = self.is_faulty(&run);
        let still_holds = run.actions.typed().len() == lines.len()
            && (witness.is_faulty || !is_faulty)
            && self.novelties(&run, &exchanges).contains(novelty);
        if still_holds {
            *witness = Witness { base, run, is_faulty };
        }
        still_holds
    }

    fn proposal(
        &mut self,
        runner: &mut TrialRunner,
        novelty: &Novelty,
        witness: Witness,
    ) -> Proposal {
        let Witness { base, run, .. } = witness;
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
                (proposal::name_for(kind).to_owned(), run.broken().cloned().map(Fault::Broken))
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
