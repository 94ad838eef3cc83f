//! Reads one `session.toml`, with the file, line and remedy for every mistake.

use std::collections::HashMap;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Component, Path};
use std::sync::Arc;

use regex::bytes::{Regex, RegexBuilder};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::{Config, FILE_NAME, Folder, Settings, Target, timeout_of};
use crate::harness::error::{Error, Result};
use crate::harness::filter::Filter;
use crate::harness::program::Program;
use crate::harness::wording::did_you_mean;
use crate::harness::{session, text_file};

const KEYS: [&str; 11] = [
    "program", "command", "build", "args", "env", "timeout", "prompt", "sandbox", "files",
    "filters", "skip",
];

type Key<'a> = Spanned<DeString<'a>>;
type Value<'a> = Spanned<DeValue<'a>>;

/// Lays the file of `folder`, if it has one, over what the folder inherits.
pub(super) fn folder(config: &Config, folder: &str, inherited: Arc<Settings>) -> Result<Folder> {
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let shown = format!("sessions/{prefix}{FILE_NAME}");
    if config.root.join(&shown).symlink_metadata().is_err() {
        return Ok(Folder { settings: inherited, sessions: HashMap::new() });
    }
    let text = text_file::read(&config.root, &shown)?;
    let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let file = File { config, prefix, shown, line_ends };
    let mut table =
        DeTable::parse(&text).map_err(|error| file.syntax_error(&text, &error))?.into_inner();

    let tables = table.remove("session");
    let settings = file.overlay(&inherited, &table)?;
    let mut sessions = HashMap::new();
    if let Some(tables) = &tables {
        for (name, table) in file.table(tables, "session")? {
            file.check_session_exists(name, table)?;
            let own = file.overlay(&settings, file.table(table, name.get_ref())?)?;
            sessions.insert(name.get_ref().to_string(), own);
        }
    }
    Ok(Folder { settings, sessions })
}

struct File<'a> {
    config: &'a Config,
    /// What the names of this folder's sessions begin with.
    prefix: String,
    shown: String,
    line_ends: Vec<usize>,
}

impl File<'_> {
    fn overlay(&self, base: &Settings, table: &DeTable) -> Result<Arc<Settings>> {
        if let (Some(_), Some(command)) = (table.get("program"), table.get("command")) {
            return Err(self.error(
                command.span(),
                "`program` and `command` are both set",
                "keep one of them",
            ));
        }
        let mut settings = base.clone();
        for (key, value) in table {
            let key = self.known_key(key, &KEYS)?;
            self.set(&mut settings, key, value)?;
            settings.origins.insert(key, self.place(value.span()));
        }
        settings.timeout = self.config.timeout.or(settings.timeout);
        Ok(Arc::new(settings))
    }

    fn set(&self, settings: &mut Settings, key: &str, value: &Value) -> Result<()> {
        match key {
            "program" => settings.target = Some(Target::Memory(self.program(value)?)),
            "command" => settings.target = Some(Target::Command(self.command(value)?)),
            "build" => settings.build = self.strings(value, key)?,
            "args" => settings.args = self.strings(value, key)?,
            "env" => {
                for (name, value) in self.table(value, key)? {
                    if name.get_ref().is_empty() || name.get_ref().contains(['=', '\0']) {
                        return Err(self.error(
                            name.span(),
                            "this cannot name a variable",
                            "write env = { NAME = \"value\" }",
                        ));
                    }
                    settings
                        .env
                        .insert(name.get_ref().to_string(), self.string(value, name.get_ref())?);
                }
            }
            "timeout" => {
                let seconds = match value.get_ref() {
                    DeValue::Integer(whole) => i64::from_str_radix(whole.as_str(), whole.radix())
                        .ok()
                        .map(|whole| whole as f64),
                    DeValue::Float(float) => float.as_str().parse().ok(),
                    _ => None,
                };
                let timeout = timeout_of(seconds.unwrap_or(0.0));
                settings.timeout =
                    Some(timeout.map_err(|kind| self.wrong_kind(value, key, kind, "5"))?);
            }
            "prompt" => {
                let (pattern, regex) = self.pattern(value, key)?;
                let at_end = self.compile(value, &format!(r"(?:{regex})\z"))?;
                settings.prompt = Some((pattern, at_end));
            }
            "sandbox" => {
                let flag = value.get_ref().as_bool();
                settings.sandbox =
                    flag.ok_or_else(|| self.wrong_kind(value, key, "true or false", "true"))?;
            }
            "files" => settings.files = self.sandbox_files(value)?,
            "filters" => {
                let example = r"[{ pattern = '\d+ ms', replace = '[time]' }]";
                let filters = value.get_ref().as_array();
                for filter in filters
                    .ok_or_else(|| self.wrong_kind(value, key, "a list of tables", example))?
                {
                    settings.filters.push(self.filter(filter)?);
                }
            }
            _ => {
                settings.skip = match value.get_ref() {
                    DeValue::Boolean(false) => None,
                    DeValue::String(reason) => Some(reason.to_string()),
                    _ => {
                        return Err(self.wrong_kind(
                            value,
                            key,
                            "a reason, or false",
                            "\"why it is skipped\"",
                        ));
                    }
                }
            }
        }
        Ok(())
    }

    fn program(&self, value: &Value) -> Result<Program> {
        let (name, programs) = (self.string(value, "program")?, &self.config.programs);
        programs.iter().find(|program| program.name() == Some(&name)).cloned().ok_or_else(|| {
            let known = programs.iter().filter_map(Program::name);
            let remedy = did_you_mean(&name, known, &self.config.ways_to_name_a_program());
            self.error(
                value.span(),
                format_args!("this runner has no program `{name}` built in"),
                remedy,
            )
        })
    }

    fn command(&self, value: &Value) -> Result<Vec<String>> {
        let words = self.strings(value, "command")?;
        match words.first().is_some_and(|program| !program.is_empty()) {
            true => Ok(words),
            false => Err(self.wrong_kind(
                value,
                "command",
                "a program and its arguments",
                r#"["./game", "--easy"]"#,
            )),
        }
    }

    fn sandbox_files(&self, value: &Value) -> Result<Vec<String>> {
        let names = self.strings(value, "files")?;
        let stays_inside = |name: &str| {
            let mut parts = Path::new(name).components();
            !name.is_empty()
                && parts.all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        };
        match names.iter().all(|name| stays_inside(name) && !name.contains(['⟦', '⟧'])) {
            true => Ok(names),
            false => Err(self.wrong_kind(
                value,
                "files",
                "plain paths inside the sandbox",
                r#"["save.txt"]"#,
            )),
        }
    }

    fn filter(&self, value: &Value) -> Result<Filter> {
        let incomplete = || {
            let remedy = r"write { pattern = '\d+ ms', replace = '[time]' }";
            self.error(value.span(), "a filter needs `pattern` and `replace`", remedy)
        };
        let table = value.get_ref().as_table().ok_or_else(incomplete)?;
        for key in table.keys() {
            self.known_key(key, &["pattern", "replace"])?;
        }
        let (pattern, replacement) =
            table.get("pattern").zip(table.get("replace")).ok_or_else(incomplete)?;
        let ((pattern, regex), replace) =
            (self.pattern(pattern, "pattern")?, self.string(replacement, "replace")?);
        // The regex crate would silently put nothing in the place of a group that does not exist.
        if let Some(group) = missing_group(&regex, &replace) {
            let cause = format!("the pattern has no group `{group}`");
            return Err(self.error(
                replacement.span(),
                cause,
                "write `${1}` for a group and `$$` for a dollar sign",
            ));
        }
        Ok(Filter { pattern, regex, replace })
    }

    fn pattern(&self, value: &Value, key: &str) -> Result<(String, Regex)> {
        let pattern = self.string(value, key)?;
        let root = regex::escape(&self.config.root.to_string_lossy());
        let regex = self.compile(value, &pattern.replace("{root}", &root))?;
        Ok((pattern, regex))
    }

    fn compile(&self, value: &Value, pattern: &str) -> Result<Regex> {
        RegexBuilder::new(pattern).multi_line(true).build().map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            let remedy = r"put \ before any of . + * ? ( ) [ ] { } | ^ $ that is meant as itself";
            self.error(value.span(), format_args!("bad pattern `{pattern}`: {cause}"), remedy)
        })
    }

    fn check_session_exists(&self, key: &Key, table: &Value) -> Result<()> {
        let (name, folder) =
            (key.get_ref().as_ref(), self.config.root.join("sessions").join(&self.prefix));
        let is_planned = self.config.planned == Some(format!("{}{name}", self.prefix));
        if !name.contains('/') && (is_planned || session::find_extension(&folder, name).is_some()) {
            return Ok(());
        }
        let files = std::fs::read_dir(&folder).into_iter().flatten().flatten();
        let files: Vec<String> =
            files.map(|file| file.file_name().to_string_lossy().into_owned()).collect();
        let names: Vec<&str> =
            files.iter().filter_map(|file| Some(session::split_extension(file)?.0)).collect();
        // TOML reads [session.v1.2] as the table `2` of the session `v1`.
        let inner = table.get_ref().as_table().and_then(|table| table.keys().next());
        let dotted = inner.map(|inner| format!("{name}.{}", inner.get_ref()));
        let remedy = match dotted.filter(|dotted| names.iter().any(|name| name.starts_with(dotted)))
        {
            Some(dotted) => format!("put a name with dots in quotes, like [session.\"{dotted}\"]"),
            None => {
                did_you_mean(name, names, "remove the table, or move it beside the session's file")
            }
        };
        Err(self.error(
            key.span(),
            format_args!("there is no session `{name}` in this folder"),
            remedy,
        ))
    }

    fn known_key(&self, key: &Key, known: &[&'static str]) -> Result<&'static str> {
        let name: &str = key.get_ref();
        known.iter().copied().find(|known| *known == name).ok_or_else(|| {
            let nearby = known.iter().copied().chain(Some("session").filter(|_| name != "session"));
            let remedy = did_you_mean(name, nearby, &format!("the keys are {}", known.join(", ")));
            self.error(key.span(), format_args!("unknown key `{name}`"), remedy)
        })
    }

    fn table<'v>(&self, value: &'v Value<'v>, key: &str) -> Result<&'v DeTable<'v>> {
        value
            .get_ref()
            .as_table()
            .ok_or_else(|| self.wrong_kind(value, key, "a table", "{ key = value }"))
    }

    fn string(&self, value: &Value, key: &str) -> Result<String> {
        let text = value.get_ref().as_str().map(str::to_owned);
        text.ok_or_else(|| self.wrong_kind(value, key, "text in quotes", "\"text\""))
    }

    fn strings(&self, value: &Value, key: &str) -> Result<Vec<String>> {
        let text = |item: &Value| item.get_ref().as_str().map(str::to_owned);
        let words = value.get_ref().as_array().and_then(|items| items.iter().map(text).collect());
        words.ok_or_else(|| {
            self.wrong_kind(value, key, "a list of words in quotes", r#"["one", "two"]"#)
        })
    }

    fn wrong_kind(&self, value: &Value, key: &str, kind: &str, example: &str) -> Error {
        self.error(
            value.span(),
            format_args!("`{key}` must be {kind}"),
            format_args!("write it like {key} = {example}"),
        )
    }

    fn syntax_error(&self, text: &str, error: &toml::de::Error) -> Error {
        let span = error.span().unwrap_or_default();
        let line = text.lines().nth(self.line(&span) - 1).unwrap_or_default();
        let remedy = if line.contains(['“', '”', '‘', '’']) {
            "use straight quotes, not curly ones"
        } else if line.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
            "use plain spaces, not no-break ones"
        } else if error.message().contains("duplicate") {
            "set each key once"
        } else if line.contains('\\') {
            r"put text with backslashes in single quotes, like '\d+'"
        } else {
            "each line is `key = value`, with text in quotes"
        };
        self.error(span, format_args!("not valid TOML: {}", error.message()), remedy)
    }

    fn error(&self, span: Range<usize>, cause: impl Display, remedy: impl Display) -> Error {
        Error::new(format_args!("{}: {cause}", self.place(span)), remedy)
    }

    fn place(&self, span: Range<usize>) -> String {
        format!("{}:{}", self.shown, self.line(&span))
    }

    fn line(&self, span: &Range<usize>) -> usize {
        self.line_ends.partition_point(|&end| end < span.start) + 1
    }
}

/// The first group that `replace` refers to and `regex` lacks.
fn missing_group(regex: &Regex, replace: &str) -> Option<String> {
    let has = |group: &str| match group.parse::<usize>() {
        Ok(number) => number < regex.captures_len(),
        Err(_) => regex.capture_names().any(|name| name == Some(group)),
    };
    let without_literals = replace.replace("$$", " ");
    let groups =
        without_literals.split('$').skip(1).filter_map(|rest| match rest.strip_prefix('{') {
            Some(braced) => Some(braced.split_once('}')?.0),
            None => rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next(),
        });
    groups.filter(|group| !group.is_empty()).find(|group| !has(group)).map(str::to_owned)
}
