//! Confines a run. A seccomp filter holds up each call that could reach outside, and the `Guard`
//! judges it. Landlock stands behind the guard, for files and wherever else the kernel has rules.
//!
//! Under the clock the calls come to the tracer. Otherwise they come to a thread that listens for
//! them. Both cannot be had at once, as a call that went to a listener would pass the tracer by.

mod calls;
mod files;
mod guard;
mod network;
mod processes;
mod restrictions;

use std::io;
use std::os::fd::OwnedFd;
use std::sync::{Arc, LazyLock, Mutex, Weak, mpsc};
use std::thread;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::proc;
use super::tracer::{Caller, Handler, Plan};
use super::tracing::answer_held_call;
use crate::harness::os::bounds::{Bounds, Denial, impossible};
use crate::harness::os::plain_unix::is_plain_unix;
use crate::harness::support::error::{Error, OrBug, Result};
use crate::harness::support::lock;
use guard::Guard;
use processes::Family;
pub use restrictions::Restrictions;

#[derive(Clone)]
pub struct Confinement {
    guard: Arc<Mutex<Guard>>,
    /// Each process tree has one, for as long as it lives.
    listeners: Arc<Mutex<Vec<Weak<OwnedFd>>>>,
}

impl Confinement {
    pub fn new(bounds: Bounds) -> Result<Self> {
        Self::check_possible().map(|()| Self::untried(bounds))
    }

    pub fn check_possible() -> Result<()> {
        static TRIAL: LazyLock<Result<()>> = LazyLock::new(|| {
            if is_plain_unix() || !proc::can_be_trusted() {
                return Err(impossible("/proc does not show this system's own processes"));
            }
            Confinement::untried(Bounds::default()).start_thread(thread::Builder::new(), || {})
        });
        TRIAL.clone()
    }

    fn untried(bounds: Bounds) -> Self {
        Self { guard: Arc::new(Mutex::new(Guard::new(bounds))), listeners: Arc::default() }
    }

    /// Does `work` on a new thread, which is confined with all that it starts.
    pub fn start_thread(
        &self,
        thread: thread::Builder,
        work: impl FnOnce() + Send + 'static,
    ) -> Result<()> {
        let mut restrictions = self.restrictions(false, false).map_err(impossible)?;
        lock(&self.guard).family = Family::of_the_runner();
        let (sender, receiver) = mpsc::channel();
        let confined = move || {
            let listener = restrictions.bound_files().and_then(|()| restrictions.hold_calls());
            let is_confined = listener.is_ok();
            if sender.send(listener).is_ok() && is_confined {
                work();
            }
        };
        thread.spawn(confined).map_err(|error| Error::no_thread(&error))?;
        let listener = receiver.recv().map_err(|_| Error::bug())?.map_err(impossible)?;
        self.listen(listener.or_bug()?).map_err(|error| Error::no_thread(&error))
    }

    pub fn restrictions(&self, is_traced: bool, is_helpers: bool) -> io::Result<Restrictions> {
        let bounds = lock(&self.guard).files.bounds.clone();
        Restrictions::new(
            &Bounds { has_helpers: bounds.has_helpers || is_helpers, ..bounds },
            is_traced,
        )
    }

    /// Counts the descendants of `supervisor` among the run's processes.
    pub fn admit(&self, supervisor: u32) {
        lock(&self.guard).family.tops.push(supervisor);
    }

    /// The processes of `supervisor` must have gone. With the last, this clears up.
    pub fn dismiss(&self, supervisor: u32) {
        lock(&self.guard).family.tops.retain(|top| *top != supervisor);
        if lock(&self.guard).family.tops.is_empty() {
            self.clear_up();
        }
    }

    /// Answers calls on a thread of its own, until the last process that can make one has gone.
    pub fn listen(&self, listener: OwnedFd) -> io::Result<()> {
        let (guard, listener) = (Arc::clone(&self.guard), Arc::new(listener));
        let mut listeners = lock(&self.listeners);
        listeners.retain(|earlier| earlier.strong_count() > 0);
        listeners.push(Arc::downgrade(&listener));
        let serve = move || {
            while has_call(&listener, None) {
                // The lock is held from the question to the answer, which `unless_asked` relies on.
                let mut guard = lock(&guard);
                answer_held_call(&listener, |thread, call| guard.judge(thread, call));
            }
        };
        thread::Builder::new().name("guard".into()).spawn(serve).map(drop)
    }

    /// Returns `None` if a thread may have been waiting for an answer during the look, and so only
    /// seemed asleep.
    pub fn unless_asked<T>(&self, look: impl FnOnce() -> T) -> Option<T> {
        let judged = lock(&self.guard).judged;
        let seen = look();
        let guard = lock(&self.guard);
        let is_asked = (lock(&self.listeners).iter().filter_map(Weak::upgrade))
            .any(|listener| has_call(&listener, Some(&Timespec::default())));
        (!is_asked && guard.judged == judged).then_some(seen)
    }

    /// The denials come in the order in which each last happened.
    pub fn take_denials(&self) -> Vec<Denial> {
        std::mem::take(&mut lock(&self.guard).denials)
    }

    /// Removes what the run has left outside its folders, once its processes have gone.
    pub fn clear_up(&self) {
        lock(&self.guard).files.remove_shared_memory();
    }
}

impl Handler for Confinement {
    fn enter(&mut self, caller: &mut Caller) -> Result<Plan> {
        Ok(lock(&self.guard).judge(caller.thread(), caller.call).map_or(Plan::Pass, Plan::Answer))
    }
}

fn has_call(listener: &OwnedFd, patience: Option<&Timespec>) -> bool {
    let mut listener = [PollFd::new(listener, PollFlags::IN)];
    let _ = rustix::io::retry_on_intr(|| poll(&mut listener, patience));
    listener[0].revents().contains(PollFlags::IN)
}
