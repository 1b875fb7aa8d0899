//! One of the two sides between which a sort's passes move the data.

use std::ops::Range;

use warpforth::{Element, Result, View, ViewMut};

pub struct Pairs<'a, K, V> {
    pub keys: ViewMut<'a, K>,
    pub values: Option<ViewMut<'a, V>>,
}

impl<K: Element, V: Element> Pairs<'_, K, V> {
    /// The same bits as other types.
    pub fn cast<Key: Element, Value: Element>(&mut self) -> Result<Pairs<'_, Key, Value>> {
        let values = self.values.as_mut().map(ViewMut::cast_mut).transpose()?;
        Ok(Pairs {
            keys: self.keys.cast_mut()?,
            values,
        })
    }

    pub fn part(&self, range: Range<usize>) -> Result<(View<'_, K>, Option<View<'_, V>>)> {
        let values = self.values.as_ref().map(|all| all.slice(range.clone()));
        Ok((self.keys.slice(range)?, values.transpose()?))
    }

    pub fn part_mut(&mut self, range: Range<usize>) -> Result<Pairs<'_, K, V>> {
        let values = self.values.as_mut().map(|all| all.slice_mut(range.clone()));
        Ok(Pairs {
            keys: self.keys.slice_mut(range)?,
            values: values.transpose()?,
        })
    }
}
