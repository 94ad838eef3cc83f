//! The report in Markdown, as a parser of CommonMark reads it.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::project::{Project, assert_message, golden};

const LIMIT_OF_A_COMMENT: usize = 65_536;

/// Gives all that is code, and all that is not.
fn code_and_prose_of(markdown: &str) -> (String, String) {
    let (mut code, mut prose, mut is_in_block) = (String::new(), String::new(), false);
    for event in Parser::new_ext(markdown, Options::all()) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_in_block = true,
            Event::End(TagEnd::CodeBlock) => is_in_block = false,
            Event::Text(text) if is_in_block => code += &text,
            Event::Code(text) => code += &format!("{text}\n"),
            other => prose += &format!("{other:?}\n"),
        }
    }
    (code, prose)
}

fn printing_files() -> Project {
    let project = Project::shell(r#"read name; cat "$name.txt""#, "a\n");
    project.write("a.txt", "one\n");
    project
}

#[test]
fn a_report_has_the_counts_and_each_failure() {
    let project = printing_files().with_session("b", "a\n").with_session("c", "c\n");
    project.write("c.txt", "same\n");
    let project = project.accepted();
    project.run(&["--format", "markdown"]).exits(0).says("## All sessions pass\n\n3 passed");
    project.write("a.txt", "two\n").write("snapshots/gone.snap", golden("gone", "x\n"));
    project.run(&["--format", "markdown", "--out", "report.md"]).exits(1).says("2 changed");
    assert_message("markdown", &project.read("report.md"));
}

#[test]
fn what_a_user_or_a_program_wrote_stays_in_code() {
    let hostile = [
        "```",
        "````` EVIL",
        "~~~",
        "</details><b>EVIL</b>",
        "@EVIL #1 [a](b)",
        "`EVIL`",
        "\x1b[2JEVIL\r```",
    ];
    let project = printing_files();
    project.write("a.txt", hostile.join("\n") + "\n");
    for name in ["`EVIL", "EVIL `` *b* <i>|`", " EVIL _a_ "] {
        project.write(&format!("sessions/{name}.in"), "``` EVIL `\n");
    }
    let (code, prose) = code_and_prose_of(&project.run(&["--format", "markdown"]).exits(1).stdout);
    assert!(!prose.contains("EVIL") && !prose.contains("Html"), "{prose}");
    for text in &hostile[..6] {
        assert!(code.contains(&format!("\n+{text}\n")), "{text} in {code}");
    }
    assert!(code.contains("EVIL `` *b* <i>|`\n") && !code.contains('\x1b'), "{code}");

    // A line that has not changed stands behind a space, where a short fence would end at it.
    let project = printing_files();
    project.write("a.txt", "`````\nold\nEVIL\n");
    let project = project.accepted();
    project.edit("a.txt", "old", "new");
    let (code, prose) = code_and_prose_of(&project.run(&["--format", "markdown"]).exits(1).stdout);
    assert!(code.contains(" `````\n-old\n+new\n EVIL\n"), "{prose}");

    project.configure("unknown_EVIL = '```'");
    let (code, prose) = code_and_prose_of(&project.run(&["--format", "markdown"]).exits(2).stdout);
    assert!(code.contains("unknown_EVIL") && prose.contains("did not finish"), "{prose}");
}

#[test]
fn a_report_fits_in_a_comment_and_accounts_for_every_failure() {
    let project = printing_files();
    for number in 0..60 {
        let name = format!("{}{number}", "é".repeat(100));
        project.write(
            &format!("{number}.txt"),
            format!("{number}{}\n", "漢`".repeat(number * 9)).repeat(99),
        );
        project.write(&format!("sessions/{name}.in"), format!("{number}\n"));
    }
    project.write("sessions/z.in", b"\xff\n");
    let report = project.run(&["--format", "markdown"]).exits(1).stdout;
    assert!(
        (LIMIT_OF_A_COMMENT * 3 / 4..LIMIT_OF_A_COMMENT).contains(&report.len()),
        "{}",
        report.len()
    );
    let (_, prose) = code_and_prose_of(&report);
    assert!(prose.contains("more lines.") && prose.contains("Left out") && !prose.contains('漢'));
    assert!(report.find("### broken: `z`").unwrap() < report.find("### new").unwrap());
    let shown = report.matches("### new").count();
    assert!(report.contains(&format!("\n- {} new: ", 61 - shown)), "{report}");
}
