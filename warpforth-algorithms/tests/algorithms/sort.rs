//! Against the standard library's stable sort.

use warpforth::Device;
use warpforth_algorithms::{Plan, sort};

use crate::data::{Key, assert_same, for_cpu, impatient, keys, random};
use crate::support::{Outcome, Suite};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices: keys_of_every_type, pairs_keep_their_order);
    tests!(suite.on_cpu:
        values_of_another_width,
        lengths_around_a_tile,
        in_several_portions,
        without_waiting,
        without_votes,
        with_a_cpus_kernels,
        a_cpu_splits_until_the_buckets_fit,
    );
}

fn check_keys<K: Key>(device: &Device, len: usize) -> Outcome {
    let (mut got, mut expected) = (keys::<K>(len), keys::<K>(len));
    sort(device, &mut got)?;
    expected.sort_by(K::order);
    assert_same(&got, &expected);
    Ok(())
}

fn check_pairs<K: Key, V: Key>(plan: Plan, mut keys: Vec<K>) -> Outcome {
    let mut values = random(keys.len(), |bits| V::from_low_bits(bits.rotate_left(17)));
    let mut pairs: Vec<_> = keys.iter().copied().zip(values.clone()).collect();
    pairs.sort_by(|a, b| a.0.order(&b.0));
    let (expected_keys, expected_values): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    plan.sort_pairs(&mut keys, &mut values)?;
    assert_same(&keys, &expected_keys);
    assert_same(&values, &expected_values);
    Ok(())
}

fn keys_of_every_type(device: &Device) -> Outcome {
    for_each_number!(check_keys(device, 4500))
}

fn pairs_keep_their_order(device: &Device) -> Outcome {
    check_pairs::<f32, u32>(Plan::new(device), keys(20_000))?;
    check_pairs::<i64, f32>(Plan::new(device), keys(7000))
}

fn values_of_another_width(device: &Device) -> Outcome {
    for plan in [Plan::new(device), for_cpu(device)] {
        check_pairs::<i32, f64>(plan, keys(2500))?;
        check_pairs::<f64, u64>(plan, keys(2500))?;
        check_pairs::<u64, i32>(plan, keys(100))?;
    }
    Ok(())
}

fn lengths_around_a_tile(device: &Device) -> Outcome {
    for len in [0, 1, 2, 33, 4095, 4096, 4097] {
        check_pairs::<u32, u32>(Plan::new(device), keys(len))?;
    }
    check_pairs::<u32, u32>(Plan::new(device), vec![u32::MAX; 5000])
}

fn in_several_portions(device: &Device) -> Outcome {
    let mut plan = Plan::new(device);
    plan.portion = 8192;
    check_pairs::<i32, u32>(plan, keys(17_000))
}

fn without_waiting(device: &Device) -> Outcome {
    check_pairs::<f32, u64>(impatient(device), keys(4200))
}

fn without_votes(device: &Device) -> Outcome {
    let mut plan = Plan::new(device);
    plan.has_fast_votes = false;
    check_pairs::<i32, u32>(plan, keys(2500))?;
    check_pairs::<i32, u64>(plan, keys(1100))?;
    check_pairs::<f64, u64>(plan, keys(1100))
}

fn with_a_cpus_kernels(device: &Device) -> Outcome {
    check_pairs::<f32, u32>(for_cpu(device), keys(17_000))?;
    for mask in [0, 0xFF, 0xFF00_00FF, 0xFF_FFFF] {
        check_pairs::<u64, u32>(for_cpu(device), random(300, |bits| bits & mask))?;
    }
    Ok(())
}

/// All share the top byte. Most share the next, so a second split brings those back to their side,
/// and most of these are equal.
fn a_cpu_splits_until_the_buckets_fit(device: &Device) -> Outcome {
    device.set_sanitizer(false);
    let keys = random(140_000, |bits| match bits % 64 {
        0 => -1 - (bits >> 40) as i32,
        1 => -1 - (bits >> 48) as i32,
        _ => -77,
    });
    check_pairs::<i32, u32>(for_cpu(device), keys)
}
