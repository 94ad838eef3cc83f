//! Writes new files under `sessions/`.

use std::path::Path;

use super::app::App;
use crate::harness::config::{self, write::session_table};
use crate::harness::error::{Error, Result};
use crate::harness::session::{self, Session};
use crate::harness::snapshot::store::Kind;
use crate::harness::visible::visible;
use crate::harness::{folder, text_file};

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

/// Saves lines that were found by running like `base`, as a session that runs the same way.
pub fn found_session(app: &mut App, name: &str, base: &Session, lines: &str) -> Result<Session> {
    let session = Session { name: name.to_owned(), extension: "in", ..base.clone() };
    let own_name = name.rsplit('/').next().unwrap_or(name);
    let table = session_table(own_name, &*app.config.unchecked_settings_of(name)?, &base.settings);
    text_file::write(&app.root, &session.source(), lines)?;
    app.console.say(&format!("saved {}\n", visible(&session.source())));

    if base.settings.sandbox {
        let (from, to) = (base.files_folder(), session.files_folder());
        folder::copy(&app.root.join(from), &app.root.join(&to))
            .map_err(|error| Error::io("write", to, &error))?;
    }
    if let Some(table) = table {
        let path =
            format!("sessions/{}{}", &name[..name.len() - own_name.len()], config::FILE_NAME);
        let before = if app.root.join(&path).exists() {
            text_file::read(&app.root, &path)? + "\n"
        } else {
            String::new()
        };
        text_file::write(&app.root, &path, &(before + &table))?;
        app.console.say(&format!(
            "  with the settings of {}, in {}\n",
            visible(&base.name),
            visible(&path)
        ));
    }
    Ok(session)
}
