//! Checks every benchmark without timing it: results at small sizes, and the entry at full size.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Arguments, Trial};
use warpforth::{Device, DeviceKind};
use warpforth_bench::{
    Contestant, Data, Pair, Twin, build_cub, hopper_pairs, pairs, safe_entry, toolkit,
};

/// The oldest architecture that every twin compiles for. A driver takes its PTX for any later GPU.
const TWIN_TARGET: u32 = 80;

fn main() {
    let tools_required = std::env::var_os("WARPFORTH_REQUIRE_TOOLS").is_some_and(|set| set == "1");
    let lacks_nvcc = !tools_required && !toolkit::is_installed("nvcc");

    let mut trials = vec![
        trial(
            "harness::reports_every_contestant".into(),
            harness_reports_every_contestant,
        ),
        trial("harness::runs_on_mock_cuda".into(), harness_runs_on_cuda)
            .with_ignored_flag(!cfg!(target_os = "linux")),
        trial(
            "harness::runs_hopper_pairs".into(),
            harness_runs_hopper_pairs,
        ),
        trial(
            "harness::tells_hopper_from_other_gpus".into(),
            harness_tells_hopper_from_other_gpus,
        )
        .with_ignored_flag(!cfg!(target_os = "linux")),
        // CUB takes ten seconds to compile.
        trial("harness::cub_builds".into(), cub_builds).with_ignored_flag(!tools_required),
    ];
    for pair in pairs() {
        trials.push(pair_trial(&pair, "forth_is_right", forth_is_right));
        trials.push(pair_trial(
            &pair,
            "takes_the_fastest_entry",
            takes_the_fastest_entry,
        ));
        for &twin in &pair.twins {
            let name = format!("{}_twin_is_right", twin.symbol);
            let trial = pair_trial(&pair, &name, move |pair| twin_is_right(pair, &twin));
            trials.push(trial.with_ignored_flag(lacks_nvcc));
        }
    }
    for pair in hopper_pairs().iter().filter(|pair| pair.full[0] != 4096) {
        trials.push(pair_trial(pair, "takes_hopper_at_full_size", takes_hopper));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn pair_trial(
    pair: &Pair,
    name: &str,
    test: impl FnOnce(&Pair) -> Result<()> + Send + 'static,
) -> Trial {
    let pair = pair.clone();
    trial(format!("{}::{name}", pair.name), move || test(&pair))
}

fn trial(name: String, test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, || test().map_err(|error| format!("{error:#}").into()))
}

fn forth_is_right(pair: &Pair) -> Result<()> {
    let compiled = pair.forth.compile()?;
    let device = Device::best()?;
    is_right(pair, &device, |_, data| {
        let safe = Contestant::safe(&compiled);
        safe.check_version(&pair.forth, data).map(|()| safe)
    })
    .context("safe")?;
    is_right(pair, &device, |_, _| Ok(Contestant::unchecked(&compiled))).context("unchecked")?;
    is_right(pair, &device, |_, _| Contestant::public(&compiled)).context("public entry")
}

fn twin_is_right(pair: &Pair, twin: &Twin) -> Result<()> {
    let best = Device::best()?;
    let device = if best.kind() == DeviceKind::Vulkan {
        Device::cpu()
    } else {
        best
    };
    is_right(pair, &device, |size, data| {
        Contestant::twin(pair, twin, TWIN_TARGET, size, data)
    })
}

fn is_right(
    pair: &Pair,
    device: &Device,
    contestant: impl Fn(&[usize], &mut Data<'_>) -> Result<Contestant>,
) -> Result<()> {
    for size in pair.small {
        let case = (pair.case)(size);
        let mut data = Data::new(device, &case)?;
        let contestant = contestant(size, &mut data)?;
        let checked = data.check(&case.answer(), |data| contestant.enqueue(data));
        checked.with_context(|| format!("at size {size:?}"))?;
    }
    Ok(())
}

/// The guard of the fastest entry holds at the size that is measured, and no check is left in it
/// unless indices come from data.
fn takes_the_fastest_entry(pair: &Pair) -> Result<()> {
    let compiled = pair.forth.compile()?;
    let taken = &safe_entry(pair, &compiled)?.symbol;
    let fastest = compiled.info.entries.iter().find(|entry| entry.safe);
    let fastest = &fastest.context("no entry is safe")?.symbol;
    ensure!(taken == fastest, "took `{taken}`, not `{fastest}`");

    let mut entries = compiled.ptx.split(".entry ");
    let code = entries.find(|code| code.starts_with(&format!("{taken}(")));
    let claims_faults = code
        .context("the entry is not in the PTX")?
        .contains("\texit;");
    ensure!(
        claims_faults == pair.forth.checks_data,
        "`{taken}` can report a fault: {claims_faults}"
    );
    Ok(())
}

fn takes_hopper(pair: &Pair) -> Result<()> {
    let case = (pair.case)(pair.full);
    let mut data = Data::new(&Device::cpu(), &case)?;
    Contestant::safe(&pair.forth.compile()?).check_version(&pair.forth, &mut data)
}

fn harness_reports_every_contestant() -> Result<()> {
    let mut expected = vec!["Forth, unchecked", "Forth, public entry", "`enqueue`"];
    if toolkit::is_installed("nvcc") {
        expected.extend(["CUDA C, one element to a thread", "≤ 1.05", "≤ 0.83"]);
    }
    if Device::open("vulkan").is_ok() {
        expected.extend(["Forth on Vulkan", "≤ 1.15"]);
    }
    reports(harness("cpu").arg("saxpy"), &expected)
}

/// The mock driver aborts on a call that breaks the rules of the real one.
fn harness_runs_on_cuda() -> Result<()> {
    // This pair has no library, which could not run on the mock.
    let mut harness = harness_on_mock("90")?;
    reports(harness.arg("stencil"), &["on cuda:0", "≤ 1.03", "≤ 1.00"])
}

/// The other two kernels have the cases of their portable pairs.
fn harness_runs_hopper_pairs() -> Result<()> {
    let mut harness = harness("cpu");
    harness.args(["--hopper", "dense-4096", "gemm-f8-4096"]);
    reports(&mut harness, &["Hopper versions on cpu", "≤ 1.03"])
}

fn harness_tells_hopper_from_other_gpus() -> Result<()> {
    let output = harness_on_mock("80")?.arg("--hopper").output()?;
    ensure!(output.status.code() == Some(3), "{output:?}");
    Ok(())
}

fn harness(device: &str) -> Command {
    let mut harness = Command::new(env!("CARGO_BIN_EXE_warpforth-bench"));
    harness.env("WARPFORTH_DEVICE", device).arg("--small");
    harness
}

/// On the mock driver, with GPUs of this compute capability.
fn harness_on_mock(target: &str) -> Result<Command> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("bench-mock-cuda-{target}"));
    fs::create_dir_all(&folder)?;
    let mock = std::env::current_exe()?.with_file_name("libwarpforth_mock_cuda.so");
    fs::copy(mock, folder.join("libcuda.so"))?;
    let mut harness = harness("cuda");
    harness
        .env("LD_LIBRARY_PATH", &folder)
        .env("MOCK_CUDA_PTX", "99")
        .env("MOCK_CUDA_TARGET", target);
    Ok(harness)
}

fn reports(harness: &mut Command, expected: &[&str]) -> Result<()> {
    let report = toolkit::run(harness)?;
    for text in expected {
        ensure!(report.contains(text), "`{text}` is missing from:\n{report}");
    }
    Ok(())
}

fn cub_builds() -> Result<()> {
    // SAFETY: the library's initialisers only register its kernels with CUDA's runtime.
    let library = unsafe { libloading::Library::new(build_cub(TWIN_TARGET)?) }?;
    for symbol in ["sum", "histogram"] {
        // SAFETY: the function is not called.
        unsafe { library.get::<fn()>(symbol) }?;
    }
    Ok(())
}
