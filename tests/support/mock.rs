//! Runs a test in a process of its own, which finds `tests/mock-cuda` in place of NVIDIA's driver.
//!
//! Such a test's name ends in `mock-cuda`. It shows that the driver is called as its manual says,
//! and nothing about a real GPU.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use cudarc::driver::sys;
use libtest_mimic::{Completion, Trial};
use warpforth::Device;

use super::suite::{DeviceTest, is_wanted};
use super::{Outcome, Suite};

/// Set in the child, which runs the test itself.
const IS_CHILD: &str = "WARPFORTH_TEST_IN_MOCK";

impl Suite {
    /// Runs on the mock's first GPU, and checks that everything is released afterwards.
    pub fn on_mock_device(&mut self, name: &str, test: impl DeviceTest) {
        self.on_mock_device_with(name, &[], test);
    }

    /// The same, with environment variables that set the mock up.
    pub fn on_mock_device_with(&mut self, name: &str, variables: Variables, test: impl DeviceTest) {
        self.with_mock(name, variables, move || {
            test(&Device::cuda(0)?)?;
            let (mut flags, mut active) = (0, 0);
            // SAFETY: both pointers are to live integers.
            unsafe { sys::cuDevicePrimaryCtxGetState(0, &mut flags, &mut active) }.result()?;
            assert_eq!(active, 0, "the context was never released");
            Ok(())
        });
    }

    /// Runs a test that opens its own devices.
    pub fn with_mock(
        &mut self,
        name: &str,
        variables: Variables,
        test: impl FnOnce() -> Outcome + Send + 'static,
    ) {
        if !is_wanted("mock-cuda") {
            return;
        }
        let name = format!("{name}::mock-cuda");
        self.add(Trial::ignorable_test(name.clone(), move || {
            if env::var_os(IS_CHILD).is_some() {
                test()?;
            } else if let Some(folder) = driver_folder()? {
                run_child(&name, &folder, variables)?;
            } else {
                return Ok(Completion::ignored_with(
                    "the mock driver is built only on Linux, by cargo",
                ));
            }
            Ok(Completion::Completed)
        }));
    }
}

/// What the mock has seen. Only a test that runs in it may ask.
#[derive(Debug, Default)]
#[repr(C)]
pub struct MockCounts {
    /// How often the host has waited for a stream or an event.
    pub host_waits: u64,
    /// The modules that the current context holds.
    pub modules: u64,
    /// How many copies between GPUs have gone through the host.
    pub staged_peer_copies: u64,
}

impl MockCounts {
    pub fn now() -> Self {
        type Function = unsafe extern "C" fn(&mut MockCounts) -> u32;
        let mut counts = Self::default();
        // SAFETY: the library is the mock, and that is the function's type.
        unsafe {
            sys::culib().get::<Function>("mockCounts").unwrap()(&mut counts);
        }
        counts
    }
}

type Variables = &'static [(&'static str, &'static str)];

fn run_child(name: &str, folder: &Path, variables: Variables) -> Outcome {
    // The folders already listed may hold Vulkan's loader.
    let listed = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let listed = env::split_paths(&listed).filter(|folder| folder.is_dir());
    let folders = env::join_paths([folder.to_owned()].into_iter().chain(listed))?;
    let output = Command::new(env::current_exe()?)
        .args(["--exact", name])
        .env(IS_CHILD, "1")
        .env("LD_LIBRARY_PATH", folders)
        .env_remove("WARPFORTH_DEVICE")
        .envs(variables.iter().copied())
        .output()?;
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    match output.status.success() && stdout.contains(" 1 passed") {
        true => Ok(()),
        false => Err(format!("{}\n{stdout}{stderr}", output.status).into()),
    }
}

/// A folder in which the mock has the driver's names. Cargo builds it beside the test binary.
fn driver_folder() -> io::Result<Option<PathBuf>> {
    let library = env::current_exe()?.with_file_name("libwarpforth_mock_cuda.so");
    if !cfg!(target_os = "linux") || !library.exists() {
        return Ok(None);
    }
    let folder = library.with_file_name("mock-cuda");
    fs::create_dir_all(&folder)?;
    #[cfg(unix)]
    for name in ["libcuda.so", "libcuda.so.1"] {
        match std::os::unix::fs::symlink("../libwarpforth_mock_cuda.so", folder.join(name)) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
    }
    Ok(Some(folder))
}
