//! Questions about the shape of a value's definition.

use super::{Binary, Check, Convert, Def, Function, Input, Pure, Value};

impl Function {
    /// The operands of a value that `op` defines.
    pub fn operands(&self, op: Binary, value: Value) -> Option<(Value, Value)> {
        match self.def(value) {
            Def::Pure(Pure::Binary(found), [x, y, _]) if found as u8 == op as u8 => Some((x, y)),
            _ => None,
        }
    }

    /// `x` and `constant`, for a value defined as `x op constant`.
    pub fn with_constant(&self, op: Binary, value: Value) -> Option<(Value, i64)> {
        let (x, y) = self.operands(op, value)?;
        Some((x, self.integer(y)?))
    }

    /// What a value defined as a sum adds to `term`, if that is one of its operands.
    pub fn added_to(&self, term: Value, sum: Value) -> Option<Value> {
        match self.operands(Binary::Add, sum)? {
            (same, other) | (other, same) if same == term => Some(other),
            _ => None,
        }
    }

    /// The mask of a value defined as `x` under one.
    pub fn masked_by(&self, x: Value, masked: Value) -> Option<Value> {
        match self.operands(Binary::And, masked)? {
            (same, mask) | (mask, same) if same == x => Some(mask),
            _ => None,
        }
    }

    /// The trips of a counted loop whose limit is a constant, modest distance from its start.
    pub fn counted_trips(&self, start: Value, limit: Value, step: i64) -> Option<u64> {
        let (start_part, start_term) = self.split_constant(start);
        let (limit_part, limit_term) = self.split_constant(limit);
        let distance = i128::from(limit_term) - i128::from(start_term);
        let trips = match (distance.signum(), step.signum()) {
            (1, 1) => (distance - 1) / i128::from(step) + 1,
            (-1 | 0, -1) => distance / i128::from(step) + 1,
            _ => return None,
        };
        (start_part == limit_part && distance.abs() < 1 << 30).then_some(trips as u64)
    }

    /// A value as a variable part, if it has one, plus a constant.
    pub fn split_constant(&self, value: Value) -> (Option<Value>, i64) {
        match (self.integer(value), self.with_constant(Binary::Add, value)) {
            (Some(constant), _) => (None, constant),
            (_, Some((x, constant))) => (Some(x), constant),
            _ => (Some(value), 0),
        }
    }

    /// Whether a value plainly follows from the arguments and the geometry alone.
    pub fn is_fixed_for_launch(&self, value: Value) -> bool {
        self.is_fixed_within(value, 6)
    }

    fn is_fixed_within(&self, value: Value, depth: u32) -> bool {
        match self.def(value) {
            Def::Const(_) | Def::Input(Input::Slot(_) | Input::BlockDim(_) | Input::GridDim(_)) => {
                true
            }
            Def::Pure(op, args) => {
                let is_fixed = |&arg| self.is_fixed_within(arg, depth - 1);
                depth > 0 && args[..op.arity()].iter().all(is_fixed)
            }
            Def::Input(_) | Def::Opaque => false,
        }
    }

    /// The operand of a value that the conversion `op` defines.
    pub fn converted(&self, op: Convert, value: Value) -> Option<Value> {
        match self.def(value) {
            Def::Pure(Pure::Convert(found, _), [x, ..]) if found == op => Some(x),
            _ => None,
        }
    }

    /// The condition and both constants of a choice between constants.
    pub fn choice(&self, value: Value) -> Option<[Value; 3]> {
        match self.def(value) {
            Def::Pure(Pure::Select, args @ [_, x, y]) => {
                self.bits(x).and(self.bits(y)).map(|_| args)
            }
            _ => None,
        }
    }

    /// The Bool behind a Forth flag: a value that is -1 when it holds and 0 otherwise.
    pub fn flag_behind(&self, value: Value) -> Option<Value> {
        let [condition, x, y] = self.choice(value)?;
        (self.integer(x) == Some(-1) && self.integer(y) == Some(0)).then_some(condition)
    }
}

impl Check {
    /// Whether constant operands show that the check passes.
    pub fn surely_passes(self, function: &Function, args: &[Value]) -> bool {
        let constant = |position: usize| function.integer(args[position]);
        match self {
            Check::Bounds { .. } => match (constant(0), constant(1), constant(2)) {
                (_, Some(0), _) => true,
                (Some(offset @ 0..), Some(size), Some(length)) => {
                    offset <= length.saturating_sub(size)
                }
                _ => false,
            },
            Check::Reach => constant(0).zip(constant(1)).is_some_and(|(index, stride)| {
                (i128::from(index) * i128::from(stride)).abs() <= Check::REACH.into()
            }),
            Check::Aligned(align) => match (constant(0), constant(1)) {
                (Some(base), Some(offset)) => base.wrapping_add(offset) % i64::from(align) == 0,
                _ => false,
            },
            Check::Likely => constant(0).is_some(),
            Check::Found { .. } | Check::Holds(_) | Check::Lowered(_) => constant(0) == Some(1),
        }
    }
}
