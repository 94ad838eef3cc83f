//! Short goldens in use: their size, `show --frames`, and reports that tell a difference once.

use crate::project::{Project, assert_message};

/// A title with a counter beside it, and a coloured list that scrolls.
const LIST: &str = r#"stty -icanon -echo; read -r title <title; mapfile -t -O 1 words <words
for ((top = 1; ; top++)); do
  printf '\e[H\e[J\e[1;38;5;253;48;5;17m%-40s%d\e[m\n' "$title" $top
  for ((row = top; row < top + 20; row++)); do printf '\e[32m%3d\e[m %s of a long list\n' $row "${words[row]}"; done
  read -n1; done"#;

fn list(edition: u8) -> Project {
    let project = Project::pressing(&["bash", "-c", LIST], &"j\n".repeat(10));
    let words: String = (1..40).map(|row| format!("crate{row} apple\n")).collect();
    project.write("title", "Fruit").write("words", words.replace("crate25 apple", "crate25 lemon"));
    project.with_config(&format!("edition = {edition}")).accepted()
}

#[test]
fn a_golden_is_short_and_every_frame_can_be_shown_whole() {
    let [first, second] = [1, 2].map(list);
    let [long, short] = [&first, &second].map(|project| project.read("snapshots/a.snap"));
    assert!(3 * short.len() < long.len(), "{short}");
    assert!(long.ends_with(&second.run(&["show", "a", "--frames"]).exits(0).stdout));

    second.write("title", "Vegetables").run_with("INSTA_UPDATE", "always", &[]).exits(0);
    let renamed = second.read("snapshots/a.snap");
    assert_eq!(short.lines().count(), renamed.lines().count());
    assert_eq!(short.lines().zip(renamed.lines()).filter(|(old, new)| old != new).count(), 2);

    let idle = Project::pressing(&["sh", "-c", "echo hi; stty -echo -icanon; cat >/dev/null"], "x");
    idle.run(&["show", "a", "--frames"]).exits(0).says("⟦keys x⟧\nhi\n").never_says("no change");
}

#[test]
fn a_changed_word_is_told_once_on_one_screen() {
    for edition in [1, 2] {
        let project = list(edition);
        for (file, old, new, name, later) in [
            ("title", "Fruit", "Fruits", "a.keys\n", "the same in 10 later steps"),
            ("words", "lemon", "melon", "a.keys:5", "the same in 5 later steps"),
            ("words", "apple", "pear", "a.keys\n", "the same in 19 more lines and 10 later steps"),
        ] {
            let before = project.read(file);
            let report =
                project.edit(file, old, new).run(&[]).exits(1).says(name).says(later).steady();
            assert!(report.lines().count() <= 24, "{report}");
            if (edition, old) == (2, "lemon") {
                assert_message("changed_word", report.split("\n0 passed").next().unwrap());
                project
                    .run_typing("s\n", &["review"])
                    .says("crate6 apple")
                    .says("in 5 later steps");
                project.run(&["--format", "html"]).exits(1).says("crate30").never_says("were rows");
            }
            project.write(file, before);
        }
    }
}

#[test]
fn no_edit_of_a_short_golden_passes_even_if_its_frames_stay_the_same() {
    let project = list(2);
    let golden = project.read("snapshots/a.snap");
    for (old, new, said) in [
        ("\"Fruit 1\"", "\"Other\"", "Other"),
        ("were rows 3-21", "were rows 3-4000000000", "4000000000"),
        ("⟦row 21⟧", "<<<<<<< ours\n⟦row 21⟧", "merge-conflict markers"),
        (", edition 2", "", "the golden is of edition 1"),
    ] {
        assert!(golden.contains(old), "{golden}");
        project
            .write("snapshots/a.snap", golden.replacen(old, new, 1))
            .run(&[])
            .exits(1)
            .says(said);
    }
    project.write("snapshots/a.snap", golden.replace('\n', "\r\n")).run(&[]).exits(0);
}

#[test]
fn another_program_is_held_to_whole_frames() {
    let project = list(2);
    let port = LIST.replace("a long", "A   long");
    project.run(&["--", "bash", "-c", &port]).exits(1);
    project.run(&["--ignore", "space,case", "--", "bash", "-c", &port]).exits(0);
    let wrong = port.replace("list", "lost");
    project.run(&["--ignore", "space,case", "--", "bash", "-c", &wrong]).exits(1).says("lost");
}
