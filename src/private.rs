//! What generated code, the command line and the tests call. Nothing here is stable.

pub use warpforth_abi as abi;
pub use warpforth_macros::generated;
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
