//! Tells what has happened to the title, the bell and the like from one look to the next.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::filters::Filters;
use crate::harness::golden::{Event, Mark};
use crate::harness::screen::{Extras, Setting};
use crate::harness::support::error::Result;

#[derive(Default)]
pub struct Events {
    last: Arc<Extras>,
    /// What was last told of each, so that a change which a filter hides is none.
    told: BTreeMap<Setting, Vec<u8>>,
}

impl Events {
    pub fn up_to(&mut self, now: &Arc<Extras>, filters: &Filters) -> Result<Vec<Event>> {
        let last = std::mem::replace(&mut self.last, Arc::clone(now));
        let mut events = Vec::new();
        let settings: BTreeSet<&Setting> =
            last.settings.keys().chain(now.settings.keys()).collect();
        for &setting in
            settings.into_iter().filter(|it| last.settings.get(it) != now.settings.get(it))
        {
            let mut value = now.settings.get(&setting).map_or(Vec::new(), |value| value.to_vec());
            if setting.is_text() {
                filters.apply(&mut value, [])?;
            }
            let told = self.told.entry(setting).or_default();
            if *told != value {
                events.push(Event::set(setting, &value));
                *told = value;
            }
        }
        events.extend((now.bells > last.bells).then(|| Event::Bell(now.bells - last.bells)));
        events
            .extend((now.flashes > last.flashes).then(|| Event::Flash(now.flashes - last.flashes)));
        Ok(events)
    }

    /// Skips a frame that is left out. What that frame has set is told with the next.
    pub fn pass_over(&mut self, now: &Extras) {
        let last = Arc::make_mut(&mut self.last);
        (last.bells, last.flashes) = (now.bells, now.flashes);
    }

    /// Writes the events that `up_to` gives as lines of a golden.
    pub fn write_up_to(
        &mut self,
        now: &Arc<Extras>,
        filters: &Filters,
        out: &mut String,
    ) -> Result<()> {
        self.up_to(now, filters)?.into_iter().for_each(|event| Mark::Event(event).add_to(out));
        Ok(())
    }
}
