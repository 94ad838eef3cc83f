//! `explore --keys` under the clock: inputs in the middle of work, events, and a selection that is left low.

use crate::project::{Project, Run};

/// `s` saves in two stages, the second short. It takes each read as one input, and `$1` is its faults,
/// as cases of the stage and of the input or the signal.
const SAVER: &str = r#"usual=$(stty -g); stty raw -echo; stage=idle
crash() { kill -SEGV $$; }
on() { printf '%s %q\n' $stage "$1" >>"${LOG:-/dev/null}"; eval "case \$stage:\$1 in $CASES esac"; }
CASES=$1; trap 'on resize' WINCH; trap 'on term; exit 1' TERM; trap 'on hangup; exit 1' HUP
while :; do
    printf '\e[2J\e[H%s\r\ns save  x drop  ? help  q quit' $stage
    limit=$((${ends:-0} - ${EPOCHREALTIME/./})); limit=$(printf -- '-t 0.%06d' $((limit > 0 ? limit : 1)))
    [ $stage = idle ] && limit=
    if IFS= read -rn1 -d '' $limit key; then
        while read -t 0; do IFS= read -rn1 -d '' more || break; key+=$more; done
        on "$key"
        case $stage:$key in
            *:q|*:$'\3') stty "$usual"; exit ;;
            idle:s) stage=writing ends=$((${EPOCHREALTIME/./} + 423000)) ;;
        esac
    elif [ $stage = writing ]; then stage=renaming ends=$((ends + 24000))
    else stage=idle; fi
done"#;

fn saver_with(cases: &str) -> Project {
    let project = Project::empty().running(&["bash", "saver.sh", cases]);
    project.write("saver.sh", SAVER).configure("screen = '40x4'");
    project
}

fn explore(project: &Project, runs: &str, more: &[&str]) -> Run {
    project.run(&[&["explore", "--keys", "--runs", runs], more].concat())
}

/// Gives the text of the session of the one fault, which must break when it is checked.
#[track_caller]
fn the_fault_of(project: &Project, runs: &str) -> String {
    let report = explore(project, runs, &["--save", "found"]).exits(1).stdout;
    let name = report.lines().find_map(|line| line.strip_prefix("fault: ")).unwrap();
    project.run(&[&format!("{name}.keys")]).exits(1).says("broken");
    project.read(&format!("sessions/{name}.keys"))
}

fn logged(project: Project) -> Project {
    project.write("log", "");
    project.with_config("env.LOG = '{root}/log'\nwritable = ['log']")
}

#[test]
fn a_key_is_aimed_at_a_short_stage_and_its_wait_is_made_round() {
    let found = the_fault_of(&saver_with("renaming:x) crash ;;"), "24");
    assert!(["s<wait 430ms>x\n", "s<wait 440ms>x\n"].contains(&found.as_str()), "{found}");
}

#[test]
fn a_wait_that_does_not_matter_is_taken_out() {
    assert_eq!(the_fault_of(&saver_with("*:x) crash ;;"), "4"), "x\n");
}

#[test]
fn each_event_is_tried_and_in_the_middle_of_work_too() {
    for (cases, runs, end) in [
        ("writing:term) crash ;;", "16", "<signal TERM>\n"),
        ("writing:resize) crash ;;", "16", "<resize"),
        ("idle:zq?) crash ;;", "8", "<burst \"zq<Enter>\">\n"),
        ("*:hangup) while :; do : $EPOCHREALTIME; done ;;", "8", "<hangup>\n"),
    ] {
        let found = the_fault_of(&saver_with(cases).with_config("timeout = 2"), runs);
        let is_short = found.lines().count() == 1;
        assert!(is_short && found.contains(end), "{found}");
    }
}

#[test]
fn a_service_is_killed_unless_that_is_forbidden() {
    let service = "[services.db]\ncommand = ['sh', '-c', 'echo $$ >$HOME/db; exec sleep inf']";
    let project = saver_with("*:x) [ -d /proc/$(<~/db)/fd/ ] || crash ;;").with_config(service);
    for kind in ["<service>", "<signal>"] {
        explore(&project, "8", &["--never", kind]).exits(0);
    }
    assert_eq!(the_fault_of(&project, "12").replace('\n', ""), "<signal KILL \"db\">x");
}

/// Tells whether the trace and the log have a hangup, a signal and a burst.
fn events_of(project: &Project) -> [bool; 3] {
    let trace = project.read("trace");
    [trace.contains("hang up"), trace.contains("signal: TERM"), project.read("log").contains("zq")]
}

#[test]
fn to_end_on_a_hangup_or_a_signal_is_no_fault() {
    let project = logged(saver_with("*:hangup) kill -ABRT $$ ;; writing:term) kill -PIPE $$ ;;"));
    explore(&project, "12", &["--trace", "trace"]).exits(0).says("0 faults");
    assert_eq!(events_of(&project), [true; 3]);
}

#[test]
fn each_kind_can_be_forbidden_and_compare_has_none() {
    let project = logged(saver_with(""));
    let never = ["--never", "<hangup><signal><burst>", "--never", "<wait>", "--trace", "trace"];
    explore(&project, "12", &never).exits(0);
    assert_eq!(events_of(&project), [false; 3]);
    assert!(!project.read("trace").contains("a length of time"));
    let compare =
        ["compare", "--keys", "--generate=8", "--trace=trace", "--", "bash", "saver.sh", ""];
    project.run(&compare).exits(0);
    assert_eq!(events_of(&project), [false; 3]);
}

#[test]
fn what_the_screen_offers_comes_first_and_a_short_search_says_so() {
    let project = logged(saver_with(""));
    explore(&project, "1", &["--never", "sx"])
        .exits(0)
        .says("Tried 1 session of ")
        .says(" steps, which reached 1 screen ")
        .says("too short to tell")
        .says("Raise --runs")
        .never_says("<x>");
    // The first run only starts the program.
    assert!(project.read("log").starts_with("idle term\nidle \\?\n"), "{}", project.read("log"));
    explore(&saver_with(r#"*) stty "$usual"; exit ;;"#), "1", &[])
        .says("<q>, which the first screen offers");
    explore(&project, "24", &[]).exits(0).never_says("too short");
}

#[test]
fn a_selection_is_pushed_low_and_left_there_while_rows_go() {
    let list = r#"stty raw -echo; all=(apples beans carrots dates eggs figs grapes herbs) at=0
    while :; do
        rows=(); for it in "${all[@]}"; do [[ $it == *"$wanted"* ]] && rows+=("$it"); done
        printf '\e[2J\e[H'; for n in "${!rows[@]}"; do ((n == at)) && printf '> '; printf '%s\r\n' ${rows[n]}; done
        [ "$typing" ] && printf '\e[10HOnly: %s' "$wanted" || printf '\e[10Hj down  k up  / filter  o open'
        IFS= read -rn1 -d '' key; while read -t 0; do read -rn1 -d '' _; key=; done
        case $typing:$key in
            1:[a-z]) wanted+=$key ;;
            1:[$'\r\n']) typing= ;;
            :/) typing=1 wanted= ;;
            :j) at=$((at + 1 < ${#rows[@]} ? at + 1 : ${#rows[@]} - 1)) ;;
            :k) at=0 ;;
            :o) ((at > 3 && ${#rows[@]} > 0 && at >= ${#rows[@]})) && kill -SEGV $$ ;;
        esac
    done"#;
    let project = Project::empty().running(&["bash", "-c", list]).with_config("screen = '40x10'");
    let found = the_fault_of(&project, "24").replace('\n', "");
    assert!(
        found.contains("jjjj") && found.contains('/') && found.ends_with("<Enter>o"),
        "{found}"
    );
}

#[test]
fn a_key_comes_while_the_program_is_loading() {
    let loader = r#"stty raw -echo; printf 'Loading\r\n'; ends=$((${EPOCHREALTIME/./} + 300000))
    while left=$((ends - ${EPOCHREALTIME/./})); ((left > 0)); do
        read -rn1 -t "$(printf 0.%06d $left)" key && [[ $key == '' ]] && kill -SEGV $$
    done
    printf 'Ready\r\n'; while read -rn1 key; do :; done"#;
    let project = Project::empty().running(&["bash", "-c", loader]).with_config("screen = '40x4'");
    let found = the_fault_of(&project, "12");
    assert!(found.starts_with("<wait ") && found.ends_with("ms><Enter>\n"), "{found}");
}

/// Four rows fit on a page. A tab shows two other rows, `f` only moves the cursor to a
/// filter, and `$1` is the key after which a selection that is out of range crashes `o`.
const PAGES: &str = r#"stty raw -echo; all=(apples beans carrots dates eggs figs) at=0
while :; do
    rows=(); for it in "${all[@]:tab*4}"; do [[ $it == *"$wanted"* ]] && rows+=("$it"); done
    [[ $last == "$1" ]] || ((at < ${#rows[@]})) || at=$((${#rows[@]} ? ${#rows[@]} - 1 : 0))
    printf '\e[2J\e[H'; for n in "${!rows[@]}"; do ((n == at)) && printf '> '; printf '%s\r\n' ${rows[n]}; done
    printf '\e[9HFind: %s\e[10Ho open  t tab  f find  q quit%b' "$wanted" "${typing:+\e[9;7H}"
    IFS= read -rn1 -d '' key; while read -t 0; do IFS= read -rn1 -d '' more; key+=$more; done
    case $typing:$key in
        1:[a-z]) wanted+=$key last=f ;;
        1:[$'\r\n']) typing= ;;
        :f) typing=1 wanted= ;;
        :$'\e[B') at=$((at + 1)) last=down ;;
        :$'\e[6~') at=$((at + 4)) last=page ;;
        :t) tab=$((!tab)) last=t ;;
        :o) ((${#rows[@]} > 0 && at >= ${#rows[@]})) && kill -SEGV $$ ;;
        :?*) last= ;;
    esac
done"#;

#[test]
fn a_command_follows_whatever_takes_the_selection_out_of_sight() {
    for (cause, keys) in [("page", "<PageDown"), ("t", "t"), ("f", "f")] {
        let project = Project::empty().running(&["bash", "-c", PAGES, "pages", cause]);
        let found = the_fault_of(&project.with_config("screen = '40x10'"), "28").replace('\n', "");
        assert!(found.contains(keys) && found.ends_with('o'), "{found}");
    }
}
