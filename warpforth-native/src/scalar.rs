//! Operations on one value.

pub type B32 = u32;
pub type B64 = u64;

/// A type as which bits can be seen.
trait View<Bits> {
    fn view(bits: Bits) -> Self;
    fn bits(self) -> Bits;
}

macro_rules! views {
    ($($ty:ident as $bits:ident: $view:expr, $back:expr;)*) => {$(
        impl View<$bits> for $ty {
            #[inline(always)]
            fn view(bits: $bits) -> $ty {
                $view(bits)
            }

            #[inline(always)]
            fn bits(self) -> $bits {
                $back(self)
            }
        }
    )*};
}

views! {
    u32 as u32: std::convert::identity, std::convert::identity;
    u64 as u64: std::convert::identity, std::convert::identity;
    i32 as u32: u32::cast_signed, i32::cast_unsigned;
    i64 as u64: u64::cast_signed, i64::cast_unsigned;
    f32 as u32: f32::from_bits, f32::to_bits;
    f64 as u64: f64::from_bits, f64::to_bits;
    bool as u32: |bits| bits != 0, |flag| if flag { !0 } else { 0 };
}

macro_rules! on_views {
    ($name:ident($($arg:ident: $ty:ident),*) -> $result:ident $body:block) => {
        #[inline(always)]
        pub fn $name($($arg: bits!($ty)),*) -> bits!($result) {
            $(let $arg = <$ty>::view($arg);)*
            <$result>::bits($body)
        }
    };
}

macro_rules! on_bits {
    ($name:ident($($arg:ident: $ty:ident),*) -> $result:ident $body:block) => {
        #[inline(always)]
        pub fn $name($($arg: bits!($ty)),*) -> bits!($result) $body
    };
}

operations!(on_views);
derived_operations!(on_bits);

#[inline(always)]
fn splat32(bits: u32) -> u32 {
    bits
}

/// What an atomic exchange leaves in memory.
#[inline(always)]
pub fn second<T>(_: T, new: T) -> T {
    new
}

/// What a GPU's atomic addition of f32s leaves in global memory, where denormals count as zero.
#[inline(always)]
pub fn fadd_flushing(a: u32, b: u32) -> u32 {
    let flush = |bits: u32| match bits & 0x7F80_0000 {
        0 => bits & 1 << 31,
        _ => bits,
    };
    flush(fadd32(flush(a), flush(b)))
}

/// Takes the low half of `bits`.
#[inline]
pub(crate) fn decode_f16(bits: u32) -> f32 {
    let (sign, size) = ((bits & 0x8000) << 16, bits & 0x7FFF);
    let size = match size {
        0x7C00.. => size << 13 | 0x7F80_0000,
        // The factor is 2¹¹², the difference of the formats' biases.
        _ => (f32::from_bits(size << 13) * f32::from_bits(239 << 23)).to_bits(),
    };
    f32::from_bits(sign | size)
}

#[inline]
pub(crate) fn encode_f16(number: f32) -> u32 {
    const LEAST_NORMAL: f32 = 1.0 / 16_384.0;
    let size = number.abs();
    let bits = match size {
        ..LEAST_NORMAL => (size * 16_777_216.0).round_ties_even() as u32,
        LEAST_NORMAL..65_520.0 => {
            let is_odd = size.to_bits() >> 13 & 1;
            ((size.to_bits() + 0xFFF + is_odd) >> 13) - (112 << 10)
        }
        65_520.0.. => 0x7C00,
        _ => return 0x7FFF,
    };
    number.to_bits() >> 16 & 0x8000 | bits
}
