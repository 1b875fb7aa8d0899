//! Hopper's tensor maps.

use crate::wire::wire_struct;
use crate::{Extent, Signature};

/// A view of an array, through which the hardware copies boxes and clips them at the edges.
///
/// Each entry takes the kernel's maps, of 128 bytes each, after its other arguments.
#[derive(Clone, Debug, PartialEq)]
pub struct TensorMap {
    /// The name as written.
    pub name: String,
    /// The array's position among the parameters.
    pub param: u32,
    /// Rows and columns, after planes if there are three.
    pub extents: Vec<Extent>,
    /// The size of an element in bytes.
    pub element_size: u32,
    /// The rows that one copy moves.
    pub box_rows: u32,
    /// The bytes of each, which is also the width of the swizzle: 32, 64 or 128.
    pub box_bytes: u32,
    /// Whether the kernel stores through it.
    pub is_stored: bool,
}

/// A [`TensorMap`] in one launch, as the driver takes it: the innermost dimension is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MapShape {
    /// The address of the first element.
    pub address: u64,
    /// How many dimensions count.
    pub rank: usize,
    /// The elements along each.
    pub sizes: [u64; 3],
    /// The bytes in a row, and in a plane.
    pub strides: [u64; 2],
    /// The elements that one copy covers along each.
    pub box_sizes: [u32; 3],
}

impl TensorMap {
    /// The map over an array of `length` elements or, as a clause, the rule that it would break.
    ///
    /// `slots` has a value for each of the signature's. The rows may yet be misaligned.
    pub fn shape(
        &self,
        signature: &Signature,
        slots: &[i64],
        length: usize,
    ) -> Result<MapShape, &'static str> {
        let mut sizes = [1; 3];
        for (size, extent) in sizes.iter_mut().zip(self.extents.iter().rev()) {
            let extent = signature.evaluate(extent, slots);
            let extent = extent.filter(|n| (1..1 << 31).contains(n));
            *size = extent.ok_or("each of its extents must be from 1 to 2^31 - 1")? as u64;
        }
        let address = slots[self.param as usize] as u64;
        let row = sizes[0] * u64::from(self.element_size);
        let plane = row.saturating_mul(sizes[1]);
        if sizes.into_iter().map(u128::from).product::<u128>() > length as u128 {
            Err("it must lie inside its array")
        } else if plane >= 1 << 40 {
            Err("a plane must have fewer than 2^40 bytes")
        } else {
            Ok(MapShape {
                address,
                rank: self.extents.len(),
                sizes,
                strides: [row, plane],
                box_sizes: [self.box_bytes / self.element_size, self.box_rows, 1],
            })
        }
    }
}

wire_struct!(TensorMap {
    name,
    param,
    extents,
    element_size,
    box_rows,
    box_bytes,
    is_stored
});
