//! Puts what a person's terminal sends together into strokes: a press and its release make a click.

use std::collections::VecDeque;

use crate::harness::screen::input::decoding::Input;
use crate::harness::screen::input::{Button, Motion, MouseEvent, Tracking};
use crate::harness::support::escape::escaped_name;
use crate::harness::transcript::{Gesture, GestureKind, Place, Stroke, Warning};

#[derive(Default)]
pub struct Strokes {
    pub done: VecDeque<Stroke>,
    /// These tell of what cannot be recorded.
    pub warnings: Vec<Warning>,
    /// The press of the button that is down.
    held: Option<MouseEvent>,
    /// A click that may become a double one, or a hover that may be only on its way.
    undecided: Option<Gesture>,
}

impl Strokes {
    /// `tracking` is what the terminal reports of the mouse.
    pub fn add(&mut self, input: Input, tracking: Option<Tracking>) {
        let stroke = match input {
            Input::Mouse(event) => return self.add_mouse(event, tracking),
            Input::Key(key) => Stroke::Press(key),
            Input::Focus(is_gained) => Stroke::Focus(is_gained),
            Input::Paste(text) => {
                let kept: String = text.matches(Stroke::can_paste).collect();
                if kept != text {
                    self.leave_out("a paste had a control character");
                }
                if kept.is_empty() {
                    return;
                }
                Stroke::Paste(kept.into())
            }
            Input::Unknown(bytes) => {
                let sent = escaped_name(&bytes);
                return self.leave_out(&format!("your terminal sent {sent}, which has no name"));
            }
        };
        self.decide();
        self.done.push_back(stroke);
    }

    /// Whether what comes next may still change the last gesture.
    pub fn is_undecided(&self) -> bool {
        self.undecided.is_some()
    }

    /// Takes the last gesture as it is.
    pub fn decide(&mut self) {
        self.done.extend(self.undecided.take().map(|gesture| Stroke::Mouse(gesture.into())));
    }

    pub fn leave_out(&mut self, cause: &str) {
        self.warnings.push(Warning::NotRecorded(cause.to_owned()));
    }

    fn add_mouse(&mut self, event: MouseEvent, tracking: Option<Tracking>) {
        let gesture_of = |kind: GestureKind, event: MouseEvent| {
            Gesture::new(kind, event.modifiers, Place::Cell(event.at))
        };
        // The pointer was only on its way here.
        self.undecided.take_if(|last| last.kind == GestureKind::Hover);
        let gesture = match (event.motion, self.held) {
            (Motion::Move(None), _) => gesture_of(GestureKind::Hover, event),
            (Motion::Press(button), _)
                if button.is_wheel() || tracking == Some(Tracking::Presses) =>
            {
                gesture_of(GestureKind::Click(button), event)
            }
            (Motion::Press(_), _) => return self.held = Some(event),
            (
                Motion::Release(_),
                Some(press @ MouseEvent { motion: Motion::Press(button), .. }),
            ) => {
                self.held = None;
                match (press.at == event.at, button) {
                    (true, _) => gesture_of(GestureKind::Click(button), press),
                    (false, Button::Left) => Gesture {
                        to: Some(Place::Cell(event.at)),
                        ..gesture_of(GestureKind::Drag, press)
                    },
                    (false, _) => return self.leave_out("only the left button can drag"),
                }
            }
            (Motion::Move(Some(_)) | Motion::Release(_), _) => return,
        };
        let is_click = gesture.kind == GestureKind::Click(Button::Left);
        let is_second = is_click && self.undecided.take_if(|first| *first == gesture).is_some();
        self.decide();
        let kind = if is_second { GestureKind::DoubleClick } else { gesture.kind };
        self.undecided = Some(Gesture { kind, ..gesture });
        if !matches!(kind, GestureKind::Click(Button::Left) | GestureKind::Hover) {
            self.decide();
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::harness::corpus::keys_file;
    use crate::harness::screen::input::decoding::{inputs_of, is_unfinished};
    use crate::harness::transcript::KeyStep;

    fn recorded(bytes: &[u8]) -> (KeyStep, usize) {
        let mut strokes = Strokes::default();
        inputs_of(bytes)
            .into_iter()
            .for_each(|input| strokes.add(input, Some(Tracking::AllMotion)));
        strokes.decide();
        (KeyStep::of(1, strokes.done.into()), strokes.warnings.len())
    }

    #[test]
    fn bytes_become_the_plainest_strokes_that_send_them() {
        for (bytes, written, left_out) in [
            (
                "aé\r\t\x7f\x08\x03^B\x1bOB^1;5C^4~^Z\x1bb\x1b",
                "aé<Enter><Tab><BS><C-h><C-c><Down*2><C-Right><End><S-Tab><A-b><Esc>",
                0,
            ),
            (
                "^13;2u^27u^105;5u^97;6u^97;69u^13~^P^27;5;49~^27;2;65~^27;6;65~",
                "<S-Enter><Esc><C-i><C-S-a><C-a><F3><F1><C-1><S-a><C-S-a>",
                0,
            ),
            ("^97;9u^57399u^E^99~", "", 4),
            ("^<35;1;1M^<35;2;1M^<0;3;1M^<0;3;1m^<35;4;1M", "<click 3,1><hover 4,1>", 0),
            (
                "^<0;3;1M^<0;3;1m^<0;3;1M^<0;3;1m^<18;3;1M^<18;3;1m",
                "<double-click 3,1><C-right-click 3,1>",
                0,
            ),
            (
                "^<0;3;1M^<32;4;1M^<0;5;2m^<65;1;1M^<65;1;1M^M !!^M#!!",
                "<drag 3,1 5,2><wheel-down 1,1*2><click 1,1>",
                0,
            ),
            ("^<2;3;1M^<2;5;2m", "", 1),
            ("\x1b^200~a\"\r\n\t\\n\x07^201~^I^O", r#"<Esc><paste "a\"\n\t\\n"><focus><blur>"#, 1),
        ] {
            let (step, warnings) = recorded(bytes.replace('^', "\x1b[").as_bytes());
            assert_eq!((step.text.as_str(), warnings), (written, left_out));
        }
        assert_eq!(
            [&b"a\x1b"[..], b"\x1b[1;", b"\xc3", b"\x1b[200~a", b"\x1b[A"].map(is_unfinished),
            [true, true, true, true, false]
        );
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(1000))]

        #[test]
        fn whatever_a_terminal_sends_is_written_so_that_it_reads_back(
            pieces in prop::collection::vec(r#"\x1b\[<(0|2|35|64|20);[1-3];1[Mm]|\x1b\[200~[a" \\n\r\t>]{0,4}\x1b\[201~|\x1b\[[0-9]{0,3}(;[0-9]){0,2}[u~AIO]|[\x00-\x7fé]"#, 1..8)
        ) {
            let (step, _) = recorded(pieces.concat().as_bytes());
            let read = keys_file::strokes_of(&step.text, 100).unwrap();
            let names = |strokes: &[Stroke]| strokes.iter().map(Stroke::to_string).collect::<Vec<_>>();
            prop_assert_eq!(names(&read), names(&step.strokes));
        }
    }
}
