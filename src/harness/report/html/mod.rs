//! The report as one page that needs nothing else. Its script draws each session from JSON in the page.

mod cells;
mod frames;
mod lines;
mod part;
mod step;
mod walkthrough;

use std::collections::HashSet;
use std::io::{self, Write};

use askama::Template;
use serde::Serialize;

use super::destination::Destination;
use super::drawing::shapes;
use super::events::{Event, Reporter, Totals};
use super::failure::{self, Presentation};
use super::groups::Likeness;
use super::{Console, Evidence, Explanation};
use crate::harness::check::{Checked, Outcome, Screens, Subject, Verdict, Written};
use crate::harness::corpus::config::Settings;
use crate::harness::diff::Extent;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::visible::{excerpt, visible, visible_lines};
use crate::harness::support::widths;
use crate::harness::support::wording::command_line;
use walkthrough::Walkthrough;

const STYLE: &str = concat!(include_str!("style/page.css"), include_str!("style/terminal.css"));
/// The files share one scope, and the last starts the page.
const SCRIPT: &str = concat!(
    include_str!("script/elements.js"),
    include_str!("script/data.js"),
    include_str!("script/rows.js"),
    include_str!("script/screens.js"),
    include_str!("script/session.js"),
    include_str!("script/list.js"),
    include_str!("script/player.js"),
    include_str!("script/navigation.js"),
);
/// The bytes that failures may take, and other sessions: in the list, and for their screens.
/// With the page's own text, that is under 16 MB.
const BUDGET_FOR_FAILURES: ByteBudget = ByteBudget { list: 3_000_000, details: 6_000_000 };
const BUDGET_FOR_OTHERS: ByteBudget = ByteBudget { list: 1_500_000, details: 5_000_000 };
/// What a failure must leave of that budget, so that there is room for the first of each other kind.
const KEPT_FROM_REPEATS: ByteBudget = ByteBudget { list: 1_000_000, details: 3_000_000 };
/// A change leaves this much for crashes and hangs, as there may be thousands of different changes.
const KEPT_FROM_CHANGES: ByteBudget = ByteBudget { list: 250_000, details: 1_000_000 };
/// The bytes of a golden that are shown. The first is taken that leaves most of the budget to others.
const SIZES_OF_A_PART: [usize; 3] = [1 << 20, 128 << 10, 16 << 10];
/// The reports that can be read where scripts are not allowed.
const MOST_STATIC_BYTES: usize = 100_000;
const LONGEST_TEXT: usize = 300;

pub struct HtmlReporter<'a> {
    destination: Destination,
    console: &'a Console,
    subject: Subject,
    /// Failures have the first budget, and other sessions the second.
    budgets: [ByteBudget; 2],
    kinds_of_failure: HashSet<Likeness>,
    data: Data,
    static_reports: String,
}

#[derive(Clone, Copy, Default)]
struct ByteBudget {
    list: usize,
    details: usize,
}

#[derive(Serialize)]
struct Data {
    /// The ranges of the characters that take two cells, and none.
    wide: &'static [(u32, u32)],
    zero: &'static [(u32, u32)],
    blocks: [(&'static str, &'static str); 4],
    sessions: Vec<Entry>,
    /// Sessions that are listed without their screens.
    undetailed: usize,
    unlisted: usize,
}

#[derive(Serialize)]
struct Entry {
    name: String,
    verdict: &'static str,
    /// It accepts the run, or removes the orphan.
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    details: Option<Details>,
}

#[derive(Serialize, Default)]
struct Details {
    place: String,
    program: Option<String>,
    sentences: Vec<String>,
    remedy: Option<String>,
    warnings: Vec<String>,
    /// What the two sides are called.
    sides: Option<[String; 2]>,
    /// This names the golden that is shown, where no program has run.
    #[serde(skip_serializing_if = "Option::is_none")]
    stored: Option<String>,
    /// This is the report as the command line prints it.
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
            kinds_of_failure: HashSet::new(),
            data: Data {
                wide: widths::WIDE,
                zero: widths::ZERO,
                blocks: shapes::BLOCKS,
                sessions: Vec::new(),
                undetailed: 0,
                unlisted: 0,
            },
            static_reports: String::new(),
        }
    }

    fn add(&mut self, checked: &Checked) {
        let verdict = checked.outcome.verdict();
        let group = usize::from(!verdict.is_failure());
        let kept = self.kept_from(checked);
        let kept = ByteBudget {
            list: kept.list.min(self.budgets[group].list),
            details: kept.details.min(self.budgets[group].details),
        };
        let ByteBudget { list, details } = self.budgets[group];
        let mut budget = ByteBudget { list: list - kept.list, details: details - kept.details };
        let (name, command) = (visible(&checked.name), self.command_for(checked));
        let mut entry = Entry { name, verdict: verdict.word(), command, details: None };
        if !take(&mut budget.list, &entry) {
            self.data.unlisted += 1;
            return;
        }
        if budget.details > 0 {
            let details = self.details_of(checked, budget.details);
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
        self.budgets[group] =
            ByteBudget { list: budget.list + kept.list, details: budget.details + kept.details };
    }

    /// The part of the budget that this session may not use.
    fn kept_from(&mut self, checked: &Checked) -> ByteBudget {
        let verdict = checked.outcome.verdict();
        let Some(explanation) = Explanation::of(checked).filter(|_| verdict.is_failure()) else {
            return ByteBudget::default();
        };
        match self.kinds_of_failure.insert(Likeness::of(verdict, &explanation, Extent::Short)) {
            false => KEPT_FROM_REPEATS,
            true if verdict == Verdict::Broken => ByteBudget::default(),
            true => KEPT_FROM_CHANGES,
        }
    }

    fn details_of(&self, checked: &Checked, room: usize) -> Details {
        let mut details = Details {
            place: visible(&checked.source()),
            warnings: checked
                .warnings
                .iter()
                .map(|warning| visible(&warning.to_string()))
                .collect(),
            program: checked.settings.as_deref().map(program_of),
            screen: checked.screens.as_deref().map(|screens| self.walkthrough_of(screens, room)),
            ..Details::default()
        };
        if let Some(explanation) = Explanation::of(checked) {
            details.place = explanation.place();
            details.stored = matches!(self.subject, Subject::Goldens).then(|| explanation.place());
            details.sentences = explanation.sentences();
            details.remedy =
                Some(visible_lines(&explanation.remedies().join("\n"))).filter(|it| !it.is_empty());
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

    fn walkthrough_of(&self, screens: &Screens, room: usize) -> Walkthrough {
        let of = |size: usize| Walkthrough::of(screens, self.subject.leniency(), size);
        let [larger @ .., smallest] = SIZES_OF_A_PART;
        let modest = larger.into_iter().map(of).find(|part| size_of_json(part) <= room / 4);
        modest.unwrap_or_else(|| of(smallest))
    }

    /// In CI no pending golden is written, and the page is read on another machine.
    fn command_for(&self, checked: &Checked) -> Option<String> {
        let source = checked.source();
        let check = || self.console.command_in_root(&[&source]);
        let accept = || self.console.command_in_root(&["accept", &source]);
        match (self.subject, &checked.outcome, &checked.written) {
            (Subject::Other(_) | Subject::Goldens, ..) => None,
            (_, Outcome::Orphaned, _) => Some(self.console.command_in_root(&["prune"])),
            (.., Written::Pending) => Some(accept()),
            // Only `accept` moves the old golden.
            (_, Outcome::Renamed(_), Written::Nothing) => {
                Some(format!("INSTA_UPDATE=new {}; {}", check(), accept()))
            }
            (_, outcome, Written::Nothing) if outcome.is_change() => {
                Some(format!("INSTA_UPDATE=always {}", check()))
            }
            _ => None,
        }
    }

    fn write(&self, totals: &Totals, error: Option<&Error>, out: &mut dyn Write) -> io::Result<()> {
        let mut about = totals.about();
        if !matches!(totals.subject, Subject::Goldens) {
            about += &format!(" · {:.2} s", totals.time.as_secs_f64());
        }
        let page = Page {
            is_pass: totals.is_pass() && error.is_none(),
            headline: totals.headline(error),
            counts: totals.counts(),
            about,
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

fn program_of(settings: &Settings) -> String {
    let target = excerpt(&settings.describe_target(), LONGEST_TEXT);
    if settings.args.is_empty() {
        return target;
    }
    format!(
        "{target}, with the arguments {}",
        excerpt(&command_line(&settings.args), step::LONGEST_LABEL)
    )
}

/// Takes the bytes that `value` needs, if there are enough.
fn take(budget: &mut usize, value: &impl Serialize) -> bool {
    budget.checked_sub(size_of_json(value)).map(|left| *budget = left).is_some()
}

/// Measures the value as the template writes it, with `<` and the like spelled out.
fn size_of_json(value: &impl Serialize) -> usize {
    askama::filters::json(value).map_or(usize::MAX, |json| json.to_string().len() + 1)
}
