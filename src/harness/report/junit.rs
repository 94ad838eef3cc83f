//! The JUnit XML report. All text passes through `visible`, which leaves nothing that XML forbids.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::failure;
use super::paint::Paint;
use super::summary::Totals;
use crate::harness::outcome::{Outcome, Verdict};
use crate::harness::visible::visible;

pub fn case(outcome: &Outcome) -> TestCase {
    let mut status = match outcome.verdict {
        Verdict::Passed | Verdict::Updated => TestCaseStatus::success(),
        Verdict::Skipped => TestCaseStatus::skipped(),
        Verdict::Broken => TestCaseStatus::non_success(NonSuccessKind::Error),
        Verdict::Changed | Verdict::New | Verdict::Flaky | Verdict::Orphaned => {
            TestCaseStatus::non_success(NonSuccessKind::Failure)
        }
    };
    if let Some(detail) = &outcome.detail {
        let sentences = failure::sentences(detail).join("; ").replace('\n', " ");
        status.set_message(format!("{}: {sentences}", failure::place(detail)));
    }
    if outcome.verdict.is_failure() {
        status
            .set_type(outcome.verdict.word())
            .set_description(failure::report(outcome, Paint::PLAIN));
    }
    let mut case = TestCase::new(visible(&outcome.name), status);
    case.set_classname("sessions").set_time(outcome.time);
    case
}

pub fn write(cases: Vec<TestCase>, totals: &Totals, out: &mut dyn Write) -> io::Result<()> {
    let mut suite = TestSuite::new("sessions");
    suite.set_time(totals.time).add_test_cases(cases);
    let mut report = Report::new("session-runner");
    report.set_time(totals.time).add_test_suite(suite);
    out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
}
