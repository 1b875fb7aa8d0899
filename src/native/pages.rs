//! Huge pages for large arrays, without which a kernel that streams waits on the TLB.

/// Asks the system to back a range of a live allocation with huge pages. It is only advice.
#[cfg(target_os = "linux")]
pub(super) fn prefer_huge(address: u64, bytes: usize) {
    use std::ffi::{c_int, c_void};

    const HUGE_PAGE: usize = 2 << 20;
    const MADV_HUGEPAGE: c_int = 14;

    unsafe extern "C" {
        fn madvise(start: *mut c_void, bytes: usize, advice: c_int) -> c_int;
    }

    let start = (address as usize).next_multiple_of(HUGE_PAGE);
    let whole = (address as usize + bytes).saturating_sub(start) / HUGE_PAGE * HUGE_PAGE;
    if whole > 0 {
        // SAFETY: the range is within the allocation, and this advice changes no contents.
        unsafe { madvise(start as *mut c_void, whole, MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn prefer_huge(_address: u64, _bytes: usize) {}
