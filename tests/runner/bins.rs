//! `bin`: a cargo package's own binary, always freshly built.

use crate::project::{Project, run};

const GREET: &str = r#"fn main() {
    let unused = 0;
    let mut name = String::new();
    println!("I am {}. Who are you?", std::env::args().next().unwrap());
    std::io::stdin().read_line(&mut name).unwrap();
    assert!(name != "nobody\n", "no name");
    println!("Hello, {}.", name.trim());
}
"#;

fn add_package(project: &Project, folder: &str, name: &str) {
    let manifest = format!("[package]\nname = '{name}'\nedition = '2021'\n");
    project
        .write(&format!("{folder}Cargo.toml"), manifest)
        .write(&format!("{folder}src/main.rs"), GREET);
}

fn package() -> Project {
    let project = Project::empty().with_config("bin = 'greet-me'").with_session("a", "bob\n");
    add_package(&project, "", "greet-me");
    project
}

#[test]
fn an_old_binary_never_passes_wherever_cargo_builds() {
    let project = package();
    let golden = "I am greet-me. Who are you?\nbob\nHello, bob.\n";
    assert_eq!(project.screen(), golden, "the compiler's warning is no part of it");
    let project = project.accepted();
    project.edit("src/main.rs", "Hello", "Howdy");
    project.run_with("CARGO_TARGET_DIR", "elsewhere", &[]).exits(1).says("+Howdy, bob.");
    run(&mut project.cargo_test(&[])).exits(101).says("+Howdy, bob.");
}

#[test]
fn a_compile_error_is_shown_as_one() {
    let project = package();
    project.edit("src/main.rs", "name.trim()", "name.trmi()");
    let failed =
        project.run(&[]).exits(2).says("session.toml:1: `cargo build --bin greet-me` failed");
    failed
        .says("error[E0599]: no method named `trmi`")
        .says("src/main.rs:7")
        .never_says("\"reason\"");
    assert!(!project.has("snapshots"));
}

#[test]
fn a_panic_is_pointed_out_and_its_golden_is_the_same_on_every_run() {
    let project = package().in_edition_1().with_session("a", "nobody\n");
    project.run_with("RUST_BACKTRACE", "full", &[]).exits(1).says("the program panicked: no name");
    project.run_with("RUST_BACKTRACE", "1", &["accept"]).exits(0).says("panicked: no name");
    assert!(
        project.read("snapshots/a.snap").contains("\nthread 'main' panicked at src/main.rs:6:5:\n")
    );
    project.run(&["--repeat", "3"]).exits(0);

    // A filter that was written for the thread's id goes on working.
    project.write("sessions/session.toml", "command = ['target/debug/greet-me']\n");
    project.configure(r"filters = [{ pattern = 'main.( \(\d+\))?', replace = 'main (0)' }]");
    assert!(project.screen().contains("thread 'main (0) panicked"));
}

#[test]
fn a_quoted_panic_keeps_its_number() {
    let quote = "thread 'main' (77) panicked at a.rs:1:1:";
    assert_eq!(
        Project::executable(&["echo", quote], "").in_edition_1().screen(),
        format!("{quote}\n")
    );
}

#[test]
fn a_binary_is_found_anywhere_in_a_workspace_and_gets_the_features_that_it_needs() {
    let project = Project::empty().with_config("bin = 'extra'").with_session("a", "bob\n");
    add_package(&project, "", "top");
    add_package(&project, "tools/", "tools");
    project.write("Cargo.toml", project.read("Cargo.toml") + "[workspace]\nmembers = ['tools']\n");
    let extra = "[features]\nx = []\n[[bin]]\nname = 'extra'\npath = 'src/main.rs'\nrequired-features = ['x']\n";
    project.write("tools/Cargo.toml", project.read("tools/Cargo.toml") + extra);
    assert!(project.screen().starts_with("I am extra."));
    project.edit("sessions/session.toml", "extra", "exrta");
    project
        .run(&[])
        .exits(2)
        .says("session.toml:1: the cargo package has no binary `exrta`")
        .says("did you mean `extra`?");
}

#[test]
fn a_test_uses_the_binary_that_cargo_built_for_it_unless_that_may_be_stale() {
    let project = package();
    project.write("built", "#!/bin/sh\necho from cargo test\n").set_mode("built", 0o755);
    let test = || run(project.cargo_test(&[]).env("CARGO_BIN_EXE_greet-me", project.path("built")));
    test().says("+from cargo test");
    let manifest = project.read("Cargo.toml");
    let optional = "[features]\nx = []\n[[bin]]\nname = 'greet-me'\nrequired-features = ['x']\n";
    project.write("Cargo.toml", format!("{manifest}{optional}"));
    test().says("+Hello, bob.");
    project.write("Cargo.toml", manifest).configure("build = ['true']");
    test().says("+Hello, bob.");
}

#[test]
fn init_sets_up_a_binary_and_says_how_to_test_it_with_cargo() {
    let project = Project::empty();
    project.run(&["init", "--bin", "greet"]).exits(2).says("inside a cargo package");
    add_package(&project, "", "greet-me");
    project.run(&["init", "--bin", "greet_me"]).exits(2).says("did you mean `greet-me`?");
    assert!(!project.has("sessions"));
    project.run(&["init", "--bin", "greet-me"]).exits(0).says("Runner::default().check();");
    project.run_typing("ann\n", &["record", "first"]).exits(0).says("Hello, ann.");
    project.run(&[]).exits(0).says("the binary `greet-me`");
}

#[test]
fn only_one_program_can_be_named_in_a_table() {
    package()
        .with_config("command = ['x']")
        .run(&[])
        .exits(2)
        .says("`command` and `bin` are both set");
}

#[test]
fn under_nextest_another_sessions_build_never_stands_in_for_a_bin() {
    let project = package().with_session("b", "");
    let fake = "mkdir -p target/debug; cd target/debug; rm -f greet-me; echo echo fake >greet-me; chmod +x greet-me";
    project.configure("[session.b]\ncommand = ['target/debug/greet-me']");
    project.configure(&format!("build = ['sh', '-c', '{fake}']"));
    let built = project.path("target/debug/greet-me");
    let test = |name| {
        let mut test = project.cargo_test(&["--exact", name]);
        test.env("NEXTEST_RUN_ID", "one").env("TMPDIR", project.path(""));
        run(test.env("NEXTEST_BIN_EXE_greet-me", &built))
    };
    for _ in 0..2 {
        test("b").says("+fake");
        test("a").says("+Hello, bob.");
    }
}
