//! The atomic words.

use super::elements::Typed;
use crate::ir::{AtomicOp, Binary, Compare, Op, Space, Type, Value};
use crate::lower::lowerer::{Lowerer, Step};
use crate::lower::memory::{TAG_SHIFT, tag};
use crate::lower::stack::{Cell, Kind};
use warpforth_abi::ReduceOp;

impl Lowerer<'_> {
    pub(super) fn atomic(&mut self, op: AtomicOp) -> Step {
        let address = self.pop();
        let cells = self.pop_many(if op == AtomicOp::CompareSwap { 2 } else { 1 });
        if let (
            Kind::Value(_),
            Some(Cell {
                kind: Kind::Address { .. },
                ..
            }),
        ) = (address.kind, cells.last())
        {
            let error = self.operand_error(address, "takes the value, then an element's address");
            return Err(error.help("write it as in `1 X i TH ATOMIC+`").into());
        }
        let Typed {
            place,
            offset,
            element,
            column,
            ..
        } = self.typed(address)?;
        let pointer = self.pointer_at(place, offset, column);
        self.refuse_bad_access(&pointer, element.size(), true)?;
        let is_bitwise = matches!(
            op,
            AtomicOp::Combine(ReduceOp::And | ReduceOp::Or | ReduceOp::Xor)
        );
        let needed = match pointer.class.space {
            Some(Space::Private) => {
                Some("a parameter or a shared array, since no other thread sees a private one")
            }
            _ if element.size() < 4 => Some("elements of 32 or 64 bits"),
            _ => (is_bitwise && element.is_float()).then_some("integer elements"),
        };
        if let Some(needed) = needed {
            return Err(self
                .operand_error(address, &format!("needs {needed}"))
                .into());
        }
        self.check_access_word(address, element, None, false);
        cells
            .iter()
            .for_each(|&cell| self.check_stored(cell, element));

        self.check_access(&pointer, element.size(), true);
        if pointer.class.space.is_none() {
            let own_tag = self.ir.binary_with(Binary::Shr, pointer.base, TAG_SHIFT);
            let is_visible = self
                .ir
                .compare_with(Compare::Ne, own_tag, tag(Space::Private));
            self.require(is_visible, "used an atomic word on a private array");
        }
        let values: Vec<Value> = cells
            .iter()
            .map(|&cell| self.element_value(cell, element))
            .collect();
        let old = self.dispatch(
            &pointer,
            |access| Op::Atomic(op, access),
            (element, 1),
            &values,
            &[Type::holding(element)],
        );
        self.inputs.varies = true;
        let cell = self.element_cell(old[0], element);
        self.push(cell)
    }
}
