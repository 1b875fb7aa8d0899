//! The WarpForth compiler: a pure function from Forth text to GPU code.
//!
//! Users reach it through `forth_kernel!`, `warpforth-build` and the command line. Those are
//! released in step with it, and this crate's own interface is not stable.

#![forbid(unsafe_code)]

mod analysis;
pub mod bindings;
mod compile;
mod declare;
mod diagnostic;
mod front_end;
mod gpu;
mod hash;
mod hopper;
pub mod ide;
mod instances;
mod ir;
mod legalize;
mod limits;
mod lower;
#[cfg(feature = "native")]
mod native;
mod opt;
mod options;
mod overrides;
mod passes;
mod pipeline;
mod ptx;
mod source;
#[cfg(feature = "spirv")]
mod spirv;
mod syntax;
mod user_pass;
mod variants;
mod words;

pub use compile::{Interface, Kernel, Listing, Native, Outcome, compile, interface, list};
pub use declare::{Constant, TypeParam, same_name};
pub use diagnostic::{Diagnostic, Label, Report, Severity, WARNINGS, closest};
pub use front_end::Declaration;
pub use instances::compile_instances;
pub use opt::optimise_ir;
pub use options::{DebugInfo, Math, Options, Target};
pub use pipeline::pass_names;
pub use ptx::entry_symbol;
pub use source::{DiskLoader, INCLUDE_PATH, Loader, NoFiles, Position, Source, Span, decode};
pub use syntax::{DeclaredStruct, ExistingType};
pub use user_pass::{KernelView, Operation, OperationKind, Stage, UserPass};
pub use words::{Example, examples, explain, word_reference};
