//! What holds for every maze, and the reference values.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use session_runner::maze::generate::{Generator, carve};
use session_runner::maze::search::Search;
use session_runner::maze::{Maze, Rng};

fn any_generator() -> impl Strategy<Value = Generator> {
    prop::sample::select(vec![Generator::Walk, Generator::Kruskal])
}

/// Each cell's distance from the start, found without the searches under test.
fn distances(maze: &Maze) -> Vec<usize> {
    let mut distances = vec![usize::MAX; maze.cells()];
    let mut layer = vec![Maze::START];
    for distance in 0.. {
        layer.retain(|&cell| {
            distances[cell] == usize::MAX && {
                distances[cell] = distance;
                true
            }
        });
        layer = layer.iter().flat_map(|&cell| maze.neighbours(cell)).collect();
        if layer.is_empty() {
            break;
        }
    }
    distances
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_maze_is_connected_and_symmetric(generator in any_generator(), rows in 1..25usize, cols in 1..25usize, seed: u64) {
        let maze = generator.generate(rows, cols, seed);
        prop_assert!(!distances(&maze).contains(&usize::MAX));
        for (cell, mut neighbours) in maze.adjacency().enumerate() {
            prop_assert!(neighbours.all(|other| maze.neighbours(other).any(|back| back == cell)));
        }
        prop_assert_eq!(maze.doors().count() + maze.walls().count(), 2 * rows * cols - rows - cols);
        prop_assert!(generator == Generator::Walk || maze.doors().count() == rows * cols - 1);
    }

    #[test]
    fn bfs_is_shortest_and_every_way_can_be_walked(generator in any_generator(), rows in 1..25usize, cols in 1..25usize, seed: u64) {
        let maze = generator.generate(rows, cols, seed);
        let shortest = Search::Bfs.run(&maze).moves();
        prop_assert_eq!(shortest, distances(&maze)[maze.goal()]);
        for search in [Search::Dfs, Search::Bfs, Search::Greedy, Search::Backtracking] {
            let way = search.run(&maze).way();
            prop_assert!(way.len() > shortest);
            prop_assert_eq!((way[0], way[way.len() - 1]), (Maze::START, maze.goal()));
            prop_assert!(way.windows(2).all(|step| maze.neighbours(step[0]).any(|next| next == step[1])));
        }
    }

    #[test]
    fn the_extra_doors_are_those_of_a_plain_list(rows in 1..45usize, cols in 1..45usize, seed: u64) {
        let (mut carved, mut rng) = (Maze::walled(rows, cols), Rng::new(seed));
        carve(&mut carved, &mut rng);
        let mut walls: Vec<_> = carved.walls().collect();
        for _ in 0..(rows * cols / 8).min(walls.len()) {
            walls.remove(rng.below(walls.len()));
        }
        prop_assert_eq!(Generator::Walk.generate(rows, cols, seed).walls().collect::<Vec<_>>(), walls);
    }
}

#[test]
fn the_reference_values_hold() {
    let mut rng = Rng::new(2026 + (1 << 31));
    assert_eq!([(); 4].map(|()| rng.step()), [2920, 11958, 2587, 5582]);
    for (generator, rows, cols, seed, doors, figures) in [
        (Generator::Walk, 6, 10, 335, 66, [(40, 51), (16, 58), (18, 24)]),
        (Generator::Kruskal, 10, 15, 1234, 149, [(39, 116), (39, 142), (39, 89)]),
        (Generator::Walk, 200, 300, 1234, 67499, [(4754, 9629), (630, 59990), (760, 1269)]),
        (Generator::Kruskal, 200, 300, 1234, 59999, [(1302, 41888), (1302, 51920), (1302, 12067)]),
    ] {
        let maze = generator.generate(rows, cols, seed);
        let found = [Search::Dfs, Search::Bfs, Search::Greedy].map(|search| search.run(&maze));
        assert_eq!(
            (maze.doors().count(), found.map(|found| (found.moves(), found.reached_count()))),
            (doors, figures)
        );
    }
}
