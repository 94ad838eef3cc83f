//! A user's program, written against the tests as code that the third release added. Never edit it.

use std::time::Duration;

use session_runner::{Cell, Colour, Finished, Screen, Terminal, TerminalBuilder};

fn shell(script: &str) -> TerminalBuilder {
    Terminal::command(["sh", "-c"]).args([script]).size(60, 6).timeout(Duration::from_secs(60))
}

fn looks() {
    let drawn =
        r"\033]2;Inbox\007\033[1;31;48;2;1;2;3mred\033[m \033[2;3;4;5;7;9;38;5;200mall\033[m";
    let app = shell(&format!("printf '{drawn} '${{COLORTERM-unset}}; read -r line")).start();
    let screen: Screen = app.screen();
    assert_eq!((screen.text().trim_end(), screen.rows().len()), ("red all unset", 6));
    assert_eq!((screen.row(1).as_str(), screen.title().as_str()), ("red all unset", "Inbox"));
    assert!(screen.contains("all") && !screen.contains("none"));
    assert_eq!((screen.find("all"), screen.cursor()), (Some((6, 1)), Some((14, 1))));
    let Cell { text, foreground, background, bold, link, .. } = screen.cell(1, 1);
    assert_eq!((text.as_str(), bold, link), ("r", true, None));
    assert_eq!([foreground, background], [Colour::Red, Colour::Rgb(1, 2, 3)]);
    let Cell { foreground, dim, italic, underline, blink, reverse, strike, .. } = screen.cell(5, 1);
    assert_eq!(foreground, Colour::Numbered(200));
    assert!(dim && italic && underline && blink && reverse && strike);
    assert_eq!(
        shell(r"printf '\033[7mhi'; read -r line").start().screen().to_string(),
        "hi\n⟦row 1: reverse \"hi\"⟧\n⟦cursor in row 1, after \"hi\"⟧\n"
    );
}

fn input() {
    let modes = r"\033[?1000h\033[?1006h\033[?2004hSave\n";
    let mut app = Terminal::command(["sh", "codes.sh", modes]).max_steps(10).start();
    app.press("<Up>").type_text("<a>").paste("b").click("Save").click_at(9, 2).wait_for("9;2m");
    assert_eq!(
        app.screen().row(2),
        "^[[A<a>^[[200~b^[[201~^[[<0;3;1M^[[<0;3;1m^[[<0;9;2M^[[<0;9;2m"
    );
}

fn time() {
    let ticking = "while date +%T; do sleep 60; done & read -r line";
    let mut app = shell(ticking).clock_at("2024-02-29T23:59:58Z").pause(Duration::ZERO).start();
    assert_eq!(app.wait(Duration::from_secs(60)).screen().text().trim_end(), "23:59:58\n00:00:58");
    let random = shell("exec od -An -N4 -tx1 /dev/urandom").clock().seed(7).start();
    assert_eq!(random.screen().row(1), " dd 79 b3 90");
}

fn files() {
    let mut app = shell("echo $WHERE 12 ms 34 kB .; cat single.txt - >both.txt")
        .sandbox()
        .copy("fixtures/single.txt")
        .env("WHERE", "{sandbox}")
        .filter(r"\d+ ms", "[time]")
        .filter_keeping_width(r"\d+ kB", "[s]")
        .start();
    assert_eq!(app.screen().row(1), "[sandbox] [time] [s]   .");
    app.press("more<Enter><C-d>");
    assert_eq!(std::fs::read_to_string(app.sandbox().join("both.txt")).unwrap(), "single\nmore\n");
}

fn ends() {
    let crash = r"printf '> '; read -r line; stty -echo; printf 'Traceback (most recent call last):\n  x\nOops\n'; exit 3";
    let finished: Finished =
        shell(crash).prompt("> ").expect_crash().start().press("<CR>").finish();
    assert_eq!((finished.status(), finished.left_broken()), (3, vec!["no echo"]));
}

fn main() {
    let _: fn(&str) -> TerminalBuilder = Terminal::bin;
    looks();
    input();
    time();
    files();
    ends();
    println!("all calls work");
}
