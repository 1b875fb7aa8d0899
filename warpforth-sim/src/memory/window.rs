//! Pieces of host memory, and their device addresses.

use std::marker::PhantomData;

use crate::lanes::WARP;
use crate::{Region, Space};

/// The widest access, to which all host memory that the interpreter owns is aligned.
const ALIGN: usize = 32;

/// Memory that the interpreter owns. It is only ever used through its address, as a region is.
#[derive(Debug)]
pub(crate) struct Arena {
    _storage: Vec<u8>,
    start: usize,
    len: usize,
}

impl Arena {
    pub fn zeroed(len: usize) -> Self {
        Self::with_contents(len, &[])
    }

    /// Zeros, but for the given bytes at the given offsets.
    pub fn with_contents(len: usize, contents: &[(u32, Vec<u8>)]) -> Self {
        let mut storage = vec![0u8; len + ALIGN];
        let padding = storage.as_ptr().addr().wrapping_neg() % ALIGN;
        for (offset, bytes) in contents {
            storage[padding + *offset as usize..][..bytes.len()].copy_from_slice(bytes);
        }
        let start = storage.as_mut_ptr().expose_provenance() + padding;
        Self {
            _storage: storage,
            start,
            len,
        }
    }

    /// Room for `bytes` of local memory in each of `warps` warps' lanes.
    pub fn local(bytes: u32, warps: usize) -> Self {
        Self::zeroed(lane_stride(bytes) * WARP * warps)
    }

    pub fn as_region<'a>(&'a self, name: &'a str) -> Region<'a> {
        let start = std::ptr::with_exposed_provenance(self.start);
        // SAFETY: the storage is initialised, lives as long as `self`, and only launches use it.
        unsafe { Region::from_raw(name, start, self.len, true) }
    }
}

fn lane_stride(bytes: u32) -> usize {
    (bytes as usize).next_multiple_of(ALIGN)
}

/// `len` bytes at device address `start`, which each lane finds at `host + lane × lane_stride`.
/// They are valid for `'a`, and aligned on the host as on the device.
#[derive(Clone, Copy)]
pub(crate) struct Window<'a> {
    space: Space,
    start: u64,
    len: u64,
    host: usize,
    lane_stride: usize,
    writable: bool,
    region: usize,
    memory: PhantomData<&'a [u8]>,
}

impl<'a> Window<'a> {
    pub(super) fn global(region: &Region<'a>, index: usize) -> Self {
        Self {
            space: Space::Global,
            start: region.start,
            len: region.len,
            host: region.start as usize,
            lane_stride: 0,
            writable: region.writable,
            region: index,
            memory: PhantomData,
        }
    }

    /// All of `arena`, as shared or constant memory.
    pub fn whole(space: Space, arena: &'a Arena) -> Self {
        let window = Self::global(&arena.as_region(""), 0);
        Self {
            space,
            start: 0,
            writable: space != Space::Const,
            ..window
        }
    }

    /// One warp's part of an [`Arena::local`].
    pub fn local(arena: &'a Arena, bytes: u32, warp: usize) -> Self {
        let lane_stride = lane_stride(bytes);
        assert!(lane_stride * WARP * (warp + 1) <= arena.len);
        let host = arena.start + lane_stride * WARP * warp;
        Self {
            host,
            len: bytes.into(),
            lane_stride,
            ..Self::whole(Space::Local, arena)
        }
    }

    /// The same memory at its generic address.
    pub(super) fn generic(self) -> Self {
        Self {
            start: self.start + self.space.generic_base(),
            ..self
        }
    }

    #[inline(always)]
    pub fn space(&self) -> Space {
        self.space
    }

    #[inline(always)]
    pub fn start(&self) -> u64 {
        self.start
    }

    #[inline(always)]
    pub fn len(&self) -> u64 {
        self.len
    }

    #[inline(always)]
    pub fn is_writable(&self) -> bool {
        self.writable
    }

    /// For global memory, its index among the launch's windows.
    #[inline(always)]
    pub fn region(&self) -> usize {
        self.region
    }

    #[inline(always)]
    pub(super) fn lane_stride(&self) -> usize {
        self.lane_stride
    }

    #[inline(always)]
    pub(super) fn holds(&self, address: u64, bytes: u64) -> bool {
        bytes <= self.len && address.wrapping_sub(self.start) <= self.len - bytes
    }

    /// Where a lane finds `address` on the host.
    #[inline(always)]
    pub(super) fn translate(&self, lane: usize, address: u64) -> *mut u8 {
        let offset = (address - self.start) as usize;
        std::ptr::with_exposed_provenance_mut(self.host + lane * self.lane_stride + offset)
    }
}
