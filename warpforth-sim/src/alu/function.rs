//! The loops over lanes that carry out an instruction.
//!
//! An instruction is written once, as a closure over one lane. [`scalar`] makes a loop over the
//! active lanes of it, and [`vector`] adds a loop over all 32 for the vector unit. The closure's
//! Rust types tell the decoder what operands to expect.

use super::softfloat::{Rounding, flush};
use crate::lanes::{self, Mask};
use crate::registers::{Registers, Slot};
use crate::types::Type;

/// An instruction ready to run, with the types of its operands.
pub(crate) struct Function {
    pub alu: Alu,
    pub output: Type,
    pub inputs: &'static [Type],
}

/// Its slots are the output, then the inputs.
type Loop = unsafe fn(&mut Registers, &[Slot], &Mode, Mask);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Alu {
    /// Computes every lane. It needs the vector unit only if the host has one.
    dense: Loop,
    /// Computes only the active lanes, on any host.
    sparse: Loop,
    mode: Mode,
}

/// The modifiers that are looked at while running, because a loop for each mix would be too many.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mode {
    pub rounding: Rounding,
    /// `.ftz`
    pub flush: bool,
    /// `.sat`
    pub saturate: bool,
    /// `cvt` rounds to a whole number.
    pub integral: bool,
    /// The types of the operand of `cvt`, and of any float result.
    pub from: Type,
    pub to: Type,
    /// The outcomes for which `setp` is true.
    pub accepts: u8,
}

impl Mode {
    pub(super) const PLAIN: Self = Self {
        rounding: Rounding::Nearest,
        flush: false,
        saturate: false,
        integral: false,
        from: Type::B32,
        to: Type::B32,
        accepts: 0,
    };

    #[inline(always)]
    pub(super) fn flushed(&self, value: f32) -> f32 {
        if self.flush { flush(value) } else { value }
    }
}

impl Alu {
    #[inline(always)]
    pub fn run(&self, registers: &mut Registers, slots: &[Slot], lanes: Mask) {
        let one_lane = lanes & (lanes - 1) == 0;
        let run = if one_lane { self.sparse } else { self.dense };
        // SAFETY: these loops are safe but for the features they need, and `Function::vectorise`
        // installs one that needs any only on a host that has them.
        unsafe { run(registers, slots, &self.mode, lanes) }
    }
}

impl Function {
    pub(super) fn new(sparse: Loop, output: Type, inputs: &'static [Type]) -> Self {
        let alu = Alu {
            dense: sparse,
            sparse,
            mode: Mode::PLAIN,
        };
        Self {
            alu,
            output,
            inputs,
        }
    }

    pub(super) fn vectorise(mut self, dense: Loop) -> Self {
        if lanes::has_vector_unit() {
            self.alu.dense = dense;
        }
        self
    }

    pub(super) fn with(mut self, mode: Mode) -> Self {
        self.alu.mode = mode;
        self
    }
}

/// The [`Function`] that runs a closure in each active lane. A name before it binds the [`Mode`].
macro_rules! scalar {
    (|$($arg:ident: $ty:ty),*| -> $out:ty $body:block) => {
        $crate::alu::function::scalar!(_mode, |$($arg: $ty),*| -> $out $body)
    };
    ($mode:ident, |$($arg:ident: $ty:ty),*| -> $out:ty $body:block) => {{
        use $crate::alu::function::Mode;
        use $crate::lanes::Mask;
        use $crate::registers::{Lane, Registers, Slot};

        fn sparse(registers: &mut Registers, slots: &[Slot], $mode: &Mode, lanes: Mask) {
            let &[output, $($arg),*] = slots else { $crate::alu::function::wrong_arity() };
            for lane in $crate::lanes::each(lanes) {
                $(let $arg = registers.get::<$ty>($arg, lane);)*
                registers.set::<$out>(output, lane, $body);
            }
        }
        $crate::alu::function::Function::new(sparse, <$out>::TYPE, &[$(<$ty>::TYPE),*])
    }};
}

/// As [`scalar`], for common instructions. The closure also runs on what inactive lanes hold.
macro_rules! vector {
    (|$($arg:ident: $ty:ty),*| -> $out:ty $body:block) => {
        $crate::alu::function::vector!(_mode, |$($arg: $ty),*| -> $out $body)
    };
    ($mode:ident, |$($arg:ident: $ty:ty),*| -> $out:ty $body:block) => {{
        use $crate::alu::function::Mode;
        use $crate::lanes::Mask;
        use $crate::registers::{CacheAligned, Lane, Registers, Row, Slot};

        $crate::lanes::with_vector_unit! {
            fn dense(registers: &mut Registers, slots: &[Slot], $mode: &Mode, lanes: Mask) {
                let &[output, $($arg),*] = slots else { $crate::alu::function::wrong_arity() };
                $(let $arg = registers.row::<<$ty as Lane>::Row>($arg);)*
                let row = &mut CacheAligned(<<$out as Lane>::Row as Row>::ZERO).0;
                $crate::lanes::for_all_lanes!(|lane| {
                    $(let $arg = <$ty as Lane>::get($arg, lane);)*
                    <$out as Lane>::put($body, row, lane);
                });
                registers.write(output, row, lanes);
            }
        }
        $crate::alu::function::scalar!($mode, |$($arg: $ty),*| -> $out $body).vectorise(dense)
    }};
}

/// Evaluates `$body` with `$alias` standing for the Rust type that matches `$value`.
macro_rules! for_type {
    ($value:expr, $alias:ident in [$($pattern:pat => $ty:ty),+], $body:expr) => {
        match $value {
            $($pattern => {
                type $alias = $ty;
                Some($body)
            })+
            _ => None,
        }
    };
}

/// [`for_type`] over the words of registers, for instructions that are blind to sign and whose
/// low bits do not depend on their inputs' high bits.
macro_rules! for_word {
    ($class:expr, $alias:ident, $body:expr) => {
        $crate::alu::function::for_type!($class, $alias in [Class::Narrow => u32, Class::Wide => u64], $body)
    };
}

/// [`for_type`] over the integer types.
macro_rules! for_integer {
    ($ty:expr, $alias:ident, $body:expr) => {
        $crate::alu::function::for_type!($ty, $alias in [
            Type::S16 => i16, Type::U16 | Type::B16 => u16,
            Type::S32 => i32, Type::U32 | Type::B32 => u32,
            Type::S64 => i64, Type::U64 | Type::B64 => u64
        ], $body)
    };
}

/// [`for_type`] over `f32` and `f64`.
macro_rules! for_float {
    ($ty:expr, $alias:ident, $body:expr) => {
        $crate::alu::function::for_type!($ty, $alias in [Type::F32 => f32, Type::F64 => f64], $body)
    };
}

pub(super) use {for_float, for_integer, for_type, for_word, scalar, vector};

#[cold]
pub(super) fn wrong_arity() -> ! {
    unreachable!("the decoder binds as many operands as the function has")
}
