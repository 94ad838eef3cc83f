//! The JUnit XML report, as Jenkins's `junit-10.xsd` has it. All text passes through `visible`,
//! which leaves nothing that XML forbids.

use std::io::{self, Write};
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event as XmlEvent};

use super::destination::Destination;
use super::events::{Event, Reporter, Totals};
use super::failure::Presentation;
use super::paint::Paint;
use super::{Explanation, failure};
use crate::harness::check::{Checked, Verdict};
use crate::harness::corpus::Root;
use crate::harness::diff::Extent;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::visible::visible;

/// The case that stands for a run which did not finish. No session can have this name.
const WHOLE_RUN: &str = ".whole-run";

pub struct JunitReporter {
    destination: Destination,
    cases: Vec<Case>,
}

struct Case {
    name: String,
    time: Duration,
    /// A session that has passed has no mark.
    mark: Option<JunitMark>,
    warnings: String,
}

/// The element inside a `testcase` that did not pass.
struct JunitMark {
    element: Element,
    kind: Option<&'static str>,
    message: String,
    report: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Skipped,
    Failure,
    Error,
}

impl JunitReporter {
    pub fn new(destination: Destination) -> Self {
        Self { destination, cases: Vec::new() }
    }
}

impl Reporter for JunitReporter {
    fn on(&mut self, event: &Event) -> Result<()> {
        match *event {
            Event::Started { .. } => {}
            Event::Checked(checked) => self.cases.push(case(checked)),
            Event::Ended { totals, error } => {
                self.cases.extend(error.map(case_of_error));
                self.destination.deliver(|out| write(&self.cases, totals, out))?;
            }
        }
        Ok(())
    }
}

fn case(checked: &Checked) -> Case {
    let warnings =
        checked.warnings.iter().map(|warning| Paint::Plain.warning(&warning.to_string()));
    Case {
        name: visible(&checked.name),
        time: checked.time,
        mark: mark_of(checked),
        warnings: warnings.collect(),
    }
}

fn mark_of(checked: &Checked) -> Option<JunitMark> {
    let verdict = checked.outcome.verdict();
    let element = match verdict {
        Verdict::Passed | Verdict::Updated => return None,
        Verdict::Skipped => Element::Skipped,
        Verdict::Broken => Element::Error,
        _ => Element::Failure,
    };
    let explanation = Explanation::of(checked)?;
    let sentences = explanation.sentences().join("; ").replace('\n', " ");
    let message = format!("{}: {sentences}", explanation.place());
    let mut mark = JunitMark { element, kind: None, message, report: None };
    if verdict.is_failure() {
        mark.kind = Some(verdict.word());
        mark.report = Some(failure::report(checked, &Presentation::for_machines(), Extent::Short));
    }
    Some(mark)
}

fn case_of_error(error: &Error) -> Case {
    let mark = JunitMark {
        element: Element::Error,
        kind: Some("error"),
        message: visible(error.cause.lines().next().unwrap_or_default()),
        report: Some(Paint::Plain.error(error)),
    };
    Case { name: WHOLE_RUN.into(), time: Duration::ZERO, mark: Some(mark), warnings: String::new() }
}

fn write(cases: &[Case], totals: &Totals, out: &mut dyn Write) -> io::Result<()> {
    let count = |element: Element| {
        let marks = cases.iter().filter_map(|case| case.mark.as_ref());
        marks.filter(|mark| mark.element == element).count().to_string()
    };
    let figures = [
        ("tests", cases.len().to_string()),
        ("failures", count(Element::Failure)),
        ("errors", count(Element::Error)),
        ("time", seconds(totals.time)),
    ];
    let figures = || figures.iter().map(|(name, value)| (*name, value.as_str()));

    let mut xml = Writer::new_with_indent(out, b' ', 4);
    xml.write_event(XmlEvent::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let suites = xml.create_element("testsuites").with_attribute(("name", "session-runner"));
    suites.with_attributes(figures()).write_inner_content(|xml| {
        xml.create_element("testsuite")
            .with_attribute(("name", Root::SESSIONS))
            .with_attributes(figures())
            .with_attribute(("skipped", count(Element::Skipped).as_str()))
            .write_inner_content(|xml| {
                write_ignored(&totals.ignored, xml)?;
                write_cases(cases, xml)
            })?;
        Ok(())
    })?;
    writeln!(xml.into_inner())
}

fn write_ignored(ignored: &[&str], xml: &mut Writer<impl Write>) -> io::Result<()> {
    if !ignored.is_empty() {
        xml.create_element("properties").write_inner_content(|xml| {
            let attributes = [("name", "ignored"), ("value", &ignored.join(","))];
            xml.create_element("property").with_attributes(attributes).write_empty()?;
            Ok(())
        })?;
    }
    Ok(())
}

fn write_cases(cases: &[Case], xml: &mut Writer<impl Write>) -> io::Result<()> {
    for case in cases {
        write_case(case, xml)?;
    }
    Ok(())
}

fn write_case(case: &Case, xml: &mut Writer<impl Write>) -> io::Result<()> {
    let element = xml.create_element("testcase").with_attributes([
        ("name", case.name.as_str()),
        ("classname", Root::SESSIONS),
        ("time", &seconds(case.time)),
    ]);
    if case.mark.is_none() && case.warnings.is_empty() {
        element.write_empty()?;
        return Ok(());
    }
    element.write_inner_content(|xml| {
        if let Some(mark) = &case.mark {
            write_mark(mark, xml)?;
        }
        if !case.warnings.is_empty() {
            xml.create_element("system-err").write_text_content(BytesText::new(&case.warnings))?;
        }
        Ok(())
    })?;
    Ok(())
}

fn write_mark(mark: &JunitMark, xml: &mut Writer<impl Write>) -> io::Result<()> {
    let name = match mark.element {
        Element::Skipped => "skipped",
        Element::Failure => "failure",
        Element::Error => "error",
    };
    let element = xml
        .create_element(name)
        .with_attribute(("message", mark.message.as_str()))
        .with_attributes(mark.kind.map(|kind| ("type", kind)));
    match &mark.report {
        Some(report) => element.write_text_content(BytesText::new(report))?,
        None => element.write_empty()?,
    };
    Ok(())
}

fn seconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64())
}
