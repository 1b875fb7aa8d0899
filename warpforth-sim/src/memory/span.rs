//! Checked addresses, and the accesses through them.

use super::host;
use super::request::Request;
use super::window::Window;
use crate::lanes::{self, ALL, Mask, WARP, for_all_lanes, vectorised};
use crate::registers::WideRow;
use crate::{ReportKind, Space};

/// Small enough that 32 strides cannot wrap around the address space.
const MAX_STRIDE: u64 = 1 << 24;

/// Lanes whose addresses all lie in one window, aligned and with room for the request.
pub(crate) struct Span<'a> {
    window: Window<'a>,
    request: Request,
    addresses: &'a WideRow,
    lanes: Mask,
    /// If all 32 lanes take part and are evenly spaced on the host, by how much.
    host_stride: Option<usize>,
}

impl<'a> Span<'a> {
    /// Keeps those of `lanes` that are in `window`. Fails, naming the lane, if the lowest is not,
    /// or if one that is cannot have what it requests.
    #[inline]
    pub(super) fn new(
        window: Window<'a>,
        request: Request,
        addresses: &'a WideRow,
        mut lanes: Mask,
    ) -> Result<Self, (ReportKind, usize)> {
        let first = lanes::first(lanes);
        if !window.holds(addresses[first], request.bytes) {
            return Err((ReportKind::OutOfBounds, first));
        }
        if request.write && !window.is_writable() {
            return Err((ReportKind::ReadOnly, first));
        }
        // With a small even stride, the first and last lanes vouch for all.
        let stride = addresses[1].wrapping_sub(addresses[0]);
        let is_regular = lanes == ALL
            && stride <= MAX_STRIDE
            && (addresses[0] | stride) & (request.align - 1) == 0
            && window.holds(addresses[WARP - 1], request.bytes)
            && is_strided(addresses, stride);
        let last_offset = window.len() - request.bytes;
        if !(is_regular
            || lanes == ALL && all_fit(addresses, window.start(), last_offset, request.align))
        {
            for lane in lanes::each(lanes) {
                if !window.holds(addresses[lane], request.bytes) {
                    lanes &= !(1 << lane);
                } else if addresses[lane] & (request.align - 1) != 0 {
                    return Err((ReportKind::Misaligned, lane));
                }
            }
        }
        let host_stride = is_regular.then(|| stride as usize + window.lane_stride());
        Ok(Self {
            window,
            request,
            addresses,
            lanes,
            host_stride,
        })
    }

    /// Reads one value of a window.
    pub(super) fn peek(
        window: Window<'_>,
        lane: usize,
        address: u64,
        bytes: u64,
    ) -> Result<u64, ReportKind> {
        let addresses = [address; WARP];
        let span = Span::new(window, Request::read(None, bytes), &addresses, 1 << lane);
        Ok(span.map_err(|(kind, _)| kind)?.load(lane, 0, bytes))
    }

    #[inline(always)]
    pub fn window(&self) -> &Window<'a> {
        &self.window
    }

    #[inline(always)]
    pub fn lanes(&self) -> Mask {
        self.lanes
    }

    /// How many bytes each lane covers.
    #[inline(always)]
    pub fn bytes(&self) -> u64 {
        self.request.bytes
    }

    /// A lane's address within its own space, even if it was generic.
    #[inline(always)]
    pub fn address(&self, lane: usize) -> u64 {
        match self.window.space() {
            Space::Global => self.addresses[lane],
            _ => self.addresses[lane] - self.window.start(),
        }
    }

    /// Reads the `bytes` that lie `offset` past one lane's address.
    #[inline(always)]
    pub fn load(&self, lane: usize, offset: u64, bytes: u64) -> u64 {
        self.check(1 << lane, offset, bytes, false);
        // SAFETY: just checked.
        unsafe { host::load(self.pointer(lane, offset), bytes) }
    }

    /// [`Self::load`] for every lane, through `convert` into `row`.
    #[inline(always)]
    pub fn gather<T: Copy>(
        &self,
        offset: u64,
        bytes: u64,
        row: &mut [T; WARP],
        convert: impl Fn(u64) -> T,
    ) {
        if self.host_stride == Some(0) {
            *row = [convert(self.load(0, offset, bytes)); WARP];
            return;
        }
        self.check(self.lanes, offset, bytes, false);
        self.for_each_pointer(offset, |lane, pointer| {
            // SAFETY: just checked.
            row[lane] = convert(unsafe { host::load(pointer, bytes) })
        });
    }

    /// Writes, from `row`, the `bytes` that lie `offset` past each lane's address.
    #[inline(always)]
    pub fn scatter<T: Copy + Into<u64>>(&self, offset: u64, bytes: u64, row: &[T; WARP]) {
        self.check(self.lanes, offset, bytes, true);
        // SAFETY: just checked.
        self.for_each_pointer(offset, |lane, pointer| unsafe {
            host::store(pointer, bytes, row[lane].into())
        });
    }

    /// The same request of fewer lanes.
    pub fn only(&self, lanes: Mask) -> Self {
        let host_stride = self.host_stride.filter(|_| lanes == ALL);
        Self {
            lanes: self.lanes & lanes,
            host_stride,
            ..*self
        }
    }

    /// Replaces one lane's value in a single step, and returns the old one.
    #[inline]
    pub fn update(&self, lane: usize, change: impl Fn(u64) -> u64) -> u64 {
        self.check(1 << lane, 0, self.bytes(), true);
        let (pointer, mut old) = (self.pointer(lane, 0), self.load(lane, 0, self.bytes()));
        loop {
            // SAFETY: just checked.
            let found = unsafe { host::compare_and_swap(pointer, self.bytes(), old, change(old)) };
            if std::mem::replace(&mut old, found) == found {
                return old;
            }
        }
    }

    #[inline(always)]
    fn for_each_pointer(&self, offset: u64, mut visit: impl FnMut(usize, *mut u8)) {
        if let Some(stride) = self.host_stride {
            let first = self.pointer(0, offset);
            for_all_lanes!(|lane| {
                visit(lane, first.wrapping_add(lane * stride));
            });
        } else {
            // The optimiser can keep a copy in registers across atomic accesses.
            let span = Self { ..*self };
            for lane in lanes::each(span.lanes) {
                visit(lane, span.pointer(lane, offset));
            }
        }
    }

    #[inline(always)]
    fn pointer(&self, lane: usize, offset: u64) -> *mut u8 {
        self.window.translate(lane, self.addresses[lane] + offset)
    }

    /// Panics unless the access is to an aligned part of what was requested.
    #[inline]
    fn check(&self, lanes: Mask, offset: u64, bytes: u64, write: bool) {
        let request = &self.request;
        assert!(
            lanes & !self.lanes == 0
                && matches!(bytes, 1 | 2 | 4 | 8)
                && (offset | request.align) & (bytes - 1) == 0
                && offset + bytes <= request.bytes
                && (request.write || !write)
        );
    }
}

vectorised! {
    /// Whether each address is `stride` past the one before.
    fn is_strided(addresses: &WideRow, stride: u64) -> bool {
        let (mut expected, mut stray) = (addresses[0], 0);
        for_all_lanes!(|lane| {
            stray |= addresses[lane] ^ expected;
            expected = expected.wrapping_add(stride);
        });
        stray == 0
    }
}

vectorised! {
    /// Whether every address is aligned and from `start` to `start + last_offset`.
    fn all_fit(addresses: &WideRow, start: u64, last_offset: u64, align: u64) -> bool {
        // No window reaches 2⁶³ bytes, so one of the two differences is negative for an outsider.
        let (mut differences, mut bits) = (0, 0);
        for_all_lanes!(|lane| {
            let offset = addresses[lane].wrapping_sub(start);
            differences |= offset | last_offset.wrapping_sub(offset);
            bits |= addresses[lane];
        });
        differences >> 63 == 0 && bits & (align - 1) == 0
    }
}
