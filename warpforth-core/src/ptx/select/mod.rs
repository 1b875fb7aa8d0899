//! Instruction selection: finds the trees of integer operations that one instruction can do.
//!
//! The assembler recognises few of them. An [`Idiom`] reads values that are not its root's operands
//! in the IR, and the operations in between are left out if nothing else uses them.

mod bytes;
mod carry;
mod dot;
mod idiom;
mod rotate;

use warpforth_abi::Range;

use crate::ir::{Binary, Convert, Def, Function, Inst, Op, Pure, Region, Value};
use idiom::{shifted_left, shifted_right};

pub(super) use idiom::{Idiom, Kind, Permutation};

/// How each pure operation of a function is computed.
pub(super) struct Selection {
    /// By the value of the root.
    idioms: Vec<Option<Box<Idiom>>>,
    /// How many operands and exits in the IR name each value.
    uses: Vec<u32>,
    /// Whether an instruction that is written out reads each value.
    is_read: Vec<bool>,
}

impl Selection {
    pub fn of(function: &Function) -> Selection {
        let mut selection = Selection {
            idioms: function.values().map(|_| None).collect(),
            uses: vec![0; function.value_count()],
            is_read: vec![false; function.value_count()],
        };
        selection.count_uses(&function.body);
        selection.select(function, &function.body);
        selection
    }

    pub fn idiom(&self, inst: &Inst) -> Option<&Idiom> {
        self.idioms[inst.results.first()?.index()].as_deref()
    }

    /// Whether idioms have taken over every use of a pure operation.
    pub fn is_absorbed(&self, inst: &Inst) -> bool {
        matches!(inst.op, Op::Pure(_)) && {
            let result = inst.results[0].index();
            self.uses[result] > 0 && !self.is_read[result]
        }
    }

    /// The values that the code for an instruction reads.
    pub fn operands<'a>(&'a self, inst: &'a Inst) -> &'a [Value] {
        self.idiom(inst).map_or(&inst.args, |idiom| &idiom.operands)
    }

    fn count_uses(&mut self, region: &Region) {
        for inst in &region.insts {
            for arg in &inst.args {
                self.uses[arg.index()] += 1;
            }
            for inner in &inst.regions {
                self.count_uses(inner);
            }
        }
        for value in &region.exit.values {
            self.uses[value.index()] += 1;
        }
    }

    /// Goes backward, so that the largest tree is matched first.
    fn select(&mut self, function: &Function, region: &Region) {
        for value in &region.exit.values {
            self.is_read[value.index()] = true;
        }
        for inst in region.insts.iter().rev() {
            if self.is_absorbed(inst) {
                continue;
            }
            let idiom = match inst.op {
                Op::Pure(Pure::Binary(op)) => self.find(function, op, inst.results[0]),
                _ => None,
            };
            for value in idiom.as_ref().map_or(&*inst.args, |idiom| &idiom.operands) {
                self.is_read[value.index()] = true;
            }
            if let Some(idiom) = idiom {
                self.idioms[inst.results[0].index()] = Some(Box::new(idiom));
            }
            for inner in &inst.regions {
                self.select(function, inner);
            }
        }
    }

    fn find(&self, function: &Function, op: Binary, root: Value) -> Option<Idiom> {
        if !function.ty(root).is_integer() {
            return None;
        }
        let (x, y) = function.operands(op, root)?;
        match op {
            Binary::Mul => widening_product(function, x, y),
            Binary::Or => (rotate::find(function, x, y))
                .or_else(|| rotate::find_by_variable(function, x, y))
                .or_else(|| bytes::find(function, root)),
            Binary::Xor => rotate::find(function, x, y),
            Binary::Add => (carry::find(function, op, x, y))
                .or_else(|| carry::find(function, op, y, x))
                .or_else(|| dot::find(function, &self.uses, x, y)),
            Binary::Sub => carry::find(function, op, x, y),
            Binary::Sar => bytes::find_signed_field(function, root),
            _ => None,
        }
    }
}

/// A product of two factors that are extended alike.
fn widening_product(function: &Function, x: Value, y: Value) -> Option<Idiom> {
    let Def::Pure(Pure::Convert(extension, _), [first, ..]) = function.def(x) else {
        return None;
    };
    let (signed, fitting) = match extension {
        Convert::SignExtend => (true, Range::I32),
        Convert::ZeroExtend => (false, Range::U32),
        _ => return None,
    };
    let second = match function.integer(y) {
        Some(constant) if (fitting.lo..=fitting.hi).contains(&constant) => y,
        _ => function.converted(extension, y)?,
    };
    Some(Idiom {
        kind: Kind::WideningProduct { signed },
        operands: vec![first, second],
    })
}
