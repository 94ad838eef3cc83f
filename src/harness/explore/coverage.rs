//! Looks for what a corpus never shows, and boils that down to a few short sessions.

use std::collections::{BTreeMap, HashSet};

use indicatif::ProgressBar;

use super::proposal::{self, Fault, NewMessage, Proposal};
use super::shrink::{Effort, MOST_SLOW, is_slow, shrink};
use super::steps::{Message, Step};
use super::trials::{Trial, TrialRunner, stopping};
use crate::harness::corpus::script::lines_of;
use crate::harness::corpus::{Script, Session, script};
use crate::harness::render::Rendering;
use crate::harness::support::error::Result;
use crate::harness::transcript::{Broken, Ending};

const MOST_PROPOSALS: usize = 30;

/// Something that a run can show. Faults sort first, and of those the crashes.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Finding {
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
    known: HashSet<Finding>,
    statuses: HashSet<i32>,
    found: BTreeMap<Finding, Witness>,
    slow_runs: usize,
}

/// The best run so far that shows a finding: free of faults if any is, then the shortest.
struct Witness {
    base: Session,
    run: Rendering,
    is_faulty: bool,
}

#[derive(Default)]
pub struct Proposals {
    pub sessions: Vec<Proposal>,
    /// How many findings there was no room for.
    pub left_out: usize,
}

impl Finding {
    fn of_message(message: &Message, step: &Step) -> Self {
        let after_prompt = step.prompt_text.is_some().then_some(step.prompt);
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
                let findings = self.findings(&trial.run, &trial.steps);
                self.known.extend(
                    findings.into_iter().filter(|finding| !matches!(finding, Finding::Broken(_))),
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

    /// Shrinks a session for each finding that no earlier proposal shows.
    pub fn propose(&mut self, runner: &mut TrialRunner, progress: &ProgressBar) -> Proposals {
        self.known = self.known.drain().map(|finding| finding.settled(runner)).collect();
        let found = std::mem::take(&mut self.found).into_iter();
        let mut found: Vec<(Finding, Witness)> =
            found.map(|(finding, witness)| (finding.settled(runner), witness)).collect();
        // Where no prompt was shown, the place of a message adds nothing to the message itself.
        let is_at_a_prompt =
            |finding: &&Finding| matches!(finding, Finding::Message { after_prompt: Some(_), .. });
        let all = found.iter().map(|(finding, _)| finding).chain(&self.known);
        let at_prompts: HashSet<usize> =
            all.filter(is_at_a_prompt).filter_map(Finding::message).collect();
        found.retain(|(finding, _)| {
            is_at_a_prompt(&finding) || finding.message().is_none_or(|it| !at_prompts.contains(&it))
        });
        // A message that is new everywhere matters more than a known one at another prompt.
        let known_messages = self.known_messages();
        found.sort_by_key(|(finding, _)| {
            finding.message().is_some_and(|message| known_messages.contains(&message))
        });
        let mut proposals = Proposals::default();
        for (finding, mut witness) in found {
            if self.known.contains(&finding) {
                continue;
            }
            if proposals.sessions.len() == MOST_PROPOSALS {
                proposals.left_out += 1;
                continue;
            }
            progress.set_message(format!("shrinking finding {}", proposals.sessions.len() + 1));
            self.shrink(runner, &finding, &mut witness);
            self.end_as_usual(runner, &finding, &mut witness);
            proposals.sessions.push(self.proposal(runner, &finding, witness));
        }
        proposals
    }

    fn note(&mut self, Trial { session, run, steps, .. }: &Trial) {
        if is_slow(run) {
            self.slow_runs += 1;
        }
        let is_faulty = self.is_faulty(run);
        let is_better = |best: &Witness| {
            (is_faulty, run.actions.typed().len())
                < (best.is_faulty, best.run.actions.typed().len())
        };
        for finding in self.findings(run, steps) {
            if !self.known.contains(&finding) && self.found.get(&finding).is_none_or(is_better) {
                let witness = Witness { base: session.clone(), run: run.clone(), is_faulty };
                self.found.insert(finding, witness);
            }
        }
    }

    fn known_messages(&self) -> HashSet<usize> {
        self.known.iter().filter_map(Finding::message).collect()
    }

    fn is_faulty(&self, run: &Rendering) -> bool {
        let has_odd_status =
            run.ending.status().is_some_and(|status| !self.statuses.contains(&status));
        has_odd_status || run.broken().is_some() || run.crash().is_some()
    }

    fn findings(&self, run: &Rendering, mut steps: &[Step]) -> Vec<Finding> {
        if let Some(broken) = run.broken() {
            return vec![Finding::Broken(broken.kind())];
        }
        let mut findings = Vec::new();
        if let Some(status) = run.ending.status()
            && self.is_faulty(run)
            && let Some((last, earlier)) = steps.split_last()
        {
            let last_message = last.messages.last().map(|message| message.number);
            findings.push(match &last.crash {
                Some(crash) => Finding::Crash(crash.number),
                None => Finding::Status { status, last_message },
            });
            steps = earlier;
        }
        for step in steps {
            findings.extend(step.messages.iter().map(|message| Finding::of_message(message, step)));
        }
        findings
    }

    fn shrink(&self, runner: &mut TrialRunner, finding: &Finding, witness: &mut Witness) {
        let lines = lines_of(witness.run.actions.input());
        let effort = Effort { is_slow: is_slow(&witness.run), simplifies_lines: true };
        // Only a finding that needs the end of input gets it.
        self.try_instead(runner, finding, witness, stopping(&witness.base), &lines);
        shrink(lines, effort, |lines| {
            self.try_instead(runner, finding, witness, witness.base.clone(), lines)
        });
    }

    /// A session that does as well with the corpus's own `at_end` needs no setting of its own.
    fn end_as_usual(&self, runner: &mut TrialRunner, finding: &Finding, witness: &mut Witness) {
        let usual = runner.original_of(&witness.base);
        if witness.run.actions.end_of_input().is_none() {
            witness.base = usual;
        } else if witness.run.ending == Ending::Stopped {
            self.try_instead(
                runner,
                finding,
                witness,
                usual,
                &lines_of(witness.run.actions.input()),
            );
        }
    }

    /// Makes `lines` the witness, if they show the finding and bring no fault that was not there.
    fn try_instead(
        &self,
        runner: &mut TrialRunner,
        finding: &Finding,
        witness: &mut Witness,
        base: Session,
        lines: &[String],
    ) -> bool {
        let Ok(run) = runner.engine.play(&base, Script::of_text(&script::text_of(lines))) else {
            return false;
        };
        let steps = runner.steps_of(&run);
        let is_faulty = self.is_faulty(&run);
        let still_holds = run.actions.typed().len() == lines.len()
            && (witness.is_faulty || !is_faulty)
            && self.findings(&run, &steps).contains(finding);
        if still_holds {
            *witness = Witness { base, run, is_faulty };
        }
        still_holds
    }

    fn proposal(
        &mut self,
        runner: &mut TrialRunner,
        finding: &Finding,
        witness: Witness,
    ) -> Proposal {
        let Witness { base, run, .. } = witness;
        let steps = runner.steps_of(&run);
        let findings = self.findings(&run, &steps);
        let messages = self.new_messages(finding, &findings, &steps);
        self.known.extend(findings);
        self.known.insert(finding.clone());

        let slug_of = |message: usize| proposal::slug(runner.words_of_message(message));
        let (name, fault) = match *finding {
            Finding::Message { message, .. } => (slug_of(message), None),
            Finding::Crash(message) => (
                format!("crash-{}", slug_of(message)),
                run.crash().map(|crash| Fault::Crash(crash.message)),
            ),
            Finding::Status { status, last_message } => {
                let words = last_message.map(slug_of).unwrap_or_default();
                (format!("exit-{status}-{words}"), Some(Fault::UnknownStatus(status)))
            }
            Finding::Broken(ref kind) => {
                (proposal::name_for(kind).to_owned(), run.broken().cloned().map(Fault::Broken))
            }
        };
        Proposal { base, run, fault, messages, name: name.trim_end_matches('-').to_owned() }
    }

    /// The message of `wanted`, and the others that nothing has shown so far. Known messages that
    /// come along at a new prompt, as a menu does, are not worth a line.
    fn new_messages(
        &self,
        wanted: &Finding,
        findings: &[Finding],
        steps: &[Step],
    ) -> Vec<NewMessage> {
        let mut listed = self.known_messages();
        let mut is_wanted_listed = false;
        let mut messages = Vec::new();
        for step in steps {
            for message in &step.messages {
                let finding = Finding::of_message(message, step);
                let is_first_of_wanted = finding == *wanted && !is_wanted_listed;
                is_wanted_listed |= is_first_of_wanted;
                let is_new = listed.insert(message.number);
                if (is_new || is_first_of_wanted) && findings.contains(&finding) {
                    let prompt = step.prompt_text.clone().unwrap_or_default();
                    messages.push(NewMessage { prompt, text: message.text.clone() });
                }
            }
        }
        messages
    }
}
