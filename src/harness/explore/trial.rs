//! One run of a search, with all that is read from it.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::generate::{Model, has_huge_number};
use super::keys::{Walk, WatchedScript};
use super::reading::Exchange;
use crate::harness::corpus::script::lines_of;
use crate::harness::corpus::{Script, Session};
use crate::harness::render::Rendering;
use crate::harness::run::{Job, Stage};
use crate::harness::support::lock;
use crate::harness::transcript::{AtEnd, Broken, Driver, Form};

/// One run of a program.
#[derive(Clone)]
pub struct Trial {
    /// The session it is, or runs like.
    pub session: Session,
    /// All the lines or steps on offer, read or not.
    pub lines: Vec<String>,
    pub run: Rendering,
    /// A run of lines has these, once it has been read.
    pub exchanges: Vec<Exchange>,
    /// Only a run of keys has a walk.
    pub walk: Walk,
    pub took: Duration,
}

pub fn is_slow(run: &Rendering) -> bool {
    matches!(
        run.broken(),
        Some(
            Broken::TimedOut(_)
                | Broken::Stalled(_)
                | Broken::SpinsAfterHangUp
                | Broken::PrintsWithoutEnd
                | Broken::ScrollsWithoutEnd
        )
    )
}

/// Makes the session stop at a prompt when its lines run out.
pub fn stopping(session: &Session) -> Session {
    session.with(|settings| settings.at_end = AtEnd::Stop)
}

/// Whether the rest of its round would only pay for the same lesson again.
pub fn is_hung_by_a_number(run: &Rendering) -> bool {
    is_slow(run) && run.form != Form::Frames && has_huge_number(run.actions.input())
}

impl Trial {
    /// Tells `model` if a huge number has hung `run`, which is this trial's or another program's on its lines.
    pub fn warn_of_hang(&self, run: &Rendering, model: &mut Arc<Model>) {
        if is_hung_by_a_number(run) {
            let typed = run.actions.typed().len().min(self.exchanges.len());
            Arc::make_mut(model).beware_of_numbers(&self.exchanges[..typed]);
        }
    }

    /// One run of the lines or steps of `script`.
    pub fn of_script(session: &Session, script: Script) -> Job<Self> {
        let lines = Some(script.lines());
        Self::job(session, lines, |walk| WatchedScript::new(script, session, walk))
    }

    /// Without `lines`, the trial has those that were typed.
    pub fn job<D: Driver + 'static>(
        session: &Session,
        lines: Option<Vec<String>>,
        driver: impl FnOnce(Arc<Mutex<Walk>>) -> D,
    ) -> Job<Self> {
        let walk: Arc<Mutex<Walk>> = Arc::default();
        let driver = driver(Arc::clone(&walk));
        Job::new(session.clone(), move |_| {
            let started = Instant::now();
            Stage::run(driver, move |session, run| {
                Stage::Done(Self {
                    session: session.clone(),
                    lines: lines.unwrap_or_else(|| lines_of(run.actions.input())),
                    run,
                    exchanges: Vec::new(),
                    walk: std::mem::take(&mut lock(&walk)),
                    took: started.elapsed(),
                })
            })
        })
    }
}
