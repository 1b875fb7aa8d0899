//! Each function beside its reference: `pxfm`, a correctly rounded library that shares no code or
//! method with the prelude.

use pxfm::*;

use super::Float;

pub struct Function {
    /// The word, and whatever picks out one of its results.
    pub phrase: &'static str,
    reference: Reference,
}

enum Reference {
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
}

pub static FUNCTIONS: [Function; 31] = [
    unary("FEXP", f_exp),
    unary("FEXP2", f_exp2),
    unary("FALOG", f_exp10),
    unary("FEXPM1", f_expm1),
    unary("FERF", f_erf),
    unary("FERFC", f_erfc),
    unary("FLN", f_log),
    unary("FLOG", f_log),
    unary("FLOG2", f_log2),
    unary("FLOG10", f_log10),
    unary("FLNP1", f_log1p),
    binary("F**", f_pow),
    unary("FRSQRT", f_rsqrt),
    unary("FCBRT", f_cbrt),
    binary("FHYPOT", f_hypot),
    binary("FMOD", |x, y| x % y),
    unary("FSIN", f_sin),
    unary("FCOS", f_cos),
    unary("FSINCOS DROP", f_sin),
    unary("FSINCOS NIP", f_cos),
    unary("FTAN", f_tan),
    unary("FASIN", f_asin),
    unary("FACOS", f_acos),
    unary("FATAN", f_atan),
    binary("FATAN2", f_atan2),
    unary("FSINH", f_sinh),
    unary("FCOSH", f_cosh),
    unary("FTANH", f_tanh),
    unary("FASINH", f_asinh),
    unary("FACOSH", f_acosh),
    unary("FATANH", f_atanh),
];

const fn unary(phrase: &'static str, reference: fn(f64) -> f64) -> Function {
    let reference = Reference::Unary(reference);
    Function { phrase, reference }
}

const fn binary(phrase: &'static str, reference: fn(f64, f64) -> f64) -> Function {
    let reference = Reference::Binary(reference);
    Function { phrase, reference }
}

impl Function {
    pub fn word(&self) -> &'static str {
        self.phrase.split(' ').next().unwrap_or_default()
    }

    pub fn arity(&self) -> usize {
        match self.reference {
            Reference::Unary(_) => 1,
            Reference::Binary(_) => 2,
        }
    }

    /// The correctly rounded result. A function of one operand ignores the second.
    pub(super) fn expected<T: Float>(&self, [x, y]: [T; 2]) -> T {
        T::narrow(match self.reference {
            Reference::Unary(function) => function(x.widen()),
            Reference::Binary(function) => function(x.widen(), y.widen()),
        })
    }
}
