//! A copy of rows, in the form that the driver takes.

use std::ptr;

use cudarc::driver::sys::{CUDA_MEMCPY3D_st, CUmemorytype};

use crate::backend::RowCopy;

/// The 3-D form, since graphs take no other, and the 2-D one may refuse a pitch that is not its own.
pub(super) fn describe(copy: &RowCopy, memory: CUmemorytype) -> CUDA_MEMCPY3D_st {
    CUDA_MEMCPY3D_st {
        srcXInBytes: 0,
        srcY: 0,
        srcZ: 0,
        srcLOD: 0,
        srcMemoryType: memory,
        srcHost: ptr::null(),
        srcDevice: copy.from.0,
        srcArray: ptr::null_mut(),
        reserved0: ptr::null_mut(),
        srcPitch: copy.from.1 as usize,
        srcHeight: copy.rows as usize,
        dstXInBytes: 0,
        dstY: 0,
        dstZ: 0,
        dstLOD: 0,
        dstMemoryType: memory,
        dstHost: ptr::null_mut(),
        dstDevice: copy.to.0,
        dstArray: ptr::null_mut(),
        reserved1: ptr::null_mut(),
        dstPitch: copy.to.1 as usize,
        dstHeight: copy.rows as usize,
        WidthInBytes: copy.bytes as usize,
        Height: copy.rows as usize,
        Depth: 1,
    }
}
