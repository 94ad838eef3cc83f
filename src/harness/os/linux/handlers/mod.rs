//! The handlers of a traced program's system calls. Each knows one subject.

mod connections;
mod files;
mod randomness;
mod time;
mod transfers;

use super::tracer::{Row, without_kinds};
pub use connections::{Awaiting, Connections};
pub use files::Files;
pub use randomness::Randomness;
pub use time::Time;

/// Lists the calls that any handler needs to see.
pub fn rows() -> impl Iterator<Item = Row<()>> {
    without_kinds(transfers::ROWS)
        .chain(without_kinds(files::ROWS))
        .chain(without_kinds(randomness::ROWS))
        .chain(without_kinds(connections::ROWS))
        .chain(without_kinds(time::ROWS))
}
