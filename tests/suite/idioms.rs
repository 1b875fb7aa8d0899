//! Kernels as people write them, for which the optimiser has a trick: the fastest entry shows the
//! trick, and gives the result that plain Rust does.

use fastrand::Rng;
use warpforth::{Device, bf16, f16};

use crate::support::{Outcome, Suite, TestKernel, compile};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices:
        halves_move_eight_at_a_time,
        signed_bytes_move_eight_at_a_time,
        a_padded_convolution_loads_each_row_once,
        a_binary_search_needs_no_check,
    );
}

/// Enough indices for several blocks, and some left over.
const LENGTH: usize = 5003;

fn halves_move_eight_at_a_time(device: &Device) -> Outcome {
    let kernel = compile(
        "\\! kernel add\n\\! param X f16[N] in\n\\! param Y bf16[N] in\n\\! param Z f16[N] out
         \\! threads N
         X GLOBAL-ID TH@  Y GLOBAL-ID TH@  F+  Z GLOBAL-ID TH!",
    );
    assert_eq!(count(&kernel, "ld.global.nc.v4.u32"), 2);
    assert_eq!(count(&kernel, "st.global.v4.u32"), 1);
    // Every sum is exact, so no device's rounding matters.
    let x = numbers(1, LENGTH, |n| f16::from_f32(n as f32 / 4.0));
    let y = numbers(2, LENGTH, |n| bf16::from_f32(n as f32));
    let mut z = vec![f16::ZERO; LENGTH];
    kernel
        .call(args![&x, &y, &mut z])
        .__only_entry(0)
        .launch(device)?;
    for i in 0..LENGTH {
        assert_eq!(z[i].to_f32(), x[i].to_f32() + y[i].to_f32(), "at {i}");
    }
    Ok(())
}

fn signed_bytes_move_eight_at_a_time(device: &Device) -> Outcome {
    let kernel = compile(
        "\\! kernel third\n\\! param X i8[N]\n\\! threads N
         X GLOBAL-ID TH@ 3 /  X GLOBAL-ID TH!",
    );
    assert_eq!(count(&kernel, "ld.global.v2.u32"), 1);
    let mut x = numbers(3, LENGTH, |n| n as i8);
    let expected: Vec<i8> = x.iter().map(|n| n / 3).collect();
    kernel.call(args![&mut x]).__only_entry(0).launch(device)?;
    assert_eq!(x, expected);
    Ok(())
}

fn a_padded_convolution_loads_each_row_once(device: &Device) -> Outcome {
    let kernel = compile(
        "\\! kernel blur\n\\! param W i32\n\\! param H i32\n\\! param OLD i32[H,W] in
         \\! param NEW i32[H,W] out\n\\! threads W,H
         0  3 0 DO  3 0 DO
           GLOBAL-Y J + 1-  GLOBAL-X I + 1- { y x -- }
           y 0 H WITHIN  x 0 W WITHIN  AND IF  OLD y x AT@  J 3 * I + 1+ *  +  THEN
         LOOP LOOP  NEW GLOBAL-Y GLOBAL-X AT!",
    );
    assert_eq!(count(&kernel, "ld.global.nc.v4.s32"), 3);
    let (width, height) = (132, 11);
    let old = numbers(4, (width * height) as usize, |n| n);
    let at = |y: i32, x: i32| match (0..height).contains(&y) && (0..width).contains(&x) {
        true => old[(y * width + x) as usize],
        false => 0,
    };
    let blurred = |i: i32| -> i32 {
        let tap = |k: i32| at(i / width + k / 3 - 1, i % width + k % 3 - 1) * (k + 1);
        (0..9).map(tap).sum()
    };
    let mut new = vec![0; old.len()];
    kernel
        .call(args![width, height, &old, &mut new])
        .__only_entry(0)
        .launch(device)?;
    assert_eq!(new, (0..width * height).map(blurred).collect::<Vec<_>>());
    Ok(())
}

fn a_binary_search_needs_no_check(device: &Device) -> Outcome {
    let kernel = compile(
        "\\! kernel rank\n\\! param SORTED i32[M] in\n\\! param KEYS i32[N]\n\\! threads N
         KEYS GLOBAL-ID TH@  0 M { key low high -- }
         BEGIN  low high <  WHILE
           low high + 2/ { middle -- }
           SORTED middle TH@ key < IF  middle 1+ TO low  ELSE  middle TO high  THEN
         REPEAT  low KEYS GLOBAL-ID TH!",
    );
    // A check claims the fault's slot with an atomic.
    assert_eq!(count(&kernel, "atom."), 0);
    let mut sorted = numbers(5, 77, |n| n / 2);
    sorted.sort_unstable();
    let mut keys = numbers(6, 300, |n| n);
    let rank = |key: &i32| sorted.partition_point(|other| other < key) as i32;
    let expected: Vec<i32> = keys.iter().map(rank).collect();
    kernel
        .call(args![&sorted, &mut keys])
        .__only_entry(0)
        .launch(device)?;
    assert_eq!(keys, expected);
    Ok(())
}

/// Random elements, each made from a number from -128 to 127.
fn numbers<T>(seed: u64, length: usize, element: fn(i32) -> T) -> Vec<T> {
    let mut random = Rng::with_seed(seed);
    (0..length)
        .map(|_| element(random.usize(..256) as i32 - 128))
        .collect()
}

/// How often some text stands in the first entry, which is the fastest.
fn count(kernel: &TestKernel, text: &str) -> usize {
    let fastest = &kernel.info.entries[0];
    assert!(fastest.safe, "`{}` is unchecked", fastest.symbol);
    let opening = format!("{}(", fastest.symbol);
    let mut entries = kernel.ptx.split(".entry ");
    let code = entries.find(|code| code.starts_with(&opening)).unwrap();
    code.matches(text).count()
}
