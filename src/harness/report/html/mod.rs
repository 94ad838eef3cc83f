//! The report as one page that needs nothing else. Its script draws each session from JSON in the page.

mod cells;
mod painting;
mod steps;

use std::io::{self, Write};

use askama::Template;
use serde::Serialize;

use super::destination::Destination;
use super::events::{Event, Reporter, Totals};
use super::failure::{self, Presentation};
use super::text::ignoring;
use super::{Console, Evidence, Explanation};
use crate::harness::check::{Checked, Outcome, Subject, Verdict, Written};
use crate::harness::diff::Extent;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::visible::{excerpt, visible, visible_lines};
use crate::harness::support::wording::{count, some_of};
use steps::Walkthrough;

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
/// The bytes that failures may take, and other sessions: in the list, and for their screens.
/// With the page's own text, that is under 16 MB.
const BUDGET_FOR_FAILURES: ByteBudget = ByteBudget { list: 1_500_000, details: 6_000_000 };
const BUDGET_FOR_OTHERS: ByteBudget = ByteBudget { list: 1_500_000, details: 6_000_000 };
/// The reports that can be read where scripts are not allowed.
const MOST_STATIC_BYTES: usize = 100_000;
const MOST_PROGRAMS: usize = 5;
const LONGEST_TEXT: usize = 300;

pub struct HtmlReporter<'a> {
    destination: Destination,
    console: &'a Console,
    subject: Subject,
    /// For failures, and for other sessions.
    budgets: [ByteBudget; 2],
    data: Data,
    static_reports: String,
}

#[derive(Clone, Copy)]
struct ByteBudget {
    list: usize,
    details: usize,
}

#[derive(Serialize, Default)]
struct Data {
    sessions: Vec<Entry>,
    /// Sessions that are listed without their screens.
    undetailed: usize,
    unlisted: usize,
}

#[derive(Serialize)]
struct Entry {
    name: String,
    verdict: &'static str,
    details: Option<Details>,
}

#[derive(Serialize, Default)]
struct Details {
    place: String,
    sentences: Vec<String>,
    remedy: Option<String>,
    warnings: Vec<String>,
    accept: Option<String>,
    /// What the two sides are called.
    sides: Option<[String; 2]>,
    /// As the command line prints it.
    report: Option<String>,
    screen: Option<Walkthrough>,
}

#[derive(Template)]
#[template(path = "page.html", config = "src/harness/report/html/askama.toml")]
struct Page<'a> {
    is_pass: bool,
    headline: String,
    counts: Vec<(&'static str, usize)>,
    about: String,
    error: Option<String>,
    static_reports: &'a str,
    data: &'a Data,
}

impl<'a> HtmlReporter<'a> {
    pub fn new(destination: Destination, console: &'a Console) -> Self {
        Self {
            destination,
            console,
            subject: Subject::Own,
            budgets: [BUDGET_FOR_FAILURES, BUDGET_FOR_OTHERS],
            data: Data::default(),
            static_reports: String::new(),
        }
    }

    fn add(&mut self, checked: &Checked) {
        let verdict = checked.outcome.verdict();
        let group = usize::from(!verdict.is_failure());
        let mut budget = self.budgets[group];
        let mut entry =
            Entry { name: visible(&checked.name), verdict: verdict.word(), details: None };
        if !take(&mut budget.list, &entry) {
            self.data.unlisted += 1;
            return;
        }
        if budget.details > 0 {
            let details = self.details_of(checked);
            if let Some(report) = &details.report
                && self.static_reports.len() + report.len() < MOST_STATIC_BYTES
            {
                self.static_reports += &format!("{report}\n");
            }
            if take(&mut budget.details, &details) {
                entry.details = Some(details);
            } else {
                budget.details = 0;
            }
        }
        let has_run = !matches!(
            checked.outcome,
            Outcome::Skipped { .. } | Outcome::Orphaned | Outcome::UnusableSession(_)
        );
        let has_screen = entry.details.as_ref().is_some_and(|details| details.screen.is_some());
        self.data.undetailed += usize::from(has_run && !has_screen);
        self.data.sessions.push(entry);
        self.budgets[group] = budget;
    }

    fn details_of(&self, checked: &Checked) -> Details {
        let leniency = self.subject.leniency();
        let mut details = Details {
            place: visible(&checked.source()),
            warnings: checked
                .warnings
                .iter()
                .map(|warning| visible(&warning.to_string()))
                .collect(),
            accept: self.command_to_accept(checked),
            screen: checked.screens.as_deref().map(|screens| Walkthrough::of(screens, leniency)),
            ..Details::default()
        };
        if let Some(explanation) = Explanation::of(checked) {
            details.place = explanation.place();
            details.sentences = explanation.sentences();
            details.remedy = explanation.remedy.as_deref().map(visible_lines);
            if let Evidence::Diff(sides, _) = &explanation.evidence {
                details.sides = Some([visible(&sides.old), visible(&sides.new)]);
            }
        }
        if checked.outcome.verdict().is_failure() {
            details.report =
                Some(failure::report(checked, &Presentation::for_machines(), Extent::Short));
        }
        details
    }

    /// In CI no pending golden is written, and the page is read on another machine.
    fn command_to_accept(&self, checked: &Checked) -> Option<String> {
        let source = self.console.path(&checked.source());
        match (self.subject, &checked.written) {
            (Subject::Other(_), _) => None,
            (_, Written::Pending) => Some(self.console.command(&["accept", &source])),
            (_, Written::Nothing) if checked.outcome.is_change() => {
                Some(format!("INSTA_UPDATE=always {}", self.console.command(&[&source])))
            }
            _ => None,
        }
    }

    fn write(&self, totals: &Totals, error: Option<&Error>, out: &mut dyn Write) -> io::Result<()> {
        let mut verdicts = Verdict::ALL;
        verdicts.sort_by_key(|verdict| !verdict.is_failure());
        let mut counts: Vec<(&str, usize)> = verdicts.map(|it| (it.word(), totals.of(it))).into();
        counts.push(("not run", totals.not_run));
        counts.retain(|(_, number)| *number > 0);
        let programs =
            totals.programs.iter().take(MOST_PROGRAMS).map(|it| excerpt(it, LONGEST_TEXT));
        let programs = some_of(&programs.collect::<Vec<String>>(), totals.programs.len());
        let headline = match (error, totals.failures()) {
            (Some(_), _) => "The run did not finish".to_owned(),
            (None, 0) => "All sessions pass".to_owned(),
            (None, failures) => count(failures, "failure"),
        };
        let page = Page {
            is_pass: totals.is_pass() && error.is_none(),
            headline,
            counts,
            about: format!(
                "{programs}{} · {:.2} s",
                ignoring(&totals.ignored),
                totals.time.as_secs_f64()
            ),
            error: error.map(|error| visible_lines(&error.to_string())),
            static_reports: &self.static_reports,
            data: &self.data,
        };
        page.write_into(out)
    }
}

impl Reporter for HtmlReporter<'_> {
    fn on(&mut self, event: &Event) -> Result<()> {
        match *event {
            Event::Started { subject, .. } => self.subject = subject,
            Event::Checked(checked) => self.add(checked),
            Event::Ended { totals, error } => {
                self.destination.deliver(|out| self.write(totals, error, out))?
            }
        }
        Ok(())
    }
}

/// Takes the bytes that `value` needs, if there are enough.
fn take(budget: &mut usize, value: &impl Serialize) -> bool {
    budget.checked_sub(size_of_json(value)).map(|left| *budget = left).is_some()
}

/// As the template writes it, with `<` and the like spelled out.
fn size_of_json(value: &impl Serialize) -> usize {
    askama::filters::json(value).map_or(usize::MAX, |json| json.to_string().len() + 1)
}
