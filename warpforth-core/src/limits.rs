//! Bounds on what the compiler accepts, so that no input exhausts its time, memory or stack.
//!
//! `docs/language.md` states them.

/// Bytes in all the files of one compilation.
pub(crate) const SOURCE_BYTES: usize = 2 << 20;

/// Kernels in one file.
pub(crate) const KERNELS: usize = 1024;

/// Files open at once through `INCLUDE`.
pub(crate) const INCLUDE_DEPTH: usize = 64;

/// Control structures inside one another, after inlining.
pub(crate) const NESTING: usize = 1024;

/// Words called from one another.
pub(crate) const CALL_DEPTH: usize = 16_384;

/// Cells on the compile-time stack.
pub(crate) const STACK_DEPTH: usize = 4096;

/// Cells in the stack of `\! stack dynamic`.
pub(crate) const DYNAMIC_STACK_CELLS: i64 = 256;

/// Words run while compiling one kernel, or while evaluating the constants of one file.
pub(crate) const STEPS: u64 = 1_000_000;

/// How many words a branch, a break, a loop or the start of an evaluation is as much work as.
pub(crate) const STEPS_PER_STRUCTURE: usize = 12;

/// Operations in one kernel after inlining and unrolling.
pub(crate) const OPERATIONS: usize = 250_000;

/// Words run, and operations made, for all the kernels of one file.
pub(crate) const FILE_STEPS: u64 = 2_000_000;
pub(crate) const FILE_OPERATIONS: usize = 500_000;

/// Numbers, names and operators in one extent.
pub(crate) const EXTENT_TERMS: usize = 128;

/// Shared memory that the largest GPUs give one block.
pub(crate) const SHARED_BYTES: i64 = 227 << 10;

/// Private memory for one thread. CUDA reserves it for every thread that the GPU can hold, so this
/// takes 16.5 GiB of an H100.
pub(crate) const PRIVATE_BYTES: i64 = 64 << 10;

/// Bytes in a kernel's tables, which is the size of CUDA's constant memory.
pub(crate) const TABLE_BYTES: i64 = 64 << 10;

/// Arguments of one entry; CUDA allows 4 KiB, and private entries add some of their own.
pub(crate) const ARGUMENTS: usize = 448;

/// Diagnostics in one report.
pub(crate) const DIAGNOSTICS: usize = 100;

/// The stack of the compiler's thread. Only what is used takes up memory.
pub(crate) const THREAD_STACK_BYTES: usize = 256 << 20;

/// The combinations of a kernel's `types`.
pub(crate) const INSTANCES: usize = 64;

/// The combinations of a kernel's `variants`.
pub(crate) const VARIANTS: usize = 64;
