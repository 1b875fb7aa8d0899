//! Loads and stores, each behind its checks. The optimiser removes those that it can prove.

use warpforth_abi::Element;

use super::Emitter;
use super::addresses::{Pointer, TAG_SHIFT, tag};
use super::arrays::TABLE_ENTRY_BYTES;
use super::provenance::Writable;
use crate::ir::{
    Access, ArrayId, Binary, Check, Compare, Convert, Def, Exit, Op, Pure, Space, Type, Value,
};
use crate::lower::cell::ProvenanceId;

impl Emitter {
    pub fn load(&mut self, pointer: &Pointer, element: Element, lanes: u8) -> Vec<Value> {
        self.check_access(pointer, element.size() * u32::from(lanes), false);
        let types = [Type::holding(element); 4];
        self.dispatch(
            pointer,
            Op::Load,
            (element, lanes),
            &[],
            &types[..lanes.into()],
        )
    }

    pub fn store(&mut self, pointer: &Pointer, element: Element, values: &[Value]) {
        self.check_access(pointer, element.size() * values.len() as u32, true);
        self.effects += 1;
        self.dispatch(
            pointer,
            Op::Store,
            (element, values.len() as u8),
            values,
            &[],
        );
    }

    /// Checks an access of `size` bytes that must be aligned to its size.
    pub fn check_access(&mut self, pointer: &Pointer, size: u32, writes: bool) {
        let bytes = self.ir.i64(size.into());
        self.check_bounds(pointer, bytes, writes);
        self.check_alignment(pointer, size);
    }

    pub fn check_bounds(&mut self, pointer: &Pointer, size: Value, write: bool) {
        let Some((length, number)) = pointer.bounds else {
            let address = self.plus(pointer.base, pointer.offset);
            let found = self.is_in_some_array(address, size, write);
            return self.emit(Op::Check(Check::Found { write }), vec![found, address]);
        };
        if write && pointer.class.writable != Writable::Yes {
            self.check_writable(number);
        }
        if let (Some((column, columns)), Some(element)) = (pointer.column, pointer.class.element) {
            let padded = self
                .ir
                .binary_with(Binary::Add, size, i64::from(element.size()) - 1);
            let count = self
                .ir
                .binary_with(Binary::Shr, padded, element.size().ilog2().into());
            self.check(
                Check::Bounds {
                    write,
                    in_row: true,
                },
                vec![column, count, columns, number],
            );
        }
        let args = vec![pointer.offset, size, length, number];
        self.check(
            Check::Bounds {
                write,
                in_row: false,
            },
            args,
        );
    }

    /// Checks that `index` steps of `stride` bytes make an offset that does not wrap.
    pub fn check_reach(&mut self, provenance: ProvenanceId, index: Value, stride: Value) {
        let bits = self
            .magnitude(index, 6)
            .saturating_add(self.magnitude(stride, 2));
        if bits > Check::REACH.ilog2() {
            self.check(
                Check::Reach,
                vec![index, stride, self.provenance(provenance).number],
            );
        }
    }

    /// Checks an index that has been scaled by hand, as by `CELLS`, to be added to an address.
    pub fn check_scaled_offset(&mut self, provenance: ProvenanceId, offset: Value) {
        const LARGEST_ELEMENT: i64 = 16;
        let Def::Pure(Pure::Binary(op), [a, b, _]) = self.ir.def(offset) else {
            return;
        };
        let (index, stride) = match (op, self.ir.integer(a), self.ir.integer(b)) {
            (Binary::Mul, _, Some(factor)) => (a, factor),
            (Binary::Mul, Some(factor), _) => (b, factor),
            (Binary::Shl, _, Some(count @ 0..8)) => (a, 1 << count),
            _ => return,
        };
        if (2..=LARGEST_ELEMENT).contains(&stride) {
            let stride = self.ir.i64(stride);
            self.check_reach(provenance, index, stride);
        }
    }

    /// An `n` such that the value is plainly within 2^n of zero. This spares the optimiser most
    /// checks of reach.
    fn magnitude(&self, value: Value, depth: u32) -> u32 {
        let of = |operand| self.magnitude(operand, depth - 1);
        match self.ir.def(value) {
            Def::Const(bits) => {
                64 - (bits as i64)
                    .unsigned_abs()
                    .saturating_sub(1)
                    .leading_zeros()
            }
            Def::Pure(Pure::Convert(Convert::SignExtend | Convert::ZeroExtend, _), _) => 32,
            Def::Pure(Pure::Binary(op), [a, b, _]) if depth > 0 => match op {
                Binary::Add | Binary::Sub => of(a).max(of(b)) + 1,
                Binary::Mul => of(a) + of(b),
                Binary::Div | Binary::Rem => of(a),
                _ => 64,
            },
            _ => 64,
        }
    }

    pub fn check_alignment(&mut self, pointer: &Pointer, align: u32) {
        if pointer.class.align >= align && self.known_zeros(pointer.offset, 3) >= align.ilog2() {
            return;
        }
        match pointer.bounds {
            Some((_, number)) => self.emit(
                Op::Check(Check::Aligned(align)),
                vec![pointer.base, pointer.offset, number],
            ),
            None => {
                let address = self.plus(pointer.base, pointer.offset);
                let low_bits = self
                    .ir
                    .binary_with(Binary::And, address, i64::from(align) - 1);
                let is_aligned = self.ir.compare_with(Compare::Eq, low_bits, 0);
                self.require(
                    is_aligned,
                    &format!("made a misaligned access of {align} bytes"),
                );
            }
        }
    }

    /// How many low bits of an offset are plainly zero. This spares the optimiser most checks.
    fn known_zeros(&self, value: Value, depth: u32) -> u32 {
        match self.ir.def(value) {
            Def::Const(bits) => bits.trailing_zeros(),
            Def::Pure(Pure::Binary(Binary::Mul), [_, factor, _])
                if self.ir.bits(factor).is_some() =>
            {
                self.known_zeros(factor, 0)
            }
            Def::Pure(Pure::Binary(Binary::Add | Binary::Sub), [a, b, _]) if depth > 0 => self
                .known_zeros(a, depth - 1)
                .min(self.known_zeros(b, depth - 1)),
            _ => 0,
        }
    }

    fn check_writable(&mut self, number: Value) {
        let mut is_writable = self.ir.flag(true);
        for index in 0..self.kernel.arrays.len() {
            if !self.kernel.arrays[index].writable {
                let is_another = self.ir.compare_with(Compare::Ne, number, index as i64);
                is_writable = self.ir.binary(Binary::And, is_writable, is_another);
            }
        }
        self.require(is_writable, "wrote to a read-only array");
    }

    /// Whether `size` bytes at an address of unknown origin lie in an array that allows the access.
    fn is_in_some_array(&mut self, address: Value, size: Value, writes: bool) -> Value {
        let mut found = self.ir.flag(false);
        for id in self.named_arrays.clone() {
            let provenance = *self.provenance(id);
            if !writes || provenance.class.writable == Writable::Yes {
                let start = self.base_bits(&provenance);
                found = self.or_is_inside(found, address, size, (start, provenance.length));
            }
            if let (Some(rows), Some(count)) = (provenance.class.rows, provenance.count)
                && (!writes || self.kernel.array(rows).writable)
            {
                let zero = self.ir.i64(0);
                found = self.fold_range(zero, count, vec![found], |this, index, found| {
                    let offset = this.scale(index, TABLE_ENTRY_BYTES);
                    let row = this.table_row(&this.pointer_into(id, offset), rows);
                    vec![this.or_is_inside(found[0], address, size, (row.base, row.length))]
                })[0];
            }
        }
        found
    }

    fn or_is_inside(
        &mut self,
        found: Value,
        address: Value,
        size: Value,
        (start, length): (Value, Value),
    ) -> Value {
        let ir = &mut self.ir;
        let (zero, offset, last) = (
            ir.i64(0),
            ir.binary(Binary::Sub, address, start),
            ir.binary(Binary::Sub, length, size),
        );
        let (is_after_start, is_before_end) = (
            ir.compare(Compare::Le, zero, offset),
            ir.compare(Compare::Le, offset, last),
        );
        let is_inside = ir.binary(Binary::And, is_after_start, is_before_end);
        ir.binary(Binary::Or, found, is_inside)
    }

    /// Emits a checked access in the pointer's space, or in whichever its tag names at run time.
    pub fn dispatch(
        &mut self,
        pointer: &Pointer,
        op: impl Fn(Access) -> Op + Copy,
        (element, lanes): (Element, u8),
        operands: &[Value],
        results: &[Type],
    ) -> Vec<Value> {
        let element = element.float8().map_or(element, |_| Element::U8);
        let op_in = |space, array: Option<ArrayId>| {
            op(Access {
                space,
                array,
                element,
                lanes,
            })
        };
        if let Some(space) = pointer.class.space {
            let (base, moved) = self.split_base(pointer.class, pointer.base);
            let offset = moved.map_or(pointer.offset, |moved| self.plus(moved, pointer.offset));
            let args = address_and(base, offset, operands);
            return self
                .ir
                .effect(op_in(space, pointer.class.array), args, results);
        }

        let is_possible = |space: Space| {
            let is_allowed = match op_in(space, None) {
                Op::Load(_) => true,
                Op::Store(_) => space != Space::Table,
                _ => space == Space::Shared,
            };
            is_allowed
                && self
                    .named_arrays
                    .iter()
                    .any(|&id| self.provenance(id).class.space == Some(space))
        };
        let spaces: Vec<Space> = [Space::Shared, Space::Private, Space::Table]
            .into_iter()
            .filter(|&space| is_possible(space))
            .collect();
        let (address, zero) = (self.plus(pointer.base, pointer.offset), self.ir.i64(0));
        let own_tag = self.ir.binary_with(Binary::Shr, address, TAG_SHIFT);

        // Each space is the first arm of a branch whose second holds the rest.
        let mut arms = Vec::new();
        for space in spaces {
            let is_here = self.ir.compare_with(Compare::Eq, own_tag, tag(space));
            self.ir.begin(&[]);
            let offset = self
                .ir
                .binary_with(Binary::Sub, address, tag(space) << TAG_SHIFT);
            let values = self.ir.effect(
                op_in(space, None),
                address_and(zero, offset, operands),
                results,
            );
            arms.push((is_here, self.ir.end(Exit::yielding(values))));
            self.ir.begin(&[]);
        }
        let mut values = self.ir.effect(
            op_in(Space::Global, None),
            address_and(address, zero, operands),
            results,
        );
        for (is_here, arm) in arms.into_iter().rev() {
            let rest = self.ir.end(Exit::yielding(values));
            values = self
                .ir
                .control(Op::If, vec![is_here], vec![arm, rest], results);
        }
        values
    }
}

fn address_and(base: Value, offset: Value, operands: &[Value]) -> Vec<Value> {
    match *operands {
        [] => vec![base, offset],
        [value] => vec![base, offset, value],
        _ => [&[base, offset], operands].concat(),
    }
}
