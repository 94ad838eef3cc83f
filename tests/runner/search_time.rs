//! Searches end: their budget, what they stop paying for, and the noise that they leave out.

use crate::project::{Project, Run};

/// A program that runs `answer` for each line at the prompt.
fn asking(prompt: &str, answer: &str) -> String {
    format!("while printf '{prompt}'; IFS= read -r line; do {answer}; done")
}

fn compare(ours: &str, corpus: &str, theirs: &str, options: &[&str]) -> Run {
    let project = Project::shell(ours, corpus)
        .without_the_clock()
        .in_edition_2()
        .with_config("screen = '80x24'\nat_end = 'stop'");
    project.run(&[&["compare"], options, &["--", "sh", "-c", theirs]].concat())
}

#[test]
fn an_answer_beside_its_prompt_or_below_it_is_a_matter_of_space() {
    let [below, beside] =
        [r"n?\n", "n? "].map(|prompt| asking(prompt, r#"printf 'got %s\n' "$line""#));
    compare(&below, "1\n", &beside, &["--generate=8", "--ignore=space"]).exits(0);
    compare(&below, "1\n", &beside, &["--generate=8"])
        .exits(1)
        .says("differ in 1 way")
        .says("--ignore space");
    let unechoed = format!("stty -echo; {beside}");
    compare(&below, "1\n", &unechoed, &["--ignore=space"]).exits(1);
}

#[test]
fn one_cause_is_one_finding_and_a_wrong_number_comes_first() {
    let shop = |colour, end, ten, price| {
        let cases = format!(
            "a) echo The {colour} is red;; b) echo No such {colour} here;; c) echo Well done{end};; \
            d) echo Good bye{end};; e) echo A {ten} of clubs;; f) echo It costs {price};;"
        );
        asking("> ", &format!("case $line in {cases} esac"))
    };
    let (ours, theirs) = (shop("colour", ".", "TEN", "0.51"), shop("color", "", "10", "0.5"));
    let report = compare(&ours, "a\nb\nc\nd\ne\nf\n", &theirs, &[])
        .exits(1)
        .says("--ignore punctuation")
        .stdout;
    let summaries: Vec<&str> = report
        .lines()
        .filter_map(|line| Some(line.strip_prefix("difference ")?.split_once(": ")?.1))
        .collect();
    assert_eq!(
        summaries,
        [
            "a number differs",
            "the text differs",
            "the text differs",
            "the punctuation differs, here and perhaps in other lines"
        ]
    );
    compare(&ours, "c\nd\n", &theirs, &["--ignore=punctuation"])
        .exits(0)
        .says("ignoring punctuation");
}

#[test]
fn a_short_yes_and_an_awkward_amount_are_soon_tried() {
    let once = |more: &str| {
        format!(
            "printf 'Sure? '; read a; printf 'Amount: '; read b; case $a$b in {more} *) echo Done;; esac"
        )
    };
    for (case, typed) in [("y[!a-z]*|y) echo Refused;;", "`y`"), ("*1.15) echo Cut;;", "`1.15`")] {
        compare(&once(""), "yes\n2.50\n", &once(case), &["--generate=100"]).exits(1).says(typed);
    }
}

#[test]
fn a_huge_number_hangs_a_program_only_once() {
    let hangs = "case $line in *[!0-9]*) ;; ?????*) echo >>hangs; exec sleep 999;; esac; echo ok";
    let project = Project::shell(&asking("n? ", hangs), "4\n")
        .without_the_clock()
        .with_config("timeout = 3\nwritable = ['hangs']");
    let compared = project.write("hangs", "").run(&[
        "compare",
        "--generate=30",
        "--jobs=1",
        "--",
        "sh",
        "-c",
        &asking("n? ", hangs),
    ]);
    compared.says("and 30 generated").says("1 generated session broke both programs alike");
    // The next session may have begun by the time that the first is given up.
    assert!(project.read("hangs").len() <= 4, "{}", project.read("hangs").len());
}

#[test]
fn a_budget_ends_a_search_that_would_take_days_and_progress_and_the_clock_are_told() {
    let sleeper = asking("n? ", "sleep 0.4; echo ok");
    let project = Project::shell(&sleeper, "4\n4\n4\n4\n").without_the_clock();
    let explored = project
        .run(&["explore", "--time", "8s"])
        .exits(0)
        .says("exploring: ")
        .says("`clock = true`");
    explored.says("Tried ");
    compare(&sleeper, "4\n", &sleeper, &["--generate=1000000", "--time=8"])
        .exits(0)
        .says("the time for searching was up");
}

#[test]
fn a_budget_that_the_corpus_does_not_fit_into_is_no_pass() {
    let sleeper = asking("n? ", "sleep 5");
    compare(&sleeper, "4\n", &sleeper, &["--time=0.5s"]).exits(2).says("before the corpus had run");
    compare("true", "", "true", &["--time=soon"]).exits(2).says("such as 90s");
}

#[test]
fn a_hang_is_reported_even_if_no_time_is_left_to_replay_it() {
    let script = r#"stty -echo -icanon; echo 'x: go  q: quit'; while :; do [ "$(head -c1)" = x ] && sleep 999; done"#;
    let project = Project::pressing(&["sh", "-c", script], "")
        .without_the_clock()
        .with_config("timeout = 60");
    project.run(&["explore", "--keys", "--time", "10s"]).exits(1).says("fault: timed-out");
}

#[test]
fn so_is_a_crash_that_no_replay_shows_again() {
    let script = r#"stty -echo -icanon; echo 'x: go  q: quit'
        while :; do [ "$(head -c1)" = x ] && mkdir state/once 2>/dev/null && kill -SEGV $$; done"#;
    let project = Project::pressing(&["sh", "-c", script], "")
        .without_the_clock()
        .with_config("writable = ['state']");
    let report = project.write("state/file", "").run(&["explore", "--keys", "--runs", "8"]);
    report.exits(1).says("signal 11").says("no replay has confirmed 1 fault");
}
