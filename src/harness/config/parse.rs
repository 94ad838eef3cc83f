//! Reads one `session.toml`, with the file, line and remedy for every mistake.

use std::collections::HashMap;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Component, Path};
use std::sync::Arc;
use std::time::Duration;

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::{Config, FILE_NAME, Folder, MAX_SIZE, Settings, Target, timeout_of};
use crate::harness::error::{Error, Result};
use crate::harness::filter::Filter;
use crate::harness::program::Program;
use crate::harness::wording::did_you_mean;
use crate::harness::{interrupt, session, text_file};

const KEYS: [&str; 12] = [
    "program",
    "command",
    "build",
    "build_timeout",
    "args",
    "env",
    "timeout",
    "prompt",
    "sandbox",
    "files",
    "filters",
    "skip",
];

/// Each `.`, `[` and `{` can open a table, which takes the TOML parser a kilobyte.
const MAX_TABLE_OPENERS: usize = 400_000;

type Key<'a> = Spanned<DeString<'a>>;
type Value<'a> = Spanned<DeValue<'a>>;

/// Lays the file of `folder`, if it has one, over what the folder inherits.
pub(super) fn folder(config: &Config, folder: &str, inherited: Arc<Settings>) -> Result<Folder> {
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let shown = format!("sessions/{prefix}{FILE_NAME}");
    if config.is_unread || config.root.join(&shown).symlink_metadata().is_err() {
        return Ok(Folder { settings: inherited, sessions: HashMap::new() });
    }
    let text = text_file::read(&config.root, &shown, MAX_SIZE)?;
    if memchr::memchr3_iter(b'.', b'[', b'{', text.as_bytes()).count() > MAX_TABLE_OPENERS {
        return Err(Error::new(
            format_args!("{shown} is over the limit of 400,000 dots and opening brackets"),
            "move some sessions and their tables to subfolders",
        ));
    }
    let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let file = File { config, prefix, shown, line_ends };
    let mut table =
        DeTable::parse(&text).map_err(|error| file.syntax_error(&text, &error))?.into_inner();

    let tables = table.remove("session");
    let settings = file.overlay(&inherited, &table)?;
    let mut sessions = HashMap::new();
    if let Some(tables) = &tables {
        for (name, table) in file.table(tables, "session")? {
            interrupt::check()?;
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
            settings.origins.push((key, self.place(value.span()).into()));
        }
        settings.timeout = self.config.timeout.or(settings.timeout);
        Ok(Arc::new(settings))
    }

    fn set(&self, settings: &mut Settings, key: &str, value: &Value) -> Result<()> {
        match key {
            "program" => settings.target = Some(Target::Memory(self.program(value)?)),
            "command" => settings.target = Some(Target::Command(self.command(value)?.into())),
            "build" => settings.build = self.strings(value, key)?.into(),
            "build_timeout" => settings.build_timeout = Some(self.seconds(value, key)?),
            "args" => settings.args = self.strings(value, key)?.into(),
            "env" => {
                let mut added = Vec::new();
                for (name, value) in self.table(value, key)? {
                    if name.get_ref().is_empty() || name.get_ref().contains(['=', '\0']) {
                        return Err(self.error(
                            name.span(),
                            "this cannot name a variable",
                            "write env = { NAME = \"value\" }",
                        ));
                    }
                    added.push((name.get_ref().to_string(), self.string(value, name.get_ref())?));
                }
                settings.env.add(added);
            }
            "timeout" => settings.timeout = Some(self.seconds(value, key)?),
            "prompt" => {
                let written = self.string(value, key)?;
                let pattern =
                    self.config.patterns.borrow_mut().compile_at_end(&self.with_root(&written));
                let pattern = pattern.map_err(|error| error.at(&self.place(value.span())))?;
                settings.prompt = Some((written.into(), pattern));
            }
            "sandbox" => {
                let flag = value.get_ref().as_bool();
                settings.sandbox =
                    flag.ok_or_else(|| self.wrong_kind(value, key, "true or false", "true"))?;
            }
            "files" => settings.files = self.sandbox_files(value)?.into(),
            "filters" => {
                let example = r"[{ pattern = '\d+ ms', replace = '[time]' }]";
                let Some(filters) = value.get_ref().as_array() else {
                    return Err(self.wrong_kind(value, key, "a list of tables", example));
                };
                let filters = filters.iter().map(|filter| self.filter(filter));
                settings.filters.add(filters.collect::<Result<Vec<Filter>>>()?);
            }
            _ => {
                settings.skip = match value.get_ref() {
                    DeValue::Boolean(false) => None,
                    DeValue::String(reason) => Some(reason.as_ref().into()),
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

    fn seconds(&self, value: &Value, key: &str) -> Result<Duration> {
        let seconds = match value.get_ref() {
            DeValue::Integer(whole) => {
                i64::from_str_radix(whole.as_str(), whole.radix()).ok().map(|whole| whole as f64)
            }
            DeValue::Float(float) => float.as_str().parse().ok(),
            _ => None,
        };
        timeout_of(seconds.unwrap_or(0.0)).map_err(|kind| self.wrong_kind(value, key, kind, "5"))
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
        let written = self.string(pattern, "pattern")?;
        let place = self.place(pattern.span());
        let compiled = self.config.patterns.borrow_mut().compile(&self.with_root(&written));
        let filter = Filter {
            written: written.into(),
            pattern: compiled.map_err(|error| error.at(&place))?,
            replace: self.string(replacement, "replace")?.into(),
            place: place.into(),
        };
        filter.check_groups().map_err(|error| error.at(&self.place(replacement.span())))?;
        Ok(filter)
    }

    fn with_root(&self, pattern: &str) -> String {
        pattern.replace("{root}", &regex::escape(&self.config.root.to_string_lossy()))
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
