//! Checks the sessions of docs/recipes.md. Run it with `cargo test --example recipes`.

fn main() {
    println!("Run this with `cargo test --example recipes`.");
}

#[test]
#[cfg(unix)]
fn recipes() {
    session_runner::Runner::default().root("examples/recipes").check();
}
