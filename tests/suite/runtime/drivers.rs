//! Choosing a device, and what happens when the CUDA driver is absent, old or broken.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use warpforth::{Device, DeviceKind};

use crate::support::{Outcome, Suite, compile};

const STUBS: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/stubs");

pub fn register(suite: &mut Suite) {
    // The dynamic linker remembers that a folder was missing when the process began.
    fs::create_dir_all(STUBS).expect("the target folder is writable");
    tests!(suite.test: a_wrong_name_lists_the_right_ones);
    let mut mock = |name, variables, test: fn() -> Outcome| {
        suite.with_mock(&format!("runtime::drivers::{name}"), variables, test);
    };
    mock("cuda_is_preferred", &[], cuda_is_preferred);
    mock(
        "no_gpu_is_no_device",
        &[("MOCK_CUDA_GPUS", "0")],
        cuda_is_absent,
    );
    mock(
        "a_stub_alone_is_no_device",
        &[("MOCK_CUDA_INIT", "34")],
        a_stub_alone_is_no_device,
    );
    mock(
        "a_stub_that_hides_a_driver_is_named",
        &[("LD_LIBRARY_PATH", STUBS)],
        a_stub_that_hides_a_driver_is_named,
    );
    mock(
        "an_old_gpu_is_passed_over",
        &[("MOCK_CUDA_TARGET_0", "61")],
        the_second_gpu_is_chosen,
    );
    mock(
        "only_old_gpus_are_as_good_as_none",
        &[("MOCK_CUDA_TARGET", "61")],
        only_old_gpus_are_as_good_as_none,
    );
    mock(
        "a_broken_driver_is_an_error",
        &[("MOCK_CUDA_INIT", "803")],
        cuda_is_broken,
    );
    mock(
        "the_variable_overrides",
        &[("WARPFORTH_DEVICE", "CUDA:1")],
        the_second_gpu_is_chosen,
    );
    mock(
        "a_wrong_variable_is_named",
        &[("WARPFORTH_DEVICE", "gpu")],
        the_variable_is_blamed,
    );
}

fn a_wrong_name_lists_the_right_ones() -> Outcome {
    assert_eq!(Device::open(" CPU ")?.kind(), DeviceKind::Cpu);
    for name in [
        "", "gpu", "cuda:", "cuda:-1", "cuda:one", "cpu:1", "cuda:0:0",
    ] {
        assert_error!(
            Device::open(name),
            InvalidArgument,
            "is not a device",
            "`cuda:N`"
        );
    }
    Ok(())
}

fn cuda_is_preferred() -> Outcome {
    assert_eq!(Device::best()?.to_string(), "cuda:0 (Mock GPU)");
    let names: Vec<_> = Device::all()?.iter().map(Device::to_string).collect();
    assert_eq!(names, ["cuda:0 (Mock GPU)", "cuda:1 (Mock GPU)"]);
    assert_error!(Device::cuda(2), NoDevice, "cuda:2", "the last is cuda:1");
    Ok(())
}

fn cuda_is_absent() -> Outcome {
    assert_error!(Device::cuda(0), NoDevice, "no CUDA device");
    assert_ne!(Device::best()?.kind(), DeviceKind::Cuda);
    Ok(())
}

fn a_stub_alone_is_no_device() -> Outcome {
    if Path::new("/dev/nvidiactl").exists() {
        assert_error!(Device::best(), Driver, "stub");
        return Ok(());
    }
    assert_error!(Device::cuda(0), NoDevice, "libcuda.so", "stub");
    cuda_is_absent()
}

/// As a toolkit's does, the stub calls itself by the driver's name.
fn a_stub_that_hides_a_driver_is_named() -> Outcome {
    let file = |name| Path::new(STUBS).join(name);
    let mock = env::current_exe()?.with_file_name("libwarpforth_mock_cuda.so");
    fs::copy(mock, file("libcuda.so.1"))?;
    fs::write(file("stub.c"), "int cuInit(unsigned flags) { return 34; }")?;
    let mut compiler = Command::new("cc");
    compiler.args([
        "-shared",
        "-Wl,-soname,libcuda.so.1",
        "-o",
        "libcuda.so",
        "stub.c",
    ]);
    assert!(compiler.current_dir(STUBS).status()?.success());
    assert_error!(
        Device::best(),
        Driver,
        "/stubs/libcuda.so is a CUDA toolkit's stub",
        "LD_LIBRARY_PATH"
    );
    Ok(())
}

fn only_old_gpus_are_as_good_as_none() -> Outcome {
    for device in Device::all()?.into_iter().chain([Device::best()?]) {
        assert_ne!(device.kind(), DeviceKind::Cuda);
    }
    let (axpy, asked_for) = (compile(super::AXPY), Device::cuda(0)?);
    let result = axpy.call(args![1, &[1], &mut [1]]).launch(&asked_for);
    assert_error!(result, Unsupported, "needs sm_70", "is sm_61");
    Ok(())
}

fn cuda_is_broken() -> Outcome {
    assert_error!(Device::best(), Driver, "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH");
    Ok(())
}

fn the_second_gpu_is_chosen() -> Outcome {
    assert_eq!(Device::best()?.to_string(), "cuda:1 (Mock GPU)");
    assert_eq!(Device::all()?.len(), 1);
    Ok(())
}

fn the_variable_is_blamed() -> Outcome {
    assert_error!(Device::best(), InvalidArgument, "WARPFORTH_DEVICE", "`gpu`");
    Ok(())
}
