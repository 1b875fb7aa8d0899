//! What a kernel prints.

use anyhow::Result;
use warpforth::__private::{capture_output, take_output};
use warpforth::{Device, Launch};

use crate::files;

/// Launches, and writes out what the kernel printed, even before a fault. The device would do that
/// itself, but could not report a full disk.
pub(crate) fn launch(launch: Launch, device: &Device) -> Result<()> {
    capture_output(device);
    let launched = launch.launch(device);
    let printed = files::print(take_output(device));
    launched?;
    printed
}
