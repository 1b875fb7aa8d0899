//! Finds the latest value with a given definition.
//!
//! This is the compiler's hottest table, and cargo builds macros without optimisation, where
//! `HashMap` costs ten times as much.

use super::{Def, Input, Pure, Type, Value};
use crate::hash::mix;

/// An open-addressed set of values, keyed by their type and definition.
pub(super) struct Interner {
    slots: Vec<Value>,
    used: usize,
}

impl Interner {
    /// A table that holds about `expected` values without growing.
    pub fn new(expected: usize) -> Interner {
        let capacity = (2 * expected).next_power_of_two().max(64);
        Interner {
            slots: vec![Value::NONE; capacity],
            used: 0,
        }
    }

    /// The slot for a key: the value that has it, or [`Value::NONE`], which the caller must replace.
    pub fn slot(&mut self, values: &[(Type, Def)], key: &(Type, Def)) -> &mut Value {
        if 2 * self.used >= self.slots.len() {
            self.grow(values);
        }
        let slots = self.slots.as_mut_slice();
        let mask = slots.len() - 1;
        let mut position = hash(key) & mask;
        loop {
            let found = slots[position].0;
            if found == Value::NONE.0 {
                self.used += 1;
                return &mut slots[position];
            }
            if values[found as usize] == *key {
                return &mut slots[position];
            }
            position = (position + 1) & mask;
        }
    }

    fn grow(&mut self, values: &[(Type, Def)]) {
        let old = std::mem::replace(self, Interner::new(2 * self.slots.len()));
        for value in old.slots {
            if value != Value::NONE {
                *self.slot(values, &values[value.index()]) = value;
            }
        }
    }
}

fn hash(key: &(Type, Def)) -> usize {
    let summary = match key.1 {
        Def::Const(bits) => bits ^ (bits >> 32),
        Def::Input(Input::Slot(index) | Input::Derived(index)) => !(index as u64),
        Def::Input(_) | Def::Opaque => 1 << 40,
        Def::Pure(op, [a, b, c]) => {
            let kind = match op {
                Pure::Unary(op) => op as u64,
                Pure::Binary(op) => op as u64,
                Pure::Compare(op) => 40 + op as u64,
                Pure::Convert(op, _) => 20 + op as u64,
                Pure::Select | Pure::Fma => 0,
            };
            kind ^ ((a.0 as u64) << 6) ^ ((b.0 as u64) << 23) ^ ((c.0 as u64) << 32)
        }
    };
    (mix(0, summary ^ (summary >> 29)) >> 36) as usize
}
