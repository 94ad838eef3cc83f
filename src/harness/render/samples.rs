//! Made-up runs, for the tests of all that works on a rendering.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::Rendering;
use crate::harness::transcript::{Actions, Contents, Done, Echo, Ending, Form, SandboxFile};

/// A pattern for one piece of text or one sequence.
pub const ANY_OUTPUT: &str = r"(?x) \x1b\[\??[0-9]{0,4}(;[0-9]{1,3}){0,2}[@A-Za-z] | \x1b[78DEMc] | \x1b\(0
    | \x1b\[\?(1049|47|7|6|69|69)[hl] | \x1b\[[0-9];[0-9][rs] | \x1b\[!p
    | \x1b\[[34][1-3]m | [\r\n\t\x08] | [ab\ ⟦漢\u{301}]{1,9}";

impl Rendering {
    /// A short run in which each typed line is `1`.
    pub fn any_dialogue() -> impl Strategy<Value = Self> {
        let responses = prop::collection::vec("(ok|OK|é 2|3|\n|\n|> |\x1b\\[1m){0,3}", 1..4);
        (responses, 0..4).prop_map(|(responses, ending)| {
            let mut run = Self::showing(responses[0].as_str());
            for response in &responses[1..] {
                run.actions.add(Done::Line(Echo::Terminal), "1", run.text.len());
                run.text.extend(format!("1\n{response}").bytes());
            }
            if ending > 1 {
                run.actions.add(Done::EndOfInput, "", run.text.len());
            }
            run.ending = if ending == 3 { Ending::Stopped } else { Ending::Exited(ending % 2) };
            run
        })
    }

    /// A run that showed `text`, read nothing and succeeded.
    pub fn showing(text: impl Into<Vec<u8>>) -> Self {
        Self {
            edition: Default::default(),
            form: Form::Exact,
            text: text.into(),
            short: None,
            frames: Vec::new(),
            unshown: Vec::new(),
            has_gap: false,
            actions: Actions::default(),
            ending: Ending::Exited(0),
            leftovers: Vec::new(),
            trace: None,
            forbidden_after: None,
            expects_crash: false,
            files: Vec::new(),
            hidden_values: Vec::new(),
            denial: None,
            warnings: BTreeSet::new(),
            timing: None,
        }
    }

    /// A run whose screen and files are hard to keep in a golden.
    pub fn any_tricky() -> impl Strategy<Value = Rendering> {
        let files = prop::collection::vec(
            ("[ab]", prop::option::of(tricky_bytes())).prop_map(|(name, bytes)| SandboxFile {
                name,
                is_executable: false,
                contents: bytes.map_or(Contents::Missing, Contents::Whole),
            }),
            0..3,
        );
        (tricky_bytes(), prop::option::of(0..20usize), -1..3, 0..3usize, files).prop_map(
            |(screen, end, status, lines_not_read, files)| {
                let mut run = Rendering::showing(screen);
                if let Some(end) = end {
                    run.actions.add(Done::EndOfInput, "", end.min(run.text.len()));
                }
                run.actions.left_over = lines_not_read;
                Rendering { ending: Ending::Exited(status), files, ..run }
            },
        )
    }
}

fn tricky_bytes() -> impl Strategy<Value = Vec<u8>> {
    let texts = "a|\n|\n|\r| |\t|---|source: x|⟦|⟧|⟦end⟧|⟦1b⟧|⟦exit 3⟧|\x1b|\0|\u{85}|\u{a0}|\u{2028}|\u{feff}|é";
    let mut pieces: Vec<&[u8]> = texts.split('|').map(str::as_bytes).collect();
    pieces.extend([&b"\xff"[..], b"\xe2\x9f", b"\xa6"]);
    prop::collection::vec(prop::sample::select(pieces), 0..7).prop_map(|pieces| pieces.concat())
}
