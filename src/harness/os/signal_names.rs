//! The signals that a session can send, by the names that every Unix has for them.

use signal_hook::low_level::signal_name;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Signal {
    /// It lacks the `SIG`.
    pub name: &'static str,
    pub number: i32,
}

impl Signal {
    pub fn all() -> impl Iterator<Item = Self> {
        (1..32).filter_map(Self::numbered)
    }

    pub fn numbered(number: i32) -> Option<Self> {
        Some(Self { name: signal_name(number)?.strip_prefix("SIG")?, number })
    }

    /// Takes `TERM` and `SIGTERM`, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_uppercase();
        Self::all().find(|signal| signal.name == name.strip_prefix("SIG").unwrap_or(&name))
    }
}
