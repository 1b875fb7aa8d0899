//! An opcode, whose modifiers are ticked off as they are understood.

use crate::types::Type;

pub(crate) struct Opcode<'a> {
    /// What precedes the first dot.
    pub name: &'a str,
    modifiers: Vec<&'a str>,
}

impl<'a> Opcode<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut parts = text.split('.');
        Self {
            name: parts.next().unwrap_or(text),
            modifiers: parts.collect(),
        }
    }

    pub fn is_understood(&self) -> bool {
        self.modifiers.is_empty()
    }

    /// Removes the first modifier that `meaning` knows.
    pub fn take_with<T>(&mut self, meaning: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let known = |(index, &modifier)| Some((index, meaning(modifier)?));
        let (index, value) = self.modifiers.iter().enumerate().find_map(known)?;
        self.modifiers.remove(index);
        Some(value)
    }

    pub fn take(&mut self, wanted: &str) -> bool {
        self.take_any(&[wanted]).is_some()
    }

    /// `Some` if all of `wanted` were there.
    pub fn require(&mut self, wanted: &[&str]) -> Option<()> {
        wanted
            .iter()
            .all(|modifier| self.take(modifier))
            .then_some(())
    }

    pub fn take_any(&mut self, wanted: &[&str]) -> Option<&'a str> {
        self.take_with(|modifier| wanted.contains(&modifier).then_some(modifier))
    }

    pub fn take_from<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        self.take_with(|modifier| Some(table.iter().find(|(name, _)| *name == modifier)?.1))
    }

    pub fn take_type(&mut self) -> Option<Type> {
        self.take_with(Type::from_name)
    }
}
