//! The characters that are drawn as shapes. Those of a font do not quite fill a cell, which leaves
//! seams in borders and bars.

/// The characters that fill one to eight eighths of a cell, by the side towards which they grow.
pub const BLOCKS: [(&str, &str); 4] =
    [("top", "▁▂▃▄▅▆▇█"), ("right", "▏▎▍▌▋▊▉"), ("bottom", "▔  ▀"), ("left", "▕  ▐")];
/// These are the characters that have the upper left quarter, the upper right, and the two below.
const QUARTERS: [&str; 4] = ["▘▙▚▛▜", "▝▛▜▞▟", "▖▙▛▞▟", "▗▙▚▜▟"];
const SHADES: &str = "░▒▓";
/// These are the characters with a light, a heavy and a double arm: up, right, down and left.
const ARMS: [[&str; 3]; 4] = [
    ["│└┕┘┙├┝┟┢┤┥┧┪┴┵┶┷┼┽┾┿╁╅╆╈╘╛╞╡╧╪╵╽", "┃┖┗┚┛┞┠┡┣┦┨┩┫┸┹┺┻╀╂╃╄╇╉╊╋╹╿", "║╙╚╜╝╟╠╢╣╨╩╫╬"],
    ["─┌┎└┖├┞┟┠┬┭┰┱┴┵┸┹┼┽╀╁╂╃╅╉╓╙╟╥╨╫╶╾", "━┍┏┕┗┝┡┢┣┮┯┲┳┶┷┺┻┾┿╄╆╇╈╊╋╺╼", "═╒╔╘╚╞╠╤╦╧╩╪╬"],
    ["│┌┍┐┑├┝┞┡┤┥┦┩┬┭┮┯┼┽┾┿╀╃╄╇╒╕╞╡╤╪╷╿", "┃┎┏┒┓┟┠┢┣┧┨┪┫┰┱┲┳╁╂╅╆╈╉╊╋╻╽", "║╓╔╖╗╟╠╢╣╥╦╫╬"],
    ["─┐┒┘┚┤┦┧┨┬┮┰┲┴┶┸┺┼┾╀╁╂╄╆╊╖╜╢╥╨╫╴╼", "━┑┓┙┛┥┩┪┫┭┯┱┳┵┷┹┻┽┿╃╅╇╈╉╋╸╾", "═╕╗╛╝╡╣╤╦╧╩╪╬"],
];

#[derive(Debug, PartialEq)]
pub enum Shape {
    /// Each block has its left, its top, its width and its height, in eighths of the cell.
    Blocks(Vec<[usize; 4]>),
    /// So many quarters of the ink cover the whole cell.
    Shade(usize),
    /// The arms go from the middle up, right, down and left.
    Lines([Option<Weight>; 4]),
    RoundCorner {
        goes_right: bool,
        goes_down: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weight {
    Light,
    Heavy,
    Double,
}

impl Shape {
    /// Dashes and diagonals are left to the font.
    pub fn of(character: char) -> Option<Self> {
        match character {
            '╭' | '╮' | '╯' | '╰' => Some(Self::RoundCorner {
                goes_right: matches!(character, '╭' | '╰'),
                goes_down: matches!(character, '╭' | '╮'),
            }),
            '─'..='╿' => Self::of_arms(character),
            '▀'..='▟' => {
                let shade = place_in(SHADES, character).map(|index| Self::Shade(index + 1));
                shade.or_else(|| Some(Self::Blocks(blocks_of(character))))
            }
            _ => None,
        }
    }

    fn of_arms(character: char) -> Option<Self> {
        let arms = ARMS.map(|by_weight| {
            let mut weights =
                by_weight.into_iter().zip([Weight::Light, Weight::Heavy, Weight::Double]);
            weights.find(|(all, _)| all.contains(character)).map(|(_, weight)| weight)
        });
        arms.iter().any(Option::is_some).then_some(Self::Lines(arms))
    }

    /// Whether it is the same from its left edge to its right, so that a row of them is one shape.
    pub fn can_stretch(&self) -> bool {
        match self {
            Self::Blocks(blocks) => blocks.iter().all(|[_, _, width, _]| *width == 8),
            Self::Shade(_) => true,
            Self::Lines([up, right, down, left]) => up.is_none() && down.is_none() && left == right,
            Self::RoundCorner { .. } => false,
        }
    }
}

fn blocks_of(character: char) -> Vec<[usize; 4]> {
    let grown = BLOCKS.into_iter().filter_map(|(side, blocks)| {
        let eighths = place_in(blocks, character)? + 1;
        Some(match side {
            "top" => [0, 8 - eighths, 8, eighths],
            "right" => [0, 0, eighths, 8],
            "bottom" => [0, 0, 8, eighths],
            _ => [8 - eighths, 0, eighths, 8],
        })
    });
    let quarters = (0..4).filter(|&quarter| QUARTERS[quarter].contains(character));
    grown.chain(quarters.map(|quarter| [quarter % 2 * 4, quarter / 2 * 4, 4, 4])).collect()
}

fn place_in(characters: &str, wanted: char) -> Option<usize> {
    characters.chars().position(|it| it == wanted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_block_and_every_solid_line_has_a_shape() {
        let left_to_the_font: String = ('─'..='▟').filter(|&it| Shape::of(it).is_none()).collect();
        assert_eq!(left_to_the_font, "┄┅┆┇┈┉┊┋╌╍╎╏╱╲╳");
        assert!(('▀'..='▟').all(|it| Shape::of(it) != Some(Shape::Blocks(Vec::new()))));
        assert_eq!(Shape::of('▐'), Some(Shape::Blocks(vec![[4, 0, 4, 8]])));
        assert_eq!(Shape::of('▞'), Some(Shape::Blocks(vec![[4, 0, 4, 4], [0, 4, 4, 4]])));
        let [light, double] = [Weight::Light, Weight::Double].map(Some);
        assert_eq!(Shape::of('╟'), Some(Shape::Lines([double, light, double, None])));
    }
}
