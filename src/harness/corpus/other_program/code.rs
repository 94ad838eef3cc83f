//! Finds the word of a command that is its code, such as the script of an interpreter. No word
//! counts for naming a file alone, since that may be the user's data.

use std::path::Path;

/// Programs that run their first operand, with the extensions of the files that they run.
const INTERPRETERS: [(&[&str], &[&str]); 13] = [
    (&["sh", "bash", "dash", "zsh", "ksh", "fish"], &["sh", "bash", "zsh", "ksh", "fish"]),
    (&["python", "pypy", "uv"], &["py", "pyz"]),
    (&["node", "nodejs", "deno", "bun", "tsx"], &["js", "mjs", "cjs", "ts", "mts"]),
    (&["perl"], &["pl"]),
    (&["ruby"], &["rb"]),
    (&["php"], &["php"]),
    (&["lua", "luajit"], &["lua"]),
    (&["java", "kotlin", "scala", "groovy"], &["java", "jar", "kts", "scala", "groovy"]),
    (&["awk", "gawk", "mawk"], &["awk"]),
    (&["tclsh", "expect"], &["tcl", "exp"]),
    (&["dotnet", "mono", "wine"], &["dll", "exe"]),
    (&["go"], &["go"]),
    (&["Rscript", "julia", "racket", "runghc", "elixir"], &["R", "jl", "rkt", "hs", "exs"]),
];
/// Programs that run the command which follows their own options.
const WRAPPERS: [&str; 10] =
    ["env", "timeout", "nice", "nohup", "stdbuf", "time", "valgrind", "qemu", "uv", "npx"];

/// The numbers count the words of the command.
#[derive(Debug, PartialEq)]
pub enum Code {
    Script(usize),
    /// The name of a module or class in the folder, which an interpreter looks up by itself.
    Module(usize),
    Unknown,
}

/// `folder` is where the command was typed.
pub fn find(words: &[String], folder: &Path) -> Code {
    let mut index = 0;
    while let Some(word) = words.get(index) {
        let path = Path::new(word);
        let name = name_of(path);
        let interpreter = INTERPRETERS.iter().find(|(names, _)| names.contains(&name));
        let is_wrapper = WRAPPERS.contains(&name);
        // Outside a folder such as `venv/bin`, a file is the user's own, whatever it is called.
        let is_installed = (interpreter.is_some() || is_wrapper)
            && path.parent().is_some_and(|folder| folder.ends_with("bin"));
        if word.contains(std::path::is_separator) && !is_installed {
            return if index == 0 { Code::Unknown } else { Code::Script(index) };
        }
        let mut later = words.iter().enumerate().skip(index + 1);
        let Some((next, operand)) = later.find(|(_, word)| is_operand(word, is_wrapper)) else {
            break;
        };
        if let Some((_, extensions)) = interpreter {
            let extension = Path::new(operand).extension().unwrap_or_default();
            let is_source = extensions.iter().any(|known| extension == *known);
            let is_file = folder.join(operand).is_file();
            // After an option, such as Perl's -pe, a file may be data.
            if (is_file && next == index + 1) || (is_source && (is_file || !operand.contains(' ')))
            {
                return Code::Script(next);
            }
            if !is_wrapper && !is_file && has_module(folder, operand) {
                return Code::Module(next);
            }
        }
        if !is_wrapper {
            break;
        }
        index = next;
    }
    Code::Unknown
}

/// Names a program without its folder, and without a version or machine as in `python3.12` or
/// `qemu-arm`.
fn name_of(program: &Path) -> &str {
    let file = program.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let is_version = |character: char| character.is_ascii_digit() || character == '.';
    if file.starts_with("qemu-") { "qemu" } else { file.trim_end_matches(is_version) }
}

/// Python's `-mNAME` and a lone `-` give the code themselves. A wrapper may first take `A=1` or `5s`.
fn is_operand(word: &str, is_of_wrapper: bool) -> bool {
    let gives_code = word == "-" || word.strip_prefix("-m").is_some_and(|name| !name.is_empty());
    let is_setting = word.contains('=') || word.trim_end_matches(['s', 'm']).parse::<f64>().is_ok();
    gives_code || !(word.starts_with('-') || word == "run" || (is_of_wrapper && is_setting))
}

fn has_module(folder: &Path, word: &str) -> bool {
    let name = word.strip_prefix("-m").unwrap_or(word).split('.').next().unwrap_or(word);
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    entries.any(|entry| entry.path().file_stem().is_some_and(|stem| stem == name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_run_counts_as_code() {
        let folder = tempfile::tempdir().unwrap();
        for file in ["port", "port.sh", "game.py", "todo.txt"] {
            std::fs::write(folder.path().join(file), "").unwrap();
        }
        for (command, code) in [
            ("sh port.sh todo.txt", Code::Script(1)),
            ("sh port todo.txt", Code::Script(1)),
            ("/usr/bin/python3.12 -u game.py port.sh", Code::Script(2)),
            ("python3 missing.py", Code::Script(1)),
            ("env A=1 timeout 5s bash -e port.sh todo.txt", Code::Script(6)),
            ("valgrind -q ./port todo.txt", Code::Script(2)),
            ("uv run game.py", Code::Script(2)),
            ("uv run python game.py", Code::Script(3)),
            ("python3 -m game todo.txt", Code::Module(2)),
            ("python3 -mgame game.py", Code::Module(1)),
            ("python3 -m black game.py", Code::Unknown),
            ("python3 - todo.txt", Code::Unknown),
            ("tee todo.txt", Code::Unknown),
            ("vim game.py", Code::Unknown),
            ("./port todo.txt", Code::Unknown),
            ("timeout 5 tee ./todo.txt", Code::Unknown),
            ("perl -i -pes/a/b/ todo.txt", Code::Unknown),
            ("sh -s todo.txt", Code::Unknown),
            ("sh -c a=1 port.sh", Code::Unknown),
            ("go-todo todo.txt", Code::Unknown),
            ("./node todo.txt", Code::Unknown),
        ] {
            let words: Vec<String> = command.split(' ').map(str::to_owned).collect();
            assert_eq!(find(&words, folder.path()), code, "{command}");
        }
    }
}
