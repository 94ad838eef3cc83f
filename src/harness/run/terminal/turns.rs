//! The one loop of a run: wait for the program, ask the driver, and perform its action.

use std::convert::Infallible;

use super::attended::Attended;
use super::dialogue::Dialogue;
use super::halt::Halt;
use super::keys::StepPlayer;
use super::lines;
use super::remains::Remains;
use crate::harness::support::error::Result;
use crate::harness::transcript::{Action, AtEnd, Manner, Transcript};

/// What is remembered from one turn to the next.
#[derive(Default)]
struct Turns {
    steps: StepPlayer,
    attended: Attended,
}

pub fn take_all(mut dialogue: Dialogue) -> Result<(Transcript, Remains)> {
    let at_end = dialogue.session.settings.at_end;
    let mut turns = Turns::default();
    let Err(halt) = turns.take(&mut dialogue);
    if matches!(halt, Halt::Ended(_)) {
        turns.attended.note_end(&mut dialogue);
    }
    turns.steps.note_end(&mut dialogue, &halt);
    let (Ok(halt) | Err(halt)) = turns.steps.check_what_is_to_come(&mut dialogue, halt);
    let (mut builder, ending, remains) = dialogue.end(halt, turns.steps.keys_left())?;
    turns.attended.finish(&mut builder, &ending, at_end);
    Ok((builder.finish(ending), remains))
}

impl Turns {
    fn take(&mut self, dialogue: &mut Dialogue) -> Result<Infallible, Halt> {
        let manner = dialogue.link.builder.driver.manner();
        let sends_end = manner == Manner::Lines && dialogue.session.settings.at_end != AtEnd::Stop;
        if matches!(manner, Manner::Presses { .. }) {
            dialogue.link.model.shots = None;
        }
        loop {
            match manner {
                Manner::Lines => lines::wait_for_prompt(dialogue)?,
                Manner::Steps => self.steps.wait_for_frame(dialogue)?,
                Manner::Presses { .. } => self.attended.wait_for_both(dialogue)?,
            }
            let modes = dialogue.link.pty.modes()?;
            let window = dialogue.link.model.window();
            match dialogue.link.builder.next_action(window.as_deref(), modes.echo())? {
                Some(Action::Line(line)) => {
                    let line = line.to_owned();
                    dialogue.link.keep_moment();
                    lines::type_line(dialogue, line, modes)?;
                }
                Some(Action::Step(step)) => {
                    let step = step.clone();
                    if !step.is_check() {
                        dialogue.link.keep_moment();
                    }
                    self.steps.perform(dialogue, step)?;
                }
                Some(Action::Press(stroke)) => {
                    let stroke = stroke.clone();
                    dialogue.link.keep_moment();
                    self.attended.press(dialogue, stroke, modes)?;
                }
                None => {
                    dialogue.link.keep_moment();
                    if !sends_end {
                        return Err(Halt::Stopped);
                    }
                    dialogue.link.send_end()?;
                }
            }
        }
    }
}

#[cfg(all(test, feature = "screen"))]
mod tests {
    use super::super::{Executable, run};
    use super::*;
    use crate::harness::corpus::config::Settings;
    use crate::harness::corpus::{Root, Session, names};
    use crate::harness::render::Rendering;
    use crate::harness::run::concurrency::{MostAtOnce, RunningSessions};
    use crate::harness::screen::{Code, Key, Window};
    use crate::harness::transcript::{Driver, Echo, KeyStep, Stroke};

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
            run(&root, &session, &program, Box::new(driver), running.enter()).unwrap();
        transcript.output.clear();
        assert_eq!(
            Rendering::of(transcript, &session.settings).golden_text(),
            "⟦screen 80x24⟧\ncount 1\n⟦keys x⟧\ncount 2\n⟦keys x⟧\ncount 3\n⟦stopped⟧\n"
        );
    }
}
