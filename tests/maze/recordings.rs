//! The goldens are the recorded screens, and the first two are the published ones.

use std::fs::{read_dir, read_to_string};

fn golden(name: &str) -> String {
    read_to_string(format!("snapshots/{name}.snap"))
        .unwrap()
        .splitn(3, "---\n")
        .nth(2)
        .unwrap()
        .to_owned()
}

#[test]
fn the_goldens_and_the_piped_binary_give_the_recorded_screens() {
    let recordings: Vec<_> =
        read_dir("tests/data/recorded").unwrap().map(|file| file.unwrap().path()).collect();
    assert_eq!(recordings.len(), 7);
    for path in recordings {
        let (name, screen) =
            (path.file_stem().unwrap().to_str().unwrap(), read_to_string(&path).unwrap());
        assert_eq!(golden(name), screen, "{name}");
        let played = crate::with_input(&std::fs::read(format!("sessions/{name}.in")).unwrap());
        assert_eq!(String::from_utf8(played.stdout).unwrap(), screen, "{name}");
    }
}

#[test]
fn with_spaces_squeezed_they_are_the_published_recordings() {
    let spaces = regex::Regex::new(" +").unwrap();
    for name in ["basic", "bad-input"] {
        let squeezed = spaces.replace_all(&golden(name), " ").into_owned();
        assert_eq!(
            squeezed,
            read_to_string(format!("tests/data/published/{name}.screen")).unwrap()
        );
    }
}
