//! Forth kernels beside their CUDA C twins and the vendor's libraries.
//!
//! A [`Pair`] describes one comparison. The harness times it on a GPU, `cargo xtask sass` counts
//! its instructions, and the tests check its results at small sizes on any device.
//!
//! To add one, put the kernel in `kernels/` and the twin in `twins/`, describe them in
//! `src/pairs/`, and list the description in [`pairs()`].

mod case;
mod contest;
mod contestant;
mod data;
mod elements;
mod library;
mod overheads;
mod pair;
mod pairs;
mod scores;
mod select;
mod table;
mod timing;
pub mod toolkit;

use std::path::Path;

pub use case::{Answer, Case};
pub use contest::Arena;
pub use contestant::{Contestant, safe_entry};
pub use data::Data;
pub use library::build_cub;
pub use pair::{Forth, Hot, Pair, Region, Role, Shape, Twin};
pub use pairs::{hopper_pairs, pairs};
pub use scores::Scores;
pub use select::select;
pub use table::Table;

/// The folder of the kernels and twins, which are compiled at run time.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}
