//! Arrays with several axes, their extents and strides, and shared arrays that a launch sizes.

use warpforth::{Device, Tensor};

use super::assert_fails;
use crate::support::{Outcome, Suite, compile, compile_at};

pub fn register(suite: &mut Suite) {
    tests!(suite.at_both_levels: threads_have_three_axes);
    tests!(suite.on_devices:
        rows_and_shapes_bind_extents,
        every_axis_is_checked,
        a_strided_array_keeps_its_gaps,
    );
    tests!(suite.on_devices_and_mock: a_launch_sizes_shared_arrays);
    tests!(suite.on_cpu: a_view_that_a_parameter_cannot_take_is_refused);
    #[cfg(feature = "ndarray")]
    tests!(suite.on_devices: any_ndarray_view_is_read_and_written);
}

fn threads_have_three_axes(device: &Device, level: u8) -> Outcome {
    let kernel = compile_at(
        level,
        r"\! kernel number
        \! param x i64[d,h,w] out
        \! param count i64 reduce +
        \! threads w,h,d
        GLOBAL-ID  x GLOBAL-Z GLOBAL-Y GLOBAL-X AT3!  1 +TO count",
    );
    for shape in [[3, 9, 35], [70, 1, 2], [1, 1, 1], [0, 4, 4]] {
        let length: usize = shape.iter().product();
        let (mut x, mut count) = (vec![-1_i64; length], 0_i64);
        kernel
            .call(args![&mut Tensor::new(&mut x, &shape)?, &mut count])
            .launch(device)?;
        assert_eq!((x, count), ((0..length as i64).collect(), length as i64));
    }
    Ok(())
}

fn rows_and_shapes_bind_extents(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel measure
        \! param points f32[n,3] in
        \! param weights f32[m,n] in
        \! param sizes i64[2] out
        \! threads 1
        n m sizes 0 TH2!  points weights 2DROP",
    );
    let mut sizes = [0_i64; 2];
    let (rows, flat) = (vec![[0_f32; 3]; 4], [0_f32; 20]);
    kernel
        .call(args![&rows, &flat, &mut sizes])
        .launch(device)?;
    assert_eq!(sizes, [4, 5]);
    let shaped = Tensor::new(&flat, &[10, 2])?;
    kernel
        .call(args![&flat[..6], &shaped, &mut sizes])
        .launch(device)?;
    assert_eq!(sizes, [2, 10]);

    let mismatched = kernel
        .call(args![&rows, &shaped, &mut sizes])
        .launch(device);
    assert_fails(
        mismatched,
        "`points` has 12 elements, but `f32[n,3]` needs 6",
    );
    let ragged = kernel
        .call(args![&flat[..7], &flat, &mut sizes])
        .launch(device);
    assert_fails(ragged, "`points` has 7 elements");
    Ok(())
}

fn every_axis_is_checked(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel pick
        \! param x i32[2,3,2,4,5] in
        \! param at i32[5] in
        \! param found i32[1] out
        \! threads 1
        x at 0 TH@ SUBARRAY  5 1 DO at I TH@ LOOP  AT4@  found 0 TH!",
    );
    let (x, mut found) = (Vec::from_iter(0..240_i32), [0]);
    kernel
        .call(args![&x, &[1, 2, 0, 3, 4], &mut found])
        .launch(device)?;
    assert_eq!(found, [120 + 80 + 15 + 4]);
    for (axis, extent) in [2, 3, 2, 4, 5].into_iter().enumerate() {
        let mut at = [0; 5];
        at[axis] = extent;
        let outside = kernel.call(args![&x, &at, &mut found]).launch(device);
        assert_fails(
            outside,
            &format!("outside an axis of `x`: index {extent} of {extent}"),
        );
    }
    Ok(())
}

fn a_strided_array_keeps_its_gaps(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel poke
        \! param x i32[n] out strided
        \! param at i32
        \! param bytes i32
        \! threads 1
        7 x at TH bytes + I32!",
    );
    let (mut host, mut buffer) = ([1; 5], device.copyin(&[1; 5])?);
    let mut odd = Tensor::strided(&mut host, 3, &[2], &[-2])?;
    assert_fails(
        kernel.call(args![&mut odd, 1, 4]).launch(device),
        "past the end of `x`",
    );
    assert_fails(
        kernel.call(args![&mut odd, 2, 0]).launch(device),
        "index 2 of 2",
    );
    kernel.call(args![&mut odd, 1, 0]).launch(device)?;
    assert_eq!(host, [1, 7, 1, 0, 1]);
    let mut odd = Tensor::strided(&mut buffer, 3, &[2], &[-2])?;
    kernel.call(args![&mut odd, 0, 0]).enqueue(device)?;
    assert_eq!(buffer.to_vec()?, [1, 1, 1, 7, 1]);

    // An address that has lost its array finds no part of this one.
    let kernel = compile(
        r"\! kernel lose
        \! param x i32[n] strided
        \! param kept i64[2]
        \! threads 1
        x 0 TH kept !  7 kept kept 1 TH@ TH@ 4 + I32!",
    );
    let mut even = Tensor::strided(&mut host, 0, &[3], &[2])?;
    let lost = kernel
        .call(args![&mut even, &mut [0_i64; 2]])
        .launch(device);
    assert!(matches!(lost, Err(warpforth::Error::Fault(_))), "{lost:?}");
    assert_eq!(host, [1, 7, 1, 0, 1]);
    Ok(())
}

fn a_view_that_a_parameter_cannot_take_is_refused(device: &Device) -> Outcome {
    let clear = |clause: &str| {
        compile(&format!(
            "\\! kernel clear\n\\! param x i32[h,w] {clause}\n\\! threads 1\n0 x 0 0 AT!"
        ))
    };
    let (plain, strided, mut x) = (clear(""), clear("strided"), device.create::<i32>(6)?);
    let mut transposed = Tensor::strided(&mut x, 0, &[3, 2], &[1, 3])?;
    assert_fails(
        plain.call(args![&mut transposed]).launch(device),
        "declare it `strided`",
    );
    assert_fails(
        device.present(&transposed, |_| Ok(())),
        "not in row-major order",
    );
    let mut repeated = Tensor::strided(&mut x, 0, &[3, 2], &[0, 1])?;
    assert_fails(
        strided.call(args![&mut repeated]).launch(device),
        "two elements in one place",
    );
    assert_fails(
        plain.call(args![&mut x]).launch(device),
        "has a length but no shape: make `h` a parameter, or pass a `Tensor`",
    );
    assert_fails(
        Tensor::strided(&x, 1, &[3, 2], &[2, 1]),
        "does not fit in 6 elements",
    );
    assert_fails(Tensor::strided(&x, 1, &[2], &[isize::MIN]), "does not fit");
    assert_fails(Tensor::new(&x, &[4, 2]), "cannot have the shape");
    Ok(())
}

#[cfg(feature = "ndarray")]
fn any_ndarray_view_is_read_and_written(device: &Device) -> Outcome {
    use warpforth::ndarray::{Array2, s};
    for clause in ["", "strided"] {
        let kernel = compile(&format!(
            r"\! kernel add
            \! param x i32[h,w] in {clause}
            \! param y i32[h,w] {clause}
            \! threads w,h
            x GLOBAL-Y GLOBAL-X AT@  y GLOBAL-Y GLOBAL-X AT 0 TH+!"
        ));
        let mut actual =
            Array2::from_shape_fn((6, 12), |(row, column)| (row * 100 + column) as i32);
        let (mut expected, other) = (actual.clone(), actual.clone());
        // The two views are interleaved in one allocation.
        let halves = (s![.., ..;2], s![..;-1, 1..;2]);
        let (x, mut y) = actual.multi_slice_mut(halves);
        kernel.call(args![&x.t(), &mut y]).launch(device)?;
        let (x, mut y) = expected.multi_slice_mut(halves);
        y += &x.t();
        assert_eq!(actual, expected);

        kernel
            .call(args![&other.t(), &mut actual.view_mut().reversed_axes()])
            .launch(device)?;
        assert_eq!(actual, expected + &other);
        let crossed = kernel.call(args![&other.t(), &mut actual]).launch(device);
        assert_fails(crossed, "`h` is 6 in `y`, but 12 in `x`");
        let packed = device.present(&other.t(), |view| view.to_vec())?;
        assert_eq!(packed, Vec::from_iter(other.t().iter().copied()));
    }
    Ok(())
}

fn a_launch_sizes_shared_arrays(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel mirror
        \! param x i32[n]
        \! param last i32
        \! param total i64 reduce +
        \! shared marks u8[n+1]
        \! shared first i32
        \! shared tile i32[2,n]
        \! block 32
        \! grid 1
        TID-X 0= IF  x 0 TH@ first 0 TH!  1 marks last TH!  THEN
        n TID-X +DO  x I TH@ tile 1 I AT!  2 marks I TH!  32 +LOOP
        1 BLOCK-SUM +TO total  BARRIER
        n TID-X +DO  tile 1 n 1- I - AT@  marks I TH@ *  first 0 TH@ +  x I TH!  32 +LOOP",
    );
    for length in [1, 33, 1001] {
        let (mut x, mut total) = (Vec::from_iter(5..5 + length), 0_i64);
        let expected = Vec::from_iter(x.iter().rev().map(|each| 2 * each + 5));
        kernel
            .call(args![&mut x, length, &mut total])
            .launch(device)?;
        assert_eq!((x, total), (expected, 32 * 32));
    }
    let mirror = |length, last: i32| {
        kernel
            .call(args![&mut vec![0; length], last, &mut 0_i64])
            .launch(device)
    };
    assert_fails(mirror(3, 4), "past the end of `marks`: element 4 of 4");
    assert_fails(mirror(1 << 16, 0), "bytes of shared memory");
    Ok(())
}
