//! A matrix of 4-bit weights, in GGUF's Q4_0 blocks, times a vector.
//!
//! The block is an ordinary Rust type, as a model's loader would have it. The kernel restates its
//! fields, and the build fails if the two layouts differ.

use warpforth::bytemuck::{Pod, Zeroable};
use warpforth::{Device, Result, f16, forth_kernel};

/// 32 weights in 18 bytes. Each is `d` times its nibble less 8.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[bytemuck(crate = "warpforth::bytemuck")]
#[repr(C)]
pub struct BlockQ4 {
    /// The scale.
    pub d: f16,
    /// The low nibbles are the first 16 weights, and the high ones the rest.
    pub qs: [u8; 16],
}

forth_kernel! {
    #[bind(BlockQ4)]
    struct Block { d: f16, qs: [u8; 16] }

    /// A warp for each row, whose lanes take turns at its blocks.
    #[block(32)]
    #[grid(rows)]
    fn product(weights: &[[Block; blocks]; rows], x: &[[f32; 32]; blocks], #[out] y: &mut [f32; rows]) {
        : weighted ( nibble r -- r )  SWAP 8 - S>F F* ;
        : block-dot { block inputs -- r }
            0.0  16 0 DO
                block .qs I TH@ { pair -- }
                pair 15 AND    inputs I TH@       weighted F+
                pair 4 RSHIFT  inputs I 16 + TH@  weighted F+
            LOOP
            block .d@ F* ;

        0.0  blocks LANE-ID +DO  weights BID-X I AT  x I SUBARRAY  block-dot F+  32 +LOOP
        WARP-FSUM
        LANE-ID 0= IF  y BID-X TH!  ELSE  DROP  THEN
    }
}

/// Rounds each 32 weights to a block, whose largest weight is kept best.
pub fn quantise(weights: &[f32]) -> Vec<BlockQ4> {
    let block = |weights: &[f32; 32]| {
        let largest = weights.iter().max_by(|a, b| a.abs().total_cmp(&b.abs()));
        let d = largest.map_or(0.0, |largest| largest / -8.0);
        let nibble = |index: usize| (weights[index] / d + 8.5).clamp(0.0, 15.0) as u8;
        BlockQ4 {
            d: f16::from_f32(d),
            qs: std::array::from_fn(|index| nibble(index) | nibble(index + 16) << 4),
        }
    };
    weights.as_chunks().0.iter().map(block).collect()
}

/// The product of a row-major matrix and `x`, whose length is a multiple of 32.
pub fn multiply(device: &Device, weights: &[BlockQ4], rows: usize, x: &[f32]) -> Result<Vec<f32>> {
    let mut y = vec![0.0; rows];
    product(weights, x, &mut y).launch(device)?;
    Ok(y)
}

/// Compares the product with that of the weights before they were rounded.
pub fn main() -> Result<()> {
    let (rows, columns) = (4, 256);
    let weights: Vec<f32> = (0..rows * columns).map(|at| (at as f32).sin()).collect();
    let x = &weights[..columns];
    let y = multiply(&Device::best()?, &quantise(&weights), rows, x)?;
    for (row, y) in weights.chunks(columns).zip(y) {
        let exact: f32 = row.iter().zip(x).map(|(weight, x)| weight * x).sum();
        println!("{y:8.2} for {exact:8.2}");
    }
    Ok(())
}
