//! The atomic words.

use warpforth_abi::ReduceOp;

use super::elements::Typed;
use crate::ir::{AtomicOp, Binary, Compare, Op, Space, Type, Value};
use crate::lower::cell::Cell;
use crate::lower::emit::{TAG_SHIFT, tag};
use crate::lower::lowerer::{Lowerer, Step};

impl Lowerer<'_> {
    pub(super) fn atomic(&mut self, op: AtomicOp) -> Step {
        let address = self.state.pop();
        let (operands, results) = op.arity();
        let cells = self.state.pop_many(operands);
        if address.address().is_none() && cells.last().and_then(Cell::address).is_some() {
            let error = self
                .checker()
                .operand_error(address, "takes the value, then an element's address");
            return Err(error.help("write it as in `1 X i TH ATOMIC+`").into());
        }
        let Typed {
            address: element_address,
            element,
            ..
        } = self.typed(address)?;
        let pointer = self.code.pointer_at(element_address);
        self.checker()
            .possible_access(&pointer, element.size(), true)?;
        let is_bitwise = matches!(
            op,
            AtomicOp::Combine(ReduceOp::And | ReduceOp::Or | ReduceOp::Xor)
        );
        let needed = match pointer.class.space {
            Some(Space::Private) => {
                Some("a parameter or a shared array, since no other thread sees a private one")
            }
            _ if element.is_float()
                && element.size() > 1
                && op == AtomicOp::Combine(ReduceOp::Add) =>
            {
                None
            }
            _ if element.size() < 4 => Some("elements of 32 or 64 bits"),
            _ => (is_bitwise && element.is_float()).then_some("integer elements"),
        };
        if let Some(needed) = needed {
            return Err(self
                .checker()
                .operand_error(address, &format!("needs {needed}"))
                .into());
        }
        self.lint(|check| cells.iter().find_map(|&cell| check.stored(cell, element)));

        self.code.check_access(&pointer, element.size(), true);
        if pointer.class.space.is_none() {
            let own_tag = self
                .code
                .ir
                .binary_with(Binary::Shr, pointer.base, TAG_SHIFT);
            let is_visible = self
                .code
                .ir
                .compare_with(Compare::Ne, own_tag, tag(Space::Private));
            self.code
                .require(is_visible, "used an atomic word on a private array");
        }
        let values: Vec<Value> = cells
            .iter()
            .map(|&cell| self.code.element_value(cell, element))
            .collect();
        let old = self.code.dispatch(
            &pointer,
            |access| Op::Atomic(op, access),
            (element, 1),
            &values,
            &[Type::holding(element)][..results],
        );
        for value in old {
            let cell = self.element_cell(value, element);
            self.push(cell)?;
        }
        Ok(())
    }
}
