//! Finds the array parameters whose old contents cannot matter to a kernel.
//!
//! With this the runtime keeps a fault from spreading through an array that is only written, and
//! knows when one that a fault has spoiled is overwritten whole.

use warpforth_abi::{Extent, Geometry, ParamKind, WriteOnly};

use super::Linear;
use crate::ir::{
    Access, ArrayId, Binary, Convert, Def, Function, Input, Inst, Kernel, Label, MatrixOp, Op,
    Pure, Region, Space, Target, Value,
};

/// `body` is the code of one thread or index.
pub(crate) fn write_only_params(kernel: &Kernel, body: &Function) -> Vec<WriteOnly> {
    let mut keeps_old = vec![false; kernel.arrays.len()];
    body.body
        .walk(&mut |inst| match keeps_old_contents(kernel, inst.op) {
            Some((Space::Global, Some(array))) => keeps_old[array.0 as usize] = true,
            Some((Space::Global, None)) => keeps_old.fill(true),
            _ => {}
        });
    let covered = match &kernel.signature.geometry {
        Geometry::Threads(extents) if extents.len() < 3 => Coverage {
            kernel,
            body,
            extents,
        }
        .of(&body.body),
        _ => Vec::new(),
    };
    let arrays = (0..).map(ArrayId).zip(&kernel.arrays).zip(keeps_old);
    let write_only = arrays.filter_map(|((id, array), keeps_old)| {
        let param = array.param?;
        let kind = &kernel.signature.params[param as usize].kind;
        let is_plain = array.writable && matches!(kind, ParamKind::Array { strided: false, .. });
        (is_plain && !keeps_old).then(|| WriteOnly {
            param,
            stored_by_each_index: covered.contains(&id),
        })
    });
    write_only.collect()
}

/// The memory that an operation reads, or of whose elements it may store only a part.
fn keeps_old_contents(kernel: &Kernel, op: Op) -> Option<(Space, Option<ArrayId>)> {
    let stores_elements = |access: Access| {
        let array = access.array.map(|array| kernel.array(array));
        array.is_some_and(|array| access.size() >= array.element_size())
    };
    match op {
        Op::Store(access) if stores_elements(access) => None,
        Op::Store(access) | Op::Load(access) | Op::Atomic(_, access) => Some(access.alias_set()),
        Op::Matrix(MatrixOp::Load { .. } | MatrixOp::Mma(_)) => None,
        Op::Hopper(_) => op.info().reads,
        Op::Matrix(_) => Some((Space::Global, None)),
        _ => None,
    }
}

struct Coverage<'a> {
    kernel: &'a Kernel,
    body: &'a Function,
    /// Those of `threads`.
    extents: &'a [Extent],
}

impl Coverage<'_> {
    /// The arrays into which every index that enters `region` stores at its own position.
    fn of(&self, region: &Region) -> Vec<ArrayId> {
        let mut arrays = Vec::new();
        for inst in &region.insts {
            match inst.op {
                Op::Store(access) if self.is_at_own_position(access, inst) => {
                    arrays.extend(access.array);
                }
                Op::Block(_) => arrays.extend(self.of(&inst.regions[0])),
                Op::If => {
                    let (first, second) = (self.of(&inst.regions[0]), self.of(&inst.regions[1]));
                    arrays.extend(first.into_iter().filter(|array| second.contains(array)));
                }
                _ => {}
            }
            if breaks_out(inst, &mut Vec::new()) {
                break;
            }
        }
        arrays
    }

    /// Whether a store is to the element `y * width + x`.
    fn is_at_own_position(&self, access: Access, store: &Inst) -> bool {
        let Some(array) = access.array.map(|array| self.kernel.array(array)) else {
            return false;
        };
        let is_from_start = array
            .param
            .is_some_and(|param| self.body.def(store.args[0]) == Def::Input(Input::Slot(param)));
        if !is_from_start || access.size() != array.element_size() {
            return false;
        }
        let (offset, size) = (Linear::of(self.body, store.args[1]), access.size().into());
        let is_column = |&(value, factor): &(Value, i64)| factor == size && self.is_index(value, 0);
        let is_row = |&term: &(Value, i64)| self.is_row_offset(term, size);
        offset.constant == 0
            && offset.terms.len() == self.extents.len()
            && offset.terms.iter().any(is_column)
            && (self.extents.len() == 1 || offset.terms.iter().any(is_row))
    }

    fn is_row_offset(&self, (value, factor): (Value, i64), size: i64) -> bool {
        let width = match self.extents[0] {
            Extent::Number(width) => {
                return self.is_index(value, 1) && width.checked_mul(size) == Some(factor);
            }
            Extent::Param(param) => param,
            Extent::Bound(bound) => self.kernel.signature.params.len() as u32 + bound,
            Extent::Binary(..) => return false,
        };
        let Def::Pure(Pure::Binary(Binary::Mul), [x, y, _]) = self.body.def(value) else {
            return false;
        };
        let is_product = |(row, length)| self.is_index(row, 1) && self.is_slot(length, width);
        factor == size && [(x, y), (y, x)].into_iter().any(is_product)
    }

    fn is_index(&self, value: Value, axis: u8) -> bool {
        self.body.def(value) == Def::Input(Input::Index(axis))
    }

    fn is_slot(&self, value: Value, slot: u32) -> bool {
        match self.body.def(value) {
            Def::Pure(
                Pure::Convert(Convert::SignExtend | Convert::ZeroExtend, _),
                [narrow, ..],
            ) => self.is_slot(narrow, slot),
            def => def == Def::Input(Input::Slot(slot)),
        }
    }
}

/// Whether an instruction may break to a label that is neither its own nor among `inner`.
fn breaks_out(inst: &Inst, inner: &mut Vec<Label>) -> bool {
    inner.extend(inst.op.label());
    inst.regions.iter().any(|region| {
        matches!(region.exit.target, Target::Break(label) if !inner.contains(&label))
            || region.insts.iter().any(|inst| breaks_out(inst, inner))
    })
}
