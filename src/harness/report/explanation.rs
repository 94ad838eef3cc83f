//! An outcome in words: the file to look at, what happened, when, and what to do about it.

use crate::harness::check::{
    Alteration, Breakdown, Checked, Disagreement, LastScreen, Mismatch, Oddity, Outcome, Restyle,
    Revised, Spot, Written,
};
use crate::harness::corpus::{GoldenKind, Root};
use crate::harness::diff::Diff;
use crate::harness::golden::Golden;
use crate::harness::support::edition::Edition;
use crate::harness::support::error::Error;
use crate::harness::support::span;
use crate::harness::support::visible::{excerpt, visible, visible_lines};
use crate::harness::transcript::{Broken, Form, OF_ITS_OWN_WORLD, Timing, Warning};

const REMEDY_FOR_FLAKY: &str =
    "fix the program's seed or clock, or hide what varies with `filters` in session.toml";
const REMEDY_WITHOUT_CLOCK: &str = "in session.toml, fix the program's time and random numbers \
    with `clock = true`, or hide what varies with `filters`";
const REMEDY_UNDER_CLOCK: &str = "`clock` does not fix process ids or threads that race, \
    so hide what varies with `filters` in session.toml; if a frame is taken just as a timer fires, \
    change `pause` or its wait a little";
const REMEDY_FOR_SAVED_STATE: &str = "; if it remembers earlier runs, set `sandbox = true`";
const REMEDY_FOR_CRASH_AT_END: &str = "make the program handle the end of input, or stop it at \
    the first prompt that has no line left, with `at_end = \"stop\"` in session.toml";

pub struct Explanation<'a> {
    /// The file to look at.
    pub file: String,
    /// Where in the dialogue it went wrong.
    pub spot: Option<&'a Spot>,
    /// Whether the diff is of one difference among others, which may come earlier.
    pub is_partial: bool,
    pub cause: Option<String>,
    pub remedy: Option<String>,
    /// Whether the program may have missed its caller's variables or home.
    pub may_miss_its_caller: bool,
    pub evidence: Evidence<'a>,
}

pub enum Evidence<'a> {
    None,
    Diff(Sides, &'a Diff),
    /// The report of another session has a diff that is alike.
    DiffShownElsewhere,
    LastScreen(&'a LastScreen),
}

/// What the two sides of a diff are called.
pub struct Sides {
    pub old: String,
    pub new: String,
}

impl<'a> Explanation<'a> {
    /// Returns `None` for a pass.
    pub fn of(checked: &'a Checked) -> Option<Self> {
        let golden = || Root::golden_file(&checked.name, GoldenKind::Accepted);
        let mut explanation = match &checked.outcome {
            Outcome::Passed | Outcome::Updated => return None,
            Outcome::Skipped { reason } => Self::of_cause(checked.source(), reason.clone()),
            Outcome::Changed(mismatch) => {
                let sides = Sides { old: golden(), new: "this run".into() };
                let may_miss_its_caller = mismatch.spot.is_at_start && mismatch.oddity.is_none();
                Self { may_miss_its_caller, ..Self::of_mismatch(checked.source(), sides, mismatch) }
            }
            Outcome::New(diff) => {
                let sides =
                    Sides { old: format!("{} (missing)", golden()), new: "this run".into() };
                let cause = "this session has no golden yet".into();
                let has_failed =
                    checked.warnings.iter().any(|it| matches!(it, Warning::FailedUnread(_)));
                Self {
                    may_miss_its_caller: has_failed
                        && checked.settings.as_ref().is_some_and(|it| it.is_executable()),
                    evidence: Evidence::Diff(sides, diff),
                    ..Self::of_cause(checked.source(), cause)
                }
            }
            Outcome::Renamed(old_name) => {
                let orphan = Root::golden_file(old_name, GoldenKind::Accepted);
                let error = Error::new(
                    format_args!(
                        "this session seems renamed: its screen equals {orphan}, which has no session"
                    ),
                    format_args!("move that golden to {}, as `accept` does", golden()),
                );
                Self::of_error(checked.source(), error)
            }
            Outcome::Flaky(disagreement) => Self::of_disagreement(checked.source(), disagreement),
            Outcome::Broken(breakdown) => Self::of_breakdown(checked.source(), breakdown),
            Outcome::UnusableSession(error) => Self::of_error(checked.source(), error.clone()),
            Outcome::UnusableGolden(error) => Self::of_error(golden(), error.clone()),
            Outcome::Orphaned => Self::of_cause(
                golden(),
                format!("there is no {} for this golden", checked.source()),
            ),
            Outcome::Revised(revised) => Self::of_revised(&checked.name, revised),
        };
        if let Written::Refused(refusal) = &checked.written {
            explanation.remedy = Some(format!("{}; {}", refusal.cause, refusal.remedy));
        }
        Some(explanation)
    }

    pub fn of_mismatch(file: String, sides: Sides, mismatch: &'a Mismatch) -> Self {
        let (cause, remedy) = cause_and_remedy_of(mismatch.oddity.as_ref(), &sides);
        let evidence = Evidence::Diff(sides, &mismatch.diff);
        Self {
            file,
            spot: Some(&mismatch.spot),
            is_partial: false,
            cause,
            remedy,
            may_miss_its_caller: false,
            evidence,
        }
    }

    fn of_revised(name: &str, revised: &'a Revised) -> Self {
        let Revised { revision, old_name, alteration } = revised;
        let [old_file, file] = [old_name.as_deref().unwrap_or(name), name]
            .map(|name| Root::golden_file(name, GoldenKind::Accepted));
        let sides = Sides { old: format!("{old_file} at {revision}"), new: file.clone() };
        let (cause, evidence) = match alteration {
            Alteration::Changed(diff, oddity) => {
                (cause_and_remedy_of(oddity.as_ref(), &sides).0, Evidence::Diff(sides, diff))
            }
            Alteration::Added(diff) => (
                None,
                Evidence::Diff(Sides { old: format!("nothing at {revision}"), ..sides }, diff),
            ),
            Alteration::Unseen { editions: [Some(old), Some(new)] } if old != new => (
                Some(format!("its frames are the same, and it has gone from {old} to {new}")),
                Evidence::None,
            ),
            Alteration::Unseen { .. } => {
                let cause =
                    "its frames are the same, but hidden keys or the way it is stored differ";
                (Some(cause.into()), Evidence::None)
            }
            Alteration::Removed => {
                (Some(format!("only {revision} has this golden")), Evidence::None)
            }
            Alteration::OnlyName => (None, Evidence::None),
        };
        let renamed = old_name.as_ref().map(|_| format!("it was {old_file}"));
        let causes: Vec<String> = renamed.into_iter().chain(cause).collect();
        let cause = (!causes.is_empty()).then(|| causes.join("\n"));
        Self { cause, evidence, ..Self::of_cause(file, String::new()) }
    }

    pub fn of_breakdown(file: String, breakdown: &'a Breakdown) -> Self {
        let mut error = breakdown.cause.explain();
        let is_crash = matches!(
            breakdown.cause,
            Broken::Panicked { .. } | Broken::Crashed(_) | Broken::Signalled(_)
        );
        if is_crash && breakdown.last.spot.input_had_ended {
            error.remedy = match breakdown.cause {
                Broken::Crashed(_) => format!(
                    "{REMEDY_FOR_CRASH_AT_END}; to test the crash, set `expect_crash = true`"
                ),
                _ => REMEDY_FOR_CRASH_AT_END.into(),
            };
        }
        let may_miss_its_caller = breakdown.last.spot.is_at_start
            && !matches!(breakdown.cause, Broken::Refused(_) | Broken::Forbidden { .. });
        let mut explanation = Self::of_last_screen(file, &breakdown.last, error);
        // A helper has mostly failed before there is a program, whose screen would say nothing.
        let is_blank = || Golden::new(&breakdown.last.text).lines().all(|line| line.mark.is_some());
        if matches!(breakdown.cause, Broken::Helper(..)) && is_blank() {
            explanation.evidence = Evidence::None;
        }
        Self { may_miss_its_caller, ..explanation }
    }

    pub fn of_last_screen(file: String, last: &'a LastScreen, error: Error) -> Self {
        Self {
            spot: Some(&last.spot),
            evidence: Evidence::LastScreen(last),
            ..Self::of_error(file, error)
        }
    }

    pub fn of_disagreement(file: String, disagreement: &'a Disagreement) -> Self {
        match disagreement {
            Disagreement::Differs { run, mismatch, timing } => {
                let sides = Sides { old: "run 1".into(), new: format!("run {run}") };
                let mut cause = "the session disagrees with itself".to_owned();
                let mut remedy = REMEDY_FOR_FLAKY.to_owned();
                if let Some(timing) = timing {
                    remedy = remedy_on_a_terminal(timing, mismatch.spot.form);
                    if let Some(waited_on) = timing.waited_on() {
                        cause += &format!("\nwhen typed at, the program was {waited_on}");
                    }
                }
                Self {
                    cause: Some(cause),
                    remedy: Some(remedy),
                    ..Self::of_mismatch(file, sides, mismatch)
                }
            }
            Disagreement::Broke { run, breakdown } => {
                let mut error = breakdown.cause.explain();
                error.cause = format!("run 1 ended well, but in run {run} {}", error.cause);
                Self::of_last_screen(file, &breakdown.last, error)
            }
        }
    }

    fn of_error(file: String, error: Error) -> Self {
        Self { remedy: Some(error.remedy), ..Self::of_cause(file, error.cause) }
    }

    fn of_cause(file: String, cause: String) -> Self {
        Self {
            file,
            spot: None,
            is_partial: false,
            cause: Some(cause),
            remedy: None,
            may_miss_its_caller: false,
            evidence: Evidence::None,
        }
    }

    /// The file, with the line where there is one. Safe to print.
    pub fn place(&self) -> String {
        match self.spot.and_then(|spot| spot.after.as_ref()) {
            Some(line) => format!("{}:{}", visible(&self.file), line.number),
            None => visible(&self.file),
        }
    }

    /// What happened, and where in the dialogue. Safe to print.
    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        if let Some(cause) = &self.cause {
            sentences.push(visible_lines(cause));
        }
        if let Some(spot) = self.spot {
            let subject = match self.evidence {
                Evidence::Diff(..) if self.is_partial => "it comes",
                Evidence::Diff(..) | Evidence::DiffShownElsewhere => "the first difference comes",
                Evidence::None | Evidence::LastScreen(_) => "this happened",
            };
            let time =
                spot.time.map(|time| format!(", {} into the program's time", span::written(time)));
            sentences.push(format!("{subject} {}{}", when(spot), time.unwrap_or_default()));
            sentences.extend(spot.denial.iter().map(|denial| {
                format!(
                    "it may be caused by the confinement, which did not let the program {}",
                    visible(&denial.cause)
                )
            }));
        }
        sentences
    }

    /// All that may help, a line each.
    pub fn remedies(&self) -> Vec<String> {
        let denial = self.spot.and_then(|spot| spot.denial.as_ref());
        let of_denial = denial.map(|denial| visible(&denial.remedy));
        let is_first_of_its_kind = !matches!(self.evidence, Evidence::DiffShownElsewhere);
        let of_world = (self.may_miss_its_caller && is_first_of_its_kind && denial.is_none())
            .then(|| OF_ITS_OWN_WORLD.to_owned());
        self.remedy.iter().cloned().chain(of_denial).chain(of_world).collect()
    }
}

fn cause_and_remedy_of(oddity: Option<&Oddity>, sides: &Sides) -> (Option<String>, Option<String>) {
    let mut cause = None;
    let mut remedy = None;
    match oddity {
        Some(Oddity::OnlyTrailingSpaces) => {
            cause = Some("only trailing spaces differ; an editor may have stripped them".into());
        }
        Some(Oddity::OnlyStyles(changes)) => {
            let lines = changes.iter().map(|change| format!("\n  {}", in_words(change)));
            cause = Some(format!(
                "the text is the same, but its style differs:{}",
                lines.collect::<String>()
            ));
        }
        Some(Oddity::OtherStep(keys)) => {
            cause = Some(format!("the session's steps have changed: here the golden has `{keys}`"));
        }
        Some(Oddity::ConflictMarkers { line }) => {
            cause = Some(format!("{}:{line}: the golden has merge-conflict markers", sides.old));
            remedy = Some("resolve the conflict, or accept this run in its place".into());
        }
        Some(Oddity::OtherEdition { of_golden, of_session }) => {
            cause = Some(format!("the golden is of {of_golden}, and the session of {of_session}"));
            remedy = Some(if of_golden < of_session {
                format!("to move all goldens to {}, run `upgrade`", Edition::LATEST)
            } else {
                format!(
                    "set `edition = {}` in session.toml, or run `upgrade` if that was interrupted",
                    of_golden.number()
                )
            });
        }
        None => {}
    }
    (cause, remedy)
}

fn remedy_on_a_terminal(timing: &Timing, form: Form) -> String {
    let mut remedy =
        if timing.has_clock { REMEDY_UNDER_CLOCK } else { REMEDY_WITHOUT_CLOCK }.to_owned();
    if timing.saw_wait && form == Form::Frames {
        remedy += "; if a frame comes too early, end its step with <wait \"text\">";
    } else if let Some(prompt) = timing.suggested_prompt() {
        remedy += &format!("; if a line is typed too early, set {prompt}");
    }
    remedy + REMEDY_FOR_SAVED_STATE
}

fn in_words(Restyle { subject, old, new }: &Restyle) -> String {
    let Some(subject) = subject.as_ref().map(|subject| excerpt(subject, 120)) else {
        let [old, new] = [old, new].map(|place| excerpt(place.as_deref().unwrap_or("hidden"), 120));
        return format!("the cursor was {old}, and is now {new}");
    };
    match (old, new) {
        (Some(old), Some(new)) => format!("{subject} was {old}, and is now {new}"),
        (Some(old), None) => format!("{subject} is no longer {old}"),
        (None, new) => format!("{subject} is now {}", new.as_deref().unwrap_or("plain")),
    }
}

fn when(spot: &Spot) -> String {
    let Some(line) = &spot.after else {
        let words = if spot.input_had_ended {
            "at the end of input, with nothing typed"
        } else {
            "before anything is typed"
        };
        return words.into();
    };
    if spot.form == Form::Frames {
        let included = line.included.as_ref().map(|place| format!(", up to {place}"));
        return match &line.text {
            Some(keys) => format!("after the keys `{keys}`"),
            None => "after hidden keys".into(),
        } + &included.unwrap_or_default();
    }
    let at_end = if spot.input_had_ended { "at the end of input, " } else { "" };
    let typed = match line.text.as_deref() {
        None => "a hidden line".to_owned(),
        Some("") => "an empty line".to_owned(),
        Some(text) => format!("`{text}`"),
    };
    let at_prompt =
        if line.prompt.is_empty() { String::new() } else { format!(" at `{}`", line.prompt) };
    format!("{at_end}after typing {typed}{at_prompt}")
}
