//! The virtual clock. The thread that runs a session traces its program, and a seccomp filter stops
//! that at each call which has to do with time or randomness.

mod caller;
mod calls;
mod connections;
mod dial;
mod exec;
mod filters;
mod interception;
mod keyboard;
mod random;
mod readings;
mod schedule;
mod sleep;
mod spin;
#[cfg(test)]
mod tests;
mod time;
mod timeouts;
mod timer_files;
mod timers;
mod tracer;
mod tree;
mod vdso;
mod waits;

pub use tracer::start;
