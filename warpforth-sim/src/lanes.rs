//! Sets of lanes, and the host's vector unit that works on all of them at once.

/// Lanes in a warp.
pub(crate) const WARP: usize = 32;

/// A set of lanes, one bit each.
pub(crate) type Mask = u32;

/// Every lane.
pub(crate) const ALL: Mask = Mask::MAX;

/// The lanes of `mask`, lowest first.
#[inline(always)]
pub(crate) fn each(mask: Mask) -> Each {
    Each(mask)
}

/// The lowest lane of a set that is not empty.
#[inline(always)]
pub(crate) fn first(mask: Mask) -> usize {
    mask.trailing_zeros() as usize % WARP
}

#[inline(always)]
pub(crate) fn contains(mask: Mask, lane: usize) -> bool {
    mask & (1 << lane) != 0
}

/// The `count` lowest lanes.
pub(crate) fn lowest(count: usize) -> Mask {
    if count >= WARP { ALL } else { (1 << count) - 1 }
}

/// Those of `lanes` that are `wanted`.
pub(crate) fn select(lanes: Mask, wanted: impl Fn(usize) -> bool) -> Mask {
    each(lanes)
        .map(|lane| Mask::from(wanted(lane)) << lane)
        .sum()
}

pub(crate) struct Each(Mask);

impl Iterator for Each {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lane = first(self.0);
        self.0 &= self.0 - 1;
        Some(lane)
    }
}

/// Runs a block for all 32 lanes. Unoptimised, this is several times faster than a `Range`.
///
/// The optimiser is told only that the count is 0 or 32. If it knew which, it would unroll the loop
/// into scalar code, which is slow both to compile and to run; as it is, it vectorises.
macro_rules! for_all_lanes {
    (|$lane:ident| $body:block) => {
        let count = std::hint::black_box($crate::lanes::WARP) & $crate::lanes::WARP;
        let mut $lane = 0;
        while $lane < count {
            $body
            $lane += 1;
        }
    };
}

/// Whether functions marked by [`with_vector_unit`] may be called.
#[inline]
pub(crate) fn has_vector_unit() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    #[cfg(not(target_arch = "x86_64"))]
    true
}

/// Compiles a function for the features that [`has_vector_unit`] looks for.
macro_rules! with_vector_unit {
    ($function:item) => {
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma"))]
        $function
    };
}

/// Defines a function that uses the vector unit if the host has one.
macro_rules! vectorised {
    (
        $(#[$doc:meta])*
        fn $name:ident($($arg:ident: $ty:ty),* $(,)?) $(-> $result:ty)? $body:block
    ) => {
        $(#[$doc])*
        fn $name($($arg: $ty),*) $(-> $result)? {
            #[inline(always)]
            fn portable($($arg: $ty),*) $(-> $result)? $body

            $crate::lanes::with_vector_unit! {
                unsafe fn vector($($arg: $ty),*) $(-> $result)? {
                    portable($($arg),*)
                }
            }

            if $crate::lanes::has_vector_unit() {
                // SAFETY: the host has the features that `vector` is compiled for.
                unsafe { vector($($arg),*) }
            } else {
                portable($($arg),*)
            }
        }
    };
}

pub(crate) use {for_all_lanes, vectorised, with_vector_unit};
