//! Rewrites parts of a text, and moves places in it along with what stands there.

use std::ops::Range;

use crate::harness::support::error::Result;

/// A text, and rising offsets in it.
pub struct Tracked {
    pub text: Vec<u8>,
    pub places: Vec<usize>,
}

/// A copy of a text that is made from left to right.
pub struct Rewrite<'a> {
    old: &'a [u8],
    copied: usize,
    new: Tracked,
    /// How many of its places are those of the new text.
    moved: usize,
}

impl Tracked {
    /// Has `change` work on `text`, and moves each of `places`, which may be in any order.
    pub fn change<'p>(
        text: &mut Vec<u8>,
        places: impl IntoIterator<Item = &'p mut usize>,
        change: impl FnOnce(Self) -> Result<Self>,
    ) -> Result<()> {
        let mut places: Vec<&mut usize> = places.into_iter().collect();
        places.sort();
        let rising = places.iter().map(|place| **place).collect();
        let new = change(Self { text: std::mem::take(text), places: rising })?;
        *text = new.text;
        places.into_iter().zip(new.places).for_each(|(place, moved)| *place = moved);
        Ok(())
    }

    /// The parts must rise. What two of them share belongs to the first.
    pub fn with_replaced(self, parts: Vec<(Range<usize>, String)>) -> Self {
        if parts.is_empty() {
            return self;
        }
        let mut new = Rewrite::of(&self.text, self.places);
        for (part, replacement) in parts {
            let unshared = part.start.max(new.copied)..part.end.max(new.copied);
            new.leave_out(unshared).extend(replacement.bytes());
        }
        new.finish()
    }
}

impl<'a> Rewrite<'a> {
    pub fn of(old: &'a [u8], places: Vec<usize>) -> Self {
        let new = Tracked { text: Vec::with_capacity(old.len()), places };
        Self { old, copied: 0, new, moved: 0 }
    }

    /// Copies up to `part`, and gives the new text for a replacement to be added. A place inside
    /// the part moves to the start of that.
    pub fn leave_out(&mut self, part: Range<usize>) -> &mut Vec<u8> {
        let Tracked { text, places } = &mut self.new;
        for place in places[self.moved..].iter_mut().take_while(|place| **place < part.end) {
            *place = text.len() + part.start.min(*place) - self.copied;
            self.moved += 1;
        }
        text.extend_from_slice(&self.old[self.copied..part.start]);
        self.copied = part.end;
        text
    }

    pub fn finish(mut self) -> Tracked {
        let Tracked { text, places } = &mut self.new;
        for place in &mut places[self.moved..] {
            *place = text.len() + *place - self.copied;
        }
        text.extend_from_slice(&self.old[self.copied..]);
        self.new
    }
}
