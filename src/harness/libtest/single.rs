//! One run of lines or keys that a test gives in its own code, as golden text.

use std::io::Write;

use crate::harness::check::{Verdict, judge};
use crate::harness::corpus::config::Config;
use crate::harness::corpus::{Root, Script, Session};
use crate::harness::diff::Extent;
use crate::harness::program::Program;
use crate::harness::report::Explanation;
use crate::harness::report::failure::{self, Presentation};
use crate::harness::run::{Engine, MostAtOnce};
use crate::harness::support::error::Result;
use crate::harness::support::text_file;

/// The golden text, or else the report of a broken run. `extension` tells lines from keys.
pub fn golden_text(
    root: &Root,
    programs: Vec<Program>,
    extension: &'static str,
    typed: &str,
    presentation: &Presentation,
) -> Result<Result<String, String>> {
    let name = Session::NAME_WITHOUT_A_FILE.to_owned();
    let (settings, unused) =
        Config::new(root.clone(), programs, None).settings_without_a_file(&name)?;
    let session = Session { name, extension, settings };
    // The text is read like a file, since `include_str!` may bring a BOM or CR LF.
    let typed = text_file::text_of(typed.as_bytes(), &session.source(), Script::MAX_SIZE)?;
    let script = session.script_of(root, &typed)?;
    let engine = Engine::new(root, MostAtOnce::for_jobs(Some(1)), [&session])?.for_cargo_test();
    let run = engine.play(&session, script)?;
    for warning in unused.iter().chain(&run.warnings) {
        let _ = std::io::stderr().write_all(presentation.warning(&warning.to_string()).as_bytes());
    }
    let Some(breakdown) = judge::breakdown(&run) else { return Ok(Ok(run.golden_text())) };
    let explanation = Explanation::of_breakdown(session.source(), &breakdown);
    let heading = failure::heading(Verdict::Broken, &session.source(), presentation.paint);
    Ok(Err(heading + &failure::body(&explanation, presentation, Extent::Short)))
}
