//! One of the two sides between which a sort's passes move the data.

use std::ops::Range;

use warpforth::{Element, Result, View, ViewMut};

pub struct Pairs<'a, K, V> {
    pub keys: ViewMut<'a, K>,
    pub values: Option<ViewMut<'a, V>>,
}

impl<K: Element, V: Element> Pairs<'_, K, V> {
    /// Some keys and their values.
    pub fn part(&self, range: Range<usize>) -> Result<(View<'_, K>, Option<View<'_, V>>)> {
        let values = self.values.as_ref().map(|all| all.slice(range.clone()));
        Ok((self.keys.slice(range)?, values.transpose()?))
    }

    pub fn copy_from(&mut self, other: &Self) -> Result<()> {
        self.keys.copy_from(&other.keys)?;
        match (&mut self.values, &other.values) {
            (Some(ours), Some(theirs)) => ours.copy_from(theirs),
            _ => Ok(()),
        }
    }
}
