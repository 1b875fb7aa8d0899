//! The intermediate representation: typed SSA with structured control flow.
//!
//! A [`Kernel`] holds declarations, and a [`Function`] one version of its code. Code is a tree:
//! a [`Region`] lists instructions, and a control instruction holds regions. Values flow out of a
//! region through its [`Exit`], so there are no phis and no jumps. A value is visible after its
//! definition, in its own region and those nested there. Constants and [`Input`]s are visible
//! everywhere and need no instruction.
//!
//! All code is made by a [`Builder`], and a pure instruction is never changed afterwards, so that
//! [`Function::def`] can be trusted.

mod algebra;
mod basics;
mod builder;
mod extent;
mod float8;
mod float_bounds;
mod fold;
mod function;
mod half;
mod hopper;
mod info;
mod inline_ptx;
mod interner;
mod kernel;
mod names;
mod op;
mod parse;
mod pattern;
mod print;
mod pure;
mod shorthand;
mod typing;
mod values;
mod vectors;
mod verify;

pub(crate) use basics::{ArrayId, Label, Loc, PtxId, Space, TextId, Type, Value};
pub(crate) use builder::{Builder, Rules};
pub(crate) use function::{Def, Exit, Function, Input, Inst, Region, Target};
pub(crate) use half::Half;
pub(crate) use hopper::{Fragments, HopperOp, LeftOperand, Product, TileLayout};
#[cfg(any(feature = "native", feature = "spirv"))]
pub(crate) use info::Convergence;
pub(crate) use info::Feature;
pub(crate) use inline_ptx::{InlinePtx, Piece, Register, Template};
pub(crate) use kernel::{Array, Kernel, Location};
pub(crate) use op::{
    Access, AliasSet, AtomicOp, Check, Counting, MatrixOp, MmaShape, Op, Order, Print, ShuffleMode,
    Trips, Vote,
};
pub(crate) use parse::parse;
pub(crate) use print::{Locations, print, print_function};
pub(crate) use pure::{Binary, Compare, Convert, Pure, Unary};
pub(crate) use values::Values;
pub(crate) use vectors::vector_layout;
pub(crate) use verify::verify;
