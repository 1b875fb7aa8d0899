//! Each example beside the same job done in plain Rust.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use fastrand::Rng;
use warpforth::Device;

use crate::example::*;
use crate::support::{Outcome, Suite};

const SIZES: [usize; 4] = [0, 1, 33, 1000];

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices:
        dot_product, histogram, prefix_sum, transpose, softmax, layer_norm, heat, nbody,
        bitonic_sort, monte_carlo_pi, mandelbrot, all_gpus,
    );
    tests!(suite.on_devices_and_mock: streaming);
    tests!(suite.on_cpu: mandelbrot_is_saved_as_a_png);
}

fn all_gpus(device: &Device) -> Outcome {
    let devices = [device.clone(), Device::cpu(), Device::cpu()];
    for strips in SIZES {
        let width = 1.0 / strips as f64;
        let middles = (0..strips).map(|strip| (strip as f64 + 0.5) * width);
        let expected: f64 = middles.map(|x| 4.0 / (1.0 + x * x) * width).sum();
        let estimate = all_gpus::pi(&devices, strips as i64)?;
        assert!(
            (estimate - expected).abs() < 1e-12,
            "{estimate} is not {expected}"
        );
    }
    Ok(())
}

fn streaming(device: &Device) -> Outcome {
    for size in SIZES {
        let mut data = floats(1, size);
        let expected = data.iter().map(|&x| f64::from((3.0 - 2.0 * x) * x * x));
        let expected: Vec<_> = expected.collect();
        streaming::stream(device, &mut data, 96)?;
        assert_close(&data, &expected, 1e-6);
    }
    Ok(())
}

fn dot_product(device: &Device) -> Outcome {
    for size in SIZES {
        let (x, y) = (floats(1, size), floats(2, size));
        let products = x.iter().zip(&y).map(|(&x, &y)| f64::from(x * y));
        assert_close(
            &[dot_product::dot(device, &x, &y)?],
            &[products.sum()],
            1e-4,
        );
    }
    Ok(())
}

fn histogram(device: &Device) -> Outcome {
    // The last size takes several blocks.
    for size in SIZES.into_iter().chain([10_000]) {
        let bytes = numbers(3, size, |random| random.u8(..));
        let mut expected = [0; 256];
        for &byte in &bytes {
            expected[usize::from(byte)] += 1;
        }
        assert_eq!(histogram::histogram(device, &bytes)?, expected);
    }
    Ok(())
}

fn prefix_sum(device: &Device) -> Outcome {
    // The last size takes three levels of blocks.
    for size in SIZES.into_iter().chain([256, 257, 256 * 256 + 1]) {
        let mut expected = numbers(4, size, |random| random.i64(..) >> 20);
        let mut values = device.copyin(&expected)?;
        for index in 1..size {
            expected[index] += expected[index - 1];
        }
        prefix_sum::prefix_sum(device, &mut values)?;
        assert_eq!(values.to_vec()?, expected);
    }
    Ok(())
}

fn transpose(device: &Device) -> Outcome {
    for (rows, cols) in shapes() {
        let matrix = floats(5, rows * cols);
        let expected = tabulate(cols, rows, |col, row| matrix[row * cols + col]);
        let transposed = transpose::transpose(device, rows as u32, cols as u32, &matrix)?;
        assert_eq!(transposed, expected);
    }
    Ok(())
}

fn softmax(device: &Device) -> Outcome {
    for (rows, cols) in shapes() {
        // The exponential of these scores overflows an f32.
        let scores = numbers(6, rows * cols, |random| 100.0 + 8.0 * random.f32());
        let expected = map_rows(&scores, cols, |row| {
            let total: f64 = row.iter().map(|score| score.exp()).sum();
            row.iter().map(|score| score.exp() / total).collect()
        });
        let chances = softmax::softmax(device, rows as u32, cols as u32, &scores)?;
        assert_close(&chances, &expected, 1e-6);
    }
    Ok(())
}

fn layer_norm(device: &Device) -> Outcome {
    for (rows, cols) in shapes() {
        let (gain, bias, mut matrix) = (floats(7, cols), floats(8, cols), floats(9, rows * cols));
        let expected = map_rows(&matrix, cols, |row| {
            let mean = row.iter().sum::<f64>() / cols as f64;
            let variance = row.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / cols as f64;
            let normal = |col: usize| (row[col] - mean) / (variance + 1e-5).sqrt();
            let result = |col| normal(col) * f64::from(gain[col]) + f64::from(bias[col]);
            (0..cols).map(result).collect()
        });
        layer_norm::layer_norm(device, rows as u32, &gain, &bias, &mut matrix)?;
        assert_close(&matrix, &expected, 1e-5);
    }
    Ok(())
}

fn heat(device: &Device) -> Outcome {
    const STEPS: u32 = 3;
    for (height, width) in shapes() {
        let plate = floats(10, height * width);
        let expected = (0..STEPS).fold(widened(&plate), |old, _| {
            tabulate(height, width, |y, x| {
                let at = |y: usize, x: usize| old[y.min(height - 1) * width + x.min(width - 1)];
                let before = at(y.saturating_sub(1), x) + at(y, x.saturating_sub(1));
                let after = at(y + 1, x) + at(y, x + 1);
                at(y, x) + f64::from(heat::RATE) * (before + after - 4.0 * at(y, x))
            })
        });
        let plate = heat::spread(device, (width as u32, height as u32), &plate, STEPS)?;
        assert_close(&plate, &expected, 1e-6);
    }
    Ok(())
}

fn nbody(device: &Device) -> Outcome {
    const DT: f64 = 0.125;
    for size in SIZES {
        let mut bodies = numbers(11, size, |random| [(); 4].map(|()| random.f32()));
        let mut velocities = vec![[0.5, -0.25, 1.0, 0.0]; size];

        let start: Vec<[f64; 4]> = bodies.iter().map(|body| body.map(f64::from)).collect();
        let mut expected_bodies = start.clone();
        let mut expected_velocities = vec![[0.5, -0.25, 1.0, 0.0]; size];
        for (body, velocity) in expected_bodies.iter_mut().zip(&mut expected_velocities) {
            let pull = total_pull(body, &start);
            for axis in 0..3 {
                velocity[axis] += DT * pull[axis];
                body[axis] += DT * velocity[axis];
            }
        }

        nbody::simulate(device, &mut bodies, &mut velocities, DT as f32, 1)?;
        assert_close(bodies.as_flattened(), expected_bodies.as_flattened(), 1e-3);
        assert_close(
            velocities.as_flattened(),
            expected_velocities.as_flattened(),
            1e-3,
        );
    }
    Ok(())
}

fn total_pull(body: &[f64; 4], others: &[[f64; 4]]) -> [f64; 3] {
    let mut pull = [0.0; 3];
    for &[x, y, z, mass] in others {
        let (dx, dy, dz) = (x - body[0], y - body[1], z - body[2]);
        let strength = mass * (dx * dx + dy * dy + dz * dz + 0.01).powf(-1.5);
        pull = [
            pull[0] + dx * strength,
            pull[1] + dy * strength,
            pull[2] + dz * strength,
        ];
    }
    pull
}

fn bitonic_sort(device: &Device) -> Outcome {
    for size in SIZES.into_iter().chain([256, 257]) {
        let mut keys = numbers(12, size, |random| random.i32(..) >> random.usize(..32));
        let mut expected = keys.clone();
        expected.sort_unstable();
        bitonic_sort::sort(device, &mut keys)?;
        assert_eq!(keys, expected);
    }
    Ok(())
}

fn monte_carlo_pi(device: &Device) -> Outcome {
    for darts in SIZES {
        let draw = |counter| fraction(13, counter);
        let distances: Vec<_> = (0..darts as u64)
            .map(|dart| draw(2 * dart).hypot(draw(2 * dart + 1)))
            .collect();
        let expected = distances.iter().filter(|&&distance| distance < 1.0).count();
        let hits = monte_carlo_pi::count_hits(device, darts as u64, 13)?;
        assert_eq!(hits, expected as u64);
    }
    Ok(())
}

/// The example's random number: the output of SplitMix64 after `counter` other draws.
fn fraction(seed: u64, counter: u64) -> f64 {
    let state = seed.wrapping_add((counter + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let mixed = (state ^ state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    ((mixed ^ mixed >> 31) >> 11) as f64 / (1_u64 << 53) as f64
}

fn mandelbrot(device: &Device) -> Outcome {
    for (height, width) in shapes() {
        let from_centre = |pixel, size| (pixel as f64 - (size / 2) as f64) * (3.2 / width as f64);
        let expected = tabulate(height, width, |y, x| {
            escape_time(from_centre(x, width) - 0.7, from_centre(y, height))
        });
        assert_eq!(
            mandelbrot::render(device, width as u32, height as u32)?,
            expected
        );
    }
    Ok(())
}

fn escape_time(re: f64, im: f64) -> u8 {
    let (mut x, mut y) = (re, im);
    for step in 1..100 {
        if x * x + y * y > 4.0 {
            return step;
        }
        (x, y) = (x * x - y * y + re, 2.0 * x * y + im);
    }
    0
}

fn mandelbrot_is_saved_as_a_png(device: &Device) -> Outcome {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mandelbrot.png");
    let times = mandelbrot::render(device, 33, 20)?;
    mandelbrot::save(&path, 33, 20, &times)?;

    let mut reader = png::Decoder::new(BufReader::new(File::open(path)?)).read_info()?;
    let mut pixels = vec![0; times.len()];
    let frame = reader.next_frame(&mut pixels)?;
    assert_eq!((frame.width, frame.height, pixels), (33, 20, times));
    Ok(())
}

/// Rows and columns: every pair of sizes but the largest.
fn shapes() -> impl Iterator<Item = (usize, usize)> {
    let pairs = SIZES
        .into_iter()
        .flat_map(|rows| SIZES.map(|cols| (rows, cols)));
    pairs.filter(|&shape| shape != (1000, 1000))
}

fn numbers<T>(seed: u64, count: usize, mut next: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    let mut random = Rng::with_seed(seed);
    (0..count).map(|_| next(&mut random)).collect()
}

fn floats(seed: u64, count: usize) -> Vec<f32> {
    numbers(seed, count, |random| 2.0 * random.f32() - 1.0)
}

fn widened(values: &[f32]) -> Vec<f64> {
    values.iter().copied().map(f64::from).collect()
}

fn tabulate<T>(rows: usize, cols: usize, element: impl Fn(usize, usize) -> T) -> Vec<T> {
    let element = |index| element(index / cols, index % cols);
    (0..rows * cols).map(element).collect()
}

fn map_rows(matrix: &[f32], cols: usize, map: impl Fn(&[f64]) -> Vec<f64>) -> Vec<f64> {
    widened(matrix).chunks(cols.max(1)).flat_map(map).collect()
}

#[track_caller]
fn assert_close(results: &[f32], expected: &[f64], tolerance: f64) {
    assert_eq!(results.len(), expected.len());
    for (index, (&result, expected)) in results.iter().zip(expected).enumerate() {
        let close = (f64::from(result) - expected).abs() <= tolerance;
        assert!(
            close,
            "element {index} of {}: {result} for {expected}",
            results.len()
        );
    }
}
