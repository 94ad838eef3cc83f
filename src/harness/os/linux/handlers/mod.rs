//! The handlers of a traced program's system calls. Each knows one subject.

mod connections;
mod devices;
mod machine;
mod opens;
mod randomness;
mod time;
mod transfers;

use super::tracer::{Row, without_kinds};
pub use connections::{Connections, Flow};
pub use devices::Devices;
pub use machine::Machine;
pub use randomness::Randomness;
pub use time::Time;

/// Lists the calls that any handler needs to see.
pub fn rows() -> impl Iterator<Item = Row<()>> {
    without_kinds(transfers::ROWS)
        .chain(without_kinds(opens::ROWS))
        .chain(without_kinds(machine::ROWS))
        .chain(without_kinds(devices::ROWS))
        .chain(without_kinds(randomness::ROWS))
        .chain(without_kinds(connections::ROWS))
        .chain(time::rows())
}
