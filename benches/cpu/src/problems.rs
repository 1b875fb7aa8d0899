//! The ten kernels, at the sizes that the targets are set for.

use crate::problem::Problem;
use crate::problem::Scalar::{F32, F64, Size};
use crate::problem::Tolerance::{Outliers, Rounding};

pub mod forth {
    use warpforth::forth_kernel;

    forth_kernel!(file = "../kernels/saxpy.forth");
    forth_kernel!(file = "../kernels/sum.forth");
    forth_kernel!(file = "../kernels/blocksum.forth");
    forth_kernel!(file = "../kernels/softmax.forth");
    forth_kernel!(file = "../kernels/stencil.forth");
    forth_kernel!(file = "../kernels/mandelbrot.forth");
    forth_kernel!(file = "../kernels/nbody.forth");
    forth_kernel!(file = "../kernels/histogram.forth");
    forth_kernel!(file = "../kernels/sgemm.forth");
    forth_kernel!(file = "../kernels/matvec.forth");
}

pub const SAXPY_FACTOR: f32 = 2.5;

pub fn saxpy(n: usize) -> Problem<f32, f32> {
    Problem {
        name: "saxpy",
        scalars: vec![Size(n), F32(SAXPY_FACTOR)],
        inputs: vec![random(n, -1.0, 1.0)],
        output: random(n, -1.0, 1.0),
        grid: [n / 1024, 1],
        block: [1024, 1],
        tolerance: Rounding(1e-6),
        launch: |inputs, y| forth::saxpy(SAXPY_FACTOR, &inputs[0], y),
    }
}

pub fn sum() -> Problem<f32, f32> {
    const N: usize = 1 << 20;
    Problem {
        name: "sum",
        scalars: vec![Size(N)],
        inputs: vec![random(N, 0.0, 1.0)],
        output: vec![0.0],
        grid: [N / 4096, 1],
        block: [256, 1],
        tolerance: Rounding(1e-4),
        launch: |inputs, total| forth::sum(&inputs[0], total),
    }
}

pub fn blocksum() -> Problem<f32, f32> {
    const BLOCKS: usize = 1024;
    Problem {
        name: "blocksum",
        scalars: vec![Size(BLOCKS)],
        inputs: vec![random(BLOCKS * 1024, 0.0, 1.0)],
        output: vec![0.0; BLOCKS],
        grid: [BLOCKS, 1],
        block: [256, 1],
        tolerance: Rounding(1e-5),
        launch: |inputs, sums| forth::blocksum(BLOCKS as i32, &inputs[0], sums),
    }
}

pub fn softmax() -> Problem<f32, f32> {
    const ROWS: usize = 1024;
    Problem {
        name: "softmax",
        scalars: vec![Size(ROWS)],
        inputs: vec![random(ROWS * 1024, -4.0, 4.0)],
        output: vec![0.0; ROWS * 1024],
        grid: [ROWS / 4, 1],
        block: [32, 4],
        tolerance: Rounding(1e-5),
        launch: |inputs, y| forth::softmax(ROWS as i32, &inputs[0], y),
    }
}

pub fn stencil() -> Problem<f32, f32> {
    const SIDE: usize = 1024;
    const RATE: f32 = 0.125;
    Problem {
        name: "stencil",
        scalars: vec![Size(SIDE), Size(SIDE), F32(RATE)],
        inputs: vec![random(SIDE * SIDE, 0.0, 1.0)],
        output: vec![0.0; SIDE * SIDE],
        grid: [SIDE / 256, SIDE],
        block: [256, 1],
        tolerance: Rounding(1e-6),
        launch: |inputs, new| forth::stencil(SIDE as i32, SIDE as i32, RATE, &inputs[0], new),
    }
}

pub fn mandelbrot() -> Problem<f32, i32> {
    const SIDE: usize = 512;
    const LIMIT: usize = 256;
    const PITCH: f64 = 3.0 / SIDE as f64;
    Problem {
        name: "mandelbrot",
        scalars: vec![Size(SIDE), Size(SIDE), Size(LIMIT), F64(PITCH)],
        inputs: vec![],
        output: vec![-1; SIDE * SIDE],
        grid: [SIDE / 32, SIDE / 4],
        block: [32, 4],
        // At the set's edge, a fused multiply-add changes when a point escapes.
        tolerance: Outliers(1e-3),
        launch: |_, steps| forth::mandelbrot(SIDE as i32, SIDE as i32, LIMIT as i32, PITCH, steps),
    }
}

pub fn nbody() -> Problem<f32, f32> {
    const N: usize = 2048;
    Problem {
        name: "nbody",
        scalars: vec![Size(N)],
        inputs: vec![random(4 * N, 0.0, 1.0)],
        output: vec![0.0; 4 * N],
        grid: [N / 256, 1],
        block: [256, 1],
        tolerance: Rounding(1e-4),
        launch: |inputs, pulls| forth::nbody(N as i32, &inputs[0], pulls),
    }
}

pub fn histogram() -> Problem<u8, u32> {
    const N: usize = 1 << 22;
    let mut data = vec![0; N];
    fastrand::fill(&mut data);
    Problem {
        name: "histogram",
        scalars: vec![Size(N)],
        inputs: vec![data],
        output: vec![0; 256],
        grid: [N / 65536, 1],
        block: [256, 1],
        tolerance: Rounding(0.0),
        launch: |inputs, counts| forth::histogram(&inputs[0], counts),
    }
}

pub fn sgemm() -> Problem<f32, f32> {
    const N: usize = 512;
    Problem {
        name: "sgemm",
        scalars: vec![Size(N); 3],
        inputs: vec![random(N * N, -1.0, 1.0), random(N * N, -1.0, 1.0)],
        output: vec![0.0; N * N],
        grid: [N / 128, N / 128],
        block: [256, 1],
        tolerance: Rounding(1e-5),
        launch: |inputs, c| forth::sgemm(N as i32, N as i32, N as i32, &inputs[0], &inputs[1], c),
    }
}

pub fn matvec() -> Problem<f32, f32> {
    const ROWS: usize = 16384;
    Problem {
        name: "matvec",
        scalars: vec![Size(ROWS)],
        inputs: vec![random(ROWS * 768, -1.0, 1.0), random(768, -1.0, 1.0)],
        output: vec![0.0; ROWS],
        grid: [ROWS / 8, 1],
        block: [32, 8],
        tolerance: Rounding(1e-5),
        launch: |inputs, y| forth::matvec(ROWS as i32, &inputs[0], &inputs[1], y),
    }
}

fn random(len: usize, low: f32, high: f32) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(fastrand::u64(..));
    (0..len).map(|_| low + (high - low) * rng.f32()).collect()
}
