//! The ports of one run's services.

use crate::harness::corpus::{Root, Session};
use crate::harness::os::port::Port;
use crate::harness::render::has_port;
use crate::harness::support::error::{Error, Result, SHORTAGE, is_shortage};
use crate::harness::support::text_file;
use crate::harness::transcript::ServicePort;

/// No more of a golden is looked through for numbers.
const LOOKED_AT: usize = 1 << 20;

#[derive(Default)]
pub struct Ports {
    pub numbers: Vec<ServicePort>,
    reserved: Vec<Port>,
}

impl Ports {
    /// Each service whose port is named gets one. A number that the golden has in its own right is
    /// passed over, since it would show as a port in this run alone.
    pub fn reserve(root: &Root, session: &Session) -> Result<Self> {
        let (settings, mut ports) = (&session.settings, Self::default());
        let mut golden: Option<Vec<u8>> = None;
        let read = || {
            text_file::read_bytes(&root.join(session.golden_file()), 0, LOOKED_AT)
                .unwrap_or_default()
        };
        for service in settings.services.all().iter().filter(|it| settings.names_port_of(&it.name))
        {
            let golden = golden.get_or_insert_with(read);
            let port = Port::reserve(|number| !has_port(golden, number)).map_err(|error| {
                let remedy = if is_shortage(&error) {
                    SHORTAGE
                } else {
                    "see that 127.0.0.1 is up, and that programs may listen there"
                };
                Error::new(format_args!("cannot reserve a port: {error}"), remedy)
                    .at(&service.place)
            })?;
            ports.numbers.push(ServicePort { service: service.name.clone(), number: port.number });
            ports.reserved.push(port);
        }
        Ok(ports)
    }
}
