//! Follows each page of the manual from an empty folder, and checks its links and its options.
//!
//! A block whose fence says `file=NAME` is saved, and one that says `shows=NAME` is compared with that
//! file. In a `console` block each `$` line is run, and `…` stands for any lines. `typed=` is the
//! input of its commands, and `status=` the status of the last.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use regex::Regex;

use crate::project::{Project, RUNNER, blocks_of, checkout, is_installed, path_with, python, run};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = walkdir::WalkDir::new(checkout().join("docs")).into_iter();
    let paths = docs.map(|file| file.unwrap().into_path()).chain([checkout().join("README.md")]);
    let paths = paths.filter(|path| path.extension().is_some_and(|it| it == "md"));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn pattern_for(shown: &str) -> Regex {
    let time = Regex::new(r"\d\\\.\d\d s").unwrap();
    let line = |line: &str| match line {
        "…" => "(?s:.*\n)?".to_owned(),
        _ => time.replace(&regex::escape(line.trim_end()), r"[\d.]+ s").into_owned() + " *\n",
    };
    Regex::new(&format!(r"\A{}\z", shown.lines().map(line).collect::<String>())).unwrap()
}

/// Returns how many commands it ran.
fn follow(page: &str, path: &OsStr) -> usize {
    let project = Project::empty();
    let mut commands_run = 0;
    for (fence, text) in blocks_of(page) {
        let option = |name: &str| fence.split(' ').find_map(|word| word.strip_prefix(name));
        if let Some(file) = option("file=") {
            project.write(file, text);
        } else if let Some(file) = option("shows=") {
            assert!(pattern_for(text).is_match(&project.read(file)), "{}", project.read(file));
        } else if fence.starts_with("console") {
            let commands: Vec<String> = format!("\n{text}")
                .split("\n$ ")
                .skip(1)
                .map(|it| format!("{}\n", it.trim_end()))
                .collect();
            for (index, step) in commands.iter().enumerate() {
                let (command, shown) = step.split_once('\n').unwrap();
                let script = format!(
                    "echo {} | {{ {command}\n}} 2>&1",
                    option("typed=").unwrap_or_default()
                );
                let ran = run(project
                    .command_of("sh".as_ref(), "sh", &["-c", &script])
                    .env("PATH", path)
                    .env("GIT_CONFIG_GLOBAL", "/dev/null"));
                assert!(pattern_for(shown).is_match(&ran.stdout), "$ {command}\n{}", ran.stdout);
                let status = option("status=").filter(|_| index + 1 == commands.len());
                ran.exits(status.map_or(0, |status| status.parse().unwrap()));
            }
            commands_run += commands.len();
        }
    }
    commands_run
}

#[test]
fn every_command_prints_what_its_page_shows() {
    let Some(python) = python().filter(|_| is_installed("git")) else { return };
    // The pages start Python hundreds of times, and installed packages can make each start slow.
    let bare = Project::empty();
    run(Command::new(python).args(["-m", "venv", "--without-pip"]).arg(bare.path(""))).exits(0);
    let path = path_with(&[RUNNER, bare.path("bin/python3").to_str().unwrap()]);
    assert!(pages().iter().map(|(_, page)| follow(page, &path)).sum::<usize>() > 20);
}

#[test]
fn every_link_leads_somewhere() {
    let link = Regex::new(r"\]\(([^)#:]*)(?:#([^)]*))?\)").unwrap();
    let anchor_of = |heading: &str| -> String {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|it| it.is_alphanumeric() || *it == '-').collect()
    };
    for (path, page) in pages() {
        for found in link.captures_iter(&page) {
            let target = if found[1].is_empty() {
                path.clone()
            } else {
                path.parent().unwrap().join(&found[1])
            };
            assert!(target.exists(), "{}: {}", path.display(), &found[0]);
            if let Some(anchor) = found.get(2) {
                let text = std::fs::read_to_string(target).unwrap();
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                assert!(
                    headings.any(|it| anchor_of(it) == anchor.as_str()),
                    "{}: {}",
                    path.display(),
                    &found[0]
                );
            }
        }
    }
}

/// The first group of each match, of which there must be some.
fn all_of(pattern: &str, text: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let found: Vec<String> = pattern.captures_iter(text).map(|it| it[1].to_owned()).collect();
    assert!(!found.is_empty(), "no {pattern} in:\n{text}");
    found
}

#[test]
fn every_option_and_key_is_in_the_manual() {
    let manual: String = pages().into_iter().map(|(_, page)| page).collect();
    let project = Project::shell("true", "").with_config("unknown = 1");
    let described = all_of(r"(--[a-z-]+)", &manual);
    let help = project.run(&["--help"]).exits(0).stdout;
    let commands = help.split_once("Commands:").unwrap().1.split("\n\n").next().unwrap();
    for command in all_of(r"(?m)^  ([a-z]+) ", commands).iter().filter(|it| *it != "help") {
        let help = project.run(&[command, "--help"]).exits(0).stdout;
        for option in all_of(r"(?m)^ +(?:-., )?(--[a-z-]+)", &help) {
            assert!(described.contains(&option), "{command} {option}");
        }
    }
    let refusal = project.run(&[]).exits(2).stderr;
    for key in all_of(r"([a-z_]+)", refusal.split_once("the keys are ").unwrap().1) {
        assert!(manual.contains(&format!("\n| `{key}` |")), "{key}");
    }
}
