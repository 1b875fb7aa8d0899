//! Binary operations on integers and flags.

use super::writer::{Operand, Writer, emit};
use crate::ir::{Binary, Type, Value};

impl Writer<'_> {
    pub fn integer_binary(&mut self, op: Binary, ty: Type, result: Operand, x: Value, y: Value) {
        let name = match op {
            Binary::Shl | Binary::Shr | Binary::Sar => return self.shift(op, ty, result, x, y),
            Binary::Div | Binary::Rem => return self.signed_divide(op, ty, result, x, y),
            Binary::And => "and.b",
            Binary::Or => "or.b",
            Binary::Xor => "xor.b",
            Binary::Add => "add.s",
            Binary::Sub => "sub.s",
            Binary::Mul => "mul.lo.s",
            Binary::MulHi => "mul.hi.s",
            Binary::UMulHi => "mul.hi.u",
            Binary::UDiv => "div.u",
            Binary::URem => "rem.u",
            Binary::Min => "min.s",
            Binary::Max => "max.s",
            Binary::UMin => "min.u",
            Binary::UMax => "max.u",
            _ => unreachable!("{op:?} does not take integers"),
        };
        let (a, b) = (self.operand(x), self.operand(y));
        let width = ty.width();
        match (ty, op, b) {
            (Type::Bool, ..) => {
                let name = name.trim_end_matches(".b");
                emit!(self, "{name}.pred {result}, {a}, {b}");
            }
            (_, Binary::Mul, Operand::Immediate(_, factor)) if factor.is_power_of_two() => {
                emit!(self, "shl.b{width} {result}, {a}, {}", factor.ilog2());
            }
            _ => emit!(self, "{name}{width} {result}, {a}, {b}"),
        }
    }

    /// PTX takes a 32-bit count, and clamps it to the width as the IR does.
    fn shift(&mut self, op: Binary, ty: Type, result: Operand, x: Value, count: Value) {
        let count = match self.operand(count) {
            Operand::Immediate(_, count) => Operand::Immediate(Type::I32, count.min(64)),
            count if ty == Type::I32 => count,
            count => {
                let (clamped, narrow) = (self.scratch(Type::I64), self.scratch(Type::I32));
                emit!(self, "min.u64 {clamped}, {count}, 64");
                emit!(self, "cvt.u32.u64 {narrow}, {clamped}");
                narrow
            }
        };
        let name = match op {
            Binary::Shl => "shl.b",
            Binary::Shr => "shr.u",
            _ => "shr.s",
        };
        let a = self.operand(x);
        emit!(self, "{name}{} {result}, {a}, {count}", ty.width());
    }

    /// PTX does not say what the least number over -1 is, so that divisor is handled apart.
    fn signed_divide(&mut self, op: Binary, ty: Type, result: Operand, x: Value, y: Value) {
        let (a, b, width) = (self.register(x), self.register(y), ty.width());
        let name = if op == Binary::Div { "div" } else { "rem" };
        let [negates, usual, special] = [Type::Bool, ty, ty].map(|ty| self.scratch(ty));
        emit!(self, "{name}.s{width} {usual}, {a}, {b}");
        emit!(self, "setp.eq.s{width} {negates}, {b}, -1");
        match op {
            Binary::Div => emit!(self, "neg.s{width} {special}, {a}"),
            _ => emit!(self, "mov.b{width} {special}, 0"),
        }
        emit!(
            self,
            "selp.b{width} {result}, {special}, {usual}, {negates}"
        );
    }
}
