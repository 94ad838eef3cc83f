//! Writes new files under `sessions/`.

use crate::harness::corpus::config::{Config, edit};
use crate::harness::corpus::{GoldenKind, Resolver, Root, Session, names};
use crate::harness::store;
use crate::harness::store::ownership::claim_input;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::folder;
use crate::harness::support::text_file::Draft;

const GIT_ATTRIBUTES: &str =
    "# Every byte is part of a test.\n*.in -text -whitespace\n*.snap -text -whitespace\n";
const EDITOR_CONFIG: &str =
    "# Trailing spaces are part of a test.\n[*.{in,snap}]\ntrim_trailing_whitespace = false\n";

/// A session and its golden, which are both written before either takes its place.
pub struct SessionDraft<'a> {
    root: &'a Root,
    session: &'a Session,
    lines: Draft,
    golden: Option<Draft>,
}

impl<'a> SessionDraft<'a> {
    pub fn new(
        root: &'a Root,
        session: &'a Session,
        lines: &str,
        golden: Option<&str>,
    ) -> Result<Self> {
        let lines = root.draft(&session.source(), &[lines])?;
        let golden = golden.map(|text| store::draft(root, session, GoldenKind::Accepted, text));
        Ok(Self { root, session, lines, golden: golden.transpose()? })
    }

    /// Gives the paths of the files. An earlier session of the other kind is removed.
    pub fn put_in_place(self, replaces: bool) -> Result<Vec<String>> {
        let Self { root, session, lines, golden } = self;
        let outdated =
            root.extension_of(&session.name).filter(|old| replaces && *old != session.extension);
        if replaces { lines.replace() } else { lines.create() }?;
        let mut files = vec![session.source()];
        if let Some(golden) = golden {
            golden.replace()?;
            files.push(session.golden_file());
        }
        if let Some(file) = outdated.map(|old| Root::session_file(&session.name, old)) {
            std::fs::remove_file(root.join(&file))
                .map_err(|error| Error::io("remove", file, &error))?;
        }
        store::remove_pending(root, &session.name)?;
        Ok(files)
    }
}

/// Lists the files that keep git and editors from changing sessions and goldens, with their texts.
pub fn files_of_a_root() -> [(String, &'static str); 5] {
    [
        (Root::under_sessions(".gitattributes"), GIT_ATTRIBUTES),
        (Root::under_sessions(".editorconfig"), EDITOR_CONFIG),
        (Root::under_snapshots(".gitattributes"), GIT_ATTRIBUTES),
        (Root::under_snapshots(".editorconfig"), EDITOR_CONFIG),
        (Root::under_snapshots(".gitignore"), "*.snap.new\n"),
    ]
}

/// The session name that the user means by `text`, which may be spelled as a path.
pub fn session_name(text: &str) -> Result<&str> {
    let name = Root::below_sessions(text).unwrap_or(text).trim_end_matches('/');
    let name = names::split_extension(name).map_or(name, |(name, _)| name);
    if !names::is_valid(name) {
        return Err(Error::new(
            format_args!("`{text}` cannot be a name under sessions/"),
            "use a name like `first-game` or `errors/bad-size`, with no part that begins with a dot",
        ));
    }
    Ok(name)
}

/// The file that already has this name, as a session or as a golden.
pub fn taken_by(root: &Root, name: &str) -> Option<String> {
    if let Some(extension) = root.extension_of(name) {
        return Some(Root::session_file(name, extension));
    }
    let golden = Root::golden_file(name, GoldenKind::Accepted);
    root.join(&golden).exists().then_some(golden)
}

/// Fails if the name is taken, unless with `force`. Tells whether it is.
pub fn check_is_free(root: &Root, name: &str, force: bool) -> Result<bool> {
    match taken_by(root, name) {
        Some(file) if !force => Err(Error::new(
            format_args!("{file} exists already"),
            "choose another name, or add --force to replace it",
        )),
        taken => Ok(taken.is_some()),
    }
}

/// Does what `taken_by` does for a found session, which brings its own sandbox files.
pub fn taken_for_found(root: &Root, name: &str) -> Option<String> {
    let files = Root::files_folder(name);
    taken_by(root, name).or(root.has(&files).then_some(files))
}

/// Saves lines that were found by running like `base`, as a session that runs the same way.
/// The sentences say what was written.
pub fn found_session(
    config: &mut Config,
    name: &str,
    base: &Session,
    lines: &str,
) -> Result<(Session, Vec<String>)> {
    let root = config.root().clone();
    let mut session = Session {
        name: name.to_owned(),
        extension: if base.is_keys() { names::KEYS_EXTENSION } else { names::USUAL_EXTENSION },
        settings: base.settings.clone(),
    };
    let (folder, own_name) = names::split_folder(name);
    let config_file = Root::config_file(folder);
    let inherited = config.unchecked_settings_of(name)?;
    let keys = edit::keys_needed(&inherited, &base.settings)?;
    let records_edition = inherited.records_edition && !keys.contains_key("edition");
    session = session.with(|settings| settings.records_edition = records_edition);
    // The settings are made ready first, so that no session is saved whose settings cannot be.
    let mut new_config = None;
    if !keys.is_empty() {
        claim_input(&root, &config_file)?;
        let mut edited = edit::Edited::open(&root, &config_file)?;
        edited.set(Some(own_name), &keys)?;
        new_config = Some(root.draft(&config_file, &[&edited.text()])?);
    }
    let mut lines = lines.to_owned();
    if base.is_keys() {
        let [from, to] = [base, &session].map(Session::source);
        let resolver = Resolver::new(&root, &base.settings, names::split_folder(&from).0);
        lines = resolver.moved_to(names::split_folder(&to).0, &lines)?;
    }
    root.draft(&session.source(), &[&lines])?.create()?;
    let mut notes = vec![format!("saved {}", session.source())];

    if base.settings.sandbox {
        let files = Root::files_folder(name);
        folder::copy(&root.join(Root::files_folder(&base.name)), &root.join(&files))
            .map_err(|error| Error::io("write", files, &error))?;
    }
    if let Some(new_config) = new_config {
        new_config.replace()?;
        let is_of_the_search = |(key, _)| ["at_end", "confine", "edition"].contains(&key);
        notes.push(if keys.iter().all(is_of_the_search) {
            let names: Vec<String> = keys.iter().map(|(key, _)| format!("`{key}`")).collect();
            format!("  with its {}, in {config_file}", names.join(" and "))
        } else {
            format!("  with the settings of {}, in {config_file}", base.name)
        });
    }
    Ok((session, notes))
}
