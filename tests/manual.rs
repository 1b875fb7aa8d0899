//! The manual's page whose examples need `warpforth-build`. The others are doctests of `warpforth`.

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Rust;
