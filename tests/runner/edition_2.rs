//! What edition 2 sees that edition 1 cannot, and what it leaves out.

use crate::project::Project;

fn lines(script: &str, typed: &str) -> Project {
    Project::executable(&["bash", "-c", script], typed)
        .in_edition_1()
        .with_config("screen = '40x6'")
}

fn keys(script: &str, keys: &str) -> Project {
    Project::pressing(&["bash", "-c", script], keys)
        .in_edition_1()
        .with_config("screen = '40x6'\nstyles = false")
}

#[track_caller]
fn shown(project: &Project) -> String {
    project.run(&["show", "a"]).exits(0).stdout
}

/// The two goldens of edition 2, of runs that share one in edition 1.
#[track_caller]
fn told_apart(one: Project, other: Project) -> [String; 2] {
    assert_eq!(shown(&one), shown(&other));
    let goldens = [one, other].map(|project| shown(&project.in_edition_2()));
    assert_ne!(goldens[0], goldens[1]);
    goldens
}

#[test]
fn a_terminal_that_is_left_broken_is_named_and_warned_of() {
    for (harm, remedy, name) in [
        ("stty -icanon", "stty icanon", "raw mode"),
        ("stty -opost", "stty opost", "raw mode"),
        ("stty -echo", "stty echo", "no echo"),
        (r"printf '\e[?1049h'", r"printf '\e[?1049l'", "alternate screen"),
        (r"printf '\e[?25l'", r"printf '\e[?25h'", "hidden cursor"),
        (r"printf '\e[31m'", r"printf '\e[39m'", "colour or style set"),
        (r"printf '\e[2;3r'", r"printf '\e[r'", "scroll margins"),
        (r"printf '\e[?7l'", r"printf '\e[?7h'", "no line wrap"),
        (r"printf '\e[?1002h'", r"printf '\e[?1002l'", "mouse reporting"),
        (r"printf '\e[?2004h'", r"printf '\e[?2004l'", "bracketed paste"),
        (r"printf '\e[?1004h'", r"printf '\e[?1004l'", "focus reporting"),
        (r"printf '\e[>1u'", r"printf '\e[<u'", "kitty keyboard"),
        (r"printf '\e[=5u'", r"printf '\ec'", "kitty keyboard"),
        (r"printf '\e[>4;2m'", r"printf '\e[>m'", "modifyOtherKeys"),
    ] {
        for form in [lines, keys] {
            let [broken, tidy] = told_apart(form(harm, ""), form(&format!("{harm}; {remedy}"), ""));
            assert!(broken.ends_with(&format!("⟦terminal left broken: {name}⟧\n")), "{broken}");
            assert!(!tidy.contains("broken"), "{tidy}");
        }
    }
    let without_screen = Project::shell("stty -echo -icanon", "").in_edition_2().accepted();
    without_screen.run(&[]).exits(0).says("left the terminal broken: raw mode, no echo");
    let interrupted = keys(r"printf '\e[?25l'; exec cat", "<C-c>").in_edition_2();
    assert!(shown(&interrupted).ends_with("⟦signal INT⟧\n⟦terminal left broken: hidden cursor⟧\n"));
    let stopped = keys(r"stty raw; printf '\e[?1049h'; read", "").in_edition_2();
    assert!(!stopped.screen().contains("broken"));
}

#[test]
fn the_title_and_what_else_is_not_in_the_cells_are_told_when_they_change() {
    for (sequence, mark) in [
        (r"\e]2;My \x22app\x22\a", r#"⟦title "My \"app\""⟧"#),
        (r"\e]52;c;YQpi\a", r#"⟦clipboard "a⟦0a⟧b"⟧"#),
        (r"\e[6 q", r#"⟦cursor shape "steady bar"⟧"#),
        (r"\e]11;#102030\a", r##"⟦background colour "#102030"⟧"##),
        (r"\a\a", "⟦bell 2 times⟧"),
        (r"\e[?5h\e[?5l", "⟦flash⟧"),
    ] {
        let script = |sequence: &str| format!("read; printf '{sequence}'; read -p '> '; read");
        let [of_lines, _] =
            told_apart(lines(&script(sequence), "a\nb\nc"), lines(&script(""), "a\nb\nc"));
        assert_eq!(of_lines, format!("a\n{mark}\n> b\nc\n"));
        let steps = "<Enter>\n<Enter>";
        let [of_keys, _] = told_apart(keys(&script(sequence), steps), keys(&script(""), steps));
        assert_eq!(of_keys.matches(mark).count(), 1, "{of_keys}");
    }
    let restored = lines(r"printf '\e[22t\e]0;mine\a'; read; printf '\e[23t'", "a");
    assert_eq!(shown(&restored.in_edition_2()), "⟦title \"mine\"⟧\na\n⟦title reset⟧\n");
}

#[test]
fn a_link_is_noted_with_its_address_even_without_styles() {
    let link = |address: &str| {
        lines(&format!(r"printf 'see \e]8;;{address}\athe \e[1mdocs\e[m\e]8;;\a now\n'"), "")
    };
    let [golden, _] = told_apart(link("http://a/(1)"), link("http://b"));
    assert_eq!(golden, "see the docs now\n⟦row 1: link:http://a/%281%29 \"the docs\"⟧\n");
}

#[test]
fn a_session_of_lines_says_when_and_where_its_text_came() {
    let redraw =
        |row: u8| lines(&format!(r"printf 'a\nb\nc\n? '; read; printf '\e[{row};1H\e[JX\n'"), "y");
    let [golden, _] = told_apart(redraw(3), redraw(1));
    assert_eq!(golden, "a\nb\nc\n? y\n⟦redrawn from row 3⟧\nX\n");

    let early = lines(r"printf 'State: ok\n? '; read", "y");
    let late = lines(r"printf 'State:\n? '; read; printf '\e7\e[1;8Hok\e8'", "y");
    assert_eq!(told_apart(early, late)[1], "State:\n? y\n⟦redrawn from row 1⟧\nState: ok\n? y\n");

    let [early, late] =
        ["printf '? ok'; read -s; echo", "printf '? '; read -s; echo ok"].map(|it| lines(it, "y"));
    assert_eq!(told_apart(early, late), ["? ok⟦typed⟧\n", "? ⟦typed⟧ok\n"]);
}

#[test]
fn where_the_window_begins_is_marked() {
    let script = |blanks: usize| format!("seq 30; printf '{}'", r"\n".repeat(blanks));
    let [usual, further] = told_apart(lines(&script(0), ""), lines(&script(3), ""));
    assert!(usual.ends_with("\n30\n") && further.ends_with("\n30\n⟦4 blank rows below⟧\n"));
    let [usual, further] = told_apart(keys(&script(0), ""), keys(&script(3), ""));
    assert!(
        usual.ends_with("⟦25 rows scrolled away⟧\n")
            && further.ends_with("⟦28 rows scrolled away⟧\n")
    );
}

#[test]
fn keys_that_are_left_inside_a_step_are_counted() {
    let reads = |count: u8| keys(&format!("read -sn{count}"), "ab");
    assert!(told_apart(reads(1), reads(2))[0].ends_with("⟦1 key not read⟧\n"));
    let interrupts = |count: u8| {
        keys(&format!("stty -isig -icanon -echo; head -c{count} >/dev/null; stty sane"), "<C-c*2>")
    };
    assert!(told_apart(interrupts(1), interrupts(2))[0].ends_with("⟦1 key not read⟧\n"));
    // The second key must not slip in between the program's end and the news of it.
    let crowd = interrupts(1);
    (1..8).for_each(|number| _ = crowd.write(&format!("sessions/{number}.keys"), "<C-c*2>"));
    crowd.run(&["--repeat", "20", "--jobs", "8"]).exits(1).says("8 new");
    let lingers =
        keys("stty -icanon -echo; head -c1 >/dev/null; sleep 0.5; stty sane", "<wait 1s>abc");
    assert!(shown(&lingers.under_the_clock().in_edition_2()).ends_with("⟦2 keys not read⟧\n"));
}

#[test]
fn filters_see_only_the_programs_text_and_can_keep_its_width() {
    let script = r"printf '\e]2;job 77\a\n\e[1m123\e[m\n'";
    let project = Project::pressing(&["bash", "-c", script], "").in_edition_2();
    let golden = project.with_config(r"filters = [{ pattern = '\d+', replace = 'N' }]").screen();
    assert!(
        golden.ends_with(
            "\nN\n⟦row 2: bold \"N\"⟧\n⟦cursor in row 3, column 1⟧\n⟦title \"job N\"⟧\n"
        ),
        "{golden}"
    );

    let filter = r"filters = [{ pattern = '\d+ ms *', replace = '[time]', keep_width = true }]";
    let table =
        lines(r"printf '|%-9s|\n' '7 ms' '1234 ms'; echo '|1 ms|漢 22 ms'", "").with_config(filter);
    assert_eq!(table.screen(), "|[time]   |\n|[time]   |\n|[tim|漢 [time]\n");
}

#[test]
fn the_sandbox_has_one_length_and_is_hidden_in_a_box() {
    let script =
        r#"echo ${#PWD}; echo "in $PWD/file" | fold -w 16 | xargs -d '\n' printf '| %-16s |\n'"#;
    let project = lines(script, "").in_edition_2().with_config("sandbox = true");
    let golden = project.screen();
    assert_eq!(
        golden,
        "42\n| in [sandbox]     |\n|                  |\n| /fi              |\n| le               |\n"
    );
    let long = project.path("a-temporary-folder-with-a-long-name");
    std::fs::create_dir(&long).unwrap();
    for folder in [long.to_str().unwrap(), "/dev/shm"] {
        assert_eq!(project.run_with("TMPDIR", folder, &["show", "a"]).exits(0).stdout, golden);
    }
}

#[test]
fn the_screen_of_a_crash_has_no_notes_on_its_colours() {
    let script =
        r#"printf "\e[31mTraceback (most recent call last):\e[m\n  File a\nKeyError: 7\n""#;
    let project = Project::pressing(&["bash", "-c", script], "");
    project.run(&[]).exits(1).says("│ Traceback").never_says("⟦row 1");
}

#[test]
fn a_crash_becomes_a_golden_only_if_it_is_expected() {
    for report in [
        r"Traceback (most recent call last):\n  File a\nKeyError: 7",
        r"thread \x27w\x27 ($$) panicked at src/main.rs:3:5:\nKeyError: 7",
    ] {
        for (form, ending) in [(lines as fn(&str, &str) -> Project, "exit 1"), (keys, "true")] {
            let script = format!("printf \"{report}\\n\"; {ending}");
            form(&script, "").run(&[]).exits(1).says("new");
            let project = form(&script, "").in_edition_2();
            project
                .run_with("INSTA_UPDATE", "always", &[])
                .exits(1)
                .says("crashed: KeyError: 7")
                .says("expect_crash");
            assert!(!project.has("snapshots") || project.contents_of("snapshots").is_empty());
            project
                .with_config("expect_crash = true")
                .accepted()
                .run(&[])
                .exits(0)
                .never_says("warning");
        }
    }
    lines("echo 'Error: aborted at line 3'; read; exit 1", "a").in_edition_2().accepted();
}

#[test]
fn a_threads_number_does_not_decide_where_its_line_wraps() {
    let panic = |id: u32| {
        let script =
            format!(r#"echo "thread 'main' ({id}) panicked at src/bin/game.rs:3:5:"; exit 101"#);
        shown(&keys(&script, "").in_edition_2().with_config("expect_crash = true"))
    };
    assert_eq!(panic(7), panic(1_234_567));
    assert!(panic(7).contains("\nthread 'main' panicked at src/bin/game.r\ns:3:5:\n"));
}

#[test]
fn a_secret_is_not_in_the_golden_but_a_command_is() {
    let masked =
        r#"stty -echo -icanon; while [ -n "$(head -c1)" ]; do printf '*'; done; stty sane"#;
    let at_ticks = r#"stty -echo -icanon; until [ "$end" ]; do
        if read -rn1 -t 0.1 key; then [ "$key" ] && masks+='*' || end=1; else printf '\r%s' "$masks"; fi
        done; printf '\r%9s\r'; stty sane"#;
    for asking in ["read -sp 'Word: '", masked, at_ticks] {
        let project = keys(asking, "hun<lt>ter2<Enter>").in_edition_2().accepted();
        let golden = project.read("snapshots/a.snap");
        assert!(golden.contains("⟦keys <secret><Enter>⟧") && !golden.contains("ter2"), "{golden}");
        project.edit("snapshots/a.snap", "40x6", "40x7").run(&[]).exits(1).never_says("ter2");
        project.run(&["--format", "html"]).exits(1).never_says("ter2");
    }
    let undrawn = keys(&format!("echo Password:; {at_ticks}"), "hunter2<Enter>").under_the_clock();
    assert!(shown(&undrawn.in_edition_2()).contains("⟦keys <secret><Enter>⟧"));
    let unshown = keys("stty -echo -icanon; head -c3 >/dev/null; stty sane", "dd<Enter>");
    assert!(shown(&unshown.in_edition_2()).contains("⟦keys dd<Enter>⟧"));
}

#[test]
fn the_programs_time_is_in_the_report_and_not_in_the_golden() {
    let project = keys("read -sn1; cat word; read", "x").under_the_clock().in_edition_2();
    project.write("word", "one");
    let project = project.accepted().with_config("pause = '1.5s'");
    project.run(&[]).exits(0);
    project
        .write("word", "two")
        .run(&[])
        .exits(1)
        .says("after the keys `x`, 3s into the program's time");
}

#[test]
fn an_edition_is_inherited_and_an_unknown_one_asks_for_an_update() {
    let project = keys("true", "").in_edition_2();
    project
        .write("sessions/old/session.toml", "edition = 1")
        .write("sessions/old/b.keys", "")
        .write("sessions/new/c.keys", "");
    project.run(&["show", "b"]).exits(0).says("⟦screen 40x6⟧");
    project.run(&["show", "c"]).exits(0).says("⟦screen 40x6, edition 2⟧");
    project.write("sessions/old/session.toml", "a_later_key = 1\nedition = 4");
    project
        .run(&[])
        .exits(2)
        .says("old/session.toml:2: edition 4 is unknown")
        .says("update session-runner");
    for wrong in ["0", "'2'"] {
        project.write("sessions/old/session.toml", format!("edition = {wrong}"));
        project.run(&[]).exits(2).says("old/session.toml:1: `edition` must be 1, 2 or 3");
    }
}
