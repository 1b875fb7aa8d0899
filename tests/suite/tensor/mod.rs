//! The tensor-core kernels of `examples/tensor`, against references in f64.

mod bytes;
mod clusters;
mod extremes;
mod hopper;
mod padding;
mod rules;
#[cfg(feature = "cudarc-0-19")]
mod witnesses;

use std::cell::Cell;
use std::sync::LazyLock;

use fastrand::Rng;
use warpforth::__private::{start_profile, take_profile};
use warpforth::{Device, Element, Error, Launch, Result, bf16, f8e5m2, f16};
use warpforth_core::Options;

use crate::support::{Outcome, Suite, TestKernel, compile_all, options};

/// Rows, columns and inner size: whole tiles, ragged tiles with aligned rows, and neither.
const PRODUCTS: [[usize; 3]; 7] = [
    [128, 256, 160],
    [256, 512, 32],
    [129, 264, 328],
    [131, 259, 35],
    [1, 1, 1],
    [5, 8, 0],
    [0, 8, 8],
];

/// Constants for tiles of 64 by 64 on Hopper.
const SMALL_TILES: [(&str, i32); 3] = [("CONSUMERS", 1), ("WIDE_COLS", 64), ("STORE_COLS", 64)];

/// A 16-bit float.
struct Format<T> {
    narrow: fn(f64) -> T,
    /// Relative to the larger of 1 and the result: one unit in its last place.
    tolerance: f64,
}

const F16: Format<f16> = Format {
    narrow: f16::from_f64,
    tolerance: 1.0 / 1024.0,
};
const BF16: Format<bf16> = Format {
    narrow: bf16::from_f64,
    tolerance: 1.0 / 128.0,
};

/// Attention also rounds its weights to f16, and GELU uses the hardware's `tanh`.
const LOOSE_TOLERANCE: f64 = 2.0 * F16.tolerance;

const GEMM_F16_TEXT: &str = include_str!("../../../examples/tensor/kernels/gemm_f16.forth");
const ATTENTION_TEXT: &str = include_str!("../../../examples/tensor/kernels/attention.forth");
const GEMM_BF16_TEXT: &str = include_str!("../../../examples/tensor/kernels/gemm_bf16.forth");
const DENSE_TEXT: &str = include_str!("../../../examples/tensor/kernels/dense.forth");

static GEMM_BF16: LazyLock<TestKernel> = LazyLock::new(|| kernel(GEMM_BF16_TEXT, &[]));
static DENSE: LazyLock<TestKernel> = LazyLock::new(|| kernel(DENSE_TEXT, &[]));
static GEMM_F16: LazyLock<TestKernel> = LazyLock::new(|| kernel(GEMM_F16_TEXT, &[]));
static ATTENTION_64: LazyLock<TestKernel> = LazyLock::new(|| kernel(ATTENTION_TEXT, &[]));

type Test = fn(&Device) -> Outcome;

pub fn register(suite: &mut Suite) {
    bytes::register(suite);
    clusters::register(suite);
    hopper::register(suite);
    padding::register(suite);
    rules::register(suite);
    #[cfg(feature = "cudarc-0-19")]
    witnesses::register(suite);
    let tests: [(&str, Test); 5] = [
        ("products_in_f16", products_in_f16),
        ("products_in_bf16", products_in_bf16),
        ("a_misaligned_view_is_right", a_misaligned_view_is_right),
        ("epilogue", epilogue),
        ("attention", attention),
    ];
    for (name, test) in tests.into_iter().chain(extremes::OF_THE_EXAMPLES) {
        on_both_paths(suite, name, test);
    }
    for (name, test) in extremes::OF_THE_LIBRARY {
        on_path(suite, name, Path::Portable, test);
    }
    on_path(suite, "other_tile_sizes", Path::Portable, other_tile_sizes);
    tests!(suite.on_cpu: there_are_no_bank_conflicts, a_missing_wait_is_caught);
    tests!(suite.test: the_fast_entries_have_no_checks);
    suite.on_device("vulkan", "tensor::are_unsupported", |device: &Device| {
        let (one, mut result) = ([f16::ONE], [f16::ZERO]);
        let launch = GEMM_F16.call(args![1, 1, 1, &one, &one, &mut result]);
        assert_error!(launch.launch(device), Unsupported, "tensor");
        Ok(())
    });
}

/// Which version of the examples a test is about.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Path {
    Portable,
    Hopper,
}

thread_local! {
    static PATH: Cell<Path> = const { Cell::new(Path::Portable) };
}

fn on_both_paths(suite: &mut Suite, name: &str, test: Test) {
    on_path(suite, name, Path::Portable, test);
    on_path(suite, name, Path::Hopper, test);
}

fn on_path(suite: &mut Suite, name: &str, path: Path, test: Test) {
    let name = format!("tensor::{name}::{path:?}").to_lowercase();
    for device in ["cpu", "cuda"] {
        let needs_hopper = path == Path::Hopper;
        suite.on_device_if(device, &name, needs_hopper, move |device: &Device| {
            PATH.set(path);
            let outcome = test(device);
            PATH.set(Path::Portable);
            outcome
        });
    }
}

/// Launches on the test's path, which for Hopper's is open unless a map is empty.
fn run(launch: Launch<'_>, device: &Device, is_open: bool) -> Result<()> {
    let is_hopper = PATH.get() == Path::Hopper;
    let ran = if is_hopper { launch } else { launch.portable() }.__launch_traced(device)?;
    assert!(ran.is_none_or(|ran| ran.is_hopper == (is_hopper && is_open)));
    Ok(())
}

fn products_in_f16(device: &Device) -> Outcome {
    PRODUCTS
        .into_iter()
        .try_for_each(|sizes| multiply(&GEMM_F16, device, sizes, F16))
}

fn products_in_bf16(device: &Device) -> Outcome {
    PRODUCTS
        .into_iter()
        .try_for_each(|sizes| multiply(&GEMM_BF16, device, sizes, BF16))
}

fn other_tile_sizes(device: &Device) -> Outcome {
    let constants = [
        ("TILE_ROWS", 64),
        ("TILE_COLS", 64),
        ("PATCH_ROWS", 32),
        ("PATCH_COLS", 32),
        ("SLAB", 64),
        ("STAGES", 3),
    ];
    // The least of each, and then sizes that are no powers of two.
    let least = constants.map(|(name, _)| (name, if name == "STAGES" { 2 } else { 16 }));
    let mut uneven = least;
    (uneven[0].1, uneven[1].1, uneven[2].1) = (96, 32, 48);
    // The library also takes rows that nothing has aligned.
    let unpadded = GEMM_F16_TEXT.replace(r"\! pad", r"\ pad");
    for constants in [constants, least, uneven] {
        let kernel = kernel(&unpadded, &constants);
        multiply(&kernel, device, [70, 136, 200], F16)?;
        multiply(&kernel, device, [97, 69, 67], F16)?;
    }
    let constants = [
        ("SIZE", 16),
        ("QUERIES", 48),
        ("WARP_QUERIES", 16),
        ("KEYS", 80),
    ];
    attend(&kernel(ATTENTION_TEXT, &constants), device, 2, 170, 16)
}

fn a_misaligned_view_is_right(device: &Device) -> Outcome {
    let (a, b) = (numbers(1, 16 * 16 + 1), numbers(2, 16 * 16));
    let (held_a, mut held_c) = (
        device.copyin(&narrowed(&a, f16::from_f64))?,
        device.create::<f16>(16 * 16 + 1)?,
    );
    let narrow_b = narrowed(&b, f16::from_f64);
    let (view_a, mut view_c) = (held_a.slice(1..)?, held_c.slice_mut(1..)?);
    let launch = GEMM_F16.call(args![16, 16, 16, &view_a, &narrow_b, &mut view_c]);
    run(launch, device, true)?;
    assert_close(
        &held_c.to_vec()?[1..],
        &product(&a[1..], &b, [16; 3]),
        F16.tolerance,
    );
    Ok(())
}

fn epilogue(device: &Device) -> Outcome {
    let gelu = |x: f64| {
        0.5 * x * (1.0 + (std::f64::consts::FRAC_2_PI.sqrt() * (x + 0.044715 * x.powi(3))).tanh())
    };
    for sizes @ [rows, cols, inner] in [[128, 256, 32], [33, 264, 40], [33, 65, 47]] {
        let (a, b, bias) = (
            numbers(1, rows * inner),
            numbers(2, inner * cols),
            numbers(3, cols),
        );
        let [narrow_a, narrow_b] = [&a, &b].map(|numbers| narrowed(numbers, f16::from_f64));
        let (narrow_bias, mut c) = (narrowed(&bias, |x| x as f32), vec![f16::NAN; rows * cols]);
        let launch = DENSE.call(args![
            rows as i32,
            cols as i32,
            inner as i32,
            &narrow_a,
            &narrow_b,
            &narrow_bias,
            &mut c
        ]);
        run(launch, device, true)?;
        let sums = product(&a, &b, sizes).into_iter().zip(bias.iter().cycle());
        assert_close(
            &c,
            &sums.map(|(sum, bias)| gelu(sum + bias)).collect::<Vec<_>>(),
            LOOSE_TOLERANCE,
        );
    }
    Ok(())
}

fn attention(device: &Device) -> Outcome {
    for (kernel, size) in [
        (&*ATTENTION_64, 64),
        (&kernel(ATTENTION_TEXT, &[("SIZE", 128)]), 128),
    ] {
        for (heads, length) in [(1, 256), (2, 129), (1, 390), (3, 33), (1, 1), (2, 0)] {
            attend(kernel, device, heads, length, size)?;
        }
    }
    Ok(())
}

fn there_are_no_bank_conflicts(device: &Device) -> Outcome {
    start_profile(device);
    let runs: [&dyn Fn() -> Outcome; 2] =
        [&|| multiply(&GEMM_F16, device, PRODUCTS[0], F16), &|| {
            attend(&ATTENTION_64, device, 1, 256, 64)
        }];
    for run in runs {
        run()?;
        let counters = take_profile(device).expect("profiling is on").instructions;
        assert!(
            counters
                .iter()
                .any(|(_, counted)| counted.shared_accesses > 0)
        );
        assert!(
            counters
                .iter()
                .all(|(_, counted)| counted.bank_conflicts == 0)
        );
    }
    Ok(())
}

fn a_missing_wait_is_caught(device: &Device) -> Outcome {
    let text = r"
        INCLUDE warpforth/fragments.forth
        \! kernel hasty
        \! param A f16[16,16] in
        \! param FIRST u32[32] out
        \! shared TILES f16[16,16]
        \! block 32
        A 16 16  0 0  TILES 0 16 nth-tile 16 copy-tile  COPY-COMMIT 0 COPY-WAIT  BARRIER
        TILES 0 16 nth-tile 0 0 left-fragment  2DROP DROP  FIRST TID-X TH!";
    let run = |text: &str| {
        kernel(text, &[])
            .call(args![&[f16::ONE; 256], &mut [0_u32; 32]])
            .grid(1)
            .launch(device)
    };
    run(text)?;
    assert!(matches!(
        run(&text.replace("0 COPY-WAIT", "")),
        Err(Error::Sanitizer(_))
    ));
    Ok(())
}

fn the_fast_entries_have_no_checks() -> Outcome {
    for kernel in [&*GEMM_F16, &*ATTENTION_64] {
        // A guarded entry that kept a check would come after an unchecked copy of itself.
        assert!(kernel.info.entries[0].safe && kernel.info.entries[0].symbol.ends_with("$fast"));
        assert_eq!(kernel.info.target, 80);
    }
    Ok(())
}

fn multiply<T: Element + Into<f64>>(
    kernel: &TestKernel,
    device: &Device,
    sizes @ [rows, cols, inner]: [usize; 3],
    format: Format<T>,
) -> Outcome {
    let (a, b) = (numbers(1, rows * inner), numbers(2, inner * cols));
    let [narrow_a, narrow_b] = [&a, &b].map(|numbers| narrowed(numbers, format.narrow));
    let mut c = vec![(format.narrow)(f64::NAN); rows * cols];
    let launch = kernel.call(args![
        rows as i32,
        cols as i32,
        inner as i32,
        &narrow_a,
        &narrow_b,
        &mut c
    ]);
    run(launch, device, inner > 0)?;
    assert_close(&c, &product(&a, &b, sizes), format.tolerance);
    Ok(())
}

fn attend(
    kernel: &TestKernel,
    device: &Device,
    heads: usize,
    length: usize,
    size: usize,
) -> Outcome {
    let [mut q, k, v] = [1, 2, 3].map(|seed| numbers(seed, heads * length * size));
    // Large scores, so that the weights are far from even and the running peak matters.
    q.iter_mut().for_each(|x| *x *= 8.0);
    let output = attention_of(kernel, device, heads, length, [&q, &k, &v])?;
    let expected = expected_attention(length, size, [&q, &k, &v]);
    assert_close(&output, &expected, LOOSE_TOLERANCE);
    Ok(())
}

fn attention_of(
    kernel: &TestKernel,
    device: &Device,
    heads: usize,
    length: usize,
    inputs: [&Vec<f64>; 3],
) -> Result<Vec<f16>> {
    let [q, k, v] = inputs.map(|numbers| narrowed(numbers, f16::from_f64));
    let mut output = vec![f16::NAN; q.len()];
    let args = args![heads as i32, length as i32, &q, &k, &v, &mut output];
    run(kernel.call(args), device, true)?;
    Ok(output)
}

fn expected_attention(length: usize, size: usize, [q, k, v]: [&Vec<f64>; 3]) -> Vec<f64> {
    let mut expected = Vec::new();
    for (row, query) in q.chunks(size).enumerate() {
        let seen = row / length * length * size..(row + 1) * size;
        let scores = product(&k[seen.clone()], query, [seen.len() / size, 1, size]);
        let peak = scores.iter().copied().fold(f64::MIN, f64::max);
        let weight = |score: &f64| ((score - peak) / (size as f64).sqrt()).exp();
        let weights: Vec<f64> = scores.iter().map(weight).collect();
        let total: f64 = weights.iter().sum();
        let sums = product(&weights, &v[seen], [1, size, weights.len()]);
        expected.extend(sums.iter().map(|sum| sum / total));
    }
    expected
}

fn kernel(text: &str, constants: &[(&str, i32)]) -> TestKernel {
    let (text, options) = source(text, constants);
    compile_all(&options, &text).remove(0)
}

fn source(text: &str, constants: &[(&str, i32)]) -> (String, Options) {
    let mut options = options(3);
    options.constants = constants
        .iter()
        .map(|(name, value)| (name.to_string(), value.to_string()))
        .collect();
    (text.to_owned(), options)
}

/// Numbers from -1 to 1 that both 16-bit formats hold exactly.
fn numbers(seed: u64, count: usize) -> Vec<f64> {
    let mut random = Rng::with_seed(seed);
    (0..count)
        .map(|_| random.usize(..257) as f64 / 128.0 - 1.0)
        .collect()
}

fn narrowed<T>(numbers: &[f64], narrow: fn(f64) -> T) -> Vec<T> {
    numbers.iter().copied().map(narrow).collect()
}

fn product(a: &[f64], b: &[f64], [rows, cols, inner]: [usize; 3]) -> Vec<f64> {
    let element = |at: usize| {
        (0..inner)
            .map(|k| a[at / cols * inner + k] * b[k * cols + at % cols])
            .sum()
    };
    (0..rows * cols).map(element).collect()
}

/// The transpose of a matrix with this many columns.
fn transposed(matrix: &[f64], cols: usize) -> Vec<f64> {
    let column = |col| matrix.iter().skip(col).step_by(cols).copied();
    (0..cols).flat_map(column).collect()
}

#[track_caller]
fn assert_close<T: Copy + Into<f64>>(results: &[T], expected: &[f64], tolerance: f64) {
    assert_eq!(results.len(), expected.len());
    for (index, (&result, expected)) in results.iter().zip(expected).enumerate() {
        let result: f64 = result.into();
        assert!(
            (result - expected).abs() <= tolerance * expected.abs().max(1.0),
            "element {index} of {}: {result} for {expected}",
            results.len()
        );
    }
}
