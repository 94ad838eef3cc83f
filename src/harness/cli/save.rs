//! Writes new files under `sessions/`.

use std::path::Path;

use super::app::App;
use crate::harness::config::{self, write};
use crate::harness::error::{Error, Result};
use crate::harness::folder;
use crate::harness::ownership::claim_input;
use crate::harness::session::{self, Session};
use crate::harness::snapshot::store::Kind;
use crate::harness::text_file::{self, Draft};
use crate::harness::visible::visible;

/// The session name that the user means by `text`, which may be spelled as a path.
pub fn session_name(text: &str) -> Result<&str> {
    let name = text.strip_prefix("sessions/").unwrap_or(text).trim_end_matches('/');
    let name = session::split_extension(name).map_or(name, |(name, _)| name);
    match session::is_valid_name(name) {
        true => Ok(name),
        false => Err(Error::new(
            format_args!("`{text}` cannot be a name under sessions/"),
            "use a name like `first-game` or `errors/bad-size`, with no part that begins with a dot",
        )),
    }
}

/// The file that already has this name, as a session or as a golden.
pub fn taken_by(root: &Path, name: &str) -> Option<String> {
    let session = session::find_extension(&root.join("sessions"), name)
        .map(|extension| format!("sessions/{name}.{extension}"));
    session.or_else(|| Some(Kind::Golden.path(name)).filter(|golden| root.join(golden).exists()))
}

/// Like `taken_by`, for a found session, which brings its own sandbox files.
pub fn taken_for_found(root: &Path, name: &str) -> Option<String> {
    let files = format!("sessions/{name}{}", session::FILES_SUFFIX);
    taken_by(root, name).or_else(|| root.join(&files).symlink_metadata().is_ok().then_some(files))
}

/// Saves lines that were found by running like `base`, as a session that runs the same way.
pub fn found_session(app: &mut App, name: &str, base: &Session, lines: &str) -> Result<Session> {
    let session = Session { name: name.to_owned(), extension: "in", ..base.clone() };
    let own_name = name.rsplit('/').next().unwrap_or(name);
    let config_file =
        format!("sessions/{}{}", &name[..name.len() - own_name.len()], config::FILE_NAME);
    let keys = write::keys_needed(&*app.config.unchecked_settings_of(name)?, &base.settings);
    let mut config = None;
    if !keys.is_empty() {
        config = Some(config_with_table(&app.root, &config_file, own_name, &keys)?);
    }
    Draft::new(&app.root, &session.source(), &[lines])?.create()?;
    app.console.say(&format!("saved {}\n", visible(&session.source())));

    if base.settings.sandbox {
        let (from, to) = (base.files_folder(), session.files_folder());
        folder::copy(&app.root.join(from), &app.root.join(&to))
            .map_err(|error| Error::io("write", to, &error))?;
    }
    if let Some(config) = config {
        config.replace()?;
        app.console.say(&format!(
            "  with the settings of {}, in {}\n",
            visible(&base.name),
            visible(&config_file)
        ));
    }
    Ok(session)
}

fn config_with_table(root: &Path, file: &str, own_name: &str, keys: &toml::Table) -> Result<Draft> {
    claim_input(root, file)?;
    let mut before = String::new();
    if root.join(file).exists() {
        before = text_file::read(root, file, config::MAX_SIZE)?;
    }
    let Some(after) = write::with_session_table(&before, own_name, keys) else {
        return Err(Error::new(
            format_args!("{file} cannot take a table for `{own_name}`, and was left as it is"),
            "mend it, or save to another folder",
        ));
    };
    Draft::new(root, file, &[&after])
}
