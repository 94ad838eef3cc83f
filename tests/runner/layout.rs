//! The rules of the source layout.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::project::checkout;

/// Each may import only from those before it.
const LAYERS: [&str; 18] = [
    "support",
    "screen",
    "os",
    "transcript",
    "program",
    "corpus",
    "golden",
    "render",
    "run",
    "store",
    "diff",
    "check",
    "explore",
    "report",
    "libtest",
    "live",
    "cli",
    "runner",
];

struct Source {
    /// Under `src/`.
    path: String,
    text: String,
}

impl Source {
    fn module(&self) -> Vec<&str> {
        self.path.trim_end_matches(".rs").trim_end_matches("/mod").split('/').collect()
    }

    /// The start of each path through `crate::` or `super::`, from the crate's root. Inline
    /// modules are indented, and there one `super` stays within the file.
    fn imports(&self) -> Vec<Vec<String>> {
        static PATH: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(crate::|(?:super::)+)((?:\w+::)*)(\w+|\{[^}]*\})").unwrap()
        });
        let mut imports = Vec::new();
        for found in PATH.captures_iter(&self.text) {
            let mut start = self.module();
            let line = self.text[..found.get_match().start()].rsplit('\n').next().unwrap();
            let inline = usize::from(line.starts_with(' ') && line.trim() == "use");
            match found[1].matches("super").count() {
                0 => start.clear(),
                levels => start.truncate(start.len() + inline - levels),
            }
            start.extend(found[2].split_terminator("::"));
            for last in found[3].trim_matches(['{', '}']).split(',') {
                let last = last.trim().split("::").next().unwrap();
                imports.push(start.iter().chain([&last]).map(|part| part.to_string()).collect());
            }
        }
        imports
    }
}

fn sources(folder: &str) -> Vec<Source> {
    let top = checkout().join("src");
    let entries = walkdir::WalkDir::new(top.join(folder)).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(|entry| entry.file_name() != "__pycache__");
    let files = entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    let sources: Vec<_> = files
        .map(|file| Source {
            path: file.path().strip_prefix(&top).unwrap().display().to_string(),
            text: std::fs::read_to_string(file.path()).unwrap(),
        })
        .collect();
    assert!(sources.len() > 5);
    sources
}

/// The files under `folder` of `src` in which `pattern` is found.
fn mentioning(folder: &str, pattern: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let found = sources(folder).into_iter().filter(|source| pattern.is_match(&source.text));
    found.map(|source| source.path).collect()
}

#[test]
fn the_halves_know_nothing_of_each_other() {
    assert_eq!(mentioning("harness", "(?i)maze"), [""; 0]);
    assert_eq!(mentioning("maze", "(?i)harness|session_runner"), [""; 0]);
}

#[test]
fn each_layer_imports_only_from_those_before_it() {
    let rank = |layer: &str| LAYERS.iter().position(|known| *known == layer).expect(layer);
    let mut imported = BTreeSet::new();
    for source in sources("harness") {
        let Some(&own) = source.module().get(1) else { continue };
        for import in source.imports().iter().filter(|import| import[0] == "harness") {
            assert!(rank(&import[1]) <= rank(own), "{} imports {import:?}", source.path);
            imported.insert(rank(&import[1]));
        }
    }
    assert_eq!(imported.len(), LAYERS.len() - 1, "all but `runner` are imported");
}

/// A folder counts with all that is in it, its `mod.rs` included.
#[test]
fn no_two_files_or_folders_of_a_folder_import_each_other() {
    let mut imports = BTreeSet::new();
    for source in sources("harness").iter().filter(|it| it.path.ends_with(".rs")) {
        let own = source.module();
        for import in source.imports() {
            if let Some(at) = own.iter().zip(&import).position(|(one, other)| one != other) {
                imports.insert((own[..at].join("/"), own[at].to_owned(), import[at].clone()));
            }
        }
    }
    assert!(imports.len() > 500);
    let is_mutual = |(folder, one, other): &&(String, String, String)| {
        one < other && imports.contains(&(folder.clone(), other.clone(), one.clone()))
    };
    assert_eq!(imports.iter().find(is_mutual), None);
}

#[test]
fn the_two_waiters_are_known_only_where_one_is_chosen() {
    let mut asking =
        mentioning("harness/run/terminal", r"\b(clocked|observed)::|os::(clock|probe)\b");
    asking.retain(|path| !path.contains("/clocked/") && !path.contains("/observed/"));
    assert_eq!(asking, ["harness/run/terminal/launch.rs"]);
}

#[test]
fn no_comment_leans_on_another_for_its_subject() {
    let after_code = r"(?m)^ *(?:[^/ \n].*)?\n *//[/!]? ";
    assert_eq!(
        mentioning("", &format!(r"{after_code}(Of |Like |The same(,| for | as | with ))")),
        [""; 0]
    );
}

#[test]
fn no_command_imports_another() {
    for source in sources("harness/cli/commands").iter().filter(|it| !it.path.ends_with("mod.rs")) {
        let imports = source.imports();
        assert!(!imports.is_empty());
        for import in imports {
            assert!(!import.contains(&"commands".into()), "{} imports {import:?}", source.path);
        }
    }
}

#[test]
fn insta_similar_and_the_emulator_each_have_one_home() {
    assert!(
        mentioning("", "alacritty_terminal::").iter().all(|it| it.starts_with("harness/screen/"))
    );
    assert_eq!(mentioning("", r"(?m)^ *(?:[^/ \n].*)?\binsta::"), ["harness/store/file.rs"]);
    assert_eq!(mentioning("", r"\bsimilar::"), ["harness/diff/lines.rs", "harness/diff/words.rs"]);
}

#[test]
fn only_the_root_spells_paths() {
    let path = r#""(sessions|snapshots)["/]|"\.snap"#;
    assert_eq!(mentioning("harness", path), ["harness/corpus/root.rs"]);
}

#[test]
fn only_the_golden_spells_its_marks() {
    let mark = Regex::new(r#""⟦[a-z]{3}"#).unwrap();
    for source in sources("harness").iter().filter(|it| !it.path.starts_with("harness/golden/")) {
        let code = source.text.split("mod tests {").next().unwrap();
        assert!(!mark.is_match(code), "{}", source.path);
    }
}

#[test]
fn only_os_asks_which_system_this_is() {
    let mut asking = mentioning("harness", r"cfg(!|_attr)?\([^;{]*\b(unix|windows|target_\w+)");
    asking.retain(|path| !path.starts_with("harness/os/"));
    // Two choose whole modules, and `os` itself is built on the others.
    let known =
        ["mod.rs", "run/mod.rs", "support/error.rs", "support/folder.rs", "support/text_file.rs"];
    assert_eq!(asking, known.map(|path| format!("harness/{path}")));
}

#[test]
fn the_terminal_and_the_rule_for_waiting_have_no_io_and_no_clock() {
    for folder in ["harness/screen", "harness/run/terminal/observed/rule"] {
        let effects = r"rustix|libc|std::(fs|io|process|thread)|Instant|Stopwatch|\b(Pty|Link)\b";
        assert_eq!(mentioning(folder, effects), [""; 0]);
    }
}

#[test]
fn four_files_may_be_unsafe() {
    assert_eq!(mentioning("", r"deny\(unsafe_code\)"), ["lib.rs"]);
    assert_eq!(
        mentioning("", r"allow\(unsafe_code\)"),
        [
            "harness/os/linux/tracing.rs",
            "harness/os/process.rs",
            "harness/os/supervisor/forked.rs",
            "harness/os/supervisor/host.rs"
        ]
    );
}

#[test]
fn every_file_says_its_job() {
    assert_eq!(mentioning("", r#"\A((//|/\*|#|\{#)! |"""\w)"#).len(), sources("").len());
}
