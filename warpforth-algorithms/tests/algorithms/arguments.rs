//! The kinds of array that the functions take, and those that they refuse.

use warpforth::__private::transfers;
use warpforth::Device;
use warpforth_algorithms::{Shape, inclusive_scan, matmul, select, sort, sort_pairs, sum};

use crate::support::{Outcome, Suite};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices_and_mock: views_are_used_in_place, bad_arguments_change_nothing);
    tests!(suite.on_mock_device: a_buffer_of_another_gpu_is_refused);
}

fn views_are_used_in_place(device: &Device) -> Outcome {
    let mut data = device.copyin(&[9, 3, 1, 2, 0, 0, 0, -9])?;
    let before = transfers(device);
    let (mut keys, mut sums) = data.split_at_mut(4)?;
    sort(device, &mut keys.slice_mut(1..)?)?;
    inclusive_scan(device, &keys.slice(1..)?, &mut sums.slice_mut(..3)?)?;
    assert_eq!(transfers(device), before);
    assert_eq!(data.to_vec()?, [9, 1, 2, 3, 1, 3, 6, -9]);
    Ok(())
}

fn bad_arguments_change_nothing(device: &Device) -> Outcome {
    let (mut keys, mut values) = ([2.0, 1.0], [1.0, 2.0, 3.0]);
    let pairs = sort_pairs(device, &mut keys, &mut values);
    assert_error!(
        pairs,
        InvalidArgument,
        "`sort_pairs`",
        "`keys` has 2",
        "`values` has 3"
    );
    let scan = inclusive_scan(device, &values, &mut keys);
    assert_error!(scan, InvalidArgument, "`input` has 3", "`output` has 2");
    let selection = select(device, &values, &[1], &mut keys);
    assert_error!(selection, InvalidArgument, "`flags` has 1");
    for (rows, why) in [
        (2, "`a` has 3 elements"),
        (usize::MAX, "`a` has 3 elements"),
    ] {
        let (inner, cols) = (3, 1);
        let product = matmul(
            device,
            &values,
            &values,
            &mut keys,
            Shape { rows, inner, cols },
        );
        assert_error!(product, InvalidArgument, why, "× 3");
    }
    let mut elsewhere = Device::cpu().copyin(&[1, 2])?;
    let pairs = sort_pairs(device, &mut keys, &mut elsewhere);
    assert_error!(pairs, InvalidArgument, "`sort_pairs`", "another device");
    assert_eq!((keys, values), ([2.0, 1.0], [1.0, 2.0, 3.0]));
    Ok(())
}

fn a_buffer_of_another_gpu_is_refused(device: &Device) -> Outcome {
    let mut keys = Device::cuda(1)?.copyin(&[2, 1])?;
    assert_error!(
        sort(device, &mut keys),
        InvalidArgument,
        "cuda:1",
        "not cuda:0"
    );
    assert_error!(
        sum(device, &keys),
        InvalidArgument,
        "`sum`",
        "another device"
    );
    assert_eq!(keys.to_vec()?, [2, 1]);
    Ok(())
}
