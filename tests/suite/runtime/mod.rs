//! Devices, data and launches, and the promise that a safe launch keeps.

mod arguments;
mod clauses;
mod cuda;
mod data;
mod drivers;
mod faults;
mod guard_zones;
mod handles;
#[cfg(feature = "cudarc-0-19")]
mod interop;
mod layers;
mod mixture;
mod overhead;
mod present;
mod queues;
mod recording;
mod safety;
mod sanitizer;
mod spoiling;
mod tuning;

use crate::support::Suite;

pub fn register(suite: &mut Suite) {
    arguments::register(suite);
    clauses::register(suite);
    cuda::register(suite);
    data::register(suite);
    drivers::register(suite);
    faults::register(suite);
    guard_zones::register(suite);
    handles::register(suite);
    #[cfg(feature = "cudarc-0-19")]
    interop::register(suite);
    layers::register(suite);
    mixture::register(suite);
    overhead::register(suite);
    present::register(suite);
    queues::register(suite);
    recording::register(suite);
    safety::register(suite);
    sanitizer::register(suite);
    spoiling::register(suite);
    tuning::register(suite);
}

/// Adds `A` times `X` to `Y`.
const AXPY: &str = r"\! kernel axpy
\! param A i32
\! param X i32[N] in
\! param Y i32[N]
\! threads N
X GLOBAL-ID TH@ A *  Y GLOBAL-ID TH@ +  Y GLOBAL-ID TH!";

/// Stores 7 at one index of `DATA`, which may be outside it.
const POKE: &str = r"\! kernel poke
\! param DATA i32[]
\! param INDEX i64
\! threads 1
7 DATA INDEX TH!";

/// Adds the elements of `X` to `TOTAL`.
const SUM: &str = r"\! kernel sum
\! param X i32[N] in
\! param TOTAL i32 reduce +
\! threads N
X GLOBAL-ID TH@ +TO TOTAL";
