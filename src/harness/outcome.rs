//! What became of a session, with all that a report needs to explain it.

use std::time::Duration;

use super::diff::{Diff, Limits};
use super::error::Error;
use super::escape::push_escaped;
use super::session::Session;
use super::snapshot::golden::Golden;
use super::snapshot::store::{Kind, Stored};
use super::text_file::line_after;
use super::transcript::{Broken, Transcript, last_line};
use super::visible::excerpt;
use super::warning::Warning;

/// How much of the end of a broken run's screen is shown.
const TAIL_LINES: usize = 20;
const TAIL_BYTES: usize = 16 << 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    Passed,
    /// The golden was written because `INSTA_UPDATE` said so. This counts as a pass.
    Updated,
    Skipped,
    Changed,
    New,
    Flaky,
    Broken,
    Orphaned,
}

impl Verdict {
    pub const ALL: [Self; 8] = [
        Self::Passed,
        Self::Updated,
        Self::Skipped,
        Self::Changed,
        Self::New,
        Self::Flaky,
        Self::Broken,
        Self::Orphaned,
    ];

    pub fn is_failure(self) -> bool {
        self > Self::Skipped
    }

    pub fn word(self) -> &'static str {
        ["passed", "updated", "skipped", "changed", "new", "flaky", "broken", "orphaned"]
            [self as usize]
    }
}

pub struct Outcome {
    pub name: String,
    pub verdict: Verdict,
    pub time: Duration,
    pub warnings: Vec<Warning>,
    /// Whether this run left a pending golden to review.
    pub pending: bool,
    /// Why a golden could not be written or removed.
    pub write_error: Option<Box<Error>>,
    pub detail: Option<Box<Detail>>,
}

#[derive(Default)]
pub struct Detail {
    /// The file to look at.
    pub file: String,
    /// Where in the dialogue it went wrong.
    pub spot: Option<Spot>,
    pub cause: Option<String>,
    pub remedy: Option<String>,
    /// What the two sides of the diff are; `None` when it is only the end of a screen.
    pub sides: Option<[String; 2]>,
    pub diff: Diff,
}

pub struct Spot {
    /// The last line typed before it, if any was.
    pub after: Option<TypedLine>,
    pub input_had_ended: bool,
}

/// The texts are safe to print.
pub struct TypedLine {
    pub number: usize,
    /// `None` for a line typed with echo off, which stays out of logs.
    pub text: Option<String>,
    pub prompt: String,
}

impl Outcome {
    pub fn new(name: &str, verdict: Verdict, detail: Option<Detail>) -> Self {
        let (name, detail) = (name.to_owned(), detail.map(Box::new));
        Self {
            name,
            verdict,
            time: Duration::ZERO,
            warnings: Vec::new(),
            pending: false,
            write_error: None,
            detail,
        }
    }

    pub fn skipped(session: &Session, reason: &str) -> Self {
        let detail =
            Detail { file: session.source(), cause: Some(reason.to_owned()), ..Detail::default() };
        Self::new(&session.name, Verdict::Skipped, Some(detail))
    }

    pub fn orphaned(name: &str) -> Self {
        let cause = Some(format!("there is no sessions/{name}.in for this golden"));
        Self::new(
            name,
            Verdict::Orphaned,
            Some(Detail { file: Kind::Golden.path(name), cause, ..Detail::default() }),
        )
    }

    /// A session that one of its files keeps from being judged.
    pub fn unusable(session: &Session, file: String, error: Error) -> Self {
        let detail = Detail {
            file,
            cause: Some(error.cause),
            remedy: Some(error.remedy),
            ..Detail::default()
        };
        Self::new(&session.name, Verdict::Broken, Some(detail))
    }

    pub fn broken(session: &Session, run: &Transcript, broken: &Broken) -> Self {
        Self::new(
            &session.name,
            Verdict::Broken,
            Some(Detail::of_ending(session.source(), run, broken.explain())),
        )
    }

    /// A run that does not match its golden, or has none.
    pub fn mismatched(
        session: &Session,
        stored: Option<&Stored>,
        run: &Transcript,
        fresh: &Golden,
        limits: Limits,
    ) -> Self {
        let golden_path = Kind::Golden.path(&session.name);
        let Some(stored) = stored else {
            let detail = Detail {
                file: session.source(),
                cause: Some("this session has no golden yet".into()),
                sides: Some([format!("{golden_path} (missing)"), "this run".into()]),
                diff: Diff::between("", &fresh.text, 1, limits),
                ..Detail::default()
            };
            return Self::new(&session.name, Verdict::New, Some(detail));
        };
        let sides = [golden_path.clone(), "this run".into()];
        let mut detail = Detail::of_difference(session.source(), sides, stored, run, fresh, limits);
        let conflict = |text: &str| {
            memchr::memmem::find_iter(text.as_bytes(), "<<<<<<<")
                .find(|&at| last_line(&text.as_bytes()[..at]).is_empty())
        };
        if let (Some(at), None) = (conflict(&stored.text), conflict(&fresh.text)) {
            let line = stored.first_line - 1 + line_after(&stored.text.as_bytes()[..at]);
            detail.cause =
                Some(format!("{golden_path}:{line}: the golden has merge-conflict markers"));
            detail.remedy = Some("resolve the conflict, or accept this run in its place".into());
        }
        Self::new(&session.name, Verdict::Changed, Some(detail))
    }
}

impl Detail {
    /// How `run`, whose golden text is `fresh`, differs from `old`.
    pub fn of_difference(
        file: String,
        sides: [String; 2],
        old: &Stored,
        run: &Transcript,
        fresh: &Golden,
        limits: Limits,
    ) -> Self {
        let first_difference =
            old.text.bytes().zip(fresh.text.bytes()).take_while(|(old, new)| old == new).count();
        let lines_typed = fresh.typed_at.partition_point(|&at| at <= first_difference);
        let input_had_ended = fresh.end_of_input.is_some_and(|at| at <= first_difference);
        let only_spaces =
            old.text.lines().map(str::trim_end).eq(fresh.text.lines().map(str::trim_end));
        Self {
            file,
            spot: Some(Spot::after(run, lines_typed, input_had_ended)),
            cause: only_spaces
                .then(|| "only trailing spaces differ; an editor may have stripped them".into()),
            remedy: None,
            sides: Some(sides),
            diff: Diff::between(&old.text, &fresh.text, old.first_line, limits),
        }
    }

    /// The end of the screen of a run that went wrong.
    pub fn of_ending(file: String, run: &Transcript, error: Error) -> Self {
        let (earlier, tail) = run.screen.split_at(run.screen.len().saturating_sub(TAIL_BYTES));
        let mut text = String::new();
        push_escaped(&mut text, tail);
        Self {
            file,
            spot: Some(Spot::after(run, run.typed.len(), run.end_of_input.is_some())),
            cause: Some(error.cause),
            remedy: Some(error.remedy),
            sides: None,
            diff: Diff::tail(&text, line_after(earlier) - 1, TAIL_LINES),
        }
    }
}

impl Spot {
    fn after(run: &Transcript, lines_typed: usize, input_had_ended: bool) -> Self {
        let after = lines_typed.checked_sub(1).map(|index| TypedLine {
            number: lines_typed,
            text: (!run.is_secret(index)).then(|| excerpt(run.line(index), 100)),
            prompt: excerpt(&String::from_utf8_lossy(last_line(run.shown_after(index))), 100),
        });
        Self { after, input_had_ended }
    }
}
