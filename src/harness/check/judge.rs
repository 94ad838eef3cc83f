//! Compares a run with its golden or with another run. These functions touch no file and no clock.

use super::leniency::{Leniency, Reconciled};
use super::outcome::{
    Breakdown, Disagreement, LastLine, LastScreen, Mismatch, Oddity, Outcome, Spot,
};
use super::restyle::{first_restyled_place, first_restyling};
use super::secrets::Secrets;
use crate::harness::diff::{Diff, Numbering, Unit};
use crate::harness::golden::{Golden, Line, Mark};
use crate::harness::render::{FreshGolden, Rendering};
use crate::harness::store::{Stored, StoredGolden};
use crate::harness::support::text_file::{last_line, line_after};
use crate::harness::support::visible::{excerpt, visible};
use crate::harness::transcript::Form;

/// How much of the end of a broken run's screen is kept.
const LAST_BYTES: usize = 16 << 10;
/// How many characters of a typed line and of its prompt are kept.
const LONGEST_QUOTE: usize = 100;

/// What a run is compared with.
struct Old<'a> {
    golden: &'a Golden,
    numbering: Numbering,
    /// A stored golden has no run.
    run: Option<&'a Rendering>,
}

/// The outcome of a run that is not broken, whose golden text is `fresh`.
pub fn against_golden(
    run: &Rendering,
    fresh: &FreshGolden,
    stored: &Stored,
    leniency: Leniency,
) -> Outcome {
    match stored {
        Stored::AsSaved => Outcome::Passed,
        Stored::Other(stored) => match against_stored(run, fresh, stored, leniency) {
            Some(mismatch) => Outcome::Changed(Box::new(mismatch)),
            None => Outcome::Passed,
        },
        Stored::Missing => {
            let stored_text = Golden::new(fresh.text());
            let shown = Secrets::of([run]).hide_in(&stored_text);
            Outcome::New(Box::new(Diff::between(&Golden::new(""), &shown, 1, unit_of(run))))
        }
        Stored::Unusable(error) => Outcome::UnusableGolden(error.clone()),
    }
}

fn against_stored(
    run: &Rendering,
    fresh: &FreshGolden,
    stored: &StoredGolden,
    leniency: Leniency,
) -> Option<Mismatch> {
    if stored.golden.text() == fresh.text() {
        return None;
    }
    let mut numbering = Numbering::from_line(stored.first_line);
    let fresh_text = Golden::new(fresh.text());
    let whole_old = stored.golden.written_out();
    let (mut old, mut new) = (&stored.golden, &fresh_text);
    // Short frames are compared as they are only if they cannot be read, or hide no other difference.
    if let Some(whole_old) = &whole_old {
        if !leniency.is_exact() && leniency.are_equal(whole_old.golden.text(), fresh.golden.text())
        {
            return None;
        }
        if whole_old.golden.text() != fresh.golden.text() {
            (old, new) = (&whole_old.golden, &fresh.golden);
            numbering.origins = whole_old.origins.clone();
        }
    }
    let mut mismatch =
        mismatch(Old { golden: old, numbering, run: None }, run, fresh, new, leniency);
    let other_edition = stored.golden.edition().filter(|edition| *edition != run.edition);
    mismatch.oddity = conflict_markers(stored, fresh)
        .or(other_edition
            .map(|of_golden| Oddity::OtherEdition { of_golden, of_session: run.edition }))
        .or(mismatch.oddity);
    Some(mismatch)
}

/// How `other` differs from `one`, if it does. Neither is broken.
pub fn against_run(one: &Rendering, other: &Rendering, leniency: Leniency) -> Option<Mismatch> {
    let golden = &FreshGolden::of(one).golden;
    let old = Old { golden, numbering: Numbering::from_line(1), run: Some(one) };
    let fresh = FreshGolden::of(other);
    (!leniency.are_equal(golden.text(), fresh.golden.text()))
        .then(|| mismatch(old, other, &fresh, &fresh.golden, leniency))
}

/// How run number `run` of a session differs from its `first`, which is not broken.
pub fn disagreement(first: &Rendering, again: &Rendering, run: u32) -> Option<Disagreement> {
    match breakdown(again) {
        Some(breakdown) => Some(Disagreement::Broke { run, breakdown }),
        None => {
            let mismatch = against_run(first, again, Leniency::default())?;
            Some(Disagreement::Differs {
                run,
                mismatch,
                timing: again.timing.clone().map(Box::new),
            })
        }
    }
}

/// What went wrong, if the run has failed.
pub fn breakdown(run: &Rendering) -> Option<Breakdown> {
    Some(Breakdown { cause: run.failure()?, last: last_screen(run) })
}

/// The moment after so many lines or steps.
pub fn spot(run: &Rendering, typed: usize, input_had_ended: bool) -> Spot {
    let time = run.actions.times.get(typed).copied().filter(|_| !input_had_ended);
    Spot {
        form: run.form,
        after: typed_line(run, typed),
        input_had_ended,
        time,
        is_at_start: typed == 0 && run.timing.is_some(),
        denial: run.denial.clone().map(Box::new),
    }
}

/// How the screen stood at the end of a run.
pub fn last_screen(run: &Rendering) -> LastScreen {
    let typed = run.typed_until_failure();
    let (before, later) = run.actions.typed().split_at(typed);
    let shown = &run.text[..later.first().map_or(run.text.len(), |next| next.place)];
    // The notes on the colours of a stack trace would crowd the trace itself out.
    let drops_notes = run.form == Form::Frames && run.trace.is_some();
    let mut start =
        shown.len().saturating_sub(if drops_notes { 4 * LAST_BYTES } else { LAST_BYTES });
    if run.form == Form::Frames {
        // The text begins at the start of a line, since a heading that was cut could not be hidden.
        start = memchr::memrchr(b'\n', &shown[..start]).map_or(0, |line_end| line_end + 1);
        start = start.max(before.last().map_or(0, |step| step.place));
    }
    let (earlier, last) = shown.split_at(start);
    let spot = spot(run, typed, later.is_empty() && run.actions.end_of_input().is_some());
    let golden = Golden::new(run.escaped(last));
    let golden = Secrets::of([run]).hide_in(&golden);
    let kept = golden.lines().filter(|line| !line.is(Mark::is_note));
    let text = match drops_notes {
        true => kept.flat_map(|line| [line.text, "\n"]).collect(),
        false => golden.text().to_owned(),
    };
    LastScreen { spot, text, lines_before: line_after(earlier) - 1, has_gap: run.has_gap }
}

/// `real` is the text of `fresh`, with its frames in the form that `old` has them.
fn mismatch(
    old: Old,
    run: &Rendering,
    fresh: &FreshGolden,
    real: &Golden,
    leniency: Leniency,
) -> Mismatch {
    let secrets = Secrets::of(old.run.into_iter().chain([run]));
    let Old { golden: old, numbering, run: old_run } = old;
    let Reconciled { golden: new, mut first_difference } = leniency.reconcile(old, real);
    if run.form == Form::Scrollback && leniency.is_exact() {
        first_difference =
            first_restyled_place(old, real, first_difference).unwrap_or(first_difference);
    }
    let lines_typed = if run.form == Form::Frames {
        // A program that ignores a key can make the keys before it pass for a secret.
        let [old_shown, real_shown] = [old, real].map(|golden| secrets.hide_in(golden));
        match old_run.is_some() && !leniency.are_equal(old_shown.text(), real_shown.text()) {
            true => steps_to_difference(&old_shown, &real_shown, leniency),
            false => steps_to_difference(old, real, leniency),
        }
    } else {
        fresh.typed_at.partition_point(|&at| at <= first_difference)
    };
    let spot = spot(run, lines_typed, fresh.end_of_input.is_some_and(|at| at <= first_difference));
    let oddity = oddity_of(old, &new, run.form);
    let [old, new] = [old, &new].map(|golden| secrets.hide_in(golden));
    let oddity = oddity.or_else(|| (run.form == Form::Frames).then(|| other_step(&old, &new))?);
    Mismatch { spot, diff: Diff::numbered(&old, &new, numbering, unit_of(run)), oddity }
}

/// Tells if two goldens that differ do so only in their trailing spaces, or first in their styles.
pub fn oddity_of(old: &Golden, new: &Golden, form: Form) -> Option<Oddity> {
    let only_spaces =
        old.text().lines().map(str::trim_end).eq(new.text().lines().map(str::trim_end));
    match form {
        _ if only_spaces => Some(Oddity::OnlyTrailingSpaces),
        Form::Exact => None,
        Form::Scrollback | Form::Frames => first_restyling(old, new).map(Oddity::OnlyStyles),
    }
}

/// Tells after how many steps two goldens of frames first differ.
fn steps_to_difference(old: &Golden, real: &Golden, leniency: Leniency) -> usize {
    let Reconciled { golden: new, first_difference } = leniency.reconcile(old, real);
    let steps = real.step_starts().take_while(|&at| at <= first_difference).count();
    steps.saturating_sub(is_old_frame_longer(old, &new).into())
}

/// Whether the two first differ where `new` has its next heading, and `old` has more of the step before.
fn is_old_frame_longer(old: &Golden, new: &Golden) -> bool {
    first_unequal_lines(old, new).is_some_and(|(old, new)| {
        new.keys().is_some() && !matches!(old.mark, Some(Mark::Keys(_) | Mark::Stopped))
    })
}

fn other_step(old: &Golden, new: &Golden) -> Option<Oddity> {
    let (old, new) = first_unequal_lines(old, new)?;
    let keys = old.keys().filter(|_| matches!(new.mark, Some(Mark::Keys(_) | Mark::Stopped)))?;
    Some(Oddity::OtherStep(excerpt(keys, LONGEST_QUOTE)))
}

fn first_unequal_lines<'a>(old: &'a Golden, new: &'a Golden) -> Option<(Line<'a>, Line<'a>)> {
    old.lines().zip(new.lines()).find(|(old, new)| old.text != new.text)
}

pub fn unit_of(run: &Rendering) -> Unit {
    if run.form == Form::Frames { Unit::Frames } else { Unit::Lines }
}

/// The typed line of this number, counting from 1.
pub fn typed_line(run: &Rendering, number: usize) -> Option<LastLine> {
    let index = number.checked_sub(1)?;
    let prompt = String::from_utf8_lossy(last_line(run.response_to(index)));
    let text = if run.is_secret(index) {
        None
    } else {
        Some(excerpt(run.actions.text(index), LONGEST_QUOTE))
    };
    Some(LastLine {
        number: run.actions.line_number(index),
        text,
        prompt: excerpt(&prompt, LONGEST_QUOTE),
        included: run.actions.log()[index].included.as_deref().map(visible),
    })
}

/// Markers in the golden that the program itself does not print.
fn conflict_markers(stored: &StoredGolden, fresh: &FreshGolden) -> Option<Oddity> {
    let first_marker = |text: &[u8]| {
        memchr::memmem::find_iter(text, "<<<<<<<").find(|&at| at == 0 || text[at - 1] == b'\n')
    };
    let text = stored.golden.text().as_bytes();
    let at = first_marker(text)?;
    if first_marker(fresh.text().as_bytes()).is_some() {
        return None;
    }
    Some(Oddity::ConflictMarkers { line: stored.first_line - 1 + line_after(&text[..at]) })
}
