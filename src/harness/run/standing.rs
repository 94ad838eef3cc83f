//! How a run stands when its program waits or has ended, for an owner that steps it.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::harness::screen::{Leftover, Window};
use crate::harness::transcript::{Broken, Doubt, Ending, Unshowable, Warning};

pub struct Standing {
    /// No filter has been applied to it.
    pub window: Window,
    pub unshowable: Unshowable,
    /// This is the verdict that the run would get as a session, whatever its golden.
    pub failure: Option<Broken>,
    /// Why the moment of a key or a frame was only guessed, if one was.
    pub doubt: Option<Doubt>,
    pub warnings: BTreeSet<Warning>,
    /// The `file:line` of the included step that the run has come to.
    pub included: Option<Arc<str>>,
    pub end: Option<End>,
}

pub struct End {
    pub ending: Ending,
    pub keys_left: usize,
    pub leftovers: Vec<Leftover>,
}
