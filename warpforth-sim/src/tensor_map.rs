//! The descriptor through which `cp.async.bulk.tensor` sees an array.

/// A tiled tensor map, as `cuTensorMapEncodeTiled` takes it: the innermost dimension is first.
///
/// Elements are not interleaved or skipped, and those outside the array read as zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TensorMap {
    /// The address of the first element.
    pub address: u64,
    /// The size of an element.
    pub element_bytes: u64,
    /// The elements along each dimension.
    pub sizes: Vec<u64>,
    /// The bytes from one index to the next, for each dimension but the first.
    pub strides: Vec<u64>,
    /// The elements that one copy covers along each dimension.
    pub box_sizes: Vec<u64>,
    /// 32, 64 or 128, or 0 for none.
    pub swizzle_bytes: u64,
}

const MAX_RANK: usize = 5;

/// Tells a map from other bytes.
const MAGIC: u64 = 0x746d_6170;

impl TensorMap {
    /// How many of a launch's `params` a map takes.
    pub const WORDS: usize = 16;

    /// The map as a kernel's parameter, or the rule that it breaks.
    pub fn encode(&self) -> Result<[u64; Self::WORDS], &'static str> {
        self.check()?;
        let rank = self.sizes.len();
        let mut words = [0; Self::WORDS];
        words[0] = MAGIC << 32 | self.swizzle_bytes << 16 | self.element_bytes << 8 | rank as u64;
        words[1] = self.address;
        words[2..][..rank].copy_from_slice(&self.sizes);
        words[7..][..rank].copy_from_slice(&self.box_sizes);
        words[12..][..rank - 1].copy_from_slice(&self.strides);
        Ok(words)
    }

    pub(crate) fn decode(words: &[u64; Self::WORDS]) -> Option<Self> {
        let rank = (words[0] & 0xff) as usize;
        if words[0] >> 32 != MAGIC || !(1..=MAX_RANK).contains(&rank) {
            return None;
        }
        let map = Self {
            address: words[1],
            element_bytes: words[0] >> 8 & 0xff,
            sizes: words[2..][..rank].to_vec(),
            strides: words[12..][..rank - 1].to_vec(),
            box_sizes: words[7..][..rank].to_vec(),
            swizzle_bytes: words[0] >> 16 & 0xffff,
        };
        map.check().is_ok().then_some(map)
    }

    /// The rules of `cuda.h`, and one of the interpreter's own.
    fn check(&self) -> Result<(), &'static str> {
        let require = |holds: bool, rule| holds.then_some(()).ok_or(rule);
        let rank = self.sizes.len();
        require(
            (1..=MAX_RANK).contains(&rank)
                && self.box_sizes.len() == rank
                && self.strides.len() == rank - 1,
            "a map has 1 to 5 sizes, as many sides to its box, and one stride fewer",
        )?;
        require(
            matches!(self.element_bytes, 1 | 2 | 4 | 8),
            "an element has 1, 2, 4 or 8 bytes",
        )?;
        require(
            self.address.is_multiple_of(16),
            "a map's address is a multiple of 16",
        )?;
        require(
            self.sizes.iter().all(|size| (1..=1 << 32).contains(size)),
            "a map's sizes are from 1 to 2^32",
        )?;
        require(
            (self.strides.iter()).all(|&stride| stride.is_multiple_of(16) && stride < 1 << 40),
            "a map's strides are multiples of 16, below 2^40",
        )?;
        require(
            self.box_sizes.iter().all(|side| (1..=256).contains(side)),
            "a box's sides are from 1 to 256",
        )?;
        let row = self.box_sizes[0] * self.element_bytes;
        require(
            row.is_multiple_of(16),
            "a box's row is a multiple of 16 bytes",
        )?;
        require(
            self.swizzle_bytes == 0 || self.swizzle_bytes == row && matches!(row, 32 | 64 | 128),
            "the interpreter takes a swizzle of 32, 64 or 128 bytes, as wide as the box's row",
        )
    }

    pub(crate) fn box_bytes(&self) -> u64 {
        self.box_sizes.iter().product::<u64>() * self.element_bytes
    }

    /// The address of the `index`th 16 bytes of the box at `corner`, and how many of them lie in
    /// the array.
    pub(crate) fn chunk(&self, corner: &[i64], index: u64) -> (u64, u64) {
        let per_row = self.box_sizes[0] * self.element_bytes / 16;
        let start = corner[0] * self.element_bytes as i64 + 16 * (index % per_row) as i64;
        let left = (self.sizes[0] * self.element_bytes) as i64 - start;
        let mut is_inside = start >= 0 && left > 0;
        let (mut address, mut rest) = (self.address.wrapping_add_signed(start), index / per_row);
        for (axis, first) in corner.iter().enumerate().skip(1) {
            let position = (first + (rest % self.box_sizes[axis]) as i64) as u64;
            rest /= self.box_sizes[axis];
            is_inside &= position < self.sizes[axis];
            address = address.wrapping_add(position.wrapping_mul(self.strides[axis - 1]));
        }
        (address, if is_inside { left.min(16) as u64 } else { 0 })
    }
}

/// Where a shared address lies under a swizzle of `width` bytes: bits from 7 up flip those from 4.
pub(crate) fn swizzled(address: u64, width: u64) -> u64 {
    address ^ (address >> 7 & (width / 16).saturating_sub(1)) << 4
}
