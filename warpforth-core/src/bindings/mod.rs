//! The Rust that wraps a compiled kernel, for the macro and the build helper alike.
//!
//! A kernel becomes a typed function and a module of the same name. The code is text, into which
//! a user's names and comments go only as checked identifiers and escaped literals.
//!
//! It always reaches rustc as a procedural macro's output, which is why its `unsafe`, which vouches
//! for the PTX and makes up the native code, is allowed in a crate that forbids unsafe code.

mod docs;
mod item;
mod names;
mod structs;
mod tree;

pub use item::Binding;
pub(crate) use names::is_path;
pub use structs::TypePaths;
pub use tree::{ModuleTree, is_main};

/// The file in `OUT_DIR` that the build helper writes and `include_kernels!` reads. The version in
/// its name keeps one release's output from another's runtime.
pub const GENERATED_FILE: &str = concat!("warpforth-", env!("CARGO_PKG_VERSION"), ".rs");
