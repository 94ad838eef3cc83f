//! PNG, SVG and JSON, each read back by a decoder of its format.

use session_runner::maze::Direction;
use session_runner::maze::generate::Generator;
use session_runner::maze::search::Search;

use crate::maze;

const WHITE: [u8; 3] = [255; 3];
const BLACK: [u8; 3] = [0; 3];
const RED: [u8; 3] = [255, 0, 0];
const SHADE: [u8; 3] = [0xcf, 0xe3, 0xf7];

fn drawn(args: &str) -> Vec<u8> {
    let output = maze(&format!("draw {args}")).output().unwrap();
    assert!(output.status.success());
    output.stdout
}

#[test]
fn the_png_shows_every_wall_door_gap_and_the_way() {
    for (rows, cols) in [(1, 1), (1, 7), (9, 1), (10, 15), (50, 70), (3, 400)] {
        let file =
            drawn(&format!("--rows {rows} --cols {cols} --search greedy --reached --format png"));
        let mut decoder = png::Decoder::new(std::io::Cursor::new(file));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        let image = reader.next_frame(&mut pixels).unwrap();
        // In quarters of a cell from the maze's top left corner, less the margins of 5 and 2.
        let cell = image.height as usize / (rows + 1);
        let colour = |x: usize, y: usize| {
            pixels.as_chunks::<3>().0[y * cell / 4 * image.width as usize + x * cell / 4]
        };

        let maze = Generator::Walk.generate(rows, cols, 2026);
        let found = Search::Greedy.run(&maze);
        let way = found.way();
        for here in 0..maze.cells() {
            let (x, y) = (7 + here % cols * 4, 4 + here / cols * 4);
            let inside = if way.contains(&here) {
                RED
            } else if found.reached(here) {
                SHADE
            } else {
                WHITE
            };
            assert!(colour(x, y) == inside || maze.cells() == 1, "{rows} x {cols}: cell {here}");
            for (side, (x, y)) in
                Direction::COMPASS.into_iter().zip([(x, y - 2), (x + 2, y), (x, y + 2), (x - 2, y)])
            {
                let is_gap = (here, side) == (0, Direction::Left)
                    || (here, side) == (maze.goal(), Direction::Right);
                assert_eq!(
                    colour(x, y) != BLACK,
                    is_gap || maze.has_door(here, side),
                    "{rows} x {cols}: {side:?} of {here}"
                );
                let is_crossed = way.windows(2).any(|step| {
                    step.contains(&here)
                        && maze.has_door(here, side)
                        && step.contains(&maze.beside(here, side))
                });
                assert_eq!(colour(x, y) == RED, is_crossed);
            }
        }
        assert_eq!([colour(0, 0), colour(3, 4), colour(7 + cols * 4, rows * 4)], [WHITE, RED, RED]);
    }
}

#[test]
fn a_large_svg_is_well_formed_and_its_lines_are_exactly_the_walls() {
    let text =
        String::from_utf8(drawn("--rows 40 --cols 60 --generator kruskal --format svg")).unwrap();
    let document = roxmltree::Document::parse(&text).unwrap();
    let lines: String = document.descendants().filter_map(|node| node.attribute("d")).collect();
    let (mut length, mut ends) = (0, std::collections::HashSet::new());
    for line in lines.split('M').skip(1) {
        let numbers: Vec<usize> =
            line.split([' ', 'H', 'V']).map(|number| number.parse().unwrap()).collect();
        let [x, y, end] = numbers[..] else { panic!("{line}") };
        let is_level = line.contains('H');
        length += end - if is_level { x } else { y };
        // Two lines of one direction that met would be a run left unjoined.
        assert!(
            ends.insert((is_level, x, y))
                && ends.insert(if is_level { (true, end, y) } else { (false, x, end) })
        );
    }
    assert_eq!(
        length / 4,
        Generator::Kruskal.generate(40, 60, 2026).walls().count() + 2 * (40 + 60) - 2
    );
}

#[test]
fn the_json_parses_and_holds_the_reference_values() {
    let json: serde_json::Value =
        serde_json::from_slice(&drawn("--seed 335 --search bfs --format json")).unwrap();
    let lengths = ["doors", "adjacency", "way"].map(|key| json[key].as_array().unwrap().len());
    assert_eq!(
        (lengths, &json["reached"], &json["way"][16]),
        ([66, 60, 17], &58.into(), &serde_json::json!([5, 9]))
    );
}
