//! The virtual clock: a tracer, and the handlers that give its program a time and a chance of its own.

use std::sync::LazyLock;
use std::time::Duration;

use super::confinement::Confinement;
use super::handlers::{self, Connections, Devices, Flow, Machine, Randomness, Time};
use super::proc::{self, ThreadId};
use super::tracer::{Filters, Handler, Tracer};
use crate::harness::os::clock::{Care, Clock, ClockSetup, Rest};
use crate::harness::os::pty::Pty;
use crate::harness::os::supervisor::{Failure, Origin, Supervisor};
use crate::harness::support::error::Result;

static FILTERS: LazyLock<Filters> = LazyLock::new(|| Filters::for_rows(handlers::rows()));

struct TracedClock {
    tracer: Tracer,
    handlers: AllHandlers,
}

struct AllHandlers {
    confinement: Option<Confinement>,
    machine: Machine,
    devices: Devices,
    randomness: Randomness,
    connections: Connections,
    time: Time,
}

pub fn new(
    setup: ClockSetup,
    confinement: Option<&Confinement>,
) -> Result<Box<dyn Clock>, Failure> {
    let time = Time::new(&setup);
    let tracer = Tracer::new(&FILTERS, time.needs())?;
    let handlers = AllHandlers {
        confinement: confinement.cloned(),
        machine: Machine::new(setup.home, setup.seed),
        devices: Devices::default(),
        randomness: Randomness::new(setup.seed, setup.rules.settles_races),
        connections: Connections::default(),
        time,
    };
    Ok(Box::new(TracedClock { tracer, handlers }))
}

impl AllHandlers {
    /// What the confinement denies reaches no other handler. Time comes last, as it replaces calls.
    fn in_order(&mut self) -> Vec<&mut dyn Handler> {
        let Self { confinement, machine, devices, randomness, connections, time } = self;
        let guard = confinement.iter_mut().map(|guard| guard as &mut dyn Handler);
        guard.chain([machine as &mut dyn Handler, devices, randomness, connections, time]).collect()
    }
}

impl Clock for TracedClock {
    fn now(&self) -> Duration {
        self.handlers.time.now()
    }

    fn launch(&mut self, supervisor: &mut Supervisor, origin: Origin) -> Result<(), Failure> {
        if !self.tracer.has_program() {
            self.handlers.time.start_anew(&self.tracer);
        }
        self.tracer.launch(&mut self.handlers.in_order(), supervisor, origin)
    }

    fn serve(&mut self, pty: &Pty, longest: Duration) -> Result<bool> {
        self.tracer.serve(&mut self.handlers.in_order(), pty, longest)
    }

    fn look(&mut self, pty: &Pty, care: Care) -> Result<Option<Rest>> {
        let Self { tracer, handlers } = self;
        let has_inner_terminal = handlers.devices.has_inner_terminal;
        let Some(asleep) = tracer.look(&mut handlers.in_order(), pty, care, has_inner_terminal)?
        else {
            return Ok(None);
        };
        let AllHandlers { connections, time, .. } = handlers;
        time.note_rest(&asleep.have_run);
        let tree = tracer.processes().map(ThreadId::main_of);
        let request = connections.awaited(tree.clone());
        match connections.flow(tree) {
            Flow::Still => {}
            Flow::JustStill => return self.look(pty, Care::Thorough),
            Flow::Moving => return Ok(None),
        }
        Ok(Some(Rest {
            now: time.now(),
            next_due: time.next_due(),
            own_next_due: time.own_next_due(),
            request,
            polls: time.polls(),
            is_suspended: tracer.is_suspended_in_foreground(pty),
            has_ended: tracer.has_first_ended(),
            helpers_left: tracer.helpers_left(),
            is_presumed: asleep.is_presumed,
        }))
    }

    fn has_only_ticked(&self) -> bool {
        self.tracer.has_only_ticked()
    }

    fn is_reading(&mut self, pty: &Pty) -> bool {
        self.handlers.time.holds_a_read() || self.tracer.is_reading(pty)
    }

    fn awaits_socket(&mut self, pty: &Pty) -> bool {
        self.tracer.awaits_socket(pty, |process| self.handlers.time.is_the_programs(process))
    }

    fn is_spinning(&self) -> bool {
        self.handlers.time.holds_a_spinner()
    }

    fn advance_to(&mut self, time: Duration) -> Result<()> {
        self.handlers.time.advance_to(time, &mut self.tracer)
    }

    fn note_typed(&mut self) {
        self.handlers.time.note_typed();
        self.tracer.note_disturbed();
    }

    fn has_fixed_addresses(&self) -> bool {
        self.tracer.has_fixed_addresses
    }

    fn awaited_address(&self) -> Option<&str> {
        self.handlers.connections.awaited_address()
    }

    fn busiest_process(&self) -> Option<String> {
        proc::name_of_busiest(self.tracer.processes())
    }
}
