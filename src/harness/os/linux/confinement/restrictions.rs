//! What a thread or a new process lays on itself to be confined. It is made beforehand, so that
//! taking it on needs only plain system calls.

use std::io;
use std::os::fd::OwnedFd;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, RulesetStatus, Scope, path_beneath_rules,
};
use rustix::thread::{self, CapabilitySet};

use super::{calls, files};
use crate::harness::os::bounds::Bounds;
use crate::harness::os::linux::tracing::install_filter;

/// The first that lets a file be moved to another folder.
const OLDEST: ABI = ABI::V2;
/// The last whose rules are used. The guard alone knows which server a run has started.
const NEWEST: ABI = ABI::V6;
/// What root needs to use files and to become another user. The rest could change the whole machine.
const KEPT_RIGHTS: CapabilitySet = CapabilitySet::DAC_OVERRIDE
    .union(CapabilitySet::DAC_READ_SEARCH)
    .union(CapabilitySet::FOWNER)
    .union(CapabilitySet::CHOWN)
    .union(CapabilitySet::KILL)
    .union(CapabilitySet::SETUID)
    .union(CapabilitySet::SETGID)
    .union(CapabilitySet::NET_BIND_SERVICE);

pub struct Restrictions {
    ruleset: Option<RulesetCreated>,
    filter: &'static [u8],
    is_traced: bool,
}

impl Restrictions {
    /// A message with just these flags is not held up, so that a listener can be sent to the runner.
    pub const FLAGS_OF_HAND_OVER: i32 = calls::FLAGS_OF_HAND_OVER;

    pub(super) fn new(bounds: &Bounds, is_traced: bool) -> io::Result<Self> {
        let ruleset = ruleset_for(bounds).map_err(|error| match error {
            RulesetError::HandleAccesses(_) => {
                io::Error::other("this kernel's Landlock is missing or too old")
            }
            error => io::Error::other(error),
        })?;
        Ok(Self { ruleset: Some(ruleset), filter: calls::filter(is_traced), is_traced })
    }

    pub fn bound_files(&mut self) -> io::Result<()> {
        let status = self.ruleset.take().and_then(|ruleset| ruleset.restrict_self().ok());
        let status =
            status.filter(|it| it.ruleset != RulesetStatus::NotEnforced && it.no_new_privs);
        status.map(drop).ok_or_else(|| io::Error::from_raw_os_error(libc::EPERM))
    }

    /// Gives the listener, unless the calls are to go to a tracer.
    pub fn hold_calls(&self) -> io::Result<Option<OwnedFd>> {
        let mut rights = thread::capabilities(None)?;
        for set in [&mut rights.effective, &mut rights.permitted, &mut rights.inheritable] {
            *set &= KEPT_RIGHTS;
        }
        thread::set_capabilities(None, rights)?;
        install_filter(self.filter, !self.is_traced)
    }
}

fn ruleset_for(bounds: &Bounds) -> Result<RulesetCreated, RulesetError> {
    let changes = AccessFs::from_write(NEWEST);
    let folders = bounds.own.iter().chain(&bounds.writable);
    let mut ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(OLDEST))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(changes)?;
    // Each supervisor has a domain of its own, so scopes would keep a program from its own helpers.
    if !bounds.has_helpers {
        ruleset = ruleset.scope(Scope::from_all(NEWEST))?;
    }
    ruleset
        .create()?
        .add_rules(path_beneath_rules(folders, changes))?
        .add_rules(path_beneath_rules([files::SHARED_MEMORY], changes))?
        .add_rules(path_beneath_rules(files::DEVICES, changes))?
        .add_rules(path_beneath_rules([files::TERMINALS], changes))
}
