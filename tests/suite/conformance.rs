//! The original's programs give their stated results through a safe launch, at every level and
//! with each pass left out.

use std::sync::{Arc, LazyLock};

use warpforth::__private::Arg;
use warpforth::__private::abi::{Element, Param, ParamKind};
use warpforth::{Device, DeviceKind};
use warpforth_core::{NoFiles, Options, Source, pass_names};

use crate::support::{Outcome, Suite, TestKernel, assemble_together, options, vulkan};

#[path = "../support/conformance.rs"]
mod cases;

use cases::Case;

pub fn register(suite: &mut Suite) {
    for case in cases::all() {
        let copy = case.clone();
        let versions = Arc::new(LazyLock::new(move || distinct_versions(&copy)));
        suite.on_devices(&format!("conformance::{}", case.name), move |device| {
            if device.kind() == DeviceKind::Native {
                let level =
                    |level| check(&case, "native", &compile(&case, &options(level)), device);
                return [0, 3].into_iter().try_for_each(level);
            }
            let mut versions: Vec<_> = versions.iter().collect();
            // A software driver compiles slowly, so it gets only the lowest and highest level.
            if device.kind() == DeviceKind::Vulkan {
                versions.retain(|(how, _)| how.starts_with("-O"));
                versions.drain(1..versions.len().max(2) - 1);
            }
            let mut versions = versions.into_iter();
            versions.try_for_each(|(how, kernel)| check(&case, how, kernel, device))
        });
    }
}

/// The case compiled in every way that gives other code, each with the flags that ask for it.
fn distinct_versions(case: &Case) -> Vec<(String, TestKernel)> {
    let levels = (0..=3).map(|level| (format!("-O{level}"), options(level)));
    let without_a_pass = pass_names().into_iter().map(|pass| {
        let mut options = options(3);
        options.disabled_passes.push(pass.to_owned());
        (format!("--disable-pass {pass}"), options)
    });
    let mut versions: Vec<(String, TestKernel)> = Vec::new();
    for (how, options) in levels.chain(without_a_pass) {
        let new = compile(case, &options);
        let is_same = |old: &TestKernel| old.ptx == new.ptx && old.info == new.info;
        if !versions.iter().any(|(_, old)| is_same(old)) {
            vulkan::validate(&new).expect(&how);
            versions.push((how, new));
        }
    }
    assemble_together(versions.iter().map(|(_, kernel)| &*kernel.ptx)).unwrap();
    versions
}

fn compile(case: &Case, options: &Options) -> TestKernel {
    let text = match case.needs_dynamic_stack() {
        true => (case.source).replace("\\! kernel main", "\\! kernel main\n\\! stack dynamic"),
        false => case.source.clone(),
    };
    let outcome = warpforth_core::compile(Source::new("case", &text), options, &mut NoFiles);
    let report = outcome.report;
    assert!(report.diagnostics().is_empty(), "{options:?}\n{report}");
    TestKernel::new(outcome.value.unwrap().remove(0))
}

fn check(case: &Case, how: &str, kernel: &TestKernel, device: &Device) -> Outcome {
    let params = &kernel.info.signature.params;
    let given = params.iter().zip(values_of(case, "--param"));
    let mut data: Vec<_> = given.map(|(param, text)| cells(param, text)).collect();
    let args = params
        .iter()
        .zip(&mut data)
        .map(|(param, cells)| match param.kind {
            ParamKind::Scalar => Arg::scalar_bits(param.element(), u64::from_le_bytes(cells[0])),
            _ => Arg::host_bytes_mut(param.element(), cells.as_flattened_mut()),
        });
    let launch = kernel.call(args).grid(sizes(case, "--grid"));
    let launched = launch.block(sizes(case, "--block")).launch(device);
    launched.map_err(|error| format!("{how}: {error}"))?;

    for (index, expected) in case.outputs() {
        let show = |&cell: &[u8; 8]| match params[index].element() {
            Element::F64 => f64::from_le_bytes(cell).to_string(),
            _ => i64::from_le_bytes(cell).to_string(),
        };
        let actual: Vec<_> = data[index].iter().map(show).collect();
        case.assert_same(
            &actual.join(","),
            expected,
            &format!("{how}, parameter {index}"),
        );
    }
    Ok(())
}

/// The bytes of `i64[]:1,2` or `f64:0.5`.
fn cells(param: &Param, text: &str) -> Vec<[u8; 8]> {
    let values = text.split_once(':').unwrap().1.split(',');
    let cell = |value: &str| match param.element() {
        Element::F64 => value.parse::<f64>().unwrap().to_le_bytes(),
        _ => value.parse::<i64>().unwrap().to_le_bytes(),
    };
    values.map(cell).collect()
}

fn sizes(case: &Case, flag: &str) -> [u32; 3] {
    let sizes = values_of(case, flag)[0].split(',');
    let sizes: Vec<_> = sizes.map(|size| size.parse().unwrap()).collect();
    sizes.try_into().unwrap()
}

fn values_of<'a>(case: &'a Case, flag: &str) -> Vec<&'a str> {
    let flags = case.flags();
    let pairs = flags.chunks(2).filter(|pair| pair[0] == flag);
    pairs.map(|pair| pair[1]).collect()
}
