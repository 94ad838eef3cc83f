//! Finds the cells that a gesture is aimed at.

use crate::harness::screen::{Point, TerminalModel};
use crate::harness::support::edition::Edition;
use crate::harness::support::error::{Error, OrBug, Result};
use crate::harness::support::visible::excerpt;
use crate::harness::support::wording::{count, quoted, some_of};
use crate::harness::transcript::{Gesture, Place, Stroke};

const MOST_NAMED: usize = 10;
const LONGEST_QUOTE: usize = 100;

/// Finds the cells where a gesture begins and where it ends.
pub fn cells_of(gesture: &Gesture, model: &TerminalModel, edition: Edition) -> Result<[Point; 2]> {
    let cell_of = |place: &Place| {
        let point = match place {
            Place::Cell(point) => *point,
            Place::Text(text, number) => {
                let window = model.window().or_bug()?;
                choose(&window.places_of(text, edition), text, *number)?
            }
        };
        check_reachable(point, model).map(|()| point)
    };
    let at = cell_of(&gesture.at)?;
    Ok([at, gesture.to.as_ref().map_or(Ok(at), cell_of)?])
}

/// Finds the cells of a person's gesture, and the same gesture by each text that stands there.
pub fn of_a_person(
    gesture: &Gesture,
    model: &TerminalModel,
    edition: Edition,
) -> Result<([Point; 2], Vec<Stroke>)> {
    gesture.kind.check_heard(&model.wishes())?;
    let cells = cells_of(gesture, model, edition)?;
    let is_at_a_thing = gesture.to.is_none() && !gesture.kind.is_wheel();
    let window = model.window().filter(|_| is_at_a_thing);
    let labels = window.map(|window| window.labels_at(cells[0], edition)).unwrap_or_default();
    let by_text = |label: String| {
        Stroke::Mouse(Gesture { at: Place::Text(label, None), ..gesture.clone() }.into())
    };
    Ok((cells, labels.into_iter().map(by_text).collect()))
}

fn choose(places: &[Point], text: &str, number: Option<usize>) -> Result<Point> {
    let text = excerpt(text, LONGEST_QUOTE);
    let named: Vec<String> = places.iter().take(MOST_NAMED).map(|it| format!("({it})")).collect();
    let found =
        format!("in {}, at {}", count(places.len(), "place"), some_of(&named, places.len()));
    match (places, number) {
        ([], _) => Err(Error::new(
            format_args!("`{text}` is not in the window, so the mouse cannot go there"),
            "correct the text; if it comes late, put a <wait> for it first",
        )),
        ([only], None) => Ok(*only),
        (_, None) => Err(Error::new(
            format_args!("`{text}` stands {found}"),
            format_args!(
                "write more of the text, or which of them is meant, like {} 2, or a column and a \
                 row, like {}",
                quoted(&text),
                places[1]
            ),
        )),
        (_, Some(number)) => places.get(number - 1).copied().ok_or_else(|| {
            Error::new(
                format_args!("there is no `{text}` number {number}: it stands {found}"),
                "count from 1, row by row and from left to right",
            )
        }),
    }
}

fn check_reachable(point: Point, model: &TerminalModel) -> Result<()> {
    let size = model.size().or_bug()?;
    if !(1..=size.columns).contains(&point.column) || !(1..=size.rows).contains(&point.row) {
        return Err(Error::new(
            format_args!("{point} is outside the window of {size}"),
            "write the column and then the row, each counted from 1",
        ));
    }
    let wishes = model.wishes();
    if wishes.tracking.is_some() && !point.fits(wishes.encoding) {
        return Err(Error::new(
            format_args!("{point} is past 223, where the program's encoding of the mouse ends"),
            "use a smaller `screen`, or have the program ask for mode 1006",
        ));
    }
    Ok(())
}
