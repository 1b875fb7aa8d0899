//! Against a filter on the host.

use warpforth::Device;
use warpforth_algorithms::{Plan, select};

use crate::data::{Key, assert_same, for_cpu, impatient, keys, random};
use crate::support::{Outcome, Suite};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices: both_widths, a_short_output_must_hold_the_result);
    tests!(suite.on_cpu: all_none_and_empty, without_waiting, with_a_cpus_kernels);
}

fn some(bits: u64) -> u8 {
    [0, 0, 0, 1, 128, 255][bits as usize % 6]
}

fn check<T: Key>(plan: Plan, len: usize, flag: fn(u64) -> u8) -> Outcome {
    let (input, flags) = (keys::<T>(len), random(len, flag));
    let mut output = vec![T::term(1); len];
    let count = plan.select(&input, &flags, &mut output)?;
    let chosen = input.iter().zip(&flags).filter(|&(_, &flag)| flag != 0);
    let mut expected: Vec<T> = chosen.map(|(&element, _)| element).collect();
    assert_eq!(count, expected.len());
    expected.resize(len, T::term(1));
    assert_same(&output, &expected);
    Ok(())
}

fn both_widths(device: &Device) -> Outcome {
    check::<f32>(Plan::new(device), 20_000, some)?;
    check::<i64>(Plan::new(device), 10_000, some)
}

fn a_short_output_must_hold_the_result(device: &Device) -> Outcome {
    let mut output = device.copyin(&[7, 7])?;
    let too_many = select(device, &[1, 2, 3, 4], &[1, 1, 0, 1], &mut output);
    assert_error!(too_many, InvalidArgument, "3 flags are set", "only 2");
    assert_eq!(output.to_vec()?, [7, 7]);
    assert_eq!(
        select(device, &[1, 2, 3, 4], &[0, 1, 0, 1], &mut output)?,
        2
    );
    assert_eq!(output.to_vec()?, [2, 4]);
    Ok(())
}

fn all_none_and_empty(device: &Device) -> Outcome {
    for plan in [Plan::new(device), for_cpu(device)] {
        for len in [0, 1, 4864, 4865] {
            check::<u32>(plan, len, |_| 0)?;
            check::<u32>(plan, len, |_| 1)?;
        }
    }
    Ok(())
}

fn without_waiting(device: &Device) -> Outcome {
    check::<u32>(impatient(device), 13_000, some)
}

fn with_a_cpus_kernels(device: &Device) -> Outcome {
    check::<f64>(for_cpu(device), 70_000, some)
}
