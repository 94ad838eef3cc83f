//! Reads a golden of keys as the windows that it shows, each with its title and its colours.

use std::rc::Rc;

use super::look::Look;
use crate::harness::golden::{Event, Golden, Line, Mark};
use crate::harness::render::painting::Painting;
use crate::harness::screen::{Setting, Size};
use crate::harness::transcript::Form;

#[derive(Default)]
pub struct Window<'a> {
    pub heading: Option<Line<'a>>,
    /// The rows that have scrolled away come first.
    pub painting: Rc<Painting<'a>>,
    pub title: &'a str,
    pub look: Look,
    pub events: Vec<Line<'a>>,
    /// What follows the last frame.
    pub ending: Vec<Line<'a>>,
}

/// `title` and `look` are those before the first.
pub fn windows_of<'a>(
    golden: &'a Golden,
    mut title: &'a str,
    mut look: Look,
) -> impl Iterator<Item = Window<'a>> {
    let mut painting: Rc<Painting> = Rc::default();
    golden.pictures().enumerate().map(move |(index, picture)| {
        let is_repeat = index > 0 && picture.is_repeat();
        let (on_screen, mut events): (Vec<Line>, Vec<Line>) =
            picture.body.into_iter().partition(|line| line.mark.is_none() || line.note().is_some());
        title = events.iter().find_map(|line| title_in(line.mark?)).unwrap_or(title);
        look = std::mem::take(&mut look).after(events.iter().filter_map(|line| line.mark));
        events.retain(|line| !is_repeat && line.mark.and_then(title_in).is_none());
        match picture.frame {
            _ if is_repeat => {}
            Some(frame) => painting = Rc::new(Painting::of_frame(frame)),
            None => painting = Rc::new(Painting::of(on_screen, Form::Frames)),
        }
        let (heading, ending) = (picture.heading, picture.ending);
        Window {
            heading,
            painting: Rc::clone(&painting),
            title,
            look: look.clone(),
            events,
            ending,
        }
    })
}

impl<'a> Window<'a> {
    pub fn heading(&self) -> &'a str {
        self.heading.map_or("", |line| line.text)
    }

    pub fn keys(&self) -> Option<&'a str> {
        self.heading?.keys()
    }

    /// Counts the rows that stand above the window. Edition 1 does not say, so the `size` has to tell.
    pub fn scrolled(&self, size: Size) -> usize {
        let told = self.events.iter().find_map(|line| match line.mark {
            Some(Mark::Event(Event::Scrolled(rows))) => Some(*rows),
            _ => None,
        });
        told.unwrap_or(self.painting.rows.len().saturating_sub(size.rows.into()))
    }
}

pub fn title_in(mark: &Mark) -> Option<&str> {
    match mark {
        Mark::Event(Event::Set(Setting::Title, title)) => Some(title),
        _ => None,
    }
}
