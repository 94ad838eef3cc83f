//! The wizard, tested in code. Run it with `cargo test --example wizard-in-code`.
#![cfg(all(test, target_os = "linux"))]

use session_runner::Terminal;

#[test]
fn creates_a_project() {
    let mut wizard = Terminal::bin("wizard").start();
    wizard.type_text("my app\n");
    assert!(wizard.screen().contains("A name has no spaces."));
    wizard.type_text("demo\n");
    while !wizard.screen().contains("❯ GPL-3.0") {
        wizard.press("<Down>");
    }
    wizard.press("<Enter><Down><Space><Enter>y");
    assert_eq!(wizard.screen().row(5), "Created demo under the GPL-3.0 licence.");
    assert_eq!(wizard.finish().status(), 0);
}
