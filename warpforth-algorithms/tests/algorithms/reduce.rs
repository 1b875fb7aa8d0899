//! Against the standard library's iterators.

use warpforth::Device;
use warpforth_algorithms::{arg_max, arg_min, max, min, sum};

use crate::data::{Key, keys, random};
use crate::support::{Outcome, Suite};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices: sums, extremes, the_first_of_equal_elements_wins);
}

fn check_sum<T: Key>(device: &Device) -> Outcome {
    for len in [0, 1, 255, 256, 5001] {
        let input = random(len, T::term);
        let expected = input.iter().copied().fold(T::default(), T::plus);
        assert_eq!(sum(device, &input)?, expected);
    }
    Ok(())
}

fn sums(device: &Device) -> Outcome {
    for_each_number!(check_sum(device))
}

fn check_extremes<T: Key>(device: &Device) -> Outcome {
    let plain = random(5001, T::from_low_bits);
    for input in [vec![], keys::<T>(1), keys(300), plain] {
        let first_of = |bits| input.iter().position(|key| Some(key.bits()) == bits);
        let least = input.iter().copied().min_by(T::order).map(T::bits);
        let greatest = input.iter().copied().max_by(T::order).map(T::bits);
        assert_eq!(min(device, &input)?.map(T::bits), least);
        assert_eq!(max(device, &input)?.map(T::bits), greatest);
        assert_eq!(arg_min(device, &input)?, first_of(least));
        assert_eq!(arg_max(device, &input)?, first_of(greatest));
    }
    Ok(())
}

fn extremes(device: &Device) -> Outcome {
    for_each_number!(check_extremes(device))
}

fn the_first_of_equal_elements_wins(device: &Device) -> Outcome {
    let mut input = vec![i32::MIN; 7000];
    assert_eq!(arg_max(device, &input)?, Some(0));
    for at in [6999, 4100, 2400, 2369, 2340] {
        input[at] = -5;
        assert_eq!(arg_max(device, &input)?, Some(at));
    }
    Ok(())
}
