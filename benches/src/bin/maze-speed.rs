//! The maze's generators and bfs beside knossos and pathfinding; how they scale; their memory.

use knossos::maze::{Algorithm, Kruskal, OrthogonalMazeBuilder, RecursiveBacktracking};
use session_runner::maze::generate::{Generator, carve, open_extra_doors};
use session_runner::maze::search::Search;
use session_runner::maze::{Maze, Rng};
use session_runner_benches::{medians, peak_memory, project, release_binaries, time};

const SEED: u64 = 1234;

fn main() {
    // knossos recurses once for each cell.
    let peers = std::thread::Builder::new().stack_size(1 << 30).spawn(beside_peers);
    peers.expect("a thread starts").join().expect("the peers finish");
    scaling();
    memory();
}

fn knossos(side: usize, algorithm: impl Algorithm + 'static) -> f64 {
    time(|| {
        OrthogonalMazeBuilder::new().width(side).height(side).algorithm(Box::new(algorithm)).build()
    })
}

/// The times of the walk's two steps.
fn walk(side: usize) -> [f64; 2] {
    let mut maze = Maze::walled(side, side);
    let mut rng = Rng::new(SEED);
    [time(|| carve(&mut maze, &mut rng)), time(|| open_extra_doors(&mut maze, &mut rng))]
}

fn kruskal(side: usize) -> f64 {
    time(|| Generator::Kruskal.generate(side, side, SEED))
}

fn beside_peers() {
    let maze = Generator::Walk.generate(1000, 1000, SEED);
    let our_way = || Search::Bfs.run(&maze).way();
    let their_way = || {
        pathfinding::prelude::bfs(
            &Maze::START,
            |&cell| maze.neighbours(cell),
            |&cell| cell == maze.goal(),
        )
    };
    assert_eq!(their_way().map(|way| way.len()), Some(our_way().len()));

    let [carving, doors, backtracker, bfs, their_bfs] = medians(11, || {
        let [carving, doors] = walk(1000);
        [carving, doors, knossos(1000, RecursiveBacktracking), time(our_way), time(their_way)]
    });
    let [our_kruskal, their_kruskal] =
        medians(5, || [medians(5, || [kruskal(300)])[0], knossos(300, Kruskal)]);
    println!("| job | ours | peer | times faster |\n|---|---|---|---|");
    for (job, ours, peer) in [
        ("walk's carving, 1000 x 1000; knossos's recursive backtracker", carving, backtracker),
        ("bfs, 1000 x 1000; pathfinding's bfs", bfs, their_bfs),
        ("kruskal, 300 x 300; knossos's Kruskal", our_kruskal, their_kruskal),
    ] {
        println!("| {job} | {ours:.1} ms | {peer:.1} ms | {:.1} |", peer / ours);
    }
    println!("| walk's extra doors, 1000 x 1000 | {doors:.1} ms | none | |");
}

fn scaling() {
    let measure = |side: usize, rounds: usize| {
        let maze = Generator::Walk.generate(side, side, SEED);
        medians(rounds, || {
            let [carving, doors] = walk(side);
            [carving, doors, kruskal(side), time(|| Search::Bfs.run(&maze).way())]
        })
    };
    let small = measure(316, 51);
    let medium = measure(1000, 11);
    let large = measure(3162, 5);
    println!("\n| job | 100,000 cells | 1 million | 10 million | growth |\n|---|---|---|---|---|");
    for (index, job) in ["carving", "extra doors", "kruskal", "bfs"].into_iter().enumerate() {
        let small = small[index];
        let medium = medium[index];
        let large = large[index];
        println!(
            "| {job} | {small:.2} ms | {medium:.1} ms | {large:.0} ms | {:.1}, {:.1} |",
            medium / small,
            large / medium
        );
    }
}

fn memory() {
    let maze = release_binaries().join("maze");
    println!("\n| `maze draw --search bfs --reached` | peak bytes a cell |\n|---|---|");
    for (rows, cols, generator, format) in [
        (1000, 1000, "walk", "text"),
        (1000, 1000, "kruskal", "svg"),
        (1000, 1000, "kruskal", "png"),
        (1000, 1000, "walk", "json"),
        (5000, 5000, "kruskal", "text"),
        (1, 25_000_000, "walk", "text"),
        (25_000_000, 1, "kruskal", "json"),
    ] {
        let case = format!("--rows {rows} --cols {cols} --generator {generator} --format {format}");
        let args: Vec<&str> =
            "draw --search bfs --reached".split(' ').chain(case.split(' ')).collect();
        println!(
            "| `{case}` | {:.1} |",
            peak_memory(&maze, &args, project()) / f64::from(rows * cols)
        );
    }
}
