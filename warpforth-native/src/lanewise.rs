//! Accesses that are made one lane at a time: scatters, atomics, and those of narrow elements and
//! of four words that do not lie side by side.
//!
//! Their values pass through the *spare* memory at the start of a block's scratch, where the lanes'
//! elements lie side by side. So the kernel itself has only whole vectors to load and store.

use std::hint::black_box;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::memory::Movable;
pub use crate::memory::{read, write};
pub use crate::unit::Quad;

/// The spare memory has room for 32 elements that are this many bytes apart.
pub const WIDEST_STEP: u64 = 64;

/// Where a compare-and-swap has its expected values.
pub const EXPECTED_OFFSET: u64 = 32 * WIDEST_STEP;

/// Where the lanes' indices or addresses are.
pub(crate) const INDICES_OFFSET: u64 = EXPECTED_OFFSET + 32 * 8;

pub(crate) const SPARE_BYTES: usize = INDICES_OFFSET as usize + 32 * 8;

/// An address for each lane.
pub trait Addresses: Copy {
    unsafe fn of(self, spare: u64, lane: u64) -> u64;
}

/// The first lane's address, and the distance from each to the next.
#[derive(Clone, Copy)]
pub struct Strided(pub u64, pub i64);

/// A base, to which each lane adds `SCALE` times its `i32` in the spare memory.
#[derive(Clone, Copy)]
pub struct Indexed<const SCALE: i32>(pub(crate) u64);

/// Each lane's address is in the spare memory.
#[derive(Clone, Copy)]
pub struct Listed(pub(crate) ());

impl Addresses for Strided {
    #[inline(always)]
    unsafe fn of(self, _: u64, lane: u64) -> u64 {
        self.0.wrapping_add_signed(lane as i64 * self.1)
    }
}

impl<const SCALE: i32> Addresses for Indexed<SCALE> {
    #[inline(always)]
    unsafe fn of(self, spare: u64, lane: u64) -> u64 {
        // SAFETY: the spare memory has an index for every lane.
        let index = unsafe { read::<u32, false>(spare + INDICES_OFFSET + 4 * lane) } as i32;
        (self.0).wrapping_add_signed(i64::from(index) * i64::from(SCALE))
    }
}

impl Addresses for Listed {
    #[inline(always)]
    unsafe fn of(self, spare: u64, lane: u64) -> u64 {
        // SAFETY: the spare memory has an address for every lane.
        unsafe { read::<_, false>(spare + INDICES_OFFSET + 8 * lane) }
    }
}

/// Orders this thread's accesses as the other cores see them.
#[inline(always)]
pub fn fence() {
    std::sync::atomic::fence(SeqCst);
}

/// Has the caller align its stack, so that no vector which it spills straddles two cache lines.
#[inline(always)]
pub fn align_stack() {
    #[repr(align(64))]
    struct CacheLine(#[allow(dead_code)] u8);
    black_box(&mut CacheLine(0));
}

/// Marks a path as one that is seldom taken.
#[cold]
#[inline]
pub fn seldom() {}

/// Runs a statement for each lane of a mask, lowest first.
macro_rules! for_each_lane {
    ($lane:ident in $mask:ident $body:block) => {
        let mut left = $mask;
        while left != 0 {
            let $lane = u64::from(left.trailing_zeros());
            left &= left - 1;
            $body
        }
    };
}

/// Copies the lanes' elements into the spare memory, `step` bytes apart, and gives its address.
///
/// This and `deliver` are for a loop's rare trips. A call there would keep the loop's vectors in
/// memory on every trip, since no register survives one.
#[inline(always)]
pub unsafe fn fetch<T: Movable, const RACY: bool>(
    spare: u64,
    step: u64,
    mask: u32,
    from: impl Addresses,
) -> u64 {
    // A constant mask would have the loop unrolled.
    let mask = black_box(mask);
    for_each_lane!(lane in mask {
        // SAFETY: the caller's promise.
        unsafe { write::<T, false>(spare + lane * step, read::<T, RACY>(from.of(spare, lane))) }
    });
    spare
}

/// Does the reverse of `fetch`.
#[inline(always)]
pub unsafe fn deliver<T: Movable, const RACY: bool>(
    spare: u64,
    step: u64,
    mask: u32,
    to: impl Addresses,
) {
    let mask = black_box(mask);
    for_each_lane!(lane in mask {
        // SAFETY: the caller's promise.
        unsafe { write::<T, RACY>(to.of(spare, lane), read::<T, false>(spare + lane * step)) }
    });
}

simd! {
    #[inline(never)]
    pub unsafe fn call_fetch<T: Movable, const RACY: bool>(
        spare: u64,
        step: u64,
        mask: u32,
        from: impl Addresses,
    ) -> u64 {
        // SAFETY: the caller's promise.
        unsafe { fetch::<T, RACY>(spare, step, mask, from) }
    }

    #[inline(never)]
    pub unsafe fn call_deliver<T: Movable, const RACY: bool>(
        spare: u64,
        step: u64,
        mask: u32,
        to: impl Addresses,
    ) {
        // SAFETY: the caller's promise.
        unsafe { deliver::<T, RACY>(spare, step, mask, to) }
    }

    /// Combines each lane's value in the spare memory into its target, and leaves the old one there
    /// if it is `WANTED`.
    #[inline(never)]
    pub unsafe fn atomic<T: Word, const RACY: bool, const WANTED: bool>(
        spare: u64,
        mask: u32,
        targets: impl Addresses,
        combine: impl Fn(T, T) -> T,
    ) {
        for_each_lane!(lane in mask {
            let place = spare + lane * size_of::<T>() as u64;
            // SAFETY: the caller's promise.
            unsafe {
                let value = read::<_, false>(place);
                let old = update::<T, RACY>(targets.of(spare, lane), |old| combine(old, value));
                if WANTED {
                    write::<T, false>(place, old);
                }
            }
        });
    }

    /// As `atomic`, for a compare-and-swap.
    #[inline(never)]
    pub unsafe fn compare_swap<T: Word, const RACY: bool>(
        spare: u64,
        mask: u32,
        targets: impl Addresses,
    ) {
        for_each_lane!(lane in mask {
            let place = spare + lane * size_of::<T>() as u64;
            // SAFETY: the caller's promise.
            unsafe {
                let new = read::<T, false>(place);
                let expected = read::<T, false>(place + EXPECTED_OFFSET);
                let swap = |old| if old == expected { new } else { old };
                write::<T, false>(place, update::<T, RACY>(targets.of(spare, lane), swap));
            }
        });
    }
}

/// Changes a word, and gives what it was. That takes an atomic instruction only if another core
/// may be using it.
#[inline(always)]
pub unsafe fn update<T: Word, const RACY: bool>(address: u64, change: impl Fn(T) -> T) -> T {
    // SAFETY: the caller's promise. The compiler has checked that an atomic's address is aligned.
    unsafe {
        if RACY {
            return T::update_atomically(address, change);
        }
        let old = read::<_, false>(address);
        write::<T, false>(address, change(old));
        old
    }
}

/// What an atomic operation works on.
pub trait Word: Movable + PartialEq {
    unsafe fn update_atomically(address: u64, change: impl Fn(Self) -> Self) -> Self;
}

macro_rules! words {
    ($($word:ident: $atomic:ident),*) => {$(
        impl Word for $word {
            #[inline(always)]
            unsafe fn update_atomically(address: u64, change: impl Fn(Self) -> Self) -> Self {
                // SAFETY: the caller's promise.
                let word = unsafe { $atomic::from_ptr(address as *mut $word) };
                let mut old = word.load(Relaxed);
                while let Err(found) = word.compare_exchange_weak(old, change(old), Relaxed, Relaxed) {
                    old = found;
                }
                old
            }
        }
    )*};
}

words!(u32: AtomicU32, u64: AtomicU64);
