//! Single reads and writes, at any alignment.
//!
//! An access is `RACY` if a block on another core may write the same memory. A kernel can race by
//! mistake, and must still stay inside its arguments: an index that has been loaded and checked may
//! not be loaded again. Rust leaves races undefined, and has no atomic vectors, so such an access is
//! one instruction of inline assembly, which the processor defines. Where there is none here, it is
//! volatile.

/// What one instruction can move.
pub trait Movable: Copy {
    unsafe fn read_once(address: u64) -> Self;
    unsafe fn write_once(self, address: u64);
}

/// Reads a value.
#[inline(always)]
pub unsafe fn read<T: Movable, const RACY: bool>(address: u64) -> T {
    // SAFETY: the caller's promise.
    unsafe {
        match RACY {
            true => T::read_once(address),
            false => (address as *const T).read_unaligned(),
        }
    }
}

/// Writes a value.
#[inline(always)]
pub unsafe fn write<T: Movable, const RACY: bool>(address: u64, value: T) {
    // SAFETY: the caller's promise.
    unsafe {
        match RACY {
            true => value.write_once(address),
            false => (address as *mut T).write_unaligned(value),
        }
    }
}

/// Starts to bring memory into the cache. Any address is harmless.
#[inline(always)]
pub fn prefetch(address: u64) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction, and it cannot fault.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address as *const i8);
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: it cannot fault.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address,
            options(nostack, preserves_flags, readonly));
    }
    let _ = address;
}

/// Each type with the register that holds it, and its load and its store.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! movable {
    ($($($ty:ty),+ as $held:ty, $class:ident: $load:literal, $store:literal;)*) => {$($(
        impl $crate::memory::Movable for $ty {
            simd! {
                #[inline]
                unsafe fn read_once(address: u64) -> Self {
                    let value: $held;
                    // SAFETY: the caller's promise.
                    unsafe {
                        std::arch::asm!($load, value = lateout($class) value, at = in(reg) address,
                            options(nostack, preserves_flags, readonly));
                    }
                    value as _
                }

                #[inline]
                unsafe fn write_once(self, address: u64) {
                    // SAFETY: the caller's promise.
                    unsafe {
                        std::arch::asm!($store, value = in($class) self as $held, at = in(reg) address,
                            options(nostack, preserves_flags));
                    }
                }
            }
        }
    )+)*};
}

#[cfg(target_arch = "x86_64")]
movable! {
    u8, i8 as u32, reg: "movzx {value:e}, byte ptr [{at}]", "mov [{at}], {value:l}";
    u16, i16 as u32, reg: "movzx {value:e}, word ptr [{at}]", "mov [{at}], {value:x}";
    u32 as u32, reg: "mov {value:e}, [{at}]", "mov [{at}], {value:e}";
    u64 as u64, reg: "mov {value}, [{at}]", "mov [{at}], {value}";
    std::arch::x86_64::__m128i as Self, xmm_reg: "vmovups {value}, [{at}]", "vmovups [{at}], {value}";
    std::arch::x86_64::__m256i as Self, ymm_reg: "vmovups {value}, [{at}]", "vmovups [{at}], {value}";
}

#[cfg(target_arch = "aarch64")]
movable! {
    u8, i8 as u32, reg: "ldrb {value:w}, [{at}]", "strb {value:w}, [{at}]";
    u16, i16 as u32, reg: "ldrh {value:w}, [{at}]", "strh {value:w}, [{at}]";
    u32 as u32, reg: "ldr {value:w}, [{at}]", "str {value:w}, [{at}]";
    u64 as u64, reg: "ldr {value}, [{at}]", "str {value}, [{at}]";
    std::arch::aarch64::uint32x4_t as Self, vreg: "ldr {value:q}, [{at}]", "str {value:q}, [{at}]";
    std::arch::aarch64::uint64x2_t as Self, vreg: "ldr {value:q}, [{at}]", "str {value:q}, [{at}]";
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
#[repr(C, packed)]
struct Unaligned<T>(T);

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
impl<T: Copy> Movable for T {
    #[inline(always)]
    unsafe fn read_once(address: u64) -> T {
        // SAFETY: the caller's promise.
        unsafe { (address as *const Unaligned<T>).read_volatile().0 }
    }

    #[inline(always)]
    unsafe fn write_once(self, address: u64) {
        // SAFETY: as above.
        unsafe { (address as *mut Unaligned<T>).write_volatile(Unaligned(self)) }
    }
}
