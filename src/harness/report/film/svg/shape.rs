//! Draws blocks and the lines of boxes in SVG, so that they meet those of the next cell.

use crate::harness::report::drawing::Colour;
use crate::harness::report::drawing::shapes::{Shape, Weight};

pub const CELL_WIDTH: usize = 9;
pub const CELL_HEIGHT: usize = 18;
/// A light line covers the pixel with this column and row of its cell.
const MIDDLE: [usize; 2] = [CELL_WIDTH / 2, CELL_HEIGHT / 2 - 1];
const SHARP: &str = r#"shape-rendering="crispEdges""#;

/// The left, the top, the width and the height, in pixels.
pub type Area = [usize; 4];

/// A shape that can stretch may be several cells wide. It is drawn in the ink of its group.
pub fn draw(shape: &Shape, x: usize, width: usize, paper: Colour) -> String {
    match shape {
        Shape::Blocks(blocks) => {
            let areas: Vec<Area> = blocks.iter().map(|block| area_of(*block, x, width)).collect();
            path(SHARP, &areas)
        }
        Shape::Shade(quarters) => {
            let opacity = format!(r#"{SHARP} fill-opacity=".{}""#, 25 * quarters);
            path(&opacity, &[[x, 0, width, CELL_HEIGHT]])
        }
        Shape::Lines(arms) => draw_lines(*arms, x, width, paper),
        Shape::RoundCorner { goes_right, goes_down } => {
            let [middle_x, middle_y] = [x + MIDDLE[0], MIDDLE[1]];
            let side = if *goes_right { x + CELL_WIDTH } else { x };
            let (end, bend) =
                if *goes_down { (CELL_HEIGHT, middle_y + 5) } else { (0, middle_y - 4) };
            format!(
                r#"<path fill="none" stroke="currentColor" d="M{middle_x}.5 {end}V{bend}Q{middle_x}.5 {middle_y}.5 {side} {middle_y}.5"/>"#
            )
        }
    }
}

pub fn path(attributes: &str, areas: &[Area]) -> String {
    let outline = |[x, y, width, height]: &Area| format!("M{x} {y}h{width}v{height}H{x}z");
    let space = if attributes.is_empty() { "" } else { " " };
    format!(r#"<path{space}{attributes} d="{}"/>"#, areas.iter().map(outline).collect::<String>())
}

fn area_of([left, top, across, down]: [usize; 4], x: usize, width: usize) -> Area {
    let part = |eighths: usize, whole: usize| (eighths * whole + 4) / 8;
    let [start, end] = [left, left + across].map(|eighths| part(eighths, width));
    let [top, bottom] = [top, top + down].map(|eighths| part(eighths, CELL_HEIGHT));
    [x + start, top, end - start, bottom - top]
}

/// A double line is a wide one with its inside taken out, which makes every corner and crossing right.
fn draw_lines(arms: [Option<Weight>; 4], x: usize, width: usize, paper: Colour) -> String {
    let outside = arms.map(|arm| {
        arm.map(|weight| match weight {
            Weight::Light => 0,
            Weight::Heavy => 1,
            Weight::Double => 2,
        })
    });
    let is_double = arms.map(|arm| arm == Some(Weight::Double));
    let inside = is_double.map(|is_double| is_double.then_some(1));
    let part = |attributes: &str, halves: [Option<usize>; 4], are_double: bool| {
        let areas = areas_of_arms(halves, x, width).into_iter().zip(is_double);
        let chosen: Vec<Area> = areas
            .filter_map(|(area, is_double)| area.filter(|_| is_double == are_double))
            .collect();
        if chosen.is_empty() { String::new() } else { path(attributes, &chosen) }
    };
    // A single line comes last, to close the end of a double one that it meets.
    part("", outside, true)
        + &part(&format!(r#"{SHARP} fill="{paper}""#), inside, true)
        + &part("", outside, false)
}

/// Each arm is given by the pixels that it has on each side of its middle one.
fn areas_of_arms(
    [up, right, down, left]: [Option<usize>; 4],
    x: usize,
    width: usize,
) -> [Option<Area>; 4] {
    let [middle_x, middle_y] = [x + MIDDLE[0], MIDDLE[1]];
    // An arm goes on past the middle, to the far side of those that cross it.
    let [past_x, past_y] = [up.max(down), left.max(right)].map(|crossing| crossing.unwrap_or(0));
    let upright =
        |half: usize, top: usize, end: usize| [middle_x - half, top, 2 * half + 1, end - top];
    let level =
        |half: usize, start: usize, end: usize| [start, middle_y - half, end - start, 2 * half + 1];
    [
        up.map(|half| upright(half, 0, middle_y + past_y + 1)),
        right.map(|half| level(half, middle_x - past_x, x + width)),
        down.map(|half| upright(half, middle_y - past_y, CELL_HEIGHT)),
        left.map(|half| level(half, x, middle_x + past_x + 1)),
    ]
}
