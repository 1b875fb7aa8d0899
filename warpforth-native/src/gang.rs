//! Operations on a gang. This file is compiled once for each width, with its own `each!`.

use crate::lanewise::{INDICES_OFFSET, Indexed, Listed, seldom};
use crate::memory::{prefetch, read};
use crate::unit;

const UNITS: usize = each!(_unit => ()).len();

pub const LANES: u32 = 8 * UNITS as u32;

/// The mask that has every lane.
pub const ALL: u32 = u32::MAX >> (32 - LANES);

pub type B32 = [unit::B32; UNITS];
pub type B64 = [unit::B64; UNITS];

macro_rules! on_units {
    ($name:ident($($arg:ident: $ty:ident),*) -> $result:ident $body:block) => {
        simd! {
            #[inline]
            pub fn $name($($arg: bits!($ty)),*) -> bits!($result) {
                each!(at => unit::$name($($arg[at]),*))
            }
        }
    };
}

operations!(on_units);
derived_operations!(on_units);

/// Loads and stores of elements that lie side by side.
macro_rules! dense_accesses {
    ($($element:ident in $bits:ident: $load:ident $(, $store:ident)?;)*) => {$(simd! {
        #[inline]
        pub unsafe fn $load<const RACY: bool>(first: u64) -> $bits {
            each!(at => {
                let first = first + (8 * at * size_of::<$element>()) as u64;
                // SAFETY: the caller's promise.
                unsafe { unit::$load::<RACY>(first) }
            })
        }

        $(#[inline]
        pub unsafe fn $store<const RACY: bool>(first: u64, values: $bits) {
            let _ = each!(at => {
                let first = first + (8 * at * size_of::<$element>()) as u64;
                // SAFETY: the caller's promise.
                unsafe { unit::$store::<RACY>(first, values[at]) }
            });
        })?
    })*};
}

dense_accesses! {
    u8 in B32: load_u8, store_u8;
    i8 in B32: load_i8;
    u16 in B32: load_u16, store_u16;
    i16 in B32: load_i16;
    u32 in B32: load_u32, store_u32;
    u64 in B64: load_u64, store_u64;
}

/// Loads and stores of words and cells that lie side by side, in the lanes whose flag is set.
macro_rules! masked_accesses {
    ($($bytes:literal in $bits:ident: $load:ident, $store:ident;)*) => {$(simd! {
        #[inline]
        pub unsafe fn $load<const RACY: bool>(first: u64, flags: B32) -> $bits {
            each!(at => {
                let first = first.wrapping_add(8 * $bytes * at as u64);
                // SAFETY: the caller's promise.
                unsafe { unit::$load::<RACY>(first, flags[at]) }
            })
        }

        #[inline]
        pub unsafe fn $store<const RACY: bool>(first: u64, flags: B32, values: $bits) {
            let _ = each!(at => {
                let first = first.wrapping_add(8 * $bytes * at as u64);
                // SAFETY: the caller's promise.
                unsafe { unit::$store::<RACY>(first, flags[at], values[at]) }
            });
        }
    })*};
}

masked_accesses! {
    4 in B32: load_some_u32, store_some_u32;
    8 in B64: load_some_u64, store_some_u64;
}

/// Loads four words for each lane, from addresses that are `step` bytes apart.
#[inline(always)]
pub unsafe fn load_quads<const RACY: bool>(first: u64, step: u64) -> [B32; 4] {
    let quads = each!(at => {
        // SAFETY: the caller's promise.
        unsafe { unit::load_quads::<RACY>(first + 8 * at as u64 * step, step) }
    });
    [
        each!(at => quads[at][0]),
        each!(at => quads[at][1]),
        each!(at => quads[at][2]),
        each!(at => quads[at][3]),
    ]
}

/// Asks for what lies a page beyond a gang's quads, which are read in bursts and out of order: the
/// processor's own prefetcher does not follow that. The `nth` quad of each record asks for its share
/// of the lines, since too many at once would stall.
#[inline(always)]
pub fn look_ahead(first: u64, step: u64, nth: u64) {
    let _ = each!(at => {
        let lines = first.wrapping_add(4096 + 8 * at as u64 * step + 128 * nth);
        prefetch(lines);
        prefetch(lines.wrapping_add(64));
    });
}

#[inline(always)]
pub unsafe fn store_quads<const RACY: bool>(first: u64, step: u64, [a, b, c, d]: [B32; 4]) {
    let _ = each!(at => {
        let quads = [a[at], b[at], c[at], d[at]];
        // SAFETY: the caller's promise.
        unsafe { unit::store_quads::<RACY>(first + 8 * at as u64 * step, step, quads) }
    });
}

simd! {
    #[inline]
    pub fn splat32(bits: u32) -> B32 {
        [unit::splat32(bits); UNITS]
    }

    #[inline]
    pub fn splat64(bits: u64) -> B64 {
        [unit::splat64(bits); UNITS]
    }

    /// `first + lane * stride` in each lane.
    #[inline]
    pub fn run32(first: u32, stride: i32) -> B32 {
        add32(splat32(first), mul32(lane_numbers(), splat32(stride as u32)))
    }

    /// The stride times the number of lanes must fit 32 bits.
    #[inline]
    pub fn run64(first: u64, stride: i32) -> B64 {
        add64(splat64(first), sign_extend(run32(0, stride)))
    }

    #[inline]
    fn lane_numbers() -> B32 {
        each!(at => unit::add32(unit::LANE_NUMBERS, unit::splat32(8 * at as u32)))
    }

    #[inline]
    pub fn first32(values: B32) -> u32 {
        unit::first(values[0])
    }

    /// Whether each lane has `step` more than the one before, as signed numbers. `step` is not negative.
    #[inline]
    pub fn is_run(values: B32, step: i32) -> bool {
        let first = first32(values);
        let equal = eq32(values, run32(first, step));
        let mut all_equal = equal[0];
        let _ = each!(at => all_equal = unit::and32(all_equal, equal[at]));
        unit::mask(all_equal) == 0xFF && first as i32 <= i32::MAX - step * LANES as i32
    }

    /// A bit for each lane's flag.
    #[inline]
    pub fn mask(flags: B32) -> u32 {
        let mut mask = 0;
        let _ = each!(at => mask |= unit::mask(flags[at]) << (8 * at));
        mask
    }

    /// A flag for each bit of a mask.
    #[inline]
    pub fn flags(mask: u32) -> B32 {
        let bits = shl32(splat32(1), lane_numbers());
        eq32(and32(splat32(mask), bits), bits)
    }

    /// One lane's value.
    #[inline]
    pub unsafe fn pick32(spare: u64, values: B32, lane: u32) -> u32 {
        // SAFETY: the caller gives the spare memory.
        unsafe {
            store_u32::<false>(spare, values);
            read::<_, false>(spare + 4 * u64::from(lane % LANES))
        }
    }

    #[inline]
    pub unsafe fn pick64(spare: u64, values: B64, lane: u32) -> u64 {
        // SAFETY: the caller gives the spare memory.
        unsafe {
            store_u64::<false>(spare, values);
            read::<_, false>(spare + 8 * u64::from(lane % LANES))
        }
    }

    /// The words at `base + SCALE * index`, in the lanes whose flag is set.
    #[inline]
    pub unsafe fn gather32<const SCALE: i32, const RACY: bool>(
        base: u64,
        indices: B32,
        flags: B32,
    ) -> B32 {
        // SAFETY: the caller's promise.
        each!(at => unsafe { unit::gather32::<SCALE, RACY>(base, indices[at], flags[at]) })
    }

    #[inline]
    pub unsafe fn gather64<const SCALE: i32, const RACY: bool>(
        base: u64,
        indices: B32,
        flags: B32,
    ) -> B64 {
        // SAFETY: the caller's promise.
        each!(at => unsafe { unit::gather64::<SCALE, RACY>(base, indices[at], flags[at]) })
    }

    #[inline]
    pub unsafe fn indexed<const SCALE: i32>(spare: u64, base: u64, indices: B32) -> Indexed<SCALE> {
        // SAFETY: the caller gives the spare memory.
        unsafe { store_u32::<false>(spare + INDICES_OFFSET, indices) };
        Indexed(base)
    }

    #[inline]
    pub unsafe fn listed(spare: u64, addresses: B64) -> Listed {
        // SAFETY: the caller gives the spare memory.
        unsafe { store_u64::<false>(spare + INDICES_OFFSET, addresses) };
        Listed(())
    }

    /// Each lane's source, or the lane itself where the source is not among those `present`.
    #[inline]
    pub fn present_or_own(sources: B32, present: u32) -> B32 {
        let bit = and32(shr32(splat32(present), sources), splat32(1));
        select32(eq32(bit, splat32(1)), sources, lane_numbers())
    }

    /// Each lane gets the value of the lane whose number differs from its own by these bits, which
    /// are less than `LANES`.
    #[inline]
    pub fn butterfly<const BITS: usize>(values: B32) -> B32 {
        let sources = unit::xor32(unit::LANE_NUMBERS, unit::splat32(BITS as u32 % 8));
        each!(at => unit::permute(values[at ^ (BITS / 8)], sources))
    }

    #[inline]
    fn shuffle_unit(values: B32, sources: unit::B32) -> unit::B32 {
        let source_units = unit::shr32(sources, unit::splat32(3));
        let mut result = values[0];
        let _ = each!(at => {
            let is_here = unit::eq32(source_units, unit::splat32(at as u32));
            result = unit::select32(is_here, unit::permute(values[at], sources), result);
        });
        result
    }

    /// The position in the block of each thread of a gang that may span rows.
    #[inline]
    pub fn thread_ids(first: u32, [width, height, _]: [u32; 3]) -> [B32; 3] {
        let (row, column) = (first / width, first % width);
        if column + LANES <= width {
            return [run32(column, 1), splat32(row % height), splat32(row / height)];
        }
        let (threads, width, height) = (run32(first, 1), splat32(width), splat32(height));
        let rows = udiv32(threads, width);
        [urem32(threads, width), urem32(rows, height), udiv32(rows, height)]
    }
}

/// Each lane gets the value of its source, which is a lane of the gang.
#[inline(always)]
#[allow(
    unused_unsafe,
    reason = "some processors have no instruction set to ask for"
)]
pub unsafe fn shuffle(values: B32, sources: B32) -> B32 {
    // SAFETY: the caller has the instruction set.
    each!(at => unsafe { shuffle_unit(values, sources[at]) })
}

/// The lanes in which `first + lane * stride` is below `limit` or, if `inclusive`, at most that.
/// The stride is not zero, and is small enough to be multiplied by 32.
#[inline(always)]
pub fn below(first: i64, stride: i64, limit: i64, inclusive: bool) -> u32 {
    match stride {
        // Inverting the bits reverses the order.
        ..0 => ALL ^ rising_below(!first, -stride, !limit, !inclusive),
        _ => rising_below(first, stride, limit, inclusive),
    }
}

#[inline(always)]
fn rising_below(first: i64, stride: i64, limit: i64, inclusive: bool) -> u32 {
    let holds = |value| value < limit || inclusive && value == limit;
    let until_limit = |first: i64| match holds(first) {
        true => {
            let room = limit.wrapping_sub(first) as u64 - u64::from(!inclusive);
            ALL >> u64::from(LANES - 1).saturating_sub(room / stride as u64)
        }
        false => 0,
    };
    match first.checked_add(stride * i64::from(LANES - 1)) {
        Some(last) if holds(last) => ALL,
        Some(_) => until_limit(first),
        None => {
            seldom();
            let unwrapped = (i64::MAX - first) / stride + 1;
            let wrapped = until_limit(first.wrapping_add(unwrapped * stride));
            until_limit(first) | ALL & wrapped << unwrapped
        }
    }
}
