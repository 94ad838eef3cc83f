//! Follows the title, the clipboard and the other `Extras`, the input that a program asks for, and the
//! modes that it leaves on.

use std::sync::Arc;

use alacritty_terminal::Term;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::term::TermMode;
use alacritty_terminal::vte::ansi::{
    CursorShape, CursorStyle, KeyboardModes, KeyboardModesApplyBehavior,
};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::input::CursorKeys;
use super::margins::Margins;
use super::{Extras, Leftover, Setting, Wishes, cells};

/// The depth of xterm's stack of titles, and more than programs need of kitty's.
const MOST_PUSHED: usize = 10;

#[derive(Default)]
pub struct Observer {
    /// These are shared with the windows that were read since they last changed.
    pub extras: Arc<Extras>,
    titles: Vec<Arc<[u8]>>,
    /// The main screen and the alternate one each have a stack.
    kitty_keys: [Vec<KeyboardModes>; 2],
    /// This has only the wishes for the mouse and for modifyOtherKeys.
    pub asked: Wishes,
}

impl Observer {
    /// An empty value is the one that a terminal starts with.
    pub fn set(&mut self, setting: Setting, value: &[u8]) {
        let settings = &mut Arc::make_mut(&mut self.extras).settings;
        match value {
            [] => settings.remove(&setting),
            _ => settings.insert(setting, value.into()),
        };
    }

    pub fn set_cursor_style(&mut self, style: Option<CursorStyle>) {
        let words = style.map(|CursorStyle { shape, blinking }| {
            let shape = match shape {
                CursorShape::Underline => "underline",
                CursorShape::Beam => "bar",
                _ => "block",
            };
            format!("{} {shape}", if blinking { "blinking" } else { "steady" })
        });
        self.set(Setting::CursorShape, words.unwrap_or_default().as_bytes());
    }

    /// What is not Base64 is kept as it came, so that it shows.
    pub fn copy(&mut self, target: u8, base64: &[u8]) {
        let setting = if target == b'p' { Setting::Selection } else { Setting::Clipboard };
        self.set(setting, BASE64_STANDARD.decode(base64).as_deref().unwrap_or(base64));
    }

    pub fn push_title(&mut self) {
        let title = self.extras.settings.get(&Setting::Title).cloned();
        push(&mut self.titles, title.unwrap_or_default());
    }

    pub fn pop_title(&mut self) {
        if let Some(title) = self.titles.pop() {
            self.set(Setting::Title, &title);
        }
    }

    pub fn push_kitty_keys(&mut self, screen: TermMode, modes: KeyboardModes) {
        push(&mut self.kitty_keys[index_of(screen)], modes);
    }

    pub fn pop_kitty_keys(&mut self, screen: TermMode, count: usize) {
        let stack = &mut self.kitty_keys[index_of(screen)];
        stack.truncate(stack.len().saturating_sub(count));
    }

    pub fn set_kitty_keys(
        &mut self,
        screen: TermMode,
        modes: KeyboardModes,
        how: KeyboardModesApplyBehavior,
    ) {
        let stack = &mut self.kitty_keys[index_of(screen)];
        let old = stack.pop().unwrap_or(KeyboardModes::NO_MODE);
        stack.push(match how {
            KeyboardModesApplyBehavior::Replace => modes,
            KeyboardModesApplyBehavior::Union => old | modes,
            KeyboardModesApplyBehavior::Difference => old - modes,
        });
    }

    pub fn reset(&mut self) {
        self.set_cursor_style(None);
        *self = Self { extras: Arc::clone(&self.extras), ..Self::default() };
    }

    /// All that the program has asked for, in a terminal whose other modes are `mode`.
    pub fn wishes(&self, mode: TermMode) -> Wishes {
        let is_application = mode.contains(TermMode::APP_CURSOR);
        Wishes {
            cursor_keys: if is_application { CursorKeys::Application } else { CursorKeys::Normal },
            kitty: self.kitty_keys[index_of(mode)].last().map_or(0, KeyboardModes::bits),
            wheel_as_arrows: self.asked.wheel_as_arrows && mode.contains(TermMode::ALT_SCREEN),
            brackets_paste: mode.contains(TermMode::BRACKETED_PASTE),
            reports_focus: mode.contains(TermMode::FOCUS_IN_OUT),
            ..self.asked
        }
    }

    pub fn leftovers<T>(&self, term: &Term<T>, margins: &Margins) -> Vec<Leftover> {
        let mode = *term.mode();
        let wishes = self.wishes(mode);
        let size = (term.screen_lines(), term.columns());
        let all = [
            (Leftover::AlternateScreen, mode.contains(TermMode::ALT_SCREEN)),
            (Leftover::HiddenCursor, !mode.contains(TermMode::SHOW_CURSOR)),
            (Leftover::Colour, !cells::is_plain(&term.grid().cursor.template)),
            (Leftover::Margins, (margins.rows.len(), margins.columns.len()) != size),
            (Leftover::NoWrapping, !mode.contains(TermMode::LINE_WRAP)),
            (Leftover::Mouse, wishes.tracking.is_some()),
            (Leftover::Paste, wishes.brackets_paste),
            (Leftover::Focus, wishes.reports_focus),
            (Leftover::KittyKeys, wishes.kitty != 0),
            (Leftover::ModifyOtherKeys, wishes.other_keys != 0),
        ];
        all.into_iter().filter(|(_, is_on)| *is_on).map(|(leftover, _)| leftover).collect()
    }
}

fn index_of(screen: TermMode) -> usize {
    screen.contains(TermMode::ALT_SCREEN).into()
}

fn push<T>(stack: &mut Vec<T>, item: T) {
    if stack.len() == MOST_PUSHED {
        stack.remove(0);
    }
    stack.push(item);
}
