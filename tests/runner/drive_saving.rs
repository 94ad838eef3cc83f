//! `save`: the session, the settings and the golden that a live program leaves, and what they never hold.

use serde_json::{Value, json};

use crate::drive::{COUNTER, Driver, fails, ok};
use crate::project::Project;

const LOGIN: &str =
    "read -p 'User: ' user; read -sp 'Password: ' word; echo; echo $user has ${#word}; read";

fn save(driver: &mut Driver, name: &str) -> Value {
    driver.ask(json!({ "op": "save", "name": name }))
}

fn all_saved(project: &Project) -> String {
    String::from_utf8(project.contents_of("").into_values().flatten().collect()).unwrap()
}

#[test]
fn the_first_save_sets_a_root_up_and_a_later_one_adds_only_what_differs() {
    let project = Project::empty();
    project.write("count.sh", COUNTER);
    let start = |settings: &str| {
        let mut driver = Driver::new(&project);
        let script = project.path("count.sh").canonicalize().unwrap();
        let command = json!(["bash", script]);
        ok(driver.ask_in_text(settings.replace("COMMAND", &command.to_string()).as_bytes()));
        ok(driver.press("ab"));
        driver
    };
    let mut first = start(r#"{"op": "start", "command": COMMAND, "sandbox": true}"#);
    let saved = ok(save(&mut first, "first"));
    assert_eq!(
        saved["saved"],
        json!(["sessions/first.keys", "snapshots/first.snap", "sessions/session.toml"])
    );
    assert_eq!(ok(first.press("q"))["status"], 3);
    assert_eq!(ok(save(&mut first, "deep/quits"))["saved"].as_array().unwrap().len(), 2);
    ok(save(&mut start(r#"{"op": "start", "screen": "30x3", "env": {"A": "word"}}"#), "small"));
    assert_eq!(
        project.read("sessions/session.toml"),
        "edition = 3\ncommand = [\"bash\", \"{root}/count.sh\"]\nscreen = \"80x24\"\nclock = true\nsandbox = true\n\n\
         [session.small]\nenv = { A = \"word\" }\nscreen = \"30x3\"\n"
    );
    assert!(
        project.has("snapshots/.gitignore")
            && project.read("snapshots/deep/quits.snap").contains("⟦exit 3⟧")
    );
    project.run(&[]).exits(0).says("3 passed");
}

#[test]
fn a_named_program_is_saved_against_all_that_the_root_sets() {
    let settings = "args = ['x']\nsandbox = true\nscreen = '9x9'\nfilters = [{ pattern = 'Save', replace = 'Keep' }]";
    let project = Project::shell("echo old", "").in_edition_1().with_config(settings).accepted();
    project.write("sub/count.sh", COUNTER);
    let mut driver = Driver::of(project.command(&["drive"]).current_dir(project.path("sub")));
    ok(driver.ask(json!({ "op": "start", "command": ["bash", "count.sh"] })));
    ok(driver.press("a"));
    ok(save(&mut driver, "live"));
    assert!(project.read("sessions/session.toml").contains("\"{root}/sub/count.sh\""));
    assert!(project.read("snapshots/live.snap").contains("80x24, edition 3⟧\ncount 0 Keep"));
    project.run(&[]).exits(0).says("2 passed");
}

#[test]
fn nothing_is_replaced_without_force_or_by_a_replay_that_differs() {
    let project = Project::shell("echo old", "").accepted();
    let before = project.contents_of("");
    let forced = json!({ "op": "save", "name": "a", "force": true });
    let (mut driver, _) = Driver::running(&project, "echo $$; read", json!({}));
    fails(save(&mut driver, "a"), "bad_request", "sessions/a.in exists already");
    fails(driver.ask(forced.clone()), "unmet", "nothing was replaced");
    assert_eq!(project.contents_of(""), before);
    fails(save(&mut driver, "b"), "unmet", "a replay has differed");
    assert!(project.has("sessions/b.keys") && !project.has("snapshots/b.snap"));

    let (mut driver, _) = Driver::running(&project, "echo new; read", json!({}));
    ok(driver.ask(forced));
    assert!(!project.has("sessions/a.in") && project.read("snapshots/a.snap").contains("new"));
    project.run(&["a.keys"]).exits(0);
}

#[test]
fn a_typed_secret_becomes_an_env_however_it_was_typed() {
    for (steps, saved) in [
        (&["bob<Enter>hunter2<Enter>"][..], "bob<Enter><env IN_SECRET><Enter>\n"),
        (
            &["bob<Enter>", "hun", "tex", "<BS>", "r2", "<Enter>"],
            "bob<Enter>\n<env IN_SECRET>\n<Enter>\n",
        ),
        (
            &["bob<Enter>", "<paste \"hunter2\">", "<Enter>"],
            "bob<Enter>\n<env IN_SECRET>\n<Enter>\n",
        ),
        (&["bob<Enter>", "<burst \"hunter2<Enter>\">"], "bob<Enter>\n<env IN_SECRET><Enter>\n"),
        (&["hunter2<Enter>", "hunter2<Enter>"], "<env IN_SECRET><Enter>\n<env IN_SECRET><Enter>\n"),
    ] {
        let project = Project::empty();
        let (mut driver, _) = Driver::running(&project, LOGIN, json!({}));
        steps.iter().for_each(|step| _ = ok(driver.press(step)));
        assert!(ok(save(&mut driver, "in"))["warnings"].to_string().contains("set IN_SECRET"));
        assert_eq!(project.read("sessions/in.keys"), saved);
        assert!(!all_saved(&project).contains("hunte"));
        project.run_with("IN_SECRET", "hunter2", &[]).exits(0);
    }
}

#[test]
fn a_value_of_the_callers_keeps_its_name_and_stays_out_of_the_files() {
    let project = Project::empty();
    let variables = [
        ("MY_PASSWORD", "sesame"),
        ("API_TOKEN", "tok-12345678"),
        ("REGION", "far-north"),
        ("DB_KEY", "given-here"),
    ];
    let mut driver = Driver::of(project.command(&["drive"]).envs(variables[..3].iter().copied()));
    let env = json!({ "REGION": "far-north", "DB_KEY": "given-here", "MODE": "plain" });
    ok(driver
        .start(&format!("echo ${{#REGION}} ${{#DB_KEY}} $MODE; {LOGIN}"), json!({ "env": env })));
    ok(driver.press("tok-12345678<Enter>sesame<Enter>"));
    ok(save(&mut driver, "a"));
    assert_eq!(project.read("sessions/a.keys"), "<env API_TOKEN><Enter><env MY_PASSWORD><Enter>\n");
    assert!(
        project
            .read("sessions/session.toml")
            .contains("env = { MODE = \"plain\" }\npass_env = [\"DB_KEY\", \"REGION\"]")
    );
    assert!(variables.iter().all(|(_, value)| !all_saved(&project).contains(value)));
    crate::project::run(project.command(&[]).envs(variables)).exits(0);
}

#[test]
fn a_secret_that_cannot_be_kept_out_stops_the_save() {
    for (script, settings, keys, words) in [
        (LOGIN, json!({}), "bob<Enter>123<Enter>", "too short"),
        (
            LOGIN,
            json!({ "args": ["tok-12345678"] }),
            "bob",
            "the settings would hold the value of API_TOKEN",
        ),
        (
            LOGIN,
            json!({}),
            "bob<Enter>sesame<Enter><expect not \"sesame\">",
            "the steps would hold",
        ),
        ("echo $API_TOKEN; read", json!({ "pass_env": ["API_*"] }), "a", "the golden would hold"),
    ] {
        let project = Project::empty();
        let mut driver = Driver::of(project.command(&["drive"]).env("API_TOKEN", "tok-12345678"));
        ok(driver.start(script, settings));
        ok(driver.press(keys));
        fails(save(&mut driver, "a"), "bad_request", words);
        assert_eq!(all_saved(&project), "");
    }
}

#[test]
fn included_steps_files_and_output_that_has_left_memory_are_saved_too() {
    let project = Project::empty();
    project
        .write("sessions/two.steps", "a<Enter>\nb<Enter>\n")
        .write("sessions/check.steps", "<expect \"b\">\n");
    let script = r"while read -r line; do printf '\e[m%.0s' $(seq 250000); echo $line >>log; done";
    let (mut driver, _) =
        Driver::running(&project, script, json!({ "sandbox": true, "files": ["log"] }));
    for step in ["<include \"two\">", "<include \"check\">", "c<Enter>", "d<Enter>"] {
        ok(driver.press(step));
    }
    ok(save(&mut driver, "a"));
    assert!(project.read("snapshots/a.snap").ends_with("⟦file log⟧\na\nb\nc\nd\n"));
}

#[test]
fn saves_side_by_side_lose_no_table() {
    let project = Project::shell("true", "").accepted();
    std::thread::scope(|scope| {
        for number in 0..4 {
            let project = &project;
            scope.spawn(move || {
                let (mut driver, _) =
                    Driver::running(project, &format!("echo {number}; read"), json!({}));
                ok(save(&mut driver, &format!("s{number}")));
            });
        }
    });
    project.run(&[]).exits(0).says("5 passed");
}
