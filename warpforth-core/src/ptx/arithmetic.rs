//! Pure operations, but for those of `integer`, `float` and `convert`.
//!
//! In all four, a result may share an operand's register, so only a sequence's last instruction
//! writes it.

use super::writer::{Operand, Writer, emit, register_type};
use crate::ir::{Compare, Inst, Pure, Type, Unary, Value};

impl Writer<'_> {
    pub fn pure(&mut self, op: Pure, inst: &Inst) {
        let args = &inst.args[..];
        let ty = self.function.ty(args[args.len() - 1]);
        let result = self.operand(inst.results[0]);
        match op {
            Pure::Unary(op) => self.unary(op, ty, result, args[0]),
            Pure::Binary(op) if ty.is_float() => {
                self.float_binary(op, ty, result, args[0], args[1])
            }
            Pure::Binary(op) => self.integer_binary(op, ty, result, args[0], args[1]),
            Pure::Compare(op) => {
                let (a, b) = (self.operand(args[0]), self.operand(args[1]));
                let (name, width) = (comparison(op), ty.width());
                emit!(self, "setp.{name}{width} {result}, {a}, {b}");
            }
            Pure::Convert(op, to) => self.convert(op, ty, to, result, args[0]),
            Pure::Select => {
                let [condition, a, b] = [0, 1, 2].map(|position| self.operand(args[position]));
                self.select(ty, result, condition, a, b);
            }
            Pure::Fma => {
                let [a, b, c] = [0, 1, 2].map(|position| self.operand(args[position]));
                emit!(self, "fma.rn.{} {result}, {a}, {b}, {c}", register_type(ty));
            }
        }
    }

    fn select(&mut self, ty: Type, result: Operand, condition: Operand, a: Operand, b: Operand) {
        if ty != Type::Bool {
            let suffix = register_type(ty);
            return emit!(self, "selp.{suffix} {result}, {a}, {b}, {condition}");
        }
        let chosen = self.scratch(ty);
        self.copy(ty, chosen, b);
        emit!(self, "@{condition} mov.pred {chosen}, {a}");
        self.copy(ty, result, chosen);
    }

    fn unary(&mut self, op: Unary, ty: Type, result: Operand, value: Value) {
        let (a, suffix) = (self.register(value), register_type(ty));
        let rounding = |mode| format!("cvt.{mode}.{suffix}");
        let name = match op {
            Unary::Popcount | Unary::Clz => {
                let name = if op == Unary::Clz { "clz" } else { "popc" };
                let count = self.scratch(Type::I32);
                emit!(self, "{name}.{suffix} {count}, {a}");
                return emit!(self, "cvt.u{}.u32 {result}, {count}", ty.width());
            }
            Unary::Not => "not",
            Unary::FNeg => "neg",
            Unary::FAbs => "abs",
            Unary::Sqrt => "sqrt.rn",
            Unary::Floor => &rounding("rmi"),
            Unary::Ceil => &rounding("rpi"),
            Unary::Round => &rounding("rni"),
            Unary::Trunc => &rounding("rzi"),
            Unary::ApproxExp2 => "ex2.approx.ftz",
            Unary::ApproxLog2 => "lg2.approx.ftz",
            Unary::ApproxSin => "sin.approx.ftz",
            Unary::ApproxCos => "cos.approx.ftz",
            Unary::ApproxTanh => "tanh.approx",
            Unary::ApproxSqrt => "sqrt.approx.ftz",
            Unary::ApproxRsqrt => "rsqrt.approx.ftz",
            Unary::ApproxRcp => "rcp.approx.ftz",
        };
        emit!(self, "{name}.{suffix} {result}, {a}");
    }
}

fn comparison(op: Compare) -> &'static str {
    match op {
        Compare::Eq => "eq.s",
        Compare::Ne => "ne.s",
        Compare::Lt => "lt.s",
        Compare::Le => "le.s",
        Compare::ULt => "lt.u",
        Compare::ULe => "le.u",
        Compare::FEq => "eq.f",
        Compare::FNe => "ne.f",
        Compare::FLt => "lt.f",
        Compare::FLe => "le.f",
    }
}
