//! Turns settings back into keys, and sets keys in a `session.toml`.

use toml::{Table, Value};
use toml_edit::{DocumentMut, InlineTable, Item, TableLike};

use super::file::{MAX_SIZE, SESSION_KEY};
use super::inherited::Inherited;
use super::keys::{FilterKeys, Keys, Seconds, ServiceKeys, TableOrFlag, TextOrFlag, unplaced};
use super::overlay::USUAL_DATE;
use super::variables::Variable;
use super::{Service, Settings, Target};
use crate::harness::corpus::Root;
use crate::harness::support::edition::Edition;
use crate::harness::support::error::{Error, OrBug, Result};
use crate::harness::support::{span, text_file};
use crate::harness::transcript::filter::Filter;

/// Every key of `settings` that bears on the screen. Sessions that run alike have equal keys.
pub fn keys_of(settings: &Settings) -> Keys {
    let filter_keys = |filter: &Filter| FilterKeys {
        pattern: Some(unplaced(filter.written.to_string())),
        replace: Some(unplaced(filter.replace.to_string())),
        keep_width: filter.keeps_width.then_some(true),
    };
    let env_keys = |env: &Inherited<Variable>| {
        env.iter()
            .map(|it| (unplaced(it.name.clone()), TextOrFlag::of(it.value.as_ref())))
            .collect()
    };
    let service_keys = |service: &Service| {
        let command = Some(unplaced(service.command.to_vec()));
        let env = (!service.env.is_empty()).then(|| env_keys(&service.env));
        let table = match service.is_removed {
            true => TableOrFlag::Flag(false),
            false => TableOrFlag::Table(ServiceKeys { command, env }),
        };
        (unplaced(service.name.to_string()), table)
    };
    let services = settings
        .services
        .all()
        .iter()
        .filter(|it| !it.is_removed || settings.names_port_of(&it.name));
    Keys {
        edition: Some(settings.edition.number()),
        program: match &settings.target {
            Some(Target::Memory { name, .. }) => name.as_deref().map(str::to_owned),
            _ => None,
        },
        command: match &settings.target {
            Some(Target::Command(command)) => Some(command.to_vec()),
            _ => None,
        },
        bin: settings.bin().map(ToString::to_string),
        build: Some(settings.build.to_vec()),
        build_timeout: Some(Seconds(settings.build_timeout)),
        args: Some(settings.args.to_vec()),
        env: Some(env_keys(&settings.env)),
        pass_env: Some(settings.pass_env.iter().cloned().collect()),
        home: Some(TextOrFlag::of(settings.home.as_ref())),
        timeout: Some(Seconds(settings.timeout)),
        prompt: settings.prompt.as_ref().map(|prompt| prompt.written.to_string()),
        at_end: Some(settings.at_end),
        screen: Some(TextOrFlag::of(settings.screen)),
        styles: settings.styles,
        background: Some(settings.background.to_string()),
        clock: Some(clock_key_of(settings)),
        pause: settings.clock.map(|_| span::written(settings.pause)),
        key_gap: settings.clock.and(settings.key_gap).map(span::written),
        seed: settings.clock.map(|_| settings.seed),
        sandbox: settings.is_sandbox_written.then_some(settings.sandbox),
        copy: Some(settings.copy.to_vec()),
        files: Some(settings.files.to_vec()),
        services: Some(services.map(service_keys).collect()),
        setup: Some(settings.setup.to_vec()),
        confine: Some(settings.is_confined),
        writable: Some(settings.writable.to_vec()),
        filters: Some(settings.filters.iter().map(filter_keys).map(unplaced).collect()),
        forbid: Some(settings.forbid.iter().map(|ban| unplaced(ban.written.clone())).collect()),
        expect_crash: Some(settings.expects_crash),
        skip: None,
    }
}

fn clock_key_of(settings: &Settings) -> TextOrFlag {
    match settings.clock.map(|date| humantime::format_rfc3339(date).to_string()) {
        Some(date) if date == USUAL_DATE => TextOrFlag::Flag(true),
        date => TextOrFlag::of(date),
    }
}

/// The keys that make a session with `inherited` settings run as `wanted`.
pub fn keys_needed(inherited: &Settings, wanted: &Settings) -> Result<InlineTable> {
    let as_table =
        |settings: &Settings| Table::try_from(keys_of(settings)).map_err(|_| Error::bug());
    // An inherited `key_gap` cannot be unset, so the default must be spelled out against it.
    let key_gap = wanted.key_gap.or(inherited.key_gap.map(|_| wanted.gap_between_keys()));
    let is_sandbox_written = wanted.is_sandbox_written || inherited.sandbox;
    // The keys of the clock are inherited even where that is off.
    let clock = clock_key_of(inherited);
    let wanted = &Settings { key_gap, is_sandbox_written, ..wanted.clone() };
    let mut inherited = as_table(&Settings { clock: wanted.clock, ..inherited.clone() })?;
    inherited.insert("clock".into(), Value::try_from(clock).map_err(|_| Error::bug())?);
    let mut needed = Table::new();
    for (key, value) in as_table(wanted)? {
        match (value, inherited.get(&key)) {
            // These add to those that are inherited.
            (Value::Array(mut added), Some(Value::Array(present)))
                if ["filters", "forbid", "pass_env"].contains(&key.as_str()) =>
            {
                added.retain(|item| !present.contains(item));
                if !added.is_empty() {
                    needed.insert(key, Value::Array(added));
                }
            }
            (Value::Table(mut services), Some(Value::Table(present)))
                if key == "services" && services != *present =>
            {
                for name in present.keys() {
                    services.entry(name).or_insert(false.into());
                }
                needed.insert(key, Value::Table(services));
            }
            (value, present) if present != Some(&value) => {
                needed.insert(key, value);
            }
            _ => {}
        }
    }
    let needed: toml_edit::Value =
        Value::Table(needed).to_string().parse().map_err(|_| Error::bug())?;
    let mut needed = needed.as_inline_table().or_bug()?.clone();
    // Services start in the order in which they are written.
    if let Some(services) = needed.get_mut("services").and_then(|it| it.as_inline_table_mut()) {
        let place_of = |name: &str| wanted.services.all().iter().position(|it| *it.name == *name);
        services.sort_values_by(|one, _, other, _| place_of(one).cmp(&place_of(other)));
        services.fmt();
    }
    Ok(needed)
}

/// Takes out of `keys` those that a session with `inherited` settings has anyway.
pub fn drop_inherited(keys: &mut InlineTable, inherited: &Settings) -> Result<()> {
    let inherited = Table::try_from(keys_of(inherited)).map_err(|_| Error::bug())?;
    keys.retain(|key, value| value.to_string().trim().parse().ok().as_ref() != inherited.get(key));
    Ok(())
}

/// A settings file that is being changed, in the style that it has and with its comments.
pub struct Edited {
    file: String,
    document: DocumentMut,
    has_crlf: bool,
}

impl Edited {
    /// The file need not exist.
    pub fn open(root: &Root, file: &str) -> Result<Self> {
        let mut bytes = Vec::new();
        if root.has(file) {
            let read = text_file::read_bytes(&root.join(file), 0, MAX_SIZE + 1);
            bytes = read.map_err(|error| Error::io("read", file, &error))?;
        }
        let document =
            text_file::text_of(&bytes, file, MAX_SIZE)?.parse().map_err(|_| unfit(file))?;
        Ok(Self { file: file.to_owned(), document, has_crlf: bytes.contains(&b'\r') })
    }

    pub fn text(&self) -> String {
        let text = self.document.to_string();
        if self.has_crlf { text.replace('\n', "\r\n") } else { text }
    }

    /// The `edition` that it sets at its top.
    pub fn edition(&self) -> Option<Edition> {
        Edition::numbered(self.document.get("edition")?.as_integer()?.try_into().ok()?)
    }

    /// Sets `keys` in the table of one session, or else at the top.
    pub fn set(&mut self, own_name: Option<&str>, keys: &InlineTable) -> Result<()> {
        self.try_to_set(own_name, keys).ok_or_else(|| unfit(&self.file))
    }

    fn try_to_set(&mut self, own_name: Option<&str>, keys: &InlineTable) -> Option<()> {
        let table = match own_name {
            Some(own_name) => self.table_of(own_name)?,
            None => self.document.as_table_mut(),
        };
        for (key, value) in keys {
            let mut value = value.clone();
            value.decor_mut().clear();
            match table.get_mut(key).and_then(Item::as_value_mut) {
                Some(old) => {
                    *value.decor_mut() = old.decor().clone();
                    *old = value;
                }
                None => _ = table.insert(key, value.into()),
            }
        }
        Some(())
    }

    /// It is made if there is none.
    fn table_of(&mut self, own_name: &str) -> Option<&mut dyn TableLike> {
        let has_table = self.document.get(SESSION_KEY).is_some_and(|it| it.get(own_name).is_some());
        if !has_table {
            let is_empty = self.document.is_empty();
            let trailing = self.document.trailing().as_str()?.to_owned();
            let mut no_sessions = toml_edit::Table::new();
            no_sessions.set_implicit(true);
            match self.document.entry(SESSION_KEY).or_insert(Item::Table(no_sessions)) {
                Item::Table(sessions) => {
                    // Comments at the end of the file would otherwise move below the new table.
                    let mut table = toml_edit::Table::new();
                    table.decor_mut().set_prefix(if is_empty { trailing } else { trailing + "\n" });
                    sessions.insert(own_name, Item::Table(table));
                    self.document.set_trailing("");
                }
                other => {
                    _ = other.as_inline_table_mut()?.insert(own_name, InlineTable::new().into())
                }
            }
        }
        self.document[SESSION_KEY][own_name].as_table_like_mut()
    }
}

fn unfit(file: &str) -> Error {
    Error::new(format_args!("{file} cannot take more keys, and was left as it is"), "mend it")
}
