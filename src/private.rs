//! What generated code, the command line and the tests call. Nothing here is stable.

pub use warpforth_abi as abi;
pub use warpforth_macros as macros;
pub use warpforth_native as lanes;
pub use warpforth_sim as sim;

pub use crate::arguments::Arg;
pub use crate::device::interpreter::{
    capture_output, set_notice_delay, start_profile, take_output, take_profile,
};
#[cfg(feature = "vulkan")]
pub use crate::device::open::altered_vulkan;
pub use crate::device::{forget_faults, transfers};
pub use crate::launch::{Kernel, Outcome};
pub use crate::queue::Transfers;
#[cfg(feature = "vulkan")]
pub use crate::vulkan::usable_gpus as usable_vulkan_gpus;

/// Whether a device runs code for sm_90a.
pub fn is_hopper(device: &crate::Device) -> bool {
    device.limits().is_hopper
}

/// Gives the build script's code the path of this crate.
#[doc(hidden)]
#[macro_export]
macro_rules! __generated {
    ($($code:tt)*) => {
        $crate::__private::macros::generated! { $crate $($code)* }
    };
}

/// Compiles only if arrays can hold the type.
pub const fn is_element<T: crate::Element>() {}

/// Compiles only if a field has the type that a kernel takes it for.
pub fn is_restated<Stated, Actual: Restated<Stated>>(_: &Actual) {}

/// Equality of types, with an error of our own.
#[diagnostic::on_unimplemented(
    message = "the layout does not match: the kernel restates a field of `{Self}` as `{Stated}`",
    note = "give the field its own type; if that is a struct, restate and bind it too"
)]
pub trait Restated<Stated> {}

impl<T> Restated<T> for T {}
