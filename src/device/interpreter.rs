//! The settings and results that only the CPU device has.

use std::time::Duration;

use warpforth_sim::Profile;

use super::Device;
use crate::cpu::Cpu;
use crate::native::Native;

impl Device {
    /// Turns the CPU device's search for races, reads of unwritten memory and divergent
    /// barriers on or off, for this device and its clones. Bounds are checked either way. Other
    /// devices ignore this.
    pub fn set_sanitizer(&self, on: bool) {
        with_cpu(self, |cpu| cpu.options.sanitize = on);
    }

    /// Limits how many steps each block may take on the CPU device, for this device and its clones.
    /// A step is one instruction of one warp, and there is no limit until this is called. Other
    /// devices ignore this.
    pub fn set_step_budget(&self, steps: u64) {
        with_cpu(self, |cpu| cpu.options.step_budget = Some(steps));
    }
}

/// Sets how long a launch runs on the CPU device before it says where it is.
pub fn set_notice_delay(device: &Device, delay: Duration) {
    with_cpu(device, |cpu| cpu.notice_delay = delay);
}

/// Makes the CPU device keep what kernels print, for [`take_output`].
pub fn capture_output(device: &Device) {
    with_interpreter(device, |cpu| cpu.output = Some(String::new()));
}

/// What kernels have printed since the last call.
pub fn take_output(device: &Device) -> String {
    let output = with_interpreter(device, |cpu| cpu.output.as_mut().map(std::mem::take));
    output.flatten().unwrap_or_default()
}

/// Makes the CPU device profile its launches, for [`take_profile`].
pub fn start_profile(device: &Device) {
    with_cpu(device, |cpu| cpu.options.profile = true);
}

/// The profile of the latest launch.
pub fn take_profile(device: &Device) -> Option<Profile> {
    with_cpu(device, |cpu| cpu.profile.take()).flatten()
}

fn with_cpu<T>(device: &Device, action: impl FnOnce(&mut Cpu) -> T) -> Option<T> {
    device.queue().backend_as().map(action)
}

/// As `with_cpu`, but also for the interpreter that the native device falls back on.
fn with_interpreter<T>(device: &Device, action: impl FnOnce(&mut Cpu) -> T) -> Option<T> {
    if let Some(native) = device.queue().backend_as::<Native>() {
        return Some(action(&mut native.interpreter));
    }
    with_cpu(device, action)
}
