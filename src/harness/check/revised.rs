//! Compares a golden with what it was in an earlier revision. No program runs for that.

use std::sync::Arc;

use super::checker::Checked;
use super::judge;
use super::outcome::{Alteration, Outcome, Revised};
use super::screens::{LARGEST_KEPT_SCREEN, Screens};
use super::secrets::Secrets;
use crate::harness::diff::{Diff, Numbering, Unit};
use crate::harness::golden::{Golden, Mark};
use crate::harness::store::StoredGolden;
use crate::harness::store::history::Versions;
use crate::harness::transcript::Form;

/// Two versions as a reader is to see them.
struct Shown {
    old: Golden,
    new: Golden,
    numbering: Numbering,
    form: Form,
}

/// `revision` is the name that the user gave it.
pub fn checked(
    name: &str,
    versions: Versions,
    revision: &Arc<str>,
    keeps_screens: bool,
) -> Checked {
    let Versions { old, new, old_name } = versions;
    let Shown { old: old_text, new: new_text, numbering, form } =
        Shown::of(old.as_ref(), new.as_ref());
    let unit = if form == Form::Frames { Unit::Frames } else { Unit::Lines };
    let diff = || Diff::numbered(&old_text, &new_text, numbering, unit);
    let alteration = match (&old, &new) {
        (_, None) => Alteration::Removed,
        (None, _) => Alteration::Added(diff()),
        (Some(old), Some(new)) if old.golden.text() == new.golden.text() => Alteration::OnlyName,
        (Some(old), Some(new)) if old_text.text() == new_text.text() => {
            Alteration::Unseen { editions: [old, new].map(|it| it.golden.edition()) }
        }
        _ => Alteration::Changed(diff(), judge::oddity_of(&old_text, &new_text, form)),
    };
    let is_kept =
        keeps_screens && old_text.text().len().max(new_text.text().len()) <= LARGEST_KEPT_SCREEN;
    let screens = is_kept.then(|| match alteration {
        Alteration::Removed => Screens::of_goldens(form, old_text, None),
        Alteration::Changed(..) => Screens::of_goldens(form, new_text, Some(old_text)),
        _ => Screens::of_goldens(form, new_text, None),
    });
    let revised = Revised { revision: Arc::clone(revision), old_name, alteration };
    Checked {
        screens: screens.map(Box::new),
        ..Checked::of_golden(name, Outcome::Revised(Box::new(revised)))
    }
}

impl Shown {
    /// A version that is missing is an empty text.
    fn of(old: Option<&StoredGolden>, new: Option<&StoredGolden>) -> Self {
        let mut numbering = Numbering::from_line(old.map_or(1, |old| old.first_line));
        let nothing = Golden::new("");
        let [old, new] = [old, new].map(|stored| stored.map_or(&nothing, |it| &it.golden));
        let secrets = Secrets::of_stored(old, new);
        // Short frames are compared as they are stored if a merge or an edit has made them unreadable.
        let whole = old.written_out().zip(new.written_out());
        let [old, new] = whole.as_ref().map_or([old, new], |(old, new)| [&old.golden, &new.golden]);
        numbering.origins = whole.as_ref().and_then(|(old, _)| old.origins.clone());
        let form = form_of([old, new]);
        let [old, new] = [old, new].map(|golden| secrets.hide_in(golden).into_owned());
        Self { old, new, numbering, form }
    }
}

/// A golden of a screen that has no note and no redraw reads just as an exact one does.
fn form_of(goldens: [&Golden; 2]) -> Form {
    let has = |kind: fn(&Mark) -> bool| {
        goldens.iter().flat_map(|golden| golden.marks()).any(|(_, mark)| kind(mark))
    };
    if has(|mark| matches!(mark, Mark::Screen(_) | Mark::Keys(_))) {
        Form::Frames
    } else if has(|mark| mark.is_note() || mark.is_heading()) {
        Form::Scrollback
    } else {
        Form::Exact
    }
}
