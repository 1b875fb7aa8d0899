//! The values that kernels take and arrays hold.

use std::any::{TypeId, type_name};
use std::fmt;

use bytemuck::Pod;
use warpforth_abi::{Element as Type, Struct};

/// What a kernel's arrays can hold: any type that is [`bytemuck::Pod`], and so has no padding and no
/// invalid pattern of bits. Each [`Number`] is one, as are the structs that kernels declare, and
/// arrays of those.
#[diagnostic::on_unimplemented(
    message = "a kernel's arrays cannot hold `{Self}`",
    note = "declare the struct inside `forth_kernel!`, or implement `bytemuck::Pod` for it"
)]
pub trait Element: Pod + Send + Sync {}

#[diagnostic::do_not_recommend]
impl<T: Pod + Send + Sync> Element for T {}

/// `i8`, `u8`, `i16`, `u16`, `i32`, `u32`, `i64`, `u64`, `f32`, `f64`, `usize`, `isize`, `f8e4m3`,
/// `f8e5m2`, and with the feature `half`, `f16` and `bf16`.
pub trait Number: Element + Tagged + Default + PartialEq + PartialOrd + fmt::Debug {}

/// Seals [`Number`].
pub trait Tagged {
    /// The type as a kernel sees it.
    const TYPE: Type;
}

macro_rules! numbers {
    ($($(#[$condition:meta])? $number:ty => $variant:ident),*) => {
        $(
            $(#[$condition])?
            impl Tagged for $number {
                const TYPE: Type = Type::$variant;
            }

            $(#[$condition])?
            impl Number for $number {}
        )*

        /// The optimiser folds this to a constant.
        #[inline]
        fn tag<T: 'static>() -> Option<Type> {
            let id = TypeId::of::<T>();
            $(
                $(#[$condition])?
                if id == TypeId::of::<$number>() {
                    return Some(Type::$variant);
                }
            )*
            None
        }
    };
}

numbers!(
    f32 => F32, i32 => I32, f64 => F64, i64 => I64, u32 => U32, u64 => U64,
    i8 => I8, u8 => U8, i16 => I16, u16 => U16,
    crate::float8::f8e4m3 => F8E4M3, crate::float8::f8e5m2 => F8E5M2,
    #[cfg(target_pointer_width = "64")] usize => I64,
    #[cfg(target_pointer_width = "64")] isize => I64,
    #[cfg(feature = "half")] half::f16 => F16,
    #[cfg(feature = "half")] half::bf16 => Bf16
);

/// What is known of an element once its Rust type is erased.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Erased {
    /// A number.
    Number(Type),
    /// A struct or a row, of this size.
    Compound(usize),
}

impl Erased {
    #[inline]
    pub(crate) fn of<T: Element>() -> Self {
        tag::<T>().map_or(Self::Compound(size::<T>()), Self::Number)
    }

    pub(crate) fn size(self) -> usize {
        match self {
            Self::Number(number) => number.size() as usize,
            Self::Compound(size) => size,
        }
    }
}

impl From<Type> for Erased {
    fn from(number: Type) -> Self {
        Self::Number(number)
    }
}

/// The size of an element, which can be divided by.
pub(crate) fn size<T>() -> usize {
    const {
        assert!(size_of::<T>() > 0, "an array's elements cannot be empty");
        let is_aligned = align_of::<T>() <= Struct::MOST_ALIGN as usize;
        assert!(is_aligned, "no device aligns memory to more than 256 bytes");
        size_of::<T>()
    }
}

pub(crate) fn name<T: Element>() -> &'static str {
    match tag::<T>() {
        Some(half @ (Type::F16 | Type::Bf16 | Type::F8E4M3 | Type::F8E5M2)) => half.name(),
        _ => type_name::<T>(),
    }
}

pub(crate) fn bytes<T: Element>(elements: &[T]) -> &[u8] {
    bytemuck::cast_slice(elements)
}

pub(crate) fn bytes_mut<T: Element>(elements: &mut [T]) -> &mut [u8] {
    bytemuck::cast_slice_mut(elements)
}
