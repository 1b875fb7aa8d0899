//! Trees of integer operations that become one PTX instruction, against Rust's own.

use fastrand::Rng;
use warpforth::Device;

use crate::support::{Outcome, Suite, compile};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices: idioms_keep_their_values);
    tests!(suite.test: a_load_that_reaches_an_address_through_ptx_is_made_once);
}

const WORDS: &str = "
    : low32  $FFFFFFFF AND ;
    : rotl32 { x n -- u }  x n LSHIFT  x 32 n - RSHIFT OR low32 ;
    : rotr32 { x n -- u }  x n RSHIFT  x 32 n - LSHIFT OR low32 ;
    : rotl { x n -- u }  x n LSHIFT  x 64 n - RSHIFT OR ;
    : byte { x n -- u }  x n 8 * RSHIFT 255 AND ;
    : signed-byte { x n -- n }  x 56 n 8 * - LSHIFT 56 ARSHIFT ;
    : reversed { x count -- u }
      0  count 0 UNROLLED DO  x I byte  count 1- I - 8 * LSHIFT OR  LOOP ;
    : dot { x y of-x -- n }
      0  4 0 UNROLLED DO  x I of-x EXECUTE  y I signed-byte * +  LOOP ;";

/// Forth on the cells `x` and `y`, the instruction that it must become, and what it gives.
type Idiom = (&'static str, &'static str, fn(u64, u64) -> u64);

const IDIOMS: [Idiom; 16] = [
    ("x low32 7 rotr32", "shf.l", |x, _| {
        (x as u32).rotate_right(7).into()
    }),
    ("x 5 * 9 + low32 13 rotl32", "shf.l", |x, _| {
        (x as u32)
            .wrapping_mul(5)
            .wrapping_add(9)
            .rotate_left(13)
            .into()
    }),
    ("x low32  y 31 AND rotl32", "shf.l", |x, y| {
        (x as u32).rotate_left(y as u32).into()
    }),
    ("x low32  y 31 AND rotr32", "shf.r", |x, y| {
        (x as u32).rotate_right(y as u32).into()
    }),
    ("x 5 * 9 + 7 rotl", "shf.l", |x, _| {
        x.wrapping_mul(5).wrapping_add(9).rotate_left(7)
    }),
    ("x 45 rotl  y 32 rotl XOR", "shf.l", |x, y| {
        x.rotate_left(45) ^ y.rotate_left(32)
    }),
    ("x 20 LSHIFT  y 44 RSHIFT OR", "shf.l", |x, y| {
        x << 20 | y >> 44
    }),
    ("x low32 4 reversed low32", "prmt", |x, _| {
        (x as u32).swap_bytes().into()
    }),
    ("x 8 reversed", "prmt", |x, _| x.swap_bytes()),
    ("x 1 signed-byte", "prmt", |x, _| (x >> 8) as i8 as u64),
    ("x 48 LSHIFT 48 ARSHIFT", "prmt", |x, _| x as i16 as u64),
    ("x y ' signed-byte dot low32", "dp4a.s32.s32", |x, y| {
        dot(x, y, |byte| (byte as i8).into())
    }),
    ("x low32 y ' byte dot low32", "dp4a", |x, y| {
        dot(x, y, i32::from)
    }),
    ("7  x y + y U<  -", "addc", |x, y| {
        7 + u64::from(x.overflowing_add(y).1)
    }),
    ("x  x y U<  +", "subc", |x, y| {
        x.wrapping_sub((x < y).into())
    }),
    ("y  x y U< 1 AND  -", "subc", |x, y| {
        y.wrapping_sub((x < y).into())
    }),
];

fn dot(x: u64, y: u64, extend: fn(u8) -> i32) -> u64 {
    let product = |at: usize| extend(x.to_le_bytes()[at]) * i32::from(y.to_le_bytes()[at] as i8);
    ((0..4).map(product).sum::<i32>() as u32).into()
}

fn idioms_keep_their_values(device: &Device) -> Outcome {
    let edges = [0, 1, 32, 0x8080_8080, 1 << 63, u64::MAX];
    let mut random = Rng::with_seed(1);
    let mut pairs: Vec<[u64; 2]> = edges.iter().flat_map(|&x| edges.map(|y| [x, y])).collect();
    pairs.resize_with(100, || [random.u64(..), random.u64(..)]);
    for (forth, instruction, expected) in IDIOMS {
        let kernel = compile(&format!(
            "{WORDS}\n\\! kernel k\n\\! param IN u64[100,2] in\n\\! param OUT u64[100] out
             \\! block 100\n\\! grid 1
             IN TID-X 2* TH2@ {{ x y -- }}  {forth}  OUT TID-X TH!"
        ));
        assert!(kernel.ptx.contains(instruction), "{forth}\n{}", kernel.ptx);
        let mut results = [0_u64; 100];
        (kernel.call(args![pairs.as_flattened(), &mut results])).launch(device)?;
        for (&[x, y], result) in pairs.iter().zip(results) {
            assert_eq!(result, expected(x, y), "{forth} of {x:#x} and {y:#x}");
        }
    }
    Ok(())
}

/// The assembler may repeat a weak load, and a racing store could then change an index after its
/// check.
fn a_load_that_reaches_an_address_through_ptx_is_made_once() -> Outcome {
    let is_pinned = |use_of_it: &str| {
        let kernel = compile(&format!(
            "\\! kernel k\n\\! param X u32[256]\n\\! grid 1\nX 0 TH@ BREV32 255 AND {use_of_it} TH!"
        ));
        kernel.ptx.contains("ld.relaxed.cta")
    };
    assert!(is_pinned("1 X ROT"));
    assert!(!is_pinned("X 1"));
    Ok(())
}
