//! The numbers that a kernel can hold.

use crate::wire::wire_enum;

/// The type of a scalar or an array's element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Element {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    Bf16,
    F32,
    F64,
    F8E4M3,
    F8E5M2,
}

impl Element {
    /// Every element type.
    pub const ALL: [Element; 14] = {
        use Element::*;
        [
            I8, U8, I16, U16, I32, U32, I64, U64, F16, Bf16, F32, F64, F8E4M3, F8E5M2,
        ]
    };

    /// The type's name, in Forth and in Rust alike.
    pub fn name(self) -> &'static str {
        const NAMES: [&str; 14] = [
            "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "bf16", "f32", "f64",
            "f8e4m3", "f8e5m2",
        ];
        NAMES[self as usize]
    }

    /// The type with this name, in any letter case.
    pub fn from_name(name: &str) -> Option<Element> {
        Self::ALL
            .into_iter()
            .find(|element| element.name().eq_ignore_ascii_case(name))
    }

    /// Size and alignment in bytes.
    pub fn size(self) -> u32 {
        match self {
            Self::I8 | Self::U8 | Self::F8E4M3 | Self::F8E5M2 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Whether this is a floating-point type.
    pub fn is_float(self) -> bool {
        matches!(
            self,
            Self::F16 | Self::Bf16 | Self::F32 | Self::F64 | Self::F8E4M3 | Self::F8E5M2
        )
    }

    /// Whether this is a signed integer type.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }
}

wire_enum!(Element {
    0 I8, 1 U8, 2 I16, 3 U16, 4 I32, 5 U32, 6 I64, 7 U64, 8 F16, 9 Bf16, 10 F32, 11 F64,
    12 F8E4M3, 13 F8E5M2
});
