//! What `warpforth run` and `warpforth-runner` share: arguments, geometry, device and output.

mod argument;
pub(crate) mod bind;
pub(crate) mod entry;
mod flags;
pub(crate) mod printing;
pub(crate) mod profile;
mod sizes;
pub(crate) mod tables;

pub(crate) use argument::Argument;
pub(crate) use flags::LaunchFlags;
