//! The 8-bit floats, and products of 8-bit elements.

use warpforth::{Device, bf16, f8e4m3, f8e5m2};

use super::*;

const GEMM_F8_TEXT: &str = include_str!("../../../examples/tensor/kernels/gemm_f8.forth");

pub fn register(suite: &mut Suite) {
    tests!(suite.test: the_formats_have_their_published_values);
    tests!(suite.on_devices: loads_and_stores_round_as_the_host_does);
    suite.on_native(
        "tensor::bytes::are_native",
        loads_and_stores_round_as_the_host_does,
    );
    on_both_paths(suite, "products_in_f8", products_in_f8);
    on_path(
        suite,
        "a_warp_multiplies_bytes",
        Path::Portable,
        a_warp_multiplies_bytes,
    );
}

/// From the OCP's specification of 8-bit floats.
fn the_formats_have_their_published_values() -> Outcome {
    let e4m3 = [0x01, 0x07, 0x08, 0x38, 0x7E, 0xFE].map(|bits| f8e4m3::from_bits(bits).to_f64());
    assert_eq!(
        e4m3,
        [1.0 / 512.0, 7.0 / 512.0, 1.0 / 64.0, 1.0, 448.0, -448.0]
    );
    assert!(f8e4m3::from_bits(0xFF).to_f32().is_nan());
    for bits in 0..=255 {
        let (own, half) = (
            f8e5m2::from_bits(bits).to_f64(),
            f16::from_bits(u16::from(bits) << 8),
        );
        assert!(own == half.to_f64() || own.is_nan() && half.is_nan());
    }
    let rounded = [17.0, 19.0, 17.01, 1e9, f64::NEG_INFINITY, 1.0 / 1024.0];
    assert_eq!(
        rounded.map(|x| f8e4m3::from_f64(x).to_f64()),
        [16.0, 20.0, 18.0, 448.0, -448.0, 0.0]
    );
    Ok(())
}

fn loads_and_stores_round_as_the_host_does(device: &Device) -> Outcome {
    // Every number of both formats, each tie between two, and the neighbours of those.
    let halves = (0..=u16::MAX)
        .step_by(64)
        .map(|bits| f16::from_bits(bits).to_f32());
    let inputs: Vec<f32> = halves
        .flat_map(|x| [x.next_down(), x, x.next_up()])
        .collect();
    for width in ["f32", "f64"] {
        let kernel = crate::support::compile(&format!(
            r"\! kernel convert
            \! param X f32[N] in
            \! param E4 f8e4m3[N] out
            \! param E5 f8e5m2[N] out
            \! param ALL4 f8e4m3[256] in
            \! param ALL5 f8e5m2[256] in
            \! param BACK f32[N,2] out
            \! float {width}
            \! threads N
            X GLOBAL-ID TH@ DUP  E4 GLOBAL-ID TH!  E5 GLOBAL-ID TH!
            ALL4 GLOBAL-ID 255 AND TH@  BACK GLOBAL-ID 0 AT!
            ALL5 GLOBAL-ID 255 AND TH@  BACK GLOBAL-ID 1 AT!"
        ));
        let count = inputs.len();
        let (mut e4, mut e5) = (
            vec![f8e4m3::default(); count],
            vec![f8e5m2::default(); count],
        );
        let all4: Vec<_> = (0..=255).map(f8e4m3::from_bits).collect();
        let all5: Vec<_> = (0..=255).map(f8e5m2::from_bits).collect();
        let mut back = vec![0_f32; 2 * count];
        kernel
            .call(args![&inputs, &mut e4, &mut e5, &all4, &all5, &mut back])
            .launch(device)?;
        for (index, &x) in inputs.iter().enumerate() {
            let expected = (f8e4m3::from_f32(x).to_bits(), f8e5m2::from_f32(x).to_bits());
            assert_eq!(
                (e4[index].to_bits(), e5[index].to_bits()),
                expected,
                "{x:e}"
            );
        }
        let expected = all4
            .iter()
            .zip(&all5)
            .flat_map(|(a, b)| [a.to_f32(), b.to_f32()]);
        for (loaded, expected) in back.iter().zip(expected) {
            assert!(
                *loaded == expected || loaded.is_nan() && expected.is_nan(),
                "{loaded} for {expected}"
            );
        }
    }
    Ok(())
}

fn products_in_f8(device: &Device) -> Outcome {
    let kernel = kernel(GEMM_F8_TEXT, &[]);
    for sizes @ [rows, cols, inner] in [[128, 128, 128], [130, 136, 272], [33, 65, 47]] {
        let [a, b] = [(1, rows), (2, cols)]
            .map(|(seed, count)| narrowed(&numbers(seed, count * inner), f8e4m3::from_f64));
        let mut c = vec![bf16::NAN; rows * cols];
        let launch = kernel.call(args![
            rows as i32,
            cols as i32,
            inner as i32,
            0.5_f32,
            &a,
            &b,
            &mut c
        ]);
        run(launch, device, inner > 0)?;
        let a: Vec<f64> = a.iter().map(|x| 0.5 * x.to_f64()).collect();
        let b: Vec<f64> = b.iter().map(|x| x.to_f64()).collect();
        assert_close(
            &c,
            &product(&a, &transposed(&b, inner), sizes),
            BF16.tolerance,
        );
    }
    Ok(())
}

/// The fragments are loaded by `LDMATRIX`, whose layout was recorded on a GPU.
fn a_warp_multiplies_bytes(device: &Device) -> Outcome {
    let text = r"
        \! kernel bytes
        \! param AB i8[24,32] in
        \! param C i32[16,8] out
        \! shared TILE i8[24,32]
        \! block 32
        \! grid 1
        24 0 DO  AB I LANE-ID AT@  TILE I LANE-ID AT!  LOOP  BARRIER
        TILE  LANE-ID 15 AND  LANE-ID 16 AND  AT LDMATRIX-X4
        TILE  LANE-ID 7 AND 16 +  LANE-ID 8 AND 2*  AT LDMATRIX-X2
        0 0 0 0 MMA-M16N8K32-S8
        C LANE-ID 2* 64 + TH2!  C LANE-ID 2* TH2!";
    let both: Vec<f64> = numbers(1, 24 * 32)
        .iter()
        .map(|x| (x * 127.0).round())
        .collect();
    let mut c = [0_i32; 128];
    kernel(text, &[])
        .call(args![&narrowed(&both, |x| x as i8), &mut c])
        .launch(device)?;
    let (a, b) = both.split_at(16 * 32);
    assert_close(&c, &product(a, &transposed(b, 32), [16, 8, 32]), 0.0);
    Ok(())
}
