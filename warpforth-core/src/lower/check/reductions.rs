//! A `reduce` parameter that is updated by another operation than its own.

use warpforth_abi::ReduceOp;

use super::{Checker, Finding};
use crate::declare::REDUCTIONS;
use crate::diagnostic::{Diagnostic, Lint, quote};
use crate::ir::{Binary, Def, Pure};
use crate::lower::cell::{Cell, Kind};

impl Checker<'_> {
    /// Checks `+TO`.
    pub fn sum_into(&self, declared: ReduceOp, name: &str) -> Option<Finding> {
        (declared != ReduceOp::Add).then(|| self.mismatch(ReduceOp::Add, declared, name))
    }

    /// Checks `TO`, where the parameter has been read and still holds its `identity`.
    pub fn combination(
        &self,
        identity: Cell,
        new: Cell,
        declared: ReduceOp,
        name: &str,
    ) -> Option<Finding> {
        let (Kind::Value(identity), Kind::Value(new)) = (identity.kind, new.kind) else {
            return None;
        };
        let Def::Pure(Pure::Binary(op), operands) = self.code.ir.def(new) else {
            return None;
        };
        // Such a constant may well have been written out, as in `0 MAX`.
        if let Some(0 | 1) = self.code.ir.integer(identity) {
            return None;
        }
        let used = match op {
            Binary::Add | Binary::FAdd | Binary::FusableAdd => ReduceOp::Add,
            Binary::Min | Binary::UMin | Binary::FMin | Binary::FMinNum => ReduceOp::Min,
            Binary::Max | Binary::UMax | Binary::FMax | Binary::FMaxNum => ReduceOp::Max,
            Binary::Mul | Binary::FMul | Binary::FusableMul => ReduceOp::Mul,
            _ => return None,
        };
        // A product may be the first step of Horner's rule.
        let is_step = matches!((used, declared), (ReduceOp::Mul, ReduceOp::Add));
        (used != declared && !is_step && operands.contains(&identity)).then(|| Finding {
            is_lasting: true,
            ..self.mismatch(used, declared, name)
        })
    }

    fn mismatch(&self, used: ReduceOp, declared: ReduceOp, name: &str) -> Finding {
        self.find(Lint::ReduceOperation, || {
            let message = format!(
                "{} combines with `{}`, but {} is declared `reduce {}`",
                self.word(),
                spelling(used),
                quote(name),
                spelling(declared)
            );
            let error = Diagnostic::refusal(Lint::ReduceOperation, self.calls.word, message)
                .note("each thread's value starts at the identity of the declared operation")
                .help(format!("write `x INTO {name}`, which uses that operation"));
            match self.input.text(self.calls.word).starts_with('+') {
                true => error.replace_with("INTO"),
                false => error,
            }
        })
    }
}

fn spelling(op: ReduceOp) -> &'static str {
    REDUCTIONS
        .iter()
        .find(|each| each.1 == op)
        .map_or("", |each| each.0)
}
