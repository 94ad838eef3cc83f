//! What only edition 3 tells apart, and the queries that only it answers.

use crate::project::Project;

fn printing(output: &str) -> Project {
    Project::pressing(&["bash", "-c", &format!("printf %b '{output}'; read")], "")
}

#[test]
fn what_a_person_can_tell_apart_differs_and_edition_2_stays_as_it_was() {
    for (one, other, mark) in [
        (r"it\x92s", "its", "it\u{fffd}s"),
        (r"\e[53mab\e[mc", "abc", "overline \"ab\""),
        (r"\e#6ab", "ab", "double-width \"ab\""),
        (r"\e]12;red\a", r"\e]12;blue\a", "⟦cursor colour \"red\"⟧"),
        (r"\ePq#1!20~\e\\", r"\ePq#2!20~\e\\", "image-20x6-"),
        (r"\e_Ga=T,s=10,v=20;AAAA\e\\", r"\e_Ga=T,s=10,v=20;AAAB\e\\", "image-10x20-"),
        (r"\e]1337;File=inline=1;width=2:AAAA\a", "", "image-20x40-"),
    ] {
        let [one, other] = [one, other].map(printing);
        assert!(one.screen().contains(mark) && one.screen() != other.screen(), "{}", one.screen());
        assert_eq!(one.in_edition_2().screen(), other.in_edition_2().screen());
    }
}

#[test]
fn an_image_is_seen_without_styles_and_no_filter_changes_its_hash() {
    let project = printing(r"\e[53mab\ePq#1!20~\e\\");
    let frame = project
        .with_config("styles = false\nfilters = [{ pattern = '[0-9]', replace = 'N' }]")
        .screen();
    assert!(
        frame.contains("ab▒▒\n") && frame.contains("image-20x6-") && !frame.contains("overline"),
        "{frame}"
    );
}

#[test]
fn a_file_that_is_executable_says_so() {
    let project = Project::shell("echo a >a; echo b >b; chmod +x b", "");
    let project = project.with_config("sandbox = true\nfiles = ['*']");
    assert!(project.screen().ends_with("⟦file a⟧\na\n⟦file b⟧\n⟦executable⟧\nb\n"));
    assert!(!project.accepted().in_edition_2().screen().contains("executable"));
}

#[test]
fn the_window_has_a_size_in_pixels() {
    let Some(python) = crate::project::python() else { return };
    let script = "import fcntl, struct, termios\nwhile 1: input(struct.unpack('4H', fcntl.ioctl(0, termios.TIOCGWINSZ, bytes(8))))";
    let project = Project::pressing(&[&python, "-c", script], "<resize 50x10><Enter>");
    let frames = project.screen();
    assert!(
        frames.contains("(24, 80, 800, 480)") && frames.contains("(10, 50, 500, 200)"),
        "{frames}"
    );
    assert!(project.in_edition_2().screen().contains("(24, 80, 0, 0)"));
}
