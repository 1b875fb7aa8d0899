//! Against a running sum on the host.

use warpforth::Device;
use warpforth_algorithms::{Plan, exclusive_scan};

use crate::data::{Key, assert_same, for_cpu, impatient, random};
use crate::support::{Outcome, Suite};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices: every_type, an_infinity_spoils_only_later_sums);
    tests!(suite.on_cpu: lengths_around_a_tile, without_waiting, with_a_cpus_kernels);
}

fn check<T: Key>(plan: Plan, len: usize, is_inclusive: bool) -> Outcome {
    let (input, mut output) = (random(len, T::term), vec![T::term(1); len]);
    plan.scan(&input, &mut output, is_inclusive)?;
    let mut sums = vec![T::default()];
    for (at, &term) in input.iter().enumerate() {
        sums.push(sums[at].plus(term));
    }
    assert_same(&output, &sums[is_inclusive.into()..][..len]);
    Ok(())
}

fn every_type(device: &Device) -> Outcome {
    for_each_number!(check(Plan::new(device), 20_000, true))?;
    for_each_number!(check(Plan::new(device), 6000, false))
}

/// An exclusive scan that subtracted each element from the inclusive one would give a NaN.
fn an_infinity_spoils_only_later_sums(device: &Device) -> Outcome {
    let (mut input, mut output) = ([1.0; 100], [0.0; 100]);
    input[50] = f32::INFINITY;
    exclusive_scan(device, &input, &mut output)?;
    assert_eq!(output[49..52], [49.0, 50.0, f32::INFINITY]);
    Ok(())
}

fn lengths_around_a_tile(device: &Device) -> Outcome {
    for len in [0, 1, 23, 5887, 5888, 5889] {
        check::<i32>(Plan::new(device), len, true)?;
    }
    Ok(())
}

fn without_waiting(device: &Device) -> Outcome {
    check::<f32>(impatient(device), 20_000, true)?;
    // More tiles than one warp looks at.
    device.set_sanitizer(false);
    check::<u64>(impatient(device), 35 * 2816, false)
}

fn with_a_cpus_kernels(device: &Device) -> Outcome {
    for_each_number!(check(for_cpu(device), 100, false))?;
    check::<u32>(for_cpu(device), 0, true)?;
    check::<f32>(for_cpu(device), 70_000, true)
}
