//! Tensor maps, in the form that the driver gives them.

use std::ffi::c_uint;

use cudarc::driver::sys::CUresult;
use warpforth_abi::{MapShape, TensorMap};

use super::driver::Driver;
use super::library::Installation;
use crate::error::{Doing, Result};

/// Whether the driver encodes maps, and compiles for sm_90a. Both came with CUDA 12.
pub(super) fn driver_has_maps() -> bool {
    Driver::get().is_ok_and(|driver| driver.version >= 12_000)
}

/// `CUtensorMap`
#[repr(C, align(128))]
pub(super) struct Encoded([u64; 16]);

/// `cuTensorMapEncodeTiled`, which cudarc lacks when it is built for CUDA 11.
type Encode = unsafe extern "C" fn(
    map: *mut Encoded,
    data_type: c_uint,
    rank: u32,
    address: u64,
    sizes: *const u64,
    strides: *const u64,
    box_sizes: *const u32,
    element_strides: *const u32,
    interleave: c_uint,
    swizzle: c_uint,
    l2_promotion: c_uint,
    fill: c_uint,
) -> CUresult;

const NO_INTERLEAVE: c_uint = 0;
const PROMOTE_128_BYTES: c_uint = 2;
const FILL_WITH_ZEROS: c_uint = 0;

#[derive(Clone, Copy)]
pub(super) struct Encoder(Encode);

impl Encoder {
    pub fn get() -> Result<Self> {
        // SAFETY: that is its type in cuda.h, on a host with 64-bit pointers.
        unsafe { Installation::get()?.symbol("cuTensorMapEncodeTiled") }.map(Self)
    }

    pub fn encode(self, map: &TensorMap, shape: MapShape) -> Result<Encoded> {
        // A copy only moves bits, so the unsigned type of each size serves for all.
        let data_type = [0, 1, 2, 4][map.element_size.ilog2() as usize];
        // 32, 64 and 128 bytes are numbered from 1.
        let swizzle = map.box_bytes.ilog2() - 4;
        let mut encoded = Encoded([0; 16]);
        // SAFETY: each array has an item for each dimension, and the map is aligned.
        let status = unsafe {
            self.0(
                &mut encoded,
                data_type,
                shape.rank as u32,
                shape.address,
                shape.sizes.as_ptr(),
                shape.strides.as_ptr(),
                shape.box_sizes.as_ptr(),
                [1; 3].as_ptr(),
                NO_INTERLEAVE,
                swizzle,
                PROMOTE_128_BYTES,
                FILL_WITH_ZEROS,
            )
        };
        let action = format_args!("encode the map `{}`", map.name);
        status.result().doing(action).map(|()| encoded)
    }
}
