//! A kernel's declared parameters and geometry.

use crate::wire::{wire_enum, wire_struct};
use crate::{DataType, Element};

/// What a caller must supply to launch a kernel.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signature {
    /// The kernel's name as written.
    pub name: String,
    /// The parameters in declared order.
    pub params: Vec<Param>,
    /// Names of the extents that are bound to an array's size, in order of first use.
    pub bound: Vec<String>,
    /// How many threads run.
    pub geometry: Geometry,
    /// The shared arrays that are sized at launch.
    pub shared: Vec<SizedShared>,
    /// What `pad` lets a launch round up.
    pub padding: Option<Padding>,
}

/// Extents that a launch may round up, if it gives the kernel larger copies of their arrays.
#[derive(Clone, Debug, PartialEq)]
pub struct Padding {
    /// Each is a name that arrays have only alone, on their first or last axis.
    pub extents: Vec<Extent>,
    /// A power of two.
    pub multiple: u32,
}

impl Signature {
    /// An extent as it could have been written.
    pub fn spell(&self, extent: &Extent) -> String {
        let operand = |extent: &Extent| match extent {
            Extent::Binary(..) => format!("({})", self.spell(extent)),
            _ => self.spell(extent),
        };
        match extent {
            Extent::Number(number) => number.to_string(),
            Extent::Param(index) => self.params[*index as usize].name.clone(),
            Extent::Bound(index) => self.bound[*index as usize].clone(),
            Extent::Binary(op, left, right) => {
                let sign = match op {
                    ExtentOp::Add => '+',
                    ExtentOp::Sub => '-',
                    ExtentOp::Mul => '*',
                    ExtentOp::Div => '/',
                };
                format!("{}{sign}{}", operand(left), operand(right))
            }
        }
    }

    /// An array parameter's type, as in `f32[M,K]`.
    pub fn spell_type(&self, param: &Param) -> String {
        let extents = param.extents().iter().map(|extent| self.spell(extent));
        format!("{}[{}]", param.ty.name(), Vec::from_iter(extents).join(","))
    }
}

/// A shared array whose size each launch gives. These follow the others in shared memory.
#[derive(Clone, Debug, PartialEq)]
pub struct SizedShared {
    /// The name as written.
    pub name: String,
    /// Row-major extents.
    pub extents: Vec<Extent>,
    /// Size of one element in bytes.
    pub element_size: u32,
    /// The alignment of its start.
    pub align: u32,
}

/// A declared parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    /// The name as written.
    pub name: String,
    /// The type of the scalar or of each element.
    pub ty: DataType,
    /// How it is passed.
    pub kind: ParamKind,
}

impl Param {
    /// The number that stores the scalar or each element.
    pub fn element(&self) -> Element {
        self.ty.element()
    }

    /// An array's extents; empty for `T[]`, and for anything but an array.
    pub fn extents(&self) -> &[Extent] {
        match &self.kind {
            ParamKind::Array { extents, .. } => extents,
            _ => &[],
        }
    }

    /// Whether it is an array whose strides the launch gives.
    pub fn is_strided(&self) -> bool {
        matches!(self.kind, ParamKind::Array { strided: true, .. })
    }

    /// Which way the parameter's data flows.
    pub fn mode(&self) -> Mode {
        match self.kind {
            ParamKind::Scalar => Mode::In,
            ParamKind::Reduce(_) => Mode::InOut,
            ParamKind::Array { mode, .. } | ParamKind::Table(mode) => mode,
        }
    }

    /// Whether the parameter has a [`Slot::Length`](crate::Slot::Length).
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
        /// Whether the launch gives the strides, which otherwise follow from the extents.
        strided: bool,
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
    /// Whether it is `part`, or depends on it.
    pub fn uses(&self, part: &Extent) -> bool {
        matches!(self, Self::Binary(_, left, right) if left.uses(part) || right.uses(part))
            || self == part
    }

    /// Whether it depends on a bound extent whose position passes a test.
    pub fn uses_bound(&self, test: &impl Fn(u32) -> bool) -> bool {
        match self {
            Self::Number(_) | Self::Param(_) => false,
            Self::Bound(index) => test(*index),
            Self::Binary(_, left, right) => left.uses_bound(test) || right.uses_bound(test),
        }
    }
}

/// How many threads a kernel asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Geometry {
    /// `threads`, with one to three axes: each entry's [`Tiling`](crate::Tiling) gives the grid.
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
    geometry,
    shared,
    padding
});
wire_struct!(Padding { extents, multiple });
wire_struct!(SizedShared {
    name,
    extents,
    element_size,
    align
});
wire_struct!(Param { name, ty, kind });
wire_enum!(ParamKind { 0 Scalar, 1 Reduce(op), 2 Array { extents, mode, optional, strided }, 3 Table(mode) });
wire_enum!(Mode { 0 In, 1 Out, 2 InOut });
wire_enum!(ReduceOp { 0 Add, 1 Mul, 2 Min, 3 Max, 4 And, 5 Or, 6 Xor });
wire_enum!(Extent { 0 Number(n), 1 Param(index), 2 Bound(index), 3 Binary(op, left, right) });
wire_enum!(ExtentOp { 0 Add, 1 Sub, 2 Mul, 3 Div });
wire_enum!(Geometry { 0 Threads(extents), 1 Grid { grid, block } });
