//! Collects tests, and runs each on the devices that are there.

use std::cell::Cell;
use std::env;
use std::process::ExitCode;
use std::sync::OnceLock;

use libtest_mimic::{Arguments, Completion, Failed, Trial};
use warpforth::{Device, Error};

use super::tools::{find_tool, tools_are_required};
use super::vulkan;

/// The result of a test. `?` works on any error that prints.
pub type Outcome = Result<(), Failed>;

/// Adds functions to a suite under their own names: `tests!(suite.on_devices: first, second)`.
macro_rules! tests {
    ($suite:ident . $method:ident : $($test:ident),* $(,)?) => {{
        let module = module_path!().split_once("::").map_or("", |(_, path)| path);
        $($suite.$method(&format!("{module}::{}", stringify!($test)), $test);)*
    }};
}

/// A test of one device. Each run gets a device of its own.
pub trait DeviceTest: Fn(&Device) -> Outcome + Clone + Send + 'static {}

impl<F: Fn(&Device) -> Outcome + Clone + Send + 'static> DeviceTest for F {}

/// The tests of one binary.
#[derive(Default)]
pub struct Suite {
    trials: Vec<Trial>,
}

impl Suite {
    /// Runs the tests that the command line asks for.
    pub fn run(self) -> ExitCode {
        // SAFETY: no thread is started before the tests are.
        unsafe { vulkan::set_up_driver() }.expect("the target folder is writable");
        let conclusion = libtest_mimic::run(&Arguments::from_args(), self.trials);
        if let Err(complaints) = vulkan::finish_validation() {
            eprintln!("{complaints}");
            return ExitCode::FAILURE;
        }
        conclusion.exit_code()
    }

    /// Adds any trial.
    pub fn add(&mut self, trial: Trial) {
        self.trials.push(trial);
    }

    /// A test that needs nothing.
    pub fn test(&mut self, name: &str, test: impl FnOnce() -> Outcome + Send + 'static) {
        self.add(Trial::test(name, test));
    }

    /// A test that needs a program on `PATH`. Without it the test is ignored, or fails if tools are
    /// required.
    pub fn with_tool(
        &mut self,
        tool: &'static str,
        name: &str,
        test: impl FnOnce() -> Outcome + Send + 'static,
    ) {
        let absent = find_tool(tool).is_none();
        let trial = Trial::test(name, move || match absent {
            true => Err(format!("`{tool}` is not on PATH").into()),
            false => test(),
        });
        self.add(trial.with_ignored_flag(absent && !tools_are_required()));
    }

    /// Runs on the CPU, CUDA and Vulkan, and is ignored on those that are absent. Since rustc then
    /// has to build each kernel, it runs natively only if `WARPFORTH_TEST_DEVICES` asks for that.
    pub fn on_devices(&mut self, name: &str, test: impl DeviceTest) {
        for device in ["cpu", "cuda", "vulkan"] {
            self.on_device(device, name, test.clone());
        }
        if is_listed("native", "WARPFORTH_TEST_DEVICES") == Some(true) {
            self.on_native(name, test);
        }
    }

    /// Runs on the native device alone.
    pub fn on_native(&mut self, name: &str, test: impl DeviceTest) {
        self.on_device("native", name, test);
    }

    /// Like [`Suite::on_devices`], and also through the mock CUDA driver.
    pub fn on_devices_and_mock(&mut self, name: &str, test: impl DeviceTest) {
        self.on_devices(name, test.clone());
        self.on_mock_device(name, test);
    }

    /// Runs on every device at optimisation levels 0 and 3, which the test gets.
    pub fn at_both_levels(&mut self, name: &str, test: fn(&Device, u8) -> Outcome) {
        for level in [0, 3] {
            self.on_devices(&format!("{name}::O{level}"), move |device| {
                test(device, level)
            });
        }
    }

    /// Runs on the CPU device alone.
    pub fn on_cpu(&mut self, name: &str, test: impl DeviceTest) {
        self.on_device("cpu", name, test);
    }

    /// Runs on Vulkan alone.
    pub fn on_vulkan(&mut self, name: &str, test: impl DeviceTest) {
        self.on_device("vulkan", name, test);
    }

    /// Runs on a CUDA GPU, and through the mock driver.
    pub fn on_cuda(&mut self, name: &str, test: impl DeviceTest) {
        self.on_device("cuda", name, test.clone());
        self.on_mock_device(name, test);
    }

    /// Runs on the device with this name, and is ignored if it is absent.
    pub fn on_device(&mut self, device: &'static str, name: &str, test: impl DeviceTest) {
        self.on_device_if(device, name, false, test);
    }

    /// The same, and if it `needs_hopper` it is also ignored on any other GPU.
    pub fn on_device_if(
        &mut self,
        device: &'static str,
        name: &str,
        needs_hopper: bool,
        test: impl DeviceTest,
    ) {
        if !is_wanted(device) {
            return;
        }
        let trial = Trial::ignorable_test(format!("{name}::{device}"), move || {
            if let Some(why) = absence(device) {
                return if is_required(device) {
                    Err(why.into())
                } else {
                    Ok(Completion::ignored_with(why))
                };
            }
            if needs_hopper && !warpforth::__private::is_hopper(&Device::open(device)?) {
                return Ok(Completion::ignored_with("the GPU is no Hopper"));
            }
            RUNS_NATIVELY.set(device == "native");
            let outcome = test(&Device::open(device)?);
            RUNS_NATIVELY.set(false);
            outcome.map(|()| Completion::Completed)
        });
        self.add(trial);
    }
}

thread_local! {
    static RUNS_NATIVELY: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread's test is on the native device, so that its kernels need native code.
pub fn runs_natively() -> bool {
    RUNS_NATIVELY.get()
}

pub(super) fn is_wanted(device: &str) -> bool {
    is_listed(device, "WARPFORTH_TEST_DEVICES").unwrap_or(true)
}

/// Whether the device's absence fails its tests.
fn is_required(device: &str) -> bool {
    // A software driver is a tool, which CI installs. A GPU is not.
    let is_tool = device == "vulkan" && cfg!(feature = "vulkan");
    is_listed(device, "WARPFORTH_REQUIRE_DEVICES").unwrap_or(is_tool && tools_are_required())
}

fn is_listed(device: &str, variable: &str) -> Option<bool> {
    let list = env::var(variable).ok()?;
    Some(list.split(',').any(|name| name == device))
}

/// Why the device is not there. One that is there but broken fails its tests instead.
pub(super) fn absence(device: &str) -> Option<&'static str> {
    // These stay open, or CUDA's context would be destroyed and slowly made again between tests.
    static CUDA: OnceLock<Result<Device, Error>> = OnceLock::new();
    static VULKAN: OnceLock<Result<Device, Error>> = OnceLock::new();
    let known = match device {
        "cuda" => &CUDA,
        "vulkan" => &VULKAN,
        _ => return None,
    };
    match known.get_or_init(|| Device::open(device)) {
        Err(Error::NoDevice(why)) => Some(why),
        _ => None,
    }
}
