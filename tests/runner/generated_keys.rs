//! `explore --keys` and `compare --keys`: what they find, what they pass over, and what they never press.

use crate::project::Project;

/// A list that shrinks, with a page of help. It takes each read as one input, and logs it.
/// `$1` is more cases for it, which come first.
const LIST: &str = r#"usual=$(stty -g); stty raw -echo; items=3 page=list
leave() { stty "$usual"; printf '\e[?1000l'; exit "$1"; }
while :; do
    printf '\e[2J\e[H'
    if [ $page = help ]; then printf 'Manual\r\nb back'; else
        for ((n = 0; n < items; n++)); do printf 'crate %s\r\n' $n; done
        printf 'x remove  ? help  q quit'
    fi
    IFS= read -rn1 -d '' key; while read -t 0; do IFS= read -rn1 -d '' more; key+=$more; done
    printf '%q\n' "$key" >>"${LOG:-/dev/null}"
    eval "case \$page\$items:\$key in $1 esac"
    case $page:$key in
        *:q) leave 0 ;;
        *:$'\3') leave 130 ;;
        list:x) ((items > 0 && items--)) ;;
        list:\?) page=help ;;
        help:b) page=list ;;
    esac
done"#;

/// It has no session.
fn list_with(cases: &str) -> Project {
    let project = Project::empty().running(&["bash", "list.sh", cases]);
    project.write("list.sh", LIST).configure("screen = '40x6'");
    project
}

fn explore(project: &Project, more: &[&str]) -> crate::project::Run {
    project.run(&[&["explore", "--keys", "--runs", "24"], more].concat())
}

#[test]
fn a_correct_program_has_no_fault_and_its_new_screen_is_proposed() {
    let project = list_with("");
    let report = explore(&project, &["--save", "found"])
        .exits(0)
        .says("0 faults, 1 session with new screens");
    report
        .says("with its `confine`")
        .says("new screen: found/manual-back\n   1 │ `?`\n  then: Manual");
    assert_eq!(project.read("sessions/found/manual-back.keys"), "?\n");
    project.run(&["accept"]).exits(0);
    project.run(&[]).exits(0).says("1 passed");
    explore(&project, &[]).exits(0).says("0 faults, 0 sessions with new screens");
}

#[test]
fn each_kind_of_fault_is_reported_once_with_a_session_that_shows_it() {
    for (cases, said, keys) in [
        (r"list0:$'\e['[AB]) kill -SEGV $$ ;;", "killed by signal 11", "xxx"),
        (
            "list0:x) echo \"thread 'main' panicked at a.rs:1:2:\"; echo \"index $RANDOM\"; exit 101 ;;",
            "crashed: index",
            "xxxx",
        ),
        ("help*:q) exit 0 ;;", "left the terminal broken: raw mode, no echo", "?q"),
        ("help*:b) while :; do :; done ;;", "timed out", "?b"),
    ] {
        let project = list_with(cases).without_the_clock().with_config("timeout = 3");
        let report =
            explore(&project, &["--save", "found"]).exits(1).says(said).says(": 1 fault, ").stdout;
        let name = report.lines().find_map(|line| line.strip_prefix("fault: ")).unwrap();
        let saved = project.read(&format!("sessions/{name}.keys")).replace('\n', "");
        assert!(saved.starts_with(keys) && saved.len() <= "xxx<Down>".len(), "{saved}");
        project.run(&[name]).exits(1).says(said);
        assert_eq!(project.has(&format!("snapshots/{name}.snap.new")), said.contains("left"));
    }
}

#[test]
fn to_die_of_ctrl_c_is_no_fault() {
    for cases in [
        r"*:$'\3') kill -INT $$ ;;",
        r#"*:$'\3') stty "$usual"; printf 'Traceback (most recent call last):\n  x\nKeyboardInterrupt\n'; exit 1 ;;"#,
        r#"*:q) stty "$usual"; echo Aborted.; exit 1 ;;"#,
    ] {
        explore(&list_with(cases).without_the_clock(), &[]).exits(0).says("0 faults");
    }
}

#[test]
fn the_mouse_and_a_tiny_window_are_tried_and_the_seed_fixes_the_result() {
    let project =
        list_with(r"*:$'\e[M'*) kill -ABRT $$ ;; *) (($(tput lines) < 3)) && kill -BUS $$ ;;")
            .without_the_clock();
    explore(&project, &[]).exits(1).says("signal 7").says("`<resize ").never_says("signal 6");
    project.edit("list.sh", "items=3", r"items=3; printf '\e[?1000h';");
    let [one, several] = ["1", "4"]
        .map(|jobs| explore(&project, &["--jobs", jobs]).exits(1).says("signal 6").stdout);
    assert_eq!(one, several);
}

#[test]
fn a_forbidden_key_is_never_sent_even_from_the_corpus() {
    let project = list_with("").with_config("env.LOG = '{root}/log'\nwritable = ['log']");
    project.write("log", "");
    project.write("sessions/a.keys", "?\nb\nx\n");
    explore(&project, &["--never", "x<Enter>", "--never", "<resize>"]).exits(0);
    let log = project.read("log");
    let times = |key: &str| log.lines().filter(|line| *line == key).count();
    assert!(times("b") > 5);
    assert_eq!([times("x"), times(r"$'\r'")], [1, 0]);
    explore(&project, &["--never", "<Entr>"])
        .exits(2)
        .says("--never: unknown key")
        .says("`<Enter>`");
}

#[test]
fn a_login_of_the_corpus_is_replayed_as_it_is_written() {
    let project = list_with("list0:x) kill -SEGV $$ ;;").with_config("env.WORD = 'sesame'");
    project.edit(
        "list.sh",
        "usual=",
        "read -sp 'Password: ' word; [ \"$word\" = sesame ] || exit 1; usual=",
    );
    project
        .write("sessions/login.steps", "<env WORD><Enter>")
        .write("sessions/a.keys", "<include \"login\">\n<expect \"crate\">");
    explore(&project, &[]).exits(1).says("1 │ `<include \"login\">`").never_says("sesame");
}

#[test]
fn without_the_flag_it_is_named_and_nothing_is_pressed() {
    let project = list_with("").with_config("env.LOG = '{root}/log'");
    project.write("sessions/a.keys", "q").run(&["explore"]).exits(2).says("add --keys");
    assert!(!project.has("log"));
    project.run(&["explore", "--never", "x"]).exits(2).says("--keys");
    Project::maze(&["basic"]).run(&["explore", "--keys"]).exits(2).says("needs an executable");
    Project::pressing(&["true"], "")
        .run(&["explore", "--keys"])
        .exits(2)
        .says("before any key was pressed");
}

#[test]
fn compare_holds_two_versions_equal_or_gives_one_short_session() {
    let project = list_with("").without_the_clock();
    let compare = |cases| {
        project.run(&[
            "compare",
            "--generate=24",
            "--keys",
            "--save=d",
            "--",
            "bash",
            "list.sh",
            cases,
        ])
    };
    compare("").exits(0).says("agree on 0 sessions of the corpus and 24 generated");
    compare("list1:x) key= ;;")
        .exits(1)
        .says("differ in 1 way")
        .says("Shrunk to 1 step")
        .says("+crate 0");
    assert_eq!(project.read("sessions/d.keys"), "xxx\n");
}

#[test]
fn a_difference_is_not_put_down_to_keys_that_only_one_program_makes_look_secret() {
    let project = list_with("").without_the_clock();
    project.write("sessions/a.keys", "x\nx\n<Home>\n8\nx\nx\nb\n:\n<F5>\n");
    project
        .run(&["compare", "--", "bash", "list.sh", "list1:x) key= ;;"])
        .exits(1)
        .says("a.keys:5");
}
