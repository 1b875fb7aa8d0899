//! Accesses to host memory for which blocks on other host threads may race.
//!
//! Rust leaves a race between atomics of different widths undefined, and a kernel may have one. The
//! processor defines it, so the accesses are its own instructions. To the compiler, each is a set of
//! atomic accesses to single bytes.
//!
//! Every `pointer` must be aligned to `bytes`, which is 1, 2, 4 or 8, and have that many in a
//! window. That window must be writable, except for [`load`].

pub(super) use arch::{compare_and_swap, load, store};

/// Whether blocks may run on several host threads.
pub(crate) const ALLOWS_RACES: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));

/// Runs `$access!` with the arguments that are listed for a size.
macro_rules! by_size {
    ($bytes:expr, $access:ident, $one:tt, $two:tt, $four:tt, $eight:tt) => {
        match $bytes {
            1 => $access! $one,
            2 => $access! $two,
            4 => $access! $four,
            _ => $access! $eight,
        }
    };
}

/// Defines `load` and `store` from their instructions for each size.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! moves {
    ($($load:literal, $store:literal;)*) => {
        #[inline(always)]
        pub unsafe fn load(pointer: *mut u8, bytes: u64) -> u64 {
            let value;
            macro_rules! load {
                ($text:literal) => {
                    // SAFETY: the caller's promise.
                    unsafe {
                        asm!($text, v = lateout(reg) value, p = in(reg) pointer,
                            options(nostack, preserves_flags, readonly))
                    }
                };
            }
            by_size! { bytes, load, $(($load)),* }
            value
        }

        #[inline(always)]
        pub unsafe fn store(pointer: *mut u8, bytes: u64, value: u64) {
            macro_rules! store {
                ($text:literal) => {
                    // SAFETY: the caller's promise.
                    unsafe {
                        asm!($text, v = in(reg) value, p = in(reg) pointer,
                            options(nostack, preserves_flags))
                    }
                };
            }
            by_size! { bytes, store, $(($store)),* }
        }
    };
}

#[cfg(target_arch = "x86_64")]
mod arch {
    use std::arch::asm;

    moves! {
        "movzx {v:e}, byte ptr [{p}]", "mov [{p}], {v:l}";
        "movzx {v:e}, word ptr [{p}]", "mov [{p}], {v:x}";
        "mov {v:e}, [{p}]", "mov [{p}], {v:e}";
        "mov {v}, [{p}]", "mov [{p}], {v}";
    }

    /// Acquires and releases, and gives the old value.
    #[inline(always)]
    pub unsafe fn compare_and_swap(pointer: *mut u8, bytes: u64, mut old: u64, new: u64) -> u64 {
        macro_rules! swap {
            ($register:literal) => {
                // SAFETY: the caller's promise.
                unsafe {
                    asm!(concat!("lock cmpxchg [{p}], ", $register),
                        v = in(reg) new, p = in(reg) pointer, inout("rax") old, options(nostack))
                }
            };
        }
        by_size! { bytes, swap, ("{v:l}"), ("{v:x}"), ("{v:e}"), ("{v}") }
        old
    }
}

#[cfg(target_arch = "aarch64")]
mod arch {
    use std::arch::asm;

    moves! {
        "ldrb {v:w}, [{p}]", "strb {v:w}, [{p}]";
        "ldrh {v:w}, [{p}]", "strh {v:w}, [{p}]";
        "ldr {v:w}, [{p}]", "str {v:w}, [{p}]";
        "ldr {v}, [{p}]", "str {v}, [{p}]";
    }

    /// Acquires and releases, and gives the old value.
    #[inline(always)]
    pub unsafe fn compare_and_swap(pointer: *mut u8, bytes: u64, old: u64, new: u64) -> u64 {
        let found;
        macro_rules! swap {
            ($size:literal, $width:literal) => {
                // SAFETY: the caller's promise.
                unsafe {
                    asm!(
                        concat!("2: ldaxr", $size, " {found:", $width, "}, [{p}]"),
                        "cmp {found}, {old}",
                        "b.ne 3f",
                        concat!("stlxr", $size, " {failed:w}, {new:", $width, "}, [{p}]"),
                        "cbnz {failed:w}, 2b",
                        "3:",
                        found = out(reg) found, failed = out(reg) _,
                        old = in(reg) old, new = in(reg) new, p = in(reg) pointer,
                        options(nostack),
                    )
                }
            };
        }
        by_size! { bytes, swap, ("b", "w"), ("h", "w"), ("", "w"), ("", "x") }
        found
    }
}

/// Here a launch has one host thread, so it cannot race with itself.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod arch {
    use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
    use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

    pub unsafe fn load(pointer: *mut u8, bytes: u64) -> u64 {
        macro_rules! load {
            ($atomic:ty) => {
                // SAFETY: the caller's promise. A relaxed load may be of read-only memory.
                u64::from(unsafe { &*pointer.cast::<$atomic>() }.load(Relaxed))
            };
        }
        by_size! { bytes, load, (AtomicU8), (AtomicU16), (AtomicU32), (AtomicU64) }
    }

    pub unsafe fn store(pointer: *mut u8, bytes: u64, value: u64) {
        macro_rules! store {
            ($atomic:ty) => {
                // SAFETY: the caller's promise.
                unsafe { &*pointer.cast::<$atomic>() }.store(value as _, Relaxed)
            };
        }
        by_size! { bytes, store, (AtomicU8), (AtomicU16), (AtomicU32), (AtomicU64) }
    }

    pub unsafe fn compare_and_swap(pointer: *mut u8, bytes: u64, old: u64, new: u64) -> u64 {
        macro_rules! swap {
            ($atomic:ty) => {{
                // SAFETY: the caller's promise.
                let cell = unsafe { &*pointer.cast::<$atomic>() };
                let swapped = cell.compare_exchange(old as _, new as _, AcqRel, Acquire);
                u64::from(swapped.unwrap_or_else(|found| found))
            }};
        }
        by_size! { bytes, swap, (AtomicU8), (AtomicU16), (AtomicU32), (AtomicU64) }
    }
}
