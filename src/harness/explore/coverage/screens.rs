//! What sessions of keys show that the corpus never does: faults, and new screens.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::key_fault::{KeyFault, Symptom};
use super::proposal::{self, MOST_PROPOSALS, NewMessage, Proposal, Proposals};
use super::{Coverage, Reach};
use crate::harness::corpus::Session;
use crate::harness::explore::keys::News;
use crate::harness::explore::shrink::{Effort, shrink_steps, without_waits};
use crate::harness::explore::trial::Trial;
use crate::harness::explore::trials::TrialRunner;
use crate::harness::support::interrupt;

/// Bounds on what is kept during the search.
const MOST_FAULTS: usize = 100;
const MOST_SCREENS: usize = 500;
/// So many faults are shrunk among those that only their last key tells apart.
const MOST_ALIKE: usize = 4;
/// If one step brings up more different texts than this in one row, they are data.
const MOST_IN_ONE_PLACE: usize = 6;

#[derive(Default)]
pub struct ScreenCoverage {
    /// What the corpus shows, and then also what the proposals do.
    known_words: HashSet<String>,
    known_faults: Vec<KeyFault>,
    /// Each fault comes with the shortest run that shows it.
    faults: BTreeMap<KeyFault, Trial>,
    /// A screen is known by its first word that the corpus lacks.
    screens: BTreeMap<String, Sighting>,
    reach: Reach,
}

struct Sighting {
    way: Way,
    row_number: usize,
}

/// The steps that have led to a finding.
struct Way {
    session: Session,
    lines: Vec<String>,
    /// These lack the steps that seem not to matter, and mostly lead there too.
    fewer_lines: Vec<String>,
}

impl Way {
    fn of(Trial { session, walk, .. }: &Trial, steps: usize) -> Self {
        Self {
            session: session.clone(),
            lines: walk.lines(steps),
            fewer_lines: walk.fewer_lines(steps),
        }
    }
}

impl Coverage for ScreenCoverage {
    fn note_corpus(&mut self, trial: &Trial) {
        self.know_words_of(trial);
        match KeyFault::of(trial) {
            Some(fault) if trial.run.broken().is_none() => self.known_faults.push(fault),
            _ => self.note_fault(trial.clone()),
        }
    }

    fn note_generated(&mut self, trial: Trial) {
        self.reach.add(&trial.walk);
        for (steps, sight) in trial.walk.sights.iter().enumerate() {
            let Some(news) = &sight.news else { continue };
            let Some(word) = self.first_new_word(news) else { continue };
            let way = Way::of(&trial, steps);
            let is_better = match self.screens.get(word) {
                Some(best) => way.fewer_lines.len() < best.way.fewer_lines.len(),
                None => self.screens.len() < MOST_SCREENS,
            };
            if is_better {
                self.screens.insert(word.clone(), Sighting { way, row_number: news.row_number });
            }
        }
        self.note_fault(trial);
    }

    fn found(&self) -> usize {
        self.faults.len() + self.screens.len()
    }

    fn has_much_to_shrink(&self) -> bool {
        !self.faults.is_empty()
    }

    fn reach(&self) -> Option<&Reach> {
        Some(&self.reach)
    }

    fn propose(&mut self, runner: &mut TrialRunner) -> Proposals {
        let mut proposals = Proposals::default();
        self.propose_faults(runner, &mut proposals);
        let mut screens: Vec<(String, Sighting)> =
            std::mem::take(&mut self.screens).into_iter().collect();
        // Every session shows the first screen, so that needs one of its own only if there is no other.
        screens.sort_by_key(|(_, sighting)| sighting.way.fewer_lines.len().wrapping_sub(1));
        drop_data(&mut screens);
        let total = screens.len();
        for (index, (word, sighting)) in screens.into_iter().enumerate() {
            if self.known_words.contains(&word) {
                continue;
            }
            if proposals.sessions.len() >= MOST_PROPOSALS {
                proposals.left_out += 1;
                continue;
            }
            runner.progress.set_message(format!("shrinking screen {} of {total}", index + 1));
            match self.screen_proposal(runner, &word, &sighting, total - index) {
                Some(proposal) => proposals.sessions.push(proposal),
                None => {
                    proposals.left_out +=
                        usize::from(runner.budget.is_over() || interrupt::is_by_the_user())
                }
            }
        }
        proposals
    }
}

impl ScreenCoverage {
    fn know_words_of(&mut self, trial: &Trial) {
        let all_news = trial.walk.sights.iter().filter_map(|sight| sight.news.as_ref());
        self.known_words.extend(all_news.flat_map(|news| news.words.iter().cloned()));
    }

    fn first_new_word<'a>(&self, news: &'a News) -> Option<&'a String> {
        // Two letters are more likely a piece of what was typed.
        news.words.iter().find(|word| word.len() > 2 && !self.known_words.contains(*word))
    }

    fn is_known(&self, fault: &KeyFault) -> bool {
        self.known_faults.iter().any(|known| known.covers(fault) || fault.covers(known))
    }

    fn note_fault(&mut self, trial: Trial) {
        let Some(fault) = KeyFault::of(&trial).filter(|fault| !self.is_known(fault)) else {
            return;
        };
        let is_better = match self.faults.get(&fault) {
            Some(best) => trial.walk.steps.len() < best.walk.steps.len(),
            None => self.faults.len() < MOST_FAULTS,
        };
        if is_better {
            self.faults.insert(fault, trial);
        }
    }

    fn propose_faults(&mut self, runner: &mut TrialRunner, proposals: &mut Proposals) {
        let mut faults: Vec<(KeyFault, Trial)> =
            std::mem::take(&mut self.faults).into_iter().collect();
        // A crash with a site is known more exactly, and so is the fault of a single kind of stroke.
        faults.sort_by_key(|(fault, trial)| {
            let is_vague = matches!(fault.symptom, Symptom::Crash { site: None, .. });
            (is_vague, fault.trigger.len().max(1), fault.symptom.clone(), trial.walk.steps.len())
        });
        let mut reported: Vec<(Symptom, Vec<String>)> = Vec::new();
        let mut tried: BTreeMap<Symptom, usize> = BTreeMap::new();
        let total = faults.len();
        for (index, (fault, found)) in faults.into_iter().enumerate() {
            if self.is_known(&fault) {
                continue;
            }
            let tries = tried.entry(fault.symptom.clone()).or_default();
            *tries += 1;
            if *tries > MOST_ALIKE {
                continue;
            }
            runner
                .progress
                .set_message(format!("shrinking fault {}", proposals.sessions.len() + 1));
            let (fault, found) = unhurried(runner, &fault, &found).unwrap_or((fault, found));
            if self.is_known(&fault) {
                continue;
            }
            let has_it = |trial: &Trial| KeyFault::of(trial).is_some_and(|it| fault.covers(&it));
            let shrunk = match runner.generator.may_vary(&found.walk) {
                true => {
                    shrunk(runner, &Way::of(&found, found.walk.steps.len()), total - index, has_it)
                }
                false => None,
            };
            let lines = shrunk.as_ref().map_or_else(|| steps_of(&found), steps_of);
            let fault = shrunk.as_ref().and_then(KeyFault::of).unwrap_or(fault.clone());
            if self.is_known(&fault)
                || (shrunk.is_some()
                    && is_another_way_to(&reported, &fault, &found.session, &lines, runner))
            {
                continue;
            }
            let session = runner.original_of(&found.session);
            let confirmed = match replay_in_time(runner, &session, &lines) {
                Some(replay) if has_it(&replay) => Some(replay),
                // The search had less patience than a replay, so the program was only slow.
                Some(_) if fault.symptom == Symptom::Runaway => None,
                // With no time for the last replay, an earlier one will do.
                None if shrunk.is_some() => shrunk,
                _ => {
                    proposals.unconfirmed += 1;
                    Some(shrunk.unwrap_or(found))
                }
            };
            let Some((trial, (told, name))) =
                confirmed.and_then(|it| fault.told(&it.run).map(|told| (it, told)))
            else {
                proposals.only_slow += 1;
                continue;
            };
            reported.extend(
                runner.generator.may_vary(&trial.walk).then(|| (fault.symptom.clone(), lines)),
            );
            self.known_faults.push(fault);
            let messages = Vec::new();
            proposals.sessions.push(Proposal {
                base: session,
                run: trial.run,
                fault: Some(told),
                messages,
                name,
            });
        }
    }

    fn screen_proposal(
        &mut self,
        runner: &mut TrialRunner,
        word: &str,
        Sighting { way, .. }: &Sighting,
        findings_left: usize,
    ) -> Option<Proposal> {
        let news_in = |trial: &Trial| {
            let last = trial.walk.sights.get(trial.walk.steps.len())?;
            let is_sound = trial.run.broken().is_none() && trial.run.trace.is_none();
            last.news.clone().filter(|news| is_sound && news.words.iter().any(|it| it == word))
        };
        let session = runner.original_of(&way.session);
        let trial = shrunk(runner, way, findings_left, |it| news_in(it).is_some())
            .or_else(|| {
                replay_in_time(runner, &session, &way.fewer_lines)
                    .filter(|it| news_in(it).is_some())
            })
            .or_else(|| replay_in_time(runner, &session, &way.lines))?;
        let News { words, row, .. } = news_in(&trial)?;
        let name = proposal::slug(words.iter().take(3).map(String::as_str));
        self.know_words_of(&trial);
        let text =
            row.trim_matches(|it: char| it == ' ' || ('\u{2500}'..='\u{259f}').contains(&it));
        let messages = vec![NewMessage { prompt: String::new(), text: text.into() }];
        Some(Proposal { base: session, run: trial.run, fault: None, messages, name })
    }
}

/// A fault that is known by its last step may show only some steps later, if those were hurried.
fn unhurried(runner: &TrialRunner, fault: &KeyFault, found: &Trial) -> Option<(KeyFault, Trial)> {
    let lines = without_waits(&steps_of(found));
    let may_differ = !fault.trigger.is_empty() && lines != steps_of(found);
    (may_differ && runner.generator.may_vary(&found.walk)).then_some(())?;
    let replay = replay_in_time(runner, &found.session, &lines)?;
    Some((KeyFault::of(&replay).filter(|it| it.symptom == fault.symptom)?, replay))
}

/// Lists the steps that were performed.
fn steps_of(trial: &Trial) -> Vec<String> {
    trial.walk.lines(usize::MAX)
}

/// Keeps one of the screens that the same step brings up in the same row, if there are many.
fn drop_data(screens: &mut Vec<(String, Sighting)>) {
    let place_of = |sighting: &Sighting| (sighting.way.lines.last().cloned(), sighting.row_number);
    let mut counts: HashMap<(Option<String>, usize), usize> = HashMap::new();
    screens.iter().for_each(|(_, sighting)| *counts.entry(place_of(sighting)).or_default() += 1);
    let mut kept = HashSet::new();
    screens
        .retain(|(_, it)| counts[&place_of(it)] <= MOST_IN_ONE_PLACE || kept.insert(place_of(it)));
}

/// The shortest replay for which `holds` is true, if any was found in this finding's share of the time.
fn shrunk(
    runner: &mut TrialRunner,
    Way { session, lines, fewer_lines }: &Way,
    findings_left: usize,
    holds: impl Fn(&Trial) -> bool,
) -> Option<Trial> {
    let mut best = None;
    let deadline = runner.budget.end_of_share(findings_left);
    let effort = Effort { is_slow: false, simplifies_actions: true };
    let mut try_instead = |lines: &[String]| {
        let replay = runner.replay(session, lines).ok();
        let replay = replay.filter(|it| it.walk.steps.len() == lines.len() && holds(it));
        replay.map(|replay| best = Some(replay)).is_some()
    };
    let ((), was_interrupted) = interrupt::until(Some(deadline), || {
        let has_shortcut = fewer_lines != lines && try_instead(fewer_lines);
        shrink_steps(if has_shortcut { fewer_lines } else { lines }, effort, try_instead);
    });
    runner.budget.note_cut_shrinking(was_interrupted);
    best
}

fn replay_in_time(runner: &TrialRunner, session: &Session, lines: &[String]) -> Option<Trial> {
    interrupt::until(runner.budget.end(), || runner.replay(session, lines)).0.ok()
}

/// Whether its last step only stands for that of a reported fault, as `j` may for `<Down>`.
fn is_another_way_to(
    reported: &[(Symptom, Vec<String>)],
    fault: &KeyFault,
    session: &Session,
    lines: &[String],
    runner: &TrialRunner,
) -> bool {
    let Some((_, before)) = lines.split_last().filter(|_| !fault.trigger.is_empty()) else {
        return false;
    };
    // A fault that needs nothing before its last step would show after any steps.
    let alike =
        reported.iter().filter(|(symptom, lines)| *symptom == fault.symptom && lines.len() > 1);
    alike.filter_map(|(_, lines)| lines.last()).any(|last| {
        let replay =
            replay_in_time(runner, session, &[before, std::slice::from_ref(last)].concat());
        replay.as_ref().and_then(KeyFault::of).is_some_and(|it| it.symptom == fault.symptom)
    })
}
