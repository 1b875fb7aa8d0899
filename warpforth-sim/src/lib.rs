//! The PTX interpreter, sanitizer and profiler behind WarpForth's CPU device.
//!
//! [`Module::parse`] decodes PTX once, and [`Entry::launch`] runs a kernel on host memory, a warp
//! at a time, with blocks on all cores. A device address is the host address itself, and a kernel
//! can reach only the [`Region`]s that its launch lists.
//!
//! ```
//! use warpforth_sim::{Launch, Module, Region};
//!
//! let module = Module::parse(
//!     ".version 7.0 .target sm_80 .address_size 64
//!     .entry square(.param .u64 out) {
//!         .reg .b32 %r;
//!         .reg .b64 %out;
//!         ld.param.u64 %out, [out];
//!         mov.u32 %r, %tid.x;
//!         mad.wide.u32 %out, %r, 1, %out;
//!         mul.lo.u32 %r, %r, %r;
//!         st.global.u8 [%out], %r;
//!     }",
//! )?;
//! let mut out = [0; 4];
//! let regions = [Region::writable("out", &mut out)];
//! let params = [regions[0].address()];
//! let launch = Launch::new([1, 1, 1], [4, 1, 1], &params, &regions);
//! module.entries()[0].launch(&launch).result?;
//! assert_eq!(out, [0, 1, 4, 9]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # What the sanitizer accepts
//!
//! Two accesses to one byte, one of them a write, race unless something orders them: a barrier, a
//! warp instruction that names both lanes, or a fence after the first and an atomic whose result
//! is used before the second. Atomic and volatile accesses do not race with each other, nor a
//! plain read with a compare-and-swap, nor stores of one value. Every thread of a block must reach
//! each barrier, and every lane of a member mask its warp instruction: one that has exited is
//! reported, although a GPU would not wait for it.
//!
//! It does not ask which atomic paired with which fence, so it misses a race between holders of
//! different locks. Its record of writable memory takes 4 to 13 bytes for each byte
//! touched, more for elements narrower than 32 bits. Regions that are only readable need none.
//!
//! A read of shared memory, or of an [unwritten](Region::unwritten) region, must follow a write.
//!
//! # Hopper
//!
//! `wgmma`, `mbarrier`, `stmatrix` and copies through a [`TensorMap`] are run, and asynchronous work
//! ends as late as PTX allows. The sanitizer reports a tile or a sum that is used before the wait
//! for it, a tile that is overwritten while it is read, and a missing proxy fence: after a plain
//! write that is then read asynchronously, or after any plain access to a tile that is then loaded.
//! It also reports any access to what a tile's store writes, if the first wait for that has
//! `.read`, and a `wgmma` or a `setmaxnreg` that a warpgroup's threads do not run alike.
//!
//! Barriers are told apart by number. All threads must reach barrier 0 at one instruction, unless
//! it has a count; they may reach any other at several. A cluster lies along x, and its threads
//! meet at `barrier.cluster.wait`. Its blocks reach one another by multicasts and by arrivals, whose
//! `shared::cluster` address has the rank in its top byte. A block's own addresses have 0 there,
//! unlike on a GPU, so an arrival at itself needs `mapa` too. In a cluster, a loop that waits on
//! global memory is never reported as endless.
//!
//! # What is not supported
//!
//! Calls to anything but `vprintf`, `bar.arrive`, arithmetic on 16-bit floats, carry chains,
//! textures, loads and stores in another block, and `tcgen05` are a [`ParseError`]. `.approx`
//! instructions, `mma` and `wgmma` are not rounded bit for bit as on a GPU.

// The way through the crate: `parse` reads the text with `syntax`, `decode` turns each
// instruction into an operation of a `program`, and `run` carries that out on `registers` and
// `memory`, with the arithmetic in `alu`. `sanitizer` and `profile` watch the accesses.

mod alu;
mod decode;
mod finding;
mod kernel;
mod lanes;
mod launch;
mod location;
mod memory;
mod module;
mod parse;
mod profile;
mod program;
mod region;
mod registers;
mod report;
mod run;
mod sanitizer;
mod sort;
mod syntax;
mod tensor_map;
mod types;

pub use kernel::Param;
pub use launch::{Launch, Options, Outcome, SharedArray, Watchdog};
pub use location::{Frame, Location};
pub use module::{Entry, Module};
pub use profile::{Counters, Profile};
pub use region::Region;
pub use report::{Action, Error, Event, NamedAddress, Report, ReportKind, Space};
pub use syntax::ParseError;
pub use tensor_map::TensorMap;
pub use types::Type;
