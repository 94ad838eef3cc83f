//! The edition of a session for which no `session.toml` sets one. Its golden says which that is.

use std::sync::Arc;

use walkdir::WalkDir;

use super::file::unknown_edition;
use super::{Config, Settings};
use crate::harness::corpus::{GoldenKind, Root, header};
use crate::harness::support::edition::Edition;
use crate::harness::support::error::Result;
use crate::harness::support::text_file;

/// Most headers end within so many bytes.
const USUAL_HEADER: usize = 256;

impl Config {
    /// `written` are the settings that the files give the session `name`.
    pub fn with_edition(&mut self, written: Arc<Settings>, name: &str) -> Result<Arc<Settings>> {
        if written.place_of("edition").is_some() {
            return Ok(written);
        }
        let edition = match self.edition_of_golden(name)? {
            Some(edition) => edition,
            None => self.edition_for_new_goldens()?,
        };
        if edition == written.edition {
            return Ok(written);
        }
        let implied =
            || Arc::new(Settings { edition, records_edition: true, ..Settings::clone(&written) });
        Ok(Arc::clone(
            &self
                .in_implied_editions
                .entry((Arc::as_ptr(&written), edition))
                .or_insert_with(|| [Arc::clone(&written), implied()])[1],
        ))
    }

    /// That of the first golden whose session has no key either, or else the latest.
    fn edition_for_new_goldens(&mut self) -> Result<Edition> {
        if let Some(known) = self.edition_for_new_goldens {
            return Ok(known);
        }
        let folder = self.root.join(Root::SNAPSHOTS);
        let mut found = None;
        for entry in
            WalkDir::new(&folder).follow_links(true).sort_by_file_name().into_iter().flatten()
        {
            let below =
                entry.path().strip_prefix(&folder).unwrap_or(entry.path()).to_string_lossy();
            let below = below.replace(std::path::MAIN_SEPARATOR, "/");
            if let Some((name, GoldenKind::Accepted)) = GoldenKind::split(&below)
                && header::names_a_session(&self.start_of_golden(name).unwrap_or_default())
                && self.written_settings_of(name).is_ok_and(|it| it.place_of("edition").is_none())
            {
                found = self.edition_of_golden(name)?;
                break;
            }
        }
        Ok(*self.edition_for_new_goldens.insert(found.unwrap_or(Edition::LATEST)))
    }

    /// Returns `None` if there is no golden.
    fn edition_of_golden(&self, name: &str) -> Result<Option<Edition>> {
        let Some(start) = self.start_of_golden(name) else { return Ok(None) };
        let Some(number) = header::recorded_edition(&start) else {
            return Ok(Some(Edition::First));
        };
        let unknown = || unknown_edition(number).at(&Root::golden_file(name, GoldenKind::Accepted));
        Edition::numbered(number).map(Some).ok_or_else(unknown)
    }

    fn start_of_golden(&self, name: &str) -> Option<Vec<u8>> {
        let path = self.root.join(Root::golden_file(name, GoldenKind::Accepted));
        let read = |limit: usize| text_file::read_bytes(&path, USUAL_HEADER, limit).ok();
        let start = read(USUAL_HEADER)?;
        if header::count_lines(&start).is_ok() { Some(start) } else { read(header::MAX_SIZE) }
    }
}
