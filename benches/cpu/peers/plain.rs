//! Each kernel as one would write it in plain, safe, single-threaded Rust.

use std::slice;

fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y += a * x);
}

fn blocksum(x: &[f32], sums: &mut [f32]) {
    for (sum, x) in sums.iter_mut().zip(x.chunks_exact(1024)) {
        *sum = x.iter().sum();
    }
}

fn softmax(x: &[f32], y: &mut [f32]) {
    for (x, y) in x.chunks_exact(1024).zip(y.chunks_exact_mut(1024)) {
        let peak = x.iter().copied().fold(f32::MIN, f32::max);
        y.iter_mut().zip(x).for_each(|(y, x)| *y = (x - peak).exp());
        let scale = 1.0 / y.iter().sum::<f32>();
        y.iter_mut().for_each(|y| *y *= scale);
    }
}

fn stencil(w: usize, h: usize, rate: f32, old: &[f32], new: &mut [f32]) {
    let row = |y: usize| &old[y * w..][..w];
    let step = |n: f32, s: f32, w: f32, c: f32, e: f32| (n + s + (w + e) - 4.0 * c) * rate + c;
    for (y, new) in new.chunks_exact_mut(w).enumerate() {
        let (north, south) = (row(y.saturating_sub(1)), row((y + 1).min(h - 1)));
        let here = row(y);
        let around = north[1..].iter().zip(&south[1..]).zip(here.windows(3));
        for (new, ((&n, &s), c)) in new[1..].iter_mut().zip(around) {
            *new = step(n, s, c[0], c[1], c[2]);
        }
        let z = w - 1;
        new[0] = step(north[0], south[0], here[0], here[0], here[1]);
        new[z] = step(north[z], south[z], here[z - 1], here[z], here[z]);
    }
}

fn mandelbrot(w: usize, limit: i32, pitch: f64, steps: &mut [i32]) {
    for (row, steps) in steps.chunks_exact_mut(w).enumerate() {
        for (column, steps) in steps.iter_mut().enumerate() {
            let (cx, cy) = (column as f64 * pitch - 2.0, row as f64 * pitch - 1.5);
            let (mut x, mut y, mut n) = (0.0, 0.0, 0);
            while n < limit && x * x + y * y <= 4.0 {
                (x, y, n) = (x * x - y * y + cx, (x + x) * y + cy, n + 1);
            }
            *steps = n;
        }
    }
}

fn nbody(bodies: &[[f32; 4]], pulls: &mut [[f32; 4]]) {
    for (me, pull) in bodies.iter().zip(pulls) {
        let mut a = [0.0; 4];
        for b in bodies {
            let d = [b[0] - me[0], b[1] - me[1], b[2] - me[2]];
            let near = 1.0 / (0.01 + d[0] * d[0] + d[1] * d[1] + d[2] * d[2]).sqrt();
            let strength = near * near * (near * b[3]);
            (0..3).for_each(|k| a[k] += d[k] * strength);
        }
        *pull = a;
    }
}

fn histogram(data: &[u8], counts: &mut [u32; 256]) {
    data.iter().for_each(|&byte| counts[byte as usize] += 1);
}

fn sgemm(cols: usize, inner: usize, a: &[f32], b: &[f32], c: &mut [f32]) {
    for (a, c) in a.chunks_exact(inner).zip(c.chunks_exact_mut(cols)) {
        c.fill(0.0);
        for (&a, b) in a.iter().zip(b.chunks_exact(cols)) {
            saxpy(a, b, c);
        }
    }
}

fn matvec(m: &[f32], x: &[f32], y: &mut [f32]) {
    for (y, row) in y.iter_mut().zip(m.chunks_exact(768)) {
        *y = row.iter().zip(x).map(|(a, b)| a * b).sum();
    }
}

/// Gives each kernel the signature of `Entry` in `src/library.rs`.
macro_rules! export {
    ($($name:literal: |$scalars:pat_param, $a:pat_param, $b:pat_param, $out:pat_param| $body:expr;)*) => {$(
        const _: () = {
            #[unsafe(export_name = concat!("peer_", $name))]
            unsafe extern "C" fn entry(scalars: &[f64; 4], a: *const u8, b: *const u8, out: *mut u8) {
                let ($scalars, $a, $b, $out) = (*scalars, a, b, out);
                // SAFETY: the caller's arrays are distinct and aligned, and have the types and the
                // lengths that the Forth kernel declares.
                unsafe { $body }
            }
        };
    )*};
}

unsafe fn input<'a, T>(start: *const u8, len: f64) -> &'a [T] {
    // SAFETY: as in `export!`.
    unsafe { slice::from_raw_parts(start.cast(), len as usize) }
}

unsafe fn output<'a, T>(start: *mut u8, len: f64) -> &'a mut [T] {
    // SAFETY: as in `export!`.
    unsafe { slice::from_raw_parts_mut(start.cast(), len as usize) }
}

export! {
    "saxpy": |[n, a, ..], x, _, y| saxpy(a as f32, input(x, n), output(y, n));
    "sum": |[n, ..], x, _, total| *total.cast::<f32>() += input::<f32>(x, n).iter().sum::<f32>();
    "blocksum": |[n, ..], x, _, sums| blocksum(input(x, n * 1024.0), output(sums, n));
    "softmax": |[n, ..], x, _, y| softmax(input(x, n * 1024.0), output(y, n * 1024.0));
    "stencil": |[w, h, rate, _], old, _, new|
        stencil(w as usize, h as usize, rate as f32, input(old, w * h), output(new, w * h));
    "mandelbrot": |[w, h, limit, pitch], _, _, steps|
        mandelbrot(w as usize, limit as i32, pitch, output(steps, w * h));
    "nbody": |[n, ..], bodies, _, pulls| nbody(input(bodies, n), output(pulls, n));
    "histogram": |[n, ..], data, _, counts| histogram(input(data, n), &mut *counts.cast());
    "sgemm": |[m, n, k, _], a, b, c|
        sgemm(n as usize, k as usize, input(a, m * k), input(b, k * n), output(c, m * n));
    "matvec": |[n, ..], m, x, y| matvec(input(m, n * 768.0), input(x, 768.0), output(y, n));
}
