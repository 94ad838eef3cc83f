//! The side of the commands for a shell: each reaches its terminal, asks, and prints the answer.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::answer::{Answer, Complaint};
use super::serving::{taken, unusable};
use crate::harness::cli::app::{App, Exit};
use crate::harness::corpus::Root;
use crate::harness::live::FailureKind;
use crate::harness::os::background;
use crate::harness::os::private_socket::{Address, Connection};
use crate::harness::support::error::{Error, OrBug, Result};
use crate::harness::support::visible::{visible, visible_lines};
use crate::harness::support::{sha256_of, span};

const USUAL_NAME: &str = "default";
const DIGITS_OF_AN_ADDRESS: usize = 16;

/// The options of every command that works with a terminal.
#[derive(clap::Args)]
pub struct Which {
    /// Which terminal of this root or folder, to have several at once
    #[arg(long, value_name = "NAME", default_value = USUAL_NAME, hide_default_value = true)]
    name: String,
    /// Print the protocol's answer
    #[arg(long)]
    pub json: bool,
}

/// A connection to a terminal.
pub struct Remote<'a> {
    app: &'a App<'a>,
    which: &'a Which,
    connection: BufReader<Connection>,
    /// Each is told only once, which may be in an answer that is not printed.
    warnings: Vec<String>,
}

/// What the commands read of an answer.
#[derive(Deserialize)]
pub struct Reply {
    error: Option<Complaint>,
    state: Option<String>,
    status: Option<i32>,
    picture: Option<String>,
    frame: Option<String>,
    warnings: Vec<String>,
    #[serde(default)]
    saved: Vec<String>,
    #[serde(skip)]
    line: String,
}

impl Which {
    /// Does `work`. With `--json`, a failure to get any answer is printed as one.
    pub fn reporting(&self, app: &App, work: impl FnOnce() -> Result<Exit>) -> Result<Exit> {
        work().or_else(|error| {
            if !self.json {
                return Err(error);
            }
            let answer = Answer::of(Err(error.into()));
            app.console.say(&String::from_utf8_lossy(&answer.into_line()));
            Ok(Exit::WrongCall)
        })
    }

    fn address(&self, app: &App) -> Result<Address> {
        let root = Root::find_or_take(app.options.root.as_deref())?;
        app.console.set_root(&root);
        let key = [root.path().as_os_str().as_encoded_bytes(), b"\0", self.name.as_bytes()];
        Ok(Address::named(&sha256_of(&key.concat())[..DIGITS_OF_AN_ADDRESS]))
    }
}

impl<'a> Remote<'a> {
    pub fn reach(app: &'a App<'a>, which: &'a Which) -> Result<Self> {
        Self::at(&which.address(app)?, app, which)?.ok_or_else(|| {
            let named = Some(&which.name).filter(|name| *name != USUAL_NAME);
            let named = named.map(|name| format!(" named `{name}`")).unwrap_or_default();
            Error::new(
                format_args!("no terminal{named} is running in this root or folder"),
                "begin with `start`; a terminal ends by itself after 30 idle minutes",
            )
        })
    }

    /// Makes a terminal that has no program yet, in the place of one whose program has ended.
    pub fn open(app: &'a App<'a>, which: &'a Which, idle: Duration) -> Result<Self> {
        let address = which.address(app)?;
        // One that is just ending gives no answer.
        if let Some(mut old) = Self::at(&address, app, which)?
            && let Ok(reply) = old.ask(json!({ "op": "look" }))
        {
            if reply.state.as_deref() == Some("waiting") {
                return Err(taken());
            }
            let _ = old.ask(json!({ "op": "finish" }));
        }
        let not_started = |error: io::Error| Error::io("start", "the terminal's process", &error);
        let mut command = background::own_program().map_err(not_started)?;
        command.args(["drive", "--idle", &span::written(idle), "--listen"]).arg(&address.0);
        command.args(app.options.for_another_process());
        let mut server = command.stdout(Stdio::piped()).spawn().map_err(not_started)?;
        let greeting = Reply::read(&mut BufReader::new(server.stdout.take().or_bug()?))?;
        greeting.error.map_or(Ok(()), |it| Err(Error::new(it.message, it.help)))?;
        Self::at(&address, app, which)?.ok_or_else(gone)
    }

    pub fn ask(&mut self, mut request: Value) -> Result<Reply> {
        request["frame"] = (!self.which.json).into();
        self.ask_in_text(&request.to_string())
    }

    /// `request` is one line of JSON.
    pub fn ask_in_text(&mut self, request: &str) -> Result<Reply> {
        let line = [request.as_bytes(), b"\n"].concat();
        self.connection.get_mut().write_all(&line).or(Err(gone()))?;
        let mut reply = Reply::read(&mut self.connection)?;
        self.warnings.append(&mut reply.warnings);
        Ok(reply)
    }

    /// Prints the last answer, and gives the command's status.
    pub fn conclude(self, reply: Reply) -> Result<Exit> {
        let console = self.app.console;
        if self.which.json {
            let mut answer: Value = serde_json::from_str(&reply.line).or(Err(Error::bug()))?;
            answer["warnings"] = self.warnings.into();
            console.say(&format!("{answer}\n"));
        } else {
            console.say(&reply.in_words(|file| console.path(file)));
            self.warnings.iter().for_each(|warning| console.warn(warning));
            if let Some(Complaint { message, help, .. }) = &reply.error {
                console.complain(&Error::new(message, help));
            }
        }
        Ok(match reply.error.map(|error| error.code) {
            None => Exit::Success,
            Some(FailureKind::BadRequest | FailureKind::Refused) => Exit::WrongCall,
            Some(_) => Exit::Failure,
        })
    }

    fn at(address: &Address, app: &'a App<'a>, which: &'a Which) -> Result<Option<Self>> {
        let connection = address.connect().map_err(|error| unusable(address, &error))?;
        Ok(connection.map(|it| Self {
            app,
            which,
            connection: BufReader::new(it),
            warnings: Vec::new(),
        }))
    }
}

impl Reply {
    /// Says the failure, if there is one, of `place`.
    pub fn fails_at(&mut self, place: Option<&str>) -> bool {
        if let Some((error, place)) = self.error.as_mut().zip(place) {
            error.message = format!("{place}: {}", error.message);
        }
        self.error.is_some()
    }

    /// Has the whole frame printed, with every style, in the place of the picture.
    pub fn with_every_style(self) -> Self {
        Self { picture: self.frame.as_deref().map(visible_lines), ..self }
    }

    fn read(input: &mut BufReader<impl Read>) -> Result<Self> {
        let mut line = String::new();
        input.read_line(&mut line).or(Err(gone()))?;
        let reply: Self = serde_json::from_str(&line).or(Err(gone()))?;
        Ok(Self { line, ..reply })
    }

    fn in_words(&self, path_of: impl Fn(&str) -> String) -> String {
        if self.error.as_ref().is_some_and(|error| error.code == FailureKind::BadRequest) {
            return String::new();
        }
        let mut text = self.picture.clone().unwrap_or_default();
        match (self.state.as_deref(), self.status) {
            (_, Some(status)) => text += &format!("exited with status {status}\n"),
            (Some("exited"), None) => text += "stopped\n",
            _ => {}
        }
        text.extend(self.saved.iter().map(|file| format!("saved {}\n", visible(&path_of(file)))));
        text
    }
}

fn gone() -> Error {
    Error::new("the terminal's process has ended without an answer", "begin again with `start`")
}
