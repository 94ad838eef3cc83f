//! How a program has set its terminal up for reading, in words that are the same on every system.

/// ^D, which ends the input, or hands over part of a line.
pub const END: u8 = 4;

#[derive(Clone, Copy)]
pub struct Modes {
    /// Whether the terminal holds input back until a line is whole.
    pub gathers_lines: bool,
    pub echoes: bool,
    /// Whether a control is echoed like `^C`.
    pub spells_controls: bool,
    /// Whether ^D is echoed, as on macOS and the BSDs.
    pub echoes_end: bool,
    /// Whether a signal key throws the unread input away.
    pub signals_flush: bool,
    /// Whether any key lets stopped output go on.
    pub any_key_resumes: bool,
    pub cr_is_enter: bool,
    /// The bytes that have a meaning now. The first that fits counts.
    pub controls: [Option<(u8, Control)>; 11],
}

/// What a typed byte tells the terminal to do.
#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    Signal(SignalKey),
    StopOutput,
    ResumeOutput,
    /// Hands the gathered line over, or throws it away.
    EndLine,
    Erase,
    TakeNextLiterally,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SignalKey {
    Interrupt,
    Quit,
    Suspend,
}

/// Who shows a line as it is typed.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Echo {
    Terminal,
    /// The program reads keys itself, as readline does, and may or may not show them.
    Program,
    Off,
}

impl Modes {
    pub fn echo(&self) -> Echo {
        match (self.echoes, self.gathers_lines) {
            (true, _) => Echo::Terminal,
            (false, true) => Echo::Off,
            (false, false) => Echo::Program,
        }
    }

    pub fn control_for(&self, typed: u8) -> Option<Control> {
        self.controls.iter().flatten().find(|(byte, _)| *byte == typed).map(|(_, control)| *control)
    }
}

impl SignalKey {
    /// The one that `byte` is in the usual modes.
    pub fn usually(byte: u8) -> Option<Self> {
        match byte {
            0x03 => Some(Self::Interrupt),
            0x1c => Some(Self::Quit),
            0x1a => Some(Self::Suspend),
            _ => None,
        }
    }
}
