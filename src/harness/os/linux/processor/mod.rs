//! What differs by processor in a stopped thread: where a system call lies in its registers.

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod this;

pub use this::{
    ARCHITECTURE, FORGETS_CALL_BEFORE_SIGNAL, Registers, VDSO_FUNCTIONS, older_calls,
    thread_pointer,
};
