//! How the work is divided on a device.

use warpforth::{Device, DeviceKind};

/// A device, and the choices that suit it. It is public so that tests can make the others.
#[derive(Clone, Copy, Debug)]
pub struct Plan<'a> {
    /// Where the kernels run.
    pub device: &'a Device,
    /// Whether to use the kernels of `cpu/`, which give each core a long run of plain code.
    pub is_for_cpu: bool,
    /// Whether a warp's vote is sure to be one instruction. Vulkan may have to emulate it.
    pub has_fast_votes: bool,
    /// How often a thread looks for an earlier tile's total before it works that out for itself.
    pub patience: i32,
    /// The most keys that one launch of a GPU's sort takes: a multiple of every tile, below 2³⁰.
    pub portion: usize,
    /// The most rows that one launch of a product takes.
    pub band: usize,
}

impl<'a> Plan<'a> {
    /// The interpreter gets a GPU's kernels, since it runs a warp at a time.
    pub fn new(device: &'a Device) -> Self {
        Self {
            device,
            is_for_cpu: device.kind() == DeviceKind::Native,
            has_fast_votes: device.kind() != DeviceKind::Vulkan,
            // About as long as the working out would take.
            patience: 1024,
            portion: 1 << 28,
            // A grid is at most 65,535 blocks high, and no tile is lower than 64.
            band: 65_535 * 64,
        }
    }
}

/// An array divided among blocks of eight warps, for the kernels that include `spans.forth`.
///
/// It is the same on every device, and so is the order in which floats are added.
#[derive(Clone, Copy, Debug)]
pub struct Spans {
    /// The elements of each warp.
    pub span: i64,
    pub blocks: usize,
}

impl Spans {
    /// About as many as a large GPU runs at once.
    const MOST_BLOCKS: usize = 1024;

    /// A warp reads 256 elements at a time.
    const STEP: usize = 256;

    pub fn of(len: usize) -> Self {
        Self::with_least(len, Self::STEP)
    }

    /// With at least `least` elements for each warp.
    pub fn with_least(len: usize, least: usize) -> Self {
        let span = len.div_ceil(8 * Self::MOST_BLOCKS).max(least);
        let span = span.next_multiple_of(Self::STEP);
        Self {
            span: span as i64,
            blocks: len.div_ceil(8 * span),
        }
    }

    /// The elements of each block.
    pub fn chunk(self) -> i64 {
        8 * self.span
    }
}
