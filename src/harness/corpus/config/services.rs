//! The `services` of a session: how their tables are checked and inherited.

use std::ops::Range;
use std::sync::Arc;

use super::file::no_service_table;
use super::inherited::Inherited;
use super::keys::{ServiceKeys, ServicesKeys, TableOrFlag};
use super::variables::{self, Variable};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::visible::excerpt;
use crate::harness::support::wording::did_you_mean;

const MOST_SERVICES: usize = 32;

#[derive(Clone, Default)]
pub struct Service {
    pub name: Arc<str>,
    pub command: Arc<[String]>,
    /// These come after the session's own.
    pub env: Inherited<Variable>,
    /// One that is removed keeps its port, at which nothing then listens.
    pub is_removed: bool,
    /// The `file:line` of its command, or else of its name.
    pub place: Arc<str>,
}

/// They are in the order in which they start.
#[derive(Clone, Default)]
pub struct Services(Arc<Vec<Service>>);

impl Services {
    /// Lists the removed ones too.
    pub fn all(&self) -> &[Service] {
        &self.0
    }

    pub fn started(&self) -> impl Iterator<Item = &Service> {
        self.0.iter().filter(|service| !service.is_removed)
    }

    pub fn named(&self, name: &str) -> Result<&Service> {
        let found = self.0.iter().find(|service| *service.name == *name);
        found.ok_or_else(|| self.unknown(name))
    }

    /// Suggests only those that have a table.
    pub fn unknown(&self, name: &str) -> Error {
        let known = self.0.iter().filter(|it| !it.command.is_empty()).map(|it| &*it.name);
        let name = excerpt(name, 100);
        let usual = format!("give it a table in session.toml: [services.{name}], with a `command`");
        Error::new(format_args!("there is no service `{name}`"), did_you_mean(&name, known, &usual))
    }

    /// A table for a name that is inherited changes that service, which keeps its place in the order.
    pub(super) fn overlay(
        &mut self,
        tables: ServicesKeys,
        place_of: &dyn Fn(&Range<usize>) -> String,
    ) -> Result<()> {
        let mut tables = Vec::from_iter(tables);
        tables.sort_by_key(|(name, _)| name.span().start);
        for (name, table) in tables {
            let place = place_of(&name.span());
            let service = self.entry(name.get_ref(), &place).map_err(|error| error.at(&place))?;
            service.is_removed = matches!(table, TableOrFlag::Flag(_));
            let ServiceKeys { command, env } = match table {
                TableOrFlag::Table(keys) => keys,
                TableOrFlag::Flag(false) => continue,
                TableOrFlag::Flag(true) => return Err(no_service_table(&service.name).at(&place)),
            };
            service.env.add(variables::of(env.unwrap_or_default(), place_of)?);
            if let Some(command) = command {
                service.place = place_of(&command.span()).into();
                service.command = command.into_inner().into();
            }
            if service.command.first().is_none_or(String::is_empty) {
                return Err(no_command(&service.name).at(&service.place));
            }
        }
        Ok(())
    }

    fn entry(&mut self, name: &str, place: &str) -> Result<&mut Service> {
        let all = Arc::make_mut(&mut self.0);
        if let Some(index) = all.iter().position(|service| *service.name == *name) {
            return Ok(&mut all[index]);
        }
        if name.is_empty()
            || !name.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
        {
            return Err(Error::new(
                format_args!("`{}` cannot name a service", excerpt(name, 100)),
                "use only letters, digits, `-` and `_`, as in [services.api]",
            ));
        }
        if all.len() == MOST_SERVICES {
            let cause = format!("there are over the limit of {MOST_SERVICES} services");
            return Err(Error::new(cause, "give each folder only those that its sessions need"));
        }
        all.push(Service { name: name.into(), place: place.into(), ..Service::default() });
        let last = all.len() - 1;
        Ok(&mut all[last])
    }
}

fn no_command(name: &str) -> Error {
    Error::new(
        format_args!("the service `{name}` needs a `command`: a program and its arguments"),
        format_args!(
            r#"write it like command = ["python3", "{{root}}/mock.py", "{{port.{name}}}"]"#
        ),
    )
}
