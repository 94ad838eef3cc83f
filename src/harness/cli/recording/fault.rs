//! Why a run that was not played from a file cannot become a golden, and the report of that.

use crate::harness::check::{Breakdown, Disagreement, Verdict, judge};
use crate::harness::cli::suggest;
use crate::harness::corpus::{Root, Session};
use crate::harness::diff::Extent;
use crate::harness::render::{FreshGolden, Rendering};
use crate::harness::report::failure::{self, Presentation};
use crate::harness::report::{Evidence, Explanation, Sides};
use crate::harness::transcript::Form;

const REMEDY_FOR_KEYS: &str = "if the program showed something by itself while you paused, set \
    `clock = true` in session.toml and record again, or add <wait \"text\"> for it to the keys; \
    hide what varies with `filters`";

pub enum Fault {
    Broken(Breakdown),
    ReplayDisagrees { how: Box<Disagreement>, suggested_filters: Option<String> },
}

impl Fault {
    pub fn of_run(run: &Rendering) -> Option<Self> {
        judge::breakdown(run).map(Self::Broken)
    }

    /// A person's pace may tell a secret that a replay does not, so headings have no say.
    pub fn of_replay(run: &Rendering, replay: &Rendering) -> Option<Self> {
        let how = judge::disagreement(run, replay, 2).filter(|_| !shows_the_same(run, replay))?;
        let suggested_filters = suggest::filters_for(run, replay);
        Some(Self::ReplayDisagrees { how: Box::new(how), suggested_filters })
    }

    pub fn report(&self, session: &Session, file: String, presentation: &Presentation) -> String {
        let (verdict, explanation) = match self {
            Self::Broken(breakdown) => {
                (Verdict::Broken, Explanation::of_breakdown(file, breakdown))
            }
            Self::ReplayDisagrees { how, suggested_filters } => {
                let mut explanation = Explanation::of_disagreement(file, how);
                if let Evidence::Diff(sides, _) = &mut explanation.evidence {
                    *sides = Sides { old: "the recording".into(), new: "its replay".into() };
                    if let Some(filters) = suggested_filters {
                        explanation.remedy = Some(remedy_with(filters, session));
                    } else if session.is_keys() && session.settings.clock.is_none() {
                        explanation.remedy = Some(REMEDY_FOR_KEYS.into());
                    }
                }
                (Verdict::Flaky, explanation)
            }
        };
        let heading = failure::heading(verdict, &session.name, presentation.paint);
        format!("{heading}{}\n", failure::body(&explanation, presentation, Extent::Short))
    }
}

fn remedy_with(filters: &str, session: &Session) -> String {
    let how = match session.settings.place_of("filters") {
        Some(place) => format!("add to the `filters` of {place}:\n    {filters}"),
        None => {
            format!("add at the top of {}:\n    filters = [{filters}]", Root::config_file(""))
        }
    };
    let settings = &session.settings;
    match (settings.is_executable(), settings.clock) {
        (true, Some(_)) => how,
        (true, None) => {
            format!("fix its time and random numbers with `clock = true`, or {how}")
        }
        (false, _) => format!("fix the program's seed or clock, or {how}"),
    }
}

/// Whether `other` has not failed, and differs from `run` in its headings at most.
fn shows_the_same(run: &Rendering, other: &Rendering) -> bool {
    let without_headings = |run: &Rendering| -> Vec<String> {
        let golden = FreshGolden::of(run).golden;
        golden
            .lines()
            .map(|line| if line.keys().is_some() { "" } else { line.text }.into())
            .collect()
    };
    run.form == Form::Frames
        && other.failure().is_none()
        && without_headings(run) == without_headings(other)
}
