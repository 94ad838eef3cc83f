//! Does what each request asks of the one program, and answers it.

use super::answer::{Answer, Position, View};
use super::corpus::Corpus;
use super::request::{Op, Other, Request, Wanted};
use super::saving;
use crate::harness::cli::app::App;
use crate::harness::corpus::config::Target;
use crate::harness::corpus::{OtherProgram, Root, Session, names};
use crate::harness::live::{Call, Conversation, Failure, FailureKind, Screen, Terms};
use crate::harness::run::SoFar;
use crate::harness::screen::{Row, Size, Window};
use crate::harness::support::error::{Error, Result};

/// A loop that never finds its screen ends after so many steps, unless `max_steps` says otherwise.
const USUAL_MOST_STEPS: usize = 100_000;

pub struct Driver<'a> {
    app: &'a App<'a>,
    program: Option<Program>,
    corpus: Option<Corpus>,
}

struct Program {
    conversation: Conversation,
    stage: Stage,
}

enum Stage {
    Open,
    /// Its processes have been ended, and the steps that led there can still be saved.
    Broken(Box<Result<SoFar>>),
    Finished,
}

impl<'a> Driver<'a> {
    pub fn new(app: &'a App<'a>) -> Self {
        Self { app, program: None, corpus: None }
    }

    /// Whether it has a program that has not been finished.
    pub fn is_in_use(&self) -> bool {
        self.program.as_ref().is_some_and(|it| !matches!(it.stage, Stage::Finished))
    }

    pub fn answer(&mut self, line: &[u8]) -> Answer {
        let request = Request::parse(line);
        let wanted = request.as_ref().map_or(Wanted::default(), |request| request.wanted);
        let done = request.map_err(Failure::from).and_then(|request| self.carry_out(request));
        let mut answer = done.unwrap_or_else(|failure| Answer::of(Err(failure)));
        let Some(program) = &mut self.program else { return answer };
        program.end_if_broken();
        let Program { conversation, stage } = program;
        let warnings = conversation.take_warnings();
        answer.warnings.extend(warnings.iter().map(ToString::to_string));
        // Whoever has to report a failure will want to show the screen.
        let wanted = Wanted { frame: wanted.frame || !answer.ok, ..wanted };
        match View::of(conversation, !matches!(stage, Stage::Open), wanted) {
            Ok(view) => answer.view = Some(view),
            Err(error) if answer.ok => answer = Answer::of(Err(FailureKind::Broken.with(error))),
            Err(_) => {}
        }
        answer
    }

    fn carry_out(&mut self, Request { op, variables, .. }: Request) -> Result<Answer, Failure> {
        match op {
            Op::Start { settings, is_test, most_steps } => {
                let most_steps = most_steps.unwrap_or(USUAL_MOST_STEPS);
                let how_to_set = |key: &str| format!("start it with `{key}` set to true");
                self.start(settings, Terms { is_test, most_steps, how_to_set })
            }
            Op::Step(call) => {
                let conversation = &mut self.unfinished()?.conversation;
                conversation.variables = variables;
                Ok(Answer::of(conversation.perform(call)))
            }
            Op::Other(Other::Save { name, force }) => {
                let app = self.app;
                let Program { conversation, stage } = self.unfinished()?;
                let so_far = match stage {
                    Stage::Broken(so_far) => so_far.as_ref().clone(),
                    _ => conversation.so_far(),
                };
                saving::save(app, conversation, so_far?, &name, force)
            }
            Op::Other(Other::Finish {}) => self.finish(),
            Op::Other(Other::Find { text, window }) => {
                let screen = match window {
                    Some(rows) => screen_of(rows)?,
                    None => self.started()?.conversation.screen()?,
                };
                Ok(Answer::of(Ok(())).with("place", screen.find(&text).map(Position::of)))
            }
            Op::Other(Other::List {}) => Ok(self.corpus()?.list()),
            Op::Other(Other::Check { name, run }) => {
                let app = self.app;
                self.corpus()?.check(app, name.as_deref(), run)
            }
        }
    }

    fn start(&mut self, settings: String, terms: Terms) -> Result<Answer, Failure> {
        if self.program.is_some() {
            let remedy = "a driver drives one program, so start another for the next";
            return Err(Error::new("a program has been started already", remedy).into());
        }
        let root = Root::find_or_take(self.app.options.root.as_deref())?;
        let mut settings = self.app.config(&root).settings_of_a_start(settings)?;
        // A command that was typed in another folder than the root means what it would there.
        if let Some(Target::Command(words)) = &settings.target
            && settings.is_given("command")
            && let other = OtherProgram::typed_here(words)?
            && other.folder != root.path()
        {
            settings.replace_target(Target::Other(other.into()));
        }
        let name = Session::NAME_WITHOUT_A_FILE.to_owned();
        let session = Session { name, extension: names::KEYS_EXTENSION, settings: settings.into() };
        let opened = (self.app.engine(&root, [&session]))
            .and_then(|engine| Conversation::open(engine, session, terms));
        let conversation = opened.map_err(|error| FailureKind::Refused.with(error))?;
        let answer = Answer::of(conversation.failure.clone().map_or(Ok(()), Err));
        if conversation.failure.as_ref().is_some_and(|it| it.kind == FailureKind::Refused) {
            return Ok(answer);
        }
        let answer = answer.with_places_of(&conversation);
        self.program = Some(Program { conversation, stage: Stage::Open });
        Ok(answer)
    }

    /// It fails only for what has not been told before, such as a crash since the last step.
    fn finish(&mut self) -> Result<Answer, Failure> {
        let Program { conversation, stage } = self.started()?;
        let looked = match std::mem::replace(stage, Stage::Finished) {
            Stage::Open => conversation.perform(Call::Look {}),
            Stage::Broken(_) | Stage::Finished => Ok(()),
        };
        conversation.finish().map_err(|error| FailureKind::Refused.with(error))?;
        Ok(Answer::of(
            looked.or_else(|it| conversation.failure.as_ref().map_or(Ok(()), |_| Err(it))),
        ))
    }

    fn started(&mut self) -> Result<&mut Program> {
        self.program.as_mut().ok_or_else(|| {
            Error::new("no program has been started", r#"send {"op": "start"} first"#)
        })
    }

    fn unfinished(&mut self) -> Result<&mut Program> {
        let program = self.started()?;
        match program.stage {
            Stage::Finished => {
                Err(Error::new("the program has been stopped", "do this before `finish`"))
            }
            _ => Ok(program),
        }
    }

    fn corpus(&mut self) -> Result<&mut Corpus, Failure> {
        let corpus = self.corpus.take().map_or_else(|| Corpus::read(self.app), Ok);
        Ok(self.corpus.insert(corpus.map_err(|error| FailureKind::Refused.with(error))?))
    }
}

impl Program {
    fn end_if_broken(&mut self) {
        if matches!(self.stage, Stage::Open) && self.conversation.failure.is_some() {
            self.stage = Stage::Broken(self.conversation.so_far().into());
            // The failure that has led here is the one to tell.
            let _ = self.conversation.finish();
        }
    }
}

/// Each row comes with whether it wraps.
fn screen_of(rows: Vec<(String, bool)>) -> Result<Screen> {
    const MOST: usize = 10_000;
    if rows.len() > MOST || rows.iter().any(|(text, _)| text.len() > MOST) {
        return Err(Error::new("`window` is larger than any window", "give that of an answer"));
    }
    let rows = rows.into_iter().map(|(text, wraps)| Row { text, wraps, ..Row::default() });
    Ok(Screen::of(Window { rows: rows.collect(), ..Window::blank(Size::USUAL) }))
}
