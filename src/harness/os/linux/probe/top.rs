//! Lists the children of one supervisor, which are the top of a process tree.

use crate::harness::os::linux::proc::{self, ProcFiles, ThreadId, processes_in};

#[derive(Default)]
pub struct Top {
    supervisor: u32,
    /// The supervisor's list of children when it was first seen asleep with any.
    first_children: Option<String>,
    pub is_gone: bool,
}

impl Top {
    pub fn below(supervisor: u32) -> Self {
        Self { supervisor, ..Self::default() }
    }

    /// Returns `None` if the supervisor may be about to say that its program has ended. Its state
    /// matters only once its children change.
    pub fn processes(&mut self, files: &mut ProcFiles) -> Option<Vec<ThreadId>> {
        let supervisor = ThreadId::main_of(self.supervisor);
        let children = files.read(supervisor, "children");
        if children.is_none() || self.first_children != children {
            let state = files.state_of(supervisor);
            self.is_gone |=
                state == Some(b'Z') || (state.is_none() && proc::is_gone(self.supervisor));
            if self.is_gone {
                files.forget(supervisor);
                return Some(Vec::new());
            }
            // Its state says that it sleeps even while it reaps a child. This file is exact.
            let call = files.read(supervisor, "syscall");
            (state == Some(b'S') && call.is_none_or(|it| proc::shows_sleep(&it))).then_some(())?;
            if self.first_children.is_none() {
                self.first_children = children.clone().filter(|list| !list.is_empty());
            }
        }
        processes_in(&children?)
    }
}
