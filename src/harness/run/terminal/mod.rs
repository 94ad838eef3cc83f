//! Runs an executable on a pseudo-terminal, typing each line or key when it is waiting.

mod aim;
mod blame;
mod checks;
mod clocked;
mod crew;
mod halt;
mod incidents;
mod keyboard;
mod launch;
mod lines;
mod link;
mod observed;
mod open_run;
mod person;
mod prompt;
mod remains;
mod run;
mod secrecy;
mod send;
mod sightings;
mod spool;
mod steps;
mod timeout;
mod waiter;
mod world;

use super::concurrency::RunningSession;
use super::executable::Executable;
use crate::harness::corpus::{Root, Session};
use crate::harness::support::error::Result;
use crate::harness::transcript::{Driver, Ending, Medium, Transcript, TranscriptBuilder};
pub use open_run::OpenRun;
use run::Run;
use world::World;
pub use world::{remove_abandoned_folders, remove_spare_homes};

/// Runs an executable once, with all that `driver` gives. An error means that no session of it could run.
pub fn play(
    root: &Root,
    session: &Session,
    executable: &Executable,
    driver: Box<dyn Driver>,
    running: RunningSession,
) -> Result<Transcript> {
    let builder = TranscriptBuilder::new(driver, Medium::Terminal, session.screen());
    let world = match World::new(root, session) {
        Ok(world) => world,
        Err(error) => return Ok(builder.finish(Ending::Broken(error.into()))),
    };
    let mut run = Run::start(root, session, executable, world, builder, running)?;
    while !run.is_over() {
        let turn = run.ask_driver();
        run.step(turn)?;
    }
    run.finish()
}

#[cfg(all(test, feature = "screen"))]
mod tests {
    use super::*;
    use crate::harness::corpus::config::Settings;
    use crate::harness::corpus::names;
    use crate::harness::render::Rendering;
    use crate::harness::run::concurrency::{MostAtOnce, RunningSessions};
    use crate::harness::screen::{Code, Key, Window};
    use crate::harness::transcript::{Action, Echo, KeyStep, Manner, Stroke};

    /// Presses `x` until the window shows `count 3`.
    struct Counter(KeyStep);

    impl Driver for Counter {
        fn manner(&self) -> Manner {
            Manner::Steps
        }

        fn next_action(
            &mut self,
            _: &Transcript,
            window: Option<&Window>,
            _: Echo,
        ) -> Option<Action<'_>> {
            (!window?.shows("count 3")).then_some(Action::Step(&self.0))
        }
    }

    #[test]
    fn a_driver_chooses_by_the_window_and_its_run_needs_no_replay() {
        let folder = tempfile::tempdir().unwrap();
        let root = Root::find_or_take(Some(folder.path())).unwrap();
        let settings = Settings::default().into();
        let session = Session { name: "a".into(), extension: names::KEYS_EXTENSION, settings }
            .with(|settings| settings.styles = Some(false));
        let script = r"stty raw -echo; for n in 1 2 3 4; do printf '\rcount %s' $n; head -c1 >/dev/null; done";
        let words = ["sh", "-c", script].map(String::from).into();
        let program = Executable { words, file: None, folder: folder.path() };
        let driver = Counter(KeyStep::of(1, vec![Stroke::Press(Key::plain(Code::Char('x')))]));
        let running = RunningSessions::new(MostAtOnce::for_jobs(None));

        let mut transcript =
            play(&root, &session, &program, Box::new(driver), running.enter()).unwrap();
        transcript.output.clear();
        assert_eq!(
            Rendering::of(transcript, &session.settings).golden_text(),
            "⟦screen 80x24⟧\ncount 1\n⟦keys x⟧\ncount 2\n⟦keys x⟧\ncount 3\n⟦stopped⟧\n"
        );
    }
}
