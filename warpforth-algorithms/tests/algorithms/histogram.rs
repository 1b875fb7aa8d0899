//! Against 128-bit division for integers, and against known bins for floats.

use std::ops::{Bound, RangeInclusive};

use warpforth::Device;
use warpforth_algorithms::{Sample, histogram};

use crate::data::random;
use crate::support::{Outcome, Suite};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices: integers_at_every_edge, bytes_at_any_alignment, floats, wide_counts);
    tests!(suite.on_cpu: bad_ranges_are_refused, a_full_low_word_carries);
}

/// The samples are the integers on each side of every edge.
fn check_integers<T>(device: &Device, range: RangeInclusive<T>, bins: usize) -> Outcome
where
    T: Sample + Into<i128> + TryFrom<i128>,
{
    let start: i128 = (*range.start()).into();
    let (width, count) = ((*range.end()).into() - start + 1, bins as i128);
    let edges = (0..=count).map(|bin| start + bin * width / count);
    let near_edges = edges.flat_map(|edge| edge - 1..=edge + 1);
    let samples: Vec<T> = near_edges.filter_map(|n| n.try_into().ok()).collect();
    let mut expected = vec![0_u32; bins];
    for offset in samples.iter().map(|&sample| sample.into() - start) {
        if (0..width).contains(&offset) {
            expected[(offset * count / width) as usize] += 1;
        }
    }
    let mut counts = vec![9; bins];
    histogram(device, &samples, range, &mut counts)?;
    assert!(counts == expected, "{bins} bins of {width} from {start}");
    Ok(())
}

fn integers_at_every_edge(device: &Device) -> Outcome {
    for bins in [1, 7, 256, 4096, 4097] {
        check_integers(device, 0..=u8::MAX, bins)?;
        check_integers(device, 10_u8..=200, bins)?;
        check_integers(device, -50..=49, bins)?;
        check_integers(device, 5_u32..=5, bins)?;
        check_integers(device, i32::MIN..=i32::MAX, bins)?;
        check_integers(device, 3..=u32::MAX - 7, bins)?;
        check_integers(device, 0..=u64::MAX, bins)?;
        check_integers(device, i64::MIN + 12..=i64::MAX / 3, bins)?;
    }
    Ok(())
}

fn bytes_at_any_alignment(device: &Device) -> Outcome {
    let bytes = random(70_000, |bits| bits as u8);
    let on_device = device.copyin(&bytes)?;
    for range in [0..0, 3..9, 15..49, 1..70_000] {
        let (mut counts, mut expected) = ([0_u32; 256], [0; 256]);
        histogram(device, &on_device.slice(range.clone())?, .., &mut counts)?;
        for &byte in &bytes[range] {
            expected[usize::from(byte)] += 1;
        }
        assert_eq!(counts, expected);
    }
    Ok(())
}

fn floats(device: &Device) -> Outcome {
    let samples = [-1.5, -1.0, -0.0, 0.25, 0.99, 1.0, f32::NAN, f32::INFINITY];
    let mut counts = [0_u32; 4];
    histogram(device, &samples, -1.0..1.0, &mut counts)?;
    assert_eq!(counts, [1, 0, 2, 1]);
    histogram(device, &samples.map(f64::from), -1.0..=1.0, &mut counts)?;
    assert_eq!(counts, [1, 0, 2, 2]);

    // 49 times its reciprocal is less than 1.
    let whole: Vec<f64> = (0..196).map(f64::from).collect();
    histogram(device, &whole, 0.0..196.0, &mut counts)?;
    assert_eq!(counts, [49; 4]);
    Ok(())
}

fn wide_counts(device: &Device) -> Outcome {
    let mut counts = [u64::MAX; 3];
    histogram(device, &[0, 2, 2, 3], 0..3, &mut counts)?;
    assert_eq!(counts, [1, 0, 2]);
    Ok(())
}

/// Four billion samples would take the interpreter too long, so the count starts nearly full.
fn a_full_low_word_carries(device: &Device) -> Outcome {
    use warpforth_algorithms::kernels::of_u32::histogram_integers;
    let mut count = [u32::MAX - 1, 0];
    histogram_integers(&[0; 5], 256, 0, 0, 1, 0, 0, 1, 2, &mut count).launch(device)?;
    assert_eq!(count, [3, 1]);
    Ok(())
}

fn bad_ranges_are_refused(device: &Device) -> Outcome {
    let mut counts = [9_u32; 2];
    let mut floats = |start, end| histogram(device, &[0.0_f32], (start, end), &mut counts);
    for (start, end, why) in [
        (1.0, 1.0, "has no width"),
        (2.0, 1.0, "has no width"),
        (0.0, f32::NAN, "finite ends"),
        (f32::NEG_INFINITY, 0.0, "finite ends"),
        (0.0, f32::MAX, "too wide"),
    ] {
        let result = floats(Bound::Included(start), Bound::Excluded(end));
        assert_error!(result, InvalidArgument, why);
    }
    let open = floats(Bound::Included(0.0), Bound::Unbounded);
    assert_error!(open, InvalidArgument, "`start..end`");
    let empty = histogram(device, &[0], 4..4, &mut counts);
    assert_error!(empty, InvalidArgument, "`histogram`", "range is empty");
    assert_eq!(counts, [9; 2]);
    let no_bins = histogram(device, &[0], 0..4, &mut [0_u32; 0]);
    assert_error!(no_bins, InvalidArgument, "no bins");
    Ok(())
}
