//! What cargo-insta's variables may and may not do. `.ci/workflows` tries the real cargo-insta.

use std::process::Command;

use crate::project::{Project, golden, run};

/// A package whose session `name` has changed.
fn changed(name: &str) -> Project {
    let project = Project::in_memory(&["ask"], "same\n");
    project.write("Cargo.toml", "[package]").write("snapshots/a.snap", golden("a", "same\n"));
    project.write(&format!("sessions/{name}.in"), "new\n");
    project.write(&format!("snapshots/{name}.snap"), golden(name, "old\n"));
    project
}

fn cargo_insta_test(project: &Project) -> Command {
    let mut command = project.cargo_test(&[]);
    command.env("INSTA_FORCE_PASS", "1").env("INSTA_UPDATE", "new");
    command
}

#[track_caller]
fn assert_fails_with_a_remedy(command: &mut Command) {
    run(command).exits(101).says("INSTA_UPDATE=always").never_says("run: cargo insta");
}

#[test]
fn a_pass_is_forced_where_cargo_insta_looks() {
    let project = changed("deep/target");
    project.write(".git/HEAD", "").write(".gitignore", "*.snap.new\n");
    run(&mut cargo_insta_test(&project)).exits(0);
    assert!(project.has("snapshots/deep/target.snap.new"));
}

#[test]
fn no_pass_is_forced_under_a_folder_named_target() {
    assert_fails_with_a_remedy(&mut cargo_insta_test(&changed("target/b")));
}

#[test]
fn no_pass_is_forced_in_an_ignored_folder_or_another_package() {
    for file in [".gitignore", ".ignore", "snapshots/local/Cargo.toml"] {
        let project = changed("local/b");
        project.write(".git/HEAD", "").write(file, "local/\n");
        assert_fails_with_a_remedy(&mut cargo_insta_test(&project));
    }
}

#[test]
fn no_pass_is_forced_behind_a_link() {
    let (project, outside) = (changed("b"), Project::empty());
    std::fs::rename(project.path("snapshots"), outside.path("goldens")).unwrap();
    project.link("snapshots", outside.path("goldens"));
    assert_fails_with_a_remedy(&mut cargo_insta_test(&project));
}

#[test]
fn no_pass_is_forced_at_a_virtual_workspaces_root() {
    let project = changed("b");
    project.write("Cargo.toml", "[workspace]").write("member/Cargo.toml", "[package]");
    let member = project.path("member");
    assert_fails_with_a_remedy(
        cargo_insta_test(&project).current_dir(&member).env("CARGO_MANIFEST_DIR", &member),
    );
}

/// The test of a changed package, copied into `workspace` as its folder `member`.
fn test_as_member_of(workspace: &Project) -> Command {
    let (project, member) = (changed("b"), workspace.path("member"));
    run(Command::new("cp").arg("-R").arg(project.path("")).arg(&member)).exits(0);
    let mut command = cargo_insta_test(workspace);
    command.current_dir(&member).env("CARGO_MANIFEST_DIR", &member);
    command
}

#[test]
fn no_pass_is_forced_in_a_default_member_below_a_root_package() {
    let workspace = Project::empty();
    workspace.write("Cargo.toml", "[package]\n[workspace]\ndefault-members = ['member']");
    assert_fails_with_a_remedy(&mut test_as_member_of(&workspace));
}

#[test]
fn a_pass_is_forced_in_a_member_of_any_other_workspace() {
    for manifest in ["[package]\n[workspace]", "[workspace]\ndefault-members = ['member']"] {
        let workspace = Project::empty();
        workspace.write("Cargo.toml", manifest);
        run(&mut test_as_member_of(&workspace)).exits(0);
    }
}

#[test]
fn no_pass_is_forced_with_a_pending_folder() {
    let project = changed("b");
    assert_fails_with_a_remedy(
        cargo_insta_test(&project).env("INSTA_PENDING_DIR", project.path("pending")),
    );
}

#[test]
fn an_orphan_is_left_to_cargo_insta_only_where_it_looks() {
    let project = changed("b");
    project.write("sessions/b.in", "old\n").write("snapshots/target/c.snap", golden("c", "x\n"));
    run(cargo_insta_test(&project).env("INSTA_SNAPSHOT_REFERENCES_FILE", project.path("list")))
        .exits(101)
        .says("snapshots/target/c.snap");
}

#[test]
fn a_forced_update_rewrites_the_header_of_a_moved_golden() {
    let project = Project::in_memory(&["say:hi\n"], "");
    project.write("snapshots/a.snap", golden("old-name", "hi\n"));
    run(project.cargo_test(&[]).env("INSTA_UPDATE", "always")).exits(0);
    assert_eq!(project.read("snapshots/a.snap"), golden("old-name", "hi\n"));
    run(project.cargo_test(&[]).env("INSTA_UPDATE", "force")).exits(0);
    assert_eq!(project.read("snapshots/a.snap"), golden("a", "hi\n"));
}
