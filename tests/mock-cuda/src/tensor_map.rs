//! Tensor maps, in the interpreter's own encoding.

use std::slice;

use warpforth_sim::TensorMap;

use crate::driver::INVALID_VALUE;

/// The size of each `CUtensorMapDataType`, and the width of each `CUtensorMapSwizzle`.
const ELEMENT_BYTES: [u64; 10] = [1, 2, 4, 4, 8, 8, 2, 4, 8, 2];
const SWIZZLE_BYTES: [u64; 4] = [0, 32, 64, 128];

api! { _driver;
    fn cuTensorMapEncodeTiled(
        map: &mut [u64; TensorMap::WORDS],
        data_type: u32,
        rank: u32,
        address: u64,
        sizes: *const u64,
        strides: *const u64,
        box_sizes: *const u32,
        element_strides: *const u32,
        interleave: u32,
        swizzle: u32,
        _l2_promotion: u32,
        fill: u32,
    ) {
        if !(1..=5).contains(&rank) || !map.as_ptr().addr().is_multiple_of(64) {
            return Err(INVALID_VALUE);
        }
        let rank = rank as usize;
        // SAFETY: the caller has an item for each dimension, and one stride fewer.
        let (sizes, strides, box_sizes, element_strides) = unsafe {
            (
                slice::from_raw_parts(sizes, rank),
                slice::from_raw_parts(strides, rank - 1),
                slice::from_raw_parts(box_sizes, rank),
                slice::from_raw_parts(element_strides, rank),
            )
        };
        if (interleave, fill) != (0, 0) || element_strides.iter().any(|&stride| stride != 1) {
            misuse!("only dense maps that are filled with zeros are mocked");
        }
        let described = TensorMap {
            address,
            element_bytes: *ELEMENT_BYTES.get(data_type as usize).ok_or(INVALID_VALUE)?,
            sizes: sizes.to_vec(),
            strides: strides.to_vec(),
            box_sizes: box_sizes.iter().map(|&side| side.into()).collect(),
            swizzle_bytes: *SWIZZLE_BYTES.get(swizzle as usize).ok_or(INVALID_VALUE)?,
        };
        *map = described.encode().map_err(|_| INVALID_VALUE)?;
        Ok(())
    }
}
