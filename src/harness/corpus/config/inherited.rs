//! A list that each folder and table adds to, without copying what it inherits.

use std::sync::Arc;

pub struct Inherited<T> {
    /// What each level added, outermost first.
    levels: Vec<Arc<[T]>>,
}

impl<T> Inherited<T> {
    pub fn add(&mut self, items: Vec<T>) {
        if !items.is_empty() {
            self.levels.push(items.into());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.levels.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.levels.iter().flat_map(|level| level.iter())
    }
}

impl<T> Default for Inherited<T> {
    fn default() -> Self {
        Self { levels: Vec::new() }
    }
}

impl<T> Clone for Inherited<T> {
    fn clone(&self) -> Self {
        Self { levels: self.levels.clone() }
    }
}
