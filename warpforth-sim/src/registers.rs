//! The registers of one warp. Each is a row of 32 lanes, so that a loop over them vectorises.

use crate::lanes::{self, ALL, Mask, WARP, for_all_lanes, vectorised};
use crate::types::{Class, Type};

/// A register's index in the file of its [`Class`].
pub(crate) type Slot = u32;

pub(crate) type NarrowRow = [u32; WARP];
pub(crate) type WideRow = [u64; WARP];

#[derive(Clone, Copy, PartialEq)]
#[repr(align(64))]
pub(crate) struct CacheAligned<T>(pub T);

#[derive(Clone, PartialEq)]
pub(crate) struct Registers {
    predicates: Box<[Mask]>,
    narrow: Box<[CacheAligned<NarrowRow>]>,
    wide: Box<[CacheAligned<WideRow>]>,
}

// Hundreds of instructions use these accessors. Inlining them by force would make an unoptimised
// build, which is most users' first, much longer.
impl Registers {
    /// Zeroed files of the given sizes, indexed by [`Class`].
    pub fn new(sizes: [u32; 3]) -> Self {
        let size = |class: Class| sizes[class as usize] as usize;
        Self {
            predicates: vec![0; size(Class::Predicate)].into(),
            narrow: vec![CacheAligned([0; WARP]); size(Class::Narrow)].into(),
            wide: vec![CacheAligned([0; WARP]); size(Class::Wide)].into(),
        }
    }

    #[inline]
    pub fn row<R: Row>(&self, slot: Slot) -> &R {
        R::of(self, slot as usize)
    }

    #[inline]
    pub fn row_mut<R: Row>(&mut self, slot: Slot) -> &mut R {
        R::of_mut(self, slot as usize)
    }

    /// Writes the given lanes of a register.
    #[inline]
    pub fn write<R: Row>(&mut self, slot: Slot, row: &R, lanes: Mask) {
        if lanes == ALL {
            *R::of_mut(self, slot as usize) = *row;
        } else {
            R::of_mut(self, slot as usize).blend(row, lanes);
        }
    }

    #[inline]
    pub fn get<T: Lane>(&self, slot: Slot, lane: usize) -> T {
        T::get(T::Row::of(self, slot as usize), lane)
    }

    #[inline]
    pub fn set<T: Lane>(&mut self, slot: Slot, lane: usize, value: T) {
        value.set(T::Row::of_mut(self, slot as usize), lane);
    }

    /// A register of any class, widened with zeros.
    pub fn widened(&self, class: Class, slot: Slot) -> WideRow {
        let mut wide = [0; WARP];
        match class {
            Class::Wide => wide = *self.row(slot),
            Class::Narrow => {
                let narrow: &NarrowRow = self.row(slot);
                for_all_lanes!(|lane| {
                    wide[lane] = narrow[lane] as u64;
                });
            }
            Class::Predicate => lanes::each(*self.row(slot)).for_each(|lane| wide[lane] = 1),
        }
        wide
    }

    /// Sets one lane of a register of any class to the low bits of `bits`.
    #[inline]
    pub fn set_bits(&mut self, class: Class, slot: Slot, lane: usize, bits: u64) {
        match class {
            Class::Predicate => self.set(slot, lane, bits != 0),
            Class::Narrow => self.set(slot, lane, bits as u32),
            Class::Wide => self.set(slot, lane, bits),
        }
    }

    /// Sets every lane of a register of any class to the low bits of `bits`.
    pub fn fill(&mut self, class: Class, slot: Slot, bits: u64) {
        match class {
            Class::Predicate => *self.row_mut(slot) = if bits == 0 { 0 } else { ALL },
            Class::Narrow => *self.row_mut(slot) = [bits as u32; WARP],
            Class::Wide => *self.row_mut(slot) = [bits; WARP],
        }
    }
}

/// One register of a whole warp.
pub(crate) trait Row: Copy + 'static {
    const ZERO: Self;

    fn of(registers: &Registers, index: usize) -> &Self;
    fn of_mut(registers: &mut Registers, index: usize) -> &mut Self;
    /// Takes the given lanes from `new`.
    fn blend(&mut self, new: &Self, lanes: Mask);
}

impl Row for Mask {
    const ZERO: Self = 0;

    #[inline(always)]
    fn of(registers: &Registers, index: usize) -> &Self {
        &registers.predicates[index]
    }

    #[inline(always)]
    fn of_mut(registers: &mut Registers, index: usize) -> &mut Self {
        &mut registers.predicates[index]
    }

    #[inline(always)]
    fn blend(&mut self, new: &Self, lanes: Mask) {
        *self = *self & !lanes | new & lanes;
    }
}

macro_rules! impl_row {
    ($word:ty, $file:ident) => {
        impl Row for [$word; WARP] {
            const ZERO: Self = [0; WARP];

            #[inline(always)]
            fn of(registers: &Registers, index: usize) -> &Self {
                &registers.$file[index].0
            }

            #[inline(always)]
            fn of_mut(registers: &mut Registers, index: usize) -> &mut Self {
                &mut registers.$file[index].0
            }

            #[inline(never)]
            fn blend(&mut self, new: &Self, lanes: Mask) {
                vectorised! {
                    fn blend(old: &mut [$word; WARP], new: &[$word; WARP], lanes: Mask) {
                        for_all_lanes!(|lane| {
                            let taken = ((lanes >> lane & 1) as $word).wrapping_neg();
                            old[lane] = old[lane] & !taken | new[lane] & taken;
                        });
                    }
                }
                blend(self, new, lanes);
            }
        }
    };
}

impl_row!(u32, narrow);
impl_row!(u64, wide);

/// A Rust type as which one lane of a register can be seen.
pub(crate) trait Lane: Copy {
    const TYPE: Type;
    type Row: Row;

    fn get(row: &Self::Row, lane: usize) -> Self;
    fn set(self, row: &mut Self::Row, lane: usize);

    /// [`Self::set`] for a lane that holds zero.
    #[inline(always)]
    fn put(self, row: &mut Self::Row, lane: usize) {
        self.set(row, lane);
    }
}

impl Lane for bool {
    const TYPE: Type = Type::Pred;
    type Row = Mask;

    #[inline(always)]
    fn get(row: &Mask, lane: usize) -> Self {
        lanes::contains(*row, lane)
    }

    #[inline(always)]
    fn set(self, row: &mut Mask, lane: usize) {
        *row = *row & !(1 << lane) | (self as Mask) << lane;
    }

    #[inline(always)]
    fn put(self, row: &mut Mask, lane: usize) {
        *row |= (self as Mask) << lane;
    }
}

macro_rules! impl_lane {
    ($ty:ty: $name:ident in $word:ty) => {
        impl_lane!($ty: $name in $word, |bits| bits as $ty, |value| value as $word);
    };
    ($ty:ty: $name:ident in $word:ty, |$bits:ident| $get:expr, |$value:ident| $set:expr) => {
        impl Lane for $ty {
            const TYPE: Type = Type::$name;
            type Row = [$word; WARP];

            #[inline(always)]
            fn get(row: &Self::Row, lane: usize) -> Self {
                let $bits = row[lane];
                $get
            }

            #[inline(always)]
            fn set(self, row: &mut Self::Row, lane: usize) {
                let $value = self;
                row[lane] = $set;
            }
        }
    };
}

/// The only NaN that a GPU's f32 arithmetic gives.
const F32_NAN: u32 = 0x7fff_ffff;

impl_lane!(u16: U16 in u32);
impl_lane!(i16: S16 in u32);
impl_lane!(u32: U32 in u32);
impl_lane!(i32: S32 in u32);
impl_lane!(u64: U64 in u64);
impl_lane!(i64: S64 in u64);
impl_lane!(f64: F64 in u64, |bits| f64::from_bits(bits), |value| value.to_bits());
impl_lane!(f32: F32 in u32, |bits| f32::from_bits(bits), |value| {
    if value.is_nan() { F32_NAN } else { value.to_bits() }
});
