//! What `compare` makes of two ports: each difference once, with its own short session.

use serde_json::{Value, json};

use crate::project::{Project, assert_message, python};

const SUMS: &str = r#"echo Welcome
while printf 'a? ' && read a && printf 'b? ' && read b; do
  case $a$b in ''|*[!0-9]*|??????*) echo 'Small numbers, please.'; continue;; esac
  echo "The sum is $(expr 0$a + 0$b)."
done"#;

/// The configured program, and a port of it with each of `edits` made.
fn ports(script: &str, edits: &[(&str, &str)], typed: &str) -> Project {
    let project = Project::executable(&["sh", "ours.sh"], typed);
    project.write("ours.sh", script).write("port.sh", script);
    for (from, to) in edits {
        project.edit("port.sh", from, to);
    }
    project
}

fn differences(project: &Project, options: &[&str]) -> Vec<Value> {
    let args = [&["compare", "--format", "json"], options, &["--", "sh", "port.sh"]].concat();
    let report: Value = serde_json::from_str(&project.run(&args).exits(1).stdout).unwrap();
    assert_eq!(report["passed"], false);
    report["differences"].as_array().unwrap().clone()
}

fn summaries(differences: &[Value]) -> Vec<&str> {
    differences.iter().map(|it| it["summary"].as_str().unwrap()).collect()
}

#[test]
fn a_wrong_half_is_not_shrunk_to_two_tracebacks() {
    let Some(python) = python() else { return };
    let project = Project::executable(&[&python, "ours.py"], "3\n");
    project
        .write("ours.py", "a=int(input('a? ')); print(a/2)")
        .write("port.py", "a=int(input('a? ')); print(float(a//2))");
    let report = project.run(&["compare", "--", &python, "port.py"]).exits(1);
    report.says("-1.5\n").says("+1.0\n").says("in 1 way").never_says("Traceback");
}

#[test]
fn a_changed_greeting_does_not_hide_a_wrong_sum() {
    let project = ports(
        SUMS,
        &[("Welcome", "Hello"), ("0$a + 0$b", "0$a % 2 + 0$b")],
        "x\ny\n0\n5\n2\n3\n4\n4\n",
    );
    assert_message(
        "two_differences",
        &project.run(&["compare", "--", "sh", "port.sh"]).exits(1).all(),
    );
    let found = differences(&project, &["--generate", "8"]);
    assert_eq!(summaries(&found), ["a number differs", "the text differs"]);
    assert_eq!([&found[0]["lines"], &found[1]["lines"]], [&json!(["2", "3"]), &json!([])]);
    assert_eq!(differences(&project, &["--no-shrink"])[0]["lines"].as_array().unwrap().len(), 8);

    project
        .run(&["compare", "--save", "sum", "--", "sh", "port.sh"])
        .exits(1)
        .says("--> sessions/sum.in:2");
    assert_eq!(
        project.run(&["show", "sum"]).stdout,
        "Welcome\na? 2\nb? 3\nThe sum is 5.\na? ⟦end of input⟧⟦end⟧\n"
    );
    assert!(!project.read("sessions/session.toml").contains("at_end"));
    project.edit("ours.sh", "done", "done; echo EOFError; exit 1");
    project.run(&["compare", "a", "--save", "stopped", "--", "sh", "port.sh"]).exits(1);
    assert!(project.run(&["show", "stopped"]).stdout.ends_with("a? ⟦stopped⟧\n"));
}

#[test]
fn a_difference_that_does_not_come_again_is_not_swapped_for_another() {
    let wrong_once = ("0$b)", "0$b + $(mkdir seen 2>/dev/null && echo 1 || echo 0))");
    let found = differences(&ports(SUMS, &[("Welcome", "Hello"), wrong_once], "2\n3\n"), &[]);
    assert_eq!(summaries(&found), ["a number differs", "the text differs"]);
}

#[test]
fn a_save_that_fails_does_not_advise_saving() {
    let project = ports(SUMS, &[("Welcome", "Hello")], "");
    project.write("sessions/file", "");
    let report = project.run(&["compare", "--save", "file/found", "--", "sh", "port.sh"]);
    report.exits(2).says("+Hello").says("error: ").never_says("add --save");
}

#[test]
fn a_reworded_prompt_or_capitals_hide_nothing_and_count_once() {
    let wrong_sum = ("0$a + 0$b", "0$a + 0$b + 1");
    let typed = "x\ny\n2\n3\n4\n4\n";
    let reworded = ports(SUMS, &[("'a? '", "'first> '"), ("sum is", "total is"), wrong_sum], typed);
    assert_eq!(summaries(&differences(&reworded, &[])), ["a number differs", "the text differs"]);
    let capitals = ports(
        SUMS,
        &[("Welcome", "WELCOME"), ("Small numbers", "SMALL NUMBERS"), wrong_sum],
        typed,
    );
    assert_eq!(differences(&capitals, &[]).len(), 2);
    assert_eq!(summaries(&differences(&capitals, &["--ignore", "case"])), ["a number differs"]);
}

#[test]
fn once_the_programs_part_ways_nothing_more_is_made_of_it() {
    let strict = ("read a &&", "read a && { [ \"$a\" != 0 ] || { printf 'a? '; read a; }; } &&");
    let found = differences(&ports(SUMS, &[strict], "1\n1\n0\n2\n3\n4\nx\n5\n"), &[]);
    assert_eq!(summaries(&found), ["the programs go different ways"]);
    assert_eq!(found[0]["lines"], json!(["0"]));
}

#[test]
fn two_operations_that_share_a_message_are_two_differences() {
    let calculator = r#"while printf '> ' && read a op b; do case $op in
      +) echo $((a + b));; /) echo $((a / b));; -) echo $((a - b));; esac; done"#;
    let project = ports(
        calculator,
        &[("a + b", "a | b"), ("a / b", "a % b")],
        "3 + 3\n5 + 1\n4 - 1\n8 / 2\n",
    );
    let found = differences(&project, &[]);
    assert_eq!(
        found.iter().map(|it| &it["lines"]).collect::<Vec<_>>(),
        [&json!(["3 + 3"]), &json!(["8 / 2"])]
    );
}

#[test]
fn the_end_of_input_is_one_difference_at_most() {
    let script = "while :; do for it in a b c; do printf \"$it? \"; read x || { echo \"no $it\"; exit 1; }; [ \"$x\" != q ] || exit 0; done; done";
    let project = ports(script, &[("no $it\"; exit 1", "lost $it\"; exit 2")], "1\n2\n3\nq\n");
    let found = differences(&project, &["--generate", "40"]);
    assert_eq!(summaries(&found), ["the end of input is handled differently"]);
    project
        .configure("at_end = 'stop'")
        .run(&["compare", "--generate", "20", "--", "sh", "port.sh"])
        .exits(0);
}

#[test]
fn no_more_than_ten_are_reported_and_the_rest_is_owned_up_to() {
    let words = "ant bee cat dog eel fox gnu hen ibis jay kiwi lark";
    let script = format!("for it in {words}; do printf '> '; read x; echo \"$it $it $it\"; done");
    let project = ports(&script, &[("$it $it $it", "$it $it no$it")], &"\n".repeat(12));
    project
        .run(&["compare", "--no-shrink", "--", "sh", "port.sh"])
        .exits(1)
        .says("at least 10 ways")
        .never_says("difference 11");
}

#[test]
fn files_a_crash_and_an_error_are_told_in_json() {
    let project = ports("read x; echo $x >out", &[("$x >out", "no >out")], "1\n");
    project.write(
        "sessions/session.toml",
        "command = ['sh', '{root}/ours.sh']\nsandbox = true\nfiles = ['out']",
    );
    assert_eq!(summaries(&differences(&project, &[])), ["the files differ"]);
    project.write("port.sh", "read x; echo 'ValueError: no'; exit 1");
    assert_eq!(summaries(&differences(&project, &[])), ["only the other program crashes"]);
    let failed = project.run(&["compare", "--format", "json", "--", "./missing"]).exits(2);
    let report: Value = serde_json::from_str(&failed.stdout).unwrap();
    assert!(report["passed"] == false && report["error"].as_str().unwrap().contains("./missing"));
}
