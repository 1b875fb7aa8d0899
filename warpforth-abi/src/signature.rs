//! A kernel's declared parameters and geometry, and the argument slots that follow from them.

use crate::wire::{wire_enum, wire_struct};

/// What a caller must supply to launch a kernel.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signature {
    /// The kernel's name as written.
    pub name: String,
    /// The parameters in declared order.
    pub params: Vec<Param>,
    /// Names of the extents that are bound to an array's length, in order of first use.
    pub bound: Vec<String>,
    /// How many threads run.
    pub geometry: Geometry,
}

impl Signature {
    /// The arguments of the public entry, in order. Private entries start with the same ones.
    pub fn slots(&self) -> Vec<Slot> {
        let params = 0..self.params.len() as u32;
        let lengths = params
            .clone()
            .filter(|&index| self.params[index as usize].passes_length());
        params
            .map(Slot::Param)
            .chain((0..self.bound.len() as u32).map(Slot::Bound))
            .chain(lengths.map(Slot::Length))
            .collect()
    }
}

/// One argument of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// A parameter: a scalar's value, or the address of an array, a table or a `reduce` variable.
    Param(u32),
    /// The `i64` value of an extent in [`Signature::bound`].
    Bound(u32),
    /// The `i64` number of elements in a parameter, or of arrays in a table.
    Length(u32),
}

/// A declared parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    /// The name as written.
    pub name: String,
    /// The type of the scalar or of each element.
    pub element: Element,
    /// How it is passed.
    pub kind: ParamKind,
}

impl Param {
    /// Which way the parameter's data flows.
    pub fn mode(&self) -> Mode {
        match self.kind {
            ParamKind::Scalar => Mode::In,
            ParamKind::Reduce(_) => Mode::InOut,
            ParamKind::Array { mode, .. } | ParamKind::Table(mode) => mode,
        }
    }

    /// Whether the parameter has a [`Slot::Length`].
    pub fn passes_length(&self) -> bool {
        match &self.kind {
            ParamKind::Scalar | ParamKind::Reduce(_) => false,
            ParamKind::Array {
                extents, optional, ..
            } => extents.is_empty() || *optional,
            ParamKind::Table(_) => true,
        }
    }
}

/// How a parameter is passed.
#[derive(Clone, Debug, PartialEq)]
pub enum ParamKind {
    /// By value.
    Scalar,
    /// One element, into which every thread's value is combined.
    Reduce(ReduceOp),
    /// An array. The kernel sees exactly the product of its extents, or all of it if it has none.
    Array {
        /// Row-major extents; empty for `T[]`.
        extents: Vec<Extent>,
        /// Which way the data flows.
        mode: Mode,
        /// Whether the caller may leave it out.
        optional: bool,
    },
    /// `T[][]`: pairs of a 64-bit address and a 64-bit number of elements.
    Table(Mode),
}

/// Which way an array's data flows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Only read.
    In,
    /// Its old contents are not needed.
    Out,
    /// Read and written.
    InOut,
}

/// How a `reduce` parameter combines values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum ReduceOp {
    Add,
    Mul,
    Min,
    Max,
    And,
    Or,
    Xor,
}

impl ReduceOp {
    /// The float that changes no other. For a sum that is -0, since 0 + -0 is 0.
    pub fn float_identity(self) -> f64 {
        match self {
            Self::Add | Self::And | Self::Or | Self::Xor => -0.0,
            Self::Mul => 1.0,
            Self::Min => f64::INFINITY,
            Self::Max => f64::NEG_INFINITY,
        }
    }

    /// The integer of this type that changes no other, extended as its type says.
    pub fn integer_identity(self, element: Element) -> i64 {
        let is_signed = element.is_signed();
        let greatest = (u64::MAX >> (64 - 8 * element.size() + u32::from(is_signed))) as i64;
        match (self, is_signed) {
            (Self::Add | Self::Or | Self::Xor, _) | (Self::Max, false) => 0,
            (Self::Mul, _) => 1,
            (Self::And, true) => -1,
            (Self::And, false) | (Self::Min, _) => greatest,
            (Self::Max, true) => !greatest,
        }
    }
}

/// The type of a scalar or an array's element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Element {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    Bf16,
    F32,
    F64,
}

impl Element {
    /// Every element type.
    pub const ALL: [Element; 12] = {
        use Element::*;
        [I8, U8, I16, U16, I32, U32, I64, U64, F16, Bf16, F32, F64]
    };

    /// The type's name, in Forth and in Rust alike.
    pub fn name(self) -> &'static str {
        const NAMES: [&str; 12] = [
            "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "bf16", "f32", "f64",
        ];
        NAMES[self as usize]
    }

    /// The type with this name, in any letter case.
    pub fn from_name(name: &str) -> Option<Element> {
        Self::ALL
            .into_iter()
            .find(|element| element.name().eq_ignore_ascii_case(name))
    }

    /// Size and alignment in bytes.
    pub fn size(self) -> u32 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Whether this is a floating-point type.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }

    /// Whether this is a signed integer type.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }
}

/// A size that is known at launch.
#[derive(Clone, Debug, PartialEq)]
pub enum Extent {
    /// A number or a constant.
    Number(i64),
    /// The value of the integer parameter with this index.
    Param(u32),
    /// The extent with this index in [`Signature::bound`].
    Bound(u32),
    /// Arithmetic on two extents.
    Binary(ExtentOp, Box<Extent>, Box<Extent>),
}

/// An operator in an extent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum ExtentOp {
    Add,
    Sub,
    Mul,
    /// Division that rounds up.
    Div,
}

impl ExtentOp {
    /// The result, or `None` on overflow or division by zero.
    pub fn apply(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Sub => left.checked_sub(right),
            Self::Mul => left.checked_mul(right),
            Self::Div => {
                let quotient = left.checked_div(right)?;
                let rounded_down = left % right != 0 && (left < 0) == (right < 0);
                Some(quotient + i64::from(rounded_down))
            }
        }
    }
}

impl Extent {
    /// The extent's value, or `None` on overflow or division by zero.
    pub fn evaluate(&self, slot: &impl Fn(Slot) -> i64) -> Option<i64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Param(index) => Some(slot(Slot::Param(*index))),
            Self::Bound(index) => Some(slot(Slot::Bound(*index))),
            Self::Binary(op, left, right) => op.apply(left.evaluate(slot)?, right.evaluate(slot)?),
        }
    }
}

/// How many threads a kernel asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Geometry {
    /// `threads W` or `threads W,H`: each entry's [`Tiling`](crate::Tiling) gives the grid.
    Threads(Vec<Extent>),
    /// Blocks and threads that the kernel can see.
    Grid {
        /// The default grid, of one to three extents; empty if none is declared.
        grid: Vec<Extent>,
        /// The only block that the kernel accepts, if it declares one.
        block: Option<[u32; 3]>,
    },
}

impl Geometry {
    /// The extents of the `threads` or of the default grid.
    pub fn extents(&self) -> &[Extent] {
        let (Self::Threads(extents) | Self::Grid { grid: extents, .. }) = self;
        extents
    }
}

impl Default for Geometry {
    fn default() -> Self {
        Self::Grid {
            grid: Vec::new(),
            block: None,
        }
    }
}

wire_struct!(Signature {
    name,
    params,
    bound,
    geometry
});
wire_struct!(Param {
    name,
    element,
    kind
});
wire_enum!(ParamKind { 0 Scalar, 1 Reduce(op), 2 Array { extents, mode, optional }, 3 Table(mode) });
wire_enum!(Mode { 0 In, 1 Out, 2 InOut });
wire_enum!(ReduceOp { 0 Add, 1 Mul, 2 Min, 3 Max, 4 And, 5 Or, 6 Xor });
wire_enum!(Element {
    0 I8, 1 U8, 2 I16, 3 U16, 4 I32, 5 U32, 6 I64, 7 U64, 8 F16, 9 Bf16, 10 F32, 11 F64
});
wire_enum!(Extent { 0 Number(n), 1 Param(index), 2 Bound(index), 3 Binary(op, left, right) });
wire_enum!(ExtentOp { 0 Add, 1 Sub, 2 Mul, 3 Div });
wire_enum!(Geometry { 0 Threads(extents), 1 Grid { grid, block } });
