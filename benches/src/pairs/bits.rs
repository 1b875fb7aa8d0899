//! Everyday kernels that work on bits, bytes and carries.

use warpforth::f16;

use super::common::{BLOCK, WORDS, dimensions, one_thread_each, per_stored, per_trip};
use crate::case::{Argument, Arrays, Case};
use crate::pair::{Forth, Pair, Twin};

pub fn sha256() -> Pair {
    Pair {
        name: "sha256".into(),
        forth: Forth::file("everyday/sha256.forth"),
        twins: vec![Twin::new("sha256.cu", "sha256", one_thread_each, BLOCK)],
        yardstick: None,
        on_vulkan: false,
        case: |size| {
            let [n, blocks] = dimensions(size);
            let arguments = [
                Argument::size(n),
                Argument::size(blocks),
                Argument::input::<u32>(n * blocks * 16, 0.0..WORDS),
                Argument::output::<u32>(n * 8),
            ];
            let (rounds, start) = (root_fractions(f64::cbrt), root_fractions(f64::sqrt));
            Case::new(arguments, move |arrays, i| {
                let message = &arrays[0].as_chunks().0[i / 8 * blocks..][..blocks];
                let absorb = |state, block| compress(state, block, &rounds);
                message.iter().fold(start, absorb)[i % 8].into()
            })
        },
        full: &[1 << 20, 2],
        small: &[&[256, 2], &[5, 1]],
        hot: per_trip(&["LDG"], 64, "block"),
    }
}

/// SHA-256's constants: the first 32 bits after the point of a root of each of the first primes.
fn root_fractions<const N: usize>(root: fn(f64) -> f64) -> [u32; N] {
    let mut primes = (2_u32..).filter(|&n| (2..n).all(|factor| n % factor != 0));
    [(); N].map(|()| (root(primes.next().map_or(0.0, f64::from)).fract() * WORDS) as u32)
}

fn compress(state: [u32; 8], block: &[f64; 16], rounds: &[u32; 64]) -> [u32; 8] {
    let sum = |terms: &[u32]| {
        terms
            .iter()
            .fold(0, |sum: u32, &term| sum.wrapping_add(term))
    };
    let mix = |x: u32, counts: &[u32]| counts.iter().fold(0, |mix, &n| mix ^ x.rotate_right(n));
    let mut w = block.map(|word| (word as u32).swap_bytes()).to_vec();
    for t in 16..64 {
        let (x, y) = (w[t - 15], w[t - 2]);
        w.push(sum(&[
            w[t - 16],
            mix(x, &[7, 18]) ^ x >> 3,
            w[t - 7],
            mix(y, &[17, 19]) ^ y >> 10,
        ]));
    }
    let last = (0..64).fold(state, |[a, b, c, d, e, f, g, h], t| {
        let first = sum(&[h, mix(e, &[6, 11, 25]), e & f ^ !e & g, rounds[t], w[t]]);
        let second = sum(&[mix(a, &[2, 13, 22]), a & b ^ a & c ^ b & c]);
        [sum(&[first, second]), a, b, c, sum(&[d, first]), e, f, g]
    });
    std::array::from_fn(|i| sum(&[state[i], last[i]]))
}

pub fn mont256() -> Pair {
    Pair {
        name: "mont256".into(),
        forth: Forth::file("everyday/mont256.forth"),
        twins: vec![Twin::new("mont256.cu", "mont256", one_thread_each, BLOCK)],
        yardstick: None,
        on_vulkan: false,
        case: |size| {
            let [n] = dimensions(size);
            let residues = Argument::made::<u64>(4 * n, move |_, random| {
                let digit = |i| {
                    random
                        .u32(..if i % 8 == 7 { MODULUS[7] } else { u32::MAX })
                        .into()
                };
                (0..8 * n).map(digit).collect()
            });
            let product = Argument::output::<u64>(4 * n);
            let arguments = [Argument::size(n), residues.clone(), residues, product];
            Case::new(arguments, |arrays, i| {
                let [a, b] =
                    [0, 1].map(|array| arrays[array].as_chunks().0[i / 8].map(|x| x as u32));
                montgomery_product(a, b)[i % 8].into()
            })
        },
        full: &[1 << 22],
        small: &[&[256], &[5]],
        hot: per_stored(32, "product"),
    }
}

/// BN254's, the lowest digit first.
const MODULUS: [u32; 8] = [
    0xd87c_fd47,
    0x3c20_8c16,
    0x6871_ca8d,
    0x9781_6a91,
    0x8181_585d,
    0xb850_45b6,
    0xe131_a029,
    0x3064_4e72,
];

/// `a * b / 2^256`, a bit at a time. No sum needs more than 256 bits.
fn montgomery_product(a: [u32; 8], b: [u32; 8]) -> [u32; 8] {
    let add = |x: [u32; 8], y: [u32; 8], times: i64| {
        let mut carry = 0;
        std::array::from_fn(|i| {
            carry = (carry >> 32) + i64::from(x[i]) + times * i64::from(y[i]);
            carry as u32
        })
    };
    let mut total = [0; 8];
    for bit in 0..256 {
        total = add(total, b, (a[bit / 32] >> (bit % 32) & 1).into());
        total = add(total, MODULUS, (total[0] & 1).into());
        total = std::array::from_fn(|i| total[i] >> 1 | total.get(i + 1).map_or(0, |up| up << 31));
    }
    let is_reduced = total.iter().rev().lt(MODULUS.iter().rev());
    add(total, MODULUS, if is_reduced { 0 } else { -1 })
}

/// Bytes in a block of 32 weights: an f16 scale, and a nibble for each.
const Q4_BYTES: usize = 18;

pub fn q4_dot() -> Pair {
    let grid = |size: &[usize]| [size[0], 1, 1];
    Pair {
        name: "q4-dot".into(),
        forth: Forth::file("everyday/q4_dot.forth"),
        twins: vec![Twin::new("q4_dot.cu", "q4_dot", grid, [32, 1, 1])],
        yardstick: None,
        on_vulkan: false,
        case: |size| {
            let [rows, blocks] = dimensions(size);
            let bytes = rows * blocks * Q4_BYTES;
            let weights = Argument::made::<u8>(bytes, move |_, random| {
                // A scale's upper byte keeps it below 1.
                let byte = |i| {
                    random
                        .u8(..=if i % Q4_BYTES == 1 { 0x3b } else { 0xff })
                        .into()
                };
                (0..bytes).map(byte).collect()
            });
            let arguments = [
                Argument::size(rows),
                Argument::size(blocks),
                weights,
                Argument::input::<i32>(8 * blocks, -WORDS / 2.0..WORDS / 2.0),
                Argument::input::<f32>(2 * blocks, 0.5..1.0),
                Argument::output::<f32>(rows),
            ];
            let case = Case::new(arguments, move |arrays, row| {
                (0..blocks)
                    .map(|block| q4_block(arrays, row * blocks + block, block))
                    .sum()
            });
            case.within(1e-5)
        },
        full: &[1 << 14, 128],
        small: &[&[4, 128], &[3, 5]],
        hot: per_trip(&["I2FP", "I2F"], 1, "half a block"),
    }
}

fn q4_block(arrays: &Arrays, block: usize, column: usize) -> f64 {
    let bytes = arrays[0].as_chunks::<Q4_BYTES>().0[block].map(|byte| byte as u8);
    let input = |i: usize| (arrays[1][8 * column + i / 4] as i32).to_le_bytes()[i % 4] as i8;
    let weight = |i: usize| bytes[2 + i % 16] >> (i / 16 * 4) & 15;
    let dot: f64 = (0..32)
        .map(|i| f64::from(weight(i)) * f64::from(input(i)))
        .sum();
    let [scale, sum] = arrays[2].as_chunks().0[column];
    f16::from_le_bytes([bytes[0], bytes[1]]).to_f64() * (dot * scale - 8.0 * sum)
}
