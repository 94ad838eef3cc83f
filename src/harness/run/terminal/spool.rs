//! Moves the old output of an open run to a file with no name, so that its memory does not grow
//! with its steps.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use crate::harness::support::error::{Error, Result};
use crate::harness::transcript::{MAX_OUTPUT, Transcript};

const MOST_IN_MEMORY: usize = 2 << 20;
/// This much stays, in which a prompt or the rest of a crash may still be looked for.
const KEPT: usize = 128 << 10;

#[derive(Default)]
pub struct Spool {
    /// It is given up when it would pass the limit of a session's output.
    file: Option<File>,
    length: usize,
    /// The true places of the actions and moments that lie in the file.
    places: Vec<usize>,
}

impl Spool {
    /// Afterwards the run's places count from what is left.
    pub fn take_from(&mut self, run: &mut Transcript) -> Result<()> {
        if run.output.len() <= MOST_IN_MEMORY {
            return Ok(());
        }
        let taken = run.output.len() - KEPT;
        self.write(&run.output[..taken]).map_err(failed)?;
        run.output.drain(..taken);
        run.output.shrink_to(2 * MOST_IN_MEMORY);
        for place in run.actions.all_places_mut().skip(self.places.len()) {
            self.places.extend((*place <= taken).then_some(self.length + *place));
            *place = place.saturating_sub(taken);
        }
        self.length += taken;
        Ok(())
    }

    /// Makes a copy of the run whole again.
    pub fn give_back_to(&self, run: &mut Transcript) -> Result<()> {
        if self.length > MAX_OUTPUT {
            return Err(Error::new(
                "the program has printed more than a session's limit of 64 MiB",
                "start it again, and save after fewer steps",
            ));
        }
        let Some(mut file) = self.file.as_ref() else { return Ok(()) };
        let mut output = Vec::with_capacity(self.length + run.output.len());
        file.rewind().and_then(|()| file.read_to_end(&mut output)).map_err(failed)?;
        output.append(&mut run.output);
        run.output = output;
        for (index, place) in run.actions.all_places_mut().enumerate() {
            *place = self.places.get(index).copied().unwrap_or(self.length + *place);
        }
        Ok(())
    }

    fn write(&mut self, output: &[u8]) -> io::Result<()> {
        let file = self.file.take();
        if self.length + output.len() > MAX_OUTPUT {
            return Ok(());
        }
        self.file.insert(file.map_or_else(tempfile::tempfile, Ok)?).write_all(output)
    }
}

fn failed(error: io::Error) -> Error {
    Error::io("keep the program's output in", std::env::temp_dir().display(), &error)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::harness::corpus::Script;
    use crate::harness::transcript::{Ending, KeyStep, Medium, Moment, TranscriptBuilder};

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(20))]

        #[test]
        fn a_run_gets_back_all_that_was_taken(lengths in prop::collection::vec(prop_oneof![0..3usize, 0..MOST_IN_MEMORY], 1..12)) {
            let builder = TranscriptBuilder::new(Box::new(Script::of_text("")), Medium::Terminal, None);
            let mut whole = builder.finish(Ending::Stopped);
            let (mut short, mut spool) = (whole.clone(), Spool::default());
            for (byte, length) in (0..).zip(lengths) {
                for run in [&mut whole, &mut short] {
                    run.actions.add_step(&KeyStep::default(), run.output.len());
                    run.actions.add_moment(Moment::LeftOut, run.output.len() + length / 2);
                    run.output.resize(run.output.len() + length, byte);
                }
                spool.take_from(&mut short).unwrap();
                prop_assert!(short.output.len() <= MOST_IN_MEMORY);
                let mut again = short.clone();
                spool.give_back_to(&mut again).unwrap();
                prop_assert!(again.output == whole.output);
                prop_assert!(again.actions.all_places_mut().eq(whole.actions.all_places_mut()));
            }
        }
    }
}
