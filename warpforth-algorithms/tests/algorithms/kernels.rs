//! What can be known of a GPU's kernels without a GPU: they assemble, and pass over memory once.

use warpforth::__private::{start_profile, take_profile};
use warpforth::Device;
use warpforth_algorithms::kernels::*;
use warpforth_algorithms::{Plan, arg_max, histogram, sum};

use crate::data::random;
use crate::support::{Outcome, Suite, assemble};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_cpu: each_moves_little_more_than_it_must);
    suite.with_tool("ptxas", "kernels::one_of_each_assembles", || {
        let kernels = [
            count_flags::PTX,
            digit_starts::PTX,
            histogram_bytes::PTX,
            of_bf16::matmul_tensor::PTX,
            of_f16::matmul_tiles::PTX,
            of_f32::histogram_floats::PTX,
            of_f32::matvec::PTX,
            of_f32::sum_blocks::PTX,
            of_f64::scan_tiles::PTX,
            of_u32::select_tiles::PTX,
            of_u32_u64::sort_tiles::PTX,
            of_u64::count_digits::PTX,
            of_u64::greatest_of_blocks::PTX,
            of_u64::histogram_integers::PTX,
        ];
        kernels.into_iter().try_for_each(assemble)
    });
}

/// The profiler counts what the latest launch's warps load and store, in sectors of 32 bytes. How
/// often a block looks at another's post depends on timing, so that is left out.
fn each_moves_little_more_than_it_must(device: &Device) -> Outcome {
    const LEN: usize = 1 << 16;
    let mut keys = device.copyin(&random(LEN, |bits| bits as u32))?;
    let (flags, mut output) = (device.copyin(&[1; LEN])?, device.create(LEN)?);
    let mut plan = Plan::new(device);
    plan.patience = i32::MAX;
    start_profile(device);
    let assert_moves = |name: &str, least: f64| {
        let profile = take_profile(device).expect("a kernel ran");
        let lines = profile.by_line(|_| true).into_iter();
        let lines = lines.filter(|((file, _), _)| !file.ends_with("look-back.forth"));
        let sectors: u64 = lines.map(|(_, counters)| counters.ideal_sectors).sum();
        let bytes = 32.0 * sectors as f64 / LEN as f64;
        assert!(
            (least..1.05 * least).contains(&bytes),
            "{name} moved {bytes} bytes an element"
        );
    };
    sum(device, &keys)?;
    assert_moves("sum", 4.0);
    arg_max(device, &keys)?;
    assert_moves("arg_max", 4.0);
    histogram(device, &keys, .., &mut [0_u32; 256])?;
    assert_moves("histogram", 4.0);
    plan.scan(&keys, &mut output, true)?;
    assert_moves("scan", 8.0);
    plan.select(&keys, &flags, &mut output)?;
    assert_moves("select", 9.0);
    plan.sort_pairs(&mut keys, &mut output)?;
    assert_moves("a pass of sort_pairs", 16.0);
    Ok(())
}
