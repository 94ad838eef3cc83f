//! Pictures of sessions. `tests/browser` looks at the SVG in real browsers.

use serde_json::Value;

use crate::project::Project;

const GREETER: &str = r#"printf '\033]2;<b>&\007Password: '; stty -echo; read word; stty echo
printf '\n漢 \033[1;31mtook 12 ms\033[m ⟦</svg>]]>\n'; read go; sleep 100; echo late; read end"#;
const GREETER_KEYS: &str = "hunter2<Enter>\ngo<Enter><wait 10ms>\n<wait 1h>\n<wait 2s>\n";

fn greeter(keys: &str) -> Project {
    Project::pressing(&["sh", "-c", GREETER], keys)
        .with_config(r"filters = [{ pattern = '\d+ ms', replace = '[time]' }]")
}

fn picture(project: &Project, options: &[&str]) -> String {
    project.run(&[&["show", "a", "--format"], options].concat()).exits(0).stdout
}

fn texts_in(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    assert!(document.descendants().all(|node| !node.has_tag_name("script")));
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap().to_owned()).collect()
}

/// Gives the time and the data of each event of one kind.
fn events_in(cast: &str, kind: &str) -> Vec<(f64, String)> {
    let events = cast
        .lines()
        .skip(1)
        .map(|line| serde_json::from_str::<(f64, String, String)>(line).unwrap());
    events.filter(|event| event.1 == kind).map(|(time, _, data)| (time, data)).collect()
}

#[test]
fn a_picture_has_what_the_golden_has_and_the_same_bytes_each_time() {
    for project in Project::with_both_waiters(|| greeter("hunter2<Enter>")) {
        for format in ["svg", "cast"] {
            let drawn = picture(&project, &[format]);
            assert!(drawn.contains("took [time]") && drawn.contains("secret"), "{drawn}");
            assert!(!drawn.contains("hunter") && !drawn.contains("12 ms"), "{drawn}");
            assert_eq!(picture(&project, &[format]), drawn);
        }
        let texts = texts_in(&picture(&project, &["svg"]));
        for text in ["<b>&", "漢", "⟦", "</svg>]]>", "<secret><Enter>"] {
            assert!(texts.iter().any(|it| it == text), "{text} in {texts:?}");
        }
    }
    assert!(!picture(&greeter("hunter2<Enter>").in_edition_1(), &["svg"]).contains("hunter"));
}

#[test]
fn the_pace_is_the_programs_within_what_can_be_read() {
    let cast = picture(&greeter(GREETER_KEYS), &["cast"]);
    let header: Value = serde_json::from_str(cast.lines().next().unwrap()).unwrap();
    assert_eq!(header, serde_json::json!({ "version": 2, "width": 80, "height": 24 }));
    let times: Vec<f64> = events_in(&cast, "o").into_iter().map(|(time, _)| time).collect();
    assert_eq!(times, [0.0, 1.0, 1.5, 4.5, 6.5, 9.5]);
    assert!(picture(&greeter(GREETER_KEYS), &["svg"]).contains("animation:play 9500ms"));
}

#[test]
fn one_step_is_drawn_alone_and_stands_still() {
    let project = greeter(GREETER_KEYS);
    let [start, late] = ["0", "3"].map(|step| picture(&project, &["svg", "--step", step]));
    assert_eq!(texts_in(&start), ["Password:", "<b>&"]);
    assert!(texts_in(&late).contains(&"late".into()) && !late.contains("animation"));
    project.run(&["show", "a", "--format=svg", "--step=5"]).exits(2).says("a number from 0 to 4");
}

#[test]
fn a_broken_session_gives_no_picture_and_no_file_of_the_corpus_is_replaced() {
    let project = greeter("<expect \"nothing\">");
    project.write("old.svg", "old");
    project.run(&["show", "a", "--format=svg", "--out=old.svg"]).exits(1).says("Password:");
    assert_eq!(project.read("old.svg"), "old");
    assert_eq!(project.run(&["show", "a", "--format=cast"]).exits(1).stdout, "");
    project.run(&["show", "a", "--format=svg", "--out=sessions/a.keys"]).exits(2);
}

#[test]
fn a_session_of_lines_stops_at_each_prompt_and_shows_no_mark() {
    let script =
        r"printf 'a\tb? '; read x; printf '\033[32mgot\033[m %s\nmore? ' $x; read y; exit 3";
    let project = Project::shell(script, "one\n");
    let step = |number: &str| texts_in(&picture(&project, &["svg", "--step", number]));
    assert_eq!(step("0"), ["a", "b?"]);
    assert_eq!(step("1"), ["a", "b? one", "got", "one", "more?", "one"]);

    let redrawing = r"printf 'title\nold? '; read x; printf '\033[2H\033[Jnew? '; read y";
    let project = Project::shell(redrawing, "one\n").with_config("screen = '20x5'");
    assert_eq!(texts_in(&picture(&project, &["svg", "--step", "1"])), ["title", "new?", "one"]);
}

/// The runner's own terminal plays the cast, and must show what it showed of the program.
#[test]
fn a_cast_of_random_frames_gives_the_same_frames_again() {
    const FRAMES: usize = 40;
    const PLAYER: &str =
        "stty raw -echo; n=0; while cat $n.txt; do head -c1 >/dev/null; n=$((n + 1)); done";
    let playing = |frames: &[String]| {
        let project = Project::pressing(&["sh", "-c", PLAYER], &"<Space>\n".repeat(FRAMES - 1));
        for (number, frame) in frames.iter().enumerate() {
            project.write(&format!("{number}.txt"), frame);
        }
        project.with_config("screen = '12x4'")
    };
    let looks = ["0", "0", "0;1;31", "0;7", "0;44", "0;38;5;99;48;2;1;2;3", "0;3;4;9", "0;53"];
    let texts = ["a", "b c", " ", "漢", "e\u{301}", "─", "⟦", "\x1b[K", "\x1b[?25l", "\x1b[?25h"];
    let mut random = fastrand::Rng::with_seed(7);
    let mut piece = || {
        let [look, text] = [&looks[..], &texts].map(|all| all[random.usize(..all.len())]);
        format!("\x1b[{};{}H\x1b[{look}m{text}", random.usize(1..=4), random.usize(1..=9))
    };
    let frames: Vec<String> = (0..FRAMES).map(|_| (0..3).map(|_| piece()).collect()).collect();
    let original = playing(&frames);
    let cast = picture(&original, &["cast"]);
    let replay = playing(&Vec::from_iter(events_in(&cast, "o").into_iter().map(|(_, data)| data)));
    let [original, replay] =
        [original, replay].map(|it| it.run(&["show", "a", "--frames"]).exits(0).stdout);
    assert_eq!(replay, original);
}

#[test]
fn a_cast_follows_a_resize_and_leaves_the_settings_of_a_terminal_alone() {
    let script = r"printf '\033]52;c;aGk=\007\033]11;#102030\007\033]8;;http://a\007hi'; read x";
    let cast = picture(&Project::pressing(&["sh", "-c", script], "<resize 30x5>"), &["cast"]);
    assert_eq!(events_in(&cast, "r"), [(1.0, "30x5".to_owned())]);
    assert!(cast.contains("48;2;16;32;48m") && !cast.contains(r"\u001b]"), "{cast}");
}
