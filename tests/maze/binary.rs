//! The `maze` binary on real streams and files.

use std::process::Stdio;

use crate::{maze, with_input};

#[test]
fn piped_input_gives_one_screen_however_it_was_saved() {
    assert_eq!(with_input(b"\xef\xbb\xbf5\r\n6").stdout, with_input(b"5\n6\n").stdout);
}

#[test]
fn invalid_utf8_is_a_bad_answer() {
    let played = with_input(b"\xff\n2\n\xff\n");
    let screen = String::from_utf8_lossy(&played.stdout);
    assert!(
        played.status.success()
            && screen.contains("Pick a number")
            && screen.contains("Stopped at \u{fffd}")
    );
}

#[test]
fn a_line_may_have_16_mib_and_no_more() {
    let line = |length: usize| with_input(&[&vec![b'x'; length][..], b"\r\n6\n"].concat());
    let (longest, too_long) = (line(16 << 20), line((16 << 20) + 1));
    assert!(longest.status.success() && longest.stdout.ends_with(b"choice> 6\nBye.\n"));
    assert_eq!(String::from_utf8_lossy(&longest.stdout).matches("Pick a number").count(), 1);
    assert_eq!(too_long.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&too_long.stderr).contains("over 16 MiB"));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    for args in ["", "draw", "draw --rows 900 --cols 900 --format png"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = maze(args).stdin(Stdio::null()).stdout(writer).output().unwrap();
        assert_eq!((ended.status.code(), ended.stderr), (Some(0), Vec::new()), "{args}");
    }
}

#[test]
fn out_follows_its_extension_and_a_refusal_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let draw = |args: &str| {
        maze(&format!("draw {args}")).current_dir(&folder).output().unwrap().status.code()
    };
    let starts = |file: &str, start: &[u8]| {
        std::fs::read(folder.path().join(file)).unwrap().starts_with(start)
    };
    for (file, start) in
        [("a.PNG", &b"\x89PNG"[..]), ("a.svg", b"<svg"), ("a.json", b"{"), ("a.txt", b"###")]
    {
        assert_eq!(draw(&format!("--out {file}")), Some(0));
        assert!(starts(file, start), "{file}");
    }
    assert_eq!(
        [
            draw("--rows 5000 --cols 5000 --out a.PNG"),
            draw("--out ."),
            draw("--format json --out a.svg")
        ],
        [Some(2), Some(1), Some(0)]
    );
    assert!(starts("a.PNG", b"\x89PNG") && starts("a.svg", b"{"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 4);
}
