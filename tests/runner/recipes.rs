//! The page of recipes shows the real files of `examples/recipes`, and its script works.

use crate::project::{Project, RUNNER, blocks_of, checkout, path_with, run};

fn copy_of_recipes() -> Project {
    let project = Project::empty();
    let recipes = checkout().join("examples/recipes/.");
    run(&mut project.command_of("cp".as_ref(), "cp", &["-R", recipes.to_str().unwrap(), "."]))
        .exits(0);
    project
}

#[test]
fn every_block_of_the_page_is_a_file_of_the_example() {
    let page = std::fs::read_to_string(checkout().join("docs/recipes.md")).unwrap();
    let files = copy_of_recipes().contents_of("");
    let blocks = blocks_of(&page);
    assert!(blocks.len() > 14);
    for (_, text) in blocks {
        assert!(files.values().any(|file| file.ends_with(text.as_bytes())), "{text}");
    }
}

#[test]
fn pairs_that_still_hold_get_their_goldens() {
    let project = copy_of_recipes();
    let golden = project.read("snapshots/pairs/small.snap");
    std::fs::remove_file(project.path("snapshots/pairs/small.snap")).unwrap();
    project.write("sessions/pairs/wrong.in", "1\n").write("sessions/pairs/wrong.out", "3\n");
    let mut script = project.command_of("sh".as_ref(), "sh", &["move-pairs.sh"]);
    run(script.env("PATH", path_with(&[RUNNER]))).exits(1).says("wrong.out differ");
    assert_eq!(project.read("snapshots/pairs/small.snap"), golden);
    assert!(!project.has("snapshots/pairs/wrong.snap"));
}
