//! What Linux alone can do: show what a process tree waits for, trace it, and confine it.

mod address;
mod call;
pub mod clock;
pub mod confinement;
mod descriptors;
mod file_calls;
mod handlers;
mod inner_terminal;
mod paths;
pub mod probe;
pub mod proc;
mod processor;
mod seccomp;
pub mod sockets;
mod syscall;
mod tracer;
mod tracing;
