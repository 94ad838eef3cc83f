//! One answer of the protocol. Its shape is a contract: a field may be added, but none may change or go.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::request::Wanted;
use crate::harness::live::{Cell, Colour, Conversation, Failure, FailureKind, Screen};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::visible::visible_lines;
use crate::harness::transcript::FolderKind;

const VERSION: u32 = 1;

#[derive(Serialize)]
pub struct Answer {
    pub ok: bool,
    version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Complaint>,
    #[serde(flatten)]
    pub view: Option<View>,
    pub warnings: Vec<String>,
    /// These are the fields that only some answers have.
    #[serde(flatten)]
    more: BTreeMap<&'static str, Value>,
}

#[derive(Serialize, Deserialize)]
pub struct Complaint {
    pub code: FailureKind,
    pub message: String,
    pub help: String,
}

/// How the program stands, and what its window shows.
#[derive(Serialize)]
pub struct View {
    state: &'static str,
    status: Option<i32>,
    rows: Vec<String>,
    cursor: Option<Position>,
    title: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_broken: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cells: Option<Vec<Vec<StyledCell>>>,
    #[serde(flatten)]
    frame: Option<Frame>,
}

#[derive(Serialize)]
pub struct Position {
    column: u16,
    row: u16,
}

/// These let a client answer for a screen as Rust's does, with no rule of its own.
#[derive(Serialize)]
struct Frame {
    frame: String,
    picture: String,
    text: String,
    lines: Vec<String>,
    window: Vec<(String, bool)>,
}

#[derive(Serialize)]
struct StyledCell {
    text: String,
    #[serde(flatten)]
    styles: BTreeMap<&'static str, Value>,
}

impl Answer {
    pub fn of(result: Result<(), Failure>) -> Self {
        let error = result.err().map(|Failure { kind, error: Error { cause, remedy } }| {
            Complaint { code: kind, message: visible_lines(&cause), help: visible_lines(&remedy) }
        });
        let (view, warnings, more) = Default::default();
        Self { ok: error.is_none(), version: VERSION, error, view, warnings, more }
    }

    pub fn with(mut self, field: &'static str, value: impl Serialize) -> Self {
        self.more.insert(field, serde_json::json!(value));
        self
    }

    /// Adds the folders and the ports of a run.
    pub fn with_places_of(self, conversation: &Conversation) -> Self {
        let places = &conversation.last.unshowable;
        let path_of = |kind: FolderKind| {
            places.folders.iter().find(|it| it.kind == kind).map(|folder| folder.path())
        };
        let ports = BTreeMap::from_iter(places.ports.iter().map(|it| (&*it.service, it.number)));
        self.with("home", path_of(FolderKind::HOME))
            .with("sandbox", path_of(FolderKind::SANDBOX))
            .with("ports", ports)
    }

    pub fn into_line(self) -> Vec<u8> {
        let mut line = serde_json::to_vec(&self).expect("all keys are text");
        line.push(b'\n');
        line
    }
}

impl View {
    pub fn of(conversation: &Conversation, is_stopped: bool, wanted: Wanted) -> Result<Self> {
        let (screen, end) = (conversation.screen()?, conversation.end());
        let leftovers =
            end.filter(|end| end.status().is_some()).map_or(&[][..], |it| &it.leftovers);
        let styled = |row: Vec<Cell>| row.into_iter().map(StyledCell::of).collect();
        Ok(Self {
            state: if end.is_some() || is_stopped { "exited" } else { "waiting" },
            status: end.and_then(|end| end.status()),
            rows: screen.rows(),
            cursor: screen.cursor().map(Position::of),
            title: screen.title(),
            left_broken: leftovers.iter().map(|leftover| leftover.in_words()).collect(),
            cells: wanted.cells.then(|| screen.cells().into_iter().map(styled).collect()),
            frame: wanted.frame.then(|| Frame::of(&screen, conversation)),
        })
    }
}

impl Position {
    pub fn of((column, row): (u16, u16)) -> Self {
        Self { column, row }
    }
}

impl Frame {
    fn of(screen: &Screen, conversation: &Conversation) -> Self {
        let window = screen.window();
        Self {
            frame: screen.to_string(),
            picture: conversation.picture_of(screen),
            text: screen.text(),
            lines: window.lines().collect(),
            window: window.rows.iter().map(|row| (row.text.clone(), row.wraps)).collect(),
        }
    }
}

impl StyledCell {
    /// It has only the styles that are on.
    fn of(cell: Cell) -> Self {
        let Cell { text, foreground, background, link, .. } = cell;
        let effects = [
            ("bold", cell.bold),
            ("dim", cell.dim),
            ("italic", cell.italic),
            ("underline", cell.underline),
            ("blink", cell.blink),
            ("reverse", cell.reverse),
            ("strike", cell.strike),
        ];
        let effects = effects.map(|(name, is_on)| (name, is_on.then_some(true.into())));
        let others = [
            ("foreground", value_of(foreground)),
            ("background", value_of(background)),
            ("link", link.map(Value::from)),
        ];
        let all = effects.into_iter().chain(others);
        Self { text, styles: all.filter_map(|(name, value)| Some((name, value?))).collect() }
    }
}

fn value_of(colour: Colour) -> Option<Value> {
    match colour {
        Colour::Default => None,
        Colour::Numbered(number) => Some(number.into()),
        Colour::Rgb(red, green, blue) => Some(format!("#{red:02x}{green:02x}{blue:02x}").into()),
        named => Some(format!("{named:?}").to_lowercase().into()),
    }
}
